#[agr_macros::main]
struct Program;

fn main() {
    let _ = Program;
}
