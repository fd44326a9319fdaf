//! The operands of a vector ALU instruction: reading a source through its modifiers (byte and half selects,
//! `abs` and `neg`), and writing a result to all or part of a register.

use wavelift_isa::{File, Operand, Select};

use crate::amdgcn::mode::Flush;
use crate::amdgcn::registers::{Registers, vector_index};
use crate::amdgcn::semantics::lane::{Input, Kind, Plane};
use crate::float::Format;
use crate::unwritten::Bits;

/// Some consecutive bits of a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub at: u32,
    pub bits: u32,
    pub signed: bool,
}

impl Field {
    pub const WHOLE: Field = Field { at: 0, bits: 32, signed: false };

    pub const HIGH_HALF: Field = Field { at: 16, bits: 16, signed: false };

    /// The half that a select bit, such as one of `op_sel`, picks.
    pub fn half(high: bool) -> Self {
        Field { at: 16 * u32::from(high), bits: 16, signed: false }
    }

    /// The byte or half that an SDWA select picks.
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

/// Which of a register's two sets of bits is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Value,
    /// The mask of unwritten bits.
    Unwritten,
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

    /// The index of its first register in [`Registers::vector`], unless it is a scalar or a constant.
    fn vector(&self) -> Option<usize> {
        self.operand.reg().filter(|reg| reg.file != File::Scalar).map(vector_index)
    }

    /// The registers themselves, if the operation can read them as they are.
    pub fn direct<'a>(&self, registers: &'a Registers) -> Option<Input<'a>> {
        if self.field != Field::WHOLE || self.abs || self.neg || self.halves.is_some() {
            return None;
        }
        let first = self.vector()?;
        Some([&registers.vector[first].value, &registers.vector[first + self.planes() - 1].value])
    }

    /// Whether any of `lanes` may read an unwritten bit.
    pub fn may_be_unwritten(&self, registers: &Registers, lanes: u64) -> bool {
        match self.vector() {
            Some(first) => {
                let last = first + self.planes() - 1;
                let tainted = registers.vector[first].tainted() | registers.vector[last].tainted();
                tainted & lanes != 0
            }
            None => registers.uniform(self.operand).unwritten != 0,
        }
    }

    /// Copies one `layer` of the operand to `planes`, and extracts the field.
    pub fn gather(&self, registers: &Registers, layer: Layer, planes: &mut [Plane; 2]) {
        let lanes = registers.lanes;
        let uniform = || {
            let bits = registers.uniform(self.operand);
            match layer {
                Layer::Value => bits.value,
                Layer::Unwritten => bits.unwritten,
            }
        };
        for (n, plane) in planes.iter_mut().enumerate().take(self.planes()) {
            let plane = &mut plane[..lanes];
            match (self.kind, self.vector()) {
                (Kind::LaneId, _) if layer == Layer::Unwritten => plane.fill(0),
                (Kind::LaneId, _) => {
                    for (lane, id) in plane.iter_mut().enumerate() {
                        *id = lane as u32;
                    }
                }
                (Kind::Flag, _) => expand_mask(uniform(), plane),
                (_, None) => plane.fill(self.field.extract((uniform() >> (32 * n)) as u32)),
                (_, Some(first)) => {
                    let register = &registers.vector[first + n];
                    let words = match layer {
                        Layer::Value => &register.value,
                        Layer::Unwritten => register.unwritten(),
                    };
                    for (out, &word) in plane.iter_mut().zip(words) {
                        *out = self.field.extract(word);
                    }
                }
            }
            if let Some(Halves { from_high, .. }) = self.halves {
                let [low, high] = from_high.map(Field::half);
                for word in plane {
                    *word = low.extract(*word) | high.extract(*word) << 16;
                }
            }
        }
    }

    /// Applies the modifiers to gathered values.
    pub fn modify(&self, planes: &mut [Plane; 2], lanes: usize, flush: Flush) {
        if self.widened {
            for word in &mut planes[0][..lanes] {
                *word = Format::F32.encode(Format::F16.decode((*word).into())) as u32;
            }
        }
        if let Some(Halves { neg: [low, high], .. }) = self.halves {
            let flipped = u32::from(low) << 15 | u32::from(high) << 31;
            for word in &mut planes[0] {
                *word ^= flipped;
            }
        }
        if self.abs || self.neg {
            let sign = 1 << ((self.kind.bits() - 1) % 32);
            let cleared = if self.abs { sign } else { 0 };
            let flipped = if self.neg { sign } else { 0 };
            for word in &mut planes[self.planes() - 1][..lanes] {
                *word = *word & !cleared ^ flipped;
            }
        }
        if flush.inputs
            && let Kind::Float(format) = self.kind
        {
            update(planes, lanes, |bits| format.flush(bits));
        }
    }
}

/// Gives each lane of `plane` its bit of `mask`.
fn expand_mask(mask: u64, plane: &mut [u32]) {
    // Testing against a table vectorises, where a shift by the lane's number does not.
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
        for (out, bit) in half.iter_mut().zip(LANE_BITS) {
            *out = u32::from(word & bit != 0);
        }
    }
}

/// The inverse of [`expand_mask`].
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

    /// Writes a result of type `kind` to `lanes`. It may change the planes.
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
                for word in &mut plane[..registers.lanes] {
                    *word = self.field.place(*word & result_bits);
                }
            }
        }
        if reg.file == File::Scalar {
            let unwritten = unwritten.map_or(0, |planes| planes[0][0]);
            registers.set_scalar(reg, Bits { value: value[0][0].into(), unwritten: unwritten.into() });
            return;
        }
        let written_bits = if self.keeps_rest { self.field.mask() } else { u32::MAX };
        for n in 0..kind.bits().div_ceil(32) as usize {
            let register = &mut registers.vector[vector_index(reg) + n];
            let unwritten = unwritten.as_ref().map(|planes| &planes[n]);
            if unwritten.is_none() && written_bits == u32::MAX {
                register.write(&value[n], lanes);
            } else {
                register.merge(&value[n], unwritten, lanes, written_bits);
            }
        }
    }
}
