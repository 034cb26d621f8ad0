#[derive(agr::Message)]
union Bits {
    all: u8,
}

fn main() {
    agr::Message::label(&Bits { all: 0 });
}
