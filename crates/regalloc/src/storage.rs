//! Spill lowering for vector values: gives their slots a place in spare accumulator registers, and then in the
//! stack frame. LLVM's counterpart is `SIRegisterInfo::eliminateFrameIndex`.
//!
//! This runs between the allocations of two banks, since it needs registers of the later ones. An
//! accumulator reaches memory, or another accumulator, only through a vector register. A distant slot
//! of scratch needs a scalar base. Neighbouring registers with neighbouring slots take one access.

use smallvec::SmallVec;
use wavelift_ir::{Block, Loc};
use wavelift_isa::{Features, Opcode, Target};

use wavelift_mir::{Bank, Budget, Function, Inst, Op, Reg, Word};

use crate::Allocation;
use crate::spill::GROUP_WORDS;

/// The load and the store of one to four words.
pub const SCRATCH_ACCESSES: [[Opcode; 2]; GROUP_WORDS] = [
    [Opcode::ScratchLoadB32, Opcode::ScratchStoreB32],
    [Opcode::ScratchLoadB64, Opcode::ScratchStoreB64],
    [Opcode::ScratchLoadB96, Opcode::ScratchStoreB96],
    [Opcode::ScratchLoadB128, Opcode::ScratchStoreB128],
];

/// Rewrites the spills and reloads of `allocation`, or says why they do not fit.
pub fn store_spills(
    func: &mut Function,
    allocation: Allocation,
    budget: &Budget,
    target: Target,
) -> Result<(), String> {
    if allocation.slots == 0 && allocation.bank == Bank::Vector {
        return Ok(());
    }
    let accumulators = if allocation.bank == Bank::Vector { budget.most[Bank::Accumulator] } else { 0 };
    let first_spare = if accumulators == 0 {
        0
    } else {
        func.registers_used().max(func.registers_clobbered())[Bank::Accumulator]
    };
    let spare = accumulators.saturating_sub(first_spare);
    let first_byte = func.frame.bytes;
    func.frame.bytes += 4 * allocation.slots.saturating_sub(spare);
    if func.frame.bytes > target.max_scratch_bytes() {
        let needed = func.frame.bytes;
        let room = target.max_scratch_bytes();
        return Err(format!(
            "with its spills the kernel needs {needed} bytes of stack, and the limit is {room}"
        ));
    }

    func.allocated[Bank::Accumulator as usize] = true;
    // The first source of a subroutine's return is where its frame starts.
    let frame_start = func.return_instruction().and_then(|exit| func.regs(exit.srcs()).next());
    let mut rewriter = Rewriter {
        func,
        target,
        first_spare,
        spare,
        first_byte,
        frame_start,
        far_bases: Vec::new(),
        output: Vec::new(),
        loc: Loc::NONE,
    };
    for block in rewriter.func.blocks.keys() {
        if rewriter.func.blocks[block].insts.iter().any(may_need_rewriting) {
            rewriter.rewrite_block(block);
        }
    }
    let sums = rewriter.far_bases.into_iter().map(|(_, sum)| sum);
    func.blocks[Block::ENTRY].insert_after_inputs(sums);
    Ok(())
}

/// Whether `inst` is a spill or a reload, or could be a move between accumulators.
fn may_need_rewriting(inst: &Inst) -> bool {
    matches!(inst.op, Op::Spill(_) | Op::Reload(_)) || inst.banks().has(Bank::Accumulator)
}

struct Rewriter<'a> {
    func: &'a mut Function,
    target: Target,
    /// The first `spare` slots are the accumulators from this one on.
    first_spare: u32,
    spare: u32,
    /// Where the other slots start in scratch.
    first_byte: u32,
    /// In a subroutine, the address that they count from.
    frame_start: Option<Reg>,
    /// For each distance from that which is needed, the instruction that adds it.
    far_bases: Vec<(u32, Inst)>,
    output: Vec<Inst>,
    loc: Loc,
}

