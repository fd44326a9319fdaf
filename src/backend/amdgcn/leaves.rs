//! Interprocedural register allocation (IPRA), for the subroutines that call nothing.
//!
//! A large one would save and restore dozens of registers in every call, though its callers may keep nothing in them.
//! So it is compiled before them, and is free to change as many registers as the convention can make caller-saved.
//! Its callers are then told how many it did use. From machine IR, with other options, it may come to use more, and
//! must save those.

use wavelift_ir::collections::Lookup;
use wavelift_ir::{Attributes, Function, Op};
use wavelift_isa::Usage;
use wavelift_mir::text::Form;
use wavelift_mir::{self as mir, Bank, Body, RegSet};

/// The registers of each bank that a call may change.
pub(super) type Clobbers = [RegSet; Bank::ALL.len()];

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

/// For each subroutine that `functions` call, by its number, the registers that all of its calls let it change.
pub(super) fn allowed_clobbers(functions: &[Form]) -> Lookup<u32, Clobbers> {
    let mut allowed = Lookup::default();
    for function in functions {
        let Form::Virtual(draft) = function else { continue };
        for signature in draft.code.signatures.values() {
            if let Body::Call(number) = signature.body {
                narrow(allowed.get_or_insert_with(number, || signature.clobbers), signature.clobbers);
            }
        }
    }
    allowed
}

/// Makes `subroutine` put back every register but the `allowed` ones.
pub(super) fn restrict(subroutine: &mut mir::Function, allowed: Clobbers) {
    for signature in subroutine.signatures.values_mut().filter(|signature| signature.body == Body::Return) {
        narrow(&mut signature.clobbers, allowed);
    }
}

fn narrow(clobbers: &mut Clobbers, allowed: Clobbers) {
    for (own, allowed) in clobbers.iter_mut().zip(allowed) {
        *own = own.intersection(allowed);
    }
}
