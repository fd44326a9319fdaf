//! Target-neutral passes over the SSA IR.

pub mod edit;
mod expand;
mod infer_spaces;
mod inline;
mod legalise;
mod promote;
mod rewrite;
mod structure;

pub use expand::{AtomicSupport, FloatAtomics, expand};
pub use infer_spaces::infer_spaces;
pub use inline::inline;
pub use legalise::{Kernarg, check_legal, kernarg_layout, legalise_types};
pub use promote::{has_slots, promote};
pub use structure::{Uniformity, fix_irreducible, lower_switches, structure};
