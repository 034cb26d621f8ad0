pub struct Audit;

#[agr::aspect(kind(send) and)]
impl Audit {
    pub fn before(_: &agr::Record<'_>) {}
}

fn main() {}
