//! Random choices that depend on a seed alone, or on a fuzzer's bytes too.

/// Steele, Lea and Flood's SplitMix64.
pub struct Dice {
    state: u64,
    /// Each byte changes one throw and no other, so that a fuzzer can vary a program in one place.
    nudges: std::vec::IntoIter<u8>,
}

impl From<u64> for Dice {
    fn from(seed: u64) -> Self {
        Self::nudged(seed, Vec::new())
    }
}

impl Dice {
    pub fn nudged(seed: u64, nudges: Vec<u8>) -> Self {
        Self { state: seed, nudges: nudges.into_iter() }
    }

    pub fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let nudged = self.state ^ u64::from(self.nudges.next().unwrap_or(0));
        let mixed = (nudged ^ nudged >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        (self.next() % u64::from(bound)) as u32
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// An integer of `width` bits, most often one where arithmetic tends to go wrong.
    pub fn integer(&mut self, width: u32) -> u128 {
        let bit = 1u128 << self.below(width);
        let top = 1u128 << (width - 1);
        let any = u128::from(self.next()) << 64 | u128::from(self.next());
        let small = any % 70;
        let edges = [0, 1, u128::MAX, top, top - 1, bit, bit - 1, !bit, bit.wrapping_neg()];
        let edge = self.pick(&edges);
        self.pick(&[edge, edge, small, small.wrapping_neg(), any, any]) & u128::MAX >> (128 - width)
    }

    /// The bits of a floating-point number: an edge, a short fraction near 1, or anything.
    pub fn float(&mut self, width: u32, fraction_bits: u32) -> u128 {
        let unit = 1u128 << fraction_bits;
        let infinity = (1 << (width - 1)) - unit;
        let one = infinity >> 1 & infinity;
        let edge = self.pick(&[
            0,
            1,
            unit - 1,
            unit,
            one,
            one - unit,
            one + unit,
            infinity - 1,
            infinity,
            infinity | unit >> 1,
        ]);
        let near_one = one - 4 * unit + u128::from(self.next()) % (12 * unit);
        let any = u128::from(self.next()) % infinity;
        let short = near_one & !((unit >> 3) - 1);
        self.pick(&[edge, edge, near_one, near_one, short, short, any])
            | u128::from(self.below(2)) << (width - 1)
    }
}
