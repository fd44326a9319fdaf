//! Splits each `memcpy`, `memmove` and `memset` of a promotable slot into loads and stores.
//!
//! These take the types with which the slot is accessed elsewhere, so that a pointer that is copied along with
//! its struct stays a pointer.

use wavelift_ir::{Function, Op, Type, Value};

use super::partitions::{reinterpret, starting_types};
use super::slots::Slots;
use crate::rewrite::{Outcome, Rewriter, Term, Terms, address_count};

pub(super) fn split(func: &mut Function, slots: &Slots) {
    let types = shared_types(func, slots);
    Rewriter::new(func).all_blocks(|copy| {
        let emitter = copy.emitter;
        let inst = copy.inst();
        if !matches!(inst.op, Op::MemCopy | Op::MemMove | Op::MemSet) {
            return Outcome::Keep;
        }
        let sides = (0..address_count(inst.op)).filter_map(|side| slots.byte_at(copy.arg(side).value));
        let sides: Vec<_> = sides.map(|first_byte| &types[first_byte as usize..]).collect();
        if sides.is_empty() {
            return Outcome::Keep;
        }
        let Some(length) = copy.arg(2).as_const() else { return Outcome::Keep };

        let parts = parts(&sides, length as usize);
        let source = copy.arg(1);
        let read = |&(offset, ty): &(u64, Type)| match inst.op {
            Op::MemSet => filled(source, ty),
            _ => emitter.load_part(inst, source, offset, ty),
        };
        // Reading everything first lets the two sides overlap.
        let values: Terms = parts.iter().map(read).collect();
        for (&(offset, _), value) in parts.iter().zip(values) {
            emitter.store_part(inst, copy.arg(0), offset, value);
        }
        Outcome::Drop
    });
}

/// The type that is accessed at each byte, propagated along chains of copies between slots: backwards, then forwards.
fn shared_types(func: &Function, slots: &Slots) -> Vec<Type> {
    let between_slots = |&copy: &Value| {
        let byte = |side| slots.byte_at(func.arg(copy, side)).map(|byte| byte as usize);
        Some((byte(0)?, byte(1)?, func.as_const(func.arg(copy, 2))? as usize))
    };
    let copies = slots.copies.iter().filter_map(between_slots);
    let mut types = starting_types(slots);
    for (target, source, length) in copies.clone().rev().chain(copies) {
        for (target, source) in (target..target + length).zip(source..) {
            let known = if types[target] == Type::VOID { types[source] } else { types[target] };
            for byte in [target, source] {
                if types[byte] == Type::VOID {
                    types[byte] = known;
                }
            }
        }
    }
    types
}

/// The offset and type of each access, given the types of those that start at each byte of each side.
fn parts(sides: &[&[Type]], length: usize) -> Vec<(u64, Type)> {
    let known_at = |offset: usize| sides.iter().map(|types| types[offset]).find(|&ty| ty != Type::VOID);
    let mut parts = Vec::new();
    let mut offset = 0;
    while offset < length {
        let fits = |bytes: u32| offset + bytes as usize <= length;
        let unclaimed = |bytes: u32| (1..bytes as usize).all(|inner| known_at(offset + inner).is_none());
        let ty = match known_at(offset) {
            Some(ty) if fits(ty.bytes()) && ty.bits() % 8 == 0 => ty,
            _ => {
                let bytes = [4, 2].into_iter().find(|&bytes| fits(bytes) && unclaimed(bytes));
                Type::int(8 * bytes.unwrap_or(1))
            }
        };
        parts.push((offset as u64, ty));
        offset += ty.bytes() as usize;
    }
    parts
}

/// The value of type `ty` whose every byte is `byte`.
fn filled(byte: Term, ty: Type) -> Term {
    match byte.as_const() {
        Some(0) if ty.space().is_none() => byte.emitter.constant(ty, 0),
        _ => {
            let bytes = vec![byte; ty.bytes() as usize];
            reinterpret(byte.emitter.op(Op::BuildVector, Type::I8.vector(ty.bytes()), &bytes), ty)
        }
    }
}
