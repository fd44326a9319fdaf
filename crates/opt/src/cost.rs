//! The cost model of if-conversion and unrolling: a rough count of the machine instructions that an operation
//! becomes. LLVM's counterpart is `TargetTransformInfo::getInstructionCost`.

use wavelift_ir::{Function, Op, Type, Value};

/// The cost of the instruction `value`. Regrouping registers and scaling an index are free.
pub(crate) fn of(func: &Function, value: Value) -> u32 {
    use Op::*;
    let inst = &func[value];
    let by_constant = || func.as_const(func.arg(value, 1)).is_some();
    match inst.op {
        Phi | Jump | Bitcast | Trunc | PtrToInt | IntToPtr | FNeg | FAbs => 0,
        ExtractElement if by_constant() => 0,
        ExtractElement | InsertElement => func[func.arg(value, 0)].ty.lanes() / 2,
        BuildVector | Pack32 => 0,
        ZExt | SExt => u32::from(func[func.arg(value, 0)].ty == Type::I1),
        PtrAdd => u32::from(!by_constant()),
        Shl if inst.ty == Type::I64 && by_constant() => 0,
        UDiv | SDiv | URem | SRem if by_constant() => 4 * inst.ty.bits().div_ceil(32),
        UDiv | SDiv | URem | SRem if inst.ty == Type::I32 => 20,
        UDiv | SDiv | URem | SRem | FRem | Pow | Powi => 100,
        FDiv | Sqrt | Exp | Exp10 | Log | Log10 | Sin | Cos if inst.ty == Type::F64 => 12,
        FDiv | Sqrt | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Round | Branch => 3,
        Mul if inst.ty == Type::I64 => 4,
        _ if inst.ty == Type::I64 && inst.op != Load => 2,
        _ => 1,
    }
}
