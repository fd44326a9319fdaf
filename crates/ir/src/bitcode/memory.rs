//! Decodes the instructions for memory: addresses, stack slots, loads, stores, atomics and fences.

use super::block::Record;
use super::codes::code;
use super::decoder::Decoder;
use super::operand::Operand;
use super::operators;
use super::outline::too_old;
use crate::error::{Fallible, refuse};
use crate::lower::memory::{StatedAccess, StatedSlot, merged_ordering, scope_named};
use crate::{Flags, Op, Ordering, Promises, Value};

// The flags of an `alloca`. The five bits below them and the three above hold its alignment.
const IN_ALLOCA: u64 = 1 << 5;
const STATES_ITS_TYPE: u64 = 1 << 6;

/// The bit that `elementwise` sets in the operation of an `atomicrmw`.
const ELEMENTWISE: u64 = 1 << 5;

impl Decoder<'_> {
    /// `[flags, type, base, index, ...]`.
    pub fn get_element_ptr(&mut self, record: &mut Record) -> Fallible<Value> {
        let [flag_bits, indexed] = record.array()?;
        let indexed = self.ty(indexed)?;
        let base = self.typed_operand(record)?;
        let mut gep =
            self.lower.start_gep(self.loc, indexed, base, operators::flags(Op::PtrAdd, flag_bits))?;
        while !record.is_done() {
            let index = self.typed_operand(record)?;
            self.lower.add_index(&mut gep, self.loc, index)?;
        }
        Ok(self.lower.finish_gep(gep))
    }

    /// `[type, type of the count, count, flags, address space]`. The count is the plain number of a value.
    pub fn alloca(&mut self, record: &mut Record) -> Fallible<Value> {
        let [ty, count_type, count, flags] = record.array()?;
        if flags & STATES_ITS_TYPE == 0 {
            return too_old(self.loc);
        }
        if flags & IN_ALLOCA != 0 {
            return refuse(self.loc, "`inalloca` is not supported");
        }
        let ty = self.ty(ty)?;
        let count = Operand { number: count as u32, ty: Some(self.ty(count_type)?) };
        let count = Some(self.value(count)?);
        let align = self.alignment((flags & 0x1f) | (flags >> 8 & 7) << 5)?;
        let space = if record.is_done() { self.outline.stack_space } else { record.next()? };
        let space = self.lower.address_space(self.loc, space)?;
        self.lower.alloca(StatedSlot { ty, count, align, space })
    }

    /// `[address, type, alignment, volatile]`.
    pub fn load(&mut self, record: &mut Record) -> Fallible<Value> {
        let address = self.typed_operand(record)?;
        let ty = self.ty(record.next()?)?;
        let access = self.access(record)?;
        self.lower.load(ty, address, access)
    }

    /// `[address, value, alignment, volatile]`.
    pub fn store(&mut self, record: &mut Record) -> Fallible<Value> {
        let address = self.take_typed(record)?;
        let value = self.typed_operand(record)?;
        let address = self.value(address)?;
        let access = self.access(record)?;
        self.lower.store(address, value, access)
    }

    /// `[address, operand, operation, volatile, ordering, scope, alignment]`.
    pub fn atomic_rmw(&mut self, record: &mut Record, promises: Promises) -> Fallible<Value> {
        let address = self.typed_operand(record)?;
        let operand = match record.code {
            code::OLD_ATOMIC_RMW => Operand { number: self.take_number(record)?, ty: None },
            _ => self.take_typed(record)?,
        };
        let operand = self.value(operand)?;
        let [operation, volatile] = record.array()?;
        let op = self.known("atomic operation", operation, operators::atomic(operation & !ELEMENTWISE))?;
        let mut access =
            StatedAccess { flags: volatility(volatile), promises, ..self.atomic_access(record)? };
        access.is_elementwise = operation & ELEMENTWISE != 0;
        access.align = self.alignment(record.next_or_zero())?;
        self.lower.atomic_rmw(op, address, operand, access)
    }

    /// `[address, expected, new, volatile, ordering, scope, ordering on failure, weak, alignment]`.
    pub fn compare_exchange(&mut self, record: &mut Record, promises: Promises) -> Fallible<Value> {
        let address = self.typed_operand(record)?;
        let expected = self.typed_operand(record)?;
        let new = self.operand(record, self.lower.type_of(expected))?;
        let flags = volatility(record.next()?);
        let mut access = StatedAccess { flags, promises, ..self.atomic_access(record)? };
        access.ordering = merged_ordering(access.ordering, self.ordering(record)?);
        let _is_weak = record.next()?;
        access.align = self.alignment(record.next_or_zero())?;
        self.lower.compare_exchange_pair([address, expected, new], access)
    }

    /// `[ordering, scope]`.
    pub fn fence(&mut self, record: &mut Record) -> Fallible<Value> {
        let access = self.atomic_access(record)?;
        self.lower.fence(access)
    }

    /// The end of a load or a store. An atomic one goes on with `[ordering, scope, elementwise]`.
    fn access(&mut self, record: &mut Record) -> Fallible<StatedAccess> {
        let [align, volatile] = record.array()?;
        let mut access = StatedAccess::default();
        if matches!(record.code, code::ATOMIC_LOAD | code::ATOMIC_STORE) {
            access = self.atomic_access(record)?;
            access.is_elementwise = record.next_or_zero() != 0;
        }
        Ok(StatedAccess { flags: volatility(volatile), align: self.alignment(align)?, ..access })
    }

    /// `[ordering, scope]`.
    fn atomic_access(&self, record: &mut Record) -> Fallible<StatedAccess> {
        let ordering = self.ordering(record)?;
        let number = record.next()?;
        let name = usize::try_from(number).ok().and_then(|index| self.outline.scopes.get(index));
        let scope = scope_named(self.loc, self.known("scope", number, name)?)?;
        Ok(StatedAccess { ordering, scope, ..StatedAccess::default() })
    }

    fn ordering(&self, record: &mut Record) -> Fallible<Ordering> {
        let number = record.next()?;
        self.known("ordering", number, operators::ordering(number))
    }
}

fn volatility(operand: u64) -> Flags {
    if operand == 0 { Flags::empty() } else { Flags::VOLATILE }
}
