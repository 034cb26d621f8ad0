//! A block's shapes, places and notices, spelled by name through its table of strings.

use std::borrow::Cow;
use std::sync::Arc;

use agr_core::{Family, Group, KernelId, Kind, Name, Origin, Outcome, Via};
use indexmap::IndexSet;

use super::block::{ITEM_LIMIT, Section, Sections};
use super::wire::{Input, Malformed, put_bytes, put_varint};
use crate::{Notice, Place, Shape};

/// The longest name or text that is stored whole.
const STRING_LIMIT_BYTES: usize = 16 << 10;
/// Each item may bring several strings.
const STRING_COUNT_LIMIT: usize = 4 * ITEM_LIMIT;

const GAP: &str = "gap";
const NOT_WOVEN: &str = "not_woven";
const EVENTS_UNSEEN: &str = "events_unseen";
const UNSEEN: &str = "unseen";

/// `text` within the limit. A cut one ends in a digest of the whole, so that two groups stay two.
#[inline]
pub(super) fn bounded(text: &str) -> Cow<'_, str> {
    if text.len() <= STRING_LIMIT_BYTES {
        return text.into();
    }
    let ending = format!("…{:.16}", blake3::hash(text.as_bytes()).to_hex().as_str());
    let kept = text.floor_char_boundary(STRING_LIMIT_BYTES - ending.len());
    format!("{}{ending}", &text[..kept]).into()
}

/// The most bytes that these names add to a block.
pub(super) fn stored_bytes<'a>(names: impl IntoIterator<Item = Option<&'a Name>>) -> usize {
    let names = names.into_iter().flatten();
    names.map(|name| name.len().min(STRING_LIMIT_BYTES)).sum()
}

pub(super) fn shape_names(shape: &Shape) -> [Option<&Name>; 5] {
    [
        &shape.label,
        &shape.role,
        &shape.peer_role,
        &shape.function,
        &shape.file,
    ]
    .map(Option::as_ref)
}

pub(super) fn place_names(place: &Place) -> [Option<&Name>; 2] {
    match place {
        Place::Community(community) => [Some(community), None],
        Place::Group(group) => [Some(&group.community), Some(&group.name)],
    }
}

type Set<T> = IndexSet<T, foldhash::fast::RandomState>;

/// The dictionary of a block that is being written.
#[derive(Default)]
pub(super) struct Draft {
    pub shapes: Set<Arc<Shape>>,
    pub places: Set<Arc<Place>>,
    /// Each with the number of entries before it.
    pub notices: Vec<(u32, Notice)>,
}

impl Draft {
    pub fn spell(&self) -> Result<[(Section, Vec<u8>); 4], Malformed> {
        let mut strings = Set::default();
        let mut put_word = |out: &mut Vec<u8>, word: Option<_>| {
            put_varint(
                out,
                word.map_or(0, |word: &str| strings.insert_full(word).0 as u64 + 1),
            );
        };
        let mut shapes = Vec::new();
        for shape in &self.shapes {
            put_word(&mut shapes, Some(shape.kind.name()));
            put_word(&mut shapes, Some(shape.outcome.name()));
            put_word(&mut shapes, shape.via.map(Via::name));
            put_word(&mut shapes, shape.origin.map(Origin::name));
            for name in shape_names(shape) {
                put_word(&mut shapes, name.map(Name::as_str));
            }
            put_varint(
                &mut shapes,
                shape.line.map_or(0, |line| u64::from(line) + 1),
            );
            put_varint(&mut shapes, shape.kernel.0);
            put_varint(&mut shapes, shape.site.unwrap_or(0));
        }
        let mut places = Vec::new();
        for name in self.places.iter().flat_map(|place| place_names(place)) {
            put_word(&mut places, name.map(Name::as_str));
        }
        let mut notices = Vec::new();
        for &(position, notice) in &self.notices {
            let (name, word, number) = match notice {
                Notice::Gap { records } => (GAP, None, records),
                Notice::NotWoven(family) => (NOT_WOVEN, Some(family.name()), 0),
                Notice::EventsUnseen => (EVENTS_UNSEEN, None, 0),
                Notice::Unseen(what) => (UNSEEN, Some(what.name()), 0),
                // Only the seal says so.
                Notice::Sealed => continue,
            };
            put_varint(&mut notices, position.into());
            put_word(&mut notices, Some(name));
            put_word(&mut notices, word);
            put_varint(&mut notices, number);
        }
        let longest = self
            .shapes
            .len()
            .max(self.places.len())
            .max(self.notices.len());
        if longest > ITEM_LIMIT || strings.len() > STRING_COUNT_LIMIT {
            return Err(Malformed);
        }
        let mut table = Vec::new();
        for string in strings {
            put_bytes(&mut table, bounded(string).as_bytes());
        }
        Ok([
            (Section::Strings, table),
            (Section::Shapes, shapes),
            (Section::Places, places),
            (Section::Notices, notices),
        ])
    }
}

