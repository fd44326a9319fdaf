//! What the assignment would like to know about the future: which values want to share a register,
//! which want to be neighbours, and when each is born and dies.
//!
//! All of it is advice. A wish that cannot be met costs a move, never correctness.

use std::ops::{Index, IndexMut, Range};

use cranelift_entity::EntityRef;
use wavelift_ir::cfg::Cfg;
use wavelift_isa::Target;
use wavelift_mir::{Bank, Function, Inst, Liveness, MAX_DEFS, TIED_SOURCE, VReg};

use super::choose::members;
use crate::constraints::{accumulator_of, lane_masks_of};

/// Later than any point of the program.
pub const NEVER: u32 = u32::MAX;

/// A place in a tuple.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    first_word: u32,
    pub width: u8,
    pub index: u8,
}

impl Slot {
    /// The whole tuple, in the function's pool.
    pub fn words(self) -> Range<usize> {
        self.first_word as usize..self.first_word as usize + usize::from(self.width)
    }
}

/// The advice about one value. Times count blocks and instructions in the order of assignment.
#[derive(Clone, Copy)]
pub struct Advice {
    /// The representative of its *web*: the values joined to it by phis and accumulators.
    pub web: VReg,
    /// When it is first defined.
    pub born: u32,
    /// When it is last live.
    pub dies: u32,
    /// When the next value of its web is born.
    pub next_in_web: u32,
    /// It is a lane mask, and in VCC its instructions would have shorter encodings.
    pub wants_vcc: bool,
    /// For a representative: the widest tuple that holds a value of the web.
    pub slot: Slot,
    /// For a representative: the register that the web has settled on.
    pub home: Option<u8>,
    /// For a representative: where its latest value went, if not there.
    pub refuge: Option<u8>,
}

/// The advice about every value of one bank.
pub struct Affinity {
    advice: Vec<Advice>,
}

impl Index<VReg> for Affinity {
    type Output = Advice;

    fn index(&self, value: VReg) -> &Advice {
        &self.advice[value.index()]
    }
}

impl IndexMut<VReg> for Affinity {
    fn index_mut(&mut self, value: VReg) -> &mut Advice {
        &mut self.advice[value.index()]
    }
}

impl Affinity {
    pub fn new(func: &Function, cfg: &Cfg, liveness: &Liveness, bank: Bank, target: Target) -> Self {
        let blank = |web| Advice {
            web,
            born: NEVER,
            dies: 0,
            next_in_web: NEVER,
            wants_vcc: false,
            slot: Slot::default(),
            home: None,
            refuge: None,
        };
        let mut this = Self { advice: func.banks.keys().map(blank).collect() };
        let mut block_ends = Vec::with_capacity(cfg.order.len());
        let mut births = Vec::with_capacity(func.banks.len());
        let mut masks = Vec::new();
        let mut now = 0;
        for &block in &cfg.order {
            let data = &func.blocks[block];
            let block_start = now;
            for phi in data.phis.iter().filter(|phi| phi.def.bank == bank) {
                this.define(phi.def.id, now, &mut births);
                phi.inputs
                    .iter()
                    .filter_map(|input| input.reg())
                    .for_each(|input| this.join(phi.def.id, input.id));
            }
            for inst in &data.insts {
                now += 1;
                if !inst.banks().has(bank) {
                    continue;
                }
                let (defs, srcs) = func.operands(inst);
                members(srcs).for_each(|src| this[src].dies = now);
                for def in defs.iter().filter_map(|word| word.in_bank(bank)) {
                    this.define(def.id, now, &mut births);
                }
                this.note_tuples(func, inst, bank);
                if bank == Bank::Scalar {
                    masks.extend(
                        lane_masks_of(func, inst, target).filter(|&mask| this[mask].born > block_start),
                    );
                }
            }
            now += 1;
            let live_out = liveness.live_out(block);
            masks.retain(|&mask| !live_out.contains(mask));
            this.choose_masks_for_vcc(&mut masks);
            block_ends.push((now, live_out));
        }
        liveness.first_sightings(bank, block_ends.into_iter().rev(), |value, end| {
            this[value].dies = this[value].dies.max(end);
        });
        this.finish_webs(&births);
        this
    }

    /// The advice about the web of `value`.
    pub fn web(&self, value: VReg) -> &Advice {
        &self[self[value].web]
    }

    /// The same, to change.
    pub fn web_mut(&mut self, value: VReg) -> &mut Advice {
        let web = self[value].web;
        &mut self[web]
    }

    fn define(&mut self, value: VReg, now: u32, births: &mut Vec<VReg>) {
        self[value].dies = now;
        if self[value].born == NEVER {
            self[value].born = now;
            births.push(value);
        }
    }

    fn note_tuples(&mut self, func: &Function, inst: &Inst, bank: Bank) {
        if inst.defs().len() > 1 || inst.has_tuple_source() {
            for words in
                (0..=MAX_DEFS + TIED_SOURCE).map(|index| inst.operand(index)).filter(|words| words.len() > 1)
            {
                let first_word = words.start as u32;
                let width = words.len() as u8;
                for (reg, index) in func.regs_in(bank, words).zip(0..) {
                    if width > self[reg.id].slot.width {
                        self[reg.id].slot = Slot { first_word, width, index };
                    }
                }
            }
        }
        if let Some(words) = accumulator_of(inst) {
            for (def, src) in func.regs_in(bank, inst.def(0)).zip(func.regs_in(bank, words)) {
                if src.dies {
                    self.join(def.id, src.id);
                }
            }
        }
    }

    /// Fits as many of the masks that stay within a block into VCC as it can: always the one that dies first.
    fn choose_masks_for_vcc(&mut self, masks: &mut Vec<VReg>) {
        masks.sort_unstable_by_key(|&mask| (self[mask].dies, mask));
        masks.dedup();
        let mut free_from = 0;
        for mask in masks.drain(..) {
            let Advice { born, dies, .. } = self[mask];
            if born >= free_from {
                self[mask].wants_vcc = true;
                free_from = dies;
            }
        }
    }

    fn find(&mut self, mut value: VReg) -> VReg {
        while self[value].web != value {
            self[value].web = self.web(value).web;
            value = self[value].web;
        }
        value
    }

    fn join(&mut self, first: VReg, second: VReg) {
        let first = self.find(first);
        let second = self.find(second);
        self[first.max(second)].web = first.min(second);
    }

    /// Points each value straight at its representative, and gathers there what the web wants.
    fn finish_webs(&mut self, births: &[VReg]) {
        let mut next_birth = vec![NEVER; self.advice.len()];
        for &value in births.iter().rev() {
            let web = self.find(value);
            self[value].web = web;
            self[value].next_in_web = std::mem::replace(&mut next_birth[web.index()], self[value].born);
            if self[value].slot.width >= self[web].slot.width {
                self[web].slot = self[value].slot;
            }
        }
    }
}
