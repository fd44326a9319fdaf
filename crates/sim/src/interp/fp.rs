//! The IR's floating-point arithmetic, computed in `f64` and rounded as [`crate::float`] explains.
//!
//! Fast-math flags allow other results but require none, so they are ignored.

use wavelift_ir::{FloatPred, Kind, Op, Type};

use super::cell::{Cell, any_undefined, ones};
use crate::float::{Format, max_num, min_num};

/// A format, and whether its denormals count as zero.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    pub format: Format,
    flush: bool,
    /// Whether a finite number that is too large becomes the largest one, rather than infinity.
    clamp: bool,
}

impl Mode {
    /// The mode of `ty` that keeps denormals.
    pub fn of(ty: Type) -> Self {
        let format = match ty.kind() {
            Kind::F16 => Format::F16,
            Kind::BF16 => Format::Bf16,
            Kind::F64 => Format::F64,
            _ => Format::F32,
        };
        Self { format, flush: false, clamp: false }
    }

    /// The mode of `ty` that flushes denormals to zero.
    pub fn flushing(ty: Type) -> Self {
        Self { flush: true, ..Self::of(ty) }
    }

    /// The same mode, but clamping what overflows.
    pub fn clamping(self) -> Self {
        Self { clamp: true, ..self }
    }

    fn flushed(self, bits: u64) -> u64 {
        if self.flush { self.format.flush(bits) } else { bits }
    }

    pub fn decode(self, cell: Cell) -> f64 {
        self.format.decode(self.flushed(cell.bits as u64))
    }

    pub fn encode(self, number: f64) -> Cell {
        let bits = self.flushed(self.format.encode(number));
        let is_clamped = self.clamp && number.is_finite() && self.format.decode(bits).is_infinite();
        Cell::of(bits - u64::from(is_clamped))
    }
}

/// An operation whose operands and result all have one type.
pub(super) fn compute(op: Op, mode: Mode, args: &[Cell]) -> Cell {
    let a = args[0];
    let b = args[args.len().min(2) - 1];
    let x = mode.decode(a);
    let y = mode.decode(b);
    let sign = u128::from(mode.format.sign());
    let number = match op {
        Op::FNeg => return Cell { bits: a.bits ^ sign, ..a },
        Op::FAbs => return a.map(|bits| bits & !sign),
        Op::CopySign => return a.join(b, |magnitude, signed| magnitude & !sign | signed & sign),
        Op::Fma | Op::FMulAdd => {
            let bits = |cell: Cell| mode.flushed(cell.bits as u64);
            mode.format.decode(mode.format.fma(bits(a), bits(b), bits(args[2])))
        }
        Op::FAdd => x + y,
        Op::FSub => x - y,
        Op::FMul => x * y,
        Op::FDiv => x / y,
        Op::FRem => libm::fmod(x, y),
        Op::Minimum | Op::Maximum if x.is_nan() || y.is_nan() => f64::NAN,
        Op::MinNum | Op::Minimum => min_num(x, y),
        Op::MaxNum | Op::Maximum => max_num(x, y),
        Op::Sqrt => libm::sqrt(x),
        Op::Floor => libm::floor(x),
        Op::Ceil => libm::ceil(x),
        Op::FTrunc => libm::trunc(x),
        Op::RoundEven => libm::rint(x),
        Op::Round => libm::round(x),
        Op::Exp => libm::exp(x),
        Op::Exp2 => libm::exp2(x),
        Op::Exp10 => libm::exp10(x),
        Op::Log => libm::log(x),
        Op::Log2 => libm::log2(x),
        Op::Log10 => libm::log10(x),
        Op::Sin => libm::sin(x),
        Op::Cos => libm::cos(x),
        Op::Pow => libm::pow(x, y),
        Op::Canonicalize => x,
        _ => unreachable!("{op:?} is not floating-point arithmetic"),
    };
    mode.encode(number).undefined_if(any_undefined(args))
}

pub(super) fn compare(pred: FloatPred, x: f64, y: f64) -> bool {
    let outcome = match x.partial_cmp(&y) {
        Some(std::cmp::Ordering::Less) => FloatPred::LESS,
        Some(std::cmp::Ordering::Equal) => FloatPred::EQUAL,
        Some(std::cmp::Ordering::Greater) => FloatPred::GREATER,
        None => FloatPred::UNORDERED,
    };
    pred.0 & outcome != 0
}

/// `number` rounded toward zero and saturated to a signed integer of `width` bits, and whether it was in range.
pub(super) fn to_signed(number: f64, width: u32) -> (Cell, bool) {
    let whole = libm::trunc(number);
    let most = ones(width - 1) as i128;
    let bound = libm::scalbn(1.0, width as i32 - 1);
    let saturated = (whole as i128).clamp(-most - 1, most);
    (Cell::of(saturated as u128), (-bound..bound).contains(&whole))
}

/// As [`to_signed`], for an unsigned integer.
pub(super) fn to_unsigned(number: f64, width: u32) -> (Cell, bool) {
    let whole = libm::trunc(number);
    let bound = libm::scalbn(1.0, width as i32);
    let saturated = (whole as u128).min(ones(width));
    (Cell::of(saturated), (0.0..bound).contains(&whole))
}

/// The fraction and the power of two. An infinity or NaN keeps its value, with a power of zero.
pub(super) fn split(number: f64) -> (f64, i32) {
    if number.is_finite() { libm::frexp(number) } else { (number, 0) }
}
