//! Selects floating-point arithmetic and conversions. Negations and magnitudes are folded into source modifiers,
//! and products are contracted into fused multiply-adds where the IR's flags allow.

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{Flags, Op, Type, Value};
use wavelift_isa::Modifiers;
use wavelift_isa::Opcode::{self, *};
use wavelift_mir::Word;

use super::Selector;
use super::value::{Src, Val, srcs};

/// One operation's opcodes for `half`, `float` and `double`.
pub type ByWidth = [Opcode; 3];

pub fn for_type(opcodes: ByWidth, ty: Type) -> Opcode {
    opcodes[(ty.bits() / 32) as usize]
}

const FMA: ByWidth = [VFmaF16, VFmaF32, VFmaF64];
const MUL: ByWidth = [VMulF16, VMulF32, VMulF64];
const MIN: ByWidth = [VMinF16, VMinF32, VMinF64];
const MAX: ByWidth = [VMaxF16, VMaxF32, VMaxF64];

/// An operand, or its negation.
#[derive(Clone, Copy)]
pub struct Signed {
    pub value: Value,
    pub negated: bool,
}

/// An `FAdd`, `FMul`, `Fma`, `MinNum` or `MaxNum`, with subtraction and fusion already worked in.
pub struct Arithmetic {
    pub op: Op,
    pub operands: SmallVec<[Signed; 3]>,
}

/// The operations that round to a whole number.
fn rounding_opcodes(op: Op) -> Option<ByWidth> {
    Some(match op {
        Op::Floor => [VFloorF16, VFloorF32, VFloorF64],
        Op::Ceil => [VCeilF16, VCeilF32, VCeilF64],
        Op::FTrunc => [VTruncF16, VTruncF32, VTruncF64],
        Op::RoundEven => [VRndneF16, VRndneF32, VRndneF64],
        _ => return None,
    })
}

pub fn one(ty: Type) -> Val {
    match ty {
        Type::F16 => 0x3c00.into(),
        Type::F32 => 1_f32.to_bits().into(),
        _ => Val::constant(1_f64.to_bits(), 2),
    }
}

