//! Joins phis of bytes and halves that are only ever packed into one word, as LLVM's `foldOpIntoPhi` would.
//!
//! ```text
//! a = phi a0, a1;  b = phi b0, b1;  w = pack16 a, b    =>    w = phi (pack16 a0, b0), (pack16 a1, b1)
//! ```
//!
//! A front end may carry a loaded vector round a loop element by element. The packing then meets the unpacking in the
//! predecessor, where the simplifier cancels the two. Needs legal types, and may leave dead code.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::{Block, Contents, Function, Inst, Op, Value};

use crate::dead_code::{self, UseCounts};
use crate::edit::{self, Replacements, Values};
use crate::rewrite::instructions;

/// How many operations may lie between a phi and its word. A byte takes four.
const DEPTH: u32 = 5;

/// Replaces each word that is made of nothing but such phis by a phi.
pub fn pack_phis(func: &mut Function) {
    let has_phis = || func.blocks.keys().any(|block| !func.phis(block).is_empty());
    if !func.may_contain(Contents::PACKED_HALVES) || !has_phis() {
        return;
    }
    let mut phis = Values::new();
    let is_candidate = |&value: &Value| {
        phis.clear();
        func[value].op == Op::Pack16 && collect_phis(func, value, DEPTH, &|_| true, &mut phis)
    };
    let words: Vec<Value> = instructions(func).filter(is_candidate).collect();
    if words.is_empty() {
        return;
    }
    let uses = dead_code::sweep(func);
    let def_blocks = func.value_blocks();
    let mut replacements = Replacements::default();
    for word in words {
        if let Some(block) = block_of_parts(func, word, &uses, &def_blocks) {
            let preds = func.blocks[block].preds.clone();
            let inputs: Values = preds.iter().enumerate().map(|edge| translate(func, word, edge)).collect();
            let phi = func.create(Inst::new(Op::Phi, func[word].ty).at(func[word].loc), &inputs);
            let end = func.phis(block).len();
            func.blocks[block].insts.insert(end, phi);
            replacements.insert(word, phi);
        }
    }
    replacements.apply(func);
}

/// Adds the phis that `value` is made of to `phis`. Fails if it needs anything else, or a value that is not `allowed`.
fn collect_phis(
    func: &Function,
    value: Value,
    depth: u32,
    allowed: &impl Fn(Value) -> bool,
    phis: &mut Values,
) -> bool {
    match func[value].op {
        Op::Const => true,
        Op::Phi => {
            phis.push(value);
            true
        }
        Op::Pack16 | Op::Or | Op::And | Op::Shl | Op::ZExt | Op::Trunc | Op::Bitcast if depth > 0 => {
            let is_part = |&arg: &Value| {
                (allowed(arg) || func[arg].op == Op::Const)
                    && collect_phis(func, arg, depth - 1, allowed, phis)
            };
            func.args(value).iter().all(is_part)
        }
        _ => false,
    }
}

/// The block of the phis that make up `word`, if there are several, and they are worth joining.
fn block_of_parts(
    func: &Function,
    word: Value,
    uses: &UseCounts,
    def_blocks: &SecondaryMap<Value, PackedOption<Block>>,
) -> Option<Block> {
    let mut phis = Values::new();
    if def_blocks[word].is_none()
        || !collect_phis(func, word, DEPTH, &|part| uses[part.index()] == 1, &mut phis)
    {
        return None;
    }
    let block = def_blocks[*phis.get(1)?].expand()?;
    // Packing what a loop computes would cost an instruction in every round.
    let is_only_moved = |&input: &Value| {
        let op = func[input].op;
        op.is_floating()
            || matches!(op, Op::LShr | Op::Bitcast | Op::ExtractElement | Op::Load | Op::Intrinsic(_))
    };
    let fits = |&phi: &Value| def_blocks[phi] == block.into() && func.args(phi).iter().all(is_only_moved);
    phis.iter().all(fits).then_some(block)
}

/// *Phi translation*: computes `value` at the end of a predecessor, with each phi's input from there.
fn translate(func: &mut Function, value: Value, edge: (usize, &Block)) -> Value {
    let (index, &pred) = edge;
    match func[value].op {
        Op::Const => value,
        Op::Phi => func.arg(value, index),
        _ => {
            let parts = Values::from_slice(func.args(value));
            let args: Values = parts.into_iter().map(|part| translate(func, part, edge)).collect();
            let copy = func.create(func[value], &args);
            edit::insert_before_terminator(func, pred, copy);
            copy
        }
    }
}
