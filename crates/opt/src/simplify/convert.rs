//! Peephole rules for casts and vectors, and the narrowing of 64-bit arithmetic to 32 bits.
//!
//! Registers have 32 bits, so a 64-bit operation takes two instructions or more. LLVM narrows in `instcombine`
//! and `aggressive-instcombine`.

use wavelift_ir::{Flags, Inst, Op, Type, Value};

use super::{Folder, NO_FLAGS};
use crate::facts::{Fact, low_mask};

impl Folder<'_> {
    pub(super) fn fold_unary(&mut self, inst: Inst, a: Value) -> Option<Value> {
        let undone_by = |inverse| self.operand(inverse, a).filter(|&x| self.ty(x) == inst.ty);
        match inst.op {
            Op::Trunc | Op::Bitcast if self.func[a].op == Op::Undef => Some(self.func.undef(inst.ty)),
            Op::ZExt | Op::SExt if self.func[a].op == Op::Undef => Some(self.func.int(inst.ty, 0)),
            Op::ZExt | Op::SExt => self.fold_extension(inst, a),
            Op::Trunc => self.fold_trunc(inst, a),
            Op::Bitcast if self.ty(a) == inst.ty => Some(a),
            Op::Bitcast => undone_by(Op::Bitcast),
            Op::PtrToInt if inst.ty.bits() == self.ty(a).bits() => undone_by(Op::IntToPtr),
            Op::Abs if self.fact(a).is_non_negative() => Some(a),
            Op::UIToFP | Op::SIToFP if self.ty(a) == Type::I64 && inst.ty.bits() >= 32 => {
                self.narrow_int_to_float(inst, a)
            }
            _ => self.fold_float_unary(inst, a),
        }
    }

    /// Converts only the low half of an `i64` that fits in it.
    fn narrow_int_to_float(&mut self, inst: Inst, a: Value) -> Option<Value> {
        let fact = self.fact(a);
        let op = if fact.fits_unsigned(32) {
            Op::UIToFP
        } else if inst.op == Op::SIToFP && fact.fits_signed(32) {
            Op::SIToFP
        } else {
            return None;
        };
        let low = self.low_half(a);
        Some(self.cast(op, inst.ty, low))
    }

    fn fold_extension(&mut self, inst: Inst, a: Value) -> Option<Value> {
        let from = self.ty(a).bits();
        let is_signed = inst.op == Op::SExt;
        if inst.ty == Type::I64 {
            if is_signed && self.fact(a).is_non_negative() {
                return Some(self.cast(Op::ZExt, inst.ty, a));
            }
            return None;
        }
        // Only a load is extended for free; anything else narrow already sits in a 32-bit register.
        let register = match self.func[a].op {
            Op::Trunc if self.ty(self.func.arg(a, 0)) == inst.ty => self.func.arg(a, 0),
            Op::Bitcast if is_signed => self.cast(Op::ZExt, inst.ty, a),
            _ => return None,
        };
        if !is_signed {
            return Some(self.with_const(Op::And, NO_FLAGS, register, low_mask(from) as i64));
        }
        let spare = i64::from(inst.ty.bits() - from);
        let at_top = self.with_const(Op::Shl, NO_FLAGS, register, spare);
        Some(self.with_const(Op::AShr, NO_FLAGS, at_top, spare))
    }

    /// Cancels an extension, or moves the truncation of an `i64` up to the operands.
    fn fold_trunc(&mut self, inst: Inst, a: Value) -> Option<Value> {
        let source = self.simplify_demanded(a, low_mask(inst.ty.bits()));
        if source != a {
            return Some(self.cast(Op::Trunc, inst.ty, source));
        }
        let op = self.func[a].op;
        match (op, self.func.args(a)) {
            (Op::ZExt | Op::SExt | Op::Pack32, &[x, ..]) if self.ty(x) == inst.ty => Some(x),
            _ if (self.ty(a), inst.ty) != (Type::I64, Type::I32) || !self.has_one_use(a) => None,
            (Op::Select, &[condition, yes, no]) => {
                let yes = self.low_half(yes);
                let no = self.low_half(no);
                Some(self.select(condition, yes, no))
            }
            (_, &[x, y]) if self.needs_only_low_halves(op, y) => Some(self.on_low_halves(op, NO_FLAGS, x, y)),
            _ => None,
        }
    }

    /// Whether the lower half of a 64-bit result depends on nothing but its operands' lower halves.
    fn needs_only_low_halves(&self, op: Op, right: Value) -> bool {
        matches!(op, Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor)
            || (op == Op::Shl && self.fact(right).unsigned_max() < 32)
    }

    fn on_low_halves(&mut self, op: Op, flags: Flags, a: Value, b: Value) -> Value {
        let a = self.low_half(a);
        let b = self.low_half(b);
        self.binary(op, flags, a, b)
    }

    /// Does a 64-bit operation in 32 bits, if its ranges show that the upper half only extends the lower.
    pub(super) fn narrow(&mut self, value: Value, a: Value, b: Value) -> Option<Value> {
        let Inst { op, ty: Type::I64, .. } = self.func[value] else { return None };
        let result = self.fact(value);
        let left = self.fact(a);
        let right = self.fact(b);
        let all = |fits: fn(Fact, u32) -> bool| [result, left, right].into_iter().all(|fact| fits(fact, 32));
        let unsigned = all(Fact::fits_unsigned);
        let signed = all(Fact::fits_signed);
        let mut flags = NO_FLAGS;
        let extension = match op {
            Op::LShr | Op::AShr if right.unsigned_max() >= 32 => return None,
            Op::LShr | Op::UDiv | Op::URem | Op::UMin | Op::UMax if unsigned => Op::ZExt,
            Op::AShr | Op::SMin | Op::SMax if signed => Op::SExt,
            _ if !self.needs_only_low_halves(op, b) => return None,
            _ if result.fits_unsigned(32) => Op::ZExt,
            _ if result.fits_signed(32) => Op::SExt,
            _ => return None,
        };
        if matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Shl) {
            flags.set(Flags::NUW, unsigned);
            flags.set(Flags::NSW, signed);
        }
        let low = self.on_low_halves(op, flags, a, b);
        Some(self.cast(extension, Type::I64, low))
    }

    pub(super) fn fold_extract(&mut self, inst: Inst, vector: Value, index: Value) -> Option<Value> {
        match self.func[vector].op {
            Op::BuildVector | Op::ConstList => {
                let index = usize::try_from(self.func.as_const(index)?).ok()?;
                self.func.args(vector).get(index).copied()
            }
            Op::InsertElement if self.is_const(index) && self.is_const(self.func.arg(vector, 2)) => {
                let &[before, inserted, place] = self.func.args(vector) else { return None };
                Some(if place == index { inserted } else { self.emit(inst, &[before, index]) })
            }
            Op::Const => Some(self.func.constant(inst.ty, 0)),
            Op::Undef => Some(self.func.undef(inst.ty)),
            _ => None,
        }
    }

    /// A vector that is built from all the elements of another, in order, is that other.
    pub(super) fn fold_build_vector(&mut self, value: Value) -> Option<Value> {
        let elements = self.func.args(value);
        let source =
            self.operand(Op::ExtractElement, *elements.first()?).filter(|&x| self.ty(x) == self.ty(value))?;
        let in_place =
            |(&element, index)| self.const_operands(Op::ExtractElement, element) == Some((source, index));
        elements.iter().zip(0..).all(in_place).then_some(source)
    }
}
