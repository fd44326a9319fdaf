//! Clause formation for R600: from allocated code to the control-flow program and its clauses. In LLVM this is
//! `R600EmitClauseMarkers` and `R600ControlFlowFinalizer`.
//!
//! It needs structured control flow, bundles and GPRs. It adds what depends on the whole program: jump targets, the size
//! of the hardware's stack of active-lane masks, locks on the constant cache, and waits for stores that a load may need.
//! A short `if` is predicated (if-conversion) and takes no control-flow instruction.

mod clauses;

use wavelift_ir::{Block, Error};
use wavelift_isa::r600::{Alu, Cf, Chip, FlowOp, Kernel, Predicate, Resources, StackAction, limits};
use wavelift_mir::r600::{Frame, Function, Op, Step};

use clauses::OpenClause;

/// The most words of a clause that one instruction can take, if it is replicated and has a literal.
const MOST_WORDS: usize = 5;

/// The program of `func`.
///
/// # Errors
/// If its control flow nests more deeply than the stack allows.
pub fn form_clauses(func: &Function, chip: &Chip) -> Result<Kernel, Error> {
    let mut writer = Writer {
        func,
        chip,
        code: Vec::new(),
        clause: OpenClause::default(),
        predicate: Predicate::Always,
        has_stored: false,
        open: Vec::new(),
        loops: 0,
        pushes: 0,
        stack_entries: 0,
    };
    for place in 0..func.layout.len() {
        writer.step(&func.layout[place..]);
    }
    writer.end();

    let Writer { code, stack_entries, .. } = writer;
    if stack_entries > limits::STACK_ENTRIES {
        let most = limits::STACK_ENTRIES;
        let message =
            format!("this kernel's branches need {stack_entries} stack entries; the limit is {most}");
        return Err(Error::new(func.loc, message));
    }
    let past_frame = Frame::START + func.frame.rows;
    let gprs = func.regs.values().filter_map(|reg| reg.gpr).map(|gpr| gpr + 1).fold(past_frame, u8::max);
    let resources =
        Resources { gprs, stack_entries: stack_entries as u8, lds_dwords: func.lds_bytes.div_ceil(4) };
    Ok(Kernel { name: func.name.clone(), resources, code })
}

/// A construct whose end is still to come.
enum Open {
    /// `skip` is the `JUMP` or `ELSE` that goes to the end. Stores before it may be in flight there.
    If {
        skip: usize,
        had_stored: bool,
    },
    /// An `if` that needs no control flow.
    Predicated,
    Loop {
        start: usize,
        breaks: Vec<usize>,
        has_stores: bool,
    },
}

struct Writer<'a> {
    func: &'a Function,
    chip: &'a Chip,
    code: Vec<Cf>,
    /// What is known about the last of `code`, if that is an ALU clause.
    clause: OpenClause,
    predicate: Predicate,
    /// Whether a store to global memory may be in flight.
    has_stored: bool,
    open: Vec<Open>,
    /// How many loops are open, and how many `if`s that pushed the active lanes.
    loops: u32,
    pushes: u32,
    /// The most that the stack has needed so far.
    stack_entries: u32,
}

