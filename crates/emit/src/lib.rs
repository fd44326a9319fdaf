//! The last stage: finalised kernels become a loadable HSA code object, or assembly text.
//!
//! [`encode`] turns one kernel into [`Code`], so kernels can be compiled side by side; [`link`] joins the results
//! into a version 5 code object. [`assembly`] writes text that LLVM's assembler and linker turn into the same code
//! and descriptors. [`r600`] does the like for the VLIW chips, and [`ptx`] writes PTX text.

mod assembly;
mod code;
mod debug;
mod descriptor;
mod elf;
mod image;
mod metadata;
pub mod ptx;
pub mod r600;

pub use assembly::{assembly, assembly_with_lines};
pub use code::{Code, Statistics, encode};
pub use debug::LineTable;
pub use elf::{link, link_with_lines};
