//! `agr diagram`: a picture in the format that its file's name asks for.

use std::path::{Path, PathBuf};

use agr_core::Family;
use agr_monitor::picture::{Diagram, Raster, Subject};
use agr_monitor::recording::Recording;
use agr_monitor::render;
use agr_monitor::views::GraphBy;
use clap::{Args, ValueEnum, ValueHint};

use crate::args::{By, Filters};
use crate::output::{Output, Status, index};
use crate::{Error, Result, console, hint};

const MAX_EDGES: usize = 1_000;

#[derive(Debug, Args)]
pub struct Options {
    /// The recording, an .agr file
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The picture to write: .svg, .png, .jpg, .mmd (Mermaid) or .puml (PlantUML)
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Which picture
    #[arg(long, value_enum, default_value_t = Kind::Sequence)]
    kind: Kind,
    /// What a lifeline or a node stands for; only a graph can be by group
    #[arg(long, value_enum, default_value_t = By::Agent)]
    by: By,
    /// Draw the first N messages [default: 200], or a graph's N busiest edges [default: 40]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    limit: Option<u16>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Kind {
    /// Each message as an arrow, in order
    Sequence,
    /// Who talked to whom, how much and how well
    Graph,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Svg,
    Png,
    Jpeg,
    Mermaid,
    PlantUml,
}

impl Format {
    fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("svg") => Ok(Self::Svg),
            Some("png") => Ok(Self::Png),
            Some("jpg" | "jpeg") => Ok(Self::Jpeg),
            Some("mmd") => Ok(Self::Mermaid),
            Some("puml") => Ok(Self::PlantUml),
            _ => Err(Error::Usage(format!(
                "cannot tell the format of {}: end its name in .svg, .png, .jpg, .mmd or .puml",
                path.display()
            ))),
        }
    }

    fn encode(self, diagram: &Diagram) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Svg => diagram.svg().file().into(),
            Self::Mermaid => diagram.mermaid().into(),
            Self::PlantUml => diagram.plantuml().into(),
            Self::Png | Self::Jpeg => {
                let status = Status::new();
                status.show("drawing");
                let raster = Raster::new(&diagram.svg())?;
                let file = if self == Self::Png {
                    raster.png()
                } else {
                    raster.jpeg()
                }?;
                drop(status);
                if !raster.missing.is_empty() {
                    let some: String = raster.missing.iter().take(20).collect();
                    let advice = "install a font that has them, or write SVG";
                    console::remark(
                        "warning",
                        format!(
                            "some characters ({some}) are in no font, and are drawn as boxes; {advice}"
                        ),
                    );
                }
                file
            }
        })
    }
}

pub fn run(options: &Options) -> Result {
    let (filter, limit) = (options.filters.filter()?, options.limit.map(usize::from));
    let subject = match (options.kind, options.by) {
        (Kind::Graph, _) if limit > Some(MAX_EDGES) => {
            return Err(Error::Usage(format!(
                "a graph has at most {MAX_EDGES} edges; lower --limit"
            )));
        }
        (Kind::Graph, by) => Subject::Graph(GraphBy::from(by)),
        (Kind::Sequence, By::Group) => {
            return Err(Error::Usage("--by group needs --kind graph".into()));
        }
        (Kind::Sequence, by) => Subject::Sequence {
            by_role: matches!(by, By::Role),
        },
    };
    let format = Format::of(&options.output)?;
    let recording = Recording::open(&options.file)?;
    // Tried now and made again later, so that an interrupt between the two leaves nothing behind.
    drop(Output::create(&options.output)?);

    let archive = index(&options.file)?;
    let diagram = Diagram::new(&archive, &filter, subject, limit)?;
    if diagram.is_empty()
        && !filter.is_empty()
        && let Some(advice) = hint::unmatched(&recording, &filter)?
    {
        return Err(Error::Usage(advice));
    }
    let file = format.encode(&diagram)?;
    Output::create(&options.output)?.write(&file)?;

    for note in diagram.notes() {
        console::remark("note", note);
    }
    if diagram.has_more() {
        let advice = match subject {
            Subject::Graph(GraphBy::Agent) => "raise --limit, or see the whole with --by role",
            _ => "raise --limit, or choose a part with a filter such as --from or --agent",
        };
        console::remark("note", advice);
    } else if diagram.is_empty() {
        let notices = archive.summary().notices;
        console::remark(
            "note",
            render::why_empty("messages", &[Family::Messaging], &filter, &notices),
        );
    }
    Ok(())
}
