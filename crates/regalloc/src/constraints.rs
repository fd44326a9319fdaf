//! What a hardware instruction would prefer of its registers, beyond the constraints that it must have.

use std::ops::Range;

use wavelift_isa::{OperandType, Target, Unit};
use wavelift_mir::{Function, Inst, VReg};

/// The source that the first result takes the place of: a tied one must, a matrix's sum may.
pub fn accumulator_of(inst: &Inst) -> Option<Range<usize>> {
    if inst.opcode()?.info().unit == Unit::Matrix {
        return Some(inst.src(2));
    }
    let tied = inst.tied_source();
    if tied.is_empty() { None } else { Some(tied) }
}

/// Whether some operand of `inst` may have more than one word.
pub fn has_tuple(inst: &Inst) -> bool {
    inst.defs().len() > 1 || inst.has_tuple_source()
}

/// The first word of each lane mask that would give the instruction a shorter encoding if it were VCC.
pub fn lane_masks_of(func: &Function, inst: &Inst, target: Target) -> [Option<VReg>; 2] {
    let Some(info) = inst.opcode().map(|opcode| opcode.info()) else { return [None; 2] };
    let first_of = |words| func.regs(words).next().map(|reg| reg.id);
    let mut masks = [None; 2];
    if info.is_valu() {
        if info.defs.last() == Some(&OperandType::Mask) && info.short_form(target).is_some() {
            masks[0] = first_of(inst.def(info.defs.len() - 1));
        }
        if matches!(info.srcs.last(), Some(OperandType::Mask | OperandType::Vcc)) {
            masks[1] = first_of(inst.src(info.srcs.len() - 1));
        }
    }
    masks
}
