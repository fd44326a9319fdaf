//! The search for bank swizzles, by backtracking. LLVM's counterpart is `R600InstrInfo::fitsReadPortLimitations`.
//!
//! A bundle reads its registers in three cycles, and each cycle reads one register of each channel.
//! An instruction's swizzle says in which cycle it takes each source. Virtual registers count as
//! different here. That is safe, since two that are read together cannot become one GPR.

use cranelift_bitset::ScalarBitSet;
use wavelift_isa::r600::{Channel, TRANS_CYCLES, VECTOR_CYCLES, limits};

/// How one source is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Read {
    /// The instruction has no such source.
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

/// The two kinds of slot, which read their sources in different cycles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SlotKind {
    Vector,
    Trans,
}

impl SlotKind {
    /// The kind for the instruction at `index`, if the one at `trans` is in t.
    pub fn of(index: usize, trans: Option<usize>) -> Self {
        if trans == Some(index) { Self::Trans } else { Self::Vector }
    }

    /// For each swizzle, the cycle in which it reads each source.
    fn swizzles(self) -> &'static [[u8; 3]] {
        match self {
            Self::Vector => &VECTOR_CYCLES,
            Self::Trans => &TRANS_CYCLES,
        }
    }
}

/// For each cycle and channel, the register that is read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ports([[u32; 4]; 3]);

/// A port that reads nothing. No register has this number.
const IDLE: u32 = u32::MAX;

impl Ports {
    pub const FREE: Self = Self([[IDLE; 4]; 3]);

    /// The first swizzle that lets one more instruction read, with the ports as it leaves them.
    pub fn first_way_to_read(&self, reads: &Reads, kind: SlotKind) -> Option<(u8, Self)> {
        let mut swizzles = kind.swizzles().iter().zip(0..);
        swizzles.find_map(|(cycles, swizzle)| Some((swizzle, self.read(reads, cycles, kind)?)))
    }

    /// The ports after one more instruction has read its sources in these `cycles`, if it can.
    #[inline(always)]
    fn read(mut self, reads: &Reads, cycles: &[u8; 3], kind: SlotKind) -> Option<Self> {
        let in_trans = kind == SlotKind::Trans;
        // Slot t spends its first cycles on its constants.
        let constants =
            if in_trans { reads.iter().filter(|&&read| read == Read::Constant).count() } else { 0 };
        for source in 0..3 {
            let cycle = usize::from(cycles[source]);
            match reads[source] {
                Read::Constant if constants > limits::TRANS_CONSTANTS => return None,
                Read::Forwarded | Read::Port(..) if cycle < constants => return None,
                // A vector slot reads a register once if it is both of the first two sources.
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
        for &read in reads {
            let Read::Port(channel, register) = read else { continue };
            let [a, b, c] = self.0.map(|cycle| cycle[channel as usize]);
            if [a, b, c].contains(&register) {
                continue;
            }
            // A cycle is spare if it is idle, or repeats a later one.
            let is_spare = [a == IDLE || a == b || a == c, b == IDLE || b == c, c == IDLE];
            let Some(cycle) = is_spare.iter().position(|&is_spare| is_spare) else { return false };
            self.0[cycle][channel as usize] = register;
        }
        true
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
        let reads = &insts[first];
        let kind = SlotKind::of(first, trans);
        let [port_a, port_b, port_c] = reads.map(|read| u8::from(matches!(read, Read::Port(..))));
        let mut tried = ScalarBitSet::<u32>::new();
        for (cycles, swizzle) in kind.swizzles().iter().zip(0..) {
            // Swizzles that differ only in sources without a port are equivalent. This numbers them in base 3.
            let key = 9 * cycles[0] * port_a + 3 * cycles[1] * port_b + cycles[2] * port_c;
            if tried.contains(key) {
                continue;
            }
            let Some(ports) = self.read(reads, cycles, kind) else { continue };
            tried.insert(key);
            swizzles[first] = swizzle;
            if let Some(solution) = ports.solve(insts, rest, trans, swizzles) {
                return Some(solution);
            }
        }
        None
    }
}
