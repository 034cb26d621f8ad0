#[agr::action]
fn price() -> u32 {
    "free"
}

fn main() {
    price();
}
