//! Edits of the control-flow graph that keep successors, predecessors and phis consistent, like LLVM's
//! `BasicBlockUtils`. Operand `i` of a phi comes from predecessor `i` of its block.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use wavelift_ir::{Block, Function, Inst, Op, Type, Unrolling, Value};

/// Editing an edge takes a search of the lists at its ends, so passes leave it alone if those are longer than this.
pub(crate) const EDGE_LIMIT: usize = 256;

/// A short list of operands.
pub type Values = SmallVec<[Value; 8]>;

/// Where `pred` stands among the predecessors of `block`, and so among each phi's operands.
pub fn pred_index(func: &Function, block: Block, pred: Block) -> usize {
    func.blocks[block].preds.iter().position(|&other| other == pred).expect("the edge exists")
}

/// What each phi of `block` receives from `pred`.
pub fn phi_inputs(func: &Function, block: Block, pred: Block) -> Values {
    let index = pred_index(func, block, pred);
    func.phis(block).iter().map(|&phi| func.arg(phi, index)).collect()
}

/// Makes `pred` a new predecessor of `block`, with one input for each phi. Successors are not changed.
pub fn add_pred(func: &mut Function, block: Block, pred: Block, inputs: &[Value]) {
    func.blocks[block].preds.push(pred);
    for (position, &input) in inputs.iter().enumerate() {
        let phi = func.blocks[block].insts[position];
        let mut args = Values::from_slice(func.args(phi));
        args.push(input);
        func.set_args(phi, &args);
    }
}

/// Takes `pred` and its phi inputs out of `block`. Successors are not changed.
pub fn remove_pred(func: &mut Function, block: Block, pred: Block) {
    let index = pred_index(func, block, pred);
    func.blocks[block].preds.remove(index);
    for position in 0..func.phis(block).len() {
        let phi = func.blocks[block].insts[position];
        let mut args = Values::from_slice(func.args(phi));
        args.remove(index);
        func.set_args(phi, &args);
    }
}

/// Lets `new` take over the phi inputs of `old`, if that leads to `block`. Successors are not changed.
pub fn rename_pred(func: &mut Function, block: Block, old: Block, new: Block) {
    if let Some(pred) = func.blocks[block].preds.iter_mut().find(|pred| **pred == old) {
        *pred = new;
    }
}

/// Makes the terminator of `from` name `new` wherever it named `old`. Predecessors are not changed.
pub fn rename_succ(func: &mut Function, from: Block, old: Block, new: Block) {
    for succ in &mut func.blocks[from].succs {
        if *succ == old {
            *succ = new;
        }
    }
}

/// Moves the edges from `from` to `old` over to `new`, which is not yet a successor and whose phis
/// receive `inputs`.
pub fn redirect(func: &mut Function, from: Block, old: Block, new: Block, inputs: &[Value]) {
    remove_pred(func, old, from);
    rename_succ(func, from, old, new);
    add_pred(func, new, from, inputs);
}

/// Makes `block` jump to `target`, one of its successors, and removes its other edges.
pub fn keep_only_edge(func: &mut Function, block: Block, target: Block) {
    for succ in std::mem::take(&mut func.blocks[block].succs) {
        if succ != target && func.blocks[succ].preds.contains(&block) {
            remove_pred(func, succ, block);
        }
    }
    func.blocks[block].succs.push(target);
    let last = func.terminator(block);
    func[last].op = Op::Jump;
    func[last].imm = Unrolling::ByCost.to_imm();
    func.set_args(last, &[]);
}

/// Ends `block` with a jump to `target`, whose phis are the caller's to extend.
pub fn append_jump(func: &mut Function, block: Block, target: Block) {
    func.append(block, Inst::new(Op::Jump, Type::VOID), &[]);
    func.add_edge(block, target);
}

/// Turns the return that ends `block` into a jump to `target`, whose phis are the caller's to extend.
pub fn return_to(func: &mut Function, block: Block, target: Block) {
    let last = func.terminator(block);
    func[last].op = Op::Jump;
    func.set_args(last, &[]);
    func.blocks[block].succs.push(target);
    func.blocks[target].preds.push(block);
}

/// Puts `value` last in `block`, but for the terminator.
pub fn insert_before_terminator(func: &mut Function, block: Block, value: Value) {
    let insts = &mut func.blocks[block].insts;
    insts.insert(insts.len() - 1, value);
}

/// Puts a new block on the edges from `from` to `to`.
pub fn split_edge(func: &mut Function, from: Block, to: Block) -> Block {
    let middle = func.new_block();
    rename_succ(func, from, to, middle);
    rename_pred(func, to, from, middle);
    func.blocks[middle].preds.push(from);
    append_jump(func, middle, to);
    middle
}

