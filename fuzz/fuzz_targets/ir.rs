//! IR text, through the reader, the printer, the interpreter and the compiler.

#![no_main]

use wavelift_fuzz::{check, cross_texts, harness, mutate_text};

libfuzzer_sys::fuzz_target!(init: wavelift_fuzz::start(), |input: &[u8]| check(harness::ir::check, input));
libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, room: usize, seed: u32| {
    mutate_text(input, size, room, seed)
});
libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
    cross_texts(first, second, out, seed)
});