impl Rewriter<'_> {
    fn rewrite_block(&mut self, block: Block) {
        let insts = std::mem::take(&mut self.func.blocks[block].insts);
        self.func.frame.vgpr_spills +=
            insts.iter().filter(|inst| matches!(inst.op, Op::Spill(_))).count() as u32;
        self.output.reserve(insts.len() + insts.len() / 8);
        let mut rest = &insts[..];
        while let Some(first) = rest.first() {
            let mut merged = 0;
            if may_need_rewriting(first) {
                merged = self.merge(rest);
                if merged == 0 {
                    self.rewrite(*first);
                }
            } else {
                self.output.push(*first);
            }
            rest = &rest[merged.max(1)..];
        }
        self.func.blocks[block].insts = std::mem::take(&mut self.output);
    }

    /// Does with one access as many spills or reloads from the start of `insts` as it can, and returns their number.
    fn merge(&mut self, insts: &[Inst]) -> usize {
        let (Op::Spill(slot) | Op::Reload(slot)) = insts[0].op else { return 0 };
        let Some(first) = self.func.regs_in(Bank::Vector, insts[0].words()).next() else { return 0 };
        let is_spill = insts[0].op == Op::Spill(slot);
        let mut words = SmallVec::<[Word; GROUP_WORDS]>::new();
        for (inst, index) in insts.iter().zip(0..GROUP_WORDS as u32) {
            let expected = if is_spill { Op::Spill(slot + index) } else { Op::Reload(slot + index) };
            let reg = self.func.regs_in(Bank::Vector, inst.words()).next();
            match reg.filter(|reg| u32::from(reg.at) == u32::from(first.at) + index) {
                Some(reg) if inst.op == expected => words.push(Word::Reg(reg)),
                _ => break,
            }
        }
        let is_aligned = usize::from(first.at) % Bank::Vector.alignment(words.len(), self.target) == 0;
        if slot < self.spare || !is_aligned {
            return 0;
        }
        self.loc = insts[0].loc;
        let [load, store] = SCRATCH_ACCESSES[words.len() - 1];
        if is_spill {
            self.access(store, slot, &[], &words);
        } else {
            self.access(load, slot, &words, &[]);
        }
        words.len()
    }

    fn rewrite(&mut self, inst: Inst) {
        self.loc = inst.loc;
        let def = self.func.regs(inst.defs()).next();
        let src = self.func.regs(inst.srcs()).next();
        let is_accumulator = |reg: Reg| reg.bank == Bank::Accumulator;
        match (inst.op, def, src) {
            (Op::Spill(slot), _, Some(src)) if slot < self.spare => {
                let spare = self.spare_accumulator(slot);
                self.copy(spare, src);
            }
            (Op::Spill(slot), _, Some(src)) => {
                let data = if is_accumulator(src) { self.read(src) } else { src };
                self.access(Opcode::ScratchStoreB32, slot, &[], &[Word::Reg(data)]);
            }
            (Op::Reload(slot), Some(def), _) if slot < self.spare => {
                let spare = self.spare_accumulator(slot);
                self.copy(def, spare);
            }
            (Op::Reload(slot), Some(def), _) => {
                let data = if is_accumulator(def) { self.func.new_reg(Bank::Vector) } else { def };
                self.access(Opcode::ScratchLoadB32, slot, &[Word::Reg(data)], &[]);
                if data != def {
                    self.copy(def, data);
                }
            }
            (Op::Opaque(_), ..) => self.output.push(inst),
            (_, Some(def), Some(src)) if is_accumulator(def) && is_accumulator(src) => {
                let defs: Vec<_> = self.func.regs(inst.defs()).collect();
                let srcs: Vec<_> = self.func.regs(inst.srcs()).collect();
                let values: Vec<_> = srcs.into_iter().map(|src| self.read(src)).collect();
                for (def, value) in defs.into_iter().zip(values) {
                    self.copy(def, value);
                }
            }
            _ => self.output.push(inst),
        }
    }

    fn spare_accumulator(&mut self, slot: u32) -> Reg {
        Reg { at: (self.first_spare + slot) as u8, ..self.func.new_reg(Bank::Accumulator) }
    }

    fn copy(&mut self, def: Reg, src: Reg) {
        let inst = self.func.create_copy(def, Word::Reg(src), self.loc);
        self.output.push(inst);
    }

    fn read(&mut self, accumulator: Reg) -> Reg {
        let value = self.func.new_reg(Bank::Vector);
        self.copy(value, accumulator);
        value
    }

    /// The address `distance` bytes after `start`. A sum changes SCC, so it is made when the function starts.
    fn base_in_frame(&mut self, start: Reg, distance: u32) -> Word {
        if distance == 0 {
            return Word::Reg(start);
        }
        if let Some((_, sum)) = self.far_bases.iter().find(|&&(other, _)| other == distance) {
            return self.func.words[sum.defs().start];
        }
        let base = Word::Reg(self.func.new_reg(Bank::Scalar));
        let terms = [&[Word::Reg(start)][..], &[Word::Const(distance)]];
        let sum = self.func.create(Op::Machine(Opcode::SAddI32), &[&[base]], &terms, Loc::NONE);
        self.far_bases.push((distance, sum));
        base
    }

    fn access(&mut self, opcode: Opcode, slot: u32, result: &[Word], data: &[Word]) {
        let address = self.first_byte + 4 * (slot - self.spare);
        let reach = *self.target.offsets(opcode).end() as u32 + 1;
        let mut base = None;
        if let Some(start) = self.frame_start {
            base = Some(self.base_in_frame(start, address - address % reach));
        } else if address >= reach || !self.target.supports(Features::SCRATCH_NO_BASE) {
            let reg = self.func.new_reg(Bank::Scalar);
            let copy = self.func.create_copy(reg, Word::Const(address - address % reach), self.loc);
            self.output.push(copy);
            base = Some(Word::Reg(reg));
        }
        let mut inst =
            self.func.create(Op::Machine(opcode), &[result], &[&[], data, base.as_slice()], self.loc);
        inst.mods.offset = (address % reach) as i32;
        self.output.push(inst);
    }
}
