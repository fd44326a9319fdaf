//! List scheduling for blocks with matrix instructions: keeps the matrix pipe busy, and puts all else in its shadow.
//!
//! The body of a software-pipelined matrix loop *fetches* the next tile from device memory, reads the present one
//! from LDS, multiplies, and stores the fetched tile to LDS. Each step takes the first of these that need not wait:
//!
//! 1. a matrix instruction;
//! 2. a node that is *due*: the pipe would soon run dry without it, as with the next reads of LDS;
//! 3. work towards a fetch, whether its result is used in this trip or after the back edge;
//! 4. any other node, the one with the longest critical path first.
//!
//! A fetch may take many times as long as the model says. So whatever waits for one is held back for as long as enough
//! matrix work is left to hide it later. This is the interleaving that LLVM's `AMDGPUIGroupLP` gives on request.

mod pipe;
mod queues;

use wavelift_ir::Block;
use wavelift_ir::cfg::Cfg;
use wavelift_mir::{Bank, Function, Inst, Pressure};

use self::pipe::{Clock, Role};
use self::queues::Queues;
use crate::graph::Graph;
use crate::ready::{ReadyList, WINDOW};
use crate::register_limit::RegisterLimit;
use crate::schedule::Schedule;
use crate::timing::Model;

/// A matrix instruction goes first if the pipe is free within this many cycles, since an access would not fit in.
const ACCESS_CYCLES: u32 = 4;
/// A node is due so many cycles before the last moment at which it would keep the pipe busy.
const LOOKAHEAD: u32 = 32;
/// The matrix work that is kept for the end of the block, where it hides the last stores to LDS.
const TAIL: u32 = 64;

/// The registers that hide latency even where values are spilled already. A few more spills cost less than a stall
/// after every read.
const SPILL_ALLOWANCE: i16 = 12;

/// An order for `insts`, whose pressure is within `limit` wherever the present one's is. Also gives its cycles.
pub fn propose(graph: &Graph, insts: &[Inst], mut limit: Pressure) -> (Schedule, u32) {
    let roles = Role::of_nodes(graph, insts);
    // Wide factors leave wider gaps than the scheduler allows for anyway.
    let matrices = graph.nodes.iter().filter(|node| node.timing.is_matrix);
    let matrices = matrices.flat_map(|node| &insts[node.insts.start as usize..node.insts.end as usize]);
    let factors =
        matrices.filter(|inst| graph.model.timing(inst).is_matrix).map(|inst| inst.src(0).len() as u32);
    limit[Bank::Vector] = limit[Bank::Vector].saturating_sub(factors.max().unwrap_or(0) / 2);
    let mut queues = Queues::new(graph, &roles);
    let ready = ReadyList::new(graph, |node| queues.insert(node));
    let mut limit = RegisterLimit::new(graph, limit);
    limit.allow_where_spilling(SPILL_ALLOWANCE);
    let mut scheduler = Scheduler {
        graph,
        roles: &roles,
        ready,
        limit,
        queues,
        clock: Clock::new(graph, &roles),
        reads_before: reads_before(graph, &roles),
        matrix_left: roles.iter().map(|role| role.pipe_cycles()).sum(),
        issue_left: graph.issue_cycles,
    };
    while !scheduler.ready.is_empty() {
        scheduler.issue(scheduler.pick());
    }
    (Schedule { order: scheduler.ready.order, peak: scheduler.limit.peak() }, scheduler.clock.cycles())
}

/// How long the present order of `insts` takes.
pub fn cycles(graph: &Graph, insts: &[Inst]) -> u32 {
    let roles = Role::of_nodes(graph, insts);
    let mut clock = Clock::new(graph, &roles);
    for node in 0..roles.len() {
        clock.issue(node);
    }
    clock.cycles()
}

/// What no order of `insts` can beat: the time that they need the pipe, or the issue port.
pub fn fewest_cycles(graph: &Graph, insts: &[Inst]) -> u32 {
    let pipe: u32 = Role::of_nodes(graph, insts).iter().map(|role| role.pipe_cycles()).sum();
    pipe.max(graph.issue_cycles)
}

/// Of the blocks in loops, the one with the most matrix instructions.
pub fn main_block(func: &Function, cfg: &Cfg, model: Model) -> Option<Block> {
    let count =
        |block: Block| func.blocks[block].insts.iter().filter(|inst| model.timing(inst).is_matrix).count();
    let in_loops = cfg.order.iter().filter(|&&block| cfg.depth(block) > 0);
    let (most, block) = in_loops.map(|&block| (count(block), block)).max()?;
    (most > 0).then_some(block)
}

