//! Accesses through a *buffer descriptor*, AMD's "buffer resource": four words that give the address and the size of
//! some memory, so that the hardware can check each access against its bounds.
//!
//! LLVM has four intrinsics for each operation, over any type of data. The IR has one, on whole words:
//!
//! ```text
//! (descriptor, index, offset, scalar offset, cache policy, bytes, is indexed, the operation's own operands)
//! ```

use crate::intrinsic::Pattern;
use crate::{AtomicOp, Function, Intrinsic, Op, Type, Value};

/// The operands of an access through a buffer descriptor.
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
    /// What it does there.
    pub operation: BufferOperation,
}

/// What a buffer access does.
#[derive(Clone, Copy, Debug)]
pub enum BufferOperation {
    /// Gives the bytes.
    Load,
    /// Writes this value.
    Store(Value),
    /// Gives one word for each component of an element, converted from the descriptor's format.
    LoadFormat,
    /// Converts these components to that format, and writes them.
    StoreFormat(Value),
    /// An `atomicrmw` with this operand.
    Atomic(AtomicOp, Value),
    /// A `cmpxchg`.
    CompareSwap {
        /// What it stores.
        new: Value,
        /// What memory must hold for that.
        expected: Value,
    },
    /// Copies the bytes to LDS.
    LoadToLds(LdsTransfer),
}

/// Where a load that bypasses the registers puts its bytes. LLVM calls such a load *LDS DMA*.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LdsTransfer {
    /// The address in LDS for lane 0, on which all lanes agree. The others follow, a [stride](Self::stride) apart.
    pub destination: Value,
    /// Bytes that are added to both addresses.
    pub offset: i32,
    /// Whether the program waits for it by itself, with `llvm.amdgcn.wait.asyncmark`.
    pub is_async: bool,
}

impl LdsTransfer {
    /// The sizes that one can have.
    const SIZES: [u32; 5] = [1, 2, 4, 12, 16];

    /// How far apart two lanes write, if each moves so many bytes. Less than a word is zero-extended to one.
    pub fn stride(bytes: u32) -> u32 {
        if bytes <= 4 { 4 } else { 16 }
    }
}

/// The operands of a load from global memory into LDS.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GlobalToLds {
    /// Each lane's address.
    pub source: Value,
    /// How much each lane moves.
    pub bytes: u32,
    /// As that of a [`BufferAccess`].
    pub policy: u32,
    /// Where it goes.
    pub transfer: LdsTransfer,
}

impl GlobalToLds {
    /// The operands of `value`, if it is such a load and well formed.
    pub fn of(func: &Function, value: Value) -> Option<Self> {
        let is_async = match func[value].op {
            Op::Intrinsic(Intrinsic::LoadToLds) => false,
            Op::Intrinsic(Intrinsic::AsyncLoadToLds) => true,
            _ => return None,
        };
        let &[source, destination, bytes, offset, policy] = func.args(value) else { return None };
        let bytes = func.as_const(bytes)? as u32;
        let policy = func.as_const(policy)? as u32;
        let transfer = LdsTransfer { destination, offset: func.as_const(offset)? as i32, is_async };
        LdsTransfer::SIZES.contains(&bytes).then_some(Self { source, bytes, policy, transfer })
    }
}

impl BufferAccess {
    /// The type of a descriptor, and what `ptr addrspace(8)` is read as.
    pub const DESCRIPTOR: Type = Type::I32.vector(4);
    /// The bit of a policy that makes the access volatile.
    pub const VOLATILE: u32 = 1 << 31;

    /// The operations of `wavelift.buffer.atomic`, whose last operand is a position in this list.
    pub(crate) const ATOMICS: [AtomicOp; 19] = {
        use AtomicOp::*;
        [
            Xchg,
            Add,
            Sub,
            SMin,
            UMin,
            SMax,
            UMax,
            And,
            Or,
            Xor,
            UIncWrap,
            UDecWrap,
            USubCond,
            USubSat,
            FAdd,
            FMin,
            FMax,
            FAddHalves,
            FAddBfloats,
        ]
    };

    /// The operands of `value`, if it is a well-formed buffer access.
    pub fn of(func: &Function, value: Value) -> Option<Self> {
        let Op::Intrinsic(intrinsic) = func[value].op else { return None };
        if !intrinsic.is_buffer_access() {
            return None;
        }
        let (&[descriptor, index, offset, scalar_offset, policy, bytes, is_indexed], rest) =
            func.args(value).split_first_chunk()?;
        let policy = func.as_const(policy)? as u32;
        let bytes = func.as_const(bytes)? as u32;
        let index = if func.as_const(is_indexed)? != 0 { Some(index) } else { None };
        let operation = BufferOperation::of(func, intrinsic, rest)?;
        let carries = |data: Value| Self::words_for(bytes) == Some(func[data].ty);
        let fits = match operation {
            BufferOperation::Load => carries(value),
            BufferOperation::Store(data) => carries(data),
            BufferOperation::LoadFormat => carries(value) && bytes >= 4,
            BufferOperation::StoreFormat(data) => carries(data) && bytes >= 4,
            BufferOperation::Atomic(..) | BufferOperation::CompareSwap { .. } => {
                carries(value) && matches!(bytes, 4 | 8)
            }
            BufferOperation::LoadToLds(_) => LdsTransfer::SIZES.contains(&bytes),
        };
        fits.then_some(Self { descriptor, index, offset, scalar_offset, policy, bytes, operation })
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

impl BufferOperation {
    /// `operands` are those that follow the address.
    fn of(func: &Function, intrinsic: Intrinsic, operands: &[Value]) -> Option<Self> {
        Some(match (intrinsic, operands) {
            (Intrinsic::BufferLoad | Intrinsic::VolatileBufferLoad, []) => Self::Load,
            (Intrinsic::BufferStore, &[data]) => Self::Store(data),
            (Intrinsic::BufferLoadFormat | Intrinsic::VolatileBufferLoadFormat, []) => Self::LoadFormat,
            (Intrinsic::BufferStoreFormat, &[data]) => Self::StoreFormat(data),
            (Intrinsic::BufferAtomic, &[data, op]) => {
                Self::Atomic(*BufferAccess::ATOMICS.get(func.as_const(op)? as usize)?, data)
            }
            (Intrinsic::BufferCompareSwap, &[new, expected]) => Self::CompareSwap { new, expected },
            (Intrinsic::BufferLoadToLds, &[destination, offset, is_async]) => Self::LoadToLds(LdsTransfer {
                destination,
                offset: func.as_const(offset)? as i32,
                is_async: func.as_const(is_async)? != 0,
            }),
            _ => return None,
        })
    }
}

impl Intrinsic {
    /// Whether its operands are those of a [`BufferAccess`].
    pub fn is_buffer_access(self) -> bool {
        self.starts_with(Pattern::Descriptor)
    }
}
