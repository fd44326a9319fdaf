//! Checks that an R600 kernel's control flow is structured: pushes and loops nest, jumps respect them, and the
//! hardware's stack is large enough.
//!
//! One walk down the program opens a *region* at each push or loop, and closes it at the pop or loop end. A jump
//! must land in the region that is left after its own pops, so every path sees the same stack at each instruction.

use wavelift_isa::r600::{Cf, FlowOp, StackAction};

use super::{Outcome, Rules};
use crate::Fault;
use crate::r600::Strictness;
use crate::r600::report::violation;

#[derive(Clone, Copy)]
struct Region {
    /// The instruction that opened it.
    start: usize,
    /// For a loop, where its `LOOP_END` must be.
    end: Option<usize>,
    /// The same, of the innermost loop that this is or is in.
    loop_end: Option<usize>,
    /// How many loops are open, with this one.
    loops: u32,
}

struct Walk {
    rules: Rules,
    open: Vec<Region>,
    jumps: Vec<Jump>,
}

struct Jump {
    at: usize,
    target: usize,
    /// The start of the region that it expects at its target.
    region: Option<usize>,
}

fn misplaced(message: impl Into<String>) -> Outcome {
    violation("control-flow", message, "nest pushes and loops properly; docs/simulator.md shows the shapes")
}

impl Rules {
    /// A fault comes with the position of its instruction.
    pub(super) fn control_flow(self, code: &[Cf]) -> Result<(), (usize, Fault)> {
        let mut walk = Walk { rules: self, open: Vec::new(), jumps: Vec::new() };
        let mut regions = Vec::with_capacity(code.len());
        for (at, inst) in code.iter().enumerate() {
            regions.push(walk.open.last().map(|region| region.start));
            walk.step(at, inst).map_err(|fault| (at, fault))?;
        }
        if let Some(region) = walk.open.last() {
            return misplaced("nothing closes what this opens").map_err(|fault| (region.start, fault));
        }
        for jump in walk.jumps {
            if jump.target <= jump.at || regions[jump.target] != jump.region {
                let message = "the jump goes backward, or its pops do not match the stack at its target";
                return misplaced(message).map_err(|fault| (jump.at, fault));
            }
        }
        Ok(())
    }
}

impl Walk {
    fn step(&mut self, at: usize, inst: &Cf) -> Outcome {
        match *inst {
            Cf::Alu(ref clause) => match clause.stack {
                StackAction::None => Ok(()),
                StackAction::PushBefore => self.push_before(at),
                StackAction::PopAfter => self.pop(1),
                StackAction::PopTwiceAfter => self.pop(2),
            },
            Cf::Flow { op, target, pops } => self.flow(at, op, target as usize, pops.into()),
            Cf::Fetch(_) | Cf::Rat(_) | Cf::End => Ok(()),
        }
    }

    fn flow(&mut self, at: usize, op: FlowOp, target: usize, pops: usize) -> Outcome {
        let name = op.mnemonic();
        let innermost = self.open.last().copied();
        match op {
            FlowOp::Jump | FlowOp::Else => {
                self.check_pushes(pops.max(usize::from(op == FlowOp::Else)))?;
                let region = self.open[..self.open.len() - pops].last();
                self.jumps.push(Jump { at, target, region: region.map(|region| region.start) });
                Ok(())
            }
            FlowOp::Pop | FlowOp::Push if target != at + 1 => {
                misplaced(format!("{name} must point to {}", at + 1))
            }
            FlowOp::Pop => self.pop(pops),
            // LLVM gives every PUSH a pop count of 1, which counts only for a condition that can fail.
            FlowOp::Push => self.open(at, None),
            _ if pops > 0 => misplaced(format!("{name} cannot pop")),
            FlowOp::LoopStart => self.open(at, Some(target.saturating_sub(1))),
            FlowOp::LoopEnd => match self.open.pop() {
                Some(region) if region.end == Some(at) && target == region.start + 1 => Ok(()),
                Some(Region { end: Some(_), start, .. }) => misplaced(format!(
                    "this and the LOOP_START_DX10 at {start} must each point just past the other"
                )),
                _ => misplaced("LOOP_END finds no loop on top of the stack"),
            },
            FlowOp::LoopBreak | FlowOp::LoopContinue => match innermost.and_then(|region| region.loop_end) {
                Some(end) if end == target => Ok(()),
                _ => misplaced(format!("{name} must point to the LOOP_END of the innermost loop")),
            },
            FlowOp::Nop | FlowOp::WaitAck => Ok(()),
        }
    }

    fn loops(&self) -> u32 {
        self.open.last().map_or(0, |region| region.loops)
    }

    fn push_before(&mut self, at: usize) -> Outcome {
        let chip = self.rules.chip;
        if chip.split_push_from_depth.is_some_and(|depth| self.loops() >= depth) {
            let message =
                format!("on {}, ALU_PUSH_BEFORE is unreliable inside {} loops", chip.name, self.loops());
            return violation("push-in-nested-loop", message, "use PUSH and then a plain ALU clause");
        }
        self.open(at, None)
    }

    fn open(&mut self, start: usize, end: Option<usize>) -> Outcome {
        let loop_end = end.or(self.open.last().and_then(|region| region.loop_end));
        let loops = self.loops() + u32::from(end.is_some());
        self.open.push(Region { start, end, loop_end, loops });
        let pushes = self.open.len() as u32 - loops;
        let needed = self.rules.chip.stack_entries(loops, pushes);
        let given = self.rules.resources.stack_entries;
        if needed > given.into() && self.rules.strictness > Strictness::Lenient {
            return violation(
                "stack-size",
                format!(
                    "the stack needs {needed} entries (loops: {loops}, pushes: {pushes}), but has {given}"
                ),
                "raise the count in the config section",
            );
        }
        Ok(())
    }

    /// Checks that the innermost `count` regions are pushes, and not loops.
    fn check_pushes(&self, count: usize) -> Outcome {
        let pushes = self.open.iter().rev().take(count).take_while(|region| region.end.is_none()).count();
        if pushes < count {
            return misplaced(format!("this needs {count} pushes on top of the stack, which has {pushes}"));
        }
        Ok(())
    }

    fn pop(&mut self, count: usize) -> Outcome {
        self.check_pushes(count)?;
        self.open.truncate(self.open.len() - count);
        Ok(())
    }
}
