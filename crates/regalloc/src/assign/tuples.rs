//! Live-range splitting for tuples: moves values so that the words of a source are in consecutive registers, or
//! so that enough consecutive registers are free for a result.

use std::ops::Range;

use wavelift_mir::{Bank, Inst, Reg, VReg};

use super::Assigner;
use super::choose::members;
use super::parallel_copy::{Move, create_move, create_swap};
use crate::OutOfRegisters;

impl Assigner<'_> {
    /// Brings each source of `inst` into registers that the hardware accepts.
    pub(super) fn gather_tuples(&mut self, inst: &Inst) -> Result<(), OutOfRegisters> {
        if self.bank == Bank::Scalar
            && let Some(slot) = inst.vcc_source()
        {
            self.gather_at(inst.src(slot), usize::from(Reg::VCC));
        }
        if !inst.has_tuple_source() {
            return Ok(());
        }
        let bank = self.bank;
        let mut scattered = [false; Inst::SRC_SLOTS + 1];
        for (index, scattered) in scattered.iter_mut().enumerate() {
            let words = inst.src(index);
            if words.len() > 1 && self.func.words[words.start].in_bank(bank).is_some() {
                *scattered = !self.pin_if_gathered(words);
            }
        }
        for index in (0..scattered.len()).filter(|&index| scattered[index]) {
            // The same tuple may be a source twice.
            if !self.pin_if_gathered(inst.src(index)) {
                let base = self.within_limit(|this| this.cheapest_base(inst.src(index)))?;
                self.gather_at(inst.src(index), base);
            }
        }
        Ok(())
    }

    /// Whether the tuple is in legal registers already. If it is, nothing may move it any more.
    fn pin_if_gathered(&mut self, words: Range<usize>) -> bool {
        let tuple = &self.func.words[words];
        let Some(base) = members(tuple).next().map(|first| self.file.place(first)) else { return true };
        let is_vcc = self.bank == Bank::Scalar && base == usize::from(Reg::VCC);
        let gathered = (is_vcc || self.is_legal(base, tuple.len()))
            && members(tuple).zip(base..).all(|(value, reg)| self.file.place(value) == reg);
        if gathered {
            self.pinned.extend(base..base + tuple.len());
        }
        gathered
    }

    /// What `attempt` finds. Each time that it fails, it may use a few more registers, at a cost in occupancy.
    pub(super) fn within_limit<T>(
        &mut self,
        attempt: impl Fn(&Self) -> Option<T>,
    ) -> Result<T, OutOfRegisters> {
        loop {
            if let Some(found) = attempt(self) {
                return Ok(found);
            }
            if self.limit == self.most {
                return Err(OutOfRegisters::Fragmented(self.bank));
            }
            self.limit = self.most.min(self.limit + 4);
        }
    }

    /// Displacing a value costs a move, and more moves later if it was part of a tuple itself.
    fn eviction_cost(&self, reg: usize) -> usize {
        self.file
            .holder(reg)
            .map_or(0, |holder| if self.affinity.web(holder).tuple.width > 0 { 3 } else { 1 })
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

    /// Moves a tuple to the registers from `base` on. Swapping with whatever is in the way needs no spare register.
    fn gather_at(&mut self, words: Range<usize>, base: usize) {
        for (word, to) in words.zip(base..) {
            let Some(Reg { id: value, .. }) = self.func.words[word].reg() else { continue };
            let from = self.file.place(value);
            match self.file.holder(to) {
                Some(holder) if holder == value => {}
                Some(holder) => {
                    let swap = create_swap(self.func, self.bank, Move { value, from, to }, holder, self.loc);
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
        let inst = create_move(self.func, self.bank, Move { value, from, to }, self.loc);
        self.moves.push(inst);
        self.file.used.remove(from);
        self.file.put(value, to);
    }

    /// Empties `width` neighbouring registers and returns the first.
    pub(super) fn make_room(&mut self, width: usize) -> Result<usize, OutOfRegisters> {
        let base = self.within_limit(|this| {
            let can_empty = |base: usize| {
                let mut occupied = (base..base + width).filter(|&reg| this.file.used.contains(reg));
                let mut spare_registers = this.spare_registers(base..base + width);
                occupied.all(|reg| !this.pinned.contains(reg) && spare_registers.next().is_some())
            };
            let bases = (0..this.limit).filter(|&base| this.is_legal(base, width) && can_empty(base));
            bases.min_by_key(|&base| (base..base + width).map(|reg| this.eviction_cost(reg)).sum::<usize>())
        })?;
        for reg in base..base + width {
            if let Some(holder) = self.file.holder(reg) {
                let spare = self
                    .spare_registers(base..base + width)
                    .next()
                    .ok_or(OutOfRegisters::Fragmented(self.bank))?;
                self.relocate(holder, spare);
            }
        }
        Ok(base)
    }

    /// The registers outside `window` that a value may move to before the current instruction.
    fn spare_registers(&self, window: Range<usize>) -> impl Iterator<Item = usize> {
        self.file
            .used
            .gaps(self.limit)
            .filter(move |reg| !window.contains(reg) && !self.being_read.contains(*reg))
    }
}
