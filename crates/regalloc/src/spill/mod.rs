//! Spilling: brings the number of live values of one bank down to a budget.
//!
//! Needs split critical edges and deaths marked. This is Belady's MIN rule, extended to a control-flow graph by
//! Braun and Hack (*Register Spilling and Live-Range Splitting for SSA-Form Programs*): walk the blocks in order,
//! and when registers run out, evict the value whose next use is furthest away. ACO's `spill` follows the same paper.
//!
//! Three things differ from the paper. A value is saved once, where it is defined. A reload defines the same
//! virtual register again, which the assignment does not mind, so SSA form needs no repair. And a constant is
//! rematerialised, not saved.

mod next_use;
mod residents;
mod slots;

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Loc};
use wavelift_isa::{Opcode, Target};
use wavelift_mir::{Bank, Function, Inst, Liveness, Op, Pressure, Reg, VReg, Word};

use self::next_use::NextUse;
use self::residents::Residents;
pub use self::slots::GROUP_WORDS;
use crate::{Limits, OutOfRegisters, opaque};

/// The bits of each value that is a constant wherever it is defined.
type Constants = SecondaryMap<VReg, Option<u32>>;

/// A block, and a time in it.
type Point = (Block, u32);

/// Spills until the wanted number of registers of `bank` suffice, and returns how many slots that takes.
/// `peaks` holds each block's pressure.
pub fn spill(
    func: &mut Function,
    cfg: &Cfg,
    liveness: &Liveness,
    peaks: &[Pressure],
    bank: Bank,
    limits: Limits,
    target: Target,
) -> Result<u32, OutOfRegisters> {
    let mut spiller = Spiller {
        next_use: NextUse::new(func, cfg, bank),
        constants: find_constants(func, bank),
        saved: SecondaryMap::new(),
        residents: Residents::new(func.banks.len()),
        func,
        cfg,
        liveness,
        bank,
        target,
        budget: limits.wanted as usize,
        most: limits.most,
        at_entry: SecondaryMap::new(),
        at_exit: SecondaryMap::new(),
    };
    for &block in &cfg.order {
        spiller.at_entry[block] = spiller.values_at_entry(block, peaks).into();
        spiller.spill_block(block)?;
    }
    for &block in &cfg.order {
        spiller.resolve_edges(block);
    }
    let saved = spiller.saved;
    Ok(slots::save_and_number(func, cfg, liveness, bank, &saved))
}

fn find_constants(func: &Function, bank: Bank) -> Constants {
    let mut constants = SecondaryMap::with_capacity(func.banks.len());
    let mut defined = vec![false; func.banks.len()];
    for inst in func.blocks.values().flat_map(|data| &data.insts).filter(|inst| inst.banks().has(bank)) {
        let bits = match (inst.opcode(), &func.words[inst.srcs()]) {
            (Some(Opcode::SMovB32 | Opcode::VMovB32), &[Word::Const(bits)]) => Some(bits),
            _ => None,
        };
        for def in func.regs_in(bank, inst.defs()) {
            if std::mem::replace(&mut defined[def.id.index()], true) {
                constants[def.id] = None;
            } else if bits.is_some() {
                constants[def.id] = bits;
            }
        }
    }
    constants
}

struct Spiller<'a> {
    func: &'a mut Function,
    cfg: &'a Cfg,
    liveness: &'a Liveness,
    next_use: NextUse<'a>,
    bank: Bank,
    /// How many values may be in registers at once.
    budget: usize,
    /// How many registers there are. A clobber beyond them costs nothing.
    most: u32,
    target: Target,
    constants: Constants,
    /// The values that are reloaded somewhere, and so must be saved.
    saved: SecondaryMap<VReg, bool>,
    residents: Residents,
    /// The values in registers at each block's start, phis included, and at its end. Sorted.
    at_entry: SecondaryMap<Block, Rc<[VReg]>>,
    at_exit: SecondaryMap<Block, Rc<[VReg]>>,
}

