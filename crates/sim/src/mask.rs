//! Walking over the set bits of a 64-bit mask, such as the active lanes of a wave.

/// The numbers of the set bits of `mask`, lowest first.
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        if mask == 0 {
            return None;
        }
        let lowest = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// The lanes of a lane mask, lowest first.
pub fn lanes_of(mask: u64) -> impl Iterator<Item = usize> + Clone {
    set_bits(mask)
}

/// The lane mask that has exactly `lanes`.
pub fn mask_of(lanes: impl Iterator<Item = usize>) -> u64 {
    lanes.fold(0, |mask, lane| mask | 1 << lane)
}
