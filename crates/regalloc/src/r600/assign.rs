//! Linear scan register allocation: gives each register a GPR in the channel that the packetizer chose.
//!
//! This is first fit over live ranges with holes, in the order of their starts (Traub and others, *Quality and
//! Speed in Linear-scan Register Allocation*). No live range is split, since a copy would need a slot, and
//! nothing spills, since R600 has no scratch memory.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::collections::group_by;
use wavelift_isa::r600::{AluFormat, limits};
use wavelift_mir::r600::{self, Frame, Function, LiveRange, Op};
use wavelift_mir::{Liveness, VReg};

/// A set of GPRs, a bit for each.
type Gprs = u128;

/// One live range of a register, under the name of its group.
#[derive(Clone, Copy)]
struct Segment {
    group: VReg,
    reg: VReg,
    span: LiveRange,
}

/// Allocates every register that is read from a GPR or must be written to one. Tells whether so many
/// GPRs are enough.
#[must_use]
pub fn allocate(func: &mut Function, liveness: &Liveness, gprs: u8) -> bool {
    if gprs < Frame::START + func.frame.rows {
        return false;
    }
    let (segments, points) = find_segments(func, liveness);
    // Groups that have their GPR already go first.
    let turn = |group: &[Segment]| {
        let start = group.iter().map(|segment| segment.span.start).fold(points, u32::min);
        (start + if func.regs[group[0].reg].gpr.is_none() { points } else { 0 }) as usize
    };
    let groups: Vec<_> =
        segments.chunk_by(|a, b| a.group == b.group).map(|group| (turn(group), group)).collect();
    let (_, groups) = group_by(&groups, 2 * points as usize + 1, |&(turn, _)| turn);

    let mut frame = [0; 4];
    for &channel in &Frame::CHANNELS[..func.frame.width.into()] {
        frame[channel as usize] = ((1 << func.frame.rows) - 1) << Frame::START;
    }
    // For each channel and each point, the GPRs that are taken.
    let mut taken = frame.map(|reserved: Gprs| vec![reserved; points as usize]);
    let later_addresses = addresses_after_fetches(func);
    for (_, group) in groups {
        let place = |segment: &Segment| {
            let channel = func.regs[segment.reg].channel.expect("the packetizer chose every channel");
            (channel as usize, segment.span.start as usize..segment.span.end as usize)
        };
        let mut free: Gprs = (1 << gprs) - 1;
        let mut avoided: Gprs = 0;
        for segment in group {
            let (channel, points) = place(segment);
            free &= !taken[channel][points].iter().fold(0, |all, here| all | here);
            let addresses =
                later_addresses.of(segment.reg).iter().filter_map(|&address| func.regs[address].gpr);
            avoided |= addresses.fold(0, |all: Gprs, gpr| all | 1 << gpr);
        }
        if free == 0 {
            return false;
        }
        let choices = if free & !avoided != 0 { free & !avoided } else { free };
        let gpr = func.regs[group[0].reg].gpr.unwrap_or(choices.trailing_zeros() as u8);
        for (channel, points) in group.iter().map(place) {
            for here in &mut taken[channel][points] {
                *here |= 1 << gpr;
            }
        }
        for segment in group {
            func.regs[segment.reg].gpr = Some(gpr);
        }
    }
    true
}

/// No allocation can do with fewer GPRs than the fullest channel holds values at once.
pub fn fewest_gprs(func: &Function, liveness: &Liveness) -> u32 {
    let (segments, points) = find_segments(func, liveness);
    let mut changes = vec![[0_i32; 4]; points as usize + 1];
    for Segment { reg, span, .. } in segments {
        let channel = func.regs[reg].channel.expect("the packetizer chose every channel") as usize;
        changes[span.start as usize][channel] += 1;
        changes[span.end as usize][channel] -= 1;
    }
    let mut held = [0; 4];
    let mut most = i32::from(Frame::START + func.frame.rows);
    for &channel in &Frame::CHANNELS[..func.frame.width.into()] {
        held[channel as usize] = func.frame.rows.into();
    }
    for change in changes {
        held = std::array::from_fn(|channel| held[channel] + change[channel]);
        most = held.into_iter().fold(most, i32::max);
    }
    most as u32
}

/// Every live range that needs a GPR, sorted by group, and the number of points.
fn find_segments(func: &Function, liveness: &Liveness) -> (Vec<Segment>, u32) {
    let mut needs_gpr = SecondaryMap::<VReg, bool>::new();
    needs_gpr.resize(func.regs.len());
    let mut segments = Vec::with_capacity(func.regs.len());
    let points = r600::live_ranges(func, liveness, func.laid_out(), |reg, span, is_read| {
        needs_gpr[reg] |= is_read;
        if Some(reg) != func.destination {
            segments.push(Segment { group: func.regs[reg].group.expand().unwrap_or(reg), reg, span });
        }
    });
    for inst in func.blocks.values().flat_map(|data| &data.insts) {
        if inst.alu_op().is_none_or(|op| op.info().format == AluFormat::Op3) {
            inst.for_each_def(|reg| needs_gpr[reg] = true);
        }
    }
    segments.retain(|segment| needs_gpr[segment.reg]);
    let destination = func.destination.filter(|&reg| func.regs[reg].channel.is_some());
    segments.extend(destination.map(|reg| Segment {
        group: reg,
        reg,
        span: LiveRange { start: 0, end: points },
    }));
    (group_by(&segments, func.regs.len(), |segment| segment.group.index()).1, points)
}

/// For the result of each fetch, the addresses of the fetches just after it. If it shared a GPR with one
/// of them, even in another channel, their clause would have to be split.
#[derive(Default)]
struct LaterAddresses {
    ranges: SecondaryMap<VReg, (u32, u32)>,
    addresses: Vec<VReg>,
}

impl LaterAddresses {
    fn of(&self, result: VReg) -> &[VReg] {
        let (start, end) = self.ranges[result];
        &self.addresses[start as usize..end as usize]
    }
}

fn addresses_after_fetches(func: &Function) -> LaterAddresses {
    let mut later = LaterAddresses::default();
    let runs =
        func.blocks.values().flat_map(|data| data.insts.split(|inst| !matches!(inst.op, Op::Fetch { .. })));
    for run in runs.filter(|run| run.len() > 1) {
        let end = (later.addresses.len() + run.len()) as u32;
        for fetch in run {
            later.addresses.push(fetch.srcs[0].reg().expect("a fetch's address is in a register"));
            let start = later.addresses.len() as u32;
            fetch.for_each_def(|reg| {
                later.ranges[reg] = (start, end.min(start + limits::FETCH_CLAUSE as u32))
            });
        }
    }
    later
}
