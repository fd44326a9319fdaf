//! Gives each descriptor that a loop uses scalar registers of its own.
//!
//! Descriptors often differ only in their base, and value numbering has made their other words one value each. A base
//! may also have been loaded together with other arguments. A register can have only one pair of neighbours, so the
//! allocator would move such a word from tuple to tuple on every trip. One copy before the loop does instead.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::collections::Lookup;
use wavelift_ir::{Block, Loc};
use wavelift_mir::{Bank, Function, Inst, VReg, Word};

/// The most copies for one loop nest. Each takes a scalar register for the whole of it.
const MAX_COPIES: usize = 24;
/// The words of the smallest descriptor, that of a buffer.
const MIN_WORDS: usize = 4;

type Descriptor = SmallVec<[Word; MIN_WORDS]>;

/// What is known about a scalar register.
#[derive(Clone, Default)]
struct Usage {
    /// The number of the block that defines it.
    block: usize,
    /// The first wide tuple that it is in, in the function's pool.
    tuple: Option<Range<usize>>,
    /// Whether it is in another too.
    is_shared: bool,
}

/// Needs each register to be defined once, and block `n` to be position `n` of `cfg`.
pub fn separate(func: &mut Function, cfg: &Cfg) {
    let mut usages = None;
    for (id, data) in cfg.loops.iter().filter(|(_, data)| cfg.depth(data.header) == 1) {
        let block_of = |block| Block::from_u32(cfg.position(block));
        let insts = cfg.blocks_of(id).iter().flat_map(|&block| &func.blocks[block_of(block)].insts);
        let places: Vec<_> = insts.flat_map(|inst| descriptors_of(func, inst)).collect();
        let preheader = block_of(cfg.idom(data.header));
        let mut separated = Lookup::<Descriptor, Descriptor>::default();
        let mut copies = Vec::new();
        for place in places {
            let usages = &*usages.get_or_insert_with(|| survey(func));
            let old = Descriptor::from_slice(&func.words[place.clone()]);
            let own = |&word: &Word| {
                let needs_copy = |usage: &Usage| usage.is_shared && usage.block <= preheader.index();
                if copies.len() == MAX_COPIES || !word.reg().is_some_and(|reg| needs_copy(&usages[reg.id])) {
                    return word;
                }
                let copy = func.new_reg(Bank::Scalar);
                copies.push(func.create_copy(copy, word, Loc::NONE));
                Word::Reg(copy)
            };
            let new = separated.get_or_insert_with(old.clone(), || old.iter().map(own).collect());
            func.words[place].copy_from_slice(new);
        }
        if !copies.is_empty() {
            func.blocks[preheader].insert_before_exit(copies);
        }
    }
}

fn is_wide_scalar(func: &Function, words: &Range<usize>) -> bool {
    words.len() >= MIN_WORDS && func.words[words.start].in_bank(Bank::Scalar).is_some()
}

/// Where the descriptors of `inst` are, in the function's pool.
fn descriptors_of(func: &Function, inst: &Inst) -> impl Iterator<Item = Range<usize>> {
    let slots = if inst.has_tuple_source() { Inst::SRC_SLOTS } else { 0 };
    (0..slots).map(|slot| inst.src(slot)).filter(|words| is_wide_scalar(func, words))
}

fn survey(func: &Function) -> SecondaryMap<VReg, Usage> {
    let mut usages = SecondaryMap::<VReg, Usage>::new();
    for (block, data) in func.blocks.iter() {
        let insts = data.insts.iter().filter(|inst| inst.banks().has(Bank::Scalar));
        let results = insts.clone().flat_map(|inst| func.regs_in(Bank::Scalar, inst.defs()));
        let phis = data.phis.iter().map(|phi| phi.def).filter(|def| def.bank == Bank::Scalar);
        for def in phis.chain(results) {
            usages[def.id].block = block.index();
        }
        let with_tuples = insts.filter(|inst| inst.has_tuple_source() || inst.defs().len() >= MIN_WORDS);
        for tuple in with_tuples.flat_map(Inst::slots).filter(|words| is_wide_scalar(func, words)) {
            for reg in func.regs(tuple.clone()) {
                let usage = &mut usages[reg.id];
                let first = usage.tuple.get_or_insert(tuple.clone()).clone();
                usage.is_shared |= func.words[first] != func.words[tuple.clone()];
            }
        }
    }
    usages
}
