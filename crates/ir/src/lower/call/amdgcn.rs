//! Expands those of AMD's intrinsics that other operations stand for.
//!
//! Some are old spellings, which LLVM rewrites in `AutoUpgrade`. Others give a struct, which no intrinsic of the IR does.

use super::buffer::{BufferCall, BufferKind};
use crate::error::{Fallible, refuse, shown};
use crate::lower::Lowering;
use crate::lower::memory::StatedAccess;
use crate::{
    Aggregate, AtomicOp, BufferAccess, Flags, Inst, Intrinsic, Op, Ordering, Promises, Scope, Type, Value,
};

/// What one of those intrinsics means.
#[derive(Clone, Copy)]
pub(crate) enum Amdgcn {
    /// An access through a buffer descriptor.
    Buffer(BufferKind, BufferCall),
    /// A load through one, from an offset on which the lanes may agree.
    ScalarBufferLoad,
    /// The four words of a descriptor.
    BufferDescriptor,
    /// This access to an image whose shape has this number.
    Image(Intrinsic, u8),
    /// The ballot of a comparison.
    CompareLanes,
    /// Each lane's own bit of a lane mask.
    InverseBallot,
    /// A struct of the two words that this intrinsic gives.
    Swap(Intrinsic),
    /// A struct of the two results of `v_div_scale`.
    DivScale,
    /// A division that may be 2.5 ulp off.
    FastDivision,
    /// One over the square root, with the largest finite value in place of infinity.
    FiniteRsq,
    /// An `atomicrmw`.
    OldAtomic(AtomicOp),
    /// A `half`, held in an `i16`, from a wider float.
    ToHalfBits,
    /// The other way.
    FromHalfBits,
    /// The bits of MODE that concern floating point.
    FloatMode,
}

impl Lowering {
    pub(super) fn amdgcn_call(&mut self, callee: Amdgcn, ty: Type, args: &[Value]) -> Fallible<Value> {
        Ok(match (callee, args) {
            (Amdgcn::Buffer(kind, call), _) => self.buffer_call(kind, call, ty, args)?,
            (Amdgcn::ScalarBufferLoad, &[descriptor, offset, policy]) => {
                self.scalar_buffer_load(ty, descriptor, offset, policy)?
            }
            (Amdgcn::BufferDescriptor, &[base, stride, records, flags]) if ty == BufferAccess::DESCRIPTOR => {
                self.buffer_descriptor(base, stride, records, flags)
            }
            (Amdgcn::Image(intrinsic, shape), _) => self.image_call(intrinsic, shape, ty, args)?,
            (Amdgcn::CompareLanes, &[left, right, predicate]) => {
                self.compare_lanes(ty, left, right, predicate)?
            }
            (Amdgcn::InverseBallot, &[mask]) if ty == Type::I1 => self.inverse_ballot(mask),
            (Amdgcn::Swap(intrinsic), _) => {
                let pair = self.call_intrinsic(intrinsic, Type::I32.vector(2), args);
                let words = [0, 1].map(|index| self.element_at(pair, index));
                self.struct_of(ty, words)?
            }
            (Amdgcn::DivScale, &[dividend, ..]) => {
                let scaled = self.call_intrinsic(Intrinsic::DivScale, self.type_of(dividend), args);
                let needs_rescaling = self.call_intrinsic(Intrinsic::DivScaleFlag, Type::I1, args);
                self.struct_of(ty, [scaled, needs_rescaling])?
            }
            (Amdgcn::FastDivision, _) => {
                self.body.emit(Inst::new(Op::FDiv, ty).with_flags(Flags::LOOSE_ULP), args)
            }
            (Amdgcn::FiniteRsq, _) if matches!(ty, Type::F32 | Type::F64) => self.finite_rsq(ty, args),
            (Amdgcn::OldAtomic(op), &[address, operand, ref rest @ ..]) if self.type_of(operand) == ty => {
                self.old_atomic(op, address, operand, rest)?
            }
            (Amdgcn::ToHalfBits, &[number]) if ty == Type::I16 => {
                let half = self.body.converted(Op::FPTrunc, number, Type::F16);
                self.body.converted(Op::Bitcast, half, ty)
            }
            (Amdgcn::FromHalfBits, &[bits]) => {
                let half = self.body.converted(Op::Bitcast, bits, Type::F16);
                self.body.converted(Op::FPExt, half, ty)
            }
            (Amdgcn::FloatMode, []) => self.float_mode(ty),
            _ => return self.wrong_types(),
        })
    }

    pub(super) fn call_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Value {
        self.body.emit(Inst::new(Op::Intrinsic(intrinsic), ty), args)
    }

