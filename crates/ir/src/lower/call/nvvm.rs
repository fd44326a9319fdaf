//! Expands the `llvm.nvvm` intrinsics that are ordinary operations in the IR: arithmetic, barriers, fences, atomics.
//!
//! The optimiser then needs no rules of its own for them. LLVM's `AutoUpgrade` rewrites several in the same way.

use super::callee::Nvvm;
use crate::lower::Lowering;
use crate::{Access, Flags, Inst, IntPred, Intrinsic, Op, Ordering, Promises, Scope, Type, Value};

impl Lowering {
    /// The operations that a call of `callee` stands for; `None` if its types are wrong.
    pub(super) fn nvvm_call(&mut self, callee: Nvvm, ty: Type, args: &[Value]) -> Option<Value> {
        let approximate = |op| Inst::new(op, ty).with_flags(Flags::AFN);
        Some(match (callee, args) {
            (Nvvm::Exact(op), _) => self.body.emit(Inst::new(op, ty), args),
            (Nvvm::Approximate(op), _) => self.body.emit(approximate(op), args),
            (Nvvm::ReciprocalSqrt, &[number]) if ty == Type::F32 => {
                let one = self.body.func.constant(ty, 1f32.to_bits().into());
                let root = self.body.emit(approximate(Op::Sqrt), &[number]);
                self.body.emit(approximate(Op::FDiv), &[one, root])
            }
            (Nvvm::Barrier, &[number]) if self.body.func.as_const(number) != Some(0) => {
                self.body.emit(Inst::new(Op::Intrinsic(Intrinsic::NamedBarrier), ty), args)
            }
            (Nvvm::Barrier, [] | [_]) if ty == Type::VOID => self.workgroup_barrier(),
            (Nvvm::OldReduction(intrinsic), &[vote]) if ty == Type::I32 => {
                let zero = self.body.func.int(Type::I32, 0);
                let holds = self.body.emit(Inst::new(Op::ICmp(IntPred::Ne), Type::I1), &[vote, zero]);
                let result = if intrinsic == Intrinsic::BarrierPopc { ty } else { Type::I1 };
                let outcome = self.body.emit(Inst::new(Op::Intrinsic(intrinsic), result), &[zero, holds]);
                self.body.converted(Op::ZExt, outcome, ty)
            }
            (Nvvm::Fence(scope), []) if ty == Type::VOID => self.plain_fence(Ordering::SeqCst, scope),
            (Nvvm::Atomic(op, scope), _) => {
                let aligned = Access::aligned(self.module.align_of(ty));
                // Each stands for one PTX instruction, and so promises what that instruction needs.
                let promises = Promises::IGNORES_DENORMALS | Promises::NOT_PRIVATE;
                let access = Access { ordering: Ordering::Monotonic, scope, promises, ..aligned };
                self.body.emit(Inst::new(op, ty).with_imm(access.to_imm()), args)
            }
            (Nvvm::ReadOnlyLoad, &[address, align]) => {
                let align = u32::try_from(self.body.func.as_const(align)?).ok()?;
                if !align.is_power_of_two() {
                    return None;
                }
                let access = Access::aligned(align.into());
                let load = Inst::new(Op::Load, ty).with_flags(Flags::INVARIANT).with_imm(access.to_imm());
                self.body.emit(load, &[address])
            }
            _ => return None,
        })
    }

    /// Waits for the whole workgroup, and shows each work-item what the others have stored.
    fn workgroup_barrier(&mut self) -> Value {
        self.plain_fence(Ordering::Release, Scope::Workgroup);
        self.body.emit(Inst::new(Op::Intrinsic(Intrinsic::Barrier), Type::VOID), &[]);
        self.plain_fence(Ordering::Acquire, Scope::Workgroup)
    }

    fn plain_fence(&mut self, ordering: Ordering, scope: Scope) -> Value {
        let access = Access { ordering, scope, ..Access::default() };
        self.body.emit(Inst::new(Op::Fence, Type::VOID).with_imm(access.to_imm()), &[])
    }
}
