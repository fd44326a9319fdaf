//! The SSA IR, from which every back end starts.
//!
//! It is a smaller relative of LLVM IR, in static single assignment form, and is stored as Cranelift stores its own.
//! A [`Module`] holds [`Function`]s and [`Global`]s. A function is a graph of [`Block`]s over one dense array of
//! [`Inst`]s, and a [`Value`] is an index into that array.
//!
//! | To | See |
//! |---|---|
//! | Learn the IR | `function.rs`, `op.rs`, `types.rs` and `module.rs` |
//! | Make a module | [`read()`], which joins `read/` or `bitcode/` to `lower/` in `link.rs`; or [`Builder`] |
//! | Check or show one | [`verify()`] and [`print()`] |
//! | Analyse control flow | [`cfg`](mod@cfg) for dominators and loops, and [`wave`] for divergence |

mod asm;
mod bitcode;
mod buffer;
mod builder;
pub mod cfg;
pub mod collections;
mod contents;
mod conversion;
mod data_layout;
mod error;
mod function;
mod image;
mod intrinsic;
pub mod limits;
mod lines;
mod link;
mod lower;
mod matrix;
mod memory;
mod module;
mod number;
mod op;
mod print;
mod read;
mod rounding;
mod source;
mod spelling;
mod subarch;
mod type_layout;
mod types;
mod unrolling;
mod verify;
pub mod wave;
mod whole_wave;

pub use asm::{AsmOperand, AsmOrigin, AsmPiece, AsmRole, AsmTraits, InlineAsm};
pub use buffer::{BufferAccess, BufferOperation, GlobalToLds, LdsTransfer};
pub use builder::{Atomic, Axis, Builder, Variable};
pub use contents::Contents;
pub use conversion::{Conversion, ConversionOperands};
pub use error::{Error, ErrorKind};
pub use function::{Block, BlockData, Function, Inst, Value};
pub use image::{ImageAccess, ImageShape};
pub use intrinsic::{Divergence, Intrinsic, Selection};
pub use lines::{Line, LineTable, Lines};
pub use link::{LinkOptions, link, link_with, read};
pub use matrix::{MatrixFamily, MatrixOperands, MatrixScale, Product};
pub use memory::{Access, AtomicOp, Ordering, Promises, Scope};
pub use module::{
    Attributes, Dialect, FuncId, Global, GlobalId, Inlining, Module, Objective, Param, Relocation, Services,
};
pub use number::{Float8, Number};
pub use op::{Effect, Flags, FloatPred, IntPred, Op, Reduction};
pub use print::{print, print_function};
pub use source::{Loc, Source};
pub use subarch::Subarch;
pub use types::{AddrSpace, Aggregate, AggregateId, Kind, Type};
pub use unrolling::Unrolling;
pub use verify::{verify, verify_function};
