//! Uniformity: which values are the same in all the lanes that compute them.
//!
//! Needs canonical loops, no switches, and one returning block. A value is divergent if
//!
//! - it comes from a divergent source, such as the work-item id, or has a divergent operand;
//! - it is a phi in a block at which lanes wait for each other, since they came by different edges;
//! - it reads a value from a loop that lanes leave at different times.
//!
//! The last two depend on the wave's way through the graph, and that way depends on which branches
//! are divergent. So one walk finds both, and goes round a loop again when it learns something new
//! about it. Thus no separate analysis of joins is needed, and none can disagree with the code.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::wave::{Arrival, Stop, Waiting, WavePlan, add_waiting};
use wavelift_ir::{AddrSpace, Block, Divergence, Error, Function, Op, Value};

use crate::limits::NESTING;
use crate::loops::{Counter, Exits};

/// How many rounds a nest of loops gets. A ring of phis could otherwise take one for each.
const PATIENCE: u32 = 32;

/// What differs between the lanes of a wave, and how the wave copes.
#[derive(Clone, Debug)]
pub struct Uniformity {
    /// The wave's state at each block of the order.
    pub plan: WavePlan,
    divergent: Vec<bool>,
    /// For each loop, whether lanes leave it at different times.
    divergent_loops: Vec<bool>,
}

impl Uniformity {
    /// Analyses `func`, whose shape is `cfg`.
    pub(super) fn new(func: &Function, cfg: &Cfg) -> Result<Self, Error> {
        let result = Self {
            plan: Vec::new(),
            divergent: vec![false; func.value_count()],
            divergent_loops: vec![false; cfg.loops.len()],
        };
        let homes = func.value_blocks();
        let exits = Exits::new(func, cfg);
        let mut walk = Walk { func, cfg, homes, exits, result, stale_from: None };
        // Going round again leaves stale lanes in the plan, so finish with a walk that did not.
        while walk.run()? {}
        Ok(walk.result)
    }

    /// Whether `value` may differ between lanes. So may any that was made after the analysis.
    pub fn is_divergent(&self, value: Value) -> bool {
        self.divergent.get(value.index()).is_none_or(|&divergent| divergent)
    }

    /// Whether lanes at `user` may last have run `home` at different times.
    pub(super) fn leaves_divergent_loop(&self, cfg: &Cfg, home: Block, user: Block) -> bool {
        let mut left = cfg.loops_left(home, user);
        left.any(|id| self.divergent_loops[id.index()])
    }

    /// Whether lanes leave any loop at different times.
    pub(super) fn has_divergent_loop(&self) -> bool {
        self.divergent_loops.contains(&true)
    }
}

struct Walk<'a> {
    func: &'a Function,
    cfg: &'a Cfg,
    homes: SecondaryMap<Value, PackedOption<Block>>,
    exits: Exits,
    result: Uniformity,
    /// The position of the first loop header about which this round has learnt something.
    stale_from: Option<u32>,
}

