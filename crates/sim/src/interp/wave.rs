//! The interpreter's main loop: runs the waves of a workgroup round-robin, and steps each through its
//! instructions, branches and calls. All the active lanes of a wave execute an instruction together.

mod intrinsics;

use wavelift_ir::{AddrSpace, FuncId, Intrinsic, Op, Value};

use super::access::Memory;
use super::cell::Cell;
use super::frame::Frame;
use super::layout::Layout;
use super::mode::ModeRegister;
use super::setup::{Machine, Program};
use super::{assembly, evaluate, quote};
use crate::launch::Workgroup;
use crate::mask::{lanes_of, mask_of};
use crate::memory::{Block, Flat};
use crate::{Fault, Rule};

/// How many instructions a wave runs before the next one does, so that a spin loop cannot starve the others.
const TIME_SLICE: u32 = 4096;
const MAX_CALL_DEPTH: usize = 256;
/// The bytes of stack slots that one work-item may hold at once.
const MAX_STACK: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    AtBarrier,
    Ended,
}

struct Wave<'a> {
    program: &'a Program<'a>,
    workgroup: Workgroup,
    number: u32,
    state: State,
    /// How often it has signalled the workgroup's barrier.
    arrivals: u64,
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    /// For each lane.
    scratch: Vec<Block>,
    /// The cells that the current instruction gives, lane after lane.
    results: Vec<Cell>,
}

/// As on the hardware, a barrier opens when every wave that has not ended has signalled it.
pub(super) fn run_workgroup(
    program: &Program,
    machine: &mut Machine,
    workgroup: Workgroup,
) -> Result<(), Fault> {
    machine.lds.forget();
    for range in &program.zeroed_lds {
        let zeros = vec![0; (range.end - range.start) as usize];
        machine.lds.store(range.start, &zeros, &zeros)?;
    }
    let count = workgroup.items().div_ceil(program.wave_size);
    let mut waves = Vec::new();
    for number in 0..count {
        let mut wave = Wave::new(program, machine, workgroup, number);
        wave.receive_arguments(machine).map_err(|fault| wave.locate(fault))?;
        wave.run_time_slice(machine).map_err(|fault| wave.locate(fault))?;
        waves.push(wave);
    }
    while waves.iter().any(|wave| wave.state != State::Ended) {
        let remaining = waves.iter().filter(|wave| wave.state != State::Ended);
        let openings = remaining.map(|wave| wave.arrivals).min().unwrap_or(0);
        for wave in &mut waves {
            if wave.state == State::AtBarrier && wave.arrivals <= openings {
                wave.state = State::Running;
            }
            wave.run_time_slice(machine).map_err(|fault| wave.locate(fault))?;
        }
    }
    Ok(())
}

impl<'a> Wave<'a> {
    fn new(program: &'a Program, machine: &mut Machine, workgroup: Workgroup, number: u32) -> Self {
        let size = program.wave_size;
        let lanes = size.min(workgroup.items() - number * size);
        let layout = program.layout(program.kernel).expect("the kernel has a body");
        Self {
            program,
            workgroup,
            number,
            state: State::Running,
            arrivals: 0,
            frame: Frame::new(
                layout,
                u64::MAX >> (64 - lanes),
                0,
                ModeRegister::at_launch(&layout.func.attributes),
                machine.frame_pool.pop().unwrap_or_default(),
            ),
            callers: Vec::new(),
            scratch: vec![Block::unwritten("the work-item's stack slots", 0); lanes as usize],
            results: Vec::new(),
        }
    }

    /// Fills in the site of a fault.
    fn locate(&self, mut fault: Fault) -> Fault {
        let module = self.program.module;
        let func = self.frame.layout.func;
        let inst = &func[self.frame.current()];
        let site = fault.site_mut();
        site.kernel = module.functions[self.program.kernel].name.clone();
        site.workgroup = self.workgroup.id;
        site.wave = self.number;
        site.instruction = quote(self.program.options.source, inst.loc)
            .unwrap_or_else(|| format!("`{}` in {}", inst.op.name(), func.name));
        fault
    }

    fn receive_arguments(&mut self, machine: &mut Machine) -> Result<(), Fault> {
        let program = self.program;
        let layout = self.frame.layout;
        self.push_stack(layout.stack_size, layout.stack_align)?;
        for (number, (param, &address)) in layout.func.params.iter().zip(&program.arguments).enumerate() {
            self.results.clear();
            for lane in lanes_of(self.frame.active) {
                if param.pointee.is_none() {
                    let memory = Memory::new(program, machine, &mut self.scratch[lane]);
                    memory.load(Flat::Global(address), param.ty, &mut self.results)?;
                } else {
                    self.results.push(Cell::of(address));
                }
            }
            self.frame.set(Value::from_u32(number as u32), self.frame.active, &self.results);
        }
        self.copy_by_value_arguments(machine)
    }

