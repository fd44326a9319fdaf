//! Makes small arrays with a variable index promotable, like LLVM's `amdgpu-promote-alloca-to-vector`.
//!
//! ```text
//! x = load i32, slot + i    =>    whole = load <4 x i32>, slot;  x = extractelement whole, i / 4
//! ```
//!
//! Each such access then costs an instruction or two for every word of the array, which is still far quicker than
//! scratch memory. Unrolling makes many indices constant, so this runs after it.

use wavelift_ir::{Access, Function, Inst, Op, Type, Value};

use super::has_slots;
use super::partitions::{from_units, to_units, unit_of};
use super::slots::{IndexedSlot, Offsets, Slots};
use crate::Context;
use crate::facts::Facts;
use crate::rewrite::{Outcome, Rewriter, Term, Terms};

/// The most bytes in one such array, and in all those of a function.
const SLOT_BYTES: u32 = 128;
const TOTAL_BYTES: u32 = 192;

/// The most words in an array, times the words that are accessed at a variable index.
const COST_LIMIT: u32 = 512;

/// Turns each access with a variable index into one of all that it could reach, and tells whether there was any.
pub fn widen_indexed_accesses(func: &mut Function, context: &mut Context) -> bool {
    if !has_slots(func) {
        return false;
    }
    let slots = Slots::find(func, &context.cfg(func), Offsets::Any);
    let chosen = choose(slots.indexed().collect());
    if chosen.is_empty() {
        return false;
    }
    let facts = context.facts(func);
    let slot_of = |pointer| {
        let alloca = slots.indexed_slot_of(pointer)?;
        chosen.iter().find(|slot| slot.alloca == alloca)
    };
    Rewriter::new(func).all_blocks(|term| match term.op() {
        Op::Load | Op::Store => {
            slot_of(term.arg(0).value).map_or(Outcome::Keep, |slot| widen(term, slot, facts))
        }
        _ if slot_of(term.value).is_some() => Outcome::Drop,
        _ => Outcome::Keep,
    });
    true
}

/// The slots that are worth their registers, smallest first.
fn choose(mut slots: Vec<IndexedSlot>) -> Vec<IndexedSlot> {
    slots.retain(|slot| slot.size <= SLOT_BYTES && slot.indexed_words <= COST_LIMIT / slot.size.div_ceil(4));
    slots.sort_by_key(|slot| (slot.size, slot.alloca));
    let mut total = 0;
    slots.retain(|slot| {
        total += slot.size;
        total <= TOTAL_BYTES
    });
    slots
}

fn widen(access: Term, slot: &IndexedSlot, facts: &Facts) -> Outcome {
    let emitter = access.emitter;
    let is_store = access.op() == Op::Store;
    let ty = if is_store { access.arg(1).ty } else { access.ty };
    let unit = unit_of(ty.bytes());
    let element = Type::int(8 * unit);
    let (offset, least, greatest) = offset_of(access.arg(0), slot.alloca, facts);
    let last = i128::from(slot.size - ty.bytes());
    let [least, greatest] = [least, greatest].map(|bound| bound.clamp(0, last) as u32 / unit);
    let array = element.vector(greatest - least + ty.bytes() / unit);
    let first = (offset - least * unit) >> unit.ilog2();

    let start = emitter.term(slot.alloca).offset(least * unit);
    let whole_access = |op, ty| Inst::new(op, ty).with_imm(Access::aligned(unit.into()).to_imm());
    let mut whole = emitter.emit(whole_access(Op::Load, array), &[start]);
    if !is_store {
        let extract = |index: u32| emitter.op(Op::ExtractElement, element, &[whole, first + index]);
        return from_units(&(0..ty.bytes() / unit).map(extract).collect::<Terms>(), ty).into();
    }
    for (part, index) in to_units(access.arg(1), unit).into_iter().zip(0_u32..) {
        whole = emitter.op(Op::InsertElement, array, &[whole, part, first + index]);
    }
    emitter.emit(whole_access(Op::Store, Type::VOID), &[start, whole]);
    Outcome::Drop
}

/// How many bytes `pointer` lies past the start of `slot`, and the least and the greatest that this can be.
fn offset_of<'e>(mut pointer: Term<'e>, slot: Value, facts: &Facts) -> (Term<'e>, i128, i128) {
    let mut offset = pointer.emitter.int(Type::I32, 0);
    let mut least = 0;
    let mut greatest = 0;
    while pointer.value != slot {
        if pointer.op() == Op::PtrAdd {
            let step = pointer.arg(1);
            let fact = facts.of(&step.emitter.func(), step.value);
            least += i128::from(fact.min);
            greatest += i128::from(fact.max);
            offset = offset + step.resize(Type::I32);
        }
        pointer = pointer.arg(0);
    }
    // A sum that can wrap around may end anywhere.
    let can_wrap = i32::try_from(least).is_err() || i32::try_from(greatest).is_err();
    if can_wrap { (offset, 0, i128::MAX) } else { (offset, least, greatest) }
}
