//! Selects loads and stores. A load from a uniform address that the kernel has not written goes to the scalar
//! unit. Any other access is split into the pieces that its address space and alignment allow.

use smallvec::SmallVec;
use wavelift_ir::{AddrSpace, Effect, Flags, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Hazards, Target};
use wavelift_mir::program::Note;
use wavelift_mir::{Bank, Word};

use super::Selector;
use super::address::Address;
use super::value::Val;
use crate::Extension;

/// The words of a tuple.
pub type Words = SmallVec<[Word; 8]>;

/// One operation's opcodes for global memory, generic pointers, scratch and LDS.
type BySpace = [Opcode; 4];

fn for_space(opcodes: BySpace, space: AddrSpace) -> Opcode {
    match space {
        AddrSpace::GENERIC => opcodes[1],
        AddrSpace::PRIVATE => opcodes[2],
        AddrSpace::LOCAL => opcodes[3],
        _ => opcodes[0],
    }
}

fn load_opcodes(bytes: u32, extension: Extension) -> BySpace {
    match (bytes, extension) {
        (1, Extension::Zero) => [GlobalLoadU8, FlatLoadU8, ScratchLoadU8, DsLoadU8],
        (1, Extension::Sign) => [GlobalLoadI8, FlatLoadI8, ScratchLoadI8, DsLoadI8],
        (2, Extension::Zero) => [GlobalLoadU16, FlatLoadU16, ScratchLoadU16, DsLoadU16],
        (2, Extension::Sign) => [GlobalLoadI16, FlatLoadI16, ScratchLoadI16, DsLoadI16],
        (4, _) => [GlobalLoadB32, FlatLoadB32, ScratchLoadB32, DsLoadB32],
        (8, _) => [GlobalLoadB64, FlatLoadB64, ScratchLoadB64, DsLoadB64],
        (12, _) => [GlobalLoadB96, FlatLoadB96, ScratchLoadB96, DsLoadB96],
        _ => [GlobalLoadB128, FlatLoadB128, ScratchLoadB128, DsLoadB128],
    }
}

fn store_opcodes(bytes: u32, from_high_half: bool) -> BySpace {
    match (bytes, from_high_half) {
        (1, false) => [GlobalStoreB8, FlatStoreB8, ScratchStoreB8, DsStoreB8],
        (1, true) => [GlobalStoreD16HiB8, FlatStoreD16HiB8, ScratchStoreD16HiB8, DsStoreB8D16Hi],
        (2, false) => [GlobalStoreB16, FlatStoreB16, ScratchStoreB16, DsStoreB16],
        (2, true) => [GlobalStoreD16HiB16, FlatStoreD16HiB16, ScratchStoreD16HiB16, DsStoreB16D16Hi],
        (4, _) => [GlobalStoreB32, FlatStoreB32, ScratchStoreB32, DsStoreB32],
        (8, _) => [GlobalStoreB64, FlatStoreB64, ScratchStoreB64, DsStoreB64],
        (12, _) => [GlobalStoreB96, FlatStoreB96, ScratchStoreB96, DsStoreB96],
        _ => [GlobalStoreB128, FlatStoreB128, ScratchStoreB128, DsStoreB128],
    }
}

/// The widest scalar load of at most `words` words, and its width.
pub fn scalar_load(words: usize) -> (Opcode, usize) {
    let size = words.ilog2().min(4);
    ([SLoadB32, SLoadB64, SLoadB128, SLoadB256, SLoadB512][size as usize], 1 << size)
}

/// A part of an access that one instruction does.
#[derive(Clone, Copy)]
struct Piece {
    start: u32,
    bytes: u32,
    /// It is two equal halves, each with its own LDS address.
    paired: bool,
}

impl Piece {
    fn words(self) -> std::ops::Range<usize> {
        (self.start / 4) as usize..(self.start + self.bytes).div_ceil(4) as usize
    }
}

