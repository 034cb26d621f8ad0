//! A web dashboard of a recording, finished or growing, and the same screens as one HTML file.
//!
//! A request passes the `server`'s limits and the `guard`, and `routes` takes it to the `desk`, which
//! answers one at a time. There its `address` becomes a `scene`, which one of the `screens` shows
//! inside the `frame`. The browser's scripts only fetch such pages again and patch the one on show.

mod address;
mod cells;
mod controls;
mod desk;
mod frame;
mod guard;
mod listen;
mod parts;
mod report;
mod routes;
mod scene;
mod screens;
mod server;

use std::net::SocketAddr;
use std::path::Path;
use std::thread::JoinHandle;
use std::{fmt, io};

use tokio::sync::oneshot;

pub use self::report::report;
use self::{desk::Desk, guard::Guard};
use crate::archive::Archive;

/// A dashboard that is being served, on a thread of its own. Dropping it stops that, without waiting.
///
/// [`Monitor::dashboard`](crate::Monitor::dashboard) starts one for a running program.
#[must_use = "the dashboard stops when it drops"]
pub struct Dashboard {
    address: SocketAddr,
    token: String,
    thread: JoinHandle<()>,
    _stop: oneshot::Sender<()>,
}

/// Why a [`Dashboard`] did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not an address.
    #[error("{0:?} is not an address; expected a port, or one such as 127.0.0.1:7470")]
    Address(String),
    /// The address can be reached from other machines.
    #[error("{0} is not a loopback address; to reach the dashboard from elsewhere, use a tunnel")]
    NotLoopback(SocketAddr),
    /// The port is taken or forbidden.
    #[error("cannot listen on {address}: {source}")]
    Listen {
        /// Where.
        address: SocketAddr,
        /// What the system said.
        source: io::Error,
    },
    /// The monitor has no file.
    #[error("the dashboard reads the recording, and this run has none")]
    NoRecording,
    /// The system refused it a thread or random bytes.
    #[error("cannot start the dashboard: {0}")]
    Start(#[source] io::Error),
}

impl Dashboard {
    /// Serves `archive` on `address`: a port, or a loopback address with one. By default that is the
    /// first free port from 7470 on 127.0.0.1.
    ///
    /// # Errors
    ///
    /// If the address is wrong or taken.
    pub fn serve(archive: Archive, address: Option<&str>) -> Result<Self, Error> {
        Self::start(Desk::of_file(archive), address)
    }

    /// Serves the file that this process is writing.
    pub(crate) fn in_host(path: &Path, address: Option<&str>) -> Result<Self, Error> {
        // The program may change its directory before a browser asks.
        let path = std::path::absolute(path).map_err(Error::Start)?;
        Self::start(Desk::in_host(path), address)
    }

    fn start(desk: Desk, address: Option<&str>) -> Result<Self, Error> {
        let listener = listen::listen(address)?;
        let (guard, token) = Guard::new()?;
        let (stop, stopped) = oneshot::channel();
        let (is_in_host, router) = (desk.is_in_host, routes::router(desk, guard));
        Ok(Self {
            address: listener.local_addr().map_err(Error::Start)?,
            token,
            thread: server::spawn(listener, router, is_in_host, stopped).map_err(Error::Start)?,
            _stop: stop,
        })
    }

    /// The address to open. It holds the secret that lets a browser in.
    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.token)
    }

    /// Serves until the process ends. It returns only if the server fails.
    pub fn wait(self) {
        let _ = self.thread.join();
    }
}

/// Without the secret.
impl fmt::Debug for Dashboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dashboard")
            .field("address", &self.address)
            .finish_non_exhaustive()
    }
}