impl Walk<'_> {
    /// Visits every block, and tells whether it had to go round a loop again.
    fn run(&mut self) -> Result<bool, Error> {
        self.result.plan = vec![Stop::default(); self.cfg.order.len()];
        let mut position = 0;
        let mut repeated = false;
        let mut rounds = 0;
        while let Some(&block) = self.cfg.order.get(position as usize) {
            self.arrive(position, block);
            if self.result.plan[position as usize].waiting.len() > NESTING as usize {
                let message = format!(
                    "lanes could be waiting at more than the limit of {NESTING} blocks; divergent branches nest too \
                     deeply here, or too many cases fall through"
                );
                return Err(Error::new(self.func[self.func.terminator(block)].loc, message));
            }
            self.visit_values(position, block);
            self.leave(position, block);
            position += 1;
            // One more round serves all the loops of a nest.
            if self.cfg.outermost_loop(block).is_none_or(|id| self.cfg.loops[id].span.end == position) {
                repeated |= self.stale_from.is_some();
                rounds = if self.stale_from.is_some() { rounds + 1 } else { 0 };
                if let Some(id) = self.cfg.outermost_loop(block).filter(|_| rounds == PATIENCE) {
                    self.assume_the_worst(id);
                }
                position = self.stale_from.take().unwrap_or(position);
            }
        }
        Ok(repeated)
    }

    /// Takes the phis of a nest to be divergent. Counters cannot be part of a ring, so they are spared.
    fn assume_the_worst(&mut self, id: Loop) {
        let func = self.func;
        let cfg = self.cfg;
        for &block in cfg.blocks_of(id) {
            let counter = |phi| Counter::of(func, cfg, cfg.loop_headed_by(block)?, phi);
            let others = func.phis(block).iter().filter(|&&phi| counter(phi).is_none());
            others.for_each(|phi| self.result.divergent[phi.index()] = true);
        }
        self.stale_from = Some(self.cfg.loops[id].span.start);
    }

    fn arrive(&mut self, position: u32, block: Block) {
        let innermost = self.cfg.loop_of(block);
        let in_uniform_loop = innermost.filter(|id| !self.result.divergent_loops[id.index()]);
        if let Some(id) = self.cfg.loop_headed_by(block).filter(|_| in_uniform_loop.is_none()) {
            self.wait_at_exits(position, id);
        }
        if self.result.plan[position as usize].arrival == Arrival::Direct {
            return;
        }
        let anchor = self.block_with_same_lanes(position, block);
        let stop = &mut self.result.plan[position as usize];
        stop.arrival = anchor.map_or(Arrival::Gather, Arrival::Restore);
        // The block can be empty only if its lanes can be elsewhere. None leave a uniform loop alone.
        let may_hold_lanes =
            |other: &u32| in_uniform_loop.is_none_or(|id| self.cfg.loops[id].span.contains(other));
        stop.skip_to = stop.waiting.first().copied().filter(may_hold_lanes).filter(|_| anchor.is_none());
        if let Some(next) = stop.skip_to {
            self.pass_on(position, next, &[]);
        }
    }

    /// Lanes that left in an earlier round wait at the exits all through the loop.
    fn wait_at_exits(&mut self, header: u32, id: Loop) {
        for (_, exit) in self.exits.of(id) {
            add_waiting(&mut self.result.plan[header as usize].waiting, self.cfg.position(exit));
        }
    }

    /// The nearest dominator in the same loop, if no edge from it or a block in between passes `block`.
    fn block_with_same_lanes(&self, position: u32, block: Block) -> Option<u32> {
        let mut anchor = self.cfg.idom(block);
        while self.cfg.loop_of(anchor) != self.cfg.loop_of(block) {
            anchor = self.cfg.idom(self.cfg.loops[self.cfg.loop_of(anchor)?].header);
        }
        let start = self.cfg.position(anchor);
        let between = &self.cfg.order[start as usize..position as usize];
        let mut targets = between.iter().flat_map(|&other| &self.func.blocks[other].succs);
        targets.all(|&target| (start + 1..=position).contains(&self.cfg.position(target))).then_some(start)
    }

    fn visit_values(&mut self, position: u32, block: Block) {
        let lanes_meet = self.result.plan[position as usize].arrival != Arrival::Direct;
        for &value in &self.func.blocks[block].insts {
            let args = self.func.args(value);
            let divergence = match self.func[value].op {
                Op::Phi => {
                    self.result.divergent[value.index()] |=
                        lanes_meet || self.has_divergent_input(block, value);
                    continue;
                }
                Op::AtomicRmw(_) | Op::CmpXchg | Op::PerLane => Divergence::Divergent,
                // One private address names different memory in each lane, and a generic one may be private.
                Op::Load
                    if matches!(
                        self.func[args[0]].ty.space(),
                        Some(AddrSpace::PRIVATE | AddrSpace::GENERIC)
                    ) =>
                {
                    Divergence::Divergent
                }
                Op::Intrinsic(intrinsic) => intrinsic.divergence(),
                _ => Divergence::Inherited,
            };
            self.result.divergent[value.index()] |= match divergence {
                Divergence::Inherited => args.iter().any(|&arg| self.is_divergent_at(arg, block)),
                Divergence::Uniform => false,
                Divergence::Divergent => true,
            };
        }
    }

    fn has_divergent_input(&self, block: Block, phi: Value) -> bool {
        let mut inputs = self.func.args(phi).iter().zip(&self.func.blocks[block].preds);
        inputs.any(|(&input, &pred)| self.is_divergent_at(input, pred))
    }

    fn is_divergent_at(&self, value: Value, user: Block) -> bool {
        self.result.divergent[value.index()]
            || self.homes[value]
                .expand()
                .is_some_and(|home| home != user && self.result.leaves_divergent_loop(self.cfg, home, user))
    }

    fn leave(&mut self, position: u32, block: Block) {
        let succs = &self.func.blocks[block].succs;
        let diverges = succs.len() > 1 && self.result.divergent[self.func.terminator(block).index()];
        self.result.plan[position as usize].diverges = diverges;

        let mut later = Waiting::new();
        for &succ in succs {
            if self.cfg.position(succ) <= position {
                self.recheck_header(succ);
            } else {
                self.note_loop_exit(position, block, succ);
                add_waiting(&mut later, self.cfg.position(succ));
            }
        }
        if !diverges {
            for &target in &later {
                let next = self.result.plan[position as usize].next(target);
                self.pass_on(
                    position,
                    next,
                    if next == target { &[] } else { std::slice::from_ref(&target) },
                );
            }
            return;
        }
        // Lanes go straight on only to a block that nothing else leads to; the wave may skip it.
        let near = later[0];
        let next = self.result.plan[position as usize].next(near);
        if later.len() == 2
            && next == near
            && self.func.blocks[self.cfg.order[near as usize]].preds.len() == 1
        {
            self.pass_on(position, near, &later[1..]);
            self.pass_on(position, self.result.plan[position as usize].next(later[1]), &later[1..]);
        } else {
            self.pass_on(position, next, &later);
        }
    }

    /// The wave goes from one block to `next`, after lanes have begun to wait at `deferred`.
    fn pass_on(&mut self, from: u32, next: u32, deferred: &[u32]) {
        let (before, after) = self.result.plan.split_at_mut(next as usize);
        let stop = &mut after[0];
        let mut earlier = &before[from as usize].waiting[..];
        if let [first, rest @ ..] = earlier
            && *first == next
        {
            stop.arrival = Arrival::Gather;
            earlier = rest;
        }
        // In a deep nest the list is long, and nearly always new to `next` or all there already.
        if stop.waiting.is_empty() {
            stop.waiting.extend_from_slice(earlier);
        }
        let unknown = if stop.waiting.ends_with(earlier) { &[] } else { earlier };
        for &waiting in unknown.iter().chain(deferred) {
            if waiting == next {
                stop.arrival = Arrival::Gather;
            } else {
                add_waiting(&mut stop.waiting, waiting);
            }
        }
    }

    /// A loop is divergent if some lanes can take an exit while others are still inside.
    fn note_loop_exit(&mut self, position: u32, block: Block, exit: Block) {
        let stop = &self.result.plan[position as usize];
        for id in self.cfg.loops_left(block, exit) {
            let span = &self.cfg.loops[id].span;
            let others_stay = stop.diverges || stop.waiting.first().is_some_and(|first| span.contains(first));
            if others_stay && !std::mem::replace(&mut self.result.divergent_loops[id.index()], true) {
                self.stale_from = Some(self.stale_from.map_or(span.start, |other| other.min(span.start)));
            }
        }
    }

    fn recheck_header(&mut self, header: Block) {
        for &phi in self.func.phis(header) {
            if !self.result.divergent[phi.index()] && self.has_divergent_input(header, phi) {
                self.result.divergent[phi.index()] = true;
                let start = self.cfg.position(header);
                self.stale_from = Some(self.stale_from.map_or(start, |other| other.min(start)));
            }
        }
    }
}
