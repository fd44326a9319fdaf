//! Branch relaxation: brings every branch within reach of its target.
//!
//! A branch reaches 128 KiB either way. LLVM's `BranchRelaxation` gives a far one a long form that computes the address,
//! but that takes two SGPRs and SCC, and allocation is over. This pass uses *branch islands*, as linkers do: it cuts the
//! code into stretches and puts an island of plain jumps between each two, so that a far branch gets there in hops.
//!
//! It runs last, and adds only what is safe between any two instructions.

use wavelift_ir::{Error, Loc};
use wavelift_isa::{Encoding, Hazards, Inst, Opcode, Reg, Target};
use wavelift_mir::program::{Block, Instruction, Kernel, Note};

/// How far a branch reaches, in bytes.
const REACH: u32 = 4 * i16::MAX as u32;
/// The longest instruction, in bytes.
const LONGEST: u32 = 12;
/// The bytes of code between islands.
const STRETCH: u32 = 40 << 10;
/// The most jumps in an island. A hop spans at most two stretches and three islands.
const ISLAND_JUMPS: usize = 3000;

/// Makes every branch of `kernel` encodable.
///
/// # Errors
/// If branches to more than 3000 distant blocks cross one point of the code.
pub fn relax(kernel: &mut Kernel, target: Target) -> Result<(), Error> {
    let count: usize = kernel.blocks.iter().map(|block| block.insts.len()).sum();
    // The margin leaves room for the nops below.
    let reach = if target.suffers(Hazards::BRANCH_OFFSET_3F) { REACH / 2 } else { REACH };
    if count > (reach / LONGEST) as usize && longest_branch(&kernel.blocks, target) > reach {
        let stretches = cut_into_stretches(std::mem::take(&mut kernel.blocks), target);
        kernel.blocks = add_islands(stretches, target)?;
    }
    if target.suffers(Hazards::BRANCH_OFFSET_3F) {
        avoid_offset_3f(&mut kernel.blocks, target);
    }
    Ok(())
}

/// The most bytes between a branch and its target.
fn longest_branch(blocks: &[Block], target: Target) -> u32 {
    let mut starts = Vec::with_capacity(blocks.len());
    let mut branches = Vec::new();
    let mut at = 0;
    for block in blocks {
        starts.push(at);
        for instruction in &block.insts {
            at += instruction.inst.size(target);
            if let Some(to) = instruction.target() {
                branches.push((at, to));
            }
        }
    }
    branches.into_iter().map(|(from, to)| starts[to].abs_diff(from)).max().unwrap_or(0)
}

/// A block, or a part of one.
struct Piece {
    /// The index of the block that it is the start of, if it is.
    starts: Option<usize>,
    code: Block,
}

/// Blocks, or pieces of them, that come to about [`STRETCH`] bytes.
#[derive(Default)]
struct Stretch {
    pieces: Vec<Piece>,
    /// The blocks that the island before this stretch jumps towards, in ascending order.
    island: Vec<usize>,
}

/// No cut falls inside a clause or a VOPD pair.
fn cut_into_stretches(blocks: Vec<Block>, target: Target) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    let mut current = Stretch::default();
    let mut bytes = 0;
    for (index, block) in blocks.into_iter().enumerate() {
        let mut starts = Some(index);
        // The positions in this block at which a stretch ends.
        let mut cuts = Vec::new();
        let mut left_in_clause = 0_u16;
        for (position, Instruction { inst, .. }) in block.insts.iter().enumerate() {
            let is_continuation = inst.encoding == Encoding::DualY || left_in_clause > 0;
            left_in_clause = match inst.opcode {
                Opcode::SClause => (inst.mods.imm & 63) + 1,
                _ => left_in_clause.saturating_sub(1),
            };
            if bytes >= STRETCH && !is_continuation {
                cuts.push(position);
                bytes = 0;
            }
            bytes += inst.size(target);
        }
        if cuts.is_empty() {
            current.pieces.push(Piece { starts, code: block });
            continue;
        }
        let mut rest = block.insts.into_iter();
        let mut taken = 0;
        for cut in cuts {
            if cut > taken {
                let insts = rest.by_ref().take(cut - taken).collect();
                current.pieces.push(Piece { starts: starts.take(), code: Block { insts } });
            }
            stretches.push(std::mem::take(&mut current));
            taken = cut;
        }
        current.pieces.push(Piece { starts, code: Block { insts: rest.collect() } });
    }
    stretches.push(current);
    stretches
}

/// The island that a branch in stretch `from` hops to on its way to stretch `to`, unless it can go there at once.
/// Island `n` lies just before stretch `n`.
fn first_island(from: usize, to: usize) -> Option<usize> {
    (from.abs_diff(to) > 1).then_some(if to > from { from + 1 } else { from })
}

