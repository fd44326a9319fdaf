//! What the numbers within an instruction's record stand for: operators, predicates, orderings and flags.

use super::codes::code;
use crate::{AtomicOp, Flags, FloatPred, IntPred, Op, Ordering, Type, spelling};

/// The entry of `table` with this number.
pub(super) fn nth<T: Copy>(table: &[T], number: u64) -> Option<T> {
    table.get(usize::try_from(number).ok()?).copied()
}

/// The binary operator with this number, for operands of type `ty`.
pub(super) fn binary(number: u64, ty: Type) -> Option<Op> {
    use Op::*;
    const FLOAT: [Option<Op>; 7] = [Some(FAdd), Some(FSub), Some(FMul), None, Some(FDiv), None, Some(FRem)];
    const INTEGER: [Op; 13] = [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];
    if ty.is_float() { nth(&FLOAT, number)? } else { nth(&INTEGER, number) }
}

pub(super) fn cast(number: u64) -> Option<Op> {
    use Op::*;
    // The last is `ptrtoaddr`.
    #[rustfmt::skip]
    const CASTS: [Op; 14] = [
        Trunc, ZExt, SExt, FPToUI, FPToSI, UIToFP, SIToFP, FPTrunc, FPExt,
        PtrToInt, IntToPtr, Bitcast, AddrSpaceCast, PtrToInt,
    ];
    nth(&CASTS, number)
}

pub(super) fn comparison(number: u64) -> Option<Op> {
    use IntPred::*;
    match number {
        0..16 => Some(Op::FCmp(FloatPred(number as u8))),
        32.. => nth(&[Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle], number - 32).map(Op::ICmp),
        _ => None,
    }
}

pub(super) fn atomic(number: u64) -> Option<AtomicOp> {
    use AtomicOp::*;
    #[rustfmt::skip]
    const OPERATIONS: [AtomicOp; 23] = [
        Xchg, Add, Sub, And, Nand, Or, Xor, SMax, SMin, UMax, UMin, FAdd, FSub, FMax, FMin,
        UIncWrap, UDecWrap, USubCond, USubSat, FMaximum, FMinimum, FMaximumNum, FMinimumNum,
    ];
    nth(&OPERATIONS, number)
}

/// The ordering of an atomic access. Number 0 is that of a plain one, and 1 is `unordered`.
pub(super) fn ordering(number: u64) -> Option<Ordering> {
    use Ordering::*;
    nth(&[Monotonic, Monotonic, Acquire, Release, AcqRel, SeqCst], number.checked_sub(1)?)
}

/// The flags that `bits` stand for on an instruction `op`.
pub(super) fn flags(op: Op, bits: u64) -> Flags {
    use Op::*;
    match op {
        Add | Sub | Mul | Shl | Trunc => selected(&[Flags::NUW, Flags::NSW], bits),
        UDiv | SDiv | LShr | AShr => selected(&[Flags::EXACT], bits),
        // `disjoint`.
        Or => selected(&[Flags::NUW | Flags::NSW], bits),
        // `nneg`.
        ZExt => selected(&[Flags::NUW], bits),
        UIToFP => selected(&[Flags::NUW], bits) | fast_math(bits >> 1),
        // `inbounds`, `nusw` and `nuw`.
        PtrAdd => selected(&[Flags::NSW, Flags::NSW, Flags::NUW], bits),
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp(_) | FPTrunc | FPExt | SIToFP | Select | Phi
        | Call => fast_math(bits),
        _ => Flags::empty(),
    }
}

fn fast_math(bits: u64) -> Flags {
    #[rustfmt::skip]
    const BY_BIT: [Flags; 8] = [
        spelling::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC,
    ];
    selected(&BY_BIT, bits)
}

/// The entries of `by_bit` whose bits are set, together.
fn selected(by_bit: &[Flags], bits: u64) -> Flags {
    let mut flags = Flags::empty();
    for (bit, &flag) in by_bit.iter().enumerate() {
        if bits >> bit & 1 == 1 {
            flags |= flag;
        }
    }
    flags
}

/// Whether a record of a function's body is an instruction. The others are not counted where one is named by number.
pub(super) fn is_instruction(record_code: u32) -> bool {
    !matches!(
        record_code,
        code::DECLARE_BLOCKS
            | code::LOCATION
            | code::SAME_LOCATION
            | code::OPERAND_BUNDLE
            | code::BLOCK_ADDRESS_USERS
            | code::FIRST_DEBUG_RECORD..=code::LAST_DEBUG_RECORD
    )
}

/// What a message calls an instruction.
pub(super) fn instruction_name(record_code: u32) -> Option<&'static str> {
    Some(match record_code {
        code::BINARY => "a binary operator",
        code::CAST => "a cast",
        code::COMPARE => "a comparison",
        code::NEGATE => "`fneg`",
        code::FREEZE => "`freeze`",
        code::SELECT => "`select`",
        code::PHI => "`phi`",
        code::EXTRACT_ELEMENT => "`extractelement`",
        code::INSERT_ELEMENT => "`insertelement`",
        code::SHUFFLE => "`shufflevector`",
        code::EXTRACT_VALUE => "`extractvalue`",
        code::INSERT_VALUE => "`insertvalue`",
        code::GEP => "`getelementptr`",
        code::ALLOCA => "`alloca`",
        code::LOAD | code::ATOMIC_LOAD => "`load`",
        code::STORE | code::ATOMIC_STORE => "`store`",
        code::ATOMIC_RMW | code::OLD_ATOMIC_RMW => "`atomicrmw`",
        code::COMPARE_EXCHANGE => "`cmpxchg`",
        code::FENCE => "`fence`",
        code::CALL => "`call`",
        code::VA_ARG => "`va_arg`",
        code::RETURN => "`ret`",
        code::BRANCH => "`br`",
        code::SWITCH => "`switch`",
        code::UNREACHABLE => "`unreachable`",
        code::INVOKE => "`invoke`",
        code::RESUME => "`resume`",
        code::LANDING_PAD => "`landingpad`",
        code::INDIRECT_BRANCH => "`indirectbr`",
        code::CALL_BRANCH => "`callbr`",
        _ => return None,
    })
}
