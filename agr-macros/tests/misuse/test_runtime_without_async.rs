#[agr_macros::test(start_paused)]
pub fn trade() {}

fn main() {}
