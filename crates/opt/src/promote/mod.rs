//! Turns stack slots into SSA values. This is scalar replacement of aggregates (SROA) with SSA construction:
//! LLVM's `sroa` and `mem2reg`.
//!
//! ```text
//! p = alloca 8;  store a, p;  store b, p + 4;  x = load p + 4    =>    x = b
//! ```
//!
//! 1. [`slots`] finds the slots whose address does not *escape*: it is only used to access them, at constant offsets.
//! 2. [`copies`] splits the memory intrinsics on those into loads and stores.
//! 3. [`partitions`] cuts each slot wherever an access starts or ends. Each partition is a variable.
//! 4. [`ssa`] replaces the loads and stores of those variables by values and phis.
//!
//! An access that covers several partitions, or reads one as another type, is put together with bit casts and
//! vectors, which type legalisation and the simplifier clear away.
//!
//! Takes any function. The slots that remain are in the entry block afterwards, unless they may be allocated in a loop.

mod copies;
mod indexed;
mod partitions;
mod slots;
mod ssa;

use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Contents, Function, Op};

use crate::edit::detach_unreachable;
use crate::rewrite::instructions;
pub use indexed::widen_indexed_accesses;
use partitions::Partitions;
use slots::{Offsets, Slots};

/// The most rounds. A slot whose address was stored in another can be promoted one round after that one.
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
        let mut slots = Slots::find(func, &cfg, Offsets::Constant);
        if slots.has_copies() {
            copies::split(func, &slots);
            slots = Slots::find(func, &cfg, Offsets::Constant);
        }
        if !slots.any_promotable() {
            break;
        }
        ssa::construct(func, &cfg, &frontiers, &slots, &Partitions::cut(&slots));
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
    func.may_contain(Contents::STACK) && instructions(func).any(|value| func[value].op == Op::Alloca)
}

/// Moves the slots that are outside all loops to the entry block.
fn hoist_remaining(func: &mut Function, cfg: &Cfg) {
    if !cfg.is_reducible() {
        return;
    }
    let mut hoisted = Vec::new();
    for &block in cfg.order[1..].iter().filter(|&&block| cfg.depth(block) == 0) {
        let mut insts = std::mem::take(&mut func.blocks[block].insts);
        hoisted.extend(insts.extract_if(.., |value| func[*value].op == Op::Alloca));
        func.blocks[block].insts = insts;
    }
    func.blocks[Block::ENTRY].insts.splice(0..0, hoisted);
}
