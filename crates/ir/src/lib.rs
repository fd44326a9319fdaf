//! The SSA IR.

pub mod collections;
