//! Target-neutral passes over the SSA IR.

pub mod edit;
mod structure;

pub use structure::{Uniformity, fix_irreducible, lower_switches, structure};
