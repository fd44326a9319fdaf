//! Selects matrix multiply-accumulate: WMMA on RDNA and MFMA on CDNA.

use smallvec::smallvec;
use wavelift_ir::{MatrixFamily, MatrixOperands, Op, Value};
use wavelift_isa::{Features, Generation, Modifiers, Opcode};
use wavelift_mir::{Bank, Word};

use super::Selector;
use super::memory::Words;
use super::value::Val;

/// The form of a scaled MFMA that takes no scales, and is half as long.
fn without_scales(opcode: Opcode) -> Opcode {
    match opcode {
        Opcode::VMfmaScaleF32_16x16x128F8f6f4 => Opcode::VMfmaF32_16x16x128F8f6f4,
        Opcode::VMfmaScaleF32_32x32x64F8f6f4 => Opcode::VMfmaF32_32x32x64F8f6f4,
        other => other,
    }
}

/// The fields that say what the constant operands do.
fn modifiers(operands: &MatrixOperands) -> Modifiers {
    let mut mods = Modifiers::default();
    let product = operands.product;
    if product.is_wmma() {
        if product.sum.ty().is_int() {
            mods.neg = u8::from(operands.is_signed[0]) | u8::from(operands.is_signed[1]) << 1;
        }
        mods.clamp = operands.clamps;
        mods.op_sel = u8::from(operands.uses_upper_halves) << 2;
        mods.op_sel_hi = 0b111;
        return mods;
    }
    let [mut cbsz, abid, mut blgp] = operands.controls;
    if product.family == MatrixFamily::ScaledMfma {
        let number = |format| MatrixOperands::FORMATS.iter().position(|&known| known == format).unwrap_or(0);
        [cbsz, blgp] = product.factors.map(|format| number(format) as u32);
    }
    mods.imm = (cbsz & 7 | (abid & 15) << 3 | (blgp & 7) << 7) as u16;
    for (index, scale) in operands.scales.iter().flatten().enumerate() {
        mods.op_sel |= (scale.byte as u8 & 1) << index;
        mods.op_sel_hi |= (scale.byte as u8 >> 1) << index;
    }
    mods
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
        let is_matrix = |tuple: Value| matches!(self.func[tuple].op, Op::Intrinsic(intrinsic) if intrinsic.matrix_product().is_some());
        self.sum_bank() == Bank::Accumulator
            && match (self.func[value].op, self.func.args(value)) {
                (Op::ExtractElement, &[tuple, _]) => is_matrix(tuple),
                (Op::Bitcast, &[source]) if self.func[source].op == Op::ExtractElement => {
                    self.is_accumulator(source)
                }
                _ => self.word(value).in_bank(Bank::Accumulator).is_some(),
            }
    }

    /// Selects `value`, if the target has `opcode` with operands of these sizes at this wave size.
    pub(super) fn matrix(&mut self, value: Value, opcode: Opcode, operands: MatrixOperands) -> Option<Val> {
        let MatrixOperands { product, factors, addend, .. } = operands;
        let sizes_agree =
            [factors[0], factors[1], addend].iter().zip(opcode.info().srcs).all(|(&arg, ty)| {
                ty.varies() || self.words_in(self.func[arg].ty) == usize::from(ty.words(self.target))
            });
        // gfx12 packs its sums, so there is no half to choose.
        let names_half = operands.uses_upper_halves || operands.keeps_other_halves;
        if !sizes_agree || names_half && self.target.generation() >= Generation::Gfx12 {
            return None;
        }

        let [mut first, mut second] = factors.map(|factor| self.tuple_in(Bank::Vector, factor));
        if product.family == MatrixFamily::ScaledMfma {
            let [first_bits, second_bits] = product.factor_bits(self.target.wave_size());
            first.truncate(first_bits as usize / 32);
            second.truncate(second_bits as usize / 32);
        }
        let mut sum = self.addend(&operands);
        if sum == first || sum == second || operands.keeps_other_halves {
            for word in &mut sum {
                *word = self.copy(Bank::Vector, *word);
            }
        }
        let (opcode, extras) = match operands.scales {
            Some(scales) => (opcode, scales.map(|scale| Some(scale.word))),
            None => (without_scales(opcode), [operands.indices, None]),
        };
        let extras = extras.map(|extra| extra.map_or(Val::NONE, |extra| self.in_vector(self.val(extra))));

        let result = self.fresh_tuple(self.sum_bank(), self.words_in(self.func[value].ty));
        self.emit(opcode, &[&result], &[&first, &second, &sum, &extras[0], &extras[1]]).mods =
            modifiers(&operands);
        if operands.keeps_other_halves {
            let untied = *self.last();
            let sum = Words::from_slice(&self.code.words[untied.src(2)]);
            self.tie_last_to(&sum);
        }
        Some(Val::of_tuple(&result))
    }

    /// The addend's registers, or a constant zero where the instruction can start from that.
    fn addend(&mut self, operands: &MatrixOperands) -> Words {
        let adds_in_place = operands.product.is_sparse() || operands.keeps_other_halves;
        let takes_constant = self.sum_bank() == Bank::Vector && !adds_in_place;
        if takes_constant && self.words_of(operands.addend).iter().all(|&word| word == Word::Const(0)) {
            return smallvec![Word::Const(0)];
        }
        self.tuple_in(self.sum_bank(), operands.addend)
    }
}
