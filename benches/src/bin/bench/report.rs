//! Prints rows and findings.

use std::io::Write;

use anyhow::Result;
use tabwriter::{Alignment, TabWriter};

use crate::timing::Row;

/// What a figure must be.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// The figure is given for comparison.
    None,
}

/// A figure beside its target.
pub struct Finding {
    pub what: String,
    pub figure: f64,
    pub target: Target,
    pub remark: String,
}

impl Finding {
    pub fn new(what: impl Into<String>, figure: f64, target: Target) -> Self {
        Self {
            what: what.into(),
            figure,
            target,
            remark: String::new(),
        }
    }

    pub fn remark(self, remark: String) -> Self {
        Self { remark, ..self }
    }
}

impl Target {
    pub fn is_met_by(self, figure: f64) -> bool {
        match self {
            Self::AtLeast(bound) => figure >= bound,
            Self::AtMost(bound) => figure <= bound,
            Self::None => true,
        }
    }
}

pub fn json(rows: &[Row], mut out: impl Write) -> Result<()> {
    for row in rows {
        writeln!(out, "{}", serde_json::to_string(row)?)?;
    }
    Ok(())
}

pub fn table(rows: &[Row], out: impl Write) -> Result<()> {
    let Some(first) = rows.first() else {
        return Ok(());
    };
    let mut out = TabWriter::new(out).alignment(Alignment::Right);
    writeln!(
        out,
        "Medians of {}, in ns per operation. Ratios are peer over agr: above 1, agr is faster.",
        first.samples
    )?;
    writeln!(
        out,
        "The mode is agr's; actix, xtra, ractor and kameo are never monitored.\n"
    )?;
    writeln!(
        out,
        "workload\tthreads\tpayload\tagents\tmode\tagr\tcpu\tspread\tpeer\twall\tcpu\tratio\tcpu ratio\t"
    )?;
    let cell = |figure: Option<f64>, digits: usize| {
        figure.map_or(String::new(), |it| format!("{it:.digits$}"))
    };
    for rows in rows.chunk_by(|a, b| (a.job, a.mode) == (b.job, b.mode)) {
        let Row {
            job,
            mode,
            agr_ns,
            agr_cpu_ns,
            agr_spread,
            ..
        } = rows[0];
        let mut agr = format!(
            "{}\t{}\t{}\t{}\t{}\t{agr_ns:.1}\t{agr_cpu_ns:.1}\t{:.0}%",
            job.workload,
            job.threads,
            job.payload_bytes,
            job.agents,
            mode.name(),
            100.0 * agr_spread,
        );
        for row in rows {
            let peer = row.peer.map_or(String::new(), |peer| peer.to_string());
            let figures = [
                cell(row.peer_ns, 1),
                cell(row.peer_cpu_ns, 1),
                cell(row.ratio, 2),
                cell(row.cpu_ratio, 2),
            ];
            writeln!(out, "{agr}\t{peer}\t{}\t", figures.join("\t"))?;
            agr.retain(|character| character == '\t');
        }
    }
    writeln!(out)?;
    Ok(out.flush()?)
}

pub fn findings(findings: &[Finding], out: impl Write) -> Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    let mut out = TabWriter::new(out);
    writeln!(out, "verdict\twhat\tfigure\ttarget\tremark")?;
    for Finding {
        what,
        figure,
        target,
        remark,
    } in findings
    {
        let verdict = if target.is_met_by(*figure) {
            "holds"
        } else {
            "MISSED"
        };
        let (verdict, target) = match target {
            Target::AtLeast(bound) => (verdict, format!(">= {bound}")),
            Target::AtMost(bound) => (verdict, format!("<= {bound}")),
            Target::None => ("", String::new()),
        };
        writeln!(out, "{verdict}\t{what}\t{figure:.2}\t{target}\t{remark}")?;
    }
    Ok(out.flush()?)
}
