//! Recognises loop counters: phis that grow by a constant on each trip, and the tests that stop them.

use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::{Block, Flags, Function, IntPred, Op, Value};

use super::entry_and_latch;
use crate::facts::{Fact, low_mask, tracked_width};

/// A phi that starts at `start` and gains `step` on each trip.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    pub start: Value,
    pub step: i64,
    /// The phi's input from the latch.
    pub next: Value,
    pub test: Option<Test>,
}

/// The loop repeats only while `counter pred bound` holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    /// The block that ends with the test.
    pub block: Block,
    pred: IntPred,
    bound: Value,
    /// What has been added to the phi before it is compared.
    ahead: i64,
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

impl Counter {
    /// The counter that `phi`, in the header of loop `id`, is.
    pub fn of(func: &Function, cfg: &Cfg, id: Loop, phi: Value) -> Option<Self> {
        tracked_width(func[phi].ty)?;
        let header = cfg.loops[id].header;
        let (_, latch) = entry_and_latch(func, cfg, id)?;
        let back = usize::from(func.blocks[header].preds[1] == latch);
        let start = func.arg(phi, 1 - back);
        let next = func.arg(phi, back);
        let step = distance(func, phi, next).filter(|&step| step != 0)?;
        let test = [latch, header].into_iter().find_map(|block| Test::of(func, cfg, id, block, phi));
        Some(Self { start, step, next, test })
    }

    /// How often the loop's header runs if only the counter's test ends the loop.
    pub fn trips(&self, func: &Function) -> Option<u64> {
        let test = self.test?;
        let bits = func[self.next].ty.element_bits();
        let start = func.as_const(self.start)? as u64;
        let bound = func.as_const(test.bound)? as u64;
        // Flipping the sign bit turns a signed comparison into an unsigned one.
        let flip = u64::from(test.pred.is_signed()) << (bits - 1);
        let read = |number: u64| i128::from((number ^ flip) & low_mask(bits));
        let first = read(start.wrapping_add(test.ahead as u64));
        let bound = read(bound);
        let step = i128::from(self.step);
        let stride = i128::from(self.step).abs();
        let gap = match (test.pred, step > 0) {
            (IntPred::Ne, _) => {
                let gap = ((bound - first) * step.signum()) & i128::from(low_mask(bits));
                return (gap % stride == 0).then(|| u64::try_from(gap / stride + 1).ok())?;
            }
            (IntPred::Ult | IntPred::Slt, true) => bound - first,
            (IntPred::Ule | IntPred::Sle, true) => bound - first + 1,
            (IntPred::Ugt | IntPred::Sgt, false) => first - bound,
            (IntPred::Uge | IntPred::Sge, false) => first - bound + 1,
            _ => return None,
        };
        let passes = (gap.max(0) + stride - 1) / stride;
        let never_wraps = (0..=low_mask(bits).into()).contains(&(first + passes * step));
        never_wraps.then(|| u64::try_from(passes + 1).ok())?
    }

    /// What is known about the phi, given what `of` knows about other values.
    pub fn fact(&self, func: &Function, of: impl Fn(Value) -> Fact) -> Fact {
        let start = of(self.start);
        let any = Fact::any(start.bits);
        let mut min = i128::from(start.min);
        let mut max = i128::from(start.max);
        let step = i128::from(self.step);
        let never_wraps = func[self.next].op != Op::PtrAdd && func[self.next].flags.contains(Flags::NSW);
        if let Some(trips) = self.trips(func) {
            let last = min + step * i128::from(trips - 1);
            min = min.min(last);
            max = max.max(last);
        } else if let Some(limit) = self.upper_limit(of, start) {
            max = limit;
        } else if never_wraps {
            (min, max) = if step > 0 { (min, any.max.into()) } else { (any.min.into(), max) };
        } else {
            min = any.min.into();
            max = any.max.into();
        }
        Fact::between(start.bits, min, max).aligned(start.trailing_zeros().min(self.step.trailing_zeros()))
    }

    /// The greatest value of a rising counter that its test stops before it can wrap.
    fn upper_limit(&self, of: impl Fn(Value) -> Fact, start: Fact) -> Option<i128> {
        let test = self.test.filter(|test| self.step > 0 && (0..=self.step).contains(&test.ahead))?;
        let bound = of(test.bound);
        let greatest_passing = match test.pred {
            _ if !(test.pred.is_signed() || start.is_non_negative() && bound.is_non_negative()) => {
                return None;
            }
            IntPred::Ult | IntPred::Slt => i128::from(bound.max) - 1,
            IntPred::Ule | IntPred::Sle => bound.max.into(),
            _ => return None,
        };
        let limit = (greatest_passing + i128::from(self.step - test.ahead)).max(start.max.into());
        (limit + i128::from(test.ahead) <= Fact::any(start.bits).max.into()).then_some(limit)
    }
}

impl Test {
    /// The test of `phi` that ends `block`, which runs on every trip.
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
            |pred, tested, bound| Some(Self { block, pred, bound, ahead: distance(func, phi, tested)? });
        test(pred, left, right).or_else(|| test(pred.swapped(), right, left))
    }
}
