//! Which operands and modifiers an instruction may have.

use crate::inst::{Cache, Encoding, Inst};
use crate::layout;
use crate::opcode::{Flags, Format, Info, Opcode, ShortForm};
use crate::operand::{File, Operand, OperandType, Reg};
use crate::processor::{Features, Generation, Hazards};
use crate::target::Target;

/// The rule that an instruction breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it means")]
pub enum Illegal {
    #[error("the processor lacks this opcode")]
    Opcode,
    #[error("the opcode lacks this encoding on this processor")]
    Encoding,
    #[error("result {0} is missing, or of the wrong kind or width")]
    Result(usize),
    #[error("source {0} is missing, or of the wrong kind or width")]
    Source(usize),
    #[error("a register does not exist, or a tuple is not aligned")]
    Register,
    #[error("a source that is tied to the result is another register")]
    Tied,
    #[error("the result overlaps a source that is read after it is written")]
    EarlyClobber,
    #[error("a constant needs a literal that the encoding cannot hold")]
    Literal,
    #[error("more scalar values are read than the constant bus carries")]
    ConstantBus,
    #[error("the encoding cannot hold one of the modifiers")]
    Modifier,
    #[error("the offset is out of range")]
    Offset,
    #[error("the processor lacks this form of address")]
    Address,
    #[error("the halves of a VOPD pair use one register bank twice")]
    Bank,
}

type Result = std::result::Result<(), Illegal>;

