//! Addressing, and pointer provenance. Each pointer is a byte offset into one buffer, and nothing in its value says
//! which, so that has to be found from where it comes from. A 64-bit pointer has a second word, which only serves
//! comparisons.
//!
//! Offset 0 of LDS and of the stack is a real place, so there a null pointer is all ones.

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{AddrSpace, Error, Flags, Global, Intrinsic, Op, Value};
use wavelift_isa::r600::{AluOp, abi};
use wavelift_mir::r600::Src;
use wavelift_opt::alias::split_constant;

use super::Selector;
use super::launch::is_data;

/// How many sums deep an address is taken apart.
const INDEX_DEPTH: u32 = 4;

/// Where LDS and the stack lie among generic pointers, which can only be compared. No buffer reaches 2 GiB.
const APERTURES: [(AddrSpace, u32); 2] = [(AddrSpace::LOCAL, 0x9000_0000), (AddrSpace::PRIVATE, 0xb000_0000)];

/// What is known of the buffer that a pointer leads into.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Origin {
    #[default]
    Unvisited,
    /// Nothing so far, as for a null pointer.
    Any,
    Buffer(u8),
}

/// The bytes that an access starts at.
#[derive(Clone, Copy)]
pub(super) struct Address {
    /// A pointer at a constant distance from them, and that distance.
    pub base: Value,
    pub offset: u32,
    /// What the address is a multiple of.
    pub align: u32,
}

impl Address {
    /// The address so many bytes further on.
    pub fn plus(self, bytes: u32) -> Self {
        let align = 1 << self.align.trailing_zeros().min(bytes.trailing_zeros());
        Self { offset: self.offset.wrapping_add(bytes), align, ..self }
    }
}

