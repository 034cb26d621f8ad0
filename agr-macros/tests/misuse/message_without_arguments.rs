#[derive(agr::Message)]
struct Quote(#[message] u8);

fn main() {}
