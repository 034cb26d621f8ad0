#[derive(agr::Message)]
struct Quote(#[message(hide)] u8);

fn main() {
    agr::Message::label(&Quote(1));
}
