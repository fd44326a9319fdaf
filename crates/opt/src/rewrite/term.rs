//! An IR value with overloaded operators, so that a lowering can be written as its formula.
//!
//! `x * y + 1` emits two instructions, integer or floating-point as the type says. They have no flags, so they
//! will be neither fused nor reassociated. On integers, `/` and `>>` are unsigned. Instructions are emitted in
//! the order in which Rust evaluates the expression.

use wavelift_ir::{FloatPred, Inst, IntPred, Intrinsic, Op, Type, Value};

use super::{Emitter, Terms};

/// A value, and the place to emit operations on it.
#[derive(Clone, Copy)]
pub(crate) struct Term<'e> {
    pub emitter: &'e Emitter,
    pub value: Value,
    pub ty: Type,
}

/// A term, or a number that takes the type of the term beside it.
pub(crate) trait Operand<'e> {
    /// This operand as a term. A number becomes a constant of the type of `other`.
    fn beside(self, other: Term<'e>) -> Term<'e>;
}

impl<'e> Operand<'e> for Term<'e> {
    fn beside(self, _: Term<'e>) -> Term<'e> {
        self
    }
}

impl<'e> Operand<'e> for f64 {
    fn beside(self, other: Term<'e>) -> Term<'e> {
        other.emitter.float(other.ty, self)
    }
}

macro_rules! integer_operands {
    ($($integer:ty)*) => {$(
        impl<'e> Operand<'e> for $integer {
            fn beside(self, other: Term<'e>) -> Term<'e> {
                other.emitter.constant(other.ty, self as u128)
            }
        }
    )*};
}
integer_operands!(i32 u32 u64 u128);

macro_rules! operators {
    ($($trait:ident $method:ident $int:ident $float:ident;)*) => {$(
        impl<'e, T: Operand<'e>> std::ops::$trait<T> for Term<'e> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(if self.ty.is_float() { Op::$float } else { Op::$int }, other)
            }
        }
    )*};
}
operators! {
    Add add Add FAdd;
    Sub sub Sub FSub;
    Mul mul Mul FMul;
    Div div UDiv FDiv;
    BitAnd bitand And And;
    BitOr bitor Or Or;
    BitXor bitxor Xor Xor;
    Shl shl Shl Shl;
    Shr shr LShr LShr;
}

impl std::ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.ty.is_float() { self.unary(Op::FNeg) } else { self.like(0) - self }
    }
}

impl std::ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

macro_rules! comparisons {
    ($($method:ident $int:ident $float:ident;)*) => {
        /// On integers these are unsigned; on floating-point numbers, false for a NaN.
        impl<'e> Term<'e> {$(
            pub fn $method(self, other: impl Operand<'e>) -> Self {
                let int = Op::ICmp(IntPred::$int);
                let float = Op::FCmp(FloatPred::$float);
                self.compare(if self.ty.is_float() { float } else { int }, other)
            }
        )*}
    };
}
comparisons! {
    equals Eq OEQ;
    differs Ne ONE;
    below Ult OLT;
    at_most Ule OLE;
    above Ugt OGT;
    at_least Uge OGE;
}

/// Inspecting the instruction.
impl<'e> Term<'e> {
    pub fn inst(self) -> Inst {
        self.emitter.func()[self.value]
    }

    pub fn op(self) -> Op {
        self.emitter.func()[self.value].op
    }

    pub fn arg(self, index: usize) -> Self {
        let value = self.emitter.func().arg(self.value, index);
        self.emitter.term(value)
    }

    pub fn args(self) -> Terms<'e> {
        self.emitter.terms(self.emitter.func().args(self.value))
    }

    pub fn as_const(self) -> Option<u128> {
        self.emitter.func().as_const(self.value)
    }

    pub fn as_signed(self) -> Option<i64> {
        self.emitter.func().as_signed(self.value)
    }

    /// The number that a `half`, `float` or `double` constant is.
    pub fn as_float(self) -> Option<f64> {
        let bits = self.as_const()?;
        match self.ty {
            Type::F16 => Some(half::f16::from_bits(bits as u16).to_f64_const()),
            Type::F32 => Some(f32::from_bits(bits as u32).into()),
            Type::F64 => Some(f64::from_bits(bits as u64)),
            _ => None,
        }
    }

    /// The width of the type, or of each of its elements.
    pub fn width(self) -> u32 {
        self.ty.element_bits()
    }
}

/// Emitting. Operations that change nothing are left out, which keeps general formulas cheap.
impl<'e> Term<'e> {
    /// `number` as a constant of this term's type.
    pub fn like(self, number: impl Operand<'e>) -> Self {
        number.beside(self)
    }

    pub fn unary(self, op: Op) -> Self {
        self.emitter.op(op, self.ty, &[self])
    }

