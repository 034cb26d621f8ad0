//! A finished picture, and the few shapes that all pictures share.

use maud::{Markup, PreEscaped, html};

use super::style::{ACCENT, PAPER, STYLESHEET, Tone};
use super::text::Font;

/// The space around a picture's content.
pub(super) const PAD: i32 = 12;

/// A picture.
#[derive(Clone, Debug)]
pub struct Svg {
    /// Its width in pixels.
    pub width: u32,
    /// Its height in pixels.
    pub height: u32,
    kind: &'static str,
    label: &'static str,
    content: Markup,
}

impl Svg {
    pub(super) fn new(
        kind: &'static str,
        label: &'static str,
        [width, height]: [i32; 2],
        content: Markup,
    ) -> Self {
        Self {
            width: width.max(1).unsigned_abs(),
            height: height.max(1).unsigned_abs(),
            kind,
            label,
            content,
        }
    }

    /// The pieces, each below the last.
    pub(super) fn stack(kind: &'static str, label: &'static str, pieces: &[Self]) -> Self {
        let (mut width, mut height) = (0, 0);
        let content = html! {
            @for piece in pieces {
                g transform={ "translate(0 " (height) ")" } { (piece.content) }
                @let () = { width = width.max(piece.width as i32); height += piece.height as i32; };
            }
        };
        Self::new(kind, label, [width, height], content)
    }

    /// An `<svg>` element for a page that serves [`STYLESHEET`]. All text in it is escaped.
    pub fn inline(&self) -> String {
        self.element(false)
    }

    /// A standalone file, with its styles and background.
    pub fn file(&self) -> String {
        self.element(true) + "\n"
    }

    fn element(&self, is_file: bool) -> String {
        html! {
            svg xmlns="http://www.w3.org/2000/svg"
                class={ "agr-picture agr-" (self.kind) @if is_file { " agr-file" } }
                width=(self.width) height=(self.height) viewBox={ "0 0 " (self.width) " " (self.height) }
                role="group" aria-label=(self.label)
                font-family="DejaVu Sans,Verdana,sans-serif" font-size="12" fill="currentColor" {
                @if is_file {
                    style { (PreEscaped(STYLESHEET)) }
                    (block([0, 0, self.width as i32, self.height as i32], 0, PAPER))
                }
                (self.content)
            }
        }
        .into_string()
    }
}

/// Which point of a text is at its `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

impl Anchor {
    fn attribute(self) -> Option<&'static str> {
        match self {
            Self::Start => None,
            Self::Middle => Some("middle"),
            Self::End => Some("end"),
        }
    }
}

/// One line of text, which has been through [`Font::fit`] if it is a user's.
pub(super) fn label(
    [x, y]: [i32; 2],
    anchor: Anchor,
    font: Font,
    tone: Tone,
    text: &str,
) -> Markup {
    html! {
        text class=(tone) x=(x) y=(y) text-anchor=[anchor.attribute()] font-size=(font.size)
            font-weight=[font.is_bold.then_some("bold")] fill="currentColor" { (text) }
    }
}

/// One line of text in several styles.
#[derive(Debug, Default)]
pub(super) struct Phrase(pub Vec<(Font, Tone, String)>);

impl Phrase {
    const SPACE: i32 = 6;

    pub fn width(&self) -> i32 {
        let widths = self
            .0
            .iter()
            .map(|(font, _, word)| font.width(word) + Self::SPACE);
        (widths.sum::<i32>() - Self::SPACE).max(0)
    }

    pub fn height(&self) -> i32 {
        self.0
            .iter()
            .map(|(font, ..)| font.size + 3)
            .max()
            .unwrap_or(0)
    }

    pub fn draw(&self, [x, y]: [i32; 2], anchor: Anchor) -> Markup {
        html! {
            text x=(x) y=(y) text-anchor=[anchor.attribute()] {
                @for (index, (font, tone, word)) in self.0.iter().enumerate() {
                    tspan class=(tone) dx=[(index > 0).then_some(Self::SPACE)] font-size=(font.size)
                        font-weight=[font.is_bold.then_some("bold")] fill="currentColor" { (word) }
                }
            }
        }
    }
}

/// A filled rectangle.
pub(super) fn block([x, y, width, height]: [i32; 4], radius: i32, tone: Tone) -> Markup {
    html! { rect class=(tone) x=(x) y=(y) width=(width) height=(height) rx=(radius) fill="currentColor" {} }
}

/// A filled rectangle with an outline.
pub(super) fn card(
    area: [i32; 4],
    radius: i32,
    [fill, edge]: [Tone; 2],
    is_dashed: bool,
) -> Markup {
    let [x, y, width, height] = area;
    html! {
        (block(area, radius, fill))
        rect class=(edge) x={ (x) ".5" } y={ (y) ".5" } width=(width - 1) height=(height - 1) rx=(radius)
            fill="none" stroke="currentColor" stroke-dasharray=[is_dashed.then_some("4 3")] {}
    }
}

/// A stroked path.
pub(super) fn stroke(path: &str, width: f32, dashes: Option<&str>, tone: Tone) -> Markup {
    html! {
        path class=(tone) d=(path) fill="none" stroke="currentColor" stroke-width=(width) stroke-dasharray=[dashes] {}
    }
}

/// A filled path.
pub(super) fn shape(path: &str, tone: Tone) -> Markup {
    html! { path class=(tone) d=(path) fill="currentColor" {} }
}

/// The unseen area that takes a click, and lights up under the pointer.
pub(super) fn hit([x, y, width, height]: [i32; 4]) -> Markup {
    html! {
        rect class={ "agr-hit " (ACCENT) } x=(x) y=(y) width=(width) height=(height) rx="4"
            fill="currentColor" fill-opacity="0" {}
    }
}
