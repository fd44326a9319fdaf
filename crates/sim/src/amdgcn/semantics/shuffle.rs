//! Which lane each lane reads under DPP and `ds_swizzle_b32`.

/// The lane that `lane` reads under the DPP control word `control`, unless that falls off its row.
///
/// The outer `None` means that `control` is reserved. `wide_rows` selects the gfx9 set, which has whole-wave
/// shifts and `row_bcast`, over the later one, which has `row_share` and `row_xmask`.
pub fn dpp_source(control: u16, lane: usize, wide_rows: bool) -> Option<Option<usize>> {
    let row = lane & !15;
    let place = lane & 15;
    let amount = usize::from(control & 15);
    Some(match control {
        0x000..=0x0ff => Some(lane & !3 | usize::from(control) >> (2 * (lane & 3)) & 3),
        0x101..=0x10f => (place + amount < 16).then_some(lane + amount),
        0x111..=0x11f => place.checked_sub(amount).map(|place| row + place),
        0x121..=0x12f => Some(row + (place + 16 - amount) % 16),
        0x130 if wide_rows => (lane < 63).then_some(lane + 1),
        0x134 if wide_rows => Some((lane + 1) % 64),
        0x138 if wide_rows => lane.checked_sub(1),
        0x13c if wide_rows => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 if wide_rows => row.checked_sub(1),
        0x143 if wide_rows => (lane >= 32).then_some(31),
        // gfx90a and later CDNA call this `row_newbcast`.
        0x150..=0x15f => Some(row + amount),
        0x160..=0x16f if !wide_rows => Some(lane ^ amount),
        _ => return None,
    })
}

/// The lane that `lane` reads under `ds_swizzle_b32` with this offset field.
pub fn swizzle_source(pattern: u16, lane: usize) -> usize {
    let field = |at: u32| usize::from(pattern >> at) & 31;
    let within_half = match pattern {
        0xe000.. => usize::from((lane as u8).reverse_bits() >> 3) >> field(0).count_ones() | lane & field(0),
        0xc000.. => {
            let rotated = if pattern & 0x400 != 0 { lane + 32 - field(5) } else { lane + field(5) };
            lane & field(0) | rotated & !field(0)
        }
        0x8000.. => lane & !3 | field(2 * (lane as u32 & 3)) & 3,
        _ => (lane & field(0) | field(5)) ^ field(10),
    };
    lane & 32 | within_half & 31
}
