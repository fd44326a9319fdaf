//! A GPU code generator that needs no LLVM: IR in, AMD code objects or PTX out.
//!
//! ```
//! use wavelift::{Options, Target};
//!
//! let text = "define amdgpu_kernel void @answer(ptr addrspace(1) %out) {
//!                 store i32 42, ptr addrspace(1) %out
//!                 ret void
//!             }";
//! let output = wavelift::compile(text, &Options::new(Target::parse("gfx1100", "")?))?;
//! assert!(output.bytes.starts_with(b"\x7fELF"));
//! assert_eq!(output.kernels[0].name, "answer");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Compiler`] also holds libraries to link against. A front end may skip the text, and make a module
//! with [`ir::Builder`]. With the feature `sim`, the module `sim` runs the result without a GPU.
//!
//! The library prints nothing, opens no file and keeps no state between calls. The `wavelift-*` crates behind
//! it are its inner parts, and promise no stable interface.

mod backend;
#[doc(hidden)]
pub mod bench;
mod compiler;
mod error;
mod explain;
mod options;
mod output;
mod pass_manager;
mod pipeline;
#[cfg(feature = "sim")]
pub mod sim;
mod target;

pub use compiler::{Compiler, compile, compile_module};
pub use error::{Error, Position};
pub use options::{FileType, OptLevel, Options, RegisterLimits};
pub use output::{KernelStats, Output, PassTime, Remark};
pub use target::{Family, Target};
pub use wavelift_ir::ErrorKind;
pub use wavelift_isa::TargetError;
pub use wavelift_sched::Strategy;

/// What a front end needs to make a module without text. Start at [`Builder`](ir::Builder).
pub mod ir {
    pub use wavelift_ir::{
        AddrSpace, Atomic, Axis, Block, Builder, Error, FloatPred, FuncId, IntPred, Module, Param, Type,
        Value, Variable,
    };
}
