//! Spill slot assignment: saves each spilled value after its definitions, in a slot that it shares with values
//! that it does not interfere with. LLVM's counterpart is `StackSlotColoring`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use wavelift_ir::Loc;
use wavelift_ir::cfg::Cfg;
use wavelift_mir::{Bank, Function, Liveness, Op, Reg, VReg, Word};

/// Returns the number of slots. `liveness` is from before spilling: a slot is live when its value was.
pub fn save_and_number(
    func: &mut Function,
    cfg: &Cfg,
    liveness: &Liveness,
    bank: Bank,
    saved: &SecondaryMap<VReg, bool>,
) -> u32 {
    let (slots, count) = share_slots(lifetimes(func, cfg, liveness, bank, saved));
    for &block in &cfg.order {
        if func.blocks[block].ignores(bank) {
            continue;
        }
        let insts = std::mem::take(&mut func.blocks[block].insts);
        let mut output = Vec::with_capacity(insts.len());
        let mut defs: Vec<Reg> = func.blocks[block].phis.iter().map(|phi| phi.def).collect();
        for mut inst in insts {
            // An input's register is taken from the start, so nothing may run before the last of them.
            if inst.op != Op::Input {
                for def in defs.drain(..).filter(|def| saved[def.id]) {
                    output.push(func.create(Op::Spill(slots[def.id]), &[], &[&[Word::Reg(def)]], Loc::NONE));
                }
            }
            defs.extend(func.regs_in(bank, inst.defs()));
            if let Op::Reload(slot) = &mut inst.op
                && let Some(def) = defs.pop()
            {
                *slot = slots[def.id];
            }
            output.push(inst);
        }
        func.blocks[block].insts = output;
    }
    count
}

/// For each saved value, the first and last time at which it is live or mentioned.
fn lifetimes(
    func: &Function,
    cfg: &Cfg,
    liveness: &Liveness,
    bank: Bank,
    saved: &SecondaryMap<VReg, bool>,
) -> Vec<(u32, u32, VReg)> {
    let mut spans = SecondaryMap::<VReg, Option<(u32, u32)>>::new();
    let mut touch = |value: VReg, now: u32| {
        if saved[value] {
            let (from, to) = spans[value].get_or_insert((now, now));
            *from = now.min(*from);
            *to = now.max(*to);
        }
    };
    let mut now = 0;
    let mut boundaries = Vec::with_capacity(2 * cfg.order.len());
    for &block in &cfg.order {
        let data = &func.blocks[block];
        boundaries.push((now, liveness.live_in(block)));
        for phi in &data.phis {
            touch(phi.def.id, now);
        }
        for inst in &data.insts {
            now += 1;
            if inst.banks().has(bank) {
                for reg in func.regs(inst.words()) {
                    touch(reg.id, now);
                }
            }
        }
        boundaries.push((now, liveness.live_out(block)));
        now += 1;
    }
    liveness.first_occurrences(bank, boundaries.iter().copied(), &mut touch);
    liveness.first_occurrences(bank, boundaries.into_iter().rev(), &mut touch);
    let mut lifetimes: Vec<_> =
        spans.iter().filter_map(|(value, span)| span.map(|(from, to)| (from, to, value))).collect();
    lifetimes.sort_unstable();
    lifetimes
}

/// Linear scan over the lifetimes.
fn share_slots(lifetimes: Vec<(u32, u32, VReg)>) -> (SecondaryMap<VReg, u32>, u32) {
    let mut slots = SecondaryMap::new();
    let mut count = 0;
    let mut taken_until = BinaryHeap::new();
    for (from, to, value) in lifetimes {
        slots[value] = match taken_until.peek() {
            Some(&Reverse((until, slot))) if until < from => {
                taken_until.pop();
                slot
            }
            _ => {
                count += 1;
                count - 1
            }
        };
        taken_until.push(Reverse((to, slots[value])));
    }
    (slots, count)
}
