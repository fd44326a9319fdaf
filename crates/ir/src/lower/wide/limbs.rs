//! Multi-precision arithmetic, by the classical algorithms (Knuth, *The Art of Computer Programming*, 4.3.1).
//!
//! A number is a list of 64-bit values, its *limbs*. Each function emits straight-line code, with selects for choices.

use crate::lower::body::Body;
use crate::{Inst, IntPred, Op, Type, Value};

/// The `i64`s of a number, lowest first.
pub(super) type Limbs = Vec<Value>;

/// How a number is read, and so what fills the bits above it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Unsigned,
    Signed,
}

/// Single instructions.
impl Body {
    /// A constant limb.
    pub(super) fn limb(&mut self, number: u64) -> Value {
        self.func.constant(Type::I64, number.into())
    }

    pub(super) fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.emit(Inst::new(op, self.func[a].ty), &[a, b])
    }

    /// A binary operation whose second operand is a constant.
    pub(super) fn binary_imm(&mut self, op: Op, a: Value, number: u64) -> Value {
        let number = self.func.constant(self.func[a].ty, number.into());
        self.binary(op, a, number)
    }

    pub(super) fn compare(&mut self, predicate: IntPred, a: Value, b: Value) -> Value {
        self.emit(Inst::new(Op::ICmp(predicate), Type::I1), &[a, b])
    }

    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Inst::new(Op::Select, self.func[if_true].ty), &[condition, if_true, if_false])
    }

    /// The scalar integer `value`, cut or extended to `ty`.
    pub(super) fn int_cast(&mut self, value: Value, ty: Type, sign: Sign) -> Value {
        let from = self.func[value].ty;
        if ty == from {
            return value;
        }
        let extension = if sign == Sign::Signed { Op::SExt } else { Op::ZExt };
        let op = if ty.bits() < from.bits() { Op::Trunc } else { extension };
        match self.func.as_const(value) {
            Some(bits) if op != Op::SExt => self.func.constant(ty, bits),
            _ => self.emit(Inst::new(op, ty), &[value]),
        }
    }

    /// The limbs of an integer of up to 128 bits.
    pub(super) fn split_scalar(&mut self, value: Value, sign: Sign) -> Limbs {
        let mut limbs = vec![self.int_cast(value, Type::I64, sign)];
        if self.func[value].ty.bits() > 64 {
            let high = self.binary_imm(if sign == Sign::Signed { Op::AShr } else { Op::LShr }, value, 64);
            limbs.push(self.int_cast(high, Type::I64, sign));
        }
        limbs
    }

    /// The integer of type `ty`, of up to 128 bits, that is the low end of `limbs`.
    pub(super) fn join_scalar(&mut self, ty: Type, limbs: &[Value]) -> Value {
        let low = self.int_cast(limbs[0], ty, Sign::Unsigned);
        if ty.bits() <= 64 {
            return low;
        }
        let high = self.int_cast(limbs[1], ty, Sign::Unsigned);
        let high = self.binary_imm(Op::Shl, high, 64);
        self.binary(Op::Or, low, high)
    }
}

/// Whole numbers. The operands of each have equally many limbs.
impl Body {
    /// `op` of two numbers; `None` if it has no expansion here.
    pub(super) fn binary_limbs(&mut self, op: Op, a: &[Value], b: &[Value]) -> Option<Limbs> {
        let mut first_if = |predicate| {
            let holds = self.compare_limbs(predicate, a, b);
            self.select_limbs(holds, a, b)
        };
        Some(match op {
            Op::UMin => first_if(IntPred::Ult),
            Op::UMax => first_if(IntPred::Ugt),
            Op::SMin => first_if(IntPred::Slt),
            Op::SMax => first_if(IntPred::Sgt),
            Op::And | Op::Or | Op::Xor => a.iter().zip(b).map(|(&a, &b)| self.binary(op, a, b)).collect(),
            Op::Add | Op::Sub => self.carry_chain(op, a, b),
            Op::Mul => self.multiply(a, b),
            Op::Shl | Op::LShr | Op::AShr => self.shift(op, a, b[0]),
            _ => return None,
        })
    }

