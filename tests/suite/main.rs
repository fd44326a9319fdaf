//! Tests of the whole compiler.

mod differential;
mod random;
