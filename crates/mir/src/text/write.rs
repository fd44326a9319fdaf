//! Writes machine IR. Until it is allocated, a register is `%s7`, `%v7` or `%a7`; afterwards the number of
//! the register that holds it follows an `@`.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use wavelift_ir::Block;
use wavelift_ir::wave::{Arrival, Stop};
use wavelift_isa::{Operand, Target};

use super::attributes::Attributes;
use super::{Draft, Form, MAGIC, Module, VERSION};
use crate::program::{Instruction, Interface, Kernel};
use crate::{BlockData, Inst, MAX_DEFS, Op, TIED_SOURCE, Word};

impl Display for Module {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let target = self.target;
        let usual = Target::new(target.processor);
        let mut features = Vec::new();
        features.extend((target.wave64 != usual.wave64).then_some("+wavefrontsize64"));
        features.extend((target.cu_mode != usual.cu_mode).then_some("+cumode"));
        writeln!(out, "{MAGIC} {VERSION}")?;
        writeln!(out, "{}", format!("target {target} {}", features.join(",")).trim_end())?;
        writeln!(out, "after {}", self.after.0)?;
        self.data.variables.iter().try_for_each(|variable| write_object(out, "variable", variable))?;
        self.data.printf_formats.iter().try_for_each(|format| write_object(out, "printf", format))?;
        self.kernels.iter().try_for_each(|kernel| match kernel {
            Form::Virtual(draft) => {
                write_interface(out, &draft.interface)?;
                draft.display(target).fmt(out)
            }
            Form::Hardware(kernel) => write_lowered(out, kernel, target),
        })
    }
}

fn write_object(out: &mut Formatter, keyword: &str, object: &impl Serialize) -> fmt::Result {
    writeln!(out, "{keyword} {}", serde_json::to_string(object).map_err(|_| fmt::Error)?)
}

fn write_interface(out: &mut Formatter, interface: &Interface) -> fmt::Result {
    write_object(out, "\nkernel", interface)?;
    interface.arguments.iter().try_for_each(|argument| write_object(out, "argument", argument))
}

/// An absent operand is `_`, or nothing if only absent ones follow.
fn write_operation(out: &mut Formatter, defs: &[String], operation: &str, srcs: &[String]) -> fmt::Result {
    let [defs, srcs] = [defs, srcs].map(|operands| {
        let count = operands.iter().rposition(|operand| operand != "_").map_or(0, |last| last + 1);
        operands[..count].join(", ")
    });
    let equals = if defs.is_empty() { "" } else { " = " };
    let gap = if srcs.is_empty() { "" } else { " " };
    write!(out, "    {defs}{equals}{operation}{gap}{srcs}")
}

fn end_line(out: &mut Formatter, targets: &[Block]) -> fmt::Result {
    out.write_str(if targets.is_empty() { "" } else { " ->" })?;
    targets.iter().try_for_each(|target| write!(out, " {target}"))?;
    writeln!(out)
}

fn write_lowered(out: &mut Formatter, kernel: &Kernel, target: Target) -> fmt::Result {
    let text = |operand: Operand| match operand {
        Operand::None => "_".into(),
        Operand::Reg(reg) => reg.display(target).to_string(),
        Operand::Const(bits) => constant(bits),
    };
    write_interface(out, &kernel.interface)?;
    writeln!(out, "lowered")?;
    for (index, block) in kernel.blocks.iter().enumerate() {
        writeln!(out, "b{index}:")?;
        for instruction @ &Instruction { inst, note, .. } in &block.insts {
            write_operation(
                out,
                &inst.defs.map(text),
                inst.opcode.info().mnemonic(target),
                &inst.srcs.map(text),
            )?;
            let usual = wavelift_isa::Inst::new(inst.opcode, &[], &[], target).encoding;
            let encoding = Some(inst.encoding).filter(|&encoding| encoding != usual);
            Attributes { mods: inst.mods, encoding, note, ..Attributes::default() }.write(out)?;
            end_line(out, instruction.target().map(|block| Block::from_u32(block as u32)).as_slice())?;
        }
    }
    Ok(())
}

