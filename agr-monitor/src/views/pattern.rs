//! What the names of short-lived groups have in common.

use agr_core::Name;

/// A group's name with `*` for each number in it: `contract-*` for `contract-12`.
///
/// A number is a run of digits, or a word of hexadecimal digits with a decimal one among them, as in a hash.
pub fn group_pattern(name: &Name) -> Name {
    let is_digit = |it: char| it.is_ascii_digit();
    if !name.contains(is_digit) {
        return name.clone();
    }
    let mut pattern = String::with_capacity(name.len());
    for piece in name.split_inclusive(|it: char| !it.is_alphanumeric()) {
        let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric());
        let is_number = word.contains(is_digit) && word.bytes().all(|it| it.is_ascii_hexdigit());
        // `a1` is more likely a name and a number than a hash.
        let is_hash = is_number && word.len() >= 4;
        for (at, letter) in piece.char_indices() {
            if !(is_digit(letter) || (is_hash && at < word.len())) {
                pattern.push(letter);
            } else if !pattern.ends_with('*') {
                pattern.push('*');
            }
        }
    }
    pattern.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_hashes_become_stars() {
        for (name, pattern) in [
            ("clients", "clients"),
            ("contract-12", "contract-*"),
            ("b2/été7x10", "b*/été*x*"),
            ("job-9f3a77c0.face", "job-*.face"),
        ] {
            assert_eq!(group_pattern(&name.into()), pattern);
        }
    }
}
