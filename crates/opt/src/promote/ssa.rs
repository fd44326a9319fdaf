//! SSA construction for the partitions of slots, LLVM's `mem2reg`, after Cytron and others, *Efficiently Computing
//! Static Single Assignment Form and the Control Dependence Graph*.
//!
//! Phis are placed on the iterated dominance frontier of each partition's stores. A walk down the dominator tree
//! then renames: it replaces each load by the value that reaches it.
//!
//! Only a partition that some block reads before it writes gets phis, which gives *semi-pruned* SSA. At the end,
//! only the phis that a load depends on are put into their blocks.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Inst, Op, Value};

use super::partitions::{Partitions, assemble, scatter};
use super::slots::Slots;
use crate::rewrite::{Outcome, Rewriter, Term, Terms};

/// Frontiers grow with the square of the depth of a nest of loops. Past this many entries, slots stay.
const FRONTIER_LIMIT: usize = 4 << 20;

type BlockLists = SecondaryMap<Block, SmallVec<[Block; 4]>>;
/// For each block, its new phis and the partition that each is for.
type Phis = SecondaryMap<Block, Vec<(usize, Value)>>;

/// Replaces every access to a promotable slot.
pub(super) fn construct(
    func: &mut Function,
    cfg: &Cfg,
    frontiers: &BlockLists,
    slots: &Slots,
    partitions: &Partitions,
) {
    let phis = place_phis(func, frontiers, slots, partitions);
    let contents = partitions.all.iter().map(|partition| func.undef(partition.ty)).collect();
    let mut renamer = Renamer { slots, partitions, contents, overwritten: Vec::new(), loaded: Vec::new() };
    renamer.walk(func, cfg, &phis);
    insert_needed_phis(func, &phis, renamer.loaded);
}

/// The dominance frontier of each block, unless they are too large together. The method is from Cooper, Harvey
/// and Kennedy, *A Simple, Fast Dominance Algorithm*.
pub(super) fn dominance_frontiers(func: &Function, cfg: &Cfg) -> Option<BlockLists> {
    let mut frontiers = BlockLists::new();
    let mut room = FRONTIER_LIMIT;
    for &join in cfg.order.iter().filter(|&&block| func.blocks[block].preds.len() > 1) {
        for mut block in func.blocks[join].preds.iter().copied() {
            while block != cfg.idom(join) && frontiers[block].last() != Some(&join) {
                room = room.checked_sub(1)?;
                frontiers[block].push(join);
                block = cfg.idom(block);
            }
        }
    }
    Some(frontiers)
}

/// Creates the phis, with undefined operands and as yet in no block.
fn place_phis(func: &mut Function, frontiers: &BlockLists, slots: &Slots, partitions: &Partitions) -> Phis {
    let mut writers = vec![SmallVec::<[Block; 4]>::new(); partitions.all.len()];
    let mut crosses_blocks = vec![false; partitions.all.len()];
    for access in &slots.accesses {
        for partition in partitions.covered(access.first_byte, access.ty) {
            // After a store in the same block, an access tells nothing new.
            if writers[partition].last() == Some(&access.block) {
                continue;
            }
            if access.is_store {
                writers[partition].push(access.block);
            } else {
                crosses_blocks[partition] = true;
            }
        }
    }

    let mut phis = Phis::new();
    let mut operands = Vec::new();
    for (partition, mut work) in writers.into_iter().enumerate() {
        if !crosses_blocks[partition] {
            continue;
        }
        let ty = partitions.all[partition].ty;
        let undefined = func.undef(ty);
        while let Some(block) = work.pop() {
            for &join in &frontiers[block] {
                if phis[join].last().is_none_or(|&(last, _)| last != partition) {
                    operands.clear();
                    operands.resize(func.blocks[join].preds.len(), undefined);
                    let loc = func[func.blocks[join].insts[0]].loc;
                    phis[join].push((partition, func.create(Inst::new(Op::Phi, ty).at(loc), &operands)));
                    work.push(join);
                }
            }
        }
    }
    phis
}

