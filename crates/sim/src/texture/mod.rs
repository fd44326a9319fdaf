//! Textures: what a launch says about one, and the *texture object* that HIP would make of it.
//!
//! A HIP kernel receives a pointer to that object. It holds an [`image`] descriptor, four words for the device library,
//! and a [`sampler`] descriptor. A surface object starts in the same way, so one argument serves as either.

pub(crate) mod format;
pub(crate) mod image;
pub(crate) mod sampler;

use wavelift_isa::{Dimension, Generation};

use self::format::{Encoding, TexelFormat};
use self::image::{Image, Swizzle};
use self::sampler::{Addressing, Sampler};
use crate::float::Format;
use crate::launch::Element;

/// The most texels along an axis of an image.
const MAX_EXTENT: u32 = 8192;

/// The shape and format of a texture, and how it is sampled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    format: TexelFormat,
    /// `None` for linear memory, which `tex1Dfetch` reads through a buffer descriptor.
    dim: Option<Dimension>,
    /// The texels in a row, the rows in a slice, and the slices or layers.
    size: [u32; 3],
    sampler: Sampler,
}

impl Texture {
    /// A texture of `bytes` bytes of `element`s. `description` is a size such as `640x480`, and then options, parted by
    /// commas. Each texel has as many channels as there are elements for it: one, two or four.
    ///
    /// | Option | Meaning |
    /// |---|---|
    /// | `linear` | filter between texels, and do not take the nearest |
    /// | `normalized` | coordinates run from 0 to 1 |
    /// | `wrap`, `mirror`, `border` | what lies beyond the edge, in place of the last texel |
    /// | `float` | 8- and 16-bit integers are read as floats up to 1 |
    /// | `layered` | the last size counts layers |
    /// | `fetch` | linear memory, for `tex1Dfetch` |
    pub fn parse(description: &str, element: Element, bytes: usize) -> Result<Self, String> {
        let mut words = description.split(',').map(str::trim);
        let size = words.next().unwrap_or_default();
        let sizes: Result<Vec<u32>, _> = size.split('x').map(str::parse).collect();
        let sizes = sizes.map_err(|_| format!("`{size}` is not a size such as `640x480`"))?;
        let mut sampler =
            Sampler { addressing: [Addressing::Clamp; 3], is_linear: false, is_normalized: false };
        let mut reads_floats = false;
        let mut is_layered = false;
        let mut is_fetched = false;
        for option in words {
            match option {
                "linear" => sampler.is_linear = true,
                "normalized" => sampler.is_normalized = true,
                "wrap" => sampler.addressing = [Addressing::Wrap; 3],
                "mirror" => sampler.addressing = [Addressing::Mirror; 3],
                "border" => sampler.addressing = [Addressing::Border; 3],
                "float" => reads_floats = true,
                "layered" => is_layered = true,
                "fetch" => is_fetched = true,
                _ => return Err(format!("a texture has no option `{option}`")),
            }
        }
        let (dim, size) = match (&sizes[..], is_layered, is_fetched) {
            (&[width], false, true) => (None, [width, 1, 1]),
            (&[width], false, false) => (Some(Dimension::D1), [width, 1, 1]),
            (&[width, layers], true, false) => (Some(Dimension::D1Array), [width, 1, layers]),
            (&[width, height], false, false) => (Some(Dimension::D2), [width, height, 1]),
            (&[width, height, layers], true, false) => (Some(Dimension::D2Array), [width, height, layers]),
            (&[width, height, depth], false, false) => (Some(Dimension::D3), [width, height, depth]),
            _ => return Err(format!("`{description}` has the wrong number of sizes")),
        };
        if size.contains(&0) || dim.is_some() && size.iter().any(|&extent| extent > MAX_EXTENT) {
            return Err(format!("a texture has from 1 to {MAX_EXTENT} texels along each axis"));
        }
        let texels: usize = size.iter().map(|&extent| extent as usize).product();
        let channels = [1, 2, 4].into_iter().find(|channels| channels * texels * element.size() == bytes);
        let channels = channels.ok_or_else(|| format!("{texels} texels need 1, 2 or 4 elements each"))?;
        let format = TexelFormat {
            channels,
            bits: 8 * element.size() as u32,
            encoding: encoding(element, reads_floats)?,
        };
        Ok(Self { format, dim, size, sampler })
    }

    /// The bytes of a row, and the distance between rows in the GPU's memory.
    pub(crate) fn row_bytes(&self, generation: Generation) -> (usize, usize) {
        let width = self.size[0];
        let pitch =
            if self.dim.is_some() { Image::usual_pitch(width, self.format, generation) } else { width };
        (width as usize * self.format.bytes(), pitch as usize * self.format.bytes())
    }

    /// How many rows it has, in all its slices.
    pub(crate) fn rows(&self) -> usize {
        self.size[1] as usize * self.size[2] as usize
    }

    /// The texture object, for texels at `base`.
    pub(crate) fn object(&self, base: u64, generation: Generation) -> Vec<u8> {
        let Texture { format, size, .. } = *self;
        let swizzle = Swizzle::identity(format.channels);
        let descriptor = match self.dim {
            Some(dim) => {
                let pitch = Image::usual_pitch(size[0], format, generation);
                Image { base, format, dim, size, pitch, swizzle }.pack(generation)
            }
            None => {
                let high = (base >> 32) as u32 | (format.bytes() as u32) << 16;
                let flags = swizzle.0 | format.buffer_flags(generation);
                [base as u32, high, size[0], flags, 0, 0, 0, 0]
            }
        };
        let library = [format.hsa_channel_type(), format.hsa_channel_order(), size[0], 0];
        let words = descriptor.into_iter().chain(library).chain(self.sampler.pack());
        words.flat_map(u32::to_le_bytes).collect()
    }
}

fn encoding(element: Element, reads_floats: bool) -> Result<Encoding, String> {
    match (element, reads_floats) {
        (Element::Float(Format::F16 | Format::F32), _) => Ok(Encoding::Float),
        (Element::Unsigned(..=2), true) => Ok(Encoding::Unorm),
        (Element::Signed(..=2), true) => Ok(Encoding::Snorm),
        (Element::Unsigned(..=4), false) => Ok(Encoding::Uint),
        (Element::Signed(..=4), false) => Ok(Encoding::Sint),
        _ => Err(format!("a texture cannot hold {} in that way", element.name())),
    }
}
