//! The definition of *legal* IR, and its verifier. This is the contract between the middle end and instruction
//! selection, which LLVM's targets state through `setOperationAction`.
//!
//! **Types** are `i1`, `i32`, `i64`, `half`, `float`, `double` and pointers. There are no
//! switches or memory intrinsics. Calls, returns and inline assembly take and give the same types as intrinsics.
//!
//! - `i8` and `i16` only carry bits to and from memory and `half`. A *carrier* is a load, a `Trunc`
//!   of an `i32` or a `Bitcast` of a `half`. It may be stored, as a constant may, or zero-extended to
//!   `i32`. The first two may also be sign-extended to `i32` or cast to `half`.
//! - Vectors are only register tuples, `<N x i32>`, made by a load, an intrinsic or `BuildVector` and
//!   used by a store or an intrinsic. `ExtractElement` with a constant index reads the first two
//!   kinds. An access is of at most 16 bytes.
//!   Intrinsics that move data between lanes move an `i32`.
//! - A target with [packed math](super::pairs) also gets that, on vectors of two elements. One with relative
//!   addressing gets `ExtractElement` and `InsertElement` on tuples, with any index.
//! - A parameter is only used if it is a pointer, or a scalar of 32 or 64 bits, passed by value.
//!
//! **Operations**, beside phis, selects, freezes, bit casts, intrinsics, fences and terminators:
//!
//! | Type | Operations |
//! |---|---|
//! | `i1` | `And` `Or` `Xor`; `ZExt` and `SExt` to `i32` |
//! | `i32`, `i64` | `Add` `Sub` `Mul` `And` `Or` `Xor`, shifts, `ICmp`, casts to each other, `Pack32` |
//! | `i32` | minima and maxima, `UMulHi` `SMulHi` `Abs`, bit counts, `BSwap` `BitReverse` `FShr` `Pack16`, saturating sums and differences |
//! | pointers | `PtrAdd` `ICmp` `AddrSpaceCast`; casts to integers of equal width; `Alloca` in the entry block |
//! | all floats | `FAdd` `FSub` `FMul` `Fma` `FNeg` `FAbs` `CopySign` `MinNum` `MaxNum` `Floor` `Ceil` `FTrunc` `RoundEven` `Canonicalize` `FCmp` `IsFpClass`; `Ldexp` by an `i32`; conversions to and from `float` |
//! | `float`, `double` | `FDiv`, correctly rounded; conversions to and from `i32` |
//! | 32 and 64 bits | `AtomicRmw` where the target has it, `CmpXchg` |

use cranelift_entity::EntityRef;
use wavelift_ir::{Error, Flags, Function, Op, Type, Value};

use super::pairs::is_packed_math;
use super::params::is_plain;
use super::types_of;

/// Refuses the first instruction of `kernel` that selection could not handle.
/// `is_native` names the operations that a target takes beside the legal ones.
pub fn check_legal(kernel: &Function, is_native: fn(Op) -> bool) -> Result<(), Error> {
    let unusable = |arg: &Value| kernel.params.get(arg.index()).is_some_and(|param| !is_plain(param));
    let any_unusable = !kernel.params.iter().all(is_plain);
    for data in kernel.blocks.values() {
        for &value in &data.insts {
            if kernel[value].op == Op::DynamicAlloca {
                let message = "this processor has no `alloca` in a loop, or of a size that is not constant";
                return Err(Error::new(kernel[value].loc, message));
            }
            let is_supported = (has_legal_types(kernel, value) || is_kept_vector(kernel, value))
                && (is_legal_operation(kernel, value) || is_native(kernel[value].op));
            let reads_unusable_param = any_unusable && kernel.args(value).iter().any(unusable);
            if !is_supported || reads_unusable_param {
                return Err(describe(kernel, value));
            }
        }
    }
    Ok(())
}

/// Whether a phi of `kernel` has a type that is not legal.
pub fn has_illegal_phi(kernel: &Function) -> bool {
    let mut phis = kernel.blocks.keys().flat_map(|block| kernel.phis(block));
    phis.any(|&phi| !has_legal_types(kernel, phi))
}

