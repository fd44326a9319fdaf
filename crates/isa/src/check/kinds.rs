//! Operand classes: a table of the common operands that each opcode takes in each slot, on every target. They are like
//! LLVM's register classes, and are worked out from the signatures at compile time.
//!
//! The table can only accept. An instruction with an operand that it does not list goes on to the rules in
//! [`check`](super), which know the rest and name the fault. A test holds the table to those rules.

use bitflags::bitflags;

use crate::inst::Inst;
use crate::opcode::{Flags, Format, Info, Opcode};
use crate::operand::{Operand, OperandType};
use crate::processor::Features;
use crate::register::{File, Reg};
use crate::target::Target;

bitflags! {
    /// The common kinds of operand. The registers of each exist, and are aligned.
    #[derive(Clone, Copy)]
    struct Kinds: u16 {
        const ABSENT = 1 << 0;
        const CONSTANT = 1 << 1;
        /// A constant of 16 bits, whether it is taken to be signed or not.
        const SHORT_CONSTANT = 1 << 2;
        const VGPR = 1 << 3;
        const VGPR_PAIR = 1 << 4;
        const VGPR_QUAD = 1 << 5;
        const SGPR = 1 << 6;
        const SGPR_PAIR = 1 << 7;
        const SGPR_QUAD = 1 << 8;
        /// As many scalar registers as a lane mask takes.
        const MASK = 1 << 9;
        const VCC = 1 << 10;
        const EXEC = 1 << 11;
        const SCC = 1 << 12;
    }
}

/// The SGPRs that every processor has.
const SGPRS: u16 = Reg::FLAT_SCRATCH.index;

impl Kinds {
    /// The kinds that `reg` is of. A rare or an illegal one is of none.
    #[inline]
    fn of_register(reg: Reg, target: Target) -> Kinds {
        match reg {
            Reg { file: File::Vector, index: ..256, count: 1 } => Kinds::VGPR,
            Reg { file: File::Scalar, index: ..SGPRS, count: 1 } if target.wave64 => Kinds::SGPR,
            Reg { file: File::Scalar, index: ..SGPRS, count: 1 } => Kinds::SGPR | Kinds::MASK,
            Reg::SCC => Kinds::SCC,
            _ => Kinds::of_tuple_or_special(reg, target),
        }
    }

    #[inline(never)]
    fn of_tuple_or_special(reg: Reg, target: Target) -> Kinds {
        let mask = if reg.count == target.mask_words() { Kinds::MASK } else { Kinds::empty() };
        let is_aligned = || reg.index.is_multiple_of(2) || !target.supports(Features::ALIGNED_TUPLES);
        match (reg.file, reg.count) {
            (File::Scalar, 2) if reg.index < SGPRS && reg.index.is_multiple_of(2) => Kinds::SGPR_PAIR | mask,
            (File::Scalar, 4) if reg.index <= SGPRS - 4 && reg.index.is_multiple_of(4) => Kinds::SGPR_QUAD,
            (File::Scalar, 1 | 2) => {
                let width = if reg.count == 1 { Kinds::SGPR } else { Kinds::SGPR_PAIR };
                match reg {
                    _ if reg == target.vcc() => Kinds::VCC | Kinds::MASK | width,
                    _ if reg == target.exec() => Kinds::EXEC | Kinds::MASK | width,
                    Reg::VCC_LO | Reg::VCC_HI | Reg::M0 => Kinds::SGPR,
                    _ => Kinds::empty(),
                }
            }
            (File::Vector, 2) if reg.index <= 256 - 2 && is_aligned() => Kinds::VGPR_PAIR,
            (File::Vector, 4) if reg.index <= 256 - 4 && is_aligned() => Kinds::VGPR_QUAD,
            _ => Kinds::empty(),
        }
    }

    fn of_constant(bits: u64) -> Kinds {
        if bits < 0x8000 { Kinds::CONSTANT | Kinds::SHORT_CONSTANT } else { Kinds::CONSTANT }
    }

