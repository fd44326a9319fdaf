//! Expands the `llvm.nvvm` intrinsics that are ordinary operations in the IR: arithmetic, barriers, fences, atomics.
//!
//! The optimiser then needs no rules of its own for them. LLVM's `AutoUpgrade` rewrites several in the same way.

use super::callee::{Callee, Nvvm};
use super::nvvm_ptx::Instruction;
use super::{names, nvvm_names};
use crate::lower::Lowering;
use crate::{
    Access, Dialect, Flags, FuncId, Function, Inst, IntPred, Intrinsic, Op, Ordering, Param, Promises, Scope,
    Type, Value,
};

/// An intrinsic that is in no table of names, and has been met.
#[derive(Clone)]
pub(crate) enum NamedNvvm {
    Instruction(Instruction),
    /// It stays a call of a function without a body. The back end answers `llvm.nvvm.reflect`, and refuses the others
    /// only if that answer leaves them reachable.
    Undefined(String),
    /// The same, once its first call has given it a type.
    Declared(FuncId),
}

impl Lowering {
    /// The intrinsic called `name`, if it is NVIDIA's and no other operation stands for it.
    pub(super) fn nvvm_intrinsic(&mut self, name: &str) -> Option<Callee> {
        let is_nvptx = self.module.dialect == Dialect::Nvptx;
        let key = match name {
            // LLVM upgrades two of libdevice's names to these. Like `llvm.sin`, the first is an approximation.
            "llvm.tanh.f32" if is_nvptx => "tanh.approx.f32",
            "llvm.convert.from.fp16.f32" if is_nvptx => "h2f",
            _ => name.strip_prefix("llvm.nvvm.")?,
        };
        // The type of a pointer is the one part of a name that says nothing about the instruction.
        let key = match key.rsplit_once('.') {
            Some((stem, suffix)) if matches!(suffix.as_bytes(), [b'p', b'0'..=b'9', ..]) => stem,
            _ => key,
        };
        let named = match Instruction::named(key) {
            Some(instruction) if !nvvm_names::is_rewritten(key) => NamedNvvm::Instruction(instruction),
            _ if names::find_intrinsic(name).is_some() => return None,
            _ if is_nvptx || key == "reflect" => NamedNvvm::Undefined(name.to_owned()),
            _ => return None,
        };
        self.named_nvvm.push(named);
        Some(Callee::Nvvm(Nvvm::Named(self.named_nvvm.len() as u32 - 1)))
    }

    fn named_nvvm_call(&mut self, index: usize, ty: Type, args: &[Value]) -> Option<Value> {
        let id = match self.named_nvvm[index].clone() {
            NamedNvvm::Instruction(instruction) => return self.ptx_instruction(instruction, ty, args),
            NamedNvvm::Undefined(name) => {
                let params = args.iter().map(|&arg| Param::new(self.type_of(arg))).collect();
                self.module.functions.push(Function::new(name, params, ty))
            }
            NamedNvvm::Declared(id) => id,
        };
        self.named_nvvm[index] = NamedNvvm::Declared(id);
        Some(self.body.emit(Inst::new(Op::Call, ty).with_imm(id.as_u32()), args))
    }

    /// The operations that a call of `callee` stands for; `None` if its types are wrong.
    pub(super) fn nvvm_call(&mut self, callee: Nvvm, ty: Type, args: &[Value]) -> Option<Value> {
        let approximate = |op| Inst::new(op, ty).with_flags(Flags::AFN);
        Some(match (callee, args) {
            (Nvvm::Exact(op), _) => self.body.emit(Inst::new(op, ty), args),
            (Nvvm::Named(index), _) => self.named_nvvm_call(index as usize, ty, args)?,
            (Nvvm::Unfused(op), &[left, right]) => {
                // Nothing fuses with an `fma`. Multiplying by 1 and adding -0 change no number.
                let (one, negative_zero) = match ty {
                    Type::F32 => (1f32.to_bits().into(), (-0f32).to_bits().into()),
                    Type::F64 => (1f64.to_bits().into(), (-0f64).to_bits().into()),
                    _ => return None,
                };
                let operands = match op {
                    Op::FAdd => [left, self.body.func.constant(ty, one), right],
                    _ => [left, right, self.body.func.constant(ty, negative_zero)],
                };
                self.body.emit(Inst::new(Op::Fma, ty), &operands)
            }
            (Nvvm::CountBits(op), &[number]) => {
                let count = self.body.emit(Inst::new(op, self.type_of(number)), &[number]);
                self.body.converted(Op::Trunc, count, ty)
            }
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
