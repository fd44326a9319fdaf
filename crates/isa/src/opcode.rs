//! The operations, and what is known about each.

mod info;
mod table;

pub use info::{Flags, Format, Info, ShortForm, Unit};
pub use table::Opcode;

use crate::inst::Encoding;
use crate::layout::dual;

impl Opcode {
    /// This opcode's row of the table.
    #[inline]
    pub const fn info(self) -> &'static Info {
        &table::INFO[self as usize]
    }

    /// Whether it can be this half of a VOPD pair: [`Encoding::DualX`] or [`Encoding::DualY`].
    #[inline]
    pub fn fits_dual(self, half: Encoding) -> bool {
        dual::number(self).is_some_and(|number| number < 16 || half == Encoding::DualY)
    }
}
