//! The counters of memory operations in flight, and the `s_waitcnt` family of instructions that wait for them.
//!
//! A counter goes up when an operation is issued and down when it completes. [`Wait`] says the same on every
//! generation, however that packs its counts into instructions.

use bitflags::bitflags;

use crate::inst::Inst;
use crate::opcode::Opcode;
use crate::processor::{Features, Generation};
use crate::register::Reg;
use crate::target::Target;

/// A counter, as gfx12 has them. Earlier generations merge some: see [`Target::counter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    /// Vector memory loads and returning atomics: `vmcnt` or `loadcnt`.
    Load,
    /// Vector memory stores and other atomics: `vscnt` or `storecnt`.
    Store,
    /// LDS instructions: `lgkmcnt` or `dscnt`.
    Lds,
    /// Scalar loads and messages: `kmcnt`.
    Scalar,
}

impl Counter {
    /// All four.
    pub const ALL: [Counter; 4] = [Counter::Load, Counter::Store, Counter::Lds, Counter::Scalar];
}

bitflags! {
    /// A set of kinds of memory operation, whichever counters a processor has for them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Counters: u16 {
        /// Vector memory loads and returning atomics.
        const LOAD = 1 << Counter::Load as u16;
        /// Vector memory stores and other atomics.
        const STORE = 1 << Counter::Store as u16;
        /// LDS instructions.
        const LDS = 1 << Counter::Lds as u16;
        /// Scalar loads.
        const SCALAR = 1 << Counter::Scalar as u16;
    }
}

impl Target {
    /// The counter that this processor uses for what gfx12 counts in `counter`.
    pub fn counter(self, counter: Counter) -> Counter {
        match counter {
            Counter::Store if !self.supports(Features::STORE_COUNTER) => Counter::Load,
            Counter::Scalar if !self.supports(Features::SPLIT_COUNTERS) => Counter::Lds,
            _ => counter,
        }
    }

    /// The all-ones value of the field for `counter`, which does not wait.
    pub fn counter_limit(self, counter: Counter) -> u8 {
        match (self.counter(counter), self.generation()) {
            (Counter::Lds, Generation::Gfx9) => 15,
            (Counter::Lds, Generation::Gfx10 | Generation::Gfx11 | Generation::Gfx12) => 63,
            (Counter::Scalar, _) => 31,
            (Counter::Load | Counter::Store, _) => 63,
        }
    }
}

impl Inst {
    /// Asks that every earlier operation of these kinds be complete. The wait pass turns this into a real wait,
    /// or drops it if nothing can be pending.
    pub fn drain(counters: Counters, target: Target) -> Inst {
        Inst::with_imm(Opcode::Drain, counters.bits(), target)
    }
}

/// The three counts in the field of `s_waitcnt`.
#[derive(Clone, Copy)]
pub(crate) struct Waitcnt {
    pub vm: u16,
    /// Exports, which a compute kernel does not have.
    pub exp: u16,
    pub lgkm: u16,
}

impl Waitcnt {
    pub const NO_EXPORT_WAIT: u16 = 7;

    pub fn pack(self, target: Target) -> u16 {
        let Waitcnt { vm, exp, lgkm } = self;
        match target.generation() {
            Generation::Gfx9 | Generation::Gfx10 => (vm >> 4) << 14 | lgkm << 8 | exp << 4 | vm & 15,
            Generation::Gfx11 | Generation::Gfx12 => vm << 10 | lgkm << 4 | exp,
        }
    }

    fn unpack(imm: u16, target: Target) -> Self {
        let split_vm = (imm >> 14) << 4 | imm & 15;
        match target.generation() {
            Generation::Gfx9 => Waitcnt { vm: split_vm, exp: imm >> 4 & 7, lgkm: imm >> 8 & 15 },
            Generation::Gfx10 => Waitcnt { vm: split_vm, exp: imm >> 4 & 7, lgkm: imm >> 8 & 63 },
            Generation::Gfx11 | Generation::Gfx12 => {
                Waitcnt { vm: imm >> 10, exp: imm & 7, lgkm: imm >> 4 & 63 }
            }
        }
    }
}

/// For each of a processor's counters, how many operations may stay in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait([u8; 4]);

impl Wait {
    /// Waits for nothing.
    pub const NONE: Wait = Wait([u8::MAX; 4]);

    /// The bound on `counter`, if there is one.
    pub fn get(self, counter: Counter) -> Option<u8> {
        Some(self.0[counter as usize]).filter(|&count| count != u8::MAX)
    }

    /// Also waits until `counter`, one that the processor has, is at most `count`.
    pub fn require(&mut self, counter: Counter, count: u8) {
        self.0[counter as usize] = self.0[counter as usize].min(count);
    }

