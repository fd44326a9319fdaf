//! Uniformity analysis, or divergence analysis: which values are the same in all the lanes that compute them.
//! LLVM's counterpart is `UniformityAnalysis`.
//!
//! Needs canonical loops, no switches, and one returning block. A value is divergent if
//!
//! - it comes from a divergent source, such as the work-item id, or has a divergent operand (*data dependence*);
//! - it is a phi in a block where lanes reconverge, having come by different edges (*sync dependence*);
//! - it reads a value from a loop that lanes leave in different iterations (*temporal divergence*).
//!
//! The last two depend on the wave's path through the graph, and that path depends on which branches are
//! divergent. So one walk finds both. It visits the blocks in order, and keeps for each the later blocks at which
//! lanes are *waiting*; the wave always goes to the earliest of those next. This is Moll and Hack's *Partial
//! Control-Flow Linearization* in outline. When the walk learns something new about a loop it repeats the loop, up
//! to a fixed point. Blocks are named by their *position* in [`Cfg::order`].

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::cfg::{Cfg, Loop};
use wavelift_ir::wave::{Arrival, Stop, Waiting, WavePlan, add_waiting};
use wavelift_ir::{AddrSpace, AsmTraits, Block, Divergence, Error, Function, Op, Value};

use crate::limits::NESTING;
use crate::loops::{Exits, InductionVariable};

/// How often the walk repeats a loop nest before it gives up. A cycle of phis could take one round for each phi.
const MAX_ROUNDS: u32 = 32;

/// Which values differ between the lanes of a wave, and the path that the wave takes.
#[derive(Clone, Debug)]
pub struct Uniformity {
    /// The wave's state at each block of the order.
    pub plan: WavePlan,
    divergent: Vec<bool>,
    /// For each loop, whether lanes leave it at different times.
    divergent_loops: Vec<bool>,
}

impl Uniformity {
    /// Analyses `func`. Refuses it if divergent branches nest too deeply.
    pub(super) fn new(func: &Function, cfg: &Cfg) -> Result<Self, Error> {
        let mut result = Self {
            plan: Vec::new(),
            divergent: vec![false; func.value_count()],
            divergent_loops: vec![false; cfg.loops.len()],
        };
        result.divergent[..func.params.len()].fill(func.attributes.is_subroutine);
        let def_blocks = blocks_in_loops(func, cfg);
        let exits = Exits::new(func, cfg);
        let mut walk =
            Walk { func, cfg, def_blocks, has_divergent_loop: false, exits, result, stale_from: None };
        // Repeating a loop leaves stale entries in the plan, so finish with a walk that repeats none.
        while walk.run()? {}
        Ok(walk.result)
    }

    /// Whether `value` may differ between lanes. So may any that was made after the analysis.
    pub fn is_divergent(&self, value: Value) -> bool {
        self.divergent.get(value.index()).is_none_or(|&divergent| divergent)
    }

    /// Whether lanes at `user` may last have run `def_block` at different times.
    pub(super) fn leaves_divergent_loop(&self, cfg: &Cfg, def_block: Block, user: Block) -> bool {
        def_block != user && cfg.loops_left(def_block, user).any(|id| self.divergent_loops[id.index()])
    }

    /// Whether lanes leave any loop at different times.
    pub(super) fn has_divergent_loop(&self) -> bool {
        self.divergent_loops.contains(&true)
    }
}

/// The block that lists each value, for the values inside loops only.
pub(super) fn blocks_in_loops(func: &Function, cfg: &Cfg) -> SecondaryMap<Value, PackedOption<Block>> {
    let mut def_blocks = SecondaryMap::new();
    if !cfg.loops.is_empty() {
        def_blocks.resize(func.value_count());
    }
    for &block in cfg.order.iter().filter(|&&block| cfg.loop_of(block).is_some()) {
        for &value in &func.blocks[block].insts {
            def_blocks[value] = block.into();
        }
    }
    def_blocks
}

