//! Writes the instructions of a block into R600's clauses: runs of fetches, or of ALU bundles.
//!
//! Each joins the clause before it if that is of its kind and has room, since every new clause costs a control-flow
//! instruction.

use wavelift_isa::r600::{
    self as isa, Alu, AluClause, AluOp, Cf, Channel, Fetch, FlowOp, Gpr, Lock, Rat, Slot, Slots, Source,
    StackAction, Value, limits,
};
use wavelift_mir::VReg;
use wavelift_mir::r600::{BlockData, Effect, Inst, Op, Operand, Src, Starts};

use super::Writer;

/// The constants that one lock reaches. The first lock is always on the first of them, and the second on the next.
const LOCK_CONSTANTS: u32 = 2 * limits::KCACHE_LINE;

/// What decides whether an ALU clause can take more.
#[derive(Clone, Copy, Default)]
pub(super) struct OpenClause {
    pub words: usize,
    /// Whether it ends in a barrier.
    has_barrier: bool,
    /// Whether it sets the predicate or AR, which a barrier must keep away from.
    has_state: bool,
}

impl Writer<'_> {
    pub(super) fn block(&mut self, data: &BlockData) {
        let is_one_run =
            |_: &Inst, next: &Inst| next.alu_op().is_some() && next.issue.starts != Starts::Clause;
        for run in data.insts.chunk_by(is_one_run) {
            let inst = &run[0];
            let must_see_stores =
                matches!(inst.effect, Effect::Reads(_) | Effect::Writes(_) | Effect::Barrier)
                    && matches!(inst.op, Op::Fetch { .. } | Op::Fence);
            if must_see_stores && self.has_stored {
                self.has_stored = false;
                self.code.push(Cf::Flow { op: FlowOp::WaitAck, target: 0, pops: 0 });
            }
            let data = inst.tuple.iter().find_map(|reg| Some(self.gpr(reg.expand()?).index)).unwrap_or(0);
            let address = inst.srcs[0].reg().map_or(Gpr::default(), |reg| self.gpr(reg));
            match inst.op {
                Op::Fetch { buffer, format, offset } => {
                    let mut selects = [None; 4];
                    for (reg, element) in inst.tuple.iter().zip(Channel::ALL) {
                        if let Some(reg) = reg.expand() {
                            selects[self.gpr(reg).channel as usize] = Some(element);
                        }
                    }
                    self.fetch(Fetch {
                        buffer,
                        address: address.index,
                        address_channel: address.channel,
                        offset,
                        format,
                        dst: data,
                        selects,
                    });
                }
                Op::Rat { op, mask } => {
                    let index = address.index;
                    self.code.push(Cf::Rat(Rat { op, data, index, mask, acknowledged: false, ends: false }));
                    self.has_stored = true;
                }
                Op::Fence => {}
                _ => self.bundles(run),
            }
        }
    }

    fn fetch(&mut self, fetch: Fetch) {
        match self.code.last_mut() {
            Some(Cf::Fetch(clause))
                if clause.len() < limits::FETCH_CLAUSE
                    && clause.iter().all(|other| other.dst != fetch.address) =>
            {
                clause.push(fetch)
            }
            _ => self.code.push(Cf::Fetch(vec![fetch])),
        }
    }

    /// Writes bundles that must share a clause. They join the previous one if they can.
    fn bundles(&mut self, run: &[Inst]) {
        let mut insts = Vec::with_capacity(run.len());
        let mut new = OpenClause::default();
        let mut locks = [None; 2];
        for bundle in run.chunk_by(|_, next| next.issue.starts == Starts::Nothing) {
            let start = insts.len();
            for inst in bundle {
                self.lower(inst, &mut locks, &mut insts);
            }
            // A replicated operation fills slots before and after the one that it was given.
            if !self.chip.has_trans {
                insts[start..].sort_unstable_by_key(|inst: &Alu| inst.dst.channel);
            }
            insts.last_mut().expect("a bundle is not empty").last = true;
            new.words += insts.len() - start + isa::literals(&insts[start..]).count().div_ceil(2);
        }
        new.has_barrier = insts.last().is_some_and(|inst| inst.op == AluOp::GroupBarrier);
        new.has_state = insts.iter().any(|inst| inst.op.is_pred_set() || inst.op == AluOp::MovaInt);

        let old = self.clause;
        let fits = old.words + new.words <= limits::ALU_CLAUSE_WORDS && !old.has_barrier;
        match self.code.last_mut() {
            Some(Cf::Alu(clause))
                if clause.stack == StackAction::None && fits && !(old.has_state && new.has_barrier) =>
            {
                clause.insts.extend(insts);
                clause.locks = [0, 1].map(|window| wider(clause.locks[window], locks[window]));
                new.words += old.words;
                new.has_state |= old.has_state;
            }
            _ => self.code.push(Cf::Alu(AluClause { stack: StackAction::None, locks, insts })),
        }
        self.clause = new;
    }

    /// Appends the hardware's form of `inst`: one instruction, or on cayman a copy in each slot that it needs.
    fn lower(&self, inst: &Inst, locks: &mut [Option<Lock>; 2], out: &mut Vec<Alu>) {
        let op = inst.alu_op().expect("a bundle holds ALU instructions");
        let mut sources = inst.srcs.map(|src| self.source(src, locks));
        let channel = inst.issue.channel;
        let mut dst =
            inst.def.expand().and_then(|def| self.func.regs[def].gpr).map(|index| Gpr::new(index, channel));
        match inst.op {
            Op::Pop => sources[0] = Value::Pop.into(),
            Op::ReadFrame(gpr) => sources[0] = Value::Gpr(gpr).into(),
            Op::WriteFrame(gpr) => dst = Some(gpr),
            _ => {}
        }
        let alu = Alu {
            write: dst.is_some(),
            swizzle: inst.issue.swizzle,
            predicate: self.predicate,
            ..Alu::new(op, dst.unwrap_or(Gpr::new(0, channel)), &sources)
        };
        let copies = match op.slots(self.chip) {
            Slots::Three => 3.max(channel as usize + 1),
            Slots::Four => 4,
            _ => {
                out.push(alu);
                return;
            }
        };
        let replica = |&slot: &Channel| Alu {
            dst: Gpr::new(alu.dst.index, slot),
            write: alu.write && slot == channel,
            ..alu
        };
        out.extend(Channel::ALL[..copies].iter().map(replica));
    }

    fn source(&self, Src { operand, abs, neg }: Src, locks: &mut [Option<Lock>; 2]) -> Source {
        let value = match operand {
            Operand::Reg(reg) => Value::Gpr(self.gpr(reg)),
            Operand::Const(bits) => Value::constant(bits),
            Operand::Address(variable, offset) => Value::Address { variable, offset },
            Operand::Forwarded(Slot::Vector(channel)) => Value::Pv(channel),
            Operand::Forwarded(Slot::Trans) => Value::Ps,
            Operand::Param(dword) => {
                let window = (dword / 4 / LOCK_CONSTANTS) as u8;
                let index = dword / 4 % LOCK_CONSTANTS;
                let lock = Lock { bank: 0, line: 2 * window, lines: 1 + (index / limits::KCACHE_LINE) as u8 };
                locks[usize::from(window)] = wider(locks[usize::from(window)], Some(lock));
                Value::Kcache { window, index: index as u8, channel: Channel::ALL[dword as usize % 4] }
            }
        };
        Source { value, abs, neg }
    }

    fn gpr(&self, reg: VReg) -> Gpr {
        let assigned = self.func.regs[reg];
        assigned
            .gpr
            .zip(assigned.channel)
            .map(|(index, channel)| Gpr::new(index, channel))
            .expect("what is read has a GPR")
    }
}

/// Of two locks on the same lines, the one that reaches further.
fn wider(first: Option<Lock>, second: Option<Lock>) -> Option<Lock> {
    first.into_iter().chain(second).max_by_key(|lock| lock.lines)
}
