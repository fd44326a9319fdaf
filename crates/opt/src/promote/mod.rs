//! Turns stack slots into SSA values.
//!
//! A slot can go if its address is only used to access it at constant offsets. It is cut wherever
//! an access starts or ends, and each piece becomes a variable. An access that covers several
//! pieces, or reads one as another type, is put together with bit casts and vector lanes, which
//! type legalisation and folding clear away.
//!
//! The slots that remain are in the private address space, and in the entry block unless their
//! size varies or they are allocated in a loop.

mod copies;
mod pieces;
mod slots;
mod ssa;

use wavelift_ir::cfg::Cfg;
use wavelift_ir::{AddrSpace, Block, Function, Op, Type};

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
        ssa::construct(func, &cfg, &slots, &Pieces::cut(&slots));
        changed = true;
        if !slots.any_escaped() {
            return true;
        }
    }
    settle_remaining(func, &cfg);
    changed
}

/// Whether `func` has any stack slot.
pub fn has_slots(func: &Function) -> bool {
    instructions(func).any(|value| func[value].op == Op::Alloca)
}

fn settle_remaining(func: &mut Function, cfg: &Cfg) {
    const PRIVATE: Type = Type::ptr(AddrSpace::PRIVATE);
    let mut hoisted = Vec::new();
    for &block in &cfg.order {
        let runs_once = block == Block::ENTRY || cfg.is_reducible() && cfg.depth(block) == 0;
        let mut insts = std::mem::take(&mut func.blocks[block].insts);
        insts.retain(|&value| {
            let mut inst = func[value];
            if inst.op != Op::Alloca || !runs_once || func.as_const(func.arg(value, 0)).is_none() {
                return true;
            }
            if inst.ty == PRIVATE {
                hoisted.push(value);
                return false;
            }
            inst.ty = PRIVATE;
            let slot = func.create(inst, &[func.arg(value, 0)]);
            hoisted.push(slot);
            (func[value].op, func[value].imm) = (Op::AddrSpaceCast, 0);
            func.set_args(value, &[slot]);
            true
        });
        func.blocks[block].insts = insts;
    }
    func.blocks[Block::ENTRY].insts.splice(0..0, hoisted);
}
