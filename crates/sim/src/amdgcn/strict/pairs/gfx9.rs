//! The hazards of gfx9, apart from those of its matrix cores.
//!
//! Where the pipeline has no interlock, two dependent instructions need some *wait states*, other instructions
//! or nops, between them. AMD's manuals list these under *Manually Inserted Wait States*.

use wavelift_isa::Opcode::*;
use wavelift_isa::{Flags, Format, Hazards, Operand, Reg, Target, Unit};

use super::{Gap, Rule, always, overwrites_result, reads_result, reads_scalar_result, reads_vector_result};
use crate::amdgcn::WaveFault;
use crate::amdgcn::strict::hazard;
use crate::amdgcn::strict::usage::Usage;

fn valu_writes_scalar(usage: &Usage) -> bool {
    usage.is_valu() && usage.writes_scalar()
}

fn valu_writes_exec(usage: &Usage) -> bool {
    usage.is_valu() && usage.writes_exec()
}

pub fn valu_writes_vector(usage: &Usage) -> bool {
    usage.is_valu() && !usage.is_mfma() && usage.writes_vector()
}

fn is_dot(usage: &Usage) -> bool {
    usage.named("v_dot")
}

fn swaps_lanes(usage: &Usage) -> bool {
    usage.is(&[VPermlane16SwapB32, VPermlane32SwapB32])
}

fn reads_m0_early(usage: &Usage) -> bool {
    // A resolved `s_movrel` is a move with M0 as its fourth source.
    let is_relative_move = usage.is_salu() && usage.inst.srcs[3] == Reg::M0.into();
    is_relative_move
        || usage.is(&[SSendmsg, SSendmsghalt, STtracedata])
        || usage.inst.opcode.info().is(Flags::TO_LDS)
}

/// A buffer store with an SGPR offset reads its data a cycle sooner.
fn store_data_states(store: &Usage, target: Target) -> u32 {
    let has_scalar_offset = store.has_format(Format::Buffer) && matches!(store.inst.srcs[3], Operand::Reg(_));
    1 + u32::from(target.suffers(Hazards::FORWARDING)) - u32::from(has_scalar_offset)
}