/// The dictionary of a block that was read. What only a later release has words for is `None`.
#[derive(Default)]
pub(super) struct Dictionary {
    pub shapes: Vec<Option<Arc<Shape>>>,
    pub places: Vec<Arc<Place>>,
    pub notices: Vec<(u32, Option<Notice>)>,
}

impl Dictionary {
    pub fn read(sections: &Sections) -> Result<Self, Malformed> {
        let strings = sections
            .input(Section::Strings)
            .list(STRING_COUNT_LIMIT, |input| {
                let text = input.text()?;
                (text.len() <= STRING_LIMIT_BYTES)
                    .then(|| Name::copied(text))
                    .ok_or(Malformed)
            })?;
        let strings = Strings(strings);
        Ok(Self {
            shapes: sections
                .input(Section::Shapes)
                .list(ITEM_LIMIT, |input| strings.shape(input))?,
            places: sections
                .input(Section::Places)
                .list(ITEM_LIMIT, |input| strings.place(input))?,
            notices: sections
                .input(Section::Notices)
                .list(ITEM_LIMIT, |input| strings.notice(input))?,
        })
    }
}

struct Strings(Vec<Name>);

impl Strings {
    fn optional(&self, input: &mut Input<'_>) -> Result<Option<Name>, Malformed> {
        let index = input.varint::<usize>()?.checked_sub(1);
        index
            .map(|index| self.0.get(index).cloned().ok_or(Malformed))
            .transpose()
    }

    fn required(&self, input: &mut Input<'_>) -> Result<Name, Malformed> {
        self.optional(input)?.ok_or(Malformed)
    }

    fn shape(&self, input: &mut Input<'_>) -> Result<Option<Arc<Shape>>, Malformed> {
        let kind = Kind::from_name(&self.required(input)?);
        let outcome = Outcome::from_name(&self.required(input)?);
        let via = self.optional(input)?.map(|word| Via::from_name(&word));
        let origin = self.optional(input)?.map(|word| Origin::from_name(&word));
        let label = self.optional(input)?;
        let role = self.optional(input)?;
        let peer_role = self.optional(input)?;
        let function = self.optional(input)?;
        let file = self.optional(input)?;
        let line = input.varint::<u64>()?.checked_sub(1);
        let line = line.map(u32::try_from).transpose().map_err(|_| Malformed)?;
        let kernel = KernelId(input.varint()?);
        let site = Some(input.varint()?).filter(|&id| id != 0);
        let (Some(kind), Some(outcome), None | Some(Some(_)), None | Some(Some(_))) =
            (kind, outcome, via, origin)
        else {
            return Ok(None);
        };
        let (via, origin) = (via.flatten(), origin.flatten());
        Ok(Some(Arc::new(Shape {
            kind,
            outcome,
            via,
            origin,
            kernel,
            label,
            role,
            peer_role,
            site,
            function,
            file,
            line,
        })))
    }

    fn place(&self, input: &mut Input<'_>) -> Result<Arc<Place>, Malformed> {
        let community = self.required(input)?;
        Ok(Arc::new(match self.optional(input)? {
            Some(name) => Place::Group(Group { community, name }),
            None => Place::Community(community),
        }))
    }

    fn notice(&self, input: &mut Input<'_>) -> Result<(u32, Option<Notice>), Malformed> {
        let position = input.varint()?;
        let name = self.required(input)?;
        let word = self.optional(input)?;
        let number = input.varint()?;
        let notice = match name.as_str() {
            GAP => Some(Notice::Gap { records: number }),
            NOT_WOVEN => word
                .and_then(|word| Family::from_name(&word))
                .map(Notice::NotWoven),
            EVENTS_UNSEEN => Some(Notice::EventsUnseen),
            UNSEEN => word
                .and_then(|word| agr_core::Unseen::from_name(&word))
                .map(Notice::Unseen),
            _ => None,
        };
        Ok((position, notice))
    }
}
