//! What the bits of a matrix or of a packed conversion stand for.
//!
//! LLVM has no types for floats of under 16 bits, so such intrinsics take words, and their names say what those hold.

use crate::Type;

/// A kind of 8-bit float. Its bias and its NaNs are the processor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float8 {
    /// Four bits of exponent and three of fraction.
    Fp8 = 0,
    /// Five bits of exponent and two of fraction.
    Bf8 = 1,
}

/// A format of numbers. `E4M3` means four bits of exponent and three of mantissa, beside the sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// A `double`.
    F64,
    /// A `float`.
    F32,
    /// A `float` of which only ten bits of mantissa count.
    Xf32,
    /// A `half`.
    F16,
    /// A `bfloat`.
    Bf16,
    /// E4M3.
    Fp8,
    /// E5M2.
    Bf8,
    /// E2M3.
    Fp6,
    /// E3M2.
    Bf6,
    /// E2M1.
    Fp4,
    /// An integer of 32 bits.
    I32,
    /// An integer of 8 bits.
    I8,
    /// An integer of 4 bits.
    I4,
}

impl Number {
    /// The type of one such number, or an integer of its width if the IR has none.
    pub fn ty(self) -> Type {
        match self {
            Self::F64 => Type::F64,
            Self::F32 | Self::Xf32 => Type::F32,
            Self::F16 => Type::F16,
            Self::Bf16 => Type::BF16,
            Self::I32 => Type::I32,
            Self::Fp8 | Self::Bf8 | Self::I8 => Type::I8,
            Self::Fp6 | Self::Bf6 => Type::int(6),
            Self::Fp4 | Self::I4 => Type::int(4),
        }
    }

    /// Its width.
    pub fn bits(self) -> u32 {
        self.ty().bits()
    }
}
