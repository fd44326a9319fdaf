//! VOPD pairs. The automaton knows which halves and write ports two instructions can share; what depends
//! on their sources is settled afterwards, by exchanging operands until the read ports suffice.

use wavelift_isa::{Encoding, File, Inst, Target, check_pair};

use super::Pairing;
use crate::dfa::{Class, State};
use crate::tables::VOPD;

/// By whether the operation exists in the first half too, and then by the lowest bit of its result.
const CLASSES: [[Class; 2]; 2] = [
    [VOPD.class("second.even"), VOPD.class("second.odd")],
    [VOPD.class("either.even"), VOPD.class("either.odd")],
];

pub struct Dual(pub Target);

impl Pairing for Dual {
    type Half = Class;

    #[inline]
    fn half(&self, inst: &Inst) -> Option<Class> {
        let fits = inst.encoding == Encoding::E32 && inst.opcode.fits_dual(Encoding::DualY);
        let result = inst.defs[0].reg().filter(|_| fits)?;
        Some(CLASSES[usize::from(inst.opcode.fits_dual(Encoding::DualX))][usize::from(result.index % 2)])
    }

    fn join(&self, first: (&Inst, Class), second: (&Inst, Class)) -> Option<(Inst, Option<Inst>)> {
        VOPD.run(State::EMPTY, [first.1, second.1])?;
        let (x, y) =
            if first.0.opcode.fits_dual(Encoding::DualX) { (first.0, second.0) } else { (second.0, first.0) };
        self.spellings(x, Encoding::DualX).find_map(|x| {
            let y = self.spellings(y, Encoding::DualY).find(|y| check_pair(&x, y, self.0).is_ok())?;
            Some((x, Some(y)))
        })
    }
}

impl Dual {
    /// `inst` as this half of a pair: as it is, and with its sources exchanged.
    fn spellings(&self, inst: &Inst, encoding: Encoding) -> impl Iterator<Item = Inst> {
        let commuted = std::iter::once_with(|| inst.commuted(self.0)).flatten();
        let commuted = commuted.filter(|other| other.srcs[1].is_in(File::Vector));
        std::iter::once(*inst).chain(commuted).map(move |inst| Inst { encoding, ..inst })
    }
}