pub const RULES: &[Rule] = &[
    Rule {
        name: "valu-sgpr-to-vmem",
        problem: "a memory instruction uses a scalar register too soon after the vector ALU wrote it",
        on: Hazards::WAIT_STATES,
        producer: valu_writes_scalar,
        consumer: |usage| usage.is_vmem() && !usage.reads.is_empty(),
        depends: |producer, consumer| reads_scalar_result(producer, consumer) || producer.writes_exec(),
        gap: Gap::States(5),
    },
    Rule {
        name: "valu-sgpr-to-lane-select",
        problem: "a lane is selected by an SGPR too soon after the vector ALU wrote it",
        on: Hazards::WAIT_STATES,
        producer: valu_writes_scalar,
        consumer: |usage| usage.is(&[VReadlaneB32, VWritelaneB32]),
        depends: |producer, consumer| producer.overwrites(consumer.inst.srcs[1]),
        gap: Gap::States(4),
    },
    Rule {
        name: "valu-vcc-to-div-fmas",
        problem: "v_div_fmas reads VCC too soon after the vector ALU wrote it",
        on: Hazards::WAIT_STATES,
        producer: valu_writes_scalar,
        consumer: |usage| usage.named("v_div_fmas"),
        depends: |producer, consumer| producer.write_set.intersects(&consumer.masks),
        gap: Gap::States(4),
    },
    Rule {
        name: "valu-sgpr-to-valu",
        problem: "the vector ALU reads a scalar register too soon after writing it",
        on: Hazards::FORWARDING,
        producer: valu_writes_scalar,
        consumer: |usage| usage.is_valu() && usage.read_set.scalars() != 0,
        depends: reads_scalar_result,
        gap: Gap::States(2),
    },
    Rule {
        name: "vgpr-to-dpp",
        problem: "DPP reads or keeps a VGPR too soon after it was written",
        on: Hazards::WAIT_STATES,
        producer: valu_writes_vector,
        consumer: Usage::is_dpp,
        depends: |producer, dpp| {
            reads_vector_result(producer, dpp) || dpp.writes_vector() && producer.overwrites(dpp.inst.defs[0])
        },
        gap: Gap::States(2),
    },
    Rule {
        name: "valu-exec-to-dpp",
        problem: "DPP runs too soon after the vector ALU wrote EXEC",
        on: Hazards::WAIT_STATES,
        producer: valu_writes_exec,
        consumer: Usage::is_dpp,
        depends: always,
        gap: Gap::States(5),
    },
    Rule {
        name: "valu-exec-to-lane-access",
        problem: "a lane is read, written or swapped too soon after the vector ALU wrote EXEC",
        on: Hazards::FORWARDING,
        producer: valu_writes_exec,
        consumer: |usage| usage.is(&[VReadlaneB32, VReadfirstlaneB32, VWritelaneB32]) || swaps_lanes(usage),
        depends: always,
        gap: Gap::States(4),
    },
    Rule {
        name: "vgpr-to-readlane",
        problem: "a lane of a VGPR is read too soon after it was written",
        on: Hazards::FORWARDING,
        producer: valu_writes_vector,
        consumer: |usage| usage.is(&[VReadlaneB32, VReadfirstlaneB32]),
        depends: reads_vector_result,
        gap: Gap::States(1),
    },
    Rule {
        name: "vgpr-to-permlane-swap",
        problem: "lanes of a VGPR are swapped too soon after it was written",
        on: Hazards::FORWARDING,
        producer: valu_writes_vector,
        consumer: swaps_lanes,
        depends: reads_vector_result,
        gap: Gap::States(2),
    },
    Rule {
        name: "wide-store-data",
        problem: "the data of a store of over 64 bits is overwritten before the store has read it",
        on: Hazards::WAIT_STATES,
        producer: |usage| {
            let is_store = usage.is_vmem() && usage.is_store() && !usage.has_format(Format::Image);
            is_store && usage.inst.srcs[1].reg().is_some_and(|data| data.count > 2)
        },
        consumer: Usage::is_valu,
        depends: |store, consumer| consumer.overwrites(store.inst.srcs[1]),
        gap: Gap::StatesBy(store_data_states),
    },
    Rule {
        name: "trans-forwarding",
        problem: "a transcendental result is read too soon",
        on: Hazards::FORWARDING,
        producer: |usage| usage.unit == Unit::Trans,
        consumer: |usage| usage.is_valu() && usage.unit != Unit::Trans,
        depends: reads_result,
        gap: Gap::States(1),
    },
    Rule {
        name: "part-register-forwarding",
        problem: "a register is used too soon after part of it was written",
        on: Hazards::FORWARDING,
        producer: Usage::writes_part,
        consumer: Usage::is_valu,
        depends: |producer, consumer| {
            reads_vector_result(producer, consumer) || consumer.overwrites(producer.inst.defs[0])
        },
        gap: Gap::States(1),
    },
    Rule {
        name: "dot-result",
        problem: "the result of a dot product is used too soon",
        on: Hazards::DOT_RESULT,
        producer: is_dot,
        consumer: |usage| usage.is_valu() || usage.is_vmem_or_lds(),
        depends: |dot, consumer| {
            if consumer.inst.opcode == dot.inst.opcode {
                super::multiplies_result(dot, consumer)
            } else {
                reads_result(dot, consumer) || overwrites_result(dot, consumer)
            }
        },
        gap: Gap::States(3),
    },
    Rule {
        name: "setreg",
        problem: "a hardware register is used too soon after s_setreg wrote it",
        on: Hazards::WAIT_STATES,
        producer: |usage| usage.named("s_setreg"),
        consumer: |usage| usage.named("s_setreg") || usage.named("s_getreg"),
        depends: |producer, consumer| (producer.inst.mods.imm ^ consumer.inst.mods.imm) & 63 == 0,
        gap: Gap::States(2),
    },
    Rule {
        name: "salu-m0",
        problem: "M0 is used too soon after the scalar ALU wrote it",
        on: Hazards::WAIT_STATES,
        producer: |usage| usage.is_salu() && usage.overwrites(Reg::M0.into()),
        consumer: reads_m0_early,
        depends: always,
        gap: Gap::States(1),
    },
];

/// Checks for a stale VCCZ. That flag says that VCC is zero, and only a write of the whole of VCC updates it.
#[derive(Default)]
pub struct SplitVcc {
    half_written_at: Option<u64>,
}

impl SplitVcc {
    pub fn observe(&mut self, usage: &Usage) -> Result<(), WaveFault> {
        let written_halves = usage.write_set.scalars() >> Reg::VCC_LO.index & 0b11;
        match (written_halves, self.half_written_at) {
            (0b11, _) => self.half_written_at = None,
            (0b01 | 0b10, _) => self.half_written_at = Some(usage.address),
            (_, Some(write)) if usage.is(&[SCbranchVccz, SCbranchVccnz]) => {
                let problem = "a branch tests VCC after it was written in halves";
                return Err(WaveFault::after(
                    write,
                    hazard("vccz-after-half-write", problem, "put `s_mov_b64 vcc, vcc` first"),
                ));
            }
            _ => {}
        }
        Ok(())
    }
}
