//! The `agr` command.

fn main() {}
