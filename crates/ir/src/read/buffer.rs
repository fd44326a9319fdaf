//! Turns LLVM's buffer intrinsics into the one form that the IR has; see [`BufferAccess`].

use smallvec::SmallVec;

use super::Reader;
use super::cursor::{Parsed, refuse};
use crate::{BufferAccess, Inst, Intrinsic, Op, Type, Value};

impl Reader<'_> {
    pub(super) fn buffer_load(&mut self, ty: Type, args: &[Value], is_indexed: bool) -> Parsed<Value> {
        let (operands, words, policy) = self.buffer_operands(ty, args, is_indexed)?;
        let is_volatile = policy & BufferAccess::VOLATILE != 0;
        let load = if is_volatile { Intrinsic::VolatileBufferLoad } else { Intrinsic::BufferLoad };
        let mut data = self.body.emit(Inst::new(Op::Intrinsic(load), words), &operands);
        if ty.bits() < 32 {
            data = self.converted(Op::Trunc, data, Type::int(ty.bits()));
        }
        if ty.space().is_none() {
            return Ok(self.converted(Op::Bitcast, data, ty));
        }
        let address = self.converted(Op::Bitcast, data, integers_like(ty));
        Ok(self.converted(Op::IntToPtr, address, ty))
    }

    pub(super) fn buffer_store(
        &mut self,
        mut data: Value,
        args: &[Value],
        is_indexed: bool,
    ) -> Parsed<Value> {
        let ty = self.type_of(data);
        let (mut operands, words, _) = self.buffer_operands(ty, args, is_indexed)?;
        if ty.space().is_some() {
            data = self.converted(Op::PtrToInt, data, integers_like(ty));
        }
        if ty.bits() < 32 {
            data = self.converted(Op::Bitcast, data, Type::int(ty.bits()));
            data = self.converted(Op::ZExt, data, words);
        }
        operands.push(self.converted(Op::Bitcast, data, words));
        Ok(self.body.emit(Inst::new(Op::Intrinsic(Intrinsic::BufferStore), Type::VOID), &operands))
    }

    /// The operands of an access to a `ty`, the words that carry it, and its cache policy.
    fn buffer_operands(
        &mut self,
        ty: Type,
        args: &[Value],
        is_indexed: bool,
    ) -> Parsed<(SmallVec<[Value; 8]>, Type, u32)> {
        let loc = self.body.loc;
        let func = &mut self.body.func;
        let Some(words) = BufferAccess::words_for(ty.bytes()).filter(|_| ty.bits().is_multiple_of(8)) else {
            return refuse(loc, "a buffer access must move 8, 16, 32, 64, 96 or 128 bits");
        };
        if args.len() != 4 + usize::from(is_indexed) {
            return refuse(loc, "this intrinsic is called with the wrong types");
        }
        let Some(policy) = func.as_const(args[args.len() - 1]) else {
            return refuse(loc, "the cache policy of a buffer access must be a constant");
        };
        let mut operands = SmallVec::from_slice(args);
        if !is_indexed {
            operands.insert(1, func.int(Type::I32, 0));
        }
        operands.extend([func.int(Type::I32, ty.bytes().into()), func.int(Type::I1, is_indexed.into())]);
        Ok((operands, words, policy as u32))
    }

    /// `llvm.amdgcn.make.buffer.rsrc`. The stride takes the place of the top 16 bits of the base.
    pub(super) fn buffer_descriptor(&mut self, [base, stride, records, flags]: [Value; 4]) -> Value {
        let address = self.converted(Op::PtrToInt, base, Type::I64);
        let low = self.converted(Op::Trunc, address, Type::I32);
        let half = self.body.func.int(Type::I64, 32);
        let high = self.body.emit(Inst::new(Op::LShr, Type::I64), &[address, half]);
        let halves =
            [self.converted(Op::Trunc, high, Type::I32), self.converted(Op::ZExt, stride, Type::I32)];
        let second = self.body.emit(Inst::new(Op::Pack16, Type::I32), &halves);
        // The count has 64 bits from LLVM 22 on.
        let words = [low, second, self.converted(Op::Trunc, records, Type::I32), flags];
        self.body.emit(Inst::new(Op::BuildVector, BufferAccess::DESCRIPTOR), &words)
    }

    /// `value` after the cast `op`, unless it is a `ty` already.
    pub(super) fn converted(&mut self, op: Op, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.body.emit(Inst::new(op, ty), &[value]) }
    }
}

fn integers_like(pointers: Type) -> Type {
    pointers.with_element(Type::int(pointers.element_bits()))
}
