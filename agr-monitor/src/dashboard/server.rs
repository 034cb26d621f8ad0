//! The thread that talks to browsers, and its limits.

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Builder;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};

/// More wait in the system's queue, where they take none of the host's file descriptors.
const CONNECTIONS: usize = 32;
/// For a request's head to arrive.
const HEAD_TIME: Duration = Duration::from_secs(5);
/// For a whole exchange, the query included. Each connection carries one.
const EXCHANGE_TIME: Duration = Duration::from_secs(120);
const HEAD_BYTES: usize = 32 << 10;
/// Between two connections, so that a flood of them, or of errors, cannot keep the thread busy.
const ACCEPT_PAUSE: Duration = Duration::from_millis(1);

/// Serves `router` until the sender of `stop` drops.
pub fn spawn(
    listener: std::net::TcpListener,
    router: Router,
    is_in_host: bool,
    stop: oneshot::Receiver<()>,
) -> io::Result<JoinHandle<()>> {
    listener.set_nonblocking(true)?;
    thread::Builder::new()
        .name("agr-dashboard".into())
        .spawn(move || {
            if is_in_host {
                give_way();
            }
            if let Err(error) = run(listener, router, stop) {
                crate::capture::say(super::Error::Start(error));
            }
        })
}

/// Lets the agents have the processors first. Only on Linux is a priority one thread's, and passed on to
/// those that it starts: here the query's and the index's.
fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

/// The runtime is made here, since the caller may be inside one, where another cannot be dropped.
fn run(
    listener: std::net::TcpListener,
    router: Router,
    stop: oneshot::Receiver<()>,
) -> io::Result<()> {
    let runtime = Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(1)
        .thread_name("agr-query")
        .build()?;
    let served = runtime.block_on(async {
        tokio::spawn(accept(TcpListener::from_std(listener)?, router));
        let _ = stop.await;
        Ok(())
    });
    runtime.shutdown_background();
    served
}

async fn accept(listener: TcpListener, router: Router) {
    let seats = Arc::new(Semaphore::new(CONNECTIONS));
    while let Ok(seat) = seats.clone().acquire_owned().await {
        if let Ok((stream, _)) = listener.accept().await {
            let exchange = timeout(EXCHANGE_TIME, exchange(stream, router.clone()));
            tokio::spawn(async move {
                let _ = exchange.await;
                drop(seat);
            });
        }
        sleep(ACCEPT_PAUSE).await;
    }
}

async fn exchange(stream: TcpStream, router: Router) -> hyper::Result<()> {
    let _ = stream.set_nodelay(true);
    http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIME)
        .max_buf_size(HEAD_BYTES)
        .keep_alive(false)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
        .await
}
