//! Reads the offset of `ds_swizzle_b32`: a number, or a pattern such as `swizzle(SWAP,1)`.

use super::cursor::{Cursor, Result};

// The modes, in the top bits of the offset. Without one, the low bits are three masks.
const QUAD_PERM: u16 = 0x8000;
const ROTATE: u16 = 0xc000;
const FFT: u16 = 0xe000;

/// The five bits that number a lane in its group of 32.
const LANE: u16 = 31;

pub(super) fn read(cursor: &mut Cursor) -> Result<u16> {
    const MODES: [&str; 7] = ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "ROTATE", "FFT"];
    if !cursor.eat_call("swizzle") {
        return cursor.integer(0..=u16::MAX);
    }
    let offset = match MODES[cursor.choice(&MODES)?] {
        "QUAD_PERM" => {
            let mut offset = QUAD_PERM;
            for lane in 0..4 {
                offset |= argument(cursor, 3)? << (2 * lane);
            }
            offset
        }
        "BITMASK_PERM" => bitmask(cursor)?,
        "BROADCAST" => {
            let size = group_size(cursor, 2, 32)?;
            masks(LANE & !(size - 1), argument(cursor, size - 1)?, 0)
        }
        "SWAP" => masks(LANE, 0, group_size(cursor, 1, 16)?),
        "REVERSE" => masks(LANE, 0, group_size(cursor, 2, 32)? - 1),
        "ROTATE" => ROTATE | argument(cursor, 1)? << 10 | argument(cursor, LANE)? << 5,
        _ => FFT | argument(cursor, LANE)?,
    };
    cursor.expect(")")?;
    Ok(offset)
}

/// Each lane reads from lane `(own & and | or) ^ xor`.
fn masks(and: u16, or: u16, xor: u16) -> u16 {
    and | or << 5 | xor << 10
}

fn argument(cursor: &mut Cursor, most: u16) -> Result<u16> {
    cursor.expect(",")?;
    cursor.integer(0..=most)
}

fn group_size(cursor: &mut Cursor, least: u16, most: u16) -> Result<u16> {
    cursor.expect(",")?;
    let before = *cursor;
    let size = cursor.integer(least..=most)?;
    if size.is_power_of_two() { Ok(size) } else { Err(before.expected("a power of two")) }
}

/// Reads a string that says, from the top bit of a lane's number down, whether each is made 0 or 1, preserved or
/// inverted.
fn bitmask(cursor: &mut Cursor) -> Result<u16> {
    cursor.expect(",")?;
    let start = cursor.position();
    cursor.expect("\"")?;
    let pattern = cursor.until("\"")?;
    let malformed = || cursor.error(start, "a mask is five of `0`, `1`, `p` and `i`");
    if pattern.len() != 5 {
        return Err(malformed());
    }
    let mut offset = 0;
    for (bit, action) in pattern.bytes().rev().enumerate() {
        let fields = match action {
            b'0' => 0,
            b'1' => masks(0, 1, 0),
            b'p' => masks(1, 0, 0),
            b'i' => masks(1, 0, 1),
            _ => return Err(malformed()),
        };
        offset |= fields << bit;
    }
    Ok(offset)
}
