//! Sets a monitor up and starts it.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use tracing::level_filters::LevelFilter;

use super::disk::Disk;
use super::hub::Hub;
use super::live::Watched;
use super::settings::Settings;
use super::{Live, Monitor, MonitorError, Pressure, collector};
use crate::View;

/// The choices for a [`Monitor`]. With none, it keeps a live summary and writes no file.
#[derive(Default)]
#[must_use = "nothing is monitored until `start`"]
pub struct MonitorBuilder {
    pub(super) settings: Settings,
    path: Option<PathBuf>,
    watched: Arc<Watched>,
}

impl MonitorBuilder {
    /// Records the run to a new file, which only its owner can read.
    pub fn record(mut self, path: impl Into<PathBuf>) -> Self {
        self.path = Some(path.into());
        self
    }

    /// Folds `view` as the run goes, on the monitor's thread.
    pub fn watch<V: View + Send + 'static>(&mut self, view: V) -> Live<V> {
        self.watched.add(view)
    }

    /// Says what agents do when the monitor falls behind. By default they [wait](Pressure::Wait).
    pub fn pressure(mut self, pressure: Pressure) -> Self {
        self.settings.pressure = pressure;
        self
    }

    /// Has the [layer](Monitor::layer) keep agents' events of this level and above. The default is `INFO`.
    pub fn event_level(mut self, level: impl Into<LevelFilter>) -> Self {
        self.settings.event_level = level.into();
        self
    }

    /// Collects woven code from its spans alone, through the [layer](Monitor::layer).
    /// That is slower, and a global filter can hide records.
    pub fn from_spans(mut self) -> Self {
        self.settings.from_spans = true;
        self
    }

    /// Starts the monitor. It hears nothing until it is attached, installed or part of a subscriber.
    ///
    /// # Errors
    ///
    /// If the file exists or cannot be made, or the system refuses a thread.
    pub fn start(self) -> Result<Monitor, MonitorError> {
        let file = self.path.as_deref().map(create_private).transpose()?;
        self.start_writing_to(file)
    }

    pub(super) fn start_writing_to(
        self,
        file: Option<impl Write + Send + 'static>,
    ) -> Result<Monitor, MonitorError> {
        let (arrive, arrivals) = mpsc::channel();
        let hub = Hub::leak(self.settings, arrive);
        let disk = (self.path.clone().zip(file))
            .map(|(path, file)| Disk::start(hub, path, file))
            .transpose()?;
        let link = collector::spawn(hub, arrivals, self.watched.clone(), disk)?;
        self.watched.link.get_or_init(|| link.clone());
        Ok(Monitor::new(link, self.path))
    }
}

impl std::fmt::Debug for MonitorBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("MonitorBuilder")
            .field("path", &self.path)
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

fn create_private(path: &Path) -> Result<File, MonitorError> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.open(path).map_err(|source| match source.kind() {
        io::ErrorKind::AlreadyExists => MonitorError::Exists(path.into()),
        _ => MonitorError::Write {
            path: path.into(),
            source,
        },
    })
}