    /// `op` of one number, whose type has `bits` bits; `None` if it has no expansion here.
    pub(super) fn unary_limbs(&mut self, op: Op, a: &[Value], bits: u32) -> Option<Limbs> {
        let spare_bits = self.limb((bits.next_multiple_of(64) - bits).into());
        let count = match op {
            Op::Abs => return Some(self.magnitude(a, Sign::Signed).0),
            Op::BSwap | Op::BitReverse => {
                let reversed: Limbs =
                    a.iter().rev().map(|&limb| self.emit(Inst::new(op, Type::I64), &[limb])).collect();
                return Some(self.shift(Op::LShr, &reversed, spare_bits));
            }
            Op::CtPop => {
                let counts: Limbs =
                    a.iter().map(|&limb| self.emit(Inst::new(op, Type::I64), &[limb])).collect();
                counts.into_iter().reduce(|sum, count| self.binary(Op::Add, sum, count))?
            }
            Op::Ctlz => {
                let zeros = self.count_zeros(op, a);
                self.binary(Op::Sub, zeros, spare_bits)
            }
            Op::Cttz => {
                let zeros = self.count_zeros(op, a);
                self.binary_imm(Op::UMin, zeros, bits.into())
            }
            _ => return None,
        };
        Some(self.resize(&[count], a.len(), Sign::Unsigned))
    }

    /// `a`, cut or extended to `count` limbs.
    pub(super) fn resize(&mut self, a: &[Value], count: usize, sign: Sign) -> Limbs {
        let mut limbs = a.to_vec();
        limbs.resize(count, self.extension_limb(a, sign));
        limbs
    }

    /// The limb that extends `a`: zero, or copies of its sign bit.
    fn extension_limb(&mut self, a: &[Value], sign: Sign) -> Value {
        match sign {
            Sign::Unsigned => self.limb(0),
            Sign::Signed => self.binary_imm(Op::AShr, a[a.len() - 1], 63),
        }
    }

    pub(super) fn select_limbs(&mut self, condition: Value, a: &[Value], b: &[Value]) -> Limbs {
        a.iter().zip(b).map(|(&a, &b)| self.select(condition, a, b)).collect()
    }

    /// The highest limbs that differ decide, and only the very highest have a sign.
    pub(super) fn compare_limbs(&mut self, predicate: IntPred, a: &[Value], b: &[Value]) -> Value {
        let unsigned = match predicate {
            IntPred::Slt => IntPred::Ult,
            IntPred::Sle => IntPred::Ule,
            IntPred::Sgt => IntPred::Ugt,
            IntPred::Sge => IntPred::Uge,
            other => other,
        };
        let mut result = self.compare(unsigned, a[0], b[0]);
        for index in 1..a.len() {
            let own =
                self.compare(if index + 1 == a.len() { predicate } else { unsigned }, a[index], b[index]);
            let is_tie = self.compare(IntPred::Eq, a[index], b[index]);
            result = self.select(is_tie, result, own);
        }
        result
    }

    /// `a + b` or `a - b` of single limbs, and the carry or borrow as a limb.
    fn with_carry(&mut self, op: Op, a: Value, b: Value) -> (Value, Value) {
        let result = self.binary(op, a, b);
        let wraps = if op == Op::Add {
            self.compare(IntPred::Ult, result, a)
        } else {
            self.compare(IntPred::Ult, a, b)
        };
        (result, self.int_cast(wraps, Type::I64, Sign::Unsigned))
    }

    /// Adds or subtracts, as a ripple-carry adder does.
    pub(super) fn carry_chain(&mut self, op: Op, a: &[Value], b: &[Value]) -> Limbs {
        let mut limbs = Limbs::new();
        let mut carry = self.limb(0);
        for (&a, &b) in a.iter().zip(b) {
            let (partial, first_carry) = self.with_carry(op, a, b);
            let (limb, second_carry) = self.with_carry(op, partial, carry);
            carry = self.binary(Op::Or, first_carry, second_carry);
            limbs.push(limb);
        }
        limbs
    }

    /// `-a` if `mask` is all ones, and `a` if it is zero.
    pub(super) fn negate_if(&mut self, a: &[Value], mask: Value) -> Limbs {
        let flipped: Limbs = a.iter().map(|&limb| self.binary(Op::Xor, limb, mask)).collect();
        self.carry_chain(Op::Sub, &flipped, &vec![mask; a.len()])
    }

    /// The absolute value of `a`, and a mask that is all ones if `a` is negative.
    pub(super) fn magnitude(&mut self, a: &[Value], sign: Sign) -> (Limbs, Value) {
        let mask = self.extension_limb(a, sign);
        match sign {
            Sign::Signed => (self.negate_if(a, mask), mask),
            Sign::Unsigned => (a.to_vec(), mask),
        }
    }

