//! The hazards of CDNA's matrix cores, which have no interlocks at all.
//!
//! An MFMA computes `D = A × B + C` in some number of *passes*. A and B are its *factors*, and C its
//! *accumulator*. The wait states that must follow it depend on its passes, on the processor, and on how the
//! next instruction uses its registers.

use wavelift_isa::MatrixCore::{Cdna1, Cdna2, Cdna3, Cdna4};
use wavelift_isa::Opcode::*;
use wavelift_isa::{Hazards, Target};

use super::gfx9::valu_writes_vector;
use super::{Gap, Rule, always, multiplies_result, overwrites_result, reads_result, reads_vector_result};
use crate::amdgcn::strict::usage::Usage;

/// The wait states after one MFMA, by what comes next.
struct Latency {
    valu_read: u32,
    memory_read: u32,
    overwrite: u32,
    as_factor: u32,
    as_same_accumulator: u32,
    as_overlapping_accumulator: u32,
    accumulator_overwrite: u32,
}

fn latency(mfma: &Usage, target: Target) -> Latency {
    // The manuals give the wait states by the number of passes.
    let p = mfma.passes;
    let usual = |result: u32, as_overlapping_accumulator: u32, accumulator_overwrite: u32| Latency {
        valu_read: result,
        memory_read: result,
        overwrite: result,
        as_factor: result,
        as_same_accumulator: if p == 2 && target.matrix_core >= Some(Cdna3) { 2 } else { 0 },
        as_overlapping_accumulator,
        accumulator_overwrite,
    };
    let has_f32_inputs = mfma.inst.opcode.info().name.ends_with("_f32");
    match target.matrix_core {
        _ if mfma.named("v_mfma_f64_4x4") => {
            Latency { memory_read: 9, as_same_accumulator: 4, ..usual(6, 4, 0) }
        }
        Some(Cdna4) if mfma.named("v_mfma_f64") => {
            Latency { memory_read: 18, overwrite: 11, ..usual(19, 17, 0) }
        }
        _ if mfma.named("v_mfma_f64") => Latency { memory_read: 18, ..usual(11, 9, 0) },
        Some(Cdna1) => Latency { overwrite: p - 1, as_factor: 4, ..usual(p + 2, 2, p.saturating_sub(3)) },
        Some(Cdna2) => usual(p + 3, p, p - 1),
        _ if has_f32_inputs => usual(p + 2, p, 0),
        Some(Cdna4) => usual(if p == 2 { 5 } else { p + 4 }, p + 2, p - 1),
        _ => usual(p + 3, p + 1, p - 1),
    }
}

fn is_other_valu(usage: &Usage) -> bool {
    usage.is_valu() && !usage.is_mfma()
}

fn writes_vector_registers(usage: &Usage) -> bool {
    !usage.is_mfma() && usage.writes_vector()
}

fn has_same_accumulator(producer: &Usage, consumer: &Usage) -> bool {
    producer.inst.defs[0] == consumer.inst.srcs[2]
}

fn on_gfx908<const STATES: u32>(_: &Usage, target: Target) -> u32 {
    if target.matrix_core == Some(Cdna1) { STATES } else { 0 }
}

/// What most rows have in common.
const AFTER_MFMA: Rule = Rule {
    name: "mfma-result-read",
    problem: "the result of an MFMA is read before it is complete",
    on: Hazards::WAIT_STATES,
    producer: Usage::is_mfma,
    consumer: is_other_valu,
    depends: reads_result,
    gap: Gap::StatesBy(|mfma, target| latency(mfma, target).valu_read),
};

const ACCVGPR_MOVE: Rule = Rule {
    name: "accvgpr-move",
    problem: "a value is used too soon on its way into or out of an AGPR",
    on: Hazards::WAIT_STATES,
    producer: |usage| usage.is(&[VAccvgprWriteB32]),
    consumer: |usage| usage.is(&[VAccvgprReadB32]),
    depends: reads_vector_result,
    gap: Gap::StatesBy(on_gfx908::<3>),
};

