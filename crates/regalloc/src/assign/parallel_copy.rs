//! Parallel copy sequentialization: turns copies that happen at the same instant into moves and swaps.
//!
//! A copy is safe once nothing still reads its destination. What is left when none is safe forms cycles, and
//! swaps resolve those with no spare register. ACO does this in `lower_to_hw_instr`, and regalloc2 in
//! `ParallelMoves`.

use wavelift_ir::Loc;
use wavelift_mir::{BANK_SIZE, Bank, Function, Inst, Op, Reg, VReg, Word};

/// One part of a parallel copy.
#[derive(Clone, Copy)]
pub struct Move {
    pub value: VReg,
    pub from: usize,
    pub to: usize,
}

/// Instructions that have the effect of all `moves` at once. No two of those have the same destination.
pub fn sequentialize(func: &mut Function, bank: Bank, moves: &[Move], loc: Loc) -> Vec<Inst> {
    let mut readers = [0_u16; BANK_SIZE];
    // For each register, the index of the move that has yet to write it.
    let mut writer = [None::<u8>; BANK_SIZE];
    for (index, copy) in moves.iter().enumerate() {
        readers[copy.from] += 1;
        writer[copy.to] = Some(index as u8);
    }
    let mut take_writer = |reg: usize| writer[reg].take().map(|index| moves[usize::from(index)]);

    let mut insts = Vec::new();
    for first in moves {
        let mut free = first.to;
        while readers[free] == 0
            && let Some(copy) = take_writer(free)
        {
            insts.push(create_move(func, bank, copy, loc));
            readers[copy.from] -= 1;
            free = copy.from;
        }
    }
    for first in moves {
        // The value that was in `first.to` travels round the cycle until it reaches its own destination.
        let cycle: Vec<_> =
            std::iter::successors(take_writer(first.to), |copy| take_writer(copy.from)).collect();
        let Some((last, others)) = cycle.split_last() else { continue };
        for &copy in others {
            insts.push(create_swap(func, bank, copy, last.value, loc));
        }
    }
    insts
}

/// The instruction that carries out `copy`, whose destination is free.
pub fn create_move(func: &mut Function, bank: Bank, copy: Move, loc: Loc) -> Inst {
    let word = |at: usize| [Word::Reg(Reg { id: copy.value, bank, dies: false, at: at as u8 })];
    func.create(Op::Move, &[&word(copy.to)], &[&word(copy.from)], loc)
}

/// The instruction that carries out `copy`, and takes `displaced` from its destination to its source.
pub fn create_swap(func: &mut Function, bank: Bank, copy: Move, displaced: VReg, loc: Loc) -> Inst {
    let word = |id, at: usize| [Word::Reg(Reg { id, bank, dies: false, at: at as u8 })];
    let before: [&[Word]; 2] = [&word(displaced, copy.to), &word(copy.value, copy.from)];
    let after: [&[Word]; 2] = [&word(displaced, copy.from), &word(copy.value, copy.to)];
    func.create(Op::Swap, &after, &before, loc)
}
