//! Prepares opaque instructions for spilling and assignment.
//!
//! Assignment keeps a value in one register at a time. So a fixed or tied source that is needed anywhere else
//! gets a copy of its own, as in LLVM's `TwoAddressInstructionPass`. After that, an instruction's constraints
//! and clobbers come down to a number of [extra registers](extra_pressure), which spilling can free.

use cranelift_entity::EntityRef;
use wavelift_isa::Target;
use wavelift_mir::{Bank, Constraint, Function, Inst, Liveness, Op, Pressure, RegSet, Signature, Word};

/// Makes every word of `bank` in a fixed or tied source a value that dies there, and that the instruction
/// reads once. Needs deaths marked, and leaves them stale.
pub fn isolate_sources(func: &mut Function, bank: Bank, target: Target) {
    for block in func.blocks.keys() {
        let mut output = Vec::new();
        for inst in std::mem::take(&mut func.blocks[block].insts) {
            if let Op::Opaque(_) = inst.op {
                copy_shared_sources(func, &inst, bank, target, &mut output);
            }
            output.push(inst);
        }
        func.blocks[block].insts = output;
    }
}

fn copy_shared_sources(func: &mut Function, inst: &Inst, bank: Bank, target: Target, output: &mut Vec<Inst>) {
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
                output.push(func.create_copy(copy, Word::Reg(reg), inst.loc));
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

/// Raises the peak pressure of each block to what its opaque instructions need.
pub fn raise_peaks(
    peaks: &mut [Pressure],
    func: &Function,
    liveness: &Liveness,
    bank: Bank,
    limit: u32,
    target: Target,
) {
    let insts = func.blocks.iter().flat_map(|(block, data)| data.insts.iter().map(move |inst| (block, inst)));
    for ((block, inst), live) in insts.zip(liveness.profile(func)) {
        if let Op::Opaque(_) = inst.op {
            let needed = live[bank] + extra_pressure(func, inst, bank, limit, target) as u32;
            let peak = &mut peaks[block.index()][bank];
            *peak = needed.max(*peak);
        }
    }
}
