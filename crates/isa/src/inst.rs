//! One machine instruction, with its operands and modifiers: LLVM's `MCInst`.

use bitflags::bitflags;

use crate::opcode::{Flags, Format, Opcode};
use crate::operand::{Operand, OperandType, is_inline};
use crate::register::Reg;
use crate::target::Target;

/// An instruction with its registers chosen.
///
/// Operands follow the opcode's signature, in the same order in every encoding and generation. VCC, SCC, EXEC
/// and M0 are operands like any other, even where the bytes leave them out; only a vector instruction's read of
/// EXEC is implied. An accumulator, or a register that is only partly written, is also a source
/// (`Info::tied`).
///
/// | Instructions | `defs` | `srcs` |
/// |---|---|---|
/// | scalar ALU | result, EXEC, SCC, as far as written | sources, then EXEC or SCC if read |
/// | `v_cmp`; `v_cmpx` | mask; mask (none from gfx10 on), EXEC | a, b |
/// | carries | result, mask | a, b, mask |
/// | `v_fmamk`; `v_fmaak` | result | a, constant, c; a, b, constant |
/// | scalar loads | data | base, SGPR offset or none |
/// | global, scratch, flat | data | VGPR address or none, data, SGPR base or none |
/// | buffer | data | VGPR address or none, data, descriptor, scalar offset |
/// | loads into LDS | | as above, with M0 in place of the data |
/// | image | data | address, data or sampler, descriptor, and two more runs of a scattered address or none |
/// | matrix | sum | a, b, accumulator, then a sparse one's indices or a scaled one's two scales |
/// | LDS | data | address, data, second data (for `ds_cmpstore` the value to compare with) |
///
/// A global, flat or buffer atomic returns the old value exactly if it has a result. A `d16` load has the
/// register that it half overwrites as its data source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    /// The operation.
    pub opcode: Opcode,
    /// Which of the opcode's layouts it takes.
    pub encoding: Encoding,
    /// What it writes.
    pub defs: [Operand; 3],
    /// What it reads.
    pub srcs: [Operand; 5],
    /// Everything else.
    pub mods: Modifiers,
}

/// The choice of layout that a vector ALU instruction has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// The only layout of an instruction outside the vector ALU.
    Only,
    /// VOP1, VOP2 or VOPC.
    E32,
    /// VOP3 or VOP3P.
    E64,
    /// `E32` with a word that selects bytes or halves: [`Modifiers::sdwa`].
    Sdwa,
    /// `E32` with a word that takes the first source from another lane: [`Modifiers::dpp`].
    Dpp,
    /// `E64` with such a word.
    E64Dpp,
    /// The first half of a VOPD pair. The second follows it at once.
    DualX,
    /// The second half of a VOPD pair.
    DualY,
}

impl Encoding {
    /// Whether it is half of a VOPD pair.
    #[inline]
    pub fn is_dual(self) -> bool {
        matches!(self, Encoding::DualX | Encoding::DualY)
    }

    /// Whether it has a DPP word.
    #[inline]
    pub fn is_dpp(self) -> bool {
        matches!(self, Encoding::Dpp | Encoding::E64Dpp)
    }
}

/// The fields of an instruction that are not operands. Masks have a bit for each source, from bit 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Negates sources, after `abs`; of packed sources, the low halves. Marks `iu8` and `iu4` sources as signed.
    pub neg: u8,
    /// Takes the magnitude of sources, mixed-precision ones included.
    pub abs: u8,
    /// Negates the high halves of packed sources.
    pub neg_hi: u8,
    /// Takes the high half of 16-bit sources, and with bit 3 writes the high half of the result. In packed
    /// arithmetic it chooses the halves that make the low result. It is the `index_key` of a sparse WMMA.
    pub op_sel: u8,
    /// Chooses the halves that make a packed high result. Marks mixed-precision sources as f16.
    pub op_sel_hi: u8,
    /// Saturates an integer result, or limits a float to [0, 1].
    pub clamp: bool,
    /// Multiplies a float result: 1 by two, 2 by four, 3 by a half.
    pub omod: u8,
    /// Keeps a constant in a literal though it could be inline, so that it can be patched.
    pub force_literal: bool,
    /// The cache policy of a memory instruction.
    pub cache: Cache,
    /// A buffer instruction's address has an offset.
    pub offen: bool,
    /// A buffer instruction's address starts with an index.
    pub idxen: bool,
    /// The second offset of an LDS instruction with two addresses, in elements.
    pub offset1: u8,
    /// A memory offset in bytes; with two LDS addresses the first one's, in elements; a `ds_swizzle` pattern.
    pub offset: i32,
    /// The field of a control instruction, the truth table of `v_bitop3`, a packed
    /// [`ImageControl`](crate::ImageControl), or for an MFMA `cbsz | abid << 3 | blgp << 7`.
    pub imm: u16,
    /// For the DPP encodings.
    pub dpp: Dpp,
    /// For the SDWA encoding.
    pub sdwa: Sdwa,
}

