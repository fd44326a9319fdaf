//! Passes that improve loads and stores. For amdgcn they run in this order:
//!
//! - [`invariant`] finds the loads that nothing can clobber.
//! - [`addresses`] reassociates each address to fit the addressing modes.
//! - [`merge`] vectorises neighbouring accesses.

mod addresses;
mod invariant;
mod linear;
mod merge;
mod words;

pub use addresses::shape_addresses;
pub use invariant::mark_loads;
pub use merge::{Alignment, Merged, align_local_variables, merge_accesses};
use wavelift_ir::{Flags, Inst, Op};

/// Whether `inst` is a load or a store that is neither volatile nor atomic.
pub(crate) fn is_plain_access(inst: &Inst) -> bool {
    matches!(inst.op, Op::Load | Op::Store)
        && !inst.flags.contains(Flags::VOLATILE)
        && !inst.access().is_atomic()
}
