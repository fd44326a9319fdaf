//! Integers of over 128 bits, which clang makes of long runs of bit-fields, and `opt` of whole vectors.
//!
//! Such a value is an [aggregate](crate::Aggregate::Integer) of 64-bit limbs, so phis, selects, loads, stores and
//! calls need nothing new. Every other operation is read as multi-precision arithmetic on the limbs, and no later
//! pass knows the difference. LLVM calls this *integer expansion*.

mod convert;
mod divide;
mod limbs;

use self::limbs::{Limbs, Sign};
use super::Reader;
use super::cursor::{Parsed, refuse};
use crate::print::TypeText;
use crate::{Inst, IntPred, Op, Type, Value};

impl Reader<'_> {
    /// Emits `inst`, or what stands for it if it works on wide integers.
    pub(super) fn arithmetic(&mut self, inst: Inst, args: &[Value]) -> Parsed<Value> {
        let first = args.first().map_or(inst.ty, |&first| self.type_of(first));
        if self.module.wide_bits(first).is_none() && self.module.wide_bits(inst.ty).is_none() {
            return Ok(self.body.emit(inst, args));
        }
        let before = self.body.func.value_count();
        let Some(result) = self.wide_operation(inst, args).filter(|&result| self.type_of(result) == inst.ty)
        else {
            let [from, to] = [first, inst.ty].map(|ty| TypeText(&self.module, ty));
            return refuse(
                self.body.loc,
                format!("`{}` from `{from}` to `{to}` is not supported", inst.op.name()),
            );
        };
        self.body.size += self.body.func.value_count() - before;
        self.grow()?;
        Ok(result)
    }

    /// Reads a number of the wide type `ty`.
    pub(super) fn wide_constant(&mut self, ty: Type, bits: u32) -> Parsed<Value> {
        let numbers = self.text.limbs(bits)?;
        let limbs: Limbs = numbers.into_iter().map(|number| self.body.limb(number)).collect();
        Ok(self.assemble(ty, &limbs).expect("the type is an integer"))
    }

    /// Turns the operands of a switch on a wide integer into those of one on the number of the case that matches.
    pub(super) fn number_wide_cases(&mut self, args: &mut [Value]) -> Parsed<()> {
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

    fn wide_operation(&mut self, inst: Inst, args: &[Value]) -> Option<Value> {
        use Op::*;
        let (&first, rest) = args.split_first()?;
        let ty = self.type_of(first);
        if crate::spelling::cast::spell(inst.op).is_some() {
            return self.wide_cast(inst.op, first, inst.ty);
        } else if rest.iter().any(|&arg| self.type_of(arg) != ty) {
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
            (UAddOverflow | SAddOverflow, [a, b]) => return self.checked(Add, sign, [a, b], inst.ty),
            (USubOverflow | SSubOverflow, [a, b]) => return self.checked(Sub, sign, [a, b], inst.ty),
            (UMulOverflow | SMulOverflow, [a, b]) => return self.checked(Mul, sign, [a, b], inst.ty),
            (UDiv | SDiv, [a, b]) => self.divide(a, b, sign).0,
            (URem | SRem, [a, b]) => self.divide(a, b, sign).1,
            (FShl | FShr, [a, b, _]) => {
                let count = self.modulo_width(&operands[2], bits);
                self.body.funnel_shift(inst.op, a, b, count, bits)
            }
            (op, [a, b]) => self.body.binary_limbs(op, a, b)?,
            (op, [a]) => self.body.unary_limbs(op, a, bits)?,
            _ => return None,
        };
        self.assemble(ty, &limbs)
    }

    /// `llvm.*.with.overflow`. The exact result fits twice the limbs; it overflows if cutting it changes it.
    fn checked(&mut self, op: Op, sign: Sign, operands: [&Limbs; 2], pair: Type) -> Option<Value> {
        let count = 2 * operands[0].len();
        let [a, b] = operands.map(|limbs| self.body.resize(limbs, count, sign));
        let exact = self.body.binary_limbs(op, &a, &b)?;
        let result = self.assemble(self.module.member(pair, 0)?.0, &exact)?;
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

    /// The limbs of an integer of any width. The last is filled up to 64 bits.
    fn limbs_of(&mut self, value: Value, sign: Sign) -> Option<Limbs> {
        let ty = self.type_of(value);
        if self.module.wide_bits(ty).is_none() {
            return (ty.is_int() && !ty.is_vector()).then(|| self.body.split_scalar(value, sign));
        }
        let mut limbs = Limbs::new();
        for index in 0..self.module.member_count(ty) {
            let member = match self.body.func[value].op {
                Op::ConstList => self.body.func.arg(value, index as usize),
                _ => {
                    let member = Inst::new(Op::ExtractValue, self.module.member(ty, index)?.0);
                    self.body.emit(member.with_imm(index as u32), &[value])
                }
            };
            limbs.push(self.body.fit(member, Type::I64, sign));
        }
        Some(limbs)
    }

    /// The integer of type `ty`, of any width, that is the low end of `limbs`.
    fn assemble(&mut self, ty: Type, limbs: &[Value]) -> Option<Value> {
        if self.module.wide_bits(ty).is_none() {
            return (ty.is_int() && !ty.is_vector()).then(|| self.body.join_scalar(ty, limbs));
        }
        let types = (0..).map_while(|index| self.module.member(ty, index));
        let members: Limbs =
            types.zip(limbs).map(|((ty, _), &limb)| self.body.fit(limb, ty, Sign::Unsigned)).collect();
        Some(self.body.compound(ty, &members))
    }
}
