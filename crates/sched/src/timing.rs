//! The machine model: rough latencies, in issue slots of one wave. Only the order that they lead to matters.
//!
//! LLVM's counterpart is `SISchedule.td`.

use wavelift_isa::{Features, Flags, Format, Hazards, Opcode, OperandType, Target, Unit};
use wavelift_mir::Inst;

use crate::Strategy;

/// How many independent vector instructions it takes to fill a pipeline, or to form two pairs.
const PIPELINE: u32 = 4;

/// How long an instruction occupies the wave, and how long its results take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub issue: u32,
    /// From its issue until an instruction can use its results.
    pub latency: u32,
    pub is_load: bool,
    pub is_matrix: bool,
}

/// The target as one strategy sees it.
#[derive(Clone, Copy)]
pub struct Model {
    pub strategy: Strategy,
    target: Target,
    /// The latency of plain vector arithmetic, and of the kind that has a packed form.
    vector_latency: u32,
    float_latency: u32,
}

impl Model {
    pub fn new(strategy: Strategy, target: Target) -> Self {
        // GCN issues a wave's next instruction only when the last is done. RDNA does not wait.
        let is_pipelined =
            strategy == Strategy::MaxIlp || target.supports(Features::WAVE32) && !target.wave64;
        let vector_latency = if is_pipelined { PIPELINE } else { 1 };
        let float_latency = if target.has(Opcode::VPkFmaF32) { PIPELINE } else { vector_latency };
        Self { strategy, target, vector_latency, float_latency }
    }

    pub fn timing(&self, inst: &Inst) -> Timing {
        use Opcode::*;
        let alu = |latency| Timing { issue: 1, latency, is_load: false, is_matrix: false };
        let matrix = |latency| Timing { is_matrix: true, ..alu(latency) };
        let Some(opcode) = inst.opcode() else { return alu(1) };
        let info = opcode.info();
        let target = self.target;
        let memory =
            |latency| Timing { issue: 4, latency, is_load: !inst.defs().is_empty(), is_matrix: false };
        // These would otherwise have to be waited out with idle instructions.
        let is_not_forwarded = || {
            target.suffers(Hazards::FORWARDING)
                && (info.format == Format::Packed || info.defs.last() == Some(&OperandType::Mask))
        };
        match info.unit {
            Unit::Vmem | Unit::Flat => memory(240),
            Unit::Ds | Unit::Smem => memory(48),
            Unit::Matrix if info.is(Flags::MFMA) => matrix(info.passes(target) + 4),
            Unit::Matrix => matrix(2),
            Unit::Trans if target.suffers(Hazards::TRANS_USE) => alu(7),
            Unit::Trans => alu(self.vector_latency + 1),
            Unit::Valu if matches!(opcode, VFmaF32 | VMulF32 | VAddF32 | VSubF32) => alu(self.float_latency),
            Unit::Valu if is_not_forwarded() => alu(self.vector_latency.max(3)),
            Unit::Valu => alu(self.vector_latency),
            _ => alu(1),
        }
    }

    /// How long the matrix instruction `opcode` keeps the matrix pipe busy.
    pub fn pipe_cycles(&self, opcode: Opcode) -> u32 {
        opcode.info().pipe_cycles(self.target)
    }
}

impl Timing {
    /// This and then `next`, as one.
    pub fn then(self, next: Self) -> Self {
        let latency = self.latency.max(self.issue + next.latency);
        Self {
            issue: self.issue + next.issue,
            latency,
            is_load: self.is_load || next.is_load,
            is_matrix: self.is_matrix || next.is_matrix,
        }
    }

    /// Whether other work could usefully go between the instruction and its users.
    pub fn is_slow(self) -> bool {
        self.latency > 1
    }
}
