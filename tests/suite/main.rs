//! Tests of the whole compiler.

mod buffers;
mod built_ins;
mod checker;
mod command_line;
mod differential;
mod everywhere;
mod front_ends;
mod intrinsics;
mod memory_model;
mod operations;
mod passes;
mod ptx;
mod r600;
mod random;
mod regressions;
