//! Prepares opaque instructions for spilling and assignment.
//!
//! Assignment keeps a value in one register at a time. So a fixed or tied source that is needed anywhere else
//! gets a copy of its own, as in LLVM's `TwoAddressInstructionPass`. After that, an instruction's constraints
//! and clobbers come down to a number of [extra registers](extra_pressure), which spilling can free.

use cranelift_entity::EntityRef;
use wavelift_isa::Target;
use wavelift_mir::{
    Bank, Constraint, DeathMarker, Function, Inst, Liveness, Op, Pressure, RegSet, Signature, Word,
};

/// Makes every word of `bank` in a fixed or tied source a value that dies there, and that the instruction
/// reads once. Leaves the deaths stale. The copies stay within their blocks, so `liveness` stays true.
pub fn isolate_sources(func: &mut Function, liveness: &Liveness, bank: Bank, target: Target) {
    let mut deaths = DeathMarker::default();
    let mut copies = Vec::new();
    for block in func.blocks.keys() {
        if !func.blocks[block].insts.iter().any(|inst| is_opaque_in(bank, inst)) {
            continue;
        }
        deaths.mark(func, liveness, block);
        for index in 0..func.blocks[block].insts.len() {
            let inst = func.blocks[block].insts[index];
            if is_opaque_in(bank, &inst) {
                copy_shared_sources(func, &inst, bank, target, |copy| copies.push((index, copy)));
            }
        }
        func.blocks[block].insert_all(&mut copies);
    }
}

fn is_opaque_in(bank: Bank, inst: &Inst) -> bool {
    matches!(inst.op, Op::Opaque(_)) && inst.banks().has(bank)
}

fn copy_shared_sources(
    func: &mut Function,
    inst: &Inst,
    bank: Bank,
    target: Target,
    mut emit: impl FnMut(Inst),
) {
    let signature = func.constrained_operands(inst, target);
    let dying: Vec<_> = func.regs(inst.srcs()).filter(|src| src.dies).map(|src| src.id).collect();
    for (index, src) in signature.srcs.iter().enumerate() {
        if src.constraint == Constraint::Any && !signature.is_tied_source(index) {
            continue;
        }
        for word in src.words.clone() {
            let Some(reg) = func.words[word].in_bank(bank) else { continue };
            let mentions = func.regs(inst.srcs()).filter(|other| other.id == reg.id).count();
            if mentions > 1 || !dying.contains(&reg.id) {
                let copy = func.new_reg(bank);
                emit(func.create_copy(copy, Word::Reg(reg), inst.loc));
                func.words[word] = Word::Reg(copy);
            }
        }
    }
}

/// The registers of `bank` that an instruction clobbers or fixes. No other value can be in them.
pub fn reserved_registers(func: &Function, signature: &Signature, bank: Bank) -> RegSet {
    let mut reserved = signature.clobbers[bank as usize];
    for operand in signature.operands().filter(|operand| func.bank_of(operand) == Some(bank)) {
        reserved.extend(operand.fixed_registers().unwrap_or_default());
    }
    reserved
}

/// How many of the first `limit` registers of `bank` an opaque instruction may need, beside those of the values
/// that are live before it.
pub fn extra_pressure(func: &Function, inst: &Inst, bank: Bank, limit: u32, target: Target) -> usize {
    let signature = func.constrained_operands(inst, target);
    let reserved =
        reserved_registers(func, &signature, bank).iter().filter(|&reg| reg < limit as usize).count();
    let fixed_sources = signature.srcs.iter().filter(|src| src.constraint != Constraint::Any);
    let already_live = fixed_sources.flat_map(|src| func.regs_in(bank, src.words.clone())).count();
    let free_results = signature.defs.iter().filter(|def| def.constraint == Constraint::Any);
    reserved.saturating_sub(already_live)
        + free_results.flat_map(|def| func.regs_in(bank, def.words.clone())).count()
}

/// Raises the peak pressure of each block to what its opaque instructions need. Needs deaths marked.
pub fn raise_peaks(
    peaks: &mut [Pressure],
    func: &Function,
    liveness: &Liveness,
    bank: Bank,
    limit: u32,
    target: Target,
) {
    for (block, data) in func.blocks.iter() {
        let Some(first) = data.insts.iter().position(|inst| is_opaque_in(bank, inst)) else { continue };
        let peak = &mut peaks[block.index()][bank];
        let mut live = liveness.live_out(block).pressure()[bank] as usize;
        for inst in data.insts[first..].iter().rev() {
            live -= func.regs_in(bank, inst.defs()).filter(|def| !def.dies).count();
            live += func.regs_in(bank, inst.srcs()).filter(|src| src.dies).count();
            if is_opaque_in(bank, inst) {
                let needed = live + extra_pressure(func, inst, bank, limit, target);
                *peak = (*peak).max(needed as u32);
            }
        }
    }
}
