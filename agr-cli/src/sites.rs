//! `agr sites`.

use std::collections::BTreeSet;
use std::io::Write;

use agr_core::{Family, Kind};
use agr_monitor::render::{RowWriter, safe};
use agr_monitor::views::{Filtered, SiteFilter, Sites};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::args::Listing;
use crate::commands::layout;
use crate::reading::Reading;
use crate::{Error, Result, console};

#[derive(Debug, Args)]
pub struct Options {
    /// Only functions of this kind, such as action, live or send
    #[arg(long, value_parser = kinds(), hide_possible_values = true)]
    kind: Option<Kind>,
    /// Only those with this text in their file, module or name
    #[arg(long, value_name = "TEXT")]
    path: Option<String>,
    /// Only those that this aspect applies to
    #[arg(long, value_name = "NAME")]
    aspect: Option<String>,
    /// Only those that fired
    #[arg(long, conflicts_with = "never_fired")]
    fired: bool,
    /// Only those that never fired
    #[arg(long)]
    never_fired: bool,
    #[command(flatten)]
    listing: Listing,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.iter().map(|kind| kind.name()))
        .try_map(|name| Kind::from_name(&name).ok_or("unknown kind"))
}

pub fn run(out: &mut dyn Write, options: &Options) -> Result {
    let mut reading = Reading::open(&options.listing.query, Family::ALL)?;
    let table = reading.recording.sites()?;
    if let Some(wanted) = &options.aspect {
        let aspects = table.iter().flat_map(|site| &site.aspects);
        let known: BTreeSet<_> = aspects.map(|aspect| safe(&aspect.name)).collect();
        if !known.contains(wanted.as_str()) {
            let known = match known.is_empty() {
                true => "none does".into(),
                false => format!("these do: {}", Vec::from_iter(known).join(", ")),
            };
            return Err(Error::Usage(format!(
                "no aspect {wanted:?} applies in this run; {known}"
            )));
        }
    }
    let counts = reading.fold(None, |filter| Filtered::new(filter, Sites::default()))?;
    let filter = SiteFilter {
        kind: options.kind,
        path: options.path.clone(),
        aspect: options.aspect.clone(),
        has_fired: (options.fired || options.never_fired).then_some(options.fired),
    };
    let mut rows = counts.view().rows(table);
    let has_any = !rows.is_empty();
    rows.retain(|row| filter.keeps(row));
    let written = RowWriter::sites(out, layout(&options.listing)).write_all(rows)?;
    if has_any && written.rows == 0 {
        reading.close(out)?;
        console::remark("note", "no woven functions match the filters");
        return Ok(());
    }
    reading.close_listing(out, "woven functions", written)
}
