//! Checks `s_waitcnt`: no instruction may touch a register while a load into it may be in flight. The
//! compiler's wait pass, like LLVM's `SIInsertWaitcnts`, exists to satisfy this rule.
//!
//! The simulated memory answers at once, so the check asks whether the wave has executed a wait that *proves*
//! the load complete. It keeps a scoreboard. An operation takes a sequence number, its [`Ticket`], from each
//! counter that it raises. Where operations complete in order, waiting until at most N remain retires all
//! tickets but the last N. While one that may overtake the others is in flight, only a wait for zero proves
//! anything.

use std::rc::Rc;

use wavelift_isa::{Features, Flags, Format, Generation, Hazards, Inst, Opcode, Operand, Reg, Target, Unit};

use super::hazard;
use super::reg_set::RegSet;
use super::usage::Usage;
use crate::amdgcn::WaveFault;
use crate::{Fault, Rule};

/// The counters of gfx12. Earlier generations lack some, and count those operations in another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counter {
    Load,
    Store,
    Lds,
    Scalar,
    Sample,
}

const COUNTERS: [Counter; 5] =
    [Counter::Load, Counter::Store, Counter::Lds, Counter::Scalar, Counter::Sample];

impl Counter {
    /// The counter that does this one's job on `target`.
    pub fn on(self, target: Target) -> Self {
        match (self, target.generation()) {
            (Counter::Store, Generation::Gfx9) => Counter::Load,
            (Counter::Scalar, Generation::Gfx9 | Generation::Gfx10 | Generation::Gfx11) => Counter::Lds,
            (Counter::Sample, Generation::Gfx9 | Generation::Gfx10 | Generation::Gfx11) => Counter::Load,
            _ => self,
        }
    }

    /// The largest value of its field, which waits for nothing.
    fn all_ones(self, target: Target) -> u16 {
        match (self, target.generation()) {
            (Counter::Lds, Generation::Gfx9) => 15,
            (Counter::Scalar, _) => 31,
            _ => 63,
        }
    }

    /// The instruction that waits until at most `count` remain.
    pub fn wait_text(self, count: u64, target: Target) -> String {
        let count = count.min(u64::from(self.all_ones(target)) - 1);
        match self {
            _ if target.supports(Features::SPLIT_COUNTERS) => {
                format!("s_wait_{}cnt {count}", ["load", "store", "ds", "km", "sample"][self as usize])
            }
            Counter::Load | Counter::Sample => format!("s_waitcnt vmcnt({count})"),
            Counter::Store => format!("s_waitcnt_vscnt null, {count}"),
            Counter::Lds | Counter::Scalar => format!("s_waitcnt lgkmcnt({count})"),
        }
    }
}

/// What one instruction does with the counters.
#[derive(Default)]
pub struct Effect {
    raises: Vec<Counter>,
    /// It may complete before earlier operations, or after later ones.
    unordered: bool,
    /// The counters that it waits for, and how many operations may remain.
    pub waits: Vec<(Counter, u16)>,
}

impl Effect {
    pub fn of(inst: &Inst, target: Target) -> Self {
        use Counter::*;
        let info = inst.opcode.info();
        let returns = inst.defs[0] != Operand::None || info.is(Flags::TO_LDS);
        let vector = if returns { Load } else { Store };
        let (raises, unordered): (&[Counter], bool) = match (info.unit, inst.opcode) {
            (_, Opcode::GlobalInv) => (&[Load], false),
            (_, Opcode::GlobalWb | Opcode::GlobalWbinv | Opcode::BufferWbl2) => (&[Store], false),
            (Unit::Smem, _) | (_, Opcode::SSendmsg | Opcode::SSendmsgRtnB32 | Opcode::SSendmsgRtnB64) => {
                (&[Scalar], true)
            }
            (_, Opcode::SGetBarrierState | Opcode::SBarrierSignalIsfirst) => (&[Scalar], true),
            _ if info.is(Flags::SAMPLER) => (&[Sample], false),
            (Unit::Ds, _) => (&[Lds], false),
            (Unit::Flat, _) => (&[vector, Lds], target.generation() == Generation::Gfx9),
            (Unit::Vmem, _) if info.is(Flags::LOAD | Flags::STORE) => (&[vector], false),
            _ => (&[], false),
        };
        let waits = wait_fields(inst, target)
            .into_iter()
            .filter(|&(counter, count)| count < counter.all_ones(target));
        Self {
            raises: raises.iter().map(|counter| counter.on(target)).collect(),
            unordered,
            waits: waits.collect(),
        }
    }
}

