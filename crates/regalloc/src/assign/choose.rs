//! Picks the registers of a result by trying one hint after another, so that no move will be needed later.

use cranelift_entity::EntityRef;
use wavelift_isa::Opcode;
use wavelift_mir::{Bank, Inst, Reg, VReg, Word};

use super::Assigner;
use super::affinity::TuplePlace;
use super::neighbours::Preference;
use crate::OutOfRegisters;

/// The values of a tuple.
pub(super) fn members(tuple: &[Word]) -> impl Iterator<Item = VReg> {
    tuple.iter().filter_map(|word| word.reg()).map(|reg| reg.id)
}

/// A result. Most are one value, and being generic gives those their own code, without any loop.
pub(super) trait Tuple: Copy {
    fn len(self) -> usize;
    fn values(self) -> impl Iterator<Item = VReg>;
}

impl Tuple for VReg {
    fn len(self) -> usize {
        1
    }

    fn values(self) -> impl Iterator<Item = VReg> {
        std::iter::once(self)
    }
}

impl Tuple for &[VReg] {
    fn len(self) -> usize {
        <[VReg]>::len(self)
    }

    fn values(self) -> impl Iterator<Item = VReg> {
        self.iter().copied()
    }
}

impl Assigner<'_> {
    /// The first register for `tuple`, which is the result in some slot of an instruction, or else is needed between
    /// two. The registers are free afterwards.
    pub(super) fn choose(
        &mut self,
        tuple: impl Tuple,
        result: Option<(&Inst, usize)>,
    ) -> Result<usize, OutOfRegisters> {
        let inst = result.map(|(inst, _)| inst);
        let preferred = self
            .in_vcc(tuple)
            .or_else(|| self.in_preferred_register(tuple))
            .or_else(|| self.in_wider_tuple(tuple))
            .or_else(|| self.suiting_neighbours(tuple, inst?))
            .or_else(|| self.over_dying_source(tuple, inst?))
            .or_else(|| self.lowest(tuple.len(), |this, base| this.is_clear_for(tuple, base)))
            .or_else(|| self.reserved_latest(tuple.len()));
        match preferred {
            Some(base) => Ok(base),
            None => self.make_room(tuple.len(), result),
        }
    }

    /// Whether a tuple of this width may start at `base`, and its registers are free.
    #[inline(always)]
    fn is_free(&self, base: usize, width: usize) -> bool {
        self.is_legal(base, width) && (base..base + width).all(|reg| !self.file.used.contains(reg))
    }

    pub(super) fn is_legal(&self, base: usize, width: usize) -> bool {
        base + width <= self.limit
            && (width == 1 || base & (self.bank.alignment(width, self.target) - 1) == 0)
    }

    /// Whether `value` will have died before `reg` is needed by the value that it is reserved for.
    fn dies_before_reservation(&self, value: VReg, reg: usize) -> bool {
        let is_in_time =
            |needed_from: u32| needed_from <= self.now || self.affinity[value].end <= needed_from;
        is_in_time(self.reserved_from[reg]) && is_in_time(self.planned_from[reg])
    }

    /// Whether the registers from `base` on are free, and stay so for as long as `tuple` lives.
    #[inline(always)]
    fn is_clear_for(&self, tuple: impl Tuple, base: usize) -> bool {
        self.is_free(base, tuple.len())
            && tuple.values().zip(base..).all(|(value, reg)| self.dies_before_reservation(value, reg))
    }

    /// VCC, if `tuple` is a lane mask that was chosen for it.
    fn in_vcc(&self, tuple: impl Tuple) -> Option<usize> {
        let vcc = usize::from(Reg::VCC);
        let wanted = self.bank == Bank::Scalar && self.affinity[tuple.values().next()?].wants_vcc;
        let fits = tuple.len() == self.target.mask_words() as usize;
        (wanted && fits && !(vcc..vcc + tuple.len()).any(|reg| self.file.used.contains(reg))).then_some(vcc)
    }

    /// Where an earlier value of the same web went.
    fn in_preferred_register(&self, tuple: impl Tuple) -> Option<usize> {
        tuple.values().enumerate().find_map(|(index, value)| {
            let web = self.affinity.web(value);
            let mut bases = [web.preferred_reg, web.fallback_reg]
                .into_iter()
                .filter_map(|reg| usize::from(reg?).checked_sub(index));
            bases.find(|&base| self.is_free(base, tuple.len()))
        })
    }

    /// Finds room for the whole of a wider tuple that this one will be part of, and reserves it.
    fn in_wider_tuple(&mut self, tuple: impl Tuple) -> Option<usize> {
        let TuplePlace { width, index, .. } = self.affinity.web(tuple.values().next()?).tuple;
        let width = usize::from(width);
        let index = usize::from(index);
        if width <= tuple.len() || index + tuple.len() > width {
            return None;
        }
        let words = self.affinity.web(tuple.values().next()?).tuple.words();
        let wider = &self.func.words[words.clone()];
        let fits = |this: &Self, base: usize| {
            this.is_legal(base, width)
                && this.is_clear_for(tuple, base + index)
                && members(wider).zip(base..).all(|(value, reg)| this.will_be_free_for(value, reg))
        };
        let beside_sibling = members(wider).enumerate().find_map(|(index, value)| {
            usize::from(self.affinity.web(value).preferred_reg?)
                .checked_sub(index)
                .filter(|&base| fits(self, base))
        });
        let base = beside_sibling.or_else(|| {
            let mut bases = self.file.used.gaps(self.limit).filter_map(|reg| reg.checked_sub(index));
            bases.find(|&base| base % natural_alignment(width) == 0 && fits(self, base))
        })?;
        for (word, reg) in words.zip(base..) {
            let value = self.func.words[word].reg()?.id;
            let web_start = self.web_start(value);
            if web_start >= self.now {
                self.affinity.web_mut(value).preferred_reg = Some(reg as u8);
                self.reserve(reg, web_start);
            }
        }
        Some(base + index)
    }

    /// When the web of `value` starts to need a register.
    fn web_start(&self, value: VReg) -> u32 {
        let web = self.affinity.web(value);
        if web.start >= self.now {
            web.start.min(self.affinity[value].start)
        } else {
            self.affinity[value].start
        }
    }

    fn will_be_free_for(&self, value: VReg, reg: usize) -> bool {
        match self.file.holder(reg) {
            Some(holder) if self.affinity[holder].web == self.affinity[value].web => true,
            Some(holder) if self.affinity[holder].end > self.web_start(value) => false,
            _ => self.dies_before_reservation(value, reg),
        }
    }

    /// Registers that let `inst` pair with a nearby instruction, or spare it a nop.
    fn suiting_neighbours(&self, tuple: impl Tuple, inst: &Inst) -> Option<usize> {
        let neighbours = self.neighbours.as_ref()?;
        let preference = self.parity_preference(tuple).or(neighbours.preference)?;
        let suits = |this: &Self, base| {
            this.is_clear_for(tuple, base) && neighbours.is_met_by(preference, base, tuple.len())
        };
        let dying = || self.func.regs_in(self.bank, inst.srcs()).rev().filter(|src| src.dies);
        // Only over its addend can an FMA be half of a pair at all.
        let addend = match inst.opcode() {
            Some(Opcode::VFmaF32) => self.func.regs_in(self.bank, inst.src(2)).find(|src| src.dies),
            _ => None,
        };
        let in_place = addend.map(|src| usize::from(src.at)).filter(|&base| self.is_clear_for(tuple, base));
        in_place
            .or_else(|| dying().map(|src| usize::from(src.at)).find(|&base| suits(self, base)))
            .or_else(|| self.lowest(tuple.len(), suits))
    }

    /// The preference to differ from an opposite that already has its register.
    fn parity_preference(&self, tuple: impl Tuple) -> Option<Preference> {
        tuple.values().enumerate().find_map(|(index, value)| {
            let opposite = self
                .opposites
                .get(value.index())?
                .expand()
                .filter(|&other| self.affinity[other].start < self.now)?;
            Some(Preference::OtherBankThan(self.file.place(opposite) + index))
        })
    }

    /// Working in place keeps registers free, and over its last source an FMA has a shorter encoding.
    fn over_dying_source(&self, tuple: impl Tuple, inst: &Inst) -> Option<usize> {
        let sources = self.func.regs_in(self.bank, inst.srcs()).rev();
        sources
            .filter(|src| src.dies)
            .map(|src| usize::from(src.at))
            .find(|&base| self.is_clear_for(tuple, base))
    }

    /// The lowest base that `accept` likes, naturally aligned if possible.
    fn lowest(&self, width: usize, accept: impl Fn(&Self, usize) -> bool) -> Option<usize> {
        let find = |step: usize| {
            self.file.used.gaps(self.limit).find(|&base| base & (step - 1) == 0 && accept(self, base))
        };
        find(natural_alignment(width)).or_else(|| if width > 1 { find(1) } else { None })
    }

    /// Takes the free registers whose reservation starts last.
    fn reserved_latest(&self, width: usize) -> Option<usize> {
        let bases = self.file.used.gaps(self.limit).filter(|&base| self.is_free(base, width));
        bases.max_by_key(|&base| (self.reserved_from[base], std::cmp::Reverse(base)))
    }
}

/// Tuples that start on such a boundary leave gaps that other tuples fit.
pub(super) fn natural_alignment(width: usize) -> usize {
    width.next_power_of_two().min(4)
}
