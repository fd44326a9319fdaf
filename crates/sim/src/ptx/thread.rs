//! Executes PTX in one thread: its registers and its branches. `memory` has its accesses, and `call` its stack.
//!
//! At an instruction that involves other threads, it records its operands and waits for `sync` to resume it.

use wavelift_isa::ptx::WARP_SIZE;

use super::async_copy::Copies;
use super::machine::Machine;
use super::mbarrier;
use super::program::{Function, Instruction, Operand, Operation};
use crate::memory::{Block, POISON};
use crate::unwritten::{self, Bits};
use crate::{Fault, Rule};

/// How many instructions a thread runs before the next one does, so that a spin loop cannot starve the others.
const TIME_SLICE: u32 = 1 << 12;

/// What a register holds before anything writes it.
pub(super) const UNWRITTEN: Bits = Bits { value: u64::from_ne_bytes([POISON; 8]), unwritten: u64::MAX };

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Running,
    /// For other threads of its warp.
    Waiting,
    /// With its whole warp, for the barrier of this number.
    AtBarrier(usize),
    Ended,
}

pub(super) struct Frame<'a> {
    pub function: &'a Function,
    /// The instruction after the one that is running.
    next: usize,
    registers: Vec<Bits>,
    /// Where its variables start in local memory.
    pub base: u64,
    /// Where they end, with all that `alloca` has added.
    pub top: u64,
}

pub(super) struct Thread<'a> {
    pub state: State,
    /// Its position in its workgroup.
    pub index: u32,
    /// The first sources of the instruction at which it waits.
    pub sync_operands: [Bits; 4],
    pub frame: Frame<'a>,
    pub callers: Vec<Frame<'a>>,
    pub local: Block,
    pub copies: Copies,
}

impl<'a> Frame<'a> {
    pub fn new(function: &'a Function, base: u64) -> Self {
        let top = base + u64::from(function.frame_size);
        Self { function, next: 0, registers: function.initial_values.clone(), base, top }
    }

    fn instruction(&self) -> &'a Instruction {
        &self.function.instructions[self.next - 1]
    }
}

impl<'a> Thread<'a> {
    pub fn new(kernel: &'a Function, index: u32) -> Self {
        let local = Block::unwritten("the thread's local memory", kernel.frame_size as usize);
        let frame = Frame::new(kernel, 0);
        let sync_operands = [Bits::default(); 4];
        let copies = Copies::default();
        Self { state: State::Running, index, sync_operands, frame, callers: Vec::new(), local, copies }
    }

