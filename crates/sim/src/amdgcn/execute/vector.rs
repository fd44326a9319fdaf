//! The vector ALU's lane-wise instructions.
//!
//! Each becomes one or two [`Computation`]s. Packed arithmetic is its plain namesake done twice, a swap is two
//! moves, and a VOPD pair is its two halves.

use wavelift_isa::{
    Encoding, Features, Flags, Format as Layout, Generation, Inst, Opcode, Operand, Target, Unused,
};

use super::operands::{Destination, Field, Halves, LaneShuffle, Source, collect_mask, update};
use crate::amdgcn::registers::{Registers, lanes_of};
use crate::amdgcn::semantics::lane::{
    Denormals, Input, Kind, MAX_INPUTS, MAX_LANES, Operation, Output, Plane,
};
use crate::amdgcn::semantics::{Options, vector_operation};
use crate::amdgcn::unwritten::{Bits, TRIALS, pattern};
use crate::amdgcn::wave::{Mode, Wave};
use crate::{Fault, Rule};

/// An operation with its operands.
pub struct Computation {
    operation: Operation,
    sources: Vec<Source>,
    /// Applies to the first source.
    shuffle: Option<Box<LaneShuffle>>,
    destination: Destination,
    /// The lane masks that receive the flag.
    flags: [Operand; 2],
    clamp: bool,
    omod: u8,
}

type Operands = [[Plane; 2]; MAX_INPUTS];

/// The inputs and results of the current instruction.
pub struct Workspace {
    inputs: Operands,
    results: [Pending; 2],
}

/// A result that has yet to be written.
struct Pending {
    output: Output,
    /// Meaningful only if `is_tainted`.
    unwritten: Output,
    is_tainted: bool,
    lanes: u64,
}

impl Workspace {
    pub fn new() -> Box<Self> {
        const EMPTY: Pending =
            Pending { output: Output::ZERO, unwritten: Output::ZERO, is_tainted: false, lanes: 0 };
        Box::new(Self { inputs: [[[0; MAX_LANES]; 2]; MAX_INPUTS], results: [EMPTY; 2] })
    }
}

fn bit(mask: u8, n: usize) -> bool {
    mask >> n & 1 == 1
}

