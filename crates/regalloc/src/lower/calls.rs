//! Calls, and the prologue and epilogue of a subroutine, by the [`Convention`](wavelift_mir::Convention). LLVM's
//! counterpart is `SIFrameLowering`.
//!
//! A subroutine keeps the registers that it must put back at the end of its frame. It saves an ordinary VGPR for the
//! running lanes only, since it changes no others, and a whole-wave register for all. SGPRs go to lanes of the
//! latter, as spills do.
//!
//! No memory operation is in flight across a call or a return, so neither side needs to know about the other's.

use std::ops::Range;

use wavelift_isa::Opcode::*;
use wavelift_isa::{Counters, Features, File, Inst, Operand, Reg, Target};
use wavelift_mir::program::{Instruction, Note, Place};
use wavelift_mir::{Bank, Function, MaskOps, Op, RegSet, Signature};

use super::Lowering;
use crate::storage::SCRATCH_ACCESSES;

/// Caller-saved registers that are free when a subroutine starts and ends.
const SAVED_EXEC: u16 = 0;
const SAVE_AREA: Reg = Reg::sgpr(2);

/// What a subroutine must put back before it returns.
#[derive(Default)]
pub struct Saves {
    pub sgprs: Vec<u16>,
    /// The spill slot of the first of those.
    pub first_slot: u32,
    pub vgprs: Vec<u16>,
    pub whole_wave_vgprs: Range<u16>,
    /// Where the VGPRs go in the frame.
    pub first_byte: u32,
    stack_pointer: Operand,
}

impl Saves {
    /// The callee-saved registers that `func` changes, if it is a subroutine. A swap changes `spare_sgpr` too.
    pub fn of(func: &Function, spare_sgpr: u32) -> Option<Self> {
        let Op::Opaque(id) = func.return_instruction()?.op else { return None };
        let exit = &func.signatures[id];
        let mut changed = [RegSet::default(); Bank::ALL.len()];
        for inst in func.blocks.values().flat_map(|data| &data.insts) {
            for def in func.regs(inst.defs()) {
                changed[def.bank as usize].insert(def.at.into());
            }
            if inst.op == Op::Swap && inst.banks().has(Bank::Scalar) {
                changed[Bank::Scalar as usize].insert(spare_sgpr as usize);
            }
        }
        let callee_saved = |bank: Bank| {
            let clobbers = func.signatures.values().map(|signature| signature.clobbers[bank as usize]);
            let all = clobbers.fold(changed[bank as usize], RegSet::union);
            all.difference(exit.clobbers[bank as usize]).iter().map(|reg| reg as u16).collect()
        };
        Some(Self {
            sgprs: callee_saved(Bank::Scalar),
            vgprs: callee_saved(Bank::Vector),
            stack_pointer: stack_pointer(exit).into(),
            ..Self::default()
        })
    }

    /// The bytes of the frame that they take.
    pub fn bytes(&self) -> u32 {
        4 * (self.vgprs.len() + self.whole_wave_vgprs.len()) as u32
    }
}

/// The stack pointer of a call or a return.
fn stack_pointer(signature: &Signature) -> Reg {
    Reg::sgpr(signature.srcs[0].fixed_registers().map_or(0, |regs| regs.start as u16))
}

fn return_address(signature: &Signature) -> Reg {
    Reg::sgprs(stack_pointer(signature).index - 2, 2)
}

#[derive(Clone, Copy)]
enum Direction {
    Save,
    Restore,
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, number: u32, signature: &Signature) {
        let address = return_address(signature);
        self.address_of(Place::Subroutine(number), address);
        self.drain();
        self.emit(SSwappcB64, &[address.into()], &[address.into()]);
    }

    pub(super) fn prologue(&mut self, saves: &Saves) {
        self.wait_as_callee();
        self.move_vgprs(saves, Direction::Save);
        for (&sgpr, slot) in saves.sgprs.iter().zip(saves.first_slot..) {
            self.spill(slot, Reg::sgpr(sgpr).into());
        }
    }

    pub(super) fn epilogue(&mut self, saves: &Saves, signature: &Signature) {
        for (&sgpr, slot) in saves.sgprs.iter().zip(saves.first_slot..) {
            self.reload(slot, Reg::sgpr(sgpr).into());
        }
        self.move_vgprs(saves, Direction::Restore);
        self.drain();
        self.emit(SSetpcB64, &[], &[return_address(signature).into()]);
    }

    fn drain(&mut self) {
        self.output.push(Instruction::new(Inst::drain(Counters::all(), self.target), self.loc));
    }

    /// In LLVM's convention it is the callee that waits for its caller's loads. This keeps to that too.
    fn wait_as_callee(&mut self) {
        let split = [SWaitLoadcntDscnt, SWaitExpcnt, SWaitSamplecnt, SWaitBvhcnt, SWaitKmcnt];
        let waits = if self.target.supports(Features::SPLIT_COUNTERS) { &split[..] } else { &[SWaitcnt] };
        for &opcode in waits {
            self.emit(opcode, &[], &[]).note = Note::Verbatim;
        }
    }

    /// Moves the saved VGPRs between their registers and the frame.
    fn move_vgprs(&mut self, saves: &Saves, direction: Direction) {
        let mut base = saves.stack_pointer;
        let mut offset = saves.first_byte;
        let reach = *self.target.offsets(ScratchStoreB32).end() as u32;
        if saves.bytes() > 0 && offset + saves.bytes() > reach {
            self.emit(SAddI32, &[SAVE_AREA.into()], &[base, Operand::Const(offset.into())]);
            base = SAVE_AREA.into();
            offset = 0;
        }
        let mut move_all = |this: &mut Self, mut vgprs: &[u16]| {
            while !vgprs.is_empty() {
                let tuple = leading_tuple(vgprs, this.target);
                let [load, store] = SCRATCH_ACCESSES[usize::from(tuple.count) - 1];
                let access = match direction {
                    Direction::Save => this.emit(store, &[], &[Operand::None, tuple.into(), base]),
                    Direction::Restore => {
                        this.emit(load, &[tuple.into()], &[Operand::None, Operand::None, base])
                    }
                };
                access.inst.mods.offset = offset as i32;
                offset += 4 * u32::from(tuple.count);
                vgprs = &vgprs[tuple.count.into()..];
            }
        };
        move_all(self, &saves.vgprs);
        if saves.whole_wave_vgprs.is_empty() {
            return;
        }
        let exec = self.target.exec();
        let saved_exec = Reg::sgprs(SAVED_EXEC, exec.count).into();
        let move_mask = MaskOps::new(self.target).mov;
        let switch_on = self.target.mask_opcode(SOrSaveexecB32, SOrSaveexecB64);
        self.emit(switch_on, &[saved_exec], &[Operand::Const(u64::MAX >> (64 - self.target.wave_size()))]);
        move_all(self, &Vec::from_iter(saves.whole_wave_vgprs.clone()));
        self.emit(move_mask, &[exec.into()], &[saved_exec]);
    }
}

/// As many of `vgprs`, from the first, as one access can move.
fn leading_tuple(vgprs: &[u16], target: Target) -> Reg {
    let first = vgprs[0];
    let neighbours = vgprs.iter().zip(first..).take_while(|&(&vgpr, next)| vgpr == next);
    let count = neighbours.take(SCRATCH_ACCESSES.len()).count() as u8;
    let is_aligned = first.is_multiple_of(target.alignment(File::Vector, count));
    Reg::vgprs(first, if is_aligned { count } else { 1 })
}
