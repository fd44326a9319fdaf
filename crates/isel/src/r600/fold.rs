//! Constant folding, peephole rules and known bits for R600's operations. LLVM's counterparts are `DAGCombiner`
//! and `computeKnownBits`.
//!
//! The critical path decides the number of bundles, so a rule may leave the count of instructions as it
//! is if it shortens that path. Commutative operations come with any constant on the right.

use wavelift_isa::r600::AluOp::{self, *};
use wavelift_mir::r600::{self, Operand, Src};

use super::builder::{Builder, KnownBits, SIGN, negated};

const TRUE: u32 = u32::MAX;

pub(super) fn is_commutative(op: AluOp) -> bool {
    matches!(op, AddInt | AndInt | OrInt | XorInt | MinInt | MaxInt | MinUint | MaxUint | AddcUint)
        || matches!(op, MulloInt | MulhiInt | MulhiUint | MulUint24 | MuladdUint24 | SeteInt | SetneInt)
}

/// So many of the lowest bits, up to 32.
pub(super) fn low_bits(count: u32) -> u32 {
    ((1u64 << count.min(32)) - 1) as u32
}

fn is_low_mask(bits: u32) -> bool {
    bits & bits.wrapping_add(1) == 0
}

fn evaluate(op: AluOp, [a, b, c]: [u32; 3]) -> Option<u32> {
    let mask = |holds: bool| if holds { TRUE } else { 0 };
    Some(match op {
        AddInt => a.wrapping_add(b),
        SubInt => a.wrapping_sub(b),
        AndInt => a & b,
        OrInt => a | b,
        XorInt => a ^ b,
        NotInt => !a,
        LshlInt => a.wrapping_shl(b),
        LshrInt => a.wrapping_shr(b),
        AshrInt => (a as i32).wrapping_shr(b) as u32,
        MinInt => (a as i32).min(b as i32) as u32,
        MaxInt => (a as i32).max(b as i32) as u32,
        MulloInt => a.wrapping_mul(b),
        MulhiUint => ((u64::from(a) * u64::from(b)) >> 32) as u32,
        BitAlignInt => ((u64::from(a) << 32 | u64::from(b)) >> (c & 31)) as u32,
        BfeUint => a.wrapping_shr(b) & low_bits(c & 31),
        BfiInt => a & b | !a & c,
        SeteInt => mask(a == b),
        SetneInt => mask(a != b),
        SetgtInt => mask(a as i32 > b as i32),
        SetgeInt => mask(a as i32 >= b as i32),
        SetgtUint => mask(a > b),
        SetgeUint => mask(a >= b),
        _ => return None,
    })
}

