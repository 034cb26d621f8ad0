#[agr::action(args(prodcut))]
fn price(_product: &str) {}

fn main() {
    price("tea");
}
