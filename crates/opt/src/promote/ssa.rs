//! Builds SSA form for the pieces of slots, after Cytron and others, *Efficiently Computing Static
//! Single Assignment Form and the Control Dependence Graph*.
//!
//! Only a piece that some block reads before it writes gets phis, and only the phis that a load
//! depends on are ever listed in a block.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Inst, Op, Value};

use super::pieces::{Pieces, assemble, scatter};
use super::slots::Slots;
use crate::rewrite::{Outcome, Rewriter, Term, Terms};

/// Frontiers grow with the square of the depth of a nest of loops. Past this many entries, slots stay.
const FRONTIER_LIMIT: usize = 4 << 20;

type BlockLists = SecondaryMap<Block, SmallVec<[Block; 4]>>;
/// For each block, its new phis and the piece that each is for.
type Phis = SecondaryMap<Block, Vec<(usize, Value)>>;

pub(super) fn construct(
    func: &mut Function,
    cfg: &Cfg,
    frontiers: &BlockLists,
    slots: &Slots,
    pieces: &Pieces,
) {
    let phis = place_phis(func, frontiers, slots, pieces);
    let contents = pieces.pieces.iter().map(|piece| func.undef(piece.ty)).collect();
    let mut renamer = Renamer { slots, pieces, contents, overwritten: Vec::new(), loaded: Vec::new() };
    renamer.walk(func, cfg, &phis);
    list_needed_phis(func, &phis, renamer.loaded);
}

/// The dominance frontier of each block, unless they are too large together.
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

fn place_phis(func: &mut Function, frontiers: &BlockLists, slots: &Slots, pieces: &Pieces) -> Phis {
    let mut writers = vec![SmallVec::<[Block; 4]>::new(); pieces.pieces.len()];
    let mut crosses_blocks = vec![false; pieces.pieces.len()];
    for access in &slots.accesses {
        for piece in pieces.covered(access.first_byte, access.ty) {
            match (access.is_store, writers[piece].last() == Some(&access.block)) {
                (true, false) => writers[piece].push(access.block),
                (false, false) => crosses_blocks[piece] = true,
                (_, true) => {}
            }
        }
    }

    let mut phis = Phis::new();
    let mut operands = Vec::new();
    for (piece, mut work) in writers.into_iter().enumerate().filter(|&(piece, _)| crosses_blocks[piece]) {
        let ty = pieces.pieces[piece].ty;
        let undefined = func.undef(ty);
        while let Some(block) = work.pop() {
            for &join in &frontiers[block] {
                if phis[join].last().is_none_or(|&(last, _)| last != piece) {
                    operands.clear();
                    operands.resize(func.blocks[join].preds.len(), undefined);
                    let loc = func[func.blocks[join].insts[0]].loc;
                    phis[join].push((piece, func.create(Inst::new(Op::Phi, ty).at(loc), &operands)));
                    work.push(join);
                }
            }
        }
    }
    phis
}

/// Walks down the dominator tree, knowing what each piece holds.
struct Renamer<'a> {
    slots: &'a Slots,
    pieces: &'a Pieces,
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
        let mut work = vec![(Block::ENTRY, 0)];
        while let Some((block, inherited)) = work.pop() {
            for (piece, value) in self.overwritten.drain(inherited..).rev() {
                self.contents[piece] = value;
            }
            for &(piece, phi) in &phis[block] {
                self.write(piece, phi);
            }
            rewriter.block(block, |term| self.rename(term));
            self.feed_successors(&mut rewriter.emitter().func_mut(), block, phis);
            work.extend(children[block].iter().map(|&child| (child, self.overwritten.len())));
        }
    }

    fn write(&mut self, piece: usize, value: Value) {
        self.overwritten.push((piece, std::mem::replace(&mut self.contents[piece], value)));
    }

    fn rename(&mut self, term: Term) -> Outcome {
        let op = term.op();
        if !matches!(op, Op::Load | Op::Store) {
            return if self.slots.byte_at(term.value).is_some() { Outcome::Drop } else { Outcome::Keep };
        }
        let Some(first_byte) = self.slots.byte_at(term.arg(0).value) else { return Outcome::Keep };
        if op == Op::Load {
            let contents = &self.contents[self.pieces.covered(first_byte, term.ty)];
            self.loaded.extend_from_slice(contents);
            let parts: Terms = contents.iter().map(|&value| term.emitter.term(value)).collect();
            return assemble(&parts, term.ty).into();
        }
        let stored = term.arg(1);
        let covered = self.pieces.covered(first_byte, stored.ty);
        for (piece, part) in covered.clone().zip(scatter(stored, &self.pieces.pieces[covered])) {
            self.write(piece, part.value);
        }
        Outcome::Drop
    }

    fn feed_successors(&self, func: &mut Function, block: Block, phis: &Phis) {
        for index in 0..func.blocks[block].succs.len() {
            let succ = func.blocks[block].succs[index];
            if !phis[succ].is_empty()
                && let Some(edge) = func.blocks[succ].preds.iter().position(|&pred| pred == block)
            {
                for &(piece, phi) in &phis[succ] {
                    func.args_mut(phi)[edge] = self.contents[piece];
                }
            }
        }
    }
}

fn list_needed_phis(func: &mut Function, phis: &Phis, mut needed: Vec<Value>) {
    let mut unlisted = SecondaryMap::<Value, PackedOption<Block>>::new();
    for (block, phis) in phis.iter() {
        phis.iter().for_each(|&(_, phi)| unlisted[phi] = block.into());
    }
    while let Some(value) = needed.pop() {
        if unlisted.get(value).is_some() && unlisted[value].take().is_some() {
            needed.extend_from_slice(func.args(value));
        }
    }
    for (block, phis) in phis.iter().filter(|(_, phis)| !phis.is_empty()) {
        let needed = phis.iter().map(|&(_, phi)| phi).filter(|&phi| unlisted[phi].is_none());
        func.blocks[block].insts.splice(0..0, needed);
    }
}
