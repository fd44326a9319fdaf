//! Executes PTX in one thread: its registers, its accesses to memory, its branches and its calls.
//!
//! At an instruction that involves other threads, it records its operands and waits for `sync` to resume it.

use wavelift_isa::ptx::{LOCAL_BYTES, WARP_SIZE};

use super::machine::Machine;
use super::mnemonic::Type;
use super::program::{Address, Function, Instruction, Operand, Operation, Slot, Space, Special};
use crate::memory::{Block, Flat, POISON};
use crate::unwritten::{self, Bits};
use crate::{Fault, Rule};

/// How many instructions a thread runs before the next one does, so that a spin loop cannot starve the others.
const TIME_SLICE: u32 = 1 << 12;
const MAX_CALL_DEPTH: usize = 256;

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

struct Frame<'a> {
    function: &'a Function,
    /// The instruction after the one that is running.
    next: usize,
    registers: Vec<Bits>,
    /// Where its variables start in local memory.
    base: u64,
}

pub(super) struct Thread<'a> {
    pub state: State,
    /// Its position in its workgroup.
    pub index: u32,
    /// The sources of the instruction at which it waits.
    pub sync_operands: [Bits; 4],
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    local: Block,
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function, base: u64) -> Self {
        Self { function, next: 0, registers: function.initial_values.clone(), base }
    }

    fn instruction(&self) -> &'a Instruction {
        &self.function.instructions[self.next - 1]
    }

    fn end(&self) -> u64 {
        self.base + u64::from(self.function.frame_size)
    }
}

impl<'a> Thread<'a> {
    pub fn new(kernel: &'a Function, index: u32) -> Self {
        let local = Block::unwritten("the thread's local memory", kernel.frame_size as usize);
        let frame = Frame::new(kernel, 0);
        let sync_operands = [Bits::default(); 4];
        Self { state: State::Running, index, sync_operands, frame, callers: Vec::new(), local }
    }

    /// The instruction that it is running, or waits at.
    pub fn instruction(&self) -> &'a Instruction {
        self.frame.instruction()
    }

    /// Fills in the site of a fault.
    pub fn locate(&self, mut fault: Fault) -> Fault {
        let site = fault.site_mut();
        let Instruction { line, text, .. } = self.instruction();
        site.wave = self.index / WARP_SIZE;
        site.instruction = format!("line {line}: {text}");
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
    pub fn resume(&mut self, results: [Bits; 2], machine: &mut Machine) {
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

    fn read(&self, operand: Operand, machine: &Machine) -> Bits {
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
            Operand::Special(special) => u64::from(match special {
                Special::ThreadId(axis) => machine.workgroup.item_id(self.index)[axis],
                Special::WorkgroupSize(axis) => machine.workgroup.size[axis],
                Special::WorkgroupId(axis) => machine.workgroup.id[axis],
                Special::WorkgroupCount(axis) => machine.workgroup_count[axis],
                Special::OfLane(function) => function(self.index % WARP_SIZE),
                Special::DynamicSharedSize => machine.dynamic_shared_size,
            }),
        })
    }

    fn write(&mut self, result: Operand, bits: Bits) {
        if let Operand::Register(register) = result {
            let mask = self.frame.function.registers[register];
            self.frame.registers[register] = bits.map(|word| word & mask);
        }
    }

    fn execute(&mut self, instruction: &Instruction, machine: &mut Machine<'a, '_>) -> Result<(), Fault> {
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
                let unwritten = ((sources[0].unwritten | sources[1].unwritten) & mask != 0).into();
                self.write(results[0], Bits { value: formula(sources.map(|bits| bits.value)), unwritten });
            }
            Operation::Unpack(part) => {
                for (&result, index) in results.iter().zip(0..) {
                    self.write(result, sources[0].map(|whole| part.extend(whole >> (index * part.bits))));
                }
            }
            Operation::Load(address, ty) => {
                let first = self.resolve(address, ty.bytes() * results.len() as u32, machine)?;
                for (&result, index) in results.iter().zip(0..) {
                    let loaded = self.load(first, index, ty, machine)?;
                    self.write(result, loaded);
                }
            }
            Operation::Store(address, ty) => {
                let count = instruction.sources.len() as u32;
                let first = self.resolve(address, ty.bytes() * count, machine)?;
                for index in 0..count {
                    self.store(first, index, ty, sources[index as usize], machine)?;
                }
            }
            Operation::Atomic(address, ty, ref formula) => {
                let place = self.resolve(address, ty.bytes(), machine)?;
                if let Flat::Scratch(_) = place {
                    return Err(Fault::new(Rule::UndefinedBehavior, "an atomic cannot reach local memory"));
                }
                let old = self.load(place, 0, ty, machine)?;
                let is_global = matches!(place, Flat::Global(_));
                let inputs = [old, sources[0], sources[1], Bits::known(is_global.into())];
                let [new] = unwritten::evaluate(inputs, |words| [formula(words)]);
                self.store(place, 0, ty, new, machine)?;
                for &result in results {
                    self.write(result, old);
                }
            }
            Operation::Fence => {}
            Operation::Branch(label) => {
                let index = sources[0].require("a branch")? as usize;
                let Some(&target) = self.frame.function.labels[label].get(index) else {
                    return Err(Fault::new(Rule::OutOfBounds, "the index is past the list of targets"));
                };
                self.frame.next = target;
            }
            Operation::Call { callee, ref arguments, .. } => {
                self.call(&machine.program.functions[callee], arguments)?
            }
            Operation::Return if !self.callers.is_empty() => self.leave()?,
            Operation::Return | Operation::Exit => {
                self.state = State::Ended;
                self.frame.registers = Vec::new();
            }
            Operation::Trap => return Err(Fault::new(Rule::Trap, "the kernel trapped")),
            Operation::ActiveMask | Operation::Warp(_) | Operation::Barrier { .. } => {
                self.state = State::Waiting;
                self.sync_operands = sources;
            }
        }
        Ok(())
    }
}

