//! Live-range splitting for tuples: moves values so that the words of a source are in consecutive registers, or
//! so that enough consecutive registers are free for a result.

use std::ops::Range;

use wavelift_mir::{BANK_SIZE, Bank, Inst, Reg, RegSet, VReg, Word};

use super::Assigner;
use super::parallel_copy::{Move, create_move, create_swap};
use crate::OutOfRegisters;

impl Assigner<'_> {
    /// Brings each source of `inst` into registers that the hardware accepts.
    #[inline]
    pub(super) fn gather_tuples(&mut self, inst: &Inst) -> Result<(), OutOfRegisters> {
        if self.bank == Bank::Scalar
            && let Some(slot) = inst.vcc_source()
        {
            self.gather_at(inst.src(slot), usize::from(Reg::VCC));
        }
        if inst.has_tuple_source() && inst.source_slots().any(|words| self.is_scattered(words)) {
            self.gather_scattered(inst)?;
        }
        Ok(())
    }

    /// Whether `words` are a tuple of this bank that is not in legal registers.
    #[inline]
    fn is_scattered(&self, words: Range<usize>) -> bool {
        if words.len() < 2 {
            return false;
        }
        let tuple = &self.func.words[words];
        let Some(first) = tuple[0].in_bank(self.bank) else { return false };
        let base = self.file.place(first.id);
        let is_vcc = self.bank == Bank::Scalar && base == usize::from(Reg::VCC);
        let is_placed =
            |(word, reg): (&Word, usize)| word.reg().is_none_or(|src| self.file.place(src.id) == reg);
        !((is_vcc || self.is_legal(base, tuple.len())) && tuple[1..].iter().zip(base + 1..).all(is_placed))
    }

    /// Gathers the sources of `inst` that are scattered, without moving those that are not.
    #[cold]
    fn gather_scattered(&mut self, inst: &Inst) -> Result<(), OutOfRegisters> {
        let mut pinned = RegSet::default();
        let mut scattered = Vec::new();
        let vcc_source = inst.vcc_source();
        for (slot, words) in inst.source_slots().enumerate() {
            if self.is_scattered(words.clone()) {
                scattered.push(words);
            } else if words.len() > 1 || vcc_source == Some(slot) {
                pinned.extend(self.func.regs_in(self.bank, words).map(|src| self.file.place(src.id)));
            }
        }
        for words in scattered {
            // The same tuple may be a source twice.
            if self.is_scattered(words.clone()) {
                let base = self.within_limit(|this| this.cheapest_base(words.clone(), pinned))?;
                self.gather_at(words.clone(), base);
            }
            pinned.extend(self.func.regs(words).map(|src| self.file.place(src.id)));
        }
        Ok(())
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
    fn eviction_cost(&self, reg: usize) -> u16 {
        self.file
            .holder(reg)
            .map_or(0, |holder| if self.affinity.web(holder).tuple.width > 0 { 3 } else { 1 })
    }

    /// For each register up to the limit, what evicting the values of all those below it would cost.
    fn eviction_sums(&self) -> [u16; BANK_SIZE + 1] {
        let mut sums = [0; _];
        for reg in 0..self.limit {
            sums[reg + 1] = sums[reg] + self.eviction_cost(reg);
        }
        sums
    }

    /// The base at which the tuple `words` takes the fewest moves.
    fn cheapest_base(&self, words: Range<usize>, pinned: RegSet) -> Option<usize> {
        const MOVE: u16 = 2;
        let tuple = &self.func.words[words];
        let width = tuple.len();
        // At one base, a word is in place already.
        let mut savings = [0; BANK_SIZE];
        for (index, word) in tuple.iter().enumerate() {
            let Some(value) = word.reg() else { continue };
            let reg = self.file.place(value.id);
            if let Some(base) = reg.checked_sub(index) {
                savings[base] += MOVE + self.eviction_cost(reg);
            }
        }
        let sums = self.eviction_sums();
        let cost = |base: usize| MOVE * width as u16 + sums[base + width] - sums[base] - savings[base];
        let is_open =
            |base: usize| pinned.is_empty() || (base..base + width).all(|reg| !pinned.contains(reg));
        self.legal_bases(width).filter(|&base| is_open(base)).min_by_key(|&base| cost(base))
    }

    fn legal_bases(&self, width: usize) -> impl Iterator<Item = usize> {
        (0..(self.limit + 1).saturating_sub(width)).step_by(self.bank.alignment(width, self.target))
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
        }
    }

    fn relocate(&mut self, value: VReg, to: usize) {
        let from = self.file.place(value);
        let inst = create_move(self.func, self.bank, Move { value, from, to }, self.loc);
        self.moves.push(inst);
        self.file.used.remove(from);
        self.file.put(value, to);
    }

    /// Empties `width` neighbouring registers and returns the first. They may be for the result in some slot of an
    /// instruction, whose sources and earlier results have their registers.
    #[cold]
    pub(super) fn make_room(
        &mut self,
        width: usize,
        result: Option<(&Inst, usize)>,
    ) -> Result<usize, OutOfRegisters> {
        // No value may leave these registers. Nor may one enter them, since a dead source is still to be read.
        let mut pinned = RegSet::default();
        if let Some((inst, slot)) = result {
            let earlier_results = inst.defs().start..inst.def(slot).start;
            for words in [inst.srcs(), earlier_results] {
                pinned.extend(self.func.regs_in(self.bank, words).map(|reg| usize::from(reg.at)));
            }
        }
        let base = self.within_limit(|this| this.cheapest_to_empty(width, pinned))?;
        let window = base..base + width;
        for reg in window.clone() {
            if let Some(holder) = self.file.holder(reg) {
                let mut spare =
                    self.file.used.union(pinned).gaps(self.limit).filter(|reg| !window.contains(reg));
                self.relocate(holder, spare.next().ok_or(OutOfRegisters::Fragmented(self.bank))?);
            }
        }
        Ok(base)
    }

    /// The base of the `width` registers whose values cost the least to move elsewhere, if any can all move.
    fn cheapest_to_empty(&self, width: usize, pinned: RegSet) -> Option<usize> {
        let used = self.file.used;
        let spare = used.union(pinned).gaps(self.limit).count();
        // A used register needs a spare one outside the window, and a spare one inside it is not to be had.
        let needs_spare = |&reg: &usize| used.contains(reg) || !pinned.contains(reg);
        let is_stuck = |reg: usize| used.contains(reg) && pinned.contains(reg);
        let can_empty = |base: usize| {
            (base..base + width).filter(needs_spare).count() <= spare && !(base..base + width).any(is_stuck)
        };
        let sums = self.eviction_sums();
        self.legal_bases(width)
            .filter(|&base| can_empty(base))
            .min_by_key(|&base| sums[base + width] - sums[base])
    }
}
