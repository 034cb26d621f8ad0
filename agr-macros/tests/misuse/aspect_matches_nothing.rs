pub struct Audit;

#[agr::aspect(kind(send) and kind(receive))]
impl Audit {
    pub fn before(_: &agr::Record<'_>) {}
}

fn main() {}
