//! Integer arithmetic of any width up to 128 bits, with LLVM's rules for poison. Results may have stray bits
//! above their width.
//!
//! The bitwise operations, sums and shifts work out which bits of their result are undefined, much as a
//! known-bits analysis does. In the others, one undefined bit makes the whole result undefined.

use wavelift_ir::{Flags, IntPred, Op};

use super::cell::{Cell, any_undefined, ones, sign_extend};

/// An operation whose operands and result all have `width` bits.
pub(super) fn compute(op: Op, flags: Flags, width: u32, args: &[Cell]) -> Cell {
    let a = args[0];
    let b = args[args.len().min(2) - 1];
    let either = a.undefined | b.undefined;
    match op {
        Op::And => {
            // A defined zero on either side decides the bit.
            let may_be_one = (a.bits | a.undefined) & (b.bits | b.undefined);
            Cell { bits: a.bits & b.bits, undefined: either & may_be_one }
        }
        Op::Or => {
            // So does a defined one here. On an `or`, `NUW` stands for `disjoint`.
            let may_be_zero = (!a.bits | a.undefined) & (!b.bits | b.undefined);
            let broken = flags.contains(Flags::NUW) && a.bits & b.bits & !either != 0;
            Cell { bits: a.bits | b.bits, undefined: either & may_be_zero }.undefined_if(broken)
        }
        Op::Xor => Cell { bits: a.bits ^ b.bits, undefined: either },
        Op::Add | Op::Sub | Op::Mul => {
            let Wrapped { bits, unsigned_overflow, signed_overflow } = with_overflow(op, width, a, b);
            let broken = flags.contains(Flags::NUW) && unsigned_overflow
                || flags.contains(Flags::NSW) && signed_overflow;
            let is_zero = op == Op::Mul && args.contains(&Cell::default());
            // A carry takes an undefined bit upwards only.
            Cell { bits, undefined: if is_zero { 0 } else { either | either.wrapping_neg() } }
                .undefined_if(broken && either == 0)
        }
        Op::Shl | Op::LShr | Op::AShr => shift(op, flags, width, a, b),
        Op::FShl | Op::FShr => {
            let amount = (args[2].bits % u128::from(width)) as u32;
            let left = if op == Op::FShl { amount } else { width - amount };
            let funnel = |high: u128, low: u128| high.unbounded_shl(left) | low.unbounded_shr(width - left);
            let used = if width.is_power_of_two() { u128::from(width - 1) } else { u128::MAX };
            a.join(b, funnel).undefined_if(args[2].undefined & used != 0)
        }
        Op::BSwap => a.map(|bits| bits.swap_bytes() >> (128 - width)),
        Op::BitReverse => a.map(|bits| bits.reverse_bits() >> (128 - width)),
        _ => {
            let result = compute_defined(op, flags, width, a, b).map_or(Cell::UNDEFINED, Cell::of);
            result.undefined_if(any_undefined(args))
        }
    }
}

/// The operations in which every bit of the operands counts. `None` is poison.
fn compute_defined(op: Op, flags: Flags, width: u32, a: Cell, b: Cell) -> Option<u128> {
    let x = a.bits;
    let y = b.bits;
    let sx = a.signed(width);
    let sy = b.signed(width);
    let most = ones(width - 1);
    let least = !ones(width - 1);
    // What a signed result saturates to.
    let extreme = if sx < 0 { least } else { most };
    let divides = |remainder_is_zero: bool| remainder_is_zero || !flags.contains(Flags::EXACT);
    let signed_defined = sy != 0 && (sy != -1 || sx != least as i128);
    let saturate_unsigned = |op, limit: u128| {
        let result = with_overflow(op, width, a, b);
        if result.unsigned_overflow { limit } else { result.bits }
    };
    let saturate_signed = |op| {
        let result = with_overflow(op, width, a, b);
        if result.signed_overflow { extreme } else { result.bits }
    };
    Some(match op {
        Op::UDiv if y != 0 && divides(x.is_multiple_of(y)) => x / y,
        Op::URem if y != 0 => x % y,
        Op::SDiv if signed_defined && divides(sx % sy == 0) => (sx / sy) as u128,
        Op::SRem if signed_defined => (sx % sy) as u128,
        Op::SMin => sx.min(sy) as u128,
        Op::SMax => sx.max(sy) as u128,
        Op::UMin => x.min(y),
        Op::UMax => x.max(y),
        Op::UMulHi => high_product(width, x, y),
        Op::SMulHi => {
            let correction = |negative: bool, other: u128| if negative { other } else { 0 };
            high_product(width, x, y).wrapping_sub(correction(sx < 0, y)).wrapping_sub(correction(sy < 0, x))
        }
        Op::UAddSat => saturate_unsigned(Op::Add, u128::MAX),
        Op::USubSat => saturate_unsigned(Op::Sub, 0),
        Op::SAddSat => saturate_signed(Op::Add),
        Op::SSubSat => saturate_signed(Op::Sub),
        Op::UShlSat if y < width.into() => {
            if (x << y & ones(width)) >> y == x {
                x << y
            } else {
                u128::MAX
            }
        }
        Op::SShlSat if y < width.into() => {
            if sign_extend(x << y, width) >> y == sx {
                x << y
            } else {
                extreme
            }
        }
        Op::Abs => sx.unsigned_abs(),
        Op::CtPop => x.count_ones().into(),
        Op::Ctlz => (x.leading_zeros() - (128 - width)).into(),
        Op::Cttz => x.trailing_zeros().min(width).into(),
        _ => return None,
    })
}

