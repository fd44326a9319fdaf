//! Machine IR: kernels between instruction selection and emission.

pub mod program;
