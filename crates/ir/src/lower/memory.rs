//! Stack slots, loads, stores, atomics and fences.
//!
//! A pointer into LDS or the stack has 32 bits in the IR. Where the data layout gives it 64 bits of memory, it is
//! loaded and stored as an integer; see [`Module::stored_type`](crate::Module::stored_type).

use super::Lowering;
use crate::error::{Fallible, refuse, shown};
use crate::{
    Access, AddrSpace, Aggregate, AtomicOp, Flags, Inst, IntPred, Loc, Op, Ordering, Promises, Scope,
};
use crate::{Type, Value, limits, spelling};

/// What the input says about an access, beside its operands.
#[derive(Clone, Copy, Default)]
pub(crate) struct StatedAccess {
    /// [`Flags::VOLATILE`], or none.
    pub flags: Flags,
    pub ordering: Ordering,
    pub scope: Scope,
    pub align: Option<u64>,
    pub promises: Promises,
    /// Whether each element of a vector is atomic on its own.
    pub is_elementwise: bool,
}

/// What an `alloca` asks for.
pub(crate) struct StatedSlot {
    pub ty: Type,
    /// How many of them, if that is stated.
    pub count: Option<Value>,
    pub align: Option<u64>,
    pub space: AddrSpace,
}

pub(crate) fn check_alignment(loc: Loc, align: u64) -> Fallible<()> {
    if !align.is_power_of_two() || align > limits::ALIGNMENT {
        return refuse(loc, format!("an alignment must be a power of two, at most {}", limits::ALIGNMENT));
    }
    Ok(())
}

/// The scope that `syncscope` names.
pub(crate) fn scope_named(loc: Loc, name: &[u8]) -> Fallible<Scope> {
    match spelling::scope::parse(name) {
        Some(scope) => Ok(scope),
        None => refuse(loc, format!("unknown scope `{}`", shown(name))),
    }
}

