//! Operand legality: which operands and modifiers an instruction may have in its encoding, on its target.
//!
//! This is the counterpart of `SIInstrInfo::verifyInstruction` in LLVM and `aco_validate.cpp` in ACO. The signature is
//! checked here, once the table in [`kinds`] has failed to vouch for it. The further rules of the vector ALU are in
//! [`vector`], and those of addresses in [`memory`].
//!
//! The *constant bus* carries SGPRs and the literal to the vector ALU, and has room for only one or two of them.

mod kinds;
mod memory;
mod vector;

use crate::inst::{Encoding, Inst};
use crate::opcode::{Flags, Format, Info, Opcode};
use crate::operand::{Operand, OperandType};
use crate::processor::{Features, Generation, Hazards};
use crate::register::{File, Reg};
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

type Result<T = ()> = std::result::Result<T, Illegal>;

fn require(holds: bool, otherwise: Illegal) -> Result {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Checks that `inst` can be encoded for `target` and obeys its rules for operands.
pub fn check_operands(inst: &Inst, target: Target) -> Result {
    let checker = Checker { inst, info: inst.opcode.info(), target };
    checker.encoding()?;
    let survey = kinds::survey(inst, target);
    if !survey.all_are_listed {
        checker.operand_types()?;
    }
    checker.ties()?;
    if checker.info.is_memory() {
        return if checker.info.format == Format::Image { checker.image() } else { checker.memory() };
    }
    let literal = if survey.has_constant { literal_of(inst, None, target)? } else { None };
    if checker.info.is_valu() {
        let literals = u32::from(literal.is_some());
        // Every bus has room for one value.
        if survey.scalar_sources + literals > 1 {
            let values = distinct_scalars(&[inst]) + literals;
            require(values <= target.constant_bus_limit(inst.opcode), Illegal::ConstantBus)?;
        }
        require(literal.is_none() || checker.takes_literal(), Illegal::Literal)?;
        checker.vector_operands()?;
        let mods = &inst.mods;
        if mods.neg | mods.abs | mods.neg_hi | mods.op_sel | mods.omod != 0 || mods.clamp {
            checker.vector_modifiers()?;
        }
    }
    Ok(())
}

/// Checks the operands of `inst`, which has no encoding, but is a request to a later pass.
pub fn check_request(inst: &Inst, target: Target) -> Result {
    let checker = Checker { inst, info: inst.opcode.info(), target };
    checker.operand_types()?;
    checker.ties()
}

/// Checks that `x` and `y`, in the encodings `DualX` and `DualY`, make a VOPD pair.
///
/// Both halves read before either writes; whether that keeps the program's meaning is for the caller to see.
pub fn check_pair(x: &Inst, y: &Inst, target: Target) -> Result {
    require(x.encoding == Encoding::DualX && y.encoding == Encoding::DualY, Illegal::Encoding)?;
    check_operands(x, target)?;
    check_operands(y, target)?;
    // From gfx12 on, one read of a VGPR can serve the same source of both halves.
    check_banks(x, y, target, target.generation() >= Generation::Gfx12)
}

/// Checks that two instructions, each of which could be half of a pair, can read their operands in the same cycle.
///
/// VGPRs lie in four banks by their number, and each bank has one read port for each source. This is a little
/// stricter than [`check_pair`]: like LLVM 22's assembler, it never lets the halves share a VGPR in one source.
pub fn check_ports(x: &Inst, y: &Inst, target: Target) -> Result {
    check_banks(x, y, target, false)
}

fn check_banks(x: &Inst, y: &Inst, target: Target, shares_reads: bool) -> Result {
    let differ = |a: Operand, b: Operand, banks: u16| match (a, b) {
        (Operand::Reg(a), Operand::Reg(b)) if a.file == File::Vector && b.file == File::Vector => {
            a.index % banks != b.index % banks
        }
        _ => true,
    };
    let two_moves = target.generation() >= Generation::Gfx12 && [x.opcode, y.opcode] == [Opcode::VMovB32; 2];
    let can_read = |source: usize, banks: u16| {
        differ(x.srcs[source], y.srcs[source], banks) || shares_reads && x.srcs[source] == y.srcs[source]
    };
    let sources_differ = can_read(0, 4) && can_read(1, 4) && can_read(2, 2);
    require(differ(x.defs[0], y.defs[0], 2) && (two_moves || sources_differ), Illegal::Bank)?;
    let literal = literal_of(x, None, target)?;
    let literal = literal_of(y, literal, target)?;
    require(distinct_scalars(&[x, y]) + u32::from(literal.is_some()) <= 2, Illegal::ConstantBus)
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

/// The literal that `inst` needs, or else the one that it would share. There is room for only one.
#[inline]
fn literal_of(inst: &Inst, shared: Option<u32>, target: Target) -> Result<Option<u32>> {
    let mut literal = shared;
    for (source, operand) in inst.sources().iter().enumerate() {
        if let Operand::Const(bits) = *operand
            && inst.needs_literal(source, target)
        {
            let word = inst.src_type(source).literal_word(bits, target).ok_or(Illegal::Literal)?;
            require(literal.is_none_or(|other| other == word), Illegal::Literal)?;
            literal = Some(word);
        }
    }
    Ok(literal)
}

/// How many distinct scalar registers an instruction, or a pair, reads over the constant bus.
fn distinct_scalars(insts: &[&Inst]) -> u32 {
    // The number of the first register of each. A pair has at most ten sources.
    let mut seen = [0; 10];
    let mut count = 0;
    for inst in insts {
        for (source, operand) in inst.sources().iter().enumerate() {
            let Operand::Reg(reg @ Reg { file: File::Scalar, index, .. }) = *operand else { continue };
            // The lane number of `v_writelane` does not take the bus if it comes from M0.
            let is_lane = inst.opcode == Opcode::VWritelaneB32 && source == 1 && reg == Reg::M0;
            if !is_lane && reg != Reg::NULL && !seen[..count].contains(&index) {
                seen[count] = index;
                count += 1;
            }
        }
    }
    count as u32
}

struct Checker<'a> {
    inst: &'a Inst,
    info: &'static Info,
    target: Target,
}

impl Checker<'_> {
    /// Checks that the target has the opcode, in this encoding.
    fn encoding(&self) -> Result {
        let info = self.info;
        let target = self.target;
        let encoding = self.inst.encoding;
        if encoding.is_dual() {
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

    /// Checks the sources that must be the same registers as a result.
    #[inline]
    fn ties(&self) -> Result {
        let inst = self.inst;
        let info = self.info;
        require(info.tied.is_none_or(|tied| inst.srcs[usize::from(tied)] == inst.defs[0]), Illegal::Tied)?;
        require(!info.is(Flags::SWAP) || inst.srcs[0] == inst.defs[1], Illegal::Tied)
    }

    /// Checks each operand against its type.
    #[cold]
    fn operand_types(&self) -> Result {
        let inst = self.inst;
        for (at, &def) in inst.defs.iter().enumerate() {
            let ty = self.info.defs.get(at).copied().unwrap_or(OperandType::Off);
            require(self.result_fits(def, ty), Illegal::Result(at))?;
        }
        for (at, &src) in inst.srcs.iter().enumerate() {
            require(self.source_fits(at, src, inst.src_type(at)), Illegal::Source(at))?;
        }
        require(inst.written().chain(inst.read()).all(|reg| self.exists(reg)), Illegal::Register)
    }

    /// Whether the target has these registers, and lets a tuple start there.
    fn exists(&self, reg: Reg) -> bool {
        let end = match reg.file {
            File::Scalar if reg == Reg::NULL => return self.target.has_null(),
            File::Scalar if reg.has_any_width() => return reg.count == 1,
            File::Scalar if u32::from(reg.index) < self.target.sgprs => self.target.sgprs as u16,
            File::Scalar => Reg::EXEC_HI.end(),
            File::Accumulator if !self.target.supports(Features::AGPRS) => 0,
            File::Vector | File::Accumulator => 256,
        };
        reg.end() <= end && reg.index & (self.target.alignment(reg.file, reg.count) - 1) == 0
    }

    /// Whether `reg` has the width of `ty` and lies in a file that `ty` and the format allow.
    fn register_fits(&self, reg: Reg, ty: OperandType) -> bool {
        use OperandType::*;
        if let Some(fixed) = ty.fixed(self.target) {
            return reg == fixed;
        }
        let info = self.info;
        let in_file = match (ty, reg.file) {
            (Off | Literal16 | Literal32 | Simm16 | Uimm16, _) => false,
            (Address | Coordinates | Texel | Indexed, file) => return file == File::Vector,
            (Base, file) => return file == File::Scalar,
            (Mask | Sgpr, file) => file == File::Scalar,
            (Vgpr | B192 | B512 | B1024, file) if info.is_vector() => file == File::Vector,
            (Agpr, file) => file == File::Accumulator,
            (_, file) if !info.is_vector() => file == File::Scalar,
            (_, File::Vector) => true,
            (_, File::Scalar) => !info.is(Flags::MFMA | Flags::WMMA),
            (_, File::Accumulator) => {
                info.is(Flags::MFMA) || info.is_memory() && self.target.supports(Features::UNIFIED_AGPRS)
            }
        };
        in_file && (reg.count == ty.words(self.target) || reg.has_any_width())
    }

    fn result_fits(&self, def: Operand, ty: OperandType) -> bool {
        let drops_mask = ty == OperandType::Mask && self.info.writes_only_exec(self.target);
        match def {
            Operand::None => {
                ty == OperandType::Off || drops_mask || self.info.is(Flags::ATOMIC) && self.info.is_vmem()
            }
            Operand::Reg(reg) => {
                // A vector instruction may read an SGPR almost anywhere, but writes one only where the type says so.
                let needs_vector = self.info.is_vector()
                    && !matches!(ty, OperandType::Mask | OperandType::Sgpr | OperandType::Exec);
                let is_misplaced = needs_vector && reg.file == File::Scalar;
                !drops_mask && !is_misplaced && self.register_fits(reg, ty)
            }
            Operand::Const(_) => false,
        }
    }

    fn source_fits(&self, at: usize, src: Operand, ty: OperandType) -> bool {
        use OperandType::*;
        match (src, ty) {
            (Operand::None, _) => {
                matches!(ty, Off | Address | Base | Coordinates)
                    || self.info.format == Format::Smem && at == 1
            }
            (Operand::Reg(reg), _) => self.register_fits(reg, ty),
            (Operand::Const(bits), Simm16) => bits == u64::from(bits as i16 as u32),
            (Operand::Const(bits), Uimm16) => bits <= u16::MAX.into(),
            (
                _,
                Off | Vgpr | Agpr | B192 | B512 | B1024 | Coordinates | Indexed | Mask | Scc | Vcc | Exec
                | M0,
            ) => false,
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
}
