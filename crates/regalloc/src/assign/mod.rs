//! Register assignment on SSA form: gives each value of one bank a physical register.
//!
//! Needs split critical edges, deaths marked, and no more live values than registers. Two values *interfere* if
//! they are live at the same time. In SSA form the interference graph is chordal, so it can be coloured without
//! being built: visit the blocks in dominance order, and give each value a free register where it is defined
//! (Hack, Grund and Goos, *Register Allocation for Programs in SSA-Form*). ACO's `register_allocation` works in
//! the same way.
//!
//! Single words can never get stuck that way. Tuples and fixed registers can, so a live range may be split by a
//! move at any point. A block starts from the state of one predecessor, and the other edges are resolved afterwards.
//!
//! Good code comes from never needing those moves:
//!
//! - `affinity`, `loop_layout`, `neighbours` and `parity` gather hints, and `choose` follows them;
//! - `tuples` and `constrained` move values when an instruction needs them elsewhere;
//! - `edges` makes the blocks agree, by way of `parallel_copy`.

mod affinity;
mod boundaries;
mod choose;
mod constrained;
mod edges;
mod loop_layout;
mod neighbours;
mod parallel_copy;
mod parity;
mod register_file;
mod tuples;

use std::ops::Range;

use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Loc};
use wavelift_isa::{Hazards, Target};
use wavelift_mir::{BANK_SIZE, Bank, Function, Inst, Liveness, Op, Reg, VReg, Word};

use self::affinity::{Affinity, NEVER};
use self::boundaries::Boundaries;
use self::choose::members;
use self::neighbours::Neighbours;
use self::parity::Opposites;
use self::register_file::RegFile;
use crate::constraints::accumulator_of;
use crate::{Hinting, Limits, OutOfRegisters};

/// Sets [`Reg::at`] for every register of `bank`, and adds the moves that this needs.
pub fn assign(
    func: &mut Function,
    cfg: &Cfg,
    liveness: &Liveness,
    bank: Bank,
    limits: Limits,
    hinting: Hinting,
    target: Target,
) -> Result<(), OutOfRegisters> {
    let has_parity_rule = hinting == Hinting::Full
        && bank == Bank::Vector
        && target.has_dual_issue()
        && target.suffers(Hazards::VOPD_PARITY);
    let mut assigner = Assigner {
        affinity: Affinity::new(func, cfg, liveness, bank, hinting, target),
        file: RegFile::new(func.banks.len()),
        opposites: if has_parity_rule { parity::opposites(func) } else { Opposites::new() },
        func,
        target,
        bank,
        limit: limits.wanted as usize,
        most: limits.most as usize,
        now: 0,
        reserved_from: [NEVER; BANK_SIZE],
        planned_from: [NEVER; BANK_SIZE],
        neighbours: (hinting == Hinting::Full && bank == Bank::Vector).then(|| Neighbours::new(target)),
        reloading: 0..0,
        moves: Vec::new(),
        loc: Loc::NONE,
    };
    if let Some(block) = assigner.affinity.main_matrix_block {
        assigner.plan_loop_around(block, cfg, liveness);
    }
    let mut ends = Boundaries::new(assigner.func.blocks.len());
    for &block in &cfg.order {
        let leader = leading_predecessor(assigner.func, cfg, block);
        let data = &assigner.func.blocks[block];
        ends.inherit(block, leader);
        if data.ignores(bank) {
            assigner.now += data.insts.len() as u32 + 1;
            continue;
        }
        assigner.enter(block, leader, cfg, liveness, &ends)?;
        assigner.assign_block(block)?;
        ends.record_exit(block, &assigner.file);
    }
    edges::resolve(func, cfg, liveness, &ends, bank);
    Ok(())
}

/// The predecessor whose state `block` starts from. Copies on an otherwise empty edge would cost branches
/// too, so such an edge is preferred.
fn leading_predecessor(func: &Function, cfg: &Cfg, block: Block) -> Option<Block> {
    let earlier = func.blocks[block].preds.iter().filter(|&&pred| cfg.position(pred) < cfg.position(block));
    earlier.min_by_key(|&&pred| (func.blocks[pred].insts.len() > 1, cfg.position(pred))).copied()
}

struct Assigner<'a> {
    func: &'a mut Function,
    target: Target,
    bank: Bank,
    affinity: Affinity,
    file: RegFile,
    /// Registers from this one up are not used. It rises to `most` only if nothing else helps.
    limit: usize,
    most: usize,
    now: u32,
    /// For each register, when the value that it is reserved for will be defined. A reservation is only a hint.
    reserved_from: [u32; BANK_SIZE],
    /// The same for the plan of `loop_layout`, which outlasts any earlier reservation.
    planned_from: [u32; BANK_SIZE],
    /// Present if its hints are wanted.
    neighbours: Option<Neighbours>,
    opposites: Opposites,
    /// The registers that the next reloads will take, since those make up a tuple.
    reloading: Range<usize>,
    /// What must come before the current instruction.
    moves: Vec<Inst>,
    loc: Loc,
}

