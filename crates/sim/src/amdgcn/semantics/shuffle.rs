//! The lane permutations of DPP and `ds_swizzle_b32`: which lane each lane reads. A *row* is 16 lanes.

use wavelift_isa::Generation;

/// The lane that `lane` reads under the DPP control word `control`, unless that is out of range.
///
/// The outer `None` means that `control` is reserved in this generation.
pub fn dpp_source(control: u16, lane: usize, generation: Generation) -> Option<Option<usize>> {
    let is_gfx9 = generation == Generation::Gfx9;
    let row = lane & !15;
    let place = lane & 15;
    let amount = usize::from(control & 15);
    Some(match control {
        // quad_perm
        0x000..=0x0ff => Some(lane & !3 | usize::from(control) >> (2 * (lane & 3)) & 3),
        // row_shl, row_shr and row_ror
        0x101..=0x10f => (place + amount < 16).then_some(lane + amount),
        0x111..=0x11f => place.checked_sub(amount).map(|place| row + place),
        0x121..=0x12f => Some(row + (place + 16 - amount) % 16),
        // wave_shl, wave_rol, wave_shr and wave_ror
        0x130 if is_gfx9 => (lane < 63).then_some(lane + 1),
        0x134 if is_gfx9 => Some((lane + 1) % 64),
        0x138 if is_gfx9 => lane.checked_sub(1),
        0x13c if is_gfx9 => Some((lane + 63) % 64),
        // row_mirror and row_half_mirror
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        // row_bcast:15 and row_bcast:31
        0x142 if is_gfx9 => row.checked_sub(1),
        0x143 if is_gfx9 => (lane >= 32).then_some(31),
        // row_share, which gfx90a and later CDNA call row_newbcast
        0x150..=0x15f => Some(row + amount),
        // row_xmask
        0x160..=0x16f if !is_gfx9 => Some(lane ^ amount),
        _ => return None,
    })
}

/// The lane that `lane` reads under `ds_swizzle_b32` with this offset field.
pub fn swizzle_source(pattern: u16, lane: usize) -> usize {
    let field = |at: u32| usize::from(pattern >> at) & 31;
    let within_half = match pattern {
        // The FFT mode.
        0xe000.. => usize::from((lane as u8).reverse_bits() >> 3) >> field(0).count_ones() | lane & field(0),
        // A rotation.
        0xc000.. => {
            let rotated = if pattern & 0x400 != 0 { lane + 32 - field(5) } else { lane + field(5) };
            lane & field(0) | rotated & !field(0)
        }
        // A permutation of each four lanes.
        0x8000.. => lane & !3 | field(2 * (lane as u32 & 3)) & 3,
        // Masks to AND, OR and XOR the lane's number with.
        _ => (lane & field(0) | field(5)) ^ field(10),
    };
    lane & 32 | within_half & 31
}
