//! The builder's methods for constants, arithmetic, and where a work-item stands in its launch.

use super::Builder;
use crate::rounding::narrow;
use crate::{Flags, FloatPred, FuncId, Inst, IntPred, Intrinsic, Op, Type, Value};

/// One of the three directions of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
}

/// Methods for the commonest operations whose operands and result have one type.
macro_rules! operations {
    ($($method:ident($($arg:ident),*) $op:ident $doc:literal;)*) => {$(
        #[doc = $doc]
        pub fn $method(&mut self, a: Value, $($arg: Value),*) -> Value {
            self.op(Op::$op, self.type_of(a), &[a, $($arg),*])
        }
    )*};
}

/// Values and arithmetic.
impl Builder<'_> {
    /// An integer constant. A vector has it in each element.
    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        self.require(ty.is_int(), format_args!("an integer constant cannot have the type `{ty}`"));
        self.constant(ty, i128::from(number) as u128)
    }

    /// The floating-point constant nearest to `number`. A vector has it in each element.
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        if !self.require(ty.is_float(), format_args!("a floating-point constant cannot have the type `{ty}`"))
        {
            return self.constant(ty, 0);
        }
        self.constant(ty, narrow(number.to_bits(), ty.element()).into())
    }

    fn constant(&mut self, ty: Type, bits: u128) -> Value {
        let ty = self.checked(ty);
        let element = self.func.constant(ty.element(), bits);
        if !ty.is_vector() {
            return element;
        }
        self.func.create(Inst::new(Op::ConstList, ty), &vec![element; ty.lanes() as usize])
    }

    /// An operation, with the floating-point flags if they apply.
    pub(super) fn op(&mut self, op: Op, result: Type, args: &[Value]) -> Value {
        let is_float = args.first().is_some_and(|&first| self.type_of(first).is_float());
        let flags = if is_float { self.float_flags } else { Flags::empty() };
        self.inst(Inst::new(op, result).with_flags(flags), args)
    }

    operations! {
        add(b) Add "`a + b`, wrapping.";
        sub(b) Sub "`a - b`, wrapping.";
        mul(b) Mul "`a * b`, wrapping.";
        udiv(b) UDiv "`a / b`, unsigned.";
        urem(b) URem "`a % b`, unsigned.";
        sdiv(b) SDiv "`a / b`, signed.";
        srem(b) SRem "`a % b`, signed.";
        umin(b) UMin "The lesser, unsigned.";
        umax(b) UMax "The greater, unsigned.";
        smin(b) SMin "The lesser, signed.";
        smax(b) SMax "The greater, signed.";
        count_ones() CtPop "How many bits are set.";
        and(b) And "`a & b`.";
        or(b) Or "`a | b`.";
        xor(b) Xor "`a ^ b`.";
        shl(b) Shl "`a << b`.";
        lshr(b) LShr "`a >> b`, shifting zeros in.";
        ashr(b) AShr "`a >> b`, keeping the sign.";
        fadd(b) FAdd "`a + b` in floating point.";
        fsub(b) FSub "`a - b` in floating point.";
        fmul(b) FMul "`a * b` in floating point.";
        fdiv(b) FDiv "`a / b` in floating point.";
        fma(b, c) Fma "`a * b + c`, rounded once.";
        fneg() FNeg "`-a` in floating point.";
        fabs() FAbs "`a` without its sign.";
        fmin(b) MinNum "The lesser; if one is a NaN, the other.";
        fmax(b) MaxNum "The greater; if one is a NaN, the other.";
        floor() Floor "`a` rounded down.";
        ceil() Ceil "`a` rounded up.";
        sqrt() Sqrt "The square root.";
        exp2() Exp2 "Two to the power `a`.";
        log2() Log2 "The logarithm to the base two.";
    }

    /// The number `value` in the type `ty`. Integers on either side are signed.
    pub fn convert_signed(&mut self, value: Value, ty: Type) -> Value {
        self.convert(value, ty, Op::SExt, Op::SIToFP, Op::FPToSI)
    }

    /// The number `value` in the type `ty`. Integers on either side are unsigned.
    pub fn convert_unsigned(&mut self, value: Value, ty: Type) -> Value {
        self.convert(value, ty, Op::ZExt, Op::UIToFP, Op::FPToUI)
    }

    fn convert(&mut self, value: Value, to: Type, extend: Op, to_float: Op, to_integer: Op) -> Value {
        let from = self.type_of(value);
        if from == to {
            return value;
        }
        let widens = to.element_bits() > from.element_bits();
        let op = match (from.is_float(), to.is_float()) {
            (false, false) if widens => extend,
            (false, false) => Op::Trunc,
            (false, true) => to_float,
            (true, false) => to_integer,
            (true, true) if widens => Op::FPExt,
            (true, true) => Op::FPTrunc,
        };
        self.inst(Inst::new(op, to), &[value])
    }

    /// The bits of `value` as a `ty` of the same size.
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        self.inst(Inst::new(Op::Bitcast, ty), &[value])
    }

    /// Element `index` of `vector`.
    pub fn extract(&mut self, vector: Value, index: Value) -> Value {
        self.inst(Inst::new(Op::ExtractElement, self.type_of(vector).element()), &[vector, index])
    }

    /// `vector` with `element` in place of element `index`.
    pub fn insert(&mut self, vector: Value, index: Value, element: Value) -> Value {
        self.inst(Inst::new(Op::InsertElement, self.type_of(vector)), &[vector, element, index])
    }

    /// Compares integers or pointers.
    pub fn icmp(&mut self, pred: IntPred, a: Value, b: Value) -> Value {
        self.op(Op::ICmp(pred), self.type_of(a).with_element(Type::I1), &[a, b])
    }

    /// Compares floating-point numbers.
    pub fn fcmp(&mut self, pred: FloatPred, a: Value, b: Value) -> Value {
        self.op(Op::FCmp(pred), self.type_of(a).with_element(Type::I1), &[a, b])
    }

    /// `yes` if `condition` holds, and else `no`.
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.op(Op::Select, self.type_of(yes), &[condition, yes, no])
    }

    /// Calls a function that is already in the module.
    pub fn call(&mut self, callee: FuncId, args: &[Value]) -> Value {
        let result = self.module.functions.get(callee).map_or(Type::VOID, |callee| callee.result);
        self.inst(Inst::new(Op::Call, result).with_imm(callee.as_u32()), args)
    }

    /// The work-item's position in its workgroup.
    pub fn work_item_id(&mut self, axis: Axis) -> Value {
        let ids = [Intrinsic::WorkItemIdX, Intrinsic::WorkItemIdY, Intrinsic::WorkItemIdZ];
        self.op(Op::Intrinsic(ids[axis as usize]), Type::I32, &[])
    }

    /// The workgroup's position in the grid.
    pub fn workgroup_id(&mut self, axis: Axis) -> Value {
        let ids = [Intrinsic::WorkgroupIdX, Intrinsic::WorkgroupIdY, Intrinsic::WorkgroupIdZ];
        self.op(Op::Intrinsic(ids[axis as usize]), Type::I32, &[])
    }

    /// The number of work-items in a full workgroup.
    pub fn workgroup_size(&mut self, axis: Axis) -> Value {
        self.op(Op::Intrinsic(Intrinsic::WORKGROUP_SIZES[axis as usize]), Type::I32, &[])
    }

    /// The number of workgroups in the grid.
    pub fn workgroup_count(&mut self, axis: Axis) -> Value {
        self.op(Op::Intrinsic(Intrinsic::WORKGROUP_COUNTS[axis as usize]), Type::I32, &[])
    }
}
