//! Selects `llvm.amdgcn.strict.wwm`: a [computation](wavelift_ir::Function::whole_wave_computation) that runs with
//! every lane switched on. LLVM does this in `SIWholeQuadMode` and `SIPreAllocateWWMRegs`.
//!
//! The idle lanes of an ordinary register may hold the values of lanes that wait elsewhere. So the computation is
//! selected a second time, and its vector values move to *whole-wave registers*, which lie above all that the
//! allocator hands out. They are numbered from zero here, and lowering adds their base. The code is:
//!
//! 1. copy each vector input to a whole-wave register;
//! 2. switch on all lanes, compute, and switch back, between two instructions that nothing is scheduled across;
//! 3. copy the result to an ordinary register.

use std::ops::Range;

use wavelift_ir::collections::Lookup;
use wavelift_ir::{Intrinsic, Op, Value};
use wavelift_isa::{Opcode, Reg};
use wavelift_mir::{self as mir, Bank, Inst, Order, RegSet, VReg, Word};

use super::Selector;
use super::value::{Val, srcs};

/// The most whole-wave registers that one computation may hold at once.
const MOST_REGISTERS: usize = 64;

/// A linear-scan allocator for the straight-line code of one computation.
#[derive(Default)]
struct Registers {
    places: Lookup<VReg, usize>,
    /// For each value, the position of the last instruction that reads it.
    last_reads: Lookup<VReg, usize>,
    taken: RegSet,
}

impl Registers {
    /// Takes `width` consecutive registers. A tuple starts at an even one.
    fn take(&mut self, width: usize) -> Option<Range<usize>> {
        let mut runs = (0..MOST_REGISTERS).step_by(width.min(2)).map(|first| first..first + width);
        let run = runs.find(|run| !run.clone().any(|reg| self.taken.contains(reg)))?;
        self.taken.extend(run.clone());
        Some(run)
    }
}

fn whole_wave_operand(run: Range<usize>) -> Word {
    Word::Fixed(Reg::vgprs(run.start as u16, run.len() as u8))
}

