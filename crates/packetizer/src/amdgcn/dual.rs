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

/// How one instruction would be half of a pair.
#[derive(Clone, Copy)]
pub struct DualHalf {
    class: Class,
    /// For the first two sources, where [`Hazards::VOPD_PARITY`] applies: 1 for an even VGPR, 2 for an odd one.
    parities: [u8; 2],
}

impl DualHalf {
    /// Whether the two first sources, or the two second ones, are VGPRs that are both even or both odd.
    fn shares_parity(self, other: Self) -> bool {
        self.parities[0] & other.parities[0] | self.parities[1] & other.parities[1] != 0
    }

    fn commuted(self) -> Self {
        Self { parities: [self.parities[1], self.parities[0]], ..self }
    }
}

impl Pairing for Dual {
    type Half = DualHalf;

    fn half(&self, inst: &Inst) -> Option<DualHalf> {
        let fits = inst.encoding == Encoding::E32 && inst.opcode.fits_dual(Encoding::DualY);
        if !fits {
            return None;
        }
        let result = inst.defs[0].reg()?;
        let class =
            CLASSES[usize::from(inst.opcode.fits_dual(Encoding::DualX))][usize::from(result.index % 2)];
        let parity = |source: usize| match inst.srcs[source].reg() {
            Some(reg) if reg.file == File::Vector => 1 << (reg.index % 2),
            _ => 0,
        };
        let parities = if self.0.suffers(Hazards::VOPD_PARITY) { [parity(0), parity(1)] } else { [0; 2] };
        Some(DualHalf { class, parities })
    }

    fn may_join(&self, first: DualHalf, second: DualHalf) -> bool {
        VOPD.run(State::EMPTY, [first.class, second.class]).is_some()
            && !(first.shares_parity(second) && first.shares_parity(second.commuted()))
    }

    fn join(&self, first: (&Inst, DualHalf), second: (&Inst, DualHalf)) -> Option<(Inst, Option<Inst>)> {
        let (x, y) =
            if first.0.opcode.fits_dual(Encoding::DualX) { (first.0, second.0) } else { (second.0, first.0) };
        // gfx12 forbids Y to read what X writes, and later passes take the halves to run in their order.
        if x.written().any(|result| y.reads(result)) {
            return None;
        }
        let fit = |x: &Inst, y: &Inst| {
            check_ports(x, y, self.0).ok()?;
            Some((Inst { encoding: Encoding::DualX, ..*x }, Some(Inst { encoding: Encoding::DualY, ..*y })))
        };
        if !first.1.shares_parity(second.1)
            && let Some(pair) = fit(x, y)
        {
            return Some(pair);
        }
        // To commute either half has the same effect on the banks, and to commute both has none.
        if first.1.shares_parity(second.1.commuted()) {
            return None;
        }
        match self.commuted(y, Encoding::DualY) {
            Some(y) => fit(x, &y),
            None => fit(&self.commuted(x, Encoding::DualX)?, y),
        }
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
