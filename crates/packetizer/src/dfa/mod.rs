//! A deterministic finite automaton (DFA) that knows which operations fit into one bundle.
//!
//! A state stands for every way in which the operations so far could have been given units, so
//! adding one more is a single look-up, and no choice ever has to be undone (Bala and Rubin,
//! *Efficient Instruction Scheduling Using Finite State Automata*).
//!
//! ```
//! use wavelift_packetizer::dfa::{Description, Needs, State, generate};
//!
//! let table = generate(&Description {
//!     name: "toy",
//!     units: &["left", "right"],
//!     classes: &[
//!         Needs { class: "add", one_of_each: &[&["left", "right"]] },
//!         Needs { class: "load", one_of_each: &[&["left"]] },
//!     ],
//! })?;
//! let dfa = table.dfa();
//! let add = dfa.class("add");
//! let load = dfa.class("load");
//! // The addition makes way for the load.
//! assert!(dfa.run(State::EMPTY, [add, load]).is_some());
//! assert!(dfa.run(State::EMPTY, [load, load]).is_none());
//! # Ok::<(), String>(())
//! ```

mod generate;
mod show;

pub use generate::{Description, Needs, Table, generate};

/// In a table, where an operation does not fit.
const REJECT: u16 = u16::MAX;

/// What a bundle holds, as far as it matters to what else fits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State(u16);

impl State {
    /// A bundle without operations.
    pub const EMPTY: Self = Self(0);

    /// Its row in the table.
    pub fn number(self) -> u16 {
        self.0
    }
}

/// A kind of operation, as one automaton numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(u8);

/// A minimal automaton, as a dense table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dfa<'a> {
    /// The columns, in alphabetical order.
    classes: &'a [&'a str],
    /// A row for each state.
    next: &'a [u16],
}

impl<'a> Dfa<'a> {
    pub(crate) const fn new(classes: &'a [&'a str], next: &'a [u16]) -> Self {
        Self { classes, next }
    }

    /// The class called `name`. In a constant, a name that is not there stops the build.
    pub const fn class(self, name: &str) -> Class {
        let mut column = 0;
        while column < self.classes.len() {
            if self.classes[column].eq_ignore_ascii_case(name) {
                return Class(column as u8);
            }
            column += 1;
        }
        panic!("the description has no class of this name")
    }

    /// The state after one more operation, if it fits.
    pub fn step(self, state: State, class: Class) -> Option<State> {
        let next = self.row(state)[usize::from(class.0)];
        (next != REJECT).then_some(State(next))
    }

    /// The state after all these operations, if they fit.
    pub fn run(self, state: State, classes: impl IntoIterator<Item = Class>) -> Option<State> {
        classes.into_iter().try_fold(state, |state, class| self.step(state, class))
    }

    /// Whether nothing more fits.
    pub fn is_full(self, state: State) -> bool {
        self.row(state).iter().all(|&next| next == REJECT)
    }

    /// How many states there are.
    pub fn state_count(self) -> usize {
        self.next.len() / self.classes.len()
    }

    /// The table as bytes: each class's name and a zero, then the rows in little-endian order.
    pub fn bytes(self) -> Vec<u8> {
        let names = self.classes.iter().flat_map(|name| name.bytes().chain([0]));
        names.chain(self.next.iter().flat_map(|next| next.to_le_bytes())).collect()
    }

    /// The 64-bit FNV-1a hash of [`Dfa::bytes`].
    pub fn hash(self) -> u64 {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        self.bytes().into_iter().fold(0xcbf2_9ce4_8422_2325, mix)
    }

    fn row(self, state: State) -> &'a [u16] {
        &self.next[usize::from(state.0) * self.classes.len()..][..self.classes.len()]
    }
}
