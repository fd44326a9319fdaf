//! Synchronization between threads: barriers, and the warp-level shuffles, votes and reductions.
//!
//! A thread stops at such an instruction, and goes on once all the others that take part have arrived. Threads
//! that have ended are not waited for.

use wavelift_isa::ptx::{BARRIERS, WARP_SIZE};

use super::machine::Machine;
use super::program::{Collective, Operation, Reduction, Shuffle};
use super::thread::{State, Thread, UNWRITTEN};
use crate::mask::{lanes_of, mask_of};
use crate::unwritten::Bits;
use crate::{Fault, Rule};

/// The state of a workgroup's barriers.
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
                try_complete(warp, lane, barriers, machine).map_err(|fault| warp[lane].locate(fault))?;
            }
        }
        // Checking after each warp keeps a later one out of a barrier that is already full.
        for (number, barrier) in barriers.0.iter_mut().enumerate() {
            let wanted = if barrier.wanted == 0 { live_warps } else { barrier.wanted };
            if barrier.warps > 0 && barrier.warps >= wanted {
                barrier.warps = 0;
                release_barrier(threads, number, machine);
            }
        }
    }
    Ok(())
}

fn lanes_where(warp: &[Thread], test: impl Fn(&Thread) -> bool) -> u64 {
    mask_of((0..warp.len()).filter(|&lane| test(&warp[lane])))
}

fn live_lanes(warp: &[Thread]) -> u64 {
    lanes_where(warp, |thread| thread.state != State::Ended)
}

