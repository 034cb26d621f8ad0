//! The summary as a few lines of text.

use std::io::{self, Write};

use super::phrases::{count, join, tally};
use super::table::{FAINT, PLAIN, STRONG, WARNING};
use super::{Screen, duration};
use crate::views::Summary;
use agr_core::Family;

/// A count, what it counts, and the detail behind it.
struct Line {
    number: u64,
    name: &'static str,
    detail: String,
    is_trouble: bool,
}

fn line(number: u64, name: &'static str, detail: String) -> Line {
    Line {
        number,
        name,
        detail,
        is_trouble: false,
    }
}

fn trouble(number: u64, name: &'static str, detail: String) -> Line {
    Line {
        is_trouble: true,
        ..line(number, name, detail)
    }
}

/// Writes the counts of a run. A part of a total is left out when it is zero.
pub fn summary(out: &mut dyn Write, summary: &Summary, screen: Screen) -> io::Result<()> {
    writeln!(out, "{}\n", heading(summary))?;
    let sections = sections(summary);
    let numbers = sections
        .iter()
        .flat_map(|(_, lines)| lines)
        .map(|line| line.number.to_string().len());
    let digits = numbers.max().unwrap_or(0);
    for (family, lines) in &sections {
        let name = screen.paint(STRONG, &format!("{:<13}", lines[0].name));
        if summary.notices.not_woven.contains(family) && lines[0].number == 0 {
            let note = format!("not recorded: built without {family} monitoring");
            writeln!(out, "{name} {}", screen.paint(FAINT, &note))?;
            continue;
        }
        let total = format!("{name} {:>digits$}  {}", lines[0].number, lines[0].detail);
        writeln!(out, "{}", total.trim_end())?;
        for part in lines[1..].iter().filter(|part| part.number > 0) {
            let text = format!(
                "  {:<11} {:>digits$}  {}",
                part.name, part.number, part.detail
            );
            writeln!(
                out,
                "{}",
                screen.paint(
                    if part.is_trouble { WARNING } else { PLAIN },
                    text.trim_end()
                )
            )?;
        }
    }
    let is_blank = summary.agents.total == 0 && summary.messages.sent == 0;
    let reason = super::unseen::why_empty(&summary.notices).filter(|_| is_blank);
    for remark in super::unseen::remarks(&summary.notices).chain(reason) {
        writeln!(out, "\n{} {remark}", screen.paint(WARNING, "note:"))?;
    }
    Ok(())
}

fn heading(summary: &Summary) -> String {
    let real = duration(summary.duration_ns);
    let span = match summary.simulated_ns {
        Some(ns) => format!("{} of simulated time ({real} real)", duration(ns)),
        None => real,
    };
    let gaps = summary.gaps;
    let missing =
        (gaps.records > 0).then(|| format!("of at least {}", count(gaps.records, "record")));
    let flaws = join(
        ", ",
        [
            (gaps.count > 0).then(|| join(" ", [Some(count(gaps.count, "gap")), missing])),
            (!summary.notices.sealed).then(|| "not sealed".into()),
        ],
    );
    let state = if summary.complete {
        "complete".into()
    } else {
        format!("incomplete: {flaws}")
    };
    format!("{} in {span}, {state}", count(summary.records, "record"))
}

fn sections(summary: &Summary) -> [(Family, Vec<Line>); 5] {
    let Summary {
        agents,
        groups,
        roles,
        messages,
        requests,
        time_outs,
        ..
    } = summary;
    let none = String::new;
    let causes = tally([
        ("purged", time_outs.purged),
        ("unread", time_outs.unread),
        ("read but unanswered", time_outs.unanswered),
        ("answered late", time_outs.answered_late),
    ]);
    let worst = (time_outs.late_max_ns > 0)
        .then(|| format!("(by up to {})", duration(time_outs.late_max_ns)));
    [
        (
            Family::Lifecycle,
            vec![
                line(
                    agents.total,
                    "agents",
                    format!("{} internal, {} unknown", agents.internal, agents.unknown),
                ),
                line(agents.alive, "alive", none()),
                trouble(agents.crashed, "crashed", none()),
            ],
        ),
        (
            Family::Organization,
            vec![
                line(groups.created, "groups made", none()),
                line(groups.destroyed, "destroyed", none()),
            ],
        ),
        (
            Family::Organization,
            vec![
                line(roles.accepted + roles.rejected, "role requests", none()),
                line(roles.accepted, "accepted", none()),
                trouble(roles.rejected, "rejected", tally(&summary.rejections)),
            ],
        ),
        (
            Family::Messaging,
            vec![
                line(messages.sent, "messages", none()),
                line(messages.received, "received", none()),
                trouble(messages.refused, "refused", tally(&summary.refusals)),
                trouble(messages.lost, "lost", tally(&summary.losses)),
                line(messages.pending, "pending", none()),
                trouble(messages.untracked, "untracked", none()),
            ],
        ),
        (
            Family::Messaging,
            vec![
                line(requests.total, "requests", none()),
                line(requests.answered, "answered", none()),
                trouble(
                    requests.timed_out,
                    "timed out",
                    join(" ", [Some(causes), worst]),
                ),
                trouble(requests.failed, "failed", none()),
                line(requests.cancelled, "cancelled", none()),
                line(requests.pending, "pending", none()),
                trouble(requests.untracked, "untracked", none()),
            ],
        ),
    ]
}

#[cfg(test)]
mod tests {
    use agr_core::{Kind, Outcome};

    use super::*;
    use crate::Notice;
    use crate::society::script::Script;

    #[test]
    fn it_shows_losses_and_never_passes_an_unwoven_family_off_as_zero() {
        let mut run = Script::default();
        run.notice(Notice::NotWoven(Family::Organization));
        run.launch(1, "A");
        run.send(0, 1, 10);
        run.close(Kind::Discard, 1, 10, Outcome::Purged);
        let mut out = Vec::new();
        summary(&mut out, &run.society().summary(), Screen::default()).unwrap();
        let expected = "\
3 records in 40ns, incomplete: not sealed

agents        1  1 internal, 0 unknown
  alive       1
groups made   not recorded: built without organization monitoring
role requests not recorded: built without organization monitoring
messages      1
  lost        1  1 purged
requests      0
";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
