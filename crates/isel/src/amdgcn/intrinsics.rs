//! Selects the GPU's own operations: finds the instruction that an intrinsic's row names, or else the code that has a
//! rule for it. The arithmetic ones have their rules here.

use wavelift_ir::Intrinsic::{self, *};
use wavelift_ir::{
    AddrSpace, BufferAccess, ConversionOperands, GlobalToLds, ImageAccess, IntPred, MatrixOperands,
    Selection, Type, Value,
};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Format, Modifiers};
use wavelift_mir::{Bank, Word};

use super::Selector;
use super::float::for_type;
use super::memory::Words;
use super::value::{Val, srcs};
use crate::Extension;

/// For each intrinsic that is one instruction, its opcodes for `half`, `float` and `double`. The mnemonics in the
/// table of intrinsics are looked up while this crate is built, so a misspelt one does not compile.
#[allow(long_running_const_eval)]
static OPCODES: [[Option<Opcode>; 3]; Intrinsic::ALL.len()] = {
    let mut table = [[None; 3]; Intrinsic::ALL.len()];
    let mut index = 0;
    while index < table.len() {
        table[index] = match Intrinsic::ALL[index].selection() {
            Selection::One(mnemonic)
            | Selection::Scalar(mnemonic)
            | Selection::Memory(mnemonic)
            | Selection::Multiply(mnemonic, _)
            | Selection::Convert(mnemonic, _) => [opcode_named(mnemonic); 3],
            Selection::ByType([half, float, double]) => {
                [opcode_named(half), opcode_named(float), opcode_named(double)]
            }
            Selection::Custom => [None; 3],
        };
        index += 1;
    }
    table
};

const fn opcode_named(mnemonic: &str) -> Option<Opcode> {
    if mnemonic.is_empty() {
        return None;
    }
    let mut index = 0;
    while !Opcode::ALL[index].info().name.eq_ignore_ascii_case(mnemonic) {
        index += 1;
        assert!(index < Opcode::ALL.len(), "an intrinsic names an instruction that does not exist");
    }
    Some(Opcode::ALL[index])
}

