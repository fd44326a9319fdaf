//! The machine verifier: checks that machine IR is well formed, whether a pass made it or a person wrote it.
//!
//! LLVM's counterpart is `MachineVerifier`, and ACO's is `validate_ir`. Whether registers were allocated
//! correctly is a question for the allocator's own checker.

use std::ops::Range;

use cranelift_entity::EntityRef;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Error, Loc};
use wavelift_isa::{
    Encoding, Flags, Format, Opcode, OperandType, Target, Unit, check_operands, check_pair, check_request,
};

use crate::program::{Instruction, Kernel, Note};
use crate::{
    BANK_SIZE, Bank, BlockData, Body, Constraint, Function, Inst, Liveness, Op, Operand, Reg, RegSet,
    Signature, Word,
};

type Verdict = Result<(), &'static str>;

fn require(holds: bool, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(fault) }
}

/// Checks the edges, the phis, each operand against its opcode's signature, the way of SCC, that every
/// path to a use passes a definition, and before allocation that there is only one.
pub fn verify(func: &Function, target: Target) -> Result<(), Error> {
    let cfg = Cfg::new(func);
    let mut is_defined = vec![false; func.banks.len()];
    // The masks of `linearize` are defined again and again, and so is whatever the allocator moves.
    let mut is_single = vec![!func.allocated.contains(&true); func.banks.len()];
    for phi in func.blocks.values().flat_map(|data| &data.phis) {
        is_single[phi.def.id.index()] |= !func.allocated[phi.def.bank as usize];
    }
    for (block, data) in func.blocks.iter() {
        let fail = |loc, fault| Error::new(loc, format!("in {block}, {fault}"));
        let end = data.insts.last().map_or(Loc::NONE, |last| last.loc);
        check_edges(func, &cfg, block, data).map_err(|fault| fail(end, fault))?;
        let mut scc_is_set = false;
        for inst in &data.insts {
            let signature = func.constrained_operands(inst, target);
            require(scc_is_set || !inst.reads_scc(), "SCC is read before it is set")
                .and_then(|()| check_words(func, inst, &signature))
                .and_then(|()| check_operation(func, inst, &signature, target))
                .map_err(|fault| fail(inst.loc, fault))?;
            if inst.writes_scc() {
                scc_is_set = !matches!(inst.op, Op::Opaque(_) | Op::StackMark);
            }
        }
        let results = data.insts.iter().flat_map(|inst| func.regs(inst.defs()).map(|def| (def, inst.loc)));
        for (def, loc) in data.phis.iter().map(|phi| (phi.def, Loc::NONE)).chain(results) {
            if std::mem::replace(&mut is_defined[def.id.index()], true) && is_single[def.id.index()] {
                return Err(fail(loc, "a register is defined twice"));
            }
        }
    }
    // Per-lane values follow the lanes' edges, which are gone soon after those values are allocated.
    for bank in Bank::ALL {
        if (bank == Bank::Scalar || !func.allocated[bank as usize])
            && let Some(reg) = Liveness::new(func, Some(bank)).live_in(Block::ENTRY).iter().next()
        {
            return Err(Error::new(Loc::NONE, format!("{reg} can be read before it is defined")));
        }
    }
    Ok(())
}

/// How many successors the block of `inst` has, if that ends it.
fn successors_after(func: &Function, inst: &Inst) -> Option<usize> {
    match inst.op {
        Op::Opaque(_) if func.body_of(inst) == Some(&Body::Return) => Some(0),
        Op::Diverge { .. } => Some(2),
        Op::Machine(Opcode::SBranch) => Some(1),
        Op::Machine(opcode) if opcode.info().unit == Unit::Branch => {
            Some(if opcode.info().is(Flags::BRANCH) { 2 } else { 0 })
        }
        _ => None,
    }
}

