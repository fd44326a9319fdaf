//! SSA destruction with coalescing: replaces phis by copies, and by as few as it can.
//!
//! A phi and its inputs become one register, a *web*, wherever their live ranges do not interfere, inner loops first
//! (Boissinot and others, *Revisiting Out-of-SSA Translation*). The other inputs of an edge form a parallel copy. A
//! copy goes before the branch, where there is usually a free slot, unless its target is still needed there. LLVM
//! does this in `PHIElimination` and `RegisterCoalescer`.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::Block;
use wavelift_ir::cfg::{Cfg, EdgeIndices};
use wavelift_ir::collections::Lookup;
use wavelift_mir::r600::{self, Function, Inst, LiveRange, Location, Operand, Src};
use wavelift_mir::{Liveness, VReg};

/// Replaces every phi of `func`, whose shape is `cfg`. New blocks lie on edges.
pub fn leave_ssa(func: &mut Function, cfg: &Cfg) {
    if func.blocks.values().all(|data| data.phis.is_empty()) {
        return;
    }
    let liveness = r600::liveness(func);
    let mut webs = Webs::new(func, cfg, &liveness);
    let mut pairs = Vec::new();
    for &block in &cfg.order {
        let data = &func.blocks[block];
        for phi in &data.phis {
            let inputs = phi.inputs.iter().zip(&data.preds);
            pairs.extend(inputs.filter_map(|(input, &pred)| Some((cfg.depth(pred), phi.def, input.reg()?))));
        }
    }
    pairs.sort_by_key(|&(depth, ..)| Reverse(depth));
    for (_, def, input) in pairs {
        webs.join(func, def, input);
    }

    webs.rename(func);
    let edges = EdgeIndices::new(func);
    let mut live_out_of = SecondaryMap::<VReg, PackedOption<Block>>::new();
    for &block in &cfg.order {
        for reg in liveness.live_out(block).iter() {
            live_out_of[webs.leader(reg)] = block.into();
        }
        if let Some(test) = func.blocks[block].insts.last().filter(|last| last.is_test()) {
            test.for_each_use(|reg| live_out_of[reg] = block.into());
        }
        for succ in func.blocks[block].succs.clone() {
            copy_inputs(func, (block, succ), &edges, &mut live_out_of);
        }
    }
    for data in func.blocks.values_mut() {
        data.phis = Vec::new();
    }
}

/// Sets of registers that have been coalesced, as a union-find forest.
struct Webs {
    parents: SecondaryMap<VReg, PackedOption<VReg>>,
    /// For the leader of each web, a place in `ranges`.
    places: Vec<u32>,
    /// Where each web is live. The ranges of one web never overlap.
    ranges: Vec<BTreeSet<LiveRange>>,
}

impl Webs {
    const NOWHERE: u32 = u32::MAX;

    fn new(func: &Function, cfg: &Cfg, liveness: &Liveness) -> Self {
        let mut places = vec![Self::NOWHERE; func.regs.len()];
        let mut ranges = Vec::<Vec<LiveRange>>::new();
        for phi in func.blocks.values().flat_map(|data| &data.phis) {
            for reg in phi.inputs.iter().filter_map(|input| input.reg()).chain([phi.def]) {
                if places[reg.index()] == Self::NOWHERE {
                    places[reg.index()] = ranges.len() as u32;
                    ranges.push(Vec::new());
                }
            }
        }
        r600::live_ranges(func, liveness, cfg.order.iter().copied(), |reg, range, _| {
            if let Some(list) = ranges.get_mut(places[reg.index()] as usize) {
                extend(list, range);
            }
        });
        Self {
            parents: SecondaryMap::new(),
            places,
            ranges: ranges.into_iter().map(BTreeSet::from_iter).collect(),
        }
    }

    fn leader(&mut self, mut reg: VReg) -> VReg {
        while let Some(parent) = self.parents[reg].expand() {
            self.parents[reg] = self.parents[parent].expand().unwrap_or(parent).into();
            reg = parent;
        }
        reg
    }

    /// Makes one web of two, unless they interfere or their locations forbid it.
    fn join(&mut self, func: &Function, first: VReg, second: VReg) {
        let mut leader = self.leader(first);
        let mut other = self.leader(second);
        if func.regs[other] != Location::default() {
            std::mem::swap(&mut leader, &mut other);
        }
        // A loop whose variables were all tied to channel x for the sake of one store would run slowly.
        let can_lead = func.regs[leader].channel.is_none() || func.regs[leader].group.is_some();
        if leader == other || func.regs[other] != Location::default() || !can_lead {
            return;
        }
        let kept = self.places[leader.index()] as usize;
        let given = self.places[other.index()] as usize;
        let (long, short) =
            if self.ranges[kept].len() < self.ranges[given].len() { (given, kept) } else { (kept, given) };
        if self.ranges[short].iter().any(|&range| interferes(&self.ranges[long], range)) {
            return;
        }
        let mut ranges = std::mem::take(&mut self.ranges[long]);
        ranges.extend(std::mem::take(&mut self.ranges[short]));
        self.ranges[kept] = ranges;
        self.parents[other] = leader.into();
    }

