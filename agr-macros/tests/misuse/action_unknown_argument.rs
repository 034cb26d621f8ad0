#[agr::action(ret)]
fn price() {}

fn main() {
    price();
}
