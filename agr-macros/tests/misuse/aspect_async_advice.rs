pub struct Audit;

#[agr::aspect(kind(send))]
impl Audit {
    pub async fn after(_: &agr::Record<'_>) {}
}

fn main() {}