fn require(holds: bool, otherwise: Illegal) -> Result {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Checks that `inst` can be encoded for `target` and obeys its rules for operands.
pub fn check_operands(inst: &Inst, target: Target) -> Result {
    let checker = Checker { inst, info: inst.opcode.info(), target };
    checker.encoding()?;
    checker.signature()?;
    if checker.info.is_memory() {
        return checker.memory();
    }
    let mut scalars = Scalars::default();
    scalars.add(inst, target)?;
    if checker.info.is_valu() {
        require(scalars.count() <= target.constant_bus_limit(inst.opcode), Illegal::ConstantBus)?;
        checker.vector_operands(scalars.literal.is_some())?;
        checker.vector_modifiers()?;
    }
    Ok(())
}

/// Checks that `x` and `y`, in the encodings `DualX` and `DualY`, make a VOPD pair.
///
/// Both halves read before either writes; whether that keeps the program's meaning is for the caller to see.
pub fn check_pair(x: &Inst, y: &Inst, target: Target) -> Result {
    require(x.encoding == Encoding::DualX && y.encoding == Encoding::DualY, Illegal::Encoding)?;
    check_operands(x, target)?;
    check_operands(y, target)?;
    check_ports(x, y, target)
}

/// Checks that two instructions, each of which could be half of a pair, can get at their operands together.
pub fn check_ports(x: &Inst, y: &Inst, target: Target) -> Result {
    let differ = |a: Operand, b: Operand, banks: u16| match (a, b) {
        (Operand::Reg(a), Operand::Reg(b)) if a.file == File::Vector && b.file == File::Vector => {
            a.index % banks != b.index % banks
        }
        _ => true,
    };
    let two_moves = target.generation() >= Generation::Gfx12 && [x.opcode, y.opcode] == [Opcode::VMovB32; 2];
    let sources_differ =
        [4, 4, 2].into_iter().enumerate().all(|(at, banks)| differ(x.srcs[at], y.srcs[at], banks));
    require(differ(x.defs[0], y.defs[0], 2) && (two_moves || sources_differ), Illegal::Bank)?;
    let mut scalars = Scalars::default();
    scalars.add(x, target)?;
    scalars.add(y, target)?;
    require(scalars.count() <= 2, Illegal::ConstantBus)
}

/// The packed f32 instruction `inst`, or the same with its first sources exchanged, if either has an `op_sel` that
/// `target` gets right.
pub fn with_safe_op_sel(inst: &Inst, target: Target) -> Option<Inst> {
    let is_safe = |inst: &Inst| match inst.opcode {
        _ if !target.suffers(Hazards::PACKED_F32_OP_SEL) => true,
        Opcode::VPkFmaF32 => inst.mods.op_sel & 0b110 == 0,
        Opcode::VPkAddF32 | Opcode::VPkMulF32 => inst.mods.op_sel & 0b11 != 0b10,
        _ => true,
    };
    if is_safe(inst) { Some(*inst) } else { inst.commuted(target).filter(is_safe) }
}

/// The distinct scalar values that an instruction, or a pair, reads.
#[derive(Default)]
struct Scalars {
    /// A bit for each first register.
    registers: [u64; 4],
    register_count: u32,
    literal: Option<u32>,
}

impl Scalars {
    fn add(&mut self, inst: &Inst, target: Target) -> Result {
        for (source, operand) in inst.srcs.iter().enumerate() {
            match *operand {
                Operand::None | Operand::Reg(Reg { file: File::Vector, .. }) => {}
                // The lane number of `v_writelane` does not take the bus if it comes from M0.
                Operand::Reg(Reg::M0) if inst.opcode == Opcode::VWritelaneB32 && source == 1 => {}
                Operand::Reg(reg) if reg.file == File::Scalar && reg != Reg::NULL => {
                    let word = &mut self.registers[usize::from(reg.index / 64) % 4];
                    let bit = 1 << (reg.index % 64);
                    self.register_count += u32::from(*word & bit == 0);
                    *word |= bit;
                }
                Operand::Const(bits) if inst.needs_literal(source, target) => {
                    let word = inst.src_type(source).literal_word(bits, target).ok_or(Illegal::Literal)?;
                    require(self.literal.replace(word).is_none_or(|other| other == word), Illegal::Literal)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn count(&self) -> u32 {
        self.register_count + u32::from(self.literal.is_some())
    }
}

struct Checker<'a> {
    inst: &'a Inst,
    info: &'static Info,
    target: Target,
}

impl Checker<'_> {
    fn encoding(&self) -> Result {
        let info = self.info;
        let target = self.target;
        let encoding = self.inst.encoding;
        if let Encoding::DualX | Encoding::DualY = encoding {
            return require(
                self.inst.opcode.fits_dual(encoding) && target.has_dual_issue(),
                Illegal::Encoding,
            );
        }
        require(target.has(self.inst.opcode) && info.format != Format::Pseudo, Illegal::Opcode)?;
        let is_short = || info.short_form(target).is_some();
        let is_plain = || !info.is(Flags::SHORT_ONLY | Flags::CROSS_LANE) && !info.srcs.is_empty();
        let is_narrow = || {
            let mut types = info.defs.iter().chain(info.srcs);
            types.all(|&ty| ty.words(target) == 1 || ty == OperandType::Mask || ty == OperandType::Exec)
        };
        let exists = match encoding {
            Encoding::E32 => is_short(),
            Encoding::E64 => info.is_valu() && !info.is(Flags::SHORT_ONLY),
            Encoding::Sdwa => {
                let is_narrow = is_narrow() || info.defs == [OperandType::PkF32];
                target.supports(Features::SDWA)
                    && is_short()
                    && is_plain()
                    && is_narrow
                    && info.tied.is_none()
            }
            Encoding::Dpp => {
                is_short() && is_plain() && (is_narrow() || target.supports(Features::ALIGNED_TUPLES))
            }
            Encoding::E64Dpp => {
                target.supports(Features::VOP3_DPP) && info.is_valu() && is_plain() && is_narrow()
            }
            _ => !info.is_valu(),
        };
        require(exists, Illegal::Encoding)
    }

    fn signature(&self) -> Result {
        let inst = self.inst;
        let info = self.info;
        // By far the most operands are absent, or one VGPR where any 32 bits would do.
        let is_vector = info.is_vector();
        let is_plain = |operand: &Operand, ty: Option<&OperandType>| match (operand, ty) {
            (Operand::None, None) => true,
            (Operand::Reg(Reg { file: File::Vector, index: ..256, count: 1 }), Some(ty)) => {
                is_vector && matches!(ty, OperandType::B32 | OperandType::F32)
            }
            _ => false,
        };
        let mut all_exist = true;
        for (at, def) in inst.defs.iter().enumerate().filter(|&(at, def)| !is_plain(def, info.defs.get(at))) {
            let ty = info.defs.get(at).copied().unwrap_or(OperandType::Off);
            require(self.result_fits(*def, ty), Illegal::Result(at))?;
            all_exist &= def.reg().is_none_or(|reg| self.exists(reg));
        }
        for (at, src) in inst.srcs.iter().enumerate().filter(|&(at, src)| !is_plain(src, info.srcs.get(at))) {
            require(self.source_fits(at, *src, inst.src_type(at)), Illegal::Source(at))?;
            all_exist &= src.reg().is_none_or(|reg| self.exists(reg));
        }
        require(all_exist, Illegal::Register)?;
        require(info.tied.is_none_or(|tied| inst.srcs[usize::from(tied)] == inst.defs[0]), Illegal::Tied)?;
        require(!info.is(Flags::SWAP) || inst.srcs[0] == inst.defs[1], Illegal::Tied)
    }

    fn exists(&self, reg: Reg) -> bool {
        let end = match reg.file {
            File::Scalar if reg == Reg::NULL => return self.target.generation() > Generation::Gfx9,
            File::Scalar if reg.has_any_width() => return reg.count == 1,
            File::Scalar if u32::from(reg.index) < self.target.sgprs => self.target.sgprs as u16,
            File::Scalar => Reg::EXEC_HI.end(),
            File::Accumulator if !self.target.supports(Features::AGPRS) => 0,
            File::Vector | File::Accumulator => 256,
        };
        reg.end() <= end && reg.index & (self.target.alignment(reg.file, reg.count) - 1) == 0
    }

    /// Whether `reg` has the width of `ty` and lies in a file that `ty` and the format allow.
    fn register_fits(&self, reg: Reg, ty: OperandType, is_source: bool) -> bool {
        use OperandType::*;
        if let Some(fixed) = ty.fixed(self.target) {
            return reg == fixed;
        }
        let info = self.info;
        let in_file = match (ty, reg.file) {
            (Off | Literal16 | Literal32 | Simm16 | Uimm16, _) => false,
            (Address, file) => return file == File::Vector,
            (Base, file) => return file == File::Scalar,
            (Mask | Sgpr, file) => file == File::Scalar,
            (Vgpr, file) => file == File::Vector,
            (Agpr, file) => file == File::Accumulator,
            (_, file) if !info.is_vector() => file == File::Scalar,
            (_, File::Vector) => true,
            (_, File::Scalar) => is_source && !info.is(Flags::MFMA | Flags::WMMA),
            (_, File::Accumulator) => {
                info.is(Flags::MFMA) || info.is_memory() && self.target.supports(Features::UNIFIED_AGPRS)
            }
        };
        in_file && (reg.count == ty.words(self.target) || reg.has_any_width())
    }

    fn result_fits(&self, def: Operand, ty: OperandType) -> bool {
        let drops_mask = ty == OperandType::Mask
            && self.info.defs.get(1) == Some(&OperandType::Exec)
            && self.target.generation() > Generation::Gfx9;
        match def {
            Operand::None => {
                ty == OperandType::Off || drops_mask || self.info.is(Flags::ATOMIC) && self.info.is_vmem()
            }
            Operand::Reg(reg) => !drops_mask && self.register_fits(reg, ty, false),
            Operand::Const(_) => false,
        }
    }

    fn source_fits(&self, at: usize, src: Operand, ty: OperandType) -> bool {
        use OperandType::*;
        match (src, ty) {
            (Operand::None, _) => {
                matches!(ty, Off | Address | Base) || self.info.format == Format::Smem && at == 1
            }
            (Operand::Reg(reg), _) => self.register_fits(reg, ty, true),
            (Operand::Const(bits), Simm16) => bits == u64::from(bits as i16 as u32),
            (Operand::Const(bits), Uimm16) => bits <= u16::MAX.into(),
            (_, Off | Vgpr | Agpr | Mask | Scc | Vcc | Exec | M0) => false,
            _ if self.info.is_memory() => {
                at == 3
                    && self.target.generation() < Generation::Gfx12
                    && !self.inst.needs_literal(at, self.target)
            }
            _ if self.info.is(Flags::MFMA | Flags::WMMA) => {
                at == 2 && !self.inst.needs_literal(at, self.target)
            }
            _ => self.info.format != Format::Sopk || ty == Literal32,
        }
    }

    fn vector_operands(&self, has_literal: bool) -> Result {
        let inst = self.inst;
        let info = self.info;
        let target = self.target;
        let takes_literal = match inst.encoding {
            Encoding::E64 => {
                target.supports(Features::VOP3_LITERAL) && info.srcs.first() != Some(&OperandType::Mix)
            }
            Encoding::Sdwa | Encoding::Dpp | Encoding::E64Dpp => false,
            _ => true,
        };
        require(takes_literal || !has_literal, Illegal::Literal)?;
        if matches!(inst.encoding, Encoding::Dpp | Encoding::E64Dpp) {
            require(inst.srcs[0].is_in(File::Vector), Illegal::Source(0))?;
            let is_vector =
                layout::field_sources(info, true).nth(1).is_none_or(|at| inst.srcs[at].is_in(File::Vector));
            require(is_vector || target.supports(Features::DPP_SCALAR_SRC1), Illegal::Source(1))?;
        }
        if !matches!(inst.encoding, Encoding::E64 | Encoding::E64Dpp) {
            self.short_operands()?;
        }
        if info.is(Flags::MFMA) {
            let is_unified = target.supports(Features::UNIFIED_AGPRS);
            let file = inst.defs[0].reg().map(|reg| reg.file);
            require(is_unified || file == Some(File::Accumulator), Illegal::Result(0))?;
            require(inst.srcs[2].reg().map_or(is_unified, |c| Some(c.file) == file), Illegal::Source(2))?;
        }
        if inst.opcode == Opcode::VAccvgprWriteB32 {
            let is_scalar = inst.srcs[0].is_in(File::Scalar);
            require(!is_scalar || target.supports(Features::UNIFIED_AGPRS), Illegal::Source(0))?;
        }
        if let Some(result) = inst.defs[0].reg().filter(|_| target.is_early_clobber(inst.opcode)) {
            let accumulates = info.is(Flags::MFMA | Flags::WMMA) && inst.srcs[2] == inst.defs[0];
            let third = match (inst.opcode, inst.srcs[2]) {
                _ if accumulates => Operand::None,
                // Where only the low half of the result matters, the addend's high half may be any register.
                (Opcode::VMadU64U32 | Opcode::VMadI64I32, Operand::Reg(addend)) => addend.word(0).into(),
                (_, third) => third,
            };
            let overlaps = [inst.srcs[0], inst.srcs[1], third].iter().any(|src| src.overlaps(result));
            require(!overlaps, Illegal::EarlyClobber)?;
        }
        Ok(())
    }

    /// The rules of VOP1, VOP2 and VOPC, and of the encodings built on them.
    fn short_operands(&self) -> Result {
        let inst = self.inst;
        let info = self.info;
        let target = self.target;
        let is_sdwa = inst.encoding == Encoding::Sdwa;
        let names_its_mask = is_sdwa && matches!(info.short_form(target), Some((ShortForm::Vopc, _)));
        let fits = |operand: Operand, ty: OperandType| match operand {
            Operand::Reg(reg) if ty == OperandType::Mask => reg == target.vcc() || names_its_mask,
            Operand::Reg(reg) if ty.is_16_bit() && target.supports(Features::TRUE16) => {
                reg.file != File::Vector || reg.index < 128
            }
            _ => true,
        };
        for (at, &ty) in info.defs.iter().enumerate() {
            require(fits(inst.defs[at], ty), Illegal::Result(at))?;
        }
        for (at, &ty) in info.srcs.iter().enumerate() {
            require(fits(inst.srcs[at], ty), Illegal::Source(at))?;
        }
        match layout::field_sources(info, true).nth(1) {
            Some(second) => {
                require(is_sdwa || inst.srcs[second].is_in(File::Vector), Illegal::Source(second))
            }
            None => Ok(()),
        }
    }

    fn vector_modifiers(&self) -> Result {
        let inst = self.inst;
        let info = self.info;
        let mods = &self.inst.mods;
        if mods.neg | mods.abs | mods.neg_hi | mods.op_sel | mods.omod | u8::from(mods.clamp) == 0 {
            return Ok(());
        }
        let sources_where = |holds: &dyn Fn(usize, OperandType) -> bool| {
            info.srcs.iter().enumerate().fold(0, |mask, (at, &ty)| mask | u8::from(holds(at, ty)) << at)
        };
        let floats = sources_where(&|_, ty| ty.is_float() || inst.opcode == Opcode::VCndmaskB16);
        let signs_fit = (mods.neg | mods.abs) & !floats == 0;
        let halves = sources_where(&|at, ty| ty.is_16_bit() && inst.srcs[at].is_in(File::Vector))
            | u8::from(info.defs.first().is_some_and(|ty| ty.is_16_bit())) << 3;
        let op_sel_fits_short =
            mods.op_sel & !(if self.target.supports(Features::TRUE16) { halves } else { 0 }) == 0;
        let result_is_plain = mods.omod == 0 && !mods.clamp;
        let fits = match inst.encoding {
            _ if info.is(Flags::MFMA) => false,
            _ if info.format == Format::Packed => {
                let is_mix = info.srcs[0] == OperandType::Mix;
                mods.omod == 0 && (if is_mix { mods.neg_hi } else { mods.abs }) == 0
            }
            _ if mods.neg_hi != 0 => false,
            Encoding::E64 | Encoding::E64Dpp => {
                let has_mask_result = info.defs.get(1) == Some(&OperandType::Mask);
                // On gfx9 only the opcodes that have no 32-bit form can select halves.
                let lacks_op_sel = self.target.generation() < Generation::Gfx11
                    && info.short_form(self.target).is_some()
                    && !info.is(Flags::CROSS_LANE);
                signs_fit
                    && !(has_mask_result && mods.abs | mods.op_sel != 0)
                    && !(lacks_op_sel && mods.op_sel != 0)
            }
            Encoding::Sdwa => signs_fit && mods.op_sel == 0,
            Encoding::Dpp if !mods.dpp.eight_lanes => signs_fit && op_sel_fits_short && result_is_plain,
            _ => mods.neg | mods.abs == 0 && op_sel_fits_short && result_is_plain,
        };
        require(fits, Illegal::Modifier)
    }

    fn memory(&self) -> Result {
        let inst = self.inst;
        let info = self.info;
        let target = self.target;
        let mods = &self.inst.mods;
        let layout = layout::memory(info.format, target);
        require(target.offsets(inst.opcode).contains(&mods.offset), Illegal::Offset)?;
        require(mods.offset1 == 0 || info.is(Flags::TWO_ADDRESSES), Illegal::Offset)?;
        let lacks_bit = |bit: usize| mods.cache.bits() >> bit & 1 == 1 && !layout.cache[bit].exists();
        let claims_result = info.is(Flags::ATOMIC) && mods.cache.contains(Cache::GLC);
        require(!(0..layout.cache.len()).any(lacks_bit) && !claims_result, Illegal::Modifier)?;
        if info.srcs.is_empty() || info.format == Format::Smem {
            return Ok(());
        }

        let second_data = if info.format == Format::Ds { inst.srcs[2] } else { Operand::None };
        let mut files =
            [inst.defs[0], inst.srcs[1], second_data].into_iter().filter_map(|data| Some(data.reg()?.file));
        let file = files.next().unwrap_or(File::Vector);
        require(file != File::Scalar && files.all(|other| other == file), Illegal::Source(1))?;
        let is_float_add = info.is(Flags::ATOMIC) && info.is_vmem() && info.name.contains("add_f");
        let can_return = !is_float_add || target.supports(Features::RETURNING_FLOAT_ATOMICS);
        require(inst.defs[0] == Operand::None || can_return, Illegal::Result(0))?;
        require(self.address_fits(), Illegal::Address)?;
        if info.format == Format::Buffer {
            let first = |operand: Operand| operand.reg().map(|reg| reg.index);
            let shares_field =
                first(inst.defs[0]).zip(first(inst.srcs[1])).is_none_or(|(def, data)| def == data);
            require(shares_field, Illegal::Tied)?;
        }
        Ok(())
    }

    fn address_fits(&self) -> bool {
        let target = self.target;
        let mods = &self.inst.mods;
        let srcs = &self.inst.srcs;
        let [vgprs, sgprs] = [srcs[0], srcs[2]].map(|operand| operand.reg().map_or(0, |reg| reg.count));
        match (self.info.format, vgprs, sgprs) {
            (Format::Ds, ..) => srcs[0].reg().is_none_or(|reg| reg.file == File::Vector),
            (Format::Buffer, ..) => {
                let offset_is_scalar = srcs[3].reg().is_none_or(|reg| reg.file == File::Scalar);
                vgprs == u8::from(mods.offen) + u8::from(mods.idxen)
                    && srcs[2].is_in(File::Scalar)
                    && offset_is_scalar
            }
            (Format::Flat | Format::Global, 2, 0) | (Format::Global, 1, 2) => true,
            (Format::Scratch, 0, 0) => target.supports(Features::SCRATCH_NO_BASE),
            (Format::Scratch, 1, 1) if !target.supports(Features::SCRATCH_BOTH_BASES) => false,
            (Format::Scratch, 0 | 1, 1) => {
                mods.offset >= 0 || !target.suffers(Hazards::NEGATIVE_SCRATCH_OFFSET)
            }
            (Format::Scratch, 1, 0) => {
                mods.offset >= 0
                    || mods.offset % 4 == 0
                    || !target.suffers(Hazards::NEGATIVE_UNALIGNED_SCRATCH_OFFSET)
            }
            _ => false,
        }
    }
}
