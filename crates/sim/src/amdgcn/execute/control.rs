//! Program control: branches, calls, barriers, traps, messages and hardware registers.
//!
//! Waits, nops and cache controls are here too. They change no value, so only the checks in `strict` look at
//! them.

use wavelift_isa::{Generation, Hazards, Inst, Opcode, Reg};

use super::Shared;
use crate::amdgcn::wave::{Mode, Status, Wave};
use crate::unwritten::{Bits, evaluate};
use crate::{Fault, Rule};

/// The numbers that `s_getreg` and `s_setreg` know registers by.
const MODE: u16 = 1;
const APERTURES: u16 = 15;
const FLAT_SCRATCH_LOW: u16 = 20;
const FLAT_SCRATCH_HIGH: u16 = 21;

/// The message that gives a wave's VGPRs back early, from gfx11 on.
pub const DEALLOC_VGPRS: u16 = 3;
/// The message that interrupts the host, and the bit of M0 with which it aborts the queue.
const INTERRUPT: u16 = 1;
const ABORT_QUEUE: u64 = 1 << 10;
/// The message that asks for the number of the queue's doorbell.
const GET_DOORBELL: u16 = 128;

/// The numbers of `s_trap` for `llvm.trap`, and for `llvm.debugtrap`, which does nothing without a debugger.
const TRAP_ABORT: u16 = 2;
const TRAP_DEBUG: u16 = 3;

/// What a program control instruction does.
#[derive(Clone, Copy)]
pub enum Control {
    /// A wait, a hint or cache control.
    Nothing,
    Jump,
    /// Jumps if its source is zero, or if it is not.
    Branch {
        on_zero: bool,
    },
    /// Saves the program counter, replaces it, or both.
    Call,
    Barrier {
        signals: bool,
        waits: bool,
    },
    End,
    Trap,
    Halt,
    Message,
    GetRegister,
    SetRegister,
    /// Sets four bits of MODE.
    SetMode {
        at: u32,
    },
    /// Turns VGPR indexing (`s_set_gpr_idx_*`) on or off, or changes the operands that it applies to.
    Indexing,
}

impl Control {
    pub fn plan(inst: &Inst) -> Option<Self> {
        use Opcode::*;
        Some(match inst.opcode {
            SNop | VNop | SSleep | SClause | SDelayAlu | SSetprio | SIcacheInv | SDcacheInv | SGl1Inv => {
                Control::Nothing
            }
            BufferGl0Inv | BufferGl1Inv | BufferWbl2 | BufferInv | BufferInvl2 | BufferWbinvl1 => {
                Control::Nothing
            }
            BufferWbinvl1Vol | GlobalInv | GlobalWb | GlobalWbinv => Control::Nothing,
            _ if inst.opcode.info().name.starts_with("s_wait") => Control::Nothing,
            _ if inst.opcode.info().name.contains("prefetch") => Control::Nothing,
            SBranch => Control::Jump,
            SCbranchScc0 | SCbranchVccz | SCbranchExecz => Control::Branch { on_zero: true },
            SCbranchScc1 | SCbranchVccnz | SCbranchExecnz => Control::Branch { on_zero: false },
            SGetpcB64 | SSetpcB64 | SSwappcB64 => Control::Call,
            SBarrier => Control::Barrier { signals: true, waits: true },
            SBarrierSignal => Control::Barrier { signals: true, waits: false },
            SBarrierWait => Control::Barrier { signals: false, waits: true },
            SEndpgm => Control::End,
            STrap | SCodeEnd => Control::Trap,
            SSethalt => Control::Halt,
            SSendmsg | SSendmsgRtnB32 | SSendmsgRtnB64 => Control::Message,
            SGetregB32 => Control::GetRegister,
            SSetregB32 | SSetregImm32B32 => Control::SetRegister,
            SRoundMode => Control::SetMode { at: 0 },
            SDenormMode => Control::SetMode { at: 4 },
            SSetGprIdxOn | SSetGprIdxOff | SSetGprIdxMode => Control::Indexing,
            _ => return None,
        })
    }

