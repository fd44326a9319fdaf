//! Sends each intrinsic to the code that interprets it, and interprets those that concern the wave as a whole: barriers,
//! its mode, clocks and whole-wave mode.
//!
//! Every access completes at once, so waits and cache control have nothing to do.

use wavelift_ir::Intrinsic::{self, *};
use wavelift_ir::{BufferAccess, ConversionOperands, GlobalToLds, MatrixOperands, Op, Value};

use super::{State, Wave};
use crate::interp::access::Memory;
use crate::interp::cell::Cell;
use crate::interp::frame::Frame;
use crate::interp::setup::Machine;
use crate::interp::{buffer, conversions, lanes, lds, matrix};
use crate::mask::lanes_of;
use crate::{Fault, Rule};

/// The message that interrupts the host.
const INTERRUPT: u128 = 1;
/// The message that asks for the time of the steady clock.
const GET_REAL_TIME: u128 = 131;

impl Wave<'_> {
    /// Runs `value` in the active lanes, and appends what it gives to the results.
    pub(super) fn intrinsic(
        &mut self,
        machine: &mut Machine,
        intrinsic: Intrinsic,
        value: Value,
    ) -> Result<(), Fault> {
        let func = self.frame.layout.func;
        let first_lane = self.frame.active.trailing_zeros() as usize;
        let operand = |index| self.frame.scalar(func.arg(value, index), first_lane);
        match intrinsic {
            Trap => return Err(Fault::new(Rule::Trap, "the kernel trapped")),
            Barrier => {
                self.arrivals += 1;
                self.state = State::AtBarrier;
            }
            BarrierSignal => self.arrivals += 1,
            BarrierWait => self.state = State::AtBarrier,
            WaveBarrier | WaitCount | WaitLoads | WaitStores | WaitLds | WaitScalarLoads => {}
            WaitSamples | WaitExports | WaitRays | AsyncMark | WaitAsyncMark => {}
            InvalidateScalarCache
            | InvalidateScalarVolatile
            | WriteBackScalarCache
            | WriteBackScalarVolatile => {}
            InvalidateVectorCache | InvalidateVectorVolatile => {}
            // A wave sleeps while it waits for the host to answer a `printf` or a `malloc`.
            Sleep => {
                machine.dispatch.serve(&mut machine.global)?;
            }
            _ if intrinsic.is_hint() => {}
            SendMessage if operand(0).bits == INTERRUPT => {}

            GetRegister => self.give_all(self.frame.mode.read(operand(0).bits)?),
            SetRegister => {
                let [field, bits] = [0, 1].map(operand);
                self.frame.mode.write(field.bits, bits)?;
            }
            // Time passes by one for each instruction of each work-item.
            CycleCounter | SteadyCounter | MemoryTime | MemoryRealTime => {
                self.give_all(Cell::of(machine.steps))
            }
            Query if operand(0).bits == GET_REAL_TIME => {
                self.give_all(Cell::of(machine.steps).truncate(func[value].ty.bits()));
            }
            Append | Consume => {
                let mut memory = Memory::new(self.program, machine, &mut self.scratch[first_lane]);
                let old = lds::count_lanes(&mut memory, &self.frame, intrinsic, value)?;
                self.give_all(old);
            }
            WholeWave => self.whole_wave(machine, value)?,
            _ => self.in_each_lane(machine, intrinsic, value)?,
        }
        Ok(())
    }

    fn give_all(&mut self, cell: Cell) {
        self.results.extend(lanes_of(self.frame.active).map(|_| cell));
    }

    /// An intrinsic for which each lane has a result, or an access, of its own.
    fn in_each_lane(
        &mut self,
        machine: &mut Machine,
        intrinsic: Intrinsic,
        value: Value,
    ) -> Result<(), Fault> {
        let Wave { program, frame, results, scratch, .. } = self;
        let func = frame.layout.func;
        let wave_size = program.wave_size as usize;
        let float8 = program.options.float8();
        if let Some(operands) = MatrixOperands::of(func, value) {
            return matrix::multiply(operands, frame, value, wave_size, float8, results);
        }
        if let Some(element_bits) = lds::transposed_bits(intrinsic) {
            let memory = Memory::new(program, machine, &mut scratch[0]);
            return lds::transpose(&memory, frame, value, element_bits, wave_size, results);
        }
        let conversion = ConversionOperands::of(func, value);
        let buffer_access = BufferAccess::of(func, value);
        let load_to_lds = GlobalToLds::of(func, value);
        let position = lanes::WavePosition { program, workgroup: self.workgroup, wave: self.number };
        for lane in lanes_of(frame.active) {
            let outcome = if let Some(operands) = conversion {
                conversions::convert(operands, frame, value, lane, float8, results);
                Ok(())
            } else if let Some(access) = buffer_access {
                buffer::execute(
                    &mut Memory::new(program, machine, &mut scratch[lane]),
                    frame,
                    access,
                    lane,
                    results,
                )
            } else if let Some(load) = load_to_lds {
                lds::load_from_global(
                    &mut Memory::new(program, machine, &mut scratch[lane]),
                    frame,
                    load,
                    lane,
                )
            } else {
                position.execute(intrinsic, frame, value, lane, results)
            };
            outcome.map_err(|fault| fault.in_lane(lane))?;
        }
        Ok(())
    }

    /// Runs the computation that ends in `end` again, in a frame in which every lane is on.
    fn whole_wave(&mut self, machine: &mut Machine, end: Value) -> Result<(), Fault> {
        let Frame { layout, active, stack_base, mode, .. } = self.frame;
        let func = layout.func;
        let Some(computation) = func.whole_wave_computation(end) else {
            let message = "whole-wave mode across a branch, a call or memory cannot be interpreted";
            return Err(Fault::new(Rule::UnknownInstruction, message));
        };
        let all_lanes = u64::MAX >> (64 - self.program.wave_size);
        let mut whole = Frame::new(layout, all_lanes, stack_base, mode, Vec::new());
        let operands = computation.iter().chain([&end]).flat_map(|&value| func.args(value));
        for &input in operands.filter(|&&input| !layout.slot(input).is_constant) {
            // A kernel's parameters are the same in all lanes, idle or not.
            let is_shared = func.attributes.kernel && func[input].op == Op::Param;
            for lane in lanes_of(if is_shared { all_lanes } else { active }) {
                let holder = if is_shared { active.trailing_zeros() as usize } else { lane };
                whole.set(input, 1 << lane, self.frame.get(input, holder));
            }
        }

        let outer = std::mem::replace(&mut self.frame, whole);
        let outcome = computation.iter().try_for_each(|&value| match (func[value].op, func.args(value)) {
            (Op::Intrinsic(SetInactive), &[running, idle]) => {
                for lane in lanes_of(all_lanes) {
                    let source = if outer.is_active(lane) {
                        outer.get(running, lane)
                    } else {
                        self.frame.get(idle, lane)
                    };
                    let cells = source.to_vec();
                    self.frame.set(value, 1 << lane, &cells);
                }
                Ok(())
            }
            _ => self.step(machine, value),
        });
        let whole = std::mem::replace(&mut self.frame, outer);
        self.results.clear();
        self.results.extend(lanes_of(active).flat_map(|lane| whole.get(func.arg(end, 0), lane)));
        outcome
    }
}