impl Selector<'_> {
    pub(super) fn whole_wave(&mut self, end: Value) -> Val {
        self.try_whole_wave(end).unwrap_or_else(|| {
            self.refuse(
                "whole-wave mode across a branch, a call or memory, or with matrices or reductions,".into(),
            );
            Val::NONE
        })
    }

    fn try_whole_wave(&mut self, end: Value) -> Option<Val> {
        let computation = self.func.whole_wave_computation(end)?;
        // Elsewhere, other lanes may have been running.
        let is_set_inactive = |value: Value| self.func[value].op == Op::Intrinsic(Intrinsic::SetInactive);
        if computation.iter().any(|&value| is_set_inactive(value) && !self.is_local(value)) {
            return None;
        }
        let running = self.salu(self.masks.mov, srcs![self.exec()]);
        let (body, result) = self.select_again(&computation, self.func.arg(end, 0), running);
        let body = self.without_dead_code(body, result);

        let mut registers = Registers::default();
        self.copy_inputs(&body, result, &mut registers)?;
        self.set_exec(self.all_lanes());
        for (position, inst) in body.iter().enumerate() {
            self.move_to_whole_wave(inst, position, &mut registers)?;
        }
        self.set_exec(running);

        let place = *registers.places.get(&result.id)?;
        let ordinary = self.fresh(Bank::Vector, 1);
        self.copy_in_order(ordinary.low(), whole_wave_operand(place..place + 1));
        Some(ordinary)
    }

    /// The instructions of `computation`, which are in no block, and the vector register that holds `result`.
    fn select_again(&mut self, computation: &[Value], result: Value, running: Val) -> (Vec<Inst>, mir::Reg) {
        let outer_insts = std::mem::take(&mut self.insts);
        let outer_reusable = std::mem::take(&mut self.reusable);
        let outer_dpp_moves = std::mem::take(&mut self.dpp_moves);
        let outer_vals: Vec<_> = computation.iter().map(|&value| self.val(value)).collect();
        for &value in computation {
            self.vals[value] = match (self.func[value].op, self.func.args(value)) {
                (Op::Intrinsic(Intrinsic::SetInactive), &[active, idle]) => {
                    let active = self.in_vector(self.val(active));
                    self.valu(Opcode::VCndmaskB32, srcs![self.val(idle), active, running])
                }
                _ => self.select_value(value),
            };
        }
        let result = self.copy(Bank::Vector, self.word(result)).reg().expect("a copy is a register");
        for (&value, val) in computation.iter().zip(outer_vals) {
            self.vals[value] = val;
        }
        self.reusable = outer_reusable;
        self.dpp_moves = outer_dpp_moves;
        (std::mem::replace(&mut self.insts, outer_insts), result)
    }

    /// Drops the vector instructions that selection has folded into others. Later they would look needed.
    fn without_dead_code(&self, mut body: Vec<Inst>, result: mir::Reg) -> Vec<Inst> {
        let mut needed = Lookup::default();
        needed.insert(result.id, ());
        body.reverse();
        body.retain(|inst| {
            let is_needed = !inst.banks().has(Bank::Vector)
                || self.code.regs(inst.defs()).any(|def| needed.get(&def.id).is_some());
            if is_needed {
                for src in self.code.regs(inst.srcs()) {
                    needed.insert(src.id, ());
                }
            }
            is_needed
        });
        body.reverse();
        body
    }

    /// Finds the last read of each vector value, and copies in those that `body` does not define.
    fn copy_inputs(&mut self, body: &[Inst], result: mir::Reg, registers: &mut Registers) -> Option<()> {
        for (position, inst) in body.iter().enumerate() {
            let sources: Vec<_> = self.code.regs_in(Bank::Vector, inst.srcs()).collect();
            for source in sources {
                if registers.last_reads.get(&source.id).is_none() {
                    let run = registers.take(1)?;
                    registers.places.insert(source.id, run.start);
                    self.copy_in_order(whole_wave_operand(run), Word::Reg(source));
                }
                registers.last_reads.insert(source.id, position);
            }
            for def in self.code.regs_in(Bank::Vector, inst.defs()) {
                registers.last_reads.insert(def.id, position);
            }
        }
        registers.last_reads.insert(result.id, body.len());
        Some(())
    }

    /// Emits `inst` with whole-wave registers in place of its vector ones.
    fn move_to_whole_wave(&mut self, inst: &Inst, position: usize, registers: &mut Registers) -> Option<()> {
        if !inst.banks().has(Bank::Vector) {
            self.insts.push(*inst);
            return Some(());
        }
        let mir::Op::Machine(opcode) = inst.op else { return None };
        if opcode.info().unit == wavelift_isa::Unit::Matrix || inst.tied_source().len() > 1 {
            return None;
        }
        // The registers that are free again after this instruction.
        let mut released = RegSet::default();
        let mut sources = Vec::new();
        for slot in 0..Inst::SRC_SLOTS {
            sources.push(self.whole_wave_source(inst.src(slot), registers, &mut released)?);
        }
        let tied = self.code.regs(inst.tied_source()).next();
        let mut defs = Vec::new();
        for slot in 0..Inst::DEF_SLOTS {
            let values: Vec<_> = self.code.regs_in(Bank::Vector, inst.def(slot)).collect();
            if values.is_empty() {
                defs.push(self.code.words[inst.def(slot)].to_vec());
                continue;
            }
            let run = match tied {
                Some(tied) => registers.places.get(&tied.id).map(|&place| place..place + 1)?,
                None => registers.take(values.len())?,
            };
            for (value, place) in values.iter().zip(run.clone()) {
                registers.places.insert(value.id, place);
            }
            defs.push(vec![whole_wave_operand(run)]);
        }
        for value in self.code.regs_in(Bank::Vector, inst.words()) {
            let is_replaced = tied.is_some_and(|tied| tied.id == value.id);
            if registers.last_reads.get(&value.id) == Some(&position) && !is_replaced {
                released.insert(*registers.places.get(&value.id)?);
            }
        }
        registers.taken = registers.taken.difference(released);

        let defs: Vec<_> = defs.iter().map(Vec::as_slice).collect();
        let sources: Vec<_> = sources.iter().map(Vec::as_slice).collect();
        let moved = self.emit(opcode, &defs, &sources);
        moved.mods = inst.mods;
        moved.encoding = inst.encoding;
        moved.order = Order::Fence;
        Some(())
    }

    /// The operand that stands for `words`. A tuple is gathered into registers of its own, which join `released`.
    fn whole_wave_source(
        &mut self,
        words: Range<usize>,
        registers: &mut Registers,
        released: &mut RegSet,
    ) -> Option<Vec<Word>> {
        let values = self.code.regs_in(Bank::Vector, words.clone());
        let places =
            values.map(|value| registers.places.get(&value.id).copied()).collect::<Option<Vec<_>>>()?;
        let run = match places[..] {
            [] => return Some(self.code.words[words].to_vec()),
            [place] => place..place + 1,
            _ => {
                let run = registers.take(places.len())?;
                for (to, from) in run.clone().zip(places) {
                    self.copy_in_order(whole_wave_operand(to..to + 1), whole_wave_operand(from..from + 1));
                }
                released.extend(run.clone());
                run
            }
        };
        Some(vec![whole_wave_operand(run)])
    }

    /// The scheduler sees no dependences through whole-wave registers, so all that name one keep their order.
    fn copy_in_order(&mut self, to: Word, from: Word) {
        self.emit(Opcode::VMovB32, &[&[to]], &[&[from]]).order = Order::Fence;
    }

    fn set_exec(&mut self, lanes: Val) {
        self.emit(self.masks.mov, &[&self.exec()], &[&lanes]).order = Order::Barrier;
    }
}
