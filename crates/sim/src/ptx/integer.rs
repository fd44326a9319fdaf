//! What PTX's instructions on integers, bits and predicates compute. Decoding turns each into a closure, its
//! [`Formula`].
//!
//! A formula may leave anything above its result's width, since no register of that type is wider.

use std::cmp::Ordering;

use super::decode::Arithmetic;
use super::mnemonic::{Mnemonic, Type};
use super::program::Formula;

/// A formula of `N` sources, each read as a number of type `ty`.
fn numbers<const N: usize>(
    ty: Type,
    formula: impl Fn([i128; N]) -> i128 + Send + Sync + 'static,
) -> Arithmetic {
    bits(ty, move |words: [u64; N]| formula(words.map(|word| ty.number(word))) as u64)
}

/// A formula of the bits of `N` sources.
fn bits<const N: usize>(ty: Type, formula: impl Fn([u64; N]) -> u64 + Send + Sync + 'static) -> Arithmetic {
    Arithmetic(Box::new(move |words| formula(std::array::from_fn(|index| words[index]))), N, ty)
}

pub(super) fn arithmetic(mnemonic: &mut Mnemonic, ty: Type) -> Option<Arithmetic> {
    let width = ty.bits;
    let unused = 64 - ty.bits;
    let name = mnemonic.name;
    let is_word = width == 32;
    // A count is a `.u32`, and one past the width acts as the width.
    let count = move |word: u64| (word as u32).min(width);
    Some(match name {
        "and" => bits(ty, |[a, b]| a & b),
        "or" => bits(ty, |[a, b]| a | b),
        "xor" => bits(ty, |[a, b]| a ^ b),
        "not" => bits(ty, |[a]| !a),
        _ if width < 16 => return None,
        "add" if is_word && mnemonic.take("sat") => numbers(ty, move |[a, b]| ty.saturate(a + b).into()),
        "sub" if is_word && mnemonic.take("sat") => numbers(ty, move |[a, b]| ty.saturate(a - b).into()),
        "add" => bits(ty, |[a, b]| a.wrapping_add(b)),
        "sub" => bits(ty, |[a, b]| a.wrapping_sub(b)),
        "mul" | "mad" | "mul24" | "mad24" => product(mnemonic, ty)?,
        // What a division by zero gives depends on the machine. It does not trap.
        "div" => numbers(ty, |[a, b]| a.checked_div(b).unwrap_or(-1)),
        "rem" => numbers(ty, |[a, b]| a.checked_rem(b).unwrap_or(-1)),
        "neg" => numbers(ty, |[a]| -a),
        "abs" => numbers(ty, |[a]| a.abs()),
        "min" => numbers(ty, |[a, b]| a.min(b)),
        "max" => numbers(ty, |[a, b]| a.max(b)),
        "shl" => bits(ty, move |[a, by]| (u128::from(a) << count(by)) as u64),
        "shr" => bits(ty, move |[a, by]| (ty.number(a) >> count(by)) as u64),
        "popc" => bits(ty, move |[a]| (a << unused).count_ones().into()),
        "clz" => bits(ty, move |[a]| (a << unused).leading_zeros().min(width).into()),
        "brev" => bits(ty, move |[a]| a.reverse_bits() >> unused),
        "bfe" => bits(ty, move |[a, start, length]| extract(ty, a, start as u8, length as u8)),
        "bfi" => bits(ty, move |[field, into, start, length]| {
            let start = count(start & 0xff);
            let length = count(length & 0xff);
            let mask = (((1u128 << length) - 1) << start) as u64;
            into & !mask | (u128::from(field) << start) as u64 & mask
        }),
        "shf" if is_word => {
            let is_left = mnemonic.take_one_of(&["l", "r"])? == "l";
            let wraps = mnemonic.take_one_of(&["wrap", "clamp"])? == "wrap";
            bits(ty, move |[low, high, by]| {
                let both = high << 32 | low & ty.mask();
                let by = if wraps { by as u32 % 32 } else { count(by) };
                if is_left { both << by >> 32 } else { both >> by }
            })
        }
        "prmt" if is_word => {
            bits(ty, move |[low, high, choice]| permute(high << 32 | low & ty.mask(), choice))
        }
        _ => return None,
    })
}

