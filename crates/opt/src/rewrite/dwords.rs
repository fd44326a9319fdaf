//! Splits values into 32-bit words (*dwords*), lowest first, as registers and memory hold them, and joins them again.
//!
//! The last word may be only partly used. The bits above that part are unspecified.

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{Access, Inst, Op, Type};

use super::{Emitter, Term};

/// A short list of terms.
pub(crate) type Terms<'e> = SmallVec<[Term<'e>; 8]>;

/// The sizes of the accesses that the hardware has, in bytes.
const ACCESS_SIZES: [u32; 6] = [16, 12, 8, 4, 2, 1];

impl<'e> Term<'e> {
    /// The bits of a scalar or vector, as integers of the same shape.
    pub fn to_int(self) -> Self {
        let op = if self.ty.space().is_some() { Op::PtrToInt } else { Op::Bitcast };
        self.cast(op, self.ty.with_element(Type::int(self.width())))
    }

    /// The inverse of [`Term::to_int`].
    pub fn int_to(self, ty: Type) -> Self {
        if ty.space().is_some() { self.cast(Op::IntToPtr, ty) } else { self.bitcast(ty) }
    }

    /// The words of a scalar, which is zero-extended to fill them.
    pub fn to_dwords(self) -> Terms<'e> {
        let count = self.width().div_ceil(32);
        if count == 1 || self.op() == Op::Undef {
            return smallvec![self.to_dword(); count as usize];
        }
        let mut words: Terms = smallvec![self.to_int().resize(Type::int(32 * count.next_power_of_two()))];
        while words[0].ty != Type::I32 {
            words = words.iter().flat_map(|word| <[Term; 2]>::from(word.halves())).collect();
        }
        words.truncate(count as usize);
        words
    }

    /// The word that holds a scalar of up to 32 bits, or the lowest word of a wider one.
    pub fn to_dword(self) -> Self {
        match self.ty {
            Type::I32 => self,
            _ if self.op() == Op::Undef && self.width().is_multiple_of(32) => self.emitter.undef(Type::I32),
            _ if self.op() == Op::Undef => self.emitter.int(Type::I32, 0),
            Type::F32 => self.bitcast(Type::I32),
            _ => self.to_int().resize(Type::I32),
        }
    }

    /// The scalar of up to 32 bits that this word holds.
    pub fn dword_to(self, ty: Type) -> Self {
        self.resize(Type::int(ty.bits())).int_to(ty)
    }
}

impl Emitter {
    /// The scalar of type `ty` that `words` hold.
    pub fn scalar_of<'e>(&'e self, ty: Type, words: &[Term<'e>]) -> Term<'e> {
        let whole = match *words {
            [a, b, c, d] => a.join(b).join(c.join(d)),
            [a, b, c] => a.join(b).join(c.resize(Type::I64)),
            [a, b] => a.join(b),
            _ => words[0],
        };
        whole.resize(Type::int(ty.bits())).int_to(ty)
    }

    /// `words` as one value: a register tuple, or a plain `i32`.
    pub fn tuple<'e>(&'e self, words: &[Term<'e>]) -> Term<'e> {
        if let [word] = *words {
            return word;
        }
        self.op(Op::BuildVector, Type::I32.vector(words.len() as u32), words)
    }

    /// The elements of `vector`. A scalar is its own only element.
    pub fn untuple<'e>(&'e self, vector: Term<'e>) -> Terms<'e> {
        let mut elements = Terms::new();
        self.push_elements(vector, &mut elements);
        elements
    }

    fn push_elements<'e>(&'e self, vector: Term<'e>, elements: &mut Terms<'e>) {
        if !vector.ty.is_vector() {
            return elements.push(vector);
        }
        for index in 0..vector.ty.lanes() {
            let index = self.constant(Type::I32, index.into());
            elements.push(self.op(Op::ExtractElement, vector.ty.element(), &[vector, index]));
        }
    }

    /// Loads a `ty` from `offset` bytes past `address`, as part of the access `whole`.
    pub fn load_part<'e>(&'e self, whole: Inst, address: Term<'e>, offset: u64, ty: Type) -> Term<'e> {
        self.emit(part_of(whole, Op::Load, ty, offset), &[address.offset(offset)])
    }

    /// Stores `value` at `offset` bytes past `address`, as part of the access `whole`.
    pub fn store_part<'e>(&'e self, whole: Inst, address: Term<'e>, offset: u64, value: Term<'e>) {
        self.emit(part_of(whole, Op::Store, Type::VOID, offset), &[address.offset(offset), value]);
    }

    /// Loads exactly so many bytes, in the widest accesses that the hardware has.
    pub fn load_dwords<'e>(&'e self, whole: Inst, address: Term<'e>, bytes: u32) -> Terms<'e> {
        let mut words = Terms::new();
        for (offset, size) in chunks(bytes) {
            let part = self.load_part(whole, address, offset.into(), chunk_type(size));
            match words.last_mut() {
                Some(last) if offset % 4 != 0 => *last = *last | (part.resize(Type::I32) << 16),
                _ if size < 4 => words.push(part.resize(Type::I32)),
                _ => self.push_elements(part, &mut words),
            }
        }
        words
    }

    /// Stores the first `bytes` bytes of `words`.
    pub fn store_dwords<'e>(&'e self, whole: Inst, address: Term<'e>, bytes: u32, words: &[Term<'e>]) {
        for (offset, size) in chunks(bytes) {
            let words = &words[offset as usize / 4..];
            let part = match size {
                1 | 2 => (words[0] >> (offset % 4 * 8)).resize(chunk_type(size)),
                _ => self.tuple(&words[..size as usize / 4]),
            };
            self.store_part(whole, address, offset.into(), part);
        }
    }
}

/// The offset and size of each access that a run of bytes needs.
fn chunks(bytes: u32) -> impl Iterator<Item = (u32, u32)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let size = ACCESS_SIZES.into_iter().find(|&size| size <= bytes - offset)?;
        offset += size;
        Some((offset - size, size))
    })
}

fn chunk_type(bytes: u32) -> Type {
    if bytes > 4 { Type::I32.vector(bytes / 4) } else { Type::int(bytes * 8) }
}

/// An access like `whole`, with the alignment that is left at `offset` bytes into it.
fn part_of(whole: Inst, op: Op, ty: Type, offset: u64) -> Inst {
    let access = whole.access();
    let align_log2 = access.align_log2.min(offset.trailing_zeros() as u8);
    Inst::new(op, ty).with_flags(whole.flags).with_imm(Access { align_log2, ..access }.to_imm())
}
