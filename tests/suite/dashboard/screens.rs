//! Every screen of a finished run, and its report, in Chromium.

use agr_monitor::archive::Archive;
use agr_monitor::dashboard::report;
use agr_monitor::views::Filter;
use fantoccini::actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction};
use serde_json::json;

use super::browser::Browser;
use super::market::{BUYER_SHOWN, Closed, GROUP, SELLER};

const ENTER: &str = "\u{e007}";
const ESCAPE: &str = "\u{e00c}";
const HOME: &str = "\u{e011}";
const RIGHT: &str = "\u{e014}";
const COUNTERS: &str = "$$('.tile strong').map((it) => it.textContent)";

#[tokio::test]
#[ignore = "needs Chromium (Debian: chromium chromium-driver)"]
async fn every_screen_of_a_file_works() {
    let file = Closed::after(70).await;
    let (dashboard, browser) = (file.serve(), Browser::start().await);
    browser.open(&dashboard.url()).await;
    overview(&browser).await;
    organisation(&browser).await;
    messages(&browser).await;
    sequence(&browser).await;
    graph_and_agents(&browser).await;

    // The harness does hear the console, and the policy does stop an inline script.
    browser.value("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))").await;
    assert!(browser.value("window.ran").await.is_null());
    assert_eq!(browser.complaints().await.len(), 1);
}

async fn overview(browser: &Browser) {
    assert_eq!(
        browser.value(COUNTERS).await,
        json!(["4", "1", "2", "1", "141", "1", "0"])
    );
    browser.sees(".state", "Finished").await;
    browser.counts("#rates svg", 4).await;
    browser.sees("#events", "killed").await;
    for _ in 0..20 {
        browser.press("]").await;
    }
    browser.sees("#events", "ACCESS_DENIED").await;
    let ground = "getComputedStyle(document.body).backgroundColor";
    let light = browser.value(ground).await;
    browser.press("t").await;
    browser.client.refresh().await.unwrap();
    browser.until(&format!("{ground} !== {light}")).await;
    browser.press("t?").await;
    browser.until("$('#keys:popover-open')").await;
    browser.press(ESCAPE).await;
    browser.is_clean().await;
}

async fn organisation(browser: &Browser) {
    browser.press("2").await;
    browser.sees(".agr-bars", "1 ACCESS_DENIED").await;
    browser.sees(".agr-pie", "2 accepted (67%)").await;
    // At the end all had left, so it shows an earlier moment.
    browser.sees("#members", GROUP).await;
    browser.value("$('#slider').focus()").await;
    browser.press(HOME).await;
    browser.sees("#members", "no groups at 0.000000s").await;
    browser.until("location.search === '?at=0.000000s'").await;
    browser.press(RIGHT).await;
    browser
        .until("$('#slider').valueAsNumber === Math.ceil($('#slider').max / 100)")
        .await;
    browser.press("p").await;
    browser.until("location.search === ''").await;
    browser.is_clean().await;
}

async fn messages(browser: &Browser) {
    browser.press("3").await;
    browser.sees(".range", "1–50 of 141").await;
    browser.click("[rel=next]").await;
    browser.sees(".range", "51–100 of 141").await;
    browser.click("th.fate a").await;
    browser.sees("tbody tr", "lost").await;
    browser.press("/PAID").await;
    browser.sees(".range", "1–50 of 70").await;
    browser.click("#clear").await;
    browser.click("[name=role]").await;
    browser.press(&format!("buyer{ENTER}{ESCAPE}")).await;
    browser.sees(".range", "of 140").await;
    browser.press("j").await;
    browser.sees("#details", SELLER).await;
    browser
        .sees("#details .source", "dashboard/market.rs:")
        .await;

    let shared = browser.client.current_url().await.unwrap();
    let shown = browser.value("$('main').textContent").await;
    browser.open(shared.as_str()).await;
    assert_eq!(browser.value("$('main').textContent").await, shown);

    browser.click("#details .source").await;
    browser
        .until("getComputedStyle($('#details .source'), '::after').content.includes('Copied')")
        .await;
    browser.click("tr.chosen .conversation").await;
    browser.counts(".agr-message", 2).await;
    browser.client.back().await.unwrap();
    browser.sees(".range", "of 140").await;
    browser.click("#clear").await;
    browser.is_clean().await;
}

