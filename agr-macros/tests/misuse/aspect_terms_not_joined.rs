pub struct Audit;

#[agr::aspect(kind(send) role("buyer"))]
impl Audit {
    pub fn before(_: &agr::Record<'_>) {}
}

fn main() {}