struct Walk<'a> {
    func: &'a Function,
    cfg: &'a Cfg,
    /// The block of each value that is defined in a loop.
    def_blocks: SecondaryMap<Value, PackedOption<Block>>,
    /// Whether a divergent loop has been found. Until then there is no temporal divergence to look for.
    has_divergent_loop: bool,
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
            let outermost = self.cfg.outermost_loop(block);
            if outermost.is_some_and(|id| self.cfg.loops[id].span.end != position) {
                continue;
            }
            if self.stale_from.is_none() {
                rounds = 0;
                continue;
            }
            repeated = true;
            rounds += 1;
            if rounds == MAX_ROUNDS
                && let Some(id) = outermost
            {
                self.mark_phis_divergent(id);
            }
            position = self.stale_from.take().unwrap_or(position);
        }
        Ok(repeated)
    }

    /// Gives up on a loop nest, and marks its phis divergent. Induction variables cannot be part of a cycle of phis,
    /// and are spared.
    fn mark_phis_divergent(&mut self, id: Loop) {
        let func = self.func;
        let cfg = self.cfg;
        for &block in cfg.blocks_of(id) {
            let headed = cfg.loop_headed_by(block);
            for &phi in func.phis(block) {
                if headed.and_then(|id| InductionVariable::of(func, cfg, id, phi)).is_none() {
                    self.result.divergent[phi.index()] = true;
                }
            }
        }
        self.stale_from = Some(self.cfg.loops[id].span.start);
    }

    /// Plans how the wave enters `block`: how it gets its lanes there, and where it skips to if it has none.
    fn arrive(&mut self, position: u32, block: Block) {
        let innermost = self.cfg.loop_of(block);
        let in_uniform_loop = innermost.filter(|id| !self.result.divergent_loops[id.index()]);
        if in_uniform_loop.is_none()
            && let Some(id) = self.cfg.loop_headed_by(block)
        {
            self.wait_at_exits(position, id);
        }
        if self.result.plan[position as usize].arrival == Arrival::Direct {
            return;
        }
        let anchor = self.control_equivalent_block(position, block);
        let stop = &mut self.result.plan[position as usize];
        stop.arrival = anchor.map_or(Arrival::Reconverge, Arrival::Restore);
        // The wave can have no lanes here only if they can be elsewhere. They all leave a uniform loop together.
        let may_hold_lanes =
            |other: &u32| in_uniform_loop.is_none_or(|id| self.cfg.loops[id].span.contains(other));
        stop.skip_to = match anchor {
            Some(_) => None,
            None => stop.waiting.first().copied().filter(may_hold_lanes),
        };
        if let Some(next) = stop.skip_to {
            self.add_wave_edge(position, next, &[]);
        }
    }

    /// Lanes that left in an earlier iteration wait at the exits all through the loop.
    fn wait_at_exits(&mut self, header: u32, id: Loop) {
        for (_, exit) in self.exits.of(id) {
            add_waiting(&mut self.result.plan[header as usize].waiting, self.cfg.position(exit));
        }
    }

    /// The position of a control-equivalent block, which the same lanes run: the nearest dominator in the same loop,
    /// if no edge from it or from a block in between bypasses `block`.
    fn control_equivalent_block(&self, position: u32, block: Block) -> Option<u32> {
        let mut anchor = self.cfg.idom(block);
        while self.cfg.loop_of(anchor) != self.cfg.loop_of(block) {
            anchor = self.cfg.idom(self.cfg.loops[self.cfg.loop_of(anchor)?].header);
        }
        let start = self.cfg.position(anchor);
        let between = &self.cfg.order[start as usize..position as usize];
        let mut targets = between.iter().flat_map(|&other| &self.func.blocks[other].succs);
        targets.all(|&target| (start + 1..=position).contains(&self.cfg.position(target))).then_some(start)
    }

    /// Marks the divergent values of `block`.
    fn visit_values(&mut self, position: u32, block: Block) {
        let reconverges = self.result.plan[position as usize].arrival != Arrival::Direct;
        for &value in &self.func.blocks[block].insts {
            if self.result.divergent[value.index()] {
                continue;
            }
            let args = self.func.args(value);
            let divergence = match self.func[value].op {
                Op::Phi => {
                    self.result.divergent[value.index()] |=
                        reconverges || self.has_divergent_input(block, value);
                    continue;
                }
                Op::AtomicRmw(_) | Op::CmpXchg | Op::PerLane => Divergence::Divergent,
                // One private address names different memory in each lane, and a generic one may be private.
                Op::Load => match self.func[args[0]].ty.space() {
                    Some(AddrSpace::PRIVATE | AddrSpace::GENERIC) => Divergence::Divergent,
                    _ => Divergence::Inherited,
                },
                Op::Intrinsic(intrinsic) => intrinsic.divergence(),
                Op::InlineAsm(traits) if traits.contains(AsmTraits::UNIFORM) => Divergence::Uniform,
                Op::InlineAsm(_) | Op::Call => Divergence::Divergent,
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

    /// Whether `value` is divergent as the block `user` sees it, which includes temporal divergence.
    fn is_divergent_at(&self, value: Value, user: Block) -> bool {
        self.result.divergent[value.index()]
            || (self.has_divergent_loop && self.has_left_divergent_loop(value, user))
    }

    fn has_left_divergent_loop(&self, value: Value, user: Block) -> bool {
        let def_block = self.def_blocks[value].expand();
        def_block.is_some_and(|def_block| self.result.leaves_divergent_loop(self.cfg, def_block, user))
    }

    /// Plans how the wave leaves `block`, and where that leaves lanes waiting.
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
                let deferred = if next == target { &[] } else { std::slice::from_ref(&target) };
                self.add_wave_edge(position, next, deferred);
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
            self.add_wave_edge(position, near, &later[1..]);
            self.add_wave_edge(position, self.result.plan[position as usize].next(later[1]), &later[1..]);
        } else {
            self.add_wave_edge(position, next, &later);
        }
    }

    /// Adds an edge to the wave's path. `next` inherits the waiting lanes of `from`, and those now at `deferred`.
    fn add_wave_edge(&mut self, from: u32, next: u32, deferred: &[u32]) {
        let (before, after) = self.result.plan.split_at_mut(next as usize);
        let stop = &mut after[0];
        let mut earlier = &before[from as usize].waiting[..];
        if let [first, rest @ ..] = earlier
            && *first == next
        {
            stop.arrival = Arrival::Reconverge;
            earlier = rest;
        }
        // In a deep nest the list is long, and nearly always new to `next` or all there already.
        if stop.waiting.is_empty() {
            stop.waiting.extend_from_slice(earlier);
        }
        let unknown = if stop.waiting.ends_with(earlier) { &[] } else { earlier };
        for &waiting in unknown.iter().chain(deferred) {
            if waiting == next {
                stop.arrival = Arrival::Reconverge;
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
            if others_stay && !self.result.divergent_loops[id.index()] {
                self.result.divergent_loops[id.index()] = true;
                self.has_divergent_loop = true;
                self.stale_from = Some(self.stale_from.map_or(span.start, |other| other.min(span.start)));
            }
        }
    }

    /// At a back edge: if a phi of `header` has turned out divergent, the loop must be walked again.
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
