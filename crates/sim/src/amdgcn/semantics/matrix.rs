//! The shapes of WMMA and MFMA, and their fragment layouts: where each matrix element lives in the registers of
//! a wave.
//!
//! The layouts are those that AMD's matrix instruction calculator prints.

use crate::float::Format;

/// The type of a matrix's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementType {
    Float(Format),
    /// An f32 of which only ten bits of the fraction count.
    Xf32,
    /// A float of at most eight bits, whose format may differ between A and B.
    Float8,
    /// An integer of this many bits.
    Integer(u32),
}

impl ElementType {
    pub fn bits(self) -> u32 {
        match self {
            ElementType::Float(format) => format.bits(),
            ElementType::Xf32 => 32,
            ElementType::Float8 => 8,
            ElementType::Integer(bits) => bits,
        }
    }

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "f16" => ElementType::Float(Format::F16),
            "bf16" => ElementType::Float(Format::Bf16),
            "f32" => ElementType::Float(Format::F32),
            "xf32" => ElementType::Xf32,
            "f64" => ElementType::Float(Format::F64),
            "fp8" | "bf8" | "f8f6f4" => ElementType::Float8,
            "i32" => ElementType::Integer(32),
            "i8" | "iu8" => ElementType::Integer(8),
            "iu4" => ElementType::Integer(4),
            _ => return None,
        })
    }
}

/// How a family spreads matrices over lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// CDNA's MFMA.
    Mfma,
    /// gfx11's WMMA, in which every group of 16 lanes holds its own copy of A and B.
    Replicated,
    /// gfx12's WMMA.
    Split,
}

/// `D = A × B + C`, for an m×k matrix A and a k×m matrix B. An MFMA may do several such products at once, which
/// AMD's manuals call `blocks`.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub m: usize,
    pub k: usize,
    pub blocks: usize,
    pub input: ElementType,
    pub output: ElementType,
    pub layout: Layout,
    lanes: usize,
}

/// A lane, and a bit offset into that lane's registers.
pub type Slot = (usize, usize);

impl Shape {
    /// The shape in a mnemonic such as `v_mfma_f32_4x4x4_16b_f16`.
    pub fn named(mnemonic: &str, layout: Layout, lanes: usize) -> Option<Self> {
        let (output, rest) =
            mnemonic.strip_prefix("v_")?.split_once('_')?.1.trim_start_matches("scale_").split_once('_')?;
        let sizes = rest.find(|c: char| !c.is_ascii_digit() && c != 'x')?;
        let mut dimensions = rest[..sizes].split('x').map(str::parse::<usize>);
        let m = dimensions.next()?.ok()?;
        let k = dimensions.nth(1)?.ok()?;
        let input = ElementType::named(rest.rsplit('_').next()?)?;
        let output = ElementType::named(output)?;
        // An MFMA whose k is too small to fill the wave with one A takes several instead.
        let named_blocks = rest.split('_').find_map(|part| part.strip_suffix('b')?.parse().ok());
        let blocks = named_blocks.unwrap_or(1);
        Some(Self { m, k, blocks, input, output, layout, lanes })
    }

    /// Where element `step` of row `line` of A lives, and equally that of column `line` of B.
    ///
    /// The lines have `length` elements of `bits` bits. Those of a sparse A are half as long as k.
    pub fn factor_slot(&self, block: usize, line: usize, step: usize, length: usize, bits: u32) -> Slot {
        let lines = self.m * self.blocks;
        let bits = bits as usize;
        let groups = self.lanes / lines;
        let (group, index) = match (self.layout, length / groups) {
            (Layout::Replicated, _) => (0, step),
            // Eight registers hold two runs of elements, one from each half of the line.
            (Layout::Mfma, per_lane) if per_lane * bits == 256 => {
                let run = per_lane / 2;
                (step / run % groups, step / run / groups * run + step % run)
            }
            (Layout::Mfma, per_lane) => (step / per_lane, step % per_lane),
            (Layout::Split, per_lane) => {
                let per_lane = per_lane.max(32 / bits);
                // Where four groups of lanes share a line, its first half is in the first and the third.
                let order: &[usize] = if length / per_lane == 4 { &[0, 2, 1, 3] } else { &[0, 1] };
                (order[step / per_lane], step % per_lane)
            }
        };
        (group * lines + block * self.m + line, index * bits)
    }

    /// Where an element of C and D lives.
    pub fn output_slot(&self, block: usize, row: usize, column: usize) -> Slot {
        let groups = self.lanes / self.m;
        let bits = self.output.bits() as usize;
        let (group, index) = match self.layout {
            Layout::Replicated => return (row % groups * self.m + column, row / groups * 32),
            Layout::Split if groups == 2 => (row / 8, row % 8),
            Layout::Split => (row / 8 + (row / 4 % 2) * 2, row % 4),
            Layout::Mfma if bits == 64 && self.blocks > 1 => (row * self.blocks + block, 0),
            Layout::Mfma if bits == 64 => (row % groups, row / groups),
            Layout::Mfma => {
                let quad = (block * self.m + row) / 4;
                (quad % groups, quad / groups * 4 + row % 4)
            }
        };
        (group * self.m + column, index * bits)
    }
}

/// The value of a scale, which is a float that has nothing but eight bits of exponent: E8M0.
pub fn power_of_two(scale: u8) -> f64 {
    if scale == u8::MAX { f64::NAN } else { libm::scalbn(1.0, i32::from(scale) - 127) }
}