    /// What `inst` waits for, or `None` if it is no wait on these counters.
    pub fn of(inst: &Inst, target: Target) -> Option<Wait> {
        use Counter::*;
        let imm = inst.mods.imm;
        let fields: &[(Counter, u16)] = match inst.opcode {
            Opcode::SWaitcnt => {
                let counts = Waitcnt::unpack(imm, target);
                &[(Load, counts.vm), (Lds, counts.lgkm)]
            }
            Opcode::SWaitcntVscnt | Opcode::SWaitStorecnt => &[(Store, imm)],
            Opcode::SWaitcntVmcnt | Opcode::SWaitLoadcnt => &[(Load, imm)],
            Opcode::SWaitcntLgkmcnt | Opcode::SWaitDscnt => &[(Lds, imm)],
            Opcode::SWaitKmcnt => &[(Scalar, imm)],
            Opcode::SWaitLoadcntDscnt => &[(Load, imm >> 8 & 63), (Lds, imm & 63)],
            Opcode::SWaitStorecntDscnt => &[(Store, imm >> 8 & 63), (Lds, imm & 63)],
            Opcode::SWaitIdle => &Counter::ALL.map(|counter| (target.counter(counter), 0)),
            _ => return None,
        };
        let mut wait = Wait::NONE;
        for &(counter, count) in fields {
            if count < target.counter_limit(counter).into() {
                wait.require(counter, count as u8);
            }
        }
        Some(wait)
    }

    /// Hands `emit` the fewest instructions that wait for this.
    pub fn instructions(self, target: Target, emit: impl FnMut(Inst)) {
        if target.supports(Features::SPLIT_COUNTERS) {
            self.split_instructions(target, emit);
        } else {
            self.waitcnt_instructions(target, emit);
        }
    }

    fn count(self, counter: Counter) -> Option<u16> {
        self.get(counter).map(u16::from)
    }

    /// From gfx12 on each counter has its own instruction, and LDS can share one with loads or with stores.
    fn split_instructions(self, target: Target, mut emit: impl FnMut(Inst)) {
        let mut emit_some = |opcode, imm: Option<u16>| {
            if let Some(imm) = imm {
                emit(Inst::with_imm(opcode, imm, target));
            }
        };
        let load = self.count(Counter::Load);
        let store = self.count(Counter::Store);
        let lds = self.count(Counter::Lds);
        match (load, store, lds) {
            (Some(load), _, Some(lds)) => {
                emit_some(Opcode::SWaitLoadcntDscnt, Some(load << 8 | lds));
                emit_some(Opcode::SWaitStorecnt, store);
            }
            (None, Some(store), Some(lds)) => emit_some(Opcode::SWaitStorecntDscnt, Some(store << 8 | lds)),
            _ => {
                emit_some(Opcode::SWaitLoadcnt, load);
                emit_some(Opcode::SWaitStorecnt, store);
                emit_some(Opcode::SWaitDscnt, lds);
            }
        }
        emit_some(Opcode::SWaitKmcnt, self.count(Counter::Scalar));
    }

    /// Before gfx12 one `s_waitcnt` covers all but the counter of stores.
    fn waitcnt_instructions(self, target: Target, mut emit: impl FnMut(Inst)) {
        let load = self.count(Counter::Load);
        let lds = self.count(Counter::Lds);
        if load.is_some() || lds.is_some() {
            let counts = Waitcnt {
                vm: load.unwrap_or(target.counter_limit(Counter::Load).into()),
                exp: Waitcnt::NO_EXPORT_WAIT,
                lgkm: lds.unwrap_or(target.counter_limit(Counter::Lds).into()),
            };
            emit(Inst::with_imm(Opcode::SWaitcnt, counts.pack(target), target));
        }
        if let Some(store) = self.count(Counter::Store) {
            let mut inst = Inst::with_imm(Opcode::SWaitcntVscnt, store, target);
            inst.srcs[0] = Reg::NULL.into();
            emit(inst);
        }
    }
}

bitflags! {
    /// Counters of register accesses still in the pipeline, as fields of `s_waitcnt_depctr`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Dependences: u16 {
        /// Scalar writes of SGPRs.
        const SA_SDST = 1;
        /// Vector writes of VCC.
        const VA_VCC = 1 << 1;
        /// Reads by vector memory instructions.
        const VM_VSRC = 7 << 2;
        /// Vector writes of SGPRs.
        const VA_SDST = 7 << 9;
        /// Vector writes of VGPRs.
        const VA_VDST = 15 << 12;
    }
}

impl Dependences {
    /// The counters that `inst` waits to see at zero.
    pub fn drained_by(inst: &Inst) -> Dependences {
        if inst.opcode != Opcode::SWaitcntDepctr {
            return Dependences::empty();
        }
        Dependences::all().iter().filter(|field| field.bits() & inst.mods.imm == 0).collect()
    }

    /// The instruction that waits for these counters to reach zero.
    pub fn instruction(self, target: Target) -> Inst {
        Inst::with_imm(Opcode::SWaitcntDepctr, !self.bits(), target)
    }
}
