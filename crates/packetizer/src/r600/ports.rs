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
#[derive(Clone, Copy, Debug)]
pub(super) struct Ports([[u32; 4]; 3]);

/// A port that reads nothing. No register has this number.
const IDLE: u32 = u32::MAX;

impl Ports {
    pub const FREE: Self = Self([[IDLE; 4]; 3]);

    /// Each swizzle that lets one more instruction read, with the ports as it leaves them. Of those that
    /// take the same ports, only the first is given.
    fn ways_to_read(self, reads: &Reads, in_trans: bool) -> impl Iterator<Item = (u8, Self)> {
        let table: &[_] = if in_trans { &TRANS_CYCLES } else { &VECTOR_CYCLES };
        let is_port = reads.map(|read| u8::from(matches!(read, Read::Port(..))));
        let mut tried = 0u32;
        table.iter().zip(0..).filter_map(move |(cycles @ [a, b, c], swizzle)| {
            let way = 1 << (9 * a * is_port[0] + 3 * b * is_port[1] + c * is_port[2]);
            let ports = if tried & way == 0 { self.read(reads, cycles, in_trans)? } else { return None };
            tried |= way;
            Some((swizzle, ports))
        })
    }

    /// The first of those ways.
    pub fn first_way_to_read(&self, reads: &Reads, in_trans: bool) -> Option<(u8, Self)> {
        let table: &[_] = if in_trans { &TRANS_CYCLES } else { &VECTOR_CYCLES };
        table
            .iter()
            .zip(0..)
            .find_map(|(cycles, swizzle)| Some((swizzle, self.read(reads, cycles, in_trans)?)))
    }

    #[inline(always)]
    fn read(mut self, reads: &Reads, cycles: &[u8; 3], in_trans: bool) -> Option<Self> {
        // Slot t spends its first cycles on its constants.
        let constants =
            if in_trans { reads.iter().filter(|&&read| read == Read::Constant).count() } else { 0 };
        for source in 0..3 {
            let cycle = usize::from(cycles[source]);
            match reads[source] {
                Read::Constant if constants > limits::TRANS_CONSTANTS => return None,
                Read::Forwarded | Read::Port(..) if cycle < constants => return None,
                Read::Port(..) if source == 1 && !in_trans && reads[1] == reads[0] => {}
                Read::Port(channel, register) => {
                    let earlier = std::mem::replace(&mut self.0[cycle][channel as usize], register);
                    if earlier != IDLE && earlier != register {
                        return None;
                    }
                }
                _ => {}
            }
        }
        Some(self)
    }

    /// Whether no channel would have more registers to read than cycles. This spares most hopeless searches.
    pub fn has_room_for(mut self, reads: &Reads) -> bool {
        reads.iter().all(|&read| {
            let Read::Port(channel, register) = read else { return true };
            let taken @ [a, b, c] = self.0.map(|cycle| cycle[channel as usize]);
            let spare =
                [a == IDLE || a == b || a == c, b == IDLE || b == c, c == IDLE].iter().position(|&it| it);
            taken.contains(&register)
                || spare.inspect(|&cycle| self.0[cycle][channel as usize] = register).is_some()
        })
    }

    /// Finds swizzles for `insts` by backtracking, in this `order`. The one at `trans`, if any, is in slot t.
    pub fn solve(
        self,
        insts: &[Reads],
        order: &[usize],
        trans: Option<usize>,
        swizzles: &mut [u8],
    ) -> Option<Self> {
        let Some((&first, rest)) = order.split_first() else { return Some(self) };
        self.ways_to_read(&insts[first], trans == Some(first)).find_map(|(swizzle, ports)| {
            swizzles[first] = swizzle;
            ports.solve(insts, rest, trans, swizzles)
        })
    }
}
