//! Register hints from the instructions just before the current one.
//!
//! The `pair` pass can later join two instructions only if their registers suit each other. And with xnack, which
//! replays loads after a page fault, a load that overwrites an address of its clause costs a nop.

use wavelift_isa::{Opcode, Target};
use wavelift_mir::{Bank, Function, Inst};

use super::parity::may_be_dual;
use wavelift_mir::RegSet;

/// Which registers a result would like.
#[derive(Clone, Copy)]
pub enum Preference {
    /// An odd one if this is even, and the reverse, as the halves of a VOPD pair must have.
    OtherBankThan(usize),
    /// The other one of this one's aligned pair, which packed arithmetic writes together.
    PairWith(usize),
    /// None of these.
    ClearOf(RegSet),
}

impl Preference {
    pub fn is_met_by(&self, base: usize, width: usize) -> bool {
        match *self {
            Preference::OtherBankThan(other) => base % 2 != other % 2,
            Preference::PairWith(other) => base == other ^ 1,
            Preference::ClearOf(ref taken) => !(base..base + width).any(|reg| taken.contains(reg)),
        }
    }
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
    preference: Option<Preference>,
}

impl Neighbours {
    pub fn new(bank: Bank, target: Target) -> Self {
        let is_vector = bank == Bank::Vector;
        Self {
            dual_issue: is_vector && target.has_dual_issue(),
            packed_floats: is_vector && target.has(Opcode::VPkFmaF32),
            replays: is_vector && target.xnack.may_be_on(),
            single: None,
            run_sources: RegSet::default(),
            preference: None,
        }
    }

    /// The preference of the current instruction.
    pub fn preference(&self) -> Option<&Preference> {
        self.preference.as_ref()
    }

    fn can_pair(&self, opcode: Opcode) -> bool {
        use Opcode::*;
        let is_float = matches!(opcode, VFmaF32 | VMulF32 | VAddF32 | VSubF32);
        self.packed_floats && is_float || self.dual_issue && may_be_dual(opcode)
    }

    /// Works out the preference of `inst`, whose sources have their registers.
    pub fn start(&mut self, func: &Function, inst: &Inst) {
        self.preference = None;
        let Some(opcode) = inst.opcode() else { return };
        if self.replays && opcode.info().is_vmem() {
            self.run_sources.extend(func.regs_in(Bank::Vector, inst.srcs()).map(|src| usize::from(src.at)));
            self.preference = Some(Preference::ClearOf(self.run_sources));
            return;
        }
        self.run_sources = RegSet::default();
        self.preference = match self.single {
            Some((_, reg)) if self.dual_issue && self.can_pair(opcode) => {
                Some(Preference::OtherBankThan(reg))
            }
            Some((other, reg)) if other == opcode => Some(Preference::PairWith(reg)),
            _ => None,
        };
    }

    /// Remembers `inst`, whose results have their registers.
    pub fn finish(&mut self, func: &Function, inst: &Inst) {
        if let Some(opcode) = inst.opcode().filter(|&opcode| self.can_pair(opcode))
            && let Some(result) = func.regs(inst.def(0)).next().map(|def| usize::from(def.at))
        {
            let is_paired =
                matches!(self.preference, Some(Preference::PairWith(other)) if result == other ^ 1);
            self.single = if is_paired { None } else { Some((opcode, result)) };
        }
    }
}
