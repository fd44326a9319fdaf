//! What the rules look at values with, and build new ones with.

use cranelift_entity::EntityRef;
use wavelift_ir::{Block, Flags, Inst, Op, Type, Value};

use super::Folder;
use crate::facts::Fact;

/// Building.
impl Folder<'_> {
    pub fn emit(&mut self, inst: Inst, args: &[Value]) -> Value {
        let value = self.func.create(inst.at(self.loc), args);
        self.memo.extend(self.func);
        self.facts.extend(self.func, self.globals);
        self.add_pure(value)
    }

    /// An operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Op, flags: Flags, a: Value, b: Value) -> Value {
        self.emit(Inst::new(op, self.ty(a)).with_flags(flags), &[a, b])
    }

    /// The same, with a constant for its second operand.
    pub fn with_const(&mut self, op: Op, flags: Flags, a: Value, number: i64) -> Value {
        let b = self.func.int(Type::int(self.ty(a).bits()), number);
        self.binary(op, flags, a, b)
    }

    pub fn cast(&mut self, op: Op, ty: Type, a: Value) -> Value {
        self.emit(Inst::new(op, ty), &[a])
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.emit(Inst::new(Op::Select, self.ty(yes)), &[condition, yes, no])
    }
}

/// Looking.
impl Folder<'_> {
    pub fn ty(&self, value: Value) -> Type {
        self.func[value].ty
    }

    pub fn fact(&self, value: Value) -> Fact {
        self.facts.of(self.func, value)
    }

    /// Whether a visited value may be used here.
    pub fn is_available(&self, value: Value) -> bool {
        self.cfg.dominates(self.memo.home(value), self.block)
    }

    /// The block being rebuilt, and what it lists up to here.
    pub fn built_so_far(&self) -> (Block, &[Value]) {
        (self.block, &self.built)
    }

    pub(super) fn is_const(&self, value: Value) -> bool {
        self.func[value].op == Op::Const
    }

    /// Whether `value` dies if the instruction being folded lets go of it.
    pub(super) fn used_once(&self, value: Value) -> bool {
        self.uses.get(value.index()).is_none_or(|&uses| uses <= 1)
    }

    /// The operand of `value`, if it is an `op`.
    pub(super) fn operand(&self, op: Op, value: Value) -> Option<Value> {
        (self.func[value].op == op).then(|| self.func.arg(value, 0))
    }

    /// The two operands of `value`, if it is an `op`.
    #[inline(always)]
    pub(super) fn operands(&self, op: Op, value: Value) -> Option<(Value, Value)> {
        (self.func[value].op == op).then(|| (self.func.arg(value, 0), self.func.arg(value, 1)))
    }

    /// The same, if the second is a constant.
    #[inline(always)]
    pub(super) fn const_operands(&self, op: Op, value: Value) -> Option<(Value, i64)> {
        let (a, b) = self.operands(op, value)?;
        Some((a, self.func.as_signed(b)?))
    }

    /// The same for a shift, whose count must be less than the width.
    #[inline(always)]
    pub(super) fn shift_operands(&self, op: Op, value: Value) -> Option<(Value, u32)> {
        let (a, count) = self.const_operands(op, value)?;
        (0..self.ty(a).bits().into()).contains(&count).then_some((a, count as u32))
    }

    /// `x`, if `value` has all the bits of `x` flipped.
    pub(super) fn inverted(&self, value: Value) -> Option<Value> {
        self.const_operands(Op::Xor, value).filter(|&(_, mask)| mask == -1).map(|(x, _)| x)
    }

    /// `x`, if `value` is `0 - x`.
    pub(super) fn negated(&self, value: Value) -> Option<Value> {
        self.operands(Op::Sub, value).filter(|&(zero, _)| self.func.as_const(zero) == Some(0)).map(|(_, x)| x)
    }
}
