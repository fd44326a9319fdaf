//! Prints R600's machine IR, for `--print-after`. Nothing reads this text back.

use std::fmt::{self, Formatter};

use wavelift_ir::Block;
use wavelift_isa::r600::{Channel, Gpr, Slot};

use super::{Function, Inst, Op, Operand, Src, Starts, Step};
use crate::VReg;

fn letter(channel: Channel) -> char {
    ['x', 'y', 'z', 'w'][channel as usize]
}

fn cell(gpr: Gpr) -> String {
    format!("R[{}{}].{}", gpr.index, if gpr.relative { "+AR" } else { "" }, letter(gpr.channel))
}

impl fmt::Display for Function {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "kernel {:?}", self.name)?;
        if self.layout.is_empty() {
            for (block, data) in self.blocks.iter() {
                if !data.insts.is_empty() || !data.preds.is_empty() {
                    self.write_block(block, out)?;
                }
            }
        }
        for step in &self.layout {
            match *step {
                Step::Block(block) => self.write_block(block, out)?,
                _ => writeln!(out, "{}", format!("{step:?}").to_lowercase())?,
            }
        }
        Ok(())
    }
}

impl Function {
    fn write_block(&self, block: Block, out: &mut Formatter) -> fmt::Result {
        let data = &self.blocks[block];
        writeln!(out, "{block}: ; from {:?}, to {:?}", &data.preds[..], &data.succs[..])?;
        for phi in &data.phis {
            let inputs: Vec<_> = phi.inputs.iter().map(|&input| self.source(input)).collect();
            writeln!(out, "    {} = phi {}", self.register(phi.def), inputs.join(", "))?;
        }
        for inst in &data.insts {
            let margin = if inst.issue.starts == Starts::Nothing { "  | " } else { "    " };
            writeln!(out, "{margin}{}", self.text_of(inst))?;
        }
        Ok(())
    }

    /// The text of one instruction.
    pub fn text_of(&self, inst: &Inst) -> String {
        let mut defs = Vec::new();
        inst.for_each_def(|def| defs.push(self.register(def)));
        let sources = |range: std::ops::Range<usize>| inst.srcs[range].iter().map(|&src| self.source(src));
        let index = if inst.srcs[1] == Src::ZERO { None } else { Some(self.source(inst.srcs[1])) };
        let (name, operands): (_, Vec<_>) = match inst.op {
            Op::Alu(op) => (op.info().mnemonic, sources(0..op.info().sources).collect()),
            Op::Pop => ("POP", Vec::new()),
            Op::ReadFrame(gpr) => ("READ", [cell(gpr)].into_iter().chain(index).collect()),
            Op::WriteFrame(gpr) => {
                ("WRITE", [cell(gpr)].into_iter().chain(index).chain(sources(0..1)).collect())
            }
            Op::Fetch { buffer, format, offset } => {
                (format.mnemonic(), sources(0..1).chain([format!("+{offset}, buffer {buffer}")]).collect())
            }
            Op::Rat { op, .. } => {
                let data = inst.tuple.iter().filter_map(|reg| Some(self.register(reg.expand()?)));
                (op.mnemonic(), sources(0..1).chain(data).collect())
            }
            Op::Fence => ("FENCE", Vec::new()),
        };
        let equals = if defs.is_empty() { "" } else { " = " };
        format!("{}{equals}{name} {}", defs.join(", "), operands.join(", ")).trim_end().to_owned()
    }

    fn register(&self, reg: VReg) -> String {
        match (self.regs[reg].gpr, self.regs[reg].channel) {
            (Some(gpr), Some(channel)) => format!("{reg}:R{gpr}.{}", letter(channel)),
            (None, Some(channel)) => format!("{reg}.{}", letter(channel)),
            _ => reg.to_string(),
        }
    }

    fn source(&self, src: Src) -> String {
        let text = match src.operand {
            Operand::Reg(reg) => self.register(reg),
            Operand::Const(bits) => format!("{bits:#x}"),
            Operand::Param(dword) => format!("param[{dword}]"),
            Operand::Address(variable, offset) => format!("data{variable}{offset:+}"),
            Operand::Forwarded(Slot::Vector(channel)) => format!("PV.{}", letter(channel)),
            Operand::Forwarded(Slot::Trans) => "PS".into(),
        };
        let sign = if src.neg { "-" } else { "" };
        let bar = if src.abs { "|" } else { "" };
        format!("{sign}{bar}{text}{bar}")
    }
}
