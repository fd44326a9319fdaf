//! The meanings of the local names in one body.

use cranelift_entity::packed_option::{PackedOption, ReservedValue};

use super::cursor::Name;
use crate::collections::Lookup;

/// The names that differ only in a last digit, and the one without it.
type Family<T> = [PackedOption<T>; 11];

/// Numbers index a vector, unless they are too large for one. Other names mostly count up too, as `%v41` and
/// `%v42` do, so a [`Family`] shares an entry. That keeps the table small, and the next entry in the cache.
#[derive(Clone)]
pub(super) struct Names<'a, T: ReservedValue> {
    numbered: Vec<PackedOption<T>>,
    dense_limit: usize,
    families: Vec<Family<T>>,
    /// Stems of up to seven bytes, each packed into a number that is quicker to hash and compare.
    short_stems: Lookup<u64, u32>,
    other_stems: Lookup<Name<'a>, u32>,
}

impl<'a, T: ReservedValue + Copy> Names<'a, T> {
    pub fn new(dense_limit: usize) -> Self {
        let (numbered, families, short_stems, other_stems) = Default::default();
        Self { numbered, dense_limit, families, short_stems, other_stems }
    }

    #[inline(always)]
    pub fn slot(&mut self, name: Name<'a>) -> &mut PackedOption<T> {
        match name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                if number as usize >= self.numbered.len() {
                    self.numbered.resize(2 * number as usize + 64, None.into());
                }
                &mut self.numbered[number as usize]
            }
            _ => self.slot_in_family(name),
        }
    }

    fn slot_in_family(&mut self, name: Name<'a>) -> &mut PackedOption<T> {
        let (stem, member) = match name {
            Name::Text([stem @ .., digit @ b'0'..=b'9']) => (Name::Text(stem), usize::from(digit - b'0')),
            _ => (name, 10),
        };
        let new_family = || {
            self.families.push([None.into(); _]);
            self.families.len() as u32 - 1
        };
        let family = *match stem {
            Name::Text(text) if text.len() < 8 => {
                let packed = text.iter().fold(1, |packed, &byte| packed << 8 | u64::from(byte));
                self.short_stems.get_or_insert_with(packed, new_family)
            }
            _ => self.other_stems.get_or_insert_with(stem, new_family),
        };
        &mut self.families[family as usize][member]
    }
}
