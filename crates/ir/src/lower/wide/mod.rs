//! Integer expansion: integers of over 128 bits become arithmetic on 64-bit *limbs*.
//!
//! clang makes such integers of long runs of bit-fields, and `opt` of whole vectors. Here a wide value is an
//! [aggregate](crate::Aggregate::Integer) of its limbs, so phis, selects, loads, stores and calls need nothing new.
//! Every other operation is expanded on the way in, and no later pass knows the difference. LLVM does this in its type
//! legaliser (`LegalizeIntegerTypes`), and in `ExpandLargeDivRem` for division.

mod convert;
mod divide;
mod limbs;

use self::limbs::{Limbs, Sign};
use super::Lowering;
use crate::error::{Fallible, refuse};
use crate::print::TypeText;
use crate::{Inst, IntPred, Op, Type, Value};

impl Lowering {
    /// Emits what stands for `inst`, whose result or whose first operand, of type `operand_type`, is wide.
    pub(super) fn expand_wide(&mut self, inst: Inst, args: &[Value], operand_type: Type) -> Fallible<Value> {
        let before = self.body.func.value_count();
        let result = match self.wide_operation(inst, args) {
            Some(result) if self.type_of(result) == inst.ty => result,
            _ => {
                let name = inst.op.name();
                let from = TypeText(&self.module, operand_type);
                let to = TypeText(&self.module, inst.ty);
                return refuse(self.body.loc, format!("`{name}` from `{from}` to `{to}` is not supported"));
            }
        };
        self.body.size += self.body.func.value_count() - before;
        self.count_against_limit(self.body.loc)?;
        Ok(result)
    }

    /// The constant of the wide type `ty` that has these limbs, lowest first.
    pub fn wide_constant(&mut self, ty: Type, numbers: &[u64]) -> Value {
        let limbs: Limbs = numbers.iter().map(|&number| self.body.limb(number)).collect();
        self.join_limbs(ty, &limbs).expect("the type is an integer")
    }

    /// Turns the operands of a switch on a wide integer into those of one on the number of the case that matches.
    pub(super) fn number_wide_cases(&mut self, args: &mut [Value]) -> Fallible<()> {
        let mut chosen = self.body.func.int(Type::I32, 0);
        for number in 1..args.len() {
            let matches =
                self.arithmetic(Inst::new(Op::ICmp(IntPred::Eq), Type::I1), &[args[0], args[number]])?;
            args[number] = self.body.func.int(Type::I32, number as i64);
            chosen = self.body.select(matches, args[number], chosen);
        }
        args[0] = chosen;
        Ok(())
    }

    /// The expansion of `inst`; `None` if there is none for this operation or these types.
    fn wide_operation(&mut self, inst: Inst, args: &[Value]) -> Option<Value> {
        use Op::*;
        let (&first, rest) = args.split_first()?;
        let ty = self.type_of(first);
        if crate::spelling::cast::spell(inst.op).is_some() {
            return self.wide_cast(inst.op, first, inst.ty);
        }
        if rest.iter().any(|&arg| self.type_of(arg) != ty) {
            return None;
        }
        let bits = self.module.wide_bits(ty)?;
        let sign = match inst.op {
            SDiv | SRem | AShr | SMin | SMax | Abs | SAddOverflow | SSubOverflow | SMulOverflow => {
                Sign::Signed
            }
            ICmp(predicate) if predicate.is_signed() => Sign::Signed,
            _ => Sign::Unsigned,
        };
        let operands: Vec<Limbs> = args.iter().map(|&arg| self.limbs_of(arg, sign)).collect::<Option<_>>()?;
        let limbs = match (inst.op, &operands[..]) {
            (ICmp(predicate), [a, b]) => return Some(self.body.compare_limbs(predicate, a, b)),
            (UAddOverflow | SAddOverflow, [a, b]) => return self.with_overflow(Add, sign, a, b, inst.ty),
            (USubOverflow | SSubOverflow, [a, b]) => return self.with_overflow(Sub, sign, a, b, inst.ty),
            (UMulOverflow | SMulOverflow, [a, b]) => return self.with_overflow(Mul, sign, a, b, inst.ty),
            (UDiv | SDiv, [a, b]) => self.divide(a, b, sign).0,
            (URem | SRem, [a, b]) => self.divide(a, b, sign).1,
            (FShl | FShr, [a, b, count]) => {
                let count = self.modulo_width(count, bits);
                self.body.funnel_shift(inst.op, a, b, count, bits)
            }
            (op, [a, b]) => self.body.binary_limbs(op, a, b)?,
            (op, [a]) => self.body.unary_limbs(op, a, bits)?,
            _ => return None,
        };
        self.join_limbs(ty, &limbs)
    }

    /// `llvm.*.with.overflow`. The exact result fits twice the limbs; it overflows if cutting it changes it.
    fn with_overflow(&mut self, op: Op, sign: Sign, a: &[Value], b: &[Value], pair: Type) -> Option<Value> {
        let count = 2 * a.len();
        let a = self.body.resize(a, count, sign);
        let b = self.body.resize(b, count, sign);
        let exact = self.body.binary_limbs(op, &a, &b)?;
        let result = self.join_limbs(self.module.member(pair, 0)?.0, &exact)?;
        let kept = self.limbs_of(result, sign)?;
        let kept = self.body.resize(&kept, count, sign);
        let overflows = self.body.compare_limbs(IntPred::Ne, &kept, &exact);
        Some(self.body.compound(pair, &[result, overflows]))
    }

    /// The number `limbs` modulo `bits`, by Horner's rule.
    fn modulo_width(&mut self, limbs: &[Value], bits: u32) -> Value {
        let width = self.body.limb(bits.into());
        let base = self.body.limb(((1u128 << 64) % u128::from(bits)) as u64);
        let mut rest = self.body.limb(0);
        for &limb in limbs.iter().rev() {
            let higher = self.body.binary(Op::Mul, rest, base);
            let digit = self.body.binary(Op::URem, limb, width);
            let sum = self.body.binary(Op::Add, higher, digit);
            rest = self.body.binary(Op::URem, sum, width);
        }
        rest
    }

    /// The limbs of an integer of any width. The last is extended to 64 bits. `None` for any other type.
    fn limbs_of(&mut self, value: Value, sign: Sign) -> Option<Limbs> {
        let ty = self.type_of(value);
        if ty.is_int() && !ty.is_vector() {
            return Some(self.body.split_scalar(value, sign));
        }
        self.module.wide_bits(ty)?;
        let mut limbs = Limbs::new();
        for index in 0..self.module.member_count(ty) {
            let member = match self.body.func[value].op {
                Op::ConstList => self.body.func.arg(value, index as usize),
                _ => {
                    let member = Inst::new(Op::ExtractValue, self.module.member(ty, index)?.0);
                    self.body.emit(member.with_imm(index as u32), &[value])
                }
            };
            limbs.push(self.body.int_cast(member, Type::I64, sign));
        }
        Some(limbs)
    }

    /// The integer of type `ty`, of any width, that is the low end of `limbs`. `None` for any other type.
    fn join_limbs(&mut self, ty: Type, limbs: &[Value]) -> Option<Value> {
        if ty.is_int() && !ty.is_vector() {
            return Some(self.body.join_scalar(ty, limbs));
        }
        self.module.wide_bits(ty)?;
        let mut members = Limbs::new();
        for (index, &limb) in (0..self.module.member_count(ty)).zip(limbs) {
            let (member_type, _) = self.module.member(ty, index)?;
            members.push(self.body.int_cast(limb, member_type, Sign::Unsigned));
        }
        Some(self.body.compound(ty, &members))
    }
}