    /// The instruction that it is running, or waits at.
    pub fn instruction(&self) -> &'a Instruction {
        self.frame.instruction()
    }

    /// Fills in the site of a fault.
    pub fn locate(&self, mut fault: Fault) -> Fault {
        let site = fault.site_mut();
        site.wave = self.index / WARP_SIZE;
        site.instruction = self.instruction().describe();
        fault.in_lane((self.index % WARP_SIZE) as usize)
    }

    pub fn run_time_slice(&mut self, machine: &mut Machine<'a, '_>) -> Result<(), Fault> {
        for _ in 0..TIME_SLICE {
            self.frame.next += 1;
            machine.steps += 1;
            if machine.steps > machine.options.step_limit {
                let message = format!("the launch ran over {} instructions", machine.options.step_limit);
                return Err(
                    Fault::new(Rule::StepLimit, message).with_cure("end the loop, or raise the limit")
                );
            }
            let instruction = self.instruction();
            if let Some(guard) = instruction.guard
                && self.read(guard, machine).require("a guard")? == 0
            {
                continue;
            }
            self.execute(instruction, machine)?;
            if self.state != State::Waiting {
                self.trace(instruction, machine);
            }
            if self.state != State::Running {
                break;
            }
        }
        Ok(())
    }

    /// Gives the instruction at which it waits its results, and lets it go on.
    pub fn resume(&mut self, results: impl IntoIterator<Item = Bits>, machine: &mut Machine) {
        let instruction = self.instruction();
        for (&result, bits) in instruction.results.iter().zip(results) {
            self.write(result, bits);
        }
        self.state = State::Running;
        self.trace(instruction, machine);
    }

    fn trace(&self, instruction: &Instruction, machine: &mut Machine) {
        let Some(trace) = &mut machine.options.trace else { return };
        let mut line = format!("thread {:4}  line {:5}  {}", self.index, instruction.line, instruction.text);
        for result in &instruction.results {
            if let Operand::Register(register) = *result {
                let digits = self.frame.function.registers[register].count_ones().div_ceil(4);
                line += &format!("  = {}", self.frame.registers[register].hex(digits));
            }
        }
        trace(&line);
    }

    pub fn read(&self, operand: Operand, machine: &Machine) -> Bits {
        Bits::known(match operand {
            Operand::Register(register) => return self.frame.registers[register],
            Operand::Not(register) => {
                let bits = self.frame.registers[register];
                return Bits { value: bits.value ^ 1, ..bits };
            }
            Operand::Sink => return UNWRITTEN,
            Operand::Constant(bits) => bits,
            Operand::Variable(index) => machine.addresses[index],
            Operand::Frame(offset) => self.frame.base + u64::from(offset),
            Operand::Param(offset) => machine.params + u64::from(offset),
            Operand::Special(special) => special(machine, self.index),
        })
    }

    pub fn write(&mut self, result: Operand, bits: Bits) {
        if let Operand::Register(register) = result {
            let mask = self.frame.function.registers[register];
            self.frame.registers[register] = bits.map(|word| word & mask);
        }
    }

    fn execute(&mut self, instruction: &'a Instruction, machine: &mut Machine<'a, '_>) -> Result<(), Fault> {
        let Instruction { operation, results, .. } = instruction;
        let mut sources = [Bits::default(); 4];
        for (bits, &source) in sources.iter_mut().zip(&instruction.sources) {
            *bits = self.read(source, machine);
        }
        match *operation {
            Operation::Compute(ref formula) => {
                let [result] = unwritten::evaluate(sources, |words| [formula(words)]);
                self.write(results[0], result);
            }
            Operation::Compare(ref formula, mask) => {
                let unwritten = (sources[0].unwritten | sources[1].unwritten) & mask | sources[2].unwritten;
                let outcomes = formula(sources.map(|bits| bits.value));
                for (&result, index) in results.iter().zip(0..) {
                    self.write(result, Bits { value: outcomes >> index, unwritten: (unwritten != 0).into() });
                }
            }
            Operation::Carry(ref formula) => {
                for (&result, bits) in results.iter().zip(unwritten::evaluate(sources, formula)) {
                    self.write(result, bits);
                }
            }
            Operation::CopyVector => {
                for (&result, bits) in results.iter().zip(sources) {
                    self.write(result, bits);
                }
            }
            Operation::Unpack(part) => {
                for (&result, index) in results.iter().zip(0..) {
                    self.write(result, sources[0].map(|whole| part.extend(whole >> (index * part.bits))));
                }
            }
            Operation::Load(address, ty) => self.load_vector(address, ty, machine)?,
            Operation::Store(address, ty) => self.store_vector(address, ty, machine)?,
            Operation::Atomic(address, ty, count, ref formula) => {
                self.update(address, ty, count, formula, machine)?
            }
            Operation::AsyncCopy { to, from, bytes } => self.start_copy(to, from, bytes, machine)?,
            Operation::CommitCopies => self.copies.commit(),
            Operation::WaitForCopies(left) => self.copies.wait(left, &mut machine.in_flight),
            Operation::ArriveAfterCopies(address, ref formula) => {
                self.copies.complete(&mut machine.in_flight);
                self.update(address, mbarrier::OBJECT, 1, formula, machine)?
            }
            Operation::TestPhase(address, ref formula) => {
                let place = self.resolve(address, mbarrier::OBJECT.bytes(), machine)?;
                let barrier = self.load(place, 0, mbarrier::OBJECT, machine)?.require("an `mbarrier`")?;
                let phase = sources[0].require("the phase of an `mbarrier`")?;
                self.write(results[0], Bits::known(formula([barrier, phase, 0, 0])));
            }
            Operation::Nothing => {}
            Operation::Alloca(align) => {
                let start = self.frame.top.next_multiple_of(align);
                self.move_top(start.saturating_add(sources[0].require("the size of an `alloca`")?))?;
                self.write(results[0], Bits::known(start));
            }
            Operation::StackSave => self.write(results[0], Bits::known(self.frame.top)),
            Operation::StackRestore => self.move_top(sources[0].require("the top of the stack")?)?,
            Operation::Branch(label) => {
                let index = sources[0].require("a branch")? as usize;
                let Some(&target) = self.frame.function.labels[label].get(index) else {
                    return Err(Fault::new(Rule::OutOfBounds, "the index is past the list of targets"));
                };
                self.frame.next = target;
            }
            Operation::Call { ref arguments, ref results } => {
                self.call(sources[0].require("the target of a call")?, arguments, results, machine)?
            }
            Operation::Return if !self.callers.is_empty() => self.leave()?,
            Operation::Return | Operation::Exit => {
                self.state = State::Ended;
                self.frame.registers = Vec::new();
            }
            Operation::Trap => return Err(Fault::new(Rule::Trap, "the kernel trapped")),
            Operation::ActiveMask
            | Operation::Warp(_)
            | Operation::Multiply(_)
            | Operation::Transfer(_)
            | Operation::OpaqueAccess(_)
            | Operation::Barrier { .. } => {
                self.state = State::Waiting;
                self.sync_operands = sources;
            }
        }
        Ok(())
    }
}
