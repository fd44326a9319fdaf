//! Store-to-load forwarding and redundant load elimination, as in LLVM's `early-cse`: replaces a load by the
//! value that was last stored to, or loaded from, the same location, or by what a constant holds there.
//!
//! The folder remembers a few locations along a straight path. A store forgets those that it may alias. All are
//! forgotten where paths join, and at anything that may make another work-item's writes visible.

use wavelift_ir::{GlobalId, Op, Value};

use super::Folder;
use crate::alias::Location;
use crate::memory::is_plain_access;

/// How many locations are remembered.
const WINDOW: usize = 32;

/// A location in memory, and the value that it is known to hold.
pub(super) struct Content {
    location: Location,
    value: Value,
}

impl Folder<'_> {
    /// Returns the value that `load` is known to read, or else keeps it.
    pub(super) fn add_load(&mut self, load: Value) -> Value {
        let Some(location) = Location::of(self.func, self.globals, load) else { return self.keep(load) };
        let ty = self.ty(load);
        if let Some(content) = self.known_memory.iter().rfind(|content| content.location == location) {
            let value = content.value;
            let held = self.ty(content.value);
            if held == ty {
                return value;
            }
            let are_numbers = [held, ty].iter().all(|ty| !ty.is_vector() && ty.space().is_none());
            if are_numbers && held.bits() == ty.bits() {
                return self.cast(Op::Bitcast, ty, value);
            }
        }
        self.remember(location, load);
        self.keep(load)
    }

    /// The number that `load` reads, if its address is a known place in a constant.
    pub(super) fn fold_constant_load(&mut self, load: Value) -> Option<Value> {
        let address = self.func.arg(load, 0);
        let (base, offset) = self.const_operands(Op::PtrAdd, address).unwrap_or((address, 0));
        let ty = self.ty(load);
        if self.func[base].op != Op::GlobalAddr || ty.is_vector() || ty.space().is_some() {
            return None;
        }
        let global = &self.globals[GlobalId::from_u32(self.func[base].imm)];
        let data = global.data.as_ref().filter(|_| global.constant && global.relocations.is_empty())?;
        let start = usize::try_from(offset).ok()?;
        let range = start..start.checked_add(ty.bytes() as usize)?;
        if range.end as u64 > global.size {
            return None;
        }
        let bytes = range.map(|place| data.get(place).copied().unwrap_or(0));
        let bits = bytes.rev().fold(0, |bits, byte| bits << 8 | u128::from(byte));
        Some(self.func.constant(ty, bits))
    }

    /// Keeps an instruction with a side effect, and forgets what that may overwrite.
    pub(super) fn add_write(&mut self, write: Value) -> Value {
        if is_plain_access(&self.func[write])
            && let Some(location) = Location::of(self.func, self.globals, write)
        {
            self.known_memory.retain(|content| !content.location.may_alias(&location));
            self.remember(location, self.func.arg(write, 1));
        } else {
            self.known_memory.clear();
        }
        self.keep(write)
    }

    fn remember(&mut self, location: Location, value: Value) {
        if self.known_memory.len() == WINDOW {
            self.known_memory.drain(..WINDOW / 2);
        }
        self.known_memory.push(Content { location, value });
    }
}
