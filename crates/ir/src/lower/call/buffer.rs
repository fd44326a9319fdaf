//! Turns LLVM's buffer intrinsics into the one form that the IR has; see [`BufferAccess`].
//!
//! LLVM's take data of any type, and an index only if the buffer is structured. The IR's move whole 32-bit words, and
//! always have an index.

use smallvec::SmallVec;

use crate::error::{Fallible, refuse};
use crate::lower::Lowering;
use crate::{AtomicOp, BufferAccess, Inst, Intrinsic, Op, Type, Value};

/// How a buffer intrinsic addresses its data.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BufferKind {
    /// By an offset in bytes.
    Raw,
    /// By the index of a record, and an offset into that.
    Structured,
}

/// What a buffer intrinsic does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BufferCall {
    Load,
    /// A load that must happen each time, since another work-item may write meanwhile.
    AtomicLoad,
    Store,
    LoadFormat,
    StoreFormat,
    Atomic(AtomicOp),
    CompareSwap,
    LoadToLds {
        is_async: bool,
    },
}

/// The operands that every access in the IR's form starts with.
struct Address {
    values: SmallVec<[Value; 10]>,
    is_volatile: bool,
}

impl Lowering {
    pub(super) fn buffer_call(
        &mut self,
        kind: BufferKind,
        call: BufferCall,
        ty: Type,
        args: &[Value],
    ) -> Fallible<Value> {
        use BufferCall::*;
        let data_count = match call {
            Load | AtomicLoad | LoadFormat => 0,
            Store | StoreFormat | Atomic(_) => 1,
            CompareSwap => 2,
            LoadToLds { is_async } => return self.buffer_load_to_lds(kind, is_async, ty, args),
        };
        let Some((data, address)) = args.split_at_checked(data_count) else { return self.wrong_types() };
        let data_type = data.first().map_or(ty, |&data| self.type_of(data));
        let is_store = matches!(call, Store | StoreFormat);
        let result_type = if is_store { Type::VOID } else { data_type };
        if ty != result_type {
            return self.wrong_types();
        }
        let words = match BufferAccess::words_for(data_type.bytes()) {
            _ if matches!(call, LoadFormat | StoreFormat) && data_type.element_bits() != 32 => {
                return refuse(
                    self.body.loc,
                    "the components of a formatted buffer access must have 32 bits",
                );
            }
            Some(words) if data_type.bits().is_multiple_of(8) => words,
            _ => return refuse(self.body.loc, "a buffer access must move 8, 16, 32, 64, 96 or 128 bits"),
        };

        let bytes = self.body.func.int(Type::I32, data_type.bytes().into());
        let Address { mut values, is_volatile } = self.buffer_address(kind, address, bytes)?;
        for &data in data {
            values.push(self.as_words(data, words));
        }
        let intrinsic = match call {
            Load if !is_volatile => Intrinsic::BufferLoad,
            Load | AtomicLoad => Intrinsic::VolatileBufferLoad,
            LoadFormat if !is_volatile => Intrinsic::BufferLoadFormat,
            LoadFormat => Intrinsic::VolatileBufferLoadFormat,
            Store => Intrinsic::BufferStore,
            StoreFormat => Intrinsic::BufferStoreFormat,
            Atomic(op) => {
                values.push(self.atomic_number(op, ty)?);
                Intrinsic::BufferAtomic
            }
            CompareSwap | LoadToLds { .. } => Intrinsic::BufferCompareSwap,
        };
        if is_store {
            return Ok(self.call_intrinsic(intrinsic, ty, &values));
        }
        let result = self.call_intrinsic(intrinsic, words, &values);
        Ok(self.words_as(result, ty))
    }

    /// `args` are the descriptor, the address in LDS, the size, the index and offsets, an offset for both addresses, and
    /// the cache policy.
    fn buffer_load_to_lds(
        &mut self,
        kind: BufferKind,
        is_async: bool,
        ty: Type,
        args: &[Value],
    ) -> Fallible<Value> {
        let &[descriptor, destination, bytes, ref offsets @ .., common_offset, policy] = args else {
            return self.wrong_types();
        };
        let address = [&[descriptor], offsets, &[policy]].concat();
        let mut values = self.buffer_address(kind, &address, bytes)?.values;
        values.extend([destination, common_offset, self.body.func.int(Type::I1, is_async.into())]);
        Ok(self.call_intrinsic(Intrinsic::BufferLoadToLds, ty, &values))
    }

