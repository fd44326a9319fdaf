//! The bit layouts of the amdgcn formats: where each keeps its fields, in each generation. The encoder and the decoder
//! both work from these tables, which follow the "Microcode Formats" chapter of AMD's ISA manuals.

pub(crate) mod image;

use crate::field::{ABSENT, Field, Header, Words, bit, bits, header};
use crate::inst::Encoding;
use crate::opcode::{Flags, Format, Info, Opcode};
use crate::operand::OperandType;
use crate::processor::{Features, Generation};
use crate::register::Reg;
use crate::target::Target;

/// Values of a source field that are not registers or inline constants.
pub(crate) mod code {
    pub const DPP8: u32 = 233;
    pub const DPP8_FETCH_INACTIVE: u32 = 234;
    pub const SDWA: u32 = 249;
    pub const DPP: u32 = 250;
    pub const LITERAL: u32 = 255;
    pub const FIRST_VGPR: u32 = 256;
    /// In a 32-bit encoding with true 16-bit operands, the bit of a VGPR's number that picks its high half.
    pub const HIGH_HALF: u32 = 128;
}

/// Turns a scalar register's neutral number into the target's, or back: gfx11 exchanged M0 and NULL.
pub(crate) fn scalar_code(number: u32, target: Target) -> u32 {
    // The two differ only in their lowest bit.
    let is_exchanged = number | 1 == Reg::NULL.index.into() && target.generation() >= Generation::Gfx11;
    number ^ u32::from(is_exchanged)
}

/// Where an encoding keeps a source that is a lane mask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Masks {
    /// Nowhere: it is VCC, as in the 32-bit vector encodings.
    Implied,
    /// In a source field, like any other source.
    InField,
}

/// Where the sources of an opcode go.
#[derive(Clone, Copy)]
pub(crate) struct SourcePlaces {
    /// For each choice of [`Masks`], the source that each source field holds.
    fields: [[Option<u8>; 5]; 2],
    /// The source that has no field, but always takes the literal's place.
    pub literal: Option<u8>,
}

/// The places of each opcode's sources, worked out from its signature at compile time.
static SOURCE_PLACES: [SourcePlaces; Opcode::ALL.len()] = {
    let mut table = [SourcePlaces::NOWHERE; _];
    let mut at = 0;
    while at < table.len() {
        table[at] = SourcePlaces::from_signature(Opcode::ALL[at].info());
        at += 1;
    }
    table
};

impl SourcePlaces {
    const NOWHERE: Self = Self { fields: [[None; _]; _], literal: None };

    const fn from_signature(info: &Info) -> Self {
        use OperandType::*;
        let mut places = Self::NOWHERE;
        let mut source = 0;
        while (source as usize) < info.srcs.len() {
            match (info.srcs[source as usize], info.tied) {
                (Scc | Vcc | Exec | M0 | Simm16 | Uimm16, _) => {}
                (Literal16 | Literal32, _) => places.literal = Some(source),
                (Mask, _) => places.take_next_field(Masks::InField, source),
                (_, Some(tied)) if tied == source => {}
                _ => {
                    places.take_next_field(Masks::Implied, source);
                    places.take_next_field(Masks::InField, source);
                }
            }
            source += 1;
        }
        places
    }

    const fn take_next_field(&mut self, masks: Masks, source: u8) {
        let fields = &mut self.fields[masks as usize];
        let mut next = 0;
        while fields[next].is_some() {
            next += 1;
        }
        fields[next] = Some(source);
    }

    pub fn of(info: &Info) -> &'static Self {
        &SOURCE_PLACES[info.opcode as usize]
    }

    /// The source that the source field with this index holds.
    pub fn in_field(&self, field: usize, masks: Masks) -> Option<usize> {
        self.fields[masks as usize].get(field)?.map(usize::from)
    }
}

/// The sources that take up a source field, in the order of those fields.
pub(crate) fn field_sources(info: &Info, masks: Masks) -> impl Iterator<Item = usize> {
    let places = SourcePlaces::of(info);
    (0..).map_while(move |field| places.in_field(field, masks))
}

