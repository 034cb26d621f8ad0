#[agr::pointcut(send, message = result)]
fn post() -> u64 {
    1
}

fn main() {
    post();
}