    /// Gives the function its own copy of each `byval` argument.
    fn copy_by_value_arguments(&mut self, machine: &mut Machine) -> Result<(), Fault> {
        let module = self.program.module;
        let is_kernel = self.callers.is_empty();
        for (param, value) in self.frame.layout.func.params.iter().zip((0..).map(Value::from_u32)) {
            if !param.copied {
                continue;
            }
            let Some((pointee, space)) = param.pointee.zip(param.ty.space()) else { continue };
            let size = module.size_of(pointee);
            let copy =
                Flat::Scratch(self.push_stack(size, param.align.max(module.align_of(pointee)))? as u32);
            for lane in lanes_of(self.frame.active) {
                let source_space = if is_kernel { AddrSpace::CONSTANT } else { space };
                let source = Memory::resolve(source_space, self.frame.scalar(value, lane))?;
                Memory::new(self.program, machine, &mut self.scratch[lane]).copy(copy, source, size)?;
                self.frame.set(value, 1 << lane, &[Cell::of(copy.address()).truncate(param.ty.bits())]);
            }
        }
        Ok(())
    }

    /// Adds `size` undefined bytes to each active lane's stack, at one address, and returns that.
    fn push_stack(&mut self, size: u64, align: u64) -> Result<u64, Fault> {
        let tops = lanes_of(self.frame.active).map(|lane| self.scratch[lane].bytes().len() as u64);
        let start = tops.max().unwrap_or(0).next_multiple_of(align);
        for lane in lanes_of(self.frame.active) {
            resize_stack(&mut self.scratch[lane], start + size)?;
        }
        Ok(start)
    }

    /// Makes a slot that the frame does not hold, or saves or restores the top of the stack. Each lane has a top of its own.
    fn change_stack(&mut self, value: Value) -> Result<(), Fault> {
        let func = self.frame.layout.func;
        for lane in lanes_of(self.frame.active) {
            let stack = &mut self.scratch[lane];
            let top = stack.bytes().len() as u64;
            let operand =
                func.args(value).first().map_or(Cell::of(0u64), |&arg| self.frame.scalar(arg, lane));
            if !operand.is_defined() {
                return Err(Fault::new(Rule::Unwritten, "an undefined value sizes the stack").in_lane(lane));
            }
            match func[value].op {
                Op::StackSave => self.results.push(Cell::of(top)),
                Op::StackRestore => resize_stack(stack, operand.bits as u64)?,
                _ => {
                    let start = top.next_multiple_of(func[value].access().align());
                    resize_stack(stack, start + operand.bits as u64)?;
                    self.results.push(Cell::of(start));
                }
            }
        }
        Ok(())
    }

    fn run_time_slice(&mut self, machine: &mut Machine) -> Result<(), Fault> {
        for _ in 0..TIME_SLICE {
            if self.state != State::Running {
                break;
            }
            self.frame.started += 1;
            machine.steps += u64::from(self.frame.active.count_ones());
            if machine.steps > self.program.options.step_limit {
                let message = format!("the launch ran over {} instructions", self.program.options.step_limit);
                return Err(
                    Fault::new(Rule::StepLimit, message).with_cure("end the loop, or raise the limit")
                );
            }
            self.step(machine, self.frame.current())?;
        }
        Ok(())
    }

    /// Executes the instruction `value` in the active lanes.
    fn step(&mut self, machine: &mut Machine, value: Value) -> Result<(), Fault> {
        let program = self.program;
        let frame = &self.frame;
        let results = &mut self.results;
        let inst = &frame.layout.func[value];
        results.clear();
        match inst.op {
            Op::Jump | Op::Branch | Op::Switch => return self.branch(value),
            Op::Call => return self.call(machine, value),
            Op::Return => self.leave(machine, value),
            Op::Unreachable => return Err(Fault::new(Rule::UndefinedBehavior, "`unreachable` was reached")),
            Op::Intrinsic(Intrinsic::Exit) => {
                self.exit(machine);
                return Ok(());
            }
            Op::Intrinsic(intrinsic) => self.intrinsic(machine, intrinsic, value)?,
            Op::Fence => {}
            Op::Alloca if frame.block == wavelift_ir::Block::ENTRY => {
                let address = frame.stack_base + frame.layout.slot(value).stack_offset;
                results.extend(lanes_of(frame.active).map(|_| Cell::of(address)));
            }
            Op::Alloca | Op::DynamicAlloca | Op::StackSave | Op::StackRestore => self.change_stack(value)?,
            Op::InlineAsm(_) => assembly::execute(program.module, frame, value, results)?,
            Op::Load
            | Op::Store
            | Op::AtomicRmw(_)
            | Op::CmpXchg
            | Op::MemCopy
            | Op::MemMove
            | Op::MemSet => {
                for lane in lanes_of(frame.active) {
                    let mut memory = Memory::new(program, machine, &mut self.scratch[lane]);
                    memory.execute(frame, value, lane, results).map_err(|fault| fault.in_lane(lane))?;
                }
            }
            _ => {
                for lane in lanes_of(frame.active) {
                    evaluate::evaluate(program, frame, value, lane, results);
                }
            }
        }
        if inst.op != Op::Return {
            self.frame.set(value, self.frame.active, &self.results);
        }
        Ok(())
    }

