//! Pseudo-instruction expansion: writes an allocated function as hardware instructions.
//!
//! LLVM's counterpart is `ExpandPostRAPseudos`, and ACO's is `lower_to_hw_instr`.
//!
//! Some vector registers, above all the others, belong to the whole wave: their lanes are written whatever
//! EXEC holds, which would spoil the values of waiting lanes in any other. Scans work in two of them, code in
//! whole-wave mode names some, and spilled scalar values live in the rest.

mod operands;
mod prologue;
mod scalar_spills;
mod scan;

use cranelift_entity::EntityRef;
use wavelift_ir::Loc;
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Hazards, Operand, Reg, Target};
use wavelift_mir::program::{Block, Instruction, Note, Place};
use wavelift_mir::{Bank, BlockData, Budget, Function, Inst, MaskOps, Op, Order, Word};

pub use self::prologue::kernel_prologue;
use self::scalar_spills::Slots;
use crate::OutOfRegisters;

/// Needs every bank allocated, and blocks in their final order. Success takes the blocks out of `func`, and
/// leaves its frame complete.
pub fn lower(func: &mut Function, budget: &Budget, target: Target) -> Result<Vec<Block>, OutOfRegisters> {
    let mut slots = 0;
    let mut scan_vgprs = 0;
    let mut named_vgprs = 0;
    for inst in func.blocks.values().flat_map(|data| &data.insts) {
        match inst.op {
            Op::Spill(slot) | Op::Reload(slot) => slots = slots.max(slot.saturating_add(1)),
            Op::RowScan(_) => scan_vgprs = scan::REGISTERS,
            _ if inst.order == Order::Fence => {
                named_vgprs = named_vgprs.max(operands::whole_wave_registers(func, inst))
            }
            _ => {}
        }
    }
    let used = func.registers_used();
    let mut first_whole_wave_vgpr = used[Bank::Vector];
    if slots > 0 {
        // Spilled values must outlive every clobber.
        first_whole_wave_vgpr = first_whole_wave_vgpr.max(func.registers_clobbered()[Bank::Vector]);
    }
    let mut first_named_vgpr = first_whole_wave_vgpr + scan_vgprs;
    if named_vgprs > 0 {
        // Their tuples must stay aligned.
        first_named_vgpr = first_named_vgpr.next_multiple_of(2);
    }
    let first_spill_vgpr = first_named_vgpr + named_vgprs;
    let slots = Slots::new(slots, first_spill_vgpr, budget.most[Bank::Vector], func.frame.bytes, target);
    let whole_wave_vgprs = first_spill_vgpr - first_whole_wave_vgpr + slots.vgprs();
    if first_whole_wave_vgpr + whole_wave_vgprs > budget.most[Bank::Vector] {
        return Err(OutOfRegisters::WholeWave(whole_wave_vgprs));
    }
    let numbers = number_blocks(func);
    let mut lowering = Lowering {
        words: &func.words,
        target,
        first_scan_vgpr: first_whole_wave_vgpr as u16,
        first_named_vgpr: first_named_vgpr as u16,
        slots,
        spare_sgpr: Reg::sgpr(used[Bank::Scalar] as u16).into(),
        output: Vec::new(),
        loc: Loc::NONE,
        spills: 0,
    };
    // Each block's memory is free for the next as soon as it is done.
    let kept =
        std::mem::take(&mut func.blocks).into_iter().filter(|(block, _)| numbers[block.index()].is_kept);
    let blocks = kept.zip(1..).map(|((_, data), next)| lowering.block(&data, &numbers, next)).collect();
    func.frame.bytes = slots.stack_bytes();
    func.frame.sgpr_spills = lowering.spills;
    Ok(blocks)
}

/// Whether a block stands on an edge of a branch, and was given no copies.
fn is_empty_edge(func: &Function, data: &BlockData) -> bool {
    let follows_branch = matches!(data.preds[..], [pred] if func.blocks[pred].succs.len() > 1);
    follows_branch && data.insts.len() == 1 && data.succs.len() == 1
}

/// Where a block stands once the empty edges are gone. One of those has the place of the block that it leads to.
#[derive(Clone, Copy)]
struct BlockNumber {
    place: u32,
    is_kept: bool,
}

fn number_blocks(func: &Function) -> Vec<BlockNumber> {
    let mut numbers = Vec::with_capacity(func.blocks.len());
    let mut place = 0;
    for data in func.blocks.values() {
        let is_kept = !is_empty_edge(func, data);
        numbers.push(BlockNumber { place, is_kept });
        place += u32::from(is_kept);
    }
    for (block, data) in func.blocks.iter() {
        if !numbers[block.index()].is_kept {
            numbers[block.index()].place = numbers[data.succs[0].index()].place;
        }
    }
    numbers
}

struct Lowering<'a> {
    words: &'a [Word],
    target: Target,
    first_scan_vgpr: u16,
    first_named_vgpr: u16,
    slots: Slots,
    spare_sgpr: Operand,
    output: Vec<Instruction>,
    loc: Loc,
    spills: u32,
}

