//! The passes between register allocation and emission, which LLVM calls pre-emit passes.
//!
//! Each changes a [`Kernel`](wavelift_mir::program::Kernel) in place. They run in this order, since each may create
//! work for those after it and none for those before:
//!
//! 1. [`tidy()`] does branch folding and jump threading.
//! 2. [`shrink()`] picks the shortest encodings. The packetizer then joins instructions in pairs.
//! 3. [`errata()`] rewrites single instructions that a processor gets wrong.
//! 4. [`waits()`] inserts waits for memory operations, and [`merge_waits()`] makes one wait do for several.
//! 5. [`hazards()`] separates instructions that the hardware does not interlock.
//! 6. [`clauses()`] and [`delays()`] add hints for the hardware's scheduler.
//! 7. [`relax()`] does branch relaxation.
//! 8. [`preload()`] adds the prologue that preloaded arguments need.
//!
//! R600 has one such pass, [`r600::form_clauses`].

mod clauses;
mod dataflow;
mod delays;
mod errata;
mod hazards;
mod indexing;
mod insert;
mod merge_waits;
mod preload;
pub mod r600;
mod relax;
mod shrink;
mod table;
mod tidy;
mod waits;

pub use clauses::clauses;
pub use delays::delays;
pub use errata::errata;
pub use hazards::hazards;
pub use indexing::index_registers;
pub use merge_waits::merge_waits;
pub use preload::preload;
pub use relax::relax;
pub use shrink::{shrink, shrink_for_literals};
pub use tidy::tidy;
pub use waits::waits;
