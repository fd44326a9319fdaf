//! Sampler descriptors, and which texels a sample is made of.

/// What lies beyond the edge of an image, numbered as a descriptor has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    Wrap = 0,
    Mirror = 1,
    /// The last texel.
    Clamp = 2,
    /// Zeros.
    Border = 6,
}

/// A sampler descriptor, with its fields unpacked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// For each axis.
    pub addressing: [Addressing; 3],
    /// Whether it blends neighbouring texels, rather than taking the nearest.
    pub is_linear: bool,
    /// Whether coordinates are fractions of the image's size.
    pub is_normalized: bool,
}

/// In the first word.
const UNNORMALIZED: u32 = 1 << 15;
/// In the third word: a linear filter for magnifying, for minifying and between slices.
const LINEAR: u32 = 1 << 20 | 1 << 22 | 2 << 24;

/// A texel along one axis, or `None` for the border, and its share of a sample.
pub type Tap = (Option<u32>, f64);

impl Sampler {
    pub fn pack(self) -> [u32; 4] {
        let addressing: u32 = (0..3).map(|axis| (self.addressing[axis] as u32) << (3 * axis)).sum();
        let first = if self.is_normalized { addressing } else { addressing | UNNORMALIZED };
        [first, 0, if self.is_linear { LINEAR } else { 0 }, 0]
    }

    /// The sampler that `words` describe, if every bit that is set in them is understood.
    pub fn unpack(words: [u32; 4]) -> Option<Self> {
        use Addressing::*;
        let mode = |axis: u32| {
            [Wrap, Mirror, Clamp, Border].into_iter().find(|&mode| mode as u32 == words[0] >> (3 * axis) & 7)
        };
        let addressing = [mode(0)?, mode(1)?, mode(2)?];
        let sampler =
            Self { addressing, is_linear: words[2] != 0, is_normalized: words[0] & UNNORMALIZED == 0 };
        (sampler.pack() == words).then_some(sampler)
    }

    /// The two texels around `coordinate`, along an `axis` that has `extent` of them. Like the hardware's, their
    /// shares have eight bits.
    pub fn taps(self, axis: usize, coordinate: f64, extent: u32) -> [Tap; 2] {
        let place = if self.is_normalized { coordinate * f64::from(extent) } else { coordinate };
        let place = if place.is_nan() { 0.0 } else { place.clamp(i32::MIN.into(), i32::MAX.into()) };
        // A texel's value lies at its centre.
        let place =
            if self.is_linear { libm::rint((place - 0.5) * 256.0) / 256.0 } else { libm::floor(place) };
        let first = libm::floor(place);
        let texel = |step: i64| self.addressing[axis].texel(first as i64 + step, extent.into());
        [(texel(0), 1.0 - (place - first)), (texel(1), place - first)]
    }
}

impl Addressing {
    fn texel(self, at: i64, extent: i64) -> Option<u32> {
        let inside = match self {
            Addressing::Wrap => at.rem_euclid(extent),
            Addressing::Mirror => at.rem_euclid(2 * extent).min((-1 - at).rem_euclid(2 * extent)),
            Addressing::Clamp => at.clamp(0, extent - 1),
            Addressing::Border => Some(at).filter(|at| (0..extent).contains(at))?,
        };
        Some(inside as u32)
    }
}
