//! The formats of texels, their numbers in descriptors, and the conversion between memory and registers.
//!
//! Only formats whose channels are all 8, 16 or 32 bits wide are known.

use wavelift_isa::Generation;

use crate::float::Format;

/// What a channel's bits stand for, in the order in which descriptors number them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// A float from 0 to 1.
    Unorm,
    /// A float from -1 to 1.
    Snorm,
    /// An unsigned integer, read as a float.
    Uscaled,
    /// A signed one.
    Sscaled,
    Uint,
    Sint,
    Float,
}

use Encoding::*;

/// The format of a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelFormat {
    pub channels: usize,
    /// The width of a channel.
    pub bits: u32,
    pub encoding: Encoding,
}

/// Channels and their width, gfx9's *data format*, and the number of the first encoding on gfx10 and from gfx11 on.
const LAYOUTS: [(usize, u32, u32, u32, u32); 10] = [
    (1, 8, 1, 1, 1),
    (1, 16, 2, 7, 7),
    (2, 8, 3, 14, 14),
    (1, 32, 4, 20, 20),
    (2, 16, 5, 23, 23),
    (4, 8, 10, 56, 42),
    (2, 32, 11, 62, 48),
    (4, 16, 12, 65, 51),
    (3, 32, 13, 72, 58),
    (4, 32, 14, 75, 61),
];

/// The encodings that channels of this width can have.
fn encodings(bits: u32) -> &'static [Encoding] {
    match bits {
        8 => &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint],
        16 => &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float],
        _ => &[Uint, Sint, Float],
    }
}

impl TexelFormat {
    /// Four unsigned words.
    pub const WORDS: Self = Self { channels: 4, bits: 32, encoding: Uint };

    fn all() -> impl Iterator<Item = Self> {
        LAYOUTS.into_iter().flat_map(|(channels, bits, ..)| {
            encodings(bits).iter().map(move |&encoding| Self { channels, bits, encoding })
        })
    }

    pub fn bytes(self) -> usize {
        self.channels * self.bits as usize / 8
    }

    pub fn is_integer(self) -> bool {
        matches!(self.encoding, Uint | Sint)
    }

    /// Its number in an image descriptor. On gfx9 that is the data format, with a *number format* from bit 6 on.
    pub fn number(self, generation: Generation) -> u32 {
        let layout = LAYOUTS.into_iter().find(|layout| (layout.0, layout.1) == (self.channels, self.bits));
        let (_, _, data_format, on_gfx10, on_gfx11) = layout.unwrap_or_default();
        let position =
            encodings(self.bits).iter().take_while(|&&other| other != self.encoding).count() as u32;
        match generation {
            Generation::Gfx9 => {
                data_format | if self.encoding == Float { 7 } else { self.encoding as u32 } << 6
            }
            Generation::Gfx10 => on_gfx10 + position,
            Generation::Gfx11 | Generation::Gfx12 => on_gfx11 + position,
        }
    }

    pub fn numbered(number: u32, generation: Generation) -> Option<Self> {
        Self::all().find(|format| format.number(generation) == number)
    }

    /// Its bits in the last word of a buffer descriptor.
    pub fn buffer_flags(self, generation: Generation) -> u32 {
        let number = self.number(generation);
        if generation == Generation::Gfx9 { (number & 15) << 15 | number >> 6 << 12 } else { number << 12 }
    }

    pub fn of_buffer(flags: u32, generation: Generation) -> Option<Self> {
        let field = if generation >= Generation::Gfx11 { 0x3f << 12 } else { 0x7f << 12 };
        Self::all().find(|format| format.buffer_flags(generation) == flags & field)
    }

    /// Its `hsa_ext_image_channel_type_t`.
    pub fn hsa_channel_type(self) -> u32 {
        let by_width = (self.bits / 8).ilog2();
        by_width
            + match self.encoding {
                Snorm => 0,
                Unorm => 2,
                Sint | Sscaled => 8,
                Uint | Uscaled => 11,
                Float => 13,
            }
    }

    /// Its `hsa_ext_image_channel_order_t`: R, RG, RGB or RGBA.
    pub fn hsa_channel_order(self) -> u32 {
        [1, 3, 6, 8][self.channels - 1]
    }

    /// The least and the greatest integer in a channel, and the one that stands for 1.0.
    fn range(self) -> (f64, f64, f64) {
        let half = f64::from(1u32 << (self.bits - 1));
        match self.encoding {
            Unorm => (0.0, 2.0 * half - 1.0, 2.0 * half - 1.0),
            Snorm => (1.0 - half, half - 1.0, half - 1.0),
            Sscaled | Sint => (-half, half - 1.0, 1.0),
            Uscaled | Uint | Float => (0.0, 2.0 * half - 1.0, 1.0),
        }
    }

    /// The value of a channel that holds `bits`.
    pub fn decode(self, bits: u32) -> f64 {
        let unused = 32 - self.bits;
        let (least, _, one) = self.range();
        match self.encoding {
            Float => float_format(self.bits).decode(bits.into()),
            Snorm | Sscaled | Sint => f64::from((bits << unused) as i32 >> unused).max(least) / one,
            Unorm | Uscaled | Uint => f64::from(bits << unused >> unused) / one,
        }
    }

    /// The bits of the channel that is nearest to `value`. They may be extended.
    pub fn encode(self, value: f64) -> u32 {
        let (least, greatest, one) = self.range();
        match self.encoding {
            Float => float_format(self.bits).encode(value) as u32,
            _ => libm::rint(value * one).clamp(least, greatest) as i64 as u32,
        }
    }

    /// The format that a channel has in a register, or in half of one.
    pub fn in_registers(self, bits: u32) -> Self {
        Self { bits, encoding: if self.is_integer() { self.encoding } else { Float }, ..self }
    }
}

fn float_format(bits: u32) -> Format {
    if bits == 16 { Format::F16 } else { Format::F32 }
}
