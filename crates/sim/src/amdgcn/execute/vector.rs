//! Runs the vector ALU's (VALU) lane-wise instructions, as `vector_plan` has prepared them.
//!
//! A [`Computation`] gathers its sources, runs its operation for all lanes at once, and applies the output
//! modifiers. Results are written only after every part of the instruction has read its inputs.

use wavelift_isa::Operand;

use super::dpp::LaneShuffle;
use super::operands::{Destination, Layer, Source, collect_mask, update};
use crate::amdgcn::mode::{Flush, Mode};
use crate::amdgcn::registers::Registers;
use crate::amdgcn::semantics::lane::{
    Denormals, Input, Kind, MAX_INPUTS, MAX_LANES, Operation, Output, Plane,
};
use crate::amdgcn::wave::Wave;
use crate::float::Format;
use crate::mask::{lanes_of, mask_of};
use crate::unwritten::{Bits, TRIALS, pattern};
use crate::{Fault, Rule};

/// An operation with its operands.
pub struct Computation {
    pub operation: Operation,
    pub sources: Vec<Source>,
    /// The DPP modifier, which applies to the first source.
    pub shuffle: Option<Box<LaneShuffle>>,
    pub destination: Destination,
    /// The lane masks that receive the flag.
    pub flags: [Operand; 2],
    /// Whether a float result is clamped to the range from 0 to 1.
    pub clamp: bool,
    /// The output multiplier: 1, 2, 4 or 0.5, by number.
    pub omod: u8,
}

type Operands = [[Plane; 2]; MAX_INPUTS];

/// The inputs and results of the current instruction.
pub struct Workspace {
    inputs: Operands,
    results: [Pending; 4],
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
        Box::new(Self { inputs: [[[0; MAX_LANES]; 2]; MAX_INPUTS], results: [EMPTY; _] })
    }
}

/// Runs the parts of one instruction.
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
            let flush = self.flush(source.kind, mode);
            pending.is_tainted |= source.may_be_unwritten(registers, read_lanes);
            inputs[n] = match source.direct(registers) {
                Some(direct) if !flush.inputs && self.shuffle.is_none() => direct,
                _ => {
                    self.gather(n, registers, Layer::Value, planes);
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

    fn gather(&self, source: usize, registers: &Registers, layer: Layer, planes: &mut [Plane; 2]) {
        self.sources[source].gather(registers, layer, planes);
        if source == 0
            && let Some(shuffle) = &self.shuffle
        {
            shuffle.apply(planes, registers.exec());
        }
    }

    /// Whether subnormal inputs and results of type `kind` become zero.
    fn flush(&self, kind: Kind, mode: Mode) -> Flush {
        match (kind, self.operation.denormals) {
            (Kind::Float(format), Denormals::ByMode) => mode.flush(format),
            (Kind::Float(format), Denormals::Kept) => Flush { inputs: false, ..mode.flush(format) },
            (Kind::Float(_), Denormals::Flushed) => Flush { inputs: true, results: true },
            _ => Flush { inputs: false, results: false },
        }
    }

    fn check_omod(&self, mode: Mode) -> Result<(), Fault> {
        match self.operation.result {
            Some(Kind::Float(format)) if !mode.ieee() && mode.flush(format).results => Ok(()),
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
        if format == Format::F16 && mode.saturates() {
            self.saturate_overflow(inputs, lanes, output);
        }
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
        if self.flush(kind, mode).results {
            update(&mut output.value, lanes, |bits| format.flush(bits));
        }
    }

    /// Turns an infinite f16 result into the largest finite one, unless it is a true infinity: one that comes from an
    /// infinite input, or from a pole such as 1/0.
    #[cold]
    fn saturate_overflow(&self, inputs: &[Input; MAX_INPUTS], lanes: usize, output: &mut Output) {
        for (lane, result) in output.value[0][..lanes].iter_mut().enumerate() {
            let is_true_cause = |(source, input): (&Source, &Input)| {
                let Kind::Float(format) = source.kind else { return false };
                let value = format.decode(input[0][lane].into());
                value.is_infinite() || value == 0.0 && self.operation.has_pole
            };
            if Format::F16.decode((*result).into()).is_infinite()
                && !self.sources.iter().zip(inputs).any(is_true_cause)
            {
                *result -= 1;
            }
        }
    }

    /// Finds the bits of the result that depend on unwritten inputs, as [`crate::unwritten`] explains.
    #[inline(never)]
    fn measure_unwritten(&self, registers: &Registers, mode: Mode, pending: &mut Pending) {
        let mut values: Operands = [[[0; MAX_LANES]; 2]; MAX_INPUTS];
        let mut masks = values;
        let mut affected = 0;
        for (n, source) in self.sources.iter().enumerate() {
            self.gather(n, registers, Layer::Value, &mut values[n]);
            self.gather(n, registers, Layer::Unwritten, &mut masks[n]);
            let read_bits = u32::MAX >> (32 - source.kind.bits().min(32));
            let is_affected = |&lane: &usize| (masks[n][0][lane] | masks[n][1][lane]) & read_bits != 0;
            affected |= mask_of(lanes_of(pending.lanes).filter(is_affected));
        }
        pending.is_tainted = affected != 0;
        pending.unwritten = Output::ZERO;
        if self.operation.result.is_none() || affected == 0 {
            // A comparison of unwritten bits is unwritten, with no trials.
            for lane in lanes_of(affected) {
                pending.unwritten.flag[lane] = 1;
            }
            return;
        }
        for trial in 0..TRIALS {
            let mut varied = values;
            let mut other = pending.output.clone();
            for (n, source) in self.sources.iter().enumerate() {
                for (half, (plane, mask)) in varied[n].iter_mut().zip(&masks[n]).enumerate() {
                    let fill = (pattern(trial, n) >> (32 * half)) as u32;
                    for (word, mask) in plane.iter_mut().zip(mask) {
                        *word = *word & !mask | fill & mask;
                    }
                }
                source.modify(&mut varied[n], registers.lanes, self.flush(source.kind, mode));
            }
            let inputs = varied.each_ref().map(|planes| planes.each_ref());
            self.evaluate(&inputs, mode, registers.lanes, &mut other);
            pending.unwritten.mark_differences(&pending.output, &other);
        }
    }

    /// Writes the result and the flag to their registers.
    fn commit(&self, pending: &mut Pending, registers: &mut Registers) {
        let Pending { output, unwritten, is_tainted, lanes } = pending;
        if let Some(kind) = self.operation.result {
            let unwritten = if *is_tainted { Some(&mut unwritten.value) } else { None };
            self.destination.write(kind, &mut output.value, unwritten, *lanes, registers);
        }
        if self.operation.gives_flag {
            let mask = |plane: &Plane| collect_mask(&plane[..registers.lanes]) & *lanes;
            let flag = Bits {
                value: mask(&output.flag),
                unwritten: if *is_tainted { mask(&unwritten.flag) } else { 0 },
            };
            for operand in self.flags {
                registers.set_scalar(operand, flag);
            }
        }
    }
}
