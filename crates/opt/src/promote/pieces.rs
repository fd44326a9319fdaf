//! Cuts slots into pieces, and converts between a value and the pieces that it covers.

use std::ops::Range;

use wavelift_ir::{Op, Type};

use super::slots::Slots;
use crate::rewrite::{Term, Terms};

/// Bytes of a slot that every access covers either wholly or not at all.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub ty: Type,
    size: u32,
}

pub(super) struct Pieces {
    pub pieces: Vec<Piece>,
    /// For each byte at which a piece starts or ends, the number of the piece that starts there.
    numbers: Vec<u32>,
}

/// For each byte, the type of the shortest access that starts there; `void` if none does.
pub(super) fn starting_types(slots: &Slots) -> Vec<Type> {
    let mut types = vec![Type::VOID; slots.byte_count as usize + 1];
    for access in &slots.accesses {
        let known = &mut types[access.first_byte as usize];
        if *known == Type::VOID || access.ty.bytes() < known.bytes() {
            *known = access.ty;
        }
    }
    types
}

impl Pieces {
    pub fn cut(slots: &Slots) -> Self {
        const CUT: u32 = 1;
        let types = starting_types(slots);
        let mut numbers = vec![0; types.len()];
        for access in &slots.accesses {
            numbers[access.first_byte as usize] = CUT;
            numbers[(access.first_byte + access.ty.bytes()) as usize] = CUT;
        }
        let mut pieces = Vec::new();
        let mut start = None;
        for (end, number) in numbers.iter_mut().enumerate().filter(|(_, number)| **number == CUT) {
            if let Some(start) = start.replace(end) {
                let size = (end - start) as u32;
                let ty =
                    if types[start].bytes() == size { types[start] } else { units_type(size, unit_of(size)) };
                pieces.push(Piece { ty, size });
            }
            *number = pieces.len() as u32;
        }
        let mut cut = Self { pieces, numbers };
        cut.keep_whole_bytes(slots);
        cut
    }

    /// A piece of a type such as `i1` would lose some bits of what is stored there as another type.
    fn keep_whole_bytes(&mut self, slots: &Slots) {
        for access in &slots.accesses {
            let covered = self.covered(access.first_byte, access.ty);
            for piece in &mut self.pieces[covered] {
                if piece.ty != access.ty && piece.ty.bits() % 8 != 0 {
                    piece.ty = units_type(piece.size, unit_of(piece.size));
                }
            }
        }
    }

    /// The pieces that an access of type `ty` covers.
    pub fn covered(&self, first_byte: u32, ty: Type) -> Range<usize> {
        self.numbers[first_byte as usize] as usize..self.numbers[(first_byte + ty.bytes()) as usize] as usize
    }
}

/// The value of type `ty` that these pieces hold together.
pub(super) fn assemble<'e>(parts: &[Term<'e>], ty: Type) -> Term<'e> {
    if let [whole] = *parts {
        return reinterpret(whole, ty);
    }
    let unit = unit_of(parts.iter().fold(0, |sizes, part| sizes | part.ty.bytes()));
    let units: Terms = parts.iter().flat_map(|&part| to_units(part, unit)).collect();
    from_units(&units, ty)
}

/// What storing `value` puts in each of `pieces`.
pub(super) fn scatter<'e>(value: Term<'e>, pieces: &[Piece]) -> Terms<'e> {
    if let [whole] = pieces {
        return Terms::from_slice(&[reinterpret(value, whole.ty)]);
    }
    let unit = unit_of(pieces.iter().fold(0, |sizes, piece| sizes | piece.size));
    let mut units = to_units(value, unit).into_iter();
    let mut take = |piece: &Piece| units.by_ref().take((piece.size / unit) as usize).collect::<Terms>();
    pieces.iter().map(|piece| from_units(&take(piece), piece.ty)).collect()
}

/// The most bytes, up to a dword, that divide `size`.
fn unit_of(size: u32) -> u32 {
    1 << size.trailing_zeros().min(2)
}

fn units_type(size: u32, unit: u32) -> Type {
    if size == unit { Type::int(unit * 8) } else { Type::int(unit * 8).vector(size / unit) }
}

fn to_units(value: Term, unit: u32) -> Terms {
    value.emitter.untuple(reinterpret(value, units_type(value.ty.bytes(), unit)))
}

fn from_units<'e>(units: &[Term<'e>], ty: Type) -> Term<'e> {
    let first = units[0];
    let whole = match units.len() as u32 {
        1 => first,
        count => first.emitter.op(Op::BuildVector, first.ty.vector(count), units),
    };
    reinterpret(whole, ty)
}

/// What loading a `ty` gives after `value`, which takes as many bytes, was stored.
pub(super) fn reinterpret(value: Term, ty: Type) -> Term {
    if value.ty == ty {
        return value;
    }
    let without_pointers = |ty: Type| match ty.space() {
        Some(_) => ty.with_element(Type::int(ty.element_bits())),
        None => ty,
    };
    let mut bits = if value.ty.space().is_some() { value.to_int() } else { value };
    if bits.ty.bits() != ty.bits() {
        bits = bits.bitcast(Type::int(bits.ty.bits())).resize(Type::int(ty.bits()));
    }
    bits.bitcast(without_pointers(ty)).int_to(ty)
}
