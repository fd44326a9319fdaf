//! Integer promotion, as in LLVM's `PromoteIntegerResult`: an operation on a width that no register has is done in
//! the next wider type, its *container*. That includes arithmetic on `i1`.
//!
//! ```text
//! udiv i8 a, b    =>    udiv i32 (a & 0xff), (b & 0xff)
//! ```

use wavelift_ir::{Flags, Inst, IntPred, Intrinsic, Op, Type};

use super::scalars::{Extension, Scalars, container};
use crate::expand::{convert, integer};
use crate::rewrite::{Outcome, Term};

impl Scalars {
    /// Rewrites an instruction with a narrow operand or result. `None` means that it is not supported.
    pub(super) fn narrow(&mut self, term: Term) -> Option<Outcome> {
        use Op::*;
        let emitter = term.emitter;
        let op = term.op();
        let spare = container(term.ty).bits() - term.width();
        let operand = |index, extension| self.promoted(term.arg(index), extension);
        let at_top = |index| operand(index, Extension::Any) << spare;
        let whole = match op {
            Trunc => operand(0, Extension::Any),
            ZExt => operand(0, Extension::Zero),
            SExt => operand(0, Extension::Sign).resize_signed(container(term.ty)),
            Bitcast if term.ty == Type::F16 => {
                return Some(operand(0, Extension::Any).dword_to(term.ty).into());
            }
            Select => term.arg(0).select(operand(1, Extension::Any), operand(2, Extension::Any)),
            Load => {
                let bytes = term.ty.bytes();
                let words = emitter.load_dwords(term.inst(), term.arg(0), bytes);
                emitter.scalar_of(container(term.ty), &words)
            }
            Store => {
                let ty = term.arg(1).ty;
                let value =
                    operand(1, if ty.bits().is_multiple_of(8) { Extension::Any } else { Extension::Zero });
                emitter.store_dwords(term.inst(), term.arg(0), ty.bytes(), &value.to_dwords());
                return Some(Outcome::Drop);
            }
            ICmp(IntPred::Ne) if term.arg(0).ty == Type::I1 => {
                return Some((term.arg(0) ^ term.arg(1)).into());
            }
            ICmp(IntPred::Eq) if term.arg(0).ty == Type::I1 => {
                return Some((!(term.arg(0) ^ term.arg(1))).into());
            }

            // With the value at the top of its container, it overflows when the container does.
            UAddSat | SAddSat | USubSat | SSubSat => at_top(0).binary(op, at_top(1)) >> spare,
            UShlSat | SShlSat => at_top(0).binary(op, operand(1, Extension::Zero)) >> spare,
            UMulHi => at_top(0).binary(op, operand(1, Extension::Zero)),
            SMulHi => at_top(0).binary(op, operand(1, Extension::Sign)),
            Ctlz => operand(0, Extension::Zero).unary(op) - spare,
            Cttz => (operand(0, Extension::Any) | (1u128 << term.width())).unary(op),
            BSwap | BitReverse => operand(0, Extension::Any).unary(op) >> spare,
            FShl | FShr | UCmp | SCmp => return Some(integer::from_simpler(term)?.into()),
            FPToUISat | FPToSISat => convert::saturate_in(term, container(term.ty)),
            Intrinsic(self::Intrinsic::FrexpExp) => {
                emitter.op(op, Type::I32, &[term.arg(0).convert(Type::F32)])
            }
            _ => return self.in_container(term),
        };
        Some(self.define(term, whole))
    }

    /// The same operation on containers, which gives the same low bits if the operands are extended as it needs.
    fn in_container(&mut self, term: Term) -> Option<Outcome> {
        let inst = term.inst();
        let mut args = term.args();
        for (index, arg) in args.iter_mut().enumerate() {
            // A negative constant is cheaper to encode than its zero extension.
            let is_addend = matches!(inst.op, Op::Add | Op::Sub | Op::Mul) && arg.op() == Op::Const;
            let extension = if is_addend { Extension::Sign } else { extension_for(inst.op, index)? };
            *arg = self.promoted(*arg, extension);
        }
        if matches!(inst.op, Op::ICmp(_) | Op::Switch) && args[0].ty != Type::I128 {
            for (old, new) in term.emitter.func_mut().args_mut(term.value).iter_mut().zip(&args) {
                *old = new.value;
            }
            return Some(Outcome::Keep);
        }
        let flags = inst.flags - (Flags::NSW | Flags::NUW);
        if matches!(inst.op, Op::ICmp(_)) || !term.ty.is_int() {
            return Some(term.emitter.emit(inst.with_flags(flags), &args).into());
        }
        let whole = term.emitter.emit(Inst::new(inst.op, container(term.ty)).with_flags(flags), &args);
        Some(self.define(term, whole))
    }
}

/// How `op` needs its operand `index` to be extended.
fn extension_for(op: Op, index: usize) -> Option<Extension> {
    use Op::*;
    Some(match op {
        Shl | LShr | AShr if index == 1 => Extension::Zero,
        Add | Sub | Mul | And | Or | Xor | Shl | FPToUI | FPToSI => Extension::Any,
        LShr | UDiv | URem | UMin | UMax | CtPop | UIToFP | Switch => Extension::Zero,
        AShr | SDiv | SRem | SMin | SMax | Abs | SIToFP | Ldexp | Powi => Extension::Sign,
        ICmp(predicate) if predicate.is_signed() => Extension::Sign,
        ICmp(_) => Extension::Zero,
        _ => return None,
    })
}