/// A bit for each source of a VOP3P instruction that `op_sel` and its kin apply to. The rest of `op_sel_hi` is
/// always ones.
pub(crate) fn packed_sources(info: &Info) -> u8 {
    if info.srcs.len() == 1 { 0 } else { (1 << info.srcs.len().min(3)) - 1 }
}

/// SOP1, SOP2, SOPC, SOPK and SOPP.
pub(crate) mod scalar {
    use super::*;
    pub const SOP1: Header = header(0b1_0111_1101, 9, bits(15, 8));
    pub const SOPC: Header = header(0b1_0111_1110, 9, bits(22, 16));
    pub const SOPP: Header = header(0b1_0111_1111, 9, bits(22, 16));
    pub const SOPK: Header = header(0b1011, 4, bits(27, 23));
    pub const SOP2: Header = header(0b10, 2, bits(29, 23));
    pub const DST: Field = bits(22, 16);
    pub const SRC: [Field; 2] = [bits(7, 0), bits(15, 8)];
    pub const IMM: Field = bits(15, 0);

    /// The formats, those with longer headers first.
    pub const FORMATS: [(Format, Header); 5] = [
        (Format::Sop1, SOP1),
        (Format::Sopc, SOPC),
        (Format::Sopp, SOPP),
        (Format::Sopk, SOPK),
        (Format::Sop2, SOP2),
    ];

    /// The fields that hold register or constant sources, in order, and the one that holds `imm`.
    pub fn fields(info: &Info) -> (&'static [Field], Field) {
        match info.format {
            Format::Sopk => (&[DST], IMM),
            Format::Sopp => (&[], IMM),
            Format::Sop1 => (&SRC, SRC[0]),
            _ => (&SRC, SRC[1]),
        }
    }
}

/// VOP1, VOP2 and VOPC.
pub(crate) mod short {
    use super::*;
    pub const VOP1: Header = header(0b011_1111, 7, bits(16, 9));
    pub const VOPC: Header = header(0b011_1110, 7, bits(24, 17));
    pub const VOP2: Header = header(0, 1, bits(30, 25));
    pub const DST: Field = bits(24, 17);
    pub const SRC: [Field; 2] = [bits(8, 0), bits(16, 9)];
}

/// VOP3 and VOP3P.
pub(crate) mod long {
    use super::*;
    pub const DST: Field = bits(7, 0);
    pub const MASK_DST: Field = bits(14, 8);
    pub const ABS: Field = bits(10, 8);
    pub const OP_SEL: Field = bits(14, 11);
    pub const CLAMP: Field = bit(15);
    pub const SRC: [Field; 3] = [bits(40, 32), bits(49, 41), bits(58, 50)];
    pub const OMOD: Field = bits(60, 59);
    pub const NEG: Field = bits(63, 61);

    pub const NEG_HI: Field = bits(10, 8);
    pub const PACKED_OP_SEL: Field = bits(13, 11);
    pub const OP_SEL_HI: Field = bits(60, 59);
    pub const OP_SEL_HI_2: Field = bit(14);

    pub const CBSZ_ABID: Field = bits(14, 8);
    pub const BLGP: Field = bits(63, 61);
    /// Which of an MFMA's sources are AGPRs. The last bit speaks for the result as well.
    pub const IS_AGPR: [Field; 3] = [bit(59), bit(60), bit(15)];

    /// The number of `v_mfma_ld_scale_b32`. It is no instruction of its own, but the first half of a scaled MFMA.
    pub const SCALE_PREFIX: u16 = 0x2c;
    /// Set in the second half.
    pub const IS_SCALED: Field = bit(11);

    pub fn header_of(format: Format, generation: Generation) -> Header {
        match (format, generation) {
            (Format::Packed, Generation::Gfx9) => header(0b1_1010_0111, 9, bits(22, 16)),
            (Format::Packed, _) => header(0b1_1001_1000, 9, bits(22, 16)),
            (_, Generation::Gfx9) => header(0b11_0100, 6, bits(25, 16)),
            _ => header(0b11_0101, 6, bits(25, 16)),
        }
    }
}

