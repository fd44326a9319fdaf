//! Replaces a load by the value that was last loaded from or stored to the same place.
//!
//! The folder remembers a few places along a straight path. It forgets them all where paths join, and
//! at anything that may let it see another work-item's writes.

use wavelift_ir::{Op, Value};

use super::Folder;
use crate::alias::Location;
use crate::memory::is_plain_access;

/// How many places are remembered.
const WINDOW: usize = 32;

/// A place in memory, and what it is known to hold.
pub(super) struct Content {
    location: Location,
    value: Value,
}

impl Folder<'_> {
    pub(super) fn add_load(&mut self, load: Value) -> Value {
        let Some(location) = Location::of(self.func, self.globals, load) else { return self.keep(load) };
        let ty = self.ty(load);
        if let Some(content) = self.in_memory.iter().rfind(|content| content.location == location) {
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

    pub(super) fn add_write(&mut self, write: Value) -> Value {
        let inst = self.func[write];

        match Location::of(self.func, self.globals, write).filter(|_| is_plain_access(&inst)) {
            Some(location) => {
                self.in_memory.retain(|content| !content.location.may_alias(&location));
                self.remember(location, self.func.arg(write, 1));
            }
            None => self.in_memory.clear(),
        }
        self.keep(write)
    }

    fn remember(&mut self, location: Location, value: Value) {
        if self.in_memory.len() == WINDOW {
            self.in_memory.drain(..WINDOW / 2);
        }
        self.in_memory.push(Content { location, value });
    }
}