    /// Sends each active lane to the successor that it chooses, and goes on with the lanes that come first.
    fn branch(&mut self, value: Value) -> Result<(), Fault> {
        let func = self.frame.layout.func;
        let succs = &func.blocks[self.frame.block].succs;
        let args = func.args(value);
        let mut choices = [0; 64];
        for lane in lanes_of(self.frame.active) {
            let Some((&tested, cases)) = args.split_first() else { break };
            let tested = self.frame.scalar(tested, lane);
            if !tested.is_defined() {
                return Err(Fault::new(Rule::Unwritten, "an undefined value decides a branch").in_lane(lane));
            }
            choices[lane] = match func[value].op {
                Op::Branch => usize::from(tested.bits == 0),
                _ => cases
                    .iter()
                    .position(|&case| func.as_const(case) == Some(tested.bits))
                    .map_or(0, |at| at + 1),
            };
        }
        let mut rest = self.frame.active;
        while let Some(first) = lanes_of(rest).next() {
            let lanes = mask_of(lanes_of(rest).filter(|&lane| choices[lane] == choices[first]));
            self.frame.send(lanes, succs[choices[first]], &mut self.results);
            rest &= !lanes;
        }
        self.frame.resume();
        Ok(())
    }

    fn callee(&self, id: FuncId) -> Result<&'a Layout<'a>, Fault> {
        let name = &self.program.module.functions[id].name;
        if self.callers.len() == MAX_CALL_DEPTH {
            return Err(Fault::new(Rule::StepLimit, format!("calls nest more than {MAX_CALL_DEPTH} deep")));
        }
        let missing =
            || Fault::new(Rule::UnknownInstruction, format!("`@{name}` is declared, but has no body"));
        self.program.layout(id).ok_or_else(missing)
    }

    fn call(&mut self, machine: &mut Machine, value: Value) -> Result<(), Fault> {
        let func = self.frame.layout.func;
        let active = self.frame.active;
        let layout = self.callee(FuncId::from_u32(func[value].imm))?;
        let stack_base = self.push_stack(layout.stack_size, layout.stack_align)?;
        let mut callee = Frame::new(
            layout,
            active,
            stack_base,
            self.frame.mode,
            machine.frame_pool.pop().unwrap_or_default(),
        );
        for (&arg, param) in func.args(value).iter().zip((0..).map(Value::from_u32)) {
            for lane in lanes_of(active) {
                callee.set(param, 1 << lane, self.frame.get(arg, lane));
            }
        }
        self.callers.push(std::mem::replace(&mut self.frame, callee));
        self.copy_by_value_arguments(machine)
    }

    /// The active lanes return. The caller goes on once all have.
    fn leave(&mut self, machine: &mut Machine, value: Value) {
        if let (Some(caller), &[result]) = (self.callers.last_mut(), self.frame.layout.func.args(value)) {
            for lane in lanes_of(self.frame.active) {
                caller.set(caller.current(), 1 << lane, self.frame.get(result, lane));
            }
        }
        for lane in lanes_of(self.frame.active) {
            self.scratch[lane].resize(self.frame.stack_base as usize);
        }
        self.run_other_lanes(machine);
    }

    /// The active lanes end, however deep their calls are.
    fn exit(&mut self, machine: &mut Machine) {
        for caller in &mut self.callers {
            caller.active &= !self.frame.active;
        }
        self.run_other_lanes(machine);
    }

    /// Goes on with the lanes that wait in this function, or else with the nearest caller that has lanes left.
    fn run_other_lanes(&mut self, machine: &mut Machine) {
        while !self.frame.resume() {
            machine.frame_pool.push(std::mem::take(&mut self.frame.cells));
            let Some(mut caller) = self.callers.pop() else {
                self.state = State::Ended;
                return;
            };
            caller.mode = self.frame.mode;
            self.frame = caller;
            if self.frame.active != 0 {
                return;
            }
        }
    }
}

fn resize_stack(stack: &mut Block, size: u64) -> Result<(), Fault> {
    if size > MAX_STACK {
        return Err(Fault::new(Rule::OutOfBounds, format!("the stack grows beyond {MAX_STACK} bytes")));
    }
    stack.resize(size as usize);
    Ok(())
}
