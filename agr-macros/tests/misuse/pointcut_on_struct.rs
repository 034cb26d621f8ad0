#[agr::pointcut(send)]
struct Post;

fn main() {
    let _ = Post;
}
