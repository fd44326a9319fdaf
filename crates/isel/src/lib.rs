//! Instruction selection: from legal IR to machine IR, with one selector for each family.
//!
//! Each is a single walk that expands one IR instruction at a time, and folds in the instructions that made its
//! operands where a pattern allows. That is nearer to LLVM's `FastISel` and ACO's `select_program` than to
//! SelectionDAG. The selectors share a use analysis, which runs before, and dead code elimination, which runs after.

pub mod amdgcn;
mod dead_code;
pub mod ptx;
pub mod r600;
mod uses;

use wavelift_ir::{Error, Function, Loc};

/// What fills the bits above a narrow integer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extension {
    Zero,
    Sign,
}

impl Extension {
    /// That of a `zext` or a `sext`.
    fn of(op: wavelift_ir::Op) -> Self {
        if op == wavelift_ir::Op::SExt { Self::Sign } else { Self::Zero }
    }
}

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
