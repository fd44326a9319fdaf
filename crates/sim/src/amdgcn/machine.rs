//! The simulator's main loop. The waves of a workgroup run round-robin, each for a time slice or until it reaches a
//! barrier or sleeps.
//!
//! Workgroups run one after another, with one exception. One whose waves only sleep is waiting for another, as in
//! `grid.sync()`, so it is set aside while the others run.

use std::collections::VecDeque;

use wavelift_isa::Hazards;

use super::disassemble::located;
use super::execute::{Buffers, GroupState, Shared};
use super::object::descriptor::{Descriptor, UserSgpr};
use super::object::{CodeObject, Kernel};
use super::program::Program;
use super::strict::SKIPPABLE_RULES;
use super::wave::{Status, Wave};
use super::{Counts, Options, WaveFault, trace};
use crate::dispatch::Dispatch;
use crate::launch::Workgroup;
use crate::mask::lanes_of;
use crate::memory::Global;
use crate::{Error, Fault, Launch, Rule, services, unwritten};

/// How many instructions a wave runs before the next one does, so that a spin loop cannot starve it.
const TIME_SLICE: usize = 4096;

/// A workgroup is set aside once its waves have done nothing but sleep for so many rounds.
const IDLE_ROUNDS: u32 = 4;
/// Roughly the most memory that such workgroups may take on the host. Beyond it no new one starts, as on a full GPU.
const MAX_SUSPENDED_BYTES: usize = 1 << 30;

/// A workgroup that has started, and is not the one that runs.
struct Suspended {
    group: Workgroup,
    waves: Vec<Wave>,
    state: GroupState,
}

struct Machine<'a, 'b> {
    object: &'a CodeObject,
    kernel: &'a Kernel,
    descriptor: &'a Descriptor,
    dispatch: Dispatch,
    /// The address of the queue, if the kernel asks for it.
    queue: u64,
    options: &'a mut Options<'b>,
    program: Program<'a>,
    shared: Shared,
    buffers: Buffers,
    group: Workgroup,
    counts: Counts,
    steps: u64,
}

pub fn run(object: &CodeObject, launch: &mut Launch, options: &mut Options) -> Result<Counts, Error> {
    let kernel = object.kernel(&launch.kernel)?;
    let descriptor = descriptor_for_run(kernel, options)?;
    let mut global = Global::default();
    let image_base = object.image.load(&mut global);
    let dispatch = Dispatch::for_generation(
        Some(descriptor.target.generation()),
        launch,
        &kernel.metadata.signature(),
        &mut global,
    )?;
    kernel.check_fit(launch, dispatch.lds_size)?;
    let wants_queue = descriptor.user_sgprs.iter().any(|&(content, _)| content == UserSgpr::Queue);
    let queue = if wants_queue { services::queue(&mut global) } else { 0 };
    let shared = Shared {
        target: descriptor.target,
        global,
        image_base,
        group: GroupState::new(0, 0),
        defined_stores: options.defined_stores,
        clock: 0,
    };
    let mut machine = Machine {
        object,
        kernel,
        descriptor: &descriptor,
        dispatch,
        queue,
        options,
        program: Program::new(&object.image, &descriptor),
        shared,
        buffers: Buffers::new(),
        group: Workgroup { id: [0; 3], size: launch.workgroup() },
        counts: Counts::default(),
        steps: 0,
    };
    let outcome = machine.run_grid(launch);
    launch.printed = machine.dispatch.printed(&machine.shared.global, &object.printf_formats);
    outcome?;
    machine.dispatch.finish(&machine.shared.global, launch);
    Ok(machine.counts)
}

/// The kernel's descriptor, with the rules that this run skips and the stack that it grants.
fn descriptor_for_run(kernel: &Kernel, options: &Options) -> Result<Descriptor, Error> {
    let mut descriptor = kernel.descriptor.clone();
    descriptor.skipped = hazards_named(options.skipped_rules)?;
    if descriptor.dynamic_stack {
        let most = descriptor.target.wave_scratch_bytes / descriptor.target.wave_size();
        descriptor.scratch_size = descriptor.scratch_size.saturating_add(options.stack_bytes).min(most);
    }
    Ok(descriptor)
}

/// The hazards that the skippable rules with these `names` look for.
fn hazards_named(names: &[String]) -> Result<Hazards, Error> {
    let hazard = |name: &String| match SKIPPABLE_RULES.iter().find(|(known, _)| known == name) {
        Some(&(_, hazards)) => Ok(hazards),
        None => {
            let known = SKIPPABLE_RULES.map(|(known, _)| known).join(", ");
            Err(Error::Launch(format!("the rule `{name}` cannot be skipped; these can: {known}")))
        }
    };
    names.iter().map(hazard).collect()
}

fn have_ended(waves: &[Wave]) -> bool {
    waves.iter().all(|wave| matches!(wave.status, Status::Ended(_)))
}

impl Machine<'_, '_> {
    fn run_grid(&mut self, launch: &Launch) -> Result<(), Fault> {
        let most_suspended = MAX_SUSPENDED_BYTES / self.workgroup_bytes();
        let mut unstarted = launch.workgroups();
        let mut suspended = VecDeque::new();
        loop {
            let next = if suspended.len() <= most_suspended { unstarted.next() } else { None };
            let Some(mut current) = next.map(|group| self.start(group)).or_else(|| suspended.pop_front())
            else {
                return Ok(());
            };
            self.group = current.group;
            std::mem::swap(&mut self.shared.group, &mut current.state);
            self.run_workgroup(&mut current.waves)?;
            if !have_ended(&current.waves) {
                std::mem::swap(&mut self.shared.group, &mut current.state);
                suspended.push_back(current);
            }
        }
    }

