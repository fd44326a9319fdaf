//! Operation legalisation for PTX, like LLVM's `NVPTXISelLowering`. PTX has far more than AMD's hardware does: every
//! division, conversion and square root is one instruction, which `ptxas` expands.
//!
//! Needs legal types, and keeps them. What has no expansion is left for selection to refuse.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_2, SQRT_2};

use wavelift_ir::{AddrSpace, AtomicOp, Flags, Function, Inst, Intrinsic, Op, Promises, Type, Value};

use super::convert::power_of_two;
use super::{Denormals, arithmetic_loop, atomics, expand_into_loops, float, integer, transcendental};
use crate::rewrite::{Outcome, Rewriter, Term, instructions};

/// Expands every operation of `func` that selection for PTX does not take.
pub fn expand_for_ptx(func: &mut Function) {
    let denormals = Denormals::of(func);
    let may_need_loop =
        |value: Value| matches!(func[value].op, Op::AtomicRmw(_) | Op::CmpXchg | Op::FRem | Op::Powi);
    if instructions(func).any(may_need_loop) {
        // A subroutine may be given a pointer into its caller's stack.
        let has_dynamic_slots = instructions(func).any(|value| func[value].op == Op::DynamicAlloca);
        let has_stack = func.attributes.is_subroutine || has_dynamic_slots || crate::has_slots(func);
        expand_into_loops(func, |term| match term.op() {
            Op::AtomicRmw(_) | Op::CmpXchg => {
                // `atom` does not work on the stack, whatever the width.
                let address = term.arg(0);
                if address.ty.space() == Some(AddrSpace::PRIVATE) {
                    Some(atomics::without_atomicity(term, address))
                } else if has_stack && atomics::may_be_private(term.inst(), address.ty) {
                    Some(atomics::unless_private(term, || atomic_off_the_stack(term, denormals)))
                } else {
                    atomic_off_the_stack(term, denormals)
                }
            }
            _ => arithmetic_loop(term),
        });
    }
    if instructions(func).all(|value| is_native(func, value)) {
        return;
    }
    Rewriter::new(func).revisiting().all_blocks(|term| {
        if is_native(&term.emitter.func(), term.value) {
            return Outcome::Keep;
        }
        in_place(term, denormals).into()
    });
}

/// Whether selection for PTX takes `value` as it is.
fn is_native(func: &Function, value: Value) -> bool {
    use Op::*;
    let inst = &func[value];
    let ty = func[value].ty;
    match inst.op {
        UAddSat | USubSat | UShlSat | SShlSat | UCmp | SCmp | Cttz => false,
        SAddSat | SSubSat | FShl | FShr | BSwap => ty == Type::I32,
        FDiv | Sqrt | MinNum | MaxNum | Canonicalize | Exp2 | Sin | Cos => ty != Type::F16,
        Log2 => ty == Type::F32 && inst.flags.contains(Flags::AFN),
        FRem | Minimum | Maximum | Round | Exp | Exp10 | Log | Log10 | Pow | Powi | Ldexp | IsFpClass => {
            false
        }
        Intrinsic(intrinsic) => !matches!(intrinsic, self::Intrinsic::FrexpMant | self::Intrinsic::FrexpExp),
        _ => true,
    }
}

/// Expands an atomic on memory that other work-items can reach, if PTX lacks it.
fn atomic_off_the_stack(term: Term, denormals: Denormals) -> Option<Term> {
    use AtomicOp::*;
    let Op::AtomicRmw(op) = term.op() else { return None };
    let may_flush =
        denormals == Denormals::Flush || term.inst().access().promises.contains(Promises::IGNORES_DENORMALS);
    let is_in_lds = term.arg(0).ty.space() == Some(AddrSpace::LOCAL);
    match op {
        FAdd if term.ty == Type::F32 && !may_flush && !is_in_lds => add_keeping_denormals(term),
        Xchg | Add | Sub | And | Or | Xor | SMin | SMax | UMin | UMax | FAdd => None,
        UIncWrap | UDecWrap if term.ty == Type::I32 => None,
        _ => Some(atomics::update_in_loop(term, op)),
    }
}

/// In global memory `atom.add.f32` flushes denormals. That cannot show if the operand is 2^-100 or more: a denormal
/// beside it is lost in rounding anyway, and no sum is one. So only smaller operands take a loop.
fn add_keeping_denormals(term: Term) -> Option<Term> {
    let least_safe = power_of_two(-100);
    if term.arg(1).as_float().is_some_and(|operand| operand.abs() >= least_safe) {
        return None;
    }
    let [old] = term.emitter.if_else(
        term.arg(1).abs().below(least_safe),
        || [atomics::update_in_loop(term, AtomicOp::FAdd)],
        || [term.emitter.emit(term.inst(), &term.args())],
    );
    Some(old)
}

/// Expands an operation without control flow. `None` leaves it as it is.
fn in_place(term: Term, denormals: Denormals) -> Option<Term> {
    use Op::*;
    let op = term.op();
    let x = term.arg(0);
    let log2 = || term.emitter.emit(Inst::new(Log2, term.ty).with_flags(term.inst().flags), &[x]);
    Some(match op {
        Cttz => x.unary(BitReverse).unary(Ctlz),
        IsFpClass => has_class(x, term.inst().imm),
        Minimum | Maximum | Round => return float::lower(term, denormals),
        _ if x.ty == Type::F16 => in_float(term),
        Ldexp if term.arg(1).ty == Type::I32 => ldexp(x, term.arg(1)),
        Ldexp => return float::lower(term, denormals),
        Intrinsic(self::Intrinsic::FrexpExp) => frexp(x).1,
        Intrinsic(_) => frexp(x).0,
        Log2 | Log | Log10 if x.ty == Type::F64 => return None,
        Log2 => accurate_log2(x),
        Log => log2() * LN_2,
        Log10 => log2() * LOG10_2,
        Exp | Exp10 | Pow => return transcendental::lower(term, denormals),
        _ => return integer::from_simpler(term),
    })
}

