//! The operations, and what is known about each.

mod info;
mod table;

pub use info::{Flags, Format, Info, ShortForm, Unit};
pub use table::Opcode;

impl Opcode {
    /// This opcode's row of the table.
    #[inline]
    pub const fn info(self) -> &'static Info {
        &table::INFO[self as usize]
    }
}