impl Selector<'_> {
    /// Selects `value`, unless the target has no such operation.
    pub(super) fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic, args: &[Value]) -> Option<Val> {
        let ty = args.first().map_or(Type::VOID, |&first| self.func[first].ty);
        let [half, other, double] = OPCODES[intrinsic as usize];
        let named = match ty {
            Type::F16 => half,
            Type::F64 => double,
            _ => other,
        };
        let Some(opcode) = named else { return self.by_rule(value, intrinsic, args) };
        if !self.target.has(opcode) {
            return None;
        }
        match intrinsic.selection() {
            Selection::Scalar(_) => Some(self.scalar_intrinsic(intrinsic, opcode, args)),
            Selection::Multiply(..) => self.matrix(value, opcode, MatrixOperands::of(self.func, value)?),
            Selection::Convert(..) => {
                Some(self.convert_narrow(opcode, ConversionOperands::of(self.func, value)?))
            }
            Selection::Memory(_) if intrinsic.is_image_access() => {
                Some(self.image_access(value, opcode, ImageAccess::of(self.func, value)?))
            }
            _ if intrinsic != Class && self.words_in(self.func[value].ty) != self.result_words(opcode) => {
                None
            }
            Selection::Memory(_) => Some(self.transposing_load(value, opcode, args[0])),
            _ if self.func[value].ty.is_vector() => Some(self.on_tuples(opcode, args)),
            _ => {
                let result = self.apply(opcode, args);
                if opcode.info().format == Format::Packed {
                    self.last().mods.op_sel_hi = 0b111;
                }
                Some(result)
            }
        }
    }

    /// An intrinsic whose row names no instruction.
    fn by_rule(&mut self, value: Value, intrinsic: Intrinsic, args: &[Value]) -> Option<Val> {
        let ty = args.first().map_or(Type::VOID, |&first| self.func[first].ty);
        Some(match intrinsic {
            WavefrontSize => self.target.wave_size().into(),
            StaticLdsSize => self.interface.lds_bytes.into(),
            IsShared | IsPrivate => {
                let aperture =
                    self.aperture(if intrinsic == IsShared { AddrSpace::LOCAL } else { AddrSpace::PRIVATE });
                self.compare_integers(IntPred::Eq, self.val(args[0]).high().into(), aperture.into())
            }
            // It has done its work. From here on, the write of MODE itself keeps the order.
            ModeBarrier => self.val(args[0]),
            LoadToLds | AsyncLoadToLds => self.global_load_to_lds(GlobalToLds::of(self.func, value)?)?,
            Append => self.count_in_lds(DsAppend, args[0]),
            Consume => self.count_in_lds(DsConsume, args[0]),
            FrexpExp => {
                let exponent =
                    self.apply(for_type([VFrexpExpI16F16, VFrexpExpI32F32, VFrexpExpI32F64], ty), args);
                if ty == Type::F16 {
                    self.extract_bits(exponent.low(), 0, 16, Extension::Sign).into()
                } else {
                    exponent
                }
            }
            FDot2 | FDot2Bf16 | SDot2 | UDot2 | SDot4 | UDot4 | SUDot4 | SDot8 | UDot8 | SUDot8 => {
                self.dot_product(intrinsic, args)?
            }
            DivScale | DivScaleFlag | DivFmas if ty == Type::F16 => return None,
            DivScale => self.scale_for_division(args)[0],
            DivScaleFlag => self.scale_for_division(args)[1],
            DivFmas => {
                let [a, b, c] = [0, 1, 2].map(|index| self.float_src(args[index]));
                let opcode = if ty == Type::F64 { VDivFmasF64 } else { VDivFmasF32 };
                self.valu(opcode, srcs![a, b, c, self.val(args[3])])
            }
            BitOp3 if self.target.has(VBitop3B32) => {
                let mods = Modifiers { imm: self.immediate(args[3]) as u16 & 0xff, ..Modifiers::default() };
                let mut sources = [0, 1, 2].map(|index| self.val(args[index]).into());
                self.valu_with(VBitop3B32, &mut sources, mods)[0]
            }
            _ if intrinsic.is_buffer_access() => {
                self.buffer_access(value, BufferAccess::of(self.func, value)?)?
            }
            _ => self
                .launch_value(intrinsic)
                .or_else(|| self.sequence(value, intrinsic, args))
                .or_else(|| self.across_lanes(value, intrinsic, args))?,
        })
    }

    /// An operand that the verifier has found to be a constant.
    pub(super) fn immediate(&self, value: Value) -> u32 {
        self.func.as_const(value).unwrap_or(0) as u32
    }

    fn result_words(&self, opcode: Opcode) -> usize {
        opcode.info().defs[0].words(self.target).into()
    }

    /// A vector instruction with an operand of more than two words. It takes all its sources in vector registers.
    pub(super) fn on_tuples(&mut self, opcode: Opcode, args: &[Value]) -> Val {
        let sources: Vec<Words> = args.iter().map(|&arg| self.tuple_in(Bank::Vector, arg)).collect();
        let sources: Vec<&[Word]> = sources.iter().map(|words| &words[..]).collect();
        let result = self.fresh_tuple(Bank::Vector, self.result_words(opcode));
        self.emit(opcode, &[&result], &sources);
        Val::of_tuple(&result)
    }

    /// Both results of `v_div_scale`. `args` are the dividend, the divisor, and whether to scale the dividend.
    fn scale_for_division(&mut self, args: &[Value]) -> [Val; 2] {
        let opcode = if self.func[args[0]].ty == Type::F64 { VDivScaleF64 } else { VDivScaleF32 };
        // The first source must be the very same register as one of the others.
        let dividend = self.in_vector(self.val(args[0]));
        let divisor = self.in_vector(self.val(args[1]));
        let scaled = if self.immediate(args[2]) != 0 { dividend } else { divisor };
        self.valu_with(opcode, &mut srcs![scaled, divisor, dividend], Modifiers::default())
    }

    fn dot_product(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<Val> {
        // Each choice comes with the `neg` bits that make its factors signed.
        let choices: &[(Opcode, u32)] = match intrinsic {
            FDot2 => &[(VDot2F32F16, 0)],
            FDot2Bf16 => &[(VDot2F32Bf16, 0)],
            SDot2 => &[(VDot2I32I16, 0)],
            UDot2 => &[(VDot2U32U16, 0)],
            SDot4 => &[(VDot4I32I8, 0), (VDot4I32Iu8, 3)],
            UDot4 => &[(VDot4U32U8, 0)],
            SDot8 => &[(VDot8I32I4, 0), (VDot8I32Iu4, 3)],
            UDot8 => &[(VDot8U32U4, 0)],
            SUDot4 => &[(VDot4I32Iu8, self.immediate(args[0]) | self.immediate(args[2]) << 1)],
            _ => &[(VDot8I32Iu4, self.immediate(args[0]) | self.immediate(args[2]) << 1)],
        };
        let &(opcode, signs) = choices.iter().find(|(opcode, _)| self.target.has(*opcode))?;
        let positions = if matches!(intrinsic, SUDot4 | SUDot8) { [1, 3, 4, 5] } else { [0, 1, 2, 3] };
        let [first, second, sum, clamp] = positions.map(|index| args[index]);
        let mods = Modifiers {
            neg: signs as u8,
            op_sel_hi: 0b111,
            clamp: self.immediate(clamp) != 0,
            ..Modifiers::default()
        };
        Some(self.valu_with(opcode, &mut srcs![self.val(first), self.val(second), self.val(sum)], mods)[0])
    }
}
