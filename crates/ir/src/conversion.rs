//! The intrinsics that convert from and to narrow floats, and the meaning of their operands.
//!
//! Numbers that do not fill a word are one byte or one half of it, which a constant operand chooses. A *scaled*
//! conversion multiplies what it widens by a power of two, and divides what it narrows. *Stochastic rounding* adds
//! random bits below the last one that is kept, and then truncates.

use crate::intrinsic::Pattern;
use crate::{Function, Intrinsic, Number, Op, Selection, Type, Value};

/// What an intrinsic converts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conversion {
    /// The format of its sources.
    pub from: Number,
    /// The format of its results.
    pub to: Number,
    /// How many numbers each lane converts.
    pub count: u32,
}

/// Whether a value of type `ty` can carry `count` of these numbers.
pub(crate) fn carries(ty: Type, number: Number, count: u32) -> bool {
    if count == 1 && ty == number.ty() && ty.is_float() {
        return true;
    }
    let is_plain_bits = ty.is_vector() || ty == Type::I32;
    is_plain_bits && ty.bits() == (count * number.bits()).max(32)
}

/// The operands of a conversion.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ConversionOperands {
    /// What it converts.
    pub conversion: Conversion,
    /// The numbers; if there is a second source, every other one from the first.
    pub source: Value,
    /// Every other number from the second.
    pub second_source: Option<Value>,
    /// Which byte or half of the source holds the numbers, if they do not fill it.
    pub source_part: u32,
    /// A `float` whose exponent is the scale.
    pub scale: Option<Value>,
    /// The random bits of stochastic rounding.
    pub seed: Option<Value>,
    /// The word of which the result replaces a part.
    pub kept: Option<Value>,
    /// Which byte or half that is.
    pub result_part: u32,
}

impl ConversionOperands {
    /// The operands of `value`, if it is a well-formed conversion.
    pub fn of(func: &Function, value: Value) -> Option<Self> {
        let Op::Intrinsic(intrinsic) = func[value].op else { return None };
        let conversion = intrinsic.conversion()?;
        let operand = |pattern, nth| intrinsic.operand_like(pattern, nth, func.args(value));
        let part = |byte, half| match operand(byte, 0).or(operand(half, 0)) {
            Some(part) => func.as_const(part).filter(|&part| part < 4).map(|part| part as u32),
            None => Some(0),
        };
        let source = operand(Pattern::Source, 0)?;
        let second_source = operand(Pattern::Source, 1);
        let per_source = if second_source.is_some() { conversion.count / 2 } else { conversion.count };
        if !carries(func[source].ty, conversion.from, per_source) {
            return None;
        }
        Some(Self {
            conversion,
            source,
            second_source,
            source_part: part(Pattern::SourceByte, Pattern::SourceHalf)?,
            scale: operand(Pattern::Scale, 0),
            seed: operand(Pattern::Seed, 0),
            kept: operand(Pattern::Kept, 0),
            result_part: part(Pattern::ResultByte, Pattern::ResultHalf)?,
        })
    }
}

impl Intrinsic {
    /// What it converts, if it is a conversion from or to a narrow float.
    pub fn conversion(self) -> Option<Conversion> {
        match self.selection() {
            Selection::Convert(_, conversion) => Some(conversion),
            _ => None,
        }
    }
}
