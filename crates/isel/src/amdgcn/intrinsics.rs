//! Selects the GPU's own operations, matrices aside: barriers, lane permutations, dot products and their like.
//!
//! One that is a single instruction needs no code here, since its row in the table of intrinsics names the opcode.

use wavelift_ir::Intrinsic::{self, *};
use wavelift_ir::{AddrSpace, BufferAccess, IntPred, Op, Selection, Type, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Counters, Dpp, Encoding, Features, Generation, Modifiers, Select};
use wavelift_mir::{Bank, Order, Word};

use super::Selector;
use super::float::for_type;
use super::value::{Src, Val, srcs};
use crate::Extension;

/// The numbers under which the trap handler knows `llvm.trap` and `llvm.debugtrap`.
const TRAP_ABORT: u16 = 2;
const TRAP_DEBUG: u16 = 3;

/// For each intrinsic that is one instruction, its opcodes for `half`, `float` and `double`. The mnemonics in the
/// table of intrinsics are looked up while this crate is built, so a misspelt one does not compile.
static OPCODES: [[Option<Opcode>; 3]; Intrinsic::ALL.len()] = {
    let mut table = [[None; 3]; Intrinsic::ALL.len()];
    let mut index = 0;
    while index < table.len() {
        table[index] = match Intrinsic::ALL[index].selection() {
            Selection::One(mnemonic) => [opcode_named(mnemonic); 3],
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
        let plain = match ty {
            Type::F16 => half,
            Type::F64 => double,
            _ => other,
        };
        if let Some(opcode) = plain {
            let fits = self.target.has(opcode)
                && (intrinsic == Class
                    || self.func[value].ty.bits().div_ceil(32)
                        == u32::from(opcode.info().defs[0].words(self.target)));
            return if fits { Some(self.apply(opcode, args)) } else { None };
        }
        Some(match intrinsic {
            WavefrontSize => self.target.wave_size().into(),
            IsShared | IsPrivate => {
                let aperture =
                    self.aperture(if intrinsic == IsShared { AddrSpace::LOCAL } else { AddrSpace::PRIVATE });
                self.compare_integers(IntPred::Eq, self.val(args[0]).high().into(), aperture.into())
            }
            Barrier | WaveBarrier => self.barrier(intrinsic),
            // The counts are those of the author's schedule, so only a wait for everything is safe.
            WaitCount => {
                self.wait_for(Counters::LDS | Counters::LOAD | Counters::STORE | Counters::SCALAR);
                Val::NONE
            }
            Trap => self.control(STrap, TRAP_ABORT),
            DebugTrap => self.control(STrap, TRAP_DEBUG),
            Sleep => self.control(SSleep, self.immediate(args[0]) as u16),
            SetPriority => self.control(SSetprio, self.immediate(args[0]) as u16),
            Nop => self.control(SNop, self.immediate(args[0]) as u16),
            BufferLoad | VolatileBufferLoad | BufferStore => {
                self.buffer_access(value, BufferAccess::of(self.func, value)?)
            }
            FrexpExp => {
                let exponent =
                    self.apply(for_type([VFrexpExpI16F16, VFrexpExpI32F32, VFrexpExpI32F64], ty), args);
                if ty == Type::F16 {
                    self.extract_bits(exponent.low(), 0, 16, Extension::Sign).into()
                } else {
                    exponent
                }
            }
            FDot2 | SDot2 | UDot2 | SDot4 | UDot4 | SUDot4 | SDot8 | UDot8 => {
                self.dot_product(intrinsic, args)?
            }
            CvtF32Fp8 => self.widen_float8(VCvtF32Fp8, args)?,
            CvtF32Bf8 => self.widen_float8(VCvtF32Bf8, args)?,
            CvtPkF32Fp8 => self.widen_float8_pair(VCvtPkF32Fp8, args)?,
            CvtPkF32Bf8 => self.widen_float8_pair(VCvtPkF32Bf8, args)?,
            CvtPkFp8F32 => self.narrow_to_float8_pair(VCvtPkFp8F32, args)?,
            CvtPkBf8F32 => self.narrow_to_float8_pair(VCvtPkBf8F32, args)?,
            Ballot => {
                let lanes = self.salu(self.masks.and, srcs![self.val(args[0]), self.exec()]);
                let words = self.func[value].ty.bits() as usize / 32;
                if words < lanes.len() {
                    return None;
                }
                Val::from_fn(words, |index| lanes.get(index).copied().unwrap_or(Word::Const(0)))
            }
            ReadFirstLane | ReadLane if !self.val(args[0]).is_vector() => self.val(args[0]),
            ReadFirstLane => self.in_scalar(self.val(args[0])),
            ReadLane => {
                let lane = self.lane_number(args[1]);
                self.valu(VReadlaneB32, srcs![self.val(args[0]), lane])
            }
            WriteLane => self.write_lane(args),
            DsPermute | DsBpermute | DsSwizzle => self.through_lds(intrinsic, args),
            UpdateDpp => self.dpp(self.word(args[0]), &args[1..])?,
            MovDpp => self.dpp(Word::Const(0), args)?,
            Permlane64 if !self.target.has(VPermlane64B32) => return None,
            Permlane64 if self.target.wave64 => self.apply(VPermlane64B32, args),
            // With no other half, the instruction would not even write its result.
            Permlane64 => self.val(args[0]),
            Permlane16 | PermlaneX16 => {
                let opcode = if intrinsic == Permlane16 { VPermlane16B32 } else { VPermlanex16B32 };
                if !self.target.has(opcode) {
                    return None;
                }
                let source = self.in_vector(self.val(args[1]));
                let selectors = [args[2], args[3]].map(|selector| self.in_scalar(self.val(selector)));
                let result = self.emit_tied(opcode, self.word(args[0]), [source, selectors[0], selectors[1]]);
                self.last().mods.op_sel = (self.immediate(args[4]) | self.immediate(args[5]) << 1) as u8;
                result
            }
            _ => return self.launch_value(intrinsic).or_else(|| self.matrix(value, intrinsic, args)),
        })
    }

    /// An operand that the verifier has found to be a constant.
    pub(super) fn immediate(&self, value: Value) -> u32 {
        self.func.as_const(value).unwrap_or(0) as u32
    }

    fn barrier(&mut self, intrinsic: Intrinsic) -> Val {
        let is_one_wave = self.func.attributes.workgroup_limit() <= self.target.wave_size();
        if intrinsic == WaveBarrier || is_one_wave {
            self.wait_for(Counters::empty());
        } else if self.target.has(SBarrier) {
            self.emit(SBarrier, &[], &[]).order = Order::Fence;
        } else {
            // Barrier -1 is that of the whole workgroup.
            self.emit(SBarrierSignal, &[], &[&[Word::Const(u32::MAX)]]).order = Order::Fence;
            let wait = self.emit(SBarrierWait, &[], &[]);
            wait.mods.imm = u16::MAX;
            wait.order = Order::Fence;
        }
        Val::NONE
    }

    /// An instruction of the sequencer, which no memory access may cross.
    fn control(&mut self, opcode: Opcode, imm: u16) -> Val {
        let inst = self.emit(opcode, &[], &[]);
        inst.mods.imm = imm;
        inst.order = Order::Fence;
        Val::NONE
    }

    fn dot_product(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<Val> {
        // Each choice comes with the `neg` bits that make its factors signed.
        let choices: &[(Opcode, u32)] = match intrinsic {
            FDot2 => &[(VDot2F32F16, 0)],
            SDot2 => &[(VDot2I32I16, 0)],
            UDot2 => &[(VDot2U32U16, 0)],
            SDot4 => &[(VDot4I32I8, 0), (VDot4I32Iu8, 3)],
            UDot4 => &[(VDot4U32U8, 0)],
            SDot8 => &[(VDot8I32I4, 0), (VDot8I32Iu4, 3)],
            UDot8 => &[(VDot8U32U4, 0)],
            _ => &[(VDot4I32Iu8, self.immediate(args[0]) | self.immediate(args[2]) << 1)],
        };
        let &(opcode, signs) = choices.iter().find(|(opcode, _)| self.target.has(*opcode))?;
        let positions = if intrinsic == SUDot4 { [1, 3, 4, 5] } else { [0, 1, 2, 3] };
        let [first, second, sum, clamp] = positions.map(|index| args[index]);
        let mods = Modifiers {
            neg: signs as u8,
            op_sel_hi: 0b111,
            clamp: self.immediate(clamp) != 0,
            ..Modifiers::default()
        };
        Some(self.valu_with(opcode, &mut srcs![self.val(first), self.val(second), self.val(sum)], mods)[0])
    }

    /// `args` are a word and the number of a byte in it.
    fn widen_float8(&mut self, opcode: Opcode, args: &[Value]) -> Option<Val> {
        const BYTES: [Select; 4] = [Select::Byte0, Select::Byte1, Select::Byte2, Select::Byte3];
        let byte = self.immediate(args[1]);
        let &select = BYTES.get(byte as usize)?;
        if !self.target.has(opcode) {
            return None;
        }
        // SDWA, which an erratum may ask for even for byte 0, takes no literal.
        let source = self.in_vector(self.val(args[0]));
        let result = self.valu(opcode, srcs![source]);
        if !self.target.supports(Features::SDWA) {
            // The two bits of the number change places.
            self.last().mods.op_sel = (byte >> 1 | (byte & 1) << 1) as u8;
        } else if byte != 0 {
            let inst = self.last();
            inst.encoding = Some(Encoding::Sdwa);
            inst.mods.sdwa.src[0] = select;
        }
        Some(result)
    }

    /// `args` are a word and whether to read its upper half.
    fn widen_float8_pair(&mut self, opcode: Opcode, args: &[Value]) -> Option<Val> {
        if !self.target.has(opcode) {
            return None;
        }
        let source = self.in_vector(self.val(args[0]));
        Some(self.valu(opcode, [Src { high: self.immediate(args[1]) != 0, ..source.into() }]))
    }

    /// `args` are two floats, a word, and whether they replace its upper half rather than its lower.
    fn narrow_to_float8_pair(&mut self, opcode: Opcode, args: &[Value]) -> Option<Val> {
        if !self.target.has(opcode) {
            return None;
        }
        let old = self.copy(Bank::Vector, self.word(args[2]));
        let result = self.apply(opcode, &args[..2]);
        self.last().mods.op_sel = (self.immediate(args[3]) << 3) as u8;
        self.tie_last(old);
        Some(result)
    }

    fn lane_number(&mut self, lane: Value) -> Val {
        match self.word(lane) {
            Word::Const(number) => (number % self.target.wave_size()).into(),
            _ => self.in_scalar(self.val(lane)),
        }
    }

    /// For each lane, how many lanes below it are set in `mask`.
    pub(super) fn count_lanes_below(&mut self, mask: Val) -> Val {
        let mut count = Val::from(0);
        for (&half, opcode) in mask.iter().zip([VMbcntLoU32B32, VMbcntHiU32B32]) {
            count = self.valu(opcode, srcs![half, count]);
        }
        count
    }

    /// Comparing lane numbers needs no M0 on any generation, and leaves alone the lanes that do not run.
    fn write_lane(&mut self, args: &[Value]) -> Val {
        let own = self.count_lanes_below(self.all_lanes());
        let lane = self.int32(Op::And, self.word(args[1]), Word::Const(self.target.wave_size() - 1));
        let is_chosen = self.compare_integers(IntPred::Eq, own, lane.into());
        self.blend(is_chosen, self.val(args[0]), self.val(args[2]))
    }

    /// A lane permutation that uses the crossbar of LDS, but none of its memory.
    fn through_lds(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Val {
        let first = self.in_vector(self.val(args[0]));
        let result = self.fresh(Bank::Vector, 1);
        if intrinsic == DsSwizzle {
            self.emit(DsSwizzleB32, &[&result], &[&first]).mods.offset =
                (self.immediate(args[1]) & 0xffff) as i32;
        } else {
            let data = self.in_vector(self.val(args[1]));
            self.emit(
                if intrinsic == DsPermute { DsPermuteB32 } else { DsBpermuteB32 },
                &[&result],
                &[&first, &data],
            );
        }
        result
    }

    /// `args` are the source, the control word, the row and bank masks, and `bound_ctrl`.
    fn dpp(&mut self, old: Word, args: &[Value]) -> Option<Val> {
        let [control, rows, banks, bound] = [1, 2, 3, 4].map(|index| self.immediate(args[index]));
        let exists = match control {
            0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 => true,
            0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => self.target.generation() == Generation::Gfx9,
            // `row_newbcast` came with the unified register file, and does what RDNA's `row_share` does.
            0x150..=0x15f if self.target.supports(Features::UNIFIED_AGPRS) => true,
            0x150..=0x16f => self.target.generation() > Generation::Gfx9,
            _ => false,
        };
        if !exists {
            return None;
        }
        let source = self.in_vector(self.val(args[0]));
        let result = self.emit_tied(VMovB32, old, [source]);
        let inst = self.last();
        inst.encoding = Some(Encoding::Dpp);
        inst.mods.dpp = Dpp {
            control,
            row_mask: rows as u8 & 15,
            bank_mask: banks as u8 & 15,
            bound_ctrl: bound != 0,
            ..Dpp::default()
        };
        Some(result)
    }

    /// An instruction that leaves `old` in the lanes that it does not write.
    fn emit_tied<const N: usize>(&mut self, opcode: Opcode, old: Word, srcs: [Val; N]) -> Val {
        let old = self.copy(Bank::Vector, old);
        let result = self.fresh(Bank::Vector, 1);
        self.emit(opcode, &[&result], &srcs.each_ref().map(|val| &**val));
        self.tie_last(old);
        result
    }
}
