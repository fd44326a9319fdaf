//! Runs GPU kernels without a GPU.
//!
//! A [`Launch`] names a kernel, a grid and arguments. An executor runs it and leaves the results in the
//! launch's buffers, or stops at the first [`Fault`].

pub mod amdgcn;
mod atomic;
pub mod dispatch;
mod error;
pub mod float;
mod float8;
pub mod interp;
pub mod launch;
pub mod memory;
pub mod ptx;
pub mod r600;
mod unwritten;

pub use error::{Error, Fault, Rule, Site, SourceLine};
pub use launch::{Arg, Launch};

/// How many instructions one launch may execute unless the caller says otherwise.
pub const DEFAULT_STEP_LIMIT: u64 = 200_000_000;
