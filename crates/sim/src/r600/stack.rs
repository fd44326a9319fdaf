//! R600's reconvergence stack: which lanes are active, and how the control-flow instructions change that.
//!
//! A push saves the active lanes before a branch narrows them, and a pop restores them. A loop also keeps the
//! lanes that have left its body by `break` or `continue`.
//!
//! The program's nesting has been checked, so each instruction finds on the stack what it needs.

use wavelift_isa::r600::FlowOp;

/// The active lanes of a wave, and those that wait.
pub struct Stack {
    pub active: u64,
    /// The lanes that were active at each open push.
    pushes: Vec<u64>,
    loops: Vec<Loop>,
}

struct Loop {
    /// The lanes that were active at its start.
    entered: u64,
    /// The lanes that have left the body by `break` or `continue`. A pop does not make them active.
    exited: u64,
    /// Those of them that come back for the next iteration.
    continued: u64,
    /// How many pushes were open outside it.
    pushes: usize,
}

impl Stack {
    pub fn new(active: u64) -> Self {
        Stack { active, pushes: Vec::new(), loops: Vec::new() }
    }

    pub fn push(&mut self) {
        self.pushes.push(self.active);
    }

    pub fn pop(&mut self, count: u8) {
        for _ in 0..count {
            self.active = self.saved();
            self.pushes.pop();
        }
    }

    /// The lanes that the latest push would give back.
    fn saved(&self) -> u64 {
        self.pushes.last().expect("a checked program") & !self.loops.last().map_or(0, |inner| inner.exited)
    }

    /// Carries out `op`, and says whether it jumps.
    pub fn flow(&mut self, op: FlowOp, pops: u8) -> bool {
        match op {
            FlowOp::Nop | FlowOp::WaitAck => {}
            FlowOp::Push => self.push(),
            FlowOp::Pop => self.pop(pops),
            FlowOp::Jump => return self.skip_if_idle(pops),
            FlowOp::Else => {
                self.active = self.saved() & !self.active;
                return self.skip_if_idle(pops);
            }
            FlowOp::LoopStart if self.active == 0 => return true,
            FlowOp::LoopStart => {
                self.loops.push(Loop {
                    entered: self.active,
                    exited: 0,
                    continued: 0,
                    pushes: self.pushes.len(),
                });
            }
            FlowOp::LoopBreak => return self.leave_body(),
            FlowOp::LoopContinue => {
                self.loops.last_mut().expect("a checked program").continued |= self.active;
                return self.leave_body();
            }
            FlowOp::LoopEnd => return self.repeat(),
        }
        false
    }

    /// With no lane active, the wave pops and jumps. Says whether it does.
    fn skip_if_idle(&mut self, pops: u8) -> bool {
        let is_idle = self.active == 0;
        if is_idle {
            self.pop(pops);
        }
        is_idle
    }

    /// The wave goes straight to the loop's end once no lane is left in the body.
    fn leave_body(&mut self) -> bool {
        let inner = self.loops.last_mut().expect("a checked program");
        inner.exited |= std::mem::take(&mut self.active);
        let is_empty = inner.exited == inner.entered;
        if is_empty {
            self.pushes.truncate(inner.pushes);
        }
        is_empty
    }

    /// Ends an iteration, and says whether any lane goes round again.
    fn repeat(&mut self) -> bool {
        let inner = self.loops.last_mut().expect("a checked program");
        self.active |= std::mem::take(&mut inner.continued);
        inner.exited = inner.entered & !self.active;
        if self.active != 0 {
            return true;
        }
        self.active = inner.entered;
        self.loops.pop();
        false
    }
}