impl Modifiers {
    /// The formats of A and B in an `f8f6f4` MFMA, which lie in `cbsz` and `blgp`: E4M3, E5M2, E2M3, E3M2 or E2M1.
    pub fn factor_formats(&self) -> [u16; 2] {
        [self.imm & 7, self.imm >> 7 & 7]
    }
}

bitflags! {
    /// Cache policy. Generations give the bits different names and meanings, so several names share each.
    ///
    /// The bit that makes an atomic return is not kept here; it follows from whether there is a result.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Cache: u8 {
        /// Globally coherent.
        const GLC = 1;
        /// Streaming.
        const SLC = 2;
        /// Device-level coherent, on gfx10 and gfx11.
        const DLC = 4;
        /// The low scope bit of gfx942 and gfx950.
        const SC0 = 1;
        /// Non-temporal, on gfx942 and gfx950.
        const NT = 2;
        /// The high scope bit of gfx942 and gfx950.
        const SC1 = 16;
        /// The field of gfx12 that holds a temporal hint.
        const TH = 7;
        /// On gfx12: coherent within the shader engine.
        const SCOPE_SE = 1 << 3;
        /// On gfx12: coherent within the device.
        const SCOPE_DEV = 2 << 3;
        /// On gfx12: coherent within the system.
        const SCOPE_SYS = 3 << 3;
    }
}

impl Cache {
    /// Where the scope of gfx12 starts.
    pub(crate) const SCOPE_SHIFT: u32 = 3;
}

/// Data-parallel primitives: which lane each lane takes its first source from. A lane that is not written keeps its old result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dpp {
    /// The hardware's `dpp_ctrl`; with `eight_lanes`, three bits for each lane in a group of eight.
    pub control: u32,
    /// Whether this is DPP8, which has no masks.
    pub eight_lanes: bool,
    /// The rows of 16 lanes that are written.
    pub row_mask: u8,
    /// The groups of four lanes, within each row, that are written.
    pub bank_mask: u8,
    /// A lane without a valid source reads zero, rather than being left alone.
    pub bound_ctrl: bool,
    /// Inactive lanes are valid sources.
    pub fetch_inactive: bool,
}

/// Sub-dword addressing: the parts of its registers that an SDWA instruction works on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sdwa {
    /// Where the result goes.
    pub dst: Select,
    /// What becomes of the rest of that register.
    pub unused: Unused,
    /// What is read of each source.
    pub src: [Select; 2],
    /// The sources that are sign-extended.
    pub sext: u8,
}

/// A part of a register, numbered as SDWA encodes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Select {
    /// Bits 7:0.
    Byte0,
    /// Bits 15:8.
    Byte1,
    /// Bits 23:16.
    Byte2,
    /// Bits 31:24.
    Byte3,
    /// Bits 15:0.
    Word0,
    /// Bits 31:16.
    Word1,
    /// All of it.
    #[default]
    Dword,
}

impl Select {
    /// Every part, in the order of their numbers.
    pub const ALL: [Self; 7] =
        [Self::Byte0, Self::Byte1, Self::Byte2, Self::Byte3, Self::Word0, Self::Word1, Self::Dword];
}

/// What SDWA does with the bits outside its result, numbered as it encodes that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unused {
    /// Clears them.
    #[default]
    Pad,
    /// Extends the sign upwards and clears those below.
    Sext,
    /// Leaves them alone.
    Preserve,
}

impl Unused {
    /// Every choice, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Pad, Self::Sext, Self::Preserve];
}

impl Inst {
    /// The bit of [`Modifiers::op_sel`] that belongs to the result.
    pub const OP_SEL_RESULT: usize = 3;

    /// An instruction in its most general encoding.
    ///
    /// `defs` and `srcs` follow the signature, but may stop early: the fixed registers at its end (SCC, EXEC,
    /// VCC, M0) and a tied source are filled in. Packed sources start with each half in its natural place.
    #[inline]
    pub fn new(opcode: Opcode, defs: &[Operand], srcs: &[Operand], target: Target) -> Inst {
        let info = opcode.info();
        let mut inst = Inst {
            defs: with_fixed_registers(defs, info.defs, target),
            srcs: with_fixed_registers(srcs, info.srcs, target),
            ..Inst::bare(opcode)
        };
        if let Some(tied) = info.tied
            && usize::from(tied) >= srcs.len()
        {
            inst.srcs[usize::from(tied)] = inst.defs[0];
        }
        if info.format == Format::Packed && !info.is(Flags::MFMA) && info.srcs[0] != OperandType::Mix {
            inst.mods.op_sel_hi = 0b111;
        }
        inst.drop_unwritten_mask(target);
        inst
    }

