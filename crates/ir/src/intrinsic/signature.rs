//! The signatures of intrinsics. As in LLVM, an intrinsic may be *overloaded*: it takes any of a family of types.

use super::Intrinsic;
use crate::conversion::carries;
use crate::{
    AddrSpace, BufferAccess, ConversionOperands, Function, GlobalToLds, ImageAccess, MatrixOperands, Type,
    Value,
};

/// The types that a result or an operand may have. Where one pattern stands twice in a signature, it stands for
/// the same type, unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    Void,
    I1,
    I32,
    I64,
    F16,
    F32,
    F64,
    /// A constant of 1, 16 or 32 bits, which becomes a field of the instruction. LLVM calls this `immarg`.
    Imm1,
    Imm16,
    Imm32,
    GenericPtr,
    GlobalPtr,
    ConstPtr,
    LdsPtr,
    /// R600's 32-bit pointer to constant memory.
    R600Ptr,
    /// The four words that describe a buffer.
    Descriptor,
    /// An offset into a buffer, which the instruction takes in a scalar register.
    ScalarOffset,
    /// The eight words that describe an image, and the four of a sampler.
    Image,
    Sampler,

    Any,
    /// Anything that fills one or more whole words.
    Words,
    /// Any bits, which go from one lane to another unchanged. The legaliser splits them into words.
    Moved,
    /// `i32` or `i64`.
    Int,
    /// `i32` or `float`.
    Word,
    /// `half`, `float` or `double`.
    Float,
    /// The same, or a vector of them.
    Floats,
    F16Or32,
    /// An `i32` for each element of the first operand, or `i16` if that is a `half`.
    Exponent,
    /// Two elements of this type, or the words that hold them once types are legal.
    HalfPair,
    ShortPair,
    BfloatPair,
    /// A `bfloat`, or the word that holds it once types are legal.
    Bfloat,
    /// Two words, and four.
    WordPair,
    WordQuad,

    // The fields of a `MatrixOperands`. The two factors may differ in type.
    Factor,
    Sum,
    KeptSum,
    Indices,
    Scales,
    Signed,
    Clamp,
    UpperHalves,
    Control,
    Format,
    ScaleByte,

    // A conversion's result, and the fields of a `ConversionOperands`.
    Converted,
    Source,
    Kept,
    Scale,
    Seed,
    SourceByte,
    SourceHalf,
    ResultByte,
    ResultHalf,
}

impl Pattern {
    /// The type of the constant that it stands for, if it does.
    fn immediate_type(self) -> Option<Type> {
        use Pattern::*;
        match self {
            Imm1 | Signed | Clamp | UpperHalves | SourceHalf | ResultHalf => Some(Type::I1),
            Imm16 => Some(Type::I16),
            Imm32 | Control | Format | ScaleByte | SourceByte | ResultByte => Some(Type::I32),
            _ => None,
        }
    }