impl Writer<'_> {
    /// Writes the first of `steps`.
    fn step(&mut self, steps: &[Step]) {
        match steps[0] {
            Step::Block(block) => self.block(&self.func.blocks[block]),
            Step::If if self.can_predicate(&steps[1..]) => {
                self.latest_test().update_predicate = true;
                self.predicate = Predicate::IfTrue;
                self.open.push(Open::Predicated);
            }
            Step::If => self.start_if(),
            Step::Else => self.start_else(),
            Step::EndIf => self.end_if(),
            Step::Loop => {
                let has_stores = self.has_stores(steps);
                let start = self.flow(FlowOp::LoopStart, 0);
                self.open.push(Open::Loop { start, breaks: Vec::new(), has_stores });
                self.has_stored |= has_stores;
                self.loops += 1;
            }
            Step::Break => {
                let at = self.flow(FlowOp::LoopBreak, 0);
                let has_stored = self.has_stored;
                let innermost = self.open.iter_mut().rfind(|open| matches!(open, Open::Loop { .. }));
                let Some(Open::Loop { breaks, has_stores, .. }) = innermost else {
                    unreachable!("a loop is open")
                };
                breaks.push(at);
                *has_stores |= has_stored;
            }
            Step::EndLoop => self.end_loop(),
        }
        self.stack_entries = self.stack_entries.max(self.chip.stack_entries(self.loops, self.pushes));
    }

    /// Adds an instruction whose target starts as the next one, and gives its place.
    fn flow(&mut self, op: FlowOp, pops: u8) -> usize {
        self.code.push(Cf::Flow { op, target: self.code.len() as u32 + 1, pops });
        self.code.len() - 1
    }

    /// Makes the instruction at `from` jump to `to`, and pop `count` times if it does.
    fn set_target(&mut self, from: usize, to: usize, count: u8) {
        if let Cf::Flow { target, pops, .. } = &mut self.code[from] {
            *target = to as u32;
            *pops = count;
        }
    }

    /// Whether the arms that `steps` start with are short, and fit into the clause of their test.
    fn can_predicate(&self, steps: &[Step]) -> bool {
        let words = |block: Block| {
            let data = &self.func.blocks[block];
            if data.is_predicable { data.insts.len() * MOST_WORDS } else { limits::ALU_CLAUSE_WORDS }
        };
        let needed = match *steps {
            [Step::Block(yes), Step::EndIf, ..] => words(yes),
            [Step::Block(yes), Step::Else, Step::Block(no), Step::EndIf, ..] => words(yes) + words(no),
            _ => return false,
        };
        self.clause.words + needed <= limits::ALU_CLAUSE_WORDS
    }

    /// The comparison in the latest bundle, which decides the `if` that follows.
    fn latest_test(&mut self) -> &mut Alu {
        let Some(Cf::Alu(clause)) = self.code.last_mut() else { unreachable!("an `if` follows its test") };
        clause.insts.iter_mut().rfind(|inst| inst.op.is_pred_set()).expect("an `if` follows its test")
    }

    fn start_if(&mut self) {
        let test = self.latest_test();
        test.update_predicate = true;
        test.update_exec = true;
        let Some(Cf::Alu(mut clause)) = self.code.pop() else { unreachable!("an `if` follows its test") };
        if self.chip.split_push_from_depth.is_some_and(|depth| self.loops >= depth) {
            self.flow(FlowOp::Push, 0);
        } else {
            clause.stack = StackAction::PushBefore;
        }
        self.code.push(Cf::Alu(clause));
        let skip = self.flow(FlowOp::Jump, 0);
        self.open.push(Open::If { skip, had_stored: self.has_stored });
        self.pushes += 1;
    }

    fn start_else(&mut self) {
        let Some(&Open::If { skip: jump, had_stored }) = self.open.last() else {
            self.predicate = Predicate::IfFalse;
            return;
        };
        let skip = self.flow(FlowOp::Else, 0);
        self.set_target(jump, skip, 0);
        self.has_stored |= had_stored;
        self.open.pop();
        self.open.push(Open::If { skip, had_stored: self.has_stored });
    }

    fn end_if(&mut self) {
        let Some(Open::If { skip, had_stored }) = self.open.pop() else {
            self.predicate = Predicate::Always;
            return;
        };
        match self.code.last_mut() {
            Some(Cf::Alu(clause)) if clause.stack == StackAction::None => {
                clause.stack = StackAction::PopAfter
            }
            _ => {
                self.flow(FlowOp::Pop, 1);
            }
        }
        self.set_target(skip, self.code.len(), 1);
        self.has_stored |= had_stored;
        self.pushes -= 1;
    }

    /// Whether the loop that `steps` start with writes global memory.
    fn has_stores(&self, steps: &[Step]) -> bool {
        let mut depth = 0;
        for &step in steps {
            match step {
                Step::Loop => depth += 1,
                Step::EndLoop if depth == 1 => break,
                Step::EndLoop => depth -= 1,
                Step::Block(block)
                    if self.func.blocks[block].insts.iter().any(|inst| matches!(inst.op, Op::Rat { .. })) =>
                {
                    return true;
                }
                _ => {}
            }
        }
        false
    }

    fn end_loop(&mut self) {
        let Some(Open::Loop { start, breaks, has_stores }) = self.open.pop() else {
            unreachable!("a loop is open")
        };
        let end = self.flow(FlowOp::LoopEnd, 0);
        self.set_target(end, start + 1, 0);
        self.set_target(start, end + 1, 0);
        for at in breaks {
            self.set_target(at, end, 0);
        }
        self.has_stored |= has_stores;
        self.loops -= 1;
    }

    /// Ends the program, and asks for an acknowledgement of each store that a wait may follow.
    fn end(&mut self) {
        let is = |cf: &Cf, wanted| matches!(*cf, Cf::Flow { op, .. } if op == wanted);
        if let Some(wait) = self.code.iter().rposition(|cf| is(cf, FlowOp::WaitAck)) {
            let last =
                self.code.iter().rposition(|cf| is(cf, FlowOp::LoopEnd)).map_or(wait, |end| end.max(wait));
            for cf in &mut self.code[..last] {
                if let Cf::Rat(store) = cf {
                    store.acknowledged = true;
                }
            }
        }
        match self.code.last_mut() {
            Some(Cf::Rat(store)) if self.chip.has_end_bit => store.ends = true,
            _ => self.code.push(Cf::End),
        }
    }
}
