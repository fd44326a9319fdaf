//! Every operation of the IR, on every kind of type, computes the same after lowering and as machine code.
//!
//! The judge is the interpreter, running each case as it was written on edge values and random ones.

mod case;
mod floats;
mod integers;
mod memory;
mod runs;
mod shapes;
mod values;
