//! Structurization: prepares any control-flow graph for a wave, whose lanes share one program counter.
//!
//! At a *divergent* branch the lanes go different ways. The wave then runs one side after the other, with the
//! lanes of the other side switched off, until they *reconverge* at a block that they all reach.
//!
//! [`lower_switches`] and [`fix_irreducible`] leave a reducible graph of two-way branches. [`structure`] gives it
//! one return and canonical loops, like LLVM's `mergereturn` and `loop-simplify`. It then finds the divergent
//! branches and where their lanes reconverge.
//!
//! LLVM's `structurizecfg` rewrites the branches at this point. Here they stay, as in ACO's *logical* CFG: vector
//! registers are allocated along the edges that a lane takes. The wave's own path, ACO's *linear* CFG, is only
//! planned here, and `linearize` writes it out later.

mod irreducible;
mod per_lane;
mod switches;
mod uniformity;
mod waterfall;

use std::rc::Rc;

pub use irreducible::fix_irreducible;
pub use switches::lower_switches;
pub use uniformity::Uniformity;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Error, Function, Inst, Op, Type, Value};

use crate::Context;
use crate::edit::{Values, add_pred, insert_before_terminator, return_to, split_predecessors};
use crate::loops::Exits;

/// Needs a reducible kernel without switches or unreachable blocks. Guarantees that
///
/// - one block returns, and it is the last in the order;
/// - a loop has an exit, one latch, and a preheader that leads nowhere else;
/// - no scalar register has to hold different things for different lanes (see `per_lane` and `waterfall`).
pub fn structure(func: &mut Function, context: &mut Context) -> Result<(Rc<Cfg>, Uniformity), Error> {
    let (cfg, uniformity) = canonicalise_and_analyse(func, context)?;
    if waterfall::add_loops(func, &uniformity) {
        return canonicalise_and_analyse(func, context);
    }
    Ok((cfg, uniformity))
}

fn canonicalise_and_analyse(
    func: &mut Function,
    context: &mut Context,
) -> Result<(Rc<Cfg>, Uniformity), Error> {
    let mut exit = merge_returns(func);
    let cfg = context.cfg(func);
    let exits = Exits::new(func, &cfg);
    if cfg.is_reachable(exit) && cfg.loops.keys().any(|id| exits.of(id).next().is_none()) {
        // The edge from an endless loop must not lead to any use of a value that the loop lacks.
        exit = join_ends(func, &[exit]);
    }
    for id in cfg.loops.keys() {
        let is_endless = exits.of(id).next().is_none();
        let header = cfg.loops[id].header;
        let (latches, entries): (Vec<_>, Vec<_>) =
            func.blocks[header].preds.iter().partition(|&&pred| cfg.contains(id, pred));
        if entries.len() > 1 || func.blocks[entries[0]].succs.len() > 1 {
            split_predecessors(func, &entries, header);
        }
        if latches.len() > 1 || cfg.loop_of(latches[0]) != Some(id) || is_endless {
            let latch = split_predecessors(func, &latches, header);
            if is_endless {
                add_untaken_exit(func, latch, exit);
            }
        }
    }
    let mut cfg = context.cfg(func);
    if put_short_sides_first(func, &cfg) {
        cfg = context.cfg(func);
    }
    let uniformity = Uniformity::new(func, &cfg)?;
    per_lane::widen_mask_phis(func, &cfg, &uniformity);
    if uniformity.has_divergent_loop() {
        per_lane::copy_loop_results(func, &cfg, &uniformity);
    }
    Ok((cfg, uniformity))
}

/// Swaps the targets of a branch whose first side is long. Lanes wait for one side while the other runs, so in a
/// chain of branches whose long sides all came first, the points of reconvergence would pile up. Tells whether it
/// swapped any.
fn put_short_sides_first(func: &mut Function, cfg: &Cfg) -> bool {
    /// A side that dominates so many blocks is long.
    const LONG: u32 = 256;
    let mut changed = false;
    for &block in cfg.order.iter().filter(|&&block| cfg.dominated_count(block) > LONG) {
        let [first, second] = func.blocks[block].succs[..] else { continue };
        let are_sides = [first, second].iter().all(|&side| func.blocks[side].preds.len() == 1);
        if are_sides && cfg.dominated_count(first) > LONG.max(cfg.dominated_count(second)) {
            let branch = func.terminator(block);
            let one = func.int(Type::I1, 1);
            let not = Inst::new(Op::Xor, Type::I1).at(func[branch].loc);
            let opposite = func.create(not, &[func.arg(branch, 0), one]);
            insert_before_terminator(func, block, opposite);
            func.set_args(branch, &[opposite]);
            func.blocks[block].succs.swap(0, 1);
            changed = true;
        }
    }
    changed
}

/// Makes every path end in one returning block, those that end in `unreachable` included.
fn merge_returns(func: &mut Function) -> Block {
    let mut ends = Vec::new();
    for block in func.blocks.keys() {
        let Some(&last) = func.blocks[block].insts.last() else { continue };
        match func.blocks[block].succs[..] {
            [] => ends.push(block),
            [first, second] if first == second => {
                func.blocks[block].succs.pop();
                func[last].op = Op::Jump;
                func.set_args(last, &[]);
            }
            _ => {}
        }
    }
    if let [only] = ends[..]
        && func[func.terminator(only)].op == Op::Return
    {
        return only;
    }
    join_ends(func, &ends)
}

/// Makes a block that only returns, and has `ends` jump there. Their results meet in a phi for each word.
fn join_ends(func: &mut Function, ends: &[Block]) -> Block {
    let result = func.result;
    let word_count = if result == Type::VOID { 0 } else { result.lanes() };
    let exit = func.new_block();
    let mut words = Vec::new();
    for index in 0..word_count {
        let inputs: Values = ends.iter().map(|&end| returned_word(func, end, index)).collect();
        words.push(func.append(exit, Inst::new(Op::Phi, result.element()), &inputs));
    }
    if result.is_vector() {
        words = vec![func.append(exit, Inst::new(Op::BuildVector, result), &words)];
    }
    func.append(exit, Inst::new(Op::Return, Type::VOID), &words);
    for &block in ends {
        return_to(func, block, exit);
    }
    exit
}

/// Element number `index` of what `block` returns, or all of it if that is a scalar.
fn returned_word(func: &mut Function, block: Block, index: u32) -> Value {
    let ty = func.result.element();
    let &[result] = func.args(func.terminator(block)) else { return func.undef(ty) };
    match func[result].op {
        _ if !func.result.is_vector() => result,
        Op::BuildVector => func.arg(result, index as usize),
        _ => {
            let index = func.int(Type::I32, index.into());
            let word = func.create(Inst::new(Op::ExtractElement, ty), &[result, index]);
            insert_before_terminator(func, block, word);
            word
        }
    }
}

/// Gives an endless loop an exit that is never taken. A wave without active lanes skips forward to where lanes
/// wait, so every loop needs such a block.
fn add_untaken_exit(func: &mut Function, latch: Block, exit: Block) {
    let jump = func.terminator(latch);
    let always = func.int(Type::I1, 1);
    func[jump].op = Op::Branch;
    func.set_args(jump, &[always]);
    func.blocks[latch].succs.push(exit);
    let inputs: Values =
        Values::from_slice(func.phis(exit)).iter().map(|&phi| func.undef(func[phi].ty)).collect();
    add_pred(func, exit, latch, &inputs);
}
