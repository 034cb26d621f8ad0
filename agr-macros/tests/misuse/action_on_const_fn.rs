#[agr::action]
const fn price() {}

fn main() {
    price();
}
