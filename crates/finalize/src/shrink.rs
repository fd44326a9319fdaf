//! Instruction shrinking: gives each instruction its shortest encoding. This is LLVM's `SIShrinkInstructions`.
//!
//! The pass may exchange two sources, or pick a sibling opcode that computes the same. It never changes a
//! register: VCC in a 32-bit encoding is the operand that it was in the 64-bit one, at the same width.
//!
//! Where VOP3 takes no literal, an instruction may come in with one, provided that a 32-bit encoding fits it.

use wavelift_isa::{
    Encoding, Features, File, Flags, Format, Inst, Opcode, Operand, OperandType, ShortForm, Target, is_inline,
};
use wavelift_mir::program::{Kernel, Note};

use Opcode::*;

/// The short forms of a multiply-add.
struct MultiplyAdd {
    general: Opcode,
    accumulating: Opcode,
    literal_factor: Option<Opcode>,
    literal_addend: Option<Opcode>,
}

const MULTIPLY_ADDS: [MultiplyAdd; 4] = [
    MultiplyAdd {
        general: VFmaF32,
        accumulating: VFmacF32,
        literal_factor: Some(VFmamkF32),
        literal_addend: Some(VFmaakF32),
    },
    MultiplyAdd {
        general: VFmaF16,
        accumulating: VFmacF16,
        literal_factor: Some(VFmamkF16),
        literal_addend: Some(VFmaakF16),
    },
    MultiplyAdd {
        general: VMadF32,
        accumulating: VMacF32,
        literal_factor: Some(VMadmkF32),
        literal_addend: Some(VMadakF32),
    },
    MultiplyAdd { general: VFmaF64, accumulating: VFmacF64, literal_factor: None, literal_addend: None },
];

/// Scalar operations, and their forms whose last source is a 16-bit constant. Equality ignores the sign.
const WITH_SHORT_CONSTANT: [(Opcode, &[Opcode]); 15] = [
    (SMovB32, &[SMovkI32]),
    (SAddI32, &[SAddkI32]),
    (SMulI32, &[SMulkI32]),
    (SCmpEqI32, &[SCmpkEqI32, SCmpkEqU32]),
    (SCmpEqU32, &[SCmpkEqI32, SCmpkEqU32]),
    (SCmpLgI32, &[SCmpkLgI32, SCmpkLgU32]),
    (SCmpLgU32, &[SCmpkLgI32, SCmpkLgU32]),
    (SCmpGtI32, &[SCmpkGtI32]),
    (SCmpGeI32, &[SCmpkGeI32]),
    (SCmpLtI32, &[SCmpkLtI32]),
    (SCmpLeI32, &[SCmpkLeI32]),
    (SCmpGtU32, &[SCmpkGtU32]),
    (SCmpGeU32, &[SCmpkGeU32]),
    (SCmpLtU32, &[SCmpkLtU32]),
    (SCmpLeU32, &[SCmpkLeU32]),
];

/// Shortens every instruction that can be.
pub fn shrink(kernel: &mut Kernel, target: Target) {
    shrink_if(kernel, target, |_| true);
}

/// Shortens only what could not be encoded otherwise: the instructions with a literal, where VOP3 takes none.
pub fn shrink_for_literals(kernel: &mut Kernel, target: Target) {
    let has_literal =
        |inst: &Inst| (0..inst.sources().len()).any(|source| inst.needs_literal(source, target));
    shrink_if(kernel, target, |inst| !target.supports(Features::VOP3_LITERAL) && has_literal(inst));
}

fn shrink_if(kernel: &mut Kernel, target: Target, is_wanted: impl Fn(&Inst) -> bool) {
    for instruction in kernel.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if instruction.note == Note::Verbatim {
            continue;
        }
        let inst = &mut instruction.inst;
        // Layout has yet to decide the constant of a relative address.
        if matches!(instruction.note, Note::RelativeLow(_) | Note::RelativeHigh(_)) {
            inst.mods.force_literal = true;
        }
        if !is_wanted(inst) {
            continue;
        }
        match inst.opcode.info().format {
            Format::Valu if inst.encoding == Encoding::E64 => shrink_vector(inst, target),
            Format::Sop1 | Format::Sop2 | Format::Sopc if !inst.mods.force_literal => {
                shrink_scalar(inst, target)
            }
            _ => {}
        }
        if matches!(inst.opcode, SMovB32 | VMovB32) && !inst.mods.force_literal {
            compute_constant(inst, target);
        }
    }
}

/// Moves a VOP3 instruction to VOP1, VOP2 or VOPC, exchanging its sources if that helps.
fn shrink_vector(inst: &mut Inst, target: Target) {
    let mods = &inst.mods;
    if mods.neg | mods.abs | mods.omod != 0 || mods.clamp {
        return;
    }
    let Some((form, _)) = inst.opcode.info().short_form(target) else {
        return shrink_multiply_add(inst, target);
    };
    if fits_form(inst, form, target) {
        inst.encoding = Encoding::E32;
    } else if inst.srcs[0].is_in(File::Vector)
        && let Some(commuted) = inst.commuted(target)
        && fits_short(&commuted, target)
    {
        *inst = Inst { encoding: Encoding::E32, ..commuted };
    }
}