pub const RULES: &[Rule] = &[
    AFTER_MFMA,
    Rule {
        consumer: Usage::is_vmem_or_lds,
        gap: Gap::StatesBy(|mfma, target| latency(mfma, target).memory_read),
        ..AFTER_MFMA
    },
    Rule {
        name: "mfma-result-overwritten",
        problem: "the result of an MFMA is overwritten before it is complete",
        consumer: writes_vector_registers,
        depends: overwrites_result,
        gap: Gap::StatesBy(|mfma, target| latency(mfma, target).overwrite),
        ..AFTER_MFMA
    },
    Rule {
        name: "mfma-result-as-factor",
        problem: "the result of an MFMA is the A or B of another before it is complete",
        consumer: Usage::is_mfma,
        depends: multiplies_result,
        gap: Gap::StatesBy(|mfma, target| latency(mfma, target).as_factor),
        ..AFTER_MFMA
    },
    Rule {
        name: "mfma-result-as-accumulator",
        problem: "the result of a short MFMA is the C of another too soon",
        consumer: Usage::is_mfma,
        depends: has_same_accumulator,
        gap: Gap::StatesBy(|mfma, target| latency(mfma, target).as_same_accumulator),
        ..AFTER_MFMA
    },
    Rule {
        name: "mfma-mixed-accumulator",
        problem: "the result of an MFMA is the C of one with another opcode before it is complete",
        on: Hazards::MIXED_ACCUMULATOR,
        consumer: Usage::is_mfma,
        depends: |producer, consumer| {
            has_same_accumulator(producer, consumer) && producer.inst.opcode != consumer.inst.opcode
        },
        gap: Gap::StatesBy(|mfma, target| latency(mfma, target).as_overlapping_accumulator),
        ..AFTER_MFMA
    },
    Rule {
        name: "mfma-result-overlaps-accumulator",
        problem: "the result of an MFMA is part of the C of another before it is complete",
        consumer: Usage::is_mfma,
        depends: |producer, consumer| {
            producer.overwrites(consumer.inst.srcs[2]) && !has_same_accumulator(producer, consumer)
        },
        gap: Gap::StatesBy(|mfma, target| latency(mfma, target).as_overlapping_accumulator),
        ..AFTER_MFMA
    },
    Rule {
        name: "mfma-accumulator-overwritten",
        problem: "the C of an MFMA is overwritten before it has been read",
        consumer: writes_vector_registers,
        depends: |mfma, consumer| consumer.overwrites(mfma.inst.srcs[2]),
        gap: Gap::StatesBy(|mfma, target| latency(mfma, target).accumulator_overwrite),
        ..AFTER_MFMA
    },
    Rule {
        name: "mfma-f64-to-fma",
        problem: "a double-precision FMA runs too soon after a double-precision MFMA",
        producer: |usage| usage.named("v_mfma_f64"),
        consumer: |usage| usage.is(&[VFmaF64, VFmacF64]),
        depends: always,
        gap: Gap::States(2),
        ..AFTER_MFMA
    },
    Rule {
        name: "valu-to-mfma",
        problem: "an MFMA reads a register too soon after the vector ALU wrote it",
        on: Hazards::WAIT_STATES,
        producer: valu_writes_vector,
        consumer: Usage::is_mfma,
        depends: reads_vector_result,
        gap: Gap::StatesBy(|usage, target| {
            if usage.is(&[VAccvgprWriteB32]) && target.matrix_core == Some(Cdna1) { 1 } else { 2 }
        }),
    },
    Rule {
        name: "valu-exec-to-mfma",
        problem: "an MFMA runs too soon after the vector ALU wrote EXEC",
        on: Hazards::WAIT_STATES,
        producer: |usage| usage.is_valu() && usage.writes_exec(),
        consumer: Usage::is_mfma,
        depends: always,
        gap: Gap::States(4),
    },
    ACCVGPR_MOVE,
    Rule { consumer: Usage::is_mfma, depends: multiplies_result, ..ACCVGPR_MOVE },
    Rule {
        producer: valu_writes_vector,
        consumer: |usage| usage.is(&[VAccvgprWriteB32]),
        gap: Gap::StatesBy(on_gfx908::<2>),
        ..ACCVGPR_MOVE
    },
    Rule {
        producer: |usage| usage.is(&[VAccvgprReadB32]),
        consumer: Usage::is_vmem_or_lds,
        gap: Gap::StatesBy(on_gfx908::<2>),
        ..ACCVGPR_MOVE
    },
];
