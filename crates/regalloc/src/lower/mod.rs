//! Writes an allocated function as hardware instructions.
//!
//! Some vector registers, above all the others, belong to the whole wave: their lanes are written whatever
//! EXEC holds, which would spoil the values of waiting lanes in any other. Scans work in two of them, and
//! each spilled scalar value lives in one lane of the rest.

mod scan;

use wavelift_ir::Loc;
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Generation, Hazards, Operand, Reg, Target};
use wavelift_mir::program::{Block, Instruction, Interface, Kernel, Note, Place};
use wavelift_mir::{Bank, BlockData, Budget, Function, Inst, MAX_DEFS, MaskOps, Op, TIED_SOURCE, Word};

use crate::Crowded;
use crate::constraints::file_of;

/// Needs every bank allocated, and blocks in their final order.
pub fn lower(
    func: &Function,
    interface: &Interface,
    budget: &Budget,
    target: Target,
) -> Result<Kernel, Crowded> {
    let (mut slots, mut scan_vgprs) = (0, 0);
    for inst in func.blocks.values().flat_map(|data| &data.insts) {
        match inst.op {
            Op::Spill(slot) | Op::Reload(slot) => slots = slots.max(slot.saturating_add(1)),
            Op::RowScan(_) => scan_vgprs = scan::REGISTERS,
            _ => {}
        }
    }
    let (used, whole_wave_vgprs) = (func.registers_used(), scan_vgprs + slots.div_ceil(target.wave_size()));
    if used[Bank::Vector] + whole_wave_vgprs > budget.most[Bank::Vector] {
        return Err(Crowded::Lanes(whole_wave_vgprs));
    }
    let mut lowering = Lowering {
        func,
        target,
        first_scan_vgpr: used[Bank::Vector] as u16,
        first_spill_vgpr: (used[Bank::Vector] + scan_vgprs) as u16,
        spare_sgpr: Reg::sgpr(used[Bank::Scalar] as u16).into(),
        output: Vec::new(),
        loc: Loc::NONE,
        spills: 0,
    };
    if interface.scratch_bytes > 0 {
        lowering.set_up_scratch(interface);
    }
    let blocks = func.blocks.values().map(|data| lowering.block(data)).collect();
    Ok(Kernel { interface: Interface { sgpr_spills: lowering.spills, ..interface.clone() }, blocks })
}

struct Lowering<'a> {
    func: &'a Function,
    target: Target,
    first_scan_vgpr: u16,
    first_spill_vgpr: u16,
    spare_sgpr: Operand,
    output: Vec<Instruction>,
    loc: Loc,
    spills: u32,
}

