//! The bit layouts of image instructions: MIMG, and on gfx12 VIMAGE and VSAMPLE.
//!
//! From gfx10 on, the registers of an address need not be consecutive. AMD calls that NSA, a non-sequential address.

use crate::field::{ABSENT, Field, Header, Words, bit, bits, header};
use crate::inst::Inst;
use crate::opcode::Flags;
use crate::processor::Generation;
use crate::target::Target;

/// The layout of image instructions in one generation.
pub(crate) struct Image {
    pub header: Header,
    /// The length without a scattered address. With one it is three words.
    pub words: u8,
    pub data: Field,
    /// The registers of a scattered address, the last of which starts a run with all the rest. Otherwise the first does.
    pub address: &'static [Field],
    /// Set when the address is scattered. On gfx12 it always is.
    pub is_scattered: Field,
    pub descriptor: Field,
    pub sampler: Field,
    /// How many low bits the fields of those two leave out.
    pub scalar_shift: u8,
    pub dmask: Field,
    pub dim: Field,
    /// What gfx9 has in place of `dim`.
    pub is_layered: Field,
    pub unnormalised: Field,
    pub d16: Field,
    /// Where each bit of [`Cache`](crate::Cache) goes.
    pub cache: [Field; 5],
}

const MIMG9: Image = Image {
    header: header(0b11_1100, 6, bits(24, 18)),
    words: 2,
    data: bits(47, 40),
    address: &[bits(39, 32)],
    is_scattered: ABSENT,
    descriptor: bits(52, 48),
    sampler: bits(57, 53),
    scalar_shift: 2,
    dmask: bits(11, 8),
    dim: ABSENT,
    is_layered: bit(14),
    unnormalised: bit(12),
    d16: bit(63),
    cache: [bit(13), bit(25), ABSENT, ABSENT, ABSENT],
};
const MIMG10: Image = Image {
    address: &[bits(39, 32), bits(71, 64), bits(79, 72), bits(87, 80), bits(95, 88)],
    is_scattered: bit(1),
    dim: bits(5, 3),
    is_layered: ABSENT,
    cache: [bit(13), bit(25), bit(7), ABSENT, ABSENT],
    ..MIMG9
};
const MIMG11: Image = Image {
    header: header(0b11_1100, 6, bits(25, 18)),
    is_scattered: bit(0),
    sampler: bits(62, 58),
    dim: bits(4, 2),
    unnormalised: bit(7),
    d16: bit(17),
    cache: [bit(14), bit(12), bit(13), ABSENT, ABSENT],
    ..MIMG10
};
const VIMAGE: Image = Image {
    header: header(0b11_0100, 6, bits(21, 14)),
    words: 3,
    data: bits(39, 32),
    address: &[bits(71, 64), bits(79, 72), bits(87, 80), bits(95, 88), bits(63, 56)],
    is_scattered: ABSENT,
    descriptor: bits(49, 41),
    sampler: ABSENT,
    scalar_shift: 0,
    dmask: bits(25, 22),
    dim: bits(2, 0),
    is_layered: ABSENT,
    unnormalised: ABSENT,
    d16: bit(5),
    cache: [bit(52), bit(53), bit(54), bit(50), bit(51)],
};
const VSAMPLE: Image = Image {
    header: header(0b11_1001, 6, bits(21, 14)),
    address: &[bits(71, 64), bits(79, 72), bits(87, 80), bits(95, 88)],
    sampler: bits(63, 55),
    unnormalised: bit(13),
    ..VIMAGE
};

/// The layout on `target` of an instruction that has a sampler, or of one that has none.
pub(crate) fn of(has_sampler: bool, target: Target) -> &'static Image {
    match target.generation() {
        Generation::Gfx9 => &MIMG9,
        Generation::Gfx10 => &MIMG10,
        Generation::Gfx11 => &MIMG11,
        Generation::Gfx12 if has_sampler => &VSAMPLE,
        Generation::Gfx12 => &VIMAGE,
    }
}

impl Image {
    /// Whether even consecutive registers of an address take a field each.
    pub fn always_scatters(&self) -> bool {
        self.words == 3
    }

    /// Whether the first `len` of `words` have a bit in no field, such as `tfe`, `a16` or `r128`.
    pub fn has_stray_bits(&self, mut words: Words, len: usize) -> bool {
        self.header.clear(&mut words);
        let operands = [self.data, self.is_scattered, self.descriptor, self.sampler];
        let control = [self.dmask, self.dim, self.is_layered, self.unnormalised, self.d16];
        for field in operands.iter().chain(&control).chain(&self.cache).chain(self.address) {
            field.clear(&mut words);
        }
        words[..len].iter().any(|&word| word != 0)
    }
}

impl Inst {
    /// The layout of this image instruction.
    pub(crate) fn image_layout(&self, target: Target) -> &'static Image {
        of(self.opcode.info().is(Flags::SAMPLER), target)
    }

    /// Whether the registers of this image instruction's address take a field each.
    pub(crate) fn scatters_address(&self, target: Target) -> bool {
        self.image_layout(target).always_scatters() || self.srcs[Inst::IMAGE_ADDRESS[1]].reg().is_some()
    }
}
