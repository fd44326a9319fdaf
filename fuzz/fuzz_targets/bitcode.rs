//! Bitcode, through the reader, the printer, the interpreter and the compiler.

#![no_main]

use wavelift_fuzz::{check, harness};

libfuzzer_sys::fuzz_target!(init: wavelift_fuzz::start(), |input: &[u8]| check(harness::ir::check, input));
libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, room: usize, seed: u32| {
    wavelift_fuzz::mutate_bitcode(input, size, room, seed)
});
