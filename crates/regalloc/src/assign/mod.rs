//! Assignment: gives each value of one bank a register.
//!
//! Needs split critical edges, deaths marked, and no more live values than registers. Blocks are
//! visited in dominance order and each value takes a free register when it is born (Hack, Grund and
//! Goos, *Register Allocation for Programs in SSA-Form*). Single words can never get stuck that way.
//! Tuples can, so a value may move at any point: a block starts from the state of one predecessor,
//! and the other edges are made to agree afterwards.
//!
//! Good code comes from never needing those moves. `affinity` looks ahead, `neighbours` looks back,
//! `choose` follows their advice, `tuples` repairs what went wrong, and `edges` reconciles the blocks.

mod affinity;
mod boundaries;
mod choose;
mod edges;
mod file;
mod neighbours;
mod parity;
mod tuples;

use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Loc};
use wavelift_isa::{Hazards, Target};
use wavelift_mir::{Bank, Function, Inst, Liveness, MAX_DEFS, Op, Reg, VReg, Word};

use self::affinity::{Affinity, NEVER};
use self::boundaries::Boundaries;
use self::file::{FILE_SIZE, RegFile, RegSet};
use self::neighbours::Neighbours;
use self::parity::Opposites;
use crate::Crowded;
use crate::constraints::{accumulator_of, is_early_clobber};

/// How many registers the assignment may use.
#[derive(Clone, Copy)]
pub struct Room {
    /// It makes moves rather than use more than this.
    pub wanted: u32,
    /// It fails rather than use more than this.
    pub most: u32,
}

/// Sets [`Reg::at`] for every register of `bank`, and adds the moves that this needs.
pub fn assign(
    func: &mut Function,
    cfg: &Cfg,
    liveness: &Liveness,
    bank: Bank,
    room: Room,
    target: Target,
) -> Result<(), Crowded> {
    let has_parity_rule =
        bank == Bank::Vector && target.has_dual_issue() && target.suffers(Hazards::VOPD_PARITY);
    let mut assigner = Assigner {
        affinity: Affinity::new(func, cfg, liveness, bank, target),
        file: RegFile::new(func.banks.len()),
        opposites: if has_parity_rule { parity::opposites(func) } else { Opposites::new() },
        func,
        target,
        bank,
        limit: room.wanted as usize,
        most: room.most as usize,
        now: 0,
        wanted_at: [NEVER; FILE_SIZE],
        pinned: RegSet::default(),
        fragile: RegSet::default(),
        neighbours: Neighbours::new(bank, target),
        moves: Vec::new(),
        loc: Loc::NONE,
    };
    let mut ends = Boundaries::new(assigner.func.blocks.len());
    for &block in &cfg.order {
        let model = model_for(assigner.func, cfg, block);
        let data = &assigner.func.blocks[block];
        ends.inherit(block, model);
        if data.ignores(bank) {
            assigner.now += data.insts.len() as u32 + 1;
            continue;
        }
        assigner.enter(block, model, cfg, liveness, &ends)?;
        assigner.assign_block(block)?;
        ends.record_exit(block, liveness.live_out(block).only(bank), &assigner.file);
    }
    edges::reconcile(func, cfg, liveness, &ends, bank);
    Ok(())
}

/// The predecessor whose state `block` starts from. Copies on an otherwise empty edge would cost branches
/// too, so such an edge has its way.
fn model_for(func: &Function, cfg: &Cfg, block: Block) -> Option<Block> {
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
    /// For each register, when a value that is promised it will be born.
    wanted_at: [u32; FILE_SIZE],
    /// Registers whose values may not move, since the current instruction has been given them.
    pinned: RegSet,
    /// Registers that are free for results but still hold sources, so that nothing may move there.
    fragile: RegSet,
    neighbours: Neighbours,
    opposites: Opposites,
    /// What must come before the current instruction.
    moves: Vec<Inst>,
    loc: Loc,
}

