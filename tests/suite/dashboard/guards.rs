//! What the server refuses, and what it makes of bad addresses and bad files.

use std::io::{Read, Write};

use agr_monitor::dashboard::Error;

use super::http::Site;
use super::market::{Closed, Market};

const SCREENS: [&str; 7] = [
    "overview",
    "organisation",
    "messages",
    "sequence",
    "graph",
    "agents",
    "agent",
];

#[tokio::test]
async fn only_its_own_token_opens_a_dashboard() {
    let file = Closed::after(1).await;
    let dashboards = [file.serve(), file.serve()];
    let [site, other] = [0, 1].map(|index| Site::at(&dashboards[index].url()));
    let host = format!("Host: {}\r\n", site.host);
    assert_eq!((site.get("").status, other.get("").status), (200, 200));
    assert_eq!(
        site.send(&format!("GET /{}", site.token), &host).status,
        307
    );
    for start in [
        "",
        "messages",
        &other.token,
        &site.token[1..],
        &format!("{}0", site.token),
    ] {
        for page in ["", "/", "/style.css", "/state.json"] {
            let answer = site.send(&format!("GET /{start}{page}"), &host);
            assert_eq!(answer.status, 403, "/{start}{page}");
            assert!(!answer.body.contains("market"));
        }
    }
    let page = site.get("messages");
    assert!(!page.body.contains(&site.token) && !format!("{dashboards:?}").contains(&site.token));
    assert!(
        page.head.contains("referrer-policy: no-referrer") && !page.head.contains("set-cookie")
    );
    assert!(page.head.contains("default-src 'none'") && !page.head.contains("unsafe"));
}

#[tokio::test]
async fn it_answers_only_to_loopback_names_only_reads_and_serves_no_file() {
    let file = Closed::after(1).await;
    let dashboard = file.serve();
    let site = Site::at(&dashboard.url());
    let get = format!("GET /{}/", site.token);
    for (host, status) in [
        ("localhost:9", 200),
        ("[::1]:9", 200),
        ("127.0.0.1", 200),
        ("example.test", 403),
        ("localhost.example.test", 403),
        ("127.0.0.1.example.test:80", 403),
        ("", 403),
    ] {
        assert_eq!(
            site.send(&get, &format!("Host: {host}\r\n")).status,
            status,
            "{host}"
        );
    }
    assert_eq!(site.send(&get, "").status, 403);
    for method in ["POST", "PUT", "DELETE"] {
        assert_eq!(
            site.send(&get.replace("GET", method), "Host: localhost\r\n")
                .status,
            405
        );
    }
    for page in [
        "market.agr",
        "Cargo.toml",
        "../Cargo.toml",
        "..%2fCargo.toml",
    ] {
        assert_eq!(site.get(page).status, 404, "{page}");
    }
}

#[tokio::test]
async fn silent_browsers_are_dropped_and_hold_up_neither_agents_nor_the_end() {
    let market = Market::open().await;
    let dashboard = market.monitor.dashboard(Some("0")).unwrap();
    let site = Site::at(&dashboard.url());
    // More than it lets in at once.
    let mut silent: Vec<_> = (0..40).map(|_| site.connect()).collect();
    silent[0].write_all(b"GET /").unwrap();
    market.trade(1_000).await;
    assert_eq!(site.get("").status, 200);
    assert!(silent[0].read_to_end(&mut Vec::new()).is_ok());
    market.close().await;
    drop(dashboard);
    let _ = silent[39].read_to_end(&mut Vec::new());
}

#[tokio::test]
async fn a_taken_port_is_an_error_and_the_default_moves_on() {
    let market = Market::open().await;
    let [first, second] = [(); 2].map(|()| market.monitor.dashboard(None).unwrap());
    let taken = Site::at(&first.url()).host;
    assert_ne!(taken, Site::at(&second.url()).host);
    assert!(matches!(
        market.monitor.dashboard(Some(&taken)),
        Err(Error::Listen { .. })
    ));
}

#[tokio::test]
async fn any_parameters_give_a_page() {
    let file = Closed::after(40).await;
    let dashboard = file.serve();
    let site = Site::at(&dashboard.url());
    let keys = "at from to agent group role conversation fate search sort order offset requests position around before by id message pattern";
    let keys: Vec<_> = keys.split(' ').collect();
    let values = [
        "0",
        "1",
        "2",
        "7",
        "-1",
        "18446744073709551615",
        "0s",
        "1ms",
        "500years",
        "lost",
        "role",
        "%00%ff",
        "%3Cb%3E%22",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let pairs = (0..3).map(|_| {
            format!(
                "{}={}",
                random.choice(&keys).unwrap(),
                random.choice(values).unwrap()
            )
        });
        let query = pairs.collect::<Vec<_>>().join("&");
        let page = format!("{}?{query}&id=2", random.choice(SCREENS).unwrap());
        let answer = site.get(&page);
        assert_eq!(answer.status, 200, "{page}");
        assert!(!answer.body.contains("<b>"), "{page}");
    }
    assert!(
        site.get("messages?from=soon")
            .body
            .contains("expected a time with its unit")
    );
    assert!(
        site.get("messages?agent=nemo")
            .body
            .contains("no agent &quot;nemo&quot; in this run")
    );
}

#[tokio::test]
async fn downloads_are_the_state_and_the_pictures() {
    let file = Closed::after(3).await;
    let dashboard = file.serve();
    let site = Site::at(&dashboard.url());
    let sent = |page| {
        let state: serde_json::Value = serde_json::from_str(&site.get(page).body).unwrap();
        state["summary"]["messages"]["sent"].as_u64()
    };
    assert_eq!(
        (sent("state.json"), sent("state.json?at=1ns")),
        (Some(7), Some(0))
    );
    for (page, start) in [
        ("state.xml", "<?xml"),
        ("sequence.svg", "<svg"),
        ("graph.svg", "<svg"),
    ] {
        let answer = site.get(page);
        assert!(
            answer.head.contains("attachment") && answer.body.starts_with(start),
            "{answer:?}"
        );
    }
}

#[tokio::test]
async fn a_file_that_was_cut_short_says_so() {
    let file = Closed::after(3).await;
    let cut = std::fs::File::options()
        .write(true)
        .open(&file.path)
        .unwrap();
    cut.set_len(cut.metadata().unwrap().len() - 5).unwrap();
    cut.set_modified(std::time::UNIX_EPOCH).unwrap();
    let dashboard = file.serve();
    let page = Site::at(&dashboard.url()).get("messages").body;
    assert!(page.contains("the recording is incomplete") && page.contains("Order"));
}
