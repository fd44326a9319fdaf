//! Blocks, terminators and phis: the control-flow graph of the function under construction.
//!
//! A branch may name a block that comes later, so edges and phi operands are recorded by [`Label`], and are entered
//! into the function when it ends. LLVM lists a phi's operands in any order, with one for each edge. The IR has one
//! for each predecessor, in the order of the block's `preds`.

use std::ops::Range;

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use super::Lowering;
use super::body::Body;
use crate::error::{Fallible, refuse};
use crate::{Block, Flags, Function, Inst, Loc, Op, Type, Value};

/// Names a block that need not have started yet. Labels are numbered as they are mentioned, and blocks as they start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label(u32);
entity_impl!(Label);

/// What the input calls things, for messages.
pub(crate) trait LocalNames {
    fn label(&self, label: Label) -> String;
    /// The name of the forward reference with this number.
    fn forward_reference(&self, index: usize) -> String;
}

struct LabelData {
    first_mention: Loc,
    block: Option<Block>,
}

struct PendingPhi {
    block: Block,
    value: Value,
    /// Its part of [`PendingGraph::incoming`].
    incoming: Range<usize>,
}

/// What must wait until every block is known.
#[derive(Default)]
pub(super) struct PendingGraph {
    labels: PrimaryMap<Label, LabelData>,
    edges: Vec<(Block, Label)>,
    phis: Vec<PendingPhi>,
    incoming: Vec<(Label, Value)>,
    /// The instructions that go to the start of the function, such as those for constant expressions in phis.
    prologue: Vec<Value>,
}

/// Marks the state of the body before a phi's operands were lowered.
pub(crate) struct PhiStart {
    first_incoming: usize,
    first_inst: usize,
}

impl Body {
    pub fn new_label(&mut self, first_mention: Loc) -> Label {
        self.graph.labels.push(LabelData { first_mention, block: None })
    }

    /// Starts the block that `label` names.
    pub fn start_block(&mut self, label: Label, loc: Loc, names: &impl LocalNames) -> Fallible<()> {
        if self.graph.labels[label].block.is_some() {
            return refuse(loc, format!("the label `%{}` is defined twice", names.label(label)));
        }
        self.graph.labels[label].block = Some(self.func.new_block());
        Ok(())
    }

    /// Ends the current block, which must have its terminator.
    pub fn end_block(&mut self) {
        let block = self.current_block();
        self.func.blocks[block].insts = self.open.clone();
        self.open.clear();
    }

    fn current_block(&self) -> Block {
        Block::new(self.func.blocks.len() - 1)
    }

    /// Gives the current block its next successor: for a branch the true one first, and for a switch the default.
    pub fn add_successor(&mut self, label: Label) {
        self.graph.edges.push((self.current_block(), label));
    }

    /// A jump, branch, return or `unreachable`.
    pub fn terminator(&mut self, op: Op, args: &[Value]) -> Value {
        self.emit(Inst::new(op, Type::VOID), args)
    }

    /// For a function that lowering makes itself: gives `block` the open instructions, and then a terminator.
    pub(super) fn close_block(&mut self, block: Block, op: Op, args: &[Value], targets: &[Block]) {
        self.terminator(op, args);
        self.func.blocks[block].insts = std::mem::take(&mut self.open);
        for &target in targets {
            self.func.add_edge(block, target);
        }
    }

    /// Moves the instructions of the current block, from number `first` on, to the start of the function.
    pub(super) fn move_to_prologue(&mut self, first: usize) {
        self.graph.prologue.extend(self.open.drain(first..));
    }

    /// To be called before the first operand of a phi is lowered.
    pub fn start_phi(&self) -> PhiStart {
        PhiStart { first_incoming: self.graph.incoming.len(), first_inst: self.open.len() }
    }

    pub fn add_incoming(&mut self, from: Label, value: Value) {
        self.graph.incoming.push((from, value));
    }

    /// The phi of all that has been added since `start`.
    pub fn end_phi(&mut self, start: PhiStart, ty: Type, flags: Flags) -> Value {
        self.move_to_prologue(start.first_inst);
        let value = self.emit(Inst::new(Op::Phi, ty).with_flags(flags), &[]);
        let incoming = start.first_incoming..self.graph.incoming.len();
        self.graph.phis.push(PendingPhi { block: self.current_block(), value, incoming });
        value
    }

    /// Resolves every value and label that was used before it was defined.
    pub(super) fn finish(mut self, names: &impl LocalNames) -> Fallible<Function> {
        if let Some((index, first_use)) = self.first_unresolved() {
            return refuse(first_use, format!("`%{}` is not defined", names.forward_reference(index)));
        }
        for &(from, label) in &self.graph.edges {
            let to = self.block_of(label, names)?;
            self.func.blocks[from].succs.push(to);
            // Edges come in the order of their blocks, so `preds` is sorted, and a repeat is its last entry.
            if self.func.blocks[to].preds.last() != Some(&from) {
                self.func.blocks[to].preds.push(from);
            }
        }
        self.replace_placeholders();
        let mut args = Vec::new();
        for phi in &self.graph.phis {
            self.order_incoming(phi, &mut args, names)?;
            self.func.set_args(phi.value, &args);
        }
        self.func.blocks[Block::ENTRY].insts.splice(..0, self.graph.prologue);
        Ok(self.func)
    }

    fn block_of(&self, label: Label, names: &impl LocalNames) -> Fallible<Block> {
        let data = &self.graph.labels[label];
        match data.block {
            Some(block) => Ok(block),
            None => refuse(data.first_mention, format!("the label `%{}` is not defined", names.label(label))),
        }
    }

    /// Fills `args` with the operands of `phi`, in the order of its block's predecessors.
    fn order_incoming(
        &self,
        phi: &PendingPhi,
        args: &mut Vec<Value>,
        names: &impl LocalNames,
    ) -> Fallible<()> {
        let loc = self.func[phi.value].loc;
        let preds = &self.func.blocks[phi.block].preds;
        // A compound constant or an expression is a new value each time it is written, so two cannot be compared.
        let is_fresh = |value: Value| self.func[value].op == Op::ConstList || self.func[value].loc == loc;
        args.clear();
        args.resize(preds.len(), Value::reserved_value());
        for &(label, value) in &self.graph.incoming[phi.incoming.clone()] {
            let value = self.definition(value).unwrap_or(value);
            let Ok(position) = preds.binary_search(&self.block_of(label, names)?) else {
                let name = names.label(label);
                return refuse(loc, format!("this phi lists `%{name}`, which does not lead to its block"));
            };
            let earlier = std::mem::replace(&mut args[position], value);
            if !earlier.is_reserved_value() && earlier != value && !is_fresh(value) {
                return refuse(loc, format!("this phi lists two values for `%{}`", names.label(label)));
            }
        }
        if let Some(missing) = args.iter().position(Value::is_reserved_value) {
            let found = self.graph.labels.iter().find(|(_, data)| data.block == Some(preds[missing]));
            let name = found.map_or(String::new(), |(label, _)| names.label(label));
            return refuse(loc, format!("this phi lists no value for `%{name}`, which leads to its block"));
        }
        Ok(())
    }
}

impl Lowering {
    /// A switch. `args` is the tested value, and then the value of each case.
    pub fn switch(&mut self, args: &mut [Value]) -> Fallible<Value> {
        if self.module.wide_bits(self.type_of(args[0])).is_some() {
            self.number_wide_cases(args)?;
        }
        Ok(self.body.terminator(Op::Switch, args))
    }
}
