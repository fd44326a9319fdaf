//! Passes that change the shape of loops.

mod counter;

pub(crate) use counter::Counter;
