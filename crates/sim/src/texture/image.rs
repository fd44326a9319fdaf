//! Image descriptors: the eight words that give an image's address, format and size.
//!
//! Only an image with one mipmap level, whose texels lie row by row, is known. A GPU's are usually tiled, but a kernel
//! cannot tell.

use wavelift_isa::{Dimension, Generation};

use super::format::TexelFormat;

/// For each channel of a result, three bits that say where it comes from: 0, 1, or from 4 on a channel of the texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle(pub u32);

impl Swizzle {
    /// The swizzle of a descriptor whose fourth word is `word`.
    pub fn of(word: u32) -> Self {
        Swizzle(word & 0xfff)
    }

    /// Takes the `channels` of a texel in order. Those that it lacks are 0, or for alpha 1.
    pub fn identity(channels: usize) -> Self {
        let source = |n: u32| if (n as usize) < channels { 4 + n } else { u32::from(n == 3) };
        Swizzle((0..4).map(|n| source(n) << (3 * n)).sum())
    }

    pub fn apply(self, texel: [f64; 4]) -> [f64; 4] {
        std::array::from_fn(|n| match self.0 >> (3 * n) & 7 {
            channel @ 4.. => texel[channel as usize - 4],
            constant => f64::from(constant & 1),
        })
    }

    /// Whether it leaves each of the `channels` of a texel in its place.
    pub fn keeps_order(self, channels: usize) -> bool {
        (self.0 ^ Self::identity(channels).0).trailing_zeros() as usize >= 3 * channels
    }
}

/// An image descriptor, with its fields unpacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub base: u64,
    pub format: TexelFormat,
    pub dim: Dimension,
    /// The texels in a row, the rows in a slice, and the slices or layers.
    pub size: [u32; 3],
    /// The distance between rows, in texels.
    pub pitch: u32,
    pub swizzle: Swizzle,
}

/// The first bit of a field among the 256, and its width.
type Field = (u32, u32);

/// The address, in units of 256 bytes.
const BASE: Field = (0, 40);
const SWIZZLE: Field = (96, 12);
/// Eight more than the [`Dimension`].
const TYPE: Field = (124, 4);
/// The depth and the sizes below are stored less one.
const DEPTH: Field = (128, 13);
const GFX9_PITCH: Field = (141, 16);

/// The format, the width and the height.
fn varying_fields(generation: Generation) -> [Field; 3] {
    match generation {
        Generation::Gfx9 => [(52, 10), (64, 14), (78, 14)],
        Generation::Gfx10 => [(52, 9), (62, 14), (78, 14)],
        Generation::Gfx11 => [(52, 8), (62, 14), (78, 14)],
        Generation::Gfx12 => [(49, 8), (62, 16), (78, 16)],
    }
}

impl Image {
    /// The pitch that rows of `width` texels have unless the descriptor gives one.
    pub fn usual_pitch(width: u32, format: TexelFormat, generation: Generation) -> u32 {
        let alignment = if generation >= Generation::Gfx12 { 128 } else { 256 };
        width.next_multiple_of(alignment / format.bytes().next_power_of_two() as u32)
    }

    pub fn pack(&self, generation: Generation) -> [u32; 8] {
        let mut words = [0; 8];
        let mut put = |(first, width): Field, value: u64| {
            for n in 0..width {
                words[(first + n) as usize / 32] |= ((value >> n) as u32 & 1) << ((first + n) % 32);
            }
        };
        let [format, width, height] = varying_fields(generation);
        put(BASE, self.base >> 8);
        put(format, self.format.number(generation).into());
        put(SWIZZLE, self.swizzle.0.into());
        put(TYPE, 8 + self.dim as u64);
        for (field, extent) in [width, height, DEPTH].into_iter().zip(self.size) {
            put(field, u64::from(extent - 1));
        }
        if generation == Generation::Gfx9 {
            put(GFX9_PITCH, u64::from(self.pitch - 1));
        }
        words
    }

    /// The image that `words` describe, if every bit that is set in them is understood.
    pub fn unpack(words: [u32; 8], generation: Generation) -> Option<Self> {
        let bit = |at: u32| u64::from(words[at as usize / 32] >> (at % 32) & 1);
        let get = |(first, width): Field| (0..width).map(|n| bit(first + n) << n).sum::<u64>();
        let [format, width, height] = varying_fields(generation);
        let format = TexelFormat::numbered(get(format) as u32, generation)?;
        let size = [width, height, DEPTH].map(|field| get(field) as u32 + 1);
        let pitch = match generation {
            Generation::Gfx9 => get(GFX9_PITCH) as u32 + 1,
            _ => Self::usual_pitch(size[0], format, generation),
        };
        let dim = *Dimension::ALL.get((get(TYPE) as usize).checked_sub(8)?)?;
        let image = Self { base: get(BASE) << 8, format, dim, size, pitch, swizzle: Swizzle::of(words[3]) };
        let is_plain = match dim {
            Dimension::D1 | Dimension::D2 => size[2] == 1,
            Dimension::D3 | Dimension::D1Array | Dimension::D2Array => true,
            Dimension::Cube | Dimension::D2Msaa | Dimension::D2MsaaArray => false,
        };
        (is_plain && image.pack(generation) == words).then_some(image)
    }

    /// The column, the row and the slice that an instruction's `coordinates` stand for.
    pub fn position<T: Copy + Default>(&self, coordinates: &[T]) -> [T; 3] {
        let at = |n: usize| coordinates.get(n).copied().unwrap_or_default();
        if self.dim == Dimension::D1Array { [at(0), T::default(), at(1)] } else { [at(0), at(1), at(2)] }
    }

    /// The address of the texel at `position`, if that is inside the image.
    pub fn address(&self, position: [u32; 3]) -> Option<u64> {
        let [x, y, z] = position.map(u64::from);
        let index = (z.wrapping_mul(self.size[1].into()) + y).wrapping_mul(self.pitch.into()).wrapping_add(x);
        let is_inside = position.iter().zip(self.size).all(|(&at, extent)| at < extent);
        is_inside.then(|| self.base + index * self.format.bytes() as u64)
    }
}
