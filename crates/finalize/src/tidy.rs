//! Branch folding and jump threading, once register allocation has shown which blocks are empty. This is LLVM's
//! `BranchFolding`, with the removal of short `s_cbranch_execz` skips from its `SIPreEmitPeephole`.
//!
//! Needs branches to come last in their blocks, and an `s_cbranch_execz` over straight-line code to be only an
//! optimisation: that code must also be right when it runs with no lane active.
//!
//! Leaves no move of a register to itself, no empty or unreachable block, no jump to a jump or to the next
//! instruction, and no block boundary that no branch needs.

use wavelift_isa::{Encoding, Flags, Inst, Modifiers, Opcode, Target, Unit};
use wavelift_mir::program::{Block, Instruction, Kernel, Note};

/// The most instructions that are cheaper to run with no lane active than to test for and skip.
const CHEAP_REGION: usize = 8;

/// Removes needless moves, jumps and blocks.
pub fn tidy(kernel: &mut Kernel, target: Target) {
    for block in &mut kernel.blocks {
        block
            .insts
            .retain(|instruction| !is_self_move(&instruction.inst) || instruction.note == Note::Verbatim);
        if let Some(last) = block.insts.iter().position(Instruction::ends_flow) {
            block.insts.truncate(last + 1);
        }
    }
    if kernel.blocks.len() == 1 {
        return;
    }
    thread_jumps(&mut kernel.blocks);
    clear_unreachable(kernel);
    // Merging brings branches next to their targets, and dropping those branches allows more merging.
    for _ in 0..2 {
        merge_blocks(&mut kernel.blocks);
        for index in (0..kernel.blocks.len()).rev() {
            simplify_branches(&mut kernel.blocks, index, target);
        }
    }
    merge_blocks(&mut kernel.blocks);
}

fn is_self_move(inst: &Inst) -> bool {
    use Opcode::*;
    matches!(inst.opcode, SMovB32 | SMovB64 | VMovB32 | VMovB64 | VAccvgprMovB32)
        && inst.defs[0] == inst.srcs[0]
        && matches!(inst.encoding, Encoding::Only | Encoding::E32 | Encoding::E64)
        && inst.mods == Modifiers::default()
}

/// The targets of the branches at the end of `block`.
fn branch_targets(block: &mut Block) -> impl Iterator<Item = &mut u32> {
    block.insts.iter_mut().rev().map_while(|instruction| match &mut instruction.note {
        Note::Target(target) => Some(target),
        _ => None,
    })
}

fn ends_in_branch(block: &Block) -> bool {
    block.insts.last().is_some_and(|last| last.target().is_some() || last.ends_flow())
}

/// Points every branch past the blocks that do nothing but pass control on.
fn thread_jumps(blocks: &mut [Block]) {
    let step = |index: usize| match blocks[index].insts[..] {
        [] if index + 1 < blocks.len() => Some(index + 1),
        [ref only] if only.inst.opcode == Opcode::SBranch => only.target(),
        _ => None,
    };
    let mut destinations: Vec<Option<usize>> = vec![None; blocks.len()];
    let mut path = Vec::new();
    for start in 0..blocks.len() {
        let mut at = start;
        // A block on the path is its own destination until the path ends, which stops an endless loop.
        while destinations[at].is_none() {
            destinations[at] = Some(at);
            path.push(at);
            at = step(at).unwrap_or(at);
        }
        let destination = destinations[at];
        for passed in path.drain(..) {
            destinations[passed] = destination;
        }
    }
    for target in blocks.iter_mut().flat_map(branch_targets) {
        *target = destinations[*target as usize].map_or(*target, |destination| destination as u32);
    }
}

/// Empties the blocks that no path from the entry reaches.
fn clear_unreachable(kernel: &mut Kernel) {
    let mut is_reached = vec![false; kernel.blocks.len()];
    let mut stack = vec![0];
    while let Some(block) = stack.pop() {
        if is_reached.get(block) == Some(&false) {
            is_reached[block] = true;
            stack.extend(kernel.successors(block));
        }
    }
    for (block, is_reached) in kernel.blocks.iter_mut().zip(is_reached) {
        if !is_reached {
            block.insts.clear();
        }
    }
}