/// `mul` and `mad`, in their `.lo`, `.hi` and `.wide` forms.
fn product(mnemonic: &mut Mnemonic, ty: Type) -> Option<Arithmetic> {
    let is_short = mnemonic.name.ends_with("24");
    let factor = if is_short { Type { bits: 24, ..ty } } else { ty };
    let dropped = match mnemonic.take_one_of(&["lo", "hi", "wide"])? {
        "hi" if is_short => 16,
        "hi" => ty.bits,
        _ => 0,
    };
    let multiply = move |a, b| (factor.number(a).wrapping_mul(factor.number(b)) >> dropped) as u64;
    Some(match mnemonic.name {
        "mul" | "mul24" => bits(ty, move |[a, b]| multiply(a, b)),
        _ => bits(ty, move |[a, b, addend]| multiply(a, b).wrapping_add(addend)),
    })
}

/// `bfe`. A field that runs past the top is filled as the number would be extended.
fn extract(ty: Type, word: u64, start: u8, length: u8) -> u64 {
    let rest = (ty.number(word) >> start.min(64)) as u64;
    if length == 0 { 0 } else { Type { bits: length.min(64).into(), ..ty }.extend(rest) }
}

/// `prmt`. Each digit of `choice` picks a byte, or with its top bit that byte's sign.
fn permute(bytes: u64, choice: u64) -> u64 {
    let pick = |digit: u64| {
        let byte = bytes >> (8 * (digit & 7)) & 0xff;
        if digit & 8 == 0 { byte } else { 0xff * (byte >> 7) }
    };
    (0..4).map(|index| pick(choice >> (4 * index)) << (8 * index)).sum()
}

pub(super) fn comparison(mnemonic: &mut Mnemonic, ty: Type) -> Option<Formula> {
    let holds: fn(Ordering) -> bool = match (mnemonic.take_first()?, ty.is_signed) {
        ("eq", _) => Ordering::is_eq,
        ("ne", _) => Ordering::is_ne,
        ("lt", _) | ("lo", false) => Ordering::is_lt,
        ("le", _) | ("ls", false) => Ordering::is_le,
        ("gt", _) | ("hi", false) => Ordering::is_gt,
        ("ge", _) | ("hs", false) => Ordering::is_ge,
        _ => return None,
    };
    Some(numbers(ty, move |[a, b]| holds(a.cmp(&b)).into()).0)
}

/// The registers of a `cvt` may be wider than its types.
pub(super) fn conversion(mnemonic: &mut Mnemonic, to: Type, from: Type) -> Formula {
    let saturates = mnemonic.take("sat");
    Box::new(
        move |[word, ..]| {
            if saturates { to.saturate(from.number(word)) } else { to.extend(from.extend(word)) }
        },
    )
}

/// What an atomic with so many sources leaves in memory.
pub(super) fn atomic(mnemonic: &mut Mnemonic, ty: Type, sources: usize) -> Option<Formula> {
    let update: fn([i128; 3]) -> i128 = match (mnemonic.take_first()?, sources) {
        ("cas", 2) => |[old, expected, new]| if old == expected { new } else { old },
        ("exch", 1) => |[_, new, _]| new,
        ("add", 1) => |[old, b, _]| old + b,
        ("and", 1) => |[old, b, _]| old & b,
        ("or", 1) => |[old, b, _]| old | b,
        ("xor", 1) => |[old, b, _]| old ^ b,
        ("min", 1) => |[old, b, _]| old.min(b),
        ("max", 1) => |[old, b, _]| old.max(b),
        ("inc", 1) if ty.bits == 32 => |[old, b, _]| if old >= b { 0 } else { old + 1 },
        ("dec", 1) if ty.bits == 32 => |[old, b, _]| if old == 0 || old > b { b } else { old - 1 },
        _ => return None,
    };
    Some(numbers(ty, update).0)
}
