//! Peephole rules for selects, and for operations on a select between two constants.

use wavelift_ir::{Flags, FloatPred, Inst, IntPred, Op, Type, Value};

use super::constants::{self, is_nan};
use super::{Folder, NO_FLAGS};

impl Folder<'_> {
    /// The `i1` that `value` extends with `extension`.
    pub(super) fn extended_bool(&self, extension: Op, value: Value) -> Option<Value> {
        self.operand(extension, value).filter(|&bit| self.ty(bit) == Type::I1)
    }

    /// The condition and arms of a select.
    fn arms(&self, value: Value) -> Option<[Value; 3]> {
        if self.func[value].op != Op::Select {
            return None;
        }
        self.func.args(value).try_into().ok()
    }

    /// The condition and arms of a select between two constants. An extended `i1` counts as one.
    fn constant_arms(&mut self, value: Value) -> Option<[Value; 3]> {
        let Inst { op, ty, .. } = self.func[value];
        if matches!(op, Op::ZExt | Op::SExt) {
            let bit = self.extended_bool(op, value)?;
            let if_set = self.func.int(ty, if op == Op::ZExt { 1 } else { -1 });
            let if_clear = self.func.int(ty, 0);
            return Some([bit, if_set, if_clear]);
        }
        self.arms(value).filter(|&[_, yes, no]| self.is_const(yes) && self.is_const(no))
    }

    /// `op(select(c, k, l), other) => select(c, op(k, other), op(l, other))`, if all but `c` are constants.
    #[inline(always)]
    pub(super) fn fold_into_select(
        &mut self,
        inst: Inst,
        choice: Value,
        other: Option<Value>,
    ) -> Option<Value> {
        let may_be_choice = matches!(self.func[choice].op, Op::Select | Op::ZExt | Op::SExt);
        if may_be_choice { self.evaluate_arms(inst, choice, other) } else { None }
    }

    fn evaluate_arms(&mut self, inst: Inst, choice: Value, other: Option<Value>) -> Option<Value> {
        let stays_narrow = inst.ty.bits() == 1 || inst.ty.bits() == 32 || inst.ty == Type::F16;
        if !stays_narrow || other.is_some_and(|other| !self.is_const(other)) {
            return None;
        }
        let [condition, yes, no] = self.constant_arms(choice)?;
        if inst.ty != Type::I1 && self.func[choice].op == Op::Select && !self.has_one_use(choice) {
            return None;
        }
        let mut evaluate = |arm| {
            let trial = match other {
                Some(other) => self.func.create(inst, &[arm, other]),
                None => self.func.create(inst, &[arm]),
            };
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
        if let Some(phi) = self.fold_repeated_choice(condition, yes, no) {
            return Some(phi);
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
        if inst.ty == Type::I32 && self.func.as_signed(yes) == Some(1) && self.func.as_signed(no) == Some(0) {
            return Some(self.cast(Op::ZExt, inst.ty, condition));
        }
        if let Some(merged) = self.fold_nested_selects(inst, condition, yes, no) {
            return Some(merged);
        }
        match self.func[condition].op {
            Op::ICmp(pred) => self
                .select_to_distance(pred, condition, yes, no)
                .or_else(|| self.select_to_integer_op(pred, condition, yes, no)),
            Op::FCmp(pred) => self.select_to_float_bound(inst, pred, condition, yes, no),
            _ => None,
        }
    }

    /// `select(c, convert(x), convert(y)) => convert(select(c, x, y))`, which saves a conversion.
    fn select_before_conversion(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        use Op::*;
        let Inst { op, ty, .. } = self.func[yes];
        if !matches!(op, FPToSI | FPToUI | SIToFP | UIToFP | FPExt | FPTrunc) {
            return None;
        }
        let x = self.func.arg(yes, 0);
        let y = self.operand(op, no)?;
        if self.ty(x) != self.ty(y) || !self.has_one_use(yes) || !self.has_one_use(no) {
            return None;
        }
        let chosen = self.select(condition, x, y);
        Some(self.cast(op, ty, chosen))
    }

    /// A select of `i1`s with a known arm is an `and` or an `or`.
    fn select_to_logic(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        // An arm that is the condition itself is known too, since that decided for it.
        let as_bool = |arm| self.func.as_const(arm).map(|bit| bit != 0);
        let known_yes = if yes == condition { Some(true) } else { as_bool(yes) };
        let known_no = if no == condition { Some(false) } else { as_bool(no) };
        let (op, condition, other) = match (known_yes, known_no) {
            (Some(true), _) => (Op::Or, condition, no),
            (_, Some(false)) => (Op::And, condition, yes),
            (Some(false), _) => (Op::And, self.not(condition), no),
            (_, Some(true)) => (Op::Or, self.not(condition), yes),
            (None, None) => return None,
        };
        Some(self.binary(op, NO_FLAGS, condition, other))
    }

    /// Merges two selects that share their condition or an arm.
    fn fold_nested_selects(&mut self, inst: Inst, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let operands = match (self.arms(yes), self.arms(no)) {
            (Some([inner, x, _]), _) if inner == condition => [condition, x, no],
            (_, Some([inner, _, y])) if inner == condition => [condition, yes, y],
            (Some([inner, x, y]), _) if y == no && self.has_one_use(yes) => {
                [self.binary(Op::And, NO_FLAGS, condition, inner), x, no]
            }
            (_, Some([inner, x, y])) if x == yes && self.has_one_use(no) => {
                [self.binary(Op::Or, NO_FLAGS, condition, inner), yes, y]
            }
            _ => return None,
        };
        Some(self.emit(inst, &operands))
    }

    /// `a > b ? a - b : b - a => max(a, b) - min(a, b)`, which needs no lane mask.
    fn select_to_distance(&mut self, pred: IntPred, compare: Value, yes: Value, no: Value) -> Option<Value> {
        let (a, b) = self.operands(Op::Sub, yes)?;
        let compared = self.operands(Op::ICmp(pred), compare)?;
        let is_alone = [compare, yes, no].iter().all(|&value| self.has_one_use(value));
        if self.ty(a) != Type::I32 || self.operands(Op::Sub, no)? != (b, a) || !is_alone {
            return None;
        }
        let pred = if compared == (a, b) { pred } else { (compared == (b, a)).then(|| pred.swapped())? };
        let extremes = match pred {
            IntPred::Sgt | IntPred::Sge => [Op::SMax, Op::SMin],
            IntPred::Ugt | IntPred::Uge => [Op::UMax, Op::UMin],
            _ => return None,
        };
        let [greater, lesser] = extremes.map(|op| self.binary(op, NO_FLAGS, a, b));
        Some(self.binary(Op::Sub, NO_FLAGS, greater, lesser))
    }

    /// Recognises `abs`, minima and maxima.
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
        let (pred, other) = if yes == a {
            (pred, no)
        } else if no == a {
            (pred.inverse(), yes)
        } else {
            return None;
        };
        if self.ty(a) != Type::I32 {
            return None;
        }
        let bound = self.func.as_signed(b);
        if matches!((pred, bound), (IntPred::Sge, Some(0)) | (IntPred::Sgt, Some(0 | -1)))
            && self.negated(other) == Some(a)
        {
            return Some(self.cast(Op::Abs, Type::I32, a));
        }
        if other != b {
            return None;
        }
        Some(match pred {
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
        let pred = if yes == a && no == b {
            pred
        } else if yes == b && no == a {
            pred.inverse()
        } else {
            return None;
        };
        let op = match pred.0 & (FloatPred::GREATER | FloatPred::LESS) {
            FloatPred::GREATER => Op::MaxNum,
            FloatPred::LESS => Op::MinNum,
            _ => return None,
        };
        let compare_flags = self.func[compare].flags;
        let bound = self.func.as_const(b);
        let nan_agrees = compare_flags.contains(Flags::NNAN)
            || (pred.0 & FloatPred::UNORDERED == 0 && bound.is_some_and(|bits| !is_nan(inst.ty, bits)));
        // Shifting the sign bit out leaves nothing of either zero.
        let bound_is_nonzero = bound.is_some_and(|bits| bits << (129 - inst.ty.bits()) != 0);
        // Of two zeros, `maxnum` gives the positive one, as `a > +0 ? a : +0` does.
        let picks_positive_zero = op == Op::MaxNum && bound == Some(0) && pred.0 & FloatPred::EQUAL == 0;
        let zero_agrees = inst.flags.contains(Flags::NSZ) || bound_is_nonzero || picks_positive_zero;
        // Given a signalling NaN, `maxnum` may answer with a NaN.
        let is_quiet = compare_flags.contains(Flags::NNAN) || self.never_signals(a, 3);
        if nan_agrees && zero_agrees && is_quiet { Some(self.binary(op, inst.flags, a, b)) } else { None }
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
