//! The way from registers to an operation's inputs, and from its result back: halves and bytes, `abs` and
//! `neg`, and DPP.

use wavelift_isa::{Dpp, File, Generation, Operand, Select, Target};

use crate::amdgcn::registers::{Registers, lanes_of, vector_index};
use crate::amdgcn::semantics::lane::{Input, Kind, MAX_LANES, Plane};
use crate::amdgcn::semantics::shuffle::dpp_source;
use crate::amdgcn::unwritten::Bits;
use crate::float::Format;

/// Some consecutive bits of a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub at: u32,
    pub bits: u32,
    pub signed: bool,
}

impl Field {
    pub const WHOLE: Field = Field { at: 0, bits: 32, signed: false };

    pub fn half(high: bool) -> Self {
        Field { at: 16 * u32::from(high), bits: 16, signed: false }
    }

    pub fn selected(select: Select, signed: bool) -> Self {
        match select as u32 {
            byte @ 0..4 => Field { at: 8 * byte, bits: 8, signed },
            word @ 4..6 => Field { at: 16 * (word - 4), bits: 16, signed },
            _ => Field::WHOLE,
        }
    }

    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits) << self.at
    }

    /// The field of `word`, extended.
    pub fn extract(self, word: u32) -> u32 {
        let top = word << (32 - self.bits - self.at);
        let unused = 32 - self.bits;
        if self.signed { (top as i32 >> unused) as u32 } else { top >> unused }
    }

    /// The low bits of `value` moved into the field, with zeros below it and the extension above.
    pub fn place(self, value: u32) -> u32 {
        Field { at: 0, ..self }.extract(value) << self.at
    }
}

/// One input of an operation.
#[derive(Clone, Copy)]
pub struct Source {
    pub operand: Operand,
    pub kind: Kind,
    pub field: Field,
    pub abs: bool,
    pub neg: bool,
    /// The field is an f16 that the operation takes as an f32.
    pub widened: bool,
    /// The operation takes two halves at once, which may be rearranged or negated.
    pub halves: Option<Halves>,
}

/// For the low and the high half of an input: whether it comes from the high half, and whether it is negated.
#[derive(Clone, Copy)]
pub struct Halves {
    pub from_high: [bool; 2],
    pub neg: [bool; 2],
}

impl Source {
    pub fn plain(operand: Operand, kind: Kind) -> Self {
        Source { operand, kind, field: Field::WHOLE, abs: false, neg: false, widened: false, halves: None }
    }

    /// How many planes it fills.
    pub fn planes(&self) -> usize {
        self.kind.bits().div_ceil(32) as usize
    }

    fn vector(&self) -> Option<usize> {
        self.operand.reg().filter(|reg| reg.file != File::Scalar).map(vector_index)
    }

    /// The registers themselves, if the operation can read them as they are.
    pub fn direct<'a>(&self, registers: &'a Registers) -> Option<Input<'a>> {
        let first = self
            .vector()
            .filter(|_| self.field == Field::WHOLE && !(self.abs || self.neg) && self.halves.is_none())?;
        Some([&registers.vector[first].value, &registers.vector[first + self.planes() - 1].value])
    }

    /// Whether any of `lanes` may read an unwritten bit.
    pub fn may_be_unwritten(&self, registers: &Registers, lanes: u64) -> bool {
        match self.vector() {
            Some(first) => {
                (registers.vector[first].tainted() | registers.vector[first + self.planes() - 1].tainted())
                    & lanes
                    != 0
            }
            None => registers.uniform(self.operand).unwritten != 0,
        }
    }

    /// Copies out the operand's values, or with `unwritten` their masks, and extracts the field.
    pub fn gather(&self, registers: &Registers, unwritten: bool, planes: &mut [Plane; 2]) {
        let lanes = registers.lanes;
        let uniform = || {
            let bits = registers.uniform(self.operand);
            if unwritten { bits.unwritten } else { bits.value }
        };
        for (n, plane) in planes.iter_mut().enumerate().take(self.planes()) {
            let plane = &mut plane[..lanes];
            match (self.kind, self.vector()) {
                (Kind::LaneId, _) => {
                    plane.iter_mut().zip(0..).for_each(|(id, lane)| *id = if unwritten { 0 } else { lane })
                }
                (Kind::Flag, _) => spread(uniform(), plane),
                (_, None) => plane.fill(self.field.extract((uniform() >> (32 * n)) as u32)),
                (_, Some(first)) => {
                    let register = &registers.vector[first + n];
                    let words = if unwritten { register.unwritten() } else { &register.value };
                    plane.iter_mut().zip(words).for_each(|(out, &word)| *out = self.field.extract(word));
                }
            }
            if let Some(Halves { from_high, .. }) = self.halves {
                let [low, high] = from_high.map(Field::half);
                plane.iter_mut().for_each(|word| *word = low.extract(*word) | high.extract(*word) << 16);
            }
        }
    }

    /// Applies the modifiers to gathered values, and flushes subnormals if `flush`.
    pub fn modify(&self, planes: &mut [Plane; 2], lanes: usize, flush: bool) {
        if self.widened {
            let widen = |half: u32| Format::F32.encode(Format::F16.decode(half.into())) as u32;
            planes[0][..lanes].iter_mut().for_each(|word| *word = widen(*word));
        }
        if let Some(Halves { neg: [low, high], .. }) = self.halves {
            planes[0].iter_mut().for_each(|word| *word ^= u32::from(low) << 15 | u32::from(high) << 31);
        }
        if self.abs || self.neg {
            let sign = 1 << ((self.kind.bits() - 1) % 32);
            let cleared = if self.abs { sign } else { 0 };
            let flipped = if self.neg { sign } else { 0 };
            planes[self.planes() - 1][..lanes].iter_mut().for_each(|word| *word = *word & !cleared ^ flipped);
        }
        if let (true, Kind::Float(format)) = (flush, self.kind) {
            update(planes, lanes, |bits| format.flush(bits));
        }
    }
}

