//! Packed `float` arithmetic and 64-bit moves, which write an aligned pair of registers.
//!
//! Each source is an aligned pair too, but either lane may take either of its words.

use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{
    Encoding, Inst, Modifiers, Operand, OperandType, Reg, Target, check_operands, is_inline, with_safe_op_sel,
};

use super::Pairing;

pub struct Packed(pub Target);

/// The instruction that does two of something, and the sources that it must negate to do so.
#[derive(Clone, Copy)]
pub struct Twin {
    opcode: Opcode,
    neg: u8,
    /// The number of its result.
    result: u16,
}

impl Pairing for Packed {
    type Half = Twin;

    fn half(&self, inst: &Inst) -> Option<Twin> {
        let (opcode, neg) = match inst.opcode {
            VFmaF32 | VFmacF32 => (VPkFmaF32, 0),
            VMulF32 => (VPkMulF32, 0),
            VAddF32 => (VPkAddF32, 0),
            VSubF32 => (VPkAddF32, 0b10),
            VSubrevF32 => (VPkAddF32, 0b01),
            VMovB32 if self.0.has(VMovB64) => (VMovB64, 0),
            _ => return None,
        };
        let is_plain = matches!(inst.encoding, Encoding::E32 | Encoding::E64)
            && inst.mods == Modifiers { neg: inst.mods.neg, ..Modifiers::default() };
        let result = inst.defs[0].reg()?.index;
        is_plain.then_some(Twin { opcode, neg: neg ^ inst.mods.neg, result })
    }

    fn may_join(&self, first: Twin, second: Twin) -> bool {
        first.opcode == second.opcode && first.result ^ second.result == 1
    }

    fn join(&self, first: (&Inst, Twin), second: (&Inst, Twin)) -> Option<(Inst, Option<Inst>)> {
        let (low, high) = if first.1.result < second.1.result { (first, second) } else { (second, first) };
        let joined = match first.1.opcode {
            VMovB64 => self.moves(low.0, high.0).filter(|_| low.1.neg | high.1.neg == 0),
            _ => self.arithmetic(low, high, [0, 1, 2]).or_else(|| self.arithmetic(low, high, [1, 0, 2])),
        };
        joined.filter(|inst| check_operands(inst, self.0).is_ok()).map(|inst| (inst, None))
    }
}

fn pair_around(reg: Reg) -> Reg {
    Reg::new(reg.file, reg.index & !1, 2)
}

impl Packed {
    fn moves(&self, low: &Inst, high: &Inst) -> Option<Inst> {
        let source = match (low.srcs[0], high.srcs[0]) {
            (Operand::Const(0), Operand::Const(0)) => Operand::Const(0),
            (Operand::Reg(a), Operand::Reg(b)) if [0, 1].map(|word| pair_around(a).word(word)) == [a, b] => {
                pair_around(a).into()
            }
            _ => return None,
        };
        let result = pair_around(low.defs[0].reg()?).into();
        Some(Inst { encoding: Encoding::E32, ..Inst::new(VMovB64, &[result], &[source], self.0) })
    }

    /// `order` says which source of the high lane goes with each of the low lane's.
    fn arithmetic(&self, low: (&Inst, Twin), high: (&Inst, Twin), order: [usize; 3]) -> Option<Inst> {
        let mut inst = Inst::new(low.1.opcode, &[pair_around(low.0.defs[0].reg()?).into()], &[], self.0);
        inst.mods = Modifiers { neg: low.1.neg, op_sel_hi: 0b111, ..Modifiers::default() };
        for (place, other) in order.into_iter().enumerate().take(inst.opcode.info().srcs.len()) {
            let (source, [low_word, high_word]) = match (low.0.srcs[place], high.0.srcs[other]) {
                (Operand::Reg(a), Operand::Reg(b)) if pair_around(a) == pair_around(b) => {
                    (pair_around(a).into(), [a, b].map(|reg| (reg.index % 2) as u8))
                }
                (Operand::Const(a), Operand::Const(b))
                    if a == b && is_inline(a, OperandType::F32, self.0) =>
                {
                    (Operand::Const(a), [0, 0])
                }
                _ => return None,
            };
            inst.srcs[place] = source;
            inst.mods.op_sel |= low_word << place;
            inst.mods.op_sel_hi ^= (1 - high_word) << place;
            inst.mods.neg_hi |= (high.1.neg >> other & 1) << place;
        }
        with_safe_op_sel(&inst, self.0)
    }
}
