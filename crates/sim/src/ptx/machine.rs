//! The PTX interpreter's main loop: places a launch in memory, and runs the threads of each workgroup
//! round-robin.
//!
//! PTX calls a workgroup a *thread block* or CTA, a wave a *warp*, LDS *shared* memory, and scratch *local*
//! memory.

use super::async_copy::InFlight;
use super::driver::Heap;
use super::program::{Function, Operand, Operation, Program, Space, Symbol};
use super::thread::{State, Thread};
use super::{Options, call, sync};
use crate::dispatch::{Dispatch, Param, ParamKind, Signature};
use crate::launch::Workgroup;
use crate::memory::{Access, Block, Global, zero_padded};
use crate::printf::Printed;
use crate::{Error, Fault, Launch, Rule};

/// Where shared memory that the launch sizes starts, as [`Dispatch`] places it.
const DYNAMIC_ALIGN: u64 = 128;

/// What the threads of a workgroup share.
pub(super) struct Machine<'a, 'o> {
    pub program: &'a Program,
    pub options: &'a mut Options<'o>,
    pub global: Global,
    pub shared: Block,
    pub in_flight: InFlight<'a>,
    /// The address of each variable.
    pub addresses: Vec<u64>,
    /// The address of the kernel's parameters.
    pub params: u64,
    pub dynamic_shared_size: u32,
    pub workgroup_count: [u32; 3],
    /// The workgroup that is running.
    pub workgroup: Workgroup,
    pub steps: u64,
    pub heap: Heap,
    pub printed: Printed,
}

pub(super) fn run(program: &Program, launch: &mut Launch, options: &mut Options) -> Result<u64, Error> {
    let kernel = find_kernel(program, launch)?;
    let mut global = Global::default();
    let (addresses, static_size) = place_variables(program, kernel, &mut global)?;
    let params = kernel.params.iter().map(|slot| Param {
        offset: slot.offset,
        size: slot.size,
        kind: ParamKind::Explicit,
    });
    let signature = Signature {
        params: params.collect(),
        kernarg_size: kernel.params.last().map_or(0, |last| last.offset + last.size),
        lds_size: static_size.try_into().unwrap_or(u32::MAX),
        scratch_size: 0,
    };
    let dispatch = Dispatch::new(launch, &signature, &mut global)?;
    let mut machine = Machine {
        program,
        options,
        global,
        shared: Block::unwritten("the block's shared memory", dispatch.lds_size as usize),
        in_flight: InFlight::default(),
        addresses,
        params: dispatch.kernarg,
        dynamic_shared_size: dispatch
            .lds_size
            .saturating_sub(static_size.next_multiple_of(DYNAMIC_ALIGN) as u32),
        workgroup_count: launch.workgroup_count(),
        workgroup: Workgroup { id: [0; 3], size: launch.workgroup() },
        steps: 0,
        heap: Heap::default(),
        printed: Printed::default(),
    };
    let outcome = launch.workgroups().try_for_each(|workgroup| {
        machine.workgroup = workgroup;
        run_workgroup(&mut machine, kernel).map_err(|mut fault| {
            fault.site_mut().kernel = kernel.name.clone();
            fault.site_mut().workgroup = workgroup.id;
            fault
        })
    });
    launch.printed = machine.printed;
    outcome?;
    dispatch.finish(&machine.global, launch);
    Ok(machine.steps)
}

fn find_kernel<'a>(program: &'a Program, launch: &Launch) -> Result<&'a Function, Error> {
    let name = &launch.kernel;
    let shape = launch.workgroup();
    let Some(kernel) = program.functions.iter().find(|function| function.is_kernel && function.name == *name)
    else {
        let known: Vec<_> = program.kernel_names().collect();
        return Err(Error::Launch(format!(
            "no kernel is named {name}; the kernels are: {}",
            known.join(", ")
        )));
    };
    let threads = |shape: [u32; 3]| shape.into_iter().fold(1, u32::saturating_mul);
    let message = if let Some(required) = kernel.required_threads
        && required != shape
    {
        format!("kernel {name} needs workgroups of {required:?}, not {shape:?}")
    } else if let Some(most) = kernel.max_threads.map(threads)
        && threads(shape) > most
    {
        format!("kernel {name} allows {most} work-items in a workgroup, not {shape:?}")
    } else if launch.grid().into_iter().zip(shape).any(|(all, each)| all % each != 0) {
        format!("PTX has no partial workgroups, so the grid must be a multiple of {shape:?}")
    } else {
        return Ok(kernel);
    };
    Err(Error::Launch(message))
}

