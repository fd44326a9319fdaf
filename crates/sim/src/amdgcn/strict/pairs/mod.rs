//! Checks pipeline hazards between two instructions. The compiler's hazard pass, like LLVM's
//! `GCNHazardRecognizer`, exists to satisfy these rules.
//!
//! A [`Rule`] names a kind of producer, a kind of consumer, and what must come between them. An executed
//! producer stays *open* until enough has come. A consumer that depends on an open producer is a fault. The
//! rules are tables, in `gfx9`, `matrix` and `rdna`.

mod gfx9;
mod matrix;
mod rdna;

use std::rc::Rc;

use wavelift_isa::{File, Hazards, Target, Unit};

use super::hazard;
use super::usage::Usage;
use crate::amdgcn::WaveFault;
use crate::amdgcn::object::descriptor::Descriptor;
use crate::mask::set_bits;

type Test = fn(&Usage) -> bool;

/// A row of the tables of hazards.
struct Rule {
    name: &'static str,
    /// What goes wrong, for the report.
    problem: &'static str,
    /// The processors that have any of these have the hazard.
    on: Hazards,
    producer: Test,
    consumer: Test,
    /// Whether this consumer depends on this producer, usually by touching the same register.
    depends: fn(&Usage, &Usage) -> bool,
    gap: Gap,
}

/// What must come between a producer and its consumer.
enum Gap {
    /// So many wait states. An instruction is one, and `s_nop N` is N + 1.
    States(u32),
    /// A number of wait states that depends on the producer and the processor.
    StatesBy(fn(&Usage, Target) -> u32),
    /// An event, such as a certain instruction. `closed` says whether the latest instruction is that event.
    Until { cure: &'static str, closed: fn(&Usage, &Between) -> bool },
}

/// What has run since a producer, the latest instruction included.
#[derive(Clone, Copy, Default)]
struct Between {
    wait_states: u32,
    valu: u32,
    transcendental: u32,
    branches: u32,
}

/// The rules that this run checks. A rule's position among them is its bit in the masks below.
fn rules(descriptor: &Descriptor) -> impl Iterator<Item = &'static Rule> {
    gfx9::RULES.iter().chain(matrix::RULES).chain(rdna::RULES).filter(|rule| descriptor.checks(rule.on))
}

/// The rules of the target in which an instruction takes part, as a bit for each.
#[derive(Clone, Copy, Default)]
pub struct Roles {
    produces: u64,
    consumes: u64,
    /// The rules among `produces` that wait for an event, which no number of wait states satisfies.
    until_event: u64,
    /// After so many wait states all the other rules are satisfied.
    longest: u32,
}

impl Roles {
    pub fn of(usage: &Usage, descriptor: &Descriptor) -> Self {
        let target = descriptor.target;
        let mut roles = Roles::default();
        for (number, rule) in rules(descriptor).enumerate() {
            let bit = 1 << number;
            if (rule.consumer)(usage) {
                roles.consumes |= bit;
            }
            if !(rule.producer)(usage) {
                continue;
            }
            match rule.states(usage, target) {
                Some(0) => {}
                Some(states) => {
                    roles.produces |= bit;
                    roles.longest = roles.longest.max(states);
                }
                None => {
                    roles.produces |= bit;
                    roles.until_event |= bit;
                }
            }
        }
        roles
    }
}

impl Rule {
    /// The wait states that must follow `producer`; `None` if the rule waits for an event.
    fn states(&self, producer: &Usage, target: Target) -> Option<u32> {
        match self.gap {
            Gap::States(states) => Some(states),
            Gap::StatesBy(states) => Some(states(producer, target)),
            Gap::Until { .. } => None,
        }
    }
}

/// An executed instruction that a later one may still be too close to.
struct OpenProducer {
    producer: Rc<Usage>,
    /// The rules by which it may still be a hazard.
    rules: u64,
    between: Between,
}

/// The producers of one wave that are still open, oldest first.
pub struct OpenHazards {
    target: Target,
    rules: Vec<&'static Rule>,
    open: Vec<OpenProducer>,
    forwarding: Option<rdna::PartialForwarding>,
    split_vcc: Option<gfx9::SplitVcc>,
}

