//! The hazards of RDNA, which is gfx10 and later.
//!
//! These pipelines have interlocks, and the hazards are the gaps in them. Nops cure few of those. Most need a
//! certain instruction in between, often `s_waitcnt_depctr`.

use std::collections::VecDeque;
use std::rc::Rc;

use wavelift_isa::Opcode::*;
use wavelift_isa::{Encoding, File, Flags, Format, Hazards, Reg, Unit};

use super::{Between, Gap, Rule, always, multiplies_result, reads_vector_result};
use crate::amdgcn::WaveFault;
use crate::amdgcn::execute::DEALLOC_VGPRS;
use crate::amdgcn::strict::counters::Counter;
use crate::amdgcn::strict::hazard;
use crate::amdgcn::strict::usage::{Dependency, Usage};

/// The one rule that needs a third instruction, a branch, between its two.
pub const LDS_BRANCH_VMEM: &str = "lds-branch-vmem";

/// Whether `usage` waits until nothing is left on `counter`.
fn empties(usage: &Usage, counter: Counter) -> bool {
    usage.counters.waits.contains(&(counter, 0))
}

/// The consumer writes a scalar register that the producer reads.
fn overwrites_scalar_source(producer: &Usage, consumer: &Usage) -> bool {
    producer.read_set.scalars() & consumer.write_set.scalars() != 0
}

/// The producer writes one half of a register, and the consumer names only the other.
fn reads_only_other_half(producer: &Usage, consumer: &Usage) -> bool {
    let result = &producer.inst;
    let reader = &consumer.inst;
    let mut readings = (0..reader.srcs.len()).filter(|&n| producer.overwrites(reader.srcs[n])).peekable();
    let is_other_half = |n: usize| {
        reader.src_type(n).is_16_bit() && reader.mods.op_sel >> n & 1 != result.mods.op_sel >> 3 & 1
    };
    result.opcode.info().defs[0].is_16_bit() && readings.peek().is_some() && readings.all(is_other_half)
}

/// LLVM lets the `saveexec` family follow a memory instruction unguarded, so only a named EXEC counts.
fn names_exec_as_result(usage: &Usage) -> bool {
    usage.inst.defs[0].overlaps(Reg { count: 2, ..Reg::EXEC_LO })
}

/// A global, scratch or buffer instruction, as opposed to a flat one.
fn is_segment_vmem(usage: &Usage) -> bool {
    usage.unit == Unit::Vmem
}

/// A wait for stores ends the hazard. So does another access, which becomes the producer in its turn.
fn orders_lds_and_vmem(usage: &Usage, _: &Between) -> bool {
    empties(usage, Counter::Store) || usage.unit == Unit::Ds || is_segment_vmem(usage)
}

const LDS_THEN_VMEM: Rule = Rule {
    name: LDS_BRANCH_VMEM,
    problem: "LDS and vector memory instructions may pass each other across a branch",
    on: Hazards::LDS_BRANCH_VMEM,
    producer: |usage| usage.unit == Unit::Ds,
    consumer: is_segment_vmem,
    depends: always,
    gap: Gap::Until { cure: "`s_waitcnt_vscnt null, 0`", closed: orders_lds_and_vmem },
};

