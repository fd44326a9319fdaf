//! Peephole rules for bitwise logic, shifts and packing.
//!
//! `Pack16` joins the low 16 bits of two `i32`s into one, and `Pack32` two `i32`s into an `i64`.

use wavelift_ir::{Flags, Inst, Op, Type, Value};

use super::{Folder, NO_FLAGS};
use crate::bytes::Bytes;
use crate::facts::low_mask;

impl Folder<'_> {
    /// Every bit of the type of `value`.
    pub(super) fn mask(&self, value: Value) -> u64 {
        low_mask(self.ty(value).bits())
    }

    /// Whether `outer` is an `op` with `operand` on either side.
    fn includes(&self, op: Op, outer: Value, operand: Value) -> bool {
        self.operands(op, outer).is_some_and(|(x, y)| x == operand || y == operand)
    }

    /// The rules that `and` and `or` share. `dual` is the other of the two operations.
    fn fold_and_or(&mut self, inst: Inst, dual: Op, a: Value, b: Value) -> Option<Value> {
        match (self.func[a].op, self.func[b].op) {
            _ if a == b => Some(a),
            (Op::And | Op::Or | Op::Xor, _) | (_, Op::And | Op::Or | Op::Xor) => {
                self.apply_boolean_laws(inst, dual, a, b).or_else(|| self.fold_two_constants(inst, a, b))
            }
            (Op::ZExt | Op::SExt, _) => self.fold_extended_bools(inst, a, b),
            (Op::FCmp(_), _) => self.fold_nan_tests(inst.op, a, b),
            _ => None,
        }
    }

    /// Idempotence, absorption, complements and De Morgan's laws.
    fn apply_boolean_laws(&mut self, inst: Inst, dual: Op, a: Value, b: Value) -> Option<Value> {
        for (x, y) in [(a, b), (b, a)] {
            if self.includes(inst.op, x, y) || self.includes(dual, y, x) {
                return Some(x);
            }
            if self.inverted(x) == Some(y) {
                return Some(self.func.int(inst.ty, if inst.op == Op::Or { -1 } else { 0 }));
            }
        }
        let x = self.inverted(a)?;
        let y = self.inverted(b)?;
        if !self.has_one_use(a) || !self.has_one_use(b) {
            return None;
        }
        let inner = self.binary(dual, NO_FLAGS, x, y);
        Some(self.not(inner))
    }

    /// `(x op c) op d` is `x op (c op d)`.
    fn fold_two_constants(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        let (x, inner) = self.operands(inst.op, a)?;
        if !self.is_const(inner) || !self.is_const(b) {
            return None;
        }
        let both = self.binary(inst.op, NO_FLAGS, inner, b);
        Some(self.binary(inst.op, inst.flags & self.func[a].flags, x, both))
    }

    /// `ext(x) op ext(y) => ext(x op y)`, for `i1`s.
    fn fold_extended_bools(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        let extension = if self.func[a].op == Op::SExt { Op::SExt } else { Op::ZExt };
        let x = self.extended_bool(extension, a)?;
        let y = self.extended_bool(extension, b)?;
        if !self.has_one_use(a) || !self.has_one_use(b) {
            return None;
        }
        let bit = self.binary(inst.op, NO_FLAGS, x, y);
        Some(self.cast(extension, inst.ty, bit))
    }

    pub(super) fn not(&mut self, value: Value) -> Value {
        self.with_const(Op::Xor, NO_FLAGS, value, -1)
    }

    pub(super) fn fold_and(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        if let Some(mask) = self.func.as_const(b).map(|mask| mask as u64) {
            // The mask clears no bit that could be set.
            if self.fact(a).ones & !mask == 0 {
                return Some(a);
            }
            let source = self.simplify_demanded(a, mask);
            if source != a {
                return Some(self.binary(Op::And, NO_FLAGS, source, b));
            }
            // If the mask drops every copy of the sign, a logical shift will do.
            if let Some((x, count)) = self.shift_operands(Op::AShr, a)
                && mask <= self.mask(x) >> count
                && self.has_one_use(a)
            {
                let shifted = self.with_const(Op::LShr, NO_FLAGS, x, count.into());
                return Some(self.binary(Op::And, NO_FLAGS, shifted, b));
            }
        }
        self.fold_and_or(inst, Op::Or, a, b)
            .or_else(|| self.fold_range_check(a, b))
            .or_else(|| self.fold_range_check(b, a))
    }

    pub(super) fn fold_or(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        match self.func.as_const(b).map(|mask| mask as u64) {
            Some(0) => Some(a),
            Some(mask) if self.fact(a).ones & !mask == 0 => Some(b),
            _ => self.fold_and_or(inst, Op::And, a, b).or_else(|| self.fold_disjoint_sum(a, b)),
        }
    }

    pub(super) fn fold_xor(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        if a == b {
            return Some(self.func.int(inst.ty, 0));
        }
        // Without a common bit it is a sum, which addresses can take apart.
        if self.fact(a).ones & self.fact(b).ones == 0 {
            return Some(self.binary(Op::Or, NO_FLAGS, a, b));
        }
        // not(x < y) => x >= y
        let opposite = match (self.func.as_signed(b), self.func[a].op) {
            (Some(-1), Op::ICmp(pred)) if self.has_one_use(a) => Op::ICmp(pred.inverse()),
            (Some(-1), Op::FCmp(pred)) if self.has_one_use(a) => Op::FCmp(pred.inverse()),
            _ => return self.fold_two_constants(inst, a, b).or_else(|| self.fold_extended_bools(inst, a, b)),
        };
        let operands = [self.func.arg(a, 0), self.func.arg(a, 1)];
        Some(self.emit(Inst::new(opposite, Type::I1).with_flags(self.func[a].flags), &operands))
    }

    pub(super) fn fold_shift(&mut self, inst: Inst, a: Value, b: Value) -> Option<Value> {
        if inst.op == Op::AShr && self.fact(a).is_non_negative() {
            return Some(self.binary(Op::LShr, inst.flags, a, b));
        }
        let count = self.func.as_const(b).filter(|&count| count < inst.ty.bits().into())? as u32;
        if count == 0 {
            return Some(a);
        }
        let all = self.mask(a);
        let demanded = if inst.op == Op::Shl { all >> count } else { (all << count) & all };
        let source = self.simplify_demanded(a, demanded);
        if source != a {
            return Some(self.binary(inst.op, NO_FLAGS, source, b));
        }
        if inst.op == Op::Shl {
            self.fold_left_shift(inst, a, count)
        } else {
            self.fold_right_shift(inst, a, count)
        }
    }

    fn fold_left_shift(&mut self, inst: Inst, a: Value, count: u32) -> Option<Value> {
        // Only the low half survives, as the high half.
        if inst.ty == Type::I64 && count >= 32 {
            let zero = self.func.int(Type::I32, 0);
            let low = self.low_half(a);
            let high = self.with_const(Op::Shl, NO_FLAGS, low, (count - 32).into());
            return Some(self.pack32(zero, high));
        }
        // ((x >> c) & mask) << c => x & (mask << c)
        if let Some((field, mask)) = self.const_operands(Op::And, a)
            && let Some((x, right)) = self.shift_operands(Op::LShr, field)
            && right == count
        {
            return Some(self.with_const(Op::And, NO_FLAGS, x, mask << count));
        }
        let shifted_right = self.shift_operands(Op::LShr, a).or_else(|| self.shift_operands(Op::AShr, a));
        match shifted_right {
            Some((x, right)) if right == count => Some(self.with_const(Op::And, NO_FLAGS, x, -1 << count)),
            _ => self.fold_scaling(inst, a, 1 << count),
        }
    }

    fn fold_right_shift(&mut self, inst: Inst, a: Value, count: u32) -> Option<Value> {
        let bits = inst.ty.bits();
        let is_signed = inst.op == Op::AShr;
        // (x >> c) >> d => x >> (c + d)
        if let Some((x, inner)) = self.shift_operands(inst.op, a)
            && (is_signed || inner + count < bits)
        {
            return Some(self.with_const(inst.op, NO_FLAGS, x, (inner + count).min(bits - 1).into()));
        }
        // (x << c) >> d is one shift if the first loses nothing, or else a mask if c = d.
        if let Some((x, left)) = self.shift_operands(Op::Shl, a) {
            let lossless = if is_signed { Flags::NSW } else { Flags::NUW };
            if self.func[a].flags.contains(lossless) {
                let (op, flags) = if left > count { (Op::Shl, lossless) } else { (inst.op, NO_FLAGS) };
                return Some(self.with_const(op, flags, x, left.abs_diff(count).into()));
            }
            if left == count && !is_signed {
                return Some(self.with_const(Op::And, NO_FLAGS, x, low_mask(bits - count) as i64));
            }
        }
        if count >= 16
            && let Some((_, high)) = self.operands(Op::Pack16, a)
        {
            let in_place = self.with_const(Op::Shl, NO_FLAGS, high, 16);
            return Some(self.with_const(inst.op, NO_FLAGS, in_place, count.into()));
        }
        // A shift by exactly 32 is how the upper half of an `i64` is named.
        if bits == 64 && (count > 32 || (count == 32 && self.func[a].op == Op::Pack32)) {
            let high = self.high_half(a);
            let shifted = self.with_const(inst.op, NO_FLAGS, high, (count - 32).into());
            return Some(self.cast(if is_signed { Op::SExt } else { Op::ZExt }, Type::I64, shifted));
        }
        None
    }

    pub(super) fn fold_pack16(&mut self, packed: Value, low: Value, high: Value) -> Option<Value> {
        if let Some(word) = self.reassembled(packed) {
            return Some(word);
        }
        let halves = [self.simplify_demanded(low, 0xffff), self.simplify_demanded(high, 0xffff)];
        if halves != [low, high] {
            return Some(self.emit(Inst::new(Op::Pack16, Type::I32), &halves));
        }
        let upper_half_of =
            self.const_operands(Op::LShr, high).or_else(|| self.const_operands(Op::AShr, high));
        match upper_half_of {
            Some((whole, 16)) if self.skip_undemanded(whole, 0xffff) == low => Some(whole),
            _ if self.func[high].op == Op::Undef => Some(low),
            _ if self.fact(high).ones & 0xffff == 0 => Some(self.with_const(Op::And, NO_FLAGS, low, 0xffff)),
            _ if self.fact(low).ones & 0xffff == 0 => Some(self.with_const(Op::Shl, NO_FLAGS, high, 16)),
            _ => None,
        }
    }

    /// The word that `value` has taken apart into bytes and put together again.
    fn reassembled(&self, value: Value) -> Option<Value> {
        let has_bytes = self.func.args(value).iter().any(|&arg| self.func[arg].op == Op::Or);
        if !has_bytes {
            return None;
        }
        Bytes::of(self.func, self.facts, value).intact_word().filter(|&word| word != value)
    }

    pub(super) fn fold_pack32(&mut self, low: Value, high: Value) -> Option<Value> {
        if self.func.as_const(high) == Some(0) {
            return Some(self.cast(Op::ZExt, Type::I64, low));
        }
        // pack(trunc x, trunc(x >> 32)) => x
        let whole = self.operand(Op::Trunc, low)?;
        let shifted = self.operand(Op::Trunc, high)?;
        let is_reassembled =
            self.ty(whole) == Type::I64 && self.const_operands(Op::LShr, shifted) == Some((whole, 32));
        is_reassembled.then_some(whole)
    }

    /// The sum, or equally the `or`, of two values that have no bit in common.
    pub(super) fn fold_disjoint_sum(&mut self, a: Value, b: Value) -> Option<Value> {
        // (x & m) | (x & n) => x & (m | n)
        if let (Some((x, first)), Some((y, second))) =
            (self.const_operands(Op::And, a), self.const_operands(Op::And, b))
        {
            if x != y || first & second != 0 {
                return None;
            }
            return Some(self.with_const(Op::And, NO_FLAGS, x, first | second));
        }
        for (upper, lower) in [(a, b), (b, a)] {
            let joined = if self.ty(a) == Type::I32 {
                self.fold_rotation(upper, lower)
            } else {
                self.join_halves(upper, lower)
            };
            if joined.is_some() {
                return joined;
            }
        }
        None
    }

    /// `(x << (32 - c)) | (x >> c)` is a rotation.
    fn fold_rotation(&mut self, upper: Value, lower: Value) -> Option<Value> {
        let (x, count) = self.shift_operands(Op::LShr, lower)?;
        if self.shift_operands(Op::Shl, upper)? != (x, 32 - count) {
            return None;
        }
        let count = self.func.int(Type::I32, count.into());
        Some(self.emit(Inst::new(Op::FShr, Type::I32), &[x, x, count]))
    }

    /// The sum of an `i64` that has only an upper half and one that has only a lower half.
    fn join_halves(&mut self, upper: Value, lower: Value) -> Option<Value> {
        let (zero, high) = self.operands(Op::Pack32, upper)?;
        if self.func.as_const(zero) != Some(0) || !self.fact(lower).fits_unsigned(32) {
            return None;
        }
        let low = self.low_half(lower);
        Some(self.pack32(low, high))
    }

    fn pack32(&mut self, low: Value, high: Value) -> Value {
        self.emit(Inst::new(Op::Pack32, Type::I64), &[low, high])
    }

    pub(super) fn low_half(&mut self, value: Value) -> Value {
        // Narrowing mostly meets these, so they are folded before anything is built.
        match (self.func[value].op, self.func.args(value)) {
            (Op::ZExt | Op::SExt | Op::Pack32, &[low, ..]) if self.ty(low) == Type::I32 => low,
            _ if let Some(bits) = self.func.as_const(value) => self.func.constant(Type::I32, bits),
            _ => self.cast(Op::Trunc, Type::I32, value),
        }
    }

    fn high_half(&mut self, value: Value) -> Value {
        if let Some((_, high)) = self.operands(Op::Pack32, value) {
            return high;
        }
        let shifted = self.with_const(Op::LShr, NO_FLAGS, value, 32);
        self.low_half(shifted)
    }
}
