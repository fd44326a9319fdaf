//! Tests of the whole compiler.

mod buffers;
mod builder;
mod built_ins;
mod checker;
mod command_line;
mod debug_info;
mod differential;
mod everywhere;
mod explain;
mod float8;
mod front_ends;
mod intrinsics;
mod linking;
mod machine_ir;
mod manual;
mod memory_model;
mod operations;
mod pairs;
mod passes;
mod ptx;
mod r600;
mod random;
mod regressions;
mod scheduler;
mod shrinking;
mod wave_atomics;
