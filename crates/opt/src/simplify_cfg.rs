//! CFG simplification, a small part of LLVM's `simplifycfg`.
//!
//! Takes any function. One sweep of each step, in this order:
//!
//! 1. A branch on a constant becomes a jump.
//! 2. Unreachable blocks are removed.
//! 3. Edges into an empty block go straight to its successor.
//! 4. A phi with only one input is replaced by that.
//! 5. A block is merged with its only successor, if it is the only predecessor of that.
//!
//! No block is duplicated and no two loops become one. That preserves *convergence*: the same lanes run each
//! instruction together as before.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Op, Unrolling, Value};

use crate::edit::{self, EDGE_LIMIT, Replacements, Values};

/// Leaves no unreachable block, and numbers the blocks afresh.
pub fn simplify_cfg(func: &mut Function) {
    if func.blocks.len() <= 1 && func.blocks.values().all(|block| block.succs.is_empty()) {
        return;
    }
    for block in func.blocks.keys() {
        if let Some(target) = constant_target(func, block) {
            edit::keep_only_edge(func, block, target);
        }
    }
    let cfg = Cfg::new(func);
    let mut replacements = Replacements::default();
    for &block in &cfg.order {
        remove_unreachable_preds(func, &cfg, block);
    }
    for &block in cfg.order[1..].iter().rev() {
        bypass_empty_block(func, &cfg, block);
    }
    for &block in &cfg.order {
        remove_trivial_phis(func, block, &mut replacements);
    }
    for &block in &cfg.order {
        while merge_successor(func, block) {}
    }
    renumber(func, &cfg.order);
    replacements.apply(func);
}

/// The successor that a branch or switch always takes, if its condition is constant or its targets are all the same.
pub(crate) fn constant_target(func: &Function, block: Block) -> Option<Block> {
    let succs = &func.blocks[block].succs;
    if succs.is_empty() {
        return None;
    }
    let last = func.terminator(block);
    let (&selector, keys) = func.args(last).split_first()?;
    if func[selector].op == Op::Undef || succs.iter().all(|&succ| succ == succs[0]) {
        return succs.last().copied();
    }
    let bits = func.as_const(selector)?;
    Some(match func[last].op {
        Op::Branch => succs[usize::from(bits == 0)],
        _ => succs[keys.iter().position(|&key| key == selector).map_or(0, |case| case + 1)],
    })
}

fn remove_unreachable_preds(func: &mut Function, cfg: &Cfg, block: Block) {
    if func.blocks[block].preds.iter().all(|&pred| cfg.is_reachable(pred)) {
        return;
    }
    for position in 0..func.phis(block).len() {
        let phi = func.blocks[block].insts[position];
        let inputs = func.args(phi).iter().zip(&func.blocks[block].preds);
        let kept: Values =
            inputs.filter(|(_, pred)| cfg.is_reachable(**pred)).map(|(&input, _)| input).collect();
        func.set_args(phi, &kept);
    }
    func.blocks[block].preds.retain(|pred| cfg.is_reachable(*pred));
}

/// If `block` does nothing but jump, sends its predecessors straight on.
fn bypass_empty_block(func: &mut Function, cfg: &Cfg, block: Block) {
    let data = &func.blocks[block];
    let (&[jump], &[target]) = (&data.insts[..], &data.succs[..]) else { return };
    if Unrolling::from_imm(func[jump].imm) != Unrolling::ByCost {
        return;
    }
    let is_wide = |&pred: &Block| func.blocks[pred].succs.len() > EDGE_LIMIT;
    if func.blocks[target].preds.len() + data.preds.len() > EDGE_LIMIT || data.preds.iter().any(is_wide) {
        return;
    }
    // Lanes that reconverge before they enter or repeat a loop must still do so.
    let is_header =
        |block: Block| func.blocks[block].preds.iter().any(|&pred| cfg.position(pred) >= cfg.position(block));
    if target == block || (data.preds.len() > 1 && (is_header(block) || is_header(target))) {
        return;
    }
    let inputs = edit::phi_inputs(func, target, block);
    for pred in data.preds.clone() {
        if !func.blocks[pred].succs.contains(&target) {
            edit::redirect(func, pred, block, target, &inputs);
        } else if edit::phi_inputs(func, target, pred) == inputs {
            edit::remove_pred(func, block, pred);
            edit::rename_succ(func, pred, block, target);
            if func.blocks[pred].succs.iter().all(|&succ| succ == target) {
                edit::keep_only_edge(func, pred, target);
            }
        }
    }
    if func.blocks[block].preds.is_empty() {
        edit::remove_pred(func, target, block);
        func.blocks[block] = Default::default();
    }
}

fn remove_trivial_phis(func: &mut Function, block: Block, replacements: &mut Replacements) {
    let phi_count = func.phis(block).len();
    let mut kept = 0;
    for position in 0..phi_count {
        let phi = func.blocks[block].insts[position];
        replacements.rewrite(func, phi);
        if let Some(input) = unique_input(func, phi) {
            replacements.insert(phi, input);
        } else {
            func.blocks[block].insts[kept] = phi;
            kept += 1;
        }
    }
    func.blocks[block].insts.drain(kept..phi_count);
}

/// The one value other than itself that `phi` receives, if there is just one.
pub(crate) fn unique_input(func: &Function, phi: Value) -> Option<Value> {
    let mut others = func.args(phi).iter().copied().filter(|&input| input != phi);
    let first = others.next()?;
    others.all(|input| input == first).then_some(first)
}

/// Appends the only successor of `block` to it, if nothing else leads there.
pub(crate) fn merge_successor(func: &mut Function, block: Block) -> bool {
    let [next] = func.blocks[block].succs[..] else { return false };
    if func.blocks[next].preds.len() > 1 || !func.phis(next).is_empty() {
        return false;
    }
    if func.blocks[next].succs.iter().any(|&succ| func.blocks[succ].preds.len() > EDGE_LIMIT) {
        return false;
    }
    edit::move_succs(func, next, block);
    let tail = std::mem::take(&mut func.blocks[next]).insts;
    let insts = &mut func.blocks[block].insts;
    insts.pop();
    insts.extend(tail);
    true
}

/// Keeps the blocks of `order` that have not been emptied.
fn renumber(func: &mut Function, order: &[Block]) {
    let mut old = std::mem::replace(&mut func.blocks, PrimaryMap::with_capacity(order.len()));
    let mut numbers = SecondaryMap::with_default(Block::ENTRY);
    for &block in order {
        if !old[block].insts.is_empty() {
            numbers[block] = func.blocks.push(std::mem::take(&mut old[block]));
        }
    }
    for data in func.blocks.values_mut() {
        for block in data.succs.iter_mut().chain(&mut data.preds) {
            *block = numbers[*block];
        }
    }
}
