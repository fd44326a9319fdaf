//! A rough model of time, in issue slots of one wave. Only the order that it leads to matters.

use wavelift_isa::{Flags, Hazards, OperandType, Target, Unit};
use wavelift_mir::Inst;

/// How long an instruction occupies the wave, and how long its results take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub issue: u32,
    /// From its issue until an instruction can use its results.
    pub latency: u32,
    pub is_load: bool,
}

impl Timing {
    #[inline]
    pub fn of(inst: &Inst, target: Target) -> Self {
        let alu = |latency| Self { issue: 1, latency, is_load: false };
        let Some(info) = inst.opcode().map(|opcode| opcode.info()) else { return alu(1) };
        let memory = |latency| Self { issue: 4, latency, is_load: !inst.defs().is_empty() };
        match info.unit {
            Unit::Vmem | Unit::Flat => memory(240),
            Unit::Ds | Unit::Smem => memory(48),
            Unit::Matrix if info.is(Flags::MFMA) => alu(info.passes(target) + 4),
            Unit::Matrix => alu(2),
            // These would otherwise have to be waited out with idle instructions.
            Unit::Trans if target.suffers(Hazards::TRANS_USE) => alu(7),
            Unit::Trans => alu(2),
            Unit::Valu
                if target.suffers(Hazards::FORWARDING) && info.defs.last() == Some(&OperandType::Mask) =>
            {
                alu(3)
            }
            _ => alu(1),
        }
    }

    /// This and then `next`, as one.
    #[inline]
    pub fn then(self, next: Self) -> Self {
        let latency = self.latency.max(self.issue + next.latency);
        Self { issue: self.issue + next.issue, latency, is_load: self.is_load || next.is_load }
    }

    /// Whether other work could usefully go between the instruction and its users.
    pub fn is_slow(self) -> bool {
        self.latency > 1
    }
}
