//! Users' text in PlantUML.

use std::fmt::Write;

use super::text::quoted;

/// PlantUML finds creole, HTML, links and preprocessor calls in any text, so only what is known to be
/// harmless stays as it is.
pub(super) fn escaped(text: &str) -> String {
    let text = quoted(if text.is_empty() { " " } else { text });
    let (mut out, mut last) = (String::new(), ' ');
    for c in text.chars() {
        let is_harmless = match c {
            '(' | ')' | '→' => true,
            ' ' => last != ' ',
            '-' | '.' | ',' | ':' | '/' | '_' => last.is_alphanumeric(),
            // Older versions cannot spell what is beyond 16 bits, and give none of it a meaning.
            _ => c.is_alphanumeric() || c > '\u{ffff}',
        };
        if is_harmless {
            out.push(c);
        } else {
            let _ = write!(out, "<U+{:04X}>", u32::from(c));
        }
        last = c;
    }
    out
}
