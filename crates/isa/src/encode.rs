//! The instruction encoder: instructions to machine code, as LLVM's `AMDGPUMCCodeEmitter` does.
//!
//! The encoder trusts its input: what [`check_operands`](crate::check_operands) refuses comes out as nonsense.

mod memory;

use crate::field::{Field, Words};
use crate::inst::{Encoding, Inst};
use crate::layout::{
    self, Masks, SourcePlaces, code, dpp, dual, field_sources, long, scalar, scalar_code, sdwa, short,
};
use crate::opcode::{Flags, Format, Info, ShortForm};
use crate::operand::Operand;
use crate::processor::Features;
use crate::register::{File, Reg};
use crate::target::Target;

/// The words of one instruction. A literal is the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoded {
    words: [u32; 4],
    len: u8,
}

impl Encoded {
    /// The words, each to be stored little-endian.
    pub fn words(&self) -> &[u32] {
        &self.words[..self.len.into()]
    }
}

impl Inst {
    /// Its length in bytes. The first half of a VOPD pair is charged 4 and so is the second, each with its
    /// literal: an upper bound, since the two share theirs.
    pub fn size(&self, target: Target) -> u32 {
        let info = self.opcode.info();
        let words = match self.encoding {
            Encoding::Only if info.format == Format::Image => 2 + u32::from(self.scatters_address(target)),
            Encoding::Only if info.is_memory() => {
                return 4 * u32::from(layout::memory(info.format, target).words);
            }
            Encoding::Only | Encoding::E32 | Encoding::DualX | Encoding::DualY => 1,
            Encoding::E64 if info.is(Flags::SCALED) => 4,
            Encoding::E64 | Encoding::Sdwa | Encoding::Dpp => 2,
            Encoding::E64Dpp => 3,
        };
        let has_literal = (0..3).any(|source| self.needs_literal(source, target));
        4 * (words + u32::from(has_literal))
    }
}

/// Encodes an instruction that is not half of a VOPD pair.
pub fn encode(inst: &Inst, target: Target) -> Encoded {
    let info = inst.opcode.info();
    let number = info.number(target.instruction_set).unwrap_or_default();
    let mut encoder = Encoder::new(inst, target, [0; 3]);
    let len = match inst.encoding {
        Encoding::Only if info.format == Format::Image => encoder.image(number),
        Encoding::Only if info.is_memory() => encoder.memory(number),
        Encoding::Only => encoder.scalar(number),
        Encoding::E64 if info.is(Flags::SCALED) => return encoder.scaled_mfma(number),
        Encoding::E64 | Encoding::E64Dpp => encoder.long(number),
        _ => encoder.short(),
    };
    encoder.finish(len)
}

/// Encodes two instructions as one VOPD pair.
pub fn encode_pair(x: &Inst, y: &Inst, target: Target) -> Encoded {
    let mut encoder = Encoder::new(x, target, [dual::HEADER.bits, 0, 0]);
    for (half, inst) in [x, y].into_iter().enumerate() {
        encoder.inst = inst;
        encoder.info = inst.opcode.info();
        encoder.put(dual::OPCODE[half], dual::number(inst.opcode).unwrap_or_default());
        encoder.put(dual::DST[half], encoder.register(inst.defs[0]) >> half);
        encoder.sources(dual::SRC[half], Masks::Implied);
    }
    encoder.finish(2)
}

/// An instruction being filled in. The method for each format returns the number of words before the literal.
struct Encoder<'a> {
    inst: &'a Inst,
    info: &'static Info,
    target: Target,
    words: Words,
    literal: Option<u32>,
}

impl<'a> Encoder<'a> {
    fn new(inst: &'a Inst, target: Target, words: Words) -> Self {
        Encoder { inst, info: inst.opcode.info(), target, words, literal: None }
    }

    fn finish(self, len: u8) -> Encoded {
        let [first, second, third] = self.words;
        let mut encoded = Encoded { words: [first, second, third, 0], len };
        if let Some(literal) = self.literal {
            encoded.words[usize::from(len)] = literal;
            encoded.len += 1;
        }
        encoded
    }

    fn put(&mut self, field: Field, value: impl Into<u32>) {
        field.put(&mut self.words, value);
    }

