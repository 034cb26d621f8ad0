//! The table of woven functions, and the counts of their join points.

use std::time::Duration;

use agr_core::prelude::*;
use agr_core::{Kind, Record, aspect};
use agr_monitor::Monitor;
use agr_monitor::recording::{Recording, SiteInfo};
use agr_monitor::views::{SiteRow, Sites};

#[action]
fn generic<T>(_: T) {}
const GENERIC_LINE: u32 = line!() - 1;

#[action]
fn unused<T>(_: T) {}

#[action]
mod left {
    pub fn twin() {}
}

#[action]
mod right {
    pub fn twin() {}
}

trait Stamp {
    fn stamp(&self);
}

macro_rules! stamps {
    ($($of:ty),*) => {$(
        #[action]
        impl Stamp for $of {
            fn stamp(&self) {}
        }
    )*};
}
stamps!(u8, u16);

struct Always;

#[aspect(name("sites::generic", "sites::unused"))]
impl Always {
    fn before(_: &Record<'_>) {}
}

struct Late;

#[aspect(name("sites::generic") or name("Kernel::request") and kind(receive, discard) and label("Receipt"), precedence = 1, explicit)]
impl Late {
    fn before(_: &Record<'_>) {}
}

struct Clerk;

#[agent]
impl Agent for Clerk {
    async fn live(&mut self, cx: &mut Context) -> Result<()> {
        let mail = cx.receive().await;
        cx.reply(&mail, ())?;
        cx.send(&cx.handle(), 1_u8)?;
        cx.send(&cx.handle(), "two")?;
        Ok(())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn run(monitor: &Monitor) {
    let _attached = monitor.attach();
    generic(1);
    monitor.recording().unwrap();
    // After the table was first written, and gone before the end.
    let _late = aspect::register(Late);
    generic("two");
    left::twin();
    (0..3).for_each(|_| right::twin());
    1_u16.stamp();
    let kernel = Kernel::new();
    let clerk = kernel.launch(Clerk).await.unwrap();
    kernel
        .request(&clerk, (), Duration::from_secs(60))
        .await
        .unwrap();
    kernel.run().await.unwrap();
}

#[test]
fn each_site_is_listed_once_with_its_own_count_live_and_from_the_file() {
    let _never_called = (unused::<u8>, <u8 as Stamp>::stamp);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.agr");
    let mut builder = Monitor::builder().record(&path);
    let live = builder.watch(Sites::default());
    let monitor = builder.start().unwrap();
    run(&monitor);
    monitor.finish().unwrap();

    let recording = Recording::open(&path).unwrap();
    let counts = recording.view(Sites::default()).unwrap();
    let rows = counts.rows(recording.sites().unwrap());
    assert_eq!(
        live.read(|live| live.rows(SiteInfo::of_this_program()))
            .unwrap(),
        rows
    );

    let brief = |row: &SiteRow| {
        let aspects = row.site.aspects.iter();
        let aspects: String = aspects
            .map(|it| format!(" {}{}", it.name, it.only.concat()))
            .collect();
        format!("{} {}{aspects}", row.site.function, row.fired.unwrap())
    };
    let ours = rows
        .iter()
        .filter(|row| row.site.file.as_deref() == Some("tests/suite/sites.rs"));
    assert_eq!(
        ours.map(brief).collect::<Vec<_>>(),
        [
            "generic 2 Late Always",
            "unused 0 Always",
            "twin 1",
            "twin 3",
            "u16::stamp 1",
            "u8::stamp 0",
            "Clerk::live 1"
        ]
    );
    let row = |name: &str| rows.iter().find(|row| row.site.function == name).unwrap();
    assert_eq!(row("generic").site.line, Some(GENERIC_LINE));
    assert_eq!(brief(row("Context::send")), "Context::send 2");
    assert_eq!(
        brief(row("Kernel::request")),
        "Kernel::request 1 Latereceive"
    );
    assert_eq!(row("Kernel::request").also, [(Kind::Receive, 1)].into());
    assert_eq!(row("Enrolled::exit").also, [(Kind::Discard, 2)].into());
    assert_eq!(
        row("Context::send").site.file.as_deref(),
        Some("agr-core/src/runtime/mail/send.rs")
    );

    // With no table, what fired is still there.
    let bare = counts.rows(Vec::new());
    let generic = bare.iter().find(|row| row.site.function == "generic");
    assert_eq!(generic.unwrap().also, [(Kind::Action, 2)].into());
}
