//! Keeps users' text from acting on whatever shows it.

use std::borrow::Cow;

/// `text` on one line, with each character that a terminal or an XML parser would not take as text
/// spelt out: `\n`, `\u{1b}`. Each format adds its own escaping to this.
pub fn safe(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut spelt = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unsafe(c) {
            spelt.extend(c.escape_default());
        } else {
            spelt.push(c);
        }
    }
    Cow::Owned(spelt)
}

/// Controls, line separators, marks that reorder text, and the two characters that XML forbids besides.
pub(super) fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
            | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelt_out() {
        assert_eq!(
            safe("a\nb\t\x1b[2J\u{9b}\u{202e}\u{ffff}\0"),
            r"a\nb\t\u{1b}[2J\u{9b}\u{202e}\u{ffff}\u{0}"
        );
    }

    #[test]
    fn ordinary_text_is_untouched() {
        let text = "旅行 <é> \"a\\b\" 👩‍🔧 שלום";
        assert!(matches!(safe(text), Cow::Borrowed(same) if same == text));
    }

    #[test]
    fn every_character_comes_out_legal_in_xml_and_on_one_line() {
        let all: String = ('\0'..='\u{10400}').collect();
        // The `Char` production of XML 1.0, less tab and the line ends.
        let legal = |c| matches!(c, ' '..='\u{d7ff}' | '\u{e000}'..='\u{fffd}' | '\u{10000}'..);
        assert!(safe(&all).chars().all(legal));
    }
}
