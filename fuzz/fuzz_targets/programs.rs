//! Random programs, compared between the interpreter and each family's simulator.

#![no_main]

use wavelift_fuzz::{check, harness};

libfuzzer_sys::fuzz_target!(init: wavelift_fuzz::start(), |input: &[u8]| check(harness::programs::check, input));
