#[agr::action(exclude("secert"))]
mod shop {
    pub fn secret() {}
}

fn main() {
    shop::secret();
}
