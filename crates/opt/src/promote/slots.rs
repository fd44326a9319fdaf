//! Finds out which stack slots can be promoted, and where each is accessed.

use cranelift_entity::SecondaryMap;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Flags, Function, Op, Type, Value};

use crate::rewrite::address_count;

/// Larger slots stay in memory.
const SLOT_LIMIT: u128 = 16 << 10;
/// So do those past this many bytes in one function.
const TOTAL_LIMIT: u32 = 4 << 20;
/// And those that are copied or filled more than this many bytes at a time.
const COPY_LIMIT: u128 = 1024;

/// A constant offset into a slot.
#[derive(Clone, Copy)]
struct Place {
    slot: u32,
    offset: i32,
}

struct Slot {
    /// Where it starts, when the bytes of all slots are numbered in one run.
    first_byte: u32,
    size: u32,
    escapes: bool,
    copied: bool,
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
    slots: Vec<Slot>,
    places: SecondaryMap<Value, Option<Place>>,
    /// In program order within each block.
    pub accesses: Vec<SlotAccess>,
    /// The memory intrinsics that touch any slot, in program order.
    pub copies: Vec<Value>,
    pub byte_count: u32,
}

impl Slots {
    pub fn find(func: &Function, cfg: &Cfg) -> Self {
        let mut found = Self {
            slots: Vec::new(),
            places: SecondaryMap::new(),
            accesses: Vec::new(),
            copies: Vec::new(),
            byte_count: 0,
        };
        found.places.resize(func.value_count());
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

    /// Whether a memory intrinsic touches a slot that can be promoted.
    pub fn has_copies(&self) -> bool {
        self.slots.iter().any(|slot| slot.copied && !slot.escapes)
    }

    /// The byte that `address` names, if it is into a slot that can be promoted. Only for an
    /// address that is accessed does the number mean anything.
    pub fn byte_at(&self, address: Value) -> Option<u32> {
        let place = self.places[address]?;
        let slot = &self.slots[place.slot as usize];
        (!slot.escapes).then(|| slot.first_byte.wrapping_add_signed(place.offset))
    }

    fn visit(&mut self, func: &Function, block: Block, value: Value) {
        if func[value].op == Op::Alloca {
            return self.add_slot(value, func.as_const(func.arg(value, 0)));
        }
        for (index, &arg) in func.args(value).iter().enumerate() {
            if let Some(place) = self.places[arg] {
                let understood = if index < address_count(func[value].op) {
                    self.add_access(func, block, value, place)
                } else {
                    self.derive(func, value, place)
                };
                self.slots[place.slot as usize].escapes |= understood.is_none();
            }
        }
    }

    fn add_slot(&mut self, alloca: Value, size: Option<u128>) {
        let size = size.filter(|&size| size <= SLOT_LIMIT && self.byte_count < TOTAL_LIMIT);
        let (size, escapes) = (size.unwrap_or(0) as u32, size.is_none());
        self.places[alloca] = Some(Place { slot: self.slots.len() as u32, offset: 0 });
        self.slots.push(Slot { first_byte: self.byte_count, size, escapes, copied: false });
        self.byte_count += size;
    }

    fn derive(&mut self, func: &Function, value: Value, from: Place) -> Option<()> {
        let step = match func[value].op {
            _ if func[value].ty.is_vector() => return None,
            Op::AddrSpaceCast | Op::Bitcast => 0,
            Op::PtrAdd => i32::try_from(func.as_signed(func.arg(value, 1))?).ok()?,
            _ => return None,
        };
        self.places[value] = Some(Place { offset: from.offset.checked_add(step)?, ..from });
        Some(())
    }

    fn add_access(&mut self, func: &Function, block: Block, value: Value, place: Place) -> Option<()> {
        let inst = &func[value];
        let slot = &mut self.slots[place.slot as usize];
        let offset = u32::try_from(place.offset).ok().filter(|_| !inst.flags.contains(Flags::VOLATILE))?;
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
        self.accesses.push(SlotAccess { slot: place.slot, first_byte, ty, block, is_store });
        Some(())
    }
}
