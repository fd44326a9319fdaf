//! The signatures of intrinsics. As in LLVM, an intrinsic may be *overloaded*: it takes any of a family of types.

use super::Intrinsic;
use crate::{AddrSpace, BufferAccess, Type};

/// The types that a result or an operand may have. Where one pattern stands twice in a signature, it stands for
/// the same type, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pattern {
    Void,
    I1,
    I32,
    F32,
    F64,
    /// A constant of 1, 16 or 32 bits, which becomes a field of the instruction. LLVM calls this `immarg`.
    Imm1,
    Imm16,
    Imm32,
    GenericPtr,
    ConstPtr,
    /// R600's 32-bit pointer to constant memory.
    R600Ptr,
    /// The four words that describe a buffer.
    Descriptor,
    /// An offset into a buffer, which the instruction takes in a scalar register.
    ScalarOffset,

    Any,
    /// Any bits, which go from one lane to another unchanged. The legaliser splits them into words.
    Moved,
    /// `i32` or `i64`.
    Int,
    /// `i32` or `float`.
    Word,
    /// `half`, `float` or `double`.
    Float,
    F16Or32,
    /// `i32`, or `i16` if the first operand is a `half`.
    Exponent,
    /// Two elements of this type, or the words that hold them once types are legal.
    HalfPair,
    ShortPair,
    FloatPair,

    /// A WMMA's factor, by the type of its elements. The size depends on the generation and the wave size.
    Wmma16,
    WmmaInt8,
    WmmaFp8,
    /// A WMMA's accumulator of 32-bit elements, and of 16-bit ones.
    WmmaSum,
    WmmaSum16,
    /// An MFMA's factor and its accumulator, whose sizes follow from its shape.
    Mfma,
    MfmaSum,
    /// A scaled MFMA's factor. Formats of four and six bits need fewer words, so the two may differ.
    Scaled,
}

impl Pattern {
    /// Whether `ty` fits, in a call of `intrinsic` whose first operand has the type `first`.
    fn accepts(self, ty: Type, intrinsic: Intrinsic, first: Type) -> bool {
        match self {
            Self::Void => ty == Type::VOID,
            Self::I1 | Self::Imm1 => ty == Type::I1,
            Self::Imm16 => ty == Type::I16,
            Self::I32 | Self::Imm32 | Self::ScalarOffset => ty == Type::I32,
            Self::F32 => ty == Type::F32,
            Self::F64 => ty == Type::F64,
            Self::GenericPtr => ty == Type::ptr(AddrSpace::GENERIC),
            Self::ConstPtr => ty == Type::ptr(AddrSpace::CONSTANT),
            Self::R600Ptr => ty == Type::short_ptr(AddrSpace::CONSTANT),
            Self::Descriptor => ty == BufferAccess::DESCRIPTOR,

            Self::Any => true,
            Self::Moved => ty.bits() != 0,
            Self::Int => matches!(ty, Type::I32 | Type::I64),
            Self::Word => matches!(ty, Type::I32 | Type::F32),
            Self::Float => matches!(ty, Type::F16 | Type::F32 | Type::F64),
            Self::F16Or32 => matches!(ty, Type::F16 | Type::F32),
            Self::Exponent => ty == Type::I32 || (ty == Type::I16 && first == Type::F16),
            Self::HalfPair => ty == Type::F16.vector(2) || ty == Type::I32,
            Self::ShortPair => ty == Type::I16.vector(2) || ty == Type::I32,
            Self::FloatPair => ty == Type::F32.vector(2) || ty == Type::I32.vector(2),

            Self::Wmma16 | Self::WmmaSum16 => ty.is_vector() && matches!(ty.bits(), 64 | 128 | 256),
            Self::WmmaInt8 => matches!(ty.bits(), 32 | 64 | 128),
            Self::WmmaFp8 => matches!(ty.bits(), 32 | 64),
            Self::WmmaSum => ty.element_bits() == 32 && matches!(ty.lanes(), 4 | 8),
            Self::Mfma => intrinsic
                .mfma_shape()
                .is_some_and(|shape| ty.bits() == shape.factor_elements() * shape.element.bits()),
            Self::MfmaSum => intrinsic
                .mfma_shape()
                .is_some_and(|shape| ty == shape.result() || ty == shape.result().with_element(Type::I32)),
            Self::Scaled => ty.is_vector() && matches!(ty.bits(), 128 | 192 | 256),
        }
    }
}

impl Intrinsic {
    /// Whether a call may have these types. Which intrinsics a processor has is for selection to say.
    pub(crate) fn is_well_typed(self, result: Type, operands: &[Type]) -> bool {
        let row = self.row();
        if operands.len() != row.operands.len() {
            return false;
        }
        let first = operands.first().copied().unwrap_or(Type::VOID);
        let places = row.operands.iter().zip(operands).chain([(&row.result, &result)]);
        places.clone().all(|(&pattern, &ty)| {
            let first_of_its_kind = places.clone().find(|&(&other, _)| other == pattern);
            let agrees = pattern == Pattern::Scaled || first_of_its_kind == Some((&pattern, &ty));
            agrees && pattern.accepts(ty, self, first)
        })
    }

    /// The positions of the operands that must be constants.
    pub(crate) fn immediates(self) -> impl Iterator<Item = usize> {
        self.positions(|pattern| matches!(pattern, Pattern::Imm1 | Pattern::Imm16 | Pattern::Imm32))
    }

    /// The positions of the operands that may differ between lanes in the IR, though the instruction takes one
    /// value for the whole wave. Selection needs them uniform.
    pub fn uniform_operands(self) -> impl Iterator<Item = usize> {
        self.positions(|pattern| matches!(pattern, Pattern::Descriptor | Pattern::ScalarOffset))
    }

    /// Whether its result is an operand of some lane, unchanged.
    pub fn moves_data(self) -> bool {
        self.row().result == Pattern::Moved
    }

    /// The positions of the operands that it [moves](Self::moves_data).
    pub fn moved_operands(self) -> impl Iterator<Item = usize> {
        self.positions(|pattern| pattern == Pattern::Moved)
    }

    fn positions(self, is_wanted: fn(Pattern) -> bool) -> impl Iterator<Item = usize> {
        let operands = self.row().operands;
        (0..operands.len()).filter(move |&position| is_wanted(operands[position]))
    }
}