fn check_edges(func: &Function, cfg: &Cfg, block: Block, data: &BlockData) -> Verdict {
    let (last, others) = data.insts.split_last().ok_or("there is no instruction")?;
    let mut after_inputs = data.insts.iter().skip_while(|inst| inst.op == Op::Input && block == Block::ENTRY);
    require(
        others.iter().all(|inst| successors_after(func, inst).is_none()),
        "a branch is not the last instruction",
    )?;
    require(
        successors_after(func, last) == Some(data.succs.len()),
        "the last instruction does not fit the successors",
    )?;
    require(!matches!(data.succs[..], [yes, no] if yes == no), "both sides of a branch are one block")?;
    require(after_inputs.all(|inst| inst.op != Op::Input), "an input comes after another instruction")?;
    require(
        cfg.is_reachable(block) && data.preds.is_empty() == (block == Block::ENTRY),
        "the entry is not the one way in",
    )?;
    let listed_both_ways = data.succs.iter().all(|&succ| func.blocks[succ].preds.contains(&block))
        && data.preds.iter().all(|&pred| func.blocks[pred].succs.contains(&block));
    require(listed_both_ways, "predecessors and successors disagree")?;
    for phi in &data.phis {
        let suits = |input: &Word| *input == Word::Undef || input.in_bank(phi.def.bank).is_some();
        let is_whole = phi.inputs.len() == data.preds.len() && phi.inputs.iter().all(suits);
        require(is_whole && block != Block::ENTRY, "a phi lacks an input of its own bank for some edge")?;
    }
    Ok(())
}

/// What holds for the operands of any operation.
fn check_words(func: &Function, inst: &Inst, signature: &Signature) -> Verdict {
    for operand in signature.operands() {
        let words = &func.words[operand.words.clone()];
        let kind = |word: &Word| (std::mem::discriminant(word), word.reg().map(|reg| reg.bank));
        require(words.iter().all(|word| kind(word) == kind(&words[0])), "a tuple mixes kinds of words")?;
        let is_repeated = |(index, word): (usize, &Word)| {
            word.reg().is_some_and(|reg| {
                words[..index].iter().any(|other| other.reg().is_some_and(|other| other.id == reg.id))
            })
        };
        require(!words.iter().enumerate().any(is_repeated), "a tuple names a register twice")?;
        let end = words
            .first()
            .and_then(|first| first.reg())
            .map_or(0, |first| usize::from(first.at) + words.len());
        require(end <= BANK_SIZE, "a tuple runs past the last register")?;
    }
    // The allocator cannot hold one value in two places at once.
    let tuples = signature.srcs.iter().map(|src| src.words.clone()).filter(|words| words.len() > 1);
    let ids = |words: &Range<usize>| func.regs(words.clone()).map(|reg| reg.id);
    let clash =
        |a: &Range<usize>, b| !ids(a).eq(ids(&b)) && ids(a).any(|id| ids(&b).any(|other| other == id));
    require(
        !tuples.clone().any(|a| tuples.clone().any(|b| clash(&a, b))),
        "two tuples that differ share a register",
    )?;
    require(!func.words[inst.words()].contains(&Word::Undef), "only a phi may read `undef`")?;
    require(
        !func.words[inst.defs()].iter().any(|word| matches!(word, Word::Const(_))),
        "a result is a constant",
    )?;
    require(
        !matches!(inst.note, Note::Target(_) | Note::RelativeLow(_) | Note::RelativeHigh(_)),
        "only layout gives an address",
    )
}

/// Whether the operands are those that the operation takes.
fn check_operation(func: &Function, inst: &Inst, signature: &Signature, target: Target) -> Verdict {
    let width_in = |bank, words: Range<usize>| func.regs_in(bank, words).count();
    let is_mask = |words| width_in(Bank::Scalar, words) == usize::from(target.mask_words());
    let regs = |words| func.regs(words).count();
    let shape = [inst.defs().len(), inst.srcs().len()];
    let is_allocated = |words| func.regs(words).all(|reg| func.allocated[reg.bank as usize]);
    let fits = match inst.op {
        Op::Machine(opcode) => return check_machine(func, inst, opcode, target),
        Op::Masked(opcode) => {
            return require(is_mask(inst.src(3)), "the mask is missing")
                .and(check_machine(func, inst, opcode, target));
        }
        Op::Opaque(_) => return check_constraints(func, signature, target).and(check_body(func, signature)),
        Op::FrameSize => {
            matches!(shape, [1, 0 | 1]) && width_in(Bank::Scalar, inst.words()) == inst.words().len()
        }
        Op::StackMark => {
            shape == [1, 1]
                && width_in(Bank::Scalar, inst.words()) == 2
                && !func.allocated[Bank::Scalar as usize]
        }
        Op::RowScan(opcode) => {
            let rows = target.wave_size() as usize / 16;
            let words = width_in(Bank::Vector, inst.src(0));
            let totals = width_in(Bank::Scalar, inst.def(1));
            let may_join_rows = target.generation() == wavelift_isa::Generation::Gfx9;
            (1..=3).contains(&words)
                && (inst.def(0).is_empty() || width_in(Bank::Vector, inst.def(0)) == words)
                && (totals == words * rows || totals == words && may_join_rows)
                && is_mask(inst.src(1))
                && matches!(
                    opcode.info().srcs,
                    [OperandType::B32, OperandType::B32] | [OperandType::F32, OperandType::F32]
                )
        }
        Op::Input => shape == [1, 0] && regs(inst.def(0)) == 1,
        Op::VariableAddress(_) => shape == [2, 0] && width_in(Bank::Scalar, inst.def(0)) == 2,
        Op::Diverge { .. } => shape[0] == 0 && is_mask(inst.src(0)),
        Op::Spill(_) => shape == [0, 1] && regs(inst.src(0)) == 1 && is_allocated(inst.words()),
        Op::Reload(_) => shape == [1, 0] && regs(inst.def(0)) == 1 && is_allocated(inst.words()),
        Op::Move => shape == [1, 1] && regs(inst.words()) == 2 && is_allocated(inst.words()),
        Op::Swap => shape == [2, 2] && regs(inst.words()) == 4 && is_allocated(inst.words()),
    };
    require(fits, "the operands do not fit the operation")
}