impl Assigner<'_> {
    /// Takes over the state of the predecessor `leader`, and places the phis.
    fn enter(
        &mut self,
        block: Block,
        leader: Option<Block>,
        cfg: &Cfg,
        liveness: &Liveness,
        ends: &Boundaries,
    ) -> Result<(), OutOfRegisters> {
        let entry = ends.at_entry(block);
        if !ends.starts_from_latest(block) {
            self.file.restore(entry.used, entry.holders);
        }
        let Some(leader) = leader else { return Ok(()) };
        liveness.live_out(entry.block).only(self.bank).for_each_not_in(liveness.live_in(block), |dead| {
            self.file.used.remove(self.file.place(dead));
        });
        if self.func.blocks[block].phis.is_empty() {
            return Ok(());
        }
        let edge = self.func.blocks[block].pred_index(leader);
        let is_header = cfg.loop_headed_by(block).is_some();
        let mut phis = std::mem::take(&mut self.func.blocks[block].phis);
        let bank = self.bank;
        let mut unplaced = Vec::new();
        for (index, phi) in phis.iter_mut().enumerate().filter(|(_, phi)| phi.def.bank == bank) {
            let web = self.affinity.web(phi.def.id);
            // A copy before a loop is better than repairing a tuple in every round.
            let suits = |&reg: &u8| !(is_header && web.tuple.width > 0) || web.preferred_reg == Some(reg);
            let input = phi.inputs[edge].reg().map(|input| self.file.place(input.id) as u8).filter(suits);
            match input.filter(|&reg| !self.file.used.contains(usize::from(reg))) {
                Some(reg) => phi.def.at = self.occupy(phi.def.id, usize::from(reg)),
                None => unplaced.push(index),
            }
        }
        for index in unplaced {
            let def = &mut phis[index].def;
            let reg = self.choose(def.id, None)?;
            def.at = self.occupy(def.id, reg);
        }
        for phi in phis.iter().filter(|phi| phi.def.bank == self.bank) {
            if is_header {
                self.affinity.web_mut(phi.def.id).preferred_reg = Some(phi.def.at);
            }
            if phi.def.dies {
                self.file.used.remove(usize::from(phi.def.at));
            }
        }
        self.func.blocks[block].phis = phis;
        Ok(())
    }

    fn assign_block(&mut self, block: Block) -> Result<(), OutOfRegisters> {
        let insts = std::mem::take(&mut self.func.blocks[block].insts);
        let mut moves = Vec::new();
        for (index, inst) in insts.iter().enumerate() {
            self.now += 1;
            if inst.banks().has(self.bank) {
                if matches!(inst.op, Op::Reload(_)) && self.reloading.is_empty() {
                    self.reloading = self.room_for_reloads(&insts[index..])?;
                }
                self.assign_inst(inst)?;
            }
            if !self.moves.is_empty() {
                moves.extend(self.moves.drain(..).map(|step| (index, step)));
            }
        }
        self.now += 1;
        self.func.blocks[block].insts = insts;
        self.func.blocks[block].insert_all(&mut moves);
        Ok(())
    }

    fn assign_inst(&mut self, inst: &Inst) -> Result<(), OutOfRegisters> {
        self.loc = inst.loc;
        if let Op::Opaque(_) = inst.op {
            return self.assign_opaque(inst);
        }
        self.gather_tuples(inst)?;
        self.locate_sources(inst);
        if let Some(neighbours) = &mut self.neighbours {
            neighbours.start(self.func, inst);
        }
        let early_clobber = inst.is_early_clobber(self.target);
        if early_clobber {
            // The sources keep their registers until the results have theirs.
            self.file.used.extend(self.func.regs_in(self.bank, inst.srcs()).map(|src| usize::from(src.at)));
        }
        let mut has_unused = false;
        for slot in 0..Inst::DEF_SLOTS {
            let words = inst.def(slot);
            let Some(first) = words.clone().next().and_then(|word| self.func.words[word].in_bank(self.bank))
            else {
                continue;
            };
            let base = self.place_result(inst, slot, first)?;
            if words.len() == 1 {
                has_unused |= self.define(words.start, base);
            } else {
                for (word, reg) in words.zip(base..) {
                    has_unused |= self.define(word, reg);
                }
            }
        }
        if early_clobber || has_unused {
            self.release_after_results(inst);
        }
        if let Some(neighbours) = &mut self.neighbours {
            neighbours.finish(self.func, inst);
        }
        Ok(())
    }

    /// The first register for the result in `slot`, whose first word is `first`.
    fn place_result(&mut self, inst: &Inst, slot: usize, first: Reg) -> Result<usize, OutOfRegisters> {
        if slot == 0
            && let Some(base) = self.base_of_dying_accumulator(inst).or_else(|| self.reloading.next())
        {
            return Ok(base);
        }
        let words = inst.def(slot);
        if inst.op == Op::Input {
            self.input_register(first)
        } else if words.len() == 1 {
            self.choose(first.id, Some((inst, slot)))
        } else {
            let mut tuple = [first.id; Inst::MAX_TUPLE_WORDS];
            for (value, def) in tuple.iter_mut().zip(members(&self.func.words[words.clone()])) {
                *value = def;
            }
            self.choose(&tuple[..words.len()], Some((inst, slot)))
        }
    }

    /// Gives `reg` to the result at this place in the pool, and tells whether nothing reads that.
    #[inline]
    fn define(&mut self, word: usize, reg: usize) -> bool {
        let Word::Reg(def) = &mut self.func.words[word] else { return false };
        def.at = reg as u8;
        let Reg { id, dies, .. } = *def;
        self.occupy(id, reg);
        dies
    }

    /// Frees the registers of the sources that die at `inst`, unless a result has taken them, and of unused results.
    fn release_after_results(&mut self, inst: &Inst) {
        for src in self.func.regs_in(self.bank, inst.srcs()).filter(|src| src.dies) {
            self.file.used.remove(src.at.into());
        }
        for def in self.func.regs_in(self.bank, inst.defs()) {
            if def.dies {
                self.file.used.remove(def.at.into());
            } else {
                self.file.used.insert(def.at.into());
            }
        }
    }

    /// If `insts` starts with the reloads of a whole tuple for the instruction after them, finds registers for that.
    fn room_for_reloads(&mut self, insts: &[Inst]) -> Result<Range<usize>, OutOfRegisters> {
        let is_reload = |inst: &&Inst| matches!(inst.op, Op::Reload(_)) && inst.banks().has(self.bank);
        let reloads = insts.iter().take_while(is_reload);
        let reloaded: Vec<_> = reloads.flat_map(|reload| members(&self.func.words[reload.defs()])).collect();
        let Some(user) = insts.get(reloaded.len()) else { return Ok(0..0) };
        let is_next = |slot: &Range<usize>| {
            slot.len() > 1
                && members(&self.func.words[slot.clone()]).eq(reloaded.iter().copied().take(slot.len()))
        };
        let Some(slot) = user.source_slots().find(is_next) else { return Ok(0..0) };
        let base = self.choose(&reloaded[..slot.len()], None)?;
        Ok(base..base + slot.len())
    }

    /// An input is precoloured: it stays where the hardware put it.
    fn input_register(&self, input: Reg) -> Result<usize, OutOfRegisters> {
        let reg = usize::from(input.at);
        if reg < self.most { Ok(reg) } else { Err(OutOfRegisters::Fragmented(self.bank)) }
    }

    /// Tells each source where it is, and frees the registers of those that die.
    #[inline]
    fn locate_sources(&mut self, inst: &Inst) {
        for word in &mut self.func.words[inst.srcs()] {
            if let Word::Reg(src) = word
                && src.bank == self.bank
            {
                let reg = self.file.place(src.id);
                src.at = reg as u8;
                if src.dies {
                    self.file.used.remove(reg);
                }
            }
        }
    }

    /// An accumulator that dies here leaves its registers to the result.
    fn base_of_dying_accumulator(&self, inst: &Inst) -> Option<usize> {
        let words = accumulator_of(inst)?;
        let first = self.func.regs_in(self.bank, words.clone()).next()?;
        self.func.regs(words).all(|src| src.dies).then_some(usize::from(first.at))
    }

    /// Puts a value that is being defined in `reg`, and reserves that register for the rest of its web.
    fn occupy(&mut self, value: VReg, reg: usize) -> u8 {
        self.file.put(value, reg);
        let web = self.affinity.web_mut(value);
        match web.preferred_reg {
            None => web.preferred_reg = Some(reg as u8),
            Some(_) => web.fallback_reg = Some(reg as u8),
        }
        self.reserve(reg, self.affinity[value].next_in_web);
        reg as u8
    }

    /// Asks that `reg` be free at `time`, unless it is wanted sooner.
    fn reserve(&mut self, reg: usize, time: u32) {
        if self.reserved_from[reg] <= self.now || time < self.reserved_from[reg] {
            self.reserved_from[reg] = time;
        }
    }
}
