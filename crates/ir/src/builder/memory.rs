//! The builder's methods for memory: variables, arrays, loads, stores, atomics and the barrier.

use super::Builder;
use crate::{
    Access, AddrSpace, AtomicOp, Block, Flags, Global, Inst, Intrinsic, Loc, Op, Ordering, Scope, Type, Value,
};

/// A value that can be changed, so that a front end need not make phis.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    slot: Value,
    ty: Type,
}

/// How [`Builder::atomic`] combines a value with what is in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Atomic {
    Exchange,
    Add,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    FAdd,
}

impl Atomic {
    fn op(self) -> AtomicOp {
        match self {
            Self::Exchange => AtomicOp::Xchg,
            Self::Add => AtomicOp::Add,
            Self::And => AtomicOp::And,
            Self::Or => AtomicOp::Or,
            Self::Xor => AtomicOp::Xor,
            Self::SMin => AtomicOp::SMin,
            Self::SMax => AtomicOp::SMax,
            Self::UMin => AtomicOp::UMin,
            Self::UMax => AtomicOp::UMax,
            Self::FAdd => AtomicOp::FAdd,
        }
    }
}

/// Variables. Each is a stack slot, which the compiler always turns into SSA values (mem2reg).
impl Builder<'_> {
    /// A new variable, which holds `value` from here on.
    pub fn variable(&mut self, value: Value) -> Variable {
        let ty = self.type_of(value);
        let variable = Variable { slot: self.private_array(ty, 1), ty };
        self.set(variable, value);
        variable
    }

    /// What `variable` holds here.
    pub fn get(&mut self, variable: Variable) -> Value {
        self.load(variable.ty, variable.slot)
    }

    /// Makes `variable` hold `value`, which must be of its type.
    pub fn set(&mut self, variable: Variable, value: Value) {
        let held = variable.ty;
        let given = self.type_of(value);
        self.require(held == given, format_args!("a variable of type `{held}` is set to a `{given}`"));
        self.store(variable.slot, value);
    }
}

/// Memory. Each access is taken to have its type's natural alignment.
impl Builder<'_> {
    /// A new array that the workgroup shares. Its contents start out undefined.
    pub fn local_array(&mut self, name: &str, element: Type, count: u32) -> Value {
        let element = self.checked(element);
        let global = self.module.globals.push(Global {
            name: name.to_owned(),
            space: AddrSpace::LOCAL,
            size: self.module.size_of(element).saturating_mul(count.into()),
            align: self.module.align_of(element),
            constant: false,
            exported: false,
            aliases: Vec::new(),
            defined: true,
            data: None,
            relocations: Vec::new(),
            loc: Loc::NONE,
        });
        self.func.global_addr(Type::ptr(AddrSpace::LOCAL), global)
    }

    /// A new array for each work-item, which is kept in registers if it can be.
    pub fn private_array(&mut self, element: Type, count: u32) -> Value {
        let element = self.checked(element);
        let size = self.module.size_of(element).saturating_mul(count.into()).min(u32::MAX.into());
        let size = self.func.constant(Type::I32, size.into());
        let inst = Inst::new(Op::Alloca, Type::ptr(AddrSpace::PRIVATE))
            .with_imm(self.natural_access(element).to_imm());
        let slot = self.func.create(inst, &[size]);
        self.func.blocks[Block::ENTRY].insts.insert(0, slot);
        slot
    }

    /// The address of member `index`, which is unsigned, of the array of `element`s at `base`.
    pub fn element(&mut self, base: Value, element: Type, mut index: Value) -> Value {
        let element = self.checked(element);
        let pointer = self.type_of(base);
        let index_bits = self.type_of(index).bits();
        let offset_type = Type::int(pointer.space().map_or(64, AddrSpace::pointer_bits));
        if index_bits != offset_type.bits() {
            let resize = if index_bits < offset_type.bits() { Op::ZExt } else { Op::Trunc };
            index = self.op(resize, offset_type, &[index]);
        }
        let stride = self.func.constant(offset_type, self.module.size_of(element).into());
        let in_bounds = Flags::NSW | Flags::NUW;
        let offset = self.inst(Inst::new(Op::Mul, offset_type).with_flags(in_bounds), &[index, stride]);
        self.inst(Inst::new(Op::PtrAdd, pointer).with_flags(in_bounds), &[base, offset])
    }

    /// The `ty` at `address`.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.inst(Inst::new(Op::Load, ty).with_imm(self.natural_access(ty).to_imm()), &[address])
    }

    /// Puts `value` at `address`.
    pub fn store(&mut self, address: Value, value: Value) {
        let access = self.natural_access(self.type_of(value));
        self.inst(Inst::new(Op::Store, Type::VOID).with_imm(access.to_imm()), &[address, value]);
    }

    /// Combines `value` into `address`, at once for the whole device, and gives the old contents.
    /// It orders no other access.
    pub fn atomic(&mut self, how: Atomic, address: Value, value: Value) -> Value {
        let ty = self.type_of(value);
        let access = Access { ordering: Ordering::Monotonic, scope: Scope::Agent, ..self.natural_access(ty) };
        self.inst(Inst::new(Op::AtomicRmw(how.op()), ty).with_imm(access.to_imm()), &[address, value])
    }

    /// Waits for the whole workgroup, and shows each work-item what the others have stored.
    pub fn barrier(&mut self) {
        self.workgroup_fence(Ordering::Release);
        self.inst(Inst::new(Op::Intrinsic(Intrinsic::Barrier), Type::VOID), &[]);
        self.workgroup_fence(Ordering::Acquire);
    }

    fn workgroup_fence(&mut self, ordering: Ordering) {
        let access = Access { ordering, scope: Scope::Workgroup, ..Access::default() };
        self.inst(Inst::new(Op::Fence, Type::VOID).with_imm(access.to_imm()), &[]);
    }

    fn natural_access(&self, ty: Type) -> Access {
        Access::aligned(self.module.align_of(ty))
    }
}
