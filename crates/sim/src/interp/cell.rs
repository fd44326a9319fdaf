//! The interpreter's values. A scalar is one [`Cell`]: its bits, and a shadow mask of those that are undefined.
//! A vector or an aggregate is the cells of its elements, in order.

use wavelift_ir::{Module, Type};

use crate::memory::POISON;

/// A scalar, zero-extended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cell {
    pub bits: u128,
    /// Which of the bits are undefined.
    pub undefined: u128,
}

/// The low `width` bits.
pub(super) fn ones(width: u32) -> u128 {
    u128::MAX.checked_shr(128 - width).unwrap_or(0)
}

impl Cell {
    pub const UNDEFINED: Self = Self { bits: u128::from_ne_bytes([POISON; 16]), undefined: u128::MAX };

    pub fn of(bits: impl Into<u128>) -> Self {
        Self { bits: bits.into(), undefined: 0 }
    }

    pub fn is_defined(self) -> bool {
        self.undefined == 0
    }

    /// The same bits, all undefined if `condition` holds.
    pub fn undefined_if(self, condition: bool) -> Self {
        if condition { Self { undefined: u128::MAX, ..self } } else { self }
    }

    /// Moves bits around, or drops some. The undefined ones move in the same way.
    pub fn map(self, rearrange: impl Fn(u128) -> u128) -> Self {
        Self { bits: rearrange(self.bits), undefined: rearrange(self.undefined) }
    }

    /// As [`Cell::map`], for the bits of two cells.
    pub fn join(self, other: Self, rearrange: impl Fn(u128, u128) -> u128) -> Self {
        Self { bits: rearrange(self.bits, other.bits), undefined: rearrange(self.undefined, other.undefined) }
    }

    /// The low `width` bits.
    pub fn truncate(self, width: u32) -> Self {
        self.map(|bits| bits & ones(width))
    }

    /// The value of a `width`-bit two's complement number.
    pub fn signed(self, width: u32) -> i128 {
        sign_extend(self.bits, width)
    }
}

/// How the bits of an integer are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signedness {
    Signed,
    Unsigned,
}

impl Signedness {
    /// From an intrinsic's `i1` operand that is true for signed.
    pub fn of_flag(flag: u64) -> Self {
        if flag == 1 { Signedness::Signed } else { Signedness::Unsigned }
    }

    /// The number that the low `width` bits are. An unsigned one must have fewer than 128.
    pub fn extend(self, bits: u128, width: u32) -> i128 {
        match self {
            Signedness::Signed => sign_extend(bits, width),
            Signedness::Unsigned => (bits & ones(width)) as i128,
        }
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

/// How many cells a value of type `ty` takes.
pub(super) fn cell_count(module: &Module, ty: Type) -> usize {
    let mut count = 0;
    for_each_leaf(module, ty, 0, &mut |leaf, _| {
        if leaf != Type::VOID {
            count += leaf.lanes() as usize;
        }
    });
    count
}

/// A bitcast: lays cells of `from` bits end to end, lowest first, and splits them into `count` cells of `to` bits.
pub(super) fn repack(cells: &[Cell], from: u32, to: u32, count: usize) -> impl Iterator<Item = Cell> {
    (0..count as u32).map(move |index| {
        let mut joined = Cell::default();
        let mut filled = 0;
        while filled < to {
            let position = index * to + filled;
            let Some(cell) = cells.get((position / from) as usize) else { break };
            joined = joined.join(*cell, |low, next| low | next >> (position % from) << filled);
            filled += from - position % from;
        }
        joined.truncate(to)
    })
}
