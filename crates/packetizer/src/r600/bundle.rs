//! One bundle while it fills: checks that each new instruction fits the slots, the constants and the read ports.
//!
//! The automaton decides whether there is a slot for another instruction. It commits to no slot, and nor does this
//! module. The vector slots x, y, z and w all read their sources alike, so the ports only need to know which
//! instruction is in the transcendental slot t, and that is chosen afresh whenever the bundle needs it. Slots are
//! assigned at the end.

use std::cmp::Reverse;

use cranelift_bitset::ScalarBitSet;
use smallvec::SmallVec;
use wavelift_isa::r600::{Channel, Chip, Slot, Slots, Value, limits};
use wavelift_mir::r600::{Operand, Src};

use super::ports::{Ports, Read, Reads, SlotKind};
use crate::dfa::{Class, Dfa, State};
use crate::tables;

/// The most instructions in a bundle.
pub(super) const MAX_SLOTS: usize = 5;

/// A chip's automaton, and its classes. Each array has the class for x, y, z and w, and then for any channel.
pub(super) struct Automaton {
    pub dfa: Dfa<'static>,
    any: [Class; 5],
    vector: [Class; 5],
    trans: Class,
    whole: Class,
}

const fn by_channel(dfa: Dfa, [x, y, z, w, open]: [&str; 5]) -> [Class; 5] {
    [dfa.class(x), dfa.class(y), dfa.class(z), dfa.class(w), dfa.class(open)]
}

impl Automaton {
    const VECTOR: [&str; 5] = ["vector.x", "vector.y", "vector.z", "vector.w", "vector"];
    const CYPRESS: Self = Self::new(tables::CYPRESS, ["any.x", "any.y", "any.z", "any.w", "any"]);
    const CAYMAN: Self = Self::new(tables::CAYMAN, Self::VECTOR);

    const fn new(dfa: Dfa<'static>, any: [&str; 5]) -> Self {
        let any = by_channel(dfa, any);
        let vector = by_channel(dfa, Self::VECTOR);
        Self { dfa, any, vector, trans: dfa.class("trans"), whole: dfa.class("whole") }
    }

    pub fn of(chip: &Chip) -> &'static Self {
        if chip.has_trans { &Self::CYPRESS } else { &Self::CAYMAN }
    }

    pub fn class(&self, Demand { slots, channel }: Demand) -> Class {
        let column = channel.map_or(4, |channel| channel as usize);
        match slots {
            Slots::Any => self.any[column],
            Slots::Vector | Slots::First => self.vector[column],
            Slots::Three if channel == Some(Channel::W) => self.whole,
            Slots::Trans | Slots::Three => self.trans,
            Slots::Four | Slots::Disputed | Slots::Absent => self.whole,
        }
    }
}

/// What an instruction asks of the slots.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub slots: Slots,
    /// The channel that it must write, if that is settled.
    pub channel: Option<Channel>,
}

/// Where an instruction ends up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Assignment {
    pub slot: Slot,
    pub channel: Channel,
    pub swizzle: u8,
}

/// The different constants of one kind that a bundle reads.
#[derive(Clone, Copy)]
struct Pool<const SIZE: usize>([Option<Operand>; SIZE]);

impl<const SIZE: usize> Pool<SIZE> {
    /// Adds `constant` unless it is there already, and tells whether there was room.
    fn add(&mut self, constant: Operand) -> bool {
        for entry in &mut self.0 {
            if entry.is_none() {
                *entry = Some(constant);
            }
            if *entry == Some(constant) {
                return true;
            }
        }
        false
    }
}

pub(super) struct Bundle {
    automaton: &'static Automaton,
    has_trans: bool,
    state: State,
    demands: SmallVec<[Demand; MAX_SLOTS]>,
    reads: [Reads; MAX_SLOTS],
    literals: Pool<{ limits::LITERALS }>,
    /// The halves of the constant cache's lines, of two dwords each, that the bundle reads.
    halves: Pool<{ limits::CONSTANT_HALVES }>,
    /// One way in which all the instructions can read: which of them is in t, their swizzles, and the ports taken.
    trans: Option<usize>,
    swizzles: [u8; MAX_SLOTS],
    ports: Ports,
}

impl Bundle {
    pub fn new(chip: &Chip) -> Self {
        Self {
            automaton: Automaton::of(chip),
            has_trans: chip.has_trans,
            state: State::EMPTY,
            demands: SmallVec::new(),
            reads: Default::default(),
            literals: Pool([None; limits::LITERALS]),
            halves: Pool([None; limits::CONSTANT_HALVES]),
            trans: None,
            swizzles: [0; MAX_SLOTS],
            ports: Ports::FREE,
        }
    }

    pub fn is_full(&self) -> bool {
        self.automaton.dfa.is_full(self.state)
    }

    /// The automaton's state with one more instruction, if there is a slot for it.
    pub fn admit(&self, demand: Demand) -> Option<State> {
        self.automaton.dfa.step(self.state, self.automaton.class(demand))
    }

    /// Adds an instruction that [`Bundle::admit`] gave `state` for, if its operands allow that.
    pub fn add(&mut self, state: State, demand: Demand, srcs: &[Src], reads: Reads) -> bool {
        let mut literals = self.literals;
        let mut halves = self.halves;
        let constants_fit = srcs.iter().all(|src| match src.operand {
            Operand::Const(bits) => !Value::constant(bits).is_literal() || literals.add(src.operand),
            Operand::Address(..) => literals.add(src.operand),
            Operand::Param(dword) => halves.add(Operand::Param(dword / 2)),
            Operand::Reg(_) | Operand::Forwarded(_) => true,
        });
        if !constants_fit {
            return false;
        }
        self.reads[self.demands.len()] = reads;
        self.demands.push(demand);
        let is_solved = self.extend_solution() || (self.ports.has_room_for(&reads) && self.solve_afresh());
        if !is_solved {
            self.demands.pop();
            return false;
        }
        self.state = state;
        self.literals = literals;
        self.halves = halves;
        true
    }

