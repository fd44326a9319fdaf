//! Spilling: brings the number of live values of one bank down to a budget.
//!
//! Needs split critical edges and deaths marked. This is Braun and Hack's *Register Spilling and
//! Live-Range Splitting for SSA-Form Programs*: walk the blocks in order, and when registers run
//! out give up the value whose next use is furthest away. Two things differ from the paper. A value
//! is saved once, where it is defined. And a reload defines the same virtual register again, which
//! the assignment does not mind, so SSA form needs no repair. A constant is made anew, not saved.

mod next_use;
mod slots;

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Loc};
use wavelift_isa::{Opcode, Target};
use wavelift_mir::{Bank, Function, Inst, Liveness, Op, Pressure, Reg, VReg, Word};

use self::next_use::NextUse;
use crate::Crowded;
use crate::constraints::is_early_clobber;

/// Spills until `budget` registers of `bank` suffice, and returns how many slots that takes.
/// `peaks` holds each block's pressure.
pub fn spill(
    func: &mut Function,
    cfg: &Cfg,
    liveness: &Liveness,
    peaks: &[Pressure],
    bank: Bank,
    budget: u32,
    target: Target,
) -> Result<u32, Crowded> {
    let mut spiller = Spiller {
        next_use: NextUse::new(func, cfg, bank),
        constants: find_constants(func, bank),
        saved: SecondaryMap::new(),
        func,
        cfg,
        liveness,
        bank,
        target,
        budget: budget as usize,
        resident: Vec::new(),
        ranks: SecondaryMap::new(),
        at_entry: SecondaryMap::new(),
        at_exit: SecondaryMap::new(),
    };
    for &block in &cfg.order {
        spiller.enter(block, peaks);
        spiller.spill_block(block)?;
    }
    for &block in &cfg.order {
        spiller.connect(block);
    }
    let saved = spiller.saved;
    Ok(slots::save_and_number(func, cfg, liveness, bank, &saved))
}

