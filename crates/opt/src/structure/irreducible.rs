//! Makes irreducible control flow reducible, like LLVM's `fix-irreducible`: afterwards every cycle has a single
//! entry, and so is a natural loop. Needs a function without unreachable blocks.
//!
//! A cycle with several entries gets a new header, the *hub*. Each edge into an entry goes to the hub
//! instead, with the entry's number, and the hub switches on that number. No code is duplicated, and
//! every definition still dominates its uses. Cycles are the strongly connected components (Tarjan,
//! *Depth-First Search and Linear Graph Algorithms*), and those inside a cycle are the components of
//! what is left without its header.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Block, Error, Function, Inst, Op, Type};

use super::lower_switches;
use crate::Context;
use crate::edit::rename_succ;
use crate::limits::{NESTING, check_nesting, nests_too_deeply};

/// Makes `func` reducible, and refuses it if its loops then nest too deeply.
pub fn fix_irreducible(func: &mut Function, context: &mut Context) -> Result<(), Error> {
    let cfg = context.cfg(func);
    if cfg.is_reducible() {
        return Ok(());
    }
    let mut finder = CycleFinder::default();
    let mut regions = vec![(cfg.order.clone(), 0)];
    while let Some((region, depth)) = regions.pop() {
        for mut cycle in finder.cycles(func, &region) {
            cycle.sort();
            if depth == NESTING {
                return Err(nests_too_deeply(func, cycle[0]));
            }
            let is_entry = |&block: &Block| {
                func.blocks[block].preds.iter().any(|pred| cycle.binary_search(pred).is_err())
            };
            let entries: Vec<_> = cycle.iter().copied().filter(is_entry).collect();
            if let [header] = entries[..] {
                cycle.retain(|&block| block != header);
            } else {
                route_through_hub(func, &entries);
            }
            regions.push((cycle, depth + 1));
        }
    }
    lower_switches(func);
    check_nesting(func, context)
}

/// Sends every edge into one of `entries` to a new hub, which switches to the entry that was meant.
fn route_through_hub(func: &mut Function, entries: &[Block]) {
    let hub = func.new_block();
    let edge_count = entries.iter().map(|&entry| func.blocks[entry].preds.len()).sum();
    let mut numbers = Vec::with_capacity(edge_count);
    let mut keys = Vec::new();
    for (&entry, number) in entries.iter().zip(0..) {
        let key = func.int(Type::I32, number);
        let first_edge = numbers.len();
        keys.push(key);
        for pred in std::mem::take(&mut func.blocks[entry].preds) {
            // One block may lead to two entries, so each edge needs a block to tell the hub's phis apart.
            let edge = func.new_block();
            func.append(edge, Inst::new(Op::Jump, Type::VOID), &[]);
            rename_succ(func, pred, entry, edge);
            func.blocks[edge].preds.push(pred);
            func.add_edge(edge, hub);
            numbers.push(key);
        }
        for phi in func.phis(entry).to_vec() {
            let mut inputs = vec![func.undef(func[phi].ty); edge_count];
            inputs[first_edge..numbers.len()].copy_from_slice(func.args(phi));
            let merged = func.append(hub, func[phi], &inputs);
            func.set_args(phi, &[merged]);
        }
        func.add_edge(hub, entry);
    }
    // The first entry is the default, so the selector takes the place of its key.
    keys[0] = func.append(hub, Inst::new(Op::Phi, Type::I32), &numbers);
    func.append(hub, Inst::new(Op::Switch, Type::VOID), &keys);
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    /// Outside the region, or in a finished component.
    #[default]
    Ignored,
    Unseen,
    /// On the stack, at this height.
    Open(usize),
}

/// Tarjan's algorithm, with an explicit stack so that a deep graph cannot overflow the real one.
#[derive(Default)]
struct CycleFinder {
    visits: SecondaryMap<Block, Visit>,
}

impl CycleFinder {
    /// The components of `region` that have more than one block.
    fn cycles(&mut self, func: &Function, region: &[Block]) -> Vec<Vec<Block>> {
        for &block in region {
            self.visits[block] = Visit::Unseen;
        }
        let mut cycles = Vec::new();
        let mut open = Vec::new();
        // Each frame of the search: unvisited successors, the block's height in `open`, and its low link.
        let mut path = vec![(region, 0, 0)];
        loop {
            let (unvisited, height, lowest) = path.last_mut().expect("the region is at the bottom");
            if let Some(&next) = unvisited.split_off_first() {
                match self.visits[next] {
                    Visit::Ignored => {}
                    Visit::Open(other) => *lowest = other.min(*lowest),
                    Visit::Unseen => {
                        self.visits[next] = Visit::Open(open.len());
                        path.push((&func.blocks[next].succs, open.len(), open.len()));
                        open.push(next);
                    }
                }
                continue;
            }
            let height = *height;
            let lowest = *lowest;
            path.pop();
            let Some((_, _, parent_lowest)) = path.last_mut() else { return cycles };
            *parent_lowest = lowest.min(*parent_lowest);
            if lowest == height {
                let component = open.split_off(height);
                for &block in &component {
                    self.visits[block] = Visit::Ignored;
                }
                if component.len() > 1 {
                    cycles.push(component);
                }
            }
        }
    }
}
