//! Addresses. All that a page shows follows from its address and the recording.

use std::collections::BTreeMap;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Overview,
    Organisation,
    Messages,
    Sequence,
    Graph,
    Agents,
    Agent,
}

impl Screen {
    pub const TABS: [Self; 6] = [
        Self::Overview,
        Self::Organisation,
        Self::Messages,
        Self::Sequence,
        Self::Graph,
        Self::Agents,
    ];

    /// The screen at the last segment of a path.
    pub fn at(name: &str) -> Option<Self> {
        let mut all = Self::TABS.into_iter().chain([Self::Agent]);
        all.find(|screen| name.is_empty() || screen.name() == name)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Organisation => "Organisation",
            Self::Messages => "Messages",
            Self::Sequence => "Sequence",
            Self::Graph => "Graph",
            Self::Agents => "Agents",
            Self::Agent => "Agent",
        }
    }

    pub fn name(self) -> String {
        self.title().to_ascii_lowercase()
    }

    /// The filters that it obeys.
    pub fn filters(self) -> &'static [&'static str] {
        match self {
            Self::Messages | Self::Sequence | Self::Graph => &[
                "agent",
                "group",
                "role",
                "conversation",
                "fate",
                "from",
                "to",
            ],
            Self::Organisation => &["agent", "group", "role"],
            Self::Overview | Self::Agents | Self::Agent => &[],
        }
    }
}

/// A screen and its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub screen: Screen,
    parameters: BTreeMap<String, String>,
    /// In a report no address leads anywhere.
    is_reachable: bool,
}

impl Address {
    pub fn parse(screen: Screen, query: &str) -> Self {
        let pairs = form_urlencoded::parse(query.as_bytes()).into_owned();
        Self {
            screen,
            // Every link repeats them, so their number is bounded.
            parameters: pairs
                .filter(|(_, value)| !value.is_empty())
                .take(32)
                .collect(),
            is_reachable: true,
        }
    }

    pub fn in_report(screen: Screen) -> Self {
        Self {
            is_reachable: false,
            ..Self::parse(screen, "")
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.parameters.get(key).map(String::as_str)
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Option<T> {
        self.get(key)?.parse().ok()
    }

    pub fn parameters(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.parameters.iter()).map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub fn with(&self, key: &str, value: impl ToString) -> Self {
        let mut next = self.clone();
        next.parameters.insert(key.into(), value.to_string());
        next
    }

    pub fn without(&self, keys: &[&str]) -> Self {
        let mut next = self.clone();
        next.parameters
            .retain(|key, _| !keys.contains(&key.as_str()));
        next
    }

    /// This address at the start of its list.
    pub fn rewound(&self) -> Self {
        self.without(&["offset", "requests", "position", "around", "before"])
    }

    /// Another screen at the same moment.
    pub fn open(&self, screen: Screen) -> Self {
        self.keeping(screen, &[])
    }

    /// Another screen at the same moment, with those filters that it obeys.
    pub fn switch(&self, screen: Screen) -> Self {
        self.keeping(screen, screen.filters())
    }

    fn keeping(&self, screen: Screen, keys: &[&str]) -> Self {
        let mut next = Self {
            screen,
            ..self.clone()
        };
        next.parameters
            .retain(|key, _| key == "at" || keys.contains(&key.as_str()));
        next
    }

    /// Relative, so that the token is in no page.
    pub fn href(&self) -> Option<String> {
        self.href_of(&self.screen.name())
    }

    /// The same parameters for a download.
    pub fn href_of(&self, file: &str) -> Option<String> {
        let mut query = form_urlencoded::Serializer::new(String::new());
        let query = query.extend_pairs(&self.parameters).finish();
        let mark = if query.is_empty() { "" } else { "?" };
        self.is_reachable.then(|| format!("{file}{mark}{query}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_value_survives_a_link() {
        let value = "a&b=c #?%+/\"<\n\u{202e}旅";
        let address = Address::parse(Screen::Messages, "").with("agent", value);
        let href = address.href().unwrap();
        let query = href.strip_prefix("messages?").unwrap();
        assert!(!query.contains(['#', '"', '<', '\n']));
        assert_eq!(
            Address::parse(Screen::Messages, query).get("agent"),
            Some(value)
        );
    }

    #[test]
    fn another_screen_keeps_the_moment_and_the_filters_that_it_obeys() {
        let here = Address::parse(Screen::Messages, "at=1s&role=r&fate=lost&offset=50&search=");
        let href = |screen| here.switch(screen).href().unwrap();
        assert_eq!(href(Screen::Graph), "graph?at=1s&fate=lost&role=r");
        assert_eq!(href(Screen::Organisation), "organisation?at=1s&role=r");
        assert_eq!(href(Screen::Overview), "overview?at=1s");
    }
}
