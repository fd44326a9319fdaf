//! The simulator's main loop. Workgroups run one after another. The waves of one run round-robin, each for a
//! time slice or until it reaches a barrier.

use wavelift_isa::Hazards;

use super::disassemble::located;
use super::execute::{Buffers, Shared};
use super::object::descriptor::Descriptor;
use super::object::{CodeObject, Kernel};
use super::program::Program;
use super::strict::{SKIPPABLE_RULES, Visibility};
use super::wave::{Status, Wave};
use super::{Counts, Options, WaveFault, trace};
use crate::dispatch::Dispatch;
use crate::launch::Workgroup;
use crate::mask::lanes_of;
use crate::memory::{Block, Global};
use crate::{Error, Fault, Launch, Rule, unwritten};

/// How many instructions a wave runs before the next one does, so that a spin loop cannot starve it.
const TIME_SLICE: usize = 4096;

struct Machine<'a, 'b> {
    object: &'a CodeObject,
    kernel: &'a Kernel,
    descriptor: &'a Descriptor,
    dispatch: &'a Dispatch,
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
    let descriptor =
        Descriptor { skipped: hazards_named(options.skipped_rules)?, ..kernel.descriptor.clone() };
    let mut global = Global::default();
    let image_base = object.image.load(&mut global);
    let dispatch = Dispatch::new(launch, &kernel.metadata.signature(), &mut global)?;
    kernel.check_fit(launch, dispatch.lds_size)?;
    let shared = Shared {
        target: kernel.descriptor.target,
        global,
        image_base,
        lds: Block::unwritten("LDS", dispatch.lds_size as usize),
        visibility: Visibility::default(),
        defined_stores: options.defined_stores,
    };
    let mut machine = Machine {
        object,
        kernel,
        descriptor: &descriptor,
        dispatch: &dispatch,
        options,
        program: Program::new(&object.image, &descriptor),
        shared,
        buffers: Buffers::new(),
        group: Workgroup { id: [0; 3], size: launch.workgroup() },
        counts: Counts::default(),
        steps: 0,
    };
    for group in launch.workgroups() {
        machine.run_workgroup(group)?;
    }
    dispatch.finish(&machine.shared.global, launch);
    Ok(machine.counts)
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

impl Machine<'_, '_> {
    fn run_workgroup(&mut self, group: Workgroup) -> Result<(), Fault> {
        let descriptor = self.descriptor;
        let start = |number| {
            let mut wave = Wave::start(descriptor, self.kernel.entry, group, number);
            wave.set_user_sgprs(descriptor, self.dispatch, &self.shared.global);
            wave
        };
        let mut waves: Vec<Wave> =
            (0..group.items().div_ceil(descriptor.target.wave_size())).map(start).collect();
        self.counts.waves += waves.len() as u64;
        self.group = group;
        self.shared.lds.forget();
        self.shared.visibility = Visibility::default();

        while !waves.iter().all(|wave| matches!(wave.status, Status::Ended(_))) {
            for wave in &mut waves {
                self.run_time_slice(wave)?;
            }
            if waves.iter().all(|wave| wave.status != Status::Running) {
                self.release_barrier(&mut waves)?;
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
        self.shared.visibility.pass_barrier(waves);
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
