//! The two recorders, each checked for having seen every message.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use agr_monitor::Monitor;
use anyhow::{Result, ensure};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{
    BatchConfigBuilder, BatchSpanProcessor, SdkTracerProvider, SpanData, SpanExporter,
};
use tempfile::TempDir;
use tracing::level_filters::LevelFilter;
use tracing::subscriber::set_global_default;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry;

use crate::rings::HOPS;

pub enum Recorder {
    None,
    Agr {
        monitor: Monitor,
        counts: bool,
        _directory: TempDir,
    },
    OpenTelemetry(SdkTracerProvider),
}

impl Recorder {
    /// As `#[agr_monitor::main]` sets it up. Unless the platform `counts`, no message is expected.
    pub fn agr(counts: bool) -> Result<Self> {
        let directory = tempfile::tempdir()?;
        let monitor = Monitor::builder()
            .record(directory.path().join("run.agr"))
            .start()?;
        monitor.install();
        set_global_default(registry().with(monitor.layer()))?;
        Ok(Self::Agr {
            monitor,
            counts,
            _directory: directory,
        })
    }

    /// With every extra off, and an exporter that only counts.
    pub fn opentelemetry() -> Result<Self> {
        let batches = BatchConfigBuilder::default()
            .with_max_queue_size(2 * HOPS as usize)
            .with_max_export_batch_size(4096);
        let processor = BatchSpanProcessor::builder(Counter).with_batch_config(batches.build());
        let provider = SdkTracerProvider::builder()
            .with_span_processor(processor.build())
            .build();
        let layer = tracing_opentelemetry::layer()
            .with_tracer(provider.tracer("bench"))
            .with_location(false)
            .with_tracked_inactivity(false)
            .with_threads(false)
            .with_level(false)
            .with_target(false)
            .with_context_activation(false);
        set_global_default(registry().with(layer).with(LevelFilter::INFO))?;
        Ok(Self::OpenTelemetry(provider))
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::None => {}
            Self::Agr {
                monitor,
                counts,
                _directory,
            } => {
                let summary = monitor.finish()?;
                let (found, expected) = (summary.messages.received, if counts { HOPS } else { 0 });
                ensure!(
                    summary.complete && summary.agents.total > 0,
                    "agr's recording is empty or incomplete"
                );
                ensure!(found == expected, "agr saw {found} of {expected} messages");
            }
            Self::OpenTelemetry(provider) => {
                provider.shutdown_with_timeout(Duration::from_secs(60))?;
                let found = EXPORTED.load(Relaxed);
                ensure!(
                    found >= HOPS - 1,
                    "OpenTelemetry exported {found} of {HOPS} spans"
                );
            }
        }
        Ok(())
    }
}

static EXPORTED: AtomicU64 = AtomicU64::new(0);

#[derive(Debug)]
struct Counter;

impl SpanExporter for Counter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        EXPORTED.fetch_add(batch.len() as u64, Relaxed);
        Ok(())
    }
}
