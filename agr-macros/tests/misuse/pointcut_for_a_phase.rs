#[agr::pointcut(live)]
fn live() {}

fn main() {
    live();
}