fn reads_before(graph: &Graph, roles: &[Role]) -> Vec<u32> {
    let mut count = 0;
    let mut counts = Vec::with_capacity(roles.len());
    for (node, &role) in graph.nodes.iter().zip(roles) {
        counts.push(count);
        count += u32::from(role == Role::Lds && node.timing.is_load);
    }
    counts
}

struct Scheduler<'a> {
    graph: &'a Graph,
    roles: &'a [Role],
    ready: ReadyList<'a>,
    limit: RegisterLimit<'a>,
    queues: Queues,
    clock: Clock<'a>,
    /// For each node, how many reads of LDS come before it in the present order.
    reads_before: Vec<u32>,
    /// The cycles for which the unissued nodes need the matrix pipe, and the issue port.
    matrix_left: u32,
    issue_left: u32,
}

impl Scheduler<'_> {
    fn pick(&self) -> usize {
        let oldest = self.ready.oldest;
        if self.ready.nodes.count == 1 {
            return oldest;
        }
        let wait = |node: &usize| self.clock.wait(*node);
        let matrix = self.soonest(self.queues.matrix.candidates(oldest));
        if let Some(node) = matrix.filter(|node| wait(node) <= ACCESS_CYCLES) {
            return node;
        }
        // Another access to LDS would put off what is waiting for the earlier ones.
        let drain = self.queues.highest_drain();
        let rank = |node: usize| self.queues.priorities[node].rank;
        let delays_drain = |node: usize| {
            self.roles[node] == Role::Lds && drain.is_some_and(|drain| rank(drain) < rank(node))
        };
        let is_allowed = |&node: &usize| {
            node < oldest + WINDOW && !delays_drain(node) && !(matrix.is_some() && self.is_held(node))
        };
        let is_prompt = |node: &usize| wait(node) == 0 && is_allowed(node);
        let mut due = self.queues.highest().take_while(|&node| self.is_due(node)).filter(is_prompt);
        if let Some(node) = due.find(|&node| self.limit.fits(node, oldest)) {
            return node;
        }
        let fetch = self.queues.towards_fetch.candidates(oldest).find(is_prompt);
        if let Some(node) = fetch.filter(|&node| self.fits(node)) {
            return node;
        }
        let others = self.queues.highest().chain(self.ready.nodes.candidates(oldest));
        let is_filler = |&node: &usize| {
            let priority = self.queues.priorities[node];
            !priority.is_matrix && (!priority.leads_to_fetch || node == oldest || wait(&node) > 0)
        };
        let other = self.soonest(others.filter(is_allowed).filter(is_filler));
        matrix.into_iter().chain(other).min_by_key(wait).unwrap_or(oldest)
    }

    /// Of the `nodes` that fit, the first with the shortest wait.
    fn soonest(&self, nodes: impl Iterator<Item = usize>) -> Option<usize> {
        let mut best = None;
        let mut shortest = u32::MAX;
        for node in nodes {
            let wait = self.clock.wait(node);
            if wait < shortest && self.fits(node) {
                best = Some(node);
                shortest = wait;
            }
            if shortest == 0 {
                break;
            }
        }
        best
    }

    /// Whether `node` fits, and leaves registers to any more urgent read of LDS that it overtakes.
    fn fits(&self, node: usize) -> bool {
        let oldest = self.ready.oldest;
        let overtakes_read = self.reads_before[node] > self.reads_before[oldest];
        let yields = overtakes_read && !self.roles[node].is_matrix() && !self.is_due(node);
        if yields { self.limit.fits_with_margin(node, oldest) } else { self.limit.fits(node, oldest) }
    }

    fn is_due(&self, node: usize) -> bool {
        self.queues.priorities[node].height.saturating_add(LOOKAHEAD) >= self.matrix_left.max(self.issue_left)
    }

    /// Whether `node` waits for a fetch, and could as well do so later.
    fn is_held(&self, node: usize) -> bool {
        let priority = self.queues.priorities[node];
        // No shadow is filled to the last slot, and waits take slots too.
        let needed = priority.height.max(self.issue_left + self.issue_left / 2);
        priority.awaits_fetch && needed.saturating_add(TAIL) < self.matrix_left
    }

    fn issue(&mut self, node: usize) {
        self.limit.issue(node, self.ready.oldest);
        self.ready.issue(node, |succ| self.queues.insert(succ));
        self.queues.remove(node);
        self.clock.issue(node);
        self.matrix_left -= self.roles[node].pipe_cycles();
        self.issue_left -= self.graph.nodes[node].timing.issue;
    }
}
