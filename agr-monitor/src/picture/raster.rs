//! Pictures as PNG and JPEG.

use std::collections::BTreeSet;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, FontdbResolver, Node, fontdb};

use super::Svg;

/// 256 MB of memory.
const MAX_PIXELS: f32 = 64e6;
/// JPEG's limit, and that of many viewers.
const MAX_SIDE: f32 = 65_000.0;
/// Sharp on a dense screen and in print.
const SCALES: [f32; 3] = [2.0, 1.5, 1.0];

/// A picture as pixels, in the light colours.
#[derive(Clone, Debug)]
pub struct Raster {
    pixmap: Pixmap,
    /// The characters that no font had. Each is drawn as an empty box.
    pub missing: BTreeSet<char>,
}

/// Why a picture could not be turned into pixels.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RasterError {
    /// It has more than 64 million pixels, or more than 65,000 on a side.
    #[error(
        "the picture is {0} by {1} pixels, too large for PNG or JPEG; draw less of it, or write SVG"
    )]
    TooLarge(u32, u32),
    /// The renderer or an encoder refused it.
    #[error("cannot draw the picture: {0}")]
    Failed(String),
}

fn failed(error: impl ToString) -> RasterError {
    RasterError::Failed(error.to_string())
}

impl Raster {
    /// Draws `svg` at up to twice its size, in the embedded DejaVu Sans. The machine's own fonts are read
    /// only if that lacks a character.
    pub fn new(svg: &Svg) -> Result<Self, RasterError> {
        let too_large = || RasterError::TooLarge(svg.width, svg.height);
        let size = |scale: f32| [svg.width, svg.height].map(|it| it as f32 * scale);
        let fits = |[width, height]: [f32; 2]| {
            width * height <= MAX_PIXELS && width.max(height) <= MAX_SIDE
        };
        let scale = SCALES
            .into_iter()
            .find(|it| fits(size(*it)))
            .ok_or_else(too_large)?;
        let file = svg.file();
        let (mut tree, mut missing) = parse(&file, false)?;
        if !missing.is_empty() {
            (tree, missing) = parse(&file, true)?;
        }
        let [width, height] = size(scale).map(|it| it as u32);
        let mut pixmap = Pixmap::new(width, height).ok_or_else(too_large)?;
        resvg::render(
            &tree,
            Transform::from_scale(scale, scale),
            &mut pixmap.as_mut(),
        );
        Ok(Self { pixmap, missing })
    }

    /// A PNG file.
    pub fn png(&self) -> Result<Vec<u8>, RasterError> {
        self.pixmap.encode_png().map_err(failed)
    }

    /// A JPEG file.
    pub fn jpeg(&self) -> Result<Vec<u8>, RasterError> {
        let (mut file, pixmap) = (Vec::new(), &self.pixmap);
        let (width, height) = (pixmap.width() as u16, pixmap.height() as u16);
        jpeg_encoder::Encoder::new(&mut file, 90)
            .encode(pixmap.data(), width, height, jpeg_encoder::ColorType::Rgba)
            .map_err(failed)?;
        Ok(file)
    }
}

fn parse(file: &str, has_system_fonts: bool) -> Result<(usvg::Tree, BTreeSet<char>), RasterError> {
    let fonts = FontdbResolver::new(move || {
        let mut fonts = fontdb::Database::new();
        fonts.load_font_data(dejavu::sans::regular().into());
        fonts.load_font_data(dejavu::sans::bold().into());
        if has_system_fonts {
            fonts.load_system_fonts();
        }
        fonts
    });
    let resolvers = usvg::Resolvers {
        font: &fonts,
        ..usvg::Resolvers::default()
    };
    let tree = usvg::Tree::from_str(file, &usvg::Options::default(), &resolvers).map_err(failed)?;
    let mut missing = BTreeSet::new();
    find_missing(tree.root(), &mut missing);
    Ok((tree, missing))
}

fn find_missing(group: &usvg::Group, missing: &mut BTreeSet<char>) {
    for node in group.children() {
        match node {
            Node::Group(group) => find_missing(group, missing),
            Node::Text(text) => {
                let glyphs = text
                    .layouted()
                    .iter()
                    .flat_map(|span| &span.positioned_glyphs);
                missing.extend(
                    glyphs
                        .filter(|it| it.id.0 == 0)
                        .flat_map(|it| it.text.chars()),
                );
            }
            _ => {}
        }
    }
}
