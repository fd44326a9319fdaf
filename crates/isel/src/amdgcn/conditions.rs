//! Selects comparisons, and the selects and logic that use them.
//!
//! Every `i1` is a lane mask. A comparison of scalar values is cheap to repeat, so a uniform select or
//! branch repeats it and reads SCC; the mask is then usually dead.

use wavelift_ir::{FloatPred, IntPred, Op, Type, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_mir::Word;

use super::Selector;
use super::float::{ByWidth, for_type};
use super::value::{Val, srcs};

/// For each [`IntPred`]: the scalar, the 32-bit vector and the 64-bit vector comparison.
const INTEGER: [[Opcode; 3]; 10] = [
    [SCmpEqU32, VCmpEqU32, VCmpEqU64],
    [SCmpLgU32, VCmpNeU32, VCmpNeU64],
    [SCmpLtU32, VCmpLtU32, VCmpLtU64],
    [SCmpLeU32, VCmpLeU32, VCmpLeU64],
    [SCmpGtU32, VCmpGtU32, VCmpGtU64],
    [SCmpGeU32, VCmpGeU32, VCmpGeU64],
    [SCmpLtI32, VCmpLtI32, VCmpLtI64],
    [SCmpLeI32, VCmpLeI32, VCmpLeI64],
    [SCmpGtI32, VCmpGtI32, VCmpGtI64],
    [SCmpGeI32, VCmpGeI32, VCmpGeI64],
];

/// For each [`FloatPred`] but the first and last, which are constants.
const FLOAT: [ByWidth; 14] = [
    [VCmpEqF16, VCmpEqF32, VCmpEqF64],
    [VCmpGtF16, VCmpGtF32, VCmpGtF64],
    [VCmpGeF16, VCmpGeF32, VCmpGeF64],
    [VCmpLtF16, VCmpLtF32, VCmpLtF64],
    [VCmpLeF16, VCmpLeF32, VCmpLeF64],
    [VCmpLgF16, VCmpLgF32, VCmpLgF64],
    [VCmpOF16, VCmpOF32, VCmpOF64],
    [VCmpUF16, VCmpUF32, VCmpUF64],
    [VCmpNlgF16, VCmpNlgF32, VCmpNlgF64],
    [VCmpNleF16, VCmpNleF32, VCmpNleF64],
    [VCmpNltF16, VCmpNltF32, VCmpNltF64],
    [VCmpNgeF16, VCmpNgeF32, VCmpNgeF64],
    [VCmpNgtF16, VCmpNgtF32, VCmpNgtF64],
    [VCmpNeqF16, VCmpNeqF32, VCmpNeqF64],
];

pub const CLASS: ByWidth = [VCmpClassF16, VCmpClassF32, VCmpClassF64];

impl Selector<'_> {
    /// The mask of an `icmp` or an `fcmp`.
    pub(super) fn compare(&mut self, op: Op, args: &[Value]) -> Val {
        match op {
            Op::ICmp(pred) => self.compare_integers(pred, self.val(args[0]), self.val(args[1])),
            Op::FCmp(FloatPred(outcomes @ 1..15)) => {
                self.apply(for_type(FLOAT[usize::from(outcomes) - 1], self.func[args[0]].ty), args)
            }
            Op::FCmp(FloatPred(0)) => self.no_lanes(),
            _ => self.all_lanes(),
        }
    }

    /// LLVM numbers the classes of floats as the hardware does.
    pub(super) fn test_class(&mut self, source: Value, classes: u32) -> Val {
        self.valu(for_type(CLASS, self.func[source].ty), srcs![self.float_src(source), classes])
    }

    pub(super) fn compare_integers(&mut self, pred: IntPred, first: Val, second: Val) -> Val {
        if self.compare_to_scc(pred, first, second) {
            return self.salu(self.masks.select, srcs![self.all_lanes(), self.no_lanes()]);
        }
        self.valu(INTEGER[pred as usize][first.len()], srcs![first, second])
    }

    /// Compares in the scalar ALU, if it can.
    fn compare_to_scc(&mut self, pred: IntPred, first: Val, second: Val) -> bool {
        let opcode = match (first.len(), pred) {
            _ if first.is_vector() || second.is_vector() => return false,
            (1, _) => INTEGER[pred as usize][0],
            (_, IntPred::Eq) => SCmpEqU64,
            (_, IntPred::Ne) => SCmpLgU64,
            _ => return false,
        };
        self.salu(opcode, srcs![first, second]);
        true
    }

    /// Sets SCC to `condition`, on which all lanes agree.
    pub(super) fn set_scc(&mut self, condition: Value) {
        if let (Op::ICmp(pred), &[first, second]) = (self.func[condition].op, self.func.args(condition))
            && self.is_local(condition)
            && self.compare_to_scc(pred, self.val(first), self.val(second))
        {
            return;
        }
        self.salu(self.masks.and, srcs![self.val(condition), self.exec()]);
    }

    /// The mask of the lanes in which `condition` is false, if that costs no more than its own.
    pub(super) fn inverted(&mut self, condition: Value) -> Option<Val> {
        match self.foldable(condition)? {
            (Op::ICmp(pred), args) => Some(self.compare(Op::ICmp(pred.inverse()), args)),
            (Op::FCmp(pred), args) => Some(self.compare(Op::FCmp(pred.inverse()), args)),
            _ => self.negation_of(condition),
        }
    }

    fn negation_of(&self, value: Value) -> Option<Val> {
        let (Op::Xor, &[source, constant]) = (self.func[value].op, self.func.args(value)) else {
            return None;
        };
        if self.func.as_const(constant) == Some(1) { Some(self.val(source)) } else { None }
    }

    /// `and`, `or` or `xor` of two lane masks, which can fold in the negation of one.
    pub(super) fn mask_logic(&mut self, op: Op, first: Value, second: Value) -> Val {
        let (plain, with_negation) = match op {
            Op::And => (self.masks.and, self.masks.and_not),
            Op::Or => (self.masks.or, self.masks.or_not),
            _ => (self.masks.xor, self.masks.xor_not),
        };
        match (self.negation_of(first), self.negation_of(second)) {
            (_, Some(negated)) => self.salu(with_negation, srcs![self.val(first), negated]),
            (Some(negated), _) => self.salu(with_negation, srcs![self.val(second), negated]),
            _ => self.salu(plain, srcs![self.val(first), self.val(second)]),
        }
    }

    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Val {
        let yes = self.val(if_true);
        let no = self.val(if_false);
        if self.func[if_true].ty != Type::I1 {
            return self.choose(condition, yes, no);
        }
        let kept = self.salu(self.masks.and, srcs![yes, self.val(condition)]);
        let others = self.salu(self.masks.and_not, srcs![no, self.val(condition)]);
        self.salu(self.masks.or, srcs![kept, others])
    }

    /// Whether `condition` is uniform, and need not be fetched from the vector ALU first.
    fn is_scalar_condition(&self, condition: Value) -> bool {
        !self.uniformity.is_divergent(condition)
            && match self.func[condition].op {
                Op::FCmp(_) | Op::IsFpClass => false,
                Op::ICmp(_) => self.func.args(condition).iter().all(|&arg| !self.val(arg).is_vector()),
                _ => true,
            }
    }

    /// `yes` where `condition` holds, and `no` elsewhere.
    pub(super) fn choose(&mut self, condition: Value, yes: Val, no: Val) -> Val {
        if self.is_scalar_condition(condition) && !yes.is_vector() && !no.is_vector() {
            self.set_scc(condition);
            return self.pick_words(yes, no, |this, yes, no| this.salu(SCselectB32, srcs![yes, no]).low());
        }
        // The short encoding wants a vector register for the lanes that are set.
        if !yes.is_vector()
            && no.is_vector()
            && let Some(mask) = self.inverted(condition)
        {
            return self.blend(mask, no, yes);
        }
        self.blend(self.val(condition), yes, no)
    }

    /// `yes` in the lanes of `mask`, and `no` in the others.
    pub(super) fn blend(&mut self, mask: Val, yes: Val, no: Val) -> Val {
        self.pick_words(yes, no, |this, yes, no| this.valu(VCndmaskB32, srcs![no, yes, mask]).low())
    }

    fn pick_words(&mut self, yes: Val, no: Val, mut pick: impl FnMut(&mut Self, Word, Word) -> Word) -> Val {
        Val::from_fn(yes.len(), |index| {
            if yes[index] == no[index] { yes[index] } else { pick(self, yes[index], no[index]) }
        })
    }
}
