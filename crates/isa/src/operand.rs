//! Operands, and the types that an opcode's signature gives them.
//!
//! A constant source is either an *inline constant*, one of a few values that the source field itself can name, or a
//! *literal*: an extra 32-bit word after the instruction.

use crate::processor::Generation;
use crate::register::{File, Reg};
use crate::target::Target;

/// A result or a source of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// No operand: a slot past the signature's end, an address part that is `off`, a result not asked for.
    #[default]
    None,
    /// Registers.
    Reg(Reg),
    /// The bits that the instruction sees, zero-extended from the operand's [width](OperandType::constant_bits).
    Const(u64),
}

impl Operand {
    /// The registers, if it names any.
    #[inline]
    pub fn reg(self) -> Option<Reg> {
        match self {
            Operand::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    /// Whether it names registers of `file`.
    #[inline]
    pub fn is_in(self, file: File) -> bool {
        matches!(self, Operand::Reg(reg) if reg.file == file)
    }

    /// Whether it names any of the registers of `other`.
    #[inline]
    pub fn overlaps(self, other: Reg) -> bool {
        matches!(self, Operand::Reg(reg) if reg.overlaps(other))
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Operand::Reg(reg)
    }
}

/// What a signature says about one operand.
///
/// Unless the type names a file, the instruction's format does: scalar instructions work on SGPRs, and vector
/// instructions write VGPRs and read anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandType {
    /// A slot that this opcode leaves empty.
    Off,
    /// A 16-bit integer.
    B16,
    /// 32 bits.
    B32,
    /// 64 bits. A literal is zero-extended.
    B64,
    /// A signed 64-bit integer. A literal is sign-extended.
    I64,
    /// Three registers.
    B96,
    /// Four registers.
    B128,
    /// Six registers.
    B192,
    /// Eight registers.
    B256,
    /// Sixteen registers.
    B512,
    /// Thirty-two registers.
    B1024,
    /// A half-precision float.
    F16,
    /// A bfloat16.
    Bf16,
    /// A single-precision float.
    F32,
    /// A double-precision float. A literal gives its high half.
    F64,
    /// Two 16-bit integers.
    PkB16,
    /// Two half-precision floats.
    PkF16,
    /// The same, but from gfx11 on an inline constant fills both halves.
    SplatF16,
    /// Two bfloat16s.
    PkBf16,
    /// Two single-precision floats. An inline constant gives both.
    PkF32,
    /// An f32, or with its bit of `op_sel_hi` an f16. See [`Inst::src_type`](crate::Inst::src_type).
    Mix,
    /// An MFMA accumulator of 4 floats. A constant fills every element, here and in those that follow.
    F32x4,
    /// An MFMA accumulator of 16 floats.
    F32x16,
    /// An MFMA accumulator of 32 floats.
    F32x32,
    /// An MFMA accumulator of 4 integers.
    B32x4,
    /// An MFMA accumulator of 16 integers.
    B32x16,
    /// An MFMA accumulator of 32 integers.
    B32x32,
    /// An MFMA accumulator of 4 doubles.
    F64x4,
    /// An MFMA factor of thirty-two 8-, 6- or 4-bit floats. See [`with_format`](Self::with_format).
    F8F6F4,
    /// A WMMA accumulator of floats.
    WmmaF32,
    /// A WMMA accumulator of integers.
    WmmaB32,
    /// A WMMA accumulator of half-precision floats.
    WmmaF16,
    /// A WMMA accumulator of bfloat16s.
    WmmaBf16,
    /// A WMMA factor of thirty-two 16-bit columns.
    WmmaIn32,
    /// A WMMA factor of sixteen 16-bit columns, or as many bits in narrower ones.
    WmmaIn16,
    /// A WMMA factor of sixteen 8-bit columns, or twice as many of half the size.
    WmmaIn8,
    /// A WMMA factor of sixteen 4-bit columns.
    WmmaIn4,
    /// What a transposing load returns: 64 bits in wave32, half that in wave64.
    Transposed64,
    /// What a transposing load returns: 128 bits in wave32, half that in wave64.
    Transposed128,
    /// A lane mask in SGPRs. The 32-bit encodings can name only VCC.
    Mask,
    /// 32 bits of a vector instruction that are never in a VGPR.
    Sgpr,
    /// 32 bits that are always in a VGPR.
    Vgpr,
    /// 32 bits that are always in an AGPR.
    Agpr,
    /// The VGPRs of an address: two for a whole pointer or for a buffer's index and offset, else one or none.
    Address,
    /// The SGPRs of an address: two for global memory and one for scratch, or none.
    Base,
    /// The channels that an image instruction moves, in as many registers as its [`ImageControl`](crate::ImageControl) says.
    Texel,
    /// A run of consecutive VGPRs in the address of an image instruction, or none.
    Coordinates,
    /// The VGPRs among which relative addressing picks one.
    Indexed,
    /// A 16-bit constant that always takes a literal's place.
    Literal16,
    /// A 32-bit constant that always takes a literal's place.
    Literal32,
    /// A 32-bit constant that is the sign extension of 16 bits.
    Simm16,
    /// A 32-bit constant that is the zero extension of 16 bits.
    Uimm16,
    /// Always SCC.
    Scc,
    /// Always VCC.
    Vcc,
    /// Always EXEC.
    Exec,
    /// Always M0.
    M0,
}

use OperandType::*;

/// The values of a source field that are inline constants.
pub(crate) mod inline {
    /// The integers from 0 to 64 count up from here.
    pub const ZERO: u32 = 128;
    /// The integers from -1 to -16 follow this one.
    pub const SIXTY_FOUR: u32 = 192;
    pub const MINUS_ONE: u32 = 193;
    pub const MINUS_SIXTEEN: u32 = 208;
    /// The nine floats, from 0.5 to 1/(2π).
    pub const FIRST_FLOAT: u32 = 240;
    pub const LAST_FLOAT: u32 = 248;
}

impl OperandType {
    /// How many registers it takes. For a type [of varying width](Self::varies) that is the most it can take.
    #[inline]
    pub fn words(self, target: Target) -> u8 {
        // With twice the lanes, a matrix takes half as many registers.
        let spread = |wave32: u8| wave32.div_ceil(target.mask_words());
        // gfx11 repeats a factor in each group of 16 lanes, and gives every result a whole register.
        let repeats = || target.generation() == Generation::Gfx11;
        let factor = |words: u8| if repeats() { words } else { spread(words / 2) };
        match self {
            Off => 0,
            B64 | I64 | F64 | PkF32 | Address | Base => 2,
            B96 => 3,
            B128 | F32x4 | B32x4 | Texel => 4,
            B192 => 6,
            B256 | F64x4 | F8F6F4 => 8,
            Coordinates => 9,
            Indexed => 1,
            B512 | F32x16 | B32x16 => 16,
            B1024 | F32x32 | B32x32 => 32,
            Mask | Vcc | Exec => target.mask_words(),
            WmmaF32 | WmmaB32 => spread(8),
            WmmaF16 | WmmaBf16 => spread(if repeats() { 8 } else { 4 }),
            WmmaIn32 => factor(16),
            WmmaIn16 => factor(8),
            WmmaIn8 => factor(4),
            WmmaIn4 => factor(2),
            Transposed64 => spread(2),
            Transposed128 => spread(4),
            _ => 1,
        }
    }

