//! Target-neutral passes over the SSA IR.

mod structure;

pub use structure::{Uniformity, fix_irreducible, lower_switches, structure};
