//! `mbarrier`: a barrier that is an object in shared memory, as sm_80 has it.
//!
//! It counts arrivals down. At zero its *phase* is complete, and the count starts again. Threads do not wait at it, but
//! poll for the end of a phase, so each instruction is an atomic update of its 64 opaque bits.

use super::access::SHARED;
use super::decode::{Argument, Decoded, WORD, ordinary};
use super::mnemonic::{Mnemonic, Type};
use super::program::{Address, Formula, Operand, Operation, Space};

pub(super) const OBJECT: Type = Type::unsigned(64);

const COUNT_BITS: u32 = 20;
const COUNT_MASK: u64 = (1 << COUNT_BITS) - 1;
const PHASE_BIT: u32 = 63;

/// The fields of an object, which are also those of the *state* that an arrival gives.
struct Barrier {
    pending: u64,
    expected: u64,
    /// Whether the current phase is odd.
    parity: u64,
}

impl Barrier {
    fn unpack(bits: u64) -> Self {
        Self {
            pending: bits & COUNT_MASK,
            expected: bits >> COUNT_BITS & COUNT_MASK,
            parity: bits >> PHASE_BIT,
        }
    }

    fn pack(self) -> u64 {
        self.pending & COUNT_MASK | (self.expected & COUNT_MASK) << COUNT_BITS | self.parity << PHASE_BIT
    }
}

/// The update for as many arrivals as its source says. Those that *drop* are not expected in later phases.
fn arrival(drops: bool) -> Formula {
    Box::new(move |[old, count, ..]| {
        let mut barrier = Barrier::unpack(old);
        barrier.pending = barrier.pending.wrapping_sub(count);
        if drops {
            barrier.expected = barrier.expected.wrapping_sub(count);
        }
        if barrier.pending == 0 {
            barrier.pending = barrier.expected;
            barrier.parity ^= 1;
        }
        barrier.pack()
    })
}

fn object_address(mnemonic: &mut Mnemonic, argument: &Argument) -> Option<Address> {
    mnemonic.take_one_of(&["b64"])?;
    argument.address(if mnemonic.take_one_of(SHARED).is_some() { Space::Shared } else { Space::Generic })
}

pub(super) fn decode(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    let action = mnemonic.take_first()?;
    Some(match (action, arguments) {
        ("init", [object, count]) => {
            let initial =
                |[_, count, ..]: [u64; 4]| Barrier { pending: count, expected: count, parity: 0 }.pack();
            let operation =
                Operation::Atomic(object_address(mnemonic, object)?, OBJECT, 1, Box::new(initial));
            (operation, vec![], vec![count.source(WORD)?])
        }
        // What is left cannot be used until it is written again.
        ("inval", [object]) => {
            (Operation::Store(object_address(mnemonic, object)?, OBJECT), vec![], vec![Operand::Sink])
        }
        ("arrive" | "arrive_drop", [state, object, count @ ..]) if count.len() <= 1 => {
            mnemonic.take("noComplete");
            let count = count.first().map_or(Some(Operand::Constant(1)), |count| count.source(WORD))?;
            let update = arrival(action == "arrive_drop");
            (
                Operation::Atomic(object_address(mnemonic, object)?, OBJECT, 1, update),
                vec![state.result()?],
                vec![count],
            )
        }
        ("test_wait" | "try_wait", [is_complete, object, phase]) => {
            let parity_bit = if mnemonic.take("parity") { 0 } else { PHASE_BIT };
            let test =
                move |[now, phase, ..]: [u64; 4]| Barrier::unpack(now).parity ^ phase >> parity_bit & 1;
            let operation = Operation::TestPhase(object_address(mnemonic, object)?, Box::new(test));
            (operation, vec![is_complete.result()?], vec![phase.source(OBJECT)?])
        }
        ("pending_count", _) if mnemonic.take("b64") => {
            let pending = |[state, ..]: [u64; 4]| Barrier::unpack(state).pending;
            ordinary(Operation::Compute(Box::new(pending)), arguments, 1, OBJECT)?
        }
        _ => return None,
    })
}

/// `cp.async.mbarrier.arrive`. Without `.noinc` it also adds the arrival that it makes, so the count stays.
pub(super) fn decode_arrival_of_copies(mnemonic: &mut Mnemonic, object: &Argument) -> Option<Decoded> {
    mnemonic.take_one_of(&["arrive"])?;
    let count = Operand::Constant(mnemonic.take("noinc").into());
    Some((
        Operation::ArriveAfterCopies(object_address(mnemonic, object)?, arrival(false)),
        vec![],
        vec![count],
    ))
}