impl Builder<'_> {
    /// Something better than `op` on `srcs`.
    pub(super) fn fold(&self, op: AluOp, srcs @ [a, b, c]: [Src; 3]) -> Option<Src> {
        if let [Some(a), Some(b), Some(c)] = srcs.map(Src::bits)
            && let Some(result) = evaluate(op, [a, b, c])
        {
            return Some(result.into());
        }
        match op {
            AddInt => self.fold_add(a, b),
            SubInt if a == b => Some(Src::ZERO),
            SubInt => match (b.bits(), self.as_boolean(b)) {
                (Some(bits), _) => Some(self.add(a, bits.wrapping_neg())),
                (_, Some(mask)) => Some(self.add(a, mask)),
                _ => None,
            },
            AndInt => self.fold_and(a, b),
            OrInt | XorInt => self.fold_or(op, a, b),
            NotInt => match self.definition(a)? {
                (NotInt, [x, ..]) => Some(x),
                (op, [x, y, _]) => r600::opposite(op, x, y).map(|(op, x, y)| self.binary(op, x, y)),
            },
            LshlInt | LshrInt | AshrInt => self.fold_shift(op, a, b),
            BitAlignInt => match c.bits().map(|count| count & 31) {
                Some(0) => Some(b),
                _ if a == Src::ZERO => Some(self.lshr(b, c)),
                Some(count) if b == Src::ZERO => Some(self.shl(a, 32 - count)),
                _ => self.unmasked_count(c).map(|count| self.ternary(op, a, b, count)),
            },
            // Other rules rely on a constant field's lying within its word.
            BfeUint | BfeInt => match (b.bits()?, c.bits()?) {
                (start, width) if start | width > 31 => Some(self.ternary(op, a, start & 31, width & 31)),
                (_, 0) => Some(Src::ZERO),
                (start, width) if start + width >= 32 => {
                    Some(self.binary(if op == BfeInt { AshrInt } else { LshrInt }, a, start))
                }
                _ => None,
            },
            AddcUint | SubbUint if b == Src::ZERO => Some(Src::ZERO),
            SeteInt | SetneInt => self.fold_equality(op, a, b),
            SetgtUint if a == Src::ZERO || b == TRUE.into() => Some(Src::ZERO),
            SetgeUint if b == Src::ZERO || a == TRUE.into() => Some(TRUE.into()),
            SetgtUint if b == Src::ZERO => Some(self.binary(SetneInt, a, b)),
            CndeInt => self.fold_select(a, b, c),
            Add => self.fuse_product(a, b).or_else(|| self.fuse_product(b, a)),
            _ => None,
        }
    }

    /// The operand and the constant of `src`, if it is an `op` with one.
    fn with_constant(&self, op: AluOp, src: Src) -> Option<(Src, u32)> {
        let (_, [x, constant, _]) = self.definition(src).filter(|definition| definition.0 == op)?;
        Some((x, constant.bits()?))
    }

    /// The boolean of which `src` is the lowest bit.
    fn as_boolean(&self, src: Src) -> Option<Src> {
        self.with_constant(AndInt, src)
            .filter(|&(mask, bit)| bit == 1 && self.bits(mask).is_mask)
            .map(|it| it.0)
    }

    /// A shift reads only five bits of its count.
    fn unmasked_count(&self, count: Src) -> Option<Src> {
        self.with_constant(AndInt, count).filter(|(_, mask)| mask & 31 == 31).map(|(count, _)| count)
    }

    fn fold_add(&self, a: Src, b: Src) -> Option<Src> {
        if let Some(more) = b.bits() {
            if more == 0 {
                return Some(a);
            } else if let Operand::Address(variable, offset) = a.operand {
                return Some(Operand::Address(variable, offset.wrapping_add(more as i32)).into());
            } else if let Some((AddInt, [x, first, _])) = self.local_definition(a)
                && let Some(first) = first.bits()
            {
                return Some(self.add(x, first.wrapping_add(more)));
            }
        }
        [(a, b), (b, a)].into_iter().find_map(|(term, rest)| match self.local_definition(term)? {
            (MulUint24, [x, y, _]) => Some(self.ternary(MuladdUint24, x, y, rest)),
            (LshlInt, [x, count, _]) if self.fits(x, 24) => {
                Some(self.ternary(MuladdUint24, x, 1u32 << count.bits().filter(|&count| count < 24)?, rest))
            }
            _ => self.as_boolean(term).map(|mask| self.sub(rest, mask)),
        })
    }

    fn fold_and(&self, a: Src, b: Src) -> Option<Src> {
        let Some(mask) = b.bits() else { return (a == b).then_some(a) };
        if self.bits(a).ones & !mask == 0 {
            return Some(a);
        }
        match self.local_definition(a)? {
            (AndInt, [x, first, _]) => Some(self.and(x, first.bits()? & mask)),
            (LshrInt | AshrInt, [x, count, _]) if is_low_mask(mask) && mask != 0 => {
                let count = count.bits()?;
                let width = mask.count_ones();
                if count + width < 32 { Some(self.ternary(BfeUint, x, count, width)) } else { None }
            }
            (BfeInt, [x, start, width]) if mask & !low_bits(width.bits()?) == 0 => {
                Some(self.and(self.lshr(x, start.bits()?), mask))
            }
            (SetgtUint, [x, y, _]) if mask == 1 => Some(self.binary(SubbUint, y, x)),
            _ => None,
        }
    }

    fn fold_or(&self, op: AluOp, a: Src, b: Src) -> Option<Src> {
        match b.bits() {
            Some(0) => return Some(a),
            Some(TRUE) => return Some(if op == OrInt { b } else { self.not(a) }),
            _ if a == b => return Some(if op == OrInt { a } else { Src::ZERO }),
            _ => {}
        }
        let are_disjoint = self.bits(a).ones & self.bits(b).ones == 0;
        let choice = self.bit_choice(op, a, b).or_else(|| self.bit_choice(op, b, a));
        if choice.is_none() && are_disjoint { self.fold_add(a, b) } else { choice }
    }

    /// `masked | other` or `masked ^ other` as a choice of bits by a mask.
    fn bit_choice(&self, op: AluOp, masked: Src, other: Src) -> Option<Src> {
        let (AndInt, [p, q, _]) = self.local_definition(masked)? else { return None };
        let choose = |mask, yes, no| Some(self.ternary(BfiInt, mask, yes, no));
        if q.bits().is_some_and(|mask| self.bits(other).ones & mask == 0) {
            let unmasked = self.with_constant(AndInt, other).filter(|&(_, mask)| Src::from(!mask) == q);
            return choose(q, p, unmasked.map_or(other, |(whole, _)| whole));
        }
        [(p, q), (q, p)].into_iter().find_map(|(mask, value)| {
            match (self.definition(value), self.definition(mask)) {
                (Some((XorInt, [x, y, _])), _) if op == XorInt && y == other => choose(mask, x, y),
                (Some((XorInt, [y, x, _])), _) if op == XorInt && y == other => choose(mask, x, y),
                (_, Some((NotInt, [inverse, ..]))) => match self.definition(other)? {
                    (AndInt, [x, y, _]) if x == inverse => choose(inverse, y, value),
                    (AndInt, [y, x, _]) if x == inverse => choose(inverse, y, value),
                    _ => None,
                },
                _ => None,
            }
        })
    }

    fn fold_shift(&self, op: AluOp, a: Src, count: Src) -> Option<Src> {
        let Some(count) = count.bits() else {
            return self.unmasked_count(count).map(|count| self.binary(op, a, count));
        };
        match count {
            0 => return Some(a),
            32.. => return Some(self.binary(op, a, count & 31)),
            _ if op == AshrInt && self.bits(a).is_mask => return Some(a),
            _ if op == AshrInt && self.fits(a, 31) => return Some(self.lshr(a, count)),
            _ => {}
        }
        let (inner, [x, first, _]) = self.local_definition(a)?;
        match (inner, op, first.bits()?) {
            (_, _, first) if inner == op && first + count < 32 => Some(self.binary(op, x, first + count)),
            (AshrInt, AshrInt, _) => Some(self.ashr(x, 31u32)),
            (LshlInt, LshrInt, first) if first == count => Some(self.and(x, u32::MAX >> count)),
            (LshlInt, LshrInt, first) if first < count => {
                Some(self.ternary(BfeUint, x, count - first, 32 - count))
            }
            (LshlInt, AshrInt, first) if first <= count => {
                Some(self.signed_field(x, count - first, 32 - count))
            }
            (AndInt, LshrInt, mask) if is_low_mask(mask >> count) => {
                Some(self.and(self.lshr(x, count), mask >> count))
            }
            (AndInt, LshlInt, mask) if !mask << count == 0 => Some(self.shl(x, count)),
            _ => None,
        }
    }

    /// So many bits of `x` from `start` on, extended with their sign.
    pub(super) fn signed_field(&self, x: Src, start: u32, width: u32) -> Src {
        let inner =
            self.local_definition(x).map(|(op, [y, second, third])| (op, y, second.bits(), third.bits()));
        match inner {
            _ if start + width == 32 => self.ashr(x, start),
            Some((LshrInt | AshrInt, y, Some(count), _)) if count + start + width <= 32 => {
                self.signed_field(y, count + start, width)
            }
            Some((BfeUint | BfeInt, y, Some(first), Some(kept))) if start + width <= kept => {
                self.signed_field(y, first + start, width)
            }
            Some((AndInt, y, Some(mask), _)) if !mask >> start & low_bits(width) == 0 => {
                self.signed_field(y, start, width)
            }
            _ => self.ternary(BfeInt, x, start, width),
        }
    }

    fn fold_equality(&self, op: AluOp, a: Src, b: Src) -> Option<Src> {
        let answer = |differs: Src| if op == SetneInt { differs } else { self.not(differs) };
        match b.bits() {
            _ if a == b => Some(answer(Src::ZERO)),
            Some(bits) if bits & !self.bits(a).ones != 0 => Some(answer(TRUE.into())),
            Some(0) if self.bits(a).is_mask => Some(answer(a)),
            Some(0) => self.as_boolean(a).map(answer),
            _ => None,
        }
    }

    /// A comparison with zero needs no instruction of its own.
    fn fold_select(&self, condition: Src, if_zero: Src, otherwise: Src) -> Option<Src> {
        match (condition.bits(), if_zero.bits(), otherwise.bits()) {
            (Some(bits), ..) => return Some(if bits == 0 { if_zero } else { otherwise }),
            _ if if_zero == otherwise => return Some(if_zero),
            (_, Some(0), Some(TRUE)) => return Some(self.binary(SetneInt, condition, 0u32)),
            (_, Some(TRUE), Some(0)) => return Some(self.equal(condition, 0u32)),
            _ => {}
        }
        let (op, [a, b, _]) = self.definition(condition)?;
        let (op, tested, yes, no) = match (op, a.bits(), b.bits()) {
            (NotInt, ..) if self.bits(a).is_mask => (CndeInt, a, otherwise, if_zero),
            (SeteInt, _, Some(0)) => (CndeInt, a, otherwise, if_zero),
            (SetneInt, _, Some(0)) => (CndeInt, a, if_zero, otherwise),
            (SetgtInt, _, Some(0)) | (SetgeInt, _, Some(1)) => (CndgtInt, a, otherwise, if_zero),
            (SetgeInt, _, Some(0)) | (SetgtInt, _, Some(TRUE)) => (CndgeInt, a, otherwise, if_zero),
            (SetgtInt, Some(0), _) | (SetgeInt, Some(TRUE), _) => (CndgeInt, b, if_zero, otherwise),
            (SetgeInt, Some(0), _) | (SetgtInt, Some(1), _) => (CndgtInt, b, if_zero, otherwise),
            _ => return None,
        };
        Some(self.op(op, [tested, yes, no]))
    }

    /// `MULADD_IEEE` rounds twice, so it is exactly a product and a sum.
    fn fuse_product(&self, product: Src, addend: Src) -> Option<Src> {
        let (MulIeee, [x, y, _]) = self.local_definition(Src { neg: false, ..product })? else { return None };
        let x = if product.neg { negated(x) } else { x };
        if x.abs || y.abs || addend.abs {
            return None;
        }
        Some(self.ternary(MuladdIeee, x, y, addend))
    }

    /// The known bits of `op` on `srcs`.
    pub(super) fn result_bits(&self, op: AluOp, srcs: [Src; 3]) -> KnownBits {
        let [a, b, c] = srcs.map(|src| self.bits(src));
        // Every number up to `most` that has so many zeros at the bottom.
        let up_to = |most: u64, zeros: u32| low_bits(u64::BITS - most.leading_zeros()) & !low_bits(zeros);
        let sum = |a: u32, b: u32| up_to(u64::from(a) + u64::from(b), (a | b).trailing_zeros());
        let product = || {
            up_to(u64::from(a.ones) * u64::from(b.ones), a.ones.trailing_zeros() + b.ones.trailing_zeros())
        };
        let count = srcs[1].bits().map(|count| count & 31);
        KnownBits::within(match (op, count) {
            (SeteInt | SetneInt | SetgtInt | SetgeInt | SetgtUint | SetgeUint, _)
            | (SeteDx10 | SetneDx10 | SetgtDx10 | SetgeDx10, _)
            | (AshrInt, Some(31)) => return KnownBits { ones: TRUE, is_mask: true },
            (NotInt, _) => return KnownBits { ones: TRUE, is_mask: a.is_mask },
            (AndInt, _) => return KnownBits { ones: a.ones & b.ones, is_mask: a.is_mask && b.is_mask },
            (OrInt | XorInt, _) => {
                return KnownBits { ones: a.ones | b.ones, is_mask: a.is_mask && b.is_mask };
            }
            (CndeInt | CndgtInt | CndgeInt, _) => {
                return KnownBits { ones: b.ones | c.ones, is_mask: b.is_mask && c.is_mask };
            }
            (AddInt, _) => sum(a.ones, b.ones),
            (MulloInt | MulUint24, _) => product(),
            (MuladdUint24, _) => sum(product(), c.ones),
            (MulhiUint | MulhiUint24, _) => up_to((u64::from(a.ones) * u64::from(b.ones)) >> 32, 0),
            (LshlInt, Some(count)) => a.ones << count,
            (LshlInt, None) => !low_bits(a.ones.trailing_zeros()),
            (LshrInt, Some(count)) => a.ones >> count,
            (LshrInt, None) => up_to(a.ones.into(), 0),
            (AshrInt, _) if a.ones & SIGN == 0 => up_to(a.ones.into(), 0),
            (BfeUint, _) => low_bits(srcs[2].bits().map_or(32, |width| width & 31)),
            (BfiInt, _) => a.ones & b.ones | !srcs[0].bits().unwrap_or(0) & c.ones,
            (MinUint, _) => up_to(a.ones.min(b.ones).into(), 0),
            (MaxUint | MinInt | MaxInt, _) => a.ones | b.ones,
            (AddcUint, _) => ((u64::from(a.ones) + u64::from(b.ones)) >> 32) as u32,
            (SubbUint, _) => 1,
            (BcntInt, _) => 63,
            (Flt32ToFlt16, _) => 0xffff,
            _ => TRUE,
        })
    }
}
