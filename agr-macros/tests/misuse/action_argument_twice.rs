#[agr::action(result, result)]
fn price() {}

fn main() {
    price();
}