    pub fn run(self, inst: &Inst, address: u64, wave: &mut Wave, shared: &Shared) -> Result<(), Fault> {
        let imm = inst.mods.imm;
        let destination = wave.pc.wrapping_add_signed(4 * i64::from(imm as i16));
        match self {
            Control::Nothing => {}
            Control::Jump => wave.pc = destination,
            Control::Branch { on_zero } => {
                let tested = wave.registers.uniform(inst.srcs[0]);
                let [is_zero] = evaluate([tested], |[bits]| [(bits == 0).into()]);
                let is_zero = is_zero.require("the branch")? == 1;
                if is_zero == on_zero {
                    wave.pc = destination;
                }
            }
            Control::Call => {
                let next = shared.image_base + wave.pc;
                if inst.opcode != Opcode::SGetpcB64 {
                    let callee = wave.registers.uniform(inst.srcs[0]).require("the jump")?;
                    wave.pc = callee.wrapping_sub(shared.image_base);
                }
                // Bits that the hardware gets wrong count as unwritten until the code mends them.
                let is_short =
                    inst.opcode == Opcode::SGetpcB64 && shared.target.suffers(Hazards::GETPC_ZERO_EXTENDS);
                let unwritten = if is_short { u64::MAX << 48 } else { 0 };
                wave.registers.set_scalar(inst.defs[0], Bits { value: next, unwritten });
            }
            Control::Barrier { signals, waits } => {
                wave.signaled |= signals;
                if waits {
                    wave.status = Status::AtBarrier(address);
                }
            }
            Control::End => wave.status = Status::Ended(address),
            Control::Trap if inst.opcode == Opcode::SCodeEnd => {
                return Err(Fault::new(Rule::Trap, "the wave ran past the end of its code")
                    .with_cure("end it with s_endpgm"));
            }
            Control::Trap if imm == TRAP_DEBUG => {}
            Control::Trap if imm == TRAP_ABORT && shared.target.suffers(Hazards::TRAP_IS_NOP) => {}
            Control::Trap => return Err(trapped()),
            Control::Halt => {
                return Err(Fault::new(
                    Rule::Hazard("silent-halt"),
                    "the wave halts, and the dispatch never ends",
                )
                .with_cure("abort the queue first, with `s_sendmsg sendmsg(MSG_INTERRUPT)`"));
            }
            Control::Message => send_message(inst, wave, shared)?,
            Control::GetRegister => get_register(inst, wave)?,
            Control::SetRegister => set_register(inst, wave, shared)?,
            Control::SetMode { at } => {
                let kept = wave.mode.0 & !(15 << at);
                set_mode(wave, Mode(kept | u32::from(imm & 15) << at))?;
            }
            Control::Indexing => set_indexing(inst, wave),
        }
        Ok(())
    }
}

fn send_message(inst: &Inst, wave: &mut Wave, shared: &Shared) -> Result<(), Fault> {
    match (inst.opcode, inst.mods.imm) {
        (Opcode::SSendmsg, DEALLOC_VGPRS) if shared.target.generation() >= Generation::Gfx11 => {}
        (Opcode::SSendmsg, INTERRUPT)
            if wave.registers.scalar(Reg::M0).require("the message")? & ABORT_QUEUE != 0 =>
        {
            return Err(trapped());
        }
        (Opcode::SSendmsgRtnB32, GET_DOORBELL) => wave.registers.set_scalar(inst.defs[0], Bits::known(0)),
        _ => return Err(not_simulated("this message")),
    }
    Ok(())
}

fn trapped() -> Fault {
    Fault::new(Rule::Trap, "the kernel trapped")
}

fn not_simulated(what: &str) -> Fault {
    Fault::new(Rule::UnknownInstruction, format!("{what} is not simulated"))
}

/// The register, first bit and mask of bits that the field of `s_getreg` or `s_setreg` selects.
fn selection(inst: &Inst) -> (u16, u32, u32) {
    let at = u32::from(inst.mods.imm >> 6 & 31);
    let width = u32::from(inst.mods.imm >> 11) + 1;
    (inst.mods.imm & 63, at, u32::MAX >> (32 - width) << at)
}

fn get_register(inst: &Inst, wave: &mut Wave) -> Result<(), Fault> {
    let (register, at, mask) = selection(inst);
    let top_bits = |aperture: Reg| (wave.registers.scalar(aperture).value >> 48) as u32;
    let contents = match register {
        MODE => wave.mode.0,
        APERTURES => top_bits(Reg::SHARED_BASE) << 16 | top_bits(Reg::PRIVATE_BASE),
        _ => return Err(not_simulated("this hardware register")),
    };
    wave.registers.set_scalar(inst.defs[0], Bits::known(((contents & mask) >> at).into()));
    Ok(())
}

fn set_register(inst: &Inst, wave: &mut Wave, shared: &Shared) -> Result<(), Fault> {
    let (register, at, mask) = selection(inst);
    let bits = wave.registers.uniform(inst.srcs[0]).map(|bits| bits << at & u64::from(mask));
    match register {
        MODE => set_mode(wave, Mode(wave.mode.0 & !mask | bits.require("the mode")? as u32)),
        FLAT_SCRATCH_LOW | FLAT_SCRATCH_HIGH if shared.target.generation() == Generation::Gfx10 => {
            let half = Wave::flat_scratch(shared.target).word((register - FLAT_SCRATCH_LOW) as u8);
            wave.registers.set_scalar(half, bits);
            Ok(())
        }
        _ => Err(not_simulated("this hardware register")),
    }
}

fn set_mode(wave: &mut Wave, mode: Mode) -> Result<(), Fault> {
    if !mode.rounds_to_nearest() || mode.ieee() != wave.mode.ieee() {
        return Err(not_simulated("changing the rounding mode or the IEEE bit"));
    }
    wave.mode = mode;
    Ok(())
}

/// M0 holds the index in bits 7:0, and in 15:12 the operands that it applies to.
fn set_indexing(inst: &Inst, wave: &mut Wave) {
    let operands = u64::from(inst.mods.imm & 15) << 12;
    let old = wave.registers.scalar(Reg::M0);
    let index = wave.registers.uniform(inst.srcs[0]);
    let [m0] = match inst.opcode {
        Opcode::SSetGprIdxOn => {
            evaluate([old, index], |[old, index]| [old & !0xf0ff | operands | index & 0xff])
        }
        Opcode::SSetGprIdxMode => evaluate([old], |[old]| [old & !0xf000 | operands]),
        _ => [old],
    };
    wave.registers.set_scalar(Reg::M0, m0);
    if inst.opcode != Opcode::SSetGprIdxMode {
        wave.indexing = inst.opcode == Opcode::SSetGprIdxOn;
    }
}
