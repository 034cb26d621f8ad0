//! Pictures of scripted runs, read back with an XML parser.

mod charts;
mod sequence;

use std::collections::BTreeMap;
use std::time::Duration;

use agr_core::{Kind, Origin, Outcome, Refusal, Via};

use super::*;
use crate::archive::Archive;
use crate::society::script::Script;
use crate::views::Filter;

/// A script's recording, indexed.
struct Run {
    archive: Archive,
    _file: tempfile::TempPath,
}

impl Run {
    fn of(script: &Script) -> Self {
        let (_, file) = script.record();
        let archive = Archive::open(&file).unwrap();
        assert!(archive.wait(Duration::from_secs(600)).sealed);
        Self {
            archive,
            _file: file,
        }
    }

    fn diagram(&self, subject: Subject) -> Diagram {
        Diagram::new(&self.archive, &Filter::default(), subject, None).unwrap()
    }
}

/// An element of a picture.
#[derive(Debug)]
struct Part {
    attributes: BTreeMap<String, String>,
    /// All that it prints.
    text: String,
    /// Its paths, without their colours.
    paths: Vec<String>,
}

impl Part {
    fn get(&self, name: &str) -> Option<&str> {
        self.attributes
            .get(&format!("data-{name}"))
            .map(String::as_str)
    }

    fn number(&self, name: &str) -> Option<u64> {
        self.get(name).map(|it| it.parse().unwrap())
    }
}

/// The elements of a class. It also checks that a strict content security policy would allow the picture.
fn parts(svg: &Svg, class: &str) -> Vec<Part> {
    let text = svg.inline();
    let document = roxmltree::Document::parse(&text).unwrap();
    for node in document.descendants().filter(|it| it.is_element()) {
        assert!(
            ["svg", "g", "title", "rect", "path", "text", "tspan"]
                .contains(&node.tag_name().name())
        );
        assert!(
            node.attributes()
                .all(|it| !["style", "id", "href"].contains(&it.name()))
        );
        assert!(
            node.attribute("d")
                .is_none_or(|it| !it.contains("NaN") && !it.contains("inf"))
        );
    }
    let part = |node: roxmltree::Node<'_, '_>| {
        assert!(node.first_child().unwrap().has_tag_name("title"));
        let printed = node
            .descendants()
            .filter(|it| it.has_tag_name("text") || it.has_tag_name("tspan"));
        let path = |it: roxmltree::Node<'_, '_>| {
            Some(format!(
                "{} {:?}",
                it.attribute("d")?,
                it.attribute("stroke-dasharray")
            ))
        };
        Part {
            attributes: node
                .attributes()
                .map(|it| (it.name().into(), it.value().into()))
                .collect(),
            text: printed
                .filter_map(|it| it.text())
                .collect::<Vec<_>>()
                .join(" "),
            paths: node.descendants().filter_map(path).collect(),
        }
    };
    document
        .descendants()
        .filter(|it| it.attribute("class") == Some(class))
        .map(part)
        .collect()
}

fn join(script: &mut Script, agent: u64, group: &str, role: &str) {
    script.add(Kind::CreateGroup, agent).group("town", group);
    script
        .add(Kind::RequestRole, agent)
        .group("town", group)
        .role(role);
}

/// A buyer and two sellers, with one of each thing that an arrow can show.
fn market() -> Script {
    let mut it = Script::default();
    it.launch(1, "Buyer");
    it.launch(2, "Seller");
    it.launch(3, "Seller");
    join(&mut it, 1, "market", "buyer");
    for seller in [2, 3] {
        it.add(Kind::RequestRole, seller)
            .group("town", "market")
            .role("seller");
    }
    it.send(0, 1, 1).label("Go");
    it.receive(1, 1);
    for (to, id) in [(2, 2), (3, 3)] {
        let call = it.request(1, to, id).conversation(2).via(Via::Broadcast);
        call.label("Call")
            .text("tea")
            .group("town", "market")
            .role("buyer")
            .peer_role("seller");
    }
    it.receive(2, 2);
    it.receive(3, 3);
    it.reply(2, 1, 4, 2).label("Bid").text("price: 4");
    it.receive(1, 4).answers(2);
    it.reply(2, 1, 5, 2).label("Bid").text("price: 3");
    it.close(Kind::GiveUp, 1, 3, Outcome::TimedOut);
    it.reply(3, 1, 6, 3)
        .conversation(2)
        .label("Bid")
        .text("price: 2");
    it.receive(1, 5);
    it.receive(1, 6);
    it.launch(4, "Stranger").origin(Origin::Unknown);
    it.send(1, 3, 7)
        .via(Via::AnyOf)
        .label("Ask")
        .peer_role("seller");
    it.receive(3, 7);
    it.send(1, 2, 8).via(Via::Role).label("Note");
    it.close(Kind::Discard, 2, 8, Outcome::Purged);
    it.send(4, 0, 9)
        .via(Via::Broadcast)
        .label("Spam")
        .peer_role("clerk")
        .outcome(Refusal::NotRole);
    it.send(4, 1, 10)
        .label("Spam")
        .outcome(Refusal::MailboxFull);
    it.add(Kind::Exit, 4).outcome(Outcome::Panicked);
    it.send(2, 2, 11).label("Reminder");
    it.receive(2, 11);
    it.send(3, 1, 12).label("Offer");
    it.launch(5, "Idler");
    it
}

/// Clients that ask three servers, at random; some requests are purged.
fn crowd(agents: u64, messages: u64, seed: u64) -> Script {
    let (mut it, mut rng) = (Script::default(), fastrand::Rng::with_seed(seed));
    for agent in 1..=agents {
        it.launch(agent, if agent <= 3 { "Server" } else { "Client" });
        join(
            &mut it,
            agent,
            &format!("desk-{agent}"),
            if agent <= 3 { "server" } else { "client" },
        );
    }
    for id in (1..=messages).map(|it| 2 * it) {
        let (client, server) = (rng.u64(1..=agents), rng.u64(1..=3));
        it.request(client, server, id)
            .label("Query")
            .role("client")
            .peer_role("server");
        if rng.u8(..8) == 0 {
            it.close(Kind::Discard, server, id, Outcome::Purged);
            it.close(Kind::GiveUp, client, id, Outcome::TimedOut);
        } else {
            it.receive(server, id);
            it.reply(server, client, id + 1, id)
                .label("Answer")
                .role("server")
                .peer_role("client");
            it.receive(client, id + 1).answers(id);
        }
    }
    it
}
