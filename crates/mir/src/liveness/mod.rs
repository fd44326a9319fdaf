//! Liveness analysis: which registers hold a value that may still be read, at both ends of each block.
//!
//! Each register is traced backwards from its uses to its definitions, by the path exploration of Brandner and
//! others (*Computing Liveness Sets for SSA-Form Programs*). LLVM's counterpart is `LiveVariables`, and ACO's is
//! `live_var_analysis`.
//!
//! The sets are sparse bit sets. Only a register that leaves its block gets a bit, the bits are grouped in *chunks*
//! of 64, and a block stores only the chunks that concern it. So the cost follows the size of the answer.

mod deaths;
mod solve;

use cranelift_entity::EntityRef;
pub use deaths::DeathMarker;
pub(crate) use solve::Mentions;
use wavelift_ir::Block;
use wavelift_ir::cfg::Cfg;

use crate::reg_set::set_bits;
use crate::{Bank, Function, Pressure, VReg};

/// How many registers a chunk covers.
const CHUNK_BITS: usize = u64::BITS as usize;

/// The bit of a register that never leaves its block.
const LOCAL: u32 = u32::MAX;

/// What stays true of a function for as long as passes only reorder the inside of its blocks.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Its dominators, loops and order.
    pub cfg: Cfg,
    /// What is live between its blocks.
    pub liveness: Liveness,
}

impl Analysis {
    /// Analyses `func`: one bank of it, or all.
    pub fn new(func: &Function, only: Option<Bank>) -> Self {
        // Nothing enters or leaves a kernel of one block, so there is no need to look at it.
        let liveness = if func.blocks.len() == 1 {
            Liveness { starts: vec![0; 2], only, ..Liveness::default() }
        } else {
            Liveness::new(func, only)
        };
        Self { cfg: Cfg::new(func), liveness }
    }
}

/// One chunk of the sets at both ends of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Chunk {
    block: Block,
    number: u32,
    /// What is live in, and what is live out.
    masks: [u64; 2],
}

/// The registers that are live at the ends of each block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Liveness {
    /// The register of each bit, sorted by bank and then by number.
    regs: Vec<VReg>,
    /// The bit of each register. One that is made later counts as local.
    bits: Vec<u32>,
    /// The bank of each chunk, by its number.
    banks: Vec<Bank>,
    /// Where the chunks of each block start. They are sorted by number.
    starts: Vec<u32>,
    chunks: Vec<Chunk>,
    only: Option<Bank>,
}

impl Liveness {
    /// Analyses `func`: one bank of it, or all.
    pub fn new(func: &Function, only: Option<Bank>) -> Self {
        let wanted = Bank::set_of(only);
        let mut mentions = Mentions::new(func.banks.len());
        for (block, data) in func.blocks.iter() {
            for phi in data.phis.iter().filter(|phi| wanted.has(phi.def.bank)) {
                mentions.write(phi.def.id, block);
                for (input, &pred) in phi.inputs.iter().zip(&data.preds) {
                    if let Some(input) = input.reg() {
                        mentions.read_at_exit(input.id, pred);
                    }
                }
            }
            for inst in data.insts.iter().filter(|inst| inst.banks().intersects(wanted)) {
                let (defs, srcs) = func.operands(inst);
                for src in srcs.iter().filter_map(|word| word.among(wanted)) {
                    mentions.read(src.id, block);
                }
                for def in defs.iter().filter_map(|word| word.among(wanted)) {
                    mentions.write(def.id, block);
                }
            }
        }
        mentions.solve(func, |reg| func.banks[reg], only)
    }

