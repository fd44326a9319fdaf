//! Whole-wave mode: a computation that every lane of a wave takes part in, even those that a branch has switched off.
//!
//! `llvm.amdgcn.strict.wwm` marks where one ends. `llvm.amdgcn.set.inactive` gives the idle lanes their inputs, and in
//! any other input they are undefined. The computation is all that lies between, which LLVM finds in
//! `SIWholeQuadMode`. Selection and the interpreter both run it again, with every lane on, where it ends.

use smallvec::SmallVec;

use crate::collections::Lookup;
use crate::{Effect, Function, Intrinsic, Op, Value};

/// Whether every lane can compute `value` again from its operands.
fn is_repeatable(func: &Function, value: Value) -> bool {
    match func[value].op {
        Op::Intrinsic(Intrinsic::WholeWave | Intrinsic::ModeBarrier) => false,
        Op::Intrinsic(intrinsic) => intrinsic.effect() <= Effect::Pinned,
        op => op.effect() == Effect::Pure && !op.is_floating(),
    }
}

/// The operands of `value` whose idle lanes can reach its result.
fn whole_wave_operands(func: &Function, value: Value) -> &[Value] {
    match func[value].op {
        Op::Intrinsic(Intrinsic::WholeWave) => &[],
        Op::Intrinsic(Intrinsic::SetInactive) => &func.args(value)[1..],
        _ => func.args(value),
    }
}

/// Whether one of `inputs` depends on the idle lanes of a `set.inactive`.
fn reaches_idle_lanes(func: &Function, mut inputs: Vec<Value>) -> bool {
    let mut seen = Lookup::default();
    while let Some(value) = inputs.pop() {
        if func[value].op == Op::Intrinsic(Intrinsic::SetInactive) {
            return true;
        }
        if seen.get(&value).is_none() {
            seen.insert(value, ());
            inputs.extend(whole_wave_operands(func, value));
        }
    }
    false
}

impl Function {
    /// The instructions that the `strict.wwm` called `end` asks every lane to run, each after its operands.
    ///
    /// `None` if the computation passes through a phi, a call or memory, none of which has values for idle lanes.
    pub fn whole_wave_computation(&self, end: Value) -> Option<Vec<Value>> {
        let mut order = Vec::new();
        let mut inputs = Vec::new();
        let mut seen = Lookup::default();
        // A depth-first walk. Each entry says whether the operands of its value have been visited.
        let mut stack = SmallVec::<[(Value, bool); 16]>::from_slice(&[(self.arg(end, 0), false)]);
        while let Some((value, is_ready)) = stack.pop() {
            if is_ready {
                order.push(value);
            } else if seen.get(&value).is_none() {
                seen.insert(value, ());
                if is_repeatable(self, value) {
                    stack.push((value, true));
                    stack.extend(whole_wave_operands(self, value).iter().map(|&operand| (operand, false)));
                } else {
                    inputs.push(value);
                }
            }
        }
        if reaches_idle_lanes(self, inputs) { None } else { Some(order) }
    }
}