/// The renaming walk down the dominator tree.
struct Renamer<'a> {
    slots: &'a Slots,
    partitions: &'a Partitions,
    /// The reaching definition of each partition.
    contents: Vec<Value>,
    /// What the blocks on the path from the entry overwrote, to be put back on the way up.
    overwritten: Vec<(usize, Value)>,
    /// Every value that a load found.
    loaded: Vec<Value>,
}

impl Renamer<'_> {
    fn walk(&mut self, func: &mut Function, cfg: &Cfg, phis: &Phis) {
        let mut children = BlockLists::new();
        for &block in cfg.order[1..].iter().rev() {
            children[cfg.idom(block)].push(block);
        }
        let mut rewriter = Rewriter::new(func);
        let slots = self.slots;
        let touches_slot = |func: &Function, value: Value| {
            let is_access = matches!(func[value].op, Op::Load | Op::Store);
            slots.byte_at(if is_access { func.arg(value, 0) } else { value }).is_some()
        };
        // Each block to visit, and the length that `overwritten` had at the end of its immediate dominator.
        let mut work = vec![(Block::ENTRY, 0)];
        while let Some((block, inherited)) = work.pop() {
            for (partition, value) in self.overwritten.drain(inherited..).rev() {
                self.contents[partition] = value;
            }
            for &(partition, phi) in &phis[block] {
                self.write(partition, phi);
            }
            rewriter.block(block, touches_slot, |term| self.rename(term));
            self.feed_successors(&mut rewriter.emitter().func_mut(), block, phis);
            work.extend(children[block].iter().map(|&child| (child, self.overwritten.len())));
        }
    }

    fn write(&mut self, partition: usize, value: Value) {
        self.overwritten.push((partition, self.contents[partition]));
        self.contents[partition] = value;
    }

    /// Replaces an access to a slot that is promoted, or drops a pointer into one.
    fn rename(&mut self, term: Term) -> Outcome {
        let op = term.op();
        if !matches!(op, Op::Load | Op::Store) {
            return Outcome::Drop;
        }
        let Some(first_byte) = self.slots.byte_at(term.arg(0).value) else { return Outcome::Keep };
        if op == Op::Load {
            let contents = &self.contents[self.partitions.covered(first_byte, term.ty)];
            self.loaded.extend_from_slice(contents);
            let parts: Terms = contents.iter().map(|&value| term.emitter.term(value)).collect();
            return assemble(&parts, term.ty).into();
        }
        let stored = term.arg(1);
        let covered = self.partitions.covered(first_byte, stored.ty);
        for (partition, part) in covered.clone().zip(scatter(stored, &self.partitions.all[covered])) {
            self.write(partition, part.value);
        }
        Outcome::Drop
    }

    /// Gives the phis of each successor their operands from `block`.
    fn feed_successors(&self, func: &mut Function, block: Block, phis: &Phis) {
        for index in 0..func.blocks[block].succs.len() {
            let succ = func.blocks[block].succs[index];
            if !phis[succ].is_empty()
                && let Some(edge) = func.blocks[succ].preds.iter().position(|&pred| pred == block)
            {
                for &(partition, phi) in &phis[succ] {
                    func.args_mut(phi)[edge] = self.contents[partition];
                }
            }
        }
    }
}

/// Puts into their blocks the phis that the values `needed` depend on. The others are dropped.
fn insert_needed_phis(func: &mut Function, phis: &Phis, mut needed: Vec<Value>) {
    let mut unneeded = SecondaryMap::<Value, bool>::new();
    for &(_, phi) in phis.values().flatten() {
        unneeded[phi] = true;
    }
    while let Some(value) = needed.pop() {
        if unneeded.get(value) == Some(&true) {
            unneeded[value] = false;
            needed.extend_from_slice(func.args(value));
        }
    }
    for (block, phis) in phis.iter().filter(|(_, phis)| !phis.is_empty()) {
        let needed = phis.iter().map(|&(_, phi)| phi).filter(|&phi| !unneeded[phi]);
        func.blocks[block].insts.splice(0..0, needed);
    }
}
