struct Address;

#[agr::pointcut(send, peer = Address)]
fn post() {}

fn main() {
    post();
}
