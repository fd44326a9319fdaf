//! The instruction set of the IR: its operations, comparison predicates, flags and effects.
//!
//! Unless its comment says otherwise, each operation means what LLVM's of that name means, takes the same operands in
//! the same order, and works element by element on vectors.

use crate::{AsmTraits, AtomicOp, Intrinsic};

/// An integer comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum IntPred {
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
}

impl IntPred {
    /// The comparison that gives the opposite answer.
    pub fn inverse(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Ult => Self::Uge,
            Self::Ule => Self::Ugt,
            Self::Ugt => Self::Ule,
            Self::Uge => Self::Ult,
            Self::Slt => Self::Sge,
            Self::Sle => Self::Sgt,
            Self::Sgt => Self::Sle,
            Self::Sge => Self::Slt,
        }
    }

    /// The comparison that gives the same answer with its operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq => Self::Eq,
            Self::Ne => Self::Ne,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
        }
    }

    /// Whether the operands are read as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }
}

/// A floating-point comparison: the set of outcomes for which it is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatPred(pub u8);

#[allow(missing_docs)]
impl FloatPred {
    pub const EQUAL: u8 = 1;
    pub const GREATER: u8 = 2;
    pub const LESS: u8 = 4;
    pub const UNORDERED: u8 = 8;

    pub const OEQ: Self = Self(1);
    pub const OGT: Self = Self(2);
    pub const OGE: Self = Self(3);
    pub const OLT: Self = Self(4);
    pub const OLE: Self = Self(5);
    pub const ONE: Self = Self(6);
    pub const ORD: Self = Self(7);
    pub const UNO: Self = Self(8);
    pub const UNE: Self = Self(14);

    /// LLVM's name for each set.
    pub const NAMES: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
        "une", "true",
    ];

    /// The comparison that gives the opposite answer.
    pub fn inverse(self) -> Self {
        Self(self.0 ^ 15)
    }

    /// The comparison that gives the same answer with its operands exchanged.
    pub fn swapped(self) -> Self {
        let symmetric = self.0 & (Self::EQUAL | Self::UNORDERED);
        let less = (self.0 & Self::GREATER) << 1;
        let greater = (self.0 & Self::LESS) >> 1;
        Self(symmetric | less | greater)
    }
}

bitflags::bitflags! {
    /// What an instruction promises or allows.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// No signed overflow. On `PtrAdd`: `inbounds` or `nusw`.
        const NSW = 1;
        /// No unsigned overflow. On `ZExt` and `UIToFP`: `nneg`. `or disjoint` has both.
        const NUW = 1 << 1;
        /// The division or right shift loses nothing.
        const EXACT = 1 << 2;
        /// No NaNs.
        const NNAN = 1 << 3;
        /// No infinities.
        const NINF = 1 << 4;
        /// The sign of a zero does not matter.
        const NSZ = 1 << 5;
        /// A division may multiply by the reciprocal.
        const ARCP = 1 << 6;
        /// May be fused with a neighbour that allows it too.
        const CONTRACT = 1 << 7;
        /// May be approximated.
        const AFN = 1 << 8;
        /// May be reassociated.
        const REASSOC = 1 << 9;
        /// `!fpmath` allows an error of 2.5 ulp or more.
        const LOOSE_ULP = 1 << 10;
        /// The access must happen, once, in order with other volatile ones.
        const VOLATILE = 1 << 11;
        /// Nothing writes the loaded memory while the kernel runs.
        const INVARIANT = 1 << 12;
        /// Nothing in the kernel has written the loaded memory before this load.
        const UNCLOBBERED = 1 << 13;
        /// The memory will not be needed again soon, so caches need not keep it (`!nontemporal`).
        const NONTEMPORAL = 1 << 14;
    }
}

/// How freely an instruction may be moved, merged or dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Depends on its operands alone, and never traps; not even a division does.
    Pure,
    /// May be dropped if unused, but belongs to its block: a phi, a stack slot, or an operation
    /// whose result depends on which lanes run it (LLVM's `convergent`).
    Pinned,
    /// Reads memory.
    Reads,
    /// Must run even if its result is unused.
    Writes,
}

