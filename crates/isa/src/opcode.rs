//! The operations, and what is known about each.
//!
//! [`table`] has a row for each, [`info`] explains the columns, [`row`] has the words in which a row is written,
//! [`rules`] combines a row with a target, and [`numbers`] finds a row by its number. No fact is ever read from a
//! mnemonic.

mod info;
mod numbers;
mod row;
mod rules;
mod table;

pub(crate) use info::VARIANT;
pub use info::{Flags, Format, Info, ShortForm, Unit};
pub use table::Opcode;

impl Opcode {
    /// This opcode's row of the table.
    #[inline]
    pub const fn info(self) -> &'static Info {
        &table::INFO[self as usize]
    }
}
