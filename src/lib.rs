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
//! A front end may skip the text: make a module with [`ir::Builder`] and call [`compile_module`].
//! The library prints nothing and keeps no state between calls.

mod backend;
mod error;
mod middle;
mod options;
mod output;
mod passes;
mod pipeline;
mod target;

pub use error::{Error, Position};
pub use options::{FileType, Options, RegisterLimits};
pub use output::{KernelStats, Output, PassTime, Remark};
pub use target::{Family, Target};
pub use wavelift_ir as ir;
pub use wavelift_isa::TargetError;
pub use wavelift_sched::Strategy;

use passes::Timer;
use wavelift_mir::text as machine_text;

/// Compiles the kernels in LLVM IR text, or in machine IR text that [`Options::stop_after`] gave.
pub fn compile(text: impl AsRef<[u8]>, options: &Options) -> Result<Output, Error> {
    let (text, mut timer) = (text.as_ref(), Timer::new(options));
    let output = if machine_text::is_machine_ir(text) {
        machine_text::read(text).and_then(|module| backend::amdgcn::resume(module, options, timer))
    } else {
        let module = ir::read(text);
        timer.lap("read");
        module.and_then(|module| pipeline::run(module, options, timer))
    };
    output.map_err(|error| Error::new(error, text))
}

/// Reads LLVM IR text into a verified module, without compiling it.
pub fn read_module(text: impl AsRef<[u8]>) -> Result<ir::Module, Error> {
    ir::read(text.as_ref()).map_err(|error| Error::new(error, text.as_ref()))
}

/// Verifies a module and compiles its kernels.
pub fn compile_module(module: ir::Module, options: &Options) -> Result<Output, Error> {
    let mut timer = Timer::new(options);
    let verdict = ir::verify(&module);
    timer.lap("verify");
    verdict.and_then(|()| pipeline::run(module, options, timer)).map_err(|error| Error::new(error, &[]))
}