    /// The vector registers and the scalar ones that suit `ty`, if the format allows their file.
    const fn registers(ty: OperandType) -> (Kinds, Kinds) {
        use OperandType::*;
        match ty {
            B16 | F16 | Bf16 | B32 | F32 | PkB16 | PkF16 | SplatF16 | PkBf16 | Mix => {
                (Kinds::VGPR, Kinds::SGPR)
            }
            B64 | I64 | F64 | PkF32 => (Kinds::VGPR_PAIR, Kinds::SGPR_PAIR),
            B128 => (Kinds::VGPR_QUAD, Kinds::SGPR_QUAD),
            _ => (Kinds::empty(), Kinds::empty()),
        }
    }

    /// What a result of type `ty` may be.
    const fn for_result(ty: OperandType, info: &Info) -> Kinds {
        let (vector, scalar) = Kinds::registers(ty);
        match ty {
            // Whether a `v_cmpx` has this result depends on the target.
            OperandType::Mask if matches!(info.defs, [_, OperandType::Exec]) => Kinds::empty(),
            OperandType::Mask => Kinds::MASK,
            OperandType::Sgpr => Kinds::SGPR,
            OperandType::Exec => Kinds::EXEC,
            OperandType::Scc if !info.is_vector() => Kinds::SCC,
            OperandType::Off => Kinds::ABSENT,
            _ if info.is_vector() => vector,
            _ => scalar,
        }
    }

    /// What source number `at`, of type `ty`, may be.
    const fn for_source(at: usize, ty: OperandType, info: &Info) -> Kinds {
        let (vector, scalar) = Kinds::registers(ty);
        match ty {
            OperandType::Off => Kinds::ABSENT,
            OperandType::Mask => Kinds::MASK,
            OperandType::Vcc => Kinds::VCC,
            OperandType::Exec => Kinds::EXEC,
            OperandType::Scc => Kinds::SCC,
            OperandType::Address => Kinds::ABSENT.union(Kinds::VGPR).union(Kinds::VGPR_PAIR),
            OperandType::Base => Kinds::ABSENT.union(Kinds::SGPR).union(Kinds::SGPR_PAIR),
            OperandType::Simm16 | OperandType::Uimm16 => Kinds::SHORT_CONSTANT,
            OperandType::Literal16 | OperandType::Literal32 if info.is_valu() => Kinds::CONSTANT,
            OperandType::Vgpr if info.is_vector() => Kinds::VGPR,
            OperandType::Sgpr if info.is(Flags::CROSS_LANE) && info.is_valu() => {
                Kinds::SGPR.union(Kinds::CONSTANT)
            }
            _ if scalar.is_empty() || info.is(Flags::MFMA.union(Flags::WMMA)) => Kinds::empty(),
            _ => match info.format {
                Format::Smem if at == 1 => scalar.union(Kinds::ABSENT),
                Format::Smem | Format::Sopk => scalar,
                _ if info.is_memory() => vector.union(scalar),
                _ if info.is_vector() => vector.union(scalar).union(Kinds::CONSTANT),
                _ => scalar.union(Kinds::CONSTANT),
            },
        }
    }
}

/// What each slot of an opcode takes.
#[derive(Clone, Copy)]
struct Classes {
    defs: [Kinds; 3],
    srcs: [Kinds; 5],
}

impl Classes {
    const NO_OPERANDS: Self = Self { defs: [Kinds::ABSENT; _], srcs: [Kinds::ABSENT; _] };

    const fn from_signature(info: &Info) -> Self {
        let mut classes = Self::NO_OPERANDS;
        let mut at = 0;
        while at < info.defs.len() {
            classes.defs[at] = Kinds::for_result(info.defs[at], info);
            at += 1;
        }
        at = 0;
        while at < info.srcs.len() {
            classes.srcs[at] = Kinds::for_source(at, info.srcs[at], info);
            at += 1;
        }
        classes
    }
}

static CLASSES: [Classes; Opcode::ALL.len()] = {
    let mut table = [Classes::NO_OPERANDS; _];
    let mut at = 0;
    while at < table.len() {
        table[at] = Classes::from_signature(Opcode::ALL[at].info());
        at += 1;
    }
    table
};

