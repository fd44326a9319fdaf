//! Emission, the last stage: finalised kernels become a loadable HSA code object, or assembly text. It does the work of
//! LLVM's `AsmPrinter`, of its ELF writer and of the linker.
//!
//! [`encode`] turns one kernel into [`Code`], so kernels can be compiled in parallel; [`link`] joins the results into a
//! code object. [`assembly()`] writes text that LLVM's assembler and linker turn into the same code and descriptors.
//! [`r600`] does the same for the VLIW chips, and [`ptx`] writes PTX text.

mod assembly;
mod calls;
mod code;
mod debug;
mod descriptor;
mod directives;
mod elf;
mod image;
mod metadata;
pub mod ptx;
pub mod r600;
mod statistics;
mod symbols;
mod text;

pub use assembly::{assembly, assembly_with_lines};
pub use calls::include_callees;
pub use code::{Code, encode};
pub use debug::LineTable;
pub use elf::{link, link_with_lines};
pub use statistics::Statistics;
