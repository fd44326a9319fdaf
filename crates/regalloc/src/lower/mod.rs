//! Pseudo-instruction expansion: writes an allocated function as hardware instructions.
//!
//! LLVM's counterpart is `ExpandPostRAPseudos`, and ACO's is `lower_to_hw_instr`.
//!
//! Some vector registers, above all the others, belong to the whole wave: their lanes are written whatever
//! EXEC holds, which would spoil the values of waiting lanes in any other. Scans work in some of them, code in
//! whole-wave mode names some, and spilled scalar values live in the rest.

mod assembly;
mod calls;
mod operands;
mod prologue;
mod scalar_spills;
mod scan;

use cranelift_entity::EntityRef;
use wavelift_ir::{Error, Loc};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Assembler, Hazards, Operand, Reg, Target};
use wavelift_mir::program::{Block, Instruction, Note, Place};
use wavelift_mir::{
    Bank, BlockData, Body, Budget, Convention, Function, Inst, MaskOps, Op, Order, Pressure, Signature, Word,
};

use self::assembly::Cut;
use self::calls::Saves;
pub use self::prologue::kernel_prologue;
use self::scalar_spills::Slots;
use crate::OutOfRegisters;

/// Why a function could not be lowered.
#[derive(Debug)]
pub enum Failure {
    /// Another attempt at allocation may do better.
    OutOfRegisters(OutOfRegisters),
    /// The input is at fault.
    Refused(Error),
}

/// Where the things lie that allocation has left to be placed.
struct Layout {
    first_scan_vgpr: u16,
    first_named_vgpr: u16,
    slots: Slots,
    spare_sgpr: Operand,
    /// Present in a subroutine.
    saves: Option<Saves>,
    frame_bytes: u32,
}

/// Needs every bank allocated, and blocks in their final order. Success takes the blocks out of `func`, and
/// leaves its frame complete.
pub fn lower(func: &mut Function, budget: &Budget, target: Target) -> Result<Vec<Block>, Failure> {
    let Layout { first_scan_vgpr, first_named_vgpr, slots, spare_sgpr, saves, frame_bytes } =
        lay_out(func, budget, target)?;
    let numbers = number_blocks(func);
    let mut lowering = Lowering {
        words: &func.words,
        signatures: func.signatures.values().as_slice(),
        target,
        first_scan_vgpr,
        first_named_vgpr,
        slots,
        spare_sgpr,
        saves: saves.as_ref(),
        frame_bytes,
        assembler: None,
        cuts: Vec::new(),
        blocks: Vec::with_capacity(numbers.len()),
        output: Vec::new(),
        loc: Loc::NONE,
        spills: 0,
    };
    if let Some(saves) = &saves {
        lowering.prologue(saves);
    }
    // Each block's memory is free for the next as soon as it is done.
    for (block, data) in std::mem::take(&mut func.blocks) {
        if numbers[block.index()].is_kept {
            lowering.block(&data, &numbers).map_err(Failure::Refused)?;
        }
    }
    let Lowering { blocks, cuts, spills, .. } = lowering;
    func.frame.bytes = frame_bytes;
    func.frame.sgpr_spills = spills;
    Ok(if cuts.is_empty() { blocks } else { assembly::cut_blocks(blocks, &cuts) })
}

fn lay_out(func: &Function, budget: &Budget, target: Target) -> Result<Layout, Failure> {
    let mut slots = 0;
    let mut scan_vgprs = 0;
    let mut named_vgprs = 0;
    let mut has_swaps = false;
    let mut written_vgprs = 0;
    for inst in func.blocks.values().flat_map(|data| &data.insts) {
        for reg in func.regs_in(Bank::Vector, inst.defs()) {
            written_vgprs = written_vgprs.max(u32::from(reg.at) + 1);
        }
        match inst.op {
            Op::Spill(slot) | Op::Reload(slot) => slots = slots.max(slot.saturating_add(1)),
            Op::Swap if inst.banks().has(Bank::Scalar) => has_swaps = true,
            Op::RowScan(_) => scan_vgprs = scan_vgprs.max(scan::REGISTERS * inst.src(0).len() as u32),
            _ if inst.order == Order::Fence => {
                named_vgprs = named_vgprs.max(operands::whole_wave_registers(func, inst))
            }
            _ => {}
        }
    }
    let places_registers =
        has_swaps || slots > 0 || scan_vgprs + named_vgprs > 0 || !func.signatures.is_empty();
    // Most functions need no further register, and then it is enough to see that their results keep to the budget.
    let mut used = Pressure::default();
    used[Bank::Vector] = written_vgprs;
    if places_registers {
        used = func.registers_used();
    }
    let mut saves = Saves::of(func, used[Bank::Scalar]);
    if let Some(saves) = &mut saves {
        saves.first_slot = slots;
        slots += saves.sgprs.len() as u32;
    }
    let clobbered_vgprs = func.registers_clobbered_within()[Bank::Vector];
    let mut first_whole_wave_vgpr = used[Bank::Vector];
    if slots > 0 || named_vgprs > 0 {
        // Their values must outlive every clobber.
        first_whole_wave_vgpr = first_whole_wave_vgpr.max(clobbered_vgprs);
    }
    let mut first_named_vgpr = first_whole_wave_vgpr + scan_vgprs;
    if named_vgprs > 0 {
        // Their tuples must stay aligned.
        first_named_vgpr = first_named_vgpr.next_multiple_of(2);
    }
    let first_spill_vgpr = first_named_vgpr + named_vgprs;
    let unavailable = clobbered_vgprs + first_spill_vgpr - first_whole_wave_vgpr;
    let share = Slots::share_of(budget.most[Bank::Vector], unavailable);
    let slots = Slots::new(slots, first_spill_vgpr, share, func.frame.bytes, target);
    let end = first_spill_vgpr + slots.vgprs();
    if end > budget.most[Bank::Vector] {
        return Err(Failure::OutOfRegisters(OutOfRegisters::WholeWave(end - first_whole_wave_vgpr)));
    }
    let mut frame_bytes = slots.stack_bytes();
    if let Some(saves) = &mut saves {
        if frame_bytes > func.frame.bytes {
            let message = "a subroutine spills more uniform values than its spare vector registers hold";
            return Err(Failure::Refused(Error::new(Loc::NONE, message)));
        }
        saves.whole_wave_vgprs = first_whole_wave_vgpr as u16..end as u16;
        saves.first_byte = frame_bytes;
        frame_bytes += saves.bytes();
    }
    let spare_sgpr = Reg::sgpr(used[Bank::Scalar] as u16).into();
    Ok(Layout {
        first_scan_vgpr: first_whole_wave_vgpr as u16,
        first_named_vgpr: first_named_vgpr as u16,
        slots,
        spare_sgpr,
        saves,
        frame_bytes,
    })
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
    signatures: &'a [Signature],
    target: Target,
    first_scan_vgpr: u16,
    first_named_vgpr: u16,
    slots: Slots,
    spare_sgpr: Operand,
    saves: Option<&'a Saves>,
    frame_bytes: u32,
    /// Made for the first inline assembly.
    assembler: Option<Assembler>,
    cuts: Vec<Cut>,
    /// The finished blocks, and the instructions of the current one.
    blocks: Vec<Block>,
    output: Vec<Instruction>,
    loc: Loc,
    spills: u32,
}

