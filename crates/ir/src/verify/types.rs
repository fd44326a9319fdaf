//! The type checker: the types that each operation takes and gives, and the operands that must be constants.

use smallvec::SmallVec;

use super::{Verdict, Verifier, refuse, too_many_parts};
use crate::print::TypeText;
use crate::{
    AddrSpace, Aggregate, AsmOperand, AtomicOp, FuncId, Function, Inst, Op, Ordering, Reduction, Type, Value,
    limits,
};

fn is_scalar_int(ty: Type) -> bool {
    ty.is_int() && !ty.is_vector()
}

fn is_pointer(ty: Type) -> bool {
    ty.space().is_some() && !ty.is_vector()
}

/// Whether both are scalars, or vectors of as many elements.
fn same_shape(first: Type, second: Type) -> bool {
    first.is_vector() == second.is_vector() && first.lanes() == second.lanes()
}

/// A fast path: whether `value` is one of the commonest operations, and needs no further check.
#[inline]
pub(super) fn is_sound_arithmetic(func: &Function, value: Value) -> bool {
    use Op::*;
    let ty = func[value].ty;
    let suits_result = match func[value].op {
        Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr => ty.is_int(),
        FAdd | FSub | FMul => ty.is_float(),
        _ => false,
    };
    suits_result && matches!(*func.args(value), [a, b] if func[a].ty == ty && func[b].ty == ty)
}

