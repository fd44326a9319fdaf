//! Runs the matrix multiply-accumulate instructions, `D = A × B + C`: RDNA's WMMA and CDNA's MFMA.
//! `semantics::matrix` says which lane and register holds each element.
//!
//! A *sparse* A keeps two of every four elements of a row, and an index of two bits for each says which it is. A
//! *scaled* factor has a power of two for every 32 elements of a line.
//!
//! AMD does not specify the order or precision of the inner sums. Products of f32 or f64 are accumulated by a
//! chain of fused multiply-adds; narrower ones are summed in double precision and rounded once.

use wavelift_isa::{File, Flags, Generation, Inst, InstructionSet, Operand, Target};

use super::operands::Field;
use crate::amdgcn::registers::{Registers, vector_index};
use crate::amdgcn::semantics::matrix::{ElementType, Layout, Shape, Slot, power_of_two};
use crate::float::Format;
use crate::float8::{Format8, Variant};
use crate::mask::lanes_of;
use crate::unwritten::Bits;
use crate::{Fault, Rule};

/// How many elements of a line share a scale.
const SCALE_BLOCK: usize = 32;

/// A matrix instruction, with its modifiers resolved.
pub struct Matrix {
    shape: Shape,
    /// Whether an integer sum saturates.
    clamp: bool,
    /// A and B.
    factors: [Factor; 2],
    /// The bit of its register at which a 16-bit element of C and D starts.
    half: usize,
    /// The sign bit of an element of C if `abs` clears it, and otherwise 0.
    accumulator_abs: u64,
    /// The same, if `neg` then flips it.
    accumulator_neg: u64,
}

/// How A or B is modified on its way in.
#[derive(Clone, Copy, Default)]
struct Factor {
    /// Integer elements are signed.
    signed: bool,
    /// The width of an element.
    bits: u32,
    /// The source that holds the scales, and the bit at which they start there.
    scales: Option<(usize, usize)>,
    /// If it is sparse, which set of indices in the register is used.
    index_set: Option<usize>,
    /// The format of floats of up to eight bits.
    float8: Option<Format8>,
    /// Whether even and odd elements are negated.
    negated: [bool; 2],
    /// Within each group of blocks that differ only in these bits, all use one block's data: `cbsz`.
    shared_blocks: usize,
    /// That block: `abid`.
    source_block: usize,
    /// How lanes are exchanged: `blgp`.
    lane_pattern: usize,
}

impl Factor {
    /// How many elements of a line are stored.
    fn length(self, shape: &Shape) -> usize {
        if self.index_set.is_some() { shape.k / 2 } else { shape.k }
    }

    fn slot(self, shape: &Shape, block: usize, line: usize, step: usize) -> Slot {
        let block = block & !self.shared_blocks | self.source_block & self.shared_blocks;
        let (lane, at) = shape.factor_slot(block % shape.blocks, line, step, self.length(shape), self.bits);
        let lane = match self.lane_pattern {
            0 => lane,
            half @ (1 | 2) => lane % 32 + 32 * (half - 1),
            3 => (lane + 16) % 64,
            quarter => lane % 16 + 16 * (quarter - 4),
        };
        (lane, at)
    }
}

/// The rows of A or the columns of B, and for each whether any element is unwritten.
struct Lines {
    values: Vec<f64>,
    unwritten: Vec<bool>,
}

