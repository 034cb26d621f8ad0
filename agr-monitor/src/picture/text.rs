//! Users' text, measured and cut to fit.

use unicode_width::UnicodeWidthChar;

use crate::render::safe;

/// A tooltip quotes so much of one text.
const QUOTED_BYTES: usize = 400;
/// More accents than this on one letter would climb into the next line.
const STACKED_MARKS: usize = 3;

/// A size and weight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Font {
    pub size: i32,
    pub is_bold: bool,
}

pub(super) const SMALL: Font = Font::new(10, false);
pub(super) const TAG: Font = Font::new(10, true);
pub(super) const BODY: Font = Font::new(12, false);
pub(super) const STRONG: Font = Font::new(12, true);

impl Font {
    const fn new(size: i32, is_bold: bool) -> Self {
        Self { size, is_bold }
    }

    /// The width of `text` in DejaVu Sans, erring high. Few interface fonts are wider.
    pub fn width(self, text: &str) -> i32 {
        self.pixels(text.chars().map(advance).sum())
    }

    fn pixels(self, hundredths: i32) -> i32 {
        hundredths * self.size * if self.is_bold { 114 } else { 100 } / 10_000 + 1
    }

    /// `text` made safe, and cut to `room` pixels.
    pub fn fit(self, text: &str, room: i32) -> String {
        let quoted = quoted(text);
        let is_cut = self.width(&quoted) > room;
        let (mut kept, mut used, mut marks) = (String::new(), advance('…'), 0);
        for c in quoted.chars() {
            used += advance(c);
            if is_cut && self.pixels(used) > room {
                kept.push('…');
                break;
            }
            marks = if advance(c) == 0 { marks + 1 } else { 0 };
            if marks <= STACKED_MARKS {
                kept.push(c);
            }
        }
        isolated(kept)
    }
}

/// `text` made safe, and of bounded length.
pub(super) fn quoted(text: &str) -> String {
    let cut = |text: &str| text.floor_char_boundary(QUOTED_BYTES);
    let spelt = safe(&text[..cut(text)]);
    let is_cut = text.len().max(spelt.len()) > QUOTED_BYTES;
    format!("{}{}", &spelt[..cut(&spelt)], if is_cut { "…" } else { "" })
}

/// Keeps right-to-left text from trading places with the numbers and words beside it.
fn isolated(text: String) -> String {
    let is_right_to_left = |c| {
        matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'
            | '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}')
    };
    match text.contains(is_right_to_left) {
        true => format!("\u{2066}{text}\u{2069}"),
        false => text,
    }
}

/// In hundredths of the font's size.
fn advance(c: char) -> i32 {
    match c {
        'i' | 'j' | 'l' | 'I' | 'J' | '\'' => 29,
        ' ' | '.' | ',' | ':' | ';' | '/' | '\\' | '|' | '·' => 33,
        'f' | 't' | 'r' | '-' | '(' | ')' | '[' | ']' | '!' => 40,
        's' | 'c' | 'z' | '_' | '"' | '*' | '`' | '?' => 54,
        'm' | 'W' | '%' | '@' => 100,
        'w' | 'M' | '#' | '+' | '<' | '=' | '>' | '^' | '~' | '&' | '×' => 85,
        'D' | 'G' | 'H' | 'N' | 'O' | 'Q' | 'U' => 78,
        'A'..='Z' => 69,
        '\0'..='\x7f' | 'µ' | '«' | '»' | 'à'..='å' | 'ç'..='ÿ' => 63,
        // Whole phrases and long rules in one character.
        '\u{fdfd}' => 1000,
        '\u{2e3a}' | '\u{2e3b}' | '\u{a9c4}' | '\u{a9c5}' | '\u{12000}'..='\u{1254f}' => 400,
        '‰' | '‱' => 175,
        _ => match c.width() {
            Some(0) => 0,
            Some(1) => 100,
            _ => 125,
        },
    }
}

/// `12,345`.
pub fn number(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// `1 agent`, `12,345 agents`.
pub fn counted(value: u64, noun: &str) -> String {
    let plural = if value == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", number(value))
}
