//! Reads the bodies of kernels side by side, ahead of their turn.
//!
//! Reading a body can give numbers to types, functions and globals, and a thread's numbers mean nothing to
//! another. So each thread works on a copy of the reader, and its result counts only if it holds no number that
//! the copy has given. Any other kernel, and any with a fault, is read again when its turn comes.

use std::sync::atomic::{AtomicUsize, Ordering};

use cranelift_entity::EntityRef;
use rayon::prelude::*;

use super::Reader;
use super::outline::Wanted;
use crate::collections::Lookup;
use crate::{Function, Kind, Value, limits};

/// Less text than this is read before another thread would have started.
const WORTHWHILE_BYTES: usize = 64 << 10;

/// A kernel that has been read, with what reading it would have done to the reader.
pub(super) struct Early {
    func: Function,
    size: usize,
    callees: Vec<usize>,
}

impl Reader<'_> {
    /// The kernels that could be read ahead, by their places.
    pub(super) fn read_ahead(&self) -> Lookup<usize, Box<Early>> {
        let body = |wanted: &Wanted| if let Wanted::Body(_, place) = *wanted { Some(place) } else { None };
        let (places, mut found): (Vec<_>, _) =
            (self.wanted.iter().filter_map(body).collect(), Lookup::default());
        let bytes: usize = places.iter().map(|&place| self.functions[place].body_length).sum();
        let threads = rayon::current_num_threads().min(places.len()).min(bytes / WORTHWHILE_BYTES);
        if threads > 1 {
            let next = AtomicUsize::new(0);
            let claim = || places.get(next.fetch_add(1, Ordering::Relaxed)).copied();
            let share = |_| self.read_share(claim, limits::INSTRUCTIONS / threads);
            let shares: Vec<_> = (0..threads).into_par_iter().map(share).collect();
            shares.into_iter().flatten().for_each(|(place, early)| _ = found.insert(place, early));
        }
        found
    }

    /// Takes `early` in, as if it were being read now, unless that would meet a limit.
    pub(super) fn accept(&mut self, early: Early) -> Option<Function> {
        self.instructions =
            Some(self.instructions + early.size).filter(|&sum| sum <= limits::INSTRUCTIONS)?;
        early.callees.into_iter().for_each(|place| _ = self.want_function(place));
        Some(early.func)
    }

    /// Reads on a copy what it can `claim`, until there is a fault or `allowance` instructions are used up.
    fn read_share(&self, claim: impl Fn() -> Option<usize>, allowance: usize) -> Vec<(usize, Box<Early>)> {
        let mut copy = self.clone();
        let mut results = Vec::new();
        copy.instructions = limits::INSTRUCTIONS - allowance;
        copy.wanted.clear();
        while let Some(place) = claim() {
            let before = copy.instructions;
            let Ok(func) = copy.function(place) else { break };
            let callee = |wanted| if let Wanted::Body(_, place) = wanted { Some(place) } else { None };
            let callees: Option<Vec<_>> = copy.wanted.drain(..).map(callee).collect();
            let Some(callees) =
                callees.filter(|_| copy.module.functions.len() == self.module.functions.len())
            else {
                break;
            };
            // The next kernel must report its callees too.
            callees.iter().for_each(|&callee| copy.functions[callee].reached = false);
            if self.knows_types_of(&func) {
                results.push((place, Box::new(Early { func, size: copy.instructions - before, callees })));
            }
        }
        results
    }

    fn knows_types_of(&self, func: &Function) -> bool {
        let known = self.module.aggregate_count();
        let values = (0..func.value_count()).map(|index| func[Value::new(index)].ty);
        let mut types =
            values.chain(func.params.iter().filter_map(|param| param.pointee)).chain([func.result]);
        !types.any(|ty| matches!(ty.kind(), Kind::Aggregate(id) if id.index() >= known))
    }
}
