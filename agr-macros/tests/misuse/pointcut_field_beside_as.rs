#[agr::pointcut(send as point, peer = 1)]
fn post() {
    agr::commit!(point);
}

fn main() {
    post();
}
