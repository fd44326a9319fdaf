//! Moves values so that a tuple's words are neighbours, or so that a result has room.

use std::ops::Range;

use wavelift_mir::{Bank, Inst, Reg, TIED_SOURCE, VReg};

use super::choose::members;
use super::{Assigner, create_move, create_swap};
use crate::Crowded;
use crate::constraints::vcc_source_of;

/// The most words in an operand.
pub const WIDEST: usize = 32;

impl Assigner<'_> {
    /// Brings each source of `inst` into registers that the hardware accepts.
    pub(super) fn gather_tuples(&mut self, inst: &Inst) -> Result<(), Crowded> {
        if self.bank == Bank::Scalar
            && let Some(words) = vcc_source_of(inst)
        {
            self.gather_at(words, usize::from(Reg::VCC));
        }
        if !inst.has_tuple_source() {
            return Ok(());
        }
        let bank = self.bank;
        let mut scattered = [false; TIED_SOURCE + 1];
        for (index, scattered) in scattered.iter_mut().enumerate() {
            let words = inst.src(index);
            if words.len() > 1 && self.func.words[words.start].in_bank(bank).is_some() {
                *scattered = !self.pin_if_gathered(words);
            }
        }
        for index in (0..=TIED_SOURCE).filter(|&index| scattered[index]) {
            // The same tuple may be a source twice.
            if !self.pin_if_gathered(inst.src(index)) {
                let base = self.within_limit(|this| this.cheapest_base(inst.src(index)))?;
                self.gather_at(inst.src(index), base);
            }
        }
        Ok(())
    }

    fn pin_if_gathered(&mut self, words: Range<usize>) -> bool {
        let tuple = &self.func.words[words];
        let Some(base) = members(tuple).next().map(|first| self.file.place(first)) else { return true };
        let is_vcc = self.bank == Bank::Scalar && base == usize::from(Reg::VCC);
        let gathered = (is_vcc || self.is_legal(base, tuple.len()))
            && members(tuple).zip(base..).all(|(value, reg)| self.file.place(value) == reg);
        if gathered {
            (base..base + tuple.len()).for_each(|reg| self.pinned.insert(reg));
        }
        gathered
    }

    /// What `attempt` finds; failing that, what it finds among all the registers that there are.
    fn within_limit(&mut self, attempt: impl Fn(&Self) -> Option<usize>) -> Result<usize, Crowded> {
        loop {
            if let Some(base) = attempt(self) {
                return Ok(base);
            }
            if self.limit == self.most {
                return Err(Crowded::Gaps(self.bank));
            }
            self.limit = self.most.min(self.limit + 4);
        }
    }

    /// Displacing a value costs a move, and more moves later if it was part of a tuple itself.
    fn eviction_cost(&self, reg: usize) -> usize {
        self.file.holder(reg).map_or(0, |holder| if self.affinity.web(holder).slot.width > 0 { 3 } else { 1 })
    }

    fn cheapest_base(&self, words: Range<usize>) -> Option<usize> {
        let tuple = &self.func.words[words];
        let is_open = |base: usize| (base..base + tuple.len()).all(|reg| !self.pinned.contains(reg));
        let cost = |(value, reg): (VReg, usize)| {
            if self.file.place(value) == reg { 0 } else { 2 + self.eviction_cost(reg) }
        };
        let bases = (0..self.limit).filter(|&base| self.is_legal(base, tuple.len()) && is_open(base));
        bases.min_by_key(|&base| members(tuple).zip(base..).map(cost).sum::<usize>())
    }

    /// Exchanging with whatever is in the way needs no spare register.
    fn gather_at(&mut self, words: Range<usize>, base: usize) {
        for (word, to) in words.zip(base..) {
            let Some(Reg { id: value, .. }) = self.func.words[word].reg() else { continue };
            let from = self.file.place(value);
            match self.file.holder(to) {
                Some(holder) if holder == value => {}
                Some(holder) => {
                    let swap = create_swap(self.func, self.bank, (value, from), (holder, to), self.loc);
                    self.moves.push(swap);
                    self.file.put(holder, from);
                    self.file.put(value, to);
                }
                None => self.relocate(value, to),
            }
            self.pinned.insert(to);
        }
    }

    fn relocate(&mut self, value: VReg, to: usize) {
        let from = self.file.place(value);
        let inst = create_move(self.func, self.bank, value, from, to, self.loc);
        self.moves.push(inst);
        self.file.used.remove(from);
        self.file.put(value, to);
    }

    /// Empties `width` neighbouring registers and returns the first.
    pub(super) fn make_room(&mut self, width: usize) -> Result<usize, Crowded> {
        let base = self.within_limit(|this| {
            let can_empty = |base: usize| {
                let mut occupied = (base..base + width).filter(|&reg| this.file.used.contains(reg));
                let mut refuges = this.refuges(base..base + width);
                occupied.all(|reg| !this.pinned.contains(reg) && refuges.next().is_some())
            };
            let bases = (0..this.limit).filter(|&base| this.is_legal(base, width) && can_empty(base));
            bases.min_by_key(|&base| (base..base + width).map(|reg| this.eviction_cost(reg)).sum::<usize>())
        })?;
        for reg in base..base + width {
            if let Some(holder) = self.file.holder(reg) {
                let refuge = self.refuges(base..base + width).next().ok_or(Crowded::Gaps(self.bank))?;
                self.relocate(holder, refuge);
            }
        }
        Ok(base)
    }

    /// The registers outside `window` that a value may move to before the current instruction.
    fn refuges(&self, window: Range<usize>) -> impl Iterator<Item = usize> {
        self.file
            .used
            .gaps(self.limit)
            .filter(move |reg| !window.contains(reg) && !self.fragile.contains(*reg))
    }
}
