//! Loop-invariant code motion (LICM), LLVM's `licm`.
//!
//! An instruction is invariant in a loop if all its operands are defined outside it. It then moves to the
//! preheader, and from there perhaps out of the next loop. Its result is live through the whole loop afterwards,
//! so each loop has a budget of registers. A load moves only if it runs in every iteration, since it may fault.

use cranelift_entity::EntityRef;
use wavelift_ir::cfg::Loop;
use wavelift_ir::{Block, Op, Type, Value};

use super::Placer;
use crate::edit;
use crate::loops::Exits;

/// How many more registers hoisting may keep live through a loop.
const BUDGET: Pressure = Pressure { scalar: 40, vector: 32 };

/// A change in the number of live registers.
#[derive(Clone, Copy, Default)]
struct Pressure {
    scalar: i32,
    vector: i32,
}

/// What hoisting keeps for each loop.
struct LoopState {
    /// The nearest common dominator of the latches and exiting blocks. What dominates it runs in every iteration.
    must_execute: Block,
    added: Pressure,
}

impl Placer<'_> {
    /// Hoists in reverse postorder, so that an operand leaves a loop before its user is looked at.
    pub(super) fn hoist(&mut self) {
        let cfg = self.cfg;
        let exits = Exits::new(self.func, self.cfg);
        let state_of = |id: Loop| {
            let header = cfg.loops[id].header;
            let latches =
                self.func.blocks[header].preds.iter().copied().filter(|&pred| cfg.contains(id, pred));
            let ends = latches.chain(exits.of(id).map(|(from, _)| from));
            let must_execute = ends.reduce(|a, b| cfg.common_dominator(a, b)).unwrap_or(header);
            LoopState { must_execute, added: Pressure::default() }
        };
        let mut loops: Vec<_> = cfg.loops.keys().map(state_of).collect();
        for &block in cfg.order.iter().filter(|&&block| cfg.depth(block) > 0) {
            let mut insts = std::mem::take(&mut self.func.blocks[block].insts);
            insts.retain(|&value| {
                let is_hoisted = self.is_movable(value) && self.try_hoist(value, block, &mut loops);
                !is_hoisted
            });
            self.func.blocks[block].insts = insts;
        }
    }

    /// Moves `value` out of one loop after another, as far as it may go, and tells whether it moved.
    fn try_hoist(&mut self, value: Value, block: Block, loops: &mut [LoopState]) -> bool {
        let cfg = self.cfg;
        let mut target = block;
        let args = self.func.args(value);
        while let Some(id) = cfg.loop_of(target) {
            let state = &mut loops[id.index()];
            let is_in_loop = |&arg: &Value| {
                self.def_blocks[arg].expand().is_some_and(|def_block| cfg.contains(id, def_block))
            };
            if args.iter().any(is_in_loop) {
                break;
            }
            if self.func[value].op == Op::Load && !cfg.dominates(target, state.must_execute) {
                break;
            }
            let mut added = state.added;
            if !self.folds_into_users(value) {
                self.add_pressure(&mut added, value, 1);
                for &arg in args {
                    // An operand with no other use is no longer live in the loop.
                    if self.uses[arg.index()] == 1 && self.def_blocks[arg].is_some() {
                        self.add_pressure(&mut added, arg, -1);
                    }
                }
            }
            if added.scalar > BUDGET.scalar || added.vector > BUDGET.vector {
                break;
            }
            state.added = added;
            target = cfg.idom(cfg.loops[id].header);
        }
        if target == block {
            return false;
        }
        for arg in args {
            self.uses[arg.index()] -= 1;
        }
        self.def_blocks[value] = target.into();
        edit::insert_before_terminator(self.func, target, value);
        true
    }

    /// Adds the registers that hold `value`, times `sign`, to `pressure`.
    fn add_pressure(&self, pressure: &mut Pressure, value: Value, sign: i32) {
        let ty = self.func[value].ty;
        let is_vector = ty.is_float() || (self.variances.of(value).is_divergent() && ty != Type::I1);
        let registers = sign * ty.bits().div_ceil(32) as i32;
        if is_vector {
            pressure.vector += registers;
        } else {
            pressure.scalar += registers;
        }
    }
}