/// An operation. `imm` below is [`Inst::imm`](crate::Inst::imm).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Op {
    // Floating values, which stand in no block.
    /// Parameter number `imm`.
    Param,
    /// The bits of a scalar. Of a vector or aggregate type, only zero: `zeroinitializer`.
    Const,
    /// A vector or aggregate whose members are the operands, all of them constants.
    ConstList,
    /// `undef` or `poison`.
    Undef,
    /// The address of global number `imm`.
    GlobalAddr,

    // Integers.
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    SMin,
    SMax,
    UMin,
    UMax,
    /// The upper half of the unsigned product.
    UMulHi,
    /// The upper half of the signed product.
    SMulHi,
    UAddSat,
    SAddSat,
    USubSat,
    SSubSat,
    UShlSat,
    SShlSat,
    UAddOverflow,
    SAddOverflow,
    USubOverflow,
    SSubOverflow,
    UMulOverflow,
    SMulOverflow,
    UCmp,
    SCmp,
    FShl,
    FShr,
    /// One operand; the least integer gives itself.
    Abs,
    CtPop,
    /// One operand; zero gives the width.
    Ctlz,
    /// One operand; zero gives the width.
    Cttz,
    BSwap,
    BitReverse,
    ICmp(IntPred),

    // Floating point.
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
    FNeg,
    FAbs,
    Fma,
    FMulAdd,
    CopySign,
    MinNum,
    MaxNum,
    Minimum,
    Maximum,
    Sqrt,
    Floor,
    Ceil,
    FTrunc,
    /// `rint`, `nearbyint` and `roundeven`.
    RoundEven,
    Round,
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Sin,
    Cos,
    Pow,
    Powi,
    Ldexp,
    Frexp,
    Canonicalize,
    /// One operand; `imm` is LLVM's mask of classes.
    IsFpClass,
    FCmp(FloatPred),

    // Conversions.
    Trunc,
    ZExt,
    SExt,
    FPTrunc,
    FPExt,
    FPToUI,
    FPToSI,
    FPToUISat,
    FPToSISat,
    UIToFP,
    SIToFP,
    PtrToInt,
    IntToPtr,
    Bitcast,
    AddrSpaceCast,

    // Choices, vectors and aggregates.
    Select,
    Freeze,
    /// One operand for each of its block's predecessors, in their order.
    Phi,
    ExtractElement,
    InsertElement,
    /// The third operand is a constant mask.
    ShuffleVector,
    /// Member number `imm` of an aggregate. A longer path is a chain of these.
    ExtractValue,
    /// The first operand, with the second as member number `imm`.
    InsertValue,
    /// A vector whose elements are the operands.
    BuildVector,
    /// An `i32` from the low 16 bits of two `i32`s; the first operand is the low half.
    Pack16,
    /// An `i64` from two `i32`s; the first operand is the low half.
    Pack32,
    /// `llvm.vector.reduce.*`. Those that take a start value have it first.
    Reduce(Reduction),
    /// Its operand, held by each lane for itself. A value leaves a loop through this when lanes
    /// leave that loop at different times (*temporal divergence*), much as through a phi of LCSSA form.
    PerLane,

    // Memory. `imm` is an `Access` unless stated.
    /// A stack slot of as many bytes as its constant `i32` operand says.
    Alloca,
    /// A new stack slot each time that it runs, of as many bytes as its `i32` operand says. It lasts until its
    /// function returns, or until a `StackRestore` to an earlier top.
    DynamicAlloca,
    /// The top of the stack.
    StackSave,
    /// Frees the slots that were made since its operand was the top of the stack.
    StackRestore,
    /// A pointer plus a count of bytes, which is an integer as wide as the pointer.
    PtrAdd,
    /// Operand: the address.
    Load,
    /// Operands: the address, the value.
    Store,
    /// Operands: the address, the value. Gives the old value.
    AtomicRmw(AtomicOp),
    /// Operands: the address, the expected value, the new value. Gives the old value alone.
    CmpXchg,
    Fence,
    /// Operands: destination, source, length. The alignment holds for both addresses.
    MemCopy,
    /// As `MemCopy`, but the two may overlap.
    MemMove,
    /// Operands: destination, `i8` value, length.
    MemSet,

    /// A call of function number `imm`.
    Call,
    Intrinsic(Intrinsic),
    /// Runs piece number `imm` of the module's [`InlineAsm`](crate::InlineAsm).
    InlineAsm(AsmTraits),

    // Terminators. Their targets are the block's successors.
    /// `imm` is an [`Unrolling`](crate::Unrolling), as it is for a branch.
    Jump,
    /// To the first successor if the operand is true, else to the second.
    Branch,
    /// Operands: the value, then a constant for each successor but the first, which is the default.
    Switch,
    /// With one operand or none.
    Return,
    Unreachable,
}

/// How `Op::Reduce` combines the elements of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Reduction {
    Add,
    Mul,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    FAdd,
    FMul,
    MinNum,
    MaxNum,
    Minimum,
    Maximum,
}

impl Op {
    /// Whether values of this operation *float*, which has nothing to do with floating point: they stand in no block,
    /// and are available everywhere.
    #[inline]
    pub fn is_floating(self) -> bool {
        matches!(self, Self::Param | Self::Const | Self::ConstList | Self::Undef | Self::GlobalAddr)
    }

    /// Whether this operation ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(self, Self::Jump | Self::Branch | Self::Switch | Self::Return | Self::Unreachable)
    }

    /// Whether the first two operands may be exchanged.
    #[inline]
    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax | UMulHi | SMulHi)
            || matches!(self, UAddSat | SAddSat | FAdd | FMul | Fma | FMulAdd | MinNum | MaxNum)
    }

    /// How freely the operation may be moved. [`Inst::effect`](crate::Inst::effect) also knows
    /// about volatile and atomic loads.
    #[inline(always)]
    pub fn effect(self) -> Effect {
        use Op::*;
        match self {
            Phi | PerLane | Alloca => Effect::Pinned,
            Load => Effect::Reads,
            Store | AtomicRmw(_) | CmpXchg | Fence | MemCopy | MemMove | MemSet | Call => Effect::Writes,
            Jump | Branch | Switch | Return | Unreachable => Effect::Writes,
            DynamicAlloca | StackSave | StackRestore => Effect::Writes,
            Intrinsic(intrinsic) => intrinsic.effect(),
            InlineAsm(traits) if traits.contains(AsmTraits::SIDE_EFFECTS) => Effect::Writes,
            InlineAsm(_) => Effect::Pinned,
            _ => Effect::Pure,
        }
    }
}