/// Gives the successors of `old` to `new`, which has none. No instruction moves.
pub fn move_succs(func: &mut Function, old: Block, new: Block) {
    let succs = std::mem::take(&mut func.blocks[old].succs);
    for &succ in &succs {
        rename_pred(func, succ, old, new);
    }
    func.blocks[new].succs = succs;
}

/// Makes `preds` reach `block` through one new block, which becomes its last predecessor. This is how a loop
/// gets a preheader or a single latch.
pub fn split_predecessors(func: &mut Function, preds: &[Block], block: Block) -> Block {
    let new = func.new_block();
    let old = std::mem::take(&mut func.blocks[block].preds);
    let mut sorted = preds.to_vec();
    sorted.sort_unstable();
    let moves: Vec<_> = old.iter().map(|pred| sorted.binary_search(pred).is_ok()).collect();
    for position in 0..func.phis(block).len() {
        let phi = func.blocks[block].insts[position];
        let mut moved = Values::new();
        let mut kept = Values::new();
        for (&input, &moves) in func.args(phi).iter().zip(&moves) {
            if moves {
                moved.push(input);
            } else {
                kept.push(input);
            }
        }
        let all_agree = moved.iter().all(|&input| input == moved[0]);
        kept.push(if all_agree { moved[0] } else { func.append(new, func[phi], &moved) });
        func.set_args(phi, &kept);
    }
    for (pred, moves) in old.into_iter().zip(moves) {
        if moves {
            func.blocks[new].preds.push(pred);
            rename_succ(func, pred, block, new);
        } else {
            func.blocks[block].preds.push(pred);
        }
    }
    append_jump(func, new, block);
    new
}

/// A deferred "replace all uses with". The IR has no use lists, so a pass collects its replacements here and
/// then rewrites all operands in one sweep.
#[derive(Default)]
pub struct Replacements {
    targets: Vec<PackedOption<Value>>,
}

impl Replacements {
    /// An empty set, with room for this many values.
    pub fn for_values(count: usize) -> Self {
        Self { targets: Vec::with_capacity(count) }
    }

    /// Replaces `old` by `new`. Following replacements from `new` must not lead back to `old`.
    pub fn insert(&mut self, old: Value, new: Value) {
        if self.targets.len() <= old.index() {
            self.targets.resize(self.targets.capacity().max(old.index() + 1), None.into());
        }
        self.targets[old.index()] = new.into();
    }

    /// Whether `value` has been replaced.
    pub fn contains(&self, value: Value) -> bool {
        self.target(value).is_some()
    }

    /// The direct replacement of `value`, which may have been replaced in its turn.
    pub fn target(&self, value: Value) -> Option<Value> {
        self.targets.get(value.index())?.expand()
    }

    /// The end of the chain of replacements from `value`. Halves the path, as union-find does.
    pub fn resolve(&mut self, mut value: Value) -> Value {
        while let Some(next) = self.target(value) {
            let Some(further) = self.target(next) else { return next };
            self.targets[value.index()] = further.into();
            value = further;
        }
        value
    }

    /// Rewrites the operands of `user`.
    pub fn rewrite(&mut self, func: &mut Function, user: Value) {
        if self.targets.is_empty() {
            return;
        }
        for arg in func.args_mut(user) {
            if self.contains(*arg) {
                *arg = self.resolve(*arg);
            }
        }
    }

    /// Rewrites every operand in `func`, and drops the replaced instructions from their blocks.
    pub fn apply(&mut self, func: &mut Function) {
        if self.targets.is_empty() {
            return;
        }
        for block in func.blocks.keys() {
            let mut insts = std::mem::take(&mut func.blocks[block].insts);
            insts.retain(|&value| !self.contains(value));
            for &value in &insts {
                self.rewrite(func, value);
            }
            func.blocks[block].insts = insts;
        }
    }
}

/// Empties the blocks that no path reaches, and gives the others in reverse postorder. No block is
/// renumbered.
pub fn detach_unreachable(func: &mut Function) -> Vec<Block> {
    let order = wavelift_ir::cfg::reverse_postorder(func);
    if order.len() == func.blocks.len() {
        return order;
    }
    let mut reached = SecondaryMap::<Block, bool>::new();
    for &block in &order {
        reached[block] = true;
    }
    for block in func.blocks.keys().filter(|&block| !reached[block]) {
        if matches!(func.blocks[block].insts[..], [only] if func[only].op == Op::Unreachable) {
            func.blocks[block].preds.clear();
            continue;
        }
        for succ in std::mem::take(&mut func.blocks[block]).succs {
            if reached[succ] && func.blocks[succ].preds.contains(&block) {
                remove_pred(func, succ, block);
            }
        }
        func.append(block, Inst::new(Op::Unreachable, Type::VOID), &[]);
    }
    order
}
