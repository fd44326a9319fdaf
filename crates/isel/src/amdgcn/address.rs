//! Addressing mode selection: splits a pointer into the base, index and offset that a memory instruction adds up
//! by itself. LLVM does this in `AMDGPUDAGToDAGISel`, with `SelectGlobalSAddr` and its like.

use std::ops::RangeInclusive;

use wavelift_ir::{AddrSpace, Flags, Intrinsic, Op, Value};
use wavelift_isa::{Features, Opcode, Reg};
use wavelift_mir::Word;

use super::Selector;
use super::operands::Reusable;
use super::value::{Val, srcs};

/// The operands of a memory instruction. Either of the first two may be absent.
#[derive(Clone, Copy)]
pub struct Address {
    /// What differs between lanes; for a scalar load, the 32-bit offset.
    pub index: Val,
    /// What is in scalar registers.
    pub base: Val,
    pub offset: i32,
}

/// Splits `offset` into what an instruction can hold, and a round rest that its neighbours will share.
fn split_offset(offset: i64, range: &RangeInclusive<i32>) -> (i32, i64) {
    let least = i64::from(*range.start());
    let span = i64::from(*range.end()) - i64::from(*range.start()) + 1;
    let near = offset.wrapping_sub(least).rem_euclid(span) + least;
    (near as i32, offset.wrapping_sub(near))
}

