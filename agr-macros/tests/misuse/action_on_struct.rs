#[agr::action]
struct Till;

fn main() {
    let _ = Till;
}
