//! Induction variable analysis: recognises phis that change by a constant in each iteration, and derives trip
//! counts and ranges from the loop's exit test.
//!
//! ```text
//! i = phi [start, entry], [next, latch]
//! next = i + step
//! br (next < bound), header, exit
//! ```
//!
//! These are the *basic* induction variables, which LLVM's `ScalarEvolution` writes `{start,+,step}`. The loop
//! must have one entry and one latch.

use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::{Block, Flags, Function, IntPred, Op, Value};

use super::entry_and_latch;
use crate::facts::{Fact, low_mask, tracked_width};

/// A phi that starts at `start` and gains `step` in each iteration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InductionVariable {
    pub start: Value,
    pub step: i64,
    /// The phi's input from the latch.
    pub next: Value,
    pub test: Option<ExitTest>,
}

/// The loop repeats only while `(phi + offset) pred bound` holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ExitTest {
    /// The block that ends with the test.
    pub block: Block,
    pred: IntPred,
    bound: Value,
    /// What has been added to the phi before it is compared.
    offset: i64,
}

/// How much is added to `phi` to give `value`, if that is a constant.
fn distance(func: &Function, phi: Value, value: Value) -> Option<i64> {
    let inst = &func[value];
    match *func.args(value) {
        _ if value == phi => Some(0),
        [base, step] if base == phi && matches!(inst.op, Op::Add | Op::PtrAdd) => func.as_signed(step),
        [base, step] if base == phi && inst.op == Op::Or && inst.flags.contains(Flags::NUW) => {
            func.as_signed(step)
        }
        _ => None,
    }
}

impl InductionVariable {
    /// Recognises `phi`, in the header of loop `id`, as an induction variable.
    pub fn of(func: &Function, cfg: &Cfg, id: Loop, phi: Value) -> Option<Self> {
        tracked_width(func[phi].ty)?;
        let header = cfg.loops[id].header;
        let (_, latch) = entry_and_latch(func, cfg, id)?;
        let back = usize::from(func.blocks[header].preds[1] == latch);
        let start = func.arg(phi, 1 - back);
        let next = func.arg(phi, back);
        let step = distance(func, phi, next).filter(|&step| step != 0)?;
        let test = [latch, header].into_iter().find_map(|block| ExitTest::of(func, cfg, id, block, phi));
        Some(Self { start, step, next, test })
    }

    /// The trip count: how often the header runs, if only this variable's test ends the loop.
    pub fn trip_count(&self, func: &Function) -> Option<u64> {
        let test = self.test?;
        let bits = func[self.next].ty.element_bits();
        let start = func.as_const(self.start)? as u64;
        let bound = func.as_const(test.bound)? as u64;
        // Flipping the sign bit turns a signed comparison into an unsigned one.
        let flip = u64::from(test.pred.is_signed()) << (bits - 1);
        let read = |number: u64| i128::from((number ^ flip) & low_mask(bits));
        let first = read(start.wrapping_add(test.offset as u64));
        let bound = read(bound);
        let step = i128::from(self.step);
        let stride = i128::from(self.step).abs();
        let gap = match (test.pred, step > 0) {
            (IntPred::Ne, _) => {
                let gap = ((bound - first) * step.signum()) & i128::from(low_mask(bits));
                if gap % stride != 0 {
                    return None;
                }
                return u64::try_from(gap / stride + 1).ok();
            }
            (IntPred::Ult | IntPred::Slt, true) => bound - first,
            (IntPred::Ule | IntPred::Sle, true) => bound - first + 1,
            (IntPred::Ugt | IntPred::Sgt, false) => first - bound,
            (IntPred::Uge | IntPred::Sge, false) => first - bound + 1,
            _ => return None,
        };
        let passes = (gap.max(0) + stride - 1) / stride;
        let never_wraps = (0..=low_mask(bits).into()).contains(&(first + passes * step));
        if never_wraps { u64::try_from(passes + 1).ok() } else { None }
    }

    /// What is known about the phi, given what `of` knows about other values.
    pub fn fact(&self, func: &Function, of: impl Fn(Value) -> Fact) -> Fact {
        let start = of(self.start);
        let any = Fact::any(start.bits);
        let mut min = i128::from(start.min);
        let mut max = i128::from(start.max);
        let step = i128::from(self.step);
        let never_wraps = func[self.next].op != Op::PtrAdd && func[self.next].flags.contains(Flags::NSW);
        if let Some(trip_count) = self.trip_count(func) {
            let last = min + step * i128::from(trip_count - 1);
            min = min.min(last);
            max = max.max(last);
        } else if let Some(limit) = self.upper_limit(of, start) {
            max = limit;
        } else if never_wraps && step > 0 {
            max = any.max.into();
        } else if never_wraps {
            min = any.min.into();
        } else {
            min = any.min.into();
            max = any.max.into();
        }
        Fact::between(start.bits, min, max).aligned(start.trailing_zeros().min(self.step.trailing_zeros()))
    }

    /// The greatest value of an increasing variable, if its test stops it before it can wrap.
    fn upper_limit(&self, of: impl Fn(Value) -> Fact, start: Fact) -> Option<i128> {
        let test = self.test.filter(|test| self.step > 0 && (0..=self.step).contains(&test.offset))?;
        let bound = of(test.bound);
        let compares_as_signed =
            test.pred.is_signed() || (start.is_non_negative() && bound.is_non_negative());
        if !compares_as_signed {
            return None;
        }
        let greatest_passing = match test.pred {
            IntPred::Ult | IntPred::Slt => i128::from(bound.max) - 1,
            IntPred::Ule | IntPred::Sle => bound.max.into(),
            _ => return None,
        };
        let limit = (greatest_passing + i128::from(self.step - test.offset)).max(start.max.into());
        (limit + i128::from(test.offset) <= Fact::any(start.bits).max.into()).then_some(limit)
    }
}

impl ExitTest {
    /// The exit test on `phi` that ends `block`, which must run in every iteration.
    fn of(func: &Function, cfg: &Cfg, id: Loop, block: Block, phi: Value) -> Option<Self> {
        let [taken, other] = func.blocks[block].succs[..] else { return None };
        let branch = func.terminator(block);
        let condition = func.arg(branch, 0);
        let (Op::Branch, Op::ICmp(pred)) = (func[branch].op, func[condition].op) else { return None };
        let pred = match (cfg.contains(id, taken), cfg.contains(id, other)) {
            (true, false) => pred,
            (false, true) => pred.inverse(),
            _ => return None,
        };
        let left = func.arg(condition, 0);
        let right = func.arg(condition, 1);
        let test =
            |pred, tested, bound| Some(Self { block, pred, bound, offset: distance(func, phi, tested)? });
        test(pred, left, right).or_else(|| test(pred.swapped(), right, left))
    }
}
