//! Tests of the whole compiler.

mod checker;
mod command_line;
mod differential;
mod passes;
mod random;
