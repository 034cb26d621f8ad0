struct Broker;

#[agr::agent]
impl Broker {
    fn run() {}
}

fn main() {
    Broker::run();
}
