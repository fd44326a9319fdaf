//! Predecodes the vector ALU's lane-wise instructions: looks up the operation, and resolves the modifiers of each
//! encoding (`abs`, `neg`, `op_sel`, SDWA and DPP) into plain sources and a destination.
//!
//! Each instruction becomes one or more [`Computation`]s. Packed arithmetic is the plain operation done twice, a swap
//! is two moves, and a VOPD pair is its two halves.

use wavelift_isa::{Encoding, Flags, Format as Layout, Generation, Inst, Opcode, Operand, Target, Unused};

use super::dpp::LaneShuffle;
use super::operands::{Destination, Field, Halves, Source};
use super::vector::Computation;
use crate::amdgcn::mode::Mode;
use crate::amdgcn::semantics::lane::{Kind, Operation};
use crate::amdgcn::semantics::{Options, vector_operation, windowed_sad};
use crate::float8::Variant;

/// One of the two results of a packed instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Low,
    High,
}

fn bit(mask: u8, n: usize) -> bool {
    mask >> n & 1 == 1
}

impl Computation {
    /// The computations that `inst` consists of, if its meaning is known.
    pub fn plan(inst: &Inst, target: Target, mode: Mode) -> Option<Vec<Self>> {
        let info = inst.opcode.info();
        let name = info.name.strip_prefix("v_")?;
        let plain = |name: &str| Self::plain(name, inst, target, mode);
        if inst.opcode == Opcode::VMqsadU32U8 {
            return (0..4).map(|window| Some(plain("msad_u8")?.sliding(inst, window))).collect();
        }
        if let Some(name) = name.strip_prefix("pk_") {
            let low = plain(name)?.packed_half(inst, Half::Low);
            let high = plain(name)?.packed_half(inst, Half::High);
            return Some(vec![low, high]);
        }
        if info.is(Flags::SWAP) {
            let forth = plain(&name.replace("swap", "mov"))?;
            let mut back = plain(&name.replace("swap", "mov"))?;
            back.sources[0] =
                Source { operand: inst.defs[0], field: forth.destination.field, ..forth.sources[0] };
            back.destination =
                Destination { operand: inst.srcs[0], field: forth.sources[0].field, ..forth.destination };
            return Some(vec![forth, back]);
        }
        let computation = plain(name.strip_prefix("s_").unwrap_or(name))?;
        let computation = if name.contains("_mix") { computation.mixed(inst) } else { computation };
        Some(vec![computation])
    }

    /// The operation called `name`, on the operands of `inst`.
    fn plain(name: &str, inst: &Inst, target: Target, mode: Mode) -> Option<Self> {
        let mods = &inst.mods;
        let signed = [bit(mods.neg, 0), bit(mods.neg, 1)];
        let options = Options {
            clamp: mods.clamp,
            mode,
            truth_table: mods.imm as u8,
            signed,
            float8: Variant::of(target),
        };
        let operation = vector_operation(name, options)?;
        if !has_known_modifiers(inst, &operation) {
            return None;
        }
        let source = |(n, &kind): (usize, &Kind)| source(inst, n, kind);
        let shuffle = match inst.encoding {
            Encoding::Dpp | Encoding::E64Dpp => Some(Box::new(LaneShuffle::plan(mods.dpp, target)?)),
            _ => None,
        };
        let first_flag = usize::from(operation.result.is_some());
        Some(Self {
            sources: operation.inputs.iter().enumerate().map(source).collect::<Option<_>>()?,
            shuffle,
            destination: destination(inst, operation.result, target),
            flags: [inst.defs[first_flag], inst.defs[first_flag + 1]],
            clamp: mods.clamp,
            omod: mods.omod,
            operation,
        })
    }

    /// Makes this the low or the high half of the packed instruction `inst`.
    fn packed_half(mut self, inst: &Inst, half: Half) -> Self {
        let mods = &inst.mods;
        let (selects, negates) = match (inst.opcode.info().format, half) {
            (Layout::Packed, Half::Low) => (mods.op_sel, mods.neg),
            (Layout::Packed, Half::High) => (mods.op_sel_hi, mods.neg_hi),
            // The short encoding has no selects: each half of the result comes from the same half of the sources.
            (_, Half::Low) => (0, 0),
            (_, Half::High) => (0b111, 0),
        };
        let high = half == Half::High;
        // An inline constant is the same in both words.
        let word = |operand: Operand, high: bool| match operand {
            Operand::Reg(reg) if !reg.has_any_width() => reg.word(high.into()).into(),
            other => other,
        };
        for (n, source) in self.sources.iter_mut().enumerate() {
            *source = Source { neg: bit(negates, n), ..Source::plain(source.operand, source.kind) };
            if source.kind.bits() == 16 {
                source.field = Field::half(bit(selects, n));
            } else if inst.opcode.info().name == "v_pk_mov_b32" {
                source.operand = word(inst.srcs[usize::from(high)], bit(mods.op_sel, high.into()));
            } else {
                source.operand = word(source.operand, bit(selects, n));
            }
        }
        self.destination = match self.operation.result.map(Kind::bits) {
            Some(16) => Destination { operand: inst.defs[0], field: Field::half(high), keeps_rest: true },
            _ => Destination::whole(word(inst.defs[0], high)),
        };
        self
    }

