//! Keeps floating-point operations on their side of each write of MODE, the register that holds the rounding mode and
//! the treatment of denormals and overflow. LLVM gets this from `strictfp` and the constrained intrinsics.
//!
//! Every other pass takes such an operation to depend on its operands alone. So in a function that writes MODE, the
//! values that enter and leave floating-point code pass through a `mode.barrier`, which stays in its place and hides
//! its operand. Nothing is then folded under the wrong mode, moved across a write, or shared between two modes.
//!
//! A *region* is a stretch of one block without a write. Within it, one operation feeds the next directly, so that
//! they can still be fused.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Effect, Function, Inst, Intrinsic, Op, Value};

use crate::edit::Replacements;

/// The number that `s_setreg` knows MODE by, and the bits of its field that hold such a number.
const MODE: u128 = 1;
const REGISTER_BITS: u128 = 63;

/// Whether `value` writes a part of MODE.
pub(crate) fn writes_mode(func: &Function, value: Value) -> bool {
    func[value].op == Op::Intrinsic(Intrinsic::SetRegister)
        && func.as_const(func.arg(value, 0)).is_some_and(|field| field & REGISTER_BITS == MODE)
}

/// Whether what `value` gives may depend on MODE.
fn reads_mode(func: &Function, value: Value) -> bool {
    use Op::*;
    let inst = &func[value];
    let only_moves_bits = matches!(inst.op, Bitcast | Select | Freeze | FNeg | FAbs | CopySign | IsFpClass)
        || matches!(
            inst.op,
            ExtractElement | InsertElement | ShuffleVector | BuildVector | ExtractValue | InsertValue
        );
    let has_floats = inst.ty.is_float() || func.args(value).iter().any(|&arg| func[arg].ty.is_float());
    inst.effect() == Effect::Pure && has_floats && !only_moves_bits
}

/// Puts a `mode.barrier` on each value that enters or leaves the floating-point code of a region.
pub(crate) fn pin_float_operations(func: &mut Function) {
    let regions = number_regions(func);
    let mut leaves_region = SecondaryMap::<Value, bool>::new();
    for &user in func.blocks.values().flat_map(|data| &data.insts) {
        for &arg in func.args(user) {
            leaves_region[arg] |= regions[arg].is_some() && regions[arg] != regions[user];
        }
    }

    let mut replacements = Replacements::default();
    for block in func.blocks.keys() {
        for value in std::mem::take(&mut func.blocks[block].insts) {
            let loc = func[value].loc;
            let pin = |func: &mut Function, operand: Value| {
                let barrier = Inst::new(Op::Intrinsic(Intrinsic::ModeBarrier), func[operand].ty);
                func.append(block, barrier.at(loc), &[operand])
            };
            if regions[value].is_none() {
                func.blocks[block].insts.push(value);
                continue;
            }
            let mut args = func.args(value).to_vec();
            for (position, arg) in args.iter_mut().enumerate() {
                if regions[*arg] != regions[value] && !is_immediate(func[value].op, position) {
                    *arg = pin(func, *arg);
                }
            }
            // An aggregate cannot pass a barrier. Only `frexp` gives one, and it does not round.
            if leaves_region[value] && !func[value].ty.is_aggregate() {
                let inst = func[value];
                let copy = func.append(block, inst, &args);
                replacements.insert(value, pin(func, copy));
            } else {
                func.set_args(value, &args);
                func.blocks[block].insts.push(value);
            }
        }
    }
    replacements.apply(func);
}

/// The region of each operation that depends on MODE.
fn number_regions(func: &Function) -> SecondaryMap<Value, Option<u32>> {
    let mut regions = SecondaryMap::new();
    let mut region = 0;
    for data in func.blocks.values() {
        region += 1;
        for &value in &data.insts {
            if writes_mode(func, value) {
                region += 1;
            } else if reads_mode(func, value) {
                regions[value] = Some(region);
            }
        }
    }
    regions
}

/// Whether this operand of `op` must stay a constant.
fn is_immediate(op: Op, position: usize) -> bool {
    matches!(op, Op::Intrinsic(intrinsic) if intrinsic.immediates().any(|other| other == position))
}
