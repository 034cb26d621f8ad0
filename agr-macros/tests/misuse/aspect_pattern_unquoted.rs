pub struct Audit;

#[agr::aspect(role(buyer))]
impl Audit {
    pub fn before(_: &agr::Record<'_>) {}
}

fn main() {}
