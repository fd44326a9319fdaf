//! A prefix scan of each row of 16 lanes, in whole-wave mode.
//!
//! Lanes that do not run must still pass sums along, so all are switched on and the idle ones start at
//! zero. Four steps then each add the lane 1, 2, 4 or 8 places before (Hillis and Steele, *Data Parallel
//! Algorithms*). DPP reads that lane for free, and reads zero where the row has none. Several words are scanned
//! side by side, so that each fills the wait states of the others.

use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Dpp, Encoding, Operand, Reg};
use wavelift_mir::MaskOps;

use super::Lowering;

/// How many whole-wave registers the scan of one word takes.
pub const REGISTERS: u32 = 2;

/// The DPP control that shifts each row up, before the distance is added.
const ROW_SHIFT_RIGHT: u32 = 0x110;
/// The same for the whole wave, by one lane.
const WAVE_SHIFT_RIGHT: u32 = 0x138;
/// The controls that read the last lane of the row before, and that of the second row, with the rows that add it.
const ROW_BROADCASTS: [(u32, u8); 2] = [(0x142, 0b1010), (0x143, 0b1100)];
const ALL_ROWS: u8 = 0b1111;

impl Lowering<'_> {
    pub(super) fn scan_rows(
        &mut self,
        opcode: Opcode,
        [before, totals]: [Operand; 2],
        words: Operand,
        lanes: Operand,
    ) {
        let (Some(words), Some(totals)) = (words.reg(), totals.reg()) else { return };
        let move_mask = MaskOps::new(self.target).mov;
        let exec = self.target.exec().into();
        let mut sums = Reg::vgprs(self.first_scan_vgpr, words.count);
        let mut spare = Reg::vgprs(sums.end(), words.count);
        let rows = totals.count / words.count;

        self.emit(move_mask, &[exec], &[Operand::Const(u64::MAX >> (64 - self.target.wave_size()))]);
        for index in 0..words.count {
            self.emit(
                VCndmaskB32,
                &[sums.word(index).into()],
                &[Operand::Const(0), words.word(index).into(), lanes],
            );
        }
        for distance in [1, 2, 4, 8] {
            self.step(opcode, spare, sums, (ROW_SHIFT_RIGHT + distance, ALL_ROWS));
            std::mem::swap(&mut sums, &mut spare);
        }
        if rows == 1 {
            for broadcast in ROW_BROADCASTS {
                self.step(opcode, sums, sums, broadcast);
            }
        }
        if before.reg().is_some() {
            let shift = if rows == 1 { WAVE_SHIFT_RIGHT } else { ROW_SHIFT_RIGHT + 1 };
            self.step(VMovB32, spare, sums, (shift, ALL_ROWS));
        }
        self.emit(move_mask, &[exec], &[lanes]);

        if let Some(before) = before.reg() {
            for index in 0..words.count {
                self.emit(VMovB32, &[before.word(index).into()], &[spare.word(index).into()]);
            }
        }
        let row_lanes = self.target.wave_size() / u32::from(rows);
        for index in 0..totals.count {
            let last_lane = Operand::Const((u32::from(index % rows + 1) * row_lanes - 1).into());
            self.emit(
                VReadlaneB32,
                &[totals.word(index).into()],
                &[sums.word(index / rows).into(), last_lane],
            );
        }
    }

    /// For each word of `from`, an instruction whose first source comes from another lane. Any second is the lane's own.
    fn step(&mut self, opcode: Opcode, to: Reg, from: Reg, (control, row_mask): (u32, u8)) {
        for index in 0..from.count {
            let sources = [from.word(index).into(); 2];
            let inst =
                &mut self.emit(opcode, &[to.word(index).into()], &sources[..opcode.info().srcs.len()]).inst;
            inst.encoding = Encoding::Dpp;
            inst.mods.dpp = Dpp { control, row_mask, bank_mask: 15, bound_ctrl: true, ..Dpp::default() };
        }
    }
}
