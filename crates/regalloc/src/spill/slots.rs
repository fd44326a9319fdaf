//! Spill slot assignment: saves each spilled value after its definitions, in a slot that it shares with values
//! that it does not interfere with. LLVM's counterpart is `StackSlotColoring`.
//!
//! The words of a tuple get neighbouring slots, so that one instruction can move them all.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};
use wavelift_ir::Loc;
use wavelift_ir::cfg::Cfg;
use wavelift_mir::{Bank, Function, Liveness, Op, Reg, VReg, Word};

use crate::constraints::has_tuple;

/// The most words that one access to scratch moves.
pub const GROUP_WORDS: usize = 4;

/// Values that get neighbouring slots, and the first and last time at which any of them is live or mentioned.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    from: u32,
    to: u32,
    values: SmallVec<[VReg; GROUP_WORDS]>,
}

/// For each saved value, the first and last time at which it is live or mentioned.
type Lifetimes = SecondaryMap<VReg, Option<(u32, u32)>>;

/// Returns the number of slots. `liveness` is from before spilling: a slot is live when its value was.
pub fn save_and_number(
    func: &mut Function,
    cfg: &Cfg,
    liveness: &Liveness,
    bank: Bank,
    saved: &SecondaryMap<VReg, bool>,
) -> u32 {
    let (slots, count) = share_slots(group(func, bank, lifetimes(func, cfg, liveness, bank, saved)));
    let mut defs: Vec<(usize, Reg)> = Vec::new();
    let mut spills = Vec::new();
    for &block in &cfg.order {
        let data = &mut func.blocks[block];
        // An input's register is taken from the start, so nothing may run before the last of them.
        let start = data.insts.iter().take_while(|inst| inst.op == Op::Input).count();
        defs.extend(data.phis.iter().filter(|phi| saved[phi.def.id]).map(|phi| (start, phi.def)));
        for (index, inst) in data.insts.iter_mut().enumerate().filter(|(_, inst)| inst.banks().has(bank)) {
            for def in
                func.words[inst.defs()].iter().filter_map(|word| word.reg()).filter(|def| saved[def.id])
            {
                match &mut inst.op {
                    Op::Reload(slot) => *slot = slots[def.id],
                    _ => defs.push((start.max(index + 1), def)),
                }
            }
        }
        for (index, def) in defs.drain(..) {
            spills.push((index, func.create(Op::Spill(slots[def.id]), &[], &[&[Word::Reg(def)]], Loc::NONE)));
        }
        func.blocks[block].insert_all(&mut spills);
    }
    count
}

fn lifetimes(
    func: &Function,
    cfg: &Cfg,
    liveness: &Liveness,
    bank: Bank,
    saved: &SecondaryMap<VReg, bool>,
) -> Lifetimes {
    let mut spans = Lifetimes::with_capacity(func.banks.len());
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
    spans
}

/// Puts each saved value into one group: with its neighbours in the first tuple that names it, or else by itself.
fn group(func: &Function, bank: Bank, mut ungrouped: Lifetimes) -> Vec<Group> {
    let mut groups = Vec::new();
    let insts = func.blocks.values().flat_map(|data| &data.insts);
    // A scalar goes to a lane, which takes an instruction of its own in any case.
    for inst in insts.filter(|inst| bank != Bank::Scalar && inst.banks().has(bank) && has_tuple(inst)) {
        for words in
            inst.slots().filter(|slot| slot.len() > 1).flat_map(|slot| func.words[slot].chunks(GROUP_WORDS))
        {
            let mut group = Group { from: u32::MAX, to: 0, values: SmallVec::new() };
            for reg in words.iter().filter_map(|word| word.in_bank(bank)) {
                let Some((from, to)) = ungrouped[reg.id] else { continue };
                ungrouped[reg.id] = None;
                group.from = group.from.min(from);
                group.to = group.to.max(to);
                group.values.push(reg.id);
            }
            if !group.values.is_empty() {
                groups.push(group);
            }
        }
    }
    for (value, &span) in ungrouped.iter() {
        groups.extend(span.map(|(from, to)| Group { from, to, values: smallvec![value] }));
    }
    groups.sort_unstable();
    groups
}

/// Linear scan over the groups. A run of slots is used again only by a group of the same size.
fn share_slots(groups: Vec<Group>) -> (SecondaryMap<VReg, u32>, u32) {
    let mut slots = SecondaryMap::new();
    let mut count = 0;
    let mut taken_by_size: [BinaryHeap<_>; GROUP_WORDS] = Default::default();
    for Group { from, to, values } in groups {
        let taken_until = &mut taken_by_size[values.len() - 1];
        let first = match taken_until.peek() {
            Some(&Reverse((until, first))) if until < from => {
                taken_until.pop();
                first
            }
            _ => {
                count += values.len() as u32;
                count - values.len() as u32
            }
        };
        taken_until.push(Reverse((to, first)));
        for (&value, slot) in values.iter().zip(first..) {
            slots[value] = slot;
        }
    }
    (slots, count)
}
