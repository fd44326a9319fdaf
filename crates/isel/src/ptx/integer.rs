//! Selects arithmetic on integers, predicates and pointers. Nearly every operation is one PTX instruction.

use wavelift_ir::{IntPred, Op, Type, Value};
use wavelift_mir::ptx::{Class, Operand};

use super::{Selector, Val, class_of, untyped};

/// What `prmt` takes to reverse the bytes of a word, and to join the low halves of two.
const REVERSED_BYTES: Operand = Operand::Int(0x0123);
const LOW_HALVES: Operand = Operand::Int(0x5410);

/// The type suffix for an unsigned integer or a pointer, of 32 or 64 bits.
pub(super) fn unsigned_suffix(ty: Type) -> &'static str {
    if ty.bits() == 64 { ".u64" } else { ".u32" }
}

/// The type suffix for a signed integer of 32 or 64 bits.
pub(super) fn signed_suffix(ty: Type) -> &'static str {
    if ty.bits() == 64 { ".s64" } else { ".s32" }
}

impl Selector<'_> {
    pub(super) fn integer(&mut self, value: Value) -> Option<Val> {
        use Op::*;
        let op = self.func[value].op;
        let ty = self.ty(value);
        let args = self.func.args(value);
        let class = class_of(ty);
        let unsigned = unsigned_suffix(ty);
        let signed = signed_suffix(ty);
        let is_word = ty == Type::I32;
        if matches!(op, Mul | Shl)
            && let Some(product) = self.widening_product(value)
        {
            return Some(product);
        }
        let parts = match op {
            Xor if self.func.as_signed(args[1]) == Some(-1) => {
                return Some(self.compute(class, &["not", untyped(class)], &args[..1]));
            }
            Add | PtrAdd => ["add", signed],
            Sub => ["sub", signed],
            Mul => ["mul.lo", signed],
            UMulHi => ["mul.hi", unsigned],
            SMulHi => ["mul.hi", signed],
            UDiv => ["div", unsigned],
            SDiv => ["div", signed],
            URem => ["rem", unsigned],
            SRem => ["rem", signed],
            UMin => ["min", unsigned],
            SMin => ["min", signed],
            UMax => ["max", unsigned],
            SMax => ["max", signed],
            Abs => ["abs", signed],
            SAddSat if is_word => ["add.sat", signed],
            SSubSat if is_word => ["sub.sat", signed],
            And => ["and", untyped(class)],
            Or => ["or", untyped(class)],
            Xor => ["xor", untyped(class)],
            BitReverse => ["brev", untyped(class)],
            Shl => return Some(self.shift(["shl", untyped(class)], args)),
            LShr => return Some(self.shift(["shr", unsigned], args)),
            AShr => return Some(self.shift(["shr", signed], args)),
            CtPop => return Some(self.count_bits("popc", args[0])),
            Ctlz => return Some(self.count_bits("clz", args[0])),
            ICmp(predicate) => return Some(self.compare(predicate, args)),
            Trunc | ZExt | SExt => return Some(self.resize(op, args[0], ty)),
            FShl | FShr if is_word => {
                let name = if op == FShl { "shf.l.wrap.b32" } else { "shf.r.wrap.b32" };
                return Some(self.compute(class, &[name], &[args[1], args[0], args[2]]));
            }
            BSwap if is_word => return Some(self.permute(args[0], args[0], REVERSED_BYTES)),
            Pack16 => return Some(self.permute(args[0], args[1], LOW_HALVES)),
            Pack32 => {
                let halves = [self.bits(args[0]), self.bits(args[1])];
                return Some(self.join(halves).into());
            }
            _ => return None,
        };
        Some(self.compute(class, &parts, args))
    }

    pub(super) fn join(&mut self, [low, high]: [Operand; 2]) -> Operand {
        self.emit(Class::B64, &["mov.b64"], &[Operand::Vector(2), low, high])
    }

    fn permute(&mut self, low: Value, high: Value, choice: Operand) -> Val {
        let sources = [self.bits(low), self.bits(high), choice];
        self.emit(Class::B32, &["prmt.b32"], &sources).into()
    }

    /// The count has 32 bits, however many are shifted.
    fn shift(&mut self, parts: [&str; 2], args: &[Value]) -> Val {
        let class = class_of(self.ty(args[0]));
        let shifted = self.bits(args[0]);
        let count =
            if class == Class::B64 { self.resize(Op::Trunc, args[1], Type::I32) } else { self.val(args[1]) };
        let count = self.operand(count, Class::B32);
        self.emit(class, &parts, &[shifted, count]).into()
    }

    /// The count has 32 bits, however many are counted.
    fn count_bits(&mut self, name: &str, number: Value) -> Val {
        let class = class_of(self.ty(number));
        let number = self.bits(number);
        let count = self.emit(Class::B32, &[name, untyped(class)], &[number]);
        if class == Class::B64 { self.emit(class, &["cvt.u64.u32"], &[count]) } else { count }.into()
    }

    fn compare(&mut self, predicate: IntPred, args: &[Value]) -> Val {
        use IntPred::*;
        let name = match predicate {
            Eq => "setp.eq",
            Ne => "setp.ne",
            Ult | Slt => "setp.lt",
            Ule | Sle => "setp.le",
            Ugt | Sgt => "setp.gt",
            Uge | Sge => "setp.ge",
        };
        let ty = self.ty(args[0]);
        let suffix = if predicate.is_signed() { signed_suffix(ty) } else { unsigned_suffix(ty) };
        self.compute(Class::Pred, &[name, suffix], args)
    }

    fn resize(&mut self, op: Op, source: Value, ty: Type) -> Val {
        let from = self.ty(source);
        let inner = self.func[source].op;
        let class = class_of(ty);
        let name = match (op, from) {
            (Op::Trunc, _) if inner == Op::Const => return self.val(source),
            (Op::Trunc, Type::I64) => "cvt.u32.u64",
            (Op::Trunc, _) => return self.val(source),
            (_, Type::I1) => {
                let sources =
                    [Operand::Int(if op == Op::SExt { -1 } else { 1 }), Operand::Int(0), self.bits(source)];
                return self.emit(class, &["selp", untyped(class)], &sources).into();
            }
            (Op::ZExt, Type::I32) => "cvt.u64.u32",
            (_, Type::I32) => "cvt.s64.s32",
            _ if inner == Op::Load && self.loads_signed(source) == (op == Op::SExt) => {
                return self.val(source);
            }
            (Op::ZExt, Type::I8) => "cvt.u32.u8",
            (Op::ZExt, _) => "cvt.u32.u16",
            (_, Type::I8) => "cvt.s32.s8",
            _ => "cvt.s32.s16",
        };
        let source = self.register(source);
        self.emit(class, &[name], &[source]).into()
    }

    /// A 64-bit product or shift as `mul.wide`, if both factors are 32-bit numbers of one kind.
    fn widening_product(&mut self, value: Value) -> Option<Val> {
        let func = self.func;
        let &[left, right] = func.args(value) else { return None };
        let extension = func[left].op;
        let narrow = |wide: Value| {
            let is_extended = func[wide].op == extension && matches!(extension, Op::ZExt | Op::SExt);
            if !is_extended {
                return None;
            }
            let narrow = func.arg(wide, 0);
            (func[narrow].ty == Type::I32).then_some(narrow)
        };
        let left = narrow(left)?;
        let right = match (func[value].op, func.as_signed(right)) {
            (Op::Shl, Some(count @ 0..31)) => Operand::Int(1 << count),
            (Op::Mul, Some(factor @ 0..0x8000_0000)) => Operand::Int(factor),
            (Op::Mul, None) => self.bits(narrow(right)?),
            _ => return None,
        };
        let sources = [self.bits(left), right];
        let name = if extension == Op::SExt { "mul.wide.s32" } else { "mul.wide.u32" };
        Some(self.emit(Class::B64, &[name], &sources).into())
    }
}
