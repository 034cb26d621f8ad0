//! The state of a system as XML.

use std::fmt::Display;
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesStart, Event};

use super::safe;
use crate::Phase;
use crate::views::{AgentState, GroupRow, RoleRow, Snapshot, Summary};

type Out<'a> = Writer<&'a mut dyn Write>;

/// An element's start tag. An attribute with no value is left out.
struct Tag(BytesStart<'static>);

/// A tag whose attributes are the named fields of a value; those after `;` are optional.
macro_rules! tag {
    ($name:literal, $value:expr, $($field:ident)* $(; $($optional:ident)*)?) => {
        Tag::new($name)$(.with(stringify!($field), &$value.$field))*$($(.maybe(stringify!($optional), $value.$optional.as_ref()))*)?
    };
}

impl Tag {
    fn new(name: &'static str) -> Self {
        Self(BytesStart::new(name))
    }

    fn with(mut self, name: &str, value: impl Display) -> Self {
        self.0.push_attribute((name, &*safe(&value.to_string())));
        self
    }

    fn maybe(self, name: &str, value: Option<impl Display>) -> Self {
        value
            .into_iter()
            .fold(self, |tag, value| tag.with(name, value))
    }

    fn empty(self, out: &mut Out<'_>) -> io::Result<()> {
        out.write_event(Event::Empty(self.0))
    }

    fn around(
        self,
        out: &mut Out<'_>,
        content: impl FnOnce(&mut Out<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        out.write_event(Event::Start(self.0.borrow()))?;
        content(out)?;
        out.write_event(Event::End(self.0.to_end()))
    }

    fn each<T>(
        self,
        out: &mut Out<'_>,
        items: &[T],
        write: fn(&mut Out<'_>, &T) -> io::Result<()>,
    ) -> io::Result<()> {
        match items {
            [] => self.empty(out),
            _ => self.around(out, |out| {
                items.iter().try_for_each(|item| write(out, item))
            }),
        }
    }
}

/// Writes the paper's summary of a system: its counts, its agents' actions by phase, and its groups.
pub fn xml(out: &mut dyn Write, state: &Snapshot) -> io::Result<()> {
    let out = &mut Writer::new_with_indent(out, ' ', 2);
    out.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    tag!("system", state, time_ns).around(out, |out| {
        counts(out, &state.summary)?;
        Tag::new("agents").each(out, &state.agents, agent)?;
        Tag::new("groups").each(out, &state.groups, group)
    })?;
    writeln!(out.get_mut())
}

fn counts(out: &mut Out<'_>, summary: &Summary) -> io::Result<()> {
    tag!("summary", summary, complete records).around(out, |out| {
        tag!("agents", summary.agents, total internal unknown alive crashed).empty(out)?;
        tag!("groups", summary.groups, created destroyed).empty(out)?;
        tag!("roles", summary.roles, accepted rejected).empty(out)?;
        tag!("messages", summary.messages, sent received refused lost pending untracked).empty(out)?;
        tag!("requests", summary.requests, total answered timed_out failed cancelled pending untracked).empty(out)?;
        let mut not_woven = summary.notices.not_woven.iter();
        not_woven.try_for_each(|family| Tag::new("not_woven").with("family", family).empty(out))
    })
}

fn agent(out: &mut Out<'_>, state: &AgentState) -> io::Result<()> {
    let row = &state.agent;
    let tag = tag!("agent", row, name id sent received lost; origin launched_by entered_ns left_ns exit killed_by);
    tag.maybe("type", row.type_name.as_ref())
        .each(out, &state.phases, |out, phase| {
            let tag = Tag::new("phase").with("name", phase.phase.map_or("none", Phase::name));
            tag.maybe("outcome", phase.outcome)
                .each(out, &phase.actions, |out, action| {
                    let name = action.function.as_deref().unwrap_or(action.kind.name());
                    let tag = Tag::new("action")
                        .with("name", name)
                        .with("kind", action.kind);
                    tag.with("outcome", action.outcome)
                        .with("count", action.count)
                        .empty(out)
                })
        })
}

fn group(out: &mut Out<'_>, row: &GroupRow) -> io::Result<()> {
    let (turnover, verdicts) = (row.turnover, &row.verdicts);
    tag!("group", row, community name secured members; manager kernel).around(out, |out| {
        tag!("turnover", turnover, created destroyed entered internal unknown left).empty(out)?;
        tag!("roles", verdicts, accepted rejected).each(out, &row.roles, role)
    })
}

fn role(out: &mut Out<'_>, row: &RoleRow) -> io::Result<()> {
    tag!("role", row, name).around(out, |out| {
        for (element, names) in [
            ("member", &row.holders),
            ("former_member", &row.former_holders),
        ] {
            names
                .iter()
                .try_for_each(|name| Tag::new(element).with("agent", name).empty(out))?;
        }
        row.requests
            .iter()
            .try_for_each(|requests| tag!("request", requests, agent outcome count).empty(out))
    })
}
