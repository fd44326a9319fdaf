//! Machine IR: code between instruction selection and emission. LLVM's counterpart is MIR.
//!
//! For amdgcn, selection makes a [`Function`], whose registers are virtual. Allocation and lowering turn it into a
//! [`program::Kernel`], whose instructions are the hardware's own. Both have a [`text`] form. The other two
//! families have forms of their own, in [`r600`] and [`ptx`].

mod budget;
mod convention;
mod function;
mod inst;
mod liveness;
mod masks;
mod operand;
mod pressure;
pub mod program;
pub mod ptx;
pub mod r600;
mod reg_set;
pub mod text;
mod verify;
mod word;

pub use budget::{Budget, OccupancyLimits};
pub use convention::Convention;
pub use function::{BlockData, Frame, Function, Phi};
pub use inst::{Inst, Op, Order};
pub use liveness::{Analysis, DeathMarker, LiveSet, Liveness};
pub use masks::MaskOps;
pub use operand::{Body, Constraint, Operand, Signature, SignatureId};
pub use pressure::Pressure;
pub use reg_set::{BANK_SIZE, RegSet};
pub use verify::{check_constraints, verify, verify_kernel};
pub use word::{Bank, Banks, Reg, VReg, Word};
