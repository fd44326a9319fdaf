//! Interprets `llvm.amdgcn.wave.reduce.*`, which combine one value from each running lane.

use wavelift_ir::Intrinsic::{self, *};
use wavelift_ir::{Flags, Op, Value};

use super::cell::Cell;
use super::frame::Frame;
use super::{fp, integer};
use crate::mask::lanes_of;

/// What `value` gives every lane, if it is a reduction.
pub(super) fn reduce(intrinsic: Intrinsic, frame: &Frame, value: Value) -> Option<Cell> {
    let op = match intrinsic {
        ReduceAdd => Op::Add,
        ReduceSub => Op::Sub,
        ReduceAnd => Op::And,
        ReduceOr => Op::Or,
        ReduceXor => Op::Xor,
        ReduceSMin => Op::SMin,
        ReduceSMax => Op::SMax,
        ReduceUMin => Op::UMin,
        ReduceUMax => Op::UMax,
        ReduceFAdd => Op::FAdd,
        ReduceFSub => Op::FSub,
        ReduceFMin => Op::MinNum,
        ReduceFMax => Op::MaxNum,
        _ => return None,
    };
    let func = frame.layout.func;
    let ty = func[value].ty;
    let combine = |total, next| {
        if ty.is_float() {
            fp::compute(op, frame.mode.of(ty), &[total, next])
        } else {
            integer::compute(op, Flags::empty(), ty.bits(), &[total, next]).truncate(ty.bits())
        }
    };
    // Sums and differences start from zero.
    let start = matches!(op, Op::Add | Op::Sub | Op::FAdd | Op::FSub).then(Cell::default);
    let operands = lanes_of(frame.active).map(|lane| frame.scalar(func.arg(value, 0), lane));
    start.into_iter().chain(operands).reduce(combine)
}