/// Whether `kernel`, or a function that it may call, names each variable.
fn named_variables(program: &Program, kernel: &Function) -> Vec<bool> {
    let mut is_named = vec![false; program.variables.len()];
    let mut is_called = vec![false; program.functions.len()];
    let mut work = vec![kernel];
    while let Some(function) = work.pop() {
        for &index in &function.variables {
            is_named[index] = true;
        }
        for instruction in &function.instructions {
            let callees = match (&instruction.operation, &instruction.sources[..]) {
                (Operation::Call { .. }, &[Operand::Constant(address)]) => {
                    call::function_at(address).map_or(0..0, |callee| callee..callee + 1)
                }
                (Operation::Call { .. }, _) => 0..program.functions.len(),
                _ => continue,
            };
            for callee in callees {
                if !is_called[callee] && !program.functions[callee].is_kernel {
                    is_called[callee] = true;
                    work.push(&program.functions[callee]);
                }
            }
        }
    }
    is_named
}

/// The address of each variable, and the bytes of shared memory that the kernel's take.
fn place_variables(
    program: &Program,
    kernel: &Function,
    global: &mut Global,
) -> Result<(Vec<u64>, u64), Error> {
    let mut addresses = Vec::new();
    let mut shared_size = 0u64;
    for (variable, is_named) in program.variables.iter().zip(named_variables(program, kernel)) {
        if variable.space == Space::Shared {
            let start = shared_size.next_multiple_of(variable.align);
            addresses.push(start);
            if is_named {
                shared_size = start + variable.size;
            }
            continue;
        }
        let mut bytes = zero_padded(&variable.bytes, variable.size as usize);
        for held in &variable.addresses {
            let target = match held.target {
                Symbol::Variable(index) => addresses[index],
                Symbol::Function(index) => call::address_of(index),
            };
            let address = target.wrapping_add(held.addend).to_le_bytes();
            bytes[held.offset as usize..][..held.part.len()].copy_from_slice(&address[held.part.clone()]);
        }
        let access = if variable.space == Space::Constant { Access::ReadOnly } else { Access::ReadWrite };
        addresses.push(global.map_aligned(
            Block::holding(variable.name.clone(), bytes),
            access,
            variable.align,
        ));
    }
    for (variable, address) in program.variables.iter().zip(&mut addresses) {
        if variable.space == Space::Shared && variable.size == 0 {
            *address = shared_size.next_multiple_of(DYNAMIC_ALIGN);
        }
    }
    Ok((addresses, shared_size))
}

fn run_workgroup<'a>(machine: &mut Machine<'a, '_>, kernel: &'a Function) -> Result<(), Fault> {
    machine.shared.forget();
    machine.in_flight = InFlight::default();
    let mut threads: Vec<_> =
        (0..machine.workgroup.items()).map(|index| Thread::new(kernel, index)).collect();
    let mut barriers = sync::Barriers::default();
    loop {
        for thread in threads.iter_mut().filter(|thread| thread.state == State::Running) {
            thread.run_time_slice(machine).map_err(|fault| thread.locate(fault))?;
        }
        sync::release(&mut threads, &mut barriers, machine)?;
        if threads.iter().any(|thread| thread.state == State::Running) {
            continue;
        }
        let Some(stuck) = threads.iter().find(|thread| thread.state != State::Ended) else { return Ok(()) };
        let fault = Fault::new(Rule::Barrier, "this thread waits for others that will never come");
        return Err(
            stuck.locate(fault.with_cure("check the mask or count, and that all those threads get here"))
        );
    }
}
