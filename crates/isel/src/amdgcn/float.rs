//! Floating-point arithmetic and conversions.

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

/// The operations that are one instruction with the same operands.
fn plain_opcodes(op: Op) -> Option<ByWidth> {
    Some(match op {
        Op::FMul => MUL,
        Op::Fma => FMA,
        Op::MinNum => [VMinF16, VMinF32, VMinF64],
        Op::MaxNum => [VMaxF16, VMaxF32, VMaxF64],
        Op::Floor => [VFloorF16, VFloorF32, VFloorF64],
        Op::Ceil => [VCeilF16, VCeilF32, VCeilF64],
        Op::FTrunc => [VTruncF16, VTruncF32, VTruncF64],
        Op::RoundEven => [VRndneF16, VRndneF32, VRndneF64],
        _ => return None,
    })
}

fn one(ty: Type) -> Val {
    match ty {
        Type::F16 => 0x3c00.into(),
        Type::F32 => 1_f32.to_bits().into(),
        _ => Val::constant(1_f64.to_bits(), 2),
    }
}

impl Selector<'_> {
    /// `value` as a source, with negations and magnitudes turned into modifiers.
    #[inline]
    pub(super) fn float_src(&self, mut value: Value) -> Src {
        let (mut neg, mut abs) = (false, false);
        loop {
            match self.func[value].op {
                Op::FNeg => neg ^= !abs,
                Op::FAbs => abs = true,
                Op::Bitcast if self.func[value].ty == Type::F16 => {
                    return Src { neg, abs, ..self.half(value) };
                }
                _ => return Src { neg, abs, ..self.val(value).into() },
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
        let (op, ty) = (self.func[value].op, self.func[value].ty);
        Some(match op {
            Op::FAdd | Op::FSub => self.float_sum(value, args[0], args[1]),
            Op::FDiv => self.divide(ty, self.val(args[0]), self.val(args[1])),
            Op::FNeg | Op::FAbs => {
                let sign = 1 << ((ty.bits() - 1) % 32);
                let (op, mask) = if op == Op::FNeg { (Op::Xor, sign) } else { (Op::And, sign - 1) };
                self.map_top_word(self.val(args[0]), |this, top| this.int32(op, top, Word::Const(mask)))
            }
            Op::CopySign => {
                let (magnitude, sign) = ((1_u32 << ((ty.bits() - 1) % 32)) - 1, *self.val(args[1]).last()?);
                self.map_top_word(self.val(args[0]), |this, top| {
                    this.valu(VBfiB32, srcs![magnitude, top, sign]).low()
                })
            }
            Op::Canonicalize => self.apply(for_type(plain_opcodes(Op::MaxNum)?, ty), &[args[0], args[0]]),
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
            _ => self.apply(for_type(plain_opcodes(op)?, ty), args),
        })
    }

    fn map_top_word(&mut self, val: Val, mut change: impl FnMut(&mut Self, Word) -> Word) -> Val {
        Val::from_fn(
            val.len(),
            |index| if index + 1 == val.len() { change(self, val[index]) } else { val[index] },
        )
    }

    fn float_sum(&mut self, value: Value, first: Value, second: Value) -> Val {
        let inst = self.func[value];
        let subtracts = inst.op == Op::FSub;
        let signed = |src: Src, negate: bool| if negate { src.negated() } else { src };
        let (a, b) = (self.float_src(first), signed(self.float_src(second), subtracts));
        for (term, negate, addend) in [(second, subtracts, a), (first, false, b)] {
            match self.absorbable(term) {
                Some((Op::FMul, &[left, right]))
                    if (inst.flags & self.func[term].flags).contains(Flags::CONTRACT) =>
                {
                    let factors = [signed(self.float_src(left), negate), self.float_src(right)];
                    return self.valu(for_type(FMA, inst.ty), [factors[0], factors[1], addend]);
                }
                // Multiplying by one is exact, so this needs no permission to fuse.
                Some((Op::FPExt, &[half])) if inst.ty == Type::F32 && self.target.has(VFmaMixF32) => {
                    let first_is_half = Modifiers { op_sel_hi: 1, ..Modifiers::default() };
                    let mut srcs = [signed(self.float_src(half), negate), one(Type::F32).into(), addend];
                    return self.valu_with(VFmaMixF32, &mut srcs, first_is_half)[0];
                }
                _ => {}
            }
        }
        match inst.ty {
            Type::F64 => self.valu(VAddF64, [a, b]),
            // A subtraction has a short encoding, and a modifier has none.
            ty if a.neg != b.neg => {
                let (plus, minus) = if b.neg { (a, b) } else { (b, a) };
                self.valu(if ty == Type::F16 { VSubF16 } else { VSubF32 }, [plus, minus.negated()])
            }
            ty => self.valu(if ty == Type::F16 { VAddF16 } else { VAddF32 }, [a, b]),
        }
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
        let (dividend, divisor) = (self.in_vector(dividend), self.in_vector(divisor));
        let denominator = Src::from(self.valu(scale, srcs![divisor, divisor, dividend]));
        let [numerator, rescale] =
            self.valu_with(scale, &mut srcs![dividend, divisor, dividend], Modifiers::default());
        let (fma, minus_denominator) = (for_type(FMA, ty), denominator.negated());

        let mut reciprocal = self.valu(rcp, [denominator]);
        for _ in 0..1 + u32::from(double) {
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
        let (to, from) = (self.func[value].ty, self.func[source].ty);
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
        let result = self.apply(opcode, &[source]);
        // A uniform integer goes back to the scalar ALU, so that what follows from it stays there.
        Some(if to.is_int() && !self.uniformity.is_divergent(value) {
            self.in_scalar(result)
        } else {
            result
        })
    }
}