/// An operation on `half`s, done in `float`. That has over twice the digits, so rounding twice does no harm.
fn in_float(term: Term) -> Term {
    let widened = |ty: Type| if ty == Type::F16 { Type::F32 } else { ty };
    let args: Vec<_> = term.args().into_iter().map(|arg| arg.convert(widened(arg.ty))).collect();
    let mut inst = term.inst();
    inst.ty = widened(inst.ty);
    term.emitter.emit(inst, &args).convert(term.ty)
}

/// The width of a floating-point type's fraction field, and the bias of its exponent.
fn format_of(ty: Type) -> (u32, i32) {
    let significand_bits = match ty {
        Type::F16 => half::f16::MANTISSA_DIGITS,
        Type::F32 => f32::MANTISSA_DIGITS,
        _ => f64::MANTISSA_DIGITS,
    };
    let fraction_bits = significand_bits - 1;
    (fraction_bits, (1 << (ty.bits() - fraction_bits - 2)) - 1)
}

/// `llvm.is.fpclass`. Each class is a range of magnitudes, so neighbouring classes take one comparison.
fn has_class(x: Term, mask: u32) -> Term {
    let bits = if x.ty == Type::F16 { x.to_dword() } else { x.to_int() };
    let normal = 1u64 << format_of(x.ty).0;
    let sign = 1u64 << (x.width() - 1);
    let magnitude = bits & (sign - 1);
    let infinity = sign - normal;
    // Zero, denormal, normal, infinite, signalling and quiet, with their bits in the mask for each sign.
    let starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
    let positive = [6, 7, 8, 9, 0, 1].map(|bit| (mask >> bit) & 1);
    let negative = [5, 4, 3, 2, 0, 1].map(|bit| (mask >> bit) & 1);
    let is_among = |wanted: [u32; 6]| {
        let mut first = 0;
        let mut any = None;
        for run in wanted.chunk_by(|a, b| a == b) {
            let start = starts[first];
            let end = starts[first + run.len()];
            first += run.len();
            if run[0] == 1 {
                let inside = (magnitude - start).below(end - start);
                any = Some(any.map_or(inside, |any| any | inside));
            }
        }
        any.unwrap_or(x.emitter.int(Type::I1, 0))
    };
    if positive == negative {
        is_among(positive)
    } else {
        bits.below(sign).select(is_among(positive), is_among(negative))
    }
}

/// `x` times two to the power of `exponent`, in up to three products. A step downwards stops short of
/// the denormals, so that only the last product can round.
fn ldexp<'e>(mut x: Term<'e>, mut exponent: Term<'e>) -> Term<'e> {
    let ty = x.ty;
    let (fraction_bits, bias) = format_of(x.ty);
    let power = |n: Term<'e>| ((n + bias).resize(Type::int(ty.bits())) << fraction_bits).bitcast(ty);
    let is_small = |n: Term| n.as_signed().is_some_and(|n| n.abs() < bias.into());
    let selects_small = exponent.op() == Op::Select && is_small(exponent.arg(1)) && is_small(exponent.arg(2));
    if is_small(exponent) || selects_small {
        return x * power(exponent);
    }
    for _ in 0..2 {
        let down = exponent.signed_below(1 - bias).select(exponent.like(2 - bias + fraction_bits as i32), 0);
        let step = exponent.like(bias).signed_below(exponent).select(exponent.like(bias), down);
        x = x * power(step);
        exponent = exponent - step;
    }
    x * power(exponent.binary(Op::SMax, 1 - bias).binary(Op::SMin, bias))
}

/// The fraction and the exponent. A zero, an infinity or a NaN is its own fraction, with exponent 0.
fn frexp(x: Term) -> (Term, Term) {
    /// Enough to make any denormal normal.
    const LIFT: i32 = 64;
    let (fraction_bits, bias) = format_of(x.ty);
    let is_denormal = x.abs().below(power_of_two(1 - bias));
    let bits = is_denormal.select(x * power_of_two(LIFT), x).to_int();
    let field = (2 * bias as u64 + 1) << fraction_bits;
    let fraction = ((bits & !field) | x.like(0.5).to_int()).bitcast(x.ty);
    let biased = ((bits & field) >> fraction_bits).resize(Type::I32);
    let exponent = biased - is_denormal.select(biased.like(bias - 1 + LIFT), bias - 1);
    let is_ordinary = x.differs(0.0) & x.abs().below(f64::INFINITY);
    (is_ordinary.select(fraction, x), is_ordinary.select(exponent, 0))
}

/// Near 1 the error of `lg2.approx` is absolute, so there the series of `2 atanh((x - 1) / (x + 1))` stands in.
fn accurate_log2(x: Term) -> Term {
    let coefficient = |power: f64| 2.0 * LOG2_E / power;
    let ratio = (x - 1.0) / (x + 1.0);
    let square = ratio * ratio;
    // Horner's rule.
    let mut tail = x.like(coefficient(9.0));
    for power in [7.0, 5.0, 3.0] {
        tail = tail.fma(square, coefficient(power));
    }
    let series = ratio.fma(coefficient(1.0), ratio * square * tail);
    let rough = x.emitter.emit(Inst::new(Op::Log2, x.ty).with_flags(Flags::AFN), &[x]);
    (x.above(FRAC_1_SQRT_2) & x.below(SQRT_2)).select(series, rough)
}
