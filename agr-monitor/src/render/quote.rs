//! Labels in DOT and Mermaid.

use std::fmt::Write;

use super::safe;

/// Longer labels are cut: they ruin a picture, and Graphviz refuses very long strings.
const LABEL_LIMIT_BYTES: usize = 600;

fn label(text: &str) -> String {
    let end = text.floor_char_boundary(LABEL_LIMIT_BYTES);
    let ellipsis = if end < text.len() { "…" } else { "" };
    format!("{}{ellipsis}", safe(&text[..end]))
}

/// A DOT string. Graphviz reads HTML entities even in plain labels.
pub(super) fn dot(text: &str) -> String {
    let escaped = label(text)
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;");
    format!("\"{escaped}\"")
}

/// A Mermaid string. Mermaid finds Markdown, HTML, icons and its own keywords inside quotes,
/// so only what is known to be harmless stays as it is.
pub(crate) fn mermaid(text: &str) -> String {
    let text = label(if text.is_empty() { " " } else { text });
    let mut quoted = String::from('"');
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_harmless = match c {
            '0'..='9' => at > 0 || !after.trim_start_matches(char::is_numeric).starts_with(". "),
            '.' => before.ends_with(char::is_numeric),
            ' ' => at > 0 && !after.is_empty() && !before.ends_with("direction"),
            '-' | '/' | ',' => at > 0,
            // Mermaid marks its own entities with this ligature.
            'ﬂ' => false,
            _ => c.is_alphanumeric(),
        };
        if is_harmless {
            quoted.push(c);
        } else {
            let _ = write!(quoted, "#{};", u32::from(c));
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_labels_stay_readable() {
        assert_eq!(dot("travel/clients"), "\"travel/clients\"");
        assert_eq!(mermaid("12 sent, reply 1.5ms"), "\"12 sent, reply 1.5ms\"");
    }

    #[test]
    fn syntax_is_escaped() {
        assert_eq!(dot("a\"\\N&\n"), r#""a\"\\N&amp;\\n""#);
        assert_eq!(mermaid("1. <b>\"#;"), "\"#49;. #60;b#62;#34;#35;#59;\"");
    }

    #[test]
    fn a_huge_label_is_cut() {
        assert_eq!(
            dot(&"旅".repeat(9_000)),
            format!("\"{}…\"", "旅".repeat(200))
        );
    }
}