/// The word that SDWA adds to a 32-bit encoding.
pub(crate) mod sdwa {
    use super::*;
    pub const SRC0: Field = bits(39, 32);
    pub const DST_SEL: Field = bits(42, 40);
    pub const UNUSED: Field = bits(44, 43);
    pub const CLAMP: Field = bit(45);
    pub const OMOD: Field = bits(47, 46);
    pub const MASK_DST: Field = bits(46, 40);
    pub const HAS_MASK_DST: Field = bit(47);
    pub const SEL: [Field; 2] = [bits(50, 48), bits(58, 56)];
    pub const SEXT: [Field; 2] = [bit(51), bit(59)];
    pub const NEG: [Field; 2] = [bit(52), bit(60)];
    pub const ABS: [Field; 2] = [bit(53), bit(61)];
    pub const IS_SCALAR: [Field; 2] = [bit(55), bit(63)];
}

/// The DPP word, as if it came first.
pub(crate) mod dpp {
    use super::*;
    pub const SRC0: Field = bits(7, 0);
    pub const CONTROL: Field = bits(16, 8);
    pub const FETCH_INACTIVE: Field = bit(18);
    pub const BOUND_CTRL: Field = bit(19);
    pub const NEG: [Field; 2] = [bit(20), bit(22)];
    pub const ABS: [Field; 2] = [bit(21), bit(23)];
    pub const BANK_MASK: Field = bits(27, 24);
    pub const ROW_MASK: Field = bits(31, 28);
    pub const EIGHT_LANES: Field = bits(31, 8);
}

/// VOPD. Each array has the first half's field and then the second's.
pub(crate) mod dual {
    use super::*;
    pub const HEADER: Header = header(0b11_0010, 6, ABSENT);
    pub const OPCODE: [Field; 2] = [bits(25, 22), bits(21, 17)];
    pub const SRC: [[Field; 2]; 2] = [[bits(8, 0), bits(16, 9)], [bits(40, 32), bits(48, 41)]];
    /// The second result lacks its lowest bit, which is the opposite of the first's.
    pub const DST: [Field; 2] = [bits(63, 56), bits(55, 49)];

    /// The operations that can be half of a pair. Numbers from 16 up fit only in the second half.
    pub const OPCODES: [(Opcode, u32); 16] = [
        (Opcode::VFmacF32, 0),
        (Opcode::VFmaakF32, 1),
        (Opcode::VFmamkF32, 2),
        (Opcode::VMulF32, 3),
        (Opcode::VAddF32, 4),
        (Opcode::VSubF32, 5),
        (Opcode::VSubrevF32, 6),
        (Opcode::VMulDx9ZeroF32, 7),
        (Opcode::VMovB32, 8),
        (Opcode::VCndmaskB32, 9),
        (Opcode::VMaxF32, 10),
        (Opcode::VMinF32, 11),
        (Opcode::VDot2accF32F16, 12),
        (Opcode::VAddNcU32, 16),
        (Opcode::VLshlrevB32, 17),
        (Opcode::VAndB32, 18),
    ];

    /// The same numbers, by opcode.
    static NUMBERS: [Option<u8>; Opcode::ALL.len()] = {
        let mut table = [None; _];
        let mut at = 0;
        while at < OPCODES.len() {
            let (opcode, number) = OPCODES[at];
            table[opcode as usize] = Some(number as u8);
            at += 1;
        }
        table
    };

    pub fn number(opcode: Opcode) -> Option<u8> {
        NUMBERS[opcode as usize]
    }
}

impl Opcode {
    /// Whether it can be this half of a VOPD pair: [`Encoding::DualX`] or [`Encoding::DualY`].
    #[inline]
    pub fn fits_dual(self, half: Encoding) -> bool {
        dual::number(self).is_some_and(|number| number < 16 || half == Encoding::DualY)
    }
}