/// The weakest ordering that serves both orderings of a `cmpxchg`.
pub(crate) fn merged_ordering(success: Ordering, failure: Ordering) -> Ordering {
    match (success, failure) {
        (_, Ordering::SeqCst) | (Ordering::Monotonic, _) => failure,
        (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
        _ => success,
    }
}

impl Lowering {
    /// A slot is always in private memory. One in the generic space becomes a slot and a cast.
    pub fn alloca(&mut self, stated: StatedSlot) -> Fallible<Value> {
        let count = stated.count.unwrap_or_else(|| self.body.func.int(Type::I32, 1));
        let count_type = self.type_of(count);
        if !count_type.is_int() || count_type.is_vector() {
            return refuse(self.body.loc, "the count of an `alloca` must be an integer");
        }
        let known_count = self.body.func.as_const(count);
        let size = known_count.unwrap_or(1).saturating_mul(self.module.size_of(stated.ty).into());
        if size > limits::SLOT_BYTES.into() {
            let limit = limits::SLOT_BYTES >> 20;
            return refuse(self.body.loc, format!("this `alloca` is larger than the limit of {limit} MiB"));
        }
        let mut op = Op::Alloca;
        let mut bytes = self.body.func.constant(Type::I32, size);
        if known_count.is_none() {
            op = Op::DynamicAlloca;
            let resize = if count_type.bits() > 32 { Op::Trunc } else { Op::ZExt };
            let count = self.body.converted(resize, count, Type::I32);
            bytes = if size == 1 {
                count
            } else {
                self.body.emit(Inst::new(Op::Mul, Type::I32), &[count, bytes])
            };
        }
        let access = Access::aligned(stated.align.unwrap_or_else(|| self.module.align_of(stated.ty)));
        let alloca = Inst::new(op, Type::ptr(AddrSpace::PRIVATE)).with_imm(access.to_imm());
        let slot = self.body.emit(alloca, &[bytes]);
        match stated.space {
            AddrSpace::PRIVATE => Ok(slot),
            AddrSpace::GENERIC => {
                let generic = self.module.pointer_type(AddrSpace::GENERIC);
                Ok(self.body.emit(Inst::new(Op::AddrSpaceCast, generic), &[slot]))
            }
            _ => refuse(self.body.loc, "an `alloca` must be in address space 5 or 0"),
        }
    }

    /// `llvm.stacksave`, which gives a pointer of type `ty`.
    pub(super) fn save_stack(&mut self, ty: Type) -> Value {
        let top = self.body.emit(Inst::new(Op::StackSave, Type::ptr(AddrSpace::PRIVATE)), &[]);
        self.body.converted(Op::AddrSpaceCast, top, ty)
    }

    /// `llvm.stackrestore`.
    pub(super) fn restore_stack(&mut self, saved: Value) -> Value {
        let top = self.body.converted(Op::AddrSpaceCast, saved, Type::ptr(AddrSpace::PRIVATE));
        self.body.emit(Inst::new(Op::StackRestore, Type::VOID), &[top])
    }

    pub fn load(&mut self, ty: Type, address: Value, stated: StatedAccess) -> Fallible<Value> {
        if stated.is_elementwise {
            return self.elementwise_load(ty, address, stated);
        }
        let load = self.with_access(Inst::new(Op::Load, self.module.stored_type(ty)), ty, stated)?;
        let loaded = self.body.emit(load, &[address]);
        Ok(self.body.converted(Op::IntToPtr, loaded, ty))
    }

    pub fn store(&mut self, address: Value, value: Value, stated: StatedAccess) -> Fallible<Value> {
        if stated.is_elementwise {
            return self.elementwise_store(address, value, stated);
        }
        let ty = self.type_of(value);
        let store = self.with_access(Inst::new(Op::Store, Type::VOID), ty, stated)?;
        let stored = self.body.converted(Op::PtrToInt, value, self.module.stored_type(ty));
        Ok(self.body.emit(store, &[address, stored]))
    }

    pub fn atomic_rmw(
        &mut self,
        op: AtomicOp,
        address: Value,
        operand: Value,
        mut stated: StatedAccess,
    ) -> Fallible<Value> {
        if stated.is_elementwise {
            return self.elementwise_rmw(op, address, operand, stated);
        }
        let ty = self.type_of(operand);
        if op == AtomicOp::Xchg && ty.is_vector() && ty.space().is_none() && ty.bits() <= limits::SCALAR_BITS
        {
            let bits = self.body.converted(Op::Bitcast, operand, Type::int(ty.bits()));
            let old = self.atomic_rmw(op, address, bits, stated)?;
            return Ok(self.body.converted(Op::Bitcast, old, ty));
        }
        if ty.is_float() {
            stated.promises |= self.body.float_atomic_promises;
        }
        let atomic = self.with_access(Inst::new(Op::AtomicRmw(op), ty), ty, stated)?;
        Ok(self.body.emit(atomic, &[address, operand]))
    }

    /// The IR's compare-and-swap, which gives the old value alone. `args` are the address, the expected value and
    /// the new one.
    pub fn compare_exchange(&mut self, args: [Value; 3], stated: StatedAccess) -> Fallible<Value> {
        let ty = self.type_of(args[1]);
        let exchange = self.with_access(Inst::new(Op::CmpXchg, ty), ty, stated)?;
        Ok(self.body.emit(exchange, &args))
    }

    /// LLVM's `cmpxchg`, which gives a pair of the old value and whether the exchange happened.
    pub fn compare_exchange_pair(&mut self, args: [Value; 3], stated: StatedAccess) -> Fallible<Value> {
        let [_, expected, _] = args;
        let old = self.compare_exchange(args, stated)?;
        let happened = self.body.emit(Inst::new(Op::ICmp(IntPred::Eq), Type::I1), &[old, expected]);
        let fields = vec![self.type_of(old), Type::I1];
        let pair = self.module.intern(Aggregate::Struct { fields, packed: false });
        Ok(self.body.compound(pair, &[old, happened]))
    }

    pub fn fence(&mut self, stated: StatedAccess) -> Fallible<Value> {
        let fence = self.with_access(Inst::new(Op::Fence, Type::VOID), Type::I8, stated)?;
        Ok(self.body.emit(fence, &[]))
    }

    /// `inst`, with the flags and the immediate of an access to a value of type `ty`.
    fn with_access(&self, inst: Inst, ty: Type, stated: StatedAccess) -> Fallible<Inst> {
        self.check_storable(self.body.loc, ty)?;
        let StatedAccess { flags, ordering, scope, align, promises, .. } = stated;
        let align = align.unwrap_or_else(|| self.module.align_of(ty));
        let access = Access { ordering, scope, promises, ..Access::aligned(align) };
        Ok(inst.with_flags(flags).with_imm(access.to_imm()))
    }
}
