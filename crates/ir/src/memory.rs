//! What a memory instruction says beyond its address: alignment, ordering and scope.
//!
//! The orderings are those of the C++11 memory model, and the scopes are LLVM's `syncscope`s.

/// How an atomic access orders the accesses around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ordering {
    /// An ordinary access.
    #[default]
    NotAtomic,
    /// Atomic, and orders nothing else. LLVM's `unordered` is read as this too.
    Monotonic,
    /// Later accesses stay after it.
    Acquire,
    /// Earlier accesses stay before it.
    Release,
    /// Both of those.
    AcqRel,
    /// Both, and all such accesses have one order.
    SeqCst,
}

impl Ordering {
    /// Whether later accesses must stay after this one.
    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    /// Whether earlier accesses must stay before this one.
    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }
}

/// The work-items that an atomic access synchronises with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scope {
    /// Itself.
    WorkItem,
    /// Its wave.
    Wave,
    /// Its workgroup.
    Workgroup,
    /// Its device.
    Agent,
    /// Every device, and the host.
    #[default]
    System,
}

bitflags::bitflags! {
    /// What an atomic's metadata promises. Each may allow an instruction that is not right on all memory.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Promises: u8 {
        /// The memory is not fine-grained: others see it change only between kernels.
        const COARSE_GRAINED = 1;
        /// The memory belongs to this device, so no access goes over PCIe.
        const ON_DEVICE = 1 << 1;
        /// Denormals may be flushed, whatever the function's mode.
        const IGNORES_DENORMALS = 1 << 2;
        /// The address is not on the stack.
        const NOT_PRIVATE = 1 << 3;
    }
}

/// The details of a load, store, atomic or fence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// The address is a multiple of two to this power.
    pub align_log2: u8,
    /// For a compare-and-swap, what its success and failure orderings ask for together.
    pub ordering: Ordering,
    /// Matters only to atomic accesses.
    pub scope: Scope,
    /// Matters only to a read-modify-write or a compare-and-swap.
    pub promises: Promises,
}

impl Access {
    /// An ordinary access whose address is a multiple of `align`, a power of two.
    pub fn aligned(align: u64) -> Self {
        Self { align_log2: align.trailing_zeros() as u8, ..Self::default() }
    }

    /// The alignment in bytes.
    pub fn align(self) -> u64 {
        1 << self.align_log2
    }

    /// Whether the access is atomic.
    pub fn is_atomic(self) -> bool {
        self.ordering != Ordering::NotAtomic
    }

    /// The form kept in an instruction's immediate.
    pub fn to_imm(self) -> u32 {
        u32::from_le_bytes([self.align_log2, self.ordering as u8, self.scope as u8, self.promises.bits()])
    }

    /// The inverse of [`Access::to_imm`].
    #[inline]
    pub fn from_imm(imm: u32) -> Self {
        use {Ordering::*, Scope::*};
        let [align_log2, ordering, scope, promises] = imm.to_le_bytes();
        Self {
            align_log2,
            ordering: [NotAtomic, Monotonic, Acquire, Release, AcqRel, SeqCst][usize::from(ordering)],
            scope: [WorkItem, Wave, Workgroup, Agent, System][usize::from(scope)],
            promises: Promises::from_bits_retain(promises),
        }
    }
}

/// What an `atomicrmw` stores, given the old value and its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AtomicOp {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    SMax,
    SMin,
    UMax,
    UMin,
    FAdd,
    FSub,
    FMax,
    FMin,
    FMaximum,
    FMinimum,
    FMaximumNum,
    FMinimumNum,
    UIncWrap,
    UDecWrap,
    USubCond,
    USubSat,
    /// `fadd` of the two `half`s that an `i32` holds. Legalisation makes it.
    FAddHalves,
    /// The same for `bfloat`.
    FAddBfloats,
}
