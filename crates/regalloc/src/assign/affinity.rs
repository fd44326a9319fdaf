//! Register hints, for coalescing by biased colouring.
//!
//! Values that phis, copies and accumulators join form a *web*. If all of a web gets one register, no copy is needed, so
//! each value prefers the register of the others. One walk ahead of the assignment finds the webs, the tuples
//! and fixed registers that they will be needed in, and a rough live interval for each value. ACO calls these
//! hints *affinities*.
//!
//! A hint that cannot be followed costs a move, never correctness.

use std::ops::{Index, IndexMut, Range};

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::ReservedValue;
use wavelift_ir::Block;
use wavelift_ir::cfg::Cfg;
use wavelift_isa::{Opcode, Target};
use wavelift_mir::{Bank, Function, Inst, LiveSet, Liveness, Op, VReg, Word};

use super::choose::members;
use crate::Hinting;
use crate::constraints::{accumulator_of, has_tuple, lane_masks_of};

/// Later than any point of the program.
pub const NEVER: u32 = u32::MAX;

/// A place in a tuple.
#[derive(Clone, Copy, Default)]
pub struct TuplePlace {
    first_word: u32,
    pub width: u8,
    pub index: u8,
}

impl TuplePlace {
    /// The whole tuple, in the function's pool.
    pub fn words(self) -> Range<usize> {
        self.first_word as usize..self.first_word as usize + usize::from(self.width)
    }
}

/// The hints about one value. Times count blocks and instructions in the order of assignment.
#[derive(Clone, Copy)]
pub struct Hints {
    /// The representative of its *web*: the values joined to it by phis, copies and accumulators.
    pub web: VReg,
    /// Whether the web has other values.
    is_joined: bool,
    /// When it is first defined.
    pub start: u32,
    /// When it is last live.
    pub end: u32,
    /// When the next value of its web is defined.
    pub next_in_web: u32,
    /// It is a lane mask, and in VCC its instructions would have shorter encodings.
    pub wants_vcc: bool,
    /// For a representative: the widest tuple that holds a value of the web.
    pub tuple: TuplePlace,
    /// For a representative: the register that the web has settled on.
    pub preferred_reg: Option<u8>,
    /// For a representative: where its latest value went, if not there.
    pub fallback_reg: Option<u8>,
}

/// The hints about every value of one bank.
pub struct Affinity {
    hints: Vec<Hints>,
    /// Of the blocks in loops, the one with the most matrix instructions, if the bank is that of the vectors.
    pub main_matrix_block: Option<Block>,
    /// How many of those the present block has.
    matrix_count: u32,
}

impl Index<VReg> for Affinity {
    type Output = Hints;

    fn index(&self, value: VReg) -> &Hints {
        &self.hints[value.index()]
    }
}

impl IndexMut<VReg> for Affinity {
    fn index_mut(&mut self, value: VReg) -> &mut Hints {
        &mut self.hints[value.index()]
    }
}

impl Affinity {
    pub fn new(
        func: &Function,
        cfg: &Cfg,
        liveness: &Liveness,
        bank: Bank,
        hinting: Hinting,
        target: Target,
    ) -> Self {
        let blank = Hints {
            web: VReg::reserved_value(),
            is_joined: false,
            start: NEVER,
            end: 0,
            next_in_web: NEVER,
            wants_vcc: false,
            tuple: TuplePlace::default(),
            preferred_reg: None,
            fallback_reg: None,
        };
        let mut this =
            Self { hints: vec![blank; func.banks.len()], main_matrix_block: None, matrix_count: 0 };
        let mut most_matrices = 0;
        let mut block_ends = Vec::with_capacity(cfg.order.len());
        let mut definitions = Vec::with_capacity(func.banks.len());
        let mut masks = Vec::new();
        let mut fixed = Vec::new();
        let mut now = 0;
        for &block in &cfg.order {
            let data = &func.blocks[block];
            let block_start = now;
            for phi in data.phis.iter().filter(|phi| phi.def.bank == bank) {
                this.define(phi.def.id, now, &mut definitions);
                for input in phi.inputs.iter().filter_map(|input| input.reg()) {
                    this.join(phi.def.id, input.id);
                }
            }
            for inst in &data.insts {
                now += 1;
                if !inst.banks().has(bank) {
                    continue;
                }
                let (defs, srcs) = func.operands(inst);
                for src in members(srcs) {
                    this[src].end = now;
                }
                for def in defs.iter().filter_map(|word| word.in_bank(bank)) {
                    this.define(def.id, now, &mut definitions);
                }
                if let Op::Opaque(_) = inst.op {
                    this.note_opaque(func, inst, bank, target, &mut fixed);
                } else {
                    this.note_hardware(func, inst, bank);
                }
                if bank == Bank::Scalar && hinting == Hinting::Full {
                    let [written, read] = lane_masks_of(func, inst, target);
                    this.note_mask(written, block_start, &mut masks);
                    this.note_mask(read, block_start, &mut masks);
                }
            }
            now += 1;
            let matrices = std::mem::take(&mut this.matrix_count);
            if matrices > most_matrices && bank == Bank::Vector && cfg.depth(block) > 0 {
                most_matrices = matrices;
                this.main_matrix_block = Some(block);
            }
            let live_out = liveness.live_out(block);
            if !masks.is_empty() {
                this.choose_masks_for_vcc(&mut masks, live_out);
            }
            block_ends.push((now, live_out));
        }
        liveness.first_occurrences(bank, block_ends.into_iter().rev(), |value, end| {
            this[value].end = this[value].end.max(end);
        });
        this.finish_webs(&definitions);
        for (value, reg) in fixed {
            this.web_mut(value).preferred_reg.get_or_insert(reg);
        }
        this
    }

