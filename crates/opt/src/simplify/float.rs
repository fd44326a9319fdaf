//! Peephole rules for floating point. Each gives the same number as before, unless a fast-math flag allows otherwise.

use wavelift_ir::{Flags, Inst, Op, Type, Value};

use super::Folder;
use super::constants::{exact_conversion, one};

impl Folder<'_> {
    fn fneg(&mut self, value: Value) -> Value {
        self.cast(Op::FNeg, self.ty(value), value)
    }

    /// `-value`, if that takes no instruction.
    pub(super) fn free_negation(&mut self, value: Value) -> Option<Value> {
        if self.is_const(value) { Some(self.fneg(value)) } else { self.operand(Op::FNeg, value) }
    }

    /// Drops identity operands, and folds negations into the operation.
    pub(super) fn fold_float(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        let sign = 1 << (inst.ty.bits() - 1);
        let one = one(inst.ty)?;
        let is = |value, bits| self.func.as_const(value) == Some(bits);
        // Adding -0 changes nothing; adding +0 changes only -0.
        let is_neutral =
            |value, zero| is(value, zero) || (is(value, zero ^ sign) && inst.flags.contains(Flags::NSZ));
        let minus_a = self.operand(Op::FNeg, a);
        let minus_b = self.operand(Op::FNeg, b);
        Some(match (inst.op, minus_a, minus_b) {
            (Op::FAdd, ..) if is_neutral(b, sign) => a,
            (Op::FSub, ..) if is_neutral(b, 0) => a,
            (Op::FSub, ..) if is_neutral(a, sign) => self.fneg(b),
            (Op::FMul | Op::FDiv, ..) if is(b, one) => a,
            (Op::FMul | Op::FDiv, ..) if is(b, one | sign) => self.fneg(a),
            (Op::FAdd, _, Some(y)) => self.binary(Op::FSub, inst.flags, a, y),
            (Op::FAdd, Some(x), _) => self.binary(Op::FSub, inst.flags, b, x),
            (Op::FSub, _, Some(y)) => self.binary(Op::FAdd, inst.flags, a, y),
            (Op::FMul | Op::FDiv, Some(x), _) => {
                let y = self.free_negation(b)?;
                self.binary(inst.op, inst.flags, x, y)
            }
            _ => return None,
        })
    }

    pub(super) fn fold_float_unary(&mut self, inst: Inst, a: Value) -> Option<Value> {
        let inner = self.func[a];
        match (inst.op, inner.op, self.func.args(a)) {
            (Op::FNeg, Op::FNeg, &[x]) => Some(x),
            (Op::FNeg, Op::FMul, &[x, y]) if self.has_one_use(a) => {
                let y = self.free_negation(y)?;
                Some(self.binary(Op::FMul, inner.flags, x, y))
            }
            (Op::FNeg, Op::FSub, &[x, y]) if self.has_one_use(a) && inner.flags.contains(Flags::NSZ) => {
                Some(self.binary(Op::FSub, inner.flags, y, x))
            }
            (Op::FAbs, Op::FNeg | Op::FAbs, &[x]) => Some(self.cast(Op::FAbs, inst.ty, x)),
            (
                Op::FTrunc | Op::Floor | Op::Ceil | Op::RoundEven,
                Op::FTrunc | Op::Floor | Op::Ceil | Op::RoundEven,
                _,
            ) => Some(a),
            (Op::FPTrunc, Op::FPExt, &[x]) if self.ty(x) == inst.ty => Some(x),
            // A float has over twice a half's digits, so rounding twice gives what rounding once does.
            (Op::FPTrunc, Op::FAdd | Op::FSub | Op::FMul, &[x, y])
                if inst.ty == Type::F16 && self.has_one_use(a) =>
            {
                let x = self.as_half(x)?;
                let y = self.as_half(y)?;
                if self.func.attributes.flush_f16_f64 {
                    return None;
                }
                Some(self.binary(inner.op, inner.flags, x, y))
            }
            _ => None,
        }
    }

    /// The half that equals `value`, if that takes no instruction.
    fn as_half(&mut self, value: Value) -> Option<Value> {
        match self.func.as_const(value) {
            Some(bits) => {
                Some(self.func.constant(Type::F16, exact_conversion(self.ty(value), Type::F16, bits)?))
            }
            None => self.operand(Op::FPExt, value).filter(|&x| self.ty(x) == Type::F16),
        }
    }
}
