//! Accesses through a *buffer descriptor*, AMD's "buffer resource": four words that give the address and the size of
//! some memory, so that the hardware can check each access against its bounds.
//!
//! LLVM has eight intrinsics for them, over any type of data. The IR has one form, on whole words:
//!
//! ```text
//! (descriptor, index, offset, scalar offset, cache policy, bytes, is indexed [, data])
//! ```

use crate::{Function, Intrinsic, Op, Type, Value};

/// The operands of a buffer load or store.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BufferAccess {
    /// Four words: the base with the stride, the number of records, and flags.
    pub descriptor: Value,
    /// Which record, if the buffer is read as an array of them.
    pub index: Option<Value>,
    /// Bytes from the start of the record or buffer.
    pub offset: Value,
    /// Further bytes, on which all lanes agree.
    pub scalar_offset: Value,
    /// The instruction's cache bits, and [`BufferAccess::VOLATILE`].
    pub policy: u32,
    /// The size of the access. A load of less than a word fills the rest with zeros.
    pub bytes: u32,
    /// What a store writes.
    pub data: Option<Value>,
}

impl BufferAccess {
    /// The type of a descriptor, and what `ptr addrspace(8)` is read as.
    pub const DESCRIPTOR: Type = Type::I32.vector(4);
    /// The bit of a policy that makes the access volatile.
    pub const VOLATILE: u32 = 1 << 31;

    /// The operands of `value`, if it is a well-formed buffer access.
    pub fn of(func: &Function, value: Value) -> Option<Self> {
        if !matches!(func[value].op, Op::Intrinsic(intrinsic) if intrinsic.is_buffer_access()) {
            return None;
        }
        let (&[descriptor, index, offset, scalar_offset, policy, bytes, is_indexed], rest) =
            func.args(value).split_first_chunk()?;
        let data = rest.first().copied();
        let policy = func.as_const(policy)? as u32;
        let bytes = func.as_const(bytes)? as u32;
        let index = if func.as_const(is_indexed)? != 0 { Some(index) } else { None };
        if Self::words_for(bytes)? != func[data.unwrap_or(value)].ty {
            return None;
        }
        Some(Self { descriptor, index, offset, scalar_offset, policy, bytes, data })
    }

    /// The type that carries so many bytes, if one instruction can move them.
    pub(crate) fn words_for(bytes: u32) -> Option<Type> {
        match bytes {
            1 | 2 | 4 => Some(Type::I32),
            8 | 12 | 16 => Some(Type::I32.vector(bytes / 4)),
            _ => None,
        }
    }
}

impl Intrinsic {
    /// Whether its operands are those of a [`BufferAccess`].
    pub fn is_buffer_access(self) -> bool {
        matches!(self, Self::BufferLoad | Self::VolatileBufferLoad | Self::BufferStore)
    }
}
