//! Tracks uninitialized values bit by bit. Reports call them *unwritten*.
//!
//! Each value has a mask of shadow bits, as in Valgrind's Memcheck and LLVM's MemorySanitizer. Those tools
//! propagate the shadow bits with a rule for each operation, and this module finds them by experiment.
//!
//! Correct code computes with unwritten bits all the time: it masks them off, selects the other input, or
//! ignores the high half of a sum. So which bits of a result are unwritten is measured, not tabulated. The
//! instruction is run again with the unwritten input bits set to each of a few patterns, and the result bits
//! that change are the ones that depend on them. That needs no rule per opcode and has no false positives.
//!
//! Patterns would rarely hit the one value that flips an equality, so a comparison of unwritten bits is simply
//! unwritten.

use crate::{Fault, Rule};

/// How many patterns are tried.
pub const TRIALS: usize = 8;

/// Up to 64 bits, with a mask of those that nothing wrote.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bits {
    pub value: u64,
    pub unwritten: u64,
}

impl Bits {
    /// `value`, with every bit written.
    pub fn known(value: u64) -> Self {
        Self { value, unwritten: 0 }
    }

    /// Applies `f`, which may only move, copy or clear bits.
    pub fn map(self, f: impl Fn(u64) -> u64) -> Self {
        Self { value: f(self.value), unwritten: f(self.unwritten) }
    }

    /// These 32 bits, with `high` above them.
    pub fn join(self, high: Bits) -> Self {
        Self { value: self.value | high.value << 32, unwritten: self.unwritten | high.unwritten << 32 }
    }

    /// The lowest `digits` hexadecimal digits. One with an unwritten bit is a question mark.
    pub fn hex(self, digits: u32) -> String {
        let digit = |n: u32| {
            let Bits { value, unwritten } = self.map(|word| word >> (4 * n) & 15);
            if unwritten == 0 { char::from_digit(value as u32, 16).unwrap_or('?') } else { '?' }
        };
        (0..digits).rev().map(digit).collect()
    }

    /// The value, for a use that tolerates no unwritten bit. `role` names that use.
    pub fn require(self, role: &str) -> Result<u64, Fault> {
        if self.unwritten == 0 { Ok(self.value) } else { Err(fault(role)) }
    }
}

/// The report of an unwritten value that was used as `role`.
#[cold]
pub fn fault(role: &str) -> Fault {
    Fault::new(Rule::Unwritten, format!("{role} depends on a value that nothing wrote")).with_cure(
        "follow it back with --trace, which shows unwritten digits as `?`, to a register, LDS or scratch \
         location that was read before being written, or to a load past the end of a buffer",
    )
}

/// What the unwritten bits of input number `input` are set to in run number `trial`.
pub fn pattern(trial: usize, input: usize) -> u64 {
    match trial {
        0 => 0,
        1 => u64::MAX,
        // Each later pair is a scrambled word and its complement.
        _ => {
            let seed = (1 + trial / 2 * 8 + input) as u64;
            let mixed = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let scrambled = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            if trial.is_multiple_of(2) { scrambled } else { !scrambled }
        }
    }
}

/// The results of `f`, with the bits that depend on unwritten inputs marked.
pub fn evaluate<const N: usize, const M: usize>(
    inputs: [Bits; N],
    f: impl Fn([u64; N]) -> [u64; M],
) -> [Bits; M] {
    let mut results = f(inputs.map(|input| input.value)).map(Bits::known);
    if inputs.iter().any(|input| input.unwritten != 0) {
        for trial in 0..TRIALS {
            let varied = std::array::from_fn(|n| {
                inputs[n].value & !inputs[n].unwritten | pattern(trial, n) & inputs[n].unwritten
            });
            for (result, other) in results.iter_mut().zip(f(varied)) {
                result.unwritten |= result.value ^ other;
            }
        }
    }
    results
}
