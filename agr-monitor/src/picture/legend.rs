//! The remarks and the key above a picture.

use maud::{Markup, html};

use super::Svg;
use super::style::{MUTED, Tone, WARN};
use super::svg::{Anchor, PAD, block, label};
use super::text::BODY;

const LINE_HEIGHT: i32 = 20;

/// A sample, and what it means.
pub(super) struct Key {
    /// Drawn rightwards from the origin, and centred on its line.
    pub sample: Markup,
    pub sample_width: i32,
    pub meaning: String,
}

impl Key {
    pub fn swatch(tone: Tone, meaning: String) -> Self {
        Self {
            sample: block([0, -6, 12, 12], 3, tone),
            sample_width: 12,
            meaning,
        }
    }
}

/// The notes, then each list of keys on lines of its own, wrapped to `width`.
pub(super) fn legend(notes: &[String], lists: &[Vec<Key>], width: i32) -> Svg {
    let (mut parts, mut y, mut widest) = (Vec::new(), PAD / 2, 0);
    let mut flow = |items: Vec<(i32, Markup)>, gap: i32| {
        let mut x = PAD;
        for (item_width, item) in items {
            if x == PAD || x + item_width > width - PAD {
                (x, y) = (PAD, y + LINE_HEIGHT);
            }
            let middle = y - LINE_HEIGHT / 2;
            parts.push(html! { g transform={ "translate(" (x) " " (middle) ")" } { (item) } });
            widest = widest.max(x + item_width + PAD);
            x += item_width + gap;
        }
    };
    for note in notes {
        let lines = wrapped(note, width - 2 * PAD).into_iter();
        let line = |it: String| {
            (
                BODY.width(&it),
                label([0, 4], Anchor::Start, BODY, WARN, &it),
            )
        };
        flow(lines.map(line).collect(), width);
    }
    for keys in lists {
        let item = |key: &Key| {
            let x = key.sample_width + 6;
            let meaning = label([x, 4], Anchor::Start, BODY, MUTED, &key.meaning);
            (
                x + BODY.width(&key.meaning),
                html! { (key.sample) (meaning) },
            )
        };
        flow(keys.iter().map(item).collect(), 18);
    }
    let content = html! { @for part in parts { (part) } };
    Svg::new("legend", "Legend", [widest, y + PAD / 2], content)
}

fn wrapped(text: &str, room: i32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if BODY.width(line) + BODY.width(word) + 4 <= room => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}
