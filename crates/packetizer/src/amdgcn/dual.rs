//! Dual issue on RDNA (VOPD), like LLVM's `GCNCreateVOPD`: two operations, the *halves* X and Y, in one instruction.
//!
//! The automaton knows which halves and write ports two instructions can share. What depends on their sources is
//! checked afterwards, and operands are commuted until the register banks can supply them all.

use wavelift_isa::{Encoding, File, Hazards, Inst, Target, check_ports};

use super::Pairing;
use crate::dfa::{Class, State};
use crate::tables::VOPD;

/// By whether the operation exists in the first half too, and then by the lowest bit of its result.
const CLASSES: [[Class; 2]; 2] = [
    [VOPD.class("second.even"), VOPD.class("second.odd")],
    [VOPD.class("either.even"), VOPD.class("either.odd")],
];

/// Pairing by dual issue, for one target.
pub struct Dual(pub Target);

impl Pairing for Dual {
    type Half = Class;

    fn half(&self, inst: &Inst) -> Option<Class> {
        let fits = inst.encoding == Encoding::E32 && inst.opcode.fits_dual(Encoding::DualY);
        if !fits {
            return None;
        }
        let result = inst.defs[0].reg()?;
        Some(CLASSES[usize::from(inst.opcode.fits_dual(Encoding::DualX))][usize::from(result.index % 2)])
    }

    fn may_join(&self, first: Class, second: Class) -> bool {
        VOPD.run(State::EMPTY, [first, second]).is_some()
    }

    fn join(&self, first: (&Inst, Class), second: (&Inst, Class)) -> Option<(Inst, Option<Inst>)> {
        let (x, y) =
            if first.0.opcode.fits_dual(Encoding::DualX) { (first.0, second.0) } else { (second.0, first.0) };
        // gfx12 forbids Y to read what X writes, and later passes take the halves to run in their order.
        if x.written().any(|result| y.reads(result)) {
            return None;
        }
        let fit = |x: &Inst, y: &Inst| {
            if self.0.suffers(Hazards::VOPD_PARITY) && share_parity(x, y) {
                return None;
            }
            check_ports(x, y, self.0).ok()?;
            Some((Inst { encoding: Encoding::DualX, ..*x }, Some(Inst { encoding: Encoding::DualY, ..*y })))
        };
        let fit_either_way = |x: &Inst| fit(x, y).or_else(|| fit(x, &self.commuted(y, Encoding::DualY)?));
        fit_either_way(x).or_else(|| fit_either_way(&self.commuted(x, Encoding::DualX)?))
    }
}

impl Dual {
    /// `inst` with its sources exchanged, if it can then be this half of a pair.
    fn commuted(&self, inst: &Inst, half: Encoding) -> Option<Inst> {
        if !inst.srcs[0].is_in(File::Vector) {
            return None;
        }
        inst.commuted(self.0).filter(|other| other.opcode.fits_dual(half))
    }
}

/// Whether both take their first source, or both their second, from VGPRs that are both even or both odd.
fn share_parity(x: &Inst, y: &Inst) -> bool {
    let parity = |inst: &Inst, slot: usize| {
        let vgpr = inst.srcs[slot].reg().filter(|reg| reg.file == File::Vector)?;
        Some(vgpr.index % 2)
    };
    (0..2).any(|slot| parity(x, slot).is_some() && parity(x, slot) == parity(y, slot))
}