    /// Finds room for the newest instruction without disturbing the others, which mostly works.
    fn extend_solution(&mut self) -> bool {
        let newest = self.demands.len() - 1;
        if self.extend_with(newest, self.trans) {
            return true;
        }
        self.trans.is_none() && self.extend_with(newest, Some(newest))
    }

    /// Tries to find a swizzle for `newest`, with the instruction at `trans` in t.
    fn extend_with(&mut self, newest: usize, trans: Option<usize>) -> bool {
        if !self.can_assign_slots(trans) {
            return false;
        }
        let kind = SlotKind::of(newest, trans);
        let Some((swizzle, ports)) = self.ports.first_way_to_read(&self.reads[newest], kind) else {
            return false;
        };
        self.trans = trans;
        self.swizzles[newest] = swizzle;
        self.ports = ports;
        true
    }

    /// Searches for the swizzles of all instructions again: with t empty, and then with each of them in t.
    fn solve_afresh(&mut self) -> bool {
        let count = self.demands.len();
        let mut swizzles = [0; MAX_SLOTS];
        for trans in [None].into_iter().chain((0..count).map(Some)) {
            if !self.can_assign_slots(trans) {
                continue;
            }
            // The most constrained go first, so that a dead end shows early.
            let ports_of =
                |index: usize| self.reads[index].iter().filter(|read| matches!(read, Read::Port(..))).count();
            let order = &mut [0, 1, 2, 3, 4][..count];
            order.sort_unstable_by_key(|&index| (Some(index) != trans, Reverse(ports_of(index)), index));
            if let Some(ports) = Ports::FREE.solve(&self.reads, order, trans, &mut swizzles) {
                self.trans = trans;
                self.swizzles = swizzles;
                self.ports = ports;
                return true;
            }
        }
        false
    }

    /// Whether the others fit the vector slots while the instruction at `trans` is in t.
    fn can_assign_slots(&self, trans: Option<usize>) -> bool {
        if !self.has_trans {
            return trans.is_none();
        }
        // The slots that are asked for by name, and how many instructions will take any.
        let mut taken = ScalarBitSet::<u8>::new();
        let mut open = 0;
        for (index, demand) in self.demands.iter().enumerate() {
            if Some(index) == trans {
                continue;
            }
            if demand.slots == Slots::Trans {
                return false;
            }
            match demand.channel {
                Some(channel) if taken.contains(channel as u8) => return false,
                Some(channel) => {
                    taken.insert(channel as u8);
                }
                None => open += 1,
            }
        }
        // Slots are not encoded: the hardware moves an instruction to t only if it finds its own slot filled.
        let lands_in_trans = trans.is_none_or(|index| match self.demands[index] {
            Demand { slots: Slots::Trans, .. } => true,
            Demand { slots: Slots::Any, channel: Some(channel) } => open > 0 || taken.contains(channel as u8),
            Demand { slots: Slots::Any, channel: None } => open > 0 || !taken.is_empty(),
            _ => false,
        });
        lands_in_trans && taken.len() + open <= 4
    }

    /// Assigns every instruction its slot. One that may write any channel gets the first free one of `preferred`.
    pub fn assignments(&self, preferred: [Channel; 4]) -> SmallVec<[Assignment; MAX_SLOTS]> {
        let in_vector = || self.demands.iter().enumerate().filter(|&(index, _)| Some(index) != self.trans);
        let mut filled = [false; 4];
        for (_, demand) in in_vector() {
            if let Some(channel) = demand.channel {
                filled[channel as usize] = true;
            }
            if demand.slots == Slots::Three {
                filled[..3].fill(true);
            }
        }
        // An instruction that could take a vector slot lands in t only if the slot of its channel is filled.
        let pushed_out =
            self.trans.map(|index| self.demands[index]).filter(|demand| demand.slots == Slots::Any);
        let mut channels = [Channel::X; MAX_SLOTS];
        for (index, demand) in in_vector() {
            let mut choices = pushed_out.and_then(|demand| demand.channel).into_iter().chain(preferred);
            let is_free = |&channel: &Channel| match demand.slots {
                Slots::Three => channel != Channel::W,
                _ => !filled[channel as usize],
            };
            channels[index] =
                demand.channel.or_else(|| choices.find(is_free)).expect("the automaton found a slot");
            filled[channels[index] as usize] = true;
        }
        if let Some(index) = self.trans {
            let allowed =
                preferred.into_iter().find(|&channel| pushed_out.is_none() || filled[channel as usize]);
            channels[index] = self.demands[index].channel.or(allowed).expect("a vector slot is filled");
        }
        let assignment = |index: usize| {
            let slot = if Some(index) == self.trans { Slot::Trans } else { Slot::Vector(channels[index]) };
            Assignment { slot, channel: channels[index], swizzle: self.swizzles[index] }
        };
        (0..self.demands.len()).map(assignment).collect()
    }

    /// The most words of a clause that this bundle takes.
    pub fn words(&self) -> usize {
        let is_replicated =
            self.demands.iter().any(|demand| matches!(demand.slots, Slots::Three | Slots::Four));
        let slots = if is_replicated { 4 } else { self.demands.len() };
        slots + self.literals.0.iter().flatten().count().div_ceil(2)
    }
}

impl Read {
    /// How a source that needs no port is read.
    pub fn without_port(src: Src) -> Self {
        if matches!(src.operand, Operand::Forwarded(_)) { Self::Forwarded } else { Self::Constant }
    }
}
