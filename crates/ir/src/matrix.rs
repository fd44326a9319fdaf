//! The shapes of CDNA's matrix intrinsics.

use crate::{Intrinsic, Type};

/// What an MFMA intrinsic multiplies: `blocks` independent products of a `size` × `depth` matrix
/// and a `depth` × `size` one, spread over 64 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MfmaShape {
    /// The rows and columns of each result.
    pub size: u32,
    /// The terms of each sum.
    pub depth: u32,
    /// How many products there are.
    pub blocks: u32,
    /// What the factors' bits hold, whatever type carries them.
    pub element: Type,
}

impl MfmaShape {
    /// How many elements of each factor a lane holds.
    pub fn factor_lanes(self) -> u32 {
        self.size * self.depth * self.blocks / 64
    }

    /// The type of the addend and the result.
    pub fn result(self) -> Type {
        let sum = if self.element.is_int() { Type::I32 } else { Type::F32 };
        sum.vector(self.size * self.size * self.blocks / 64)
    }
}

impl Intrinsic {
    /// The shape, if this is an MFMA intrinsic.
    pub fn mfma_shape(self) -> Option<MfmaShape> {
        use Intrinsic::*;
        let (size, depth, blocks, element) = match self {
            Mfma4x4x1F32 => (4, 1, 16, Type::F32),
            Mfma16x16x1F32 => (16, 1, 4, Type::F32),
            Mfma16x16x4F32 => (16, 4, 1, Type::F32),
            Mfma32x32x1F32 => (32, 1, 2, Type::F32),
            Mfma32x32x2F32 => (32, 2, 1, Type::F32),
            Mfma4x4x4F16 => (4, 4, 16, Type::F16),
            Mfma16x16x4F16 => (16, 4, 4, Type::F16),
            Mfma16x16x16F16 => (16, 16, 1, Type::F16),
            Mfma16x16x32F16 => (16, 32, 1, Type::F16),
            Mfma32x32x4F16 => (32, 4, 2, Type::F16),
            Mfma32x32x8F16 => (32, 8, 1, Type::F16),
            Mfma32x32x16F16 => (32, 16, 1, Type::F16),
            Mfma4x4x4Bf16 => (4, 4, 16, Type::BF16),
            Mfma16x16x16Bf16 => (16, 16, 1, Type::BF16),
            Mfma16x16x32Bf16 => (16, 32, 1, Type::BF16),
            Mfma32x32x8Bf16 => (32, 8, 1, Type::BF16),
            Mfma32x32x16Bf16 => (32, 16, 1, Type::BF16),
            Mfma4x4x4I8 => (4, 4, 16, Type::I8),
            Mfma16x16x16I8 => (16, 16, 1, Type::I8),
            Mfma16x16x32I8 => (16, 32, 1, Type::I8),
            Mfma16x16x64I8 => (16, 64, 1, Type::I8),
            Mfma32x32x8I8 => (32, 8, 1, Type::I8),
            Mfma32x32x16I8 => (32, 16, 1, Type::I8),
            Mfma32x32x32I8 => (32, 32, 1, Type::I8),
            _ => return None,
        };
        Some(MfmaShape { size, depth, blocks, element })
    }
}
