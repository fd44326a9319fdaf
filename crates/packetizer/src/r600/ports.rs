//! The search for bank swizzles.
//!
//! A bundle reads its registers in three cycles, and each cycle reads one register of each channel.
//! An instruction's swizzle says in which cycle it takes each source. Virtual registers count as
//! different here. That is safe, since two that are read together cannot become one GPR.

use wavelift_isa::r600::{Channel, TRANS_CYCLES, VECTOR_CYCLES, limits};

/// How one source is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Read {
    /// It is not.
    #[default]
    Nothing,
    /// As a constant.
    Constant,
    /// From PV or PS.
    Forwarded,
    /// Through a port of this channel. The number tells registers apart.
    Port(Channel, u32),
}

/// The sources of one instruction.
pub(super) type Reads = [Read; 3];

/// For each cycle and channel, the register that is read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ports([[Option<u32>; 4]; 3]);

impl Ports {
    /// Each swizzle that lets one more instruction read, with the ports as it leaves them.
    #[inline]
    pub fn ways_to_read(self, reads: &Reads, in_trans: bool) -> impl Iterator<Item = (u8, Self)> {
        let table: &[_] = if in_trans { &TRANS_CYCLES } else { &VECTOR_CYCLES };
        table
            .iter()
            .zip(0..)
            .filter_map(move |(cycles, swizzle)| Some((swizzle, self.read(reads, cycles, in_trans)?)))
    }

    #[inline]
    fn read(mut self, reads: &Reads, cycles: &[u8; 3], in_trans: bool) -> Option<Self> {
        // Slot t spends its first cycles on its constants.
        let constants =
            if in_trans { reads.iter().filter(|&&read| read == Read::Constant).count() } else { 0 };
        for (source, (&read, &cycle)) in reads.iter().zip(cycles).enumerate() {
            match read {
                Read::Constant if constants > limits::TRANS_CONSTANTS => return None,
                Read::Forwarded | Read::Port(..) if usize::from(cycle) < constants => return None,
                Read::Port(..) if source == 1 && !in_trans && read == reads[0] => {}
                Read::Port(channel, register) => {
                    if *self.0[usize::from(cycle)][channel as usize].get_or_insert(register) != register {
                        return None;
                    }
                }
                _ => {}
            }
        }
        Some(self)
    }

    /// Whether the registers that are new in `reads` could have ports at all. This spares most hopeless searches.
    pub fn has_room_for(&self, reads: &Reads) -> bool {
        reads.iter().all(|&read| match read {
            Read::Port(channel, register) => {
                let [a, b, c] = self.0.map(|cycle| cycle[channel as usize]);
                let taken = [a, b, c];
                taken.contains(&None) || taken.contains(&Some(register)) || a == b || b == c || a == c
            }
            _ => true,
        })
    }

    /// Finds swizzles for all of `insts` by backtracking. The one at `trans`, if any, is in slot t.
    pub fn solve(self, insts: &[Reads], trans: Option<usize>, swizzles: &mut [u8]) -> Option<Self> {
        let Some((reads, earlier)) = insts.split_last() else { return Some(self) };
        // An instruction that needs no port has nothing to gain from another swizzle.
        let tries = if reads.iter().any(|read| matches!(read, Read::Port(..))) { usize::MAX } else { 1 };
        self.ways_to_read(reads, trans == Some(earlier.len())).take(tries).find_map(|(swizzle, ports)| {
            swizzles[earlier.len()] = swizzle;
            ports.solve(earlier, trans, swizzles)
        })
    }
}