/// Whether a 32-bit encoding has room for the operands of `inst`, which has no modifier but `op_sel`.
fn fits_short(inst: &Inst, target: Target) -> bool {
    inst.opcode.info().short_form(target).is_some_and(|(form, _)| fits_form(inst, form, target))
}

/// The same, where its opcode is known to have this `form`.
#[inline]
fn fits_form(inst: &Inst, form: ShortForm, target: Target) -> bool {
    let info = inst.opcode.info();
    let second =
        if matches!(info.srcs.get(1), Some(OperandType::Literal16 | OperandType::Literal32)) { 2 } else { 1 };
    if form != ShortForm::Vop1 && !inst.srcs[second].is_in(File::Vector) {
        return false;
    }
    if info.is(Flags::MASK_OR_HALF) { masks_and_halves_fit(inst, target) } else { inst.mods.op_sel == 0 }
}

/// Whether each lane mask of `inst` is VCC, and each half of a VGPR one that a 32-bit encoding can name.
fn masks_and_halves_fit(inst: &Inst, target: Target) -> bool {
    let info = inst.opcode.info();
    // The bits of `op_sel` that a register's number can take over.
    let mut halves = 0;
    let mut fits = |operand: Operand, ty: OperandType, bit: usize| match operand {
        Operand::Reg(reg) if ty == OperandType::Mask => reg == target.vcc(),
        Operand::Reg(reg) if ty.is_16_bit() && reg.file == File::Vector => {
            halves |= u8::from(target.supports(Features::HALF_REGISTER_NAMES)) << bit;
            reg.index < 128 || !target.supports(Features::TRUE16)
        }
        _ => true,
    };
    for (&ty, &def) in info.defs.iter().zip(&inst.defs) {
        if !fits(def, ty, Inst::OP_SEL_RESULT) {
            return false;
        }
    }
    for (at, (&ty, &src)) in info.srcs.iter().zip(&inst.srcs).enumerate() {
        if !fits(src, ty, at) {
            return false;
        }
    }
    inst.mods.op_sel & !halves == 0
}

/// A multiply-add has short forms where the addend is the result, or where one source is a literal.
fn shrink_multiply_add(inst: &mut Inst, target: Target) {
    let Some(forms) = MULTIPLY_ADDS.iter().find(|forms| forms.general == inst.opcode) else { return };
    let same_half = inst.mods.op_sel >> 2 & 1 == inst.mods.op_sel >> Inst::OP_SEL_RESULT;
    let shorten = |inst: &Inst| {
        let opcode = match [inst.needs_literal(1, target), inst.needs_literal(2, target)] {
            [false, false] if inst.srcs[2] == inst.defs[0] && same_half => forms.accumulating,
            [true, false] => forms.literal_factor?,
            [false, true] => forms.literal_addend?,
            _ => return None,
        };
        Some(Inst { opcode, encoding: Encoding::E32, ..*inst }).filter(|short| fits_short(short, target))
    };
    if let Some(short) = shorten(inst).or_else(|| shorten(&inst.commuted(target)?)) {
        *inst = short;
    }
}

/// Replaces a literal by the 16-bit constant of a SOPK instruction.
fn shrink_scalar(inst: &mut Inst, target: Target) {
    let has_two_sources = inst.opcode.info().srcs.len() > 1;
    let ordered = match [inst.needs_literal(0, target), inst.needs_literal(1, target)] {
        [true, false] if has_two_sources => inst.commuted(target),
        [true, false] | [false, true] => Some(*inst),
        _ => None,
    };
    let Some(ordered) = ordered else { return };
    let Some((_, candidates)) = WITH_SHORT_CONSTANT.iter().find(|row| row.0 == ordered.opcode) else {
        return;
    };
    let last = usize::from(has_two_sources);
    let Operand::Const(bits) = ordered.srcs[last] else { return };
    let fits = |opcode: &&Opcode| {
        let info = opcode.info();
        let extended =
            if info.srcs[last] == OperandType::Simm16 { bits as i16 as u32 } else { bits as u16 as u32 };
        // SOPK keeps its register in a 7-bit field, which cannot name `src_shared_base` and its kin.
        let register_fits = !has_two_sources || ordered.srcs[0].reg().is_some_and(|reg| !reg.has_any_width());
        target.has(**opcode)
            && u64::from(extended) == bits
            && register_fits
            && (info.tied.is_none() || ordered.srcs[0] == ordered.defs[0])
    };
    if let Some(&opcode) = candidates.iter().find(fits) {
        *inst = Inst { opcode, ..ordered };
    }
}

/// Replaces the move of a literal by an operation on an inline constant. `s_not_b32` would change SCC.
fn compute_constant(inst: &mut Inst, target: Target) {
    let Operand::Const(bits) = inst.srcs[0] else { return };
    if !inst.needs_literal(0, target) {
        return;
    }
    let reversed = (bits as u32).reverse_bits();
    let inverted = !(bits as u32);
    let candidates: &[_] = match inst.encoding {
        Encoding::Only => &[(SBrevB32, reversed)],
        Encoding::E32 => &[(VBfrevB32, reversed), (VNotB32, inverted)],
        _ => &[],
    };
    if let Some(&(opcode, bits)) =
        candidates.iter().find(|&&(_, bits)| is_inline(bits.into(), OperandType::B32, target))
    {
        inst.opcode = opcode;
        inst.srcs[0] = Operand::Const(bits.into());
    }
}
