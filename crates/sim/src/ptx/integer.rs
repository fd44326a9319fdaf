//! What PTX's instructions on integers, bits and predicates compute. Decoding turns each into a closure, its
//! [`Formula`].
//!
//! A formula may leave anything above its result's width, since no register of that type is wider.

use std::cmp::Ordering;

use super::decode::Arithmetic;
use super::mnemonic::{Mnemonic, Type};
use super::program::{CarryFormula, Formula};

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
        "cnot" => numbers(ty, |[a]| (a == 0).into()),
        "lop3" if is_word => bits(ty, |[a, b, c, table]| look_up([a, b, c], table)),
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
        "min" if is_word && mnemonic.take("relu") => numbers(ty, |[a, b]| a.min(b).max(0)),
        "max" if is_word && mnemonic.take("relu") => numbers(ty, |[a, b]| a.max(b).max(0)),
        "sad" => numbers(ty, |[a, b, c]| (a - b).abs() + c),
        "dp4a" | "dp2a" if is_word => dot_product(mnemonic, ty)?,
        "min" => numbers(ty, |[a, b]| a.min(b)),
        "max" => numbers(ty, |[a, b]| a.max(b)),
        "shl" => bits(ty, move |[a, by]| (u128::from(a) << count(by)) as u64),
        "shr" => bits(ty, move |[a, by]| (ty.number(a) >> count(by)) as u64),
        "popc" => bits(ty, move |[a]| (a << unused).count_ones().into()),
        "clz" => bits(ty, move |[a]| (a << unused).leading_zeros().min(width).into()),
        "bfind" => {
            let gives_shift = mnemonic.take("shiftamt");
            numbers(ty, move |[a]| match if a < 0 { !a } else { a }.checked_ilog2() {
                Some(top) if gives_shift => (width - 1 - top).into(),
                Some(top) => top.into(),
                None => -1,
            })
        }
        "fns" if is_word => {
            bits(ty, |[mask, base, offset]| nth_set_bit(mask as u32, base as u32, offset as i32))
        }
        "bmsk" | "szext" if is_word => {
            let wraps = mnemonic.take_one_of(&["wrap", "clamp"])? == "wrap";
            let limited = move |word: u64| if wraps { word as u32 % 32 } else { count(word) };
            if name == "bmsk" {
                bits(ty, move |[start, length]| ((1 << limited(length)) - 1) << limited(start))
            } else {
                bits(ty, move |[a, length]| extract(ty, a, 0, limited(length) as u8))
            }
        }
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
            let mode =
                mnemonic.take_with(|modifier| PERMUTE_MODES.iter().find(|(name, _)| *name == modifier));
            bits(ty, move |[low, high, choice]| {
                let choice = mode.map_or(choice, |(_, choices)| choices[choice as usize % 4]);
                permute(high << 32 | low & ty.mask(), choice)
            })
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

/// `add`, `sub` and `mad` with a carry as their fourth source, and how many other sources they have.
pub(super) fn with_carry(mnemonic: &mut Mnemonic, ty: Type) -> Option<(CarryFormula, usize)> {
    let unsigned = move |word: u64| i128::from(word & ty.mask());
    // A borrow leaves the total negative, and so sets the same bit as a carry.
    let split = move |total: i128| [total as u64, (total >> ty.bits) as u64 & 1];
    Some(match mnemonic.name {
        "add" | "addc" => {
            (Box::new(move |[a, b, _, carry]| split(unsigned(a) + unsigned(b) + unsigned(carry))), 2)
        }
        "sub" | "subc" => {
            (Box::new(move |[a, b, _, carry]| split(unsigned(a) - unsigned(b) - unsigned(carry))), 2)
        }
        _ => {
            let dropped = if mnemonic.take_one_of(&["lo", "hi"])? == "hi" { ty.bits } else { 0 };
            let formula = move |[a, b, c, carry]: [u64; 4]| {
                let product = (ty.number(a).wrapping_mul(ty.number(b)) >> dropped) as u64;
                split(unsigned(product) + unsigned(c) + unsigned(carry))
            };
            (Box::new(formula), 3)
        }
    })
}

/// `dp4a` and `dp2a`. The second factor always has bytes, of which `dp2a` takes the low or the high two.
fn dot_product(mnemonic: &mut Mnemonic, ty: Type) -> Option<Arithmetic> {
    let byte = Type { bits: 8, ..mnemonic.take_type()? };
    let (element, skipped) = match mnemonic.name {
        "dp4a" => (Type { bits: 8, ..ty }, 0),
        _ => (Type { bits: 16, ..ty }, if mnemonic.take_one_of(&["lo", "hi"])? == "hi" { 16 } else { 0 }),
    };
    Some(bits(ty, move |[a, b, addend]| {
        let product =
            |index| element.number(a >> (index * element.bits)) * byte.number(b >> (skipped + 8 * index));
        addend.wrapping_add((0..32 / element.bits).map(product).sum::<i128>() as u64)
    }))
}

/// `lop3`. At each position, the bits of the three inputs are an index into `table`.
fn look_up([a, b, c]: [u64; 3], table: u64) -> u64 {
    let matching = |input: u64, bit: u32| if bit == 0 { !input } else { input };
    let rows = (0..8).filter(|row| table >> row & 1 == 1);
    rows.fold(0, |any, row| any | matching(a, row & 4) & matching(b, row & 2) & matching(c, row & 1))
}

/// `fns`. Counts set bits from `base` on, downwards if `offset` is negative.
fn nth_set_bit(mask: u32, base: u32, offset: i32) -> u64 {
    let set_bits = (0..32).filter(|bit| mask >> bit & 1 == 1);
    let skipped = offset.unsigned_abs().saturating_sub(1) as usize;
    let found = match offset {
        0 => set_bits.clone().find(|&bit| bit == base),
        1.. => set_bits.filter(|&bit| bit >= base).nth(skipped),
        _ => set_bits.rev().filter(|&bit| bit <= base).nth(skipped),
    };
    found.unwrap_or(u32::MAX).into()
}

/// `bfe`. A field that runs past the top is filled as the number would be extended.
fn extract(ty: Type, word: u64, start: u8, length: u8) -> u64 {
    let rest = (ty.number(word) >> start.min(64)) as u64;
    if length == 0 { 0 } else { Type { bits: length.min(64).into(), ..ty }.extend(rest) }
}

/// The modes of `prmt`, each with the general choice that the four values of its selector stand for.
const PERMUTE_MODES: [(&str, [u64; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

/// `prmt`. Each digit of `choice` picks a byte, or with its top bit that byte's sign.
fn permute(bytes: u64, choice: u64) -> u64 {
    let pick = |digit: u64| {
        let byte = bytes >> (8 * (digit & 7)) & 0xff;
        if digit & 8 == 0 { byte } else { 0xff * (byte >> 7) }
    };
    (0..4).map(|index| pick(choice >> (4 * index)) << (8 * index)).sum()
}

pub(super) fn comparison(name: &str, ty: Type) -> Option<Formula> {
    let holds: fn(Ordering) -> bool = match (name, ty.is_signed) {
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