impl Spiller<'_> {
    /// Decides which values are in registers when `block` starts.
    fn values_at_entry(&self, block: Block, peaks: &[Pressure]) -> Vec<VReg> {
        let data = &self.func.blocks[block];
        let live_in = self.liveness.live_in(block).only(self.bank);
        let earlier = data.preds.iter().filter(|&&pred| self.cfg.position(pred) < self.cfg.position(block));
        let mut arriving = Vec::with_capacity(self.budget);
        for &pred in earlier.clone() {
            arriving.extend(self.at_exit[pred].iter().filter(|&&value| live_in.contains(value)));
        }
        if data.preds.len() == 1 && data.phis.is_empty() {
            return arriving;
        }
        arriving.sort();
        let edges = earlier.count();
        let now = self.next_use.start_of(block);
        // Each value, and whether it comes second because some edge would have to reload it.
        let arrivals = arriving.chunk_by(|a, b| a == b).map(|same| (same.len() < edges, same[0]));
        let by_need =
            |&(is_second, value): &(bool, VReg)| (is_second, self.next_use.rank(value, block, now), value);

        let phis = data.phis.iter().filter(|phi| phi.def.bank == self.bank);
        let mut candidates: Vec<_> = phis.map(|phi| (false, phi.def.id)).collect();
        if let Some(id) = self.cfg.loop_headed_by(block) {
            let is_used = |value: VReg| self.next_use.is_used_in(value, id);
            let phi_count = candidates.len();
            candidates.extend(live_in.iter().filter(|&value| is_used(value)).map(|value| (false, value)));
            let unused = live_in.pressure()[self.bank] as usize - (candidates.len() - phi_count);
            // A value that only passes through stays if the loop leaves room for it all the way round.
            let peak = self.cfg.blocks_of(id).iter().map(|block| peaks[block.index()][self.bank]).max();
            let room = (self.budget + unused).saturating_sub(peak.unwrap_or(0) as usize);
            let passing = arrivals.filter(|&(is_missing, value)| !is_missing && !is_used(value));
            let mut passing: Vec<_> = passing.map(|(_, value)| (true, value)).collect();
            keep_first(&mut passing, room, by_need);
            candidates.extend(passing);
        } else {
            candidates.extend(arrivals);
        }
        keep_first(&mut candidates, self.budget, by_need);
        let mut values_at_entry: Vec<_> = candidates.into_iter().map(|(_, value)| value).collect();
        values_at_entry.sort();
        values_at_entry
    }

    fn spill_block(&mut self, block: Block) -> Result<(), OutOfRegisters> {
        let data = &self.func.blocks[block];
        if data.ignores(self.bank) {
            self.at_exit[block] = self.at_entry[block].clone();
            return Ok(());
        }
        self.residents.reset(&self.at_entry[block]);
        for phi in data.phis.iter().filter(|phi| phi.def.dies) {
            self.residents.remove(phi.def.id);
        }

        let insts = std::mem::take(&mut self.func.blocks[block].insts);
        let start = self.next_use.start_of(block);
        let mut reloads = Vec::new();
        for (index, inst) in insts.iter().enumerate() {
            if inst.banks().has(self.bank) {
                self.spill_for(inst, (block, start + index as u32), |reload| reloads.push((index, reload)))?;
            }
        }
        self.func.blocks[block].insts = insts;
        self.func.blocks[block].insert_all(&mut reloads);
        self.at_exit[block] = self.residents.sorted().into();
        Ok(())
    }

    /// Reloads the sources of `inst`, and finds room for its results.
    fn spill_for(
        &mut self,
        inst: &Inst,
        (block, now): Point,
        mut emit: impl FnMut(Inst),
    ) -> Result<(), OutOfRegisters> {
        let bank = self.bank;
        let mut dying = 0;
        for word in inst.srcs() {
            let Some(src) = self.func.words[word].in_bank(bank) else { continue };
            dying += usize::from(src.dies);
            if !self.residents.contains(src.id) {
                self.make_room(1, inst, (block, now))?;
                emit(self.reload(src.id, inst.loc));
                self.residents.put(src.id, || 0);
            }
        }
        if let Op::Opaque(_) = inst.op {
            // A call may clobber every register, and then the most that can be done is to evict everything.
            let extra = opaque::extra_pressure(self.func, inst, bank, self.most, self.target);
            let room = self.budget.saturating_sub(extra);
            while self.residents.count() > room && self.evict(inst, (block, now)) {}
        } else if self.residents.count() + inst.defs().len() > self.budget {
            let reusable = if inst.is_early_clobber(self.target) { 0 } else { dying };
            let growth = self.func.regs_in(bank, inst.defs()).count().saturating_sub(reusable);
            self.make_room(growth, inst, (block, now))?;
        }

        let rank = |value| rank(&self.next_use, &self.constants, value, (block, now + 1));
        // Only the first mention of a source says that it dies, so that one is handled last.
        for src in self.func.regs_in(bank, inst.srcs()).rev() {
            if src.dies {
                self.residents.remove(src.id);
            } else {
                self.residents.put(src.id, || rank(src.id));
            }
        }
        for def in self.func.regs_in(bank, inst.defs()).filter(|def| !def.dies) {
            self.residents.put(def.id, || rank(def.id));
        }
        Ok(())
    }

    /// Evicts values that `inst` does not read until `count` registers are free.
    fn make_room(&mut self, count: usize, inst: &Inst, point: Point) -> Result<(), OutOfRegisters> {
        while self.residents.count() + count > self.budget {
            if !self.evict(inst, point) {
                return Err(OutOfRegisters::Fragmented(self.bank));
            }
        }
        Ok(())
    }

    /// Evicts the value whose next use is furthest away. Fails if only the sources of `inst` are left.
    fn evict(&mut self, inst: &Inst, point: Point) -> bool {
        let rank = |value| rank(&self.next_use, &self.constants, value, point);
        let is_needed = |value| self.func.regs(inst.srcs()).any(|src| src.id == value);
        let Some(victim) = self.residents.victim(is_needed, rank) else { return false };
        self.residents.remove(victim);
        true
    }

    fn reload(&mut self, id: VReg, loc: Loc) -> Inst {
        let def = Reg { id, bank: self.bank, dies: false, at: 0 };
        if let Some(bits) = self.constants[id] {
            return self.func.create_copy(def, Word::Const(bits), loc);
        }
        self.saved[id] = true;
        self.func.create(Op::Reload(0), &[&[Word::Reg(def)]], &[], loc)
    }

    /// Reloads, on each edge into `block`, what its entry expects in a register and the predecessor has evicted.
    fn resolve_edges(&mut self, block: Block) {
        if self.func.blocks[block].preds.len() <= 1 && self.func.blocks[block].phis.is_empty() {
            return;
        }
        let wanted = self.at_entry[block].clone();
        let live_in = self.liveness.live_in(block);
        let is_wanted = |value: &VReg| wanted.binary_search(value).is_ok();
        let phis = std::mem::take(&mut self.func.blocks[block].phis);
        let (phis, in_memory): (Vec<_>, Vec<_>) =
            phis.into_iter().partition(|phi| phi.def.bank != self.bank || is_wanted(&phi.def.id));

        for (edge, pred) in self.func.blocks[block].preds.clone().into_iter().enumerate() {
            let present = self.at_exit[pred].clone();
            let is_absent = |value: &VReg| present.binary_search(value).is_err();
            let mut insts = Vec::new();
            // A phi without a register becomes a copy on each edge, which is then saved like any definition.
            for phi in in_memory.iter().filter(|phi| !phi.def.dies) {
                let input = phi.inputs[edge].reg();
                if let Some(input) = input
                    && is_absent(&input.id)
                {
                    insts.push(self.reload(input.id, Loc::NONE));
                }
                let source = input.map_or(Word::Const(0), Word::Reg);
                insts.push(self.func.create_copy(phi.def, source, Loc::NONE));
            }
            let inputs =
                phis.iter().filter_map(|phi| phi.inputs[edge].in_bank(self.bank)).map(|input| input.id);
            let passing = difference(&wanted, &present).filter(|&value| live_in.contains(value));
            let mut missing: Vec<_> = inputs.filter(is_absent).chain(passing).collect();
            missing.sort_unstable();
            missing.dedup();
            insts.extend(missing.into_iter().map(|value| self.reload(value, Loc::NONE)));
            self.func.blocks[pred].insert_before_exit(insts);
        }
        self.func.blocks[block].phis = phis;
    }
}

