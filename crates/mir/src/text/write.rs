//! Writes machine IR. Until it is allocated, a register is `%s7`, `%v7` or `%a7`; afterwards the number of
//! the register that holds it follows an `@`.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use serde::Serialize;
use wavelift_ir::Block;
use wavelift_ir::wave::{Arrival, Stop};
use wavelift_isa::{Operand, Target};

use super::attributes::Attributes;
use super::{Draft, Form, MAGIC, Module, VERSION, constraints};
use crate::program::{Instruction, Interface, Kernel};
use crate::{BlockData, Body, Inst, Op, Reg, Word};

impl Display for Module {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let target = self.target;
        let usual = Target::new(target.processor);
        let mut features = Vec::new();
        if target.wave64 != usual.wave64 {
            features.push("+wavefrontsize64");
        }
        if target.cu_mode != usual.cu_mode {
            features.push("+cumode");
        }
        writeln!(out, "{MAGIC} {VERSION}")?;
        writeln!(out, "{}", format!("target {target} {}", features.join(",")).trim_end())?;
        writeln!(out, "after {}", self.after.0)?;
        for variable in &self.data.variables {
            write_object(out, "variable", variable)?;
        }
        for format in &self.data.printf_formats {
            write_object(out, "printf", format)?;
        }
        for kernel in &self.kernels {
            match kernel {
                Form::Virtual(draft) => {
                    write_interface(out, &draft.interface.with_frame(draft.code.frame))?;
                    draft.display(target).fmt(out)?;
                }
                Form::Hardware(kernel) => write_lowered(out, kernel, target)?,
            }
        }
        Ok(())
    }
}

fn write_object(out: &mut Formatter, keyword: &str, object: &impl Serialize) -> fmt::Result {
    writeln!(out, "{keyword} {}", serde_json::to_string(object).map_err(|_| fmt::Error)?)
}

fn write_interface(out: &mut Formatter, interface: &Interface) -> fmt::Result {
    write_object(out, "\nkernel", interface)?;
    for argument in &interface.arguments {
        write_object(out, "argument", argument)?;
    }
    Ok(())
}

/// An absent operand is `_`, or nothing if only absent ones follow.
fn write_operation(out: &mut Formatter, defs: &[String], operation: &str, srcs: &[String]) -> fmt::Result {
    let list = |operands: &[String]| {
        let count = operands.iter().rposition(|operand| operand != "_").map_or(0, |last| last + 1);
        operands[..count].join(", ")
    };
    let defs = list(defs);
    let srcs = list(srcs);
    let equals = if defs.is_empty() { "" } else { " = " };
    let gap = if srcs.is_empty() { "" } else { " " };
    write!(out, "    {defs}{equals}{operation}{gap}{srcs}")
}

fn end_line(out: &mut Formatter, targets: &[Block]) -> fmt::Result {
    out.write_str(if targets.is_empty() { "" } else { " ->" })?;
    for target in targets {
        write!(out, " {target}")?;
    }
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
            let input = |(&word, pred)| format!("[{} {pred}]", word_text(word, target));
            let inputs: Vec<_> = phi.inputs.iter().zip(&data.preds).map(input).collect();
            let def =
                if self.is_allocated(phi.def) { assigned_text(phi.def) } else { register_text(phi.def) };
            write_operation(out, &[def], "phi", &inputs)?;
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
            Op::Opaque(id) => match self.code.signatures[id].body {
                Body::Empty | Body::Assembly(_) => "opaque".into(),
                Body::Call(number) => format!("call:{number}"),
                Body::Return => "return".into(),
            },
            Op::FrameSize => "frame_size".into(),
            Op::StackMark => "stack_mark".into(),
            Op::VariableAddress(index) => format!("address_of:{index}"),
            Op::Diverge { taken } => format!("diverge:{taken}"),
            Op::Spill(slot) => format!("spill:{slot}"),
            Op::Reload(slot) => format!("reload:{slot}"),
            Op::Move => "move".into(),
            Op::Swap => "swap".into(),
        };
        let signature = self.code.constrained_operands(inst, target);
        let text = |operand: &crate::Operand| self.operand_text(inst, operand.words.clone(), target);
        let defs: Vec<_> = signature.defs.iter().map(text).collect();
        let srcs: Vec<_> = signature.srcs.iter().map(text).collect();
        if let Op::Opaque(_) = inst.op {
            write_operation(out, &defs, &operation, &srcs)?;
            constraints::write(out, &self.code, &signature, target)?;
        } else {
            write_operation(out, &defs, &operation, &srcs[..Inst::SRC_SLOTS])?;
            if !inst.tied_source().is_empty() {
                write!(out, " tied:{}", srcs[Inst::SRC_SLOTS])?;
            }
        }
        Attributes { mods: inst.mods, encoding: inst.encoding, order: inst.order, note: inst.note }
            .write(out)?;
        match &signature.body {
            Body::Assembly(text) => write!(out, " {}", serde_json::to_string(text).map_err(|_| fmt::Error)?),
            _ => Ok(()),
        }
    }

    /// A register shows its physical register once its bank is allocated. An input has one from the start.
    fn operand_text(&self, inst: &Inst, words: Range<usize>, target: Target) -> String {
        let text = |&word: &Word| match word {
            Word::Reg(reg) if inst.op == Op::Input || self.is_allocated(reg) => assigned_text(reg),
            _ => word_text(word, target),
        };
        match &self.code.words[words] {
            [] => "_".into(),
            [word] => text(word),
            words => format!("[{}]", words.iter().map(text).collect::<Vec<_>>().join(" ")),
        }
    }

    fn is_allocated(&self, reg: Reg) -> bool {
        self.code.allocated[reg.bank as usize]
    }
}

fn register_text(reg: Reg) -> String {
    format!("%{}{}", reg.bank.letter(), reg.id.as_u32())
}

fn assigned_text(reg: Reg) -> String {
    format!("{}@{}", register_text(reg), reg.at)
}

fn word_text(word: Word, target: Target) -> String {
    match word {
        Word::Reg(reg) => register_text(reg),
        Word::Const(bits) => constant(bits.into()),
        Word::Fixed(reg) => reg.display(target).to_string(),
        Word::Undef => "undef".into(),
    }
}

/// Writes a block's entry in the wave plan.
fn write_stop(out: &mut Formatter, stop: &Stop) -> fmt::Result {
    match stop.arrival {
        Arrival::Direct => {}
        Arrival::Reconverge => out.write_str(" gather")?,
        Arrival::Restore(earlier) => write!(out, " restore:b{earlier}")?,
    }
    for later in &stop.waiting {
        write!(out, " waiting:b{later}")?;
    }
    if let Some(later) = stop.skip_to {
        write!(out, " skip:b{later}")?;
    }
    Ok(())
}