impl Lowering<'_> {
    fn block(&mut self, data: &BlockData, numbers: &[BlockNumber]) -> Result<(), Error> {
        let next = self.blocks.len() as u32 + 1;
        let number = |side: usize| data.succs.get(side).map(|succ| numbers[succ.index()].place);
        let falls_through = data.succs.len() == 1 && number(0) == Some(next);
        let insts = &data.insts[..data.insts.len() - usize::from(falls_through)];
        // Most of the waits and hints to come then fit without a copy.
        self.output.reserve_exact(insts.len() + insts.len() / 2 + data.succs.len().saturating_sub(1));
        for inst in insts {
            self.loc = inst.loc;
            match inst.op {
                Op::Machine(opcode) => self.machine(opcode, inst, Inst::SRC_SLOTS),
                Op::Opaque(id) => self.opaque(inst, &self.signatures[id.index()])?,
                _ => self.pseudo(inst),
            }
        }
        if !falls_through && let (Some(first), Some(branch)) = (number(0), self.output.last_mut()) {
            branch.note = Note::Target(first);
        }
        if let Some(second) = number(1).filter(|&second| second != next) {
            self.output.push(Instruction::branch(SBranch, second, self.loc, self.target));
        }
        self.blocks.push(Block { insts: std::mem::take(&mut self.output) });
        Ok(())
    }

    fn opaque(&mut self, inst: &Inst, signature: &Signature) -> Result<(), Error> {
        match (&signature.body, self.saves) {
            (Body::Assembly(template), _) => self
                .assembly(inst, signature, template)
                .map_err(|problem| Error::new(inst.loc, format!("in this inline assembly: {problem}")))?,
            (&Body::Call(number), _) => self.call(number, signature),
            (Body::Return, Some(saves)) => self.epilogue(saves, signature),
            (Body::Return | Body::Empty, _) => {}
        }
        Ok(())
    }

    fn pseudo(&mut self, inst: &Inst) {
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
                    self.address_of(Place::Variable { index, offset: 0 }, pair);
                }
            }
            Op::FrameSize => {
                let bytes = self.frame_bytes.next_multiple_of(Convention::STACK_ALIGN);
                let size = Operand::Const(bytes.into());
                match srcs[0] {
                    Operand::None => self.emit(SMovB32, &defs[..1], &[size]),
                    start => self.emit(SAddI32, &defs[..1], &[start, size]),
                };
            }
            Op::Input | Op::Opaque(_) | Op::Machine(_) => {}
            Op::Diverge { .. } | Op::StackMark => unreachable!("linearisation leaves none of these"),
        }
    }

    /// Writes `inst` with so many of its sources. The opcode supplies the operands that it fixes.
    fn machine(&mut self, opcode: Opcode, inst: &Inst, source_count: usize) {
        let pool = self.words;
        let info = opcode.info();
        let bare = Instruction::new(wavelift_isa::Inst::bare(opcode), self.loc);
        let Instruction { inst: lowered, note, .. } = self.output.push_mut(bare);
        *note = inst.note;
        lowered.mods = inst.mods;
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

    fn address_of(&mut self, place: Place, pair: Reg) {
        let low = pair.word(0).into();
        let high = pair.word(1).into();
        self.emit(SGetpcB64, &[pair.into()], &[]);
        if self.target.suffers(Hazards::GETPC_ZERO_EXTENDS) {
            self.emit(SSextI32I16, &[high], &[high]);
        }
        // Subroutines follow the kernels, so the distance from one of those has no upper half.
        let is_ahead = matches!(place, Place::Subroutine(_)) && self.saves.is_none();
        let upper = if is_ahead { Note::None } else { Note::RelativeHigh(place) };
        for (opcode, word, note) in [(SAddU32, low, Note::RelativeLow(place)), (SAddcU32, high, upper)] {
            let sum = self.emit(opcode, &[word], &[word, Operand::Const(0)]);
            sum.inst.mods.force_literal = note != Note::None;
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