    /// A register as a source field holds it. Narrower fields drop the bit that marks a VGPR.
    fn register(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Reg(Reg { file: File::Scalar, index, .. }) => scalar_code(index.into(), self.target),
            Operand::Reg(reg) => code::FIRST_VGPR + u32::from(reg.index),
            _ => 0,
        }
    }

    /// The code of a source.
    #[inline]
    fn source(&mut self, source: usize) -> u32 {
        match self.inst.srcs[source] {
            Operand::Const(bits) => self.constant(source, bits),
            operand => self.register(operand),
        }
    }

    /// The code of a constant source. One that is not inline becomes the literal.
    #[inline(never)]
    fn constant(&mut self, source: usize, bits: u64) -> u32 {
        let ty = self.inst.src_type(source);
        match ty.inline_code(bits, self.target) {
            Some(inline) if !self.inst.mods.force_literal => inline,
            _ => {
                self.literal = ty.literal_word(bits, self.target);
                code::LITERAL
            }
        }
    }

    /// Fills `fields` with the sources, and takes note of a literal that has no field.
    #[inline]
    fn sources<const N: usize>(&mut self, fields: [Field; N], masks: Masks) {
        let places = SourcePlaces::of(self.info);
        for (at, field) in fields.into_iter().enumerate() {
            let Some(source) = places.in_field(at, masks) else { break };
            let code = self.source(source);
            self.put(field, code);
        }
        if let Some(source) = places.literal {
            self.source(source.into());
        }
    }

    fn scalar(&mut self, number: u16) -> u8 {
        let header =
            scalar::FORMATS.iter().find(|row| row.0 == self.info.format).map_or(scalar::SOPP, |row| row.1);
        let (fields, imm) = scalar::fields(self.info);
        self.words = header.with_opcode(number);
        if self.info.defs.first().is_some_and(|ty| ty.fixed(self.target).is_none()) {
            self.put(scalar::DST, self.register(self.inst.defs[0]));
        }
        match *fields {
            [only] => self.sources([only], Masks::InField),
            [first, second] => self.sources([first, second], Masks::InField),
            _ => {}
        }
        if self.info.is(Flags::IMMEDIATE) {
            self.put(imm, self.inst.mods.imm);
        } else if self.info.format == Format::Sopk {
            for &operand in self.inst.sources() {
                if let Operand::Const(bits) = operand {
                    self.put(imm, bits as u16);
                }
            }
        }
        1
    }

    fn short(&mut self) -> u8 {
        let Inst { encoding, defs, mods, .. } = self.inst;
        let (form, number) = self.info.short_form(self.target).unwrap_or((ShortForm::Vop1, 0));
        self.words = match form {
            ShortForm::Vop1 => short::VOP1.with_opcode(number),
            ShortForm::Vop2 => short::VOP2.with_opcode(number),
            ShortForm::Vopc => short::VOPC.with_opcode(number),
        };
        self.sources(short::SRC, Masks::Implied);
        if form != ShortForm::Vopc {
            let half = u32::from(mods.op_sel >> Inst::OP_SEL_RESULT) * code::HIGH_HALF;
            self.put(short::DST, self.register(defs[0]) | half);
        }
        if mods.op_sel != 0 {
            for (source, field) in field_sources(self.info, Masks::Implied).zip(short::SRC) {
                self.put(field, u32::from(mods.op_sel >> source & 1) * code::HIGH_HALF);
            }
        }
        match encoding {
            Encoding::Sdwa => self.sdwa(form),
            Encoding::Dpp => self.dpp(short::SRC[0], 1),
            _ => return 1,
        }
        2
    }

    /// Empties `field`, puts `marker` there instead, and returns what it held.
    fn displace(&mut self, field: Field, marker: u32) -> u32 {
        let held = field.get(&self.words);
        field.clear(&mut self.words);
        self.put(field, marker);
        held
    }

    fn sdwa(&mut self, form: ShortForm) {
        let Inst { defs, srcs, mods, .. } = self.inst;
        let first = self.displace(short::SRC[0], code::SDWA);
        self.put(sdwa::SRC0, first);
        let count = field_sources(self.info, Masks::Implied).count().min(2);
        for (source, operand) in srcs.iter().enumerate().take(count) {
            self.put(sdwa::SEL[source], mods.sdwa.src[source] as u8);
            self.put(sdwa::SEXT[source], mods.sdwa.sext >> source);
            self.put(sdwa::NEG[source], mods.neg >> source);
            self.put(sdwa::ABS[source], mods.abs >> source);
            self.put(sdwa::IS_SCALAR[source], !operand.is_in(File::Vector));
        }
        if form != ShortForm::Vopc {
            self.put(sdwa::DST_SEL, mods.sdwa.dst as u8);
            self.put(sdwa::UNUSED, mods.sdwa.unused as u8);
            self.put(sdwa::CLAMP, mods.clamp);
            self.put(sdwa::OMOD, mods.omod);
        } else if defs[0].reg().is_some_and(|mask| mask != self.target.vcc()) {
            self.put(sdwa::MASK_DST, self.register(defs[0]));
            self.put(sdwa::HAS_MASK_DST, true);
        }
    }

    /// Writes the DPP word at index `at`, and moves the first source there from `src0`.
    fn dpp(&mut self, src0: Field, at: u8) {
        let mods = &self.inst.mods;
        let control = self.inst.mods.dpp;
        let marker = match (control.eight_lanes, control.fetch_inactive) {
            (false, _) => code::DPP,
            (true, false) => code::DPP8,
            (true, true) => code::DPP8_FETCH_INACTIVE,
        };
        let first = self.displace(src0, marker);
        self.put(dpp::SRC0.after(at), first);
        if control.eight_lanes {
            self.put(dpp::EIGHT_LANES.after(at), control.control);
            return;
        }
        self.put(dpp::CONTROL.after(at), control.control);
        self.put(dpp::FETCH_INACTIVE.after(at), control.fetch_inactive);
        self.put(dpp::BOUND_CTRL.after(at), control.bound_ctrl);
        self.put(dpp::BANK_MASK.after(at), control.bank_mask);
        self.put(dpp::ROW_MASK.after(at), control.row_mask);
        if self.inst.encoding == Encoding::Dpp {
            for source in 0..2 {
                self.put(dpp::NEG[source].after(at), mods.neg >> source);
                self.put(dpp::ABS[source].after(at), mods.abs >> source);
            }
        }
    }

    fn long(&mut self, number: u16) -> u8 {
        let Inst { defs, mods, .. } = self.inst;
        self.words = long::header_of(self.info.format, self.target.generation()).with_opcode(number);
        // A `v_cmpx` without a mask of its own names EXEC.
        self.put(long::DST, self.register(if defs[0] == Operand::None { defs[1] } else { defs[0] }));
        self.sources(long::SRC, Masks::InField);
        self.put(long::CLAMP, mods.clamp);
        self.put(long::NEG, mods.neg);
        if self.info.is(Flags::MFMA) {
            self.matrix_controls();
        } else if self.info.format == Format::Packed {
            self.put(long::NEG_HI, mods.neg_hi | mods.abs);
            self.put(long::PACKED_OP_SEL, mods.op_sel);
            let op_sel_hi = mods.op_sel_hi | !layout::packed_sources(self.info);
            self.put(long::OP_SEL_HI, op_sel_hi);
            self.put(long::OP_SEL_HI_2, op_sel_hi >> 2);
        } else if self.info.has_carry_out() {
            self.put(long::MASK_DST, self.register(defs[1]));
            self.put(long::OMOD, mods.omod);
        } else {
            // The truth table of `v_bitop3` lies where other opcodes have their float modifiers.
            self.put(long::NEG, mods.imm);
            self.put(long::ABS, u16::from(mods.abs) | mods.imm >> 3);
            self.put(long::OMOD, u16::from(mods.omod) | mods.imm >> 6);
            self.put(long::OP_SEL, mods.op_sel);
        }
        if self.inst.encoding == Encoding::E64Dpp {
            self.dpp(long::SRC[0], 2);
            return 3;
        }
        2
    }

    fn matrix_controls(&mut self) {
        let Inst { defs, srcs, mods, .. } = self.inst;
        self.put(long::CBSZ_ABID, mods.imm);
        self.put(long::BLGP, mods.imm >> 7);
        self.put(long::IS_AGPR[0], srcs[0].is_in(File::Accumulator));
        self.put(long::IS_AGPR[1], srcs[1].is_in(File::Accumulator));
        self.put(
            long::IS_AGPR[2],
            defs[0].is_in(File::Accumulator) && self.target.supports(Features::UNIFIED_AGPRS),
        );
    }

    /// A prefix with the scales, and then the MFMA.
    fn scaled_mfma(mut self, number: u16) -> Encoded {
        self.long(number);
        self.put(long::IS_SCALED, true);
        let mfma = self.words;
        self.words =
            long::header_of(Format::Packed, self.target.generation()).with_opcode(long::SCALE_PREFIX);
        for scale in 0..2 {
            let code = self.source(3 + scale);
            self.put(long::SRC[scale], code);
        }
        self.put(long::PACKED_OP_SEL, self.inst.mods.op_sel);
        self.put(long::OP_SEL_HI, self.inst.mods.op_sel_hi);
        Encoded { words: [self.words[0], self.words[1], mfma[0], mfma[1]], len: 4 }
    }
}
