//! Parses the instructions for memory: addresses, stack slots, loads, stores, atomics and fences.

use super::reader::Reader;
use crate::error::Fallible;
use crate::lower::memory::{StatedAccess, StatedSlot, check_alignment, merged_ordering, scope_named};
use crate::{AddrSpace, Flags, Ordering, Scope, Value, spelling};

impl Reader<'_, '_> {
    /// `[4 x i32], ptr %base, i64 0, i64 %index`.
    pub fn get_element_ptr(&mut self, flags: Flags) -> Fallible<Value> {
        let indexed = self.ty()?;
        self.text.expect(b',')?;
        let loc = self.text.loc();
        let base = self.typed_operand()?;
        let mut gep = self.lower.start_gep(loc, indexed, base, flags)?;
        while self.another_operand() {
            self.text.eat_word("inrange");
            let loc = self.text.loc();
            let index = self.typed_operand()?;
            self.lower.add_index(&mut gep, loc, index)?;
        }
        Ok(self.lower.finish_gep(gep))
    }

    /// `float, i32 16, align 4, addrspace(5)`, of which only the type must be there.
    pub fn alloca(&mut self) -> Fallible<Value> {
        self.text.eat_word("swifterror");
        let mut slot = StatedSlot { ty: self.ty()?, count: None, align: None, space: AddrSpace::GENERIC };
        while self.another_operand() {
            if self.text.eat_word("align") {
                slot.align = Some(self.alignment()?);
            } else if self.text.at_word("addrspace") {
                slot.space = self.address_space()?;
            } else {
                slot.count = Some(self.typed_operand()?);
            }
        }
        self.lower.alloca(slot)
    }

    /// `atomic volatile i32, ptr %p syncscope("agent") acquire, align 4`.
    pub fn load(&mut self) -> Fallible<Value> {
        let is_atomic = self.text.eat_word("atomic");
        let flags = self.volatility();
        let is_elementwise = is_atomic && self.text.eat_word("elementwise");
        let ty = self.ty()?;
        let address = self.next_operand()?;
        let access = if is_atomic { self.atomic_access(flags)? } else { self.plain_access(flags)? };
        self.lower.load(ty, address, StatedAccess { is_elementwise, ..access })
    }

    /// `atomic volatile i32 %a, ptr %p syncscope("agent") release, align 4`.
    pub fn store(&mut self) -> Fallible<Value> {
        let is_atomic = self.text.eat_word("atomic");
        let flags = self.volatility();
        let is_elementwise = is_atomic && self.text.eat_word("elementwise");
        let value = self.typed_operand()?;
        let address = self.next_operand()?;
        let access = if is_atomic { self.atomic_access(flags)? } else { self.plain_access(flags)? };
        self.lower.store(address, value, StatedAccess { is_elementwise, ..access })
    }

    /// `volatile add ptr %p, i32 %a monotonic, align 4`, and its metadata.
    pub fn atomic_rmw(&mut self) -> Fallible<Value> {
        let flags = self.volatility();
        let is_elementwise = self.text.eat_word("elementwise");
        let op = self.text.keyword("an atomic operation such as `add`", spelling::atomic_op::parse)?;
        let address = self.typed_operand()?;
        let operand = self.next_operand()?;
        let mut access = self.atomic_access(flags)?;
        access.promises = self.attachments()?.promises;
        self.lower.atomic_rmw(op, address, operand, StatedAccess { is_elementwise, ..access })
    }

    /// `weak volatile ptr %p, i32 %expected, i32 %new acq_rel monotonic, align 4`, and its metadata.
    pub fn compare_exchange(&mut self) -> Fallible<([Value; 3], StatedAccess)> {
        self.text.eat_word("weak");
        let flags = self.volatility();
        let args = [self.typed_operand()?, self.next_operand()?, self.next_operand()?];
        let mut access = self.atomic_access(flags)?;
        access.promises = self.attachments()?.promises;
        Ok((args, access))
    }

    /// `syncscope("workgroup") release`.
    pub fn fence(&mut self) -> Fallible<Value> {
        let access = self.atomic_access(Flags::empty())?;
        self.lower.fence(access)
    }

    fn volatility(&mut self) -> Flags {
        if self.text.eat_word("volatile") { Flags::VOLATILE } else { Flags::empty() }
    }

    /// What follows the operands of an ordinary access: its alignment, or nothing.
    fn plain_access(&mut self, flags: Flags) -> Fallible<StatedAccess> {
        let mut access = StatedAccess { flags, ..StatedAccess::default() };
        if self.another_operand() {
            self.text.expect_word("align")?;
            access.align = Some(self.alignment()?);
        }
        Ok(access)
    }

    /// What follows the operands of an atomic access: its scope, its orderings and its alignment.
    fn atomic_access(&mut self, flags: Flags) -> Fallible<StatedAccess> {
        let scope = self.scope()?;
        let ordering = self.ordering()?;
        Ok(StatedAccess { scope, ordering, ..self.plain_access(flags)? })
    }

    fn scope(&mut self) -> Fallible<Scope> {
        if !self.text.eat_word("syncscope") {
            return Ok(Scope::System);
        }
        self.text.expect(b'(')?;
        let loc = self.text.loc();
        let name = self.text.string()?;
        self.text.expect(b')')?;
        scope_named(loc, name)
    }

    /// One ordering, or the two of a `cmpxchg`.
    fn ordering(&mut self) -> Fallible<Ordering> {
        let success = self.text.keyword("an ordering such as `monotonic`", spelling::ordering::parse)?;
        let Some(failure) = spelling::ordering::parse(self.text.peek_word()) else { return Ok(success) };
        self.text.word();
        Ok(merged_ordering(success, failure))
    }

    /// The number behind `align`, which may stand in parentheses.
    pub fn alignment(&mut self) -> Fallible<u64> {
        let is_enclosed = self.text.eat(b'(');
        let loc = self.text.loc();
        let align = self.text.number()?;
        check_alignment(loc, align)?;
        if is_enclosed {
            self.text.expect(b')')?;
        }
        Ok(align)
    }
}
