//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use agr_monitor::render::{self, Screen};
use anstream::{AutoStream, ColorChoice};

/// Buffered standard output. If its reader goes away the process ends, quietly and at once,
/// rather than read the rest of a huge file for nobody.
pub fn stdout(status_if_closed: u8) -> impl Write {
    BufWriter::with_capacity(
        1 << 16,
        Stdout {
            stream: AutoStream::always(io::stdout()),
            status_if_closed,
        },
    )
}

struct Stdout {
    /// Passes colours on; [`screen`] decides whether there are any.
    stream: AutoStream<io::Stdout>,
    status_if_closed: u8,
}

impl Stdout {
    fn unless_closed<T>(&self, result: io::Result<T>) -> io::Result<T> {
        if result
            .as_ref()
            .is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            std::process::exit(self.status_if_closed.into());
        }
        result
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.stream.write(bytes);
        self.unless_closed(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.stream.flush();
        self.unless_closed(result)
    }
}

/// What standard output is shown on.
pub fn screen(is_wide: bool) -> Screen {
    let stdout = io::stdout();
    let size =
        terminal_size::terminal_size_of(&stdout).filter(|_| !is_wide && stdout.is_terminal());
    Screen {
        columns: size.map(|(width, _)| width.0.into()),
        color: AutoStream::choice(&stdout) != ColorChoice::Never,
    }
}

/// One line on standard error. A failure to write it has nowhere to be reported.
pub fn remark(level: &str, text: impl Display) {
    let _ = writeln!(io::stderr(), "{level}: {}", render::safe(&text.to_string()));
}
