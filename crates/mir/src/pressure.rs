//! Register pressure: how many registers of each bank are live at once. Limits on it have the same type.

use std::ops::{Index, IndexMut};

use crate::Bank;

/// A count of registers in each bank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure([u32; Bank::ALL.len()]);

impl Pressure {
    /// The count that `count` gives for each bank.
    #[inline]
    pub fn from_fn(count: impl FnMut(Bank) -> u32) -> Self {
        Self(Bank::ALL.map(count))
    }

    /// The greater count in each bank.
    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self::from_fn(|bank| self[bank].max(other[bank]))
    }

    /// The greatest count in each bank, of any number of pressures.
    pub fn highest<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        all.into_iter().fold(Self::default(), |highest, &other| highest.max(other))
    }

    /// The lesser count in each bank.
    pub fn min(self, other: Self) -> Self {
        Self::from_fn(|bank| self[bank].min(other[bank]))
    }

    /// Whether no bank is above `limit`.
    pub fn fits(self, limit: Self) -> bool {
        self.max(limit) == limit
    }
}

impl Index<Bank> for Pressure {
    type Output = u32;

    #[inline]
    fn index(&self, bank: Bank) -> &u32 {
        &self.0[bank as usize]
    }
}

impl IndexMut<Bank> for Pressure {
    #[inline]
    fn index_mut(&mut self, bank: Bank) -> &mut u32 {
        &mut self.0[bank as usize]
    }
}