async fn sequence(browser: &Browser) {
    browser.press("4").await;
    browser.sees(".range", "1–60 of 141").await;
    browser.sees(".heads", SELLER).await;
    let width = "$('.heads svg').getBoundingClientRect().width";
    let fitted = browser.value(width).await;
    browser.press("++").await;
    browser
        .until(&format!(
            "{width} > 1.4 * {fitted} && location.hash.startsWith('#zoom')"
        ))
        .await;
    browser.press("0").await;

    let to = |y: i32| PointerAction::MoveTo {
        duration: None,
        x: 680.into(),
        y: y.into(),
    };
    let button = MOUSE_BUTTON_LEFT;
    let drag = [
        to(400),
        PointerAction::Down { button },
        to(250),
        PointerAction::Up { button },
    ];
    let drag = drag
        .into_iter()
        .fold(MouseActions::new("mouse".into()), MouseActions::then);
    browser.client.perform_actions(drag).await.unwrap();
    browser
        .until("$('.canvas').scrollTop >= 150 && !$('#details')")
        .await;
    browser.until("Math.abs($('.heads').getBoundingClientRect().top - $('.canvas').getBoundingClientRect().top) < 1").await;

    browser.click(".agr-message[data-row='9']").await;
    browser.sees("#details", "Order").await;
    browser.press("j").await;
    browser.sees("#details dl", "</svg><b>paid").await;
    browser.counts(".agr-selected[data-row='10']", 1).await;
    browser.press(ESCAPE).await;
    browser.counts("#details", 0).await;
    browser.press("]").await;
    browser.sees(".range", "61–120").await;
    browser.click("a[href*='by=role']").await;
    browser.counts(".heads .agr-lifeline[data-role]", 2).await;
    browser.is_clean().await;
}

async fn graph_and_agents(browser: &Browser) {
    browser.press("5").await;
    browser.counts(".agr-node", 4).await;
    browser.counts(".agr-edge[data-sent='70']", 2).await;
    browser.click("a[href*='edges=shown']").await;
    browser.counts("#edges tbody tr", 3).await;
    browser.click("a[href*='by=group']").await;
    browser.sees(".canvas", GROUP).await;
    browser.click("a[href*='by=role']").await;
    browser.click(".agr-node[data-role=seller]").await;
    browser.sees("#messages .range", "of 140").await;
    browser.is_clean().await;

    browser.press("6").await;
    browser.counts("tbody tr", 4).await;
    browser.sees("tr:has(.badge)", "nuisance").await;
    browser.click("tbody a").await;
    browser.sees("h1", SELLER).await;
    browser.sees("#published", "sold70").await;
    browser.sees("#partners", BUYER_SHOWN).await;
    browser.sees("#roles svg", "seller").await;
    browser.sees("#events", "Receipt").await;
    browser.is_clean().await;
}

#[tokio::test]
#[ignore = "needs Chromium (Debian: chromium chromium-driver)"]
async fn a_report_stands_alone_and_says_what_it_left_out() {
    let file = Closed::after(200).await;
    let (archive, browser) = (Archive::open(&file.path).unwrap(), Browser::start().await);
    let show = async |name, filter| {
        let path = file.path.with_file_name(name);
        std::fs::write(&path, report(&archive, &filter).unwrap()).unwrap();
        browser
            .open(url::Url::from_file_path(path).unwrap().as_str())
            .await;
        browser.is_clean().await;
    };
    show("whole.html", Filter::default()).await;
    assert_eq!(
        browser.value(COUNTERS).await,
        json!(["4", "1", "2", "1", "401", "1", "0"])
    );
    browser.sees("#messages", "The first 250 of 401").await;
    browser.sees("#agents", BUYER_SHOWN).await;
    browser.counts(".agr-message", 300).await;
    browser.counts(".agr-node", 4).await;
    browser
        .counts("script, form, button, [src], a[href]:not([href^='#'])", 0)
        .await;
    assert_eq!(
        browser
            .value("performance.getEntriesByType('resource').length")
            .await,
        0
    );

    show(
        "part.html",
        Filter {
            agent: Some("sleeper".into()),
            ..Filter::default()
        },
    )
    .await;
    browser.sees(".notices", "agent sleeper").await;
    assert_eq!(browser.value(COUNTERS).await[4], "1");
    browser
        .counts("#messages tbody tr, #agents tbody tr, .agr-message", 3)
        .await;
}
