//! The order that a kernel's author asks for, with `llvm.amdgcn.sched.barrier` and `llvm.amdgcn.sched.group.barrier`.
//!
//! Both sort instructions into *kinds*. A *scheduling barrier* says which kinds may cross it, and becomes edges of the
//! dependence graph. Groups are put in order first, by [`groups`], and are then held there by such barriers. LLVM's
//! counterpart is `AMDGPUIGroupLP`.

pub mod groups;

use std::ops::Range;

use wavelift_isa::{Flags, Opcode, Unit};
use wavelift_mir::Inst;

use crate::graph::{Node, NodeId};

/// What a hint can say about an instruction. Scalar loads are of no kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Valu,
    Salu,
    Matrix,
    MemoryRead,
    MemoryWrite,
    LdsRead,
    LdsWrite,
    Trans,
}

/// The bits of a mask that stand for several kinds.
const ANY_ALU: u16 = 0x1;
const ANY_MEMORY: u16 = 0x10;
const ANY_LDS: u16 = 0x80;

impl Kind {
    const ALL: [Self; 8] = {
        use Kind::*;
        [Valu, Salu, Matrix, MemoryRead, MemoryWrite, LdsRead, LdsWrite, Trans]
    };

    /// Its own bit in a mask, and the one that it shares.
    fn bits(self) -> (u16, u16) {
        match self {
            Self::Valu => (0x2, ANY_ALU),
            Self::Salu => (0x4, ANY_ALU),
            Self::Matrix => (0x8, ANY_ALU),
            Self::MemoryRead => (0x20, ANY_MEMORY),
            Self::MemoryWrite => (0x40, ANY_MEMORY),
            Self::LdsRead => (0x100, ANY_LDS),
            Self::LdsWrite => (0x200, ANY_LDS),
            Self::Trans => (0x400, ANY_ALU),
        }
    }

    /// The kinds that `mask` names.
    fn in_mask(mask: u16) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |kind| kind.is_in(mask))
    }

    fn is_in(self, mask: u16) -> bool {
        let (own, shared) = self.bits();
        mask & (own | shared) != 0
    }

    /// The kind of a node, whose instructions are the part `run` of `insts`: that of its last.
    fn of(run: &Range<u32>, insts: &[Inst]) -> Option<Self> {
        let opcode = insts[run.end as usize - 1].opcode().filter(|&opcode| opcode != Opcode::Drain)?;
        let info = opcode.info();
        let writes = info.is(Flags::STORE) && !info.is(Flags::TO_LDS);
        Some(match info.unit {
            Unit::Valu => Self::Valu,
            Unit::Trans => Self::Trans,
            Unit::Matrix => Self::Matrix,
            Unit::Salu | Unit::Control | Unit::Branch => Self::Salu,
            Unit::Vmem | Unit::Flat if writes => Self::MemoryWrite,
            Unit::Vmem | Unit::Flat => Self::MemoryRead,
            Unit::Ds if writes => Self::LdsWrite,
            Unit::Ds => Self::LdsRead,
            Unit::Smem => return None,
        })
    }
}

/// For each kind, the latest scheduling barrier that it may not cross.
#[derive(Default)]
pub struct Barriers([Option<NodeId>; Kind::ALL.len()]);

impl Barriers {
    /// Adds a barrier after the nodes `earlier`, and tells `follow` each of them that it must come after.
    pub fn add_barrier(
        &mut self,
        may_cross: u16,
        earlier: &[Node],
        insts: &[Inst],
        mut follow: impl FnMut(NodeId),
    ) {
        let barrier = earlier.len() as NodeId;
        for kind in Kind::ALL.into_iter().filter(|kind| !kind.is_in(may_cross)) {
            let previous = self.0[kind as usize].replace(barrier);
            let is_held = |&node: &NodeId| Kind::of(&earlier[node as usize].insts, insts) == Some(kind);
            for node in previous.into_iter().chain((previous.unwrap_or(0)..barrier).filter(is_held)) {
                follow(node);
            }
        }
    }

    /// The barrier that a node with the instructions `run` must come after.
    pub fn holding(&self, run: &Range<u32>, insts: &[Inst]) -> Option<NodeId> {
        self.0[Kind::of(run, insts)? as usize]
    }
}