/// Whether a call or a return has the operands that the calling convention gives it.
fn check_body(func: &Function, signature: &Signature) -> Verdict {
    let fixed_scalars = |index: usize| {
        let src = signature.srcs.get(index).filter(|src| func.bank_of(src) == Some(Bank::Scalar))?;
        src.fixed_registers()
    };
    let is_stack_pointer =
        |regs: &Range<usize>| regs.len() == 1 && regs.start >= 6 && regs.start.is_multiple_of(2);
    let return_address = fixed_scalars(0).filter(is_stack_pointer).map(|regs| regs.start - 2..regs.start);
    match signature.body {
        Body::Empty | Body::Assembly(_) => Ok(()),
        Body::Call(_) => require(return_address.is_some(), "the stack pointer is missing"),
        Body::Return => require(
            return_address.is_some() && return_address == fixed_scalars(1),
            "the stack pointer or the return address is missing",
        ),
    }
}

/// Whether some allocation could satisfy all the constraints of an opaque instruction, whose `signature` names words
/// of the pool. The error says why not.
pub fn check_constraints(func: &Function, signature: &Signature, target: Target) -> Result<(), &'static str> {
    for operand in signature.operands() {
        let is_immediate = matches!(func.words[operand.words.clone()], [Word::Const(_), ..])
            && operand.constraint == Constraint::Any;
        require(is_immediate || func.bank_of(operand).is_some(), "an operand is not a virtual register")?;
    }
    for src in &signature.srcs {
        let is_plain = !src.is_early_clobber && !matches!(src.constraint, Constraint::Tied(_));
        require(is_plain, "only a result can be tied or early-clobber")?;
    }
    let mut is_tied = vec![false; signature.srcs.len()];
    for def in &signature.defs {
        let Constraint::Tied(index) = def.constraint else { continue };
        let src = signature.srcs.get(usize::from(index)).ok_or("a result is tied to no source")?;
        let fits = src.words.len() == def.words.len() && func.bank_of(src) == func.bank_of(def);
        require(fits, "a tied source does not fit its result")?;
        require(!is_tied[usize::from(index)], "two results are tied to one source")?;
        is_tied[usize::from(index)] = true;
    }
    for bank in Bank::ALL {
        check_fixed_registers(func, signature, bank, target)?;
    }
    Ok(())
}

