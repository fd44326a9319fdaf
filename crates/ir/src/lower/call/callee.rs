//! What a call can turn into. The tables in [`names`](super::names) give one of these for each intrinsic.

use super::amdgcn::Amdgcn;
use crate::{FuncId, Intrinsic, Op, Scope};

#[derive(Clone, Copy)]
pub(crate) enum Callee {
    /// A call of a function of the module.
    Function(FuncId),
    /// One operation of the IR.
    Op(Op),
    /// Nothing: the call only advises an optimiser or a debugger. Its arguments need not be decoded.
    Hint,
    /// Its first argument.
    Identity,
    /// The constant `false`.
    False,
    /// A null pointer, in place of a frame's address. LLVM allows that for a frame that is not known.
    NullPointer,
    /// The top of the stack.
    SaveStack,
    /// A return of the stack to such a top.
    RestoreStack,
    /// A `va_list` at the first argument for `...`.
    StartList,
    /// A copy of a `va_list`.
    CopyList,
    /// A trap, whose argument is dropped.
    NumberedTrap,
    /// The answer of `llvm.objectsize` for an object whose size is not known.
    UnknownSize,
    /// This rounding, then a conversion to an integer.
    RoundToInteger(Op),
    /// This minimum or maximum, of operands whose NaNs are made quiet first.
    QuietMinMax(Op),
    /// A pointer with some bits cleared.
    PointerMask,
    /// A vector with a shorter one written over part of it.
    InsertVector,
    /// A part of a vector.
    ExtractVector,
    /// The register that its metadata names.
    ReadRegister,
    /// What one of AMD's intrinsics stands for.
    Amdgcn(Amdgcn),
    /// What one of NVIDIA's intrinsics stands for.
    Nvvm(Nvvm),
}

impl Callee {
    /// Whether it gives the address of the hidden arguments, whose layout depends on the code object version.
    pub fn exposes_hidden_arguments(self) -> bool {
        matches!(self, Self::Op(Op::Intrinsic(Intrinsic::ImplicitArgPtr)))
    }
}

/// An `llvm.nvvm` intrinsic that other operations stand for.
#[derive(Clone, Copy)]
pub(crate) enum Nvvm {
    /// This operation, which may be neither fused nor approximated.
    Exact(Op),
    /// A sum or a product that is rounded by itself, even if fusing is allowed throughout.
    Unfused(Op),
    /// This count of bits, as an `i32`.
    CountBits(Op),
    /// This entry of the lowering's list of [`NamedNvvm`](super::NamedNvvm).
    Named(u32),
    /// This operation, which may be approximated.
    Approximate(Op),
    /// An approximation of one over the square root.
    ReciprocalSqrt,
    /// `__syncthreads`, or the barrier whose number is given.
    Barrier,
    /// This reducing barrier, in the older form that takes and gives an `i32`.
    OldReduction(Intrinsic),
    Fence(Scope),
    /// A relaxed read-modify-write or compare-and-swap.
    Atomic(Op, Scope),
    /// A load from memory that does not change.
    ReadOnlyLoad,
}
