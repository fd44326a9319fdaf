//! How rules inspect values: queries and pattern matchers, like LLVM's `PatternMatch`.

use cranelift_entity::EntityRef;
use wavelift_ir::{Op, Type, Value};

use super::Folder;
use crate::facts::Fact;

impl Folder<'_> {
    pub fn ty(&self, value: Value) -> Type {
        self.func[value].ty
    }

    pub fn fact(&self, value: Value) -> Fact {
        self.facts.of(self.func, value)
    }

    /// Whether the definition of a visited value dominates the current block.
    pub fn is_available(&self, value: Value) -> bool {
        self.cfg.dominates(self.table.def_block(value), self.block)
    }

    pub(super) fn is_const(&self, value: Value) -> bool {
        self.func[value].op == Op::Const
    }

    /// Whether `value` has a single use, so that it dies if a rule replaces that user.
    pub(super) fn has_one_use(&self, value: Value) -> bool {
        self.uses.get(value.index()).is_none_or(|&uses| uses <= 1)
    }

    /// The operand of `value`, if it is an `op`.
    pub(super) fn operand(&self, op: Op, value: Value) -> Option<Value> {
        if self.func[value].op == op { Some(self.func.arg(value, 0)) } else { None }
    }

    /// The two operands of `value`, if it is an `op`.
    #[inline(always)]
    pub(super) fn operands(&self, op: Op, value: Value) -> Option<(Value, Value)> {
        if self.func[value].op == op {
            Some((self.func.arg(value, 0), self.func.arg(value, 1)))
        } else {
            None
        }
    }

    /// The two operands of `value`, if it is an `op` whose second is a constant.
    #[inline(always)]
    pub fn const_operands(&self, op: Op, value: Value) -> Option<(Value, i64)> {
        let (a, b) = self.operands(op, value)?;
        Some((a, self.func.as_signed(b)?))
    }

    /// The operand and count of `value`, if it is the shift `op` by a constant less than the width.
    #[inline(always)]
    pub(super) fn shift_operands(&self, op: Op, value: Value) -> Option<(Value, u32)> {
        let (a, count) = self.const_operands(op, value)?;
        (0..self.ty(a).bits().into()).contains(&count).then_some((a, count as u32))
    }

    /// `x`, if `value` has all the bits of `x` flipped.
    pub(super) fn inverted(&self, value: Value) -> Option<Value> {
        let (x, mask) = self.const_operands(Op::Xor, value)?;
        (mask == -1).then_some(x)
    }

    /// `x`, if `value` is `0 - x`.
    pub(super) fn negated(&self, value: Value) -> Option<Value> {
        let (minuend, x) = self.operands(Op::Sub, value)?;
        (self.func.as_const(minuend) == Some(0)).then_some(x)
    }
}
