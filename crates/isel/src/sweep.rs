//! Removes the instructions that a pattern has made unnecessary.
//!
//! Selection walks forwards and emits every value, since it cannot know whether a later instruction
//! will take it in. One walk backwards then drops what nobody reads.

use cranelift_entity::EntityRef;
use wavelift_isa::{Flags, Unit};
use wavelift_mir::{Function, Inst, Op, Order};

/// Needs blocks numbered so that only a loop's back edge leads to a lower number.
pub fn sweep(func: &mut Function) {
    let mut is_read = vec![false; func.banks.len()];
    for (block, data) in func.blocks.iter() {
        // The walk meets the end of a loop before its header, so it must trust the header's phis.
        for (edge, _) in data.preds.iter().enumerate().filter(|&(_, &pred)| pred >= block) {
            data.phis
                .iter()
                .filter_map(|phi| phi.inputs[edge].reg())
                .for_each(|input| is_read[input.id.index()] = true);
        }
    }
    let mut dead = Vec::new();
    for data in func.blocks.values_mut().rev() {
        let mut scc_is_read = false;
        for (index, inst) in data.insts.iter().enumerate().rev() {
            let regs = |words: std::ops::Range<usize>| func.words[words].iter().filter_map(|word| word.reg());
            if regs(inst.defs()).any(|def| is_read[def.id.index()])
                || has_effect(inst)
                || scc_is_read && inst.writes_scc()
            {
                regs(inst.srcs()).for_each(|src| is_read[src.id.index()] = true);
                scc_is_read = inst.reads_scc() || scc_is_read && !inst.writes_scc();
            } else {
                dead.push(index);
            }
        }
        remove(&mut data.insts, &mut dead);
        data.phis.retain(|phi| is_read[phi.def.id.index()]);
        for input in data.phis.iter().flat_map(|phi| &phi.inputs).filter_map(|input| input.reg()) {
            is_read[input.id.index()] = true;
        }
    }
}

/// Closes the gaps a stretch at a time. `places` is in falling order, and is left empty.
fn remove(insts: &mut Vec<Inst>, places: &mut Vec<usize>) {
    let mut removed = 0;
    while let Some(place) = places.pop() {
        let end = places.last().copied().unwrap_or(insts.len());
        insts.copy_within(place + 1..end, place - removed);
        removed += 1;
    }
    insts.truncate(insts.len() - removed);
}

fn has_effect(inst: &Inst) -> bool {
    match inst.op {
        _ if matches!(inst.order, Order::Writes(_) | Order::Fence) => true,
        Op::Machine(opcode) => opcode.info().unit == Unit::Branch || opcode.info().is(Flags::EFFECTS),
        op => matches!(op, Op::Diverge { .. }),
    }
}
