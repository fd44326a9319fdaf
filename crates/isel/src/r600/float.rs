//! Selects floating-point operations. The hardware has `float` alone, may flush its denormals, and gives
//! reciprocals and roots to one unit in the last place.
//!
//! A `half` is held as its bits, and computed with as a `float`.

use wavelift_ir::{Flags, FloatPred, Inst, Intrinsic, Op, Type, Value};
use wavelift_isa::r600::AluOp::{self, *};
use wavelift_mir::r600::Src;

use super::Selector;
use super::builder::{SIGN, magnitude, negated};

const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const EXPONENT: u32 = f32::INFINITY.to_bits();
const ONE: u32 = 1f32.to_bits();

const fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((127 + exponent) as u32) << FRACTION_BITS)
}

impl Selector<'_> {
    /// An operation that takes or gives a `float` or a `half`.
    pub(super) fn float(&self, inst: &Inst, args: &[Value]) -> Option<Src> {
        let b = &self.b;
        let is_half = inst.ty == Type::F16;
        let bits = self.word(args[0]);
        match inst.op {
            Op::FNeg | Op::FAbs | Op::CopySign => return Some(self.with_sign(inst.op, bits, args, 0)),
            Op::IsFpClass => return Some(self.classify(bits, self.func[args[0]].ty, inst.imm)),
            _ => {}
        }
        let operand = |index: usize| match args.get(index) {
            Some(&arg) if self.func[arg].ty == Type::F16 => b.unary(Flt16ToFlt32, self.word(arg)),
            Some(&arg) => self.word(arg),
            None => Src::ZERO,
        };
        let x = operand(0);
        let y = operand(1);
        let z = operand(2);
        let is_approximate = inst.flags.intersects(Flags::AFN | Flags::LOOSE_ULP) && !is_half;
        let result = match inst.op {
            Op::FAdd => b.fadd(x, y),
            Op::FSub => b.fadd(x, negated(y)),
            Op::FMul => b.fmul(x, y),
            Op::Fma | Op::FMulAdd if is_half => self.sum_rounded_to_odd(b.fmul(x, y), z),
            Op::Fma => b.ternary(Fma, x, y, z),
            Op::FMulAdd => b.fadd(b.fmul(x, y), z),
            Op::FDiv
                if inst.flags.contains(Flags::AFN) || is_approximate && self.has_normal_reciprocal(x, y) =>
            {
                self.times_reciprocal(x, y)
            }
            Op::FDiv if is_approximate => {
                // The reciprocal of a huge number would be flushed.
                let scale =
                    b.select(b.binary(SetgtDx10, magnitude(y), power_of_two(96)), power_of_two(-32), 1.0);
                b.fmul(self.times_reciprocal(x, b.fmul(y, scale)), scale)
            }
            Op::FDiv => self.divide(x, y),
            Op::Sqrt if is_approximate => b.unary(SqrtIeee, x),
            Op::Sqrt => self.square_root(x),
            Op::MinNum => b.binary(MinDx10, x, y),
            Op::MaxNum => b.binary(MaxDx10, x, y),
            Op::Floor => b.unary(Floor, x),
            Op::Ceil => b.unary(Ceil, x),
            Op::FTrunc => b.unary(Trunc, x),
            Op::RoundEven => b.unary(Rndne, x),
            Op::Canonicalize => b.fmul(x, 1.0),
            Op::FPExt | Op::FPTrunc => x,
            Op::Ldexp => self.scale(x, args[1]),
            Op::FCmp(predicate) => self.compare_floats(predicate, x, y),
            Op::SIToFP => b.unary(IntToFlt, x),
            Op::UIToFP => b.unary(UintToFlt, x),
            Op::FPToSI => self.to_integer(x, FltToInt),
            Op::FPToUI => self.to_integer(x, FltToUint),
            Op::FPToUISat => {
                let is_large = b.binary(SetgeDx10, x, power_of_two(32));
                b.or(self.to_integer(b.binary(MaxDx10, x, 0.0), FltToUint), is_large)
            }
            Op::FPToSISat => {
                let whole = self.to_integer(b.binary(MaxDx10, x, -power_of_two(31)), FltToInt);
                b.select(
                    b.binary(SetgeDx10, x, power_of_two(31)),
                    !SIGN,
                    b.and(whole, b.binary(SeteDx10, x, x)),
                )
            }
            Op::Intrinsic(intrinsic) => self.hardware_float(intrinsic, x)?,
            _ => return None,
        };
        Some(if is_half { self.to_half(result) } else { result })
    }

    /// An operation on the sign alone. `bits` is word number `word` of the first of `args`, and holds its sign.
    pub(super) fn with_sign(&self, op: Op, bits: Src, args: &[Value], word: usize) -> Src {
        let sign = if self.func[args[0]].ty == Type::F16 { 0x8000 } else { SIGN };
        match op {
            Op::FNeg if sign == SIGN => negated(bits),
            Op::FAbs if sign == SIGN => magnitude(bits),
            Op::FNeg => self.b.xor(bits, sign),
            Op::FAbs => self.b.and(bits, sign - 1),
            _ => self.b.ternary(BfiInt, sign, self.nth_word(args[1], word), bits.operand),
        }
    }

    fn hardware_float(&self, intrinsic: Intrinsic, x: Src) -> Option<Src> {
        let b = &self.b;
        let within_a_turn = || b.fadd(x, negated(b.unary(Rndne, x)));
        Some(match intrinsic {
            Intrinsic::Rcp => b.unary(RecipIeee, x),
            Intrinsic::Rsq => b.unary(RecipsqrtIeee, x),
            Intrinsic::Sqrt => b.unary(SqrtIeee, x),
            Intrinsic::Exp2 => b.unary(ExpIeee, x),
            Intrinsic::Log2 => b.unary(LogIeee, x),
            Intrinsic::Sin => b.unary(Sin, within_a_turn()),
            Intrinsic::Cos => b.unary(Cos, within_a_turn()),
            Intrinsic::FrexpMant | Intrinsic::FrexpExp => {
                let is_small = b.binary(SetgtDx10, f32::MIN_POSITIVE, magnitude(x));
                let x = b.fmul(x, b.select(is_small, power_of_two(32), 1.0));
                if intrinsic == Intrinsic::FrexpMant {
                    return Some(b.select(self.is_normal(x), b.ternary(BfiInt, EXPONENT, 0.5, x), x));
                }
                let bias = b.select(is_small, 126u32 + 32, 126u32);
                b.and(b.sub(b.ternary(BfeUint, x, FRACTION_BITS, 8u32), bias), self.is_normal(x))
            }
            _ => return None,
        })
    }

    /// The conversions follow the rounding mode, so they are only given whole numbers.
    fn to_integer(&self, x: Src, conversion: AluOp) -> Src {
        let is_whole = matches!(self.b.definition(x), Some((Trunc | Floor | Ceil | Rndne, _)));
        self.b.unary(conversion, if is_whole { x } else { self.b.unary(Trunc, x) })
    }

    /// The hardware's conversion is said to cut, so it is only given what a `half` holds. Adding a number
    /// with thirteen more bits before the point rounds away the rest.
    fn to_half(&self, x: Src) -> Src {
        let b = &self.b;
        let unit = b.binary(
            MinDx10,
            b.binary(MaxDx10, b.and(x.operand, EXPONENT), power_of_two(-14)),
            power_of_two(16),
        );
        let large = b.fmul(unit, power_of_two(13));
        let rounded = b.fadd(b.fadd(magnitude(x), large), negated(large));
        let bounded = b.fmul(b.fmul(rounded, power_of_two(112)), power_of_two(-112));
        b.unary(Flt32ToFlt16, b.ternary(BfiInt, SIGN, x, bounded))
    }

    /// `x + y` with its last bit set if it is inexact, which can be rounded again without harm.
    fn sum_rounded_to_odd(&self, x: Src, y: Src) -> Src {
        let b = &self.b;
        let sum = b.fadd(x, y);
        let from_y = b.fadd(sum, negated(x));
        let error = b.fadd(b.fadd(x, b.fadd(from_y, negated(sum))), b.fadd(y, negated(from_y)));
        let cut = b.add(sum, b.ashr(b.xor(sum, error), 31u32));
        b.select(b.binary(SetgtDx10, magnitude(error), 0.0), b.or(cut, 1u32), sum)
    }

    /// Whether the reciprocal of `y` is normal whenever the quotient is.
    fn has_normal_reciprocal(&self, x: Src, y: Src) -> bool {
        let at_most = |src: Src, most: f32| src.bits().is_some_and(|bits| bits & !SIGN <= most.to_bits());
        at_most(x, 1.0) || at_most(y, power_of_two(126))
    }

    fn times_reciprocal(&self, x: Src, y: Src) -> Src {
        let known =
            y.bits().map(|bits| 1.0 / f32::from_bits(bits)).filter(|reciprocal| reciprocal.is_normal());
        let reciprocal = known.map_or_else(|| self.b.unary(RecipIeee, y), Src::from);
        if x == ONE.into() { reciprocal } else { self.b.fmul(x, reciprocal) }
    }

    fn is_normal(&self, x: Src) -> Src {
        let b = &self.b;
        b.above(EXPONENT - (1 << FRACTION_BITS), b.sub(b.and(x.operand, EXPONENT), 1u32 << FRACTION_BITS))
    }

    /// The correctly rounded quotient (Markstein). The exponents are dealt with apart, so no remainder is denormal.
    /// A denormal operand counts as zero.
    fn divide(&self, x: Src, y: Src) -> Src {
        let b = &self.b;
        if let Some(bits) =
            y.bits().filter(|&bits| bits << 9 == 0 && (1.0 / f32::from_bits(bits)).is_normal())
        {
            return self.times_reciprocal(x, bits.into());
        }
        let [top, bottom] = [x, y].map(|it| {
            let flushed = b.select(b.and(it.operand, EXPONENT), it, b.and(it, SIGN));
            b.select(self.is_normal(it), b.ternary(BfiInt, EXPONENT, ONE, it), flushed)
        });
        let rough = b.unary(RecipIeee, bottom);
        let minus_bottom = negated(bottom);
        let reciprocal = b.ternary(Fma, b.ternary(Fma, minus_bottom, rough, 1.0), rough, rough);
        let first = b.fmul(top, rough);
        let mut quotient = first;
        for _ in 0..2 {
            let remainder = b.ternary(Fma, minus_bottom, quotient, top);
            quotient = b.ternary(Fma, remainder, reciprocal, quotient);
        }

        let exponent = b.sub(b.and(x.operand, EXPONENT), b.and(y.operand, EXPONENT));
        let half = b.and(b.ashr(exponent, 1u32), SIGN | EXPONENT);
        let scaled = b.fmul(b.fmul(quotient, b.add(half, ONE)), b.add(b.sub(exponent, half), ONE));
        // With a zero, an infinity or a NaN, the first guess is the answer.
        b.select(b.and(self.is_normal(x), self.is_normal(y)), scaled, first)
    }

    /// Moves to a neighbour of the hardware's root if the remainder says that it is nearer.
    fn square_root(&self, x: Src) -> Src {
        let b = &self.b;
        let is_small = b.binary(SetgtDx10, power_of_two(-64), x);
        let x = b.fmul(x, b.select(is_small, power_of_two(64), 1.0));
        let root = b.unary(SqrtIeee, x);
        let down = b.sub(root, 1u32);
        let up = b.add(root, 1u32);
        let remainder = |neighbour| b.ternary(Fma, negated(neighbour), root, x);
        let lowered = b.select(b.binary(SetgeDx10, 0.0, remainder(down)), down, root);
        let nearest = b.select(b.binary(SetgtDx10, remainder(up), 0.0), up, lowered);
        b.fmul(nearest, b.select(is_small, power_of_two(-32), 1.0))
    }

    /// `x` times a power of two, in as many steps as its range needs. The greatest comes last, so only it rounds.
    fn scale(&self, x: Src, exponent: Value) -> Src {
        let b = &self.b;
        let fact = self.fact(exponent);
        let factor = |exponent: Src| b.add(b.shl(exponent, FRACTION_BITS), ONE);
        let mut rest = self.word(exponent);
        if fact.min >= -126 && fact.max <= 127 {
            return b.fmul(x, factor(rest));
        }
        let mut steps = [Src::ZERO; 3];
        for step in &mut steps {
            *step = b.binary(MinInt, b.binary(MaxInt, rest, -126i32 as u32), 127u32);
            rest = b.sub(rest, *step);
        }
        let needed = if fact.min >= -2 * 126 && fact.max <= 2 * 127 { 2 } else { 3 };
        let mut scaled = x;
        for &step in steps[..needed].iter().rev() {
            scaled = b.fmul(scaled, factor(step));
        }
        scaled
    }

    fn compare_floats(&self, predicate: FloatPred, x: Src, y: Src) -> Src {
        let b = &self.b;
        let is_number = |x: Src| match x.bits() {
            Some(bits) if bits & !SIGN <= EXPONENT => u32::MAX.into(),
            _ => b.binary(SeteDx10, x, x),
        };
        match predicate {
            FloatPred(0) => Src::ZERO,
            FloatPred::OEQ => b.binary(SeteDx10, x, y),
            FloatPred::UNE => b.binary(SetneDx10, x, y),
            FloatPred::OGT => b.binary(SetgtDx10, x, y),
            FloatPred::OGE => b.binary(SetgeDx10, x, y),
            FloatPred::OLT | FloatPred::OLE => self.compare_floats(predicate.swapped(), y, x),
            FloatPred::ONE => b.or(b.binary(SetgtDx10, x, y), b.binary(SetgtDx10, y, x)),
            FloatPred::ORD => b.and(is_number(x), is_number(y)),
            _ => b.not(self.compare_floats(predicate.inverse(), x, y)),
        }
    }

    /// Each of LLVM's classes is a range of bit patterns, and neighbouring ones make one range.
    fn classify(&self, bits: Src, ty: Type, classes: u32) -> Src {
        /// The bit of each class in LLVM's mask, from zero up to the quiet NaNs: positive, and then negative.
        const CLASS_BITS: [u32; 12] = [6, 7, 8, 9, 0, 1, 5, 4, 3, 2, 0, 1];
        let b = &self.b;
        let (normal, infinity, sign): (u64, u64, u64) = if ty == Type::F16 {
            (1 << 10, 0x7c00, 1 << 15)
        } else {
            (1 << FRACTION_BITS, EXPONENT.into(), SIGN.into())
        };
        let starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2];
        let start = |class: usize| starts[class % 6] + class as u64 / 6 * sign;
        let wanted = CLASS_BITS.map(|bit| classes >> bit & 1 == 1);
        let count = if wanted[..6] == wanted[6..] { 6 } else { 12 };
        let bits = b.and(bits, (start(count) - 1) as u32);

        let mut result = Src::ZERO;
        let mut first = 0;
        for run in wanted[..count].chunk_by(|a, b| a == b) {
            let low = start(first) as u32;
            let high = (start(first + run.len()) - 1) as u32;
            first += run.len();
            if run[0] {
                let is_inside = match high - low {
                    0 => b.equal(bits, low),
                    _ if first == count => b.binary(SetgeUint, bits, low),
                    span => b.binary(SetgeUint, span, b.sub(bits, low)),
                };
                result = b.or(result, is_inside);
            }
        }
        result
    }
}