/// The layout of a memory format in one generation.
#[derive(Clone, Copy)]
pub(crate) struct Memory {
    pub header: Header,
    pub words: u8,
    pub result: Field,
    /// In the order of [`Inst::srcs`](crate::Inst::srcs).
    pub srcs: [Field; 4],
    /// How many low bits the field of a scalar base or descriptor leaves out.
    pub base_shift: u8,
    /// What the field of a scalar source holds when there is none.
    pub no_scalar: u32,
    pub offset: Field,
    /// Where each bit of [`Cache`](crate::Cache) goes.
    pub cache: [Field; 5],
    /// Set when the data is in AGPRs.
    pub is_agpr: Field,
    /// Set when a scratch access has a VGPR address, or a buffer access a VGPR offset.
    pub has_address: Field,
    pub has_index: Field,
    /// Set in every instruction that has operands.
    pub always: Field,
    /// Set when a load goes to LDS.
    pub to_lds: Field,
}

impl Memory {
    /// Whether `words` has a bit in no field, such as `gds` or `tfe`.
    pub fn has_stray_bits(&self, mut words: Words) -> bool {
        self.header.clear(&mut words);
        let flags = [self.is_agpr, self.has_address, self.has_index, self.always, self.to_lds];
        for field in [self.result, self.offset].into_iter().chain(self.srcs).chain(self.cache).chain(flags) {
            field.clear(&mut words);
        }
        words[..self.words.into()].iter().any(|&word| word != 0)
    }
}

/// On gfx9, set when a scalar load's offset field holds a number rather than an SGPR.
pub(crate) const SMEM_HAS_OFFSET: Field = bit(17);
/// On gfx9, set when a scalar load has an SGPR besides that number.
pub(crate) const SMEM_HAS_SGPR: Field = bit(14);
/// On gfx10, the SGPR base of a scratch access that has no VGPR address either.
pub(crate) const SCRATCH_NO_BASE: u32 = 0x7f;

const SMEM9: Memory = Memory {
    header: header(0b11_0000, 6, bits(25, 18)),
    words: 2,
    result: bits(12, 6),
    srcs: [bits(5, 0), bits(63, 57), ABSENT, ABSENT],
    base_shift: 1,
    no_scalar: 0,
    offset: bits(52, 32),
    cache: [bit(16), ABSENT, ABSENT, ABSENT, ABSENT],
    is_agpr: ABSENT,
    has_address: ABSENT,
    has_index: ABSENT,
    always: ABSENT,
    to_lds: ABSENT,
};
const SMEM10: Memory = Memory {
    header: header(0b11_1101, 6, bits(25, 18)),
    no_scalar: 0x7d,
    cache: [bit(16), ABSENT, bit(14), ABSENT, ABSENT],
    ..SMEM9
};
const SMEM11: Memory =
    Memory { no_scalar: 0x7c, cache: [bit(14), ABSENT, bit(13), ABSENT, ABSENT], ..SMEM10 };
const SMEM12: Memory = Memory {
    header: header(0b11_1101, 6, bits(18, 13)),
    offset: bits(55, 32),
    cache: [bit(23), bit(24), ABSENT, bit(21), bit(22)],
    ..SMEM11
};

const DS9: Memory = Memory {
    header: header(0b11_0110, 6, bits(24, 17)),
    result: bits(63, 56),
    srcs: [bits(39, 32), bits(47, 40), bits(55, 48), ABSENT],
    offset: bits(15, 0),
    cache: [ABSENT; 5],
    is_agpr: bit(25),
    ..SMEM9
};
const DS10: Memory = Memory { header: header(0b11_0110, 6, bits(25, 18)), is_agpr: ABSENT, ..DS9 };

