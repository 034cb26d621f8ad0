pub struct Audit;

#[agr::aspect(kind(send, recieve))]
impl Audit {
    pub fn before(_: &agr::Record<'_>) {}
}

fn main() {}