/// The island that follows `island` on the way to stretch `to`, unless that stretch is near.
fn next_island(island: usize, to: usize) -> Option<usize> {
    first_island(if to >= island { island } else { island - 1 }, to)
}

/// Lays out the stretches with their islands, and points each far branch at its first hop.
fn add_islands(mut stretches: Vec<Stretch>, target: Target) -> Result<Vec<Block>, Error> {
    // For each of the old blocks, the stretch in which it starts.
    let mut stretch_of = Vec::new();
    for (at, stretch) in stretches.iter().enumerate() {
        for piece in &stretch.pieces {
            if piece.starts.is_some() {
                stretch_of.push(at);
            }
        }
    }
    plan_islands(&mut stretches, &stretch_of)?;

    // An island is a block that jumps over it, and then a block for each jump.
    let mut new_index = Vec::new();
    let mut island_start = Vec::new();
    let mut count = 0;
    for stretch in &stretches {
        island_start.push(count + 1);
        count += stretch.island.len() + usize::from(!stretch.island.is_empty());
        for piece in &stretch.pieces {
            if piece.starts.is_some() {
                new_index.push(count);
            }
            count += 1;
        }
    }
    let islands: Vec<Vec<usize>> =
        stretches.iter_mut().map(|stretch| std::mem::take(&mut stretch.island)).collect();
    // The new block to branch to on the way to the old block `to`: its jump in `island`, or that block itself.
    let hop = |island: Option<usize>, to: usize| match island {
        Some(island) => (island_start[island] + islands[island].partition_point(|&other| other < to)) as u32,
        None => new_index[to] as u32,
    };
    let jump = |to: u32| Block { insts: vec![Instruction::branch(Opcode::SBranch, to, Loc::NONE, target)] };

    let mut blocks: Vec<Block> = Vec::with_capacity(count);
    for (at, stretch) in stretches.into_iter().enumerate() {
        if !islands[at].is_empty() {
            let mut over = jump((island_start[at] + islands[at].len()) as u32);
            if target.suffers(Hazards::LDS_BRANCH_VMEM) {
                let wait = Inst::new(Opcode::SWaitcntVscnt, &[], &[Reg::NULL.into()], target);
                over.insts.insert(0, Instruction::new(wait, Loc::NONE));
            }
            blocks.push(over);
            blocks.extend(islands[at].iter().map(|&to| jump(hop(next_island(at, stretch_of[to]), to))));
        }
        for Piece { code: mut block, .. } in stretch.pieces {
            for instruction in &mut block.insts {
                if let Some(to) = instruction.target() {
                    instruction.note = Note::Target(hop(first_island(at, stretch_of[to]), to));
                }
            }
            blocks.push(block);
        }
    }
    Ok(blocks)
}

/// Lists in each island the blocks that it must jump towards.
fn plan_islands(stretches: &mut [Stretch], stretch_of: &[usize]) -> Result<(), Error> {
    let mut islands = vec![Vec::new(); stretches.len()];
    for (at, stretch) in stretches.iter().enumerate() {
        for instruction in stretch.pieces.iter().flat_map(|piece| &piece.code.insts) {
            let Some(to) = instruction.target() else { continue };
            let first = first_island(at, stretch_of[to]);
            for island in std::iter::successors(first, |&island| next_island(island, stretch_of[to])) {
                let Err(position) = islands[island].binary_search(&to) else { break };
                if islands[island].len() == ISLAND_JUMPS {
                    let message =
                        format!("branches to more than {ISLAND_JUMPS} distant blocks cross one point");
                    return Err(Error::new(instruction.loc, message));
                }
                islands[island].insert(position, to);
            }
        }
    }
    for (stretch, island) in stretches.iter_mut().zip(islands) {
        stretch.island = island;
    }
    Ok(())
}

/// Puts a nop after each branch that would jump by 0x3f words. Going backwards, a nop changes only the offsets
/// of forward branches that are still to be looked at.
fn avoid_offset_3f(blocks: &mut [Block], target: Target) {
    // Positions are measured in bytes back from the end of the kernel.
    let mut start_to_end = vec![0; blocks.len()];
    let mut to_end = 0;
    for (index, block) in blocks.iter_mut().enumerate().rev() {
        for at in (0..block.insts.len()).rev() {
            let instruction = block.insts[at];
            if instruction.target().is_some_and(|to| to > index && to_end - start_to_end[to] == 4 * 0x3f) {
                block.insts.insert(
                    at + 1,
                    Instruction::new(Inst::with_imm(Opcode::SNop, 0, target), instruction.loc),
                );
                to_end += 4;
            }
            to_end += instruction.inst.size(target);
        }
        start_to_end[index] = to_end;
    }
}
