//! Tests of the whole compiler.

mod checker;
mod command_line;
mod differential;
mod memory_model;
mod operations;
mod passes;
mod random;
mod regressions;
