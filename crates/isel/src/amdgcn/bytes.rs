//! Selects the instructions that pick bytes and halves out of words: `v_perm_b32`, the conversions of one byte, and
//! sub-dword addressing (SDWA).

use smallvec::SmallVec;
use wavelift_ir::{Op, Type, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Encoding, Features, Modifiers, Select};
use wavelift_mir::{Bank, Word};
use wavelift_opt::bytes::Bytes;

use super::Selector;
use super::value::srcs;

/// The selector of `v_perm_b32` for a byte of zeros.
const ZERO_BYTE: u32 = 0x0c;

/// A byte or a half of a vector register, extended to a word.
#[derive(Clone, Copy)]
struct Field {
    word: Word,
    select: Select,
    is_signed: bool,
}

impl Selector<'_> {
    /// `value` as one `v_perm_b32`, if it takes its bytes from two words and that replaces so many instructions.
    pub(super) fn permute_bytes(&mut self, value: Value, least_replaced: usize) -> Option<Word> {
        let bytes = Bytes::of(self.func, self.facts, value);
        let others = bytes.passed.iter().skip(1).filter(|&&passed| self.uses[passed].count == 1);
        if 1 + others.count() < least_replaced {
            return None;
        }
        // Bytes 0 to 3 are those of the second source, 4 to 7 those of the first.
        let mut words = SmallVec::<[Word; 4]>::new();
        let mut selector = 0;
        for provider in bytes.providers.iter().rev() {
            selector <<= 8;
            let Some((source, byte)) = *provider else {
                selector |= ZERO_BYTE;
                continue;
            };
            let word = self.word(source);
            if !words.contains(&word) {
                words.push(word);
            }
            selector |= byte + if word == words[0] { 4 } else { 0 };
        }
        if words.len() > 2 || !words.iter().any(|word| word.is_vector()) {
            return None;
        }
        self.mark_as_fused(value);
        Some(self.valu(VPermB32, srcs![words[0], words[words.len() - 1], selector]).low())
    }

    /// The conversion to `float` of `source`, if that is one byte of a word.
    pub(super) fn convert_byte(&mut self, source: Value) -> Option<Word> {
        if !self.fact(source).fits_unsigned(8) {
            return None;
        }
        let (word, byte) = Bytes::of(self.func, self.facts, source).providers[0]?;
        let opcode = [VCvtF32Ubyte0, VCvtF32Ubyte1, VCvtF32Ubyte2, VCvtF32Ubyte3][byte as usize];
        Some(self.valu(opcode, srcs![self.word(word)]).low())
    }

    /// `opcode` on `args`, if SDWA spares it the instruction that cuts one of them out of a word.
    pub(super) fn on_fields(&mut self, opcode: Opcode, args: &[Value]) -> Option<Word> {
        if !self.target.supports(Features::SDWA) || opcode.info().short_form(self.target).is_none() {
            return None;
        }
        let is_in_vgpr = |&arg: &Value| self.word(arg).in_bank(Bank::Vector).is_some();
        if !args.iter().all(is_in_vgpr) || args.iter().all(|&arg| self.field(arg).is_none()) {
            return None;
        }
        let mut mods = Modifiers::default();
        let mut sources = SmallVec::<[_; 2]>::new();
        for (index, &arg) in args.iter().enumerate() {
            let whole = Field { word: self.word(arg), select: Select::default(), is_signed: false };
            let field = self.field(arg).unwrap_or(whole);
            mods.sdwa.src[index] = field.select;
            mods.sdwa.sext |= u8::from(field.is_signed) << index;
            sources.push(field.word.into());
        }
        let result = self.valu_with(opcode, &mut sources, mods)[0];
        self.last().encoding = Some(Encoding::Sdwa);
        Some(result.low())
    }

    /// The field that `value` is, if the current instruction is its only user.
    fn field(&self, value: Value) -> Option<Field> {
        let with_constant = |value: Value| match *self.func.args(value) {
            [source, number] if self.func[value].ty == Type::I32 => {
                Some((self.func[value].op, source, self.func.as_const(number)? as u32))
            }
            _ => None,
        };
        if self.uses[value].count != 1 || !self.is_local(value) {
            return None;
        }
        let (op, source, number) = with_constant(value)?;
        let (source, offset, width) = match (op, number, with_constant(source)) {
            (Op::And, 0xff | 0xffff, Some((Op::LShr, whole, count))) => (whole, count, number.count_ones()),
            (Op::And, 0xff | 0xffff, _) => (source, 0, number.count_ones()),
            (Op::AShr, ..32, Some((Op::Shl, whole, left))) => (whole, number.checked_sub(left)?, 32 - number),
            (Op::LShr | Op::AShr, ..32, _) => (source, number, 32 - number),
            _ => return None,
        };
        let select = match (width, offset) {
            (8, 0) => Select::Byte0,
            (8, 8) => Select::Byte1,
            (8, 16) => Select::Byte2,
            (8, 24) => Select::Byte3,
            (16, 0) => Select::Word0,
            (16, 16) => Select::Word1,
            _ => return None,
        };
        let word = self.word(source);
        word.in_bank(Bank::Vector).map(|_| Field { word, select, is_signed: op == Op::AShr })
    }
}
