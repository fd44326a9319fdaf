//! Values. A scalar is one [`Cell`]; a vector or aggregate is the cells of its members, in order.

use wavelift_ir::{Module, Type};

use crate::memory::POISON;

/// A scalar, zero-extended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cell {
    pub bits: u128,
    /// Which of the bits are undefined.
    pub unknown: u128,
}

/// The low `width` bits.
pub(super) fn ones(width: u32) -> u128 {
    u128::MAX.checked_shr(128 - width).unwrap_or(0)
}

impl Cell {
    pub const UNDEFINED: Self = Self { bits: u128::from_ne_bytes([POISON; 16]), unknown: u128::MAX };

    pub fn of(bits: impl Into<u128>) -> Self {
        Self { bits: bits.into(), unknown: 0 }
    }

    pub fn is_defined(self) -> bool {
        self.unknown == 0
    }

    /// The same bits, all undefined if `spoiled`.
    pub fn spoiled_if(self, spoiled: bool) -> Self {
        if spoiled { Self { unknown: u128::MAX, ..self } } else { self }
    }

    /// Moves bits around, or drops some. Being undefined moves with them.
    pub fn map(self, rearrange: impl Fn(u128) -> u128) -> Self {
        Self { bits: rearrange(self.bits), unknown: rearrange(self.unknown) }
    }

    /// As [`Cell::map`], for the bits of two cells.
    pub fn join(self, other: Self, rearrange: impl Fn(u128, u128) -> u128) -> Self {
        Self { bits: rearrange(self.bits, other.bits), unknown: rearrange(self.unknown, other.unknown) }
    }

    pub fn cut(self, width: u32) -> Self {
        self.map(|bits| bits & ones(width))
    }

    /// The value of a `width`-bit two's complement number.
    pub fn signed(self, width: u32) -> i128 {
        sign_extend(self.bits, width)
    }
}

pub(super) fn sign_extend(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

pub(super) fn any_undefined(cells: &[Cell]) -> bool {
    cells.iter().any(|cell| !cell.is_defined())
}

/// Visits each scalar or vector in `ty`, with its offset in bytes.
pub(super) fn for_each_leaf(module: &Module, ty: Type, offset: u64, visit: &mut impl FnMut(Type, u64)) {
    if !ty.is_aggregate() {
        return visit(ty, offset);
    }
    for (member, start) in (0..).map_while(|index| module.member(ty, index)) {
        for_each_leaf(module, member, offset + start, visit);
    }
}

pub(super) fn cell_count(module: &Module, ty: Type) -> usize {
    let mut count = 0;
    for_each_leaf(module, ty, 0, &mut |leaf, _| {
        count += if leaf == Type::VOID { 0 } else { leaf.lanes() as usize }
    });
    count
}

/// Lays cells of `from` bits end to end, lowest first, and cuts `count` cells of `to` bits from them.
pub(super) fn regroup(cells: &[Cell], from: u32, to: u32, count: usize) -> impl Iterator<Item = Cell> {
    (0..count as u32).map(move |index| {
        let mut joined = Cell::default();
        let mut filled = 0;
        while filled < to {
            let position = index * to + filled;
            let Some(cell) = cells.get((position / from) as usize) else { break };
            joined = joined.join(*cell, |low, next| low | next >> (position % from) << filled);
            filled += from - position % from;
        }
        joined.cut(to)
    })
}