/// Gives each element of `plane` its bit of `mask`.
fn spread(mask: u64, plane: &mut [u32]) {
    const LANE_BITS: [u32; 32] = {
        let mut bits = [0; 32];
        let mut lane = 0;
        while lane < 32 {
            bits[lane] = 1 << lane;
            lane += 1;
        }
        bits
    };
    for (half, word) in plane.chunks_exact_mut(32).zip([mask as u32, (mask >> 32) as u32]) {
        half.iter_mut().zip(LANE_BITS).for_each(|(out, bit)| *out = u32::from(word & bit != 0));
    }
}

/// The inverse of [`spread`].
pub fn collect_mask(plane: &[u32]) -> u64 {
    plane.iter().rev().fold(0, |mask, &bit| mask << 1 | u64::from(bit))
}

/// Replaces each lane's 64 bits by `f` of them.
pub fn update([low, high]: &mut [Plane; 2], lanes: usize, f: impl Fn(u64) -> u64) {
    for (low, high) in low[..lanes].iter_mut().zip(high) {
        let bits = f(u64::from(*low) | u64::from(*high) << 32);
        *low = bits as u32;
        *high = (bits >> 32) as u32;
    }
}

/// Where the result of an operation goes.
#[derive(Clone, Copy)]
pub struct Destination {
    pub operand: Operand,
    /// The bits that receive it, unless it has 64.
    pub field: Field,
    /// Whether the register's other bits stay as they are.
    pub keeps_rest: bool,
}

impl Destination {
    pub fn whole(operand: Operand) -> Self {
        Self { operand, field: Field::WHOLE, keeps_rest: false }
    }

    /// Writes a result of type `kind` to `lanes`, using up the planes.
    pub fn write(
        &self,
        kind: Kind,
        value: &mut [Plane; 2],
        mut unwritten: Option<&mut [Plane; 2]>,
        lanes: u64,
        registers: &mut Registers,
    ) {
        let Operand::Reg(reg) = self.operand else { return };
        if self.field != Field::WHOLE || kind.bits() < 32 {
            let result_bits = u32::MAX >> (32 - kind.bits().min(32));
            for [plane, _] in std::iter::once(&mut *value).chain(unwritten.as_deref_mut()) {
                plane[..registers.lanes]
                    .iter_mut()
                    .for_each(|word| *word = self.field.place(*word & result_bits));
            }
        }
        if reg.file == File::Scalar {
            let unwritten = unwritten.map_or(0, |planes| planes[0][0]);
            return registers
                .set_scalar(reg, Bits { value: value[0][0].into(), unwritten: unwritten.into() });
        }
        let written_bits = if self.keeps_rest { self.field.mask() } else { u32::MAX };
        for n in 0..kind.bits().div_ceil(32) as usize {
            let register = &mut registers.vector[vector_index(reg) + n];
            match (&unwritten, written_bits) {
                (None, u32::MAX) => register.write(&value[n], lanes),
                _ => register.merge(
                    &value[n],
                    unwritten.as_ref().map(|planes| &planes[n]),
                    lanes,
                    written_bits,
                ),
            }
        }
    }
}

/// A DPP control word, worked out for every lane.
pub struct LaneShuffle {
    from: [Option<u8>; MAX_LANES],
    /// The lanes that the row and bank masks let be written.
    enabled: u64,
    reads_zero: bool,
    fetch_inactive: bool,
}

impl LaneShuffle {
    pub fn plan(dpp: Dpp, target: Target) -> Option<Self> {
        let mut shuffle = LaneShuffle {
            from: [None; MAX_LANES],
            enabled: 0,
            reads_zero: dpp.bound_ctrl || dpp.eight_lanes,
            fetch_inactive: dpp.fetch_inactive,
        };
        for lane in 0..target.wave_size() as usize {
            let from = if dpp.eight_lanes {
                Some(lane & !7 | (dpp.control >> (3 * (lane & 7)) & 7) as usize)
            } else {
                dpp_source(dpp.control as u16, lane, target.generation() == Generation::Gfx9)?
            };
            let enabled =
                dpp.eight_lanes || dpp.row_mask >> (lane / 16) & dpp.bank_mask >> (lane / 4 % 4) & 1 == 1;
            shuffle.from[lane] = from.map(|lane| lane as u8);
            shuffle.enabled |= u64::from(enabled) << lane;
        }
        Some(shuffle)
    }

    fn source(&self, lane: usize, exec: u64) -> Option<usize> {
        self.from[lane].map(usize::from).filter(|from| self.fetch_inactive || exec >> from & 1 == 1)
    }

    /// The lanes that get a result.
    pub fn written(&self, exec: u64) -> u64 {
        let has_input = |&lane: &usize| self.reads_zero || self.source(lane, exec).is_some();
        lanes_of(exec & self.enabled).filter(has_input).map(|lane| 1 << lane).sum()
    }

    pub fn apply(&self, planes: &mut [Plane; 2], exec: u64) {
        for plane in planes {
            let before = *plane;
            *plane = std::array::from_fn(|lane| self.source(lane, exec).map_or(0, |from| before[from]));
        }
    }
}
