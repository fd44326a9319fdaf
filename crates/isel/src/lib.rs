//! Instruction selection: from legal IR to machine IR.

pub mod amdgcn;
mod dead_code;
pub mod ptx;
pub mod r600;
mod uses;

use wavelift_ir::{Error, Function, Loc};

/// Refuses a kernel that selection has blown up. R600 and PTX take an unaligned access apart into dozens of
/// instructions, which the middle end's estimate of growth does not see.
fn check_size(selected: usize, func: &Function, loc: Loc) -> Result<(), Error> {
    const GROWTH: usize = 500_000;
    if selected <= func.value_count() + GROWTH {
        return Ok(());
    }
    Err(Error::new(
        loc,
        format!("by here the machine code would grow by more than the limit of {GROWTH} instructions"),
    ))
}
