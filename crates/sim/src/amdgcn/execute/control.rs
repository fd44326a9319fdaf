//! Program control: branches, calls, barriers, traps, messages and clocks.
//!
//! Waits, nops and cache controls are here too. They change no value, so only the checks in `strict` look at
//! them.

use wavelift_isa::{Generation, Hazards, Inst, Opcode, Operand, Reg};

use super::{Shared, hardware_registers};
use crate::amdgcn::wave::{Status, Wave};
use crate::unwritten::{Bits, evaluate};
use crate::{Fault, Rule};

/// The message that gives a wave's VGPRs back early, from gfx11 on.
pub const DEALLOC_VGPRS: u16 = 3;
/// The message that interrupts the host, and the bit of M0 with which it aborts the queue.
const INTERRUPT: u16 = 1;
const ABORT_QUEUE: u64 = 1 << 10;
/// The message that asks for the number of the queue's doorbell.
const GET_DOORBELL: u16 = 128;
/// The message that asks for the time.
const GET_REALTIME: u16 = 131;

/// The number of the barrier that a whole workgroup shares.
const WORKGROUP_BARRIER: i16 = -1;
/// The ticks in one unit of `s_sleep`.
const SLEEP_TICKS: u64 = 64;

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
    /// Gives the number of waves in the workgroup, and of those that have signaled.
    BarrierState,
    Sleep,
    Clock,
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
            SNop | VNop | SWakeup | SClause | SDelayAlu | SSetprio | SIcacheInv | SDcacheInv | SGl1Inv => {
                Control::Nothing
            }
            BufferGl0Inv | BufferGl1Inv | BufferWbl2 | BufferInv | BufferInvl2 | BufferWbinvl1 => {
                Control::Nothing
            }
            BufferWbinvl1Vol | GlobalInv | GlobalWb | GlobalWbinv => Control::Nothing,
            SDcacheWb | SDcacheInvVol | SDcacheWbVol => Control::Nothing,
            SIncperflevel | SDecperflevel | STtracedata | STtracedataImm => Control::Nothing,
            // Some waits can add an SGPR to their count, which the checks do not follow.
            _ if inst.opcode.info().name.starts_with("s_wait") => {
                return inst.read().all(|reg| reg == Reg::NULL).then_some(Control::Nothing);
            }
            _ if inst.opcode.info().name.contains("prefetch") => Control::Nothing,
            SBranch => Control::Jump,
            SCbranchScc0 | SCbranchVccz | SCbranchExecz => Control::Branch { on_zero: true },
            SCbranchScc1 | SCbranchVccnz | SCbranchExecnz => Control::Branch { on_zero: false },
            SGetpcB64 | SSetpcB64 | SSwappcB64 => Control::Call,
            SBarrier => Control::Barrier { signals: true, waits: true },
            SBarrierSignal | SBarrierSignalIsfirst => Control::Barrier { signals: true, waits: false },
            SBarrierWait => Control::Barrier { signals: false, waits: true },
            SGetBarrierState => Control::BarrierState,
            SSleep | SSleepVar => Control::Sleep,
            SMemtime | SMemrealtime => Control::Clock,
            SEndpgm => Control::End,
            STrap | SCodeEnd => Control::Trap,
            SSethalt => Control::Halt,
            SSendmsg | SSendmsghalt | SSendmsgRtnB32 | SSendmsgRtnB64 => Control::Message,
            SGetregB32 => Control::GetRegister,
            SSetregB32 | SSetregImm32B32 => Control::SetRegister,
            SRoundMode => Control::SetMode { at: 0 },
            SDenormMode => Control::SetMode { at: 4 },
            SSetGprIdxOn | SSetGprIdxOff | SSetGprIdxMode => Control::Indexing,
            _ => return None,
        })
    }

    pub fn run(self, inst: &Inst, address: u64, wave: &mut Wave, shared: &mut Shared) -> Result<(), Fault> {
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
                check_barrier_number(inst)?;
                if signals {
                    signal_barrier(inst, wave, shared)?;
                }
                if waits {
                    wave.status = Status::AtBarrier(address);
                }
            }
            Control::BarrierState => {
                check_barrier_number(inst)?;
                let group = &shared.group;
                let state = (group.signals % group.waves) << 16 | group.waves << 4 | 1;
                wave.registers.set_scalar(inst.defs[0], Bits::known(state.into()));
            }
            Control::Sleep => {
                let units =
                    u64::from(imm) | wave.registers.uniform(inst.srcs[0]).require("the time to sleep")?;
                shared.clock += SLEEP_TICKS * (units & 127);
                wave.status = Status::Sleeping;
            }
            Control::Clock => wave.registers.set_scalar(inst.defs[0], Bits::known(shared.clock)),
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
            Control::GetRegister => hardware_registers::get(inst, wave, shared)?,
            Control::SetRegister => hardware_registers::set(inst, wave, shared.target)?,
            Control::SetMode { at } => wave.mode.0 = wave.mode.0 & !(15 << at) | u32::from(imm & 15) << at,
            Control::Indexing => set_indexing(inst, wave),
        }
        Ok(())
    }
}

/// Only the workgroup's barrier exists. The others are the trap handler's, or came with later processors.
fn check_barrier_number(inst: &Inst) -> Result<(), Fault> {
    let number = match (inst.opcode, inst.srcs[0]) {
        (Opcode::SBarrier, _) => Some(WORKGROUP_BARRIER),
        (Opcode::SBarrierWait, _) => Some(inst.mods.imm as i16),
        (_, Operand::Const(number)) => Some(number as i16),
        _ => None,
    };
    if number == Some(WORKGROUP_BARRIER) {
        Ok(())
    } else {
        Err(not_simulated("a barrier other than number -1"))
    }
}

fn signal_barrier(inst: &Inst, wave: &mut Wave, shared: &mut Shared) -> Result<(), Fault> {
    if wave.signaled {
        return Err(Fault::new(Rule::Barrier, "the wave signals the barrier a second time")
            .with_cure("put `s_barrier_wait -1` between the two signals"));
    }
    wave.registers.set_scalar(inst.defs[0], Bits::known((shared.group.signals == 0).into()));
    wave.signaled = true;
    shared.group.signals += 1;
    Ok(())
}

/// An interrupt that does not abort only wakes the host, which the simulator calls on anyway.
fn send_message(inst: &Inst, wave: &mut Wave, shared: &Shared) -> Result<(), Fault> {
    use Opcode::{SSendmsg, SSendmsgRtnB32, SSendmsgRtnB64};
    match (inst.opcode, inst.mods.imm) {
        (SSendmsg, DEALLOC_VGPRS) if shared.target.generation() >= Generation::Gfx11 => {}
        (SSendmsg, INTERRUPT) => {
            if wave.registers.scalar(Reg::M0).require("the message")? & ABORT_QUEUE != 0 {
                return Err(trapped());
            }
        }
        (SSendmsgRtnB32 | SSendmsgRtnB64, GET_DOORBELL) => {
            wave.registers.set_scalar(inst.defs[0], Bits::known(0))
        }
        (SSendmsgRtnB32 | SSendmsgRtnB64, GET_REALTIME) => {
            wave.registers.set_scalar(inst.defs[0], Bits::known(shared.clock));
        }
        _ => return Err(not_simulated("this message")),
    }
    Ok(())
}

fn trapped() -> Fault {
    Fault::new(Rule::Trap, "the kernel trapped")
}

pub fn not_simulated(what: &str) -> Fault {
    Fault::new(Rule::UnknownInstruction, format!("{what} is not simulated"))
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
