struct Card;

#[agr::action(args)]
fn pay(_card: Card) {}

fn main() {
    pay(Card);
}
