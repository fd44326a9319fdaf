//! Functions with a variable number of arguments, as LLVM's `expand-variadics` lowers them.
//!
//! The caller stores the arguments for `...` in a stack slot, and passes its address as one last parameter. A
//! `va_list` is a pointer that moves through that slot. Clang expands `va_arg` itself, so the layout is fixed: each
//! argument is aligned to 4 bytes for AMD's processors, and as its type asks for NVIDIA's.

use super::Lowering;
use super::memory::{StatedAccess, StatedSlot};
use crate::error::{Fallible, refuse};
use crate::{Access, AddrSpace, Dialect, Inst, Op, Param, Type, Value};

/// An argument of a call.
#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub value: Value,
    /// With `byval` or `byref`, the argument is a value of this type, and `value` is its address.
    pub pointee: Option<Type>,
}

impl Lowering {
    /// The parameter that stands for `...`. It is the last one.
    pub fn variadic_parameter(&self) -> Param {
        Param::new(self.list_type())
    }

    /// What to pass in place of the arguments for `...`.
    pub fn variadic_argument(&mut self, rest: &[Argument]) -> Fallible<Value> {
        let mut offsets = Vec::new();
        let mut size = 0u64;
        let mut align = 1;
        for argument in rest {
            let ty = argument.pointee.unwrap_or(self.type_of(argument.value));
            let offset = size.next_multiple_of(self.argument_align(ty));
            offsets.push(offset);
            size = offset + self.module.size_of(ty).min(u32::MAX.into());
            align = align.max(self.argument_align(ty));
        }
        let count = self.body.func.constant(Type::I64, size.into());
        let first = self.body.open.len();
        let slot = self.alloca(StatedSlot {
            ty: Type::I8,
            count: Some(count),
            align: Some(align),
            space: AddrSpace::PRIVATE,
        })?;
        self.body.move_to_prologue(first);

        for (argument, offset) in rest.iter().zip(offsets) {
            let offset = self.body.func.constant(Type::I32, offset.into());
            let place = self.body.emit(Inst::new(Op::PtrAdd, self.type_of(slot)), &[slot, offset]);
            if let Some(pointee) = argument.pointee {
                let length = self.body.func.constant(Type::I32, self.module.size_of(pointee).into());
                let copy = Inst::new(Op::MemCopy, Type::VOID).with_imm(Access::aligned(1).to_imm());
                self.body.emit(copy, &[place, argument.value, length]);
            } else {
                self.store(place, argument.value, self.argument_access(self.type_of(argument.value)))?;
            }
        }
        Ok(self.body.emit(Inst::new(Op::AddrSpaceCast, self.list_type()), &[slot]))
    }

    /// `llvm.va_start`.
    pub(super) fn start_list(&mut self, list: Value) -> Fallible<Value> {
        if !self.body.is_variadic {
            return refuse(self.body.loc, "`llvm.va_start` needs a function with `...`");
        }
        let first = Value::from_u32(self.body.func.params.len() as u32 - 1);
        self.store(list, first, StatedAccess::default())
    }

    /// `llvm.va_copy`.
    pub(super) fn copy_list(&mut self, to: Value, from: Value) -> Fallible<Value> {
        let position = self.load(self.list_type(), from, StatedAccess::default())?;
        self.store(to, position, StatedAccess::default())
    }

    /// The instruction `va_arg`.
    pub fn next_argument(&mut self, list: Value, ty: Type) -> Fallible<Value> {
        let pointer = self.list_type();
        let integer = Type::int(pointer.bits());
        let position = self.load(pointer, list, StatedAccess::default())?;
        let address = self.body.emit(Inst::new(Op::PtrToInt, integer), &[position]);
        let zero = self.body.func.int(integer, 0);
        let negated = self.body.emit(Inst::new(Op::Sub, integer), &[zero, address]);
        let mask = self.body.func.constant(integer, (self.argument_align(ty) - 1).into());
        let padding = self.body.emit(Inst::new(Op::And, integer), &[negated, mask]);
        let start = self.body.emit(Inst::new(Op::PtrAdd, pointer), &[position, padding]);

        let size = self.body.func.constant(integer, self.module.size_of(ty).into());
        let end = self.body.emit(Inst::new(Op::PtrAdd, pointer), &[start, size]);
        self.store(list, end, StatedAccess::default())?;
        self.load(ty, start, self.argument_access(ty))
    }

    fn list_type(&self) -> Type {
        self.module.pointer_type(AddrSpace::GENERIC)
    }

    fn argument_align(&self, ty: Type) -> u64 {
        if self.module.dialect == Dialect::Nvptx { self.module.align_of(ty) } else { 4 }
    }

    fn argument_access(&self, ty: Type) -> StatedAccess {
        StatedAccess { align: Some(self.argument_align(ty)), ..StatedAccess::default() }
    }
}
