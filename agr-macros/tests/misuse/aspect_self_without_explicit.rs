pub struct Audit;

#[agr::aspect(kind(send))]
impl Audit {
    pub fn before(&self, _: &agr::Record<'_>) {}
}

fn main() {}
