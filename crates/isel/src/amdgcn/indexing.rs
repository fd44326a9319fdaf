//! Selects reads and writes of a tuple's word by a variable index.
//!
//! If all lanes agree on the index, the hardware adds it to a register's number, which is *relative addressing*.
//! Otherwise each lane selects for itself.

use wavelift_ir::{IntPred, Op, Value};
use wavelift_isa::Opcode;
use wavelift_mir::{Bank, Budget, Word};

use super::memory::Words;
use super::operands::Reusable;
use super::value::Val;
use super::{Selector, occupancy_limits};

/// A tuple is only indexed in place if so many like it would fit the registers.
const TUPLES_IN_BUDGET: u32 = 3;

impl Selector<'_> {
    /// Selects `ExtractElement`.
    pub(super) fn read_element(&mut self, tuple: Value, index: Value) -> Word {
        if let Some(index) = self.func.as_const(index) {
            let is_inside = index < self.func[tuple].ty.lanes().into();
            return if is_inside { self.element_of(tuple, index as u32) } else { Word::Const(0) };
        }
        let words = self.words_of(tuple);
        if let Some(index) = self.relative_index(index, words.len()) {
            let words = self.tuple_in(Bank::Vector, tuple);
            let result = self.fresh(Bank::Vector, 1);
            self.emit(Opcode::ReadIndexed, &[&result], &[&words, &index]);
            return result.low();
        }
        let (index, first, step) = self.split_index(index);
        self.select_tree(words.into_iter().skip(first).step_by(step).collect(), self.word(index))
    }

    /// Selects `InsertElement`.
    pub(super) fn write_element(&mut self, tuple: Value, value: Value, index: Value) -> Val {
        let words = self.words_of(tuple);
        let new = self.in_vector(self.val(value));
        if let Some(index) = self.relative_index(index, words.len()) {
            let old: Words = words.into_iter().map(|word| self.copy(Bank::Vector, word)).collect();
            let result = self.fresh_tuple(Bank::Vector, old.len());
            self.emit(Opcode::WriteIndexed, &[&result], &[&new, &[], &index]);
            self.tie_last_to(&old);
            return Val::of_tuple(&result);
        }
        let mut chosen = Words::new();
        for (word, place) in words.into_iter().zip(0..) {
            let is_here = self.compare_integers(IntPred::Eq, self.val(index), Val::from(place));
            chosen.push(self.blend(is_here, new, word.into()).low());
        }
        // The words of a tuple must follow in number.
        Val::of_tuple(&chosen.into_iter().map(|word| self.copy(Bank::Vector, word)).collect::<Words>())
    }

    /// `index` as a source for relative addressing, if that can be used. An index past the end gives poison in the IR,
    /// but would reach other registers here, so it is clamped.
    fn relative_index(&mut self, index: Value, count: usize) -> Option<Val> {
        // Whole-wave mode cannot tie a tuple.
        if self.uses.has_whole_wave {
            return None;
        }
        let budget =
            Budget::new(occupancy_limits(&self.func.attributes), self.target).capped(self.register_caps);
        if self.uniformity.is_divergent(index) || count as u32 * TUPLES_IN_BUDGET > budget.most[Bank::Vector]
        {
            return None;
        }
        let scalar = self.in_scalar(self.val(index));
        // Facts do not hold for poison, so only a mask that is really applied proves the bound.
        let is_small = |mask| self.func.as_const(mask).is_some_and(|mask| mask < count as u128);
        if self.func[index].op == Op::And && is_small(self.func.arg(index, 1)) {
            return Some(scalar);
        }
        Some(self.int32(Op::UMin, scalar.low(), Word::Const(count as u32 - 1)).into())
    }

    /// `index` as `element * step + first`. The words of a 64-bit element then share their lane masks.
    fn split_index(&self, index: Value) -> (Value, usize, usize) {
        let with_one = |value: Value, ops: &[Op]| match *self.func.args(value) {
            [source, one] if ops.contains(&self.func[value].op) && self.func.as_const(one) == Some(1) => {
                Some(source)
            }
            _ => None,
        };
        let even = with_one(index, &[Op::Add, Op::Or]);
        match with_one(even.unwrap_or(index), &[Op::Shl]) {
            Some(element) => (element, even.is_some().into(), 2),
            None => (index, 0, 1),
        }
    }

    /// Halves `words` by one bit of `index` after another.
    fn select_tree(&mut self, mut words: Words, index: Word) -> Word {
        let mut bit = 1;
        while words.len() > 1 {
            let is_odd = self.reuse(Reusable::BitIsSet(index, bit), |this| {
                let masked = this.int32(Op::And, index, Word::Const(bit));
                this.compare_integers(IntPred::Ne, masked.into(), 0.into())
            });
            let mut pick =
                |pair: &[Word]| self.blend(is_odd, pair[pair.len() - 1].into(), pair[0].into()).low();
            words = words.chunks(2).map(&mut pick).collect();
            bit *= 2;
        }
        words[0]
    }
}
