//! Inputs for each type: the values at which arithmetic tends to go wrong, then random ones.

use wavelift_ir::{Kind, Type};

/// SplitMix64.
pub struct Random(u64);

impl Random {
    pub fn new() -> Self {
        Self(1)
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: u32) -> u32 {
        (self.next() % u64::from(limit)) as u32
    }

    /// A scalar: of any magnitude, and often on or beside a tie for rounding.
    pub fn scalar(&mut self, ty: Type) -> u128 {
        let width = ty.bits();
        let bits = u128::from(self.next()) << 64 | u128::from(self.next());
        let place = self.below(width);
        let near_tie =
            (bits >> place << place | 1 << place).wrapping_add(self.below(3).into()).wrapping_sub(1);
        let bits = if self.below(3) == 0 { near_tie } else { bits } & mask(width);
        let Some(fraction) = fraction_bits(ty) else {
            let small = bits >> self.below(width);
            return if self.below(4) == 0 { small.wrapping_neg() & mask(width) } else { small };
        };
        let field = mask(width - 1 - fraction);
        let reach = [4, 30, 140, 1024][self.below(4) as usize];
        let exponent = (field / 2 + u128::from(self.below(2 * reach))).wrapping_sub(reach.into()) & field;
        quieted(ty, bits & !(field << fraction) | exponent << fraction)
    }

    /// A lane of a vector.
    pub fn lane(&mut self, ty: Type, edges: &[u128]) -> u128 {
        if self.below(3) == 0 { edges[self.below(edges.len() as u32) as usize] } else { self.scalar(ty) }
    }
}

pub fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

fn fraction_bits(ty: Type) -> Option<u32> {
    match ty.kind() {
        Kind::F16 => Some(10),
        Kind::BF16 => Some(7),
        Kind::F32 => Some(23),
        Kind::F64 => Some(52),
        _ => None,
    }
}

pub fn is_nan(ty: Type, bits: u128) -> bool {
    let magnitude = mask(ty.bits()) >> 1;
    fraction_bits(ty).is_some_and(|fraction| bits & magnitude > magnitude >> fraction << fraction)
}

/// The IR leaves open what `minnum` and others do with a signalling NaN.
fn quieted(ty: Type, bits: u128) -> u128 {
    fraction_bits(ty).filter(|_| is_nan(ty, bits)).map_or(bits, |fraction| bits | 1 << (fraction - 1))
}

pub fn edges(ty: Type) -> Vec<u128> {
    let width = ty.bits();
    let Some(fraction) = fraction_bits(ty) else {
        let powers = [width / 2, width - 1, 21, 32].map(|bit| 1u128 << bit);
        let numbers = [0, 1, 2, 3, 7, width.into()]
            .into_iter()
            .chain(powers.into_iter().flat_map(|n| [n - 1, n, n + 1]));
        return numbers.flat_map(|n| [n & mask(width), n.wrapping_neg() & mask(width)]).collect();
    };
    let unit = 1u128 << fraction;
    let infinity = mask(width - 1) >> fraction << fraction;
    let one = mask(width - 2) >> fraction << fraction;
    let special = [0, 1, unit - 1, unit, infinity - 1, infinity, infinity + unit / 2];
    let small = [one - unit - 1, one - unit, one - 1, one, one + unit / 2, one + unit, one + unit + unit / 2];
    let large =
        [fraction, 31, 32, 63, 64, 127].map(|exponent| (one + unit * u128::from(exponent)).min(infinity));
    special.into_iter().chain(small).chain(large).flat_map(|bits| [bits, bits | 1 << (width - 1)]).collect()
}
