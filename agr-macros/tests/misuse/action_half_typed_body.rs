#[agr::action]
fn price(product: &str) -> &str {
    product.
}

fn main() {
    price("tea");
}
