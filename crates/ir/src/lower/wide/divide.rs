//! Division of wide integers, by *restoring division*: long division in base 2.
//!
//! It takes a loop, so it is a function that is added to the module, once for each width, and inlined like any other.

use super::limbs::{Limbs, Sign};
use crate::lower::Lowering;
use crate::lower::body::Body;
use crate::{Aggregate, FuncId, Function, Inst, IntPred, Loc, Op, Param, Type, Value};

impl Lowering {
    /// The quotient and the remainder.
    pub(super) fn divide(&mut self, a: &[Value], b: &[Value], sign: Sign) -> (Limbs, Limbs) {
        let (dividend, dividend_mask) = self.body.magnitude(a, sign);
        let (divisor, divisor_mask) = self.body.magnitude(b, sign);
        let results = self.module.intern(Aggregate::Array { element: Type::I64, count: 2 * a.len() as u64 });
        let call = Inst::new(Op::Call, results).with_imm(self.divider(a.len(), results).as_u32());
        let both = self.body.emit(call, &[dividend, divisor].concat());
        let mut quotient = Limbs::new();
        for index in 0..2 * a.len() as u32 {
            quotient.push(self.body.emit(Inst::new(Op::ExtractValue, Type::I64).with_imm(index), &[both]));
        }
        let remainder = quotient.split_off(a.len());
        if sign == Sign::Unsigned {
            return (quotient, remainder);
        }
        let quotient_mask = self.body.binary(Op::Xor, dividend_mask, divisor_mask);
        let quotient = self.body.negate_if(&quotient, quotient_mask);
        let remainder = self.body.negate_if(&remainder, dividend_mask);
        (quotient, remainder)
    }

    /// The function that divides numbers of `count` limbs.
    fn divider(&mut self, count: usize, results: Type) -> FuncId {
        let functions = &mut self.module.functions;
        let loc = self.body.loc;
        *self.dividers.get_or_insert_with(count, || functions.push(restoring_division(count, results, loc)))
    }
}

/// A function from the limbs of two unsigned numbers to those of their quotient and remainder. On each trip, a bit
/// moves from the dividend into the remainder, and one of the quotient takes its place.
fn restoring_division(count: usize, results: Type, loc: Loc) -> Function {
    let name = format!("__wavelift_divide_i{}", 64 * count);
    let mut body = Body::new(Function::new(name, vec![Param::new(Type::I64); 2 * count], results), 0);
    body.loc = loc;
    let params: Limbs = (0..2 * count as u32).map(Value::from_u32).collect();
    let (dividend, divisor) = params.split_at(count);
    let entry = body.func.new_block();
    let step = body.func.new_block();
    let exit = body.func.new_block();
    let zero = body.limb(0);
    let one = body.limb(1);
    let trips = body.limb(64 * count as u64);
    body.close_block(entry, Op::Jump, &[], &[step]);

    // The loop carries the dividend as it turns into the quotient, the remainder, and the trips that are left.
    let first = [dividend, &vec![zero; count], &[trips]].concat();
    let phis: Limbs = first.iter().map(|_| body.emit(Inst::new(Op::Phi, Type::I64), &[])).collect();
    // The remainder needs one more limb until the divisor is taken from it.
    let both = body.resize(&phis[..2 * count], 2 * count + 1, Sign::Unsigned);
    let mut quotient = body.shift(Op::Shl, &both, one);
    let remainder = quotient.split_off(count);
    let divisor = body.resize(divisor, count + 1, Sign::Unsigned);
    let divisor_fits = body.compare_limbs(IntPred::Uge, &remainder, &divisor);
    let reduced = body.carry_chain(Op::Sub, &remainder[..count], &divisor);
    let remainder = body.select_limbs(divisor_fits, &reduced, &remainder);
    let digit = body.int_cast(divisor_fits, Type::I64, Sign::Unsigned);
    quotient[0] = body.binary(Op::Or, quotient[0], digit);
    let left = body.binary(Op::Sub, phis[2 * count], one);
    let next = [quotient, remainder, vec![left]].concat();
    for (index, &phi) in phis.iter().enumerate() {
        body.func.set_args(phi, &[first[index], next[index]]);
    }
    let again = body.compare(IntPred::Ne, left, zero);
    body.close_block(step, Op::Branch, &[again], &[step, exit]);

    let result = body.compound(results, &next[..2 * count]);
    body.close_block(exit, Op::Return, &[result], &[]);
    body.func
}
