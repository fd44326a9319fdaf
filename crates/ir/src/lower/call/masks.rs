//! Expands the intrinsics on lane masks that simpler ones can stand for.
//!
//! A *lane mask* has one bit for each lane of a wave. A *ballot* makes one from each lane's own `i1`.

use crate::error::{Fallible, refuse};
use crate::lower::Lowering;
use crate::{FloatPred, Inst, IntPred, Intrinsic, Op, Type, Value};

/// The comparison that LLVM gives this number.
fn comparison(number: u128) -> Option<Op> {
    use IntPred::*;
    const FOR_INTEGERS: [IntPred; 10] = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle];
    match number {
        0..16 => Some(Op::FCmp(FloatPred(number as u8))),
        32..42 => Some(Op::ICmp(FOR_INTEGERS[number as usize - 32])),
        _ => None,
    }
}

impl Lowering {
    /// `llvm.amdgcn.icmp` and `fcmp`: the ballot of a comparison.
    pub(super) fn compare_lanes(
        &mut self,
        ty: Type,
        left: Value,
        right: Value,
        predicate: Value,
    ) -> Fallible<Value> {
        let Some(op) = self.body.func.as_const(predicate).and_then(comparison) else {
            return refuse(self.body.loc, "the last argument must be the number of a comparison");
        };
        let holds = self.body.emit(Inst::new(op, Type::I1), &[left, right]);
        Ok(self.body.emit(Inst::new(Op::Intrinsic(Intrinsic::Ballot), ty), &[holds]))
    }

    /// `llvm.amdgcn.inverse.ballot`: each lane's own bit of `mask`.
    pub(super) fn inverse_ballot(&mut self, mask: Value) -> Value {
        let ty = self.type_of(mask);
        // A lane finds its number by counting the lanes below it.
        let all_lanes = self.body.func.int(Type::I32, -1);
        let mut lane = self.body.func.int(Type::I32, 0);
        for count in [Intrinsic::MbcntLo, Intrinsic::MbcntHi] {
            lane = self.body.emit(Inst::new(Op::Intrinsic(count), Type::I32), &[all_lanes, lane]);
        }
        let lane = self.body.converted(Op::ZExt, lane, ty);
        let shifted = self.body.emit(Inst::new(Op::LShr, ty), &[mask, lane]);
        self.body.emit(Inst::new(Op::Trunc, Type::I1), &[shifted])
    }
}
