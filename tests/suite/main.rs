//! Tests of the whole compiler.

mod command_line;
mod differential;
mod random;
