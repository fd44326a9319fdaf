//! Converts between the two forms of a split vector: a value for each element, or packed dwords.
//!
//! The dwords are the vector's bits as memory holds them, for elements of any width.

use smallvec::smallvec;
use wavelift_ir::{Op, Type};

use crate::rewrite::{Term, Terms};

/// Whether vectors of this type are kept as dwords when that is how they arrive.
pub(super) fn is_packable(ty: Type) -> bool {
    ty.is_vector() && matches!(ty.element_bits(), 8 | 16)
}

/// The dwords that hold these elements.
pub(super) fn pack<'e>(elements: &[Term<'e>]) -> Terms<'e> {
    let emitter = elements[0].emitter;
    let width = elements[0].width();
    let pack_pairs = |halves: &[Term<'e>]| {
        let pair =
            |two: &[Term<'e>]| if two.len() == 2 { emitter.op(Op::Pack16, Type::I32, two) } else { two[0] };
        halves.chunks(2).map(pair).collect()
    };
    match width {
        32 => elements.iter().map(|element| element.to_dword()).collect(),
        16 => pack_pairs(&elements.iter().map(|element| element.to_dword()).collect::<Terms>()),
        8 => pack_pairs(&elements.chunks(2).map(pack_bytes).collect::<Terms>()),
        _ => pack_bits(elements),
    }
}

/// The word that holds one or two bytes.
fn pack_bytes<'e>(bytes: &[Term<'e>]) -> Term<'e> {
    let mut word = bytes[0].emitter.int(Type::I32, 0);
    for (byte, shift) in bytes.iter().zip([0, 8]) {
        word = word | (byte.to_dword() << shift);
    }
    word
}

/// Packs elements of any width with shifts and `or`s. One may straddle two words.
fn pack_bits<'e>(elements: &[Term<'e>]) -> Terms<'e> {
    let width = elements[0].width();
    let count = (elements.len() as u32 * width).div_ceil(32);
    let mut words: Terms = smallvec![elements[0].emitter.int(Type::I32, 0); count as usize];
    for (element, start) in elements.iter().zip((0..).step_by(width as usize)) {
        for (word, taken) in element.to_dwords().into_iter().zip((0..).step_by(32)) {
            let index = ((start + taken) / 32) as usize;
            let shift: u32 = (start + taken) % 32;
            words[index] = words[index] | (word << shift);
            if shift + (width - taken).min(32) > 32 {
                words[index + 1] = words[index + 1] | (word >> (32 - shift));
            }
        }
    }
    words
}

/// Element `index` of a vector whose elements are of type `ty`. `word` gives each of its dwords.
pub(super) fn unpack<'e>(word: impl Fn(usize) -> Term<'e>, ty: Type, index: u32) -> Term<'e> {
    let width = ty.bits();
    let field = |taken: u32| {
        let position = index * width + taken;
        let index = position as usize / 32;
        let shift = position % 32;
        let low = word(index) >> shift;
        let straddles = shift + (width - taken).min(32) > 32;
        if straddles { low | (word(index + 1) << (32 - shift)) } else { low }
    };
    if width <= 32 {
        return field(0).dword_to(ty);
    }
    let words: Terms = (0..width).step_by(32).map(field).collect();
    words[0].emitter.scalar_of(ty, &words)
}

/// `parts[index]` for a variable index, as a chain of selects.
pub(super) fn choose<'e>(parts: &[Term<'e>], index: Term<'e>) -> Term<'e> {
    let mut chosen = parts[0];
    for (&part, number) in parts[1..].iter().zip(1u32..) {
        chosen = index.equals(number).select(part, chosen);
    }
    chosen
}

/// `parts[index] = change(parts[index])` for a variable index, with a select for each part.
pub(super) fn change_one<'e>(parts: &mut [Term<'e>], index: Term<'e>, change: impl Fn(Term<'e>) -> Term<'e>) {
    for (part, number) in parts.iter_mut().zip(0u32..) {
        *part = index.equals(number).select(change(*part), *part);
    }
}

/// Which dword holds element `index` of a packed vector, and from which bit.
pub(super) fn locate(index: Term, width: u32) -> (Term, Term) {
    (index >> (32 / width).ilog2(), (index << width.ilog2()) & 31)
}

/// A function that puts `value`, of 8 or 16 bits, into a word from bit `shift` on.
pub(super) fn field_writer<'e>(value: Term<'e>, shift: Term<'e>) -> impl Fn(Term<'e>) -> Term<'e> {
    let kept = !(shift.like(u32::MAX >> (32 - value.width())) << shift);
    let field = value.to_dword() << shift;
    move |old| (old & kept) | field
}

fn word_at<'e>(tuple: Term<'e>, index: Term<'e>) -> Term<'e> {
    tuple.emitter.op(Op::ExtractElement, Type::I32, &[tuple, index])
}

/// Element `index`, of type `ty`, of the vector whose dwords are `tuple`.
pub(super) fn extract_from_tuple<'e>(tuple: Term<'e>, ty: Type, index: Term<'e>) -> Term<'e> {
    if ty.bits() < 32 {
        let (word, shift) = locate(index, ty.bits());
        return (word_at(tuple, word) >> shift).dword_to(ty);
    }
    let count = ty.bits() / 32;
    let first = index << count.ilog2();
    tuple.emitter.scalar_of(ty, &(0..count).map(|word| word_at(tuple, first + word)).collect::<Terms>())
}

/// `tuple`, with `value` as element `index` of the vector that it holds.
pub(super) fn insert_into_tuple<'e>(mut tuple: Term<'e>, value: Term<'e>, index: Term<'e>) -> Term<'e> {
    let with_word =
        |tuple: Term<'e>, word, index| tuple.emitter.op(Op::InsertElement, tuple.ty, &[tuple, word, index]);
    if value.width() < 32 {
        let (word, shift) = locate(index, value.width());
        return with_word(tuple, field_writer(value, shift)(word_at(tuple, word)), word);
    }
    let first = index << (value.width() / 32).ilog2();
    for (word, number) in value.to_dwords().into_iter().zip(0_u32..) {
        tuple = with_word(tuple, word, first + number);
    }
    tuple
}
