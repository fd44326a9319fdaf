//! Expands integer operations into simpler ones, like the `expand...` methods of LLVM's `TargetLowering`.
//!
//! The formulas hold for any width; those that work on halves are for `i64` and `i128`. Most are in Warren,
//! *Hacker's Delight*.

use wavelift_ir::{Op, Type};

use crate::rewrite::Term;

/// An equivalent of `term` that uses only simpler or narrower operations.
pub(crate) fn from_simpler(term: Term) -> Option<Term> {
    use Op::*;
    let op = term.op();
    let a = || term.arg(0);
    let b = || term.arg(1);
    Some(match op {
        SMin => a().signed_below(b()).select(a(), b()),
        SMax => b().signed_below(a()).select(a(), b()),
        UMin => a().below(b()).select(a(), b()),
        UMax => b().below(a()).select(a(), b()),
        Abs => a().negated_by(a().sign_mask()),
        UCmp => b().below(a()).resize(term.ty) - a().below(b()).resize(term.ty),
        SCmp => b().signed_below(a()).resize(term.ty) - a().signed_below(b()).resize(term.ty),
        UAddSat | USubSat | SAddSat | SSubSat | UShlSat | SShlSat => saturating(op, a(), b())?,
        UMulHi => high_product(a(), b()),
        SMulHi => a().binary(UMulHi, b()) - (a().sign_mask() & b()) - (b().sign_mask() & a()),
        FShl | FShr => funnel_shift(op, a(), b(), term.arg(2)),
        CtPop | Ctlz | Cttz => count_bits(op, a()),
        BSwap | BitReverse => {
            let (low, high) = a().halves();
            high.unary(op).join(low.unary(op))
        }
        _ => return None,
    })
}

/// The wrapped result of one of the `*Overflow` operations, and whether it wrapped.
pub(crate) fn with_overflow<'e>(op: Op, args: &[Term<'e>]) -> Option<[Term<'e>; 2]> {
    use Op::*;
    let [a, b] = *args else { return None };
    let result = match op {
        UAddOverflow | SAddOverflow => a + b,
        USubOverflow | SSubOverflow => a - b,
        UMulOverflow | SMulOverflow => a * b,
        _ => return None,
    };
    let wrapped = match op {
        UAddOverflow => result.below(a),
        USubOverflow => a.below(b),
        SAddOverflow => result.signed_below(a) ^ b.signed_below(0),
        SSubOverflow => a.signed_below(result) ^ b.signed_below(0),
        UMulOverflow => a.binary(UMulHi, b).differs(0),
        _ => a.binary(SMulHi, b).differs(result.sign_mask()),
    };
    Some([result, wrapped])
}

/// A saturating operation: the wrapping one, and a select of the limit if that overflowed.
fn saturating<'e>(op: Op, a: Term<'e>, b: Term<'e>) -> Option<Term<'e>> {
    use Op::*;
    let [result, wrapped] = match op {
        UAddSat => with_overflow(UAddOverflow, &[a, b])?,
        USubSat => with_overflow(USubOverflow, &[a, b])?,
        SAddSat => with_overflow(SAddOverflow, &[a, b])?,
        SSubSat => with_overflow(SSubOverflow, &[a, b])?,
        _ => {
            let result = a << b;
            [result, result.binary(if op == UShlSat { LShr } else { AShr }, b).differs(a)]
        }
    };
    let limit = match op {
        UAddSat | UShlSat => a.like(-1),
        USubSat => a.like(0),
        // A signed result overflows on the side of its first operand.
        _ => a.sign_mask() ^ ((1u128 << (a.width() - 1)) - 1),
    };
    Some(wrapped.select(limit, result))
}

/// The upper half of a product, by long multiplication. No partial sum overflows, and each is one multiply-add.
fn high_product<'e>(a: Term<'e>, b: Term<'e>) -> Term<'e> {
    let (a0, a1) = a.halves();
    let (b0, b1) = b.halves();
    let wide = |half: Term<'e>| half.resize(a.ty);
    let (middle, carry) = (wide(a1) * wide(b0) + wide(a0.binary(Op::UMulHi, b0))).halves();
    let (_, other_carry) = (wide(a0) * wide(b1) + wide(middle)).halves();
    wide(a1) * wide(b1) + wide(carry) + wide(other_carry)
}

/// Shifts `high` and `low` as one number of twice the width, and keeps one half. The hardware has
/// only `FShr` of `i32`s.
fn funnel_shift<'e>(op: Op, high: Term<'e>, low: Term<'e>, count: Term<'e>) -> Term<'e> {
    let width = high.width();
    let right = |high: Term<'e>, low, count| high.emitter.op(Op::FShr, Type::I32, &[high, low, count]);
    if let Some(count) = count.as_const() {
        let count = (count % u128::from(width)) as u32;
        let down = if op == Op::FShl { width - count } else { count };
        return match width {
            _ if down == 0 => low,
            _ if down == width => high,
            32 => right(high, low, high.like(down)),
            64 => {
                let (w0, w1) = low.halves();
                let (w2, w3) = high.halves();
                let [w0, w1, w2] = if down < 32 { [w0, w1, w2] } else { [w1, w2, w3] };
                let down = w0.like(down % 32);
                right(w1, w0, down).join(right(w2, w1, down))
            }
            _ => (high << (width - down)) | (low >> down),
        };
    }
    // A rotation to the left is one to the right by the negated count.
    if width == 32 && high.value == low.value {
        return right(high, low, -count);
    }
    if width == 32 {
        return right(high >> 1, right(high, low, high.like(1)), !count);
    }
    let count = if width.is_power_of_two() { count & (width - 1) } else { modulo(count, width) };
    // Shifting in two steps keeps a count of zero from shifting by the whole width.
    let rest = count.like(width - 1) - count;
    if op == Op::FShl { (high << count) | (low >> 1 >> rest) } else { (high << 1 << rest) | (low >> count) }
}

/// The remainder by a small constant, without dividing anything wider than 64 bits.
fn modulo(count: Term, width: u32) -> Term {
    if count.width() <= 64 {
        return count.binary(Op::URem, width);
    }
    let (low, high) = count.resize(Type::I128).halves();
    let weight = (1u128 << 64) % u128::from(width);
    let congruent = high.binary(Op::URem, width) * weight + low.binary(Op::URem, width);
    congruent.binary(Op::URem, width).resize(count.ty)
}

/// Counts ones, leading zeros or trailing zeros, one half at a time.
fn count_bits(op: Op, number: Term) -> Term {
    let (low, high) = number.halves();
    let (first, second) = if op == Op::Ctlz { (high, low) } else { (low, high) };
    let count = match op {
        Op::CtPop => low.unary(op) + high.unary(op),
        _ => first.equals(0).select(second.unary(op) + low.width(), first.unary(op)),
    };
    count.resize(number.ty)
}
