//! If-conversion: replaces a branch around a few pure instructions by selects. LLVM does this in `simplifycfg`
//! (`foldTwoEntryPHINode`) and `early-ifcvt`.
//!
//! ```text
//! if (c) x = a + 1; else x = b;    =>    t = a + 1; x = select c, t, b
//! ```
//!
//! Needs a function without unreachable blocks, and leaves none. Both arms are speculated, that is, run whatever
//! the condition. That pays more often than on a CPU: a divergent branch takes several instructions to narrow and
//! restore the lane mask, and the wave usually runs both arms anyway. Blocks are visited in postorder, so inner
//! branches go first and a small nest collapses in one sweep.

use wavelift_ir::{Block, Effect, Function, Inst, Op};

use crate::edit::{self, Values};
use crate::simplify_cfg::merge_successor;
use crate::{Context, cost, simplify_cfg};

/// The greatest cost, in machine instructions, of both arms and the selects together.
pub const DEFAULT_SPECULATION_LIMIT: u32 = 10;

/// The most instructions in an arm, free ones included.
const LENGTH_LIMIT: usize = 32;

/// Converts every triangle (`if`) and diamond (`if`-`else`) that is cheap enough.
/// `cost_limit` is what both arms and the selects may cost together.
pub fn if_convert(func: &mut Function, context: &mut Context, cost_limit: u32) {
    let mut changed = false;
    for &block in context.cfg(func).order.iter().rev() {
        if let Some(diamond) = Diamond::find(func, block, cost_limit) {
            diamond.convert(func);
            changed = true;
        }
    }
    if changed {
        simplify_cfg(func);
    }
}

/// One side of a branch.
struct Arm {
    /// The last block before the join. For the empty side of a triangle, that is the branch's own.
    last: Block,
    join: Block,
    cost: u32,
}

impl Arm {
    /// The side that leads from `head` to `first`. It is empty unless `first` can be speculated.
    fn new(func: &Function, head: Block, first: Block) -> Self {
        let data = &func.blocks[first];
        if let (&[_], &[join], [work @ .., _]) = (&data.preds[..], &data.succs[..], &data.insts[..])
            && work.len() <= LENGTH_LIMIT
            && work.iter().all(|&value| func[value].effect() == Effect::Pure)
        {
            let cost = work.iter().map(|&value| cost::of(func, value)).sum();
            return Self { last: first, join, cost };
        }
        Self { last: head, join: first, cost: 0 }
    }
}

/// A branch whose two arms meet again at once.
struct Diamond {
    head: Block,
    /// The last block of the arm that is taken if the condition holds, and of the other.
    arms: [Block; 2],
    join: Block,
    /// What the phis of the join receive from each arm.
    if_yes: Values,
    if_no: Values,
}

impl Diamond {
    /// The diamond that starts at `head`, if there is one that is cheap enough.
    fn find(func: &Function, head: Block, cost_limit: u32) -> Option<Self> {
        let [first, second] = func.blocks[head].succs[..] else { return None };
        let yes = Arm::new(func, head, first);
        let no = Arm::new(func, head, second);
        let join = yes.join;
        if join != no.join || yes.last == no.last || func[func.terminator(head)].op != Op::Branch {
            return None;
        }
        if func.blocks[join].preds.len() > edit::EDGE_LIMIT {
            return None;
        }
        let if_yes = edit::phi_inputs(func, join, yes.last);
        let if_no = edit::phi_inputs(func, join, no.last);
        let differing = if_yes.iter().zip(&if_no).filter(|(a, b)| a != b);
        let selects: u32 = differing.map(|(&input, _)| func[input].ty.bits().div_ceil(32)).sum();
        if yes.cost + no.cost + selects > cost_limit {
            return None;
        }
        Some(Self { head, arms: [yes.last, no.last], join, if_yes, if_no })
    }

    /// Moves both arms into the head, and selects between their results.
    fn convert(self, func: &mut Function) {
        let Self { head, arms, join, if_yes, if_no } = self;
        let branch = func.terminator(head);
        let condition = func.arg(branch, 0);
        let loc = func[branch].loc;
        func.blocks[head].insts.pop();
        func.blocks[head].succs.clear();
        for arm in arms {
            edit::remove_pred(func, join, arm);
            if arm != head {
                let mut work = std::mem::take(&mut func.blocks[arm]).insts;
                work.pop();
                func.blocks[head].insts.extend(work);
            }
        }
        let choices = if_yes.into_iter().zip(if_no).map(|(a, b)| [condition, a, b]);
        if func.blocks[join].preds.is_empty() {
            // Each phi becomes its select, so that its users need not change.
            for (position, operands) in choices.enumerate() {
                let phi = func.blocks[join].insts[position];
                func[phi].op = Op::Select;
                func.set_args(phi, &operands);
            }
        } else {
            let mut inputs = Values::new();
            for operands in choices {
                let select = Inst::new(Op::Select, func[operands[1]].ty).at(loc);
                inputs.push(func.append(head, select, &operands));
            }
            edit::add_pred(func, join, head, &inputs);
        }
        edit::append_jump(func, head, join);
        // A long block cannot be an arm, and copying it at every step of a chain would be quadratic.
        if func.blocks[join].insts.len() <= LENGTH_LIMIT {
            merge_successor(func, head);
        }
    }
}