/// Does what `lane` waits for, if all the threads that it needs are there.
fn try_complete(
    warp: &mut [Thread],
    lane: usize,
    barriers: &mut Barriers,
    machine: &mut Machine,
) -> Result<(), Fault> {
    let instruction = warp[lane].instruction();
    let sync_operands = warp[lane].sync_operands;
    let live = live_lanes(warp);
    let waiting = |test: &dyn Fn(&Thread) -> bool| {
        lanes_where(warp, |other| other.state == State::Waiting && test(other))
    };
    let here = waiting(&|other| std::ptr::eq(other.instruction(), instruction));
    let is_matrix = matches!(
        instruction.operation,
        Operation::Multiply(_) | Operation::Transfer(_) | Operation::OpaqueAccess(_)
    );
    match instruction.operation {
        Operation::Warp(collective) => {
            let last = instruction.sources.len() - 1;
            let mask = sync_operands[last].require("a mask of threads")? as u32;
            if mask >> lane & 1 == 0 {
                return Err(Fault::new(
                    Rule::UndefinedBehavior,
                    format!("the mask {mask:#x} leaves this thread out"),
                ));
            }
            let members = u64::from(mask) & live;
            let agrees = |other: &Thread| {
                matches!(other.instruction().operation, Operation::Warp(theirs) if theirs == collective)
                    && other.sync_operands[last].value as u32 == mask
            };
            if members & !waiting(&agrees) == 0 {
                let results: Vec<_> =
                    lanes_of(members).map(|lane| outcome(collective, warp, members, lane)).collect();
                for (lane, results) in lanes_of(members).zip(results) {
                    warp[lane].resume(results, machine);
                }
            }
        }
        Operation::Barrier { is_aligned, .. } => {
            let agrees = |other: &Thread| {
                matches!(other.instruction().operation, Operation::Barrier { .. })
                    && other.sync_operands[0].value == sync_operands[0].value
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
            arrive(warp, sync_operands, barriers, machine)?;
        }
        _ if is_matrix && here != live => {}
        _ if is_matrix && live.count_ones() != WARP_SIZE => {
            return Err(Fault::new(
                Rule::UndefinedBehavior,
                "a matrix instruction needs all threads of a warp",
            ));
        }
        Operation::Multiply(ref product) => {
            let results = product.run(warp, machine)?;
            resume_all(warp, results, machine);
        }
        Operation::Transfer(transfer) => {
            let results = transfer.run(warp, machine)?;
            resume_all(warp, results, machine);
        }
        Operation::OpaqueAccess(ref access) => {
            let results =
                warp.iter_mut().map(|thread| access.run(thread, machine)).collect::<Result<_, _>>()?;
            resume_all(warp, results, machine);
        }
        // `activemask` may report any set of threads. Here it is all that arrived in the same round.
        _ => {
            for lane in lanes_of(here) {
                warp[lane].resume([Bits::known(here); 2], machine);
            }
        }
    }
    Ok(())
}

fn resume_all(warp: &mut [Thread], results: Vec<Vec<Bits>>, machine: &mut Machine) {
    for (thread, results) in warp.iter_mut().zip(results) {
        thread.resume(results, machine);
    }
}

/// Counts a whole warp as having arrived at a barrier.
fn arrive(
    warp: &mut [Thread],
    [number, count, ..]: [Bits; 4],
    barriers: &mut Barriers,
    machine: &mut Machine,
) -> Result<(), Fault> {
    let number = number.require("a barrier's number")? as usize;
    let count = count.require("a barrier's count")?;
    if number >= barriers.0.len() || count % u64::from(WARP_SIZE) != 0 {
        let message = format!("there is no barrier {number} for {count} threads");
        return Err(Fault::new(Rule::IllegalOperands, message));
    }
    let barrier = &mut barriers.0[number];
    barrier.warps += 1;
    barrier.wanted = (count / u64::from(WARP_SIZE)) as usize;
    for thread in warp.iter_mut().filter(|thread| thread.state != State::Ended) {
        match thread.instruction().operation {
            Operation::Barrier { waits: true, .. } => thread.state = State::AtBarrier(number),
            _ => thread.resume([UNWRITTEN; 2], machine),
        }
    }
    Ok(())
}

/// Resumes the threads that wait at barrier `number`, with the result of its reduction if it has one.
fn release_barrier(threads: &mut [Thread], number: usize, machine: &mut Machine) {
    let is_held = |thread: &Thread| thread.state == State::AtBarrier(number);
    let votes = threads.iter().filter(|thread| is_held(thread)).map(|thread| (0, thread.sync_operands[2]));
    let first = threads.iter().find(|thread| is_held(thread));
    let result = match first.map(|thread| &thread.instruction().operation) {
        Some(&Operation::Barrier { reduction: Some(reduction), .. }) => reduce(reduction, votes),
        _ => UNWRITTEN,
    };
    for thread in threads {
        if is_held(thread) {
            thread.resume([result; 2], machine);
        }
    }
}

/// What `lane` receives.
fn outcome(collective: Collective, warp: &[Thread], members: u64, lane: usize) -> [Bits; 2] {
    let values = lanes_of(members).map(|member| (member, warp[member].sync_operands[0]));
    let own = warp[lane].sync_operands;
    let result = match collective {
        Collective::Sync => UNWRITTEN,
        Collective::Reduce(reduction) => reduce(reduction, values),
        Collective::MatchAny => {
            let matches = |bits: Bits| Bits { value: (bits.value == own[0].value).into(), ..bits };
            reduce(Reduction::Ballot, values.map(|(member, bits)| (member, matches(bits))))
        }
        Collective::MatchAll => {
            let agree = reduce(Reduction::Uniform, values);
            return [Bits { value: members * agree.value, ..agree }, agree];
        }
        Collective::Elect => {
            let chosen = members.trailing_zeros() as usize;
            return [Bits::known(chosen as u64), Bits::known((lane == chosen).into())];
        }
        Collective::Shuffle(_) if own[1].unwritten | own[2].unwritten != 0 => UNWRITTEN,
        Collective::Shuffle(mode) => {
            let source = shuffled(mode, lane as i64, own[1].value as i64, own[2].value as i64);
            let holder = source.unwrap_or(lane);
            let value = if members >> holder & 1 == 1 { warp[holder].sync_operands[0] } else { UNWRITTEN };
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
    let is_in_range = if mode == Shuffle::Up { source >= bound } else { source <= bound };
    if is_in_range { Some(source as usize) } else { None }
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
    let is_unwritten = values.into_iter().any(|(_, bits)| bits.unwritten != 0);
    Bits { value, unwritten: if is_unwritten { u64::MAX } else { 0 } }
}
