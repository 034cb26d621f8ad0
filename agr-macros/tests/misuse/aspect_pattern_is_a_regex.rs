pub struct Audit;

#[agr::aspect(name("get_.*"))]
impl Audit {
    pub fn before(_: &agr::Record<'_>) {}
}

fn main() {}
