//! Interprets NVIDIA's warp-level intrinsics, which take a mask of lanes: shuffles, votes and reductions.
//!
//! The lanes of a wave run in lockstep here, so all that the mask names must be active together. The PTX
//! interpreter has no such limit.

use wavelift_ir::{Intrinsic, Value};

use super::cell::{Cell, any_undefined};
use super::frame::Frame;
use crate::mask::{lanes_of, mask_of};
use crate::{Fault, Rule};

/// What `lane` gets, if `intrinsic` is one of these. `present` has a bit for each lane of the wave.
pub(super) fn execute(
    intrinsic: Intrinsic,
    frame: &Frame,
    args: &[Value],
    lane: usize,
    present: u64,
) -> Result<Option<Cell>, Fault> {
    use Intrinsic::*;
    let (mask, data) = match intrinsic {
        WarpSync => (args[0], args[0]),
        ShuffleIdx | ShuffleUp | ShuffleDown | ShuffleBfly => (args[0], args[1]),
        VoteAll | VoteAny | VoteUni | VoteBallot | MatchAny => (args[0], args[1]),
        ReduxAdd | ReduxMin | ReduxMax | ReduxUMin | ReduxUMax | ReduxAnd | ReduxOr | ReduxXor => {
            (args[1], args[0])
        }
        _ => return Ok(None),
    };
    let members = frame.scalar(mask, lane).bits as u64 & present;
    if members & !frame.active != 0 || members >> lane & 1 == 0 {
        let fault = Fault::new(Rule::UnknownInstruction, "the lanes of this mask are not all here together");
        return Err(fault.with_cure("compile the kernel, and run its PTX"));
    }
    let cells: Vec<_> = lanes_of(members).map(|member| frame.scalar(data, member)).collect();
    let words = cells.iter().map(|cell| cell.bits as u32);
    let own = frame.scalar(data, lane).bits;
    let lanes_with = |bits| {
        let holders = lanes_of(members).filter(|&member| frame.scalar(data, member).bits == bits);
        mask_of(holders) as u32
    };
    let result: u32 = match intrinsic {
        WarpSync => 0,
        VoteAll | ReduxAnd => words.fold(u32::MAX, |all, word| all & word),
        VoteAny | ReduxOr => words.fold(0, |any, word| any | word),
        VoteUni => (u64::from(lanes_with(own)) == members).into(),
        VoteBallot => lanes_with(1),
        MatchAny => lanes_with(own),
        ReduxXor => words.fold(0, |odd, word| odd ^ word),
        ReduxAdd => words.fold(0, u32::wrapping_add),
        ReduxUMin => words.min().unwrap_or(0),
        ReduxUMax => words.max().unwrap_or(0),
        ReduxMin => words.min_by_key(|&word| word as i32).unwrap_or(0),
        ReduxMax => words.max_by_key(|&word| word as i32).unwrap_or(0),
        _ => {
            let controls = [args[2], args[3]].map(|arg| frame.scalar(arg, lane));
            let source = shuffled(intrinsic, lane, controls.map(|cell| cell.bits as usize));
            let is_known = members >> source & 1 == 1 && !any_undefined(&controls);
            return Ok(Some(if is_known { frame.scalar(data, source) } else { Cell::UNDEFINED }));
        }
    };
    Ok(Some(Cell::of(result).undefined_if(any_undefined(&cells))))
}

/// The lane that `lane` reads; itself if the other is past the bound of its segment.
fn shuffled(intrinsic: Intrinsic, lane: usize, [operand, bounds]: [usize; 2]) -> usize {
    let operand = operand % 32;
    let kept = (bounds >> 8) % 32;
    let in_segment = |place: usize| lane & kept | place & !kept;
    let bound = in_segment(bounds % 32);
    let source = match intrinsic {
        Intrinsic::ShuffleUp => {
            return lane.checked_sub(operand).filter(|&source| source >= bound).unwrap_or(lane);
        }
        Intrinsic::ShuffleDown => lane + operand,
        Intrinsic::ShuffleBfly => lane ^ operand,
        _ => in_segment(operand),
    };
    if source <= bound { source } else { lane }
}
