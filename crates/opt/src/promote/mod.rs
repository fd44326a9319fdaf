//! Turns stack slots into SSA values.
//!
//! A slot can go if its address is only used to access it at constant offsets. It is cut wherever
//! an access starts or ends, and each piece becomes a variable. An access that covers several
//! pieces, or reads one as another type, is put together with bit casts and vector lanes, which
//! type legalisation and folding clear away.
//!
//! The slots that remain are in the entry block afterwards, unless they may be allocated in a loop.

mod copies;
mod pieces;
mod slots;
mod ssa;

use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Op};

use crate::edit::detach_unreachable;
use crate::rewrite::instructions;
use pieces::Pieces;
use slots::Slots;

/// A slot whose address was kept in another can go one round after that one. This many are tried.
const ROUND_LIMIT: usize = 8;

/// Promotes what it can, and says whether it promoted anything.
pub fn promote(func: &mut Function) -> bool {
    if !has_slots(func) {
        return false;
    }
    detach_unreachable(func);
    let cfg = Cfg::new(func);
    let Some(frontiers) = ssa::dominance_frontiers(func, &cfg) else {
        hoist_remaining(func, &cfg);
        return false;
    };
    let mut changed = false;
    for _ in 0..ROUND_LIMIT {
        let mut slots = Slots::find(func, &cfg);
        if slots.has_copies() {
            copies::split(func, &slots);
            slots = Slots::find(func, &cfg);
        }
        if !slots.any_promotable() {
            break;
        }
        ssa::construct(func, &cfg, &frontiers, &slots, &Pieces::cut(&slots));
        changed = true;
        if !slots.any_escaped() {
            return true;
        }
    }
    hoist_remaining(func, &cfg);
    changed
}

/// Whether `func` has any stack slot.
pub fn has_slots(func: &Function) -> bool {
    instructions(func).any(|value| func[value].op == Op::Alloca)
}

fn hoist_remaining(func: &mut Function, cfg: &Cfg) {
    let mut hoisted = Vec::new();
    for &block in cfg.order[1..].iter().filter(|&&block| cfg.is_reducible() && cfg.depth(block) == 0) {
        let mut insts = std::mem::take(&mut func.blocks[block].insts);
        hoisted.extend(insts.extract_if(.., |value| func[*value].op == Op::Alloca));
        func.blocks[block].insts = insts;
    }
    func.blocks[Block::ENTRY].insts.splice(0..0, hoisted);
}
