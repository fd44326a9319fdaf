//! The middle end: analyses and passes over the SSA IR, which stand in for LLVM's `-O2` and for its IR-level
//! lowering. Those at the top level serve every family of targets.
//!
//! Each module opens with the usual name of its technique. `docs/passes.md` lists the passes in order.

pub mod alias;
pub mod bytes;
mod calls;
mod code_motion;
mod context;
mod contraction;
mod cost;
mod dead_code;
mod dynamic_stack;
pub mod edit;
mod exits;
mod expand;
pub mod facts;
mod float_mode;
mod if_convert;
mod infer_spaces;
mod inline;
mod legalise;
mod limits;
mod loops;
mod memory;
mod pack_phis;
mod promote;
mod reflect;
mod rewrite;
mod simplify;
mod simplify_cfg;
mod sizes;
mod structure;
mod variance;
mod zero_lds;

pub use calls::{Convention, plan_calls};
pub use code_motion::place;
pub use context::Context;
pub use contraction::allow_contraction;
pub use dead_code::dead_code;
pub use dynamic_stack::find_dynamic_slots;
pub use exits::lower_exits;
pub use if_convert::{DEFAULT_SPECULATION_LIMIT, if_convert};
pub use infer_spaces::infer_spaces;
pub use inline::inline;
pub use legalise::{
    Kernarg, VectorSupport, check_legal, has_illegal_phi, kernarg_layout, legalise_types, split_aggregates,
};
pub use limits::{check_growth, check_live_ranges, check_nesting};
pub use loops::{rotate_loops, unroll};
pub use memory::{Alignment, Merged, align_local_variables, mark_loads, merge_accesses, shape_addresses};
pub use pack_phis::pack_phis;
pub use promote::{has_slots, promote};
pub use simplify::simplify;
pub use simplify_cfg::simplify_cfg;
pub use structure::{Uniformity, fix_irreducible, lower_switches, structure};

/// The passes that only amdgcn runs.
pub mod amdgcn {
    pub use crate::dynamic_stack::track_stack_top;
    pub use crate::expand::{
        AtomicSupport, FloatAtomics, RemoteAtomics, expand_for_amdgcn as expand, shorten_divisions,
    };
    pub use crate::promote::widen_indexed_accesses;
    pub use crate::sizes::read_sizes_from_packet;
}

/// The passes that only R600 runs.
pub mod r600 {
    pub use crate::expand::expand_for_r600 as expand;
}

/// The passes that only PTX runs.
pub mod ptx {
    pub use crate::expand::expand_for_ptx as expand;
    pub use crate::legalise::load_params_separately;
    pub use crate::reflect::answer_reflection;
    pub use crate::zero_lds::zero_lds;
}

/// A module's globals, which a pass may read while it changes one of the module's functions.
pub type Globals = cranelift_entity::PrimaryMap<wavelift_ir::GlobalId, wavelift_ir::Global>;