impl Verifier<'_> {
    pub(super) fn check_types(&self, value: Value) -> Verdict {
        let func = self.func;
        let inst = &self.func[value];
        let args = func.args(value);
        // Nearly every instruction has at most three operands, and a plain array is the quickest to fill.
        let mut few = [Type::VOID; 3];
        let many: SmallVec<[Type; 16]>;
        let types = if args.len() <= few.len() {
            for (ty, &arg) in few.iter_mut().zip(args) {
                *ty = func[arg].ty;
            }
            &few[..args.len()]
        } else {
            many = args.iter().map(|&arg| func[arg].ty).collect();
            &many
        };
        if inst.ty.is_aggregate() && self.module.parts_of(inst.ty) > limits::VALUE_PARTS {
            return refuse(inst.loc, too_many_parts());
        }
        if !self.is_well_typed(inst, types) {
            return self.refuse_types(inst, types);
        }
        self.check_details(value)
    }

    #[cold]
    fn refuse_types(&self, inst: &Inst, types: &[Type]) -> Verdict {
        let text = |ty| TypeText(self.module, ty).to_string();
        let operands = types.iter().take(16).map(|&ty| text(ty)).collect::<Vec<_>>().join(", ");
        let name = match self.module.functions.get(FuncId::from_u32(inst.imm)) {
            Some(callee) if inst.op == Op::Call => format!("@{}", callee.name),
            _ => inst.op.name(),
        };
        let message = match inst.op {
            Op::Return => format!("this function must return `{}`", text(self.func.result)),
            _ if inst.ty == Type::VOID => format!("`{name}` cannot take ({operands})"),
            _ => format!("`{name}` cannot take ({operands}) and give `{}`", text(inst.ty)),
        };
        refuse(inst.loc, message)
    }

    fn is_well_typed(&self, inst: &Inst, types: &[Type]) -> bool {
        use Op::*;
        let ty = inst.ty;
        let all_of_result_type =
            |count: usize| types.len() == count && types.iter().all(|&operand| operand == ty);
        let is_test_of = |operand: Type| ty == operand.with_element(Type::I1);
        match (inst.op, types) {
            (Add | Sub | Mul | UDiv | SDiv | URem | SRem | And | Or | Xor | Shl | LShr | AShr, _)
            | (SMin | SMax | UMin | UMax | UMulHi | SMulHi, _)
            | (UAddSat | SAddSat | USubSat | SSubSat | UShlSat | SShlSat, _) => {
                ty.is_int() && all_of_result_type(2)
            }
            (FShl | FShr, _) => ty.is_int() && all_of_result_type(3),
            (Abs | CtPop | Ctlz | Cttz | BitReverse, _) => ty.is_int() && all_of_result_type(1),
            (BSwap, _) => ty.is_int() && all_of_result_type(1) && ty.element_bits().is_multiple_of(16),
            (
                UAddOverflow | SAddOverflow | USubOverflow | SSubOverflow | UMulOverflow | SMulOverflow,
                &[a, b],
            ) => a.is_int() && a == b && self.second_of_pair(ty, a) == Some(a.with_element(Type::I1)),
            (UCmp | SCmp, &[a, b]) => {
                a.is_int() && a == b && ty.is_int() && ty.element_bits() > 1 && same_shape(a, ty)
            }
            (ICmp(_), &[a, b]) => (a.is_int() || a.space().is_some()) && a == b && is_test_of(a),

            (FAdd | FSub | FMul | FDiv | FRem | CopySign | MinNum | MaxNum | Minimum | Maximum | Pow, _) => {
                ty.is_float() && all_of_result_type(2)
            }
            (FNeg | FAbs | Sqrt | Floor | Ceil | FTrunc | RoundEven | Round | Canonicalize, _)
            | (Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos, _) => {
                ty.is_float() && all_of_result_type(1)
            }
            (Fma | FMulAdd, _) => ty.is_float() && all_of_result_type(3),
            (Powi, &[base, power]) => ty.is_float() && base == ty && is_scalar_int(power),
            (Ldexp, &[base, power]) => ty.is_float() && base == ty && power.is_int() && same_shape(power, ty),
            (Frexp, &[a]) => {
                a.is_float()
                    && self.second_of_pair(ty, a).is_some_and(|power| power.is_int() && same_shape(power, a))
            }
            (IsFpClass, &[a]) => a.is_float() && is_test_of(a),
            (FCmp(pred), &[a, b]) => pred.0 < 16 && a.is_float() && a == b && is_test_of(a),

            (Trunc | ZExt | SExt | FPTrunc | FPExt | FPToUI | FPToSI | FPToUISat | FPToSISat, &[from])
            | (UIToFP | SIToFP | PtrToInt | IntToPtr | Bitcast | AddrSpaceCast, &[from]) => {
                is_valid_cast(inst.op, from, ty)
            }

            (
                Alloca | PtrAdd | Load | Store | AtomicRmw(_) | CmpXchg | Fence | MemCopy | MemMove | MemSet,
                _,
            ) => is_well_typed_access(inst, types),
            (Call, _) => self.module.functions.get(FuncId::from_u32(inst.imm)).is_some_and(|callee| {
                callee.result == ty && callee.params.iter().map(|param| &param.ty).eq(types)
            }),
            (DynamicAlloca, [Type::I32]) | (StackSave, []) => ty == Type::ptr(AddrSpace::PRIVATE),
            (StackRestore, &[top]) => ty == Type::VOID && top == Type::ptr(AddrSpace::PRIVATE),
            (Intrinsic(intrinsic), _) => intrinsic.is_well_typed(ty, types),
            (InlineAsm(_), _) => self.module.assembly.get(inst.imm as usize).is_some_and(|asm| {
                let sizes = types.iter().map(|ty| ty.bits().div_ceil(32));
                (ty == asm.result || ty == asm.packed_result())
                    && asm.inputs().iter().map(AsmOperand::words).eq(sizes)
            }),

            (Jump | Unreachable, []) | (Branch, [Type::I1]) => ty == Type::VOID,
            (Switch, [tested, cases @ ..]) => {
                is_scalar_int(*tested) && cases.iter().all(|case| case == tested)
            }
            (Return, []) => self.func.result == Type::VOID,
            (Return, &[result]) => self.func.result == result,
            _ => ty != Type::VOID && self.is_well_typed_data_movement(inst, types),
        }
    }

    /// The operations that choose between values, take them apart or put them together.
    fn is_well_typed_data_movement(&self, inst: &Inst, types: &[Type]) -> bool {
        use Op::*;
        let ty = inst.ty;
        let member = |whole| self.module.member(whole, inst.imm.into()).map(|(member, _)| member);
        match (inst.op, types) {
            (Select, &[test, a, b]) => {
                a == ty && b == ty && (test == Type::I1 || test == ty.with_element(Type::I1))
            }
            (Freeze | PerLane, &[a]) => a == ty,
            (Phi, _) => types.iter().all(|&incoming| incoming == ty),
            (ExtractElement, &[vector, index]) => {
                vector.is_vector() && vector.element() == ty && is_scalar_int(index)
            }
            (InsertElement, &[vector, element, index]) => {
                ty.is_vector() && vector == ty && element == ty.element() && is_scalar_int(index)
            }
            (ShuffleVector, &[a, b, mask]) => {
                a.is_vector()
                    && a == b
                    && ty == a.vector(mask.lanes())
                    && mask == Type::I32.vector(ty.lanes())
            }
            (ExtractValue, &[whole]) => member(whole) == Some(ty),
            (InsertValue, &[whole, part]) => whole == ty && member(whole) == Some(part),
            (BuildVector, _) => {
                ty.is_vector()
                    && types.len() == ty.lanes() as usize
                    && types.iter().all(|&element| element == ty.element())
            }
            (Pack16, [Type::I32, Type::I32]) => ty == Type::I32,
            (Pack32, [Type::I32, Type::I32]) => ty == Type::I64,
            (Reduce(how), [start @ .., vector]) if vector.is_vector() && vector.element() == ty => {
                match how {
                    Reduction::FAdd | Reduction::FMul => ty.is_float() && start == [ty],
                    Reduction::MinNum | Reduction::MaxNum | Reduction::Minimum | Reduction::Maximum => {
                        ty.is_float() && start.is_empty()
                    }
                    _ => ty.is_int() && start.is_empty(),
                }
            }
            _ => false,
        }
    }

    /// `second`, if `ty` is `{ first, second }`.
    fn second_of_pair(&self, ty: Type, first: Type) -> Option<Type> {
        match self.module.aggregate(ty)? {
            Aggregate::Struct { fields, .. } if fields.len() == 2 && fields[0] == first => Some(fields[1]),
            _ => None,
        }
    }

    /// What a well-typed instruction may still get wrong.
    fn check_details(&self, value: Value) -> Verdict {
        let func = self.func;
        let inst = &self.func[value];
        let args = self.func.args(value);
        let is_constant = |arg: Value| func[arg].op == Op::Const;
        let problem = match inst.op {
            Op::Alloca if func.as_const(args[0]).is_none_or(|size| size > limits::SLOT_BYTES.into()) => {
                "the size of an `alloca` must be a constant within the limit"
            }
            Op::ShuffleVector if !self.is_mask(args[2], 2 * func[args[0]].ty.lanes()) => {
                "the mask of a `shufflevector` must be constant, and name elements of its operands"
            }
            Op::Load if matches!(inst.access().ordering, Ordering::Release | Ordering::AcqRel) => {
                "a load cannot release"
            }
            Op::Store if matches!(inst.access().ordering, Ordering::Acquire | Ordering::AcqRel) => {
                "a store cannot acquire"
            }
            Op::Store | Op::AtomicRmw(_) | Op::CmpXchg | Op::MemCopy | Op::MemMove | Op::MemSet
                if func[args[0]].ty.space() == Some(AddrSpace::CONSTANT) =>
            {
                "constant memory (address space 4) cannot be written"
            }
            Op::Call if self.module.functions[FuncId::from_u32(inst.imm)].attributes.kernel => {
                "a kernel cannot be called"
            }
            Op::Intrinsic(intrinsic) => {
                match intrinsic.immediates().find(|&at| args.get(at).is_some_and(|&arg| !is_constant(arg))) {
                    Some(at) => &format!("argument {} of `{}` must be a constant", at + 1, inst.op.name()),
                    None if let Some(problem) = intrinsic.misfit(func, value) => problem,
                    None => return Ok(()),
                }
            }
            _ => return Ok(()),
        };
        refuse(inst.loc, problem)
    }

    /// Whether each element of `mask` is undefined, or a constant below `limit`.
    fn is_mask(&self, mask: Value, limit: u32) -> bool {
        let func = self.func;
        let is_index = |&index: &Value| {
            func[index].op == Op::Undef || func.as_const(index).is_some_and(|number| number < limit.into())
        };
        is_index(&mask) || (func[mask].op == Op::ConstList && func.args(mask).iter().all(is_index))
    }
}

