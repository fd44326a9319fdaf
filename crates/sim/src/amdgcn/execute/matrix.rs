//! Runs the matrix multiply-accumulate instructions, `D = A × B + C`: RDNA's WMMA and CDNA's MFMA.
//! `semantics::matrix` says which lane and register holds each element.
//!
//! AMD does not specify the order or precision of the inner sums. Products of f32 or f64 are accumulated by a
//! chain of fused multiply-adds; narrower ones are summed in double precision and rounded once.

use wavelift_isa::{File, Flags, Generation, Inst, InstructionSet, Operand, Target};

use super::operands::Field;
use crate::amdgcn::registers::{Registers, vector_index};
use crate::amdgcn::semantics::matrix::{ElementType, Layout, Shape, Slot};
use crate::float::Format;
use crate::float8::{Format8, Variant};
use crate::mask::lanes_of;
use crate::unwritten::Bits;
use crate::{Fault, Rule};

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
    /// The format of 8-bit floats.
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
    fn slot(self, shape: &Shape, block: usize, line: usize, step: usize) -> Slot {
        let block = block & !self.shared_blocks | self.source_block & self.shared_blocks;
        let (lane, at) = shape.input_slot(block % shape.blocks, line, step);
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
        let is_set = |mask: u8, n: usize| mask >> n & 1 == 1;
        let mut a = Factor { signed: true, ..Factor::default() };
        let mut b = a;
        let mut neg = 0;
        let mut neg_hi = 0;
        let mut abs_c = false;
        let format = |name: &str| Format8::named(name, Variant::of(target));
        let mut suffixes = info.name.rsplit('_').map(format);
        b.float8 = suffixes.next()?;
        a.float8 = suffixes.next()?;
        match (layout, shape.input) {
            // Here `cbsz` and `blgp` give the formats, and `abid` asks for scales.
            _ if info.name.ends_with("f8f6f4") => {
                let numbered = |field: u16| format(["fp8", "bf8"].get(usize::from(field))?);
                a.float8 = Some(numbered(mods.imm & 0x7f)?);
                b.float8 = Some(numbered(mods.imm >> 7)?);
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
            (_, ElementType::Float(_)) => {
                neg = mods.neg;
                neg_hi = mods.neg_hi;
                abs_c = is_set(mods.neg_hi, 2);
            }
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
        let a = self.lines(inst.srcs[0], self.factors[0], registers);
        let b = self.lines(inst.srcs[1], self.factors[1], registers);
        // D may overlap C, so nothing is written until all is computed.
        let mut results = Vec::with_capacity(blocks * m * m);
        for n in 0..blocks * m * m {
            let block = n / (m * m);
            let row = n / m % m;
            let column = n % m;
            let (lane, at) = self.shape.output_slot(block, row, column);
            let slot = (lane, at + self.half);
            let mut c = element(inst.srcs[2], slot, output, registers);
            c.value = c.value & !self.accumulator_abs ^ self.accumulator_neg;
            let row = block * m + row;
            let column = block * m + column;
            let value = self.accumulate(&a.values[row * k..][..k], &b.values[column * k..][..k], c.value);
            let is_unwritten = a.unwritten[row] || b.unwritten[column] || c.unwritten != 0;
            results.push((slot, Bits { value, unwritten: if is_unwritten { u64::MAX } else { 0 } }));
        }
        // Like the hardware, this ignores EXEC.
        for (slot, bits) in results {
            set_element(inst.defs[0], slot, output, bits, registers);
        }
        Ok(())
    }

    /// Collects A by rows, or B by columns, from the lanes that hold it.
    fn lines(&self, operand: Operand, factor: Factor, registers: &Registers) -> Lines {
        let Shape { m, k, blocks, input, .. } = self.shape;
        let mut lines =
            Lines { values: Vec::with_capacity(blocks * m * k), unwritten: vec![false; blocks * m] };
        for line in 0..blocks * m {
            for step in 0..k {
                let bits =
                    element(operand, factor.slot(&self.shape, line / m, line % m, step), input, registers);
                lines.unwritten[line] |= bits.unwritten != 0;
                lines.values.push(match input {
                    ElementType::Float(format) if factor.negated[step % 2] => -format.decode(bits.value),
                    ElementType::Float(format) => format.decode(bits.value),
                    ElementType::Float8 => {
                        factor.float8.map_or(f64::NAN, |format| format.decode(bits.value as u8))
                    }
                    ElementType::Integer(width) => {
                        let field = Field { at: 0, bits: width, signed: factor.signed };
                        f64::from(field.extract(bits.value as u32) as i32)
                    }
                });
            }
        }
        lines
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

/// One element of a matrix. A constant fills every element.
fn element(operand: Operand, (lane, at): Slot, ty: ElementType, registers: &Registers) -> Bits {
    let width = ty.bits();
    let bits = match operand {
        Operand::Reg(reg) if reg.file != File::Scalar => {
            let word = |n: usize| registers.vector[vector_index(reg) + at / 32 + n].lane(lane);
            if width == 64 { word(0).join(word(1)) } else { word(0).map(|word| word >> (at % 32)) }
        }
        _ => registers.uniform(operand),
    };
    bits.map(|bits| bits & u64::MAX >> (64 - width))
}

fn set_element(operand: Operand, (lane, at): Slot, ty: ElementType, bits: Bits, registers: &mut Registers) {
    let Operand::Reg(reg) = operand else { return };
    let field = u64::from(Field { at: at as u32 % 32, bits: ty.bits().min(32), signed: false }.mask());
    for n in 0..ty.bits().div_ceil(32) as usize {
        let register = &mut registers.vector[vector_index(reg) + at / 32 + n];
        let old = register.lane(lane).map(|old| old & !field);
        let new = bits.map(|new| new >> (32 * n) << (at % 32) & field);
        register
            .set_lane(lane, Bits { value: old.value | new.value, unwritten: old.unwritten | new.unwritten });
    }
}
