//! Runs GPU kernels without a GPU.
//!
//! A [`Launch`] names a kernel, a grid and arguments. An executor runs it and leaves the results in the
//! launch's buffers, or stops at the first [`Fault`].
//!
//! | Executor | Runs |
//! |---|---|
//! | [`interp`] | wavelift's IR. It is the reference that compiled code is compared with |
//! | [`amdgcn`] | amdgcn code objects, with checks of wait counts and hazards |
//! | [`r600`] | R600 objects, with checks of bundles, clauses and control flow |
//! | [`ptx`] | PTX text |
//!
//! All four are functional simulators: they compute values and do not model time. Their checks are written
//! apart from the compiler's passes, so that one mistake cannot hide in both.

pub mod amdgcn;
mod atomic;
pub mod dispatch;
mod error;
pub mod float;
mod float8;
pub mod interp;
pub mod launch;
mod mask;
pub mod memory;
mod printf;
pub mod ptx;
pub mod r600;
mod services;
mod texture;
mod unwritten;

pub use error::{Error, Fault, Rule, Site, SourceLine};
pub use launch::{Arg, Launch};
pub use printf::Printed;
pub use texture::Texture;

/// How many instructions one launch may execute unless the caller says otherwise.
pub const DEFAULT_STEP_LIMIT: u64 = 200_000_000;