/// A result that may not have fit its width.
pub(super) struct Wrapped {
    pub bits: u128,
    pub unsigned_overflow: bool,
    pub signed_overflow: bool,
}

/// A sum, difference or product.
pub(super) fn with_overflow(op: Op, width: u32, a: Cell, b: Cell) -> Wrapped {
    let sx = a.signed(width);
    let sy = b.signed(width);
    let ((bits, carried), signed) = match op {
        Op::Add => (a.bits.overflowing_add(b.bits), sx.checked_add(sy)),
        Op::Sub => (a.bits.overflowing_sub(b.bits), sx.checked_sub(sy)),
        _ => (a.bits.overflowing_mul(b.bits), sx.checked_mul(sy)),
    };
    Wrapped {
        bits,
        unsigned_overflow: carried || bits > ones(width),
        signed_overflow: signed != Some(sign_extend(bits, width)),
    }
}

/// The upper `width` bits of an unsigned product, by long multiplication in 64-bit digits.
fn high_product(width: u32, x: u128, y: u128) -> u128 {
    let digits = |number: u128| (number >> 64, number & ones(64));
    let (x1, x0) = digits(x);
    let (y1, y0) = digits(y);
    let (carry, middle) = digits(x1 * y0 + ((x0 * y0) >> 64));
    let top = x1 * y1 + carry + ((x0 * y1 + middle) >> 64);
    top << (128 - width) | x.wrapping_mul(y).unbounded_shr(width)
}

fn shift(op: Op, flags: Flags, width: u32, a: Cell, amount: Cell) -> Cell {
    if !amount.is_defined() || amount.bits >= width.into() {
        return Cell::UNDEFINED;
    }
    let amount = amount.bits as u32;
    let shifted = match op {
        Op::Shl => a.map(|bits| bits << amount).truncate(width),
        Op::LShr => a.map(|bits| bits >> amount),
        _ => a.map(|bits| (sign_extend(bits, width) >> amount) as u128),
    };
    let broken = match op {
        Op::Shl => {
            flags.contains(Flags::NUW) && shifted.bits >> amount != a.bits
                || flags.contains(Flags::NSW) && shifted.signed(width) >> amount != a.signed(width)
        }
        _ => flags.contains(Flags::EXACT) && a.bits & ones(amount) != 0,
    };
    shifted.undefined_if(broken && a.is_defined())
}

/// The answer is defined if the operands differ in a defined bit that settles it.
pub(super) fn compare(pred: IntPred, width: u32, a: Cell, b: Cell) -> Cell {
    let order = if pred.is_signed() { a.signed(width).cmp(&b.signed(width)) } else { a.bits.cmp(&b.bits) };
    let either = a.undefined | b.undefined;
    let difference = (a.bits ^ b.bits) & !either;
    let (holds, settled) = match pred {
        IntPred::Eq => (order.is_eq(), difference != 0),
        IntPred::Ne => (order.is_ne(), difference != 0),
        IntPred::Ult | IntPred::Slt => (order.is_lt(), difference > either),
        IntPred::Ule | IntPred::Sle => (order.is_le(), difference > either),
        IntPred::Ugt | IntPred::Sgt => (order.is_gt(), difference > either),
        IntPred::Uge | IntPred::Sge => (order.is_ge(), difference > either),
    };
    Cell::of(holds).undefined_if(either != 0 && !settled)
}
