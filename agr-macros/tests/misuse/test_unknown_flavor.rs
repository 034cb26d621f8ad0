#[agr_macros::test(flavor = "multi")]
pub async fn trade() {}

fn main() {}