fn constant(bits: u64) -> String {
    if bits <= 64 { bits.to_string() } else { format!("{bits:#x}") }
}

impl Draft {
    /// Its blocks.
    pub fn display(&self, target: Target) -> impl Display {
        fmt::from_fn(move |out| {
            for (block, data) in self.code.blocks.iter() {
                write!(out, "{block}:")?;
                match self.plan.get(block.as_u32() as usize) {
                    Some(stop) => write_stop(out, stop),
                    None => out.write_str(if self.plan.is_empty() { "" } else { " edge" }),
                }?;
                writeln!(out)?;
                self.write_block(out, data, target)?;
            }
            Ok(())
        })
    }

    fn write_block(&self, out: &mut Formatter, data: &BlockData, target: Target) -> fmt::Result {
        for phi in &data.phis {
            let input = |(&word, pred)| format!("[{} {pred}]", self.word(word, Some(false), target));
            let inputs: Vec<_> = phi.inputs.iter().zip(&data.preds).map(input).collect();
            write_operation(out, &[self.word(Word::Reg(phi.def), None, target)], "phi", &inputs)?;
            writeln!(out)?;
        }
        for (index, inst) in data.insts.iter().enumerate() {
            self.write_inst(out, inst, target)?;
            end_line(out, if index + 1 == data.insts.len() { &data.succs } else { &[] })?;
        }
        Ok(())
    }

    fn write_inst(&self, out: &mut Formatter, inst: &Inst, target: Target) -> fmt::Result {
        let operation = match inst.op {
            Op::Machine(opcode) => opcode.info().mnemonic(target).into(),
            Op::Masked(opcode) => format!("masked:{}", opcode.info().mnemonic(target)),
            Op::RowScan(opcode) => format!("row_scan:{}", opcode.info().mnemonic(target)),
            Op::Input => "input".into(),
            Op::VariableAddress(index) => format!("address_of:{index}"),
            Op::Diverge { taken } => format!("diverge:{taken}"),
            Op::Spill(slot) => format!("spill:{slot}"),
            Op::Reload(slot) => format!("reload:{slot}"),
            Op::Move => "move".into(),
            Op::Swap => "swap".into(),
        };
        let operands: [_; MAX_DEFS + TIED_SOURCE + 1] = std::array::from_fn(|index| {
            let has_place = (inst.op == Op::Input).then_some(true);
            let words =
                self.code.words[inst.operand(index)].iter().map(|&word| self.word(word, has_place, target));
            match &words.collect::<Vec<_>>()[..] {
                [] => "_".into(),
                [word] => word.clone(),
                words => format!("[{}]", words.join(" ")),
            }
        });
        write_operation(out, &operands[..MAX_DEFS], &operation, &operands[MAX_DEFS..][..TIED_SOURCE])?;
        if !inst.src(TIED_SOURCE).is_empty() {
            write!(out, " tied:{}", operands[MAX_DEFS + TIED_SOURCE])?;
        }
        Attributes { mods: inst.mods, encoding: inst.encoding, order: inst.order, note: inst.note }.write(out)
    }

    /// A register shows its place if its bank has been allocated, unless `has_place` knows better.
    fn word(&self, word: Word, has_place: Option<bool>, target: Target) -> String {
        match word {
            Word::Reg(reg) => {
                let name = format!("%{}{}", reg.bank.letter(), reg.id.as_u32());
                if has_place.unwrap_or(self.code.allocated[reg.bank as usize]) {
                    format!("{name}@{}", reg.at)
                } else {
                    name
                }
            }
            Word::Const(bits) => constant(bits.into()),
            Word::Fixed(reg) => reg.display(target).to_string(),
            Word::Undef => "undef".into(),
        }
    }
}

fn write_stop(out: &mut Formatter, stop: &Stop) -> fmt::Result {
    match stop.arrival {
        Arrival::Direct => Ok(()),
        Arrival::Gather => out.write_str(" gather"),
        Arrival::Restore(earlier) => write!(out, " restore:b{earlier}"),
    }?;
    stop.waiting.iter().try_for_each(|later| write!(out, " waiting:b{later}"))?;
    stop.skip_to.iter().try_for_each(|later| write!(out, " skip:b{later}"))
}