/// The value of the highest rank is evicted first. Constants rank highest, since they need not be saved.
fn rank(next_use: &NextUse, constants: &Constants, value: VReg, (block, now): Point) -> u64 {
    u64::from(constants[value].is_some()) << 63 | next_use.rank(value, block, now).min(u64::MAX >> 1)
}

/// Leaves the `count` items with the least keys, in any order.
fn keep_first<T, K: Ord>(items: &mut Vec<T>, count: usize, key: impl Fn(&T) -> K) {
    if count > 0 && items.len() > count {
        items.sort_by_cached_key(key);
    }
    items.truncate(count);
}

/// What one sorted list has and another lacks.
fn difference(first: &[VReg], second: &[VReg]) -> impl Iterator<Item = VReg> {
    let mut second = second.iter().peekable();
    first.iter().copied().filter(move |value| {
        while second.next_if(|&other| other < value).is_some() {}
        second.next_if_eq(&value).is_none()
    })
}

/// Copies every phi input that is a phi of the same block. Phis that live in memory are written one
/// after another, so none may need another's old value. Tells whether there was any.
pub fn isolate_phi_inputs(func: &mut Function, bank: Bank) -> bool {
    let value_count = func.banks.len();
    let mut phi_blocks = SecondaryMap::<VReg, Option<Block>>::new();
    for block in func.blocks.keys() {
        let mut phis = std::mem::take(&mut func.blocks[block].phis);
        for phi in &phis {
            phi_blocks[phi.def.id] = Some(block);
        }
        for (edge, input) in phis.iter_mut().flat_map(|phi| phi.inputs.iter_mut().enumerate()) {
            if input.in_bank(bank).is_some_and(|reg| phi_blocks[reg.id] == Some(block)) {
                let copy = func.new_reg(bank);
                let pred = func.blocks[block].preds[edge];
                let inst = func.create_copy(copy, std::mem::replace(input, Word::Reg(copy)), Loc::NONE);
                func.blocks[pred].insert_before_exit([inst]);
            }
        }
        func.blocks[block].phis = phis;
    }
    func.banks.len() > value_count
}
