#[agr::pointcut(send, to = 1)]
fn post() {}

fn main() {
    post();
}
