//! Name patterns, in which `*` stands for any text.

/// Whether `pattern` matches the whole of `path`, or of what follows one of its `::`.
pub fn matches(pattern: &str, path: &str) -> bool {
    // Segment by segment, so that `get_*` does not take every function of a module `get_ready`.
    let mut names = path.rsplit("::");
    pattern
        .rsplit("::")
        .all(|part| names.next().is_some_and(|name| matches_name(part, name)))
}

fn matches_name(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    name.strip_prefix(first)
        .and_then(|name| name.strip_suffix(last))
        .and_then(|name| {
            middle
                .split('*')
                .try_fold(name, |name, piece| Some(name.split_once(piece)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns_match_the_end_of_a_path() {
        for pattern in [
            "get_price",
            "get_*",
            "*",
            "*_price",
            "g*_*e",
            "Shop::*",
            "sales::S*::get_price",
        ] {
            assert!(matches(pattern, "sales::Shop::get_price"), "{pattern}");
        }
        for pattern in [
            "",
            "get",
            "price",
            "S*",
            "sales::*",
            "get_price*e",
            "*p*g*",
            "a::sales::Shop::*",
        ] {
            assert!(!matches(pattern, "sales::Shop::get_price"), "{pattern}");
        }
    }
}
