//! A map from local names to values or labels. The reader asks it about every operand, so it avoids hashing.
//!
//! A number, as in `%41`, indexes a vector. Other names mostly count up too, as `%v41` and `%v42` do. So those that
//! share a *stem*, which is the name without its last digit, share one entry of the hash table. That keeps the table
//! small, and the next name's entry in the cache.

use cranelift_entity::packed_option::{PackedOption, ReservedValue};

use super::cursor::Name;
use crate::collections::Lookup;

/// The entries of a stem with each digit behind it, and then that of the stem alone.
type Group<T> = [PackedOption<T>; 11];
const NO_DIGIT: usize = 10;

pub(super) struct NameTable<'a, T: ReservedValue> {
    numbered: Vec<PackedOption<T>>,
    /// Numbers from here on are hashed like other names, so that one large number cannot ask for a huge vector.
    dense_limit: usize,
    groups: Vec<Group<T>>,
    /// The group of each stem of up to seven bytes, packed into a number that is quicker to hash and compare.
    short_stems: Lookup<u64, u32>,
    other_stems: Lookup<Name<'a>, u32>,
}

impl<T: ReservedValue + Copy> Default for NameTable<'_, T> {
    fn default() -> Self {
        Self::new(0)
    }
}

impl<'a, T: ReservedValue + Copy> NameTable<'a, T> {
    pub fn new(dense_limit: usize) -> Self {
        Self {
            numbered: Vec::new(),
            dense_limit,
            groups: Vec::new(),
            short_stems: Lookup::default(),
            other_stems: Lookup::default(),
        }
    }

    /// The meaning of this number, if it has one that can be found without hashing.
    #[inline]
    pub fn numbered(&self, number: u32) -> Option<T> {
        self.numbered.get(number as usize)?.expand()
    }

    /// Where the meaning of `name` is stored.
    #[inline(always)]
    pub fn entry(&mut self, name: Name<'a>) -> &mut PackedOption<T> {
        match name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                let index = number as usize;
                if index >= self.numbered.len() {
                    self.numbered.resize(2 * index + 64, None.into());
                }
                &mut self.numbered[index]
            }
            _ => self.hashed_entry(name),
        }
    }

    fn hashed_entry(&mut self, name: Name<'a>) -> &mut PackedOption<T> {
        let (stem, digit) = match name {
            Name::Text([stem @ .., digit @ b'0'..=b'9']) => (Name::Text(stem), usize::from(digit - b'0')),
            _ => (name, NO_DIGIT),
        };
        let new_group = || {
            self.groups.push([None.into(); _]);
            self.groups.len() as u32 - 1
        };
        let group = match stem {
            Name::Text(text) if text.len() < 8 => {
                // The leading 1 keeps stems of different lengths apart.
                let packed = text.iter().fold(1, |packed, &byte| packed << 8 | u64::from(byte));
                let known = self.short_stems.get(&packed).copied();
                known.unwrap_or_else(|| *self.short_stems.get_or_insert_with(packed, new_group))
            }
            _ => *self.other_stems.get_or_insert_with(stem, new_group),
        };
        &mut self.groups[group as usize][digit]
    }
}