pub const RULES: &[Rule] = &[
    Rule {
        name: "vmem-to-scalar-write",
        problem: "a scalar register is overwritten before a memory instruction has read it",
        on: Hazards::VMEM_TO_SCALAR_WRITE,
        producer: Usage::is_vmem_or_lds,
        consumer: |usage| (usage.is_salu() || usage.unit == Unit::Smem) && usage.writes_scalar(),
        depends: |access, consumer| {
            overwrites_scalar_source(access, consumer)
                || names_exec_as_result(consumer) && !access.reads.is_empty()
        },
        gap: Gap::Until {
            cure: "`s_waitcnt_depctr depctr_vm_vsrc(0)` or any VALU instruction",
            closed: |usage, _| {
                usage.is_valu()
                    || usage.drains(Dependency::VmVsrc)
                    || usage.is(&[SWaitcnt]) && usage.inst.mods.imm == 0
            },
        },
    },
    Rule {
        name: "smem-to-vector-write",
        problem: "the vector ALU overwrites an SGPR before a scalar load has read it",
        on: Hazards::SMEM_TO_VECTOR_WRITE,
        producer: |usage| usage.unit == Unit::Smem,
        consumer: |usage| usage.is_valu() && usage.writes_scalar(),
        depends: overwrites_scalar_source,
        gap: Gap::Until {
            cure: "`s_mov_b32 null, 0`",
            closed: |usage, _| {
                empties(usage, Counter::Lds)
                    || usage.is_salu() && !usage.has_format(Format::Sopp) && !usage.is(&[SWaitcntVscnt])
            },
        },
    },
    Rule {
        name: "exec-write-after-read",
        problem: "the vector ALU overwrites EXEC before a scalar instruction has read it",
        on: Hazards::EXEC_WRITE_AFTER_READ,
        producer: |usage| !usage.is_valu() && usage.read_set.scalars() >> Reg::EXEC_LO.index != 0,
        consumer: |usage| usage.is_valu() && usage.writes_exec(),
        depends: always,
        gap: Gap::Until {
            cure: "`s_waitcnt_depctr depctr_sa_sdst(0)`",
            closed: |usage, _| usage.drains(Dependency::SaSdst) || usage.is_valu() && usage.writes_scalar(),
        },
    },
    LDS_THEN_VMEM,
    Rule { producer: is_segment_vmem, consumer: |usage| usage.unit == Unit::Ds, ..LDS_THEN_VMEM },
    Rule {
        name: "atomic-to-denorm-mode",
        problem: "a change of the denormal mode may reach a floating-point atomic before it",
        on: Hazards::ATOMIC_TO_DENORM_MODE,
        producer: |usage| {
            usage.is_vmem()
                && usage.inst.opcode.info().is(Flags::ATOMIC)
                && usage.inst.opcode.info().name.contains("_f")
        },
        consumer: |usage| usage.is(&[SDenormMode]),
        depends: always,
        gap: Gap::Until {
            cure: "`s_nop 2`",
            closed: |usage, between| {
                between.wait_states >= 3 || usage.is_valu() || usage.is(&[SWaitcnt, SWaitcntVscnt, SWaitIdle])
            },
        },
    },
    Rule {
        name: "cmpx-to-permlane",
        problem: "v_permlane may miss the EXEC that v_cmpx has just written",
        on: Hazards::CMPX_TO_PERMLANE,
        producer: |usage| usage.named("v_cmpx"),
        consumer: |usage| usage.named("v_permlane"),
        depends: always,
        gap: Gap::Until {
            cure: "a VALU instruction other than `v_nop`",
            closed: |usage, _| usage.is_valu() && !usage.is(&[VNop]),
        },
    },
    Rule {
        name: "trans-use",
        problem: "a transcendental result is read before it is complete",
        on: Hazards::TRANS_USE,
        producer: |usage| usage.unit == Unit::Trans,
        consumer: Usage::is_valu,
        depends: |trans, consumer| {
            reads_vector_result(trans, consumer) && !reads_only_other_half(trans, consumer)
        },
        gap: Gap::Until {
            cure: "`s_waitcnt_depctr depctr_va_vdst(0)`",
            closed: |usage, between| between.valu > 5 || between.transcendental > 1 || drains_valu(usage),
        },
    },
    Rule {
        name: "wmma-result",
        problem: "the result of a WMMA is the A or B of the very next one",
        on: Hazards::WMMA_RESULT,
        producer: |usage| usage.unit == Unit::Matrix,
        consumer: |usage| usage.unit == Unit::Matrix,
        depends: multiplies_result,
        gap: Gap::Until { cure: "`v_nop`", closed: |usage, _| usage.is_valu() },
    },
    Rule {
        name: "dealloc-vgprs",
        problem: "the VGPRs are released right after another instruction",
        on: Hazards::TRANS_USE,
        producer: |usage| !usage.is(&[SNop]),
        consumer: |usage| usage.is(&[SSendmsg]) && usage.inst.mods.imm == DEALLOC_VGPRS,
        depends: always,
        gap: Gap::States(1),
    },
    Rule {
        name: "vopd-after-dpp",
        problem: "a pair reads the result of DPP too soon",
        on: Hazards::VOPD_AFTER_DPP,
        producer: Usage::is_dpp,
        consumer: |usage| usage.inst.encoding == Encoding::DualX,
        depends: reads_vector_result,
        gap: Gap::States(26),
    },
];

/// Whether every earlier result of the vector ALU is in its register afterwards.
fn drains_valu(usage: &Usage) -> bool {
    usage.is_vmem_or_lds() || usage.drains(Dependency::VaVdst)
}

/// In wave64 on gfx11, an instruction must not read one fresh result from before a write of EXEC and one from
/// after it.
#[derive(Default)]
pub struct PartialForwarding {
    /// The latest VALU instructions, newest first.
    recent: VecDeque<Writer>,
    exec_writes: u64,
}

struct Writer {
    usage: Rc<Usage>,
    /// How many writes of EXEC came before it.
    exec_writes: u64,
}

impl PartialForwarding {
    /// The most VALU instructions between the two results, and between the second and its reader.
    const BETWEEN: usize = 2;
    const AFTER: usize = 4;

    pub fn observe(&mut self, usage: &Rc<Usage>) -> Result<(), WaveFault> {
        if drains_valu(usage) {
            self.recent.clear();
        } else if usage.is_valu() {
            self.check(usage)?;
            self.recent.push_front(Writer { usage: usage.clone(), exec_writes: self.exec_writes });
            self.recent.truncate(Self::BETWEEN + Self::AFTER + 2);
        } else if usage.writes_exec() {
            self.exec_writes += 1;
        }
        Ok(())
    }

    fn check(&self, reader: &Usage) -> Result<(), WaveFault> {
        let precedes_exec_write = |writer: &Writer| writer.exec_writes != self.exec_writes;
        if !self.recent.back().is_some_and(precedes_exec_write) {
            return Ok(());
        }
        // For each source with a recent writer, how many VALU instructions ago that ran.
        let mut ages = Vec::new();
        for &reg in reader.reads.iter().filter(|reg| reg.file != File::Scalar) {
            ages.extend(self.recent.iter().position(|writer| writer.usage.overwrites(reg.into())));
        }
        for &newer in &ages {
            for &older in &ages {
                let is_close = newer <= Self::AFTER && newer < older && older - newer - 1 <= Self::BETWEEN;
                if is_close
                    && !precedes_exec_write(&self.recent[newer])
                    && precedes_exec_write(&self.recent[older])
                {
                    let problem = "results from before and after a write of EXEC are read together too soon";
                    let cure = "put `s_waitcnt_depctr depctr_va_vdst(0)` first";
                    let fault = hazard("partial-forwarding", problem, cure);
                    return Err(WaveFault::after(self.recent[older].usage.address, fault));
                }
            }
        }
        Ok(())
    }
}
