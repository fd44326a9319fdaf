//! Liveness analysis and live ranges for R600. LLVM's counterpart is `LiveIntervals`.

use cranelift_entity::EntityRef;
use wavelift_ir::Block;

use super::Function;
use crate::liveness::Mentions;
use crate::{Bank, Liveness, VReg};

/// What is live between the blocks of `func`, in SSA form or not.
pub fn liveness(func: &Function) -> Liveness {
    let mut mentions = Mentions::new(func.regs.len());
    for (block, data) in func.blocks.iter() {
        for phi in &data.phis {
            mentions.write(phi.def, block);
            for (input, &pred) in phi.inputs.iter().zip(&data.preds) {
                if let Some(reg) = input.reg() {
                    mentions.read_at_exit(reg, pred);
                }
            }
        }
        for bundle in data.bundles() {
            for inst in bundle {
                inst.for_each_use(|reg| mentions.read(reg, block));
            }
            for inst in bundle {
                inst.for_each_def(|reg| mentions.write(reg, block));
            }
        }
    }
    mentions.solve(func, |_| Bank::Vector, None)
}

/// A stretch of *points* in which a register is live. There is a point at the top of each block and one
/// after each bundle, so a register that a bundle reads for the last time is free for its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LiveRange {
    /// The first point.
    pub start: u32,
    /// One more than the last.
    pub end: u32,
}

/// Numbers the points of `blocks` in that order, and reports every live range with whether it is read.
/// Those of one register come in ascending order of blocks. Gives the number of points.
pub fn live_ranges(
    func: &Function,
    liveness: &Liveness,
    blocks: impl Iterator<Item = Block>,
    mut report: impl FnMut(VReg, LiveRange, bool),
) -> u32 {
    // Where the live range that the backward walk is in ends; zero outside one.
    let mut ends = vec![0; func.regs.len()];
    let mut top = 0;
    for block in blocks {
        let data = &func.blocks[block];
        let bottom = top + 1 + data.bundles().count() as u32;
        for reg in liveness.live_out(block).iter() {
            ends[reg.index()] = bottom;
        }
        let mut define = |ends: &mut [u32], reg: VReg, start: u32| {
            let end = std::mem::take(&mut ends[reg.index()]);
            report(reg, LiveRange { start, end: end.max(start + 1) }, end != 0);
        };
        for (bundle, point) in data.bundles().rev().zip((top..bottom).rev()) {
            for inst in bundle {
                inst.for_each_def(|reg| define(&mut ends, reg, point));
            }
            for inst in bundle {
                inst.for_each_use(|reg| ends[reg.index()] = ends[reg.index()].max(point));
            }
        }
        for reg in data.phis.iter().map(|phi| phi.def).chain(liveness.live_in(block).iter()) {
            define(&mut ends, reg, top);
        }
        top = bottom;
    }
    top
}
