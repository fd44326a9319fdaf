//! What an image instruction says beside its operands: which channels it moves, and the shape of its image.

use crate::inst::Inst;
use crate::opcode::{Flags, Opcode};
use crate::register::Reg;

/// The shape of an image, numbered as gfx10 encodes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dimension {
    /// A row of texels.
    #[default]
    D1,
    /// A rectangle.
    D2,
    /// A box.
    D3,
    /// Six squares. The third coordinate is the face.
    Cube,
    /// Layers of rows.
    D1Array,
    /// Layers of rectangles.
    D2Array,
    /// A rectangle with several samples in each texel.
    D2Msaa,
    /// Layers of those.
    D2MsaaArray,
}

impl Dimension {
    /// Every shape, in the order of their numbers.
    pub const ALL: [Self; 8] = [
        Self::D1,
        Self::D2,
        Self::D3,
        Self::Cube,
        Self::D1Array,
        Self::D2Array,
        Self::D2Msaa,
        Self::D2MsaaArray,
    ];

    /// Along how many axes texels have neighbours.
    pub fn axes(self) -> u8 {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    /// Whether a coordinate picks a layer or a face. This is all that gfx9 encodes, in its `da` bit.
    pub fn is_layered(self) -> bool {
        matches!(self, Self::Cube | Self::D1Array | Self::D2Array | Self::D2MsaaArray)
    }

    /// How many coordinates name a texel.
    pub fn coordinates(self) -> u8 {
        self.axes() + u8::from(self.is_layered()) + u8::from(matches!(self, Self::D2Msaa | Self::D2MsaaArray))
    }
}

/// The fields of an image instruction that [`Modifiers::imm`](crate::Modifiers::imm) holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImageControl {
    /// The channels that are moved, red in bit 0. They take consecutive registers.
    pub dmask: u8,
    /// The shape of the image.
    pub dim: Dimension,
    /// Coordinates count texels, and are not fractions of the image's size.
    pub unnormalised: bool,
    /// Each channel has 16 bits, two to a register.
    pub d16: bool,
}

impl ImageControl {
    /// The value for `imm`.
    pub fn pack(self) -> u16 {
        u16::from(self.dmask)
            | (self.dim as u16) << 4
            | u16::from(self.unnormalised) << 7
            | u16::from(self.d16) << 8
    }

    /// The inverse of [`pack`](Self::pack).
    pub fn unpack(imm: u16) -> Self {
        ImageControl {
            dmask: (imm & 15) as u8,
            dim: Dimension::ALL[usize::from(imm >> 4 & 7)],
            unnormalised: imm >> 7 & 1 == 1,
            d16: imm >> 8 & 1 == 1,
        }
    }

    /// How many registers the data of `opcode` takes. A gather returns one channel of four texels.
    pub fn data_words(self, opcode: Opcode) -> u8 {
        let channels =
            if opcode == Opcode::ImageGather4Lz { 4 } else { self.dmask.count_ones().max(1) as u8 };
        if self.d16 { channels.div_ceil(2) } else { channels }
    }

    /// How many registers the address of `opcode` takes: gradients, then coordinates, then a level.
    pub fn address_words(self, opcode: Opcode) -> u8 {
        match opcode {
            Opcode::ImageGetResinfo => 1,
            Opcode::ImageSampleD => 2 * self.dim.axes() + self.dim.coordinates(),
            _ => self.dim.coordinates() + u8::from(opcode.info().is(Flags::LEVEL)),
        }
    }
}

impl Inst {
    /// The sources of an image instruction that hold the runs of its address, in order.
    pub const IMAGE_ADDRESS: [usize; 3] = [0, 3, 4];

    /// Each register in the address of an image instruction.
    pub fn image_address(&self) -> impl Iterator<Item = Reg> {
        let runs = Self::IMAGE_ADDRESS.into_iter().filter_map(|source| self.srcs[source].reg());
        runs.flat_map(|run| (0..run.count).map(move |word| run.word(word)))
    }

    /// Adds `next` to the end of that address. Fails if it would be a fourth run.
    pub(crate) fn extend_image_address(&mut self, next: Reg) -> Option<()> {
        let runs = Self::IMAGE_ADDRESS.iter().filter(|&&source| self.srcs[source].reg().is_some()).count();
        if let Some(&source) = Self::IMAGE_ADDRESS[..runs].last()
            && let Some(last) = self.srcs[source].reg()
            && last.file == next.file
            && last.end() == next.index
        {
            self.srcs[source] = Reg { count: last.count.checked_add(next.count)?, ..last }.into();
        } else {
            self.srcs[*Self::IMAGE_ADDRESS.get(runs)?] = next.into();
        }
        Some(())
    }
}