/// The counters that `inst` has a field for, and the value of each field.
fn wait_fields(inst: &Inst, target: Target) -> Vec<(Counter, u16)> {
    use Counter::*;
    let bits = |high: u16, low: u16| inst.mods.imm >> low & u16::MAX >> (15 - high + low);
    match (inst.opcode, target.generation()) {
        (Opcode::SWaitcnt, Generation::Gfx9) => {
            vec![(Load, bits(15, 14) << 4 | bits(3, 0)), (Lds, bits(11, 8))]
        }
        (Opcode::SWaitcnt, Generation::Gfx10) => {
            vec![(Load, bits(15, 14) << 4 | bits(3, 0)), (Lds, bits(13, 8))]
        }
        (Opcode::SWaitcnt, _) => vec![(Load, bits(15, 10)), (Lds, bits(9, 4))],
        (Opcode::SWaitcntVscnt | Opcode::SWaitStorecnt, _) => vec![(Store, bits(15, 0))],
        (Opcode::SWaitcntVmcnt | Opcode::SWaitLoadcnt, _) => vec![(Load, bits(15, 0))],
        (Opcode::SWaitSamplecnt, _) => vec![(Sample, bits(15, 0))],
        (Opcode::SWaitcntLgkmcnt | Opcode::SWaitDscnt, _) => vec![(Lds, bits(15, 0))],
        (Opcode::SWaitKmcnt, _) => vec![(Scalar, bits(15, 0))],
        (Opcode::SWaitLoadcntDscnt, _) => vec![(Load, bits(13, 8)), (Lds, bits(5, 0))],
        (Opcode::SWaitStorecntDscnt, _) => vec![(Store, bits(13, 8)), (Lds, bits(5, 0))],
        (Opcode::SWaitIdle, _) => COUNTERS.map(|counter| (counter, 0)).into(),
        _ => Vec::new(),
    }
}

/// An operation's place in the order of one counter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    pub counter: Counter,
    number: u64,
}

/// The state of one counter, as ticket numbers.
#[derive(Clone, Copy, Default)]
struct Queue {
    issued: u64,
    /// The tickets up to this one are known to be complete.
    retired: u64,
    /// The latest operation that may complete out of order.
    last_unordered: u64,
}

/// The scoreboard of one wave.
pub struct Counters {
    target: Target,
    queues: [Queue; COUNTERS.len()],
    /// The loads that are not known to be complete. One that raises two counters is here twice.
    loads: Vec<(Ticket, Rc<Usage>)>,
    /// The registers that those write.
    in_flight: RegSet,
    /// Whether SCC, which that set leaves out, is among them.
    scc_in_flight: bool,
}

