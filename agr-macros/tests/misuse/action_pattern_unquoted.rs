#[agr::action(include(price))]
mod shop {
    pub fn price() {}
}

fn main() {
    shop::price();
}
