//! Reads the blocks of a kernel that has been lowered.

use wavelift_ir::Error;
use wavelift_isa::{Flags, Inst, Operand};

use super::line::{self, Line, number};
use super::read::{BlockText, Scope};
use crate::program::{Block, Instruction, Interface, Kernel, Note, Place};

pub fn kernel(interface: Interface, blocks: &[BlockText], scope: &Scope) -> Result<Kernel, Error> {
    let read_block = |&(label, lines): &BlockText| {
        if !label.text.is_empty() {
            return Err(label.expected("the end of the line", label.text));
        }
        Ok(Block {
            insts: lines
                .iter()
                .map(|&line| instruction(line, blocks.len(), scope))
                .collect::<Result<_, _>>()?,
        })
    };
    Ok(Kernel { interface, blocks: blocks.iter().map(read_block).collect::<Result<_, _>>()? })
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
    (inst.mods, inst.encoding) = (parts.attributes.mods, parts.attributes.encoding.unwrap_or(inst.encoding));

    let note = match (&parts.targets[..], opcode.info().is(Flags::BRANCH), parts.attributes.note) {
        (
            [],
            false,
            Note::RelativeLow(Place::Variable { index, .. })
            | Note::RelativeHigh(Place::Variable { index, .. }),
        ) if index as usize >= scope.variables
            || !srcs.iter().any(|src| matches!(src, Operand::Const(_))) =>
        {
            return Err(line.fault("an address needs a variable that exists, and a constant to stand in"));
        }
        ([], false, note) => note,
        ([block], true, _) => Note::Target(block.as_u32()),
        _ => return Err(line.fault("a branch has one target, and nothing else has any")),
    };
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
