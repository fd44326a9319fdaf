//! Casts to and from wide integers: from other integers, vectors, pointers and floating-point numbers.
//!
//! The conversions of floating-point numbers do what compiler-rt's `__fixdfti` and `__floattidf` do, for any width.

use super::limbs::{Limbs, Sign};
use crate::lower::Lowering;
use crate::{Inst, IntPred, Op, Type, Value};

/// The fields of a `double`.
const FRACTION_BITS: u64 = 52;
const EXPONENT_MASK: u64 = 0x7ff;
/// The exponent field of a `double` whose lowest fraction bit has the value 1.
const UNIT_EXPONENT: u64 = 1075;

impl Lowering {
    /// The expansion of a cast; `None` if `op` does not lead from the type of `source` to `to`.
    pub(super) fn wide_cast(&mut self, op: Op, source: Value, to: Type) -> Option<Value> {
        let from = self.type_of(source);
        let from_bits = self.module.wide_bits(from).unwrap_or(from.bits());
        let to_bits = self.module.wide_bits(to).unwrap_or(to.bits());
        let sign =
            if matches!(op, Op::SExt | Op::SIToFP | Op::FPToSI) { Sign::Signed } else { Sign::Unsigned };
        let count = to_bits.div_ceil(64) as usize;
        let is_scalar_float = |ty: Type| ty.is_float() && !ty.is_vector();
        let limbs = match op {
            Op::Trunc if to_bits < from_bits => self.limbs_of(source, sign)?,
            Op::ZExt | Op::SExt if to_bits > from_bits => self.limbs_of(source, sign)?,
            Op::Bitcast if from == to => return Some(self.body.copy_of(source)),
            Op::Bitcast if to_bits == from_bits && from.is_vector() => self.limbs_from_vector(source),
            Op::Bitcast if to_bits == from_bits && to.is_vector() => {
                let limbs = self.limbs_of(source, sign)?;
                return Some(self.vector_from_limbs(&limbs, to));
            }
            Op::PtrToInt => vec![self.body.emit(Inst::new(op, Type::I64), &[source])],
            Op::IntToPtr => {
                let low = self.limbs_of(source, sign)?[0];
                return Some(self.body.emit(Inst::new(op, to), &[low]));
            }
            Op::FPToUI | Op::FPToSI if is_scalar_float(from) => self.limbs_from_float(source, count),
            Op::UIToFP | Op::SIToFP if is_scalar_float(to) => {
                let limbs = self.limbs_of(source, sign)?;
                return Some(self.float_from_limbs(&limbs, sign, to));
            }
            _ => return None,
        };
        let limbs = self.body.resize(&limbs, count, sign);
        self.join_limbs(to, &limbs)
    }

    fn limbs_from_vector(&mut self, vector: Value) -> Limbs {
        let ty = self.type_of(vector);
        let pieces = self.body.converted(Op::Bitcast, vector, pieces_of(ty));
        let piece = pieces_of(ty).element();
        let mut limbs = vec![self.body.limb(0); ty.bits().div_ceil(64) as usize];
        for (index, start) in (0..ty.bits()).step_by(piece.bits() as usize).enumerate() {
            let index = self.body.func.int(Type::I32, index as i64);
            let bits = self.body.emit(Inst::new(Op::ExtractElement, piece), &[pieces, index]);
            let bits = self.body.int_cast(bits, Type::I64, Sign::Unsigned);
            let placed = self.body.binary_imm(Op::Shl, bits, (start % 64).into());
            let limb = &mut limbs[start as usize / 64];
            *limb = self.body.binary(Op::Or, *limb, placed);
        }
        limbs
    }

    fn vector_from_limbs(&mut self, limbs: &[Value], ty: Type) -> Value {
        let piece = pieces_of(ty).element();
        let mut pieces = Vec::new();
        for start in (0..ty.bits()).step_by(piece.bits() as usize) {
            let bits = self.body.binary_imm(Op::LShr, limbs[start as usize / 64], (start % 64).into());
            pieces.push(self.body.int_cast(bits, piece, Sign::Unsigned));
        }
        let pieces = self.body.compound(pieces_of(ty), &pieces);
        self.body.converted(Op::Bitcast, pieces, ty)
    }

    /// Shifts the significand to its place, which cuts off any fraction.
    fn limbs_from_float(&mut self, number: Value, count: usize) -> Limbs {
        let double = self.body.converted(Op::FPExt, number, Type::F64);
        let bits = self.body.converted(Op::Bitcast, double, Type::I64);
        let body = &mut self.body;
        let fraction = body.binary_imm(Op::And, bits, (1 << FRACTION_BITS) - 1);
        let significand = body.binary_imm(Op::Or, fraction, 1 << FRACTION_BITS);
        let exponent = body.binary_imm(Op::LShr, bits, FRACTION_BITS);
        let exponent = body.binary_imm(Op::And, exponent, EXPONENT_MASK);
        let unit = body.limb(UNIT_EXPONENT);
        let down = body.binary(Op::USubSat, unit, exponent);
        let down = body.binary_imm(Op::UMin, down, 63);
        let up = body.binary(Op::USubSat, exponent, unit);
        let whole = body.binary(Op::LShr, significand, down);
        let whole = body.resize(&[whole], count, Sign::Unsigned);
        let magnitude = body.shift(Op::Shl, &whole, up);
        let sign_mask = body.binary_imm(Op::AShr, bits, 63);
        body.negate_if(&magnitude, sign_mask)
    }

    /// Converts the top 64 bits, and scales the result. A *sticky bit* stands for all lower ones, so that it rounds
    /// as the whole number would.
    fn float_from_limbs(&mut self, limbs: &[Value], sign: Sign, ty: Type) -> Value {
        let body = &mut self.body;
        let (magnitude, sign_mask) = body.magnitude(limbs, sign);
        let leading_zeros = body.count_zeros(Op::Ctlz, &magnitude);
        let below_top_limb = body.limb(64 * (limbs.len() as u64 - 1));
        let dropped = body.binary(Op::USubSat, below_top_limb, leading_zeros);
        let top = body.shift(Op::LShr, &magnitude, dropped)[0];
        let trailing_zeros = body.count_zeros(Op::Cttz, &magnitude);
        let is_inexact = body.compare(IntPred::Ult, trailing_zeros, dropped);
        let sticky = body.int_cast(is_inexact, Type::I64, Sign::Unsigned);
        let top = body.binary(Op::Or, top, sticky);

        let rounded = body.emit(Inst::new(Op::UIToFP, ty), &[top]);
        let exponent = body.int_cast(dropped, Type::I32, Sign::Unsigned);
        let positive = body.binary(Op::Ldexp, rounded, exponent);
        let negative = body.emit(Inst::new(Op::FNeg, ty), &[positive]);
        let is_negative = body.int_cast(sign_mask, Type::I1, Sign::Unsigned);
        body.select(is_negative, negative, positive)
    }
}

/// A vector with the bits of `ty`, in the widest integers that never straddle two limbs.
fn pieces_of(ty: Type) -> Type {
    let width = 1 << ty.bits().trailing_zeros().min(6);
    Type::int(width).vector(ty.bits() / width)
}