impl Assigner<'_> {
    /// Takes over the state of the predecessor `model`, and places the phis.
    fn enter(
        &mut self,
        block: Block,
        model: Option<Block>,
        cfg: &Cfg,
        liveness: &Liveness,
        ends: &Boundaries,
    ) -> Result<(), Crowded> {
        (self.file.used, self.pinned, self.fragile) = Default::default();
        let Some(model) = model else { return Ok(()) };
        let live = liveness.live_in(block);
        for &(value, reg) in ends.at_entry(block).iter().filter(|&&(value, _)| live.contains(value)) {
            self.file.put(value, usize::from(reg));
        }
        if self.func.blocks[block].phis.is_empty() {
            return Ok(());
        }
        let edge = self.func.blocks[block].pred_index(model);
        let is_header = cfg.loop_headed_by(block).is_some();
        let mut phis = std::mem::take(&mut self.func.blocks[block].phis);
        let bank = self.bank;
        let mut homeless = Vec::new();
        for (index, phi) in phis.iter_mut().enumerate().filter(|(_, phi)| phi.def.bank == bank) {
            let web = self.affinity.web(phi.def.id);
            // A copy before a loop is better than repairing a tuple in every round.
            let suits = |&reg: &u8| !(is_header && web.slot.width > 0) || web.home == Some(reg);
            let input = phi.inputs[edge].reg().map(|input| ends.exit_place(model, input.id)).filter(suits);
            match input.filter(|&reg| !self.file.used.contains(usize::from(reg))) {
                Some(reg) => phi.def.at = self.occupy(phi.def.id, usize::from(reg)),
                None => homeless.push(index),
            }
        }
        for index in homeless {
            let def = &mut phis[index].def;
            let reg = self.choose(def.id, None)?;
            def.at = self.occupy(def.id, reg);
        }
        for phi in phis.iter().filter(|phi| phi.def.bank == self.bank) {
            if is_header {
                self.affinity.web_mut(phi.def.id).home = Some(phi.def.at);
            }
            if phi.def.dies {
                self.file.used.remove(usize::from(phi.def.at));
            }
        }
        self.func.blocks[block].phis = phis;
        Ok(())
    }

    fn assign_block(&mut self, block: Block) -> Result<(), Crowded> {
        let insts = std::mem::take(&mut self.func.blocks[block].insts);
        // Most blocks need no move, and keep their list. The others are copied a stretch at a time.
        let mut output = Vec::new();
        let mut copied = 0;
        for (index, inst) in insts.iter().enumerate() {
            self.now += 1;
            if inst.banks().has(self.bank) {
                self.assign_inst(inst)?;
            }
            if !self.moves.is_empty() {
                output.extend_from_slice(&insts[copied..index]);
                output.append(&mut self.moves);
                copied = index;
            }
        }
        self.now += 1;
        self.func.blocks[block].insts = if output.is_empty() {
            insts
        } else {
            output.extend_from_slice(&insts[copied..]);
            output
        };
        Ok(())
    }

    fn assign_inst(&mut self, inst: &Inst) -> Result<(), Crowded> {
        self.pinned = RegSet::default();
        self.fragile = RegSet::default();
        self.loc = inst.loc;
        self.gather_tuples(inst)?;
        let dying = self.locate_sources(inst);
        self.neighbours.start(self.func, inst);
        let early_clobber = is_early_clobber(inst, self.target);
        if !early_clobber {
            self.release(dying);
        }
        let mut unused = RegSet::default();
        for index in 0..MAX_DEFS {
            let words = inst.def(index);
            let Some(first) = words.clone().next().and_then(|word| self.func.words[word].in_bank(self.bank))
            else {
                continue;
            };
            let base = match self.base_of_dying_accumulator(inst).filter(|_| index == 0) {
                Some(base) => base,
                None if inst.op == Op::Input => Some(usize::from(first.at))
                    .filter(|&reg| reg < self.most)
                    .ok_or(Crowded::Gaps(self.bank))?,
                None if words.len() == 1 => self.choose(first.id, Some(inst))?,
                None => {
                    let mut tuple = [Word::Undef; tuples::WIDEST];
                    tuple[..words.len()].copy_from_slice(&self.func.words[words.clone()]);
                    self.choose(&tuple[..words.len()], Some(inst))?
                }
            };
            for (reg, word) in (base..).zip(words) {
                let Word::Reg(def) = self.func.words[word] else { continue };
                self.func.words[word] = Word::Reg(Reg { at: self.occupy(def.id, reg), ..def });
                self.pinned.insert(reg);
                if def.dies {
                    unused.insert(reg);
                }
            }
        }
        if early_clobber {
            // A result may have taken the place of its accumulator.
            let mut left = dying;
            self.func.regs_in(self.bank, inst.defs()).for_each(|def| left.remove(def.at.into()));
            self.release(left);
        }
        self.release(unused);
        self.neighbours.finish(self.func, inst);
        Ok(())
    }

    /// Tells each source where it is, and gives the registers of those that die.
    fn locate_sources(&mut self, inst: &Inst) -> RegSet {
        let banks = Bank::set_of(Some(self.bank));
        let mut dying = RegSet::default();
        for src in self.func.words[inst.srcs()].iter_mut().filter_map(|word| word.among_mut(banks)) {
            src.at = self.file.place(src.id) as u8;
            self.pinned.insert(src.at.into());
            if src.dies {
                dying.insert(src.at.into());
            }
        }
        dying
    }

    /// An accumulator that dies here leaves its registers to the result.
    fn base_of_dying_accumulator(&self, inst: &Inst) -> Option<usize> {
        let words = accumulator_of(inst)?;
        let first = self.func.regs_in(self.bank, words.clone()).next()?;
        self.func.regs(words).all(|src| src.dies).then_some(usize::from(first.at))
    }

    fn release(&mut self, regs: RegSet) {
        (self.file.used, self.fragile) = (self.file.used.without(regs), self.fragile.with(regs));
    }

    /// Puts a newborn value in `reg`, and promises that register to the rest of its web.
    fn occupy(&mut self, value: VReg, reg: usize) -> u8 {
        self.file.put(value, reg);
        let web = self.affinity.web_mut(value);
        match web.home {
            None => web.home = Some(reg as u8),
            Some(_) => web.refuge = Some(reg as u8),
        }
        self.promise(reg, self.affinity[value].next_in_web);
        reg as u8
    }

    fn promise(&mut self, reg: usize, time: u32) {
        if self.wanted_at[reg] <= self.now || time < self.wanted_at[reg] {
            self.wanted_at[reg] = time;
        }
    }
}

/// The instruction that carries the value `id` from one register to another.
fn create_move(func: &mut Function, bank: Bank, id: VReg, from: usize, to: usize, loc: Loc) -> Inst {
    let word = |at: usize| [Word::Reg(Reg { id, bank, dies: false, at: at as u8 })];
    func.create(Op::Move, &[&word(to)], &[&word(from)], loc)
}

/// The instruction that exchanges two values, each given with its register.
fn create_swap(
    func: &mut Function,
    bank: Bank,
    first: (VReg, usize),
    second: (VReg, usize),
    loc: Loc,
) -> Inst {
    let word = |id, at: usize| [Word::Reg(Reg { id, bank, dies: false, at: at as u8 })];
    let after: [&[Word]; 2] = [&word(second.0, first.1), &word(first.0, second.1)];
    func.create(Op::Swap, &after, &[&word(second.0, second.1), &word(first.0, first.1)], loc)
}
