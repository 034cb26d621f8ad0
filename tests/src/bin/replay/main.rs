//! Replays scripts recorded from MaDKit on agr's public API: `replay FILE`.
//!
//! `tests/data/README.md` describes the scripts. Exit status: 0 if all pass, 1 on a mismatch, 2 if
//! the file cannot be read.

mod puppet;
mod script;
mod stage;

use std::process::ExitCode;

#[agr_monitor::main]
fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let scripts = match arguments.as_slice() {
        [path] => script::read(path.as_ref()),
        _ => Err("usage: replay FILE".into()),
    };
    let scripts = match scripts {
        Ok(scripts) => scripts,
        Err(error) => {
            eprintln!("replay: {error}");
            return ExitCode::from(2);
        }
    };

    // Scripts end with agents alive and mail unread. Dropping the runtime would add to the
    // recording deaths and losses that no script asked for.
    let runtime = Box::leak(Box::new(
        tokio::runtime::Runtime::new().expect("a tokio runtime"),
    ));
    let mut failed = 0;
    for script in &scripts {
        if let Err(mismatch) = runtime.block_on(stage::play(script)) {
            println!("{}: {mismatch}", script.id.escape_debug());
            failed += 1;
        }
    }
    println!("{} passed, {failed} failed", scripts.len() - failed);
    ExitCode::from(u8::from(failed > 0))
}
