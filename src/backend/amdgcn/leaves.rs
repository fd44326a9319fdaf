//! Interprocedural register allocation (IPRA), for the subroutines that call nothing.
//!
//! A large one would save and restore dozens of registers in every call, though its callers may keep nothing in them.
//! So it is compiled before them, and is free to change as many registers as the convention can make caller-saved.
//! Its callers are then told how many it did use.

use wavelift_ir::{Attributes, Function, Op};
use wavelift_isa::Usage;

/// A subroutine with fewer instructions seldom needs more than the registers that are caller-saved anyway.
const LARGE: usize = 100;

/// If `subroutine` is a large leaf, lets it use any registers, and says so.
pub(super) fn set_free(subroutine: &mut Function) -> bool {
    let insts = subroutine.blocks.values().flat_map(|block| &block.insts);
    if insts.clone().count() < LARGE || insts.clone().any(|&value| subroutine[value].op == Op::Call) {
        return false;
    }
    subroutine.attributes.used_sgprs = u32::MAX;
    subroutine.attributes.used_vgprs = u32::MAX;
    true
}

/// Tells the callers of a leaf, through its `declaration`, which registers it has used.
pub(super) fn publish(usage: Usage, declaration: &mut Attributes) {
    declaration.used_sgprs = usage.sgprs;
    declaration.used_vgprs = usage.vgprs;
}
