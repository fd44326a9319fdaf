//! Instruction selection: from legal IR to machine IR.

pub mod amdgcn;
pub mod ptx;
pub mod r600;
mod sweep;
