//! Assigns registers at an opaque instruction, whose constraints may concern any of them.
//!
//! Every live range is split just before the instruction: each live value is given a register afresh, and one
//! parallel copy takes them all there (Hack, Grund and Goos do the same with their *Perm*). Fixed operands are
//! placed first, then the other operands, and last the values that only live across the instruction. Whatever
//! can stay where it is does, so most of that copy is empty.

use std::cmp::Reverse;
use std::ops::Range;

use wavelift_mir::{Bank, Constraint, Inst, Operand, Reg, RegSet, Signature, VReg, Word};

use super::Assigner;
use super::choose::members;
use super::parallel_copy::{self, Move};
use crate::OutOfRegisters;
use crate::opaque::reserved_registers;

/// How to choose among the registers that an operand may have.
#[derive(Clone, Copy)]
enum Policy {
    FewestMoves,
    /// Leaves the longest run of registers for the tuples that follow.
    Lowest,
}

/// Where everything is to be while one instruction runs.
struct Placement {
    /// The register of each value that is live before it.
    values: Vec<(VReg, usize)>,
    /// The first register of each result, by its index.
    results: Vec<(usize, usize)>,
    /// The registers that are taken when it starts, and when it ends.
    taken_at_start: RegSet,
    taken_at_end: RegSet,
}

impl Placement {
    fn register_of(&self, value: VReg) -> Option<usize> {
        self.values.iter().find(|&&(other, _)| other == value).map(|&(_, reg)| reg)
    }

    fn taken(&self) -> RegSet {
        self.taken_at_start.union(self.taken_at_end)
    }
}

impl Assigner<'_> {
    /// Needs the sources of `inst` to be [isolated](crate::opaque::isolate_sources).
    #[cold]
    pub(super) fn assign_opaque(&mut self, inst: &Inst) -> Result<(), OutOfRegisters> {
        let signature = self.func.constrained_operands(inst, self.target);
        let placement = self.within_limit(|this| {
            let place = |policy| this.place_all(inst, &signature, policy);
            place(Policy::FewestMoves).or_else(|| place(Policy::Lowest))
        })?;

        let mut moves = Vec::new();
        self.file.used = RegSet::default();
        for &(value, to) in &placement.values {
            let from = self.file.place(value);
            if from != to {
                moves.push(Move { value, from, to });
            }
            self.file.put(value, to);
        }
        self.moves.extend(parallel_copy::sequentialize(self.func, self.bank, &moves, inst.loc));

        self.locate_sources(inst);
        for (index, base) in placement.results {
            for (word, reg) in signature.defs[index].words.clone().zip(base..) {
                if self.define(word, reg) {
                    self.file.used.remove(reg);
                }
            }
        }
        Ok(())
    }

    /// Finds a register for everything, unless there are too few.
    fn place_all(&self, inst: &Inst, signature: &Signature, policy: Policy) -> Option<Placement> {
        let reserved = reserved_registers(self.func, signature, self.bank);
        let mut placement = Placement {
            values: Vec::new(),
            results: Vec::new(),
            taken_at_start: reserved,
            taken_at_end: reserved,
        };
        self.place_sources(inst, signature, policy, &mut placement)?;
        self.place_results(signature, policy, &mut placement)?;
        self.place_other_values(&mut placement)?;
        Some(placement)
    }

    fn place_sources(
        &self,
        inst: &Inst,
        signature: &Signature,
        policy: Policy,
        placement: &mut Placement,
    ) -> Option<()> {
        let dies = |value| self.func.regs(inst.srcs()).any(|src| src.id == value && src.dies);
        for (index, src) in self.widest_first(&signature.srcs) {
            let tuple = &self.func.words[src.words.clone()];
            // It may repeat an earlier source, or a word of one.
            if placement.register_of(members(tuple).next()?).is_some() {
                continue;
            }
            let base = match src.fixed_registers() {
                Some(regs) => self.fixed_base(regs)?,
                None => self.find_window(tuple, placement.taken_at_start, policy)?,
            };
            for (value, reg) in members(tuple).zip(base..) {
                placement.values.push((value, reg));
                placement.taken_at_start.insert(reg);
                if !dies(value) || signature.is_tied_source(index) {
                    placement.taken_at_end.insert(reg);
                }
            }
        }
        Some(())
    }

    fn place_results(&self, signature: &Signature, policy: Policy, placement: &mut Placement) -> Option<()> {
        for (index, def) in self.widest_first(&signature.defs) {
            let tuple = &self.func.words[def.words.clone()];
            let base = match def.constraint {
                Constraint::Fixed(_) => self.fixed_base(def.fixed_registers()?)?,
                Constraint::Tied(source) => {
                    let first_word = signature.srcs[usize::from(source)].words.start;
                    placement.register_of(self.func.words[first_word].reg()?.id)?
                }
                Constraint::Any if def.is_early_clobber => {
                    self.find_window(tuple, placement.taken(), policy)?
                }
                Constraint::Any => self.find_window(tuple, placement.taken_at_end, policy)?,
            };
            placement.results.push((index, base));
            placement.taken_at_end.extend(base..base + tuple.len());
        }
        Some(())
    }

    /// Places the values that live across the instruction, and that it does not read.
    fn place_other_values(&self, placement: &mut Placement) -> Option<()> {
        let mut taken = placement.taken();
        let mut evicted = Vec::new();
        let sources = placement.values.len();
        for reg in self.file.used.iter() {
            let value = self.file.holder(reg)?;
            if placement.values[..sources].iter().any(|&(source, _)| source == value) {
                continue;
            }
            if taken.contains(reg) {
                evicted.push(value);
            } else {
                placement.values.push((value, reg));
                taken.insert(reg);
            }
        }
        let mut free = taken.gaps(self.limit);
        for value in evicted {
            placement.values.push((value, free.next()?));
        }
        Some(())
    }

    /// Those of `operands` that are in this bank, each with its index.
    fn widest_first<'s>(&self, operands: &'s [Operand]) -> Vec<(usize, &'s Operand)> {
        let mut operands: Vec<_> = operands.iter().enumerate().collect();
        operands.retain(|(_, operand)| self.func.bank_of(operand) == Some(self.bank));
        operands.sort_by_key(|(_, operand)| Reverse(operand.words.len()));
        operands
    }

    /// The first of `regs`, if the function may use them all.
    fn fixed_base(&self, regs: Range<usize>) -> Option<usize> {
        let is_vcc = self.bank == Bank::Scalar && Reg::VCC_PAIR.contains(&regs.start);
        (is_vcc || regs.end <= self.most).then_some(regs.start)
    }

    /// The first of some consecutive registers for `tuple`, none of them `taken`.
    fn find_window(&self, tuple: &[Word], taken: RegSet, policy: Policy) -> Option<usize> {
        let is_open = |&base: &usize| {
            self.is_legal(base, tuple.len()) && !(base..base + tuple.len()).any(|reg| taken.contains(reg))
        };
        let moves_for = |(value, reg)| match self.file.holder(reg) {
            Some(holder) if holder == value => 0,
            Some(_) => 2,
            None => 1,
        };
        let mut bases = (0..self.limit).filter(is_open);
        match policy {
            Policy::FewestMoves => {
                bases.min_by_key(|&base| members(tuple).zip(base..).map(moves_for).sum::<usize>())
            }
            Policy::Lowest => bases.next(),
        }
    }
}