    /// The host's memory that a full workgroup takes. Each byte has a shadow.
    fn workgroup_bytes(&self) -> usize {
        let Descriptor { target, scratch_size, .. } = *self.descriptor;
        let items = self.group.items().next_multiple_of(target.wave_size()) as usize;
        let most_register_bytes = 4 * 512;
        2 * (items * (scratch_size as usize + most_register_bytes) + self.dispatch.lds_size as usize)
    }

    fn start(&mut self, group: Workgroup) -> Suspended {
        let descriptor = self.descriptor;
        let count = group.items().div_ceil(descriptor.target.wave_size());
        let mut waves = Vec::new();
        for number in 0..count {
            let mut wave = Wave::start(descriptor, self.kernel.entry, group, number);
            wave.set_user_sgprs(descriptor, &self.dispatch, self.queue);
            // Whether arguments are preloaded depends on the firmware, so waves take turns at the two entries.
            if descriptor.preload_count > 0 && self.counts.waves.is_multiple_of(2) {
                wave.preload_arguments(descriptor, &self.dispatch, &self.shared.global);
            }
            self.counts.waves += 1;
            waves.push(wave);
        }
        Suspended { group, waves, state: GroupState::new(self.dispatch.lds_size, count) }
    }

    /// Runs `waves` until they have ended, or seem to wait for another workgroup.
    fn run_workgroup(&mut self, waves: &mut [Wave]) -> Result<(), Fault> {
        let mut idle_rounds = 0;
        while idle_rounds < IDLE_ROUNDS && !have_ended(waves) {
            let mut is_idle = true;
            for wave in waves.iter_mut().filter(|wave| wave.status == Status::Running) {
                self.run_time_slice(wave)?;
                let served = self.dispatch.serve(&mut self.shared.global);
                let was_served = served.map_err(|fault| self.report(fault.into(), wave, wave.pc))?;
                is_idle &= wave.status == Status::Sleeping && !was_served;
                if wave.status == Status::Sleeping {
                    wave.status = Status::Running;
                }
            }
            idle_rounds = if is_idle { idle_rounds + 1 } else { 0 };
            if waves.iter().all(|wave| wave.status != Status::Running) {
                self.release_barrier(waves)?;
            }
        }
        Ok(())
    }

    fn run_time_slice(&mut self, wave: &mut Wave) -> Result<(), Fault> {
        for _ in 0..TIME_SLICE {
            if wave.status != Status::Running {
                break;
            }
            let address = wave.pc;
            self.step(wave).map_err(|fault| self.report(fault, wave, address))?;
        }
        Ok(())
    }

    /// Checks and executes one instruction of `wave`.
    fn step(&mut self, wave: &mut Wave) -> Result<(), WaveFault> {
        if self.steps >= self.options.step_limit {
            let fault = Fault::new(
                Rule::StepLimit,
                format!("the launch has not ended after {} instructions", self.steps),
            );
            return Err(fault.with_cure("look for an endless loop, or raise --step-limit").into());
        }
        self.steps += 1;
        self.shared.clock += 1;
        let address = wave.pc;
        let target = self.shared.target;
        let step = self.program.step(wave)?;
        let inst = &step.decoded.inst;
        wave.monitor.observe(&step.usage)?;
        wave.pc += step.decoded.size as u64;
        step.action.run(inst, address, wave, &mut self.shared, &mut self.buffers)?;
        if let Some(lane) = lanes_of(wave.registers.unwritten_exec()).next() {
            return Err(unwritten::fault("EXEC").in_lane(lane).into());
        }
        self.counts.count(step.usage.unit);
        if let Some(sink) = &mut self.options.trace {
            let [x, y, z] = self.group.id;
            let text = format!(
                "({x},{y},{z}) wave {}  {}",
                wave.number,
                located(&self.object.image, address, target)
            );
            sink(&trace::line(text, step, &wave.registers, target));
        }
        Ok(())
    }

    /// Lets the waiting waves go on, once none is running.
    fn release_barrier(&mut self, waves: &mut [Wave]) -> Result<(), Fault> {
        let waiting =
            |wave: &Wave| if let Status::AtBarrier(address) = wave.status { Some(address) } else { None };
        let Some((waiter, address)) = waves.iter().find_map(|wave| Some((wave, waiting(wave)?))) else {
            return Ok(());
        };
        if let Some(absent) = waves.iter().find(|wave| !wave.signaled) {
            let (what, earlier) = match absent.status {
                Status::Ended(end) => ("has ended without reaching", Some(end)),
                _ => ("waits without having signaled", None),
            };
            let fault = Fault::new(Rule::Barrier, format!("wave {} {what} this barrier", absent.number))
                .with_cure("let every wave of the workgroup pass the same number of barriers");
            return Err(self.report(WaveFault { fault, earlier }, waiter, address));
        }
        self.shared.group.visibility.pass_barrier(waves);
        self.shared.group.signals = 0;
        for wave in waves {
            wave.signaled = false;
            if waiting(wave).is_some() {
                wave.status = Status::Running;
            }
        }
        Ok(())
    }

    /// Fills in the site of a fault.
    #[cold]
    fn report(&self, WaveFault { mut fault, earlier }: WaveFault, wave: &Wave, address: u64) -> Fault {
        let text = |address| located(&self.object.image, address, self.shared.target);
        let site = fault.site_mut();
        site.kernel.clone_from(&self.kernel.metadata.name);
        site.workgroup = self.group.id;
        site.wave = wave.number;
        site.instruction = text(address);
        site.source = self.object.source_line(address);
        site.earlier = earlier.map(text);
        fault
    }
}
