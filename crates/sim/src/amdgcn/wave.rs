//! The architectural state of one wave, and how the hardware initializes it.
//!
//! A wave starts with the *user SGPRs* that its descriptor asks for, then the *system SGPRs* with the
//! workgroup's id, and the work-item ids in its first VGPRs. See *Initial Kernel Execution State* in LLVM's
//! `AMDGPUUsage`.

use wavelift_isa::{Features, Generation, Reg, Target};

use super::mode::Mode;
use super::object::descriptor::{Descriptor, PRELOAD_PROLOGUE, UserSgpr};
use super::registers::Registers;
use super::strict::Monitor;
use crate::dispatch::Dispatch;
use crate::launch::Workgroup;
use crate::memory::{Block, Global};
use crate::unwritten::Bits;

/// Where scratch is not architected, the address that the queue's scratch pretends to have.
const QUEUE_SCRATCH: u64 = 0x0fff_ffff_f000;
/// The bit of a buffer descriptor's second word that interleaves lanes.
pub const SWIZZLE_BIT: u64 = 1 << 31;

/// Whether a wave can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    /// It has just run `s_sleep`, and lets the others have their turn.
    Sleeping,
    /// It waits for the others at the barrier with this address.
    AtBarrier(u64),
    /// It ended at this address.
    Ended(u64),
}

pub struct Wave {
    /// Its position in its workgroup.
    pub number: u32,
    /// The next instruction, from the start of the image.
    pub pc: u64,
    pub status: Status,
    /// Whether it has announced its arrival at the current barrier.
    pub signaled: bool,
    pub registers: Registers,
    pub mode: Mode,
    /// Whether `s_set_gpr_idx_on` is in force.
    pub indexing: bool,
    /// Each lane's scratch.
    pub scratch: Vec<Block>,
    pub monitor: Monitor,
}

impl Wave {
    /// Wave `number` of `group`, as the hardware starts it. All that it does not set up is unwritten.
    pub fn start(descriptor: &Descriptor, entry: u64, group: Workgroup, number: u32) -> Self {
        let target = descriptor.target;
        let lanes = target.wave_size();
        let scratch = descriptor.scratch_size;
        let mut wave = Wave {
            number,
            pc: entry,
            status: Status::Running,
            signaled: false,
            registers: Registers::new(descriptor.vgprs as usize, descriptor.agprs as usize, lanes as usize),
            mode: Mode(descriptor.mode),
            indexing: false,
            scratch: vec![Block::unwritten("scratch", scratch.next_multiple_of(4) as usize); lanes as usize],
            monitor: Monitor::new(descriptor),
        };
        let live = (group.items() - number * lanes).min(lanes);
        wave.registers.set_scalar(target.exec(), Bits::known(u64::MAX >> (64 - live)));
        wave.set_system_sgprs(descriptor, group);
        wave.set_item_ids(descriptor, group, live);
        wave
    }

    /// Where scratch is not architected, the address that the prologue must compute for this wave.
    pub fn scratch_base(&self) -> u64 {
        QUEUE_SCRATCH + self.scratch_offset()
    }

    /// Whether a buffer descriptor with this `base` is that of the queue's scratch, or of one wave's.
    pub fn is_in_scratch(base: u64) -> bool {
        base.wrapping_sub(QUEUE_SCRATCH) < 1 << 32
    }

    /// Never zero, so that a prologue which forgets to add it is noticed.
    fn scratch_offset(&self) -> u64 {
        u64::from(self.number + 1) << 24
    }

    /// The registers that hold the base of flat scratch. gfx10 has no names for them, so they take unused ones.
    pub fn flat_scratch(target: Target) -> Reg {
        if target.generation() == Generation::Gfx9 { Reg::FLAT_SCRATCH } else { Reg::sgprs(200, 2) }
    }

