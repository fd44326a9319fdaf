//! Selects floating-point arithmetic, comparisons and conversions.
//!
//! `ptxas` may fuse a sum or product that names no rounding, so every one here names `.rn`, and fusing
//! is decided here, from the IR's flags.

use wavelift_ir::{Flags, Op, Type, Value};
use wavelift_mir::ptx::{Class, Operand};

use super::integer::{signed_suffix, unsigned_suffix};
use super::{Selector, Val, class_of, untyped};

/// The comparison for each [`wavelift_ir::FloatPred`] but the two constant ones.
const COMPARISONS: [&str; 16] = [
    "", ".eq", ".gt", ".ge", ".lt", ".le", ".ne", ".num", ".nan", ".equ", ".gtu", ".geu", ".ltu", ".leu",
    ".neu", "",
];

pub(super) fn suffix(ty: Type) -> &'static str {
    match ty {
        Type::F16 => ".f16",
        Type::F32 => ".f32",
        _ => ".f64",
    }
}

impl Selector<'_> {
    pub(super) fn float(&mut self, value: Value) -> Option<Val> {
        use Op::*;
        let inst = &self.func[value];
        let args = self.func.args(value);
        let ty = inst.ty;
        let class = class_of(inst.ty);
        let is_single = ty == Type::F32;
        let is_half = ty == Type::F16;
        let is_approximate = is_single && inst.flags.contains(Flags::AFN);
        let is_loose = is_single && inst.flags.contains(Flags::LOOSE_ULP);
        let name = match inst.op {
            FAdd | FSub => return Some(self.sum(value)),
            FMul => "mul.rn",
            Fma | FMulAdd => "fma.rn",
            FNeg | FAbs => return Some(self.change_sign(value)),
            CopySign => return Some(self.copy_sign(args)),
            FCmp(predicate) => return Some(self.compare_floats(predicate.0, args)),
            Floor | Ceil | FTrunc | RoundEven | FPExt | FPTrunc | SIToFP | UIToFP => {
                return Some(self.convert(value));
            }
            FPToSI | FPToUI => return Some(self.convert(value)),
            FPToSISat | FPToUISat => return Some(self.convert_saturating(value)),
            _ if is_half => return None,
            MinNum | MaxNum => return Some(self.extremum(value)),
            Canonicalize => {
                let one = if is_single { Operand::F32(1f32.to_bits()) } else { Operand::F64(1f64.to_bits()) };
                let sources = [self.typed(args[0]), one];
                return Some(self.emit(class, &["mul.rn", self.flush(ty), suffix(ty)], &sources).into());
            }
            FDiv if self.is_one(args[0]) => return Some(self.reciprocal(args[1], is_approximate)),
            FDiv if is_approximate => "div.approx",
            FDiv if is_loose => "div.full",
            FDiv => "div.rn",
            Sqrt if is_approximate || is_loose => "sqrt.approx",
            Sqrt => "sqrt.rn",
            Exp2 if is_single => "ex2.approx",
            Log2 if is_single => "lg2.approx",
            Sin if is_single => "sin.approx",
            Cos if is_single => "cos.approx",
            _ => return None,
        };
        Some(self.arithmetic(name, ty, args))
    }

    fn arithmetic(&mut self, name: &str, ty: Type, args: &[Value]) -> Val {
        self.compute(class_of(ty), &[name, self.flush(ty), suffix(ty)], args)
    }

    /// Only `float` has a mode that flushes. For the other types the IR allows it, but does not need it.
    fn flush(&self, ty: Type) -> &'static str {
        if ty == Type::F32 && self.func.attributes.flush_f32 { ".ftz" } else { "" }
    }

    fn is_one(&self, value: Value) -> bool {
        let one = if self.ty(value) == Type::F32 { 1f32.to_bits().into() } else { 1f64.to_bits() };
        self.val(value) == Val::Bits(one)
    }

    fn reciprocal(&mut self, divisor: Value, is_approximate: bool) -> Val {
        let inst = &self.func[divisor];
        match inst.op {
            Op::Sqrt if is_approximate && inst.flags.contains(Flags::AFN) => {
                self.arithmetic("rsqrt.approx", inst.ty, self.func.args(divisor))
            }
            _ => self.arithmetic(if is_approximate { "rcp.approx" } else { "rcp.rn" }, inst.ty, &[divisor]),
        }
    }

    /// A sum is fused with a product that nothing else needs, if both allow it.
    fn sum(&mut self, value: Value) -> Val {
        let inst = &self.func[value];
        let args = self.func.args(value);
        let fuses = |term: Value| {
            let product = &self.func[term];
            let is_allowed = (inst.flags & product.flags).contains(Flags::CONTRACT);
            product.op == Op::FMul && is_allowed && self.uses[term].count == 1
        };
        let Some(side) = args.iter().position(|&term| fuses(term)) else {
            return self.arithmetic(if inst.op == Op::FAdd { "add.rn" } else { "sub.rn" }, inst.ty, args);
        };
        let factors = self.func.args(args[side]);
        let mut sources = [factors[0], factors[1], args[1 - side]].map(|arg| self.typed(arg));
        let class = class_of(inst.ty);
        if inst.op == Op::FSub {
            let subtracted = if side == 0 { 2 } else { 0 };
            sources[subtracted] = self.emit(class, &["neg", suffix(inst.ty)], &[sources[subtracted]]);
        }
        self.emit(class, &["fma.rn", self.flush(inst.ty), suffix(inst.ty)], &sources).into()
    }

    /// `min` and `max` treat a signalling NaN as they do a quiet one, so none needs to be made quiet.
    fn extremum(&mut self, value: Value) -> Val {
        let func = self.func;
        let raw = |arg: Value| if func[arg].op == Op::Canonicalize { func.arg(arg, 0) } else { arg };
        let name = if func[value].op == Op::MinNum { "min" } else { "max" };
        self.arithmetic(name, func[value].ty, &[raw(func.arg(value, 0)), raw(func.arg(value, 1))])
    }

    /// `neg` and `abs` are free in front of arithmetic, but may change a NaN, which the IR's do not.
    fn change_sign(&mut self, value: Value) -> Val {
        let op = self.func[value].op;
        let ty = self.ty(value);
        let number = self.func.arg(value, 0);
        let class = class_of(ty);
        if !self.uses[value].bits_matter && ty != Type::F16 {
            return self.compute(class, &[if op == Op::FNeg { "neg" } else { "abs" }, suffix(ty)], &[number]);
        }
        let sign = 1 << (ty.bits() - 1);
        let (name, mask) = if op == Op::FNeg { ("xor", sign) } else { ("and", sign - 1) };
        self.with_mask(name, number, mask).into()
    }

    fn copy_sign(&mut self, args: &[Value]) -> Val {
        let ty = self.ty(args[0]);
        if ty != Type::F16 {
            return self.compute(class_of(ty), &["copysign", suffix(ty)], &[args[1], args[0]]);
        }
        let parts = [self.with_mask("and", args[0], 0x7fff), self.with_mask("and", args[1], 0x8000)];
        self.emit(Class::B16, &["or.b16"], &parts).into()
    }

    fn with_mask(&mut self, name: &str, number: Value, mask: u64) -> Operand {
        let class = class_of(self.ty(number));
        let sources = [self.bits(number), self.operand(Val::Bits(mask), class)];
        self.emit(class, &[name, untyped(class)], &sources)
    }

    fn compare_floats(&mut self, outcomes: u8, args: &[Value]) -> Val {
        let ty = self.ty(args[0]);
        let how = COMPARISONS[usize::from(outcomes)];
        if how.is_empty() {
            return Val::Bits((outcomes != 0).into());
        }
        self.compute(Class::Pred, &["setp", how, self.flush(ty), suffix(ty)], args)
    }

    fn convert(&mut self, value: Value) -> Val {
        use Op::*;
        let op = self.func[value].op;
        let source = self.func.arg(value, 0);
        let name = match op {
            Floor => "cvt.rmi",
            Ceil => "cvt.rpi",
            RoundEven => "cvt.rni",
            FPExt => "cvt",
            FPTrunc | SIToFP | UIToFP => "cvt.rn",
            _ => "cvt.rzi",
        };
        let to = self.ty(value);
        let from = self.ty(source);
        let integer_suffix =
            if matches!(op, SIToFP | FPToSI | FPToSISat) { signed_suffix } else { unsigned_suffix };
        let spelled = |ty: Type| if ty.is_float() { suffix(ty) } else { integer_suffix(ty) };
        // No integer and no `half` is a denormal `float`.
        let flush = self.flush(if from == Type::F64 { to } else { from });
        let source = self.register(source);
        self.emit(class_of(to), &[name, flush, spelled(to), spelled(from)], &[source]).into()
    }

    /// `cvt` saturates by itself, but turns a NaN into zero only if neither type has 64 bits.
    fn convert_saturating(&mut self, value: Value) -> Val {
        let class = class_of(self.ty(value));
        let number = self.func.arg(value, 0);
        let result = self.convert(value);
        if class != Class::B64 && self.ty(number) != Type::F64 {
            return result;
        }
        let is_nan = self.compute(Class::Pred, &["setp.nan", suffix(self.ty(number))], &[number, number]);
        let sources = [Operand::Int(0), self.operand(result, class), self.operand(is_nan, Class::Pred)];
        self.emit(class, &["selp", untyped(class)], &sources).into()
    }
}
