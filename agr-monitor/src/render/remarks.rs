//! What a reader should know about a recording, beside what it holds.

use std::io::{self, Write};

use agr_core::Family;

use super::Screen;
use super::phrases::count;
use super::table::{BAD, STRONG};
use crate::recording::{Integrity, Problem};
use crate::views::{Filter, Notices};

const FINDINGS_WARNED_OF: usize = 3;

/// Writes the result of [verifying](crate::recording::Recording::verify) a recording.
pub fn integrity(out: &mut dyn Write, report: &Integrity, screen: Screen) -> io::Result<()> {
    let is_loss = |problem| {
        matches!(
            problem,
            Problem::Cut | Problem::NoSeal | Problem::Gap { .. } | Problem::UnknownRecords { .. }
        )
    };
    let verdict = match report
        .findings
        .iter()
        .all(|finding| is_loss(finding.problem))
    {
        _ if report.is_intact() => screen.paint(STRONG, "intact"),
        true => screen.paint(BAD, "incomplete"),
        false => screen.paint(BAD, "altered or damaged"),
    };
    let (records, blocks) = (
        count(report.records, "record"),
        count(report.blocks, "good block"),
    );
    let seal = if report.sealed {
        "sealed"
    } else {
        "not sealed"
    };
    writeln!(out, "{verdict}: {records} in {blocks}, {seal}")?;
    for finding in &report.findings {
        writeln!(out, "  {finding} (at byte {})", finding.offset)?;
    }
    if report.is_intact() {
        writeln!(out, "hash: {}", report.head_hash)?;
    }
    Ok(())
}

/// Why a view that rests on these `families` may not be the whole truth; a sentence each.
pub fn warnings(report: &Integrity, notices: &Notices, families: &[Family]) -> Vec<String> {
    let mut warnings: Vec<_> = report
        .findings
        .iter()
        .take(FINDINGS_WARNED_OF)
        .map(ToString::to_string)
        .collect();
    if let more @ 1.. = report.findings.len().saturating_sub(FINDINGS_WARNED_OF) {
        warnings.push(format!(
            "`agr verify` lists {}",
            count(more as u64, "more finding")
        ));
    }
    warnings.extend(not_woven(notices, families));
    warnings
}

/// A sentence for each of these `families` that the program was built without, and for what
/// its platform does not tell of them.
pub(crate) fn not_woven(notices: &Notices, families: &[Family]) -> Vec<String> {
    let unseen = super::unseen::remarks(notices).filter(|_| families.contains(&Family::Messaging));
    let absent = families
        .iter()
        .filter(|family| notices.not_woven.contains(family));
    absent
        .map(|family| {
            format!("the program was built without {family} monitoring, so it has no such records")
        })
        .chain(unseen.map(str::to_owned))
        .collect()
}

/// Why there are no `things` to show, if they come from records of these `families`, the first above all.
pub fn why_empty(things: &str, families: &[Family], filter: &Filter, notices: &Notices) -> String {
    match families
        .first()
        .filter(|family| notices.not_woven.contains(family))
    {
        Some(family) => format!("no {things}: {family} was not recorded"),
        None if filter.is_empty() => match super::unseen::why_empty(notices) {
            Some(reason) if families.contains(&Family::Messaging) => {
                format!("no {things} in this recording. {reason}")
            }
            _ => format!("no {things} in this recording"),
        },
        None => format!("no {things} match the filters"),
    }
}
