//! Turns LLVM's buffer intrinsics into the one form that the IR has; see [`BufferAccess`].
//!
//! LLVM's take data of any type, and an index only if the buffer is structured. The IR's move whole 32-bit words, and
//! always have an index.

use smallvec::SmallVec;

use super::callee::BufferKind;
use crate::error::{Fallible, refuse};
use crate::lower::Lowering;
use crate::{BufferAccess, Inst, Intrinsic, Op, Type, Value};

/// An access in the IR's form, without the data of a store.
struct Operands {
    values: SmallVec<[Value; 8]>,
    /// The type of the words that carry the data.
    words: Type,
    cache_policy: u32,
}

impl Lowering {
    pub(super) fn buffer_load(&mut self, kind: BufferKind, ty: Type, args: &[Value]) -> Fallible<Value> {
        let operands = self.buffer_operands(kind, ty, args)?;
        let is_volatile = operands.cache_policy & BufferAccess::VOLATILE != 0;
        let load = if is_volatile { Intrinsic::VolatileBufferLoad } else { Intrinsic::BufferLoad };
        let body = &mut self.body;
        let mut data = body.emit(Inst::new(Op::Intrinsic(load), operands.words), &operands.values);
        if ty.bits() < 32 {
            data = body.converted(Op::Trunc, data, Type::int(ty.bits()));
        }
        if ty.space().is_none() {
            return Ok(body.converted(Op::Bitcast, data, ty));
        }
        let address = body.converted(Op::Bitcast, data, integers_like(ty));
        Ok(body.converted(Op::IntToPtr, address, ty))
    }

    pub(super) fn buffer_store(
        &mut self,
        kind: BufferKind,
        mut data: Value,
        args: &[Value],
    ) -> Fallible<Value> {
        let ty = self.type_of(data);
        let Operands { mut values, words, .. } = self.buffer_operands(kind, ty, args)?;
        let body = &mut self.body;
        if ty.space().is_some() {
            data = body.converted(Op::PtrToInt, data, integers_like(ty));
        }
        if ty.bits() < 32 {
            data = body.converted(Op::Bitcast, data, Type::int(ty.bits()));
            data = body.converted(Op::ZExt, data, words);
        }
        values.push(body.converted(Op::Bitcast, data, words));
        Ok(body.emit(Inst::new(Op::Intrinsic(Intrinsic::BufferStore), Type::VOID), &values))
    }

    /// `args` are the descriptor, an index if the buffer is structured, two offsets and the cache policy.
    fn buffer_operands(&mut self, kind: BufferKind, ty: Type, args: &[Value]) -> Fallible<Operands> {
        let loc = self.body.loc;
        let words = match BufferAccess::words_for(ty.bytes()) {
            Some(words) if ty.bits().is_multiple_of(8) => words,
            _ => return refuse(loc, "a buffer access must move 8, 16, 32, 64, 96 or 128 bits"),
        };
        let is_indexed = kind == BufferKind::Structured;
        if args.len() != 4 + usize::from(is_indexed) {
            return self.wrong_types();
        }
        let func = &mut self.body.func;
        let Some(cache_policy) = func.as_const(args[args.len() - 1]) else {
            return refuse(loc, "the cache policy of a buffer access must be a constant");
        };
        let mut values = SmallVec::from_slice(args);
        if !is_indexed {
            values.insert(1, func.int(Type::I32, 0));
        }
        values.push(func.int(Type::I32, ty.bytes().into()));
        values.push(func.int(Type::I1, is_indexed.into()));
        Ok(Operands { values, words, cache_policy: cache_policy as u32 })
    }

    /// `llvm.amdgcn.make.buffer.rsrc`. The stride takes the place of the top 16 bits of the base.
    pub(super) fn buffer_descriptor(
        &mut self,
        base: Value,
        stride: Value,
        records: Value,
        flags: Value,
    ) -> Value {
        let body = &mut self.body;
        let address = body.converted(Op::PtrToInt, base, Type::I64);
        let low = body.converted(Op::Trunc, address, Type::I32);
        let half_width = body.func.int(Type::I64, 32);
        let high = body.emit(Inst::new(Op::LShr, Type::I64), &[address, half_width]);
        let high = body.converted(Op::Trunc, high, Type::I32);
        let stride = body.converted(Op::ZExt, stride, Type::I32);
        let high_and_stride = body.emit(Inst::new(Op::Pack16, Type::I32), &[high, stride]);
        // The count has 64 bits from LLVM 22 on.
        let records = body.converted(Op::Trunc, records, Type::I32);
        body.emit(
            Inst::new(Op::BuildVector, BufferAccess::DESCRIPTOR),
            &[low, high_and_stride, records, flags],
        )
    }
}

/// The integer, or the vector of integers, that has the bits of `pointers`.
fn integers_like(pointers: Type) -> Type {
    pointers.with_element(Type::int(pointers.element_bits()))
}
