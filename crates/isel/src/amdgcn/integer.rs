//! Selects 32-bit integer arithmetic: on the scalar ALU if every operand is there, and else on the vector ALU,
//! which can fuse two operations into one instruction.

use wavelift_ir::{Flags, Op, Value};
use wavelift_isa::Modifiers;
use wavelift_isa::Opcode::{self, *};
use wavelift_mir::Word;

use super::Selector;
use super::value::{Val, srcs};
use crate::Extension;

/// The scalar and the vector instruction for an operation.
fn opcodes(op: Op) -> (Opcode, Opcode) {
    match op {
        Op::Add => (SAddI32, VAddNcU32),
        Op::Sub => (SSubI32, VSubNcU32),
        Op::Mul => (SMulI32, VMulLoU32),
        Op::UMulHi => (SMulHiU32, VMulHiU32),
        Op::SMulHi => (SMulHiI32, VMulHiI32),
        Op::And => (SAndB32, VAndB32),
        Op::Or => (SOrB32, VOrB32),
        Op::Xor => (SXorB32, VXorB32),
        Op::Shl => (SLshlB32, VLshlrevB32),
        Op::LShr => (SLshrB32, VLshrrevB32),
        Op::AShr => (SAshrI32, VAshrrevI32),
        Op::SMin => (SMinI32, VMinI32),
        Op::SMax => (SMaxI32, VMaxI32),
        Op::UMin => (SMinU32, VMinU32),
        Op::UMax => (SMaxU32, VMaxU32),
        _ => unreachable!("{op:?} is no two-operand integer operation"),
    }
}

/// The vector instruction for `outer(inner(a, b), c)`.
fn fused(outer: Op, inner: Op) -> Option<Opcode> {
    Some(match (outer, inner) {
        (Op::Add, Op::Add) => VAdd3U32,
        (Op::Add, Op::Shl) => VLshlAddU32,
        (Op::Add, Op::Xor) => VXadU32,
        (Op::Shl, Op::Add) => VAddLshlU32,
        (Op::Or, Op::Shl) => VLshlOrB32,
        (Op::Or, Op::And) => VAndOrB32,
        (Op::Or, Op::Or) => VOr3B32,
        (Op::Xor, Op::Xor) => VXor3B32,
        (Op::SMin, Op::SMin) => VMin3I32,
        (Op::SMax, Op::SMax) => VMax3I32,
        (Op::UMin, Op::UMin) => VMin3U32,
        (Op::UMax, Op::UMax) => VMax3U32,
        _ => return None,
    })
}

/// The instruction that keeps a value between two constants, if `outer(inner(x, first), second)` does that.
fn median(outer: Op, inner: Op, second: Word, first: Word) -> Option<Opcode> {
    let (Word::Const(first), Word::Const(second)) = (first, second) else { return None };
    match (outer, inner) {
        (Op::SMin, Op::SMax) => (first as i32 <= second as i32).then_some(VMed3I32),
        (Op::SMax, Op::SMin) => (first as i32 >= second as i32).then_some(VMed3I32),
        (Op::UMin, Op::UMax) => (first <= second).then_some(VMed3U32),
        (Op::UMax, Op::UMin) => (first >= second).then_some(VMed3U32),
        _ => None,
    }
}

