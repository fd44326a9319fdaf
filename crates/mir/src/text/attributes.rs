//! Reads and writes what follows an instruction's operands in machine IR text: `name:number` for each field that does
//! not have its default, and single words such as `volatile`.
//!
//! Unlike assembly text this shows the raw fields, so it loses nothing and is the same on every processor.

use std::fmt::{self, Formatter};

use wavelift_isa::{Cache, Encoding, Modifiers, Select, Unused};

use super::line::number;
use crate::Order;
use crate::program::{Note, Place};

/// All that an instruction has beside its operation, its operands and its targets.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub mods: Modifiers,
    pub encoding: Option<Encoding>,
    pub order: Order,
    pub note: Note,
}

/// One field of [`Modifiers`], seen as a number.
struct Field {
    name: &'static str,
    get: fn(&Modifiers) -> i64,
    /// Fails if the number does not fit.
    set: fn(&mut Modifiers, i64) -> Option<()>,
}

/// A [`Field`] from its name, its place in [`Modifiers`] and, unless it is an integer, conversions to and from one.
macro_rules! field {
    ($name:literal, $($place:ident).+ $([$index:literal])?, $get:expr, $set:expr) => {
        Field {
            name: $name,
            get: |mods| $get(mods.$($place).+ $([$index])?),
            set: |mods, number| {
                mods.$($place).+ $([$index])? = $set(number)?;
                Some(())
            },
        }
    };
    ($name:literal, $($place:ident).+) => {
        field!($name, $($place).+, i64::from, |number: i64| number.try_into().ok())
    };
}

fn flag(number: i64) -> Option<bool> {
    matches!(number, 0 | 1).then_some(number == 1)
}

fn one_of<T: Copy>(choices: &[T], number: i64) -> Option<T> {
    choices.get(usize::try_from(number).ok()?).copied()
}

#[rustfmt::skip]
const FIELDS: [Field; 25] = [
    field!("neg", neg),
    field!("abs", abs),
    field!("neg_hi", neg_hi),
    field!("op_sel", op_sel),
    field!("op_sel_hi", op_sel_hi),
    field!("clamp", clamp, i64::from, flag),
    field!("omod", omod),
    field!("literal", force_literal, i64::from, flag),
    field!("cache", cache, |cache: Cache| cache.bits().into(), |bits: i64| Cache::from_bits(bits.try_into().ok()?)),
    field!("offen", offen, i64::from, flag),
    field!("idxen", idxen, i64::from, flag),
    field!("offset", offset),
    field!("offset1", offset1),
    field!("imm", imm),
    field!("dpp", dpp.control),
    field!("dpp8", dpp.eight_lanes, i64::from, flag),
    field!("row_mask", dpp.row_mask),
    field!("bank_mask", dpp.bank_mask),
    field!("bound_ctrl", dpp.bound_ctrl, i64::from, flag),
    field!("fetch_inactive", dpp.fetch_inactive, i64::from, flag),
    field!("dst_sel", sdwa.dst, |part: Select| part as i64, |number| one_of(&Select::ALL, number)),
    field!("dst_unused", sdwa.unused, |rest: Unused| rest as i64, |number| one_of(&Unused::ALL, number)),
    field!("src0_sel", sdwa.src[0], |part: Select| part as i64, |number| one_of(&Select::ALL, number)),
    field!("src1_sel", sdwa.src[1], |part: Select| part as i64, |number| one_of(&Select::ALL, number)),
    field!("sext", sdwa.sext),
];

const ENCODINGS: [(Encoding, &str); 7] = [
    (Encoding::E32, "e32"),
    (Encoding::E64, "e64"),
    (Encoding::Sdwa, "sdwa"),
    (Encoding::Dpp, "dpp"),
    (Encoding::E64Dpp, "e64_dpp"),
    (Encoding::DualX, "dual_x"),
    (Encoding::DualY, "dual_y"),
];

fn place_text(place: Place) -> String {
    match place {
        Place::Variable { index, offset } => format!("{index}:{offset}"),
        Place::Subroutine(number) => format!("subroutine:{number}"),
    }
}

impl Attributes {
    /// Writes each with a space before it.
    pub fn write(&self, out: &mut Formatter) -> fmt::Result {
        if let Some((_, name)) = ENCODINGS.iter().find(|row| Some(row.0) == self.encoding) {
            write!(out, " encoding:{name}")?;
        }
        for field in &FIELDS {
            let value = (field.get)(&self.mods);
            if value != (field.get)(&Modifiers::default()) {
                write!(out, " {}:{value}", field.name)?;
            }
        }
        match self.order {
            Order::Free => Ok(()),
            Order::Reads(class) => write!(out, " reads:{class}"),
            Order::Writes(class) => write!(out, " writes:{class}"),
            Order::Fence => out.write_str(" fence"),
            Order::Barrier => out.write_str(" barrier"),
        }?;
        match self.note {
            Note::None | Note::Target(_) => Ok(()),
            Note::Volatile => out.write_str(" volatile"),
            Note::Invariant => out.write_str(" invariant"),
            Note::Async => out.write_str(" async"),
            Note::AsyncMark => out.write_str(" async_mark"),
            Note::AwaitMarks(left) => write!(out, " await_marks:{left}"),
            Note::SchedBarrier(mask) => write!(out, " sched_barrier:{mask}"),
            Note::SchedGroup { mask, size, sync_id } => write!(out, " sched_group:{mask}:{size}:{sync_id}"),
            Note::Verbatim => out.write_str(" verbatim"),
            Note::RelativeLow(place) => write!(out, " low_of:{}", place_text(place)),
            Note::RelativeHigh(place) => write!(out, " high_of:{}", place_text(place)),
        }
    }

    /// Takes in `word`, if it is an attribute with a value that fits.
    pub fn read(&mut self, word: &str) -> Option<()> {
        let place = |text: &str| match text.split_once(':')? {
            ("subroutine", index) => Some(Place::Subroutine(number(index)?)),
            (index, offset) => Some(Place::Variable { index: number(index)?, offset: number(offset)? }),
        };
        match word.split_once(':').unwrap_or((word, "")) {
            ("encoding", name) => self.encoding = Some(ENCODINGS.iter().find(|row| row.1 == name)?.0),
            ("reads", class) => self.order = Order::Reads(number(class)?),
            ("writes", class) => self.order = Order::Writes(number(class)?),
            ("fence", "") => self.order = Order::Fence,
            ("barrier", "") => self.order = Order::Barrier,
            ("async", "") => self.note = Note::Async,
            ("async_mark", "") => self.note = Note::AsyncMark,
            ("await_marks", left) => self.note = Note::AwaitMarks(number(left)?),
            ("sched_barrier", mask) => self.note = Note::SchedBarrier(number(mask)?),
            ("sched_group", text) => {
                let (mask, rest) = text.split_once(':')?;
                let (size, sync_id) = rest.split_once(':')?;
                self.note =
                    Note::SchedGroup { mask: number(mask)?, size: number(size)?, sync_id: number(sync_id)? };
            }
            ("volatile", "") => self.note = Note::Volatile,
            ("invariant", "") => self.note = Note::Invariant,
            ("verbatim", "") => self.note = Note::Verbatim,
            ("low_of", text) => self.note = Note::RelativeLow(place(text)?),
            ("high_of", text) => self.note = Note::RelativeHigh(place(text)?),
            (name, value) => {
                let field = FIELDS.iter().find(|field| field.name == name)?;
                (field.set)(&mut self.mods, number(value)?)?;
            }
        }
        Some(())
    }
}
