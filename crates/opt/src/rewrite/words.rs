//! Takes a value of any type apart into 32-bit words, and puts it together again. Calls and inline assembly pass
//! values in this form. What is emitted need not have legal types.
//!
//! Each member of a struct or array starts a new word. The elements of a vector are packed.

use wavelift_ir::{Inst, Module, Op, Type};

use super::{Emitter, Term, Terms};

/// The types of the members of `ty`.
fn members(module: &Module, ty: Type) -> impl Iterator<Item = Type> {
    (0..module.member_count(ty)).filter_map(move |index| Some(module.member(ty, index)?.0))
}

/// How many words a `ty` takes.
pub(crate) fn word_count(module: &Module, ty: Type) -> usize {
    if ty.is_aggregate() {
        return members(module, ty).map(|member| word_count(module, member)).sum();
    }
    ty.bits().div_ceil(32) as usize
}

/// Whether the elements of the vector type `ty` fill whole words, so that a bit cast regroups them.
fn fills_words(ty: Type) -> bool {
    ty.bits().is_multiple_of(32) && ty.element_bits().is_power_of_two()
}

impl<'e> Term<'e> {
    /// The words of any value.
    pub fn to_words(self, module: &Module) -> Terms<'e> {
        let emitter = self.emitter;
        if self.ty.is_aggregate() {
            let member = |(ty, index)| emitter.emit(Inst::new(Op::ExtractValue, ty).with_imm(index), &[self]);
            return members(module, self.ty)
                .zip(0..)
                .flat_map(|each| member(each).to_words(module))
                .collect();
        }
        if !self.ty.is_vector() {
            return self.to_dwords();
        }
        let count = word_count(module, self.ty);
        if fills_words(self.ty) {
            let tuple = if count == 1 { Type::I32 } else { Type::I32.vector(count as u32) };
            return emitter.untuple(self.to_int().bitcast(tuple));
        }
        let mut words = Terms::from_elem(emitter.int(Type::I32, 0), count);
        for (element, index) in emitter.untuple(self).into_iter().zip(0..) {
            for (piece, number) in element.to_dwords().into_iter().zip(0..) {
                let position = index * self.width() + 32 * number;
                let word = position as usize / 32;
                let shift = position % 32;
                words[word] = words[word] | (piece << shift);
                if shift > 0 && word + 1 < count {
                    words[word + 1] = words[word + 1] | (piece >> (32 - shift));
                }
            }
        }
        words
    }
}

impl Emitter {
    /// The value of type `ty` that the first of `words` hold.
    pub fn value_of<'e>(&'e self, module: &Module, ty: Type, mut words: &[Term<'e>]) -> Term<'e> {
        if ty.is_aggregate() {
            let mut whole = self.undef(ty);
            for (member, index) in members(module, ty).zip(0..) {
                let part = self.value_of(module, member, words);
                whole = self.emit(Inst::new(Op::InsertValue, ty).with_imm(index), &[whole, part]);
                words = &words[word_count(module, member)..];
            }
            return whole;
        }
        let words = &words[..word_count(module, ty)];
        if !ty.is_vector() {
            return self.scalar_of(ty, words);
        }
        if fills_words(ty) {
            return self.tuple(words).bitcast(ty.with_element(Type::int(ty.element_bits()))).int_to(ty);
        }
        let word_at = |position: u32| {
            let word = position as usize / 32;
            let shift = position % 32;
            match words.get(word + 1) {
                Some(&next) if shift > 0 => (words[word] >> shift) | (next << (32 - shift)),
                _ => words[word] >> shift,
            }
        };
        let element = |index: u32| {
            let start = index * ty.element_bits();
            let pieces: Terms = (start..start + ty.element_bits()).step_by(32).map(word_at).collect();
            self.scalar_of(ty.element(), &pieces)
        };
        self.op(Op::BuildVector, ty, &(0..ty.lanes()).map(element).collect::<Terms>())
    }
}
