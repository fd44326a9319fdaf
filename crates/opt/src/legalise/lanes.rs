//! The two forms of a split vector, lanes and dwords, and the way from each to the other.
//!
//! The dwords are the vector's bits as memory holds them, for lanes of any width.

use smallvec::smallvec;
use wavelift_ir::{Op, Type};

use crate::rewrite::{Term, Terms};

/// Whether vectors of this type are kept as dwords when that is how they arrive.
pub(super) fn is_packable(ty: Type) -> bool {
    ty.is_vector() && matches!(ty.element_bits(), 8 | 16)
}

pub(super) fn pack<'e>(lanes: &[Term<'e>]) -> Terms<'e> {
    let emitter = lanes[0].emitter;
    let width = lanes[0].width();
    let pack_pairs = |halves: &[Term<'e>]| {
        let pair =
            |two: &[Term<'e>]| if two.len() == 2 { emitter.op(Op::Pack16, Type::I32, two) } else { two[0] };
        halves.chunks(2).map(pair).collect()
    };
    match width {
        32 => lanes.iter().map(|lane| lane.to_dword()).collect(),
        16 => pack_pairs(&lanes.iter().map(|lane| lane.to_dword()).collect::<Terms>()),
        8 => pack_pairs(&lanes.chunks(2).map(|two| pack_bits(two)[0]).collect::<Terms>()),
        _ => pack_bits(lanes),
    }
}

fn pack_bits<'e>(lanes: &[Term<'e>]) -> Terms<'e> {
    let width = lanes[0].width();
    let count = (lanes.len() as u32 * width).div_ceil(32);
    let mut words: Terms = smallvec![lanes[0].emitter.int(Type::I32, 0); count as usize];
    for (lane, start) in lanes.iter().zip((0..).step_by(width as usize)) {
        for (word, taken) in lane.to_dwords().into_iter().zip((0..).step_by(32)) {
            let (index, shift): (usize, u32) = (((start + taken) / 32) as usize, (start + taken) % 32);
            words[index] = words[index] | word << shift;
            if shift + (width - taken).min(32) > 32 {
                words[index + 1] = words[index + 1] | word >> (32 - shift);
            }
        }
    }
    words
}

/// Lane `index` of a vector whose lanes are of type `ty`. `word` gives each of its dwords.
pub(super) fn unpack<'e>(word: impl Fn(usize) -> Term<'e>, ty: Type, index: u32) -> Term<'e> {
    let width = ty.bits();
    let field = |taken: u32| {
        let position = index * width + taken;
        let index = position as usize / 32;
        let shift = position % 32;
        let low = word(index) >> shift;
        if shift + (width - taken).min(32) > 32 { low | word(index + 1) << (32 - shift) } else { low }
    };
    let words: Terms = (0..width).step_by(32).map(field).collect();
    words[0].emitter.scalar_of(ty, &words)
}

/// The one of `parts` that `index` names.
pub(super) fn choose<'e>(parts: &[Term<'e>], index: Term<'e>) -> Term<'e> {
    let others = parts[1..].iter().zip(1u32..);
    others.fold(parts[0], |chosen, (&part, number)| index.equals(number).select(part, chosen))
}

/// Makes the one of `parts` that `index` names into what `change` gives for it.
pub(super) fn change_one<'e>(parts: &mut [Term<'e>], index: Term<'e>, change: impl Fn(Term<'e>) -> Term<'e>) {
    for (part, number) in parts.iter_mut().zip(0u32..) {
        *part = index.equals(number).select(change(*part), *part);
    }
}

/// Which dword holds lane `index` of a packed vector, and from which bit.
pub(super) fn locate(index: Term, width: u32) -> (Term, Term) {
    (index >> (32 / width).ilog2(), (index << width.ilog2()) & 31)
}
