//! What threads do together. Each stops at such an instruction, and goes on once the others have come.
//! Threads that have ended are not waited for.

use wavelift_isa::ptx::{BARRIERS, WARP_SIZE};

use super::machine::Machine;
use super::program::{Collective, Operation, Reduction, Shuffle};
use super::thread::{State, Thread, UNWRITTEN};
use crate::unwritten::{Bits, lanes_of};
use crate::{Fault, Rule};

/// The state of a block's barriers.
#[derive(Default)]
pub(super) struct Barriers([Barrier; BARRIERS as usize]);

#[derive(Default)]
struct Barrier {
    /// How many warps have arrived.
    warps: usize,
    /// How many it waits for; 0 stands for all that have not ended.
    wanted: usize,
}

/// Lets every thread go on whose wait is over.
pub(super) fn release(
    threads: &mut [Thread],
    barriers: &mut Barriers,
    machine: &mut Machine,
) -> Result<(), Fault> {
    let count = threads.len();
    let size = WARP_SIZE as usize;
    let live_warps = threads.chunks(size).filter(|warp| live_lanes(warp) != 0).count();
    for first in (0..count).step_by(size) {
        let warp = &mut threads[first..count.min(first + size)];
        for lane in 0..warp.len() {
            if warp[lane].state == State::Waiting {
                meet(warp, lane, barriers, machine).map_err(|fault| warp[lane].locate(fault))?;
            }
        }
        // Checking after each warp keeps a later one out of a barrier that is already full.
        for (number, barrier) in barriers.0.iter_mut().enumerate().filter(|(_, barrier)| barrier.warps > 0) {
            if barrier.warps >= if barrier.wanted == 0 { live_warps } else { barrier.wanted } {
                barrier.warps = 0;
                open(threads, number, machine);
            }
        }
    }
    Ok(())
}

fn lanes_where(warp: &[Thread], test: impl Fn(&Thread) -> bool) -> u64 {
    warp.iter().rfold(0, |mask, thread| mask << 1 | u64::from(test(thread)))
}

fn live_lanes(warp: &[Thread]) -> u64 {
    lanes_where(warp, |thread| thread.state != State::Ended)
}

/// Does what `lane` waits for, if all the threads that it needs are there.
fn meet(
    warp: &mut [Thread],
    lane: usize,
    barriers: &mut Barriers,
    machine: &mut Machine,
) -> Result<(), Fault> {
    let instruction = warp[lane].instruction();
    let offered = warp[lane].offered;
    let live = live_lanes(warp);
    let waiting = |test: &dyn Fn(&Thread) -> bool| {
        lanes_where(warp, |other| other.state == State::Waiting && test(other))
    };
    let here = waiting(&|other| std::ptr::eq(other.instruction(), instruction));
    match instruction.operation {
        Operation::Warp(collective) => {
            let last = instruction.sources.len() - 1;
            let mask = offered[last].require("a mask of threads")? as u32;
            if mask >> lane & 1 == 0 {
                return Err(Fault::new(
                    Rule::UndefinedBehavior,
                    format!("the mask {mask:#x} leaves this thread out"),
                ));
            }
            let members = u64::from(mask) & live;
            let agrees = |other: &Thread| {
                matches!(other.instruction().operation, Operation::Warp(theirs) if theirs == collective)
                    && other.offered[last].value as u32 == mask
            };
            if members & !waiting(&agrees) == 0 {
                let results: Vec<_> =
                    lanes_of(members).map(|lane| outcome(collective, warp, members, lane)).collect();
                lanes_of(members)
                    .zip(results)
                    .for_each(|(lane, results)| warp[lane].resume(results, machine));
            }
        }
        Operation::Barrier { is_aligned, .. } => {
            let agrees = |other: &Thread| {
                matches!(other.instruction().operation, Operation::Barrier { .. })
                    && other.offered[0].value == offered[0].value
            };
            if waiting(&agrees) != live {
                return Ok(());
            }
            if is_aligned && here != live {
                return Err(Fault::new(
                    Rule::Barrier,
                    "the threads of a warp are at different aligned barriers",
                ));
            }
            arrive(warp, offered, barriers, machine)?;
        }
        // Any set of threads may be the active ones. Here it is all that came in the same round of turns.
        _ => lanes_of(here).for_each(|lane| warp[lane].resume([Bits::known(here); 2], machine)),
    }
    Ok(())
}

