//! The R600 simulator's main loop. It checks the kernel, and then runs one workgroup after another. The waves
//! of one run round-robin, each for a time slice or until it reaches a barrier.

use wavelift_isa::r600::{Kernel, limits};

use super::check::Rules;
use super::execute::Executor;
use super::ordering::PendingStores;
use super::report::Place;
use super::setup::Memory;
use super::wave::{Status, Wave};
use super::{Counts, Object, Options, Strictness};
use crate::launch::Workgroup;
use crate::{Error, Fault, Launch, Rule};

/// How many control-flow instructions a wave runs before the next one does, so that a spin loop cannot starve it.
const TIME_SLICE: usize = 256;

struct Machine<'a, 'b> {
    kernel: &'a Kernel,
    executor: Executor<'a, 'b>,
}

pub fn run(object: &Object, launch: &mut Launch, options: &mut Options) -> Result<Counts, Error> {
    let kernel = object.kernel(&launch.kernel)?;
    let executor = Executor {
        rules: Rules { chip: object.chip, strictness: options.strictness, resources: kernel.resources },
        options,
        memory: Memory::new(launch, &kernel, &object.text, object.chip)?,
        pending: None,
        counts: Counts::default(),
        group: [0; 3],
        place: Place::default(),
    };
    let mut machine = Machine { kernel: &kernel, executor };
    machine.executor.rules.check(&kernel).map_err(|(place, fault)| machine.report(fault, place, 0))?;
    for group in launch.workgroups() {
        machine.run_workgroup(group)?;
    }
    machine.executor.memory.pool.finish(launch);
    Ok(machine.executor.counts)
}

impl Machine<'_, '_> {
    fn run_workgroup(&mut self, group: Workgroup) -> Result<(), Fault> {
        let executor = &mut self.executor;
        let count = group.items().div_ceil(limits::LANES as u32);
        let mut waves: Vec<_> =
            (0..count).map(|number| Wave::start(group, number, executor.rules.gprs())).collect();
        executor.counts.waves += u64::from(count);
        executor.group = group.id;
        executor.memory.lds.forget();
        if executor.rules.strictness == Strictness::Pedantic {
            executor.pending = Some(PendingStores::default());
        }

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
            let outcome = self.executor.step(wave, &self.kernel.code[wave.next]);
            outcome.map_err(|fault| self.report(fault, self.executor.place, wave.number))?;
        }
        Ok(())
    }

    /// Lets the waiting waves go on, once none is running.
    fn release_barrier(&self, waves: &mut [Wave]) -> Result<(), Fault> {
        let mut waiting = None;
        let mut ended = None;
        for wave in waves.iter().rev() {
            match wave.status {
                Status::AtBarrier(at) => waiting = Some((wave.number, at)),
                Status::Ended(at) => ended = Some((wave.number, at)),
                Status::Running => {}
            }
        }
        let Some((waiter, barrier)) = waiting else { return Ok(()) };
        if let Some((absent, end)) = ended {
            let message = format!("wave {absent} has ended without reaching the barrier of this clause");
            let cure = "let every wave of the workgroup pass the same number of barriers";
            let mut fault =
                self.report(Fault::new(Rule::Barrier, message).with_cure(cure), Place::of(barrier), waiter);
            fault.site_mut().earlier = Some(Place::of(end).text(self.kernel, self.executor.rules.chip));
            return Err(fault);
        }
        for wave in waves {
            wave.status = Status::Running;
        }
        Ok(())
    }

    /// Fills in the site of a fault.
    #[cold]
    fn report(&self, mut fault: Fault, place: Place, wave: u32) -> Fault {
        let site = fault.site_mut();
        site.kernel.clone_from(&self.kernel.name);
        site.workgroup = self.executor.group;
        site.wave = wave;
        site.instruction = place.text(self.kernel, self.executor.rules.chip);
        fault
    }
}
