//! The assembly syntax of LLVM, as far as the printer and the assembler share it: the order of an instruction's
//! operands, and the names of registers and of modifiers' values.

pub(crate) mod names;
mod register;

use smallvec::SmallVec;

use crate::inst::{Encoding, Inst};
use crate::layout;
use crate::opcode::{Flags, Format, Opcode};
use crate::operand::OperandType;
use crate::processor::Features;
use crate::register::File;
use crate::target::Target;

/// What one of the comma-separated operands in the text stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    /// An element of [`Inst::defs`].
    Result(usize),
    /// An element of [`Inst::srcs`].
    Source(usize),
    /// The `imm` field of a scalar instruction.
    Immediate,
    /// All the runs of an image instruction's address: one tuple, or a list in brackets.
    ImageAddress,
}

pub(crate) type Slots = SmallVec<[Slot; 6]>;

/// The operands that the text shows, in its order. Fixed registers and tied sources are implied.
///
/// The result of a global or flat atomic is listed, though the text leaves it out if nothing is returned.
pub(crate) fn operand_order(opcode: Opcode, encoding: Encoding, target: Target) -> Slots {
    if opcode.info().is_memory() { memory_order(opcode, target) } else { alu_order(opcode, encoding, target) }
}

fn alu_order(opcode: Opcode, encoding: Encoding, target: Target) -> Slots {
    let info = opcode.info();
    let mut slots = Slots::new();
    // A swap's second result is its first source.
    let results = if info.is(Flags::SWAP) { &info.defs[..1] } else { info.defs };
    for (result, ty) in results.iter().enumerate() {
        if ty.fixed(target).is_none() && !info.writes_only_exec(target) {
            slots.push(Slot::Result(result));
        }
    }
    for (source, &ty) in info.srcs.iter().enumerate() {
        let is_implied = ty.fixed(target).is_some() || encoding.is_dual() && ty == OperandType::Mask;
        if !is_implied && info.tied != Some(source as u8) {
            slots.push(Slot::Source(source));
        }
    }
    if matches!(opcode, Opcode::SSetregB32 | Opcode::SSetregImm32B32) {
        slots.insert(0, Slot::Immediate);
    } else if info.is(Flags::IMMEDIATE) && !info.is_valu() {
        slots.push(Slot::Immediate);
    }
    slots
}

fn memory_order(opcode: Opcode, target: Target) -> Slots {
    const DATA: usize = 1;
    let info = opcode.info();
    if info.format == Format::Image {
        let data = if info.is(Flags::STORE) { Slot::Source(DATA) } else { Slot::Result(0) };
        let sampler = info.is(Flags::SAMPLER).then_some(Slot::Source(1));
        return [data, Slot::ImageAddress, Slot::Source(2)].into_iter().chain(sampler).collect();
    }
    let is_shown = |source: usize| {
        let is_named = |ty: &OperandType| !matches!(ty, OperandType::Off | OperandType::M0);
        info.srcs.get(source).is_some_and(is_named) && info.tied != Some(source as u8)
    };
    let mut slots = Slots::new();
    // A buffer atomic returns the old value in the registers of its data.
    let result_is_data = info.format == Format::Buffer && is_shown(DATA);
    if !info.defs.is_empty() && !result_is_data {
        slots.push(Slot::Result(0));
    }
    let sources: &[usize] = match info.format {
        Format::Buffer => &[1, 0, 2, 3],
        Format::Ds if layout::reverses_data(opcode, target) => &[0, 2, 1],
        _ => &[0, 1, 2],
    };
    slots.extend(sources.iter().copied().filter(|&source| is_shown(source)).map(Slot::Source));
    slots
}

/// The bit of [`Modifiers::op_sel`](crate::Modifiers::op_sel) that each element of a VOP3 instruction's `op_sel`
/// list stands for.
pub(crate) fn op_sel_bits(opcode: Opcode) -> SmallVec<[usize; 5]> {
    let info = opcode.info();
    if info.is(Flags::CROSS_LANE) {
        return SmallVec::from_slice(&[0, 1]);
    }
    let sources = (0..info.srcs.len().min(3)).filter(|&source| info.srcs[source] != OperandType::Mask);
    sources.chain([Inst::OP_SEL_RESULT]).collect()
}

/// Whether the SDWA form of `inst` has `dst_sel` and `dst_unused`.
pub(crate) fn selects_result(inst: &Inst) -> bool {
    inst.defs[0].is_in(File::Vector) && !inst.opcode.info().is(Flags::FROM_FP8)
}

/// Whether the `blgp` field of an MFMA negates its sources instead, and is written as `neg:[..]`.
pub(crate) fn blgp_negates(opcode: Opcode, target: Target) -> bool {
    opcode.info().is_f64_mfma() && target.supports(Features::SCOPE_BITS)
}
