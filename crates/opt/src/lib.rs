//! Target-neutral passes over the SSA IR.
