//! The inliner's cost model, which plays the part of LLVM's `InlineCost`.
//!
//! A call is dear on a GPU: it hides what is uniform and where pointers lead, and its registers cost occupancy. So a
//! function is inlined unless it is recursive, is marked `noinline`, or its copies would take too much room. Sizes
//! count IR instructions with callees inlined, and are worked out from the leaves of the call graph up.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;
use wavelift_ir::{FuncId, Inlining, Module, Objective};

use super::graph::{CallGraph, Node};

/// Beside a function of this size, the cost of calling it hardly counts.
const LARGE: u64 = 1_000;
/// How much the second and later copies of one large function may add to a caller.
const MOST_REPEATED: u64 = 4_000;
/// The size past which a caller gives up even smaller callees, and those marked `alwaysinline`.
const MOST_IN_ALL: u64 = 100_000;
/// How much the second and later copies of a function may add, where it or its caller should be small.
const MOST_REPEATED_FOR_SIZE: u64 = 500;
/// About what a call takes.
const CALL: u64 = 40;

/// Why a function is a subroutine.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Recursion,
    Attribute,
    Size,
}

struct Model<'a> {
    module: &'a Module,
    reasons: SecondaryMap<FuncId, Option<Reason>>,
    sizes: SecondaryMap<FuncId, u64>,
    /// In how many places of the module each function is called.
    sites: SecondaryMap<FuncId, u64>,
}

/// The functions that are not to be inlined, in the order of the module.
pub fn choose_subroutines(module: &Module, graph: &CallGraph) -> Vec<(FuncId, Reason)> {
    let mut model = Model {
        module,
        reasons: SecondaryMap::new(),
        sizes: SecondaryMap::new(),
        sites: SecondaryMap::new(),
    };
    for &(callee, count) in graph.nodes().flat_map(|(_, node)| &node.calls) {
        model.sites[callee] += count;
        if model.inlining(callee) == Inlining::Never {
            model.reasons[callee] = Some(Reason::Attribute);
        }
    }
    for &head in &graph.cycle_heads {
        model.reasons[head] = Some(Reason::Recursion);
    }
    for (id, node) in graph.nodes() {
        model.limit_repeats(node);
        let size = model.limit_size(node);
        if let Some(id) = id {
            model.sizes[id] = size;
            model.share_if_cold(id, node);
        }
    }
    model.reasons.iter().filter_map(|(id, &reason)| Some((id, reason?))).collect()
}

impl Model<'_> {
    fn inlining(&self, id: FuncId) -> Inlining {
        self.module.functions[id].attributes.inlining
    }

    /// What `count` calls of `callee` add to their caller.
    fn added_by(&self, (callee, count): (FuncId, u64)) -> u64 {
        if self.reasons[callee].is_some() { 0 } else { self.sizes[callee].saturating_mul(count) }
    }

    /// Keeps the calls of each large function that `caller` would copy too often.
    fn limit_repeats(&mut self, caller: &Node) {
        for &(callee, count) in &caller.calls {
            let (large, most) = match caller.objective.max(self.module.functions[callee].attributes.objective)
            {
                Objective::Speed => (LARGE, MOST_REPEATED),
                Objective::Size => (4 * CALL, MOST_REPEATED_FOR_SIZE),
                Objective::LeastSize => (CALL, 2 * CALL),
            };
            let is_repeated = self.added_by((callee, count - 1)) > most;
            if is_repeated && self.sizes[callee] > large && self.inlining(callee) == Inlining::ByCost {
                self.reasons[callee] = Some(Reason::Size);
            }
        }
    }

    /// Keeps the calls of a large function that never returns, such as one that reports a failed assertion. It runs at
    /// most once, so copies of it gain nothing.
    fn share_if_cold(&mut self, id: FuncId, node: &Node) {
        let is_copied = self.sites[id] > 1 && self.inlining(id) == Inlining::ByCost;
        if !node.returns && is_copied && self.sizes[id] > LARGE {
            self.reasons[id].get_or_insert(Reason::Size);
        }
    }

    /// Keeps the calls that add the most until `caller` is small enough, and returns its size.
    fn limit_size(&mut self, caller: &Node) -> u64 {
        let mut size =
            caller.calls.iter().map(|&call| self.added_by(call)).fold(caller.size, u64::saturating_add);
        if size <= MOST_IN_ALL {
            return size;
        }
        let mut calls = caller.calls.clone();
        // Inlining the only call of a function copies nothing.
        calls.retain(|&(callee, _)| self.sites[callee] > 1 && self.sizes[callee] > CALL);
        calls.sort_by_key(|&call| (self.inlining(call.0) == Inlining::Always, Reverse(self.added_by(call))));
        for call in calls {
            if size > MOST_IN_ALL {
                size = size.saturating_sub(self.added_by(call));
                self.reasons[call.0].get_or_insert(Reason::Size);
            }
        }
        size
    }
}
