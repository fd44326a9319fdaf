//! The wait states after an MFMA, a matrix multiply-add of CDNA. LLVM has them in `checkMAIHazards`.
//!
//! An MFMA computes `result = a * b + accumulator` in several passes through the matrix core. Nothing interlocks with
//! that, so the wait states grow with the number of passes.

use wavelift_isa::{Flags, Hazards, Inst, MatrixCore, Opcode, Operand, OperandType, Reg, Target};

/// The wait states between an MFMA and each thing that can be done with its registers.
struct Latencies {
    valu_read: u8,
    memory_read: u8,
    overwrite: u8,
    as_factor: u8,
    as_same_accumulator: u8,
    as_overlapping_accumulator: u8,
    accumulator_overwrite: u8,
}

/// The classes of MFMA that have different latencies, by their factors.
#[derive(Clone, Copy)]
enum Kind {
    /// Doubles, in blocks of 4x4.
    SmallF64,
    /// Doubles, 16x16.
    LargeF64,
    F32,
    /// Anything narrower than f32, which AMD's manuals call XDL.
    Narrow,
}

impl Kind {
    fn of(mfma: Opcode) -> Kind {
        match mfma.info().defs {
            [OperandType::F64] => Kind::SmallF64,
            [OperandType::F64x4] => Kind::LargeF64,
            _ if mfma.info().is(Flags::F32_FACTORS) => Kind::F32,
            _ => Kind::Narrow,
        }
    }
}

fn latencies(mfma: Opcode, core: MatrixCore, target: Target) -> Latencies {
    use Kind::*;
    use MatrixCore::*;
    let p = mfma.info().passes(target) as u8;
    let two_pass_stall = if p == 2 { 2 } else { 0 };
    // Columns as in `Latencies`. Every arm names its cores, so that a new one must be given figures of its own.
    #[rustfmt::skip]
    let [valu_read, memory_read, overwrite, as_factor, as_same_accumulator, as_overlapping_accumulator, accumulator_overwrite] =
        match (Kind::of(mfma), core) {
            (SmallF64, Cdna1 | Cdna2 | Cdna3 | Cdna4) => [6,     9,     6,     6,     4,              4,     0],
            (LargeF64, Cdna1 | Cdna2 | Cdna3)         => [11,    18,    11,    11,    0,              9,     0],
            (LargeF64, Cdna4)                         => [19,    18,    11,    19,    0,              17,    0],
            (F32 | Narrow, Cdna1)                     => [p + 2, p + 2, p - 1, 4,     0,              2,     p.saturating_sub(3)],
            (F32 | Narrow, Cdna2)                     => [p + 3, p + 3, p + 3, p + 3, 0,              p + 1, p - 1],
            (F32, Cdna3 | Cdna4)                      => [p + 2, p + 2, p + 2, p + 2, two_pass_stall, p,     0],
            (Narrow, Cdna3)                           => [p + 3, p + 3, p + 3, p + 3, two_pass_stall, p + 1, p - 1],
            (Narrow, Cdna4) if p == 2                 => [5,     5,     5,     5,     two_pass_stall, 4,     1],
            (Narrow, Cdna4)                           => [p + 4, p + 4, p + 4, p + 4, 0,              p + 2, p - 1],
        };
    Latencies {
        valu_read,
        memory_read,
        overwrite,
        as_factor,
        as_same_accumulator,
        as_overlapping_accumulator,
        accumulator_overwrite,
    }
}

/// The wait states between `mfma`, which writes `result`, and `inst`.
pub(super) fn after_result(mfma: Opcode, result: Reg, inst: &Inst, target: Target) -> u8 {
    let Some(core) = target.matrix_core else { return 0 };
    let info = inst.opcode.info();
    let latencies = latencies(mfma, core, target);
    let mut states = 0;
    if info.is(Flags::MFMA) {
        // Indices and scales are read as early as the factors.
        let [a, b, accumulator, extras @ ..] = inst.srcs;
        if [a, b].iter().chain(&extras).any(|source| source.overlaps(result)) {
            states = latencies.as_factor;
        }
        let opcodes_agree = inst.opcode == mfma || !target.suffers(Hazards::MIXED_ACCUMULATOR);
        if accumulator == Operand::Reg(result) && opcodes_agree {
            states = states.max(latencies.as_same_accumulator);
        } else if accumulator.overlaps(result) {
            states = states.max(latencies.as_overlapping_accumulator);
        }
    } else {
        if info.is_valu() && inst.reads(result) {
            states = latencies.valu_read;
        } else if info.is_memory() && inst.reads(result) {
            states = latencies.memory_read;
        }
        if inst.writes(result) {
            states = states.max(latencies.overwrite);
        }
    }
    states
}

/// The wait states between `mfma`, which reads `accumulator`, and `inst`.
pub(super) fn after_accumulator(mfma: Opcode, accumulator: Reg, inst: &Inst, target: Target) -> u8 {
    let Some(core) = target.matrix_core else { return 0 };
    let overwrites = !inst.opcode.info().is(Flags::MFMA) && inst.writes(accumulator);
    if overwrites { latencies(mfma, core, target).accumulator_overwrite } else { 0 }
}
