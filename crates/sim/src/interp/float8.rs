//! Conversions of 8-bit floats. Each reads or writes part of a word, whose rest may well be undefined.

use wavelift_ir::{Float8, Intrinsic, Value};

use super::cell::Cell;
use super::each_lane;
use super::frame::Frame;
use crate::float::Format;
use crate::float8::Format8;

/// The format that `intrinsic` converts from or to.
pub(super) fn converted_by(intrinsic: Intrinsic) -> Option<Float8> {
    use Intrinsic::*;
    match intrinsic {
        CvtF32Fp8 | CvtPkF32Fp8 | CvtPkFp8F32 => Some(Float8::Fp8),
        CvtF32Bf8 | CvtPkF32Bf8 | CvtPkBf8F32 => Some(Float8::Bf8),
        _ => None,
    }
}

/// Appends the cells of `value` for every running lane.
pub(super) fn convert(
    intrinsic: Intrinsic,
    frame: &Frame,
    value: Value,
    fnuz: bool,
    results: &mut Vec<Cell>,
) {
    let func = frame.plan.func;
    let format = Format8::new(converted_by(intrinsic).expect("this is a conversion"), fnuz);
    let widen = |word: Cell, byte: u128| {
        let byte = word.map(|bits| bits >> (8 * byte.min(4))).cut(8).spoiled_if(byte > 3);
        Cell::of(Format::F32.encode(format.decode(byte.bits as u8))).spoiled_if(!byte.is_defined()).cut(32)
    };
    let narrow = |float: Cell| {
        Cell::of(format.encode(Format::F32.decode(float.bits as u64))).spoiled_if(!float.is_defined()).cut(8)
    };
    for lane in each_lane(frame.active) {
        let arg = |index| frame.scalar(func.arg(value, index), lane);
        if matches!(intrinsic, Intrinsic::CvtPkFp8F32 | Intrinsic::CvtPkBf8F32) {
            let pair = narrow(arg(0)).join(narrow(arg(1)), |low, high| low | high << 8);
            let at = 16 * arg(3).bits;
            results.push(arg(2).join(pair, |old, pair| old & !(0xffff << at) | pair << at));
        } else {
            let count = u128::from(func[value].ty.lanes());
            results.extend((0..count).map(|index| widen(arg(0), count * arg(1).bits + index)));
        }
    }
}