impl Selector<'_> {
    /// `value` as a source, with negations and magnitudes turned into modifiers.
    pub(super) fn float_src(&self, mut value: Value) -> Src {
        let mut neg = false;
        let mut abs = false;
        loop {
            match self.func[value].op {
                Op::FNeg => neg ^= !abs,
                Op::FAbs => abs = true,
                Op::Bitcast if self.func[value].ty == Type::F16 => {
                    return Src { neg, abs, ..self.half(value) };
                }
                op => {
                    let is_lone_constant = op == Op::Const && self.uses[value].count == 1;
                    return Src { neg, abs, is_lone_constant, ..self.val(value).into() };
                }
            }
            value = self.func.arg(value, 0);
        }
    }

    /// An instruction whose sources are `args`, the floats among them with modifiers.
    pub(super) fn apply(&mut self, opcode: Opcode, args: &[Value]) -> Val {
        let mut srcs = [Src::from(Val::NONE); 3];
        for (src, &arg) in srcs.iter_mut().zip(args) {
            *src = self.float_src(arg);
        }
        self.valu_with(opcode, &mut srcs[..args.len()], Modifiers::default())[0]
    }

    /// Selects `value` if it is floating-point arithmetic.
    pub(super) fn float(&mut self, value: Value, args: &[Value]) -> Option<Val> {
        let op = self.func[value].op;
        let ty = self.func[value].ty;
        if let Some(arithmetic) = self.arithmetic(value) {
            return Some(self.compute(value, &arithmetic));
        }
        Some(match op {
            Op::FDiv => self.divide(ty, self.val(args[0]), self.val(args[1])),
            Op::FNeg | Op::FAbs => {
                let sign = 1 << ((ty.bits() - 1) % 32);
                let (op, mask) = if op == Op::FNeg { (Op::Xor, sign) } else { (Op::And, sign - 1) };
                self.map_top_word(self.val(args[0]), |this, top| this.int32(op, top, Word::Const(mask)))
            }
            Op::CopySign => {
                let magnitude = (1_u32 << ((ty.bits() - 1) % 32)) - 1;
                let sign = *self.val(args[1]).last()?;
                self.map_top_word(self.val(args[0]), |this, top| {
                    this.valu(VBfiB32, srcs![magnitude, top, sign]).low()
                })
            }
            Op::Canonicalize => self.apply(for_type(MAX, ty), &[args[0], args[0]]),
            Op::Ldexp => {
                let mut exponent = self.word(args[1]);
                if ty == Type::F16 {
                    // The instruction reads 16 bits, and beyond these bounds nothing changes any more.
                    exponent = self.valu(VMed3I32, srcs![exponent, -64_i32 as u32, 64]).low();
                }
                self.valu(
                    for_type([VLdexpF16, VLdexpF32, VLdexpF64], ty),
                    srcs![self.float_src(args[0]), exponent],
                )
            }
            _ => self.apply(for_type(rounding_opcodes(op)?, ty), args),
        })
    }

    fn map_top_word(&mut self, val: Val, mut change: impl FnMut(&mut Self, Word) -> Word) -> Val {
        Val::from_fn(
            val.len(),
            |index| if index + 1 == val.len() { change(self, val[index]) } else { val[index] },
        )
    }

    /// `value` as one of the operations that have packed and mixed-precision forms, if it is one.
    pub(super) fn arithmetic(&self, value: Value) -> Option<Arithmetic> {
        let inst = &self.func[value];
        let plain = |value| Signed { value, negated: false };
        let (first, second) = match (inst.op, self.func.args(value)) {
            (op @ (Op::FMul | Op::Fma | Op::MinNum | Op::MaxNum), args) => {
                return Some(Arithmetic { op, operands: args.iter().copied().map(plain).collect() });
            }
            (Op::FAdd | Op::FSub, &[first, second]) => {
                (plain(first), Signed { value: second, negated: inst.op == Op::FSub })
            }
            _ => return None,
        };
        for (term, addend) in [(second, first), (first, second)] {
            if let Some((Op::FMul, &[left, right])) = self.foldable(term.value)
                && (inst.flags & self.func[term.value].flags).contains(Flags::CONTRACT)
            {
                let operands = smallvec![Signed { value: left, ..term }, plain(right), addend];
                return Some(Arithmetic { op: Op::Fma, operands });
            }
        }
        Some(Arithmetic { op: Op::FAdd, operands: smallvec![first, second] })
    }

    pub(super) fn signed_src(&self, Signed { value, negated }: Signed) -> Src {
        let src = self.float_src(value);
        if negated { src.negated() } else { src }
    }

    fn compute(&mut self, value: Value, arithmetic: &Arithmetic) -> Val {
        let ty = self.func[value].ty;
        if ty == Type::F32 && self.reads_halves(arithmetic) {
            return self.mixed(VFmaMixF32, arithmetic).into();
        }
        let a = self.signed_src(arithmetic.operands[0]);
        let b = self.signed_src(arithmetic.operands[1]);
        match (arithmetic.op, ty) {
            (Op::Fma, _) => self.valu(for_type(FMA, ty), [a, b, self.signed_src(arithmetic.operands[2])]),
            (Op::FMul, _) => self.valu(for_type(MUL, ty), [a, b]),
            (Op::FAdd, _) => self.add_floats(ty, a, b),
            (op, _) => self
                .extremum(value, op, arithmetic)
                .unwrap_or_else(|| self.valu(for_type(if op == Op::MinNum { MIN } else { MAX }, ty), [a, b])),
        }
    }

    pub(super) fn add_floats(&mut self, ty: Type, a: Src, b: Src) -> Val {
        if ty == Type::F64 || a.neg == b.neg {
            return self.valu(for_type([VAddF16, VAddF32, VAddF64], ty), [a, b]);
        }
        // A subtraction has a short encoding, and a modifier has none.
        let (plus, minus) = if b.neg { (a, b) } else { (b, a) };
        self.valu(if ty == Type::F16 { VSubF16 } else { VSubF32 }, [plus, minus.negated()])
    }

    /// The least or greatest of three `float`s.
    fn extremum(&mut self, value: Value, op: Op, arithmetic: &Arithmetic) -> Option<Val> {
        let first = arithmetic.operands[0].value;
        let second = arithmetic.operands[1].value;
        let three = [(first, second), (second, first)].into_iter().find_map(|(inner, last)| {
            let (inner_op, &[a, b]) = self.foldable(inner)? else { return None };
            (inner_op == op && self.func[value].ty == Type::F32).then_some([a, b, last])
        })?;
        self.mark_as_fused(value);
        Some(self.apply(if op == Op::MinNum { VMin3F32 } else { VMax3F32 }, &three))
    }

    /// Correctly rounded division: scale both operands out of the range where precision would be
    /// lost, refine a reciprocal and then the quotient by Newton's method, and undo the scaling.
    fn divide(&mut self, ty: Type, dividend: Val, divisor: Val) -> Val {
        let double = ty == Type::F64;
        let [scale, rcp, fmas, fixup] = if double {
            [VDivScaleF64, VRcpF64, VDivFmasF64, VDivFixupF64]
        } else {
            [VDivScaleF32, VRcpF32, VDivFmasF32, VDivFixupF32]
        };
        // The first source must be the very same register as one of the others.
        let dividend = self.in_vector(dividend);
        let divisor = self.in_vector(divisor);
        let denominator = Src::from(self.valu(scale, srcs![divisor, divisor, dividend]));
        let [numerator, rescale] =
            self.valu_with(scale, &mut srcs![dividend, divisor, dividend], Modifiers::default());
        let fma = for_type(FMA, ty);
        let minus_denominator = denominator.negated();

        let mut reciprocal = self.valu(rcp, [denominator]);
        let refinements = if double { 2 } else { 1 };
        for _ in 0..refinements {
            let error = self.valu(fma, srcs![minus_denominator, reciprocal, one(ty)]);
            reciprocal = self.valu(fma, srcs![error, reciprocal, reciprocal]);
        }
        let mut quotient = self.valu(for_type(MUL, ty), srcs![numerator, reciprocal]);
        let mut remainder = self.valu(fma, srcs![minus_denominator, quotient, numerator]);
        if !double {
            quotient = self.valu(fma, srcs![remainder, reciprocal, quotient]);
            remainder = self.valu(fma, srcs![minus_denominator, quotient, numerator]);
        }
        let quotient = self.valu(fmas, srcs![remainder, reciprocal, quotient, rescale]);
        self.valu(fixup, srcs![quotient, divisor, dividend])
    }

    /// Selects `value` if it is a conversion to or from floating point. The hardware's always saturate.
    pub(super) fn convert(&mut self, value: Value, source: Value) -> Option<Val> {
        let to = self.func[value].ty;
        let from = self.func[source].ty;
        if let Some(arithmetic) = self.rounded_to_half(value) {
            return Some(self.mixed(VFmaMixloF16, &arithmetic).into());
        }
        let opcode = match (self.func[value].op, from, to) {
            (Op::FPExt, Type::F16, _) => VCvtF32F16,
            (Op::FPExt, ..) => VCvtF64F32,
            (Op::FPTrunc, _, Type::F16) => VCvtF16F32,
            (Op::FPTrunc, ..) => VCvtF32F64,
            (Op::FPToSI | Op::FPToSISat, Type::F32, _) => VCvtI32F32,
            (Op::FPToSI | Op::FPToSISat, ..) => VCvtI32F64,
            (Op::FPToUI | Op::FPToUISat, Type::F32, _) => VCvtU32F32,
            (Op::FPToUI | Op::FPToUISat, ..) => VCvtU32F64,
            (Op::SIToFP, _, Type::F32) => VCvtF32I32,
            (Op::SIToFP, ..) => VCvtF64I32,
            (Op::UIToFP, _, Type::F32) => VCvtF32U32,
            (Op::UIToFP, ..) => VCvtF64U32,
            _ => return None,
        };
        if matches!(opcode, VCvtF32I32 | VCvtF32U32)
            && let Some(word) = self.convert_byte(source).or_else(|| self.on_fields(opcode, &[source]))
        {
            return Some(word.into());
        }
        let result = self.apply(opcode, &[source]);
        // A uniform integer goes back to the scalar ALU, so that what follows from it stays there.
        Some(if to.is_int() && !self.uniformity.is_divergent(value) {
            self.in_scalar(result)
        } else {
            result
        })
    }
}
