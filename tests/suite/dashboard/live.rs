//! A run that goes on while Chromium watches.

use agr_monitor::archive::Archive;
use agr_monitor::dashboard::Dashboard;

use super::browser::Browser;
use super::market::{BUYER_SHOWN, Market};

#[tokio::test]
#[ignore = "needs Chromium (Debian: chromium chromium-driver)"]
async fn every_screen_follows_the_program_that_serves_it() {
    let (market, browser) = (Market::open().await, Browser::start().await);
    let dashboard = market.monitor.dashboard(Some("0")).unwrap();
    browser.open(&dashboard.url()).await;
    browser.sees(".state", "Live").await;
    browser.value("window.isSamePage = true").await;

    market.trade(10).await;
    browser.sees(".tile:nth-child(5) strong", "21").await;
    browser.sees("#events tbody tr", "Receipt").await;
    browser.press("2").await;
    browser.sees("#members", BUYER_SHOWN).await;
    browser.press("3").await;
    market.trade(30).await;
    browser.sees(".range", "of 81").await;
    browser.press("4").await;
    market.trade(10).await;
    browser.sees(".range", "42–101 of 101").await;
    browser.until("$('.canvas').scrollTop > 500").await;
    browser.press("5").await;
    market.trade(10).await;
    browser.counts(".agr-edge[data-sent='60']", 2).await;
    browser.press("6").await;
    browser.click("tbody tr:nth-child(3) a").await;
    browser.sees("#mailbox", "nuisance").await;
    browser.press("6").await;
    browser.click("tbody a").await;
    market.trade(10).await;
    browser.sees("#published", "sold70").await;
    browser.until("window.isSamePage").await;
    browser.is_clean().await;

    drop(dashboard);
    browser.until("$('.offline').checkVisibility()").await;
    browser.sees("#published", "sold70").await;
}

#[tokio::test]
#[ignore = "needs Chromium (Debian: chromium chromium-driver)"]
async fn a_growing_file_does_not_disturb_its_reader() {
    let (market, browser) = (Market::open().await, Browser::start().await);
    let archive = Archive::open(market.monitor.path().unwrap()).unwrap();
    let dashboard = Dashboard::serve(archive, Some("0")).unwrap();
    // Trades, and waits until the page has heard of it.
    let trade = async || {
        let end = browser.value("$('#slider').max").await;
        market.trade(1).await;
        browser.until(&format!("$('#slider').max !== {end}")).await;
    };
    market.trade(50).await;
    browser.open(&(dashboard.url() + "messages")).await;
    browser.sees(".range", "of 101").await;

    browser.click("[name=agent]").await;
    browser.press("half").await;
    trade().await;
    browser.sees(".range", "of 103").await;
    browser
        .until("document.activeElement.value === 'half'")
        .await;
    browser.press(&"\u{e003}".repeat(4)).await;

    let rows = "$('tbody').textContent";
    for (read, stop) in [
        ("$('.scroll').scrollTop = 200", "$('.scroll').scrollTop = 0"),
        ("$('tbody a').focus()", "document.activeElement.blur()"),
        (
            "getSelection().selectAllChildren($('tbody td'))",
            "getSelection().removeAllRanges()",
        ),
    ] {
        let before = browser.value(rows).await;
        browser.value(read).await;
        trade().await;
        assert_eq!(browser.value(rows).await, before, "{read}");
        browser.value(stop).await;
        browser.until(&format!("{rows} !== {before}")).await;
    }

    browser.sees(".range", "of 109").await;
    browser.press("p").await;
    browser.sees("#follow", "Follow").await;
    trade().await;
    browser.sees(".range", "of 109").await;
    browser.press("p").await;
    browser.sees(".range", "of 111").await;

    let _file = market.close().await;
    browser.sees(".state", "Finished").await;
    browser.is_clean().await;
}