    /// The low half of the product, by long multiplication. The product of two limbs, plus two more, fits two limbs.
    fn multiply(&mut self, a: &[Value], b: &[Value]) -> Limbs {
        let mut product = vec![self.limb(0); a.len()];
        for (row, &factor) in a.iter().enumerate() {
            let mut carry = self.limb(0);
            for (sum, &other) in product[row..].iter_mut().zip(b) {
                let low = self.binary(Op::Mul, factor, other);
                let high = self.binary(Op::UMulHi, factor, other);
                let (partial, first_carry) = self.with_carry(Op::Add, *sum, low);
                let (total, second_carry) = self.with_carry(Op::Add, partial, carry);
                let carries = self.binary(Op::Add, first_carry, second_carry);
                carry = self.binary(Op::Add, high, carries);
                *sum = total;
            }
        }
        product
    }

    /// Moves whole limbs first, and then the bits that are left, each limb taking some from its neighbour.
    pub(super) fn shift(&mut self, op: Op, a: &[Value], count: Value) -> Limbs {
        let fill = self.extension_limb(a, if op == Op::AShr { Sign::Signed } else { Sign::Unsigned });
        // In this order, bits always move towards the front.
        let mut limbs = a.to_vec();
        if op == Op::Shl {
            limbs.reverse();
        }
        limbs = self.drop_limbs(limbs, count, fill);
        let within = self.binary_imm(Op::And, count, 63);
        for index in 0..limbs.len() {
            let own = limbs[index];
            let next = limbs.get(index + 1).copied().unwrap_or(fill);
            limbs[index] = match op {
                Op::Shl => self.emit(Inst::new(Op::FShl, Type::I64), &[own, next, within]),
                _ => self.emit(Inst::new(Op::FShr, Type::I64), &[next, own, within]),
            };
        }
        if op == Op::Shl {
            limbs.reverse();
        }
        limbs
    }

    /// Drops a limb from the front for each 64 in `count`. Unless that is a constant, this is a barrel shifter.
    fn drop_limbs(&mut self, mut limbs: Limbs, count: Value, fill: Value) -> Limbs {
        let without = |limbs: &[Value], dropped: usize| -> Limbs {
            limbs.iter().copied().skip(dropped).chain(std::iter::repeat(fill)).take(limbs.len()).collect()
        };
        if let Some(count) = self.func.as_const(count) {
            return without(&limbs, (count / 64).min(limbs.len() as u128) as usize);
        }
        let mut step = 1;
        let zero = self.limb(0);
        while step < limbs.len() {
            let bit = self.binary_imm(Op::And, count, 64 * step as u64);
            let is_set = self.compare(IntPred::Ne, bit, zero);
            limbs = self.select_limbs(is_set, &without(&limbs, step), &limbs);
            step *= 2;
        }
        limbs
    }

    /// `llvm.fshl` or `llvm.fshr` of `high` and `low`, by a `count` that is less than their width, `bits`.
    pub(super) fn funnel_shift(
        &mut self,
        op: Op,
        high: &[Value],
        low: &[Value],
        count: Value,
        bits: u32,
    ) -> Limbs {
        let width = self.limb(bits.into());
        let high = self.resize(high, 2 * high.len(), Sign::Unsigned);
        let low = self.resize(low, 2 * low.len(), Sign::Unsigned);
        let raised = self.shift(Op::Shl, &high, width);
        let both: Limbs =
            raised.into_iter().zip(low).map(|(high, low)| self.binary(Op::Or, high, low)).collect();
        let distance = if op == Op::FShl { self.binary(Op::Sub, width, count) } else { count };
        self.shift(Op::LShr, &both, distance)
    }

    /// The leading or trailing zeros of all limbs together.
    pub(super) fn count_zeros(&mut self, op: Op, a: &[Value]) -> Value {
        let zero = self.limb(0);
        let mut zeros = zero;
        for index in 0..a.len() {
            let limb = if op == Op::Ctlz { a[index] } else { a[a.len() - 1 - index] };
            let own = self.emit(Inst::new(op, Type::I64), &[limb]);
            let beyond = self.binary_imm(Op::Add, zeros, 64);
            let is_zero = self.compare(IntPred::Eq, limb, zero);
            zeros = self.select(is_zero, beyond, own);
        }
        zeros
    }
}
