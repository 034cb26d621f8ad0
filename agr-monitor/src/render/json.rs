//! JSON, which keeps users' text exact.

use std::io::{self, Write};

use serde::Serialize;

use super::safe::is_unsafe;

/// Writes any view's result as indented JSON.
pub fn json(out: &mut dyn Write, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
    write_escaped(out, &serde_json::to_string_pretty(value)?)?;
    writeln!(out)
}

/// A JSON array written as its items come, one to a line.
pub(super) struct JsonArray<'a> {
    out: &'a mut dyn Write,
    begun: bool,
}

impl<'a> JsonArray<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, begun: false }
    }

    pub fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        self.out
            .write_all(if self.begun { b",\n" } else { b"[\n" })?;
        self.begun = true;
        write_escaped(self.out, &serde_json::to_string(item)?)
    }

    pub fn finish(self) -> io::Result<()> {
        self.out
            .write_all(if self.begun { b"\n]\n" } else { b"[]\n" })
    }
}

/// serde_json escapes only what JSON demands, but JSON is read on terminals too.
/// Past its ASCII controls, an unsafe character can only be inside a string.
fn write_escaped(out: &mut dyn Write, json: &str) -> io::Result<()> {
    let mut written = 0;
    for (at, c) in json
        .char_indices()
        .filter(|&(_, c)| c > '~' && is_unsafe(c))
    {
        write!(out, "{}\\u{:04x}", &json[written..at], u32::from(c))?;
        written = at + c.len_utf8();
    }
    out.write_all(&json.as_bytes()[written..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_text_is_inert_yet_comes_back_exact() {
        let text = "\x1b[2J\x7f\u{9b}\u{202e}\"旅\\\n";
        let mut out = Vec::new();
        json(&mut out, text).unwrap();
        let out = String::from_utf8(out).unwrap();
        assert!(!out.trim_end().contains(is_unsafe), "{out:?}");
        assert_eq!(serde_json::from_str::<String>(&out).unwrap(), text);
    }

    #[test]
    fn arrays_of_any_length_parse() {
        for items in [vec![], vec![1], vec![1, 2, 3]] {
            let mut out = Vec::new();
            let mut array = JsonArray::new(&mut out);
            items.iter().for_each(|item| array.push(item).unwrap());
            array.finish().unwrap();
            assert_eq!(serde_json::from_slice::<Vec<u8>>(&out).unwrap(), items);
        }
    }
}