/// Drops empty blocks, and appends a block that no branch names to the one before, if branches stay last.
fn merge_blocks(blocks: &mut Vec<Block>) {
    let mut is_target = vec![false; blocks.len()];
    for target in blocks.iter_mut().flat_map(branch_targets) {
        is_target[*target as usize] = true;
    }

    let mut new_index = Vec::with_capacity(blocks.len());
    // The blocks that remain are gathered at the front.
    let mut count = 0;
    for (index, is_target) in is_target.into_iter().enumerate() {
        let (merged, rest) = blocks.split_at_mut(index);
        let block = &mut rest[0];
        let last = merged[..count].last_mut();
        let only_branches = || block.insts.first().is_none_or(|first| first.target().is_some());
        match last {
            Some(last) if last.insts.is_empty() => std::mem::swap(last, block),
            Some(last) if !is_target && (!ends_in_branch(last) || only_branches()) => {
                last.insts.extend(std::mem::take(&mut block.insts))
            }
            _ => {
                blocks.swap(count, index);
                count += 1;
            }
        }
        new_index.push(count as u32 - 1);
    }
    if count < blocks.len() {
        blocks.truncate(count);
        for target in blocks.iter_mut().flat_map(branch_targets) {
            *target = new_index[*target as usize];
        }
    }
}

/// Drops branches from the end of block `index` for as long as one is needless.
fn simplify_branches(blocks: &mut [Block], index: usize, target: Target) {
    let (block, later) = blocks[index..].split_first_mut().expect("the index is that of a block");
    let next = Some(index + 1);
    loop {
        match &mut block.insts[..] {
            // A branch to the next block.
            [.., last] if last.target() == next => {}
            [.., last] if is_needless_skip(last, index, later, target) => {}
            // Both ways lead to one block.
            [.., test, jump] if jump.inst.opcode == Opcode::SBranch && test.target() == jump.target() => {
                *test = *jump
            }
            // A conditional branch over a jump.
            [.., test, jump] if jump.inst.opcode == Opcode::SBranch && test.target() == next => {
                let Some(opposite) = opposite(test.inst.opcode) else { return };
                test.inst.opcode = opposite;
                test.note = jump.note;
            }
            _ => return,
        }
        block.insts.pop();
    }
}

fn opposite(branch: Opcode) -> Option<Opcode> {
    use Opcode::*;
    match branch {
        SCbranchScc0 => Some(SCbranchScc1),
        SCbranchScc1 => Some(SCbranchScc0),
        SCbranchVccz => Some(SCbranchVccnz),
        SCbranchVccnz => Some(SCbranchVccz),
        SCbranchExecz => Some(SCbranchExecnz),
        SCbranchExecnz => Some(SCbranchExecz),
        _ => None,
    }
}

/// Whether `branch`, the end of block `index`, skips only a little harmless work when no lane is active.
fn is_needless_skip(branch: &Instruction, index: usize, later: &[Block], target: Target) -> bool {
    let Some(skipped) = branch.target().and_then(|to| to.checked_sub(index + 1)) else { return false };
    if branch.inst.opcode != Opcode::SCbranchExecz || skipped > CHEAP_REGION {
        return false;
    }
    let mut region = later[..skipped].iter().flat_map(|block| &block.insts).enumerate();
    region.all(|(count, Instruction { inst, note, .. })| {
        let info = inst.opcode.info();
        count < CHEAP_REGION
            && matches!(info.unit, Unit::Salu | Unit::Valu | Unit::Trans | Unit::Vmem | Unit::Flat | Unit::Ds)
            && !info.is(Flags::EFFECTS | Flags::CROSS_LANE)
            && !inst.writes(target.exec())
            && !matches!(note, Note::Volatile | Note::Verbatim)
    })
}
