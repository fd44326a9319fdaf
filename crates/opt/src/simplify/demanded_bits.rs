//! Demanded-bits simplification, like LLVM's `SimplifyDemandedBits`: drops work on bits that a user ignores.
//!
//! ```text
//! (x | 0xff00) & 0xff    =>    x & 0xff
//! ```

use wavelift_ir::{Op, Type, Value};

use super::{Folder, NO_FLAGS};
use crate::facts::low_mask;

/// How many operations [`Folder::skip_undemanded`] looks through.
const SKIP_DEPTH: usize = 6;

/// How many operations deep [`Folder::simplify_demanded`] rebuilds.
pub(super) const REBUILD_DEPTH: u8 = 3;

/// Whether the rules of this file can look through `op`.
pub(super) fn passes_bits_on(op: Op) -> bool {
    use Op::*;
    matches!(op, And | Or | Xor | Add | Sub | Shl | LShr | AShr | Pack16)
}

impl Folder<'_> {
    /// Skips operations that leave the `wanted` bits of `value` as they are, and creates no instruction.
    pub(super) fn skip_undemanded(&self, mut value: Value, wanted: u64) -> Value {
        for _ in 0..SKIP_DEPTH {
            let &[a, b] = self.func.args(value) else { break };
            let is_zero_in = |other: Value, bits: u64| self.fact(other).ones & bits == 0;
            // Carries run upwards, so a sum depends on every bit up to the highest that is wanted.
            let up_to_highest = low_mask(64 - wanted.leading_zeros());
            value = match self.func[value].op {
                Op::And
                    if self.func.as_const(b).is_some_and(|mask| is_zero_in(a, wanted & !(mask as u64))) =>
                {
                    a
                }
                Op::Or | Op::Xor if is_zero_in(b, wanted) => a,
                Op::Or | Op::Xor if is_zero_in(a, wanted) => b,
                Op::Add | Op::Sub if is_zero_in(b, up_to_highest) => a,
                Op::Pack16 if wanted <= 0xffff => a,
                // (x << c) >> c keeps the low bits of x.
                op @ (Op::AShr | Op::LShr) => {
                    let Some((_, right)) = self.shift_operands(op, value) else { break };
                    let Some((x, left)) = self.shift_operands(Op::Shl, a) else { break };
                    if right != left || up_to_highest > self.mask(x) >> left {
                        break;
                    }
                    x
                }
                _ => break,
            };
        }
        value
    }

    /// Like [`Folder::skip_undemanded`], but may also rebuild 16-bit arithmetic that has no other user.
    pub(super) fn simplify_demanded(&mut self, value: Value, wanted: u64) -> Value {
        let is_narrow = wanted <= 0xffff && self.ty(value) == Type::I32;
        self.simplify_demanded_to_depth(value, wanted, if is_narrow { REBUILD_DEPTH } else { 0 })
    }

    fn simplify_demanded_to_depth(&mut self, whole: Value, wanted: u64, depth: u8) -> Value {
        if !passes_bits_on(self.func[whole].op) {
            return whole;
        }
        let value = self.skip_undemanded(whole, wanted);
        let &[a, b] = self.func.args(value) else { return value };
        if depth == 0 || !self.has_one_use(whole) || !self.has_one_use(value) {
            return value;
        }
        let op = self.func[value].op;
        let up_to_highest = low_mask(64 - wanted.leading_zeros());
        let (from_a, from_b) = match (op, self.shift_operands(Op::Shl, value)) {
            (Op::And | Op::Or | Op::Xor, _) => (wanted, wanted),
            (Op::Add | Op::Sub, _) => (up_to_highest, up_to_highest),
            (_, Some((_, count))) => (wanted >> count, u64::MAX),
            // A multiplication is cheaper if its operands are known to be short.
            _ => return value,
        };
        let new_a = self.simplify_demanded_to_depth(a, from_a, depth - 1);
        let new_b = self.simplify_demanded_to_depth(b, from_b, depth - 1);
        if new_a == a && new_b == b { value } else { self.binary(op, NO_FLAGS, new_a, new_b) }
    }
}
