//! Prepares any control-flow graph for a wave, whose lanes share one program counter.
//!
//! [`lower_switches`] and [`fix_irreducible`] leave a reducible graph of two-way branches.
//! [`structure`] then gives it the last few regularities, and finds out what is divergent and which
//! way the wave goes. The branches themselves stay as they are: vector registers are allocated along
//! the edges that a lane takes, and only then is the wave's way written out.

mod irreducible;
mod per_lane;
mod switches;
mod uniformity;

pub use irreducible::fix_irreducible;
pub use switches::lower_switches;
pub use uniformity::Uniformity;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Inst, Op, Type};

use crate::edit::{Values, add_pred, funnel};

/// Needs a reducible kernel without switches or unreachable blocks. Guarantees that
///
/// - one block returns, and it is the last in the order;
/// - a loop has an exit, one latch, and a preheader that leads nowhere else;
/// - no scalar register has to hold different things for different lanes (see `per_lane`).
pub fn structure(func: &mut Function) -> (Cfg, Uniformity) {
    let exit = merge_returns(func);
    let mut cfg = Cfg::new(func);
    let block_count = func.blocks.len();
    // New blocks are not in `cfg`, so look at the edges before making any.
    let stays_in = |id, block: &Block| func.blocks[*block].succs.iter().all(|&succ| cfg.contains(id, succ));
    let endless: Vec<_> =
        cfg.loops.keys().map(|id| cfg.blocks_of(id).iter().all(|block| stays_in(id, block))).collect();
    for (id, is_endless) in cfg.loops.keys().zip(endless) {
        let header = cfg.loops[id].header;
        let (latches, entries): (Vec<_>, Vec<_>) =
            func.blocks[header].preds.iter().partition(|&&pred| cfg.contains(id, pred));
        if entries.len() > 1 || func.blocks[entries[0]].succs.len() > 1 {
            funnel(func, &entries, header);
        }
        if latches.len() > 1 || cfg.loop_of(latches[0]) != Some(id) || is_endless {
            let latch = funnel(func, &latches, header);
            if is_endless {
                add_untaken_exit(func, latch, exit);
            }
        }
    }
    if func.blocks.len() != block_count {
        cfg = Cfg::new(func);
    }
    let uniformity = Uniformity::new(func, &cfg);
    per_lane::widen_mask_phis(func, &cfg, &uniformity);
    if uniformity.has_divergent_loop() {
        per_lane::copy_loop_results(func, &cfg, &uniformity);
    }
    (cfg, uniformity)
}

/// Makes every path end in one block. What is unreachable may as well end there too.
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
    let exit = func.new_block();
    func.append(exit, Inst::new(Op::Return, Type::VOID), &[]);
    for block in ends {
        let last = func.terminator(block);
        func[last].op = Op::Jump;
        func.add_edge(block, exit);
    }
    exit
}

/// A wave without lanes skips forward to where lanes wait, so even an endless loop needs such a place.
fn add_untaken_exit(func: &mut Function, latch: Block, exit: Block) {
    let (jump, always) = (func.terminator(latch), func.int(Type::I1, 1));
    func[jump].op = Op::Branch;
    func.set_args(jump, &[always]);
    func.blocks[latch].succs.push(exit);
    let inputs: Values =
        Values::from_slice(func.phis(exit)).iter().map(|&phi| func.undef(func[phi].ty)).collect();
    add_pred(func, exit, latch, &inputs);
}
