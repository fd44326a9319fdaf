//! Instruction selection: from legal IR to machine IR.

pub mod amdgcn;
mod sweep;