impl Matrix {
    pub fn plan(inst: &Inst, target: Target) -> Option<Self> {
        let info = inst.opcode.info();
        let mods = &inst.mods;
        let layout = match target.generation() {
            _ if info.is(Flags::MFMA) => Layout::Mfma,
            Generation::Gfx12 => Layout::Split,
            _ => Layout::Replicated,
        };
        let shape = Shape::named(info.name, layout, target.wave_size() as usize)?;
        if layout != Layout::Mfma && !wmma_has_known_modifiers(inst, &shape) {
            return None;
        }
        let is_set = |mask: u8, n: usize| mask >> n & 1 == 1;
        let mut a = Factor { signed: true, bits: shape.input.bits(), ..Factor::default() };
        let mut b = a;
        let mut neg = 0;
        let mut neg_hi = 0;
        let mut abs_c = false;
        let format = |name: &str| Format8::named(name, Variant::of(target));
        let mut suffixes = info.name.rsplit('_').map(format);
        b.float8 = suffixes.next()?;
        a.float8 = suffixes.next()?;
        match (layout, shape.input) {
            // Here `cbsz` and `blgp` give the formats.
            _ if info.name.ends_with("f8f6f4") => {
                for (n, (factor, field)) in
                    [(&mut a, mods.imm & 0x7f), (&mut b, mods.imm >> 7)].into_iter().enumerate()
                {
                    let format = format(["fp8", "bf8", "fp6", "bf6", "fp4"].get(usize::from(field))?)?;
                    let byte =
                        usize::from(is_set(mods.op_sel, n)) + 2 * usize::from(is_set(mods.op_sel_hi, n));
                    factor.float8 = Some(format);
                    factor.bits = format.bits;
                    factor.scales = info.is(Flags::SCALED).then_some((3 + n, 8 * byte));
                }
            }
            // `abid` picks the set of indices, unless `cbsz` asks for the first.
            (Layout::Mfma, _) if info.is(Flags::SPARSE) => {
                a.index_set = Some(if mods.imm & 3 == 0 { usize::from(mods.imm >> 3) } else { 0 });
            }
            // From gfx942 on, the `blgp` field of a double-precision MFMA negates instead.
            (Layout::Mfma, ElementType::Float(Format::F64))
                if target.instruction_set >= InstructionSet::Gfx94x =>
            {
                neg = (mods.imm >> 7) as u8;
                neg_hi = (mods.imm >> 7) as u8;
            }
            (Layout::Mfma, _) => {
                a.shared_blocks = (1 << (mods.imm & 7)) - 1;
                a.source_block = usize::from(mods.imm >> 3 & 15);
                b.lane_pattern = usize::from(mods.imm >> 7 & 7);
            }
            (_, ElementType::Integer(_)) => {
                a.signed = is_set(mods.neg, 0);
                b.signed = is_set(mods.neg, 1);
            }
            (_, ElementType::Float8) => {
                neg = mods.neg & 0b100;
                abs_c = is_set(mods.neg_hi, 2);
            }
            (_, ElementType::Float(_) | ElementType::Xf32) => {
                neg = mods.neg;
                neg_hi = mods.neg_hi;
                abs_c = is_set(mods.neg_hi, 2);
            }
        }
        if layout == Layout::Split && info.is(Flags::SPARSE) {
            a.index_set = Some(mods.op_sel.into());
        }
        a.negated = [is_set(neg, 0), is_set(neg_hi, 0)];
        b.negated = [is_set(neg, 1), is_set(neg_hi, 1)];
        let sign = 1 << (shape.output.bits() - 1);
        let takes_high = layout == Layout::Replicated && shape.output.bits() == 16 && is_set(mods.op_sel, 2);
        Some(Self {
            shape,
            clamp: mods.clamp,
            factors: [a, b],
            half: if takes_high { 16 } else { 0 },
            accumulator_abs: if abs_c { sign } else { 0 },
            accumulator_neg: if is_set(neg, 2) { sign } else { 0 },
        })
    }

    pub fn run(&self, inst: &Inst, registers: &mut Registers) -> Result<(), Fault> {
        let Shape { m, k, blocks, output, layout, .. } = self.shape;
        if layout == Layout::Replicated {
            check_copies(inst, registers)?;
        }
        let a = self.lines(inst, 0, registers);
        let b = self.lines(inst, 1, registers);
        // D may overlap C, so nothing is written until all is computed.
        let mut results = Vec::with_capacity(blocks * m * m);
        for n in 0..blocks * m * m {
            let block = n / (m * m);
            let row = n / m % m;
            let column = n % m;
            let (lane, at) = self.shape.output_slot(block, row, column);
            let slot = (lane, at + self.half);
            let mut c = registers.field(inst.srcs[2], lane, slot.1, output.bits());
            c.value = c.value & !self.accumulator_abs ^ self.accumulator_neg;
            let row = block * m + row;
            let column = block * m + column;
            let value = self.accumulate(&a.values[row * k..][..k], &b.values[column * k..][..k], c.value);
            let is_unwritten = a.unwritten[row] || b.unwritten[column] || c.unwritten != 0;
            results.push((slot, Bits { value, unwritten: if is_unwritten { u64::MAX } else { 0 } }));
        }
        // Like the hardware, this ignores EXEC.
        let Operand::Reg(sum) = inst.defs[0] else { return Ok(()) };
        for ((lane, at), bits) in results {
            registers.set_field(sum, lane, at, output.bits(), bits);
        }
        Ok(())
    }