/// Cuts an access into instructions. Wide LDS accesses must be aligned, but two narrower ones can be paired.
fn pieces(bytes: u32, align: u64, space: AddrSpace, target: Target) -> impl Iterator<Item = Piece> {
    let may_trip_lds =
        space == AddrSpace::GENERIC && target.suffers(Hazards::LDS_MISALIGNED) && !target.cu_mode;
    let widest = if space == AddrSpace::LOCAL || may_trip_lds { align.clamp(4, 16) as u32 } else { 16 };
    let mut start = 0;
    std::iter::from_fn(move || {
        let left = bytes.checked_sub(start).filter(|&left| left > 0)?;
        let paired = space == AddrSpace::LOCAL && widest < 16 && left >= 2 * widest;
        let piece = Piece { start, bytes: if paired { 2 * widest } else { left.min(widest) }, paired };
        start += piece.bytes;
        Some(piece)
    })
}

impl Selector<'_> {
    pub(super) fn space_of(&self, pointer: Value) -> AddrSpace {
        self.func[pointer].ty.space().unwrap_or(AddrSpace::GENERIC)
    }

    /// A narrow `load` extends the sign if that is all that it is wanted for.
    pub(super) fn load_extension(&self, load: Value) -> Extension {
        let uses = &self.uses[load];
        if uses.count == 1 && uses.sign_extended { Extension::Sign } else { Extension::Zero }
    }

    pub(super) fn fresh_tuple(&mut self, bank: Bank, words: usize) -> Words {
        (0..words).map(|_| Word::Reg(self.code.new_reg(bank))).collect()
    }

    /// Gives the first two words; the others are the registers that follow.
    pub(super) fn load(&mut self, load: Value, pointer: Value) -> Val {
        let inst = self.func[load];
        let space = self.space_of(pointer);
        let bytes = inst.ty.bytes();
        let align = inst.access().align();
        let is_scalar = matches!(space, AddrSpace::GLOBAL | AddrSpace::CONSTANT)
            && inst.effect() == Effect::Reads
            && align >= 4
            && self.has_scalar_address(pointer)
            && self.classes.is_unwritten(self.func, load);
        let words =
            self.fresh_tuple(if is_scalar { Bank::Scalar } else { Bank::Vector }, bytes.div_ceil(4) as usize);
        if is_scalar {
            self.scalar_loads(load, pointer, &words);
            // An aligned word lies in one page, so reading all of it is safe.
            if bytes < 4 {
                return self.extract_bits(words[0], 0, bytes * 8, self.load_extension(load)).into();
            }
        } else {
            self.before_access(load);
            for piece in pieces(bytes, align, space, self.target) {
                let opcode = for_space(load_opcodes(piece.bytes, self.load_extension(load)), space);
                let address = self.address(opcode, pointer, piece.start);
                if piece.paired {
                    self.paired_access(
                        load,
                        [DsLoad2addrB32, DsLoad2addrB64],
                        address,
                        &words[piece.words()],
                        &[],
                    );
                } else {
                    self.access(load, opcode, address, &words[piece.words()], &[]);
                }
            }
            self.after_access(load);
        }
        Val::of_tuple(&words)
    }

    /// A load in which each lane receives a column of what its group of lanes reads as rows.
    pub(super) fn transposing_load(&mut self, load: Value, opcode: Opcode, pointer: Value) -> Val {
        let words = self.fresh_tuple(Bank::Vector, self.words_in(self.func[load].ty));
        let address = self.address(opcode, pointer, 0);
        self.access(load, opcode, address, &words, &[]);
        Val::of_tuple(&words)
    }

    fn scalar_loads(&mut self, load: Value, pointer: Value, words: &[Word]) {
        let mut done = 0;
        while done < words.len() {
            let (opcode, count) = scalar_load(words.len() - done);
            let Address { index, base, offset } = self.address(opcode, pointer, 4 * done as u32);
            let order = self.classes.order(self.func, load);
            let invariant = self.classes.is_invariant(self.func, load);
            let inst = self.emit(opcode, &[&words[done..done + count]], &[&base, &index]);
            inst.mods.offset = offset;
            inst.order = order;
            inst.note = if invariant { Note::Invariant } else { Note::None };
            self.has_mutable_scalar_load |= !invariant;
            done += count;
        }
    }

    /// The words of `value`, a scalar or a tuple, in registers of `bank`.
    pub(super) fn tuple_in(&mut self, bank: Bank, value: Value) -> Words {
        if !self.func[value].ty.is_vector() {
            return Words::from_slice(&self.in_vector(self.val(value)));
        }
        self.words_of(value).into_iter().map(|word| self.word_in(bank, word)).collect()
    }

    /// The words of `value`, a scalar or a tuple, wherever they are.
    pub(super) fn words_of(&self, value: Value) -> Words {
        let inst = &self.func[value];
        if !inst.ty.is_vector() {
            return Words::from_slice(&self.val(value));
        }
        (0..inst.ty.lanes()).map(|index| self.element_of(value, index)).collect()
    }

    pub(super) fn store(&mut self, store: Value, pointer: Value, data: Value) -> Val {
        let space = self.space_of(pointer);
        let bytes = self.func[data].ty.bytes();
        let half = if bytes < 4 { Some(self.half(data)) } else { None };
        let words = match half {
            Some(half) => Words::from_slice(&self.in_vector(half.val)),
            None => self.tuple_in(Bank::Vector, data),
        };
        self.before_access(store);
        for piece in pieces(bytes, self.func[store].access().align(), space, self.target) {
            let opcode = for_space(store_opcodes(piece.bytes, half.is_some_and(|half| half.high)), space);
            let address = self.address(opcode, pointer, piece.start);
            if piece.paired {
                self.paired_access(
                    store,
                    [DsStore2addrB32, DsStore2addrB64],
                    address,
                    &[],
                    &words[piece.words()],
                );
            } else {
                self.access(store, opcode, address, &[], &words[piece.words()]);
            }
        }
        self.after_access(store);
        Val::NONE
    }

    /// Emits one vector memory or LDS instruction for the IR's `access`.
    pub(super) fn access(
        &mut self,
        access: Value,
        opcode: Opcode,
        address: Address,
        result: &[Word],
        data: &[Word],
    ) {
        self.emit(opcode, &[result], &[&address.index, data, &address.base]).mods.offset = address.offset;
        self.describe_access(access);
    }

    /// Gives the last instruction the order and the cache policy of `access`.
    pub(super) fn describe_access(&mut self, access: Value) {
        let order = self.classes.order(self.func, access);
        let cache = self.cache_policy(access);
        let is_volatile = self.func[access].flags.contains(Flags::VOLATILE);
        let inst = self.last();
        inst.order = order;
        inst.mods.cache = cache;
        inst.note = if is_volatile { Note::Volatile } else { Note::None };
    }

    /// Two neighbouring LDS elements. Their offsets count elements and have only eight bits.
    fn paired_access(
        &mut self,
        access: Value,
        opcodes: [Opcode; 2],
        mut address: Address,
        result: &[Word],
        data: &[Word],
    ) {
        let element_words = result.len().max(data.len()) / 2;
        let size = 4 * element_words as i32;
        let rest = address.offset % size + address.offset / (size * 128) * (size * 128);
        if address.offset % size != 0 || address.offset / size >= 255 {
            address.index = self.displaced(address.index, rest.into());
            address.offset -= rest;
        }
        let (first, second) = data.split_at(data.len() / 2);
        let inst = self.emit(opcodes[element_words - 1], &[result], &[&address.index, first, second]);
        inst.mods.offset = address.offset / size;
        inst.mods.offset1 = (address.offset / size + 1) as u8;
        self.describe_access(access);
    }
}