fn is_valid_cast(op: Op, from: Type, to: Type) -> bool {
    let narrows = from.bits() > to.bits();
    let widens = from.bits() < to.bits();
    let kinds_fit = match op {
        Op::Bitcast => return from.bits() == to.bits() && to.bits() != 0 && from.space() == to.space(),
        Op::Trunc => from.is_int() && to.is_int() && narrows,
        Op::ZExt | Op::SExt => from.is_int() && to.is_int() && widens,
        Op::FPTrunc => from.is_float() && to.is_float() && narrows,
        Op::FPExt => from.is_float() && to.is_float() && widens,
        Op::UIToFP | Op::SIToFP => from.is_int() && to.is_float(),
        Op::PtrToInt => from.space().is_some() && to.is_int(),
        Op::IntToPtr => from.is_int() && to.space().is_some(),
        Op::AddrSpaceCast => from.space().is_some() && to.space().is_some() && from != to,
        _ => from.is_float() && to.is_int(),
    };
    kinds_fit && same_shape(from, to)
}

fn is_well_typed_access(inst: &Inst, types: &[Type]) -> bool {
    use AtomicOp::*;
    let ty = inst.ty;
    let is_atomic_size = |ty: Type| matches!(ty.bits(), 8 | 16 | 32 | 64);
    let is_accessible = |ty: Type| ty != Type::VOID && (!inst.access().is_atomic() || is_atomic_size(ty));
    match (inst.op, types) {
        (Op::PtrAdd, &[base, offset]) => {
            base == ty && ty.space().is_some() && offset == ty.with_element(Type::int(ty.element_bits()))
        }
        (Op::Alloca, [Type::I32]) => ty == Type::ptr(AddrSpace::PRIVATE),
        (Op::Fence, []) => ty == Type::VOID && inst.access().is_atomic(),
        (_, [address, ..]) if !is_pointer(*address) => false,
        (Op::Load, [_]) => is_accessible(ty),
        (Op::Store, &[_, stored]) => ty == Type::VOID && is_accessible(stored),
        (Op::AtomicRmw(op), &[_, operand]) if operand == ty && is_atomic_size(ty) => match op {
            Xchg => !ty.is_vector(),
            FAdd | FSub | FMax | FMin | FMaximum | FMinimum | FMaximumNum | FMinimumNum => ty.is_float(),
            FAddHalves | FAddBfloats => ty == Type::I32,
            _ => is_scalar_int(ty),
        },
        (Op::CmpXchg, &[_, expected, new]) => {
            expected == ty && new == ty && is_atomic_size(ty) && !ty.is_vector()
        }
        (Op::MemCopy | Op::MemMove, &[_, source, length]) => {
            ty == Type::VOID && is_pointer(source) && is_scalar_int(length)
        }
        (Op::MemSet, &[_, Type::I8, length]) => ty == Type::VOID && is_scalar_int(length),
        _ => false,
    }
}
