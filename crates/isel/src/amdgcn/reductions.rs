//! Selects `llvm.amdgcn.wave.reduce.*`, which combine one value from each running lane.
//!
//! Each is the total of a scan, as [atomics for the whole wave](super::wave_atomics) make them.

use wavelift_ir::Intrinsic::{self, *};
use wavelift_ir::{AtomicOp, IntPred, Op, Value};
use wavelift_isa::Opcode::*;
use wavelift_mir::Word;

use super::Selector;
use super::value::{Val, srcs};
use super::wave_atomics::{Wanted, combination};

impl Selector<'_> {
    /// Selects `intrinsic`, if it is a reduction.
    pub(super) fn reduce_wave(&mut self, intrinsic: Intrinsic, operand: Value) -> Option<Val> {
        let total = match intrinsic {
            ReduceAdd => self.reduce_integers(AtomicOp::Add, operand)?,
            ReduceAnd => self.reduce_integers(AtomicOp::And, operand)?,
            ReduceOr => self.reduce_integers(AtomicOp::Or, operand)?,
            ReduceXor => self.reduce_integers(AtomicOp::Xor, operand)?,
            ReduceSub => match self.reduce_integers(AtomicOp::Add, operand)? {
                sum if sum.len() == 2 => self.carry_chain(Op::Sub, Val::constant(0, 2), sum),
                sum => self.int32(Op::Sub, Word::Const(0), sum.low()).into(),
            },
            ReduceSMin => self.extreme_integer(AtomicOp::SMin, AtomicOp::UMin, operand)?,
            ReduceSMax => self.extreme_integer(AtomicOp::SMax, AtomicOp::UMax, operand)?,
            ReduceUMin => self.extreme_integer(AtomicOp::UMin, AtomicOp::UMin, operand)?,
            ReduceUMax => self.extreme_integer(AtomicOp::UMax, AtomicOp::UMax, operand)?,
            ReduceFMin => self.extreme_float(AtomicOp::SMin, operand)?,
            ReduceFMax => self.extreme_float(AtomicOp::SMax, operand)?,
            ReduceFAdd => self.sum_of_floats(operand),
            ReduceFSub => {
                let sum = self.sum_of_floats(operand);
                self.valu(VSubF32, srcs![0, sum])
            }
            _ => return None,
        };
        Some(self.in_scalar(total))
    }

    fn reduce_integers(&mut self, op: AtomicOp, operand: Value) -> Option<Val> {
        let lanes = self.running_lanes();
        Some(self.scan(combination(op)?, operand, lanes, Wanted::Total).total)
    }

    /// A minimum or maximum. Of 64 bits, the high words decide first, and then the low words of the lanes that won.
    fn extreme_integer(&mut self, op: AtomicOp, unsigned_op: AtomicOp, operand: Value) -> Option<Val> {
        let val = self.val(operand);
        if val.len() == 1 || !self.uniformity.is_divergent(operand) {
            return self.reduce_integers(op, operand);
        }
        let lanes = self.running_lanes();
        let high = self.total_of(combination(op)?, val.high(), lanes);
        let has_won = self.compare_integers(IntPred::Eq, val.high().into(), high.into());
        let unsigned = combination(unsigned_op)?;
        let candidate = self.blend(has_won, val.low().into(), unsigned.identity.into());
        Some(Val::pair(self.total_of(unsigned, candidate.low(), lanes), high))
    }

    /// A minimum or maximum of floats, as `op` on integers that have the same order. A NaN counts only if all are.
    fn extreme_float(&mut self, op: AtomicOp, operand: Value) -> Option<Val> {
        let how = combination(op)?;
        let number = self.in_vector(self.val(operand));
        let is_number = self.valu(VCmpOF32, srcs![number, number]);
        let key = self.reorder_negatives(number.low());
        // The identity is the key of a NaN.
        let key = self.blend(is_number, key.into(), how.identity.into());
        let lanes = self.running_lanes();
        let best = self.total_of(how, key.low(), lanes);
        Some(self.reorder_negatives(best).into())
    }

    /// Turns sign and magnitude into an integer of the same order, or back.
    fn reorder_negatives(&mut self, word: Word) -> Word {
        let sign = self.int32(Op::AShr, word, Word::Const(31));
        let magnitude_bits = self.int32(Op::LShr, sign, Word::Const(1));
        self.int32(Op::Xor, word, magnitude_bits)
    }

    fn sum_of_floats(&mut self, operand: Value) -> Val {
        let lanes = self.running_lanes();
        let (_, rows) = self.scan_rows(VAddF32, &[self.word(operand)], lanes, Wanted::Total);
        let mut sum = Val::from(rows[0]);
        for &row in &rows[1..] {
            sum = self.valu(VAddF32, srcs![row, sum]);
        }
        sum
    }
}
