#[agr::pointcut(sned as point)]
fn post() {
    agr::commit!(point);
}

fn main() {
    post();
}