impl OpenHazards {
    pub fn new(descriptor: &Descriptor) -> Self {
        let target = descriptor.target;
        let mut hazards = Self {
            target,
            rules: rules(descriptor).collect(),
            open: Vec::new(),
            forwarding: None,
            split_vcc: None,
        };
        if target.suffers(Hazards::PARTIAL_FORWARDING) {
            hazards.forwarding = Some(rdna::PartialForwarding::default());
        }
        if target.suffers(Hazards::WAIT_STATES) {
            hazards.split_vcc = Some(gfx9::SplitVcc::default());
        }
        hazards
    }

    pub fn observe(&mut self, usage: &Rc<Usage>) -> Result<(), WaveFault> {
        for open in self.open.iter().rev() {
            for number in set_bits(open.rules & usage.hazards.consumes) {
                self.check(self.rules[number], open, usage)?;
            }
        }
        self.open.retain_mut(|open| {
            open.advance(usage, &self.rules);
            // A producer that runs again takes the place of its earlier self.
            open.rules != 0 && !Rc::ptr_eq(&open.producer, usage)
        });
        if usage.hazards.produces != 0 {
            self.open.push(OpenProducer {
                producer: usage.clone(),
                rules: usage.hazards.produces,
                between: Between::default(),
            });
        }
        if let Some(split_vcc) = &mut self.split_vcc {
            split_vcc.observe(usage)?;
        }
        if let Some(forwarding) = &mut self.forwarding {
            forwarding.observe(usage)?;
        }
        Ok(())
    }

    fn check(&self, rule: &Rule, open: &OpenProducer, consumer: &Usage) -> Result<(), WaveFault> {
        if !(rule.depends)(&open.producer, consumer) {
            return Ok(());
        }
        if rule.name == rdna::LDS_BRANCH_VMEM && open.between.branches == 0 {
            return Ok(());
        }
        let had = open.between.wait_states;
        let cure = match (&rule.gap, rule.states(&open.producer, self.target)) {
            (Gap::Until { cure, .. }, _) => format!("put {cure} between them"),
            (_, Some(needed)) if had < needed => {
                let nops = if needed - had > 16 {
                    format!("`s_nop 15` and `s_nop {}`", needed - had - 17)
                } else {
                    format!("`s_nop {}`", needed - had - 1)
                };
                format!("add {nops}; wait states between them: {had}, needed: {needed}")
            }
            _ => return Ok(()),
        };
        Err(WaveFault::after(open.producer.address, hazard(rule.name, rule.problem, cure)))
    }
}

impl OpenProducer {
    /// Counts `usage` as having come after the producer, and drops the rules that this satisfies.
    fn advance(&mut self, usage: &Usage, rules: &[&Rule]) {
        let between = &mut self.between;
        let roles = &self.producer.hazards;
        between.wait_states = between.wait_states.saturating_add(usage.wait_states);
        if between.wait_states >= roles.longest {
            self.rules &= roles.until_event;
        }
        if roles.until_event != 0 {
            between.valu = between.valu.saturating_add(usage.is_valu().into());
            between.transcendental =
                between.transcendental.saturating_add((usage.unit == Unit::Trans).into());
            between.branches = between.branches.saturating_add((usage.unit == Unit::Branch).into());
        }
        for number in set_bits(self.rules & roles.until_event) {
            if let Gap::Until { closed, .. } = rules[number].gap
                && closed(usage, between)
            {
                self.rules &= !(1 << number);
            }
        }
    }
}

/// The consumer reads a register that the producer writes.
fn reads_result(producer: &Usage, consumer: &Usage) -> bool {
    producer.write_set.intersects(&consumer.read_set)
}

/// The consumer reads a scalar register that the producer writes.
fn reads_scalar_result(producer: &Usage, consumer: &Usage) -> bool {
    producer.write_set.scalars() & consumer.read_set.scalars() != 0
}

/// The consumer reads the producer's first result, which is in vector registers.
fn reads_vector_result(producer: &Usage, consumer: &Usage) -> bool {
    reads_result(producer, consumer)
        && consumer.reads.iter().any(|&reg| reg.file != File::Scalar && producer.overwrites(reg.into()))
}

/// Both write one register.
fn overwrites_result(producer: &Usage, consumer: &Usage) -> bool {
    producer.write_set.intersects(&consumer.write_set)
}

/// The consumer's A or B is the producer's result. So may be the indices or scales that go with them.
fn multiplies_result(producer: &Usage, consumer: &Usage) -> bool {
    let [a, b, _accumulator, first_extra, second_extra] = consumer.inst.srcs;
    [a, b, first_extra, second_extra].into_iter().any(|factor| producer.overwrites(factor))
}

fn always(_: &Usage, _: &Usage) -> bool {
    true
}