    /// Whether `ty` fits, in a call of `intrinsic` whose first operand has the type `first`.
    fn accepts(self, ty: Type, intrinsic: Intrinsic, first: Type) -> bool {
        match self {
            Self::Void => ty == Type::VOID,
            Self::I1 => ty == Type::I1,
            Self::I32 | Self::ScalarOffset | Self::Indices | Self::Scales | Self::Seed => ty == Type::I32,
            Self::I64 => ty == Type::I64,
            Self::F16 => ty == Type::F16,
            Self::F32 | Self::Scale => ty == Type::F32,
            Self::F64 => ty == Type::F64,
            Self::GenericPtr => ty == Type::ptr(AddrSpace::GENERIC),
            Self::GlobalPtr => ty == Type::ptr(AddrSpace::GLOBAL),
            Self::LdsPtr => ty == Type::ptr(AddrSpace::LOCAL),
            Self::ConstPtr => ty == Type::ptr(AddrSpace::CONSTANT),
            Self::R600Ptr => ty == Type::short_ptr(AddrSpace::CONSTANT),
            Self::Descriptor | Self::Sampler => ty == BufferAccess::DESCRIPTOR,
            Self::Image => ty == ImageAccess::DESCRIPTOR,

            Self::Any => true,
            Self::Words | Self::Factor | Self::Source if ty.space().is_some() => false,
            Self::Words | Self::Factor => ty.bits() != 0 && ty.bits().is_multiple_of(32),
            Self::Moved => ty.bits() != 0,
            Self::Int => matches!(ty, Type::I32 | Type::I64),
            Self::Word => matches!(ty, Type::I32 | Type::F32),
            Self::Float => matches!(ty, Type::F16 | Type::F32 | Type::F64),
            Self::F16Or32 => matches!(ty, Type::F16 | Type::F32),
            Self::Floats => matches!(ty.element(), Type::F16 | Type::F32 | Type::F64),
            Self::Exponent => ty == first.with_element(Type::I32) || (ty == Type::I16 && first == Type::F16),
            Self::HalfPair => ty == Type::F16.vector(2) || ty == Type::I32,
            Self::ShortPair => ty == Type::I16.vector(2) || ty == Type::I32,
            // Older LLVM gives `bfloat`s as `i16`.
            Self::BfloatPair => [Type::BF16.vector(2), Type::I16.vector(2), Type::I32].contains(&ty),
            Self::Bfloat => matches!(ty, Type::BF16 | Type::I32),
            Self::WordPair => ty == Type::I32.vector(2),
            Self::WordQuad => ty == Type::I32.vector(4),

            Self::Sum | Self::KeptSum => {
                intrinsic.matrix_product().is_some_and(|product| product.accepts_sum(ty))
            }
            Self::Converted => intrinsic.conversion().is_some_and(|how| carries(ty, how.to, how.count)),
            // Its size depends on how many sources there are, so `ConversionOperands::of` checks it.
            Self::Source => true,
            Self::Kept => ty.bits() == 32 && (ty.is_vector() || ty == Type::I32),
            immediate => immediate.immediate_type() == Some(ty),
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
            let agrees = pattern == Pattern::Factor || first_of_its_kind == Some((&pattern, &ty));
            agrees && pattern.accepts(ty, self, first)
        })
    }

    /// What is wrong with `value`, a well-typed call, where the types that it may have depend on its constants.
    pub(crate) fn misfit(self, func: &Function, value: Value) -> Option<&'static str> {
        let is_load_to_lds = matches!(self, Self::LoadToLds | Self::AsyncLoadToLds);
        Some(if self.is_buffer_access() && BufferAccess::of(func, value).is_none() {
            "the size of this buffer access does not fit its data"
        } else if is_load_to_lds && GlobalToLds::of(func, value).is_none() {
            "a load into LDS moves 1, 2, 4, 12 or 16 bytes"
        } else if self.is_image_access() && ImageAccess::of(func, value).is_none() {
            "the shape or the mask of this image access does not fit its operands"
        } else if self.matrix_product().is_some() && MatrixOperands::of(func, value).is_none() {
            "the operands of this matrix product do not fit its shape and formats"
        } else if self.conversion().is_some() && ConversionOperands::of(func, value).is_none() {
            "the source of this conversion has the wrong type, or it names a byte beyond the fourth"
        } else {
            return None;
        })
    }

    /// The positions of the operands that must be constants.
    pub fn immediates(self) -> impl Iterator<Item = usize> {
        self.positions(|pattern| pattern.immediate_type().is_some())
    }

    /// The positions of the operands that may differ between lanes in the IR, though the instruction takes one
    /// value for the whole wave. Selection needs them uniform.
    pub fn uniform_operands(self) -> impl Iterator<Item = usize> {
        self.positions(|pattern| {
            matches!(pattern, Pattern::Descriptor | Pattern::ScalarOffset | Pattern::Image | Pattern::Sampler)
        })
    }

    /// Whether its result is an operand of some lane, unchanged.
    pub fn moves_data(self) -> bool {
        self.row().result == Pattern::Moved
    }

    /// The positions of the operands that it [moves](Self::moves_data).
    pub fn moved_operands(self) -> impl Iterator<Item = usize> {
        self.positions(|pattern| pattern == Pattern::Moved)
    }

    /// Among `args`, which are those of a call, number `nth` of the ones with this pattern.
    pub(crate) fn operand_like(self, pattern: Pattern, nth: usize, args: &[Value]) -> Option<Value> {
        let operands = self.row().operands.iter().zip(args);
        operands.filter(|&(&own, _)| own == pattern).nth(nth).map(|(_, &arg)| arg)
    }

    /// Whether its first operand has this pattern.
    pub(crate) fn starts_with(self, pattern: Pattern) -> bool {
        self.row().operands.first() == Some(&pattern)
    }

    fn positions(self, is_wanted: fn(Pattern) -> bool) -> impl Iterator<Item = usize> {
        let operands = self.row().operands;
        (0..operands.len()).filter(move |&position| is_wanted(operands[position]))
    }
}
