//! Register hints from the instructions just before the current one.
//!
//! The `pair` pass can later join two instructions only if their registers suit each other. And with xnack, which
//! replays loads after a page fault, a load that overwrites an address of its clause costs a nop.

use wavelift_isa::{Opcode, Target};
use wavelift_mir::{Bank, Function, Inst, RegSet};

use super::parity::may_be_dual;

/// Which registers a result would like.
#[derive(Clone, Copy)]
pub enum Preference {
    /// An odd one if this is even, and the reverse, as the halves of a VOPD pair must have.
    OtherBankThan(usize),
    /// The other one of this one's aligned pair, which packed arithmetic writes together.
    PairWith(usize),
    /// None that the current run of memory instructions has read.
    ClearOfRun,
}

/// Follows the instructions that name a vector register.
pub struct Neighbours {
    dual_issue: bool,
    packed_floats: bool,
    replays: bool,
    /// The last instruction that could be half of a pair and has no partner yet, and its result.
    single: Option<(Opcode, usize)>,
    /// What the current run of memory instructions has read.
    run_sources: RegSet,
    /// The opcode of the current instruction, if that could be half of a pair.
    half: Option<Opcode>,
    /// The preference of the current instruction.
    pub preference: Option<Preference>,
}

impl Neighbours {
    pub fn new(target: Target) -> Self {
        Self {
            dual_issue: target.has_dual_issue(),
            packed_floats: target.has(Opcode::VPkFmaF32),
            replays: target.xnack.may_be_on(),
            single: None,
            run_sources: RegSet::default(),
            half: None,
            preference: None,
        }
    }

    /// Whether a result of this width would have what it prefers from `base` on.
    pub fn is_met_by(&self, preference: Preference, base: usize, width: usize) -> bool {
        match preference {
            Preference::OtherBankThan(other) => base % 2 != other % 2,
            Preference::PairWith(other) => base == other ^ 1,
            Preference::ClearOfRun => !(base..base + width).any(|reg| self.run_sources.contains(reg)),
        }
    }

    fn can_pair(&self, opcode: Opcode) -> bool {
        use Opcode::*;
        self.packed_floats && matches!(opcode, VFmaF32 | VMulF32 | VAddF32 | VSubF32)
            || self.dual_issue && may_be_dual(opcode)
    }

    /// Works out the preference of `inst`, whose sources have their registers.
    pub fn start(&mut self, func: &Function, inst: &Inst) {
        self.half = inst.opcode().filter(|&opcode| self.can_pair(opcode));
        self.preference = match self.half.zip(self.single) {
            Some((_, (_, reg))) if self.dual_issue => Some(Preference::OtherBankThan(reg)),
            Some((own, (other, reg))) if own == other => Some(Preference::PairWith(reg)),
            _ => None,
        };
        if self.replays
            && let Some(opcode) = inst.opcode()
        {
            if opcode.info().is_vmem() {
                self.run_sources
                    .extend(func.regs_in(Bank::Vector, inst.srcs()).map(|src| usize::from(src.at)));
                self.preference = Some(Preference::ClearOfRun);
            } else {
                self.run_sources = RegSet::default();
            }
        }
    }

    /// Remembers `inst`, whose results have their registers.
    pub fn finish(&mut self, func: &Function, inst: &Inst) {
        if let Some(opcode) = self.half
            && let Some(result) = func.regs(inst.def(0)).next().map(|def| usize::from(def.at))
        {
            let is_paired =
                matches!(self.preference, Some(Preference::PairWith(other)) if result == other ^ 1);
            self.single = if is_paired { None } else { Some((opcode, result)) };
        }
    }
}
