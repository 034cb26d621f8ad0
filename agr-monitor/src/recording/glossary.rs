//! Shapes and places on their own, spelled as a block spells them.

use std::sync::Arc;

use super::block::{RawBlock, Section, Sections};
use super::dictionary::{Dictionary, place_names, shape_names, stored_bytes};
use crate::{Place, Shape};

/// Shapes and places, which others name by their positions.
#[derive(Debug, Default)]
pub(crate) struct Glossary {
    pub shapes: Vec<Arc<Shape>>,
    pub places: Vec<Arc<Place>>,
}

impl Glossary {
    /// The most that the names of these add to a packed glossary.
    pub fn name_bytes(shape: Option<&Shape>, place: Option<&Place>) -> usize {
        let names = shape.into_iter().flat_map(shape_names);
        stored_bytes(names.chain(place.into_iter().flat_map(place_names)))
    }

    /// Nothing if it is over a block's limits. No item may be in it twice.
    pub fn pack(&self) -> Option<Vec<u8>> {
        let mut block = RawBlock::default();
        block.dictionary.shapes.extend(self.shapes.iter().cloned());
        block.dictionary.places.extend(self.places.iter().cloned());
        block.pack().ok()
    }

    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        let mut sections = Sections::default();
        sections.unpack(bytes, Section::Places).ok()?;
        let Dictionary { shapes, places, .. } = Dictionary::read(&sections).ok()?;
        let shapes = shapes.into_iter().collect::<Option<_>>()?;
        Some(Self { shapes, places })
    }
}
