//! Moves into vector registers the values that a scalar register cannot carry through divergent control flow.
//!
//! A scalar register holds one value for the whole wave, which is not enough in two cases:
//!
//! - *Temporal divergence*: a value is uniform inside a loop, but lanes leave the loop in different iterations.
//!   It passes through a `PerLane` copy inside the loop. ACO gets the same from the phis of loop-closed SSA
//!   form (LCSSA).
//! - An `i1` phi where lanes reconverge: an `i1` is a lane mask in a scalar register, and lanes bring their bits by
//!   different edges. It becomes an `i32` phi. LLVM's `si-i1-copies` merges the masks instead.
//!
//! A vector register needs no help in either case, since an inactive lane keeps what it has.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::wave::Arrival;
use wavelift_ir::{Block, Function, Inst, IntPred, Op, Type, Value};

use super::uniformity::{Uniformity, blocks_in_loops};
use crate::edit::insert_before_terminator;

/// For each value, the copy that has been made of it.
type Copies = SecondaryMap<Value, PackedOption<Value>>;

/// Turns each `i1` phi at which lanes reconverge into an `i32` phi and a comparison.
pub(super) fn widen_mask_phis(func: &mut Function, cfg: &Cfg, uniformity: &Uniformity) {
    let mut widened = Copies::new();
    for (&block, stop) in cfg.order.iter().zip(&uniformity.plan) {
        if stop.arrival == Arrival::Direct {
            continue;
        }
        let phi_count = func.phis(block).len();
        for index in 0..phi_count {
            let mask = func.blocks[block].insts[index];
            if func[mask].ty != Type::I1 {
                continue;
            }
            let mut inputs = func.args(mask).to_vec();
            for (input, pred) in inputs.iter_mut().zip(func.blocks[block].preds.clone()) {
                *input = match (widened[*input].expand(), func.as_const(*input)) {
                    (Some(wide), _) => wide,
                    (None, Some(bit)) => func.constant(Type::I32, bit),
                    (None, None) => {
                        let wide = func.create(Inst::new(Op::ZExt, Type::I32).at(func[mask].loc), &[*input]);
                        insert_before_terminator(func, pred, wide);
                        wide
                    }
                };
            }
            let wide = func.create(Inst::new(Op::Phi, Type::I32).at(func[mask].loc), &inputs);
            // The mask keeps its number, so that its users need no change.
            let zero = func.int(Type::I32, 0);
            func[mask].op = Op::ICmp(IntPred::Ne);
            func.set_args(mask, &[wide, zero]);
            func.blocks[block].insts[index] = wide;
            func.blocks[block].insts.insert(phi_count, mask);
            widened[mask] = wide.into();
        }
    }
}

/// Makes every use outside a divergent loop of a value from inside it read a `PerLane` copy.
pub(super) fn copy_loop_results(func: &mut Function, cfg: &Cfg, uniformity: &Uniformity) {
    let def_blocks = blocks_in_loops(func, cfg);
    let mut copies = Copies::new();
    let mut pending = Vec::new();
    for &block in &cfg.order {
        let data = &func.blocks[block];
        for &user in &data.insts {
            let is_phi = func[user].op == Op::Phi;
            for (index, &arg) in func.args(user).iter().enumerate() {
                let Some(def_block) = def_blocks[arg].expand() else { continue };
                let use_block = if is_phi { data.preds[index] } else { block };
                if uniformity.leaves_divergent_loop(cfg, def_block, use_block) {
                    pending.push((user, index, def_block, use_block));
                }
            }
        }
    }
    for (user, index, def_block, use_block) in pending {
        let value = func.arg(user, index);
        let copy = copies[value].expand().unwrap_or_else(|| copy_in(func, def_block, value));
        copies[value] = copy.into();
        func.args_mut(user)[index] =
            if func[value].ty == Type::I1 { narrow_for(func, user, use_block, copy) } else { copy };
    }
}

/// Makes the `PerLane` copy of `value` at the end of its block. A mask is widened first.
fn copy_in(func: &mut Function, def_block: Block, mut value: Value) -> Value {
    let loc = func[value].loc;
    if func[value].ty == Type::I1 {
        value = func.create(Inst::new(Op::ZExt, Type::I32).at(loc), &[value]);
        insert_before_terminator(func, def_block, value);
    }
    let copy = func.create(Inst::new(Op::PerLane, func[value].ty).at(loc), &[value]);
    insert_before_terminator(func, def_block, copy);
    copy
}

/// Makes a mask from `wide` just before `user` reads it in the block `use_block`.
fn narrow_for(func: &mut Function, user: Value, use_block: Block, wide: Value) -> Value {
    let zero = func.int(Type::I32, 0);
    let mask = func.create(Inst::new(Op::ICmp(IntPred::Ne), Type::I1).at(func[user].loc), &[wide, zero]);
    if func[user].op == Op::Phi {
        insert_before_terminator(func, use_block, mask);
    } else {
        let insts = &mut func.blocks[use_block].insts;
        let at = insts.iter().position(|&inst| inst == user).expect("the user is in its block");
        insts.insert(at, mask);
    }
    mask
}
