//! Tests of the passes, in one binary.

mod lowering;
mod optimising;