    /// Fills the user SGPRs. `queue` is the address of the queue.
    pub fn set_user_sgprs(&mut self, descriptor: &Descriptor, dispatch: &Dispatch, queue: u64) {
        let mut next = 0;
        for &(content, count) in &descriptor.user_sgprs {
            let value = match content {
                UserSgpr::ScratchBuffer => {
                    self.registers.set_scalar(Reg::sgprs(next + 2, 2), Bits::known(u32::MAX.into()));
                    QUEUE_SCRATCH | SWIZZLE_BIT << 32
                }
                UserSgpr::DispatchPacket => dispatch.packet,
                UserSgpr::Kernarg => dispatch.kernarg,
                UserSgpr::FlatScratchInit => QUEUE_SCRATCH,
                UserSgpr::ScratchSize => descriptor.scratch_size.into(),
                UserSgpr::Queue => queue,
                UserSgpr::DispatchId => 0,
            };
            self.registers.set_scalar(Reg::sgprs(next, count), Bits::known(value));
            next += u16::from(count);
        }
    }

    /// Fills the SGPRs after those with the arguments that the descriptor names, and skips the code that would.
    pub fn preload_arguments(&mut self, descriptor: &Descriptor, dispatch: &Dispatch, global: &Global) {
        self.pc += PRELOAD_PROLOGUE;
        let next: u16 = descriptor.user_sgprs.iter().map(|&(_, count)| u16::from(count)).sum();
        for n in 0..descriptor.preload_count {
            let mut value = [0; 4];
            let mut unwritten = [0; 4];
            let place = global.block(dispatch.kernarg + 4 * u64::from(descriptor.preload_offset + n));
            if place.and_then(|(block, offset)| block.load(offset, &mut value, &mut unwritten)).is_ok() {
                let value = u32::from_le_bytes(value).into();
                let unwritten = u32::from_le_bytes(unwritten).into();
                self.registers.set_scalar(Reg::sgpr(next + n as u16), Bits { value, unwritten });
            }
        }
    }

    fn set_system_sgprs(&mut self, descriptor: &Descriptor, group: Workgroup) {
        let target = descriptor.target;
        if target.supports(Features::WORKGROUP_IDS_IN_TTMPS) {
            self.set_trap_temporaries(descriptor, group);
            return;
        }
        let mut next = descriptor.user_sgpr_count as u16;
        for (id, is_enabled) in group.id.into_iter().zip(descriptor.workgroup_ids) {
            if is_enabled {
                self.registers.set_scalar(Reg::sgpr(next), Bits::known(id.into()));
                next += 1;
            }
        }
        if descriptor.scratch_enabled && !target.supports(Features::ARCHITECTED_SCRATCH) {
            self.registers.set_scalar(Reg::sgpr(next), Bits::known(self.scratch_offset()));
        }
    }

    /// Puts the workgroup's id and the wave's number where gfx12 has them, in the `ttmp` registers.
    fn set_trap_temporaries(&mut self, descriptor: &Descriptor, group: Workgroup) {
        let [x, y, z] = group.id.map(u64::from);
        let [has_x, has_y, has_z] = descriptor.workgroup_ids;
        if has_x {
            self.registers.set_scalar(Reg::ttmp(9), Bits::known(x));
        }
        if has_z {
            self.registers.set_scalar(Reg::ttmp(7), Bits::known(z << 16 | y & 0xffff));
        } else if has_y {
            self.registers.set_scalar(Reg::ttmp(7), Bits::known(y));
        }
        // Its other bits are the trap handler's.
        let number = Bits { value: u64::from(self.number) << 25, unwritten: !(31 << 25) };
        self.registers.set_scalar(Reg::ttmp(8), number);
    }

    fn set_item_ids(&mut self, descriptor: &Descriptor, group: Workgroup, live: u32) {
        let packed = descriptor.target.supports(Features::PACKED_WORK_ITEM_IDS);
        for lane in 0..live {
            let id = group.item_id(self.number * descriptor.target.wave_size() + lane).map(u64::from);
            let id = &id[..descriptor.item_id_axes];
            if packed {
                let word = id.iter().rev().fold(0, |word, axis| word << 10 | axis);
                self.registers.vector[0].set_lane(lane as usize, Bits::known(word));
            } else {
                for (register, &axis) in self.registers.vector.iter_mut().zip(id) {
                    register.set_lane(lane as usize, Bits::known(axis));
                }
            }
        }
    }
}
