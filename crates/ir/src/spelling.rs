//! The keywords of LLVM IR. Reading and printing share each table, so the two cannot disagree.

use crate::{AtomicOp, Flags, IntPred, Op, Ordering, Promises, Reduction, Scope, Services};

/// A two-way table between values and words. Of several words, the first is printed.
macro_rules! spellings {
    ($(#[$doc:meta])* $table:ident: $ty:ty { $($word:literal $(| $other:literal)* => $value:expr,)* }) => {
        $(#[$doc])*
        pub(crate) mod $table {
            use super::*;

            /// Every word, with its meaning.
            pub(crate) const WORDS: &[(&[u8], $ty)] = &[$(($word, $value), $(($other, $value),)*)*];

            pub(crate) fn parse(word: &[u8]) -> Option<$ty> {
                match word {
                    $($word $(| $other)* => Some($value),)*
                    _ => None,
                }
            }

            pub(crate) fn spell(value: $ty) -> Option<&'static str> {
                let (word, _) = WORDS.iter().find(|(_, meaning)| *meaning == value)?;
                str::from_utf8(word).ok()
            }
        }
    };
}

spellings! {
    /// Instructions of the form `add i32 %a, %b`.
    binary: Op {
        b"add" => Op::Add,
        b"sub" => Op::Sub,
        b"mul" => Op::Mul,
        b"udiv" => Op::UDiv,
        b"sdiv" => Op::SDiv,
        b"urem" => Op::URem,
        b"srem" => Op::SRem,
        b"and" => Op::And,
        b"or" => Op::Or,
        b"xor" => Op::Xor,
        b"shl" => Op::Shl,
        b"lshr" => Op::LShr,
        b"ashr" => Op::AShr,
        b"fadd" => Op::FAdd,
        b"fsub" => Op::FSub,
        b"fmul" => Op::FMul,
        b"fdiv" => Op::FDiv,
        b"frem" => Op::FRem,
    }
}

spellings! {
    /// Instructions of the form `zext i8 %a to i32`.
    cast: Op {
        b"trunc" => Op::Trunc,
        b"zext" => Op::ZExt,
        b"sext" => Op::SExt,
        b"fptrunc" => Op::FPTrunc,
        b"fpext" => Op::FPExt,
        b"fptoui" => Op::FPToUI,
        b"fptosi" => Op::FPToSI,
        b"uitofp" => Op::UIToFP,
        b"sitofp" => Op::SIToFP,
        b"ptrtoint" | b"ptrtoaddr" => Op::PtrToInt,
        b"inttoptr" => Op::IntToPtr,
        b"bitcast" => Op::Bitcast,
        b"addrspacecast" => Op::AddrSpaceCast,
    }
}

spellings! {
    /// Instructions that list each operand with its type.
    listed: Op {
        b"fneg" => Op::FNeg,
        b"freeze" => Op::Freeze,
        b"select" => Op::Select,
        b"extractelement" => Op::ExtractElement,
        b"insertelement" => Op::InsertElement,
        b"shufflevector" => Op::ShuffleVector,
    }
}

spellings! {
    /// Operations written as calls, without the types behind their names.
    called: Op {
        b"llvm.smin" => Op::SMin,
        b"llvm.smax" => Op::SMax,
        b"llvm.umin" => Op::UMin,
        b"llvm.umax" => Op::UMax,
        b"llvm.uadd.sat" => Op::UAddSat,
        b"llvm.sadd.sat" => Op::SAddSat,
        b"llvm.usub.sat" => Op::USubSat,
        b"llvm.ssub.sat" => Op::SSubSat,
        b"llvm.ushl.sat" => Op::UShlSat,
        b"llvm.sshl.sat" => Op::SShlSat,
        b"llvm.uadd.with.overflow" => Op::UAddOverflow,
        b"llvm.sadd.with.overflow" => Op::SAddOverflow,
        b"llvm.usub.with.overflow" => Op::USubOverflow,
        b"llvm.ssub.with.overflow" => Op::SSubOverflow,
        b"llvm.umul.with.overflow" => Op::UMulOverflow,
        b"llvm.smul.with.overflow" => Op::SMulOverflow,
        b"llvm.ucmp" => Op::UCmp,
        b"llvm.scmp" => Op::SCmp,
        b"llvm.fshl" => Op::FShl,
        b"llvm.fshr" => Op::FShr,
        b"llvm.abs" => Op::Abs,
        b"llvm.ctpop" => Op::CtPop,
        b"llvm.ctlz" => Op::Ctlz,
        b"llvm.cttz" => Op::Cttz,
        b"llvm.bswap" => Op::BSwap,
        b"llvm.bitreverse" => Op::BitReverse,
        b"llvm.fabs" => Op::FAbs,
        b"llvm.fma" => Op::Fma,
        b"llvm.fmuladd" => Op::FMulAdd,
        b"llvm.copysign" => Op::CopySign,
        b"llvm.minnum"  => Op::MinNum,
        b"llvm.maxnum"  => Op::MaxNum,
        b"llvm.minimum" => Op::Minimum,
        b"llvm.maximum" => Op::Maximum,
        b"llvm.sqrt" => Op::Sqrt,
        b"llvm.floor" => Op::Floor,
        b"llvm.ceil" => Op::Ceil,
        b"llvm.trunc" => Op::FTrunc,
        b"llvm.roundeven" | b"llvm.rint" | b"llvm.nearbyint" => Op::RoundEven,
        b"llvm.round" => Op::Round,
        b"llvm.exp" => Op::Exp,
        b"llvm.exp2" => Op::Exp2,
        b"llvm.exp10" => Op::Exp10,
        b"llvm.log" => Op::Log,
        b"llvm.log2" => Op::Log2,
        b"llvm.log10" => Op::Log10,
        b"llvm.sin" => Op::Sin,
        b"llvm.cos" => Op::Cos,
        b"llvm.pow" => Op::Pow,
        b"llvm.powi" => Op::Powi,
        b"llvm.ldexp" | b"llvm.amdgcn.ldexp" => Op::Ldexp,
        b"llvm.frexp" => Op::Frexp,
        b"llvm.canonicalize" => Op::Canonicalize,
        b"llvm.is.fpclass" => Op::IsFpClass,
        b"llvm.fptoui.sat" => Op::FPToUISat,
        b"llvm.fptosi.sat" => Op::FPToSISat,
        b"llvm.vector.reduce.add" => Op::Reduce(Reduction::Add),
        b"llvm.vector.reduce.mul" => Op::Reduce(Reduction::Mul),
        b"llvm.vector.reduce.and" => Op::Reduce(Reduction::And),
        b"llvm.vector.reduce.or" => Op::Reduce(Reduction::Or),
        b"llvm.vector.reduce.xor" => Op::Reduce(Reduction::Xor),
        b"llvm.vector.reduce.smin" => Op::Reduce(Reduction::SMin),
        b"llvm.vector.reduce.smax" => Op::Reduce(Reduction::SMax),
        b"llvm.vector.reduce.umin" => Op::Reduce(Reduction::UMin),
        b"llvm.vector.reduce.umax" => Op::Reduce(Reduction::UMax),
        b"llvm.vector.reduce.fadd" => Op::Reduce(Reduction::FAdd),
        b"llvm.vector.reduce.fmul" => Op::Reduce(Reduction::FMul),
        b"llvm.vector.reduce.fmin" => Op::Reduce(Reduction::MinNum),
        b"llvm.vector.reduce.fmax" => Op::Reduce(Reduction::MaxNum),
        b"llvm.vector.reduce.fminimum" => Op::Reduce(Reduction::Minimum),
        b"llvm.vector.reduce.fmaximum" => Op::Reduce(Reduction::Maximum),
        b"llvm.memcpy" | b"llvm.memcpy.inline" => Op::MemCopy,
        b"llvm.memmove" => Op::MemMove,
        b"llvm.memset" | b"llvm.memset.inline" => Op::MemSet,
        b"wavelift.umulhi" => Op::UMulHi,
        b"wavelift.smulhi" => Op::SMulHi,
        b"wavelift.vector" => Op::BuildVector,
        b"wavelift.pack16" => Op::Pack16,
        b"wavelift.pack32" => Op::Pack32,
        b"wavelift.perlane" => Op::PerLane,
    }
}

spellings! {
    /// The flags that stand behind an instruction's name.
    flag: Flags {
        b"nuw" | b"nneg" => Flags::NUW,
        b"nsw" | b"nusw" | b"inbounds" => Flags::NSW,
        b"disjoint" => Flags::NUW.union(Flags::NSW),
        b"samesign" => Flags::empty(),
        b"exact" => Flags::EXACT,
        b"reassoc" => Flags::REASSOC,
        b"nnan" => Flags::NNAN,
        b"ninf" => Flags::NINF,
        b"nsz" => Flags::NSZ,
        b"arcp" => Flags::ARCP,
        b"contract" => Flags::CONTRACT,
        b"afn" => Flags::AFN,
        b"fast" => FAST,
        b"volatile" => Flags::VOLATILE,
    }
}

/// All the fast-math flags.
pub(crate) const FAST: Flags = Flags::REASSOC
    .union(Flags::NNAN)
    .union(Flags::NINF)
    .union(Flags::NSZ)
    .union(Flags::ARCP)
    .union(Flags::CONTRACT)
    .union(Flags::AFN);

spellings! {
    /// The flags that are written as metadata.
    attachment: Flags {
        b"fpmath" => Flags::LOOSE_ULP,
        b"invariant.load" => Flags::INVARIANT,
        b"amdgpu.noclobber" => Flags::UNCLOBBERED,
        b"nontemporal" => Flags::NONTEMPORAL,
    }
}

spellings! {
    /// `noalias.addrspace` makes its promise only if its ranges hold the private space.
    promise: Promises {
        b"amdgpu.no.fine.grained.memory" => Promises::COARSE_GRAINED,
        b"amdgpu.no.remote.memory" => Promises::ON_DEVICE,
        b"amdgpu.ignore.denormal.mode" => Promises::IGNORES_DENORMALS,
        b"noalias.addrspace" => Promises::NOT_PRIVATE,
    }
}

spellings! {
    /// The attributes that promise that a function uses no such service.
    unused_service: Services {
        b"amdgpu-no-hostcall-ptr" => Services::HOSTCALL,
        b"amdgpu-no-heap-ptr" => Services::HEAP,
        b"amdgpu-no-multigrid-sync-arg" => Services::GRID_SYNC,
        b"amdgpu-no-default-queue" => Services::DEFAULT_QUEUE,
        b"amdgpu-no-completion-action" => Services::COMPLETION_ACTION,
        b"amdgpu-no-queue-ptr" => Services::QUEUE,
    }
}

spellings! {
    /// The predicates of `icmp`.
    int_pred: IntPred {
        b"eq" => IntPred::Eq,
        b"ne" => IntPred::Ne,
        b"ult" => IntPred::Ult,
        b"ule" => IntPred::Ule,
        b"ugt" => IntPred::Ugt,
        b"uge" => IntPred::Uge,
        b"slt" => IntPred::Slt,
        b"sle" => IntPred::Sle,
        b"sgt" => IntPred::Sgt,
        b"sge" => IntPred::Sge,
    }
}

spellings! {
    /// The operations of `atomicrmw`.
    atomic_op: AtomicOp {
        b"xchg" => AtomicOp::Xchg,
        b"add" => AtomicOp::Add,
        b"sub" => AtomicOp::Sub,
        b"and" => AtomicOp::And,
        b"nand" => AtomicOp::Nand,
        b"or" => AtomicOp::Or,
        b"xor" => AtomicOp::Xor,
        b"max" => AtomicOp::SMax,
        b"min" => AtomicOp::SMin,
        b"umax" => AtomicOp::UMax,
        b"umin" => AtomicOp::UMin,
        b"fadd" => AtomicOp::FAdd,
        b"fsub" => AtomicOp::FSub,
        b"fmax" => AtomicOp::FMax,
        b"fmin" => AtomicOp::FMin,
        b"fmaximum" => AtomicOp::FMaximum,
        b"fminimum" => AtomicOp::FMinimum,
        b"fmaximumnum" => AtomicOp::FMaximumNum,
        b"fminimumnum" => AtomicOp::FMinimumNum,
        b"uinc_wrap" => AtomicOp::UIncWrap,
        b"udec_wrap" => AtomicOp::UDecWrap,
        b"usub_cond" => AtomicOp::USubCond,
        b"usub_sat" => AtomicOp::USubSat,
        b"wavelift.fadd.v2f16" => AtomicOp::FAddHalves,
        b"wavelift.fadd.v2bf16" => AtomicOp::FAddBfloats,
    }
}

spellings! {
    /// The orderings of atomic accesses.
    ordering: Ordering {
        b"monotonic" | b"unordered" => Ordering::Monotonic,
        b"acquire" => Ordering::Acquire,
        b"release" => Ordering::Release,
        b"acq_rel" => Ordering::AcqRel,
        b"seq_cst" => Ordering::SeqCst,
    }
}

spellings! {
    /// A `one-as` scope orders one address space only, so ordering them all serves it too.
    scope: Scope {
        b"singlethread" | b"singlethread-one-as" => Scope::WorkItem,
        b"wavefront" | b"wavefront-one-as" => Scope::Wave,
        b"workgroup" | b"workgroup-one-as" | b"block" => Scope::Workgroup,
        b"agent" | b"agent-one-as" | b"device" | b"cluster" | b"cluster-one-as" => Scope::Agent,
        b"" | b"one-as" => Scope::System,
    }
}

/// Whether `word` names an instruction that may also stand as a constant expression.
pub(crate) fn starts_expression(word: &[u8]) -> bool {
    matches!(word, b"getelementptr" | b"icmp" | b"fcmp")
        || cast::parse(word).is_some()
        || binary::parse(word).is_some()
        || listed::parse(word).is_some()
}

static WORD_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-');
        byte += 1;
    }
    table
};

/// Whether `byte` may stand in a name that has no quotes.
pub(crate) fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

impl Op {
    /// What the text calls this operation, for messages.
    pub fn name(self) -> String {
        let tabled =
            [binary::spell, cast::spell, listed::spell, called::spell].iter().find_map(|spell| spell(self));
        let word = match self {
            Op::Intrinsic(intrinsic) => return format!("llvm.{}", intrinsic.name()),
            Op::AtomicRmw(op) => return format!("atomicrmw {}", atomic_op::spell(op).unwrap_or_default()),
            Op::InlineAsm(_) => "asm",
            Op::DynamicAlloca => "alloca",
            Op::StackSave => "llvm.stacksave",
            Op::StackRestore => "llvm.stackrestore",
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::PtrAdd => "getelementptr",
            Op::Jump | Op::Branch => "br",
            Op::Return => "ret",
            _ => return tabled.map_or_else(|| format!("{self:?}").to_lowercase(), str::to_owned),
        };
        word.to_owned()
    }
}
