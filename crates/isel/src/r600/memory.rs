//! Selects loads, stores and atomics. An access is cut into the *pieces* that its memory and alignment allow.

use smallvec::smallvec;
use wavelift_ir::{AddrSpace, AtomicOp, Error, Flags, Op as IrOp, Value};
use wavelift_isa::r600::{AluOp, Channel, FetchFormat, RatOp, abi};
use wavelift_mir::VReg;
use wavelift_mir::r600::{CACHED_PARAMS, Effect, Inst, Location, Memory, Op, Src};

use super::address::Address;
use super::builder::{KnownBits, plain_register};
use super::fold::low_bits;
use super::{Selector, Words};

/// The mask of every operation on global memory but a store of one or two dwords.
const ALL_CHANNELS: u8 = 0xf;

/// Each atomic operation: on global memory, on LDS, and on LDS with its result.
const ATOMICS: [(AtomicOp, RatOp, AluOp, AluOp); 11] = [
    (AtomicOp::Add, RatOp::Add, AluOp::LdsAdd, AluOp::LdsAddRet),
    (AtomicOp::Sub, RatOp::Sub, AluOp::LdsSub, AluOp::LdsSubRet),
    (AtomicOp::And, RatOp::And, AluOp::LdsAnd, AluOp::LdsAndRet),
    (AtomicOp::Or, RatOp::Or, AluOp::LdsOr, AluOp::LdsOrRet),
    (AtomicOp::Xor, RatOp::Xor, AluOp::LdsXor, AluOp::LdsXorRet),
    (AtomicOp::SMin, RatOp::MinInt, AluOp::LdsMinInt, AluOp::LdsMinIntRet),
    (AtomicOp::SMax, RatOp::MaxInt, AluOp::LdsMaxInt, AluOp::LdsMaxIntRet),
    (AtomicOp::UMin, RatOp::MinUint, AluOp::LdsMinUint, AluOp::LdsMinUintRet),
    (AtomicOp::UMax, RatOp::MaxUint, AluOp::LdsMaxUint, AluOp::LdsMaxUintRet),
    (AtomicOp::UIncWrap, RatOp::IncUint, AluOp::LdsInc, AluOp::LdsIncRet),
    (AtomicOp::UDecWrap, RatOp::DecUint, AluOp::LdsDec, AluOp::LdsDecRet),
];

/// Where an access goes.
#[derive(Clone, Copy, PartialEq)]
enum Space {
    Buffer(u8),
    Local,
    Frame,
}

/// The offset and size of each piece of an access. Only buffers take more than a dword at once.
fn pieces(space: Space, bytes: u32, align: u32) -> impl Iterator<Item = (u32, u32)> {
    let widest = if align >= 4 && matches!(space, Space::Buffer(_)) { 16 } else { align.min(4) };
    let mut done = 0;
    std::iter::from_fn(move || {
        let size = 1 << (bytes - done).min(widest).checked_ilog2()?;
        done += size;
        Some((done - size, size))
    })
}