    /// Makes this the sum of `v_mqsad_u32_u8` for the four bytes of its first source that start at `window`.
    fn sliding(mut self, inst: &Inst, window: u8) -> Self {
        let word = |operand: Operand| match operand {
            Operand::Reg(reg) if !reg.has_any_width() => reg.word(window).into(),
            other => other,
        };
        self.operation = windowed_sad(window.into(), self.clamp);
        self.sources[0].kind = self.operation.inputs[0];
        self.sources[2].operand = word(inst.srcs[2]);
        self.destination = Destination::whole(word(inst.defs[0]));
        self
    }

    /// Lets each source of `v_fma_mix*` be an f32 or either half of a register.
    fn mixed(mut self, inst: &Inst) -> Self {
        for (n, source) in self.sources.iter_mut().enumerate() {
            source.widened = bit(inst.mods.op_sel_hi, n);
            source.field = if source.widened { Field::half(bit(inst.mods.op_sel, n)) } else { Field::WHOLE };
        }
        let name = inst.opcode.info().name;
        if name.ends_with("f16") {
            self.destination = Destination {
                operand: inst.defs[0],
                field: Field::half(name.contains("mixhi")),
                keeps_rest: true,
            };
        }
        self
    }
}

/// Whether every modifier of `inst` means something for `operation`.
fn has_known_modifiers(inst: &Inst, operation: &Operation) -> bool {
    let info = inst.opcode.info();
    let mods = &inst.mods;
    let gives_float = matches!(operation.result, Some(Kind::Float(_)));
    let reads_float = matches!(operation.inputs.first(), Some(Kind::Float(_)));
    // On a compare, or a conversion to an integer, it only decides which exceptions are raised.
    let is_about_exceptions = reads_float && !info.name.contains("_pk_");
    let clamp_is_known = !mods.clamp || gives_float || operation.saturates || is_about_exceptions;
    let packed_is_known = match info.format {
        // A dot product selects no half of its accumulator, and an integer one negates nothing.
        Layout::Packed if info.is(Flags::DOT) => {
            let may_mark_signs = gives_float || info.name.contains("_iu");
            !bit(mods.op_sel, 2) && (may_mark_signs || mods.neg == 0) && (gives_float || mods.neg_hi == 0)
        }
        Layout::Packed => reads_float || mods.neg | mods.neg_hi == 0,
        _ => true,
    };
    clamp_is_known && packed_is_known
}

/// Source `n` of `inst`, with its modifiers if their meaning is known.
fn source(inst: &Inst, n: usize, kind: Kind) -> Option<Source> {
    let info = inst.opcode.info();
    let mods = &inst.mods;
    let plain = Source::plain(inst.srcs[n], kind);
    let modified = Source { abs: bit(mods.abs, n), neg: bit(mods.neg, n), ..plain };
    let is_factor = info.is(Flags::DOT) && n < 2;
    if matches!(kind, Kind::Flag | Kind::LaneId) {
        return Some(plain);
    }
    if is_factor && info.format == Layout::Packed {
        let from_high = [bit(mods.op_sel, n), bit(mods.op_sel_hi, n)];
        let neg = [mods.neg, mods.neg_hi].map(|mask| bit(mask, n) && inst.src_type(n).is_float());
        return Some(Source { halves: Some(Halves { from_high, neg }), ..plain });
    }
    if info.is(Flags::DOT) && info.format == Layout::Packed {
        // For the accumulator, `neg_hi` takes the magnitude.
        let is_float = matches!(kind, Kind::Float(_));
        return (is_float || !modified.neg).then_some(Source { abs: bit(mods.neg_hi, n), ..modified });
    }
    if is_factor && (modified.abs || modified.neg) {
        return None;
    }
    let field = if inst.encoding == Encoding::Sdwa && n < 2 {
        Field::selected(mods.sdwa.src[n], bit(mods.sdwa.sext, n))
    } else if matches!(inst.opcode, Opcode::VCvtF32Fp8 | Opcode::VCvtF32Bf8) {
        // Here `op_sel` numbers a byte, with its two bits reversed.
        let at = 16 * u32::from(bit(mods.op_sel, 0)) + 8 * u32::from(bit(mods.op_sel, 1));
        Field { at, bits: 8, signed: false }
    } else if bit(mods.op_sel, n) && inst.src_type(n).is_16_bit() {
        Field::HIGH_HALF
    } else {
        Field::WHOLE
    };
    Some(Source { field, ..modified })
}

/// Where `inst` puts a result of this type.
fn destination(inst: &Inst, result: Option<Kind>, target: Target) -> Destination {
    let operand = inst.defs[0];
    let sdwa = inst.mods.sdwa;
    let info = inst.opcode.info();
    if inst.encoding == Encoding::Sdwa {
        let field = Field::selected(sdwa.dst, sdwa.unused == Unused::Sext);
        return Destination { operand, field, keeps_rest: sdwa.unused == Unused::Preserve };
    }
    if result.is_none_or(|kind| kind.bits() > 16) {
        return Destination::whole(operand);
    }
    // The 16-bit instructions that gfx9 inherited clear the high half. Its own, and all later ones, keep it.
    let inherited =
        info.short_form(target).is_some() && !info.name.starts_with("v_mad") && info.tied.is_none();
    let clears = target.generation() == Generation::Gfx9 && (inherited || info.name.contains("legacy"));
    Destination { operand, field: Field::half(bit(inst.mods.op_sel, 3)), keeps_rest: !clears }
}
