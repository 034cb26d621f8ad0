#[agr::action(result = true)]
fn price() {}

fn main() {
    price();
}
