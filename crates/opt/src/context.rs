//! What the passes over one kernel have learnt, so that the next need not learn it again.
//!
//! No pass has to say what it has changed. The context keeps a copy of the graph and of each simplified
//! instruction, and comparing with that is far cheaper than analysing.

use std::rc::Rc;

use cranelift_entity::packed_option::ReservedValue;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Op};

use crate::Globals;
use crate::facts::Facts;
use crate::guess::Guesses;
use crate::simplify::Memo;

/// The state that the passes over one kernel share.
pub struct Context<'a> {
    /// The globals of the kernel's module.
    pub globals: &'a Globals,
    /// The last graph that was analysed, as each block's successors and then a separator.
    edges: Vec<Block>,
    cfg: Option<Rc<Cfg>>,
    pub(crate) facts: Facts,
    pub(crate) memo: Memo,
    /// As shaping the addresses left them, for the pass that comes straight after.
    pub(crate) guesses: Guesses,
}

impl<'a> Context<'a> {
    /// A context that knows nothing yet, for one kernel of the module with these globals.
    pub fn new(globals: &'a Globals) -> Self {
        let (edges, cfg, facts, memo, guesses) = Default::default();
        Self { globals, edges, cfg, facts, memo, guesses }
    }

    /// The shape of `func`.
    pub fn cfg(&mut self, func: &Function) -> Rc<Cfg> {
        let separator = Block::reserved_value();
        let mut known = self.edges.iter();
        let is_same = func.blocks.values().all(|data| {
            data.succs.iter().all(|succ| known.next() == Some(succ)) && known.next() == Some(&separator)
        });
        if !is_same || known.next().is_some() {
            self.cfg = None;
            self.edges.clear();
            func.blocks.values().for_each(|data| self.edges.extend(data.succs.iter().chain([&separator])));
        }
        self.cfg.get_or_insert_with(|| Rc::new(Cfg::new(func))).clone()
    }

    /// What is known about the values of `func`. Passes keep the meaning of a value, so what the simplifier
    /// found still holds, and only what it has not seen is looked at.
    pub fn facts(&mut self, func: &Function) -> &Facts {
        let cfg = self.cfg(func);
        self.facts.extend(func, self.globals);
        for &value in cfg.order.iter().flat_map(|&block| &func.blocks[block].insts) {
            match func[value].op {
                _ if self.memo.has_seen(func, value) => {}
                Op::Phi => _ = self.facts.visit_phi(func, None, value, |_| true),
                _ => _ = self.facts.visit(func, value),
            }
        }
        &self.facts
    }
}

/// How many entries to reserve in a table of values that later passes will extend. Untouched room is free.
pub(crate) fn room_for_values(func: &Function) -> usize {
    3 * func.value_count() + 64
}
