//! Interprets the intrinsics that convert from and to narrow floats. Many read or write only part of a word, whose other
//! bytes may be undefined.

use wavelift_ir::{Conversion, ConversionOperands, Number, Value};

use super::cell::{Cell, ones, repack};
use super::frame::Frame;
use super::numbers::{self, Codec};
use crate::float8::Variant;

/// Appends the cells of `value` for `lane`.
pub(super) fn convert(
    operands: ConversionOperands,
    frame: &Frame,
    value: Value,
    lane: usize,
    variant: Variant,
    results: &mut Vec<Cell>,
) {
    let Conversion { from, to, count, .. } = operands.conversion;
    let func = frame.layout.func;
    let fields = |value: Value, bits: u32| -> Vec<Cell> {
        let ty = func[value].ty;
        repack(frame.get(value, lane), ty.element_bits(), bits, (ty.bits() / bits) as usize).collect()
    };
    let mut sources = fields(operands.source, from.bits());
    if let Some(second) = operands.second_source {
        sources = sources.into_iter().zip(fields(second, from.bits())).flat_map(<[Cell; 2]>::from).collect();
    }
    let sources = &sources[(operands.source_part * count) as usize..][..count as usize];

    // Only the exponent of the scale counts.
    let scale = operands.scale.map(|scale| frame.scalar(scale, lane).map(|bits| bits >> 23).truncate(8));
    let factor = scale.map_or(1.0, |scale| numbers::scale_factor(scale.bits as u8));
    let is_widening = to.bits() > from.bits();
    let seed = operands.seed.map(|seed| frame.scalar(seed, lane));
    let mut random = seed.map(|seed| seed.bits as u32);
    let is_undefined = scale.into_iter().chain(seed).any(|cell| !cell.is_defined());

    let mut converted = Vec::new();
    for source in sources {
        let number = Codec::new(from, variant).decode(source.bits as u64);
        let mut number = if is_widening { number * factor } else { number / factor };
        let codec = Codec::new(to, variant);
        if let Some(bits) = random {
            number = codec.round_stochastically(number, bits);
            random = Some(numbers::next_random(bits));
        }
        let cell = match to {
            Number::F32 | Number::F16 | Number::Bf16 => frame.mode.of(to.ty()).encode(number),
            _ => Cell::of(codec.narrow(number, frame.mode.clamps_overflow())),
        };
        converted.push(cell.undefined_if(is_undefined || !source.is_defined()).truncate(to.bits()));
    }

    let ty = func[value].ty;
    let Some(kept) = operands.kept else {
        return results.extend(repack(&converted, to.bits(), ty.element_bits(), ty.lanes() as usize));
    };
    let width = count * to.bits();
    let start = width * operands.result_part;
    let part = repack(&converted, to.bits(), width, 1).next().unwrap_or_default();
    let word = fields(kept, 32)[0].join(part, |old, part| old & !(ones(width) << start) | part << start);
    results.extend(repack(&[word], 32, ty.element_bits(), ty.lanes() as usize));
}
