//! The passes between register allocation and emission.
//!
//! Each takes a [`Kernel`](wavelift_mir::program::Kernel) and leaves one. They run in this order, since each
//! may create work for those after it and none for those before:
//!
//! 1. [`tidy`] straightens the control flow.
//! 2. [`shrink`] picks the shortest encodings. The packetizer then joins instructions in pairs.
//! 3. [`errata`] rewrites single instructions that a processor gets wrong.
//! 4. [`waits`] waits for memory operations, and [`merge_waits`] makes one wait do for several.
//! 5. [`hazards`] separates instructions that the hardware does not.
//! 6. [`clauses`] and [`delays`] add hints.
//! 7. [`relax`] brings every branch within reach of its target.

mod clauses;
mod delays;
mod errata;
mod flow;
mod hazards;
mod insert;
mod merge_waits;
pub mod r600;
mod relax;
mod shrink;
mod tidy;
mod waits;

pub use clauses::clauses;
pub use delays::delays;
pub use errata::errata;
pub use hazards::hazards;
pub use merge_waits::merge_waits;
pub use relax::relax;
pub use shrink::shrink;
pub use tidy::tidy;
pub use waits::waits;
