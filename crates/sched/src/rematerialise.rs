//! Rematerialization: computes cheap values again in each block that uses them, so that they need no register on
//! the way. LLVM's counterpart is `PreRARematStage`.
//!
//! A value qualifies if one plain vector instruction makes it. Its operands then stay live instead, which
//! pays only if they are scalar, are live anyway, or serve several such values (Briggs, Cooper and
//! Torczon, *Rematerialization*).

use cranelift_entity::SecondaryMap;
use wavelift_ir::Block;
use wavelift_ir::collections::Lookup;
use wavelift_isa::{Flags, Opcode, OperandType, Unit};
use wavelift_mir::{Analysis, Bank, BlockData, Function, Inst, LiveSet, Reg, VReg, Word};

/// How many values must share an operand that is not live anyway.
const MIN_SHARERS: u32 = 3;

/// A value that can be computed again.
#[derive(Clone, Copy)]
pub struct Candidate {
    value: VReg,
    inst: Inst,
    defined_in: Block,
    /// The most loops around a use that are not around the definition.
    extra_loops: u32,
    is_used_locally: bool,
}

/// What to compute again.
pub struct Plan {
    pub values: Vec<Candidate>,
    /// How many fewer vector registers are then live into the block in question.
    pub freed: u32,
}

/// Picks the cheapest values that free up to `wanted` registers in `block`.
pub fn plan(func: &Function, analysis: &Analysis, block: Block, wanted: u32) -> Plan {
    let live = analysis.liveness.live_in(block).only(Bank::Vector);
    if wanted == 0 || live.iter().next().is_none() {
        return Plan { values: Vec::new(), freed: 0 };
    }
    let mut candidates = find_candidates(func, analysis, live);
    candidates.sort_by_key(|candidate| candidate.extra_loops);

    let operands =
        |candidate: &Candidate| func.regs_in(Bank::Vector, candidate.inst.srcs()).map(|src| src.id);
    let mut sharers = SecondaryMap::<VReg, u32>::new();
    for operand in candidates.iter().flat_map(operands) {
        sharers[operand] += 1;
    }
    // An operand of one value must stay where it is, so it is never a value of the plan itself.
    candidates.retain(|candidate| sharers[candidate.value] == 0);

    let mut is_live = SecondaryMap::<VReg, bool>::new();
    for value in live.iter() {
        is_live[value] = true;
    }
    let mut values = Vec::new();
    let mut freed = 0_i64;
    for candidate in candidates {
        if freed < wanted.into()
            && operands(&candidate).all(|operand| is_live[operand] || sharers[operand] >= MIN_SHARERS)
        {
            freed += 1;
            for operand in operands(&candidate) {
                if !is_live[operand] {
                    is_live[operand] = true;
                    freed -= 1;
                }
            }
            values.push(candidate);
        }
    }
    Plan { values, freed: freed.max(0) as u32 }
}

/// Whether `inst` gives each lane the same in whichever block it runs, and soon.
fn is_cheap(func: &Function, inst: &Inst) -> bool {
    let is_plain = inst.opcode().map(|opcode| opcode.info()).is_some_and(|info| {
        info.unit == Unit::Valu
            && !info.is(Flags::CROSS_LANE | Flags::EFFECTS)
            && !info.srcs.iter().any(|ty| matches!(ty, OperandType::Mask | OperandType::Vcc))
    });
    let is_value = |word: &Word| {
        matches!(word, Word::Const(_)) || word.reg().is_some_and(|reg| reg.bank != Bank::Accumulator)
    };
    is_plain
        && inst.encoding.is_none()
        && inst.tied_source().is_empty()
        && matches!(func.words[inst.defs()], [Word::Reg(Reg { bank: Bank::Vector, .. })])
        && func.words[inst.srcs()].iter().all(is_value)
}

