//! [`tokio::sync::mpsc`], for values that derive [`Message`]. Each method does what tokio's does.

use std::future::poll_fn;
use std::task::{Context, Poll};

use tokio::sync::mpsc;
pub use tokio::sync::mpsc::error;

use self::error::{SendError, TryRecvError, TrySendError};
use super::{Envelope, Reader};
use crate::{Message, Refusal};

/// A channel that holds `buffer` messages.
///
/// # Panics
///
/// If `buffer` is zero.
#[track_caller]
pub fn channel<T: Message>(buffer: usize) -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = mpsc::channel(buffer);
    (Sender(sender), Receiver(receiver, Reader::new()))
}

/// A channel with no bound.
pub fn unbounded_channel<T: Message>() -> (UnboundedSender<T>, UnboundedReceiver<T>) {
    let (sender, receiver) = mpsc::unbounded_channel();
    (
        UnboundedSender(sender),
        UnboundedReceiver(receiver, Reader::new()),
    )
}

macro_rules! ends {
    ($sender:ident, $receiver:ident) => {
        /// The sending end of a channel.
        pub struct $sender<T>(mpsc::$sender<Envelope<T>>);

        /// The receiving end of a channel. What is left in it when it drops is recorded as lost.
        pub struct $receiver<T: Message>(mpsc::$receiver<Envelope<T>>, Reader);

        impl<T> $sender<T> {
            /// Waits until the receiver is closed or dropped.
            pub async fn closed(&self) {
                self.0.closed().await;
            }

            /// Whether the receiver is closed or dropped.
            pub fn is_closed(&self) -> bool {
                self.0.is_closed()
            }

            /// Whether both send to one channel.
            pub fn same_channel(&self, other: &Self) -> bool {
                self.0.same_channel(&other.0)
            }
        }

        impl<T: Message> $receiver<T> {
            /// Waits for a message; `None` once the channel is closed and empty. It is cancel-safe.
            #[inline]
            pub async fn recv(&mut self) -> Option<T> {
                poll_fn(|cx| self.poll_recv(cx)).await
            }

            /// Polls for a message.
            #[inline]
            pub fn poll_recv(&mut self, cx: &mut Context<'_>) -> Poll<Option<T>> {
                self.1.looks();
                self.0.poll_recv(cx).map(|found| found.map(Reader::take))
            }

            /// Takes a message if there is one.
            #[inline]
            pub fn try_recv(&mut self) -> Result<T, TryRecvError> {
                self.1.looks();
                self.0.try_recv().map(Reader::take)
            }

            /// Waits for a message, outside any runtime.
            #[track_caller]
            pub fn blocking_recv(&mut self) -> Option<T> {
                self.1.looks();
                self.0.blocking_recv().map(Reader::take)
            }

            /// Refuses further messages, and keeps those that it has.
            pub fn close(&mut self) {
                self.0.close();
            }

            /// Whether it is closed, or has no senders.
            pub fn is_closed(&self) -> bool {
                self.0.is_closed()
            }

            /// How many messages are waiting.
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Whether none is.
            pub fn is_empty(&self) -> bool {
                self.0.is_empty()
            }
        }

        impl<T: Message> Drop for $receiver<T> {
            fn drop(&mut self) {
                self.1.abandon(|| {
                    self.0.close();
                    self.0.try_recv().ok()
                });
            }
        }

        impl<T> Clone for $sender<T> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl<T> std::fmt::Debug for $sender<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl<T: Message> std::fmt::Debug for $receiver<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

ends!(Sender, Receiver);
ends!(UnboundedSender, UnboundedReceiver);

fn closed<T: Message>(error: SendError<Envelope<T>>) -> SendError<T> {
    SendError(error.0.closed())
}

impl<T: Message> Sender<T> {
    /// Sends, once there is room.
    #[inline]
    #[track_caller]
    pub fn send(&self, value: T) -> impl Future<Output = Result<(), SendError<T>>> {
        let envelope = Envelope::new(value);
        async move { self.0.send(envelope).await.map_err(closed) }
    }

    /// Sends if there is room.
    #[inline]
    #[track_caller]
    pub fn try_send(&self, value: T) -> Result<(), TrySendError<T>> {
        self.0
            .try_send(Envelope::new(value))
            .map_err(|error| match error {
                TrySendError::Full(it) => TrySendError::Full(it.refused(Refusal::MailboxFull)),
                TrySendError::Closed(it) => TrySendError::Closed(it.closed()),
            })
    }

    /// Sends once there is room, outside any runtime.
    #[track_caller]
    pub fn blocking_send(&self, value: T) -> Result<(), SendError<T>> {
        self.0.blocking_send(Envelope::new(value)).map_err(closed)
    }

    /// How many more messages fit now.
    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

impl<T: Message> UnboundedSender<T> {
    /// Sends at once.
    #[inline]
    #[track_caller]
    pub fn send(&self, value: T) -> Result<(), SendError<T>> {
        self.0.send(Envelope::new(value)).map_err(closed)
    }
}
