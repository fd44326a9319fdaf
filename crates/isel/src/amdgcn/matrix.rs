//! Selects matrix multiply-accumulate: WMMA on RDNA and MFMA on CDNA.

use smallvec::smallvec;
use wavelift_ir::Intrinsic::{self, *};
use wavelift_ir::{Float8, Op, Type, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Features, Flags, Generation, Modifiers};
use wavelift_mir::{Bank, Word};

use super::Selector;
use super::value::Val;

fn opcode_of(intrinsic: Intrinsic) -> Option<Opcode> {
    Some(match intrinsic {
        WmmaF32F16 => VWmmaF32_16x16x16F16,
        WmmaF32Bf16 => VWmmaF32_16x16x16Bf16,
        WmmaF16F16 => VWmmaF16_16x16x16F16,
        WmmaBf16Bf16 => VWmmaBf16_16x16x16Bf16,
        WmmaI32Iu8 => VWmmaI32_16x16x16Iu8,
        Mfma4x4x1F32 => VMfmaF32_4x4x1_16bF32,
        Mfma16x16x1F32 => VMfmaF32_16x16x1_4bF32,
        Mfma16x16x4F32 => VMfmaF32_16x16x4F32,
        Mfma32x32x1F32 => VMfmaF32_32x32x1_2bF32,
        Mfma32x32x2F32 => VMfmaF32_32x32x2F32,
        Mfma4x4x4F16 => VMfmaF32_4x4x4_16bF16,
        Mfma16x16x4F16 => VMfmaF32_16x16x4_4bF16,
        Mfma16x16x16F16 => VMfmaF32_16x16x16F16,
        Mfma16x16x32F16 => VMfmaF32_16x16x32F16,
        Mfma32x32x4F16 => VMfmaF32_32x32x4_2bF16,
        Mfma32x32x8F16 => VMfmaF32_32x32x8F16,
        Mfma32x32x16F16 => VMfmaF32_32x32x16F16,
        Mfma4x4x4Bf16 => VMfmaF32_4x4x4_16bBf16,
        Mfma16x16x16Bf16 => VMfmaF32_16x16x16Bf16,
        Mfma16x16x32Bf16 => VMfmaF32_16x16x32Bf16,
        Mfma32x32x8Bf16 => VMfmaF32_32x32x8Bf16,
        Mfma32x32x16Bf16 => VMfmaF32_32x32x16Bf16,
        Mfma4x4x4I8 => VMfmaI32_4x4x4_16bI8,
        Mfma16x16x16I8 => VMfmaI32_16x16x16I8,
        Mfma16x16x32I8 => VMfmaI32_16x16x32I8,
        Mfma16x16x64I8 => VMfmaI32_16x16x64I8,
        Mfma32x32x8I8 => VMfmaI32_32x32x8I8,
        Mfma32x32x16I8 => VMfmaI32_32x32x16I8,
        Mfma32x32x32I8 => VMfmaI32_32x32x32I8,
        WmmaF32Fp8Fp8 => VWmmaF32_16x16x16Fp8Fp8,
        WmmaF32Fp8Bf8 => VWmmaF32_16x16x16Fp8Bf8,
        WmmaF32Bf8Fp8 => VWmmaF32_16x16x16Bf8Fp8,
        WmmaF32Bf8Bf8 => VWmmaF32_16x16x16Bf8Bf8,
        Mfma16x16x32Fp8Fp8 => VMfmaF32_16x16x32Fp8Fp8,
        Mfma16x16x32Fp8Bf8 => VMfmaF32_16x16x32Fp8Bf8,
        Mfma16x16x32Bf8Fp8 => VMfmaF32_16x16x32Bf8Fp8,
        Mfma16x16x32Bf8Bf8 => VMfmaF32_16x16x32Bf8Bf8,
        Mfma32x32x16Fp8Fp8 => VMfmaF32_32x32x16Fp8Fp8,
        Mfma32x32x16Fp8Bf8 => VMfmaF32_32x32x16Fp8Bf8,
        Mfma32x32x16Bf8Fp8 => VMfmaF32_32x32x16Bf8Fp8,
        Mfma32x32x16Bf8Bf8 => VMfmaF32_32x32x16Bf8Bf8,
        MfmaScale16x16x128 => VMfmaF32_16x16x128F8f6f4,
        MfmaScale32x32x64 => VMfmaF32_32x32x64F8f6f4,
        _ => return None,
    })
}

