//! Accesses to an *image*, or texture: an array of *texels* in up to three dimensions, whose layout and format an
//! eight-word descriptor gives. A *sampler* is four more words, which say how to filter between texels and what lies
//! beyond the edges.
//!
//! LLVM has an intrinsic for each operation and shape. The IR has one for each operation:
//!
//! ```text
//! (descriptor, coordinates, shape, component mask, cache policy [, data | , sampler, is unnormalised])
//! ```

use crate::intrinsic::Pattern;
use crate::{Function, Intrinsic, Op, Type, Value};

/// The operands of an access to an image.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ImageAccess {
    /// Eight words.
    pub descriptor: Value,
    /// One word for each coordinate, after any gradients and before any level of detail.
    pub coordinates: Value,
    /// A position in [`ImageAccess::SHAPES`], which is the hardware's `dim`.
    pub shape: u32,
    /// Which of the four components of a texel are read or written.
    pub components: u32,
    /// As that of a [`BufferAccess`](crate::BufferAccess).
    pub policy: u32,
    /// What a store writes: a word for each component.
    pub data: Option<Value>,
    /// The sampler, if there is one.
    pub sampler: Option<Value>,
    /// Whether a sample's coordinates count texels, rather than run from 0 to 1.
    pub is_unnormalised: bool,
}

/// A shape of image.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ImageShape {
    /// LLVM's name for it.
    pub name: &'static str,
    /// How many coordinates name a texel, a layer or a face included.
    pub coordinates: u32,
    /// How many of those have gradients.
    pub axes: u32,
}

impl ImageAccess {
    /// The type of a descriptor.
    pub const DESCRIPTOR: Type = Type::I32.vector(8);

    /// The shapes that compute kernels use.
    pub const SHAPES: [ImageShape; 6] = [
        ImageShape { name: "1d", coordinates: 1, axes: 1 },
        ImageShape { name: "2d", coordinates: 2, axes: 2 },
        ImageShape { name: "3d", coordinates: 3, axes: 3 },
        ImageShape { name: "cube", coordinates: 3, axes: 2 },
        ImageShape { name: "1darray", coordinates: 2, axes: 1 },
        ImageShape { name: "2darray", coordinates: 3, axes: 2 },
    ];

    /// The operands of `value`, if it is a well-formed access to an image.
    pub fn of(func: &Function, value: Value) -> Option<Self> {
        let Op::Intrinsic(intrinsic) = func[value].op else { return None };
        if !intrinsic.is_image_access() {
            return None;
        }
        let (&[descriptor, coordinates, shape, components, policy], rest) =
            func.args(value).split_first_chunk()?;
        let (data, sampler, is_unnormalised) = match *rest {
            [data] => (Some(data), None, false),
            [sampler, is_unnormalised] => (None, Some(sampler), func.as_const(is_unnormalised)? != 0),
            _ => (None, None, false),
        };
        let shape = func.as_const(shape)? as u32;
        let components = func.as_const(components).filter(|mask| (1..16).contains(mask))? as u32;
        let policy = func.as_const(policy)? as u32;
        let has_words =
            |value: Value, words| func[value].ty.element() == Type::I32 && func[value].ty.lanes() == words;
        let fits = has_words(coordinates, intrinsic.address_words(*Self::SHAPES.get(shape as usize)?))
            && has_words(data.unwrap_or(value), intrinsic.texel_words(components));
        fits.then_some(Self {
            descriptor,
            coordinates,
            shape,
            components,
            policy,
            data,
            sampler,
            is_unnormalised,
        })
    }
}

impl Intrinsic {
    /// Whether its operands are those of an [`ImageAccess`].
    pub fn is_image_access(self) -> bool {
        self.starts_with(Pattern::Image)
    }

    /// How many words this access takes to name a place in an image of that shape.
    pub(crate) fn address_words(self, shape: ImageShape) -> u32 {
        match self {
            Self::ImageSize => 1,
            Self::ImageLoadMip | Self::ImageStoreMip | Self::ImageSampleLevel => shape.coordinates + 1,
            Self::ImageSampleGradients => 2 * shape.axes + shape.coordinates,
            _ => shape.coordinates,
        }
    }

    /// How many words of data it moves with this mask of components. A gather reads one component of four texels.
    pub(crate) fn texel_words(self, components: u32) -> u32 {
        if self == Self::ImageGather { 4 } else { components.count_ones() }
    }
}
