//! Files, and disks that stall or fail.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use parking_lot::{Condvar, Mutex};
use tempfile::TempDir;

use super::*;
use crate::recording::Recording;
use crate::views::Summary;
use crate::{MonitorError, Pressure};

#[derive(Clone, Copy, Default, PartialEq)]
enum Health {
    #[default]
    Good,
    Stalled,
    Full,
}

#[derive(Default)]
struct Control {
    health: Mutex<Health>,
    changed: Condvar,
}

struct MockDisk(File, Arc<Control>);

impl Write for MockDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut health = self.1.health.lock();
        (self.1.changed).wait_while(&mut health, |health| *health == Health::Stalled);
        match *health {
            Health::Full => Err(io::ErrorKind::StorageFull.into()),
            _ => self.0.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Bench {
    control: Arc<Control>,
    path: PathBuf,
    _directory: TempDir,
}

impl Bench {
    fn new() -> Self {
        let directory = TempDir::new().unwrap();
        Self {
            control: Arc::default(),
            path: directory.path().join("run.agr"),
            _directory: directory,
        }
    }

    fn start(&self, builder: MonitorBuilder) -> Monitor {
        let disk = MockDisk(File::create(&self.path).unwrap(), self.control.clone());
        let builder = builder.record(&self.path);
        builder.start_writing_to(Some(disk)).unwrap()
    }

    fn set(&self, health: Health) {
        *self.control.health.lock() = health;
        self.control.changed.notify_all();
    }

    fn read(&self) -> Summary {
        let mut society = Society::new();
        let recording = Recording::open(&self.path).unwrap();
        recording.replay(&mut society).unwrap();
        society.summary()
    }
}

/// More text than the ring and the writer's backlog hold together.
const FLOOD: u64 = 40_000;

fn flood(sink: &dyn Sink) {
    let text = "x".repeat(500);
    let mut record = Record::new(Kind::Action);
    record.text = Some(&text);
    (0..FLOOD).for_each(|_| sink.record(&record));
}

#[test]
fn a_recording_is_private_and_never_overwritten() {
    let bench = Bench::new();
    let monitor = Monitor::builder().record(&bench.path).start().unwrap();
    act(sink(&monitor), 2);
    assert_eq!(monitor.recording().unwrap().verify().unwrap().records, 2);
    assert_eq!(monitor.finish().unwrap(), bench.read());
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(fs::metadata(&bench.path).unwrap().mode() & 0o777, 0o600);
    }
    let before = fs::read(&bench.path).unwrap();
    let again = Monitor::builder().record(&bench.path).start();
    assert!(matches!(again, Err(MonitorError::Exists(_))));
    assert_eq!(fs::read(&bench.path).unwrap(), before);
}

#[test]
fn records_reach_the_file_unasked() {
    let bench = Bench::new();
    let monitor = bench.start(Monitor::builder());
    act(sink(&monitor), 3);
    let arrived = (0..3000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        bench.read().records == 3
    });
    assert!(arrived && !bench.read().complete);
}

#[test]
fn a_disk_that_stalls_or_fails_for_a_while_leaves_a_counted_gap() {
    for trouble in [Health::Stalled, Health::Full] {
        let bench = Bench::new();
        let monitor = bench.start(impatient());
        bench.set(trouble);
        flood(sink(&monitor));
        assert!(monitor.recording().is_err());
        bench.set(Health::Good);
        while monitor.recording().is_err() {
            thread::yield_now();
        }
        act(sink(&monitor), 1);
        let (live, file) = (monitor.finish().unwrap(), bench.read());
        assert_eq!((live.records, live.complete), (FLOOD + 1, false));
        assert!(file.notices.sealed && file.gaps.records > 0);
        assert_eq!(file.gaps.records, live.gaps.records);
        assert_eq!(file.records + file.gaps.records, FLOOD + 1);
    }
}

#[test]
fn finishing_on_a_bad_disk_returns_and_says_why() {
    let cases = [
        (Health::Stalled, "the disk makes no progress"),
        (Health::Full, "no storage space"),
    ];
    for (trouble, why) in cases {
        let bench = Bench::new();
        let monitor = bench.start(impatient());
        bench.set(trouble);
        act(sink(&monitor), 1);
        let expected = format!("cannot write {}: {why}", bench.path.display());
        assert_eq!(monitor.finish().unwrap_err().to_string(), expected);
        assert!(!bench.read().complete);
        bench.set(Health::Good);
    }
}

#[test]
fn always_waiting_outlasts_a_stall() {
    let bench = Bench::new();
    let monitor = bench.start(impatient().pressure(Pressure::AlwaysWait));
    bench.set(Health::Stalled);
    let sink = sink(&monitor);
    let busy = thread::spawn(move || flood(sink));
    thread::sleep(3 * monitor.link.hub.settings.patience);
    assert!(!busy.is_finished());
    bench.set(Health::Good);
    busy.join().unwrap();
    let summary = monitor.finish().unwrap();
    assert_eq!((summary.records, summary.complete), (FLOOD, true));
    assert_eq!(summary, bench.read());
}