/// Memory.
impl Thread<'_> {
    /// Where an access of `size` bytes goes.
    fn resolve(
        &self,
        Address { space, base, offset }: Address,
        size: u32,
        machine: &Machine,
    ) -> Result<Flat, Fault> {
        let address = self.read(base, machine).require("an address")?.wrapping_add(offset);
        if address % u64::from(size) != 0 {
            return Err(Fault::new(
                Rule::Misaligned,
                format!("address {address:#x} is not a multiple of {size}"),
            ));
        }
        Ok(match space {
            Space::Generic => Flat::of(address),
            Space::Global | Space::Constant => Flat::Global(address),
            Space::Shared => Flat::Lds(address as u32),
            Space::Local => Flat::Scratch(address as u32),
        })
    }

    /// Element `index` of the vector at `first`.
    fn load(&self, first: Flat, index: u32, ty: Type, machine: &Machine) -> Result<Bits, Fault> {
        let (block, start) = match first {
            Flat::Global(address) => machine.global.block(address)?,
            Flat::Lds(offset) => (&machine.shared, offset.into()),
            Flat::Scratch(offset) => (&self.local, offset.into()),
        };
        let mut bytes = [0; 8];
        let mut unwritten = [0; 8];
        let size = ty.bytes() as usize;
        let offset = start.wrapping_add((index * ty.bytes()).into());
        match block.load(offset, &mut bytes[..size], &mut unwritten[..size]) {
            // Compilers widen loads, so one that starts inside its allocation may run past the end.
            Err(_) if index > 0 => return Ok(UNWRITTEN),
            outcome => outcome?,
        }
        let bits = Bits { value: u64::from_le_bytes(bytes), unwritten: u64::from_le_bytes(unwritten) };
        Ok(bits.map(|word| ty.extend(word)))
    }

    fn store(
        &mut self,
        first: Flat,
        index: u32,
        ty: Type,
        bits: Bits,
        machine: &mut Machine,
    ) -> Result<(), Fault> {
        let (block, start) = match first {
            Flat::Global(_) if machine.options.defined_stores && bits.unwritten & ty.mask() != 0 => {
                return Err(unwritten::fault("a store to global memory"));
            }
            Flat::Global(address) => machine.global.block_mut(address)?,
            Flat::Lds(offset) => (&mut machine.shared, offset.into()),
            Flat::Scratch(offset) => (&mut self.local, offset.into()),
        };
        let offset = start.wrapping_add((index * ty.bytes()).into());
        let size = ty.bytes() as usize;
        block.store(offset, &bits.value.to_le_bytes()[..size], &bits.unwritten.to_le_bytes()[..size])
    }
}

/// Calls. Arguments and results are copied between the two frames.
impl<'a> Thread<'a> {
    fn call(&mut self, callee: &'a Function, arguments: &[Slot]) -> Result<(), Fault> {
        if callee.instructions.is_empty() || callee.is_kernel {
            return Err(Fault::new(
                Rule::UnknownInstruction,
                format!("`{}` has no body to call", callee.name),
            ));
        }
        let frame = Frame::new(callee, self.frame.end().next_multiple_of(callee.frame_align.into()));
        if self.callers.len() == MAX_CALL_DEPTH || frame.end() > LOCAL_BYTES {
            return Err(Fault::new(Rule::OutOfBounds, "the calls nest too deeply"));
        }
        self.local.resize(frame.end() as usize);
        self.pass((self.frame.base, arguments), (frame.base, &callee.params))?;
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        Ok(())
    }

    fn leave(&mut self) -> Result<(), Fault> {
        let caller = self.callers.pop().expect("the thread is in a call");
        let callee = std::mem::replace(&mut self.frame, caller);
        if let Operation::Call { results, .. } = &self.instruction().operation {
            self.pass((callee.base, &callee.function.results), (self.frame.base, results))?;
        }
        self.local.resize(self.frame.end() as usize);
        Ok(())
    }

    /// Copies arguments or results. Each side is the base of a frame, and slots in it.
    fn pass(&mut self, (from, sources): (u64, &[Slot]), (to, targets): (u64, &[Slot])) -> Result<(), Fault> {
        if !sources.iter().map(|slot| slot.size).eq(targets.iter().map(|slot| slot.size)) {
            return Err(Fault::new(
                Rule::IllegalOperands,
                "the call does not match the function's parameters",
            ));
        }
        for (source, target) in sources.iter().zip(targets) {
            let mut bytes = vec![0; source.size as usize];
            let mut unwritten = vec![0; source.size as usize];
            self.local.load(from + u64::from(source.offset), &mut bytes, &mut unwritten)?;
            self.local.store(to + u64::from(target.offset), &bytes, &unwritten)?;
        }
        Ok(())
    }
}
