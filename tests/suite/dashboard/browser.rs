//! Headless Chromium, driven through chromedriver.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};

use super::http::Site;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Browser {
    pub client: Client,
    _driver: Driver,
}

struct Driver {
    process: Child,
    host: String,
}

/// Closes Chromium too, even after a failed assertion.
impl Drop for Driver {
    fn drop(&mut self) {
        let site = Site {
            host: self.host.clone(),
            token: String::new(),
        };
        site.send(
            "GET /shutdown",
            &format!("Host: {}\r\nConnection: close\r\n", self.host),
        );
        let _ = self.process.wait();
    }
}

#[derive(Debug)]
struct ConsoleLog;

impl WebDriverCompatibleCommand for ConsoleLog {
    fn endpoint(
        &self,
        base: &url::Url,
        session: Option<&str>,
    ) -> Result<url::Url, url::ParseError> {
        base.join(&format!("session/{}/se/log", session.unwrap()))
    }

    fn method_and_body(&self, _: &url::Url) -> (http::Method, Option<String>) {
        (
            http::Method::POST,
            Some(json!({"type": "browser"}).to_string()),
        )
    }
}

impl Driver {
    fn start() -> Self {
        let mut command = Command::new("chromedriver");
        let mut process = command
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn()
            .expect("chromedriver");
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap())
            .lines()
            .map(Result::unwrap);
        let port = lines
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        Self {
            host: format!("127.0.0.1:{}", port.unwrap()),
            process,
        }
    }
}

impl Browser {
    pub async fn start() -> Self {
        let driver = Driver::start();
        let mut flags = vec![
            "--headless",
            "--window-size=1366,768",
            "--disable-gpu",
            "--disable-quic",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        // Chromium has no sandbox for root, and refuses to start unless told so.
        let is_root = Command::new("id")
            .arg("-u")
            .output()
            .is_ok_and(|id| id.stdout == b"0\n");
        flags.extend(is_root.then_some("--no-sandbox"));
        let wishes = json!({"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "WARNING"}});
        let client = ClientBuilder::new(HttpConnector::new())
            .capabilities(serde_json::from_value(wishes).unwrap())
            .connect(&format!("http://{}", driver.host))
            .await;
        Self {
            client: client.unwrap(),
            _driver: driver,
        }
    }

    pub async fn open(&self, url: &str) {
        self.client.goto(url).await.unwrap();
    }

    /// The value of a script's expression. `$` finds an element, and `$$` all of them.
    pub async fn value(&self, expression: &str) -> Value {
        let prelude = "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];";
        self.client
            .execute(&format!("{prelude} return {expression}"), Vec::new())
            .await
            .unwrap()
    }

    /// Waits until the page is at rest and `condition` holds.
    pub async fn until(&self, condition: &str) {
        let began = Instant::now();
        while self
            .value(&format!("!$('[aria-busy]') && !!({condition})"))
            .await
            != true
        {
            if began.elapsed() > PATIENCE {
                let page = self
                    .value("location.href + '\\n' + document.body.innerText")
                    .await;
                panic!(
                    "never: {condition}\n{}\n{:?}",
                    page.as_str().unwrap(),
                    self.complaints().await
                );
            }
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    }

    /// Waits until the first element that `selector` finds holds `text`.
    pub async fn sees(&self, selector: &str, text: &str) {
        self.until(&format!(
            "$({})?.textContent.includes({})",
            json!(selector),
            json!(text)
        ))
        .await;
    }

    pub async fn counts(&self, selector: &str, count: usize) {
        self.until(&format!("$$({}).length === {count}", json!(selector)))
            .await;
    }

    pub async fn click(&self, selector: &str) {
        self.until(&format!("$({})", json!(selector))).await;
        self.client
            .find(Locator::Css(selector))
            .await
            .unwrap()
            .click()
            .await
            .unwrap();
    }

    /// Types into whatever has the focus.
    pub async fn press(&self, keys: &str) {
        self.until("true").await;
        let strokes = keys
            .chars()
            .flat_map(|value| [KeyAction::Down { value }, KeyAction::Up { value }]);
        let actions = strokes.fold(KeyActions::new("keys".into()), KeyActions::then);
        self.client.perform_actions(actions).await.unwrap();
    }

    /// The console's warnings and errors since the last call.
    pub async fn complaints(&self) -> Vec<Value> {
        serde_json::from_value(self.client.issue_cmd(ConsoleLog).await.unwrap()).unwrap()
    }

    /// Fails if the console has complained, or a user's text has become an element.
    pub async fn is_clean(&self) {
        assert_eq!(self.complaints().await, [""; 0]);
        assert_eq!(self.value("$$('body script, main img, b').length").await, 0);
        assert_eq!(
            self.value("/[\\x1b\\u202e]/.test(document.body.textContent)")
                .await,
            false
        );
    }
}