impl Selector<'_> {
    /// Where matrix instructions add up. Vector registers spare the copies, where they are allowed.
    fn sum_bank(&self) -> Bank {
        let needs_agprs =
            self.target.supports(Features::AGPRS) && !self.target.supports(Features::UNIFIED_AGPRS);
        if needs_agprs { Bank::Accumulator } else { Bank::Vector }
    }

    /// Whether `value` is, or is going to be, in an accumulator register.
    pub(super) fn is_accumulator(&self, value: Value) -> bool {
        let is_matrix = |tuple: Value| matches!(self.func[tuple].op, Op::Intrinsic(intrinsic) if opcode_of(intrinsic).is_some());
        self.sum_bank() == Bank::Accumulator
            && match (self.func[value].op, self.func.args(value)) {
                (Op::ExtractElement, &[tuple, _]) => is_matrix(tuple),
                (Op::Bitcast, &[source]) if self.func[source].op == Op::ExtractElement => {
                    self.is_accumulator(source)
                }
                _ => self.word(value).in_bank(Bank::Accumulator).is_some(),
            }
    }

    /// Selects `value`, if the target has its shape with operands of these sizes at this wave size.
    pub(super) fn matrix(&mut self, value: Value, intrinsic: Intrinsic, args: &[Value]) -> Option<Val> {
        let opcode = opcode_of(intrinsic).filter(|&opcode| self.target.has(opcode))?;
        let info = opcode.info();
        let mut mods = Modifiers::default();
        let matrices =
            if intrinsic == WmmaI32Iu8 { [args[1], args[3], args[4]] } else { [args[0], args[1], args[2]] };
        if intrinsic.is_scaled_mfma() {
            let [first, second] = match Float8::factors_of(self.func, value) {
                Ok(formats) => formats?,
                Err(what) => {
                    self.refuse(format!("`llvm.{}` with {what}", intrinsic.name()));
                    return None;
                }
            };
            mods.imm = first as u16 | (second as u16) << 7;
        } else if info.is(Flags::MFMA) {
            mods.imm = (self.immediate(args[3]) & 7
                | (self.immediate(args[4]) & 15) << 3
                | (self.immediate(args[5]) & 7) << 7) as u16;
        } else if intrinsic == WmmaI32Iu8 {
            mods.neg = (self.immediate(args[0]) | self.immediate(args[2]) << 1) as u8;
            mods.clamp = self.immediate(args[5]) != 0;
        } else if let Some(&upper_halves) = args.get(3) {
            mods.op_sel = (self.immediate(upper_halves) << 2) as u8;
            // gfx12 packs its sums, so there is no half to choose.
            if mods.op_sel != 0 && self.target.generation() >= Generation::Gfx12 {
                return None;
            }
        }
        mods.op_sel_hi = if info.is(Flags::WMMA) { 0b111 } else { 0 };

        let words = |ty: Type| ty.bits() / 32;
        let sizes_agree = matrices
            .iter()
            .zip(info.srcs)
            .all(|(&arg, ty)| words(self.func[arg].ty) == u32::from(ty.words(self.target)));
        if !sizes_agree {
            return None;
        }
        let first = self.tuple_in(Bank::Vector, matrices[0]);
        let second = self.tuple_in(Bank::Vector, matrices[1]);
        // Only where the sums are in vector registers can an instruction start them from a constant.
        let starts_at_zero = self.sum_bank() == Bank::Vector
            && self.words_of(matrices[2]).iter().all(|&word| word == Word::Const(0));
        let mut sum = if starts_at_zero {
            smallvec![Word::Const(0)]
        } else {
            self.tuple_in(self.sum_bank(), matrices[2])
        };
        if sum == first || sum == second {
            for word in &mut sum {
                *word = self.copy(Bank::Vector, *word);
            }
        }
        let result = self.fresh_tuple(self.sum_bank(), words(self.func[value].ty) as usize);
        self.emit(opcode, &[&result], &[&first, &second, &sum]).mods = mods;
        Some(Val::pair(result[0], result[1]))
    }
}
