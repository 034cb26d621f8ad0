#[agr::agent]
fn live() {}

fn main() {
    live();
}
