//! The state of one R600 wave: its registers, its position and its active lanes.
//!
//! A GPR has four channels, x to w. A [`Row`] is one channel in all 64 lanes, with a shadow mask of the bits
//! that nothing has written.

use wavelift_isa::r600::Channel;
use wavelift_isa::r600::limits::LANES;

use super::stack::Stack;
use crate::launch::Workgroup;
use crate::mask::lanes_of;
use crate::memory::POISON;
use crate::unwritten::Bits;

/// How many lanes of a result a trace shows.
const SHOWN_LANES: usize = 4;
/// The sign bit of a float.
const SIGN: u32 = 1 << 31;

/// A 32-bit value in each lane.
#[derive(Clone)]
pub struct Row {
    value: [u32; LANES],
    unwritten: [u32; LANES],
}

impl Row {
    pub const UNWRITTEN: Row =
        Row { value: [u32::from_le_bytes([POISON; 4]); LANES], unwritten: [u32::MAX; LANES] };

    pub const ZERO: Row = Row { value: [0; LANES], unwritten: [0; LANES] };

    pub fn splat(bits: Bits) -> Self {
        Row { value: [bits.value as u32; LANES], unwritten: [bits.unwritten as u32; LANES] }
    }

    pub fn get(&self, lane: usize) -> Bits {
        Bits { value: self.value[lane].into(), unwritten: self.unwritten[lane].into() }
    }

    pub fn set(&mut self, lane: usize, bits: Bits) {
        self.value[lane] = bits.value as u32;
        self.unwritten[lane] = bits.unwritten as u32;
    }

    /// The `abs` modifier. The sign bits count as written afterwards.
    pub fn clear_signs(&mut self) {
        for lane in 0..LANES {
            self.value[lane] &= !SIGN;
            self.unwritten[lane] &= !SIGN;
        }
    }

    /// The `neg` modifier.
    pub fn flip_signs(&mut self) {
        for value in &mut self.value {
            *value ^= SIGN;
        }
    }

    /// The first few of `lanes`, for a trace.
    pub fn show(&self, lanes: u64) -> String {
        let shown: Vec<_> = lanes_of(lanes).take(SHOWN_LANES).map(|lane| self.get(lane).hex(8)).collect();
        let more = if lanes.count_ones() as usize > SHOWN_LANES { " .." } else { "" };
        format!("[{}{more}]", shown.join(" "))
    }
}

/// Whether a wave can go on. One that cannot has the position of the instruction that stopped it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Running,
    AtBarrier(usize),
    Ended(usize),
}

pub struct Wave {
    pub number: u32,
    pub status: Status,
    /// The next control-flow instruction.
    pub next: usize,
    pub stack: Stack,
    registers: Vec<[Row; 4]>,
}

impl Wave {
    /// Wave `number` of `group`, with its ids in R0 and R1.
    pub fn start(group: Workgroup, number: u32, gprs: u8) -> Self {
        let first = number * LANES as u32;
        let lanes = u64::MAX >> (LANES as u32).saturating_sub(group.items() - first);
        let mut registers = vec![[Row::UNWRITTEN; 4]; usize::from(gprs).max(2)];
        for lane in lanes_of(lanes) {
            for (register, id) in registers.iter_mut().zip([group.item_id(first + lane as u32), group.id]) {
                for (row, along_axis) in register.iter_mut().zip(id) {
                    row.set(lane, Bits::known(along_axis.into()));
                }
            }
        }
        Wave { number, status: Status::Running, next: 0, stack: Stack::new(lanes), registers }
    }

    pub fn row(&self, index: u8, channel: Channel) -> &Row {
        &self.registers[usize::from(index)][channel as usize]
    }

    pub fn row_mut(&mut self, index: u8, channel: Channel) -> &mut Row {
        &mut self.registers[usize::from(index)][channel as usize]
    }
}