/// The refusal of an instruction.
pub(super) fn describe(func: &Function, value: Value) -> Error {
    let inst = &func[value];
    let name = match inst.op {
        Op::Intrinsic(intrinsic) => format!("llvm.{}", intrinsic.name()),
        op => format!("{op:?}").to_lowercase(),
    };
    let operands: Vec<_> = types_of(func, value).skip(1).map(|ty| ty.to_string()).collect();
    Error::new(inst.loc, format!("`{} {name}({})` is not supported", inst.ty, operands.join(", ")))
}

/// Whether every operation may have this type.
pub(crate) fn is_register(ty: Type) -> bool {
    matches!(ty.element_bits(), 32 | 64) && !ty.is_vector() || ty == Type::F16 || ty == Type::VOID
}

fn is_tuple(ty: Type) -> bool {
    ty.element() == Type::I32 && ty.lanes() > 1
}

/// Whether `value` is an `i8` or `i16` that selection can make.
pub(super) fn is_carrier(func: &Function, value: Value) -> bool {
    matches!(func[value].ty, Type::I8 | Type::I16)
        && match func[value].op {
            Op::Load => true,
            Op::Trunc => func[func.arg(value, 0)].ty == Type::I32,
            Op::Bitcast => func[func.arg(value, 0)].ty == Type::F16,
            _ => false,
        }
}

/// Whether `value` is an operation on vectors that only a target's [`VectorSupport`](super::VectorSupport) leaves.
pub(super) fn is_kept_vector(func: &Function, value: Value) -> bool {
    let is_indexing = matches!(func[value].op, Op::ExtractElement | Op::InsertElement);
    is_indexing && is_tuple(func[func.arg(value, 0)].ty) || is_packed_math(func, value)
}

/// Whether type legalisation has nothing to do for `value`.
#[inline(always)]
pub(super) fn has_legal_types(func: &Function, value: Value) -> bool {
    use Op::*;
    // A fast path: for the commonest operations, one type settles what the others can be.
    let operand = |index| func[func.arg(value, index)].ty;
    let deciding = match func[value].op {
        Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | FAdd | FSub | FMul | Fma => func[value].ty,
        Pack16 | Pack32 | Select | Phi | PtrAdd | Load | Jump | Branch => func[value].ty,
        ICmp(_) | FCmp(_) => operand(0),
        Store => operand(1),
        _ => return has_legal_operands(func, value),
    };
    is_register(deciding) || is_legal_exception(func, value)
}

fn has_legal_operands(func: &Function, value: Value) -> bool {
    use Op::*;
    let op = func[value].op;
    let ty = func[value].ty;
    let first = || func[func.arg(value, 0)].ty;
    match op {
        MemCopy | MemMove | MemSet | InsertElement | ShuffleVector => false,
        ExtractElement => is_legal_exception(func, value),
        Bitcast if first() == ty => false,
        PtrToInt | IntToPtr if first().bits() != ty.bits() => false,
        AtomicRmw(_) | CmpXchg if ty.bits() < 32 => false,
        Intrinsic(intrinsic) if ty != Type::I32 && intrinsic.moves_data() => false,
        _ if is_register(ty) && func.args(value).iter().all(|&arg| is_register(func[arg].ty)) => true,
        _ => is_legal_exception(func, value),
    }
}

