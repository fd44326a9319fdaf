//! The cache of analyses that the passes over one kernel share, like LLVM's `FunctionAnalysisManager`.
//!
//! Unlike in LLVM, no pass declares what it preserves. The context keeps a copy of the CFG's edges and of each
//! simplified instruction, and compares with that to see what is out of date, which is far cheaper than analysing.

use std::rc::Rc;

use cranelift_entity::packed_option::ReservedValue;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Op, Type};

use crate::Globals;
use crate::facts::Facts;
use crate::simplify::ValueTable;
use crate::variance::Variances;

/// The state that the passes over one kernel share.
pub struct Context<'a> {
    /// The globals of the kernel's module.
    pub globals: &'a Globals,
    /// The last graph that was analysed, as each block's successors and then a separator.
    edges: Vec<Block>,
    cfg: Option<Rc<Cfg>>,
    pub(crate) facts: Facts,
    pub(crate) table: ValueTable,
    /// Left by `shape-addresses` for `merge-accesses`, which runs straight after it.
    pub(crate) variances: Variances,
}

impl<'a> Context<'a> {
    /// A context that knows nothing yet, for one kernel of the module with these globals.
    pub fn new(globals: &'a Globals) -> Self {
        Self {
            globals,
            edges: Vec::new(),
            cfg: None,
            facts: Facts::default(),
            table: ValueTable::default(),
            variances: Variances::default(),
        }
    }

    /// The dominator tree and loops of `func`. They are computed again only if an edge has changed.
    pub fn cfg(&mut self, func: &Function) -> Rc<Cfg> {
        let separator = Block::reserved_value();
        let mut known = self.edges.iter();
        let is_same = func.blocks.values().all(|data| {
            data.succs.iter().all(|succ| known.next() == Some(succ)) && known.next() == Some(&separator)
        });
        if !is_same || known.next().is_some() {
            self.cfg = None;
            self.edges.clear();
            for data in func.blocks.values() {
                self.edges.extend_from_slice(&data.succs);
                self.edges.push(separator);
            }
        }
        self.cfg.get_or_insert_with(|| Rc::new(Cfg::new(func))).clone()
    }

    /// What is known about the values of `func`. Passes keep the meaning of a value, so what the simplifier
    /// found still holds, and only what it has not seen is looked at.
    pub fn facts(&mut self, func: &Function) -> &Facts {
        let cfg = self.cfg(func);
        self.facts.extend(func, self.globals);
        for &block in &cfg.order {
            for &value in &func.blocks[block].insts {
                if func[value].ty == Type::VOID || self.table.has_seen(func, value) {
                    continue;
                }
                if func[value].op == Op::Phi {
                    self.facts.visit_phi(func, None, value, |_| true);
                } else {
                    self.facts.visit(func, value);
                }
            }
        }
        &self.facts
    }
}

/// How many entries to reserve in a table of values that later passes will extend. Unused capacity costs no time.
pub(crate) fn room_for_values(func: &Function) -> usize {
    3 * func.value_count() + 64
}
