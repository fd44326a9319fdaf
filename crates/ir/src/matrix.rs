//! The shapes of CDNA's matrix intrinsics, and the formats of 8-bit factors.
//!
//! MFMA (matrix fused multiply-add) and RDNA's WMMA (wave matrix multiply-accumulate) compute `A × B + C`. The
//! *factors* A and B, the addend and the result are each spread over the lanes of a wave.

use crate::{Function, Intrinsic, Op, Type, Value};

/// A kind of 8-bit float, numbered as `llvm.amdgcn.mfma.scale` does. Its bias and its NaNs are the processor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float8 {
    /// Four bits of exponent and three of fraction.
    Fp8 = 0,
    /// Five bits of exponent and two of fraction.
    Bf8 = 1,
}

impl Float8 {
    /// What A and B hold, if `value` is a product of matrices of 8-bit floats.
    ///
    /// The error names what makes a scaled MFMA more than such a product.
    pub fn factors_of(func: &Function, value: Value) -> Result<Option<[Self; 2]>, &'static str> {
        // The positions of a scaled MFMA's operands.
        const FORMAT_A: usize = 3;
        const FORMAT_B: usize = 4;
        const SCALE_A: usize = 6;
        const SCALE_B: usize = 8;
        // A scale is an exponent with this bias.
        const SCALE_OF_ONE: u128 = 127;

        let Op::Intrinsic(intrinsic) = func[value].op else { return Ok(None) };
        if !intrinsic.is_scaled_mfma() {
            return Ok(intrinsic.float8_factors());
        }
        let constant = |index| func.as_const(func.arg(value, index));
        let format = |index| match constant(index) {
            Some(0) => Ok(Self::Fp8),
            Some(1) => Ok(Self::Bf8),
            _ => Err("factors other than fp8 and bf8"),
        };
        let formats = [format(FORMAT_A)?, format(FORMAT_B)?];
        // Each scale is one byte of a word. The operand before that word says which.
        let scale = |index| Some((constant(index)? >> (8 * (constant(index - 1)? & 3))) & 0xff);
        let scales_are_one = scale(SCALE_A) == Some(SCALE_OF_ONE) && scale(SCALE_B) == Some(SCALE_OF_ONE);
        // LLVM takes two words of zero to ask for no scaling.
        let is_unscaled = constant(SCALE_A) == Some(0) && constant(SCALE_B) == Some(0);
        if is_unscaled || scales_are_one {
            Ok(Some(formats))
        } else {
            Err("scales that are not both the constant 127 or both 0")
        }
    }
}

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
    /// What the factors' bits hold, whatever type carries them. An 8-bit float is an `i8`.
    pub element: Type,
    /// The elements of the addend and the result.
    pub sum: Type,
}

impl MfmaShape {
    /// How many elements of each factor a lane holds.
    pub fn factor_elements(self) -> u32 {
        self.size * self.depth * self.blocks / 64
    }

    /// The type of the addend and the result.
    pub fn result(self) -> Type {
        self.sum.vector(self.size * self.size * self.blocks / 64)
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
            Mfma16x16x32Fp8Fp8 | Mfma16x16x32Fp8Bf8 | Mfma16x16x32Bf8Fp8 | Mfma16x16x32Bf8Bf8 => {
                (16, 32, 1, Type::I8)
            }
            Mfma32x32x16Fp8Fp8 | Mfma32x32x16Fp8Bf8 | Mfma32x32x16Bf8Fp8 | Mfma32x32x16Bf8Bf8 => {
                (32, 16, 1, Type::I8)
            }
            MfmaScale16x16x128 => (16, 128, 1, Type::I8),
            MfmaScale32x32x64 => (32, 64, 1, Type::I8),
            _ => return None,
        };
        let is_float = element.is_float() || self.is_scaled_mfma() || self.float8_factors().is_some();
        let sum = if is_float { Type::F32 } else { Type::I32 };
        Some(MfmaShape { size, depth, blocks, element, sum })
    }

    /// Whether this is an MFMA whose operands give the formats of its factors, and scales for them.
    pub fn is_scaled_mfma(self) -> bool {
        matches!(self, Self::MfmaScale16x16x128 | Self::MfmaScale32x32x64)
    }

    /// What A and B hold, if the name says that they are 8-bit floats.
    fn float8_factors(self) -> Option<[Float8; 2]> {
        use Float8::*;
        use Intrinsic::*;
        Some(match self {
            WmmaF32Fp8Fp8 | Mfma16x16x32Fp8Fp8 | Mfma32x32x16Fp8Fp8 => [Fp8, Fp8],
            WmmaF32Fp8Bf8 | Mfma16x16x32Fp8Bf8 | Mfma32x32x16Fp8Bf8 => [Fp8, Bf8],
            WmmaF32Bf8Fp8 | Mfma16x16x32Bf8Fp8 | Mfma32x32x16Bf8Fp8 => [Bf8, Fp8],
            WmmaF32Bf8Bf8 | Mfma16x16x32Bf8Bf8 | Mfma32x32x16Bf8Bf8 => [Bf8, Bf8],
            _ => return None,
        })
    }
}