    /// What is live before the phis of `block`, without their inputs.
    #[inline]
    pub fn live_in(&self, block: Block) -> LiveSet<'_> {
        LiveSet { liveness: self, chunks: self.chunks_of(block), end: 0 }
    }

    /// What is live after `block`, with the inputs that it gives to phis.
    #[inline]
    pub fn live_out(&self, block: Block) -> LiveSet<'_> {
        LiveSet { liveness: self, chunks: self.chunks_of(block), end: 1 }
    }

    /// Goes through `sets`, and reports each register of `bank` with the label of the first that holds it.
    pub fn first_occurrences<'a, T: Copy>(
        &self,
        bank: Bank,
        sets: impl Iterator<Item = (T, LiveSet<'a>)>,
        mut report: impl FnMut(VReg, T),
    ) {
        let mut seen = vec![0; self.banks.len()];
        for (label, set) in sets {
            for (number, mask) in set.only(bank).masks() {
                for reg in self.members(number, mask & !seen[number]) {
                    report(reg, label);
                }
                seen[number] |= mask;
            }
        }
    }

    fn bit_of(&self, reg: VReg) -> u32 {
        self.bits.get(reg.index()).copied().unwrap_or(LOCAL)
    }

    fn chunks_of(&self, block: Block) -> &[Chunk] {
        &self.chunks[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    /// The registers whose bits are set in `mask`, a part of the chunk with this number.
    fn members(&self, number: usize, mask: u64) -> impl Iterator<Item = VReg> {
        set_bits(mask).map(move |bit| self.regs[number * CHUNK_BITS + bit])
    }
}

/// The registers that are live at one end of a block.
#[derive(Clone, Copy)]
pub struct LiveSet<'a> {
    liveness: &'a Liveness,
    chunks: &'a [Chunk],
    /// Which of each chunk's masks it is: 0 for the entry, and 1 for the exit.
    end: usize,
}

impl<'a> LiveSet<'a> {
    /// Its registers, sorted by bank and then by number.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = VReg> + 'a {
        self.masks().flat_map(move |(number, mask)| self.liveness.members(number, mask))
    }

    /// Its part in one bank.
    #[inline]
    pub fn only(self, bank: Bank) -> Self {
        let rank = |chunk: &Chunk| self.liveness.banks[chunk.number as usize] as u8;
        let rest = &self.chunks[self.chunks.partition_point(|chunk| rank(chunk) < bank as u8)..];
        Self { chunks: &rest[..rest.partition_point(|chunk| rank(chunk) == bank as u8)], ..self }
    }

    /// Whether it holds `reg`.
    #[inline]
    pub fn contains(self, reg: VReg) -> bool {
        let bit = self.liveness.bit_of(reg);
        bit != LOCAL && self.contains_bit(bit)
    }

    fn contains_bit(self, bit: u32) -> bool {
        let number = bit / CHUNK_BITS as u32;
        // For a few, a linear search is quicker than a binary one.
        let chunk = if self.chunks.len() <= 4 {
            self.chunks.iter().find(|chunk| chunk.number == number)
        } else {
            self.chunks
                .binary_search_by_key(&number, |chunk| chunk.number)
                .ok()
                .map(|index| &self.chunks[index])
        };
        chunk.is_some_and(|chunk| chunk.masks[self.end & 1] >> (bit % CHUNK_BITS as u32) & 1 != 0)
    }

    /// Reports each of its registers that `other` lacks.
    pub fn for_each_not_in(self, other: Self, mut report: impl FnMut(VReg)) {
        let mut others = other.masks().peekable();
        for (number, mask) in self.masks() {
            while others.next_if(|&(other, _)| other < number).is_some() {}
            let shared = others.next_if(|&(other, _)| other == number).map_or(0, |(_, mask)| mask);
            self.liveness.members(number, mask & !shared).for_each(&mut report);
        }
    }

    /// How many registers it holds.
    #[inline]
    pub fn pressure(self) -> Pressure {
        let mut pressure = Pressure::default();
        for (number, mask) in self.masks().filter(|&(_, mask)| mask != 0) {
            pressure[self.liveness.banks[number]] += mask.count_ones();
        }
        pressure
    }

    /// The number and the bits of each of its chunks.
    fn masks(self) -> impl Iterator<Item = (usize, u64)> + 'a {
        self.chunks.iter().map(move |chunk| (chunk.number as usize, chunk.masks[self.end & 1]))
    }
}
