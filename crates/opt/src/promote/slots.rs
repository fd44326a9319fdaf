//! Escape analysis for stack slots: finds out which can be promoted, and where each is accessed.
//!
//! One forward walk follows each slot's address through casts and constant offsets. Any other use of it, and any
//! access that is volatile or out of bounds, makes the slot *escape*, and it then stays in memory. For
//! [`indexed`](super::indexed) slots, the walk follows variable offsets too.

use cranelift_entity::SecondaryMap;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Flags, Function, Op, Type, Value};

use super::partitions::unit_of;
use crate::rewrite::address_count;

/// Larger slots stay in memory.
const SLOT_LIMIT: u128 = 16 << 10;
/// Slots past this many bytes in one function stay in memory.
const TOTAL_LIMIT: u32 = 4 << 20;
/// The longest copy or fill, in bytes, that is split. A slot with a longer one stays in memory.
const COPY_LIMIT: u128 = 1024;

/// How many steps from its slot a pointer with a variable offset may be.
const STEP_LIMIT: u8 = 16;

/// Which offsets the walk follows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Offsets {
    Constant,
    Any,
}

/// A slot that only its variable indices keep in memory.
pub(super) struct IndexedSlot {
    pub alloca: Value,
    pub size: u32,
    /// How many words are accessed at such an index, with a part of a word counted as one.
    pub indexed_words: u32,
}

/// A place in a slot.
#[derive(Clone, Copy)]
struct SlotOffset {
    slot: u32,
    /// The constant part of its offset.
    offset: i32,
    is_variable: bool,
    steps: u8,
}

struct Slot {
    alloca: Value,
    /// Where it starts, when the bytes of all slots are numbered in one run.
    first_byte: u32,
    size: u32,
    escapes: bool,
    copied: bool,
    indexed_words: u32,
}

/// A load or store of a slot that can be promoted.
#[derive(Clone, Copy)]
pub(super) struct SlotAccess {
    slot: u32,
    pub first_byte: u32,
    pub ty: Type,
    pub block: Block,
    pub is_store: bool,
}

pub(super) struct Slots {
    offsets: Offsets,
    slots: Vec<Slot>,
    pointers: SecondaryMap<Value, Option<SlotOffset>>,
    /// In program order within each block.
    pub accesses: Vec<SlotAccess>,
    /// The memory intrinsics that touch any slot, in program order.
    pub copies: Vec<Value>,
    pub byte_count: u32,
}

impl Slot {
    /// Counts `access`, if it takes whole elements of the slot, seen as an array of bytes, halves or words.
    fn add_indexed_access(&mut self, func: &Function, access: Value) -> Option<()> {
        let ty = match func[access].op {
            Op::Load => func[access].ty,
            Op::Store => func[func.arg(access, 1)].ty,
            _ => return None,
        };
        let align = func[access].access().align().min(func[self.alloca].access().align());
        let fits = (1..=self.size).contains(&ty.bytes()) && ty.bits() % 8 == 0;
        self.indexed_words = self.indexed_words.saturating_add(ty.bytes() / unit_of(ty.bytes()));
        (fits && align >= unit_of(ty.bytes()).into()).then_some(())
    }
}

impl Slots {
    pub fn find(func: &Function, cfg: &Cfg, offsets: Offsets) -> Self {
        let mut found = Self {
            offsets,
            slots: Vec::new(),
            pointers: SecondaryMap::new(),
            accesses: Vec::new(),
            copies: Vec::new(),
            byte_count: 0,
        };
        found.pointers.resize(func.value_count());
        for &block in &cfg.order {
            for &value in &func.blocks[block].insts {
                found.visit(func, block, value);
            }
        }
        // Operands that come round a loop were not known when their phi was visited.
        for &phi in cfg.order.iter().flat_map(|&block| func.phis(block)) {
            found.visit(func, Block::ENTRY, phi);
        }
        found.accesses.retain(|access| !found.slots[access.slot as usize].escapes);
        found
    }

    pub fn any_promotable(&self) -> bool {
        self.slots.iter().any(|slot| !slot.escapes)
    }

    pub fn any_escaped(&self) -> bool {
        self.slots.iter().any(|slot| slot.escapes)
    }

    pub fn indexed(&self) -> impl Iterator<Item = IndexedSlot> {
        let indexed = self.slots.iter().filter(|slot| !slot.escapes && slot.indexed_words > 0);
        indexed.map(|&Slot { alloca, size, indexed_words, .. }| IndexedSlot { alloca, size, indexed_words })
    }

