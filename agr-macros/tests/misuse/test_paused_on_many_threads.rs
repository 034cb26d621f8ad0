#[agr_macros::test(flavor = "multi_thread", start_paused)]
pub async fn trade() {}

fn main() {}
