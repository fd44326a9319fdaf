//! Control-flow linearization: turns divergent branches into operations on EXEC, and makes lanes reconverge.
//!
//! LLVM's counterpart is `SILowerControlFlow`, and ACO's is `insert_exec_mask`. Before this pass, edges are those
//! that a lane takes, which ACO calls the *logical* graph, and vector registers have been allocated along them.
//! After it, edges are those that the wave takes, the *linear* graph, for allocating scalar registers. No `Diverge`
//! is left, and blocks are in their final order. Which way the wave goes is in the [`WavePlan`].
//!
//! Each block at which lanes reconverge has a mask. An edge to that block adds its lanes to the mask, and
//! the block starts by making the mask its EXEC. The masks are ordinary virtual registers.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_ir::cfg::EdgeIndices;
use wavelift_ir::wave::{Arrival, Waiting, WavePlan, add_waiting};
use wavelift_ir::{Block, Loc};
use wavelift_isa::{Opcode, Target};
use wavelift_mir::{Bank, BlockData, Function, Inst, MaskOps, Op, Word};

type Mask = SmallVec<[Word; 2]>;

/// Needs the vector bank allocated. Block number `n` is the plan's position `n`; any later blocks
/// stand on split edges.
pub fn linearize(func: &mut Function, plan: &WavePlan, target: Target) {
    let edge_indices = EdgeIndices::new(func);
    let lane_blocks = std::mem::take(&mut func.blocks).into_iter().map(|(_, data)| data).collect();
    func.blocks.reserve(3 * plan.len());
    let mut writer = Writer {
        func,
        plan,
        lane_blocks,
        edge_indices,
        ops: MaskOps::new(target),
        exec: [Word::Fixed(target.exec())],
        masks: vec![Mask::new(); plan.len()],
        restorers: vec![SmallVec::new(); plan.len()],
        starts: Vec::with_capacity(plan.len()),
        jumps: Vec::new(),
        current: Block::ENTRY,
        loc: Loc::NONE,
    };
    writer.create_masks(target);
    for position in 0..plan.len() as u32 {
        writer.write_block(position);
    }
    writer.link();
    crate::stack_mark::write_out(func);
}

/// An edge of the lanes' graph.
struct LaneEdge {
    target: u32,
    /// Which of the target's predecessors it is.
    index: usize,
    /// The allocator's copies for its lanes.
    copies: Vec<Inst>,
}

/// An edge of the wave's graph, whose target may not have been written yet.
struct Jump {
    from: Block,
    target: u32,
    /// Which input it gives to the target's phis.
    input: usize,
}

struct Writer<'a> {
    func: &'a mut Function,
    plan: &'a WavePlan,
    lane_blocks: Vec<BlockData>,
    edge_indices: EdgeIndices,
    ops: MaskOps,
    exec: [Word; 1],
    /// For each position, its mask; empty if it needs none.
    masks: Vec<Mask>,
    /// For each position, the blocks that restore its EXEC.
    restorers: Vec<SmallVec<[u32; 2]>>,
    /// For each position, its first block in the new graph.
    starts: Vec<Block>,
    jumps: Vec<Jump>,
    current: Block,
    loc: Loc,
}

