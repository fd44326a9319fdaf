//! Register hints for gfx11's parity rule: the halves of a VOPD pair must not read one source slot from two even
//! registers, or from two odd ones.
//!
//! An operation with one even and one odd source can pair with any other, once its sources are exchanged. One with
//! a single vector source needs that to differ from its neighbour's. So each value gets at most one *opposite*,
//! whose parity it should avoid. A value's first such use decides.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use wavelift_isa::{Encoding, Opcode};
use wavelift_mir::{Bank, Function, VReg};

/// The opposite of each value that has one. Empty where there is no such rule.
pub type Opposites = Vec<PackedOption<VReg>>;

/// Whether `opcode` can be half of a VOPD pair, once it is shrunk.
pub fn may_be_dual(opcode: Opcode) -> bool {
    opcode == Opcode::VFmaF32 || opcode.fits_dual(Encoding::DualY)
}

pub fn opposites(func: &Function) -> Opposites {
    let mut opposites = vec![PackedOption::default(); func.banks.len()];
    let mut oppose = |first: VReg, second: VReg| {
        for (value, opposite) in [(first, second), (second, first)] {
            if value != opposite && opposites[value.index()].is_none() {
                opposites[value.index()] = opposite.into();
            }
        }
    };
    for data in func.blocks.values() {
        let mut previous = None;
        for inst in data.insts.iter().filter(|inst| inst.opcode().is_some_and(may_be_dual)) {
            // The sources of such an instruction are single words, apart from a lane mask that comes last.
            let mut sources = func.words[inst.srcs()].iter().map(|word| Some(word.in_bank(Bank::Vector)?.id));
            let first = sources.next().flatten();
            let second = sources.next().flatten().filter(|_| !inst.src(1).is_empty());
            let last = second.or(first);
            match (first, second, last.zip(previous)) {
                (Some(first), Some(second), _) if inst.opcode() != Some(Opcode::VCndmaskB32) => {
                    oppose(first, second)
                }
                (_, _, Some((own, neighbours))) => oppose(own, neighbours),
                _ => {}
            }
            previous = last;
        }
    }
    opposites
}
