//! Runs a launch: one workgroup after another, whose waves take turns.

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

/// How many control-flow instructions a wave runs before the next has a turn, so that one may spin on another's flag.
const TURN: usize = 256;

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
    launch.workgroups().try_for_each(|group| machine.run_workgroup(group))?;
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
        executor.pending = (executor.rules.strictness == Strictness::Pedantic).then(PendingStores::default);

        while !waves.iter().all(|wave| matches!(wave.status, Status::Ended(_))) {
            waves.iter_mut().try_for_each(|wave| self.take_turn(wave))?;
            if waves.iter().all(|wave| wave.status != Status::Running) {
                self.release_barrier(&mut waves)?;
            }
        }
        Ok(())
    }

    fn take_turn(&mut self, wave: &mut Wave) -> Result<(), Fault> {
        for _ in 0..TURN {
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
        match (waiting, ended) {
            (Some((waiter, barrier)), Some((absent, end))) => {
                let fault = Fault::new(
                    Rule::Barrier,
                    format!("wave {absent} has ended without reaching the barrier of this clause"),
                )
                .with_cure("let every wave of the workgroup pass the same number of barriers");
                let mut fault = self.report(fault, Place::of(barrier), waiter);
                fault.site_mut().earlier = Some(Place::of(end).text(self.kernel, self.executor.rules.chip));
                return Err(fault);
            }
            (Some(_), None) => waves.iter_mut().for_each(|wave| wave.status = Status::Running),
            (None, _) => {}
        }
        Ok(())
    }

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
