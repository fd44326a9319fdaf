//! Packed math on CDNA: two `float` operations, or two moves, become one instruction that writes an aligned pair of
//! registers. LLVM finds these earlier, with its SLP vectoriser.
//!
//! Each source is an aligned pair too, but `op_sel` lets either half of the operation take either of its words.

use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{
    Encoding, Inst, Modifiers, Operand, OperandType, Reg, Target, check_operands, is_inline, with_safe_op_sel,
};

use super::Pairing;

/// Pairing by packed math, for one target.
pub struct Packed(pub Target);

/// How one instruction would be half of a packed one.
#[derive(Clone, Copy)]
pub struct PackedHalf {
    /// The packed opcode.
    opcode: Opcode,
    /// The sources to negate, a bit for each. A subtraction is a sum with one negated.
    neg: u8,
    /// The number of the register that it writes.
    result: u16,
}

impl Pairing for Packed {
    type Half = PackedHalf;

    fn half(&self, inst: &Inst) -> Option<PackedHalf> {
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
        is_plain.then_some(PackedHalf { opcode, neg: neg ^ inst.mods.neg, result })
    }

    fn may_join(&self, first: PackedHalf, second: PackedHalf) -> bool {
        // The results must be the two registers of one aligned pair.
        first.opcode == second.opcode && (first.result ^ second.result) == 1
    }

    fn join(&self, first: (&Inst, PackedHalf), second: (&Inst, PackedHalf)) -> Option<(Inst, Option<Inst>)> {
        let (low, high) = if first.1.result < second.1.result { (first, second) } else { (second, first) };
        let joined = match first.1.opcode {
            VMovB64 if low.1.neg | high.1.neg != 0 => None,
            VMovB64 => self.moves(low.0, high.0),
            _ => self.arithmetic(low, high, [0, 1, 2]).or_else(|| self.arithmetic(low, high, [1, 0, 2])),
        };
        joined.filter(|inst| check_operands(inst, self.0).is_ok()).map(|inst| (inst, None))
    }
}

/// The aligned pair that `reg` is in.
fn pair_around(reg: Reg) -> Reg {
    Reg::new(reg.file, reg.index & !1, 2)
}

impl Packed {
    fn moves(&self, low: &Inst, high: &Inst) -> Option<Inst> {
        let source = match (low.srcs[0], high.srcs[0]) {
            (Operand::Const(0), Operand::Const(0)) => Operand::Const(0),
            (Operand::Reg(a), Operand::Reg(b))
                if pair_around(a).word(0) == a && pair_around(a).word(1) == b =>
            {
                pair_around(a).into()
            }
            _ => return None,
        };
        let result = pair_around(low.defs[0].reg()?).into();
        Some(Inst { encoding: Encoding::E32, ..Inst::new(VMovB64, &[result], &[source], self.0) })
    }

    /// `order` says which source of the high half goes with each source of the low half.
    fn arithmetic(
        &self,
        low: (&Inst, PackedHalf),
        high: (&Inst, PackedHalf),
        order: [usize; 3],
    ) -> Option<Inst> {
        let mut inst = Inst::new(low.1.opcode, &[pair_around(low.0.defs[0].reg()?).into()], &[], self.0);
        inst.mods = Modifiers { neg: low.1.neg, op_sel_hi: 0b111, ..Modifiers::default() };
        for (slot, other) in order.into_iter().enumerate().take(inst.opcode.info().srcs.len()) {
            let (source, [low_word, high_word]) = match (low.0.srcs[slot], high.0.srcs[other]) {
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
            inst.srcs[slot] = source;
            inst.mods.op_sel |= low_word << slot;
            inst.mods.op_sel_hi ^= (1 - high_word) << slot;
            inst.mods.neg_hi |= ((high.1.neg >> other) & 1) << slot;
        }
        with_safe_op_sel(&inst, self.0)
    }
}
