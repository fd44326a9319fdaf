//! The MODE register, which says how a wave's floating-point instructions round, flush and saturate.

use rustc_apfloat::Round;

use crate::float::Format;

/// Which subnormal numbers are flushed to zero.
#[derive(Clone, Copy)]
pub struct Flush {
    pub inputs: bool,
    pub results: bool,
}

/// The contents of MODE.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode(pub u32);

impl Mode {
    /// The bits for DX10 clamp and IEEE, which gfx12 lacks.
    pub const CLAMP_AND_IEEE: u32 = 0b11 << 8;
    /// The bits whose meaning is simulated.
    pub const SIMULATED: u32 = 0xff | Self::CLAMP_AND_IEEE | 1 << 23;

    /// How a result of this format is rounded. f16 and f64 share a field, here and for flushing.
    pub fn rounding(self, format: Format) -> Round {
        let field = if format == Format::F32 { self.0 } else { self.0 >> 2 };
        [Round::NearestTiesToEven, Round::TowardPositive, Round::TowardNegative, Round::TowardZero]
            [field as usize & 3]
    }

    pub fn flush(self, format: Format) -> Flush {
        let field = if format == Format::F32 { self.0 >> 4 } else { self.0 >> 6 };
        Flush { inputs: field & 1 == 0, results: field & 2 == 0 }
    }

    /// Whether the `clamp` modifier turns NaN into zero.
    pub fn clamps_nan(self) -> bool {
        self.0 >> 8 & 1 == 1
    }

    /// Whether a signaling NaN makes a minimum or maximum NaN.
    pub fn ieee(self) -> bool {
        self.0 >> 9 & 1 == 1
    }

    /// Whether a 16- or 8-bit result that overflows becomes the largest finite value: `FP16_OVFL`.
    pub fn saturates(self) -> bool {
        self.0 >> 23 & 1 == 1
    }
}
