#[agr::action]
fn price(product: &str) -> usize {
    product.
}

fn main() {
    price("tea");
}
