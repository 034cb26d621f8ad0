//! The envelope around the header, each block and the seal.

use blake3::Hash;

use super::wire::{Input, Malformed};

/// Starts every frame. It is not UTF-8, so no name or text holds it.
pub(super) const SYNC: [u8; 8] = *b"\xffagr\xfefrm";
/// Ends every frame. It is not in [`SYNC`], so the next frame cannot complete a torn one.
const END: u8 = b'\n';
pub(super) const HEAD_BYTES: usize = 88;
const CHECK_BYTES: usize = 4;
const TAIL_BYTES: usize = blake3::OUT_LEN + 1;
const PAYLOAD_LIMIT_BYTES: u32 = 17 << 20;

pub(super) const HEADER: u32 = 1;
pub(super) const BLOCK: u32 = 2;
pub(super) const SEAL: u32 = 3;

pub(super) type RunId = [u8; 16];

/// What a frame says about itself and its place in the chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Head {
    pub kind: u32,
    pub payload_bytes: u32,
    pub records: u32,
    /// The header is 0, and the first block 1.
    pub number: u64,
    pub records_before: u64,
    pub run: RunId,
    pub previous: Hash,
}

impl Head {
    /// Replaces `out` with the whole frame, and returns its hash.
    pub fn wrap(&self, payload: &[u8], out: &mut Vec<u8>) -> Hash {
        out.clear();
        out.extend(SYNC);
        out.extend(self.kind.to_le_bytes());
        out.extend(self.payload_bytes.to_le_bytes());
        out.extend(self.records.to_le_bytes());
        out.extend(self.number.to_le_bytes());
        out.extend(self.records_before.to_le_bytes());
        out.extend(self.run);
        out.extend(self.previous.as_bytes());
        out.extend(check(out));
        out.extend_from_slice(payload);
        let hash = blake3::hash(out);
        out.extend(hash.as_bytes());
        out.push(END);
        hash
    }

    pub fn parse(bytes: &[u8; HEAD_BYTES]) -> Result<Self, Malformed> {
        let (fields, stored_check) = bytes.split_at(HEAD_BYTES - CHECK_BYTES);
        let mut input = Input(fields);
        if input.array()? != SYNC || check(fields) != stored_check {
            return Err(Malformed);
        }
        let head = Self {
            kind: u32::from_le_bytes(input.array()?),
            payload_bytes: u32::from_le_bytes(input.array()?),
            records: u32::from_le_bytes(input.array()?),
            number: u64::from_le_bytes(input.array()?),
            records_before: u64::from_le_bytes(input.array()?),
            run: input.array()?,
            previous: Hash::from_bytes(input.array()?),
        };
        let within_limits = head.payload_bytes <= PAYLOAD_LIMIT_BYTES
            && head.number.max(head.records_before) <= i64::MAX as u64;
        within_limits.then_some(head).ok_or(Malformed)
    }

    pub fn frame_bytes(&self) -> usize {
        HEAD_BYTES + self.payload_bytes as usize + TAIL_BYTES
    }
}

/// Tells a damaged length from a cut file, before the length is trusted.
fn check(fields: &[u8]) -> [u8; CHECK_BYTES] {
    let hash = blake3::hash(fields);
    std::array::from_fn(|at| hash.as_bytes()[at])
}

/// A whole frame that matches its own hash.
#[derive(Clone)]
pub(super) struct Frame {
    pub head: Head,
    pub hash: Hash,
    pub offset: u64,
    bytes: Vec<u8>,
}

impl Frame {
    /// Checks the [`Head::frame_bytes`] bytes that were found at `offset`.
    pub fn checked(head: Head, offset: u64, bytes: Vec<u8>) -> Option<Self> {
        let (hashed, [stored @ .., end]) = bytes.split_last_chunk::<TAIL_BYTES>()?;
        let hash = blake3::hash(hashed);
        (hash == *stored && *end == END).then_some(Self {
            head,
            hash,
            offset,
            bytes,
        })
    }

    pub fn payload(&self) -> &[u8] {
        &self.bytes[HEAD_BYTES..self.bytes.len() - TAIL_BYTES]
    }

    /// The offset of the byte after it.
    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }
}