    /// Whether its width depends on the rest of the instruction.
    #[inline]
    pub fn varies(self) -> bool {
        matches!(self, Address | Base | F8F6F4 | Texel | Coordinates | Indexed)
    }

    /// What an `F8F6F4` factor is in this format: 0 and 1 have eight bits, 2 and 3 six, and 4 has four.
    pub fn with_format(format: u16) -> Self {
        match format {
            0 | 1 => B256,
            2 | 3 => B192,
            _ => B128,
        }
    }

    /// Whether an inline constant is repeated in the high half.
    #[inline]
    pub(crate) fn repeats_constants(self, target: Target) -> bool {
        self == SplatF16 && target.generation() >= Generation::Gfx11
    }

    /// The width of a constant in this place.
    #[inline]
    pub fn constant_bits(self, target: Target) -> u32 {
        match self {
            B16 | F16 | Bf16 | WmmaF16 | WmmaBf16 | Literal16 => 16,
            B64 | I64 | F64 | F64x4 => 64,
            Mask => target.wave_size(),
            _ => 32,
        }
    }

    /// Whether it holds floats, so that `neg` and `abs` apply to it.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, F16 | Bf16 | F32 | F64 | PkF16 | SplatF16 | PkBf16 | PkF32 | Mix)
    }

    /// Whether it is half a register.
    #[inline]
    pub const fn is_16_bit(self) -> bool {
        matches!(self, B16 | F16 | Bf16)
    }

    /// The register that it always is, if there is one.
    #[inline]
    pub fn fixed(self, target: Target) -> Option<Reg> {
        match self {
            Scc => Some(Reg::SCC),
            Vcc => Some(target.vcc()),
            Exec => Some(target.exec()),
            M0 => Some(Reg::M0),
            _ => None,
        }
    }

