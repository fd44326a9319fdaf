//! Interprets the `llvm.amdgcn.*` intrinsics that stand for one arithmetic instruction, such as `rcp`, `perm`
//! or `sdot4`. Those that approximate a function on a GPU are rounded from double precision here.

use wavelift_ir::{Intrinsic, Selection, Type};

use super::cell::{Cell, Signedness, ones, sign_extend};
use super::fp::{self, Mode};
use super::setup::Program;
use crate::amdgcn::semantics;
use crate::amdgcn::semantics::lane::{MAX_INPUTS, MAX_LANES, Output};
use crate::float::{Format, cos_turns, max_num, min_num, sin_turns, two_over_pi_segment};
use crate::memory::Flat;

/// The bits of the result, given those of each operand and the type of the first.
pub(super) fn compute(
    program: &Program,
    intrinsic: Intrinsic,
    result: Type,
    first: Type,
    args: &[u64],
) -> Option<u128> {
    use Intrinsic::*;
    let mode = program.mode(first);
    let number = |index: usize| mode.decode(Cell::of(args[index]));
    let float = |number: f64| mode.encode(number).bits;
    // The transcendental unit knows no `float` denormals.
    let unit = if first == Type::F32 { Mode::flushing(first) } else { mode };
    let approximate = |function: fn(f64) -> f64| unit.encode(function(unit.decode(Cell::of(args[0])))).bits;
    Some(match intrinsic {
        IsShared => matches!(Flat::of(args[0]), Flat::Lds(_)).into(),
        IsPrivate => matches!(Flat::of(args[0]), Flat::Scratch(_)).into(),
        Rcp => approximate(|x| 1.0 / x),
        Rsq => approximate(|x| 1.0 / libm::sqrt(x)),
        Sqrt => approximate(libm::sqrt),
        Exp2 => approximate(libm::exp2),
        Log2 => approximate(libm::log2),
        Sin => float(sin_turns(number(0))),
        Cos => float(cos_turns(number(0))),
        Fract if number(0).is_finite() => float(number(0) - libm::floor(number(0))).min(float(1.0) - 1),
        Fract => float(f64::NAN),
        FrexpMant => float(fp::split(number(0)).0),
        FrexpExp => fp::split(number(0)).1 as u128,
        FMed3 => {
            let x = number(0);
            let y = number(1);
            let z = number(2);
            let has_nan = x.is_nan() || y.is_nan() || z.is_nan();
            float(if has_nan {
                min_num(min_num(x, y), z)
            } else {
                max_num(min_num(x, y), min_num(max_num(x, y), z))
            })
        }
        DivFixup => {
            // The operands decide the sign, and all of a result that needs no dividing.
            let quotient = number(0);
            let divisor = number(1);
            let dividend = number(2);
            let is_ordinary = |x: f64| x.is_finite() && x != 0.0;
            let exact = dividend / divisor;
            float(if is_ordinary(divisor) && is_ordinary(dividend) {
                quotient.copysign(exact)
            } else {
                exact
            })
        }
        Class => (u64::from(mode.format.class(args[0])) & args[1] != 0).into(),
        TrigPreop => float(two_over_pi_segment(args[0], args[1] as u32)),
        CvtPkRtz => {
            let low = Format::F16.encode_toward_zero(number(0));
            let high = Format::F16.encode_toward_zero(number(1));
            (low | high << 16).into()
        }
        Perm => (0..4)
            .map(|byte| permuted(args[0] << 32 | args[1], (args[2] >> (8 * byte)) as u8) << (8 * byte))
            .sum(),
        AlignByte => ((args[0] << 32 | args[1]) >> (8 * (args[2] & 3))).into(),
        UBfe => bit_field(Signedness::Unsigned, result.bits(), args),
        SBfe => bit_field(Signedness::Signed, result.bits(), args),
        MulU24 => (u128::from(args[0]) & ones(24)) * (u128::from(args[1]) & ones(24)),
        MulI24 => (sign_extend(args[0].into(), 24) * sign_extend(args[1].into(), 24)) as u128,
        FDot2 => {
            let half = |arg: usize, index: u32| Format::F16.decode(args[arg] >> (16 * index) & 0xffff);
            let sum = half(0, 0) * half(1, 0) + half(0, 1) * half(1, 1) + Format::F32.decode(args[2]);
            Format::F32.encode(if args[3] == 1 { min_num(max_num(sum, 0.0), 1.0) } else { sum }).into()
        }
        SDot2 => dot(16, [Signedness::Signed; 3], args),
        SDot4 => dot(8, [Signedness::Signed; 3], args),
        SDot8 => dot(4, [Signedness::Signed; 3], args),
        UDot2 => dot(16, [Signedness::Unsigned; 3], args),
        UDot4 => dot(8, [Signedness::Unsigned; 3], args),
        UDot8 => dot(4, [Signedness::Unsigned; 3], args),
        SUDot4 => {
            let signs = [Signedness::of_flag(args[0]), Signedness::of_flag(args[2]), Signedness::Signed];
            dot(8, signs, &[args[1], args[3], args[4], args[5]])
        }
        _ => return compute_by_mnemonic(intrinsic, args),
    })
}

/// An intrinsic that is one instruction, and has no arm of its own above, means what that instruction does.
fn compute_by_mnemonic(intrinsic: Intrinsic, args: &[u64]) -> Option<u128> {
    let Selection::One(mnemonic) = intrinsic.selection() else { return None };
    let operation = semantics::vector_operation(mnemonic.strip_prefix("v_")?, Default::default())?;
    let mut planes = [[[0; MAX_LANES]; 2]; MAX_INPUTS];
    for ([low, high], &bits) in planes.iter_mut().zip(args) {
        low[0] = bits as u32;
        high[0] = (bits >> 32) as u32;
    }
    let mut output = Output::ZERO;
    operation.run(&planes.each_ref().map(|planes| planes.each_ref()), &mut output, MAX_LANES);
    let [low, high] = output.value;
    Some(u128::from(high[0]) << 32 | u128::from(low[0]))
}

/// One byte of `v_perm_b32`.
fn permuted(bytes: u64, selector: u8) -> u128 {
    u128::from(match selector {
        0..8 => bytes >> (8 * selector) & 0xff,
        8..12 => 0xff * (bytes >> (16 * (selector - 8) + 15) & 1),
        12 => 0,
        _ => 0xff,
    })
}

fn bit_field(signedness: Signedness, width: u32, args: &[u64]) -> u128 {
    let offset = args[1] as u32 % width;
    let length = args[2] as u32 % width;
    if length == 0 {
        return 0;
    }
    let shifted = signedness.extend(args[0].into(), width) >> offset;
    signedness.extend(shifted as u128, length) as u128
}

/// The dot product of two dwords of `width`-bit fields, plus a third dword; saturated if the fourth
/// argument says so. `signs` has an entry for each dword.
fn dot(width: u32, signs: [Signedness; 3], args: &[u64]) -> u128 {
    let field = |arg: usize, shift: u32, width: u32| signs[arg].extend((args[arg] >> shift).into(), width);
    let products =
        (0..32).step_by(width as usize).map(|shift| field(0, shift, width) * field(1, shift, width));
    let sum = products.sum::<i128>() + field(2, 0, 32);
    let saturated = match signs[2] {
        Signedness::Signed => sum.clamp(i32::MIN.into(), i32::MAX.into()),
        Signedness::Unsigned => sum.clamp(0, u32::MAX.into()),
    };
    let result = if args[3] == 1 { saturated } else { sum };
    result as u128
}
