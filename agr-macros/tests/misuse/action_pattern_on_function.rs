#[agr::action(include("p*"))]
fn price() {}

fn main() {
    price();
}
