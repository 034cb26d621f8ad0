//! Writes runs to real files and reads them back.

mod damage;
mod evolution;
mod round_trip;
mod traffic;

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

use agr_core::{AgentId, Kind, MessageId, Record};
use tempfile::NamedTempFile;

use super::frame::SYNC;
use super::{Encoder, Error, Integrity, Memo, RawBlock, Recording, Writer};
use crate::{Entry, Fold, Notice, Place, Shape};

/// An [`Entry`] that owns its parts.
#[derive(Clone, Debug, PartialEq)]
struct Owned {
    real_ns: u64,
    simulated_ns: Option<u64>,
    agent: u64,
    peer: u64,
    message: u64,
    conversation: u64,
    answers: u64,
    cause: u64,
    timeout_ms: Option<u32>,
    shape: Arc<Shape>,
    place: Option<Arc<Place>>,
    text: Option<String>,
}

impl Owned {
    fn new(shape: &Arc<Shape>) -> Self {
        Self {
            real_ns: 0,
            simulated_ns: None,
            agent: 0,
            peer: 0,
            message: 0,
            conversation: 0,
            answers: 0,
            cause: 0,
            timeout_ms: None,
            shape: shape.clone(),
            place: None,
            text: None,
        }
    }

    fn lend(&self) -> Entry<'_> {
        Entry {
            real_ns: self.real_ns,
            simulated_ns: self.simulated_ns,
            agent: AgentId(self.agent),
            peer: AgentId(self.peer),
            message: MessageId(self.message),
            conversation: MessageId(self.conversation),
            answers: MessageId(self.answers),
            cause: MessageId(self.cause),
            timeout_ms: self.timeout_ms,
            shape: &self.shape,
            place: self.place.as_ref(),
            text: self.text.as_deref(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Item {
    Entry(Owned),
    Notice(Notice),
}

const SEALED: Item = Item::Notice(Notice::Sealed);

fn gap(records: u64) -> Item {
    Item::Notice(Notice::Gap { records })
}

impl Fold for Vec<Item> {
    fn entry(&mut self, entry: &Entry<'_>) {
        self.push(Item::Entry(Owned {
            real_ns: entry.real_ns,
            simulated_ns: entry.simulated_ns,
            agent: entry.agent.0,
            peer: entry.peer.0,
            message: entry.message.0,
            conversation: entry.conversation.0,
            answers: entry.answers.0,
            cause: entry.cause.0,
            timeout_ms: entry.timeout_ms,
            shape: entry.shape.clone(),
            place: entry.place.cloned(),
            text: entry.text.map(Into::into),
        }));
    }

    fn notice(&mut self, notice: Notice) {
        self.push(Item::Notice(notice));
    }
}

fn shape(kind: Kind) -> Shape {
    Shape::of(&Record::new(kind))
}

/// Encodes as the collector does: with memos that outlive blocks, and a new block when one is full.
fn encode<'a>(batches: impl IntoIterator<Item = &'a [Item]>) -> Vec<RawBlock> {
    let mut encoder = Encoder::default();
    let mut shapes = HashMap::<_, Memo>::new();
    let mut places = HashMap::<_, Memo>::new();
    let mut blocks = Vec::new();
    for batch in batches {
        for item in batch {
            match item {
                Item::Entry(owned) => encoder.push(
                    &owned.lend(),
                    shapes.entry(Arc::as_ptr(&owned.shape)).or_default(),
                    places
                        .entry(owned.place.as_ref().map(Arc::as_ptr))
                        .or_default(),
                ),
                Item::Notice(notice) => encoder.notice(*notice),
            }
            if encoder.is_full() {
                blocks.push(encoder.take());
            }
        }
        if !encoder.is_empty() {
            blocks.push(encoder.take());
        }
    }
    blocks
}

/// A sealed recording with at least one block for each batch.
fn record<'a>(batches: impl IntoIterator<Item = &'a [Item]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes).unwrap();
    for block in encode(batches) {
        writer.block(block).unwrap();
    }
    writer.seal().unwrap();
    bytes
}

fn file(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

fn read(bytes: &[u8]) -> Result<(Vec<Item>, Integrity), Error> {
    let mut items = Vec::new();
    let integrity = Recording::open(file(bytes))?.replay(&mut items)?;
    Ok((items, integrity))
}

fn findings(integrity: &Integrity) -> Vec<String> {
    integrity.findings.iter().map(ToString::to_string).collect()
}

/// Splits a recording so that part `n` is frame `n`. The header comes with the preamble.
fn frames(bytes: &[u8]) -> Vec<Vec<u8>> {
    let syncs = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(&SYNC));
    let ends: Vec<_> = [0]
        .into_iter()
        .chain(syncs.skip(1))
        .chain([bytes.len()])
        .collect();
    ends.windows(2)
        .map(|ends| bytes[ends[0]..ends[1]].to_vec())
        .collect()
}
