//! Joins two accesses to LDS, at one address with different offsets, into one instruction.
//!
//! The middle end has merged neighbours already. This finds the elements of a column, which lie a row apart. A pair
//! of loads stands where the first did, and a pair of stores where the second did. LLVM's counterpart is
//! `SILoadStoreOptimizer`.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_ir::Block;
use wavelift_ir::collections::Lookup;
use wavelift_isa::Opcode::{self, *};
use wavelift_mir::program::Note;
use wavelift_mir::{Bank, Function, Inst, Op, Order, Word};

/// How many instructions an access may move past.
const MAX_DISTANCE: usize = 24;
/// The offsets of a pair are eight bits each. They count elements, or *strides* of so many elements.
const OFFSETS: i32 = 1 << 8;
const STRIDE: i32 = 64;

/// The pair of two instructions `single`: the one whose offsets count elements, and the one whose offsets count strides.
fn pairs_of(single: Opcode) -> Option<[Opcode; 2]> {
    match single {
        DsLoadB32 => Some([DsLoad2addrB32, DsLoad2addrStride64B32]),
        DsLoadB64 => Some([DsLoad2addrB64, DsLoad2addrStride64B64]),
        DsStoreB32 => Some([DsStore2addrB32, DsStore2addrStride64B32]),
        DsStoreB64 => Some([DsStore2addrB64, DsStore2addrStride64B64]),
        _ => None,
    }
}

/// Needs each register to be defined once.
pub fn pair_accesses(func: &mut Function) {
    let has_two_singles = |&block: &Block| {
        let mut singles = func.blocks[block].insts.iter().filter_map(|inst| pairs_of(inst.opcode()?));
        singles.nth(1).is_some()
    };
    let blocks: Vec<_> = func.blocks.keys().filter(has_two_singles).collect();
    if blocks.is_empty() {
        return;
    }
    let mut widest_use = vec![0; func.banks.len()];
    for inst in func.blocks.values().flat_map(|data| &data.insts).filter(|inst| inst.has_tuple_source()) {
        for tuple in inst.source_slots().filter(|words| words.len() > 1) {
            for reg in func.regs(tuple.clone()) {
                widest_use[reg.id.index()] = tuple.len().max(widest_use[reg.id.index()]);
            }
        }
    }
    for block in blocks {
        let insts = std::mem::take(&mut func.blocks[block].insts);
        let mut pairer =
            Pairer { func, widest_use: &widest_use, bases: Lookup::default(), output: Vec::new() };
        func.blocks[block].insts = pairer.pair_in_block(insts);
    }
}

/// An access that could be half of a pair.
#[derive(Clone, Copy)]
struct Single {
    opcode: Opcode,
    order: Order,
    address: Word,
    offset: i32,
    bytes: i32,
}

/// How the offsets of two accesses fit one instruction.
#[derive(Clone, Copy)]
struct Fit {
    opcode: Opcode,
    /// The bytes that must be added to the address first.
    base: i32,
    offsets: [i32; 2],
}

impl Single {
    fn is_store(self) -> bool {
        matches!(self.order, Order::Writes(_))
    }

    /// Whether it may change places with `other`, which is `single` if it could be half of a pair.
    fn may_pass(self, other: &Inst, single: Option<Self>) -> bool {
        let is_apart = |other: Self| {
            other.address == self.address
                && (other.offset + other.bytes <= self.offset || self.offset + self.bytes <= other.offset)
        };
        match (self.order, other.order) {
            (_, Order::Free) => other.opcode() != Some(Drain),
            (Order::Reads(_), Order::Reads(_)) => true,
            (Order::Reads(own) | Order::Writes(own), Order::Reads(class) | Order::Writes(class)) => {
                own != class || single.is_some_and(is_apart)
            }
            _ => false,
        }
    }

    /// How it can share an instruction with `other`, at best without an addition.
    fn fit(self, other: Self) -> Option<Fit> {
        let is_alike = (self.opcode, self.order, self.address) == (other.opcode, other.order, other.address);
        if !is_alike || self.offset == other.offset {
            return None;
        }
        let [by_element, by_stride] = pairs_of(self.opcode)?;
        let offsets = [self.offset, other.offset];
        let in_units = |opcode, base: i32, unit: i32| {
            let fits = |offset: &i32| {
                (offset - base) % unit == 0 && (0..OFFSETS).contains(&((offset - base) / unit))
            };
            offsets.iter().all(fits).then(|| Fit {
                opcode,
                base,
                offsets: offsets.map(|offset| (offset - base) / unit),
            })
        };
        // Other pairs can share a base that is a whole number of windows.
        let window = OFFSETS * self.bytes;
        in_units(by_element, 0, self.bytes)
            .or_else(|| in_units(by_stride, 0, STRIDE * self.bytes))
            .or_else(|| in_units(by_element, self.offset / window * window, self.bytes))
    }
}

