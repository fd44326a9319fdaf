//! Cuts slots into partitions, as SROA does, and converts between a value and the partitions that it covers.

use std::ops::Range;

use wavelift_ir::{Op, Type};

use super::slots::Slots;
use crate::rewrite::{Term, Terms};

/// Bytes of a slot that every access covers either wholly or not at all.
#[derive(Clone, Copy)]
pub(super) struct Partition {
    pub ty: Type,
    size: u32,
}

/// The partitions of all slots. Bytes are numbered through all slots in one run.
pub(super) struct Partitions {
    pub all: Vec<Partition>,
    /// For each byte at which a partition starts or ends, the number of the partition that starts there.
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

impl Partitions {
    /// Cuts wherever an access starts or ends.
    pub fn cut(slots: &Slots) -> Self {
        const CUT: u32 = 1;
        let types = starting_types(slots);
        let mut numbers = vec![0; types.len()];
        for access in &slots.accesses {
            numbers[access.first_byte as usize] = CUT;
            numbers[(access.first_byte + access.ty.bytes()) as usize] = CUT;
        }
        let mut partitions = Vec::new();
        let mut previous_cut: Option<usize> = None;
        for (end, number) in numbers.iter_mut().enumerate().filter(|(_, number)| **number == CUT) {
            if let Some(start) = previous_cut {
                let size = (end - start) as u32;
                let ty =
                    if types[start].bytes() == size { types[start] } else { units_type(size, unit_of(size)) };
                partitions.push(Partition { ty, size });
            }
            previous_cut = Some(end);
            *number = partitions.len() as u32;
        }
        let mut cut = Self { all: partitions, numbers };
        cut.keep_whole_bytes(slots);
        cut
    }

    /// Widens a partition of a type such as `i1`, which would lose bits of what is stored there as another type.
    fn keep_whole_bytes(&mut self, slots: &Slots) {
        for access in &slots.accesses {
            let covered = self.covered(access.first_byte, access.ty);
            for partition in &mut self.all[covered] {
                if partition.ty != access.ty && partition.ty.bits() % 8 != 0 {
                    partition.ty = units_type(partition.size, unit_of(partition.size));
                }
            }
        }
    }

    /// The partitions that an access of type `ty` covers.
    pub fn covered(&self, first_byte: u32, ty: Type) -> Range<usize> {
        self.numbers[first_byte as usize] as usize..self.numbers[(first_byte + ty.bytes()) as usize] as usize
    }
}

/// The value of type `ty` that the contents of several partitions make up.
pub(super) fn assemble<'e>(parts: &[Term<'e>], ty: Type) -> Term<'e> {
    if let [whole] = *parts {
        return reinterpret(whole, ty);
    }
    let unit = unit_of(parts.iter().fold(0, |sizes, part| sizes | part.ty.bytes()));
    let units: Terms = parts.iter().flat_map(|&part| to_units(part, unit)).collect();
    from_units(&units, ty)
}

/// What storing `value` puts in each of `partitions`.
pub(super) fn scatter<'e>(value: Term<'e>, partitions: &[Partition]) -> Terms<'e> {
    if let [whole] = partitions {
        return Terms::from_slice(&[reinterpret(value, whole.ty)]);
    }
    let unit = unit_of(partitions.iter().fold(0, |sizes, partition| sizes | partition.size));
    let mut units = to_units(value, unit).into_iter();
    let mut take =
        |partition: &Partition| units.by_ref().take((partition.size / unit) as usize).collect::<Terms>();
    partitions.iter().map(|partition| from_units(&take(partition), partition.ty)).collect()
}

/// The most bytes, up to a dword, that divide `size`.
pub(super) fn unit_of(size: u32) -> u32 {
    1 << size.trailing_zeros().min(2)
}

/// The integer, or vector of integers, that holds `size` bytes in elements of `unit` bytes.
fn units_type(size: u32, unit: u32) -> Type {
    if size == unit { Type::int(unit * 8) } else { Type::int(unit * 8).vector(size / unit) }
}

pub(super) fn to_units(value: Term, unit: u32) -> Terms {
    value.emitter.untuple(reinterpret(value, units_type(value.ty.bytes(), unit)))
}

pub(super) fn from_units<'e>(units: &[Term<'e>], ty: Type) -> Term<'e> {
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
