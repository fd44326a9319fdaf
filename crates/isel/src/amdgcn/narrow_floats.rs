//! Selects the conversions from and to floats of 8, 6 and 4 bits, with or without a scale or stochastic rounding.

use smallvec::SmallVec;
use wavelift_ir::{ConversionOperands, Type, Value};
use wavelift_isa::{Encoding, Features, Flags, Inst, Modifiers, Opcode, Select};
use wavelift_mir::Bank;

use super::Selector;
use super::value::{Src, Val};

impl Selector<'_> {
    pub(super) fn convert_narrow(&mut self, opcode: Opcode, operands: ConversionOperands) -> Val {
        let ConversionOperands { conversion, source, second_source, seed, scale, source_part, .. } = operands;
        // This is the order of the instruction's sources.
        let args: SmallVec<[Value; 3]> =
            [Some(source), second_source, seed, scale].into_iter().flatten().collect();
        if conversion.count > 2 {
            return self.on_tuples(opcode, &args);
        }
        let info = opcode.info();
        let kept = operands.kept.map(|kept| self.copy(Bank::Vector, self.word(kept)));
        let mut sources: SmallVec<[Src; 3]> = SmallVec::new();
        for &arg in &args {
            sources.push(if self.func[arg].ty == Type::F32 {
                self.float_src(arg)
            } else {
                // A part can be chosen only of a vector register.
                Val::of_tuple(&self.tuple_in(Bank::Vector, arg)).into()
            });
        }

        let mut mods = Modifiers::default();
        let reads_half = info.srcs[0].is_16_bit();
        if reads_half {
            sources[0].high = source_part != 0;
        } else if info.is(Flags::BYTE_SOURCE) {
            mods.op_sel = source_part as u8;
        }
        let result_field =
            if info.is(Flags::BYTE_RESULT) { Inst::OP_SEL_RESULT - 1 } else { Inst::OP_SEL_RESULT };
        mods.op_sel |= (operands.result_part as u8) << result_field;

        let [result, _] = self.valu_with(opcode, &mut sources, mods);
        if info.is(Flags::FROM_FP8) && !reads_half {
            self.choose_unscaled_byte(source_part);
        }
        if let Some(kept) = kept {
            self.tie_last(kept);
        }
        result
    }

    /// Makes the last instruction, a `v_cvt_f32_fp8` or its like, read this byte.
    fn choose_unscaled_byte(&mut self, byte: u32) {
        const BYTES: [Select; 4] = [Select::Byte0, Select::Byte1, Select::Byte2, Select::Byte3];
        if !self.target.supports(Features::SDWA) {
            // The two bits of the number change places.
            self.last().mods.op_sel = (byte >> 1 | (byte & 1) << 1) as u8;
        } else if byte != 0 {
            let inst = self.last();
            inst.encoding = Some(Encoding::Sdwa);
            inst.mods.sdwa.src[0] = BYTES[byte as usize];
        }
    }
}
