#[agr::pointcut(peer = 1)]
fn post() {}

fn main() {
    post();
}
