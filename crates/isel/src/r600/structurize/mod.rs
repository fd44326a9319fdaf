//! The structurizer: nests a reducible graph into the only control flow that R600 has, which is `if`, `else`,
//! `loop` and `break`. LLVM's counterpart is `R600MachineCFGStructurizer`.
//!
//! The nesting follows the dominator tree, as in Ramsey's *Beyond Relooper*. A block that only a branch
//! leads to is an arm of it. Any other *follows* its dominator, or the loop that it leaves. R600 cannot
//! jump forward out of an `if`, so a lane that takes an edge is merely *pending* until its target comes
//! up. If all pending lanes are bound for that block, it just runs. If not, it gets a *guard*, which
//! compares a register in which each lane has written its destination. No code is copied.

mod tidy;

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::cfg::{Cfg, EdgeIndices, Loop};
use wavelift_ir::{Block, Error};
use wavelift_isa::r600::{AluOp, limits};
use wavelift_mir::VReg;
use wavelift_mir::r600::{BlockData, Effect, Function, Inst, Location, Op, Step};

/// Far more levels than the stack holds. Tidying takes time for each, so they are refused before that.
const MAX_DEPTH: usize = 2048;

/// Gives `func` its layout. `cfg` is its shape before any edge was split.
pub fn structurize(func: &mut Function, cfg: &Cfg, first_new_block: usize) -> Result<(), Error> {
    let mut structurizer = Structurizer {
        indices: EdgeIndices::new(func),
        func,
        cfg,
        first_new_block,
        followers: SecondaryMap::new(),
        after_loop: SecondaryMap::new(),
        is_arm: SecondaryMap::new(),
        tasks: vec![Task::Enter(Block::ENTRY)],
        edges: Vec::new(),
        pending: Vec::new(),
        scopes: Vec::new(),
        loops: Vec::new(),
        numbers: SecondaryMap::new(),
        numbered: 0,
    };
    structurizer.find_places();
    while let Some(task) = structurizer.tasks.pop() {
        structurizer.perform(task);
        if structurizer.scopes.len() > MAX_DEPTH {
            let most = limits::STACK_ENTRIES;
            let message = format!(
                "this kernel's branches nest over {MAX_DEPTH} deep; the limit is {most} stack entries"
            );
            return Err(Error::new(structurizer.func.loc, message));
        }
    }
    structurizer.write_destinations();
    tidy::tidy(func);
    Ok(())
}

/// Work that is left. A stack of these stands in for recursion, which deep graphs would exhaust.
enum Task {
    /// Lay out this block, for all active lanes, and what it dominates.
    Enter(Block),
    /// The same for the pending lanes that are bound for it.
    Follow(Block),
    Else,
    EndIf,
    EndLoop,
}

/// An edge that lanes take while the wave goes elsewhere.
struct Edge {
    from: Block,
    /// None for the end of the kernel.
    to: Option<Block>,
    /// Whether its lanes meet a guard on the way.
    is_guarded: bool,
}

struct Structurizer<'a> {
    func: &'a mut Function,
    cfg: &'a Cfg,
    indices: EdgeIndices,
    first_new_block: usize,
    followers: SecondaryMap<Block, Vec<Block>>,
    after_loop: SecondaryMap<Loop, Vec<Block>>,
    is_arm: SecondaryMap<Block, bool>,
    tasks: Vec<Task>,
    edges: Vec<Edge>,
    /// The pending edges. Those of the active lanes come last, from the innermost of `scopes` on.
    pending: Vec<usize>,
    scopes: Vec<usize>,
    /// The open loops, and the edges that have broken out of each.
    loops: Vec<(Loop, Vec<usize>)>,
    /// What the destination register holds for each block that has a guard.
    numbers: SecondaryMap<Block, Option<u32>>,
    numbered: u32,
}

/// What the destination register holds for any block without a guard.
const ELSEWHERE: u32 = u32::MAX;