    /// An instruction in its most general encoding, with no operand or modifier yet.
    #[inline]
    pub fn bare(opcode: Opcode) -> Inst {
        let encoding = match opcode.info().format {
            Format::Valu if opcode.info().is(Flags::SHORT_ONLY) => Encoding::E32,
            Format::Valu | Format::Packed => Encoding::E64,
            _ => Encoding::Only,
        };
        Inst {
            opcode,
            encoding,
            defs: Default::default(),
            srcs: Default::default(),
            mods: Modifiers::default(),
        }
    }

    /// From gfx10 on, a `v_cmpx` writes EXEC alone.
    #[inline]
    pub fn drop_unwritten_mask(&mut self, target: Target) {
        if self.opcode.info().writes_only_exec(target) {
            self.defs[0] = Operand::None;
        }
    }

    /// A control instruction that has nothing but its `imm` field, such as `s_nop`.
    #[inline]
    pub fn with_imm(opcode: Opcode, imm: u16, target: Target) -> Inst {
        let mut inst = Inst::new(opcode, &[], &[], target);
        inst.mods.imm = imm;
        inst
    }

    /// The part of `defs` that its signature has. The rest is empty, if the instruction is legal.
    #[inline]
    pub fn results(&self) -> &[Operand] {
        &self.defs[..self.opcode.info().defs.len()]
    }

    /// The part of `srcs` that its signature has.
    #[inline]
    pub fn sources(&self) -> &[Operand] {
        &self.srcs[..self.opcode.info().srcs.len()]
    }

    /// The registers that it writes.
    #[inline]
    pub fn written(&self) -> impl Iterator<Item = Reg> + Clone {
        self.results().iter().filter_map(|def| def.reg())
    }

    /// The registers that it names as sources.
    #[inline]
    pub fn read(&self) -> impl Iterator<Item = Reg> + Clone {
        self.sources().iter().filter_map(|src| src.reg())
    }

    /// Whether it writes any part of `reg`.
    #[inline]
    pub fn writes(&self, reg: Reg) -> bool {
        self.defs.iter().any(|def| def.overlaps(reg))
    }

    /// Whether it names any part of `reg` as a source.
    #[inline]
    pub fn reads(&self, reg: Reg) -> bool {
        self.srcs.iter().any(|src| src.overlaps(reg))
    }

    /// The type of a source. A mixed-precision one is `F32`, or `PkF16` if it is half of a register. A factor
    /// of varying format has the width of the one chosen.
    #[inline]
    pub fn src_type(&self, source: usize) -> OperandType {
        match self.opcode.info().srcs.get(source) {
            Some(OperandType::Mix) if self.mods.op_sel_hi >> source & 1 == 1 => OperandType::PkF16,
            Some(OperandType::Mix) => OperandType::F32,
            Some(OperandType::F8F6F4) => OperandType::with_format(self.mods.factor_formats()[source]),
            Some(&ty) => ty,
            None => OperandType::Off,
        }
    }

    /// How many passes an MFMA makes through the matrix core of `target`. With no 8-bit factor, an `f8f6f4` one makes
    /// half as many.
    pub fn passes(&self, target: Target) -> u32 {
        let info = self.opcode.info();
        let is_narrow = |factor: usize| self.src_type(factor) != OperandType::B256;
        let is_halved = info.srcs.first() == Some(&OperandType::F8F6F4) && is_narrow(0) && is_narrow(1);
        info.passes(target) >> u32::from(is_halved)
    }

    /// Whether a source is a constant that takes up the instruction's literal.
    #[inline]
    pub fn needs_literal(&self, source: usize, target: Target) -> bool {
        let Operand::Const(bits) = self.srcs[source] else { return false };
        match self.src_type(source) {
            OperandType::Simm16 | OperandType::Uimm16 => false,
            ty => self.mods.force_literal || !is_inline(bits, ty, target),
        }
    }

    /// The same computation with the first two sources exchanged, if the target has an opcode for it.
    pub fn commuted(&self, target: Target) -> Option<Inst> {
        let opcode = self.opcode.info().commuted.filter(|&opcode| target.has(opcode))?;
        if self.encoding.is_dpp() {
            return None;
        }
        let mut inst = Inst { opcode, ..*self };
        inst.srcs.swap(0, 1);
        let Modifiers { neg, abs, neg_hi, op_sel, op_sel_hi, sdwa, .. } = &mut inst.mods;
        sdwa.src.swap(0, 1);
        for mask in [neg, abs, neg_hi, op_sel, op_sel_hi, &mut sdwa.sext] {
            let first = *mask & 1;
            let second = *mask >> 1 & 1;
            *mask = *mask & !0b11 | first << 1 | second;
        }
        Some(inst)
    }
}

/// The operands that are `given`, followed by the fixed registers among the remaining `types`.
fn with_fixed_registers<const N: usize>(
    given: &[Operand],
    types: &[OperandType],
    target: Target,
) -> [Operand; N] {
    std::array::from_fn(|at| match given.get(at) {
        Some(&operand) => operand,
        None => types.get(at).and_then(|ty| ty.fixed(target)).map_or(Operand::None, Operand::Reg),
    })
}