    /// What the float inline constants 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2π) look like to this type.
    fn inline_floats(self, target: Target) -> &'static [u64] {
        const HALF: [u64; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
        const BFLOAT: [u64; 9] = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
        #[rustfmt::skip]
        const SINGLE: [u64; 9] = [
            0x3f00_0000, 0xbf00_0000, 0x3f80_0000, 0xbf80_0000, 0x4000_0000, 0xc000_0000, 0x4080_0000,
            0xc080_0000, 0x3e22_f983,
        ];
        #[rustfmt::skip]
        const DOUBLE: [u64; 9] = [
            0x3fe0 << 48, 0xbfe0 << 48, 0x3ff0 << 48, 0xbff0 << 48, 0x4000 << 48, 0xc000 << 48, 0x4010 << 48,
            0xc010 << 48, 0x3fc4_5f30_6dc9_c882,
        ];
        match self {
            B16 => &[],
            F16 | PkF16 | SplatF16 | WmmaF16 => &HALF,
            Bf16 | PkBf16 | WmmaBf16 => &BFLOAT,
            _ if self.constant_bits(target) == 64 => &DOUBLE,
            _ => &SINGLE,
        }
    }

    /// The value of a source field that stands for `bits`, if that is an inline constant.
    #[inline]
    pub(crate) fn inline_code(self, bits: u64, target: Target) -> Option<u32> {
        match self {
            // The commonest types get code of their own, in which the width and the floats are constants.
            B32 | F32 => B32.inline_code_at_width(bits, target),
            _ => self.inline_code_of_any_type(bits, target),
        }
    }

    #[inline(never)]
    fn inline_code_of_any_type(self, bits: u64, target: Target) -> Option<u32> {
        match self {
            Literal16 | Literal32 | Simm16 | Uimm16 => None,
            _ if self.repeats_constants(target) => {
                F16.inline_code(bits >> 16, target).filter(|_| bits >> 16 == bits & 0xffff)
            }
            _ => self.inline_code_at_width(bits, target),
        }
    }

    #[inline(always)]
    fn inline_code_at_width(self, bits: u64, target: Target) -> Option<u32> {
        if bits <= 64 {
            return Some(inline::ZERO + bits as u32);
        }
        let unused = 64 - self.constant_bits(target);
        if bits.leading_zeros() < unused {
            return None;
        }
        match (bits << unused) as i64 >> unused {
            value @ -16..=-1 => Some(inline::SIXTY_FOUR + -value as u32),
            _ => {
                let index = self.inline_floats(target).iter().position(|&float| float == bits)?;
                Some(inline::FIRST_FLOAT + index as u32)
            }
        }
    }

    /// The bits that this value of a source field stands for, if it is an inline constant.
    pub(crate) fn inline_value(self, code: u32, target: Target) -> Option<u64> {
        if self.repeats_constants(target) {
            return F16.inline_value(code, target).map(|half| half << 16 | half);
        }
        let mask = u64::MAX >> (64 - self.constant_bits(target));
        match code {
            inline::ZERO..=inline::SIXTY_FOUR => Some(u64::from(code - inline::ZERO)),
            inline::MINUS_ONE..=inline::MINUS_SIXTEEN => {
                Some(u64::from(code - inline::SIXTY_FOUR).wrapping_neg() & mask)
            }
            inline::FIRST_FLOAT..=inline::LAST_FLOAT => {
                self.inline_floats(target).get((code - inline::FIRST_FLOAT) as usize).copied()
            }
            _ => None,
        }
    }

    /// The literal that stands for `bits`.
    pub(crate) fn literal_word(self, bits: u64, target: Target) -> Option<u32> {
        let word = if self == F64 { (bits >> 32) as u32 } else { bits as u32 };
        (self.literal_value(word, target) == bits).then_some(word)
    }

    /// The bits that a literal stands for.
    pub(crate) fn literal_value(self, word: u32, target: Target) -> u64 {
        match self {
            F64 => u64::from(word) << 32,
            I64 => word as i32 as u64,
            _ if self.constant_bits(target) == 16 => u64::from(word as u16),
            _ => u64::from(word),
        }
    }
}

/// Whether an operand of type `ty` can be `bits` at no cost in space or on the constant bus.
#[inline]
pub fn is_inline(bits: u64, ty: OperandType, target: Target) -> bool {
    ty.inline_code(bits, target).is_some()
}

/// Whether a 32-bit literal can make an operand of type `ty` be `bits`.
#[inline]
pub fn is_literal(bits: u64, ty: OperandType, target: Target) -> bool {
    ty.literal_word(bits, target).is_some()
}
