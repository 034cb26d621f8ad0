pub struct Audit;

#[agr::aspect(kind(send))]
impl Audit {
    pub fn before(_: &agr::Record<'_>) -> bool {
        true
    }
}

fn main() {}
