struct Card;

#[derive(agr::Message)]
struct Payment(#[message(show)] Card);

fn main() {}