/// The places where `i1`, carriers and tuples may stand.
fn is_legal_exception(func: &Function, value: Value) -> bool {
    use Op::*;
    let inst = &func[value];
    let args = func.args(value);
    let is_register_or_bool = |ty| ty == Type::I1 || is_register(ty);
    let is_access_tuple = |ty: Type| is_tuple(ty) && ty.lanes() <= 4 && !inst.access().is_atomic();
    let is_signed_carrier = |arg| is_carrier(func, arg) && func[arg].op != Bitcast;
    let is_tuple_source = |arg: Value| {
        is_tuple(func[arg].ty)
            && matches!(func[arg].op, Load | Intrinsic(_) | InlineAsm(_) | Call | BuildVector | InsertElement)
    };
    match inst.op {
        And | Or | Xor | Select | Phi | Branch | PerLane | Freeze => {
            types_of(func, value).all(is_register_or_bool)
        }
        ICmp(_) | FCmp(_) | IsFpClass => is_register(func[args[0]].ty),
        ZExt | SExt if inst.ty != Type::I32 => false,
        ZExt => func[args[0]].ty == Type::I1 || is_carrier(func, args[0]),
        SExt => func[args[0]].ty == Type::I1 || is_signed_carrier(args[0]),
        Bitcast if inst.ty == Type::F16 => is_signed_carrier(args[0]),
        Bitcast | Trunc => is_carrier(func, value),
        // A scalar load can be wider. Selection cuts it up if its address is divergent after all.
        Load if is_tuple(inst.ty) && matches!(inst.ty.lanes(), 8 | 16) => {
            inst.flags.contains(Flags::UNCLOBBERED)
        }
        Load => is_carrier(func, value) || is_access_tuple(inst.ty),
        Store if is_tuple_source(args[1]) => is_access_tuple(func[args[1]].ty),
        Store if matches!(func[args[1]].op, Const | Undef) => {
            matches!(func[args[1]].ty, Type::I8 | Type::I16)
        }
        Store => is_carrier(func, args[1]),
        BuildVector => is_tuple(inst.ty),
        ExtractElement => {
            let in_range =
                func.as_const(args[1]).is_some_and(|index| index < func[args[0]].ty.lanes().into());
            in_range && is_tuple_source(args[0]) && func[args[0]].op != BuildVector
        }
        Intrinsic(_) | InlineAsm(_) | Call | Return => {
            let is_field = |arg: Value| func[arg].op == Const && func[arg].ty == Type::I16;
            (is_register_or_bool(inst.ty) || is_tuple(inst.ty))
                && args
                    .iter()
                    .all(|&arg| is_register_or_bool(func[arg].ty) || is_tuple_source(arg) || is_field(arg))
        }
        _ => false,
    }
}

/// Whether selection has the operation, given that its types are legal.
#[inline(always)]
pub(crate) fn is_legal_operation(func: &Function, value: Value) -> bool {
    use Op::*;
    let ty = func[value].ty;
    let operand = |index| func[func.arg(value, index)].ty;
    match func[value].op {
        SMin | SMax | UMin | UMax | Abs | UAddSat | USubSat | SAddSat | SSubSat if ty.is_vector() => true,
        Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | ICmp(_) | Pack16 | Pack32 => true,
        SMin | SMax | UMin | UMax | UMulHi | SMulHi | Abs | CtPop | Ctlz | Cttz => ty == Type::I32,
        BSwap | BitReverse | FShr | UAddSat | USubSat | SAddSat | SSubSat => ty == Type::I32,
        FAdd | FSub | FMul | Fma | FNeg | FAbs | CopySign | MinNum | MaxNum | Canonicalize => true,
        Floor | Ceil | FTrunc | RoundEven | FCmp(_) | IsFpClass => true,
        FDiv => ty != Type::F16,
        Ldexp => operand(1) == Type::I32,
        FPExt | FPTrunc => ty == Type::F32 || operand(0) == Type::F32,
        FPToSI | FPToUI | FPToSISat | FPToUISat => ty == Type::I32 && operand(0) != Type::F16,
        SIToFP | UIToFP => operand(0) == Type::I32 && ty != Type::F16,
        Trunc | ZExt | SExt | Bitcast | PtrToInt | IntToPtr | AddrSpaceCast => true,
        Select | Phi | PerLane | Freeze | ExtractElement | InsertElement | BuildVector | Intrinsic(_) => true,
        Alloca | PtrAdd | Load | Store | AtomicRmw(_) | CmpXchg | Fence => true,
        InlineAsm(_) | Call | StackSave | StackRestore => true,
        Jump | Branch | Return | Unreachable => true,
        _ => false,
    }
}
