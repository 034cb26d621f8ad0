//! Bare tokio with tracing-opentelemetry: extras off, and a batch processor that drops nothing.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use opentelemetry::Value;
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::error::{OTelSdkError, OTelSdkResult};
use opentelemetry_sdk::trace::{
    BatchConfigBuilder, BatchSpanProcessor, SdkTracerProvider, SpanData, SpanExporter,
};
use tracing::info_span;
use tracing_subscriber::layer::SubscriberExt;
use workloads::{Job, Recorder, Sample, Work};

use crate::tokio::{Label, Tracer, fresh_id, sample_traced};

/// A span in the file: its two times and up to six attributes.
type Row = [[u8; 8]; 8];

/// Runs the job, recording to a file in `directory`.
pub fn sample(job: Job, directory: &Path) -> Result<Sample> {
    let path = directory.join("spans");
    let exporter = ToFile(Mutex::new(BufWriter::with_capacity(
        1 << 16,
        File::create(&path)?,
    )));
    // A full queue drops spans, so it has room for the whole job, or else for seconds of backlog.
    let room = (6 * job.operations.max(job.agents) as usize).min(1 << 21);
    let batches = BatchConfigBuilder::default()
        .with_max_queue_size(room)
        .with_max_export_batch_size(4096);
    let processor = BatchSpanProcessor::builder(exporter).with_batch_config(batches.build());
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
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer))?;
    sample_traced::<OpenTelemetry>(job, &mut OpenTelemetry { provider, path })
}

/// Writes bare numbers, which is less work than any real exporter does.
#[derive(Debug)]
struct ToFile(Mutex<BufWriter<File>>);

impl ToFile {
    fn write(&self, batch: &[SpanData]) -> io::Result<()> {
        let mut file = self.0.lock().expect("only one thread exports");
        for span in batch {
            let times = [span.start_time, span.end_time].map(|time| {
                time.duration_since(SystemTime::UNIX_EPOCH)
                    .unwrap_or_default()
                    .as_nanos() as i64
            });
            let attributes = span
                .attributes
                .iter()
                .filter_map(|attribute| match attribute.value {
                    Value::I64(number) => Some(number),
                    _ => None,
                });
            let mut row = Row::default();
            for (cell, number) in row.iter_mut().zip(times.into_iter().chain(attributes)) {
                *cell = number.to_le_bytes();
            }
            file.write_all(row.as_flattened())?;
        }
        file.flush()
    }
}

impl SpanExporter for ToFile {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        self.write(&batch)
            .map_err(|error| OTelSdkError::InternalFailure(error.to_string()))
    }
}

struct OpenTelemetry {
    provider: SdkTracerProvider,
    path: PathBuf,
}

// Fields are `i64`, which the layer keeps as numbers without formatting them.
impl Tracer for OpenTelemetry {
    type Id = i64;

    fn sent(agent: u64, peer: u64, label: Label, answers: Option<i64>) -> i64 {
        let (agent, peer, label, id) = (agent as i64, peer as i64, label as i64, fresh_id() as i64);
        let conversation = answers.unwrap_or(id);
        info_span!(parent: None, "send", agent, peer, id, conversation, label, role = 1_i64);
        id
    }

    fn received(agent: u64, id: i64, label: Label) {
        let (agent, label) = (agent as i64, label as i64);
        info_span!(parent: None, "receive", agent, id, label, role = 1_i64);
    }
}

impl Recorder for OpenTelemetry {
    fn finish(&mut self) -> Result<()> {
        Ok(self
            .provider
            .shutdown_with_timeout(Duration::from_secs(60))?)
    }

    fn check(&self, work: Work) -> Result<()> {
        let found = fs::metadata(&self.path)?.len() / size_of::<Row>() as u64;
        let expected = 2 * work.messages;
        ensure!(
            found == expected,
            "OpenTelemetry wrote {found} of {expected} spans"
        );
        Ok(())
    }
}
