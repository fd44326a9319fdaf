//! The call graph: which functions the kernels reach, and how often each calls each other.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Contents, FuncId, Function, Module, Objective, Op};

use crate::rewrite::instructions;

/// A function or a kernel.
#[derive(Clone, Default)]
pub struct Node {
    /// Its own instructions.
    pub size: u64,
    /// Whether it has a `ret`.
    pub returns: bool,
    pub objective: Objective,
    /// Each function that it calls, and in how many places.
    pub calls: Vec<(FuncId, u64)>,
}

pub struct CallGraph {
    pub kernels: Vec<Node>,
    pub functions: SecondaryMap<FuncId, Node>,
    /// The functions that are reached, each after those that it calls, unless the call closes a cycle.
    pub bottom_up: Vec<FuncId>,
    /// The callees of the calls that close a cycle. Every cycle has at least one.
    pub cycle_heads: Vec<FuncId>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    NotYet,
    OnThePath,
    Done,
}

impl Node {
    fn of(func: &Function) -> Self {
        let size = func.blocks.values().map(|data| data.insts.len() as u64).sum();
        let mut terminators = func.blocks.values().filter_map(|data| data.insts.last());
        let returns = terminators.any(|&last| func[last].op == Op::Return);
        let mut callees = Vec::new();
        if func.may_contain(Contents::CALLS) {
            let calls = instructions(func).filter(|&value| func[value].op == Op::Call);
            callees.extend(calls.map(|call| FuncId::from_u32(func[call].imm)));
        }
        callees.sort_unstable();
        let calls = callees.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as u64)).collect();
        Self { size, returns, objective: func.attributes.objective, calls }
    }
}

impl CallGraph {
    pub fn new(module: &Module, kernels: &[Function]) -> Self {
        let kernels: Vec<Node> = kernels.iter().map(Node::of).collect();
        let mut functions = SecondaryMap::<FuncId, Node>::new();
        let mut bottom_up = Vec::new();
        let mut cycle_heads = Vec::new();
        let mut visits = SecondaryMap::<FuncId, Visit>::new();

        // A depth-first search. Each entry is a function to enter, or one to leave.
        let roots = kernels.iter().flat_map(|kernel| &kernel.calls);
        let mut stack: Vec<_> = roots.rev().map(|&(id, _)| (id, Visit::OnThePath)).collect();
        while let Some((id, next)) = stack.pop() {
            match (visits[id], next) {
                (_, Visit::Done) => {
                    visits[id] = Visit::Done;
                    bottom_up.push(id);
                }
                (Visit::NotYet, _) => {
                    visits[id] = Visit::OnThePath;
                    functions[id] = Node::of(&module.functions[id]);
                    stack.push((id, Visit::Done));
                    stack.extend(
                        functions[id].calls.iter().rev().map(|&(callee, _)| (callee, Visit::OnThePath)),
                    );
                }
                (Visit::OnThePath, _) => cycle_heads.push(id),
                (Visit::Done, _) => {}
            }
        }
        Self { kernels, functions, bottom_up, cycle_heads }
    }

    /// The indices of the kernels that call anything.
    pub fn kernels_with_calls(&self) -> impl Iterator<Item = usize> {
        (0..self.kernels.len()).filter(|&index| !self.kernels[index].calls.is_empty())
    }

    /// The nodes of all that is reached, bottom-up, with the kernels last. A kernel has no id.
    pub fn nodes(&self) -> impl Iterator<Item = (Option<FuncId>, &Node)> {
        let functions = self.bottom_up.iter().map(|&id| (Some(id), &self.functions[id]));
        functions.chain(self.kernels.iter().map(|kernel| (None, kernel)))
    }
}