impl Writer<'_> {
    fn create_masks(&mut self, target: Target) {
        for (position, stop) in self.plan.iter().enumerate() {
            let insts = &self.lane_blocks[position].insts[..];
            let only_ends =
                position + 1 == self.plan.len() && matches!(insts, [end] if end.opcode().is_some());
            if stop.arrival == Arrival::Direct || only_ends {
                continue;
            }
            self.masks[position] =
                (0..target.mask_words()).map(|_| Word::Reg(self.func.new_reg(Bank::Scalar))).collect();
            if let Arrival::Restore(anchor) = stop.arrival {
                self.restorers[anchor as usize].push(position as u32);
            }
        }
    }

    fn write_block(&mut self, position: u32) {
        let stop = &self.plan[position as usize];
        let exec = self.exec;
        let data = &mut self.lane_blocks[position as usize];
        let mut insts = std::mem::take(&mut data.insts);
        let mut phis = std::mem::take(&mut data.phis);
        let exit = insts.pop().expect("a block ends in a branch");
        self.loc = exit.loc;
        self.current = self.func.blocks.push(BlockData::default());
        self.starts.push(self.current);
        phis.retain(|phi| phi.def.bank == Bank::Scalar);
        self.func.blocks[self.current].phis = phis;

        let mask = self.masks[position as usize].clone();
        if !mask.is_empty() {
            self.emit(self.ops.mov, &exec, &[&mask]);
        }
        if let Some(next) = stop.skip_to {
            self.skip_if_empty(next, &stop.waiting);
        }
        let body = &mut self.func.blocks[self.current].insts;
        if !body.is_empty() {
            insts.splice(0..0, body.drain(..));
        }
        *body = insts;

        let edges: SmallVec<[_; 2]> = (0..self.lane_blocks[position as usize].succs.len())
            .map(|index| self.take_edge(position, index))
            .collect();
        match exit.op {
            Op::Diverge { taken } => {
                let condition = Mask::from_slice(&self.func.words[exit.src(0)]);
                self.diverge(position, &condition, usize::from(taken), edges);
            }
            _ => self.uniform_branch(position, exit, edges),
        }
    }

    /// Successor number `index` of the block at `position`, looking through a block that only splits the edge.
    fn take_edge(&mut self, position: u32, index: usize) -> LaneEdge {
        let mut from = Block::from_u32(position);
        let mut to = self.lane_blocks[from.index()].succs[index];
        let mut copies = Vec::new();
        if to.index() >= self.plan.len() {
            copies = std::mem::take(&mut self.lane_blocks[to.index()].insts);
            copies.pop();
            from = to;
            to = self.lane_blocks[to.index()].succs[0];
        }
        LaneEdge { target: to.as_u32(), index: self.edge_indices.of(from, to), copies }
    }

    /// A jump, a return, or a branch on which the lanes agree.
    fn uniform_branch(&mut self, position: u32, exit: Inst, edges: SmallVec<[LaneEdge; 2]>) {
        self.save_exec(position, 0);
        let from = self.current;
        let forks = edges.len() > 1;
        if edges.len() != 1 {
            self.func.blocks[from].insts.push(exit);
        }
        for edge in edges {
            if forks {
                self.fork(from);
            }
            self.func.blocks[self.current].insts.extend(edge.copies);
            let stop = &self.plan[position as usize];
            let mut waiting = stop.waiting.clone();
            let next = if edge.target <= position { edge.target } else { stop.next(edge.target) };
            self.add_lanes(edge.target, None, &mut waiting);
            self.jump(next, edge.index, &waiting);
        }
    }

    /// A divergent branch. The lanes of the edge to the earlier block go on, and the others wait at their target.
    fn diverge(
        &mut self,
        position: u32,
        condition: &[Word],
        taken: usize,
        mut edges: SmallVec<[LaneEdge; 2]>,
    ) {
        let stop = &self.plan[position as usize];
        let exec = self.exec;
        let mut waiting = stop.waiting.clone();
        // The operation that selects an edge's lanes out of EXEC, with the near edge first.
        let mut selectors = [self.ops.and_not; 2];
        selectors[taken] = self.ops.and;
        if edges[0].target > edges[1].target {
            edges.swap(0, 1);
            selectors.swap(0, 1);
        }
        let Ok([near, far]) = edges.into_inner() else { unreachable!("a branch has two edges") };
        self.copy_for_lanes(selectors[1], condition, far.copies);

        let is_back_edge = near.target <= position;
        if !is_back_edge && self.plan[near.target as usize].arrival != Arrival::Direct {
            self.copy_for_lanes(selectors[0], condition, near.copies);
            self.save_exec(position, 0);
            self.add_lanes(near.target, Some((selectors[0], condition)), &mut waiting);
            self.add_lanes(far.target, Some((selectors[1], condition)), &mut waiting);
            return self.jump(stop.next(near.target), 0, &waiting);
        }

        self.add_lanes(far.target, Some((selectors[1], condition)), &mut waiting);
        match self.restorers[position as usize].first() {
            Some(&restorer) if selectors[0] == self.ops.and => {
                self.save_exec(position, 1);
                let saved = self.masks[restorer as usize].clone();
                self.emit(self.ops.and_saveexec, &saved, &[condition]);
            }
            _ => {
                self.save_exec(position, 0);
                self.emit(selectors[0], &exec, &[&exec, condition]);
            }
        }
        self.func.blocks[self.current].insts.extend(near.copies);
        let elsewhere = stop.next(far.target);
        if is_back_edge {
            let from = self.current;
            self.emit(Opcode::SCbranchExecnz, &[], &[]);
            for (target, input) in [(near.target, near.index), (elsewhere, 0)] {
                self.fork(from);
                self.jump(target, input, &waiting);
            }
        } else {
            self.skip_if_empty(elsewhere, &waiting);
            self.jump(near.target, near.index, &waiting);
        }
    }

    /// Keeps EXEC for the blocks that will restore it, apart from the first `done` of them.
    fn save_exec(&mut self, position: u32, done: usize) {
        for restorer in self.restorers[position as usize].clone().into_iter().skip(done) {
            let saved = self.masks[restorer as usize].clone();
            let exec = self.exec;
            self.emit(self.ops.mov, &saved, &[&exec]);
        }
    }

    /// Runs `copies` for the lanes of one edge. They are harmless if it has none, so no branch is needed.
    fn copy_for_lanes(&mut self, selector: Opcode, condition: &[Word], copies: Vec<Inst>) {
        if copies.is_empty() {
            return;
        }
        let saved = self.new_mask_like(condition);
        let exec = self.exec;
        self.emit(self.ops.mov, &saved, &[&exec]);
        self.emit(selector, &exec, &[&exec, condition]);
        self.func.blocks[self.current].insts.extend(copies);
        self.emit(self.ops.mov, &exec, &[&saved]);
    }

    /// Whether the edges into `position` collect their lanes in its mask.
    fn gathers(&self, position: u32) -> bool {
        self.plan[position as usize].arrival == Arrival::Reconverge
            && !self.masks[position as usize].is_empty()
    }

    /// Makes the running lanes, or those of them that a condition selects, wait at `target`.
    fn add_lanes(&mut self, target: u32, only: Option<(Opcode, &[Word])>, waiting: &mut Waiting) {
        if !self.gathers(target) {
            return;
        }
        let mask = self.masks[target as usize].clone();
        let exec = self.exec;
        match (only, waiting.contains(&target)) {
            (None, false) => self.emit(self.ops.mov, &mask, &[&exec]),
            (None, true) => self.emit(self.ops.or, &mask, &[&mask, &exec]),
            (Some((selector, condition)), false) => self.emit(selector, &mask, &[&exec, condition]),
            (Some((selector, condition)), true) => {
                let lanes = self.new_mask_like(condition);
                self.emit(selector, &lanes, &[&exec, condition]);
                self.emit(self.ops.or, &mask, &[&mask, &lanes]);
            }
        }
        add_waiting(waiting, target);
    }

    /// Ends the current block with a jump to `next` if no lane runs, and starts the block for if some do.
    fn skip_if_empty(&mut self, next: u32, waiting: &Waiting) {
        let from = self.current;
        self.emit(Opcode::SCbranchExecz, &[], &[]);
        self.fork(from);
        self.jump(next, 0, waiting);
        self.fork(from);
    }

    /// Starts a block as the next successor of `from`. Every edge of a branch gets one, so none is critical.
    fn fork(&mut self, from: Block) {
        // Most hold only a jump.
        self.current =
            self.func.blocks.push(BlockData { insts: Vec::with_capacity(1), ..Default::default() });
        self.func.add_edge(from, self.current);
    }

    /// Ends the current block. Masks that `target` expects, but that no lane has joined, start empty.
    fn jump(&mut self, target: u32, input: usize, waiting: &Waiting) {
        let expected = &self.plan[target as usize].waiting[..];
        let maybe_unset = if waiting.ends_with(expected) { &[] } else { expected };
        for position in maybe_unset.iter().copied().chain([target]) {
            if self.gathers(position) && waiting.binary_search(&position).is_err() {
                let mask = self.masks[position as usize].clone();
                self.emit(self.ops.mov, &mask, &[&[Word::Const(0); 2][..mask.len()]]);
            }
        }
        self.emit(Opcode::SBranch, &[], &[]);
        self.jumps.push(Jump { from: self.current, target, input });
    }

    /// Adds the edges of the jumps. Only a block that lanes come straight to has scalar phis, so it
    /// has the same edges as before; they keep their order, and the phis their inputs.
    fn link(&mut self) {
        self.jumps.sort_by_key(|jump| jump.input);
        for jump in &self.jumps {
            self.func.add_edge(jump.from, self.starts[jump.target as usize]);
        }
    }

    fn new_mask_like(&mut self, mask: &[Word]) -> Mask {
        mask.iter().map(|_| Word::Reg(self.func.new_reg(Bank::Scalar))).collect()
    }

    fn emit(&mut self, opcode: Opcode, def: &[Word], srcs: &[&[Word]]) {
        let inst = self.func.create(Op::Machine(opcode), &[def], srcs, self.loc);
        self.func.blocks[self.current].insts.push(inst);
    }
}
