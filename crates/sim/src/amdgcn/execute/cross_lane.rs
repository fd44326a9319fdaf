//! Cross-lane instructions, which move whole words between lanes, or between a lane and an SGPR: `v_readlane`,
//! `v_writelane`, `v_permlane*`, `ds_permute`, `ds_bpermute` and `ds_swizzle`.
//!
//! DPP also crosses lanes, but it modifies an operand, and is in `dpp`.

use wavelift_isa::{Generation, Inst, Opcode, Operand, Target};

use crate::amdgcn::registers::{Registers, vector_index};
use crate::amdgcn::semantics::lane::MAX_LANES;
use crate::amdgcn::semantics::shuffle::swizzle_source;
use crate::mask::lanes_of;
use crate::unwritten::Bits;

/// How an instruction moves words.
#[derive(Clone, Copy)]
pub enum CrossLane {
    ReadLane,
    ReadFirstLane,
    WriteLane,
    /// A scatter: each lane sends its word to a lane of its choice.
    Push,
    /// A gather: each lane fetches a word from a lane of its choice.
    Pull {
        fetch_inactive: bool,
    },
    Swizzle,
    /// Each lane picks from its own row of 16, or from the neighbouring one.
    WithinRows {
        crossed: bool,
        per_lane: bool,
    },
    SwapHalves,
    /// The odd groups of this many lanes of one register change places with the even groups of another.
    SwapGroups(usize),
}

/// The word that each lane receives. A lane with `None` keeps its old one.
type Words = [Option<Bits>; MAX_LANES];

const UNWRITTEN: Bits = Bits { value: 0, unwritten: u64::MAX };

impl CrossLane {
    pub fn plan(inst: &Inst) -> Option<Self> {
        use Opcode::*;
        Some(match inst.opcode {
            VReadlaneB32 => CrossLane::ReadLane,
            VReadfirstlaneB32 => CrossLane::ReadFirstLane,
            VWritelaneB32 => CrossLane::WriteLane,
            DsPermuteB32 => CrossLane::Push,
            DsBpermuteB32 => CrossLane::Pull { fetch_inactive: false },
            DsBpermuteFiB32 => CrossLane::Pull { fetch_inactive: true },
            DsSwizzleB32 => CrossLane::Swizzle,
            VPermlane16B32 => CrossLane::WithinRows { crossed: false, per_lane: false },
            VPermlanex16B32 => CrossLane::WithinRows { crossed: true, per_lane: false },
            VPermlane16VarB32 => CrossLane::WithinRows { crossed: false, per_lane: true },
            VPermlanex16VarB32 => CrossLane::WithinRows { crossed: true, per_lane: true },
            VPermlane64B32 => CrossLane::SwapHalves,
            VPermlane16SwapB32 => CrossLane::SwapGroups(16),
            VPermlane32SwapB32 => CrossLane::SwapGroups(32),
            _ => return None,
        })
    }

    pub fn run(self, inst: &Inst, registers: &mut Registers, target: Target) {
        let [first, second, ..] = inst.srcs;
        let exec = registers.exec();
        let lanes = registers.lanes;
        let selected = || registers.uniform(second).map(|bits| bits % lanes as u64);
        match self {
            CrossLane::ReadLane => {
                let word = chosen(selected(), |lane| Some(registers.in_lane(first, lane)));
                registers.set_scalar(inst.defs[0], word.unwrap_or(UNWRITTEN));
            }
            CrossLane::ReadFirstLane => {
                let word = registers.in_lane(first, lanes_of(exec).next().unwrap_or(0));
                registers.set_scalar(inst.defs[0], word);
            }
            CrossLane::WriteLane => {
                let lane = selected();
                let word = registers.uniform(first);
                let mut words = [None; MAX_LANES];
                if lane.unwritten == 0 {
                    words[lane.value as usize] = Some(word);
                } else {
                    // Any lane may have been the one.
                    words.fill(Some(UNWRITTEN));
                }
                write(inst.defs[0], &words, registers.all_lanes(), registers);
            }
            CrossLane::SwapGroups(size) => {
                let mut into_first = [None; MAX_LANES];
                let mut into_second = [None; MAX_LANES];
                let fetch_inactive = inst.mods.op_sel & 1 != 0;
                let bound_ctrl = inst.mods.op_sel & 2 != 0;
                let fetch = |operand, from: usize| {
                    if fetch_inactive || exec >> from & 1 == 1 {
                        Some(registers.in_lane(operand, from))
                    } else {
                        bound_ctrl.then_some(Bits::known(0))
                    }
                };
                for lane in 0..MAX_LANES {
                    let is_in_odd_group = lane & size != 0;
                    if is_in_odd_group {
                        into_first[lane] = fetch(inst.defs[1], lane ^ size);
                    } else {
                        into_second[lane] = fetch(inst.defs[0], lane ^ size);
                    }
                }
                write(inst.defs[0], &into_first, exec, registers);
                write(inst.defs[1], &into_second, exec, registers);
            }
            _ => write(inst.defs[0], &self.permuted(inst, registers, target), exec, registers),
        }
    }

