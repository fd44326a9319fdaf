//! Interprets the intrinsics that convert from and to 8-bit floats. Each reads or writes part of a word, whose
//! other bytes may be undefined.

use wavelift_ir::{Float8, Intrinsic, Value};

use super::cell::Cell;
use super::frame::Frame;
use crate::float::Format;
use crate::float8::{Format8, Variant};
use crate::mask::lanes_of;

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
    variant: Variant,
    results: &mut Vec<Cell>,
) {
    let func = frame.layout.func;
    let format = Format8::new(converted_by(intrinsic).expect("this is a conversion"), variant);
    let widen = |word: Cell, byte: u128| {
        let byte = word.map(|bits| bits >> (8 * byte.min(4))).truncate(8).undefined_if(byte > 3);
        Cell::of(Format::F32.encode(format.decode(byte.bits as u8)))
            .undefined_if(!byte.is_defined())
            .truncate(32)
    };
    let narrow = |float: Cell| {
        Cell::of(format.encode(Format::F32.decode(float.bits as u64)))
            .undefined_if(!float.is_defined())
            .truncate(8)
    };
    for lane in lanes_of(frame.active) {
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