impl Selector<'_> {
    /// One word of arithmetic. The halves of 64-bit values are often constants, which fold away here.
    pub(super) fn int32(&mut self, op: Op, first: Word, second: Word) -> Word {
        let (first, second) = match first {
            Word::Const(_) if op.is_commutative() => (second, first),
            _ => (first, second),
        };
        match (op, first, second) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr, _, Word::Const(0)) => {
                first
            }
            (Op::And, _, Word::Const(u32::MAX)) | (Op::Mul, _, Word::Const(1)) => first,
            (Op::And | Op::Mul | Op::UMulHi, _, Word::Const(0)) | (Op::Or, _, Word::Const(u32::MAX)) => {
                second
            }
            (Op::Shl | Op::LShr | Op::AShr, Word::Const(0), _) => first,
            (Op::Add, Word::Const(a), Word::Const(b)) => Word::Const(a.wrapping_add(b)),
            _ if !first.is_vector() && !second.is_vector() => {
                self.salu(opcodes(op).0, srcs![first, second]).low()
            }
            // A full multiply runs at a quarter of the rate.
            (Op::Mul, _, Word::Const(factor @ 2..)) if (factor - 1).is_power_of_two() => {
                self.valu(VLshlAddU32, srcs![first, (factor - 1).ilog2(), first]).low()
            }
            (Op::Xor, _, Word::Const(u32::MAX)) => self.valu(VNotB32, srcs![first]).low(),
            (Op::Shl | Op::LShr | Op::AShr, ..) => self.valu(opcodes(op).1, srcs![second, first]).low(),
            _ => self.valu(opcodes(op).1, srcs![first, second]).low(),
        }
    }

    /// A two-operand operation of the IR, with whichever neighbours one instruction can do as well.
    pub(super) fn binary32(&mut self, value: Value, first: Value, second: Value) -> Word {
        let op = if self.func[value].op == Op::PtrAdd { Op::Add } else { self.func[value].op };
        let a = self.word(first);
        let b = self.word(second);
        if let Some(field) = self.bit_field(op, first, b) {
            self.mark_as_fused(value);
            return field;
        }
        if !a.is_vector() && !b.is_vector() {
            return self.int32(op, a, b);
        }
        if op == Op::Mul
            && let Some((opcode, _)) = self.narrow_multiply(first, second)
        {
            let factors = srcs![self.low_24_bits(first), self.low_24_bits(second)];
            return self
                .on_fields(opcode, &[first, second])
                .unwrap_or_else(|| self.valu(opcode, factors).low());
        }
        // An `or` has forms that take in one shift or mask.
        if op == Op::Or
            && self.func[value].flags.contains(Flags::NUW)
            && let Some(word) = self.permute_bytes(value, 3)
        {
            return word;
        }
        let swapped = op.is_commutative().then_some((second, a));
        let mut candidates = [(first, b)].into_iter().chain(swapped);
        let operands =
            if matches!(op, Op::Shl | Op::LShr | Op::AShr) { [second, first] } else { [first, second] };
        let fused = candidates.find_map(|(inner, other)| self.fuse(op, inner, other));
        match fused.or_else(|| self.on_fields(opcodes(op).1, &operands)) {
            Some(word) => {
                self.mark_as_fused(value);
                word
            }
            None => self.int32(op, a, b),
        }
    }

    /// `outer(inner, other)` as one instruction with three sources, if there is one.
    fn fuse(&mut self, outer: Op, inner: Value, other: Word) -> Option<Word> {
        if !self.word(inner).is_vector() {
            return None;
        }
        let (op, &[first, second]) = self.foldable(inner)? else { return None };
        let opcode = match op {
            Op::SMin | Op::SMax | Op::UMin | Op::UMax if op != outer => {
                median(outer, op, other, self.word(second))?
            }
            Op::Mul if outer == Op::Add => {
                let (_, opcode) = self.narrow_multiply(first, second)?;
                return Some(
                    self.valu(opcode, srcs![self.low_24_bits(first), self.low_24_bits(second), other]).low(),
                );
            }
            _ => fused(outer, op).filter(|&opcode| self.target.has(opcode))?,
        };
        Some(self.valu(opcode, srcs![self.word(first), self.word(second), other]).low())
    }

    /// The full-rate multiply and multiply-add, if both factors fit 24 bits.
    fn narrow_multiply(&self, first: Value, second: Value) -> Option<(Opcode, Opcode)> {
        let first = self.fact(first);
        let second = self.fact(second);
        if first.fits_unsigned(24) && second.fits_unsigned(24) {
            Some((VMulU32U24, VMadU32U24))
        } else {
            (first.fits_signed(24) && second.fits_signed(24)).then_some((VMulI32I24, VMadI32I24))
        }
    }

    /// A word with the low 24 bits of `factor`. The narrow multiplies extend those by themselves.
    fn low_24_bits(&self, factor: Value) -> Word {
        let operand_of = |value: Value, op: Op, number: u128| match *self.func.args(value) {
            [source, constant]
                if self.func[value].op == op && self.func.as_const(constant) == Some(number) =>
            {
                Some(source)
            }
            _ => None,
        };
        let sign_extended = || operand_of(operand_of(factor, Op::AShr, 8)?, Op::Shl, 8);
        self.word(operand_of(factor, Op::And, 0xff_ffff).or_else(sign_extended).unwrap_or(factor))
    }

    /// A mask after a right shift, or a right shift after a left one.
    fn bit_field(&mut self, op: Op, inner: Value, constant: Word) -> Option<Word> {
        let Word::Const(constant) = constant else { return None };
        let (inner_op, &[source, shift]) = self.foldable(inner)? else { return None };
        let Word::Const(shift @ 1..32) = self.word(shift) else { return None };
        let (offset, width) = match (op, inner_op) {
            (Op::And, Op::LShr) if constant.wrapping_add(1).is_power_of_two() => {
                (shift, constant.count_ones())
            }
            (Op::AShr | Op::LShr, Op::Shl) if (shift..32).contains(&constant) => {
                (constant - shift, 32 - constant)
            }
            _ => return None,
        };
        if offset + width >= 32 {
            return None;
        }
        let extension = if op == Op::AShr { Extension::Sign } else { Extension::Zero };
        Some(self.extract_bits(self.word(source), offset, width, extension))
    }

    /// `width` bits of `source` from bit `offset`, extended to a word.
    pub(super) fn extract_bits(
        &mut self,
        source: Word,
        offset: u32,
        width: u32,
        extension: Extension,
    ) -> Word {
        let (scalar, vector) = match extension {
            Extension::Zero if offset == 0 => {
                return self.int32(Op::And, source, Word::Const((1 << width) - 1));
            }
            Extension::Zero => (SBfeU32, VBfeU32),
            Extension::Sign => (SBfeI32, VBfeI32),
        };
        if source.is_vector() {
            self.valu(vector, srcs![source, offset, width]).low()
        } else {
            self.salu(scalar, srcs![source, width << 16 | offset]).low()
        }
    }

    fn unary32(&mut self, scalar: Opcode, vector: Opcode, source: Word) -> Word {
        if source.is_vector() {
            self.valu(vector, srcs![source]).low()
        } else {
            self.salu(scalar, srcs![source]).low()
        }
    }

    /// The operations that work on bits or saturate.
    pub(super) fn special32(&mut self, op: Op, args: &[Value]) -> Word {
        let source = self.word(args[0]);
        match op {
            Op::Abs if source.is_vector() => {
                let negated = self.int32(Op::Sub, Word::Const(0), source);
                self.int32(Op::SMax, source, negated)
            }
            Op::Abs => self.salu(SAbsI32, srcs![source]).low(),
            Op::CtPop if source.is_vector() => self.valu(VBcntU32B32, srcs![source, 0]).low(),
            Op::CtPop => self.salu(SBcnt1I32B32, srcs![source]).low(),
            Op::Ctlz | Op::Cttz => {
                let (scalar, vector) =
                    if op == Op::Ctlz { (SClzI32U32, VClzI32U32) } else { (SCtzI32B32, VCtzI32B32) };
                // The hardware answers -1 for zero.
                let count = self.unary32(scalar, vector, source);
                if self.fact(args[0]).unsigned_min() > 0 {
                    count
                } else {
                    self.int32(Op::UMin, count, Word::Const(32))
                }
            }
            Op::BitReverse => self.unary32(SBrevB32, VBfrevB32, source),
            Op::BSwap => self.valu(VPermB32, srcs![0, source, 0x0001_0203]).low(),
            Op::FShr => self.funnel_right(source, self.word(args[1]), self.word(args[2])),
            _ => {
                let opcode = match op {
                    Op::UAddSat => VAddNcU32,
                    Op::USubSat => VSubNcU32,
                    Op::SAddSat => VAddNcI32,
                    _ => VSubNcI32,
                };
                let clamp = Modifiers { clamp: true, ..Modifiers::default() };
                self.valu_with(opcode, &mut srcs![source, self.word(args[1])], clamp)[0].low()
            }
        }
    }

    /// The low word of `high:low` shifted right by the low five bits of `amount`.
    pub(super) fn funnel_right(&mut self, high: Word, low: Word, amount: Word) -> Word {
        if [high, low, amount].iter().any(|word| word.is_vector()) {
            return self.valu(VAlignbitB32, srcs![high, low, amount]).low();
        }
        let amount = if let Word::Const(bits) = amount {
            Word::Const(bits & 31)
        } else {
            self.int32(Op::And, amount, Word::Const(31))
        };
        self.salu(SLshrB64, srcs![Val::pair(low, high), amount]).low()
    }
}
