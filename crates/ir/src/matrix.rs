//! AMD's matrix intrinsics: their shapes, and the meaning of their operands.
//!
//! CDNA's MFMA (matrix fused multiply-add) and RDNA's WMMA (wave matrix multiply-accumulate) compute `A × B + C`. The
//! *factors* A and B, the addend and the result are each spread over the lanes of a wave.
//!
//! In a *sparse* product, two of every four elements in a row of A are zero. A holds only the others, and a further
//! operand has two bits for each, which say where in its four it belongs.

use crate::intrinsic::Pattern;
use crate::{Function, Intrinsic, Number, Op, Selection, Type, Value};

/// A kind of matrix instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixFamily {
    /// CDNA's.
    Mfma,
    /// One whose operands give the formats of its factors, and a power of two for every 32 of their elements.
    ScaledMfma,
    /// CDNA's `smfmac`.
    SparseMfma,
    /// RDNA's. The sizes of its operands depend on the generation and the wave size.
    Wmma,
    /// RDNA's `swmmac`.
    SparseWmma,
}

/// What a matrix intrinsic multiplies: `blocks` independent products of a `size` × `depth` matrix and a `depth` ×
/// `size` one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Product {
    /// The kind of instruction.
    pub family: MatrixFamily,
    /// The rows and columns of each result.
    pub size: u32,
    /// The terms of each sum, those that sparsity leaves out included.
    pub depth: u32,
    /// How many products there are.
    pub blocks: u32,
    /// What the bits of A and of B hold, whatever type carries them.
    pub factors: [Number; 2],
    /// The elements of the addend and the result.
    pub sum: Number,
}

/// The lanes that an MFMA is spread over.
const MFMA_LANES: u32 = 64;

impl Product {
    /// Whether it is one of RDNA's.
    pub fn is_wmma(self) -> bool {
        matches!(self.family, MatrixFamily::Wmma | MatrixFamily::SparseWmma)
    }

    /// Whether A leaves out half of its elements.
    pub fn is_sparse(self) -> bool {
        matches!(self.family, MatrixFamily::SparseMfma | MatrixFamily::SparseWmma)
    }

    /// How many bits of A and of B each of so many lanes holds, if no two hold the same.
    pub fn factor_bits(self, lanes: u32) -> [u32; 2] {
        let [a, b] = self.factors.map(|number| self.size * self.depth * self.blocks * number.bits() / lanes);
        [if self.is_sparse() { a / 2 } else { a }, b]
    }

    /// How many elements of the result each of so many lanes holds.
    pub fn sums(self, lanes: u32) -> u32 {
        self.size * self.size * self.blocks / lanes
    }

    /// Whether the addend and the result may have this type.
    pub(crate) fn accepts_sum(self, ty: Type) -> bool {
        let element = self.sum.ty();
        // LLVM gives RDNA's `bfloat` sums as `i16`, and the legaliser turns any into words.
        let has_elements = ty.element() == element
            || ty.element() == Type::I32
            || ty.element_bits() == 16 && element.bits() == 16;
        let has_size = if self.is_wmma() {
            matches!(ty.bits(), 64 | 128 | 256)
        } else {
            ty.bits() == self.sums(MFMA_LANES) * element.bits()
        };
        has_elements && has_size
    }
}

/// A byte that scales a lane's part of a factor by two to its power, less 127.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MatrixScale {
    /// A word of four scales.
    pub word: Value,
    /// Which of them counts.
    pub byte: u32,
}

/// The operands of a matrix intrinsic.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MatrixOperands {
    /// The shape, with the formats that the operands of a scaled MFMA ask for.
    pub product: Product,
    /// A and B.
    pub factors: [Value; 2],
    /// C.
    pub addend: Value,
    /// Whether the integers of each factor are signed.
    pub is_signed: [bool; 2],
    /// Whether integer sums saturate.
    pub clamps: bool,
    /// Whether 16-bit sums that have a whole word each, as on gfx11, take its upper half.
    pub uses_upper_halves: bool,
    /// Whether the result has the addend's bits in the other halves.
    pub keeps_other_halves: bool,
    /// Where the elements of a sparse A belong.
    pub indices: Option<Value>,
    /// The scales of A and B.
    pub scales: Option<[MatrixScale; 2]>,
    /// An MFMA's fields `cbsz`, `abid` and `blgp`, which make lanes read each other's operands.
    pub controls: [u32; 3],
}

impl MatrixOperands {
    /// The formats of a scaled MFMA, in the order of their numbers.
    pub const FORMATS: [Number; 5] = [Number::Fp8, Number::Bf8, Number::Fp6, Number::Bf6, Number::Fp4];

    /// The operands of `value`, if it is a well-formed matrix intrinsic.
    pub fn of(func: &Function, value: Value) -> Option<Self> {
        let Op::Intrinsic(intrinsic) = func[value].op else { return None };
        let mut product = intrinsic.matrix_product()?;
        let operand = |pattern, nth| intrinsic.operand_like(pattern, nth, func.args(value));
        let constant = |pattern, nth| Some(func.as_const(operand(pattern, nth)?)? as u32);
        let factors = [operand(Pattern::Factor, 0)?, operand(Pattern::Factor, 1)?];

        let mut scales = None;
        if product.family == MatrixFamily::ScaledMfma {
            let format = |nth| Self::FORMATS.get(constant(Pattern::Format, nth)? as usize).copied();
            product.factors = [format(0)?, format(1)?];
            let scale = |nth| {
                Some(MatrixScale {
                    word: operand(Pattern::Scales, nth)?,
                    byte: constant(Pattern::ScaleByte, nth)? & 3,
                })
            };
            // LLVM takes two words of zero to ask for no scaling.
            let is_unscaled = [0, 1].map(|nth| constant(Pattern::Scales, nth)) == [Some(0); 2];
            if !is_unscaled {
                scales = Some([scale(0)?, scale(1)?]);
            }
        }
        let has_size = |(&factor, needed): (&Value, u32)| match product.family {
            MatrixFamily::Mfma | MatrixFamily::SparseMfma => func[factor].ty.bits() == needed,
            // A narrow format may leave some words unused.
            MatrixFamily::ScaledMfma => func[factor].ty.bits() >= needed,
            MatrixFamily::Wmma | MatrixFamily::SparseWmma => true,
        };
        if !factors.iter().zip(product.factor_bits(MFMA_LANES)).all(has_size) {
            return None;
        }

        let kept_sum = operand(Pattern::KeptSum, 0).filter(|&sum| func[sum].ty == func[value].ty);
        Some(Self {
            product,
            factors,
            addend: operand(Pattern::Sum, 0).or(kept_sum)?,
            is_signed: [0, 1].map(|nth| constant(Pattern::Signed, nth) != Some(0)),
            clamps: constant(Pattern::Clamp, 0) == Some(1),
            uses_upper_halves: constant(Pattern::UpperHalves, 0) == Some(1),
            keeps_other_halves: kept_sum.is_some(),
            indices: operand(Pattern::Indices, 0),
            scales,
            controls: [0, 1, 2].map(|nth| constant(Pattern::Control, nth).unwrap_or(0)),
        })
    }
}

impl Intrinsic {
    /// What it multiplies, if it is one of AMD's matrix intrinsics.
    pub fn matrix_product(self) -> Option<Product> {
        match self.selection() {
            Selection::Multiply(_, product) => Some(product),
            _ => None,
        }
    }
}
