//! Separates instructions that the hardware does not separate itself.
//!
//! `docs/hazards.md` lists the hazards under the names that they have here. They come in three sorts, each with
//! a model of its own that follows the worst path through the kernel:
//!
//! - [`wait_states`]: a consumer must come so many instructions after its producer. Nops fill the gap.
//! - [`replay`]: a run of memory instructions must be safe to execute twice. A nop ends the run.
//! - [`dependences`]: on RDNA, time cures nothing, and a particular instruction must come in between.
//!
//! Nothing may be removed or moved afterwards.

mod dependences;
mod matrix;
mod replay;
mod wait_states;

use wavelift_isa::{Hazards, Inst, Opcode, Target};
use wavelift_mir::program::{Instruction, Kernel};

use crate::flow::{self, Guard};

/// The most wait states in one `s_nop`.
const LONGEST_NOP: u32 = 16;

/// Inserts the nops and dependence waits that `kernel` needs.
pub fn hazards(kernel: &mut Kernel, target: Target) {
    let mut models = Models {
        target,
        counts_wait_states: target
            .suffers(Hazards::WAIT_STATES | Hazards::ATOMIC_TO_DENORM_MODE | Hazards::VOPD_AFTER_DPP),
        has_dependences: target.suffers(dependences::HAZARDS),
        state: State::default(),
    };
    flow::run(kernel, &mut models);
}

#[derive(Default)]
struct State {
    window: wait_states::Window,
    run: replay::Run,
    dependences: dependences::InFlight,
}

struct Models {
    target: Target,
    counts_wait_states: bool,
    has_dependences: bool,
    state: State,
}

impl Models {
    /// The next instruction that must come before `inst`, if any.
    fn cure(&self, inst: &Inst) -> Option<Inst> {
        let State { window, run, dependences } = &self.state;
        let cure = if self.has_dependences {
            dependences.cure(inst, self.target)
        } else {
            window.cure(inst, self.target)
        };
        cure.or_else(|| {
            let states = window.missing_states(inst, self.target).max(run.must_end_before(inst).into());
            (states > 0)
                .then(|| Inst::with_imm(Opcode::SNop, states.min(LONGEST_NOP) as u16 - 1, self.target))
        })
    }

    /// Cures every hazard of `inst`. A cure is an instruction like any other, and may need cures of its own.
    fn guard(&mut self, inst: &Inst, out: &mut Vec<Inst>) {
        while let Some(cure) = self.cure(inst) {
            if !matches!(cure.opcode, Opcode::SNop | Opcode::SWaitcntDepctr | Opcode::SWaitcntVscnt) {
                self.guard(&cure, out);
            }
            self.issue(&cure);
            out.push(cure);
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
        }
    }
}

impl Guard for Models {
    type State = State;

    fn enter(&mut self, state: &State) {
        self.state.window.reset();
        self.state.run = replay::Run::default();
        self.state.dependences.reset();
        self.state.join(state);
    }

    fn protect(&mut self, instruction: &Instruction, out: &mut Vec<Inst>) {
        self.guard(&instruction.inst, out);
    }

    fn record(&mut self, instruction: &Instruction) {
        self.issue(&instruction.inst);
    }

    fn join(&self, state: &mut State) -> bool {
        state.join(&self.state)
    }
}

impl State {
    fn join(&mut self, other: &State) -> bool {
        self.window.join(&other.window)
            | self.run.join(&other.run)
            | self.dependences.join(&other.dependences)
    }
}

/// Sets in `bits` those of `more`, and says whether any was new.
fn unite<T: Copy + PartialEq + std::ops::BitOr<Output = T>>(bits: &mut T, more: T) -> bool {
    let before = std::mem::replace(bits, *bits | more);
    before != *bits
}

/// Appends to `list` whatever it lacks of `more`, and says whether there was any.
fn unite_lists<T: Copy + PartialEq>(list: &mut Vec<T>, more: &[T]) -> bool {
    let known = list.len();
    for item in more {
        if !list[..known].contains(item) {
            list.push(*item);
        }
    }
    list.len() > known
}
