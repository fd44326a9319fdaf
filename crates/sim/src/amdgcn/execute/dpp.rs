//! DPP (data-parallel primitives): the modifier with which a vector instruction reads its first source from
//! another lane.
//!
//! A *row* is 16 lanes and a *bank* is 4 lanes of a row. `semantics::shuffle` says which lane each control reads.

use wavelift_isa::{Dpp, Target};

use crate::amdgcn::semantics::lane::{MAX_LANES, Plane};
use crate::amdgcn::semantics::shuffle::dpp_source;
use crate::mask::{lanes_of, mask_of};

/// A DPP control word, worked out for every lane.
pub struct LaneShuffle {
    /// The lane that each lane reads, unless that is out of range.
    from: [Option<u8>; MAX_LANES],
    /// The lanes that the row and bank masks let be written.
    enabled: u64,
    /// Whether a lane with no source reads zero. Otherwise it is not written.
    reads_zero: bool,
    /// Whether an inactive lane can be a source.
    fetch_inactive: bool,
}

impl LaneShuffle {
    /// `None` if the control word is reserved on `target`.
    pub fn plan(dpp: Dpp, target: Target) -> Option<Self> {
        let mut shuffle = LaneShuffle {
            from: [None; MAX_LANES],
            enabled: 0,
            reads_zero: dpp.bound_ctrl || dpp.eight_lanes,
            fetch_inactive: dpp.fetch_inactive,
        };
        for lane in 0..target.wave_size() as usize {
            let from = if dpp.eight_lanes {
                // DPP8 has three bits for each lane of a group of eight.
                let selector = dpp.control >> (3 * (lane & 7)) & 7;
                Some(lane & !7 | selector as usize)
            } else {
                dpp_source(dpp.control as u16, lane, target.generation())?
            };
            shuffle.from[lane] = from.map(|lane| lane as u8);
            let row_is_enabled = dpp.row_mask >> (lane / 16) & 1 == 1;
            let bank_is_enabled = dpp.bank_mask >> (lane / 4 % 4) & 1 == 1;
            if dpp.eight_lanes || row_is_enabled && bank_is_enabled {
                shuffle.enabled |= 1 << lane;
            }
        }
        Some(shuffle)
    }

    fn source(&self, lane: usize, exec: u64) -> Option<usize> {
        self.from[lane].map(usize::from).filter(|from| self.fetch_inactive || exec >> from & 1 == 1)
    }

    /// The lanes that get a result.
    pub fn written(&self, exec: u64) -> u64 {
        let has_input = |&lane: &usize| self.reads_zero || self.source(lane, exec).is_some();
        mask_of(lanes_of(exec & self.enabled).filter(has_input))
    }

    /// Replaces each lane's word by that of its source, or by zero.
    pub fn apply(&self, planes: &mut [Plane; 2], exec: u64) {
        for plane in planes {
            let before = *plane;
            *plane = std::array::from_fn(|lane| self.source(lane, exec).map_or(0, |from| before[from]));
        }
    }
}
