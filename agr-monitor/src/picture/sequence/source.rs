//! The sequence diagram as Mermaid and PlantUML, which lay it out themselves.

use super::Sequence;
use super::arrow::Arrow;
use super::lanes::Lane;
use super::steps::{Step, exit_word};
use crate::Fate;
use crate::picture::plantuml;
use crate::render::phrases::join;
use crate::render::{quote, time};

/// How one language says each thing.
struct Syntax {
    frame: [&'static str; 2],
    escaped: fn(&str) -> String,
    participant: fn(usize, &str) -> String,
    /// A note across the lifelines from one to another.
    note: fn(usize, usize, &str) -> String,
    /// The heads of a message, a request, and one that was refused or lost.
    heads: [&'static str; 3],
}

const MERMAID: Syntax = Syntax {
    frame: ["sequenceDiagram", ""],
    escaped: |text| quote::mermaid(text).trim_matches('"').to_owned(),
    participant: |index, name| format!("participant p{index} as {name}"),
    note: |from, to, text| format!("Note over {}: {text}", across(from, to)),
    heads: [")", ">>", "x"],
};

const PLANTUML: Syntax = Syntax {
    frame: ["@startuml", "@enduml\n"],
    escaped: plantuml::escaped,
    participant: |index, name| format!("participant \"{name}\" as p{index}"),
    note: |from, to, text| format!("note over {}: {text}", across(from, to)),
    heads: [">>", ">", ">x"],
};

fn across(from: usize, to: usize) -> String {
    match from == to {
        true => format!("p{from}"),
        false => format!("p{from},p{to}"),
    }
}

impl Sequence<'_> {
    /// The same lifelines and arrows as a Mermaid `sequenceDiagram`.
    pub fn mermaid(&self) -> String {
        self.source(&MERMAID)
    }

    /// The same lifelines and arrows in PlantUML.
    pub fn plantuml(&self) -> String {
        self.source(&PLANTUML)
    }

    fn source(&self, syntax: &Syntax) -> String {
        let name = |lane: &Lane<'_>| join(" ", [lane.stereotype(), Some(lane.full_name())]);
        let mut names: Vec<_> = self.lanes.iter().map(name).collect();
        let nobody = names.len();
        if nobody == 0
            || self
                .steps
                .iter()
                .filter_map(Step::arrow)
                .any(|it| it.to.is_none())
        {
            names.push("(no receiver)".into());
        }
        let participant =
            |(index, name): (usize, &String)| (syntax.participant)(index, &(syntax.escaped)(name));
        let note = |from, to, text: &str| (syntax.note)(from, to, &(syntax.escaped)(text));
        let mut lines: Vec<_> = names.iter().enumerate().map(participant).collect();
        lines.extend(self.notes.iter().map(|text| note(0, names.len() - 1, text)));
        for step in &self.steps {
            match step {
                Step::Enter(lanes) => lines.extend(lanes.iter().map(|&it| note(it, it, "entered"))),
                Step::Exit(lanes) => lines.extend(
                    lanes
                        .iter()
                        .map(|&it| note(it, it, exit_word(&self.lanes[it]))),
                ),
                Step::Arrow(arrow) => {
                    let status = arrow.row.status;
                    let line = if arrow.row.reply_to.is_some() {
                        "--"
                    } else {
                        "-"
                    };
                    let head = match status.fate {
                        Fate::Refused | Fate::Lost => syntax.heads[2],
                        _ => syntax.heads[usize::from(status.ending.is_some())],
                    };
                    let (from, to) = (arrow.from, arrow.to.unwrap_or(nobody));
                    // Each part is cut alone, so that long content cannot push out the fate.
                    let words: Vec<_> = words(arrow).map(|it| (syntax.escaped)(&it)).collect();
                    lines.push(format!("p{from} {line}{head} p{to}: {}", words.join(" ")));
                }
            }
        }
        let [first, last] = syntax.frame;
        format!("{first}\n  {}\n{last}", lines.join("\n  "))
    }
}

fn words(arrow: &Arrow<'_>) -> impl Iterator<Item = String> {
    let branch = arrow.branch.map(|it| it.name().to_owned());
    let trouble = arrow
        .trouble()
        .into_iter()
        .map(|(_, text)| format!("({text})"));
    [
        Some(time(arrow.row.time_ns)),
        branch,
        arrow.conversation(),
        Some(arrow.content()),
    ]
    .into_iter()
    .flatten()
    .chain(trouble)
    .chain(arrow.parties(false))
    .filter(|word| !word.is_empty())
}
