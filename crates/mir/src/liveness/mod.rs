//! Which registers are live where, and how many at once.
//!
//! Each register is traced backwards from its uses to its definitions (Brandner and others,
//! *Computing Liveness Sets for SSA-Form Programs*). Only one that leaves its block gets a bit, and a
//! block stores only the words of bits that concern it. So the cost is that of the answer, in words.

mod deaths;
mod solve;

use cranelift_entity::EntityRef;
pub(crate) use solve::Mentions;
use wavelift_ir::Block;
use wavelift_ir::cfg::Cfg;

use crate::{Bank, Function, Pressure, VReg};

/// The registers in a word.
const WIDTH: usize = u64::BITS as usize;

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
        let empty = || Mentions::new(func.banks.len()).solve(func, |reg| func.banks[reg], only);
        let liveness = if func.blocks.len() == 1 { empty() } else { Liveness::new(func, only) };
        Self { cfg: Cfg::new(func), liveness }
    }
}

/// One word of the sets at both ends of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Chunk {
    block: Block,
    word: u32,
    /// What is live in, and what is live out.
    masks: [u64; 2],
}

/// The registers that are live at the ends of each block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Liveness {
    /// The register of each bit, sorted by bank and then by number.
    regs: Vec<VReg>,
    /// The bit of each register.
    bits: Vec<u32>,
    /// The bank of each word.
    banks: Vec<Bank>,
    /// Where the chunks of each block start. They are sorted by word.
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
                    input.reg().into_iter().for_each(|input| mentions.read_at_exit(input.id, pred));
                }
            }
            for inst in data.insts.iter().filter(|inst| inst.banks().meets(wanted)) {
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
    pub fn first_sightings<'a, T: Copy>(
        &self,
        bank: Bank,
        sets: impl Iterator<Item = (T, LiveSet<'a>)>,
        mut report: impl FnMut(VReg, T),
    ) {
        let mut seen = vec![0; self.banks.len()];
        for (label, set) in sets {
            for (word, mask) in set.only(bank).words() {
                self.members(word, mask & !seen[word]).for_each(|reg| report(reg, label));
                seen[word] |= mask;
            }
        }
    }

    fn chunks_of(&self, block: Block) -> &[Chunk] {
        &self.chunks[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    fn members(&self, word: usize, mut mask: u64) -> impl Iterator<Item = VReg> {
        std::iter::from_fn(move || {
            let reg = (mask != 0).then(|| self.regs[word * WIDTH + mask.trailing_zeros() as usize]);
            mask &= mask.wrapping_sub(1);
            reg
        })
    }
}

/// The registers that are live at one end of a block.
#[derive(Clone, Copy)]
pub struct LiveSet<'a> {
    liveness: &'a Liveness,
    chunks: &'a [Chunk],
    end: usize,
}

impl<'a> LiveSet<'a> {
    /// Its registers, sorted by bank and then by number.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = VReg> + 'a {
        self.words().flat_map(move |(word, mask)| self.liveness.members(word, mask))
    }

    /// Its part in one bank.
    #[inline]
    pub fn only(self, bank: Bank) -> Self {
        let rank = |chunk: &Chunk| self.liveness.banks[chunk.word as usize] as u8;
        let rest = &self.chunks[self.chunks.partition_point(|chunk| rank(chunk) < bank as u8)..];
        Self { chunks: &rest[..rest.partition_point(|chunk| rank(chunk) == bank as u8)], ..self }
    }

    /// Whether it holds `reg`.
    #[inline]
    pub fn contains(self, reg: VReg) -> bool {
        let bit = self.liveness.bits[reg.index()];
        let word = bit / WIDTH as u32;
        let chunk = match self.chunks {
            _ if bit == LOCAL => None,
            // A few are quicker to go through than to halve.
            chunks if chunks.len() <= 4 => chunks.iter().find(|chunk| chunk.word == word),
            chunks => chunks.binary_search_by_key(&word, |chunk| chunk.word).ok().map(|place| &chunks[place]),
        };
        chunk.is_some_and(|chunk| chunk.masks[self.end & 1] >> (bit % WIDTH as u32) & 1 != 0)
    }

    /// How many registers it holds.
    #[inline]
    pub fn pressure(self) -> Pressure {
        let mut pressure = Pressure::default();
        self.words().for_each(|(word, mask)| pressure[self.liveness.banks[word]] += mask.count_ones());
        pressure
    }

    fn words(self) -> impl Iterator<Item = (usize, u64)> + 'a {
        self.chunks.iter().map(move |chunk| (chunk.word as usize, chunk.masks[self.end & 1]))
    }
}
