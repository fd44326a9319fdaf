//! Spill lowering for scalar values, as in LLVM's `SILowerSGPRSpills`. Each slot is one lane of a vector register,
//! or, once those have taken their share of the register file, a word of lane 0's stack.
//!
//! A spill must work whatever EXEC holds. Lane moves ignore it. A stack access does not, so EXEC is put aside
//! meanwhile, by instructions that leave SCC alone.

use wavelift_isa::Opcode::*;
use wavelift_isa::{Operand, Reg, Target};
use wavelift_mir::MaskOps;

use super::Lowering;

/// A stack access needs a register for its data, and one for its address and the saved EXEC.
const STACK_VGPRS: u32 = 2;

/// Where the slots lie.
#[derive(Clone, Copy)]
pub struct Slots {
    first_vgpr: u32,
    /// How many slots are lanes. They come first.
    in_lanes: u32,
    on_stack: u32,
    /// Where the others start on the stack.
    first_byte: u32,
    wave_size: u32,
}

impl Slots {
    /// The most registers that slots may take, of the `most_vgprs` of a function: about half, unless that would reach
    /// into the `unavailable` ones, which no spilling frees.
    pub fn share_of(most_vgprs: u32, unavailable: u32) -> u32 {
        (most_vgprs / 2 + STACK_VGPRS).min(most_vgprs.saturating_sub(unavailable))
    }

    /// Places `count` slots, from `first_vgpr` and `first_byte` on, in no more than `share` registers.
    pub fn new(count: u32, first_vgpr: u32, share: u32, first_byte: u32, target: Target) -> Self {
        let wave_size = target.wave_size();
        let lane_vgprs = share.saturating_sub(STACK_VGPRS);
        let fits = count <= (lane_vgprs + STACK_VGPRS) * wave_size;
        let in_lanes = if fits { count } else { lane_vgprs * wave_size };
        Self { first_vgpr, in_lanes, on_stack: count - in_lanes, first_byte, wave_size }
    }

    /// The vector registers that they take.
    pub fn vgprs(self) -> u32 {
        self.in_lanes.div_ceil(self.wave_size) + if self.on_stack > 0 { STACK_VGPRS } else { 0 }
    }

    /// The size of the stack with them.
    pub fn stack_bytes(self) -> u32 {
        self.first_byte.saturating_add(self.on_stack.saturating_mul(4))
    }

    /// The register and lane of `slot`. The slots on the stack all pass through one.
    fn lane_of(self, slot: u32) -> (Operand, Operand) {
        let slot = slot.min(self.in_lanes);
        (Reg::vgpr((self.first_vgpr + slot / self.wave_size) as u16).into(), constant(slot % self.wave_size))
    }

    /// The place of `slot` on the stack, if it has one.
    fn address_of(self, slot: u32) -> Option<u32> {
        Some(self.first_byte + 4 * slot.checked_sub(self.in_lanes)?)
    }
}

fn constant(number: u32) -> Operand {
    Operand::Const(number.into())
}

impl Lowering<'_> {
    pub(super) fn spill(&mut self, slot: u32, value: Operand) {
        let (vgpr, lane) = self.slots.lane_of(slot);
        self.emit(VWritelaneB32, &[vgpr], &[value, lane]);
        if let Some(address) = self.slots.address_of(slot) {
            self.in_first_lane(address, |this, address| {
                this.emit(ScratchStoreB32, &[], &[address, vgpr]);
            });
        }
        self.spills += 1;
    }

    pub(super) fn reload(&mut self, slot: u32, result: Operand) {
        let (vgpr, lane) = self.slots.lane_of(slot);
        if let Some(address) = self.slots.address_of(slot) {
            self.in_first_lane(address, |this, address| {
                this.emit(ScratchLoadB32, &[vgpr], &[address]);
            });
        }
        self.emit(VReadlaneB32, &[result], &[vgpr, lane]);
    }

    /// Runs `access` in lane 0 alone, and gives it a register that holds `address`. EXEC waits in the lanes above.
    fn in_first_lane(&mut self, address: u32, access: impl FnOnce(&mut Self, Operand)) {
        let vgpr = Reg::vgpr((self.slots.first_vgpr + self.slots.vgprs() - 1) as u16).into();
        let exec = self.target.exec();
        let words = (0..exec.count).map(|word| (exec.word(word).into(), constant(u32::from(word) + 1)));
        let spare = self.spare_sgpr;
        for (word, lane) in words.clone() {
            self.emit(SMovB32, &[spare], &[word]);
            self.emit(VWritelaneB32, &[vgpr], &[spare, lane]);
        }
        self.emit(MaskOps::new(self.target).mov, &[exec.into()], &[constant(1)]);
        self.emit(VMovB32, &[vgpr], &[constant(address)]);
        access(self, vgpr);
        for (word, lane) in words {
            self.emit(VReadlaneB32, &[spare], &[vgpr, lane]);
            self.emit(SMovB32, &[word], &[spare]);
        }
    }
}
