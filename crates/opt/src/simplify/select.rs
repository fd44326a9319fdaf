//! Rules for selects, and for operations on a choice between two constants.

use wavelift_ir::{Flags, FloatPred, Inst, IntPred, Op, Type, Value};

use super::constants::{self, is_nan};
use super::{Folder, NO_FLAGS};

impl Folder<'_> {
    /// The `i1` that `value` extends with `extension`.
    pub(super) fn widened_bit(&self, extension: Op, value: Value) -> Option<Value> {
        self.operand(extension, value).filter(|&bit| self.ty(bit) == Type::I1)
    }

    /// The condition and arms of a select.
    fn arms(&self, value: Value) -> Option<[Value; 3]> {
        self.func.args(value).try_into().ok().filter(|_| self.func[value].op == Op::Select)
    }

    /// The same, if both arms are constants. An extended `i1` is such a choice too.
    fn constant_arms(&mut self, value: Value) -> Option<[Value; 3]> {
        let Inst { op, ty, .. } = self.func[value];
        if matches!(op, Op::ZExt | Op::SExt) {
            let bit = self.widened_bit(op, value)?;
            return Some([bit, self.func.int(ty, if op == Op::ZExt { 1 } else { -1 }), self.func.int(ty, 0)]);
        }
        self.arms(value).filter(|&[_, yes, no]| self.is_const(yes) && self.is_const(no))
    }

    /// Works out `inst` for each of the two constants that `choice` may be.
    #[inline(always)]
    pub(super) fn fold_into_choice(
        &mut self,
        inst: Inst,
        choice: Value,
        other: Option<Value>,
    ) -> Option<Value> {
        let may_be_choice = matches!(self.func[choice].op, Op::Select | Op::ZExt | Op::SExt);
        may_be_choice.then(|| self.evaluate_arms(inst, choice, other))?
    }

    fn evaluate_arms(&mut self, inst: Inst, choice: Value, other: Option<Value>) -> Option<Value> {
        let stays_narrow = inst.ty.bits() == 1 || inst.ty.bits() == 32 || inst.ty == Type::F16;
        if !stays_narrow || other.is_some_and(|other| !self.is_const(other)) {
            return None;
        }
        let [condition, yes, no] = self.constant_arms(choice)?;
        if inst.ty != Type::I1 && self.func[choice].op == Op::Select && !self.used_once(choice) {
            return None;
        }
        let mut evaluate = |arm| {
            let operands = [arm, other.unwrap_or(arm)];
            let trial = self.func.create(inst, &operands[..1 + usize::from(other.is_some())]);
            constants::evaluate(self.func, trial)
        };
        let yes = evaluate(yes)?;
        let no = evaluate(no)?;
        Some(self.select(condition, yes, no))
    }

    pub(super) fn fold_select(
        &mut self,
        inst: Inst,
        condition: Value,
        yes: Value,
        no: Value,
    ) -> Option<Value> {
        if let Some(truth) = self.func.as_const(condition) {
            return Some(if truth != 0 { yes } else { no });
        }
        if yes == no {
            return Some(yes);
        }
        if let Some(opposite) = self.inverted(condition) {
            return Some(self.emit(inst, &[opposite, no, yes]));
        }
        if inst.ty == Type::I1 {
            return self.select_to_logic(condition, yes, no);
        }
        if let (Some(x), Some(y)) = (self.operand(Op::FNeg, yes), self.operand(Op::FNeg, no)) {
            let chosen = self.emit(inst, &[condition, x, y]);
            return Some(self.cast(Op::FNeg, inst.ty, chosen));
        }
        if let Some(converted) = self.select_before_conversion(condition, yes, no) {
            return Some(converted);
        }
        match (self.func.as_signed(yes), self.func.as_signed(no)) {
            (Some(1), Some(0)) if inst.ty == Type::I32 => Some(self.cast(Op::ZExt, inst.ty, condition)),
            _ => {
                self.fold_nested_selects(inst, condition, yes, no).or_else(|| match self.func[condition].op {
                    Op::ICmp(pred) => self.select_to_integer_op(pred, condition, yes, no),
                    Op::FCmp(pred) => self.select_to_float_bound(inst, pred, condition, yes, no),
                    _ => None,
                })
            }
        }
    }

    /// Converting what was chosen takes one conversion, and choosing what was converted two.
    fn select_before_conversion(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        use Op::*;
        let Inst { op, ty, .. } = self.func[yes];
        if !matches!(op, FPToSI | FPToUI | SIToFP | UIToFP | FPExt | FPTrunc) {
            return None;
        }
        let x = self.func.arg(yes, 0);
        let y = self.operand(op, no)?;
        (self.ty(x) == self.ty(y) && self.used_once(yes) && self.used_once(no)).then(|| {
            let chosen = self.select(condition, x, y);
            self.cast(op, ty, chosen)
        })
    }

    fn select_to_logic(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let truth = |arm, if_condition| {
            if arm == condition { Some(if_condition) } else { self.func.as_const(arm).map(|bit| bit != 0) }
        };
        let (op, inverts, other) = match (truth(yes, true), truth(no, false)) {
            (Some(true), _) => (Op::Or, false, no),
            (_, Some(false)) => (Op::And, false, yes),
            (Some(false), _) => (Op::And, true, no),
            (_, Some(true)) => (Op::Or, true, yes),
            (None, None) => return None,
        };
        let condition = if inverts { self.not(condition) } else { condition };
        Some(self.binary(op, NO_FLAGS, condition, other))
    }

    fn fold_nested_selects(&mut self, inst: Inst, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let operands = match (self.arms(yes), self.arms(no)) {
            (Some([inner, x, _]), _) if inner == condition => [condition, x, no],
            (_, Some([inner, _, y])) if inner == condition => [condition, yes, y],
            (Some([inner, x, y]), _) if y == no && self.used_once(yes) => {
                [self.binary(Op::And, NO_FLAGS, condition, inner), x, no]
            }
            (_, Some([inner, x, y])) if x == yes && self.used_once(no) => {
                [self.binary(Op::Or, NO_FLAGS, condition, inner), yes, y]
            }
            _ => return None,
        };
        Some(self.emit(inst, &operands))
    }

    fn select_to_integer_op(
        &mut self,
        pred: IntPred,
        compare: Value,
        yes: Value,
        no: Value,
    ) -> Option<Value> {
        let a = self.func.arg(compare, 0);
        let b = self.func.arg(compare, 1);
        // From here on the select gives `a` if `a pred b`, and `other` if not.
        let (pred, other) = if yes == a { (pred, no) } else { (no == a).then(|| (pred.inverse(), yes))? };
        if self.ty(a) != Type::I32 {
            return None;
        }
        let bound = self.func.as_signed(b);
        if matches!((pred, bound), (IntPred::Sge, Some(0)) | (IntPred::Sgt, Some(0 | -1)))
            && self.negated(other) == Some(a)
        {
            return Some(self.cast(Op::Abs, Type::I32, a));
        }
        (other == b).then(|| match pred {
            IntPred::Eq => b,
            IntPred::Ne => a,
            IntPred::Slt | IntPred::Sle => self.binary(Op::SMin, NO_FLAGS, a, b),
            IntPred::Sgt | IntPred::Sge => self.binary(Op::SMax, NO_FLAGS, a, b),
            IntPred::Ult | IntPred::Ule => self.binary(Op::UMin, NO_FLAGS, a, b),
            IntPred::Ugt | IntPred::Uge => self.binary(Op::UMax, NO_FLAGS, a, b),
        })
    }

    /// `a > b ? a : b` is `maxnum` if a NaN can only be in `a`, where both give `b`, and if it does
    /// not matter which of two zeros comes out.
    fn select_to_float_bound(
        &mut self,
        inst: Inst,
        pred: FloatPred,
        compare: Value,
        yes: Value,
        no: Value,
    ) -> Option<Value> {
        let a = self.func.arg(compare, 0);
        let b = self.func.arg(compare, 1);
        let pred = if (yes, no) == (a, b) { pred } else { ((yes, no) == (b, a)).then(|| pred.inverse())? };
        let op = match pred.0 & (FloatPred::GREATER | FloatPred::LESS) {
            FloatPred::GREATER => Op::MaxNum,
            FloatPred::LESS => Op::MinNum,
            _ => return None,
        };
        let compare_flags = self.func[compare].flags;
        let bound = self.func.as_const(b);
        let nan_agrees = compare_flags.contains(Flags::NNAN)
            || pred.0 & FloatPred::UNORDERED == 0 && bound.is_some_and(|bits| !is_nan(inst.ty, bits));
        let zero_agrees = inst.flags.contains(Flags::NSZ)
            || bound.is_some_and(|bits| bits << (129 - inst.ty.bits()) != 0)
            // The greater of two zeros is the positive one.
            || (op, bound) == (Op::MaxNum, Some(0)) && pred.0 & FloatPred::EQUAL == 0;
        // Given a signalling NaN, `maxnum` may answer with a NaN.
        let is_quiet = compare_flags.contains(Flags::NNAN) || self.never_signals(a, 3);
        (nan_agrees && zero_agrees && is_quiet).then(|| self.binary(op, inst.flags, a, b))
    }

    /// Whether `value` is known, within `depth` steps, to be no signalling NaN. Arithmetic gives none.
    fn never_signals(&self, value: Value, depth: u32) -> bool {
        use Op::*;
        let inst = &self.func[value];
        let args = self.func.args(value);
        let passed_on = match inst.op {
            FAdd | FSub | FMul | FDiv | Fma | FMulAdd | MinNum | MaxNum | Sqrt | Exp2 | Log2 | FPExt
            | FPTrunc | SIToFP | UIToFP | Canonicalize => return true,
            Const => return self.func.as_const(value).is_some_and(|bits| !is_nan(inst.ty, bits)),
            FNeg | FAbs | Phi if args.len() <= 4 => args,
            Select => &args[1..],
            _ => return false,
        };
        depth > 0 && passed_on.iter().all(|&arg| self.never_signals(arg, depth - 1))
    }
}
