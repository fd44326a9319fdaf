//! Wait merging: a peephole pass that lets one wait do for several, where loads that were issued together are also used
//! together.
//!
//! Their data arrives nearly at once, so a wait for each only takes issue slots. It runs after wait-count insertion,
//! within each block. Waiting for more, or sooner, is always correct.

use wavelift_isa::{Counter, Flags, Inst, Target, Unit, Wait};
use wavelift_mir::program::{Instruction, Kernel};

/// How many instructions apart two loads may be issued, and still count as together.
const BURST: usize = 7;
/// How many instructions a wait may come after the one before it.
const GAP: usize = 5;

/// The first of a run of waits with nothing but arithmetic between them.
#[derive(Clone, Copy)]
struct Leader {
    /// Its position in the block.
    index: usize,
    /// What it waited for before any merging.
    wait: Wait,
    /// Where the latest wait of the run stood.
    latest: usize,
}

/// Merges the waits of `kernel`.
pub fn merge_waits(kernel: &mut Kernel, target: Target) {
    // For each counter, where in the block its operations were issued.
    let mut issued = Counter::ALL.map(|_| Vec::new());
    for block in &mut kernel.blocks {
        for positions in &mut issued {
            positions.clear();
        }
        let insts = &mut block.insts;
        let mut leader = None::<Leader>;
        // The block is compacted in place. Positions count the instructions that are kept.
        let mut kept = 0;
        for index in 0..insts.len() {
            let inst = &insts[index].inst;
            let is_arithmetic = inst.opcode.info().is_valu();
            let wait = if is_arithmetic { None } else { Wait::of(inst, target) };
            match (wait, &mut leader) {
                (Some(wait), Some(leader))
                    if kept - leader.latest <= GAP && arrive_together(leader.wait, wait, &issued) =>
                {
                    if absorb(&mut insts[leader.index], wait, target) {
                        leader.latest = kept;
                        continue;
                    }
                }
                (Some(wait), _) => leader = Some(Leader { index: kept, wait, latest: kept }),
                _ if is_arithmetic || inst.opcode.info().unit == Unit::Salu => {}
                _ => {
                    if let Some(kind) = counter_of(inst) {
                        issued[target.counter(kind) as usize].push(kept);
                    }
                    leader = None;
                }
            }
            if kept != index {
                insts[kept] = insts[index];
            }
            kept += 1;
        }
        insts.truncate(kept);
    }
}

fn counter_of(inst: &Inst) -> Option<Counter> {
    match inst.opcode.info().unit {
        Unit::Ds => Some(Counter::Lds),
        Unit::Smem => Some(Counter::Scalar),
        Unit::Vmem | Unit::Flat
            if inst.written().next().is_some() || inst.opcode.info().is(Flags::TO_LDS) =>
        {
            Some(Counter::Load)
        }
        Unit::Vmem | Unit::Flat => Some(Counter::Store),
        _ => None,
    }
}

/// Whether all that `second` waits for was issued soon after what `first` does.
fn arrive_together(first: Wait, second: Wait, issued: &[Vec<usize>; 4]) -> bool {
    Counter::ALL.into_iter().zip(issued).all(|(counter, issued)| {
        // The position of the latest operation that a wait covers.
        let awaited = |wait: Wait| issued.iter().rev().nth(wait.get(counter)?.into()).copied();
        second.get(counter).is_none()
            || awaited(first).zip(awaited(second)).is_some_and(|(first, second)| second <= first + BURST)
    })
}

/// Makes `leader` wait for `more` too, if that stays one instruction.
fn absorb(leader: &mut Instruction, more: Wait, target: Target) -> bool {
    let Some(mut wait) = Wait::of(&leader.inst, target) else { return false };
    for counter in Counter::ALL {
        if let Some(count) = more.get(counter) {
            wait.require(counter, count);
        }
    }
    let mut merged = leader.inst;
    let mut count = 0;
    wait.instructions(target, |inst| {
        merged = inst;
        count += 1;
    });
    if count == 1 {
        leader.inst = merged;
    }
    count == 1
}