fn arrive(
    warp: &mut [Thread],
    [number, count, ..]: [Bits; 4],
    barriers: &mut Barriers,
    machine: &mut Machine,
) -> Result<(), Fault> {
    let number = number.require("a barrier's number")? as usize;
    let count = count.require("a barrier's count")?;
    let Some(barrier) = barriers.0.get_mut(number).filter(|_| count % u64::from(WARP_SIZE) == 0) else {
        return Err(Fault::new(
            Rule::IllegalOperands,
            format!("there is no barrier {number} for {count} threads"),
        ));
    };
    *barrier = Barrier { warps: barrier.warps + 1, wanted: (count / u64::from(WARP_SIZE)) as usize };
    for thread in warp.iter_mut().filter(|thread| thread.state != State::Ended) {
        match thread.instruction().operation {
            Operation::Barrier { waits: true, .. } => thread.state = State::AtBarrier(number),
            _ => thread.resume([UNWRITTEN; 2], machine),
        }
    }
    Ok(())
}

fn open(threads: &mut [Thread], number: usize, machine: &mut Machine) {
    let is_held = |thread: &Thread| thread.state == State::AtBarrier(number);
    let votes = threads.iter().filter(|thread| is_held(thread)).map(|thread| (0, thread.offered[2]));
    let result =
        match threads.iter().find(|thread| is_held(thread)).map(|first| &first.instruction().operation) {
            Some(&Operation::Barrier { reduction: Some(reduction), .. }) => reduce(reduction, votes),
            _ => UNWRITTEN,
        };
    threads
        .iter_mut()
        .filter(|thread| is_held(thread))
        .for_each(|thread| thread.resume([result; 2], machine));
}

/// What `lane` receives.
fn outcome(collective: Collective, warp: &[Thread], members: u64, lane: usize) -> [Bits; 2] {
    let values = lanes_of(members).map(|member| (member, warp[member].offered[0]));
    let own = warp[lane].offered;
    let result = match collective {
        Collective::Sync => UNWRITTEN,
        Collective::Reduce(reduction) => reduce(reduction, values),
        Collective::MatchAny => {
            let matches = |bits: Bits| Bits { value: (bits.value == own[0].value).into(), ..bits };
            reduce(Reduction::Ballot, values.map(|(member, bits)| (member, matches(bits))))
        }
        Collective::Shuffle(_) if own[1].unwritten | own[2].unwritten != 0 => UNWRITTEN,
        Collective::Shuffle(mode) => {
            let source = shuffled(mode, lane as i64, own[1].value as i64, own[2].value as i64);
            let holder = source.unwrap_or(lane);
            let value = if members >> holder & 1 == 1 { warp[holder].offered[0] } else { UNWRITTEN };
            return [value, Bits::known(source.is_some().into())];
        }
    };
    [result; 2]
}

/// The lane that `lane` reads, if that is in range. `bounds` holds a clamp, and a mask that splits the warp.
fn shuffled(mode: Shuffle, lane: i64, operand: i64, bounds: i64) -> Option<usize> {
    let operand = operand & 31;
    let clamp = bounds & 31;
    let segment = bounds >> 8 & 31;
    let first = lane & segment;
    let bound = lane & segment | clamp & !segment;
    let source = match mode {
        Shuffle::Up => lane - operand,
        Shuffle::Down => lane + operand,
        Shuffle::Butterfly => lane ^ operand,
        Shuffle::Index => first | operand & !segment,
    };
    if mode == Shuffle::Up { source >= bound } else { source <= bound }.then_some(source as usize)
}

/// Combines the value of each lane. The result is unwritten if any part of any of them is.
fn reduce(reduction: Reduction, values: impl Iterator<Item = (usize, Bits)> + Clone) -> Bits {
    let words = values.clone().map(|(_, bits)| bits.value);
    let value = match reduction {
        Reduction::All => words.fold(u64::MAX, |all, word| all & word),
        Reduction::Any => words.fold(0, |any, word| any | word),
        Reduction::Xor => words.fold(0, |odd, word| odd ^ word),
        Reduction::Add => words.fold(0, u64::wrapping_add),
        Reduction::Uniform => (words.clone().min() == words.max()).into(),
        Reduction::Ballot => values.clone().map(|(lane, bits)| (bits.value & 1) << lane).sum(),
        Reduction::Min(ty) => words.min_by_key(|&word| ty.number(word)).unwrap_or(0),
        Reduction::Max(ty) => words.max_by_key(|&word| ty.number(word)).unwrap_or(0),
    };
    let is_spoiled = values.into_iter().any(|(_, bits)| bits.unwritten != 0);
    Bits { value, unwritten: if is_spoiled { u64::MAX } else { 0 } }
}
