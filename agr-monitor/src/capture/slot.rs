//! What travels from a recording thread to the collector.

use std::sync::Arc;

use agr_core::{AgentId, MessageId};

use crate::{Place, Shape};

/// One record in one cache line. What does not fit goes ahead of it, as [`Extra`]s.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Slot {
    pub stamp: u64,
    pub agent: AgentId,
    pub peer: AgentId,
    pub message: MessageId,
    pub conversation: MessageId,
    pub answers: MessageId,
    pub cause: MessageId,
    pub timeout_ms: u32,
    pub tags: Tags,
}

const _: () = assert!(size_of::<Slot>() == 64);

/// A slot's shape number, place number, count of extras and flags, from the lowest bit up.
#[derive(Clone, Copy, Default)]
pub(super) struct Tags(u32);

impl Tags {
    pub const SHAPES: usize = 1 << 10;
    pub const PLACES: usize = 1 << 12;
    const ONE_PLACE: u32 = Self::SHAPES as u32;
    const ONE_EXTRA: u32 = Self::ONE_PLACE * Self::PLACES as u32;
    const EXTRAS: u32 = 8;

    pub const HAS_PLACE: u32 = Self::ONE_EXTRA * Self::EXTRAS;
    pub const HAS_TIMEOUT: u32 = Self::HAS_PLACE << 1;
    pub const IS_SEND: u32 = Self::HAS_PLACE << 2;
    pub const IS_RECEIPT: u32 = Self::HAS_PLACE << 3;
    pub const HAS_TEXT: u32 = Self::HAS_PLACE << 4;
    pub const IS_SIMULATED: u32 = Self::HAS_PLACE << 5;

    #[inline]
    pub fn set(&mut self, flag: u32, on: bool) {
        self.0 |= if on { flag } else { 0 };
    }

    #[inline]
    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    #[inline]
    pub fn set_shape(&mut self, number: u16) {
        self.0 |= u32::from(number);
    }

    #[inline]
    pub fn shape(self) -> usize {
        self.0 as usize % Self::SHAPES
    }

    #[inline]
    pub fn set_place(&mut self, number: u16) {
        self.0 |= Self::HAS_PLACE | (u32::from(number) * Self::ONE_PLACE);
    }

    #[inline]
    pub fn place(self) -> usize {
        (self.0 / Self::ONE_PLACE) as usize % Self::PLACES
    }

    #[inline]
    pub fn count_extra(&mut self) {
        self.0 += Self::ONE_EXTRA;
    }

    #[inline]
    pub fn extras(self) -> u32 {
        self.0 / Self::ONE_EXTRA % Self::EXTRAS
    }
}

/// A part of a record that is rare or large.
pub(super) enum Extra {
    /// This many records were dropped just before.
    Gap(u64),
    /// What the slot's shape number means from now on.
    Shape(Arc<Shape>),
    /// What the slot's place number means from now on.
    Place(Arc<Place>),
    /// The time of the ring's simulated slots from now on.
    SimulatedNs(u64),
    Text(Box<str>),
}

impl Extra {
    /// One of each.
    pub const MOST_PER_RECORD: usize = 5;
}