    /// The hints about the web of `value`.
    pub fn web(&self, value: VReg) -> &Hints {
        &self[self[value].web]
    }

    /// The same, to change.
    pub fn web_mut(&mut self, value: VReg) -> &mut Hints {
        let web = self[value].web;
        &mut self[web]
    }

    fn define(&mut self, value: VReg, now: u32, definitions: &mut Vec<VReg>) {
        let hints = &mut self[value];
        hints.end = now;
        if hints.start == NEVER {
            hints.start = now;
            hints.web = hints.web.min(value);
            definitions.push(value);
        }
    }

    /// Remembers, for each word of an operand, the widest tuple that it is in.
    fn note_tuple(&mut self, func: &Function, words: Range<usize>, bank: Bank) {
        let first_word = words.start as u32;
        let width = words.len() as u8;
        for (reg, index) in func.regs_in(bank, words).zip(0..) {
            if width > self[reg.id].tuple.width {
                self[reg.id].tuple = TuplePlace { first_word, width, index };
            }
        }
    }

    /// Adds to `fixed` each word of a fixed source, with its register.
    #[cold]
    fn note_opaque(
        &mut self,
        func: &Function,
        inst: &Inst,
        bank: Bank,
        target: Target,
        fixed: &mut Vec<(VReg, u8)>,
    ) {
        for src in func.constrained_operands(inst, target).srcs {
            if let Some(regs) = src.fixed_registers() {
                fixed.extend(func.regs_in(bank, src.words).zip(regs).map(|(src, reg)| (src.id, reg as u8)));
            } else if src.words.len() > 1 {
                self.note_tuple(func, src.words, bank);
            }
        }
    }

    fn note_hardware(&mut self, func: &Function, inst: &Inst, bank: Bank) {
        if has_tuple(inst) {
            for words in inst.slots() {
                if words.len() > 1 && func.words[words.start].in_bank(bank).is_some() {
                    self.note_tuple(func, words, bank);
                }
            }
        }
        if inst.op == Op::Machine(Opcode::VMovB32)
            && inst.encoding.is_none()
            && let [Word::Reg(def), Word::Reg(src)] = func.words[inst.words()]
            && src.bank == def.bank
            && src.dies
        {
            self.join(def.id, src.id);
        }
        if let Some(words) = accumulator_of(inst) {
            if inst.tied_source().is_empty() {
                self.note_matrix(func, inst, bank);
            }
            for (def, src) in func.regs_in(bank, inst.def(0)).zip(func.regs_in(bank, words)) {
                if src.dies {
                    self.join(def.id, src.id);
                }
            }
        }
    }

    /// A matrix instruction may write its result before it has read its factors, so those end a little later.
    fn note_matrix(&mut self, func: &Function, inst: &Inst, bank: Bank) {
        self.matrix_count += 1;
        for factor in func.regs_in(bank, inst.src(0).start..inst.src(1).end) {
            self[factor.id].end += 1;
        }
    }

    /// Adds `mask` to `masks` if it is new there, and was defined after `block_start`.
    fn note_mask(&mut self, mask: Option<VReg>, block_start: u32, masks: &mut Vec<(u32, VReg)>) {
        let Some(mask) = mask else { return };
        let hints = &mut self[mask];
        if hints.start > block_start && !hints.wants_vcc {
            hints.wants_vcc = true;
            masks.push((0, mask));
        }
    }

    /// Fits as many of the `masks` that stay within a block into VCC as it can, and withdraws the wish of the others.
    /// This is interval scheduling: always take the one that ends first.
    fn choose_masks_for_vcc(&mut self, masks: &mut Vec<(u32, VReg)>, live_out: LiveSet) {
        for (end, mask) in masks.iter_mut() {
            *end = self[*mask].end;
        }
        masks.sort();
        let mut free_from = 0;
        for (end, mask) in masks.drain(..) {
            if self[mask].start >= free_from && !live_out.contains(mask) {
                free_from = end;
            } else {
                self[mask].wants_vcc = false;
            }
        }
    }

    /// Union-find, with path halving. A value points to a lower one, unless it is the representative.
    fn find(&mut self, mut value: VReg) -> VReg {
        while self[value].web < value {
            self[value].web = self[value].web.min(self.web(value).web);
            value = self[value].web;
        }
        value
    }

    fn join(&mut self, first: VReg, second: VReg) {
        self[first].is_joined = true;
        self[second].is_joined = true;
        let first = self.find(first);
        let second = self.find(second);
        self[first.max(second)].web = first.min(second);
    }

    /// Points each value straight at its representative, and gathers there what the web wants.
    fn finish_webs(&mut self, definitions: &[VReg]) {
        let mut next_start = vec![NEVER; self.hints.len()];
        for &value in definitions.iter().rev() {
            if !self[value].is_joined {
                continue;
            }
            let web = self.find(value);
            self[value].web = web;
            self[value].next_in_web = std::mem::replace(&mut next_start[web.index()], self[value].start);
            if self[value].tuple.width >= self[web].tuple.width {
                self[web].tuple = self[value].tuple;
            }
        }
    }
}
