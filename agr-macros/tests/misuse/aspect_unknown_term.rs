pub struct Audit;

#[agr::aspect(kind(send) and rol("buyer"))]
impl Audit {
    pub fn before(_: &agr::Record<'_>) {}
}

fn main() {}
