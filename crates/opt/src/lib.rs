//! Target-neutral passes over the SSA IR.

pub mod alias;
mod context;
mod cost;
mod dead_code;
pub mod edit;
mod exits;
mod expand;
pub mod facts;
mod guess;
mod if_convert;
mod infer_spaces;
mod inline;
mod legalise;
mod limits;
mod loops;
mod memory;
mod place;
mod promote;
mod rewrite;
mod simplify;
mod simplify_cfg;
mod sizes;
mod structure;
mod zero_lds;

pub use context::Context;
pub use dead_code::dead_code;
pub use exits::lower_exits;
pub use expand::{AtomicSupport, FloatAtomics, RemoteAtomics, expand, expand_for_ptx, expand_unless};
pub use if_convert::{if_convert, if_convert_up_to};
pub use infer_spaces::infer_spaces;
pub use inline::inline;
pub use legalise::{
    Kernarg, check_legal, check_legal_with, kernarg_layout, legalise_types, load_params_apart,
    split_aggregates,
};
pub use limits::{check_growth, check_live_ranges, check_nesting};
pub use loops::{rotate_loops, unroll};
pub use memory::{
    align_local_variables, mark_loads, merge_accesses, merge_aligned_accesses, shape_addresses,
};
pub use place::place;
pub use promote::{has_slots, promote};
pub use simplify::simplify;
pub use simplify_cfg::simplify_cfg;
pub use sizes::read_sizes_from_packet;
pub use structure::{Uniformity, fix_irreducible, lower_switches, structure};
pub use zero_lds::zero_lds;

/// A module's globals, which a pass may read while it changes one of the module's functions.
pub type Globals = cranelift_entity::PrimaryMap<wavelift_ir::GlobalId, wavelift_ir::Global>;
