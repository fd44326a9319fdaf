//! Rules for phis, and for a select of one.

use wavelift_ir::cfg::Loop;
use wavelift_ir::{Effect, Op, Value};

use super::{Folder, constants};
use crate::edit::Values;
use crate::loops::entry_and_latch;

/// How many operations deep the next value of a phi is evaluated.
const DEPTH: u32 = 4;

impl Folder<'_> {
    /// The constant that `phi`, in the header of loop `id`, starts with, if each round gives it that again. This is the
    /// optimistic assumption of Wegman and Zadeck's *Constant Propagation with Conditional Branches*, for one phi.
    pub(super) fn steady_value(&mut self, id: Loop, phi: Value) -> Option<Value> {
        let (_, latch) = entry_and_latch(self.func, self.cfg, id)?;
        let back = usize::from(self.func.blocks[self.block].preds[1] == latch);
        let start = self.func.arg(phi, 1 - back);
        let next = self.func.arg(phi, back);
        // Anything but a choice that may lead back to the start would hardly be steady.
        if !self.is_const(start) || self.func[next].op != Op::Select {
            return None;
        }
        (self.evaluate_with(next, (phi, start), DEPTH)? == start).then_some(start)
    }

    /// The constant that `value` comes to, if a phi has the `assumed` one.
    fn evaluate_with(&mut self, value: Value, assumed: (Value, Value), depth: u32) -> Option<Value> {
        let inst = self.func[value];
        match (inst.op, self.func.args(value)) {
            _ if value == assumed.0 => Some(assumed.1),
            (Op::Const, _) => Some(value),
            _ if depth == 0 || inst.effect() != Effect::Pure => None,
            (Op::Select, &[condition, yes, no]) => {
                let truth = self.evaluate_with(condition, assumed, depth - 1)?;
                self.evaluate_with(if self.func.as_const(truth)? != 0 { yes } else { no }, assumed, depth - 1)
            }
            (_, args) => {
                let mut known = Values::from_slice(args);
                for arg in &mut known {
                    *arg = self.evaluate_with(*arg, assumed, depth - 1)?;
                }
                let trial = self.func.create(inst, &known);
                constants::evaluate(self.func, trial)
            }
        }
    }

    /// `if (c) x = ..; select(c, x, old x) => x`: the phi after a branch on the same condition has made that choice.
    pub(super) fn fold_repeated_choice(&self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        [(yes, no, 1), (no, yes, 0)].into_iter().find_map(|(phi, other, other_side)| {
            if self.func[phi].op != Op::Phi {
                return None;
            }
            let join = self.table.def_block(phi);
            let head = self.cfg.idom(join);
            let branch = self.func.terminator(head);
            let [first, second] = self.func.blocks[join].preds[..] else { return None };
            if self.func[branch].op != Op::Branch || self.func.arg(branch, 0) != condition {
                return None;
            }
            // The side on which the select takes `other` must lead straight to the join, and give the phi just that.
            let start = self.func.blocks[head].succs[other_side];
            let is_arm =
                self.func.blocks[start].preds[..] == [head] && self.func.blocks[start].succs[..] == [join];
            let last = if start == join { head } else { is_arm.then_some(start)? };
            let is_forward = self.cfg.is_reducible() && self.cfg.loop_headed_by(join).is_none();
            let edge = [first, second].iter().position(|&pred| pred == last)?;
            (is_forward && self.func.arg(phi, edge) == other).then_some(phi)
        })
    }
}
