//! Selects the hints by which a kernel's author orders its instructions.
//!
//! A scheduling hint becomes a `drain` of no counter, with a note for the scheduler. It keeps pairs from forming across
//! it, and is gone once the waits are in place.

use wavelift_ir::Value;
use wavelift_isa::Opcode::{Drain, SSetprio};
use wavelift_mir::Order;
use wavelift_mir::program::Note;

use super::Selector;
use super::value::Val;

impl Selector<'_> {
    /// The priority is meant for the instructions that follow, so none crosses it.
    pub(super) fn set_priority(&mut self, priority: u16) -> Val {
        self.control(SSetprio, priority);
        self.last().order = Order::Barrier;
        Val::NONE
    }

    /// `llvm.amdgcn.sched.barrier`, which only the kinds of instruction in `mask` may cross.
    pub(super) fn scheduling_barrier(&mut self, mask: u16) -> Val {
        let marker = self.emit(Drain, &[], &[]);
        if mask == 0 {
            marker.order = Order::Barrier;
        } else {
            marker.note = Note::SchedBarrier(mask);
        }
        Val::NONE
    }

    /// `llvm.amdgcn.sched.group.barrier`, whose `args` are a mask of kinds, a size and a sync id.
    pub(super) fn scheduling_group(&mut self, args: &[Value]) -> Val {
        let mask = self.immediate(args[0]) as u16;
        let size = u16::try_from(self.immediate(args[1])).unwrap_or(u16::MAX);
        let sync_id = self.immediate(args[2]);
        self.emit(Drain, &[], &[]).note = Note::SchedGroup { mask, size, sync_id };
        Val::NONE
    }
}
