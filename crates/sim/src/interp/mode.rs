//! The wave's MODE register, as far as it decides what floating point gives: whether denormals are flushed, and whether
//! a narrow result that overflows is clamped. Only rounding to nearest is interpreted.

use wavelift_ir::{Attributes, Kind, Type};

use super::cell::{Cell, ones};
use super::fp::Mode;
use crate::{Fault, Rule};

/// The number that `s_getreg` and `s_setreg` know MODE by.
const MODE: u128 = 1;

// Its fields. Each of the two for denormals is all ones to keep them, and zero to flush.
const ROUNDING: u128 = 0xf;
const SINGLE_DENORMALS: u128 = 0x30;
const OTHER_DENORMALS: u128 = 0xc0;
const CLAMPS_OVERFLOW: u128 = 1 << 23;
const INTERPRETED: u128 = ROUNDING | SINGLE_DENORMALS | OTHER_DENORMALS | CLAMPS_OVERFLOW;

/// The other bits differ between processors, and are undefined until they are written.
#[derive(Clone, Copy)]
pub(super) struct ModeRegister(Cell);

impl ModeRegister {
    /// The mode that a kernel with these attributes starts in.
    pub fn at_launch(attributes: &Attributes) -> Self {
        let single = if attributes.flush_f32 { 0 } else { SINGLE_DENORMALS };
        let others = if attributes.flush_f16_f64 { 0 } else { OTHER_DENORMALS };
        Self(Cell { bits: single | others, undefined: ones(32) & !INTERPRETED })
    }

    /// How numbers of type `ty` are read and rounded.
    pub fn of(self, ty: Type) -> Mode {
        let is_single = matches!(ty.kind(), Kind::F32 | Kind::BF16);
        let denormals = if is_single { SINGLE_DENORMALS } else { OTHER_DENORMALS };
        let mode = if self.0.bits & denormals == 0 { Mode::flushing(ty) } else { Mode::of(ty) };
        if self.clamps_overflow() && ty.kind() == Kind::F16 { mode.clamping() } else { mode }
    }

    /// Whether a `half` or an 8-bit float that overflows becomes the largest finite one.
    pub fn clamps_overflow(self) -> bool {
        self.0.bits & CLAMPS_OVERFLOW != 0
    }

    /// What `s_getreg` gives for this `field`.
    pub fn read(self, field: u128) -> Result<Cell, Fault> {
        let (start, mask) = selection(field)?;
        Ok(self.0.map(|bits| (bits & mask) >> start))
    }

    /// What `s_setreg` does.
    pub fn write(&mut self, field: u128, value: Cell) -> Result<(), Fault> {
        let (start, mask) = selection(field)?;
        let new = self.0.join(value, |old, value| old & !mask | value << start & mask);
        if new.undefined & INTERPRETED != 0 {
            return Err(Fault::new(Rule::Unwritten, "an undefined value sets the floating-point mode"));
        }
        let is_all_or_nothing = |field| new.bits & field == 0 || new.bits & field == field;
        if new.bits & ROUNDING != 0 || ![SINGLE_DENORMALS, OTHER_DENORMALS].into_iter().all(is_all_or_nothing)
        {
            let message =
                "directed rounding, and flushing only inputs or only results, cannot be interpreted";
            return Err(Fault::new(Rule::UnknownInstruction, message));
        }
        self.0 = new;
        Ok(())
    }
}

/// The first bit and the mask of the bits of MODE that the `field` of `s_getreg` or `s_setreg` names.
fn selection(field: u128) -> Result<(u32, u128), Fault> {
    if field & 63 != MODE {
        let message = format!("hardware register {} cannot be interpreted", field & 63);
        return Err(Fault::new(Rule::UnknownInstruction, message));
    }
    let start = (field >> 6 & 31) as u32;
    let width = (field >> 11 & 31) as u32 + 1;
    Ok((start, ones(width) << start & ones(32)))
}