impl Lowering<'_> {
    /// `next` is the number of the block that will follow.
    fn block(&mut self, data: &BlockData, numbers: &[BlockNumber], next: u32) -> Block {
        let number = |side: usize| data.succs.get(side).map(|succ| numbers[succ.index()].place);
        let falls_through = data.succs.len() == 1 && number(0) == Some(next);
        let insts = &data.insts[..data.insts.len() - usize::from(falls_through)];
        // Most of the waits and hints to come then fit without a copy.
        self.output.reserve_exact(insts.len() + insts.len() / 2 + data.succs.len().saturating_sub(1));
        for inst in insts {
            self.inst(inst);
        }
        if !falls_through && let (Some(first), Some(branch)) = (number(0), self.output.last_mut()) {
            branch.note = Note::Target(first);
        }
        if let Some(second) = number(1).filter(|&second| second != next) {
            self.output.push(Instruction::branch(SBranch, second, self.loc, self.target));
        }
        Block { insts: std::mem::take(&mut self.output) }
    }

    fn inst(&mut self, inst: &Inst) {
        self.loc = inst.loc;
        if let Op::Machine(opcode) = inst.op {
            return self.machine(opcode, inst, Inst::SRC_SLOTS);
        }
        let whole = |words: std::ops::Range<usize>| operand(&self.words[words]).unwrap_or_default();
        let defs: [_; Inst::DEF_SLOTS] = std::array::from_fn(|index| whole(inst.def(index)));
        let srcs: [_; Inst::SRC_SLOTS] = std::array::from_fn(|index| whole(inst.src(index)));
        let is_vector = defs[0].is_in(wavelift_isa::File::Vector);
        match inst.op {
            Op::Masked(opcode) => {
                let toggle = MaskOps::new(self.target).xor;
                let exec = self.target.exec().into();
                self.emit(toggle, &[exec], &[exec, srcs[3]]);
                self.machine(opcode, inst, 3);
                self.emit(toggle, &[exec], &[exec, srcs[3]]);
            }
            Op::RowScan(opcode) => self.scan_rows(opcode, defs, srcs[0], srcs[1]),
            Op::Move => {
                self.emit(if is_vector { VMovB32 } else { SMovB32 }, &defs[..1], &srcs[..1]);
            }
            Op::Swap if is_vector => {
                self.emit(VSwapB32, &defs, &[defs[1], defs[0]]);
            }
            Op::Swap => {
                for (to, from) in [(self.spare_sgpr, defs[0]), (defs[0], defs[1]), (defs[1], self.spare_sgpr)]
                {
                    self.emit(SMovB32, &[to], &[from]);
                }
            }
            Op::Spill(slot) => self.spill(slot, srcs[0]),
            Op::Reload(slot) => self.reload(slot, defs[0]),
            Op::VariableAddress(index) => {
                if let Some(pair) = defs[0].reg() {
                    self.address_of(index, pair);
                }
            }
            Op::Input | Op::Opaque(_) | Op::Machine(_) => {}
            Op::Diverge { .. } => unreachable!("linearisation leaves no divergent branch"),
        }
    }

    /// Writes `inst` with so many of its sources. The opcode supplies the operands that it fixes.
    fn machine(&mut self, opcode: Opcode, inst: &Inst, source_count: usize) {
        let pool = self.words;
        let info = opcode.info();
        let bare = wavelift_isa::Inst::bare(opcode);
        let loc = self.loc;
        self.output.push(Instruction {
            inst: wavelift_isa::Inst { mods: inst.mods, ..bare },
            loc,
            note: inst.note,
        });
        let lowered = &mut self.output.last_mut().expect("one was just added").inst;
        lowered.encoding = inst.encoding.unwrap_or(lowered.encoding);
        for (index, (def, ty)) in lowered.defs.iter_mut().zip(info.defs).enumerate() {
            let words = if index < Inst::DEF_SLOTS { &pool[inst.def(index)] } else { &[] };
            *def = operand(words).or_else(|| ty.fixed(self.target).map(Operand::Reg)).unwrap_or_default();
        }
        for (index, (src, ty)) in lowered.srcs.iter_mut().zip(info.srcs).enumerate() {
            let words = if index < source_count { &pool[inst.src(index)] } else { &[] };
            *src = operand(words).or_else(|| ty.fixed(self.target).map(Operand::Reg)).unwrap_or_default();
        }
        if let Some(tied) = info.tied.map(usize::from)
            && (lowered.srcs[tied] == Operand::None || !inst.tied_source().is_empty())
        {
            lowered.srcs[tied] = lowered.defs[0];
        }
        lowered.drop_unwritten_mask(self.target);
        if operands::may_be_incomplete(inst, info) {
            self.complete_operands(inst);
        }
    }

    fn address_of(&mut self, index: u32, pair: Reg) {
        let place = Place::Variable { index, offset: 0 };
        let low = pair.word(0).into();
        let high = pair.word(1).into();
        self.emit(SGetpcB64, &[pair.into()], &[]);
        if self.target.suffers(Hazards::GETPC_ZERO_EXTENDS) {
            self.emit(SSextI32I16, &[high], &[high]);
        }
        for (opcode, word, note) in
            [(SAddU32, low, Note::RelativeLow(place)), (SAddcU32, high, Note::RelativeHigh(place))]
        {
            let sum = self.emit(opcode, &[word], &[word, Operand::Const(0)]);
            sum.inst.mods.force_literal = true;
            sum.note = note;
        }
    }

    fn emit(&mut self, opcode: Opcode, defs: &[Operand], srcs: &[Operand]) -> &mut Instruction {
        self.output
            .push(Instruction::new(wavelift_isa::Inst::new(opcode, defs, srcs, self.target), self.loc));
        self.output.last_mut().expect("one was just added")
    }
}

fn operand(words: &[Word]) -> Option<Operand> {
    Some(match *words {
        [Word::Reg(first), ..] => {
            Operand::Reg(Reg::new(first.bank.file(), first.at.into(), words.len() as u8))
        }
        [Word::Const(bits)] => Operand::Const(bits.into()),
        [Word::Const(low), Word::Const(high)] => Operand::Const(u64::from(high) << 32 | u64::from(low)),
        [Word::Fixed(reg)] => Operand::Reg(reg),
        _ => return None,
    })
}
