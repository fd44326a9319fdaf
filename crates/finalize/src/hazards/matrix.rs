//! The wait states after an MFMA. Nothing interlocks with the matrix core, so they grow with its passes.

use wavelift_isa::{Flags, Hazards, Inst, MatrixCore, Opcode, Operand, OperandType, Target};

use super::wait_states::Event;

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

pub(super) fn is_f64(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::VMfmaF64_4x4x4_4bF64 | Opcode::VMfmaF64_16x16x4F64)
}

fn latencies(mfma: Opcode, target: Target) -> Latencies {
    use MatrixCore::*;
    let info = mfma.info();
    let p = info.passes(target) as u8;
    let two_pass_stall = if p == 2 { 2 } else { 0 };
    let has_f32_factors = info.srcs[0] == OperandType::B32 && info.name.ends_with("_f32");
    // Columns as in `Latencies`.
    #[rustfmt::skip]
    let [valu_read, memory_read, overwrite, as_factor, as_same_accumulator, as_overlapping_accumulator, accumulator_overwrite] =
        match (mfma, target.matrix_core) {
            (Opcode::VMfmaF64_4x4x4_4bF64, _)          => [6,     9,     6,     6,     4,              4,     0],
            (Opcode::VMfmaF64_16x16x4F64, Some(Cdna4)) => [19,    18,    11,    19,    0,              17,    0],
            (Opcode::VMfmaF64_16x16x4F64, _)           => [11,    18,    11,    11,    0,              9,     0],
            (_, Some(Cdna1))                           => [p + 2, p + 2, p - 1, 4,     0,              2,     p.saturating_sub(3)],
            (_, Some(Cdna2))                           => [p + 3, p + 3, p + 3, p + 3, 0,              p + 1, p - 1],
            _ if has_f32_factors                       => [p + 2, p + 2, p + 2, p + 2, two_pass_stall, p,     0],
            (_, Some(Cdna3))                           => [p + 3, p + 3, p + 3, p + 3, two_pass_stall, p + 1, p - 1],
            _ if p == 2                                => [5,     5,     5,     5,     two_pass_stall, 4,     1],
            _                                          => [p + 4, p + 4, p + 4, p + 4, 0,              p + 2, p - 1],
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

/// The wait states between the MFMA whose result `event` is, and `inst`.
pub(super) fn after_result(event: &Event, inst: &Inst, target: Target) -> u8 {
    let info = inst.opcode.info();
    let result = event.reg;
    let latencies = latencies(event.opcode, target);
    let [a, b, c, _] = inst.srcs;
    let uses = if info.is(Flags::MFMA) {
        let opcodes_agree = inst.opcode == event.opcode || !target.suffers(Hazards::MIXED_ACCUMULATOR);
        let is_forwarded = c == Operand::Reg(result) && opcodes_agree;
        [
            (a.overlaps(result) || b.overlaps(result), latencies.as_factor),
            (is_forwarded, latencies.as_same_accumulator),
            (!is_forwarded && c.overlaps(result), latencies.as_overlapping_accumulator),
        ]
    } else {
        [
            (info.is_valu() && inst.reads(result), latencies.valu_read),
            (info.is_memory() && inst.reads(result), latencies.memory_read),
            (inst.writes(result), latencies.overwrite),
        ]
    };
    uses.into_iter().map(|(applies, states)| if applies { states } else { 0 }).max().unwrap_or(0)
}

/// The wait states between the MFMA whose accumulator `event` is, and `inst`.
pub(super) fn after_accumulator(event: &Event, inst: &Inst, target: Target) -> u8 {
    let overwrites = !inst.opcode.info().is(Flags::MFMA) && inst.writes(event.reg);
    if overwrites { latencies(event.opcode, target).accumulator_overwrite } else { 0 }
}
