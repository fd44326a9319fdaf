//! Reads the machine IR text of a kernel that has only the hardware's instructions and registers.

use wavelift_ir::Error;
use wavelift_isa::{Flags, Inst, Operand};

use super::line::{self, Line, number};
use super::read::{BlockText, Scope};
use crate::program::{Block, Instruction, Interface, Kernel, Note, Place};

pub fn kernel(interface: Interface, blocks: &[BlockText], scope: &Scope) -> Result<Kernel, Error> {
    let mut kernel = Kernel { interface, blocks: Vec::with_capacity(blocks.len()) };
    for &(label, lines) in blocks {
        if !label.text.is_empty() {
            return Err(label.expected("the end of the line", label.text));
        }
        let insts = lines.iter().map(|&line| instruction(line, blocks.len(), scope));
        kernel.blocks.push(Block { insts: insts.collect::<Result<_, _>>()? });
    }
    Ok(kernel)
}

fn instruction(line: Line, block_count: usize, scope: &Scope) -> Result<Instruction, Error> {
    let parts = line.parts(block_count)?;
    let opcode = scope.names.opcode(line, parts.operation)?;
    let operands = |operands: &[line::Operand]| -> Result<Vec<_>, Error> {
        operands.iter().map(|words| operand(line, words, scope)).collect()
    };
    let defs = operands(&parts.defs)?;
    let srcs = operands(&parts.srcs)?;
    let mut inst = Inst::new(opcode, &defs, &srcs, scope.names.target);
    if defs.len() > inst.defs.len() || srcs.len() > inst.srcs.len() || parts.tied.is_some() {
        return Err(line.fault("there are too many operands"));
    }
    inst.mods = parts.attributes.mods;
    inst.encoding = parts.attributes.encoding.unwrap_or(inst.encoding);

    let is_branch = opcode.info().is(Flags::BRANCH);
    let note = match parts.targets[..] {
        [] if !is_branch => parts.attributes.note,
        [block] if is_branch => Note::Target(block.as_u32()),
        _ => return Err(line.fault("a branch has one target, and nothing else has any")),
    };
    if let Note::RelativeLow(place) | Note::RelativeHigh(place) = note {
        let is_missing = matches!(place, Place::Variable { index, .. } if index as usize >= scope.variables);
        let has_constant = srcs.iter().any(|src| matches!(src, Operand::Const(_)));
        if is_missing || !has_constant {
            return Err(line.fault("an address needs a variable that exists, and a constant to stand in"));
        }
    }
    Ok(Instruction { inst, loc: line.loc, note })
}

fn operand(line: Line, words: &[&str], scope: &Scope) -> Result<Operand, Error> {
    let found = match *words {
        [] => Some(Operand::None),
        [word] => number(word).map(Operand::Const).or_else(|| scope.names.register(word).map(Operand::Reg)),
        _ => None,
    };
    found.ok_or_else(|| line.expected("a register, a constant or an attribute", &words.join(" ")))
}