/// Those of `live` that can be computed again at each of their uses.
fn find_candidates(func: &Function, analysis: &Analysis, live: LiveSet) -> Vec<Candidate> {
    let cfg = &analysis.cfg;
    let mut found = Lookup::<VReg, Candidate>::default();
    for &block in &cfg.order {
        for inst in &func.blocks[block].insts {
            // Under another MODE, the same instruction may give another value.
            if matches!(inst.opcode(), Some(Opcode::SSetregB32 | Opcode::SSetregImm32B32)) {
                return Vec::new();
            }
            for src in func.regs_in(Bank::Vector, inst.srcs()).filter(|src| live.contains(src.id)) {
                let Some(candidate) = found.get_mut(&src.id) else { continue };
                // After a loop, a scalar operand holds what the last lanes to leave it saw.
                if cfg.loop_of(candidate.defined_in).is_some_and(|id| !cfg.contains(id, block)) {
                    found.remove(&src.id);
                    continue;
                }
                candidate.extra_loops =
                    candidate.extra_loops.max(cfg.depth(block) - cfg.depth(candidate.defined_in));
                candidate.is_used_locally |= block == candidate.defined_in;
            }
            let value = func.regs(inst.defs()).next().map(|def| def.id);
            if let Some(value) = value.filter(|&value| live.contains(value) && is_cheap(func, inst)) {
                found.insert(
                    value,
                    Candidate {
                        value,
                        inst: *inst,
                        defined_in: block,
                        extra_loops: 0,
                        is_used_locally: false,
                    },
                );
            }
        }
    }
    let phi_inputs = func.blocks.values().flat_map(|data| &data.phis).flat_map(|phi| &phi.inputs);
    for input in phi_inputs.filter_map(|input| input.reg()) {
        found.remove(&input.id);
    }
    live.iter().filter_map(|value| found.get(&value).copied()).collect()
}

impl Plan {
    /// A copy of `original` in which each block makes the values that it uses, just before it first does.
    pub fn apply(&self, original: &Function) -> Function {
        let without_insts = |data: &BlockData| BlockData {
            phis: data.phis.clone(),
            insts: Vec::new(),
            succs: data.succs.clone(),
            preds: data.preds.clone(),
        };
        // Copies are added to the pool of words, which would otherwise be copied a second time.
        let mut words = Vec::with_capacity(original.words.len() + original.words.len() / 4);
        words.extend_from_slice(&original.words);
        let mut func = Function {
            blocks: original.blocks.values().map(without_insts).collect(),
            words,
            banks: original.banks.clone(),
            signatures: original.signatures.clone(),
            ..*original
        };
        let mut by_value = SecondaryMap::<VReg, Option<&Candidate>>::new();
        for candidate in &self.values {
            by_value[candidate.value] = Some(candidate);
        }
        let mut copies = SecondaryMap::<VReg, Option<(Block, Word)>>::new();
        for (block, data) in original.blocks.iter() {
            let mut insts = Vec::with_capacity(data.insts.len() + self.values.len().min(data.insts.len()));
            for inst in &data.insts {
                for place in inst.srcs() {
                    let candidate = func.words[place].reg().and_then(|src| by_value[src.id]);
                    let Some(candidate) = candidate.filter(|candidate| candidate.defined_in != block) else {
                        continue;
                    };
                    func.words[place] = match copies[candidate.value] {
                        Some((made_in, copy)) if made_in == block => copy,
                        _ => recompute(&mut func, candidate, &mut insts),
                    };
                    copies[candidate.value] = Some((block, func.words[place]));
                }
                let candidate = func.regs(inst.defs()).next().and_then(|def| by_value[def.id]);
                if candidate.is_none_or(|candidate| candidate.is_used_locally) {
                    insts.push(*inst);
                }
            }
            func.blocks[block].insts = insts;
        }
        func
    }
}

fn recompute(func: &mut Function, candidate: &Candidate, insts: &mut Vec<Inst>) -> Word {
    let inst = func.duplicate(&candidate.inst);
    let value = Word::Reg(func.new_reg(Bank::Vector));
    func.words[inst.defs().start] = value;
    insts.push(inst);
    value
}
