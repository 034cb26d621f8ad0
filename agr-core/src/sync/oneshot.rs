//! [`tokio::sync::oneshot`], for values that derive [`Message`]. Each method does what tokio's does.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::sync::oneshot;
pub use tokio::sync::oneshot::error;

use super::{Envelope, Reader};
use crate::Message;

/// A channel for one message.
pub fn channel<T: Message>() -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = oneshot::channel();
    (Sender(sender), Receiver(receiver, Reader::new()))
}

/// The sending end.
pub struct Sender<T>(oneshot::Sender<Envelope<T>>);

/// The receiving end: a future. A message left in it when it drops is recorded as lost.
pub struct Receiver<T: Message>(oneshot::Receiver<Envelope<T>>, Reader);

impl<T: Message> Sender<T> {
    /// Sends, or hands the value back if the receiver is gone.
    #[inline]
    #[track_caller]
    pub fn send(self, value: T) -> Result<(), T> {
        self.0.send(Envelope::new(value)).map_err(Envelope::closed)
    }

    /// Waits until the receiver is closed or dropped.
    pub async fn closed(&mut self) {
        self.0.closed().await;
    }

    /// Whether the receiver is closed or dropped.
    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }
}

impl<T: Message> Receiver<T> {
    /// Takes the message if it is there.
    pub fn try_recv(&mut self) -> Result<T, error::TryRecvError> {
        self.1.looks();
        self.0.try_recv().map(Reader::take)
    }

    /// Refuses the message, unless it has been sent.
    pub fn close(&mut self) {
        self.0.close();
    }
}

impl<T: Message> Future for Receiver<T> {
    type Output = Result<T, error::RecvError>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.1.looks();
        Pin::new(&mut self.0).poll(cx).map_ok(Reader::take)
    }
}

impl<T: Message> Drop for Receiver<T> {
    fn drop(&mut self) {
        self.1.abandon(|| {
            self.0.close();
            self.0.try_recv().ok()
        });
    }
}

impl<T> fmt::Debug for Sender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").finish_non_exhaustive()
    }
}

impl<T: Message> fmt::Debug for Receiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver").finish_non_exhaustive()
    }
}
