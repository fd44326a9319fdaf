//! PTX's integer instructions on the bytes or the halves of a word: the SIMD *video* instructions, such as `vadd4`,
//! and those with a type such as `.s16x2`. Operands that pick other elements, such as `a.b0123`, are not known.

use super::decode::{Arithmetic, WORD};
use super::integer;
use super::mnemonic::{Mnemonic, Type};

type Element = Box<dyn Fn(i128, i128) -> i128 + Send + Sync>;

/// What the instruction called `name` makes of two elements.
fn operator(name: &str) -> Option<Element> {
    Some(match name {
        "add" => Box::new(|a, b| a + b),
        "sub" => Box::new(|a, b| a - b),
        "min" => Box::new(i128::min),
        "max" => Box::new(i128::max),
        "absdiff" => Box::new(|a, b| (a - b).abs()),
        // A half is rounded away from zero.
        "avrg" => Box::new(|a, b| (a + b + (a + b).signum()) / 2),
        _ => return None,
    })
}

/// `vadd2`, `vset4` and the like. With `.add`, the elements of the result are summed onto the third source.
pub(super) fn simd(mnemonic: &mut Mnemonic) -> Option<Arithmetic> {
    let (name, bits) = match mnemonic.name[1..].split_at_checked(mnemonic.name.len().checked_sub(2)?)? {
        (name, "2") => (name, 16),
        (name, "4") => (name, 8),
        _ => return None,
    };
    let mut element_type = || Some(Type { bits, ..mnemonic.take_type().filter(|ty| ty.bits == 32)? });
    let result = if name == "set" { Type::unsigned(bits) } else { element_type()? };
    let left = element_type()?;
    let right = element_type()?;
    let operator: Element = if name == "set" {
        let holds = integer::comparison(mnemonic.take_first()?, Type { is_signed: true, ..WORD })?;
        Box::new(move |a, b| holds([a as u64, b as u64, 0, 0]).into())
    } else {
        operator(name)?
    };
    let accumulates = mnemonic.take("add");
    let saturates = !accumulates && mnemonic.take("sat");
    let formula = move |[a, b, addend, _]: [u64; 4]| {
        let mut word = if accumulates { addend } else { 0 };
        for start in (0..32).step_by(bits as usize) {
            let exact = operator(left.number(a >> start), right.number(b >> start));
            let element = if saturates { result.saturate(exact) } else { exact as u64 };
            word = word.wrapping_add(if accumulates { element } else { (element & result.mask()) << start });
        }
        word
    };
    Some(Arithmetic(Box::new(formula), 3, WORD))
}

/// `add`, `min` and `max` of a `.u16x2` or `.s16x2`.
pub(super) fn pair(mnemonic: &mut Mnemonic) -> Option<Arithmetic> {
    let is_signed = mnemonic.take_one_of(&["u16x2", "s16x2"])? == "s16x2";
    let half = Type { is_signed, ..Type::unsigned(16) };
    let name = mnemonic.name;
    let least = match name {
        "min" | "max" if is_signed && mnemonic.take("relu") => 0,
        "min" | "max" | "add" => i128::MIN,
        _ => return None,
    };
    let operator = operator(name)?;
    let element = move |a: u64, b: u64| operator(half.number(a), half.number(b)).max(least) as u64 & 0xffff;
    Some(Arithmetic(Box::new(move |[a, b, ..]| element(a, b) | element(a >> 16, b >> 16) << 16), 2, WORD))
}