/// What one look at each operand of an instruction tells.
pub(super) struct Survey {
    /// Whether the table lists them all.
    pub all_are_listed: bool,
    /// How many sources are scalar registers, the same or not.
    pub scalar_sources: u32,
    pub has_constant: bool,
}

#[inline]
pub(super) fn survey(inst: &Inst, target: Target) -> Survey {
    let classes = &CLASSES[inst.opcode as usize];
    let mut survey = Survey { all_are_listed: true, scalar_sources: 0, has_constant: false };
    for (def, class) in inst.defs.iter().zip(&classes.defs) {
        survey.all_are_listed &= match *def {
            Operand::None => class.contains(Kinds::ABSENT),
            Operand::Reg(reg) => class.intersects(Kinds::of_register(reg, target)),
            Operand::Const(_) => false,
        };
    }
    for (src, class) in inst.srcs.iter().zip(&classes.srcs) {
        survey.all_are_listed &= match *src {
            Operand::None => class.contains(Kinds::ABSENT),
            Operand::Reg(reg) => {
                survey.scalar_sources += u32::from(reg.file == File::Scalar);
                class.intersects(Kinds::of_register(reg, target))
            }
            Operand::Const(bits) => {
                survey.has_constant = true;
                class.intersects(Kinds::of_constant(bits))
            }
        };
    }
    survey
}

#[cfg(test)]
mod tests {
    use super::super::Checker;
    use super::*;
    use crate::processor::PROCESSORS;

    /// Operands on both sides of every limit that the table knows.
    fn samples() -> Vec<Operand> {
        let mut samples = vec![Operand::None];
        samples.extend([0, 65, 0x7fff, 0x8000, 0xffff_ffff, u64::MAX].map(Operand::Const));
        for file in [File::Scalar, File::Vector, File::Accumulator] {
            for index in (0..4).chain(96..110).chain(123..129).chain(251..258) {
                samples.extend((0..=4).map(|count| Operand::Reg(Reg::new(file, index, count))));
            }
        }
        samples
    }

    #[test]
    fn the_rules_accept_whatever_the_table_lists() {
        let mut targets: Vec<_> = PROCESSORS.iter().map(Target::new).collect();
        targets.dedup_by_key(|target| (target.instruction_set, target.sgprs));
        targets.extend(targets.clone().into_iter().map(|target| Target { wave64: true, ..target }));
        for target in targets {
            for operand in samples() {
                let kinds = match operand {
                    Operand::None => Kinds::ABSENT,
                    Operand::Reg(reg) => Kinds::of_register(reg, target),
                    Operand::Const(bits) => Kinds::of_constant(bits),
                };
                if !kinds.is_empty() {
                    for &opcode in Opcode::ALL {
                        check_slots(opcode, operand, kinds, target);
                    }
                }
            }
        }
    }

    /// Tries `operand` in each slot of `opcode` that lists one of its `kinds`.
    fn check_slots(opcode: Opcode, operand: Operand, kinds: Kinds, target: Target) {
        let info = opcode.info();
        let classes = &CLASSES[opcode as usize];
        let inst = Inst { defs: [operand; _], srcs: [operand; _], ..Inst::bare(opcode) };
        let checker = Checker { inst: &inst, info, target };
        assert!(operand.reg().is_none_or(|reg| checker.exists(reg)), "{operand:?} on {target}");
        for (at, class) in classes.defs.iter().enumerate() {
            let ty = info.defs.get(at).copied().unwrap_or(OperandType::Off);
            let holds = !class.intersects(kinds) || checker.result_fits(operand, ty);
            assert!(holds, "{operand:?} as result {at} of {opcode:?} on {target}");
        }
        for (at, class) in classes.srcs.iter().enumerate() {
            let holds = !class.intersects(kinds) || checker.source_fits(at, operand, inst.src_type(at));
            assert!(holds, "{operand:?} as source {at} of {opcode:?} on {target}");
        }
    }
}
