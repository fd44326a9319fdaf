//! Interprets the intrinsics that tell a work-item where it is, and the cross-lane ones, which move values
//! between the lanes of a wave: `readlane`, `ballot`, DPP, swizzles and permutations.
//!
//! The IR gives an inactive lane no value, so reading one is undefined unless the instruction says otherwise.

use wavelift_ir::{Intrinsic, Type, Value};

use super::cell::{Cell, any_undefined, ones, repack};
use super::frame::Frame;
use super::setup::Program;
use super::{hardware, reductions, warp};
use crate::launch::Workgroup;
use crate::mask::lanes_of;
use crate::{Fault, Rule};

/// Where a wave is in its launch.
pub(super) struct WavePosition<'a> {
    pub program: &'a Program<'a>,
    pub workgroup: Workgroup,
    pub wave: u32,
}

/// What a lane receives from an intrinsic that moves values.
enum Source {
    /// This argument, as this lane holds it.
    Argument(usize, usize),
    Zero,
    Undefined,
}

impl WavePosition<'_> {
    /// Appends the cells that `lane` gets from any intrinsic that gives a value, matrices aside.
    pub fn execute(
        &self,
        intrinsic: Intrinsic,
        frame: &Frame,
        value: Value,
        lane: usize,
        results: &mut Vec<Cell>,
    ) -> Result<(), Fault> {
        let func = frame.layout.func;
        let ty = func[value].ty;
        let args = func.args(value);
        let width = ty.element_bits();
        let count = ty.lanes() as usize;
        if let Intrinsic::Swap16 | Intrinsic::Swap32 = intrinsic {
            results.extend(swapped(intrinsic, frame, args, lane));
            return Ok(());
        }
        let every_element = match self.source(intrinsic, frame, args, lane)? {
            Some(Source::Argument(index, holder)) if frame.is_active(holder) => {
                results.extend(frame.get(args[index], holder));
                return Ok(());
            }
            Some(Source::Zero) => Some(Cell::default()),
            Some(_) => Some(Cell::UNDEFINED),
            None if let Some(total) = reductions::reduce(intrinsic, frame, value) => Some(total),
            None => warp::execute(intrinsic, frame, args, lane, self.present_lanes())?,
        };
        if let Some(cell) = every_element {
            results.extend((0..count).map(|_| cell.truncate(width)));
        } else {
            let cell = self.compute(intrinsic, frame, value, lane)?.truncate(ty.bits());
            results.extend(repack(&[cell], ty.bits(), width, count));
        }
        Ok(())
    }

    /// The lanes that the wave started with.
    fn present_lanes(&self) -> u64 {
        let size = self.program.wave_size;
        u64::MAX >> (64 - size.min(self.workgroup.items() - self.wave * size))
    }

    /// An intrinsic whose result fits 128 bits. An operand of more than 64 counts as several.
    fn compute(&self, intrinsic: Intrinsic, frame: &Frame, value: Value, lane: usize) -> Result<Cell, Fault> {
        use Intrinsic::*;
        let program = self.program;
        let func = frame.layout.func;
        let args = func.args(value);
        let wave_size = program.wave_size;
        let item = |axis: usize| self.workgroup.item_id(self.wave * wave_size + lane as u32)[axis].into();
        let packed = args.iter().flat_map(|&arg| {
            let ty = func[arg].ty;
            repack(frame.get(arg, lane), ty.element_bits(), 64, ty.bits().div_ceil(64) as usize)
        });
        let cells: Vec<Cell> = packed.collect();
        let bits: Vec<u64> = cells.iter().map(|cell| cell.bits as u64).collect();
        let below = (1u64 << lane) - 1;
        let result: u128 = match intrinsic {
            WorkItemIdX => item(0),
            WorkItemIdY => item(1),
            WorkItemIdZ => item(2),
            WorkgroupIdX => self.workgroup.id[0].into(),
            WorkgroupIdY => self.workgroup.id[1].into(),
            WorkgroupIdZ => self.workgroup.id[2].into(),
            WorkgroupSizeX => program.workgroup_size[0].into(),
            WorkgroupSizeY => program.workgroup_size[1].into(),
            WorkgroupSizeZ => program.workgroup_size[2].into(),
            WorkgroupCountX => program.workgroup_count[0].into(),
            WorkgroupCountY => program.workgroup_count[1].into(),
            WorkgroupCountZ => program.workgroup_count[2].into(),
            ParamPtr => program.arguments.get(bits[0] as usize).copied().unwrap_or(0).into(),
            LaneId => lane as u128,
            LaneMaskEq => (below + 1).into(),
            LaneMaskLt => below.into(),
            LaneMaskLe => (2 * below + 1).into(),
            LaneMaskGt => (!(2 * below + 1)).into(),
            LaneMaskGe => (!below).into(),
            ActiveMask => frame.active.into(),
            DispatchPtr => program.packet.into(),
            KernargPtr => program.kernarg.into(),
            ImplicitArgPtr => program.hidden_arguments.into(),
            // The interpreter has no queue, and each launch is its first.
            QueuePtr | DispatchId => 0,
            WaveId => self.wave.into(),
            StaticLdsSize => program.static_lds.into(),
            WavefrontSize => wave_size.into(),
            LdsKernelId => {
                let id = program.module.functions[program.kernel].attributes.lds_kernel_id;
                return Ok(id.map_or(Cell::UNDEFINED, Cell::of));
            }
            MbcntLo => (u64::from((bits[0] & below).count_ones()) + bits[1]).into(),
            MbcntHi => (u64::from((bits[0] & below >> 32).count_ones()) + bits[1]).into(),
            Ballot => {
                let mut votes = Cell::default();
                for voter in lanes_of(frame.active) {
                    votes = votes.join(frame.scalar(args[0], voter), |all, own| all | own << voter);
                }
                return Ok(votes);
            }
            _ => {
                let first = args.first().map_or(Type::VOID, |&first| func[first].ty);
                let Some(result) = hardware::compute(frame.mode, intrinsic, func[value].ty, first, &bits)
                else {
                    let message = format!("`llvm.{}` cannot be interpreted", intrinsic.name());
                    return Err(Fault::new(Rule::UnknownInstruction, message));
                };
                result
            }
        };
        // These read some bits of their operands only.
        let used = if matches!(intrinsic, MulU24 | MulI24) { ones(24) } else { u128::MAX };
        Ok(Cell::of(result).undefined_if(cells.iter().any(|cell| cell.undefined & used != 0)))
    }

    /// `None` if the intrinsic does not move values.
    fn source(
        &self,
        intrinsic: Intrinsic,
        frame: &Frame,
        args: &[Value],
        lane: usize,
    ) -> Result<Option<Source>, Fault> {
        use Intrinsic::*;
        let size = self.program.wave_size as usize;
        let first = frame.active.trailing_zeros() as usize;
        let number = |index: usize, holder: usize| frame.scalar(args[index], holder).bits as usize;
        let is_undefined = |index: usize, holder: usize| any_undefined(frame.get(args[index], holder));
        let or_zero =
            |index, from| if frame.is_active(from) { Source::Argument(index, from) } else { Source::Zero };
        Ok(Some(match intrinsic {
            ReadFirstLane => Source::Argument(0, first),
            ReadLane | WriteLane if is_undefined(1, first) => Source::Undefined,
            ReadLane => Source::Argument(0, number(1, first) % size),
            WriteLane if number(1, first) % size == lane => Source::Argument(0, first),
            WriteLane => Source::Argument(2, lane),
            DsBpermute if is_undefined(0, lane) => Source::Undefined,
            DsBpermute => or_zero(1, number(0, lane) / 4 % size),
            DsPermute if lanes_of(frame.active).any(|from| is_undefined(0, from)) => Source::Undefined,
            DsPermute => {
                // Of several lanes that send to this one, the highest wins.
                let senders = lanes_of(frame.active).filter(|&from| number(0, from) / 4 % size == lane);
                senders.last().map_or(Source::Zero, |from| Source::Argument(1, from))
            }
            DsSwizzle => or_zero(0, swizzled(number(1, lane), lane)),
            UpdateDpp | MovDpp => {
                let data = usize::from(intrinsic == UpdateDpp);
                let control = number(data + 1, lane);
                let row_mask = number(data + 2, lane);
                let bank_mask = number(data + 3, lane);
                let reads_zero = number(data + 4, lane) == 1;
                let is_enabled = row_mask >> (lane / 16) & 1 == 1 && bank_mask >> (lane / 4 % 4) & 1 == 1;
                let old = if intrinsic == UpdateDpp { Source::Argument(0, lane) } else { Source::Undefined };
                match dpp_source(control, lane)?.filter(|&from| frame.is_active(from)) {
                    Some(from) if is_enabled => Source::Argument(data, from),
                    None if is_enabled && reads_zero => Source::Zero,
                    _ => old,
                }
            }
            Permlane16 | PermlaneX16 | Permlane16Var | PermlaneX16Var => {
                let own_row = lane & !15;
                let row =
                    if matches!(intrinsic, PermlaneX16 | PermlaneX16Var) { own_row ^ 16 } else { own_row };
                let selector = match intrinsic {
                    Permlane16Var | PermlaneX16Var => number(2, lane),
                    _ => number(2 + lane / 8 % 2, first) >> (4 * (lane % 8)),
                };
                let from = row + (selector & 15);
                let fetches_inactive = number(args.len() - 2, lane) == 1;
                let reads_zero = number(args.len() - 1, lane) == 1;
                if frame.is_active(from) || fetches_inactive {
                    Source::Argument(1, from)
                } else if reads_zero {
                    Source::Zero
                } else {
                    Source::Argument(0, lane)
                }
            }
            Shuffle if is_undefined(1, lane) => Source::Undefined,
            Shuffle => Source::Argument(0, number(1, lane) % size),
            MovDpp8 => or_zero(0, lane & !7 | number(1, lane) >> (3 * (lane % 8)) & 7),
            SetInactive | ModeBarrier => Source::Argument(0, lane),
            Permlane64 => Source::Argument(0, (lane ^ 32) % size),
            _ => return Ok(None),
        }))
    }
}