impl Selector<'_> {
    /// The pointer and the constant that `pointer` is the sum of, if it is such a sum.
    pub(super) fn constant_sum(&self, pointer: Value) -> Option<(Value, i64)> {
        let (Op::PtrAdd, &[base, offset]) = (self.func[pointer].op, self.func.args(pointer)) else {
            return None;
        };
        Some((base, self.func.as_signed(offset)?))
    }

    /// `pointer` as a 64-bit base in scalar registers plus an unsigned 32-bit value.
    fn base_and_index(&self, pointer: Value) -> Option<(Val, Value)> {
        let (Op::PtrAdd, &[base, offset]) = (self.func[pointer].op, self.func.args(pointer)) else {
            return None;
        };
        if self.val(base).is_vector() || !self.fact(offset).fits_unsigned(32) {
            return None;
        }
        Some((self.val(base), offset))
    }

    /// `val + rest`, computed once in a block.
    pub(super) fn displaced(&mut self, val: Val, rest: i64) -> Val {
        if rest == 0 {
            return val;
        }
        self.reuse(Reusable::Displaced(val.low(), val.high(), rest), |this| match *val {
            [word] => this.int32(Op::Add, word, Word::Const(rest as u32)).into(),
            _ => this.add64(val, Val::constant(rest as u64, 2)),
        })
    }

    /// The address `extra` bytes after `pointer`, for the instruction `opcode`.
    pub(super) fn address(&mut self, opcode: Opcode, pointer: Value, extra: u32) -> Address {
        let (root, offset) = self.constant_sum(pointer).unwrap_or((pointer, 0));
        let offset = offset.wrapping_add(extra.into());
        let range = self.target.offsets(opcode);
        let upwards = 0..=*range.end();
        if opcode.info().unit == wavelift_isa::Unit::Smem {
            return self.scalar_address(root, offset, &upwards);
        }
        match self.func[pointer].ty.space() {
            Some(AddrSpace::LOCAL) => self.local_address(root, offset),
            Some(AddrSpace::PRIVATE) => self.private_address(root, offset, &upwards),
            Some(AddrSpace::GENERIC) => {
                // The hardware decides which memory is meant before it adds the offset.
                let stays_inside = root == pointer || self.func[pointer].flags.contains(Flags::NSW);
                let (offset, rest) = if stays_inside && upwards.contains(&(offset as i32)) {
                    split_offset(offset, &upwards)
                } else {
                    (0, offset)
                };
                let pointer = self.displaced(self.val(root), rest);
                Address { index: self.in_vector(pointer), base: Val::NONE, offset }
            }
            _ => self.global_address(root, offset, &range),
        }
    }

    /// Whether a scalar load can read from `pointer`.
    pub(super) fn has_scalar_address(&self, pointer: Value) -> bool {
        !self.val(self.constant_sum(pointer).map_or(pointer, |(root, _)| root)).is_vector()
    }

    fn scalar_address(&mut self, root: Value, offset: i64, range: &RangeInclusive<i32>) -> Address {
        let (whole, offset) = match self.launch.kernarg_ptr {
            Some(segment) if self.func[root].op == Op::Intrinsic(Intrinsic::ImplicitArgPtr) => {
                (segment, offset.wrapping_add(self.launch.hidden_offset.into()))
            }
            _ => (self.val(root), offset),
        };
        let (offset, rest) = if offset < 0 { (0, offset) } else { split_offset(offset, range) };
        // Both the base and the index lose their two lowest bits.
        let is_aligned =
            |&(_, index): &(Val, Value)| self.fact(index).trailing_zeros() >= 2 && offset % 4 == 0;
        let parts = self.base_and_index(root).filter(|parts| rest == 0 && is_aligned(parts));
        let (base, index) = match parts {
            Some((base, index)) => (base, self.in_scalar(self.word(index).into())),
            None if offset % 4 == 0 => (self.displaced(whole, rest), Val::NONE),
            None => {
                let whole = self.displaced(whole, rest.wrapping_add(offset.into()));
                return Address { index: Val::NONE, base: self.in_scalar(whole), offset: 0 };
            }
        };
        Address { index, base: self.in_scalar(base), offset }
    }

    /// The address `extra` bytes after the global `pointer`, for an instruction whose offset is not free to use.
    pub(super) fn whole_global_address(&mut self, pointer: Value, extra: i64) -> Address {
        let (root, offset) = self.constant_sum(pointer).unwrap_or((pointer, 0));
        self.global_address(root, offset.wrapping_add(extra), &(0..=0))
    }

    fn global_address(&mut self, root: Value, offset: i64, range: &RangeInclusive<i32>) -> Address {
        let (offset, rest) = split_offset(offset, range);
        let (base, index) = match self.base_and_index(root) {
            Some((base, index)) => {
                let fact = self.fact(index);
                let word = Val::from(self.word(index));
                let fits = |bound: i64| bound.checked_add(rest).is_some_and(|sum| u32::try_from(sum).is_ok());
                if fits(fact.min) && fits(fact.max) {
                    (base, self.displaced(word, rest))
                } else {
                    (self.displaced(base, rest), word)
                }
            }
            None if self.val(root).is_vector() => {
                let pointer = self.displaced(self.val(root), rest);
                return Address { index: self.in_vector(pointer), base: Val::NONE, offset };
            }
            None => match u32::try_from(rest) {
                Ok(index) => (self.val(root), index.into()),
                Err(_) => (self.displaced(self.val(root), rest), 0.into()),
            },
        };
        Address { index: self.in_vector(index), base: self.in_scalar(base), offset }
    }

    /// A 32-bit pointer as a variable part and a constant: the address of an LDS or stack object is one.
    fn variable_and_constant(&self, root: Value, offset: i64) -> (Option<Value>, i64) {
        // The sum wraps as the pointer does, and is negative if it points before an object at address zero.
        let plus_offset = |address: u32| i64::from(address.wrapping_add(offset as u32) as i32);
        match (self.word(root), self.func[root].op, self.func.args(root)) {
            (Word::Const(address), ..) => (None, plus_offset(address)),
            (_, Op::PtrAdd, &[object, variable]) => match self.word(object) {
                Word::Const(address) => (Some(variable), plus_offset(address)),
                _ => (Some(root), plus_offset(0)),
            },
            _ => (Some(root), plus_offset(0)),
        }
    }

    fn local_address(&mut self, root: Value, offset: i64) -> Address {
        let (variable, offset) = self.variable_and_constant(root, offset);
        let (offset, rest) = if offset < 0 { (0, offset) } else { split_offset(offset, &(0..=0xffff)) };
        let index = self.displaced(variable.map_or(0.into(), |variable| self.val(variable)), rest);
        Address { index: self.in_vector(index), base: Val::NONE, offset }
    }

    fn private_address(&mut self, root: Value, offset: i64, range: &RangeInclusive<i32>) -> Address {
        let (variable, offset) = self.variable_and_constant(root, offset);
        // The register's part is checked against the bounds on its own, so it must not be negative.
        let is_safe = offset >= 0 && variable.is_none_or(|variable| self.fact(variable).is_non_negative());
        let (offset, rest) = if is_safe { split_offset(offset, range) } else { (0, offset) };
        let val = self.displaced(variable.map_or(0.into(), |variable| self.val(variable)), rest);
        match val.low() {
            Word::Const(0) if self.target.supports(Features::SCRATCH_NO_BASE) => {
                Address { index: Val::NONE, base: Val::NONE, offset }
            }
            _ if val.is_vector() => Address { index: self.in_vector(val), base: Val::NONE, offset },
            _ => Address { index: Val::NONE, base: self.in_scalar(val), offset },
        }
    }

    /// The upper half of the generic addresses at which LDS or scratch appears.
    pub(super) fn aperture(&mut self, space: AddrSpace) -> Word {
        let base = if space == AddrSpace::LOCAL { Reg::SHARED_BASE } else { Reg::PRIVATE_BASE };
        self.salu(Opcode::SMovB64, srcs![Word::Fixed(base)]).high()
    }

    /// An `addrspacecast`. Null is all ones in the 32-bit spaces, since their address 0 is in use.
    pub(super) fn cast_space(&mut self, source: Value, to: AddrSpace) -> Val {
        use wavelift_ir::IntPred::Ne;
        let val = self.val(source);
        let from = self.func[source].ty.space().unwrap_or(to);
        let (cast, old_null, new_null) = match (from.pointer_bits(), to.pointer_bits()) {
            (32, 64) if to == AddrSpace::GENERIC => {
                (Val::pair(val, self.aperture(from)), u32::MAX.into(), Val::constant(0, 2))
            }
            (64, 32) if from == AddrSpace::GENERIC => {
                (val.low().into(), Val::constant(0, 2), u32::MAX.into())
            }
            (64, 64) => return val,
            _ => {
                self.refuse(format!("a cast from address space {} to {}", from.0, to.0));
                return Val::constant(0, to.pointer_bits() as usize / 32);
            }
        };
        if val.as_const().is_some() && val != old_null {
            return cast;
        }
        let is_valid = self.compare_integers(Ne, val, old_null);
        self.blend(is_valid, cast, new_null)
    }
}
