//! The accountability log as a table.

use std::io::Write;

use agr_core::{Kind, Name, Outcome};

use super::phrases::{join, list, party, place, source};
use super::rows::Template;
use super::table::Column::{self, Extra, Number, Prose, Word};
use super::table::{Cell, outcome_style};
use super::{Layout, RowWriter, Screen, duration, time};
use crate::views::{Happening, LogLine};
use crate::{Ending, Phase};

const COLUMNS: &[Column] = &[
    Number("TIME"),
    Word("AGENT"),
    Prose("WHAT"),
    Prose("OUTCOME"),
    Extra("ROLE"),
    Extra("SOURCE"),
    Extra("PHASE"),
    Extra("CONV"),
    Extra("MESSAGE"),
    Extra("CAUSE"),
];

impl<'a> RowWriter<'a, LogLine> {
    /// Writes the lines of a [`Log`](crate::views::Log). In a table, an action that ends before
    /// anything else happens takes one line.
    pub fn log(out: &'a mut dyn Write, layout: Layout) -> Self {
        Self::new(
            out,
            layout,
            Template {
                merge,
                ..Template::new(COLUMNS, cells)
            },
        )
    }
}

fn merge(begun: &mut LogLine, ended: &LogLine) -> bool {
    let is_its_end = begun.outcome == Some(Outcome::Begun)
        && ended.duration_ns.is_some()
        && (
            begun.agent_id,
            begun.what,
            &begun.function,
            &begun.file,
            begun.line,
        ) == (
            ended.agent_id,
            ended.what,
            &ended.function,
            &ended.file,
            ended.line,
        );
    if is_its_end {
        (begun.outcome, begun.duration_ns) = (ended.outcome, ended.duration_ns);
        begun.text = Some(join(
            " ",
            [
                begun.text.take(),
                ended.text.as_ref().map(|text| format!("-> {text}")),
            ],
        ));
    }
    is_its_end
}

fn cells(line: &LogLine, screen: Screen) -> Vec<Cell> {
    vec![
        Cell::new(time(line.time_ns)),
        if line.what == Happening::Gap {
            Cell::default()
        } else {
            Cell::new(&line.agent)
        },
        Cell::new(what(line)),
        outcome(line),
        Cell::new(list(&line.roles)),
        source(line.file.as_ref(), line.line, screen),
        Cell::maybe(line.phase.map(Phase::name)),
        Cell::maybe(line.conversation),
        Cell::maybe(line.message),
        Cell::maybe(line.cause),
    ]
}

pub(crate) fn what(line: &LogLine) -> String {
    let word = |name: &Option<Name>| name.as_ref().map(Name::to_string);
    let (label, text, peer) = (word(&line.label), line.text.clone(), word(&line.peer));
    let with_peer = |word| {
        let is_known = line.peer.is_some() || line.peer_role.is_some();
        is_known.then(|| {
            format!(
                "{word} {}",
                party(line.peer.as_ref(), line.peer_role.as_ref())
            )
        })
    };
    let group = Some(place(line.community.as_ref(), line.group.as_ref()));
    let role = Some(join(
        "/",
        [group.clone(), line.roles.first().map(Name::to_string)],
    ));
    let name = Some(line.what.name().to_owned());
    let primitive = word(&line.function).or(name.clone());
    let said = |words: &str| Some(words.to_owned());
    let parts = match line.what {
        Happening::MadeManager => vec![said("made manager of"), group],
        Happening::LostRole => vec![said("role"), role, said("destroyed by"), peer],
        Happening::LateReply => vec![said("late reply to"), label, with_peer("from")],
        Happening::Gap => vec![said("(records are missing here)")],
        Happening::Did(kind) => match kind {
            Kind::Launch => vec![name, peer.or(label)],
            Kind::Restart => vec![said("restart as"), peer],
            Kind::Send | Kind::Request => vec![primitive, label, text, with_peer("to")],
            Kind::Receive => vec![name, label, with_peer("from")],
            Kind::Discard => vec![said("lose"), label, with_peer("from")],
            Kind::GiveUp => vec![said("stop waiting on"), label, with_peer("to")],
            Kind::Refuse => vec![said("fail to deliver"), label, with_peer("to")],
            Kind::Contact => vec![said("write"), with_peer("to"), said("(uncounted)")],
            Kind::Action => vec![name, word(&line.function), text],
            Kind::Event => vec![said("log"), label, text],
            Kind::Publish => vec![name, label, said("="), text],
            Kind::Activate | Kind::Live | Kind::End | Kind::Exit | Kind::Retire | Kind::Started => {
                vec![name, text]
            }
            Kind::Kill | Kind::Shutdown => vec![name, peer, label],
            // A role given at launch is recorded under the function that launched.
            Kind::CreateGroup | Kind::RequestRole if is_launch(line.function.as_ref()) => {
                vec![name, role, said("(at launch)")]
            }
            _ => vec![
                primitive,
                role,
                label.map(|label| format!("({label})")),
                text,
            ],
        },
    };
    join(" ", parts)
}

fn is_launch(function: Option<&Name>) -> bool {
    function.is_some_and(|function| function.starts_with(Kind::Launch.name()))
}

pub(super) fn outcome(line: &LogLine) -> Cell {
    // On a paused clock most things take no time, which is not worth saying.
    let took = |word| {
        line.duration_ns
            .filter(|&ns| ns > 0)
            .map(|ns| format!("{word} {}", duration(ns)))
    };
    let Some(outcome) = line.outcome else {
        return Cell::maybe(took("late by"));
    };
    let parts = match line.ending {
        Some(Ending::Answered) => [Some("answered".into()), took("in"), None],
        Some(_) if outcome == Outcome::Died => [Some("receiver died".into()), took("after"), None],
        Some(_) => [
            Some(outcome.to_string()),
            took("after"),
            line.why.map(|why| format!("({why})")),
        ],
        None => [Some(outcome.to_string()), took("in"), None],
    };
    Cell::new(join(" ", parts)).styled(outcome_style(outcome))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::society::script::Script;
    use crate::views::Log;

    fn table(run: &Script) -> String {
        let mut out = Vec::new();
        let lines = run.view(Log::default()).into_lines();
        let writer = RowWriter::log(&mut out, Layout::default());
        writer.write_all(lines).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn a_role_given_at_launch_does_not_read_as_a_launch() {
        let mut run = Script::default();
        run.add(Kind::CreateGroup, 1)
            .group("c", "g")
            .function("launch");
        run.add(Kind::RequestRole, 1)
            .group("c", "g")
            .role("r")
            .function("launch_many");
        let table = table(&run);
        assert!(table.contains("create_group c/g (at launch)"), "{table}");
        assert!(table.contains("request_role c/g/r (at launch)"), "{table}");
    }

    #[test]
    fn a_failed_wait_says_who_died() {
        let mut run = Script::default();
        run.request(1, 2, 10);
        run.close(Kind::GiveUp, 1, 10, Outcome::Died);
        let table = table(&run);
        assert!(table.contains("receiver died after 10ns"), "{table}");
    }
}