    /// Collects source 0, A, by rows, or source 1, B, by columns, from the lanes that hold it.
    fn lines(&self, inst: &Inst, source: usize, registers: &Registers) -> Lines {
        let Shape { m, k, blocks, .. } = self.shape;
        let factor = self.factors[source];
        let mut lines = Lines { values: vec![0.0; blocks * m * k], unwritten: vec![false; blocks * m] };
        for line in 0..blocks * m {
            for stored in 0..factor.length(&self.shape) {
                let (lane, at) = factor.slot(&self.shape, line / m, line % m, stored);
                let bits = registers.field(inst.srcs[source], lane, at, factor.bits);
                let mut unwritten = bits.unwritten;
                let mut value = self.decode(factor, stored, bits.value);
                let mut step = stored;
                if let Some(set) = factor.index_set {
                    let set_bits = 2 * 32 * inst.srcs[source].reg().map_or(1, |reg| reg.count.into())
                        / factor.bits as usize;
                    let index_at = set * set_bits % 32 + 2 * at / factor.bits as usize;
                    let index = registers.field(inst.srcs[3], lane, index_at, 2);
                    unwritten |= index.unwritten;
                    step = stored / 2 * 4 + index.value as usize;
                }
                if let Some((scales, at)) = factor.scales {
                    let scale = registers.field(inst.srcs[scales], step / SCALE_BLOCK * m + line, at, 8);
                    unwritten |= scale.unwritten;
                    value *= power_of_two(scale.value as u8);
                }
                let place = &mut lines.values[line * k + step];
                // Two elements of a sparse row may have one index, and then both count.
                *place = if *place == 0.0 { value } else { *place + value };
                lines.unwritten[line] |= unwritten != 0;
            }
        }
        lines
    }

    /// The value of the element that is number `stored` in its line.
    fn decode(&self, factor: Factor, stored: usize, bits: u64) -> f64 {
        const XF32_DROPPED: u64 = (1 << 13) - 1;
        match self.shape.input {
            ElementType::Float(format) if factor.negated[stored % 2] => -format.decode(bits),
            ElementType::Float(format) => format.decode(bits),
            ElementType::Xf32 if Format::F32.decode(bits).is_nan() => f64::NAN,
            ElementType::Xf32 => Format::F32.decode(bits & !XF32_DROPPED),
            ElementType::Float8 => factor.float8.map_or(f64::NAN, |format| format.decode(bits as u8)),
            ElementType::Integer(width) => {
                let field = Field { at: 0, bits: width, signed: factor.signed };
                f64::from(field.extract(bits as u32) as i32)
            }
        }
    }

    /// One element of D: `c` plus the dot product of a row of A and a column of B.
    fn accumulate(&self, a: &[f64], b: &[f64], c: u64) -> u64 {
        let pairs = a.iter().zip(b);
        match (self.shape.input, self.shape.output) {
            (ElementType::Float(format @ (Format::F32 | Format::F64)), _) => {
                pairs.fold(c, |sum, (&a, &b)| format.fma(format.encode(a), format.encode(b), sum))
            }
            (_, ElementType::Float(format)) => {
                format.encode(pairs.fold(format.decode(c), |sum, (a, b)| sum + a * b))
            }
            _ => {
                let sum = pairs.fold(f64::from(c as i32), |sum, (a, b)| sum + a * b);
                if self.clamp { sum as i32 as u64 } else { sum as i64 as u64 }
            }
        }
    }
}

/// On gfx11 every group of 16 lanes must hold the same A and B, since the hardware reads whichever it likes.
fn check_copies(inst: &Inst, registers: &Registers) -> Result<(), Fault> {
    let factors = inst.srcs[..2].iter().filter_map(|factor| factor.reg());
    for reg in factors.filter(|reg| reg.file != File::Scalar) {
        for register in &registers.vector[vector_index(reg)..][..reg.count.into()] {
            let differs = |&lane: &usize| register.value[lane] != register.value[lane % 16];
            if let Some(lane) = lanes_of(registers.all_lanes()).find(differs) {
                let fault =
                    Fault::new(Rule::IllegalOperands, "a WMMA factor differs between groups of 16 lanes");
                return Err(fault
                    .in_lane(lane)
                    .with_cure("give lanes 16 and up the same A and B as lanes 0 to 15"));
            }
        }
    }
    Ok(())
}

/// Whether every modifier of a WMMA means something for its `shape`.
fn wmma_has_known_modifiers(inst: &Inst, shape: &Shape) -> bool {
    let mods = &inst.mods;
    let selects = match shape.layout {
        _ if inst.opcode.info().is(Flags::SPARSE) => 0b011,
        Layout::Replicated if shape.output.bits() == 16 => 0b100,
        _ => 0,
    };
    let (negated, negated_high) = match shape.input {
        ElementType::Integer(_) => (0b011, 0),
        ElementType::Float8 => (0b100, 0b100),
        _ => (0b111, 0b111),
    };
    let may_clamp = matches!(shape.output, ElementType::Integer(_));
    mods.op_sel & !selects | mods.neg & !negated | mods.neg_hi & !negated_high == 0
        && (may_clamp || !mods.clamp)
}
