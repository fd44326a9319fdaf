//! Checks that machine IR is well formed.

use wavelift_ir::{Block, Error, Loc};
use wavelift_isa::{OperandType, Target, Unit};

use crate::{Bank, BlockData, Function, Inst, Liveness, MAX_DEFS, Op, Word};

/// Checks the edges, the phis, each operand against its opcode's signature, the way of SCC, and that
/// every path to a use passes a definition.
pub fn verify(func: &Function, target: Target) -> Result<(), Error> {
    for (block, data) in func.blocks.iter() {
        let fail = |loc, fault| Error::new(loc, format!("in {block}, {fault}"));
        check_edges(func, block, data).map_err(|fault| fail(Loc::NONE, fault))?;
        let mut scc_is_set = false;
        for inst in &data.insts {
            if inst.reads_scc() && !scc_is_set {
                return Err(fail(inst.loc, "SCC is read before it is set"));
            }
            scc_is_set |= inst.writes_scc();
            check_operands(func, inst, target).map_err(|fault| fail(inst.loc, fault))?;
        }
    }
    // Per-lane values follow the lanes' edges, which are gone soon after those values are allocated.
    let traceable =
        Bank::ALL.into_iter().filter(|&bank| bank == Bank::Scalar || !func.allocated[bank as usize]);
    let mut undefined =
        traceable.filter_map(|bank| Liveness::new(func, Some(bank)).live_in(Block::ENTRY).first().copied());
    undefined
        .next()
        .map_or(Ok(()), |reg| Err(Error::new(Loc::NONE, format!("{reg} can be read before it is defined"))))
}

fn ends_block(inst: &Inst) -> bool {
    matches!(inst.op, Op::Diverge { .. })
        || inst.opcode().is_some_and(|opcode| opcode.info().unit == Unit::Branch)
}

fn check_edges(func: &Function, block: Block, data: &BlockData) -> Result<(), &'static str> {
    if data.insts.iter().position(ends_block).is_none_or(|index| index + 1 != data.insts.len()) {
        return Err("the last instruction is not the only branch");
    }
    if data.insts.iter().skip_while(|inst| inst.op == Op::Input).any(|inst| inst.op == Op::Input) {
        return Err("an input comes after another instruction");
    }
    let listed_both_ways = data.succs.iter().all(|&succ| func.blocks[succ].preds.contains(&block))
        && data.preds.iter().all(|&pred| func.blocks[pred].succs.contains(&block));
    if !listed_both_ways {
        return Err("predecessors and successors disagree");
    }
    for phi in &data.phis {
        let suits = |input: &Word| *input == Word::Undef || input.in_bank(phi.def.bank).is_some();
        if phi.inputs.len() != data.preds.len() || !phi.inputs.iter().all(suits) {
            return Err("a phi lacks an input of its own bank for some edge");
        }
    }
    Ok(())
}

fn check_operands(func: &Function, inst: &Inst, target: Target) -> Result<(), &'static str> {
    let Some(info) = inst.opcode().map(|opcode| opcode.info()) else { return Ok(()) };
    let defs = info.defs.iter().take(MAX_DEFS).enumerate().map(|(index, ty)| (inst.def(index), ty));
    for (words, &ty) in defs.chain(info.srcs.iter().enumerate().map(|(index, ty)| (inst.src(index), ty))) {
        let words = &func.words[words];
        let Some(first) = words.first().filter(|first| !matches!(first, Word::Fixed(_))) else { continue };
        let kind = |word: &Word| word.reg().map(|reg| reg.bank);
        if words.iter().any(|word| kind(word) != kind(first)) {
            return Err("a tuple mixes kinds of words");
        }
        if !matches!(ty, OperandType::Address | OperandType::Base)
            && words.len() != usize::from(ty.words(target))
        {
            return Err("an operand has the wrong width");
        }
        if first.is_vector()
            && (!info.is_vector() || matches!(ty, OperandType::Mask | OperandType::Sgpr | OperandType::Base))
        {
            return Err("a scalar operand is in a vector register");
        }
    }
    Ok(())
}