    /// The slot that `pointer` leads into, if it does so at a variable offset.
    pub fn indexed_slot_of(&self, pointer: Value) -> Option<Value> {
        let place = self.pointers[pointer].filter(|place| place.is_variable)?;
        Some(self.slots[place.slot as usize].alloca)
    }

    /// Whether a memory intrinsic touches a slot that can be promoted.
    pub fn has_copies(&self) -> bool {
        self.slots.iter().any(|slot| slot.copied && !slot.escapes)
    }

    /// The byte that `address` names, if it is into a slot that can be promoted. Only for an
    /// address that is accessed does the number mean anything.
    pub fn byte_at(&self, address: Value) -> Option<u32> {
        let pointer = self.pointers[address]?;
        let slot = &self.slots[pointer.slot as usize];
        if slot.escapes { None } else { Some(slot.first_byte.wrapping_add_signed(pointer.offset)) }
    }

    fn visit(&mut self, func: &Function, block: Block, value: Value) {
        if func[value].op == Op::Alloca {
            self.add_slot(value, func.as_const(func.arg(value, 0)));
            return;
        }
        for (index, &arg) in func.args(value).iter().enumerate() {
            if let Some(pointer) = self.pointers[arg] {
                let understood = if index < address_count(func[value].op) {
                    self.add_access(func, block, value, pointer)
                } else {
                    self.derive(func, value, pointer)
                };
                self.slots[pointer.slot as usize].escapes |= understood.is_none();
            }
        }
    }

    fn add_slot(&mut self, alloca: Value, size: Option<u128>) {
        let (size, escapes) = match size {
            Some(size) if size <= SLOT_LIMIT && self.byte_count < TOTAL_LIMIT => (size as u32, false),
            _ => (0, true),
        };
        self.pointers[alloca] =
            Some(SlotOffset { slot: self.slots.len() as u32, offset: 0, is_variable: false, steps: 0 });
        self.slots.push(Slot {
            alloca,
            first_byte: self.byte_count,
            size,
            escapes,
            copied: false,
            indexed_words: 0,
        });
        self.byte_count += size;
    }

    /// Records `value` as a pointer at an offset from `from`. `None` means that it is no such pointer.
    fn derive(&mut self, func: &Function, value: Value, from: SlotOffset) -> Option<()> {
        let step = match func[value].op {
            _ if func[value].ty.is_vector() => return None,
            Op::AddrSpaceCast | Op::Bitcast => Some(0),
            Op::PtrAdd => func.as_signed(func.arg(value, 1)),
            _ => return None,
        };
        let offset = from.offset.checked_add(i32::try_from(step.unwrap_or(0)).ok()?)?;
        let is_variable = from.is_variable || step.is_none();
        let steps = from.steps.saturating_add(1);
        if is_variable && (self.offsets == Offsets::Constant || steps > STEP_LIMIT) {
            return None;
        }
        self.pointers[value] = Some(SlotOffset { offset, is_variable, steps, ..from });
        Some(())
    }

    /// Records the access `value` to `pointer`. `None` means that it cannot be promoted.
    fn add_access(&mut self, func: &Function, block: Block, value: Value, pointer: SlotOffset) -> Option<()> {
        let inst = &func[value];
        let slot = &mut self.slots[pointer.slot as usize];
        if inst.flags.contains(Flags::VOLATILE) {
            return None;
        }
        if pointer.is_variable {
            return slot.add_indexed_access(func, value);
        }
        let offset = u32::try_from(pointer.offset).ok()?;
        let ty = match inst.op {
            Op::Load => inst.ty,
            Op::Store => func[func.arg(value, 1)].ty,
            Op::MemCopy | Op::MemMove | Op::MemSet => {
                let length = func.as_const(func.arg(value, 2)).filter(|&length| length <= COPY_LIMIT)?;
                slot.copied = true;
                self.copies.push(value);
                return (offset + length as u32 <= slot.size).then_some(());
            }
            _ => return None,
        };

        let has_integer_form = !ty.is_aggregate() && (ty.bits() <= 128 || ty.bits() % 8 == 0);
        if !has_integer_form || offset + ty.bytes() > slot.size {
            return None;
        }
        let first_byte = slot.first_byte + offset;
        let is_store = inst.op == Op::Store;
        self.accesses.push(SlotAccess { slot: pointer.slot, first_byte, ty, block, is_store });
        Some(())
    }
}