impl Lowering<'_> {
    fn block(&mut self, data: &BlockData) -> Block {
        // The waits and hints to come then fit without a copy.
        self.output.reserve(data.insts.len() + data.insts.len() / 2 + 4);
        data.insts.iter().for_each(|inst| self.inst(inst));
        if let (Some(first), Some(branch)) = (data.succs.first(), self.output.last_mut()) {
            branch.note = Note::Target(first.as_u32());
        }
        if let Some(second) = data.succs.get(1) {
            self.output.push(Instruction::branch(SBranch, second.as_u32(), self.loc, self.target));
        }
        Block { insts: std::mem::take(&mut self.output) }
    }

    #[inline]
    fn operand(&self, words: std::ops::Range<usize>) -> Operand {
        match self.func.words[words] {
            [Word::Reg(first), ref rest @ ..] => {
                Operand::Reg(Reg::new(file_of(first.bank), first.at.into(), 1 + rest.len() as u8))
            }
            [Word::Const(bits)] => Operand::Const(bits.into()),
            [Word::Const(low), Word::Const(high)] => Operand::Const(u64::from(high) << 32 | u64::from(low)),
            [Word::Fixed(reg)] => Operand::Reg(reg),
            _ => Operand::None,
        }
    }

    fn inst(&mut self, inst: &Inst) {
        self.loc = inst.loc;
        let defs: [_; MAX_DEFS] = std::array::from_fn(|index| self.operand(inst.def(index)));
        let srcs: [_; TIED_SOURCE] = std::array::from_fn(|index| self.operand(inst.src(index)));
        let is_vector = defs[0].is_in(wavelift_isa::File::Vector);
        match inst.op {
            Op::Machine(opcode) => self.machine(opcode, inst, &defs, &srcs),
            Op::Masked(opcode) => {
                let (toggle, exec) = (MaskOps::new(self.target).xor, self.target.exec().into());
                self.emit(toggle, &[exec], &[exec, srcs[3]]);
                self.machine(opcode, inst, &defs, &srcs[..3]);
                self.emit(toggle, &[exec], &[exec, srcs[3]]);
            }
            Op::RowScan(opcode) => self.scan_rows(opcode, defs, srcs[0], srcs[1]),
            Op::Move => _ = self.emit(if is_vector { VMovB32 } else { SMovB32 }, &defs[..1], &srcs[..1]),
            Op::Swap if is_vector => _ = self.emit(VSwapB32, &defs, &[defs[1], defs[0]]),
            Op::Swap => {
                for (to, from) in [(self.spare_sgpr, defs[0]), (defs[0], defs[1]), (defs[1], self.spare_sgpr)]
                {
                    self.emit(SMovB32, &[to], &[from]);
                }
            }
            Op::Spill(slot) => {
                let (vgpr, lane) = self.lane_of(slot);
                self.emit(VWritelaneB32, &[vgpr], &[srcs[0], lane]);
                self.spills += 1;
            }
            Op::Reload(slot) => {
                let (vgpr, lane) = self.lane_of(slot);
                self.emit(VReadlaneB32, &defs[..1], &[vgpr, lane]);
            }
            Op::VariableAddress(index) => {
                defs[0].reg().into_iter().for_each(|pair| self.address_of(index, pair))
            }
            Op::Input => {}
            Op::Diverge { .. } => unreachable!("linearisation leaves no divergent branch"),
        }
    }

    #[inline]
    fn machine(&mut self, opcode: Opcode, inst: &Inst, defs: &[Operand], srcs: &[Operand]) {
        let lowered = self.emit(opcode, present(defs), present(srcs));
        (lowered.inst.mods, lowered.note) = (inst.mods, inst.note);
        lowered.inst.encoding = inst.encoding.unwrap_or(lowered.inst.encoding);
        if let Some(tied) = opcode.info().tied.filter(|_| !inst.src(TIED_SOURCE).is_empty()) {
            lowered.inst.srcs[usize::from(tied)] = defs[0];
        }
    }

    fn lane_of(&self, slot: u32) -> (Operand, Operand) {
        let lanes = self.target.wave_size();
        (
            Reg::vgpr(self.first_spill_vgpr + (slot / lanes) as u16).into(),
            Operand::Const((slot % lanes).into()),
        )
    }

    fn address_of(&mut self, index: u32, pair: Reg) {
        let (place, [low, high]) =
            (Place::Variable { index, offset: 0 }, [0, 1].map(|word| pair.word(word).into()));
        self.emit(SGetpcB64, &[pair.into()], &[]);
        if self.target.suffers(Hazards::GETPC_ZERO_EXTENDS) {
            self.emit(SSextI32I16, &[high], &[high]);
        }
        for (opcode, word, note) in
            [(SAddU32, low, Note::RelativeLow(place)), (SAddcU32, high, Note::RelativeHigh(place))]
        {
            let sum = self.emit(opcode, &[word], &[word, Operand::Const(0)]);
            (sum.inst.mods.force_literal, sum.note) = (true, note);
        }
    }

    /// Tells the hardware where this wave's scratch is, unless it knows.
    fn set_up_scratch(&mut self, interface: &Interface) {
        /// All 32 bits of `HW_REG_FLAT_SCR_LO`; the next register is its upper half.
        const FLAT_SCRATCH_LOW: u16 = 31 << 11 | 20;
        let inputs = interface.inputs.registers(self.target);
        let Some((base, offset)) = inputs.flat_scratch_init.zip(inputs.scratch_wave_offset) else { return };
        let is_named = self.target.generation() == Generation::Gfx9;
        let sum = if is_named { Reg::FLAT_SCRATCH } else { base };
        self.emit(SAddU32, &[sum.word(0).into()], &[base.word(0).into(), offset.into()]);
        self.emit(SAddcU32, &[sum.word(1).into()], &[base.word(1).into(), Operand::Const(0)]);
        for word in (0..2).filter(|_| !is_named) {
            self.emit(SSetregB32, &[], &[sum.word(word).into()]).inst.mods.imm =
                FLAT_SCRATCH_LOW + u16::from(word);
        }
    }

    #[inline]
    fn emit(&mut self, opcode: Opcode, defs: &[Operand], srcs: &[Operand]) -> &mut Instruction {
        self.output
            .push(Instruction::new(wavelift_isa::Inst::new(opcode, defs, srcs, self.target), self.loc));
        self.output.last_mut().expect("one was just added")
    }
}

/// The operands up to the last that is present; the opcode supplies those that it fixes.
fn present(operands: &[Operand]) -> &[Operand] {
    &operands[..operands.iter().rposition(|&operand| operand != Operand::None).map_or(0, |last| last + 1)]
}