    pub fn binary(self, op: Op, other: impl Operand<'e>) -> Self {
        use Op::*;
        let other = other.beside(self);
        match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr if other.as_const() == Some(0) => self,
            Add | Or | Xor if self.as_const() == Some(0) => other,
            Shl | LShr | And if self.as_const() == Some(0) => self,
            _ => self.emitter.op(op, self.ty, &[self, other]),
        }
    }

    /// An intrinsic with this one operand, and a result of the same type.
    pub fn intrinsic(self, intrinsic: Intrinsic) -> Self {
        self.unary(Op::Intrinsic(intrinsic))
    }

    pub fn compare(self, op: Op, other: impl Operand<'e>) -> Self {
        self.emitter.op(op, self.ty.with_element(Type::I1), &[self, other.beside(self)])
    }

    pub fn signed_below(self, other: impl Operand<'e>) -> Self {
        self.compare(Op::ICmp(IntPred::Slt), other)
    }

    /// Whether either is a NaN.
    pub fn unordered(self, other: Self) -> Self {
        self.compare(Op::FCmp(FloatPred::UNO), other)
    }

    pub fn select(self, if_true: Self, if_false: impl Operand<'e>) -> Self {
        self.emitter.op(Op::Select, if_true.ty, &[self, if_true, if_false.beside(if_true)])
    }

    pub fn ashr(self, count: impl Operand<'e>) -> Self {
        self.binary(Op::AShr, count)
    }

    /// All ones if this integer is negative, and otherwise zero.
    pub fn sign_mask(self) -> Self {
        self.ashr(self.width() - 1)
    }

    /// The negation of this integer if `mask` is all ones; itself if `mask` is zero.
    pub fn negated_by(self, mask: Self) -> Self {
        (self ^ mask) - mask
    }

    pub fn abs(self) -> Self {
        self.unary(if self.ty.is_float() { Op::FAbs } else { Op::Abs })
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl Operand<'e>, addend: impl Operand<'e>) -> Self {
        self.emitter.op(Op::Fma, self.ty, &[self, factor.beside(self), addend.beside(self)])
    }

    /// `self` times two to the power of an `i32`.
    pub fn ldexp(self, exponent: Self) -> Self {
        self.binary(Op::Ldexp, exponent)
    }

    pub fn cast(self, op: Op, ty: Type) -> Self {
        if self.ty == ty {
            return self;
        }
        match self.as_const() {
            Some(bits) if matches!(op, Op::Trunc | Op::ZExt | Op::Bitcast) && !ty.is_vector() => {
                self.emitter.constant(ty, bits)
            }
            _ if self.ty == Type::I1 && ty == Type::I64 => self.cast(op, Type::I32).cast(op, ty),
            _ => self.emitter.op(op, ty, &[self]),
        }
    }

    pub fn bitcast(self, ty: Type) -> Self {
        let undone = self.op() == Op::Bitcast && self.arg(0).ty == ty && matches!(ty, Type::I32 | Type::F32);
        if undone { self.arg(0) } else { self.cast(Op::Bitcast, ty) }
    }

    /// This integer, cut or zero-extended to `ty`.
    #[inline]
    pub fn resize(self, ty: Type) -> Self {
        if self.ty == ty {
            return self;
        }
        self.cast(if ty.bits() < self.ty.bits() { Op::Trunc } else { Op::ZExt }, ty)
    }

    /// This integer, cut or sign-extended to `ty`.
    pub fn resize_signed(self, ty: Type) -> Self {
        self.cast(if ty.bits() < self.ty.bits() { Op::Trunc } else { Op::SExt }, ty)
    }

    /// This floating-point number, rounded or extended to `ty`.
    pub fn convert(self, ty: Type) -> Self {
        self.cast(if ty.bits() < self.ty.bits() { Op::FPTrunc } else { Op::FPExt }, ty)
    }

    /// The low and high halves of an `i64` or `i128`.
    pub fn halves(self) -> (Self, Self) {
        let half = Type::int(self.width() / 2);
        match self.as_const() {
            Some(bits) => (self.resize(half), self.emitter.constant(half, bits >> half.bits())),
            None if self.op() == Op::Pack32 => (self.arg(0), self.arg(1)),
            None => (self.resize(half), (self >> half.bits()).resize(half)),
        }
    }

    /// The inverse of [`Term::halves`], from the low half.
    pub fn join(self, high: Self) -> Self {
        if self.ty == Type::I32 {
            self.emitter.op(Op::Pack32, Type::I64, &[self, high])
        } else {
            self.resize(Type::I128) | (high.resize(Type::I128) << 64)
        }
    }

    /// This pointer, so many bytes further on.
    pub fn offset(self, bytes: impl Operand<'e>) -> Self {
        let bytes = bytes.beside(self.emitter.int(Type::int(self.width()), 0));
        if bytes.as_const() == Some(0) { self } else { self.emitter.op(Op::PtrAdd, self.ty, &[self, bytes]) }
    }
}