    /// What each lane receives, if anything.
    fn permuted(self, inst: &Inst, registers: &Registers, target: Target) -> Words {
        let [first, second, third, ..] = inst.srcs;
        let exec = registers.exec();
        let fetch = |operand, lane: usize, fetch_inactive: bool| {
            let is_readable = fetch_inactive || exec >> lane & 1 == 1;
            if is_readable { Some(registers.in_lane(operand, lane)) } else { None }
        };
        // From gfx10 on, the LDS crossbar spans only half of a 64-lane wave, until gfx12 widens it again.
        let is_narrow = matches!(target.generation(), Generation::Gfx10 | Generation::Gfx11);
        let reach = if is_narrow { 31 } else { registers.lanes as u64 - 1 };
        let addressed = |lane: usize| {
            let Bits { value, unwritten } = registers.in_lane(first, lane);
            let value = (value + inst.mods.offset as u64) >> 2 & reach | lane as u64 & !reach;
            Bits { value, unwritten: unwritten >> 2 & reach }
        };
        let zero = Some(Bits::known(0));

        let mut words = [if matches!(self, CrossLane::Push) { zero } else { None }; MAX_LANES];
        for lane in lanes_of(exec) {
            match self {
                CrossLane::Push if addressed(lane).unwritten != 0 => return [Some(UNWRITTEN); MAX_LANES],
                CrossLane::Push => {
                    words[addressed(lane).value as usize] = Some(registers.in_lane(second, lane))
                }
                CrossLane::Pull { fetch_inactive } => {
                    words[lane] =
                        chosen(addressed(lane), |from| fetch(second, from, fetch_inactive)).or(zero);
                }
                CrossLane::Swizzle => {
                    let from = swizzle_source(inst.mods.offset as u16, lane);
                    words[lane] =
                        if exec >> from & 1 == 1 { Some(registers.in_lane(first, from)) } else { zero };
                }
                CrossLane::WithinRows { crossed, per_lane } => {
                    let table = || {
                        registers.uniform(second).map(|low| low & 0xffff_ffff).join(registers.uniform(third))
                    };
                    let place = if per_lane {
                        registers.in_lane(second, lane)
                    } else {
                        table().map(|all| all >> (4 * (lane % 16)))
                    };
                    let own_row = lane & !15;
                    let row = if crossed { own_row ^ 16 } else { own_row };
                    let fetch_inactive = inst.mods.op_sel & 1 != 0;
                    let bound_ctrl = inst.mods.op_sel & 2 != 0;
                    let word = chosen(place.map(|place| place & 15), |place| {
                        fetch(first, row + place, fetch_inactive)
                    });
                    words[lane] = if bound_ctrl { word.or(zero) } else { word };
                }
                CrossLane::SwapHalves if target.wave64 => {
                    words[lane] = Some(registers.in_lane(first, lane ^ 32))
                }
                // Swapping halves does nothing at all in wave32.
                _ => {}
            }
        }
        words
    }
}

/// What `read` gives for `lane`, or a wholly unwritten word if the lane's number has an unwritten bit.
fn chosen(lane: Bits, read: impl Fn(usize) -> Option<Bits>) -> Option<Bits> {
    if lane.unwritten == 0 { read(lane.value as usize) } else { Some(UNWRITTEN) }
}

fn write(operand: Operand, words: &Words, lanes: u64, registers: &mut Registers) {
    let Operand::Reg(reg) = operand else { return };
    for lane in lanes_of(lanes) {
        if let Some(word) = words[lane] {
            registers.vector[vector_index(reg)].set_lane(lane, word);
        }
    }
}
