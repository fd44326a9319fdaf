//! Register pressure while a block is scheduled: a running count of the live registers in each channel. LLVM's
//! counterpart is `RegPressureTracker`. A register is live from its definition until its last expected read.

use cranelift_entity::SecondaryMap;
use wavelift_isa::r600::Channel;
use wavelift_mir::VReg;
use wavelift_mir::r600::{Frame, Inst};

/// Stores and LDS can only use channel x, so it counts as fuller by this many when other results pick a channel.
const PENALTY_OF_X: u32 = 2;

#[derive(Clone, Copy, Default)]
struct Use {
    /// The reads that are still to come in this block. Being live at its end counts as one.
    reads: u32,
    /// The channel in which it is counted.
    counted_in: Option<Channel>,
}

pub(super) struct Pressure {
    uses: SecondaryMap<VReg, Use>,
    live: [u32; 4],
}

impl Pressure {
    pub fn new(registers: usize, frame: Frame) -> Self {
        let mut uses = SecondaryMap::new();
        let mut live = [0; 4];
        uses.resize(registers);
        for &channel in &Frame::CHANNELS[..frame.width.into()] {
            live[channel as usize] = frame.rows.into();
        }
        Self { uses, live }
    }

    /// Notes a read that is to come.
    pub fn expect(&mut self, reg: VReg) {
        self.uses[reg].reads += 1;
    }

    /// Notes that `reg` holds a value.
    pub fn define(&mut self, reg: VReg, channel: Channel) {
        let entry = &mut self.uses[reg];
        if entry.reads == 0 {
            return;
        }
        if entry.counted_in.is_none() {
            self.live[channel as usize] += 1;
        }
        entry.counted_in = Some(channel);
    }

    /// Notes that an expected read has happened.
    pub fn read(&mut self, reg: VReg) {
        let entry = &mut self.uses[reg];
        entry.reads -= 1;
        if entry.reads == 0
            && let Some(channel) = entry.counted_in.take()
        {
            self.live[channel as usize] -= 1;
        }
    }

    /// Whether `inst` frees as many registers as it takes.
    pub fn is_neutral(&self, inst: &Inst) -> bool {
        let mut growth = 0;
        inst.for_each_def(|reg| growth += i32::from(self.uses[reg].counted_in.is_none()));
        inst.for_each_use(|reg| growth -= i32::from(self.uses[reg].reads == 1));
        growth <= 0
    }

    /// The registers that are live in `channel`, or in an average one.
    pub fn in_channel(&self, channel: Option<Channel>) -> u32 {
        channel.map_or(self.live.iter().sum::<u32>() / 4, |channel| self.live[channel as usize])
    }

    /// The channels, emptiest first. An even spread needs the fewest GPRs, and has the fewest conflicts over ports.
    pub fn preferred_channels(&self) -> [Channel; 4] {
        let mut channels = Channel::ALL;
        let penalty = |channel| if channel == Channel::X { PENALTY_OF_X } else { 0 };
        channels.sort_unstable_by_key(|&channel| (self.live[channel as usize] + penalty(channel), channel));
        channels
    }
}
