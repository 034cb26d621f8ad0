//! Puts questions to the archive, one at a time, and no faster than the host can spare.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use crate::archive::{self, Archive};

/// So that the first page of a small file is whole.
const FIRST_WAIT: Duration = Duration::from_millis(200);
/// In a host, queries take one part in so many of one thread's time.
const SHARE: u32 = 12;
/// Unused time is saved up for so long, so that a few clicks in a row never wait.
const SAVINGS: Duration = Duration::from_secs(5);
const LONGEST_REST: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Desk {
    clerk: Arc<Mutex<Clerk>>,
    /// Whether this process writes the recording.
    pub is_in_host: bool,
}

struct Clerk {
    path: PathBuf,
    /// In a host, opened when a browser first asks.
    archive: Option<Archive>,
    has_answered: bool,
    /// When the work done so far is paid for.
    paid_at: Instant,
}

impl Desk {
    pub fn of_file(archive: Archive) -> Self {
        Self::new(archive.path().into(), Some(archive))
    }

    pub fn in_host(path: PathBuf) -> Self {
        Self::new(path, None)
    }

    fn new(path: PathBuf, archive: Option<Archive>) -> Self {
        Self {
            is_in_host: archive.is_none(),
            clerk: Arc::new(Mutex::new(Clerk {
                path,
                archive,
                has_answered: false,
                paid_at: Instant::now(),
            })),
        }
    }

    /// Runs `query` in its turn. One whose browser has gone by then is never run.
    pub async fn ask<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Archive) -> Result<T, archive::Error> + Send + 'static,
    ) -> Result<T, String> {
        let mut clerk = self.clerk.clone().lock_owned().await;
        if self.is_in_host {
            let debt = clerk.paid_at.saturating_duration_since(Instant::now());
            if let Some(rest) = debt.checked_sub(SAVINGS) {
                tokio::time::sleep(rest).await;
            }
        }
        match tokio::task::spawn_blocking(move || clerk.answer(query)).await {
            Ok(answer) => answer.map_err(|error| error.to_string()),
            Err(_) => Err("the query failed inside agr".into()),
        }
    }
}

impl Clerk {
    fn answer<T>(
        &mut self,
        query: impl FnOnce(&Archive) -> Result<T, archive::Error>,
    ) -> Result<T, archive::Error> {
        let archive = match &self.archive {
            Some(archive) => archive,
            None => self.archive.insert(Archive::open(&self.path)?),
        };
        if !std::mem::replace(&mut self.has_answered, true) {
            archive.wait(FIRST_WAIT);
        }
        let began = Instant::now();
        let answer = query(archive);
        let paid_at = self.paid_at.max(began) + began.elapsed() * SHARE;
        self.paid_at = paid_at.min(Instant::now() + SAVINGS + LONGEST_REST);
        answer
    }
}