struct Pairer<'a> {
    func: &'a mut Function,
    /// For each register, the words of the widest source that it is part of.
    widest_use: &'a [usize],
    /// The sums of an address and a constant that the block has computed.
    bases: Lookup<(Word, i32), Word>,
    output: Vec<Inst>,
}

impl Pairer<'_> {
    fn pair_in_block(&mut self, mut insts: Vec<Inst>) -> Vec<Inst> {
        self.output.reserve(insts.len());
        let mut next = 0;
        while let Some(&first) = insts.get(next) {
            next += 1;
            let found =
                self.single(&first).and_then(|own| Some((own, self.find_partner(own, &insts[next..])?)));
            let Some((own, (distance, fit))) = found else {
                self.output.push(first);
                continue;
            };
            let pair = self.join(&first, &insts[next + distance], own.address, fit);
            if own.is_store() {
                insts[next + distance] = pair;
            } else {
                insts[next..=next + distance].rotate_right(1);
                insts[next] = pair;
            }
        }
        std::mem::take(&mut self.output)
    }

    fn single(&self, inst: &Inst) -> Option<Single> {
        let Op::Machine(opcode) = inst.op else { return None };
        pairs_of(opcode)?;
        let bytes = i32::from(opcode.info().access_bytes);
        // A word that has to join a wider tuple would only be moved out of the pair again.
        let stays =
            self.func.regs(inst.defs()).all(|def| self.widest_use[def.id.index()] <= inst.defs().len());
        let is_plain = matches!(inst.order, Order::Reads(_) | Order::Writes(_)) && inst.note == Note::None;
        let address = self.func.words[inst.src(0).start];
        let offset = inst.mods.offset;
        (stays && is_plain && offset % bytes == 0).then_some(Single {
            opcode,
            order: inst.order,
            address,
            offset,
            bytes,
        })
    }

    /// The place in `later` of the nearest partner of `first`. One that needs no addition is preferred.
    fn find_partner(&self, first: Single, later: &[Inst]) -> Option<(usize, Fit)> {
        let mut fallback = None;
        for (distance, inst) in later.iter().enumerate().take(MAX_DISTANCE) {
            let single = self.single(inst);
            match single.and_then(|second| first.fit(second)) {
                Some(fit) if fit.base == 0 || self.bases.get(&(first.address, fit.base)).is_some() => {
                    return Some((distance, fit));
                }
                Some(fit) => fallback = fallback.or(Some((distance, fit))),
                None => {}
            }
            // Of two loads it is the second that moves, and its offset is not known yet.
            if !first.may_pass(inst, single.filter(|_| first.is_store())) {
                break;
            }
        }
        fallback
    }

    /// The instruction that does the work of `first` and `second`.
    fn join(&mut self, first: &Inst, second: &Inst, address: Word, fit: Fit) -> Inst {
        let base = self.base(first, address, fit.base);
        let words = |range| SmallVec::<[Word; 4]>::from_slice(&self.func.words[range]);
        let mut results = words(first.def(0));
        results.extend(words(second.def(0)));
        let data = [words(first.src(1)), words(second.src(1))];
        let mut pair =
            self.func.create(Op::Machine(fit.opcode), &[&results], &[&[base], &data[0], &data[1]], first.loc);
        pair.order = first.order;
        pair.mods.offset = fit.offsets[0];
        pair.mods.offset1 = fit.offsets[1] as u8;
        pair
    }

    /// `address` plus `bytes`, for `access`.
    fn base(&mut self, access: &Inst, address: Word, bytes: i32) -> Word {
        if bytes == 0 {
            return address;
        }
        *self.bases.get_or_insert_with((address, bytes), || {
            let sum = Word::Reg(self.func.new_reg(Bank::Vector));
            let addends: [&[Word]; 2] = [&[Word::Const(bytes as u32)], &[address]];
            self.output.push(self.func.create(Op::Machine(VAddNcU32), &[&[sum]], &addends, access.loc));
            sum
        })
    }
}