impl Counters {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            queues: Default::default(),
            loads: Vec::new(),
            in_flight: RegSet::default(),
            scc_in_flight: false,
        }
    }

    /// The ticket of the latest operation that raised `counter`.
    pub fn latest(&self, counter: Counter) -> Ticket {
        Ticket { counter, number: self.queues[counter as usize].issued }
    }

    pub fn has_retired(&self, ticket: Ticket) -> bool {
        ticket.number <= self.queues[ticket.counter as usize].retired
    }

    /// Whether the operation with `ticket` may still be in flight.
    pub fn may_be_pending(&self, ticket: Ticket) -> bool {
        // No counter holds more operations than this, so older ones are complete.
        const CAPACITY: u64 = 64;
        !self.has_retired(ticket) && self.issued_since(ticket) < CAPACITY
    }

    /// How many operations on its counter came after `ticket`.
    pub fn issued_since(&self, ticket: Ticket) -> u64 {
        self.queues[ticket.counter as usize].issued - ticket.number
    }

    /// Checks the wave's next instruction, and then records what it waits for and raises.
    pub fn observe(&mut self, usage: &Rc<Usage>) -> Result<(), WaveFault> {
        if !self.loads.is_empty()
            && (self.in_flight.intersects(&usage.read_set) || self.in_flight.intersects(&usage.write_set))
        {
            self.check(usage)?;
        }
        if self.scc_in_flight {
            self.check_scc(usage)?;
        }
        if usage.signals_barrier && self.target.suffers(Hazards::DRAIN_BEFORE_BARRIER) {
            self.check_drained()?;
        }
        if !usage.counters.waits.is_empty() {
            self.wait(&usage.counters.waits);
        }
        for &counter in &usage.counters.raises {
            let queue = &mut self.queues[counter as usize];
            queue.issued += 1;
            if usage.counters.unordered {
                queue.last_unordered = queue.issued;
            }
            if !usage.writes.is_empty() {
                // A loop may repeat a load for ever without waiting; only its latest ticket matters.
                self.loads.retain(|(ticket, load)| ticket.counter != counter || !Rc::ptr_eq(load, usage));
                self.loads.push((self.latest(counter), usage.clone()));
                self.in_flight.add(&usage.write_set);
                self.scc_in_flight |= usage.writes.contains(&Reg::SCC);
            }
        }
        Ok(())
    }

    fn wait(&mut self, waits: &[(Counter, u16)]) {
        for &(counter, count) in waits {
            let queue = &mut self.queues[counter as usize];
            if count == 0 || queue.last_unordered <= queue.retired {
                queue.retired = queue.retired.max(queue.issued.saturating_sub(count.into()));
            }
        }
        let queues = &self.queues;
        self.loads.retain(|(ticket, _)| ticket.number > queues[ticket.counter as usize].retired);
        self.in_flight.clear();
        self.scc_in_flight =
            self.scc_in_flight && self.loads.iter().any(|(_, load)| load.writes.contains(&Reg::SCC));
        for (_, load) in &self.loads {
            self.in_flight.add(&load.write_set);
        }
    }

    fn check(&self, usage: &Usage) -> Result<(), WaveFault> {
        let is_plain_vmem =
            |usage: &Usage| usage.is_vmem() && !(usage.counters.unordered && usage.has_format(Format::Flat));
        let is_sampled = |usage: &Usage| usage.inst.opcode.info().is(Flags::SAMPLER);
        for (ticket, load) in self.loads.iter().rev() {
            let arrives_in_order = self.target.supports(Features::ORDERED_LOAD_WRITES)
                && ticket.counter == Counter::Load
                && is_plain_vmem(load)
                && usage.is_vmem()
                && is_sampled(load) == is_sampled(usage);
            // Loads that complete in one order may fill the two halves of a register.
            let fills_other_half = load.loaded_half().zip(usage.loaded_half()).is_some_and(|(a, b)| a != b)
                && load.unit == usage.unit
                && load.unit != Unit::Flat;
            let (verb, touched) = if load.write_set.intersects(&usage.read_set) {
                ("read", &usage.reads)
            } else if load.write_set.intersects(&usage.write_set) && !arrives_in_order && !fills_other_half {
                ("overwritten", &usage.writes)
            } else {
                continue;
            };
            let mut words = touched.iter().flat_map(|&reg| (0..reg.count).map(move |n| reg.word(n)));
            let reg = words.find(|&reg| load.overwrites(reg.into())).unwrap_or(load.writes[0]);
            let message =
                format!("{} is {verb} while a load into it may be pending", reg.display(self.target));
            let fault = Fault::new(Rule::PendingLoad, message).with_cure(self.cure(*ticket));
            return Err(WaveFault::after(load.address, fault));
        }
        Ok(())
    }

    /// `s_barrier_signal_isfirst` sets SCC only when the barrier answers, which `s_barrier_wait` also waits for.
    fn check_scc(&mut self, usage: &Usage) -> Result<(), WaveFault> {
        let sets_scc = |load: &Usage| load.writes.contains(&Reg::SCC);
        if usage.is(&[Opcode::SBarrierWait]) {
            self.loads.retain(|(_, load)| !sets_scc(load));
            self.scc_in_flight = false;
        }
        match self.loads.iter().find(|(_, load)| sets_scc(load)) {
            Some((ticket, signal)) if usage.reads.contains(&Reg::SCC) || sets_scc(usage) => {
                let fault = Fault::new(Rule::PendingLoad, "SCC is used while the barrier may yet set it");
                Err(WaveFault::after(signal.address, fault.with_cure(self.cure(*ticket))))
            }
            _ => Ok(()),
        }
    }

    pub fn cure(&self, ticket: Ticket) -> String {
        let queue = self.queues[ticket.counter as usize];
        if queue.last_unordered > queue.retired {
            let wait = ticket.counter.wait_text(0, self.target);
            format!("put `{wait}` first; with a scalar or flat access in flight, no higher count is safe")
        } else {
            format!("put `{}` first", ticket.counter.wait_text(self.issued_since(ticket), self.target))
        }
    }

    fn check_drained(&self) -> Result<(), Fault> {
        match COUNTERS.into_iter().find(|&counter| !self.has_retired(self.latest(counter))) {
            Some(counter) => Err(hazard(
                "drain-before-barrier",
                "this processor cannot enter a barrier with a memory operation in flight",
                format!("put `{}` first", counter.wait_text(0, self.target)),
            )),
            None => Ok(()),
        }
    }
}
