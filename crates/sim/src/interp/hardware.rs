//! Interprets the `llvm.amdgcn.*` intrinsics that stand for one arithmetic instruction, such as `rcp`, `perm`
//! or `sdot4`. Those that approximate a function on a GPU are rounded from double precision here.

use wavelift_ir::{Intrinsic, Number, Op, Selection, Type};

use super::cell::{Cell, Signedness, ones, sign_extend};
use super::fp::{self, Mode};
use super::mode::ModeRegister;
use super::numbers::{Codec, next_random};
use crate::amdgcn::semantics;
use crate::amdgcn::semantics::lane::{MAX_INPUTS, MAX_LANES, Output};
use crate::float::{Format, cos_turns, max_num, min_num, sin_turns, two_over_pi_segment};
use crate::float8::Variant;
use crate::memory::Flat;

/// The bits of the result, given those of each operand and the type of the first.
pub(super) fn compute(
    modes: ModeRegister,
    intrinsic: Intrinsic,
    result: Type,
    first: Type,
    args: &[u64],
) -> Option<u128> {
    use Intrinsic::*;
    let mode = modes.of(first);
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
        CvtPkBf16 => (Format::Bf16.encode(number(0)) | Format::Bf16.encode(number(1)) << 16).into(),
        Perm => (0..4)
            .map(|byte| permuted(args[0] << 32 | args[1], (args[2] >> (8 * byte)) as u8) << (8 * byte))
            .sum(),
        AlignByte => ((args[0] << 32 | args[1]) >> (8 * (args[2] & 3))).into(),
        UBfe => bit_field(Signedness::Unsigned, result.bits(), args),
        SBfe => bit_field(Signedness::Signed, result.bits(), args),
        MulU24 => (u128::from(args[0]) & ones(24)) * (u128::from(args[1]) & ones(24)),
        MulI24 => (sign_extend(args[0].into(), 24) * sign_extend(args[1].into(), 24)) as u128,
        FDot2 | FDot2Bf16 => {
            let format = if intrinsic == FDot2 { Format::F16 } else { Format::Bf16 };
            let half = |arg: usize, index: u32| format.decode(args[arg] >> (16 * index) & 0xffff);
            let sum = half(0, 0) * half(1, 0) + half(0, 1) * half(1, 1) + Format::F32.decode(args[2]);
            Format::F32.encode(if args[3] == 1 { min_num(max_num(sum, 0.0), 1.0) } else { sum }).into()
        }
        SDot2 => dot(16, [Signedness::Signed; 3], args),
        SDot4 => dot(8, [Signedness::Signed; 3], args),
        SDot8 => dot(4, [Signedness::Signed; 3], args),
        UDot2 => dot(16, [Signedness::Unsigned; 3], args),
        UDot4 => dot(8, [Signedness::Unsigned; 3], args),
        UDot8 => dot(4, [Signedness::Unsigned; 3], args),
        SUDot4 | SUDot8 => {
            let signs = [Signedness::of_flag(args[0]), Signedness::of_flag(args[2]), Signedness::Signed];
            dot(if intrinsic == SUDot4 { 8 } else { 4 }, signs, &[args[1], args[3], args[4], args[5]])
        }
        FDot4Fp8Fp8 => float8_dot([Number::Fp8, Number::Fp8], args),
        FDot4Fp8Bf8 => float8_dot([Number::Fp8, Number::Bf8], args),
        FDot4Bf8Fp8 => float8_dot([Number::Bf8, Number::Fp8], args),
        FDot4Bf8Bf8 => float8_dot([Number::Bf8, Number::Bf8], args),
        MadFlushing => {
            let flushing = Mode::flushing(first);
            let [a, b, c] = [0, 1, 2].map(|index| Cell::of(args[index]));
            fp::compute(Op::FAdd, flushing, &[fp::compute(Op::FMul, flushing, &[a, b]), c]).bits
        }
        MaskedQuadSadWide => (0..4)
            .map(|word| {
                let addend = (args[2 + word / 2] >> (32 * (word % 2))) as u32;
                u128::from(addend.wrapping_add(masked_differences(args[0] >> (8 * word), args[1])))
                    << (32 * word)
            })
            .sum(),
        NextRandom => next_random(args[0] as u32).into(),
        BitOp3 => {
            let row = |bit: u32| (args[0] >> bit & 1) << 2 | (args[1] >> bit & 1) << 1 | args[2] >> bit & 1;
            (0..32).map(|bit| u128::from(args[3] >> row(bit) & 1) << bit).sum()
        }
        DivScale | DivScaleFlag => {
            let scaled = if args[2] == 1 { args[0] } else { args[1] };
            let (value, flag) =
                run_instruction(&format!("v_div_scale_f{}", first.bits()), &[scaled, args[1], args[0]])?;
            if intrinsic == DivScale { value } else { flag.into() }
        }
        DivFmas => run_instruction(&format!("v_div_fmas_f{}", first.bits()), args)?.0,
        // An intrinsic that is one instruction, and has no arm of its own above, means what that instruction does.
        _ if let Selection::One(mnemonic) = intrinsic.selection() => run_instruction(mnemonic, args)?.0,
        _ => return None,
    })
}

/// The result and the flag that the simulator gives for an instruction.
fn run_instruction(mnemonic: &str, args: &[u64]) -> Option<(u128, bool)> {
    let operation = semantics::vector_operation(mnemonic.strip_prefix("v_")?, Default::default())?;
    let mut planes = [[[0; MAX_LANES]; 2]; MAX_INPUTS];
    for ([low, high], &bits) in planes.iter_mut().zip(args) {
        low[0] = bits as u32;
        high[0] = (bits >> 32) as u32;
    }
    let mut output = Output::ZERO;
    operation.run(&planes.each_ref().map(|planes| planes.each_ref()), &mut output, MAX_LANES);
    let [low, high] = output.value;
    Some((u128::from(high[0]) << 32 | u128::from(low[0]), output.flag[0] == 1))
}

/// The dot product of two words of four 8-bit floats, plus a `float`.
fn float8_dot(formats: [Number; 2], args: &[u64]) -> u128 {
    let element =
        |arg: usize, byte: u32| Codec::new(formats[arg], Variant::Ocp).decode(args[arg] >> (8 * byte) & 0xff);
    let products: f64 = (0..4).map(|byte| element(0, byte) * element(1, byte)).sum();
    Format::F32.encode(products + Format::F32.decode(args[2])).into()
}

/// The sum of the absolute differences of the four low bytes, but for those where `reference` has zero.
fn masked_differences(bytes: u64, reference: u64) -> u32 {
    let pairs = bytes.to_le_bytes().into_iter().zip(reference.to_le_bytes()).take(4);
    pairs
        .filter(|&(_, reference)| reference != 0)
        .map(|(byte, reference)| u32::from(byte.abs_diff(reference)))
        .sum()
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
