//! What the hardware asks of an instruction's registers.

use std::ops::Range;

use wavelift_isa::{File, OperandType, Target, Unit};
use wavelift_mir::{Bank, Function, Inst, TIED_SOURCE, VReg};

pub fn file_of(bank: Bank) -> File {
    match bank {
        Bank::Scalar => File::Scalar,
        Bank::Vector => File::Vector,
        Bank::Accumulator => File::Accumulator,
    }
}

/// What the first register of a tuple must be a multiple of.
pub fn alignment(target: Target, bank: Bank, width: usize) -> usize {
    target.alignment(file_of(bank), width as u8).into()
}

/// Whether the results must keep clear of the sources, an accumulator aside.
pub fn is_early_clobber(inst: &Inst, target: Target) -> bool {
    inst.opcode().is_some_and(|opcode| {
        // A scalar load that is replayed after a fault reads its address again.
        let may_replay = opcode.info().unit == Unit::Smem && target.xnack.may_be_on();
        may_replay || target.is_early_clobber(opcode)
    })
}

/// The source that the first result takes the place of: a tied one must, a matrix's sum may.
pub fn accumulator_of(inst: &Inst) -> Option<Range<usize>> {
    if inst.opcode()?.info().unit == Unit::Matrix {
        return Some(inst.src(2));
    }
    Some(inst.src(TIED_SOURCE)).filter(|words| !words.is_empty())
}

/// The source that can only be VCC.
pub fn vcc_source_of(inst: &Inst) -> Option<Range<usize>> {
    let types = inst.opcode()?.info().srcs;
    (types.last() == Some(&OperandType::Vcc)).then(|| inst.src(types.len() - 1))
}

/// The first word of each lane mask that would give the instruction a shorter encoding if it were VCC.
pub fn lane_masks_of(func: &Function, inst: &Inst, target: Target) -> impl Iterator<Item = VReg> {
    let info = inst.opcode().map(|opcode| opcode.info()).filter(|info| info.is_valu());
    let masks = info.map_or([None; 2], |info| {
        let is_short = || info.short_form(target).is_some();
        let def = (info.defs.last() == Some(&OperandType::Mask) && is_short())
            .then(|| inst.def(info.defs.len() - 1));
        let src = matches!(info.srcs.last(), Some(OperandType::Mask | OperandType::Vcc))
            .then(|| inst.src(info.srcs.len() - 1));
        [def, src].map(|words| Some(func.regs(words?).next()?.id))
    });
    masks.into_iter().flatten()
}
