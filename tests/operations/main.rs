//! Every operation of the IR, on every kind of type, computes after lowering what it did before.
//!
//! The judge is the interpreter, running each case as it was written on edge values and random ones.

mod case;
mod floats;
mod integers;
mod memory;
mod runs;
mod shapes;
mod values;
