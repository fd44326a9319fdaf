//! Hazard mitigation: separates dependent instructions where the hardware has no interlock. This is LLVM's
//! `GCNHazardRecognizer` and ACO's `aco_insert_NOPs.cpp`.
//!
//! `docs/hazards.md` lists the hazards under the names that they have here. They come in three sorts, each with
//! a model of its own that follows the worst path through the kernel:
//!
//! - [`wait_states`]: a consumer must come so many instructions after its producer. Nops fill the gap.
//! - [`replay`]: a run of memory instructions must be safe to execute twice. A nop ends the run.
//! - [`dependences`]: on RDNA nops do not help, and a particular instruction must come in between.
//!
//! Each function is looked at alone. So it resolves all that it can before a call or a return, and assumes the worst of
//! the rest after a call and at its own start.
//!
//! It needs the final registers, encodings and waits. No later pass may remove or move an instruction.

mod dependences;
mod join;
mod matrix;
mod replay;
mod wait_states;

use wavelift_isa::{Hazards, Inst, Opcode, Target};
use wavelift_mir::program::{Instruction, Kernel};

use crate::dataflow::{self, Tracker};

/// The most wait states in one `s_nop`.
const LONGEST_NOP: u32 = 16;

/// Inserts the nops and dependence waits that `kernel` needs.
pub fn hazards(kernel: &mut Kernel, target: Target) {
    let counts_wait_states =
        target.suffers(Hazards::WAIT_STATES | Hazards::ATOMIC_TO_DENORM_MODE | Hazards::VOPD_AFTER_DPP);
    let mut models = Models {
        target,
        counts_wait_states,
        has_rare_triggers: !counts_wait_states
            && !target.xnack.may_be_on()
            && !target.suffers(dependences::HAZARDS - dependences::RARE),
        is_harmless: true,
        has_dependences: target.suffers(dependences::HAZARDS),
        state: State::default(),
    };
    let mut entry = State::default();
    if kernel.interface.subroutine.is_some() {
        entry.dependences.assume_the_worst(target);
    }
    dataflow::run(kernel, entry, &mut models);
}

/// What each model knows to be in flight.
#[derive(Default)]
struct State {
    window: wait_states::Window,
    run: replay::Run,
    dependences: dependences::InFlight,
}

/// The three models, of which a target runs only those that it needs.
struct Models {
    target: Target,
    counts_wait_states: bool,
    has_dependences: bool,
    /// Whether all hazards of the target are [`dependences::RARE`].
    has_rare_triggers: bool,
    state: State,
    /// Whether that state lets any instruction come next. On RDNA that is mostly so.
    is_harmless: bool,
}

impl Models {
    /// The next instruction that must come before `inst`, if any.
    fn workaround(&self, inst: &Inst) -> Option<Inst> {
        let State { window, run, dependences } = &self.state;
        if leaves_function(inst) {
            let states = window.longest_reach().saturating_sub(1);
            return dependences.resolve_any(self.target).or_else(|| self.nop(states));
        }
        let special = if self.has_dependences {
            dependences.workaround(inst, self.target)
        } else {
            window.workaround(inst, self.target)
        };
        if special.is_some() {
            return special;
        }
        self.nop(window.missing_states(inst, self.target).max(run.must_end_before(inst).into()))
    }

    /// An instruction that waits for as many of `states` as one can, unless that is none.
    fn nop(&self, states: u32) -> Option<Inst> {
        let count = states.min(LONGEST_NOP).checked_sub(1)?;
        Some(Inst::with_imm(Opcode::SNop, count as u16, self.target))
    }

    /// Resolves every hazard of `inst`. A workaround is an instruction too, and may have hazards of its own.
    fn resolve(&mut self, inst: &Inst, out: &mut Vec<Inst>) {
        while let Some(workaround) = self.workaround(inst) {
            if !matches!(workaround.opcode, Opcode::SNop | Opcode::SWaitcntDepctr | Opcode::SWaitcntVscnt) {
                self.resolve(&workaround, out);
            }
            self.issue(&workaround);
            out.push(workaround);
        }
    }

    fn issue(&mut self, inst: &Inst) {
        if self.counts_wait_states {
            self.state.window.issue(inst, self.target);
        }
        if self.target.xnack.may_be_on() {
            self.state.run.issue(inst);
        }
        if self.has_dependences {
            self.state.dependences.issue(inst, self.target);
            if leaves_function(inst) {
                self.state.dependences.assume_the_worst(self.target);
            }
        }
        self.is_harmless = self.state.is_harmless();
    }
}

fn leaves_function(inst: &Inst) -> bool {
    matches!(inst.opcode, Opcode::SSwappcB64 | Opcode::SSetpcB64)
}

impl Tracker for Models {
    type State = State;

    fn enter(&mut self, state: &State) {
        self.state.window.reset();
        self.state.run = replay::Run::default();
        self.state.dependences.reset();
        self.state.join(state);
        self.is_harmless = self.state.is_harmless();
    }

    fn protect(&mut self, instruction: &Instruction, out: &mut Vec<Inst>) {
        if !self.is_harmless {
            self.resolve(&instruction.inst, out);
        }
    }

    fn record(&mut self, instruction: &Instruction) {
        let inst = &instruction.inst;
        let changes_nothing =
            self.is_harmless && self.has_rare_triggers && !dependences::is_rare_trigger(inst, self.target);
        if !changes_nothing {
            self.issue(inst);
        }
    }

    fn join(&self, state: &mut State) -> bool {
        state.join(&self.state)
    }
}

impl State {
    fn is_harmless(&self) -> bool {
        self.window.is_empty() && self.run.is_empty() && self.dependences.is_harmless()
    }

    fn join(&mut self, other: &State) -> bool {
        self.window.join(&other.window)
            | self.run.join(&other.run)
            | self.dependences.join(&other.dependences)
    }
}
