//! Selects the instructions that take an address in LDS from M0: loads from memory straight into LDS, and the counters
//! `ds_append` and `ds_consume`.
//!
//! M0 is not allocated. Such an instruction names the value as an ordinary source, and lowering copies it there.

use wavelift_ir::{BufferAccess, GlobalToLds, LdsTransfer, Op, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_mir::program::Note;
use wavelift_mir::{Bank, Order, Word};

use super::Selector;
use super::value::Val;

/// The loads of so many bytes from global memory, and through a buffer descriptor.
pub fn opcodes(bytes: u32) -> [Opcode; 2] {
    match bytes {
        1 => [GlobalLoadLdsU8, BufferLoadLdsU8],
        2 => [GlobalLoadLdsU16, BufferLoadLdsU16],
        4 => [GlobalLoadLdsB32, BufferLoadLdsB32],
        12 => [GlobalLoadLdsB96, BufferLoadLdsB96],
        _ => [GlobalLoadLdsB128, BufferLoadLdsB128],
    }
}

impl Selector<'_> {
    /// Selects `load`, if the target has it in this size.
    pub(super) fn global_load_to_lds(&mut self, load: GlobalToLds) -> Option<Val> {
        let opcode = opcodes(load.bytes)[0];
        if !self.target.has(opcode) {
            return None;
        }
        let (near, far) = self.split_common_offset(opcode, load.transfer);
        let destination = self.lds_base(load.transfer, far);
        let address = self.whole_global_address(load.source, far.into());
        self.emit(opcode, &[], &[&address.index, &destination, &address.base]).mods.offset = near;
        self.describe_transfer(opcode, load.transfer, load.policy);
        Some(Val::NONE)
    }

    pub(super) fn buffer_load_to_lds(&mut self, opcode: Opcode, access: BufferAccess, transfer: LdsTransfer) {
        let (near, far) = self.split_common_offset(opcode, transfer);
        let destination = self.lds_base(transfer, far);
        let offset = self.int32(Op::Add, self.word(access.offset), Word::Const(far as u32));
        let variable = if offset == Word::Const(0) { None } else { Some(offset) };
        self.emit_at_offset(opcode, access, (variable, near), &[], &destination);
        self.describe_transfer(opcode, transfer, access.policy);
    }

    /// The part of the offset that the instruction adds to both addresses, and the part that must be added to each.
    fn split_common_offset(&self, opcode: Opcode, transfer: LdsTransfer) -> (i32, i32) {
        let fits = (0..=*self.target.offsets(opcode).end()).contains(&transfer.offset);
        if fits { (transfer.offset, 0) } else { (0, transfer.offset) }
    }

    /// What M0 must hold.
    fn lds_base(&mut self, transfer: LdsTransfer, displacement: i32) -> Val {
        let destination = self.scalar_source(transfer.destination);
        self.displaced(destination, displacement.into())
    }

    /// The last instruction reads one kind of memory and writes another, so it keeps its order with all accesses.
    fn describe_transfer(&mut self, opcode: Opcode, transfer: LdsTransfer, policy: u32) {
        let cache = self.stated_cache_policy(opcode, policy);
        let inst = self.last();
        inst.mods.cache = cache;
        inst.order = Order::Fence;
        if transfer.is_async {
            inst.note = Note::Async;
        } else if policy & BufferAccess::VOLATILE != 0 {
            inst.note = Note::Volatile;
        }
    }

    /// Adds the number of running lanes to a word of LDS, or subtracts it, and gives them all the old value.
    pub(super) fn count_in_lds(&mut self, opcode: Opcode, pointer: Value) -> Val {
        let address = self.scalar_source(pointer);
        let old = self.fresh(Bank::Vector, 1);
        self.emit(opcode, &[&old], &[&[], &[], &[], &address]).order = Order::Fence;
        self.in_scalar(old)
    }
}