fn check_fixed_registers(func: &Function, signature: &Signature, bank: Bank, target: Target) -> Verdict {
    let is_allocatable = |reg: usize| reg < if bank == Bank::Scalar { Reg::VCC_PAIR.end } else { BANK_SIZE };
    let clobbers = signature.clobbers[bank as usize];
    require(clobbers.iter().all(is_allocatable), "a clobbered register is never allocated")?;
    let claim = |operand: &Operand, taken: &mut RegSet| {
        let Some(regs) = operand.fixed_registers() else { return Ok(()) };
        require(regs.clone().all(is_allocatable), "a fixed register is never allocated")?;
        require(regs.start % bank.alignment(regs.len(), target) == 0, "a fixed tuple is not aligned")?;
        require(!regs.clone().any(|reg| taken.contains(reg)), "two operands are fixed to one register")?;
        taken.extend(regs);
        Ok(())
    };
    // The registers that are taken when the instruction starts, and when it ends.
    let mut at_start = RegSet::default();
    let mut at_end = RegSet::default();
    for src in signature.srcs.iter().filter(|src| func.bank_of(src) == Some(bank)) {
        claim(src, &mut at_start)?;
    }
    for def in signature.defs.iter().filter(|def| func.bank_of(def) == Some(bank)) {
        match def.constraint {
            Constraint::Tied(index) => claim(&signature.srcs[usize::from(index)], &mut at_end)?,
            _ => claim(def, &mut at_end)?,
        }
        if def.is_early_clobber {
            claim(def, &mut at_start)?;
        }
    }
    Ok(())
}

/// Whether the operands of a hardware instruction have the widths and banks that its opcode takes.
fn check_machine(func: &Function, inst: &Inst, opcode: Opcode, target: Target) -> Verdict {
    let info = opcode.info();
    let named_sources = if inst.op == Op::Masked(opcode) { 4 } else { info.srcs.len() };
    let spare_defs = (info.defs.len()..Inst::DEF_SLOTS).map(|slot| inst.def(slot));
    let spare_srcs = (named_sources..Inst::SRC_SLOTS).map(|slot| inst.src(slot));
    require(spare_defs.chain(spare_srcs).all(|words| words.is_empty()), "there are too many operands")?;
    let defs = info.defs.iter().take(Inst::DEF_SLOTS).enumerate().map(|(index, ty)| (inst.def(index), ty));
    for (words, &ty) in defs.chain(info.srcs.iter().enumerate().map(|(index, ty)| (inst.src(index), ty))) {
        // Its width is checked against the tied source, which may hold more than the opcode's result.
        let is_tied = words == inst.def(0) && inst.tied_source().len() > 1;
        let words = &func.words[words];
        let Some(first) = words.first().filter(|first| !matches!(first, Word::Fixed(_))) else { continue };
        // One constant stands for a whole matrix.
        let is_any_width =
            is_tied || ty.varies() || info.unit == Unit::Matrix && matches!(words, [Word::Const(_)]);
        require(
            is_any_width || words.len() == usize::from(ty.words(target)),
            "an operand has the wrong width",
        )?;
        let is_scalar = !info.is_vector()
            || matches!(
                ty,
                OperandType::Mask
                    | OperandType::Vcc
                    | OperandType::Sgpr
                    | OperandType::Base
                    | OperandType::M0
            );
        require(!(is_scalar && first.is_vector()), "a scalar operand is in a vector register")?;
    }
    let tied = inst.tied_source();
    require(
        tied.is_empty()
            || func.regs_in(Bank::Vector, inst.def(0)).count() == func.regs_in(Bank::Vector, tied).count(),
        "a tied source does not fit its result",
    )
}

/// Checks each instruction of a lowered kernel, and that control stays inside it. Until it has been shrunk,
/// an instruction may be legal only in the encoding that it will get then.
pub fn verify_kernel(kernel: &Kernel, target: Target) -> Result<(), Error> {
    for group in kernel
        .blocks
        .iter()
        .flat_map(|block| block.insts.chunk_by(|first, _| first.inst.encoding == Encoding::DualX))
    {
        let Instruction { inst, loc, .. } = &group[0];
        let short = wavelift_isa::Inst { encoding: Encoding::E32, ..*inst };
        let verdict = match group {
            [_] if inst.opcode.info().format == Format::Pseudo => check_request(inst, target),
            [_] if !matches!(inst.encoding, Encoding::DualX | Encoding::DualY) => {
                check_operands(inst, target)
                    .or_else(|fault| check_operands(&short, target).map_err(|_| fault))
            }
            _ => check_pair(inst, &group[group.len().min(2) - 1].inst, target),
        };
        verdict.map_err(|fault| {
            Error::new(*loc, format!("in this `{}`, {fault}", inst.opcode.info().mnemonic(target)))
        })?;
    }
    match kernel.blocks.last() {
        Some(last) if !last.insts.iter().any(Instruction::ends_flow) => Err(Error::new(
            last.insts.last().map_or(Loc::NONE, |last| last.loc),
            "control runs off the end of the kernel",
        )),
        _ => Ok(()),
    }
}