    /// `llvm.amdgcn.s.buffer.load`, as ordinary loads of at most four words.
    pub(super) fn scalar_buffer_load(
        &mut self,
        ty: Type,
        descriptor: Value,
        offset: Value,
        policy: Value,
    ) -> Fallible<Value> {
        const PIECE: Type = Type::I32.vector(4);
        let load = |this: &mut Self, ty: Type, start: u32| {
            let start = this.body.func.int(Type::I32, start.into());
            this.buffer_call(BufferKind::Raw, BufferCall::Load, ty, &[descriptor, offset, start, policy])
        };
        if !matches!(ty.bytes(), 32 | 64) {
            return load(self, ty, 0);
        }
        let mut words = Vec::new();
        for start in (0..ty.bytes()).step_by(PIECE.bytes() as usize) {
            let piece = load(self, PIECE, start)?;
            words.extend((0..PIECE.lanes()).map(|index| self.element_at(piece, index)));
        }
        let whole = self.body.compound(Type::I32.vector(words.len() as u32), &words);
        Ok(self.words_as(whole, ty))
    }

    /// `args` are the descriptor, an index if the buffer is structured, two offsets and the cache policy.
    fn buffer_address(&mut self, kind: BufferKind, args: &[Value], bytes: Value) -> Fallible<Address> {
        let is_indexed = kind == BufferKind::Structured;
        if args.len() != 4 + usize::from(is_indexed) {
            return self.wrong_types();
        }
        let func = &mut self.body.func;
        let Some(cache_policy) = func.as_const(args[args.len() - 1]) else {
            return refuse(self.body.loc, "the cache policy of a buffer access must be a constant");
        };
        let mut values = SmallVec::from_slice(args);
        if !is_indexed {
            values.insert(1, func.int(Type::I32, 0));
        }
        values.push(bytes);
        values.push(func.int(Type::I1, is_indexed.into()));
        Ok(Address { values, is_volatile: cache_policy as u32 & BufferAccess::VOLATILE != 0 })
    }

    /// The constant that stands for `op` on values of type `ty`. Words alone would not tell a pair from a `float`.
    fn atomic_number(&mut self, op: AtomicOp, ty: Type) -> Fallible<Value> {
        let op = match op {
            AtomicOp::FAdd if ty == Type::F16.vector(2) => AtomicOp::FAddHalves,
            AtomicOp::FAdd if ty == Type::BF16.vector(2) => AtomicOp::FAddBfloats,
            AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax if matches!(ty, Type::F32 | Type::F64) => op,
            AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax => return self.wrong_types(),
            AtomicOp::Xchg => op,
            _ if matches!(ty, Type::I32 | Type::I64) => op,
            _ => return self.wrong_types(),
        };
        let number = BufferAccess::ATOMICS.iter().position(|&known| known == op);
        Ok(self.body.func.int(Type::I32, number.expect("every name has a number") as i64))
    }

    /// The bits of `data`, zero-extended to the type `words`.
    fn as_words(&mut self, mut data: Value, words: Type) -> Value {
        let ty = self.type_of(data);
        let body = &mut self.body;
        if ty.space().is_some() {
            data = body.converted(Op::PtrToInt, data, integers_like(ty));
        }
        if ty.bits() < 32 {
            data = body.converted(Op::Bitcast, data, Type::int(ty.bits()));
            data = body.converted(Op::ZExt, data, words);
        }
        body.converted(Op::Bitcast, data, words)
    }

    /// The low bits of `words`, as a `ty`.
    fn words_as(&mut self, mut words: Value, ty: Type) -> Value {
        let body = &mut self.body;
        if ty.bits() < 32 {
            words = body.converted(Op::Trunc, words, Type::int(ty.bits()));
        }
        if ty.space().is_none() {
            return body.converted(Op::Bitcast, words, ty);
        }
        let address = body.converted(Op::Bitcast, words, integers_like(ty));
        body.converted(Op::IntToPtr, address, ty)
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