const FLAT9: Memory = Memory {
    header: header(0b11_0111, 6, bits(24, 18)),
    srcs: [bits(39, 32), bits(47, 40), bits(54, 48), ABSENT],
    base_shift: 0,
    no_scalar: 0x7f,
    offset: bits(12, 0),
    cache: [bit(16), bit(17), ABSENT, ABSENT, bit(25)],
    is_agpr: bit(55),
    has_address: bit(13),
    to_lds: bit(13),
    ..DS9
};
const FLAT10: Memory = Memory {
    no_scalar: 0x7d,
    offset: bits(11, 0),
    cache: [bit(16), bit(17), bit(12), ABSENT, ABSENT],
    is_agpr: ABSENT,
    has_address: ABSENT,
    ..FLAT9
};
const FLAT11: Memory = Memory {
    no_scalar: 0x7c,
    offset: bits(12, 0),
    cache: [bit(14), bit(15), bit(13), ABSENT, ABSENT],
    has_address: bit(55),
    to_lds: ABSENT,
    ..FLAT10
};
const FLAT12: Memory = Memory {
    header: header(0b11_1011, 6, bits(21, 14)),
    words: 3,
    result: bits(39, 32),
    srcs: [bits(71, 64), bits(62, 55), bits(6, 0), ABSENT],
    offset: bits(95, 72),
    cache: [bit(52), bit(53), bit(54), bit(50), bit(51)],
    has_address: bit(49),
    ..FLAT11
};

const BUFFER9: Memory = Memory {
    header: header(0b11_1000, 6, bits(24, 18)),
    result: bits(47, 40),
    srcs: [bits(39, 32), bits(47, 40), bits(52, 48), bits(63, 56)],
    base_shift: 2,
    offset: bits(11, 0),
    cache: [bit(14), bit(17), ABSENT, ABSENT, bit(15)],
    has_address: bit(12),
    has_index: bit(13),
    to_lds: bit(16),
    ..FLAT9
};
const BUFFER10: Memory = Memory {
    header: header(0b11_1000, 6, bits(25, 18)),
    cache: [bit(14), bit(54), bit(15), ABSENT, ABSENT],
    is_agpr: ABSENT,
    ..BUFFER9
};
const BUFFER11: Memory = Memory {
    cache: [bit(14), bit(12), bit(13), ABSENT, ABSENT],
    has_address: bit(54),
    has_index: bit(55),
    to_lds: ABSENT,
    ..BUFFER10
};
const BUFFER12: Memory = Memory {
    header: header(0b11_0001, 6, bits(21, 14)),
    srcs: [bits(71, 64), bits(39, 32), bits(49, 41), bits(6, 0)],
    has_address: bit(62),
    has_index: bit(63),
    always: bit(55),
    ..FLAT12
};

/// Flat, scratch and global instructions differ in one field.
const fn segment(segment: u32) -> [Memory; 4] {
    [
        Memory {
            header: FLAT9.header.and(bits(15, 14), segment),
            no_scalar: if segment == 0 { 0 } else { 0x7f },
            ..FLAT9
        },
        Memory { header: FLAT10.header.and(bits(15, 14), segment), ..FLAT10 },
        Memory { header: FLAT11.header.and(bits(17, 16), segment), ..FLAT11 },
        Memory { header: FLAT12.header.and(bits(25, 24), segment), ..FLAT12 },
    ]
}

/// Each memory format, with its layout in each generation.
pub(crate) static MEMORY: [(Format, [Memory; 4]); 6] = [
    (Format::Smem, [SMEM9, SMEM10, SMEM11, SMEM12]),
    (Format::Ds, [DS9, DS10, DS10, DS10]),
    (Format::Flat, segment(0)),
    (Format::Scratch, segment(1)),
    (Format::Global, segment(2)),
    (Format::Buffer, [BUFFER9, BUFFER10, BUFFER11, BUFFER12]),
];

/// The layout of `format`, which must be one of those.
pub(crate) fn memory(format: Format, target: Target) -> &'static Memory {
    &MEMORY[format as usize - Format::Smem as usize].1[target.generation() as usize]
}

/// Whether the two data sources of an LDS instruction are encoded in reverse, as `ds_cmpst` had them.
pub(crate) fn reverses_data(opcode: Opcode, target: Target) -> bool {
    opcode.info().is(Flags::COMPARE_STORE) && target.generation() < Generation::Gfx11
}

/// Whether a scratch instruction says in a bit of its own that it has a VGPR address.
pub(crate) fn flags_scratch_address(target: Target) -> bool {
    target.supports(Features::SCRATCH_BOTH_BASES)
}
