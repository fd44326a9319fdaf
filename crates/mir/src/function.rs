//! A function as a control-flow graph of machine instructions over virtual registers.
//!
//! LLVM's counterpart is `MachineFunction`. Nothing here says how the function is called: what a kernel
//! agrees on with the runtime is its [`Interface`](crate::program::Interface).

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;
use wavelift_ir::cfg::{EdgeIndices, Graph};
use wavelift_ir::{Block, Loc};
use wavelift_isa::Opcode;

use crate::{Bank, Inst, Op, Pressure, Reg, Signature, SignatureId, VReg, Word};

/// An SSA phi for one word: its result is the input of the edge by which its block was entered.
#[derive(Clone, Debug)]
pub struct Phi {
    /// The result.
    pub def: Reg,
    /// For each predecessor, a register of the same bank or [`Word::Undef`].
    pub inputs: SmallVec<[Word; 2]>,
}

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Its phis.
    pub phis: Vec<Phi>,
    /// Its instructions. The last is a branch or ends the program.
    pub insts: Vec<Inst>,
    /// A conditional branch goes to the first, and otherwise to the second.
    pub succs: SmallVec<[Block; 2]>,
    /// The blocks that lead here.
    pub preds: SmallVec<[Block; 4]>,
}

impl BlockData {
    /// Adds `insts` just before the last instruction.
    pub fn insert_before_exit(&mut self, insts: impl IntoIterator<Item = Inst>) {
        let exit = self.insts.pop();
        self.insts.extend(insts.into_iter().chain(exit));
    }

    /// Adds `insts` at the start, behind any inputs.
    pub fn insert_after_inputs(&mut self, insts: impl IntoIterator<Item = Inst>) {
        let start = self.insts.iter().take_while(|inst| inst.op == Op::Input).count();
        self.insts.splice(start..start, insts);
    }

    /// Adds each instruction before the one at its index, and empties `insertions`. They must be sorted by index.
    pub fn insert_all(&mut self, insertions: &mut Vec<(usize, Inst)>) {
        if insertions.is_empty() {
            return;
        }
        // Later passes add a few more.
        let mut merged = Vec::with_capacity(self.insts.len() + insertions.len() + 4);
        let mut pending = &insertions[..];
        for (index, inst) in self.insts.iter().enumerate() {
            while let [(before, new), rest @ ..] = pending
                && *before == index
            {
                merged.push(*new);
                pending = rest;
            }
            merged.push(*inst);
        }
        self.insts = merged;
        insertions.clear();
    }

    /// Whether it names no register of `bank`.
    #[inline]
    pub fn ignores(&self, bank: Bank) -> bool {
        !self.insts.iter().any(|inst| inst.banks().has(bank))
            && self.phis.iter().all(|phi| phi.def.bank != bank)
    }

    /// Where `pred` stands among the predecessors, and so among each phi's inputs. This is a search; to
    /// visit every edge, use [`EdgeIndices`].
    pub fn pred_index(&self, pred: Block) -> usize {
        self.preds.iter().position(|&other| other == pred).expect("the edge exists")
    }
}

/// A function's stack frame, and how many spills it has. LLVM's counterpart is `MachineFrameInfo`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Bytes of scratch memory for each lane.
    pub bytes: u32,
    /// How many SGPRs were spilled.
    pub sgpr_spills: u32,
    /// How many VGPRs were spilled.
    pub vgpr_spills: u32,
}

/// A function's code.
///
/// Selection defines each register once. Lane masks and reloaded values are later defined in several
/// places; the allocator only asks that every path to a use passes a definition.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Its blocks.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The operands of all its instructions.
    pub words: Vec<Word>,
    /// The register file of each virtual register.
    pub banks: PrimaryMap<VReg, Bank>,
    /// For each bank, whether it has been allocated.
    pub allocated: [bool; Bank::ALL.len()],
    /// The signatures of its opaque instructions. Most functions have none.
    pub signatures: PrimaryMap<SignatureId, Signature>,
    /// Its stack frame, which spilling enlarges.
    pub frame: Frame,
}

impl Function {
    /// A new virtual register.
    #[inline]
    pub fn new_reg(&mut self, bank: Bank) -> Reg {
        Reg { id: self.banks.push(bank), bank, dies: false, at: 0 }
    }

    /// The words of the results of `inst`, and those of its sources.
    #[inline]
    pub fn operands(&self, inst: &Inst) -> (&[Word], &[Word]) {
        self.words[inst.words()].split_at(inst.defs().len())
    }

    /// The virtual registers among these words of the pool.
    #[inline]
    pub fn regs(&self, words: Range<usize>) -> impl DoubleEndedIterator<Item = Reg> {
        self.words[words].iter().filter_map(|word| word.reg())
    }

    /// The virtual registers of one bank among these words of the pool.
    #[inline]
    pub fn regs_in(&self, bank: Bank, words: Range<usize>) -> impl DoubleEndedIterator<Item = Reg> {
        self.words[words].iter().filter_map(move |word| word.in_bank(bank))
    }

    /// For each bank, one more than the highest register that an instruction names, VCC aside.
    pub fn registers_used(&self) -> Pressure {
        let mut used = Pressure::default();
        let insts = self.blocks.values().flat_map(|data| &data.insts);
        for inst in insts {
            for reg in self.regs(inst.words()) {
                if reg.bank != Bank::Scalar || reg.at < Reg::VCC {
                    used[reg.bank] = used[reg.bank].max(u32::from(reg.at) + 1);
                }
            }
        }
        used
    }

    /// Gives `from` one more successor.
    pub fn add_edge(&mut self, from: Block, to: Block) {
        self.blocks[from].succs.push(to);
        self.blocks[to].preds.push(from);
    }

    /// Puts a new block on every critical edge: one whose copies could stand at neither of its ends.
    pub fn split_critical_edges(&mut self) {
        let edges = EdgeIndices::new(self);
        for from in self.blocks.keys() {
            for index in 0..self.blocks[from].succs.len() {
                let to = self.blocks[from].succs[index];
                let needs_copies = self.blocks[to].preds.len() > 1 || !self.blocks[to].phis.is_empty();
                if self.blocks[from].succs.len() > 1 && needs_copies {
                    let jump = self.create(Op::Machine(Opcode::SBranch), &[], &[], Loc::NONE);
                    let succs = SmallVec::from_slice(&[to]);
                    let preds = SmallVec::from_slice(&[from]);
                    let edge =
                        self.blocks.push(BlockData { phis: Vec::new(), insts: vec![jump], succs, preds });
                    self.blocks[from].succs[index] = edge;
                    self.blocks[to].preds[edges.of(from, to)] = edge;
                }
            }
        }
    }
}

impl Graph for Function {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn succs(&self, block: Block) -> &[Block] {
        &self.blocks[block].succs
    }

    fn preds(&self, block: Block) -> &[Block] {
        &self.blocks[block].preds
    }
}