impl Structurizer<'_> {
    /// Decides for each block whether it is an arm, or what it follows.
    fn find_places(&mut self) {
        let cfg = self.cfg;
        for &block in &cfg.order[1..] {
            let dominator = cfg.idom(block);
            let left = cfg.loops_left(dominator, block).last();
            let is_inner_edge = |pred: Block| {
                let source = if self.is_new(pred) { self.func.blocks[pred].preds[0] } else { pred };
                cfg.dominates(block, source)
            };
            let entries = self.func.blocks[block].preds.iter().filter(|&&pred| !is_inner_edge(pred)).count();
            let is_sole_target = entries == 1 && self.func.blocks[dominator].succs.contains(&block);
            self.is_arm[block] = is_sole_target
                && self.func.blocks[dominator].succs.len() > 1
                && (left.is_none() || self.is_short_exit(block));
            if self.is_arm[block] {
                continue;
            }
            match left {
                Some(id) => self.after_loop[id].push(block),
                None => self.followers[dominator].push(block),
            }
        }
    }

    fn is_new(&self, block: Block) -> bool {
        block.index() >= self.first_new_block
    }

    /// Whether `block`, just outside a loop, only prepares for a join. It can then run before the `break`,
    /// which spares a guard.
    fn is_short_exit(&self, block: Block) -> bool {
        let data = &self.func.blocks[block];
        matches!(data.succs[..], [join] if self.cfg.idom(join) != block && join != block)
            && self.cfg.loop_headed_by(block).is_none()
            && data.insts.iter().all(|inst| inst.effect != Effect::Barrier)
    }

    fn perform(&mut self, task: Task) {
        match task {
            Task::Enter(block) => self.enter(block),
            Task::Follow(block) => self.follow(block),
            Task::Else => {
                self.scopes.pop();
                self.open(Step::Else);
            }
            Task::EndIf => {
                self.scopes.pop();
                self.func.layout.push(Step::EndIf);
            }
            Task::EndLoop => self.end_loop(),
        }
    }

    fn open(&mut self, step: Step) {
        self.func.layout.push(step);
        self.scopes.push(self.pending.len());
    }

    fn enter(&mut self, block: Block) {
        if !self.is_new(block)
            && let Some(id) = self.cfg.loop_headed_by(block)
        {
            self.tasks.extend(self.after_loop[id].iter().rev().map(|&after| Task::Follow(after)));
            self.tasks.push(Task::EndLoop);
            self.loops.push((id, Vec::new()));
            self.open(Step::Loop);
        }
        self.func.layout.push(Step::Block(block));
        self.tasks.extend(self.followers[block].iter().rev().map(|&follower| Task::Follow(follower)));
        match self.func.blocks[block].succs[..] {
            [yes, no] => self.branch(block, yes, no),
            _ => self.leave(block),
        }
    }

    fn branch(&mut self, block: Block, yes: Block, no: Block) {
        let mut first = self.arm(block, yes);
        let mut second = self.arm(block, no);
        if self.breaks_at_once(second) {
            std::mem::swap(&mut first, &mut second);
            tidy::invert_test(&mut self.func.blocks[block]);
        }
        // No lane comes back from a `break`, so the other arm needs no `else`.
        if self.breaks_at_once(first) {
            self.tasks.extend([Task::Enter(second), Task::EndIf, Task::Enter(first)]);
        } else {
            self.tasks.extend([Task::EndIf, Task::Enter(second), Task::Else, Task::Enter(first)]);
        }
        self.open(Step::If);
    }

    /// The first block of the arm from `block` to `succ`: that one itself, or a new one on the edge.
    fn arm(&mut self, block: Block, succ: Block) -> Block {
        // A loop's header may be an arm of the block before the loop, but never of its latch.
        if self.is_new(succ) || self.is_arm[succ] && self.cfg.idom(succ) == block {
            succ
        } else {
            self.func.split_edge(block, succ, &self.indices)
        }
    }

    fn is_outside_loop(&self, target: Block) -> bool {
        self.loops.last().is_some_and(|&(id, _)| !self.cfg.contains(id, target))
    }

    fn breaks_at_once(&self, arm: Block) -> bool {
        matches!(self.func.blocks[arm].succs[..], [target] if self.is_outside_loop(target))
    }

    /// Sends the lanes of `block`, which has one successor or none, on their way.
    fn leave(&mut self, from: Block) {
        let to = self.func.blocks[from].succs.first().copied();
        let is_break = to.is_some_and(|to| self.is_outside_loop(to));
        match self.loops.last_mut() {
            Some((_, broken)) if is_break => {
                broken.push(self.edges.len());
                self.func.layout.push(Step::Break);
            }
            _ => self.pending.push(self.edges.len()),
        }
        self.edges.push(Edge { from, to, is_guarded: false });
    }

    fn scope_start(&self) -> usize {
        self.scopes.last().copied().unwrap_or(0)
    }

    fn follow(&mut self, block: Block) {
        let data = &self.func.blocks[block];
        let start = self.scope_start();
        // The lanes of an empty block go straight on, unless they have a loop to enter or leave there.
        let onward = data.succs.first().copied();
        if data.insts.is_empty() && self.cfg.loop_headed_by(block).is_none() && !self.breaks_at_once(block) {
            for &edge in &self.pending[start..] {
                if self.edges[edge].to == Some(block) {
                    self.edges[edge].to = onward;
                }
            }
            return self
                .tasks
                .extend(self.followers[block].iter().rev().map(|&follower| Task::Follow(follower)));
        }
        if self.reconverge(block, AluOp::PredSeteInt) {
            self.open(Step::If);
            self.tasks.push(Task::EndIf);
        }
        self.tasks.push(Task::Enter(block));
    }

    /// Ends the wait of the lanes that are bound for `block`. If there are others, it writes a guard
    /// that compares with `test`, and says so.
    fn reconverge(&mut self, block: Block, test: AluOp) -> bool {
        let start = self.scope_start();
        let edges = &mut self.edges;
        let needs_guard = self.pending[start..].iter().any(|&edge| edges[edge].to != Some(block));
        let arrives = |&mut edge: &mut usize| {
            edges[edge].is_guarded |= needs_guard;
            edges[edge].to == Some(block)
        };
        self.pending.extract_if(start.., arrives).for_each(drop);
        if needs_guard {
            let number = *self.numbers[block].get_or_insert(self.numbered);
            self.numbered += 1;
            let guard = Inst::new(Op::Alu(test), &[self.destination().into(), number.into()], self.func.loc);
            let guard = self.func.blocks.push(BlockData { insts: vec![guard], ..BlockData::default() });
            self.func.layout.push(Step::Block(guard));
        }
        needs_guard
    }

    /// Lanes that broke out of an inner loop, and are bound for somewhere outside this one too, break again.
    fn end_loop(&mut self) {
        let (id, broken) = self.loops.pop().expect("a loop is open");
        if self.reconverge(self.cfg.loops[id].header, AluOp::PredSetneInt) {
            self.func.layout.extend([Step::If, Step::Break, Step::EndIf]);
        }
        self.func.layout.push(Step::EndLoop);
        self.scopes.pop();
        self.pending.extend(broken);
    }

    fn destination(&mut self) -> VReg {
        *self.func.destination.get_or_insert_with(|| self.func.regs.push(Location::default()))
    }

    fn write_destinations(&mut self) {
        for edge in std::mem::take(&mut self.edges).into_iter().filter(|edge| edge.is_guarded) {
            let number = edge.to.and_then(|to| self.numbers[to]).unwrap_or(ELSEWHERE);
            let write = Inst::copy(self.destination(), number.into(), self.func.loc);
            self.func.blocks[edge.from].append(write);
        }
    }
}