impl Computation {
    pub fn plan(inst: &Inst, target: Target, mode: Mode) -> Option<Vec<Self>> {
        let info = inst.opcode.info();
        let name = info.name.strip_prefix("v_")?;
        let plain = |name: &str| Self::plain(name, inst, target, mode);
        if let Some(name) = name.strip_prefix("pk_") {
            return [false, true]
                .into_iter()
                .map(|high| Some(plain(name)?.packed_half(inst, high)))
                .collect();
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
        Some(vec![if name.contains("_mix") { computation.mixed(inst) } else { computation }])
    }

    fn plain(name: &str, inst: &Inst, target: Target, mode: Mode) -> Option<Self> {
        let mods = &inst.mods;
        let signed = [bit(mods.neg, 0), bit(mods.neg, 1)];
        let options = Options {
            clamp: mods.clamp,
            ieee: mode.ieee(),
            truth_table: mods.imm as u8,
            signed,
            fnuz: target.supports(Features::FP8_FNUZ),
        };
        let operation = vector_operation(name, options)?;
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
    fn packed_half(mut self, inst: &Inst, high: bool) -> Self {
        let mods = &inst.mods;
        let (selects, negates) = match (inst.opcode.info().format, high) {
            (Layout::Packed, false) => (mods.op_sel, mods.neg),
            (Layout::Packed, true) => (mods.op_sel_hi, mods.neg_hi),
            _ => (if high { 0b111 } else { 0 }, 0),
        };
        let word = |operand: Operand, high: bool| match operand {
            Operand::Reg(reg) if !reg.has_any_width() => reg.word(high.into()).into(),
            Operand::Const(bits) if high => Operand::Const(bits >> 32),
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

/// Source `n` of `inst`, with its modifiers if their meaning is known.
fn source(inst: &Inst, n: usize, kind: Kind) -> Option<Source> {
    let info = inst.opcode.info();
    let mods = &inst.mods;
    let plain = Source::plain(inst.srcs[n], kind);
    let modified = Source { abs: bit(mods.abs, n), neg: bit(mods.neg, n), ..plain };
    let is_factor = info.is(Flags::DOT) && n < 2;
    Some(match () {
        _ if matches!(kind, Kind::Flag | Kind::LaneId) => plain,
        _ if is_factor && info.format == Layout::Packed => {
            let neg = [mods.neg, mods.neg_hi].map(|mask| bit(mask, n) && inst.src_type(n).is_float());
            Source {
                halves: Some(Halves { from_high: [bit(mods.op_sel, n), bit(mods.op_sel_hi, n)], neg }),
                ..plain
            }
        }
        _ if is_factor && (modified.abs || modified.neg) => return None,
        _ if inst.encoding == Encoding::Sdwa && n < 2 => {
            Source { field: Field::selected(mods.sdwa.src[n], bit(mods.sdwa.sext, n)), ..modified }
        }
        // Here `op_sel` numbers a byte, with its two bits reversed.
        _ if matches!(inst.opcode, Opcode::VCvtF32Fp8 | Opcode::VCvtF32Bf8) => {
            let at = 16 * u32::from(bit(mods.op_sel, 0)) + 8 * u32::from(bit(mods.op_sel, 1));
            Source { field: Field { at, bits: 8, signed: false }, ..modified }
        }
        _ if bit(mods.op_sel, n) && inst.src_type(n).is_16_bit() => {
            Source { field: Field::half(true), ..modified }
        }
        _ => modified,
    })
}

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

pub fn run(parts: &[Computation], wave: &mut Wave, workspace: &mut Workspace) -> Result<(), Fault> {
    for (part, pending) in parts.iter().zip(&mut workspace.results) {
        part.compute(&wave.registers, wave.mode, &mut workspace.inputs, pending)?;
    }
    for (part, pending) in parts.iter().zip(&mut workspace.results) {
        part.commit(pending, &mut wave.registers);
    }
    Ok(())
}

impl Computation {
    fn compute(
        &self,
        registers: &Registers,
        mode: Mode,
        buffers: &mut Operands,
        pending: &mut Pending,
    ) -> Result<(), Fault> {
        let exec = registers.exec();
        pending.lanes = self.shuffle.as_ref().map_or(exec, |shuffle| shuffle.written(exec));
        if self.omod != 0 {
            self.check_omod(mode)?;
        }
        const UNUSED: Input = [&[0; MAX_LANES]; 2];
        let mut inputs = [UNUSED; MAX_INPUTS];
        let read_lanes = if self.shuffle.is_some() { registers.all_lanes() } else { exec };
        pending.is_tainted = false;
        for (n, (source, planes)) in self.sources.iter().zip(buffers).enumerate() {
            let flush = self.flushes(source.kind, mode)[0];
            pending.is_tainted |= source.may_be_unwritten(registers, read_lanes);
            inputs[n] = match source.direct(registers) {
                Some(direct) if !flush && self.shuffle.is_none() => direct,
                _ => {
                    self.gather(n, registers, false, planes);
                    source.modify(planes, registers.lanes, flush);
                    planes.each_ref()
                }
            };
        }
        self.evaluate(&inputs, mode, registers.lanes, &mut pending.output);
        if pending.is_tainted {
            self.measure_unwritten(registers, mode, pending);
        }
        Ok(())
    }

    fn gather(&self, source: usize, registers: &Registers, unwritten: bool, planes: &mut [Plane; 2]) {
        self.sources[source].gather(registers, unwritten, planes);
        if let (0, Some(shuffle)) = (source, &self.shuffle) {
            shuffle.apply(planes, registers.exec());
        }
    }

    /// Whether subnormal inputs and results of type `kind` become zero.
    fn flushes(&self, kind: Kind, mode: Mode) -> [bool; 2] {
        match (kind, self.operation.denormals) {
            (Kind::Float(format), Denormals::ByMode) => mode.flushes(format),
            (Kind::Float(format), Denormals::Kept) => [false, mode.flushes(format)[1]],
            (Kind::Float(_), Denormals::Flushed) => [true; 2],
            _ => [false; 2],
        }
    }

    fn check_omod(&self, mode: Mode) -> Result<(), Fault> {
        match self.operation.result {
            Some(Kind::Float(format)) if !mode.ieee() && mode.flushes(format)[1] => Ok(()),
            _ => Err(Fault::new(
                Rule::IllegalOperands,
                "the hardware ignores an output multiplier in this mode",
            )
            .with_cure("multiply separately, or turn off IEEE mode and subnormal results")),
        }
    }

    /// Runs the operation and the output modifiers.
    fn evaluate(&self, inputs: &[Input; MAX_INPUTS], mode: Mode, lanes: usize, output: &mut Output) {
        self.operation.run(inputs, output, lanes);
        let Some(kind @ Kind::Float(format)) = self.operation.result else { return };
        if self.omod != 0 || self.clamp {
            let factor = [1.0, 2.0, 4.0, 0.5][usize::from(self.omod & 3)];
            update(&mut output.value, lanes, |bits| {
                format.encode(match format.decode(bits) * factor {
                    value if self.clamp && (value <= 0.0 || value.is_nan() && mode.clamps_nan()) => 0.0,
                    value if self.clamp && value > 1.0 => 1.0,
                    value => value,
                })
            });
        }
        if self.flushes(kind, mode)[1] {
            update(&mut output.value, lanes, |bits| format.flush(bits));
        }
    }

    /// Finds the bits of the result that depend on unwritten inputs, as [`crate::amdgcn::unwritten`] explains.
    #[inline(never)]
    fn measure_unwritten(&self, registers: &Registers, mode: Mode, pending: &mut Pending) {
        let [mut values, mut masks]: [Operands; 2] = [[[[0; MAX_LANES]; 2]; MAX_INPUTS]; 2];
        let mut affected = 0;
        for (n, source) in self.sources.iter().enumerate() {
            self.gather(n, registers, false, &mut values[n]);
            self.gather(n, registers, true, &mut masks[n]);
            let read_bits = u32::MAX >> (32 - source.kind.bits().min(32));
            let is_affected = |&lane: &usize| (masks[n][0][lane] | masks[n][1][lane]) & read_bits != 0;
            affected |= lanes_of(pending.lanes).filter(is_affected).map(|lane| 1 << lane).sum::<u64>();
        }
        pending.is_tainted = affected != 0;
        pending.unwritten = Output::ZERO;
        if self.operation.result.is_none() || affected == 0 {
            return lanes_of(affected).for_each(|lane| pending.unwritten.flag[lane] = 1);
        }
        for trial in 0..TRIALS {
            let mut varied = values;
            let mut other = pending.output.clone();
            for (n, source) in self.sources.iter().enumerate() {
                for (half, (plane, mask)) in varied[n].iter_mut().zip(&masks[n]).enumerate() {
                    let fill = (pattern(trial, n) >> (32 * half)) as u32;
                    plane.iter_mut().zip(mask).for_each(|(word, mask)| *word = *word & !mask | fill & mask);
                }
                source.modify(&mut varied[n], registers.lanes, self.flushes(source.kind, mode)[0]);
            }
            self.evaluate(
                &varied.each_ref().map(|planes| planes.each_ref()),
                mode,
                registers.lanes,
                &mut other,
            );
            pending.unwritten.mark_differences(&pending.output, &other);
        }
    }

    fn commit(&self, pending: &mut Pending, registers: &mut Registers) {
        let Pending { output, unwritten, is_tainted, lanes } = pending;
        if let Some(kind) = self.operation.result {
            let unwritten = is_tainted.then_some(&mut unwritten.value);
            self.destination.write(kind, &mut output.value, unwritten, *lanes, registers);
        }
        if self.operation.gives_flag {
            let mask = |plane: &Plane| collect_mask(&plane[..registers.lanes]) & *lanes;
            let flag = Bits {
                value: mask(&output.flag),
                unwritten: if *is_tainted { mask(&unwritten.flag) } else { 0 },
            };
            self.flags.iter().for_each(|&operand| registers.set_scalar(operand, flag));
        }
    }
}
