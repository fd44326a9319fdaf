//! What an instruction's result would do well to be, given the instructions just before it.
//!
//! Two instructions can become one, later, only if their registers suit each other. And with xnack, a
//! load that overwrites an address of its run of loads costs a nop. All of this is advice.

use wavelift_isa::{Opcode, Target};
use wavelift_mir::{Bank, Function, Inst};

use super::file::RegSet;
use super::parity::may_be_dual;

/// Which registers a result would like.
#[derive(Clone, Copy)]
pub enum Wish {
    /// An odd one if this is even, and the reverse, as the halves of a VOPD pair must have.
    OtherBankThan(usize),
    /// The other one of this one's aligned pair, which packed arithmetic writes together.
    PairWith(usize),
    /// None of these.
    ClearOf(RegSet),
}

impl Wish {
    pub fn is_met_by(&self, base: usize, width: usize) -> bool {
        match *self {
            Wish::OtherBankThan(other) => base % 2 != other % 2,
            Wish::PairWith(other) => base == other ^ 1,
            Wish::ClearOf(ref taken) => !(base..base + width).any(|reg| taken.contains(reg)),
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
    wish: Option<Wish>,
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
            wish: None,
        }
    }

    /// The wish of the current instruction.
    pub fn wish(&self) -> Option<&Wish> {
        self.wish.as_ref()
    }

    fn can_pair(&self, opcode: Opcode) -> bool {
        use Opcode::*;
        let is_float = matches!(opcode, VFmaF32 | VMulF32 | VAddF32 | VSubF32);
        self.packed_floats && is_float || self.dual_issue && may_be_dual(opcode)
    }

    /// Turns to `inst`, whose sources have their registers.
    pub fn start(&mut self, func: &Function, inst: &Inst) {
        self.wish = None;
        let Some(opcode) = inst.opcode() else { return };
        if self.replays && opcode.info().is_vmem() {
            func.regs_in(Bank::Vector, inst.srcs()).for_each(|src| self.run_sources.insert(src.at.into()));
            self.wish = Some(Wish::ClearOf(self.run_sources));
            return;
        }
        self.run_sources = RegSet::default();
        self.wish = match self.single {
            Some((_, reg)) if self.dual_issue && self.can_pair(opcode) => Some(Wish::OtherBankThan(reg)),
            Some((other, reg)) if other == opcode => Some(Wish::PairWith(reg)),
            _ => None,
        };
    }

    /// Leaves `inst`, whose results have their registers.
    pub fn finish(&mut self, func: &Function, inst: &Inst) {
        if let Some(opcode) = inst.opcode().filter(|&opcode| self.can_pair(opcode))
            && let Some(result) = func.regs(inst.def(0)).next().map(|def| usize::from(def.at))
        {
            let is_paired = matches!(self.wish, Some(Wish::PairWith(other)) if result == other ^ 1);
            self.single = (!is_paired).then_some((opcode, result));
        }
    }
}