/// The two words of `lane` after the odd rows of the first have changed places with the even rows of the second.
fn swapped(intrinsic: Intrinsic, frame: &Frame, args: &[Value], lane: usize) -> [Cell; 2] {
    let row_size = if intrinsic == Intrinsic::Swap16 { 16 } else { 32 };
    let partner = lane ^ row_size;
    let own = |word: usize| frame.scalar(args[word], lane);
    let other = |word: usize| {
        if frame.is_active(partner) {
            frame.scalar(args[word], partner)
        } else {
            Cell::UNDEFINED.truncate(32)
        }
    };
    if lane & row_size == 0 { [own(0), other(0)] } else { [other(1), own(1)] }
}

/// The lane that `ds_swizzle_b32` reads.
fn swizzled(pattern: usize, lane: usize) -> usize {
    let field = |shift: usize| pattern >> shift & 31;
    let within_half = match pattern & 0xffff {
        0xe000.. => ((lane as u8).reverse_bits() as usize >> 3 >> field(0).count_ones()) | lane & field(0),
        0xc000.. => {
            let turned = if pattern >> 10 & 1 == 1 { lane.wrapping_sub(field(5)) } else { lane + field(5) };
            lane & field(0) | turned & !field(0)
        }
        0x8000.. => lane & !3 | pattern >> (2 * (lane % 4)) & 3,
        _ => (lane & field(0) | field(5)) ^ field(10),
    };
    lane & 32 | within_half & 31
}

/// The lane that a DPP control reads, if it has one. The amdgcn simulator has its own table, so that each
/// checks the other.
fn dpp_source(control: usize, lane: usize) -> Result<Option<usize>, Fault> {
    let row = lane & !15;
    let column = lane & 15;
    let amount = control & 15;
    Ok(match control {
        0..=0xff => Some(lane & !3 | control >> (2 * (lane % 4)) & 3),
        0x101..=0x10f => (column + amount < 16).then_some(lane + amount),
        0x111..=0x11f => column.checked_sub(amount).map(|column| row + column),
        0x121..=0x12f => Some(row + (column + 16 - amount) % 16),
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row + amount),
        0x160..=0x16f => Some(lane ^ amount),
        _ => return Err(Fault::new(Rule::IllegalOperands, format!("{control:#x} is not a DPP control"))),
    })
}