    /// Element number `index` of `vector`. A scalar is its own only element.
    pub(super) fn element_at(&mut self, vector: Value, index: u32) -> Value {
        let ty = self.type_of(vector);
        if !ty.is_vector() {
            return vector;
        }
        let index = self.body.func.int(Type::I32, index.into());
        self.body.emit(Inst::new(Op::ExtractElement, ty.element()), &[vector, index])
    }

    /// The struct of two `members`, which must have the type `ty`.
    fn struct_of(&mut self, ty: Type, members: [Value; 2]) -> Fallible<Value> {
        let fields = members.iter().map(|&member| self.type_of(member)).collect();
        if self.module.intern(Aggregate::Struct { fields, packed: false }) != ty {
            return self.wrong_types();
        }
        Ok(self.body.compound(ty, &members))
    }

    fn finite_rsq(&mut self, ty: Type, args: &[Value]) -> Value {
        let largest: u128 =
            if ty == Type::F32 { f32::MAX.to_bits().into() } else { f64::MAX.to_bits().into() };
        let upper = self.body.func.constant(ty, largest);
        let lower = self.body.func.constant(ty, largest | 1 << (ty.bits() - 1));
        let rsq = self.call_intrinsic(Intrinsic::Rsq, ty, args);
        let capped = self.body.emit(Inst::new(Op::MinNum, ty), &[rsq, upper]);
        self.body.emit(Inst::new(Op::MaxNum, ty), &[capped, lower])
    }

    /// `rest` is empty, or gives the ordering, a scope that LLVM ignores, and whether the access is volatile.
    fn old_atomic(
        &mut self,
        op: AtomicOp,
        address: Value,
        operand: Value,
        rest: &[Value],
    ) -> Fallible<Value> {
        let constant = |index: usize| self.body.func.as_const(*rest.get(index)?);
        let ordering = match constant(0) {
            Some(2) => Ordering::Monotonic,
            Some(4) => Ordering::Acquire,
            Some(5) => Ordering::Release,
            Some(6) => Ordering::AcqRel,
            _ => Ordering::SeqCst,
        };
        let is_volatile = !rest.is_empty() && constant(2) != Some(0);
        let stated = StatedAccess {
            flags: if is_volatile { Flags::VOLATILE } else { Flags::empty() },
            ordering,
            scope: Scope::Agent,
            align: None,
            // Each of these intrinsics was always the hardware's instruction.
            promises: Promises::COARSE_GRAINED | Promises::IGNORES_DENORMALS | Promises::NOT_PRIVATE,
            is_elementwise: false,
        };
        let ty = self.type_of(operand);
        // They are older than the type `bfloat`.
        let holds_bfloats = op == AtomicOp::FAdd && ty == Type::I16.vector(2);
        let operand_type = if holds_bfloats { Type::BF16.vector(2) } else { ty };
        let operand = self.body.converted(Op::Bitcast, operand, operand_type);
        let old = self.atomic_rmw(op, address, operand, stated)?;
        Ok(self.body.converted(Op::Bitcast, old, ty))
    }

    /// `llvm.get.fpmode`.
    fn float_mode(&mut self, ty: Type) -> Value {
        /// `hwreg(HW_REG_MODE, 0, 24)`.
        const LOW_BITS_OF_MODE: i64 = 1 | 23 << 11;
        /// Rounding, denormals, the two clamps, the IEEE bit and the exceptions that trap.
        const FLOAT_FIELDS: i64 = 0x87_f3ff;
        let field = self.body.func.int(Type::I32, LOW_BITS_OF_MODE);
        let mode = self.call_intrinsic(Intrinsic::GetRegister, ty, &[field]);
        let mask = self.body.func.int(Type::I32, FLOAT_FIELDS);
        self.body.emit(Inst::new(Op::And, ty), &[mode, mask])
    }

    /// `llvm.read_register`. Only EXEC means the same in our code as in LLVM's.
    pub(super) fn read_register(&mut self, ty: Type, name: &[u8]) -> Fallible<Value> {
        let half = match (name, ty) {
            (b"exec", Type::I64) => None,
            (b"exec_lo", Type::I32) => Some(0),
            (b"exec_hi", Type::I32) => Some(1),
            _ => {
                return refuse(
                    self.body.loc,
                    format!("the register `{}` cannot be read as an `{ty}`", shown(name)),
                );
            }
        };
        let always = self.body.func.int(Type::I1, 1);
        let running = self.call_intrinsic(Intrinsic::Ballot, Type::I64, &[always]);
        let Some(half) = half else { return Ok(running) };
        let halves = self.body.converted(Op::Bitcast, running, Type::I32.vector(2));
        Ok(self.element_at(halves, half))
    }
}
