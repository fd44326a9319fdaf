//! Machine IR as text, for people. Until it is allocated, a register is `%s7`, `%v7` or `%a7`; afterwards
//! the number of the register that holds it follows an `@`.

use std::fmt::{self, Display, Formatter};

use wavelift_isa::{Modifiers, Target};

use crate::{Function, Inst, MAX_DEFS, Op, TIED_SOURCE, Word};

impl Function {
    /// A listing.
    pub fn display(&self, target: Target) -> impl Display {
        fmt::from_fn(move |out| {
            for (block, data) in self.blocks.iter() {
                writeln!(out, "{block}:")?;
                for phi in &data.phis {
                    write!(out, "    {} = phi", self.word(Word::Reg(phi.def), true))?;
                    for (&input, pred) in phi.inputs.iter().zip(&data.preds) {
                        write!(out, " [{}, {pred}]", self.word(input, false))?;
                    }
                    writeln!(out)?;
                }
                for (index, inst) in data.insts.iter().enumerate() {
                    self.write_inst(out, inst, target)?;
                    if index + 1 == data.insts.len() {
                        data.succs.iter().try_for_each(|succ| write!(out, " {succ}"))?;
                    }
                    writeln!(out)?;
                }
            }
            Ok(())
        })
    }

    fn write_inst(&self, out: &mut Formatter, inst: &Inst, target: Target) -> fmt::Result {
        out.write_str("    ")?;
        if self.write_operands(out, inst, 0..MAX_DEFS, "")? {
            out.write_str(" = ")?;
        }
        match inst.op {
            Op::Machine(opcode) => out.write_str(opcode.info().mnemonic(target)),
            Op::Input => out.write_str("input"),
            Op::VariableAddress(index) => write!(out, "address_of variable{index}"),
            Op::Diverge { taken } => write!(out, "diverge taken:{taken}"),
            Op::Spill(slot) => write!(out, "spill slot{slot}"),
            Op::Reload(slot) => write!(out, "reload slot{slot}"),
            Op::Move => out.write_str("move"),
            Op::Swap => out.write_str("swap"),
        }?;
        self.write_operands(out, inst, MAX_DEFS..MAX_DEFS + TIED_SOURCE + 1, " ")?;
        let Modifiers { neg, abs, op_sel, op_sel_hi, clamp, cache, offset, offset1, imm, sdwa, dpp, .. } =
            inst.mods;
        let fields = [
            ("neg", i64::from(neg)),
            ("abs", abs.into()),
            ("op_sel", op_sel.into()),
            ("op_sel_hi", op_sel_hi.into()),
            ("clamp", clamp.into()),
            ("cache", cache.bits().into()),
            ("offset", offset.into()),
            ("offset1", offset1.into()),
            ("imm", imm.into()),
            ("dpp", dpp.control.into()),
        ];
        fields
            .iter()
            .filter(|(_, value)| *value != 0)
            .try_for_each(|(name, value)| write!(out, " {name}:{value}"))?;
        if sdwa != Default::default() { write!(out, " sdwa:{:?}", sdwa.src) } else { Ok(()) }
    }

    /// Writes those of the operands that are present, and tells whether any is.
    fn write_operands(
        &self,
        out: &mut Formatter,
        inst: &Inst,
        indices: std::ops::Range<usize>,
        lead: &str,
    ) -> Result<bool, fmt::Error> {
        let mut any = false;
        for words in indices.map(|index| &self.words[inst.operand(index)]).filter(|words| !words.is_empty()) {
            out.write_str(if std::mem::replace(&mut any, true) { ", " } else { lead })?;
            let texts: Vec<_> = words.iter().map(|&word| self.word(word, true)).collect();
            if words.len() > 1 { write!(out, "[{}]", texts.join(" ")) } else { out.write_str(&texts[0]) }?;
        }
        Ok(any)
    }

    fn word(&self, word: Word, has_place: bool) -> String {
        match word {
            Word::Reg(reg) => {
                let name = format!("%{}{}", ['s', 'v', 'a'][reg.bank as usize], reg.id.as_u32());
                if has_place && self.allocated[reg.bank as usize] {
                    format!("{name}@{}", reg.at)
                } else {
                    name
                }
            }
            Word::Const(bits @ ..=64) => bits.to_string(),
            Word::Const(bits) => format!("{bits:#x}"),
            Word::Fixed(reg) if reg.overlaps(wavelift_isa::Reg::EXEC_LO) => "exec".into(),
            Word::Fixed(reg) => format!("special{}", reg.index),
            Word::Undef => "undef".into(),
        }
    }
}
