//! Gives each descriptor that a loop uses scalar registers of its own.
//!
//! Descriptors often differ only in their base, and value numbering has made their other words one value each. A
//! register can have only one neighbour, so the allocator would move such a word from tuple to tuple on every trip.
//! One copy next to its definition does instead.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelift_ir::Loc;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::collections::Lookup;
use wavelift_mir::{Bank, Function, Inst, Op, Reg, VReg, Word};

/// The most copies in a kernel. Each takes a scalar register for the whole of a loop.
const MAX_COPIES: usize = 16;
/// The words of the smallest descriptor, that of a buffer.
const MIN_WORDS: usize = 4;

type Descriptor = SmallVec<[Word; MIN_WORDS]>;

/// Needs each register to be defined once, and block `n` to be position `n` of `cfg`.
pub fn separate(func: &mut Function, cfg: &Cfg) {
    let mut is_taken = SecondaryMap::<VReg, bool>::new();
    let mut separated = Lookup::<Descriptor, Descriptor>::default();
    // Each copy, after the value that it is made from.
    let mut copies = Vec::new();
    for (block, _) in func.blocks.keys().zip(&cfg.order).filter(|&(_, &block)| cfg.depth(block) > 0) {
        let places: Vec<_> =
            func.blocks[block].insts.iter().filter_map(|inst| descriptor_in(func, inst)).collect();
        for place in places {
            let old = Descriptor::from_slice(&func.words[place]);
            separated.get_or_insert_with(old.clone(), || {
                let own = |word: Word| {
                    let Some(reg) = word.reg() else { return word };
                    if !std::mem::replace(&mut is_taken[reg.id], true) || copies.len() == MAX_COPIES {
                        return word;
                    }
                    let copy = func.new_reg(Bank::Scalar);
                    copies.push((reg.id, func.create_copy(copy, word, Loc::NONE)));
                    Word::Reg(copy)
                };
                old.into_iter().map(own).collect()
            });
        }
    }
    if !copies.is_empty() {
        rewrite(func, &separated, &copies);
    }
}

/// Where the first descriptor of `inst` is, in the function's pool.
fn descriptor_in(func: &Function, inst: &Inst) -> Option<std::ops::Range<usize>> {
    if !inst.has_tuple_source() {
        return None;
    }
    let is_scalar = |start: usize| func.words[start].in_bank(Bank::Scalar).is_some();
    inst.source_slots().find(|words| words.len() >= MIN_WORDS && is_scalar(words.start))
}

/// Adds the copies, and makes every access use the separated descriptors.
fn rewrite(func: &mut Function, separated: &Lookup<Descriptor, Descriptor>, copies: &[(VReg, Inst)]) {
    let copies_of =
        |reg: Reg| copies.iter().filter(move |&&(source, _)| source == reg.id).map(|&(_, copy)| copy);
    for block in func.blocks.keys() {
        let insts = std::mem::take(&mut func.blocks[block].insts);
        let (inputs, others) = insts.split_at(insts.iter().take_while(|inst| inst.op == Op::Input).count());
        let mut output = inputs.to_vec();
        let input_regs = inputs.iter().flat_map(|inst| func.regs(inst.defs()));
        output
            .extend(func.blocks[block].phis.iter().map(|phi| phi.def).chain(input_regs).flat_map(copies_of));
        for inst in others {
            if let Some(place) = descriptor_in(func, inst)
                && let Some(own) = separated.get(&Descriptor::from_slice(&func.words[place.clone()]))
            {
                func.words[place].copy_from_slice(own);
            }
            output.push(*inst);
            output.extend(func.regs_in(Bank::Scalar, inst.defs()).flat_map(copies_of));
        }
        func.blocks[block].insts = output;
    }
}
