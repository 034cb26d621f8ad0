pub struct Audit;

#[agr::aspect(kind(send))]
impl Audit {
    pub fn befor(_: &agr::Record<'_>) {}
}

fn main() {}