impl Selector<'_> {
    pub(super) fn address(&self, access: Value) -> Address {
        let (base, offset) = split_constant(self.func, self.func.arg(access, 0));
        Address { base, offset: offset as u32, align: self.func[access].access().align().min(16) as u32 }
    }

    /// Finds, for each base that `insts` load from, the lowest offset at which they do.
    pub(super) fn find_lowest_loads(&mut self, insts: &[Value]) {
        let block = Some(self.b.block.get());
        for &load in insts.iter().filter(|&&value| self.func[value].op == Op::Load) {
            let Address { base, offset, .. } = self.address(load);
            let (seen_in, lowest) = self.lowest_load[base];
            self.lowest_load[base] =
                (block, if seen_in == block { lowest.min(offset as i32) } else { offset as i32 });
        }
    }

    /// The address as a register's value and a fetch's offset. Their sum may not wrap, so the first must not
    /// lie before its buffer, as `table - 4` in `table[i + 1]` might. An address that is loaded from never does.
    pub(super) fn base_and_offset(&self, address: Address) -> (Src, u32) {
        let func = self.func;
        let lowest = self.lowest_load[address.base].1;
        let mut root = address.base;
        for _ in 0..INDEX_DEPTH {
            if func[root].op == Op::PtrAdd && self.fact(func.arg(root, 1)).is_non_negative() {
                root = func.arg(root, 0);
            }
        }
        let is_inside = matches!(func[root].op, Op::Param | Op::GlobalAddr | Op::Intrinsic(_));
        let anchor = if is_inside && lowest >= 0 { 0 } else { lowest as u32 };
        (self.b.add(self.word(address.base), anchor), address.offset.wrapping_sub(anchor))
    }

    pub(super) fn byte_address(&self, address: Address) -> Src {
        self.b.add(self.word(address.base), address.offset)
    }

    /// Which byte of its dword the address is, if that is known.
    fn known_byte(&self, address: Address) -> Option<u32> {
        let zeros = self.fact(address.base).trailing_zeros();
        let zeros = zeros.max(self.b.bits(self.word(address.base)).ones.trailing_zeros());
        if address.align >= 4 {
            return Some(0);
        }
        (zeros >= 2).then_some(address.offset % 4)
    }

    /// The number of the dword that holds the address, and a count that shifts its first bit to the address.
    pub(super) fn dword_and_shift(&self, address: Address) -> (Src, Src) {
        let b = &self.b;
        match self.known_byte(address) {
            Some(byte) if address.offset % 4 == byte => (
                b.add(self.in_dwords(address.base, INDEX_DEPTH), (address.offset as i32 >> 2) as u32),
                (8 * byte).into(),
            ),
            Some(byte) => (b.lshr(self.byte_address(address), 2u32), (8 * byte).into()),
            None => (b.lshr(self.byte_address(address), 2u32), b.shl(self.byte_address(address), 3u32)),
        }
    }

    /// A quarter of a pointer that is a multiple of four. An index that was scaled to make it is used as it is.
    /// The shift is signed, as a pointer may lie just before its buffer; no buffer reaches 2 GiB.
    fn in_dwords(&self, pointer: Value, depth: u32) -> Src {
        let func = self.func;
        let b = &self.b;
        let is_exact = |value: Value| func[value].flags.contains(Flags::NSW);
        if let (Op::PtrAdd, &[base, step]) = (func[pointer].op, func.args(pointer))
            && let (Op::Shl, &[index, count]) = (func[step].op, func.args(step))
            && let Some(count @ 2..32) = func.as_const(count)
            && depth > 0
            && is_exact(pointer)
            && is_exact(step)
        {
            return b.add(self.in_dwords(base, depth - 1), b.shl(self.word(index), count as u32 - 2));
        }
        b.ashr(self.word(pointer), 2u32)
    }

    /// An `addrspacecast`, which keeps a null pointer null.
    pub(super) fn cast_space(&self, cast: Value) -> Src {
        let b = &self.b;
        let source = self.func.arg(cast, 0);
        let aperture = |pointer: Value| {
            let row = APERTURES.iter().find(|row| Some(row.0) == self.func[pointer].ty.space());
            row.map(|row| row.1)
        };
        let unless_null = |old: Src, old_null: u32, new: Src, new_null: u32| {
            b.select(b.op(AluOp::SeteInt, [old, old_null.into(), Src::ZERO]), new_null, new)
        };
        let mut address = self.word(source);
        if let Some(start) = aperture(source) {
            address = unless_null(address, u32::MAX, b.add(address, start), 0);
        }
        if let Some(start) = aperture(cast) {
            address = unless_null(address, 0, b.add(address, start.wrapping_neg()), u32::MAX);
        }
        address
    }

    /// The fetch buffer that a pointer to global or constant memory points into. The answer is kept for every
    /// pointer on the way, so that none is followed twice.
    pub(super) fn buffer_of(&mut self, pointer: Value) -> Result<u8, Error> {
        let func = self.func;
        let mut work: SmallVec<[Value; 8]> = smallvec![pointer];
        let mut visited = SmallVec::<[Value; 8]>::new();
        let mut found = Origin::Any;
        while let Some(value) = work.pop() {
            let buffer = match (self.origins[value], func[value].op) {
                (Origin::Any, _) | (_, Op::Const | Op::Undef) => continue,
                (Origin::Buffer(buffer), _) => Some(buffer),
                (_, op @ (Op::PtrAdd | Op::AddrSpaceCast | Op::Freeze | Op::Phi | Op::Select)) => {
                    self.origins[value] = Origin::Any;
                    visited.push(value);
                    work.extend_from_slice(match op {
                        Op::Phi => func.args(value),
                        Op::Select => &func.args(value)[1..],
                        _ => &func.args(value)[..1],
                    });
                    continue;
                }
                (_, Op::Param) => Some(abi::GLOBAL_BUFFER),
                (_, Op::GlobalAddr) => Some(abi::TEXT_BUFFER),
                (_, Op::Intrinsic(Intrinsic::KernargPtr | Intrinsic::R600ImplicitArgs)) => {
                    Some(abi::PARAMETER_BUFFER)
                }
                _ => self.buffer_of_loaded(value),
            };
            match buffer.map(Origin::Buffer) {
                Some(origin) if found == Origin::Any || found == origin => found = origin,
                _ => return self.refuse(
                    "R600 must know whether this pointer leads to an argument's memory or to constant data",
                ),
            }
        }
        for value in visited {
            self.origins[value] = found;
        }
        Ok(if let Origin::Buffer(buffer) = found { buffer } else { abi::GLOBAL_BUFFER })
    }

    /// The buffer of a pointer that was read from memory or made from an integer, if there is no doubt.
    fn buffer_of_loaded(&self, pointer: Value) -> Option<u8> {
        let func = self.func;
        let mut source = pointer;
        while matches!(func[source].op, Op::IntToPtr | Op::ExtractElement | Op::Pack32 | Op::Bitcast) {
            source = func.arg(source, 0);
        }
        let space = func[pointer].ty.space();
        let could_be_data = |global: &Global| {
            is_data(global) && (Some(global.space) == space || global.space == AddrSpace::GENERIC)
        };
        match self.fetched_from[source] {
            Some(abi::TEXT_BUFFER) => Some(abi::TEXT_BUFFER),
            Some(abi::PARAMETER_BUFFER) => Some(abi::GLOBAL_BUFFER),
            _ if self.module.globals.values().any(could_be_data) => (space == Some(AddrSpace::CONSTANT)
                && !self.has_constant_arguments)
                .then_some(abi::TEXT_BUFFER),
            _ => Some(abi::GLOBAL_BUFFER),
        }
    }
}