    fn rename(&mut self, func: &mut Function) {
        let rename_source = |webs: &mut Self, src: &mut Src| {
            if let Operand::Reg(reg) = &mut src.operand {
                *reg = webs.leader(*reg);
            }
        };
        for data in func.blocks.values_mut() {
            for phi in &mut data.phis {
                phi.def = self.leader(phi.def);
                for input in &mut phi.inputs {
                    rename_source(self, input);
                }
            }
            for inst in &mut data.insts {
                for src in &mut inst.srcs {
                    rename_source(self, src);
                }
                for reg in inst.tuple.iter_mut().chain([&mut inst.def]) {
                    *reg = reg.map(|reg| self.leader(reg)).into();
                }
            }
        }
    }
}

fn extend(list: &mut Vec<LiveRange>, range: LiveRange) {
    match list.last_mut() {
        Some(last) if last.end == range.start => last.end = range.end,
        _ => list.push(range),
    }
}

fn interferes(ranges: &BTreeSet<LiveRange>, range: LiveRange) -> bool {
    let mut earlier = ranges.range(..LiveRange { start: range.end, end: 0 });
    earlier.next_back().is_some_and(|last| last.end > range.start)
}

/// Writes the copies for one edge. `live_out_of` names `pred` for each register that is needed at its end.
fn copy_inputs(
    func: &mut Function,
    (pred, succ): (Block, Block),
    edges: &EdgeIndices,
    live_out_of: &mut SecondaryMap<VReg, PackedOption<Block>>,
) {
    let data = &func.blocks[succ];
    let loc = func.loc;
    let index = edges.of(pred, succ);
    let inputs = data.phis.iter().map(|phi| (phi.def, phi.inputs[index]));
    let mut copies: Vec<_> = inputs.filter(|&(def, input)| input != def.into()).collect();

    let mut place = pred;
    if func.blocks[pred].succs.len() > 1 {
        let is_free = |&mut (def, _): &mut (VReg, Src)| {
            std::mem::replace(&mut live_out_of[def], pred.into()) != pred.into()
        };
        for (def, input) in copies.extract_if(.., is_free) {
            func.blocks[pred].append(Inst::copy(def, input, loc));
        }
        if !copies.is_empty() {
            place = func.split_edge(pred, succ, edges);
        }
    }
    for (def, input) in sequentialize(func, &copies) {
        func.blocks[place].append(Inst::copy(def, input, loc));
    }
}

/// Orders a parallel copy so that no move overwrites what another has yet to read. A new register breaks each cycle.
fn sequentialize(func: &mut Function, copies: &[(VReg, Src)]) -> Vec<(VReg, Src)> {
    let mut writers = Lookup::<VReg, usize>::default();
    for (index, &(def, _)) in copies.iter().enumerate() {
        writers.insert(def, index);
    }
    // The copy that overwrites the input of another, and so must wait for it.
    let waiting_for = |index: usize| writers.get(&copies[index].1.reg()?).copied();
    let mut readers = vec![0; copies.len()];
    for waiting in (0..copies.len()).filter_map(waiting_for) {
        readers[waiting] += 1;
    }

    let mut moves = Vec::with_capacity(copies.len());
    let mut is_done = vec![false; copies.len()];
    for first in 0..copies.len() {
        let mut next = Some(first);
        while let Some(index) = next.filter(|&index| !is_done[index] && readers[index] == 0) {
            moves.push(copies[index]);
            is_done[index] = true;
            next = waiting_for(index);
            if let Some(waiting) = next {
                readers[waiting] -= 1;
            }
        }
    }
    // Only cycles are left.
    for first in 0..copies.len() {
        if is_done[first] {
            continue;
        }
        let saved = func.regs.push(Location::default());
        moves.push((saved, copies[first].0.into()));
        let mut last = first;
        while let Some(next) = waiting_for(last).filter(|&next| next != first) {
            moves.push(copies[last]);
            is_done[next] = true;
            last = next;
        }
        moves.push((copies[last].0, saved.into()));
    }
    moves
}