impl Selector<'_> {
    fn space_of(&mut self, access: Value) -> Result<Space, Error> {
        let inst = &self.func[access];
        let pointer = self.func.arg(access, 0);
        let ty = if inst.op == IrOp::Store { self.func[self.func.arg(access, 1)].ty } else { inst.ty };
        if inst.access().is_atomic() && u64::from(ty.bytes()) > inst.access().align().min(4) {
            return self.refuse(&format!("R600 has no atomic operations on `{ty}`, nor unaligned ones"));
        }
        Ok(match self.func[pointer].ty.space() {
            Some(AddrSpace::LOCAL) => Space::Local,
            Some(AddrSpace::PRIVATE) => Space::Frame,
            Some(AddrSpace::GLOBAL | AddrSpace::CONSTANT) => Space::Buffer(self.buffer_of(pointer)?),
            _ => {
                return self
                    .refuse("R600 has no generic pointers, and this one's address space is not known");
            }
        })
    }

    /// The same for an access that writes, after the wait that its ordering asks for.
    fn space_to_write(&mut self, access: Value) -> Result<Space, Error> {
        if self.func[access].access().ordering.releases() {
            self.fence();
        }
        match self.space_of(access)? {
            Space::Buffer(buffer) if buffer != abi::GLOBAL_BUFFER => {
                self.refuse("this writes to constant memory")
            }
            space => Ok(space),
        }
    }

    /// LDS and fetches are done in order. Only stores to global memory can lag.
    pub(super) fn fence(&self) {
        self.b.push(Inst { effect: Effect::Barrier, ..self.b.inst(Op::Fence, &[]) });
    }

    pub(super) fn load(&mut self, load: Value) -> Result<Words, Error> {
        let inst = self.func[load];
        let space = self.space_of(load)?;
        let address = self.address(load);
        let is_ordered = inst.effect() == wavelift_ir::Effect::Writes;
        let memory = if space == Space::Local { Memory::Local } else { Memory::Global };
        let effect = match space {
            Space::Buffer(buffer) if buffer != abi::GLOBAL_BUFFER => Effect::None,
            _ if inst.access().ordering.acquires() => Effect::Barrier,
            _ if is_ordered => Effect::Writes(memory),
            Space::Buffer(_) if inst.flags.contains(Flags::INVARIANT) => Effect::None,
            Space::Buffer(_) if inst.flags.contains(Flags::UNCLOBBERED) => Effect::ReadsFirst,
            _ => Effect::Reads(memory),
        };
        let b = &self.b;
        let mut words = Words::new();
        for (start, bytes) in pieces(space, inst.ty.bytes(), address.align) {
            let address = address.plus(start);
            let mask = low_bits(8 * bytes);
            let piece = match space {
                Space::Buffer(buffer) => self.load_from_buffer(buffer, address, bytes, effect),
                Space::Frame => smallvec![b.and(self.read_frame(address), mask)],
                Space::Local => {
                    let op = [AluOp::LdsUbyteReadRet, AluOp::LdsUshortReadRet, AluOp::LdsReadRet]
                        [bytes.ilog2() as usize];
                    let read = b.inst(Op::Alu(op), &[self.byte_address(address)]);
                    smallvec![b.define(Inst { effect, ..read }, KnownBits::within(mask))]
                }
            };
            match words.last_mut() {
                Some(word) if start % 4 != 0 => *word = b.or(*word, b.shl(piece[0], start % 4 * 8)),
                _ => words.extend(piece),
            }
        }
        if let Space::Buffer(buffer) = space {
            self.fetched_from[load] = Some(buffer);
        }
        Ok(words)
    }

    fn load_from_buffer(&self, buffer: u8, address: Address, bytes: u32, effect: Effect) -> Words {
        let b = &self.b;
        let base = self.word(address.base);
        let place = base.bits().map(|base| base.wrapping_add(address.offset));
        if let Some(place) =
            place.filter(|place| buffer == abi::PARAMETER_BUFFER && place / 4 < CACHED_PARAMS - 4)
        {
            let part = |word: u32| {
                b.and(b.lshr(self.parameter(place + 4 * word), place % 4 * 8), low_bits(8 * bytes))
            };
            return (0..bytes.div_ceil(4)).map(part).collect();
        }
        let (base, offset) = self.base_and_offset(address);
        self.fetch(buffer, base, offset, FetchFormat::ALL[bytes.ilog2() as usize], effect)
    }

    pub(super) fn fetch(
        &self,
        buffer: u8,
        base: Src,
        offset: u32,
        format: FetchFormat,
        effect: Effect,
    ) -> Words {
        let b = &self.b;
        let (address, offset) =
            u16::try_from(offset).map_or_else(|_| (b.add(base, offset), 0), |offset| (base, offset));
        let mut fetch = b.inst(Op::Fetch { buffer, format, offset }, &[b.register(address).into()]);
        let count = format.bytes().div_ceil(4);
        let bits = KnownBits::within(low_bits(8 * format.bytes() as u32));
        let group = if count > 1 { Some(b.new_group()) } else { None };
        for (place, channel) in fetch.tuple.iter_mut().zip(Channel::ALL).take(count) {
            *place = b
                .fresh(Location { channel: group.map(|_| channel), group: group.into(), gpr: None }, bits)
                .into();
        }
        b.push(Inst { effect, ..fetch });
        fetch.tuple.iter().filter_map(|reg| reg.map(Src::from)).collect()
    }

    pub(super) fn store(&mut self, store: Value) -> Result<(), Error> {
        let space = self.space_to_write(store)?;
        let address = self.address(store);
        let value = self.func.arg(store, 1);
        let words = self.words(value);
        for (start, bytes) in pieces(space, self.func[value].ty.bytes(), address.align) {
            let address = address.plus(start);
            let words = &words[start as usize / 4..];
            let first = self.b.lshr(words[0], start % 4 * 8);
            match space {
                Space::Frame => self.write_frame(address, bytes, first),
                Space::Local => {
                    let op =
                        [AluOp::LdsByteWrite, AluOp::LdsShortWrite, AluOp::LdsWrite][bytes.ilog2() as usize];
                    self.b.push(self.change_lds(op, address, &[first]));
                }
                Space::Buffer(_) if bytes < 4 => {
                    let b = &self.b;
                    let mask = low_bits(8 * bytes);
                    let (_, shift) = self.dword_and_shift(address);
                    let data = [b.shl(b.and(first, mask), shift), Src::ZERO, Src::ZERO, b.shl(mask, shift)];
                    self.change_global(RatOp::Mskor, address, &data);
                }
                Space::Buffer(_) => {
                    self.change_global(self.chip.dword_store, address, &words[..bytes as usize / 4])
                }
            }
        }
        Ok(())
    }

    /// A read-modify-write or a compare-and-swap, and what the memory held if that is used.
    pub(super) fn atomic(&mut self, atomic: Value) -> Result<Src, Error> {
        let inst = self.func[atomic];
        let address = self.address(atomic);
        let is_used = self.is_used[atomic];
        let (global, local, returning) = match inst.op {
            IrOp::CmpXchg => (RatOp::CmpXchg, AluOp::LdsCmpStore, AluOp::LdsCmpXchgRet),
            IrOp::AtomicRmw(AtomicOp::Xchg) => (self.chip.dword_store, AluOp::LdsWrite, AluOp::LdsXchgRet),
            op => match ATOMICS.iter().find(|row| op == IrOp::AtomicRmw(row.0)) {
                Some(&(_, global, local, returning)) => (global, local, returning),
                None => return self.unsupported(atomic),
            },
        };
        let mut data: Words = self.func.args(atomic)[1..].iter().map(|&arg| self.word(arg)).collect();
        match self.space_to_write(atomic)? {
            Space::Local if is_used => {
                return Ok(self.b.define(self.change_lds(returning, address, &data), KnownBits::ANY));
            }
            Space::Local => self.b.push(self.change_lds(local, address, &data)),
            Space::Buffer(_) if !is_used => {
                if let [expected, new] = data[..] {
                    data = smallvec![Src::ZERO; 4];
                    data[0] = new;
                    data[self.chip.compare_channel as usize] = expected;
                }
                self.change_global(global, address, &data);
            }
            _ => {
                return self.refuse(
                    "R600's atomics on global memory give no result; this one's is used, or it needs a loop that would use it",
                );
            }
        }
        Ok(Src::ZERO)
    }

    fn change_lds(&self, op: AluOp, address: Address, data: &[Src]) -> Inst {
        let srcs = [self.byte_address(address), data[0], data.get(1).copied().unwrap_or(Src::ZERO)];
        Inst { effect: Effect::Writes(Memory::Local), ..self.b.inst(Op::Alu(op), &srcs) }
    }

    fn change_global(&mut self, op: RatOp, address: Address, data: &[Src]) {
        let index = self.b.in_first_channel(self.dword_and_shift(address).0);
        let mask = if op.is_store() { low_bits(data.len() as u32) as u8 } else { ALL_CHANNELS };
        let mut inst = self.b.inst(Op::Rat { op, mask }, &[index.into()]);
        for (place, reg) in inst.tuple.iter_mut().zip(self.tuple(data)) {
            *place = reg.into();
        }
        self.b.push(Inst { effect: Effect::Writes(Memory::Global), ..inst });
    }

    /// Registers of one GPR that hold `data`, from channel x on.
    fn tuple(&mut self, data: &[Src]) -> smallvec::SmallVec<[VReg; 4]> {
        let b = &self.b;
        if let [word] = *data {
            return smallvec![b.in_first_channel(word)];
        }
        let location = |src: &Src| plain_register(*src).map(|reg| b.location(reg)).unwrap_or_default();
        let is_in_place = |(src, channel)| {
            location(src).channel == Some(channel) && location(src).group == location(&data[0]).group
        };
        if location(&data[0]).group.is_some() && data.iter().zip(Channel::ALL).all(is_in_place) {
            return data.iter().filter_map(|src| src.reg()).collect();
        }
        if self.last_tuple.0 != (b.block.get(), data.into()) {
            let group = b.new_group().into();
            // Older values may be tied down only if that takes from every channel alike.
            let claim = |(&src, channel)| {
                b.precolour(src, Location { channel: Some(channel), group, gpr: None }, data.len() == 4)
            };
            self.last_tuple =
                ((b.block.get(), data.into()), data.iter().zip(Channel::ALL).map(claim).collect());
        }
        self.last_tuple.1.clone()
    }
}
