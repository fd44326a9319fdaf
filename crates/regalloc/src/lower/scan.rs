//! A prefix scan of each row of 16 lanes, in whole-wave mode.
//!
//! Lanes that do not run must still pass sums along, so all are switched on and the idle ones start at
//! zero. Four steps then each add the lane 1, 2, 4 or 8 places before (Hillis and Steele, *Data Parallel
//! Algorithms*). DPP reads that lane for free, and reads zero where the row has none.

use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Dpp, Encoding, Operand, Reg};
use wavelift_mir::MaskOps;

use super::Lowering;

/// How many whole-wave registers a scan takes.
pub const REGISTERS: u32 = 2;

const ROW_LANES: u8 = 16;
/// The DPP control that shifts each row up, before the distance is added.
const ROW_SHIFT_RIGHT: u32 = 0x110;

impl Lowering<'_> {
    pub(super) fn scan_rows(
        &mut self,
        opcode: Opcode,
        [before, totals]: [Operand; 2],
        word: Operand,
        lanes: Operand,
    ) {
        let move_mask = MaskOps::new(self.target).mov;
        let exec = self.target.exec().into();
        let mut sums = Reg::vgpr(self.first_scan_vgpr).into();
        let mut spare = Reg::vgpr(self.first_scan_vgpr + 1).into();
        self.emit(move_mask, &[exec], &[Operand::Const(u64::MAX >> (64 - self.target.wave_size()))]);
        self.emit(VCndmaskB32, &[sums], &[Operand::Const(0), word, lanes]);
        for distance in [1, 2, 4, 8] {
            self.emit_shifted(opcode, spare, &[sums, sums], distance);
            std::mem::swap(&mut sums, &mut spare);
        }
        self.emit_shifted(VMovB32, spare, &[sums], 1);
        self.emit(move_mask, &[exec], &[lanes]);

        self.emit(VMovB32, &[before], &[spare]);
        let Some(totals) = totals.reg() else { return };
        for row in 0..totals.count {
            let last_lane = Operand::Const(u64::from(row) * u64::from(ROW_LANES) + u64::from(ROW_LANES - 1));
            self.emit(VReadlaneB32, &[totals.word(row).into()], &[sums, last_lane]);
        }
    }

    /// An instruction whose first source comes from the lane so many places before.
    fn emit_shifted(&mut self, opcode: Opcode, def: Operand, srcs: &[Operand], distance: u32) {
        let inst = &mut self.emit(opcode, &[def], srcs).inst;
        let control = ROW_SHIFT_RIGHT + distance;
        inst.encoding = Encoding::Dpp;
        inst.mods.dpp = Dpp { control, row_mask: 15, bank_mask: 15, bound_ctrl: true, ..Dpp::default() };
    }
}
