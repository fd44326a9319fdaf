//! Drops work on bits that nobody reads.

use wavelift_ir::{Op, Type, Value};

use super::{Folder, NO_FLAGS};
use crate::facts::low_mask;

/// How many operations [`Folder::demand`] looks through.
const DEMAND_DEPTH: usize = 6;

/// How many operations deep [`Folder::trim`] rebuilds.
const TRIM_DEPTH: u32 = 3;

impl Folder<'_> {
    /// An existing value that equals `value` in the bits of `wanted`, and is no costlier.
    pub(super) fn demand(&self, mut value: Value, wanted: u64) -> Value {
        for _ in 0..DEMAND_DEPTH {
            let &[a, b] = self.func.args(value) else { break };
            let misses = |other: Value, bits: u64| self.fact(other).ones & bits == 0;
            let up_to_highest = low_mask(64 - wanted.leading_zeros());
            value = match self.func[value].op {
                Op::And if self.func.as_const(b).is_some_and(|mask| misses(a, wanted & !(mask as u64))) => a,
                Op::Or | Op::Xor if misses(b, wanted) => a,
                Op::Or | Op::Xor if misses(a, wanted) => b,
                Op::Add | Op::Sub if misses(b, up_to_highest) => a,
                Op::Pack16 if wanted <= 0xffff => a,
                op @ (Op::AShr | Op::LShr) => {
                    match (self.shift_operands(op, value), self.shift_operands(Op::Shl, a)) {
                        (Some((_, right)), Some((x, left)))
                            if right == left && up_to_highest <= self.mask(x) >> left =>
                        {
                            x
                        }
                        _ => break,
                    }
                }
                _ => break,
            };
        }
        value
    }

    /// The same, but may rebuild narrow arithmetic that has no other user.
    pub(super) fn trim(&mut self, value: Value, wanted: u64) -> Value {
        let is_narrow = wanted <= 0xffff && self.ty(value) == Type::I32;
        self.trim_within(value, wanted, if is_narrow { TRIM_DEPTH } else { 0 })
    }

    fn trim_within(&mut self, whole: Value, wanted: u64, depth: u32) -> Value {
        let value = self.demand(whole, wanted);
        let &[a, b] = self.func.args(value) else { return value };
        let op = self.func[value].op;
        let up_to_highest = low_mask(64 - wanted.leading_zeros());
        let (from_a, from_b) = match (op, self.shift_operands(Op::Shl, value)) {
            _ if depth == 0 || !self.used_once(whole) || !self.used_once(value) => return value,
            (Op::And | Op::Or | Op::Xor, _) => (wanted, wanted),
            (Op::Add | Op::Sub, _) => (up_to_highest, up_to_highest),
            (_, Some((_, count))) => (wanted >> count, u64::MAX),
            // A multiplication is cheaper if its operands are known to be short.
            _ => return value,
        };
        let operands = (self.trim_within(a, from_a, depth - 1), self.trim_within(b, from_b, depth - 1));
        if operands == (a, b) { value } else { self.binary(op, NO_FLAGS, operands.0, operands.1) }
    }
}
