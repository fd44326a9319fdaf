//! Replaces a branch around a few pure instructions by selects.
//!
//! A divergent branch takes several instructions to narrow and restore the lane mask, and the wave
//! usually runs both arms anyway. Inner branches go first, so a small nest collapses in one sweep.

use wavelift_ir::{Block, Effect, Function, Inst, Op, Value};

use crate::edit::{self, Values};
use crate::simplify_cfg::absorb_successor;
use crate::{Context, cost, simplify_cfg};

/// The greatest [cost](cost::of) of both arms and the selects together.
pub const DEFAULT_SPECULATION_LIMIT: u32 = 10;

/// The most instructions in an arm, free ones included.
const LENGTH_LIMIT: usize = 32;

/// Converts every triangle and diamond that is cheap enough. `func` must have no unreachable block.
/// `cost_limit` is what both arms and the selects may cost together.
pub fn if_convert(func: &mut Function, context: &mut Context, cost_limit: u32) {
    let mut changed = false;
    for &block in context.cfg(func).order.iter().rev() {
        changed |= convert(func, block, cost_limit).is_some();
    }
    if changed {
        simplify_cfg(func);
    }
}

/// One side of a branch: the last block before the join, the join, and the cost on the way.
fn side(func: &Function, head: Block, first: Block) -> (Block, Block, u32) {
    let data = &func.blocks[first];
    if let (&[_], &[join], [work @ .., _]) = (&data.preds[..], &data.succs[..], &data.insts[..])
        && work.len() <= LENGTH_LIMIT
        && work.iter().all(|&value| func[value].effect() == Effect::Pure)
    {
        return (first, join, work.iter().map(|&value| cost::of(func, value)).sum());
    }
    (head, first, 0)
}

fn convert(func: &mut Function, head: Block, cost_limit: u32) -> Option<()> {
    let [first, second] = func.blocks[head].succs[..] else { return None };
    let branch = func.terminator(head);
    let (yes, join, yes_cost) = side(func, head, first);
    let (no, other_join, no_cost) = side(func, head, second);
    if join != other_join || yes == no || func[branch].op != Op::Branch {
        return None;
    }
    if func.blocks[join].preds.len() > edit::WIDEST {
        return None;
    }
    let if_yes = edit::phi_inputs(func, join, yes);
    let if_no = edit::phi_inputs(func, join, no);
    let differing = if_yes.iter().zip(&if_no).filter(|(a, b)| a != b);
    let selects: u32 = differing.map(|(&input, _)| func[input].ty.bits().div_ceil(32)).sum();
    if yes_cost + no_cost + selects > cost_limit {
        return None;
    }

    let condition = func.arg(branch, 0);
    let loc = func[branch].loc;
    func.blocks[head].insts.pop();
    func.blocks[head].succs.clear();
    for arm in [yes, no] {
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
        for (place, operands) in choices.enumerate() {
            let phi = func.blocks[join].insts[place];
            func[phi].op = Op::Select;
            func.set_args(phi, &operands);
        }
    } else {
        let select = |operands: [Value; 3]| {
            func.append(head, Inst::new(Op::Select, func[operands[1]].ty).at(loc), &operands)
        };
        let inputs: Values = choices.map(select).collect();
        edit::add_pred(func, join, head, &inputs);
    }
    edit::append_jump(func, head, join);
    // A long block cannot be an arm, and copying it at every step of a chain would be quadratic.
    if func.blocks[join].insts.len() <= LENGTH_LIMIT {
        absorb_successor(func, head);
    }
    Some(())
}