/// The bits of each value that is a constant wherever it is defined.
fn find_constants(func: &Function, bank: Bank) -> SecondaryMap<VReg, Option<u32>> {
    let (mut constants, mut defined) = (SecondaryMap::new(), vec![false; func.banks.len()]);
    for inst in func.blocks.values().flat_map(|data| &data.insts) {
        let bits = match (inst.opcode(), &func.words[inst.srcs()]) {
            (Some(Opcode::SMovB32 | Opcode::VMovB32), &[Word::Const(bits)]) => Some(bits),
            _ => None,
        };
        for def in func.regs_in(bank, inst.defs()) {
            constants[def.id] = bits.filter(|_| !defined[def.id.index()]);
            defined[def.id.index()] = true;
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
    budget: usize,
    target: Target,
    constants: SecondaryMap<VReg, Option<u32>>,
    /// The values that are reloaded somewhere, and so must be saved.
    saved: SecondaryMap<VReg, bool>,
    /// The values in registers now.
    resident: Vec<VReg>,
    /// For exactly those, the rank of the next use.
    ranks: SecondaryMap<VReg, Option<u64>>,
    /// The values in registers at each block's start, phis included, and at its end. Sorted.
    at_entry: SecondaryMap<Block, Vec<VReg>>,
    at_exit: SecondaryMap<Block, Vec<VReg>>,
}

impl Spiller<'_> {
    /// Decides which values are in registers when `block` starts.
    fn enter(&mut self, block: Block, peaks: &[Pressure]) {
        let (data, now) = (&self.func.blocks[block], self.next_use.start_of(block));
        let earlier: Vec<_> =
            data.preds.iter().filter(|&&pred| self.cfg.position(pred) < self.cfg.position(block)).collect();
        let missing_from = |value| {
            earlier.iter().filter(|&&&pred| self.at_exit[pred].binary_search(&value).is_err()).count()
        };
        let live_in =
            self.liveness.live_in(block).iter().copied().filter(|&value| self.func.banks[value] == self.bank);
        let phis = data.phis.iter().filter(|phi| phi.def.bank == self.bank).map(|phi| phi.def.id);
        let rank = |value| self.next_use.rank(value, block, now);

        let mut candidates: Vec<_> = phis.map(|value| (false, rank(value), value)).collect();
        if let Some(id) = self.cfg.loop_headed_by(block) {
            let (used, unused): (Vec<_>, Vec<_>) =
                live_in.partition(|&value| self.next_use.is_used_in(value, id));
            candidates.extend(used.into_iter().map(|value| (false, rank(value), value)));
            // A value that only passes through stays if the loop leaves room for it all the way round.
            let peak =
                self.cfg.blocks_of(id).iter().map(|block| peaks[block.index()][self.bank]).max().unwrap_or(0);
            let room = (self.budget + unused.len()).saturating_sub(peak as usize);
            let passing = unused.into_iter().filter(|&value| missing_from(value) == 0);
            let mut passing: Vec<_> = passing.map(|value| (true, rank(value), value)).collect();
            passing.sort_unstable();
            candidates.extend(passing.into_iter().take(room));
        } else {
            let arriving = live_in
                .map(|value| (missing_from(value), value))
                .filter(|&(missing, _)| missing < earlier.len());
            candidates.extend(arriving.map(|(missing, value)| (missing > 0, rank(value), value)));
        }
        candidates.sort_unstable();
        candidates.truncate(self.budget);

        self.resident.drain(..).for_each(|value| self.ranks[value] = None);
        for (_, rank, value) in candidates {
            self.resident.push(value);
            self.ranks[value] = Some(rank);
        }
        self.resident.sort_unstable();
        self.at_entry[block] = self.resident.clone();
    }

    fn spill_block(&mut self, block: Block) -> Result<(), Crowded> {
        let unused_phis =
            self.func.blocks[block].phis.iter().filter(|phi| phi.def.dies).map(|phi| phi.def.id);
        unused_phis.collect::<Vec<_>>().into_iter().for_each(|value| self.forget(value));

        let insts = std::mem::take(&mut self.func.blocks[block].insts);
        let mut output = Vec::with_capacity(insts.len());
        let (mut srcs, mut defs) = (Vec::new(), Vec::new());
        for (inst, now) in insts.into_iter().zip(self.next_use.start_of(block)..) {
            srcs.clear();
            srcs.extend(self.func.regs_in(self.bank, inst.srcs()));
            defs.clear();
            defs.extend(self.func.regs_in(self.bank, inst.defs()));
            for src in &srcs {
                if self.ranks[src.id].is_none() {
                    self.make_room(1, &srcs)?;
                    output.push(self.reload(src.id, inst.loc));
                    self.resident.push(src.id);
                    self.ranks[src.id] = Some(0);
                }
            }
            let dying = if is_early_clobber(&inst, self.target) {
                0
            } else {
                srcs.iter().filter(|src| src.dies).count()
            };
            self.make_room(defs.len().saturating_sub(dying), &srcs)?;
            for src in &srcs {
                self.ranks[src.id] = Some(self.next_use.rank(src.id, block, now + 1));
            }
            srcs.iter().filter(|src| src.dies).for_each(|src| self.forget(src.id));
            for def in defs.iter().filter(|def| !def.dies) {
                self.resident.push(def.id);
                self.ranks[def.id] = Some(self.next_use.rank(def.id, block, now + 1));
            }
            output.push(inst);
        }
        self.func.blocks[block].insts = output;
        self.resident.sort_unstable();
        self.at_exit[block] = self.resident.clone();
        Ok(())
    }

    fn forget(&mut self, value: VReg) {
        if self.ranks[value].take().is_some() {
            self.resident.retain(|&other| other != value);
        }
    }

    /// Gives up values other than `needed` until `count` registers are free. Constants go first.
    fn make_room(&mut self, count: usize, needed: &[Reg]) -> Result<(), Crowded> {
        while self.resident.len() + count > self.budget {
            let others = self.resident.iter().filter(|&&value| needed.iter().all(|reg| reg.id != value));
            let victim =
                others.max_by_key(|&&value| (self.constants[value].is_some(), self.ranks[value], value));
            self.forget(*victim.ok_or(Crowded::Gaps(self.bank))?);
        }
        Ok(())
    }

    fn reload(&mut self, id: VReg, loc: Loc) -> Inst {
        let def = Reg { id, bank: self.bank, dies: false, at: 0 };
        if let Some(bits) = self.constants[id] {
            return self.func.create_copy(def, Word::Const(bits), loc);
        }
        self.saved[id] = true;
        self.func.create(Op::Reload(0), &[&[Word::Reg(def)]], &[], loc)
    }

    /// Adds to each edge into `block` what its start needs and the edge's source does not have.
    fn connect(&mut self, block: Block) {
        let wanted = std::mem::take(&mut self.at_entry[block]);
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
                insts.extend(
                    input.map(|input| input.id).filter(is_absent).map(|id| self.reload(id, Loc::NONE)),
                );
                insts.push(self.func.create_copy(
                    phi.def,
                    input.map_or(Word::Const(0), Word::Reg),
                    Loc::NONE,
                ));
            }
            let inputs =
                phis.iter().filter_map(|phi| phi.inputs[edge].in_bank(self.bank)).map(|input| input.id);
            let passing = self.liveness.live_in(block).iter().copied().filter(is_wanted);
            let mut missing: Vec<_> = inputs.chain(passing).filter(is_absent).collect();
            missing.sort_unstable();
            missing.dedup();
            insts.extend(missing.into_iter().map(|value| self.reload(value, Loc::NONE)));
            self.func.blocks[pred].insert_before_exit(insts);
        }
        self.func.blocks[block].phis = phis;
    }
}

/// Copies every phi input that is a phi of the same block. Phis that live in memory are written one
/// after another, so none may need another's old value.
pub fn untangle_phis(func: &mut Function, bank: Bank) {
    let mut homes = SecondaryMap::<VReg, Option<Block>>::new();
    for block in func.blocks.keys() {
        let mut phis = std::mem::take(&mut func.blocks[block].phis);
        phis.iter().for_each(|phi| homes[phi.def.id] = Some(block));
        for (edge, input) in phis.iter_mut().flat_map(|phi| phi.inputs.iter_mut().enumerate()) {
            if input.in_bank(bank).is_some_and(|reg| homes[reg.id] == Some(block)) {
                let (copy, pred) = (func.new_reg(bank), func.blocks[block].preds[edge]);
                let inst = func.create_copy(copy, std::mem::replace(input, Word::Reg(copy)), Loc::NONE);
                func.blocks[pred].insert_before_exit([inst]);
            }
        }
        func.blocks[block].phis = phis;
    }
}
