//! Machine IR: kernels between instruction selection and emission.
//!
//! Selection makes a [`Function`], whose registers are virtual. Allocation turns it into a
//! [`program::Kernel`], whose instructions are the hardware's own. Both have a [`text`] form.

mod budget;
mod function;
mod inst;
mod liveness;
mod masks;
mod pressure;
pub mod program;
pub mod ptx;
pub mod r600;
pub mod text;
mod verify;
mod word;

pub use budget::Budget;
pub use function::{BlockData, Function, Phi};
pub use inst::{Inst, MAX_DEFS, Op, Order, TIED_SOURCE};
pub use liveness::{Analysis, LiveSet, Liveness};
pub use masks::MaskOps;
pub use pressure::Pressure;
pub use verify::{verify, verify_kernel};
pub use word::{Bank, Banks, Reg, VReg, Word};
