//! Constant expressions, such as `4*16` or `(1 << 5) - 1`, read by precedence climbing.
//!
//! The operators bind as in the GNU assembler, not as in C: shifts go with products, and bitwise operators bind more
//! tightly than sums.

use super::cursor::{Cursor, Number, Result};

/// Each binary operator's spelling, its precedence, and its value if that is defined.
type Operator = (&'static str, u8, fn(i64, i64) -> Option<i64>);

const OPERATORS: [Operator; 10] = [
    ("+", 1, |a, b| Some(a.wrapping_add(b))),
    ("-", 1, |a, b| Some(a.wrapping_sub(b))),
    ("|", 2, |a, b| Some(a | b)),
    ("&", 2, |a, b| Some(a & b)),
    ("^", 2, |a, b| Some(a ^ b)),
    ("*", 3, |a, b| Some(a.wrapping_mul(b))),
    ("/", 3, i64::checked_div),
    ("%", 3, i64::checked_rem),
    ("<<", 3, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 3, |a, b| Some((a as u64).checked_shr(b.try_into().ok()?)? as i64)),
];

/// How deeply parentheses and signs may nest.
const MAX_DEPTH: u32 = 32;

/// Reads a float, or an expression of integers.
pub(super) fn read(cursor: &mut Cursor) -> Result<Number> {
    binary(cursor, 0, 0)
}

/// Reads operands joined by operators of a precedence above `floor`.
fn binary(cursor: &mut Cursor, floor: u8, depth: u32) -> Result<Number> {
    let start = cursor.position();
    let mut left = unary(cursor, depth)?;
    while let Number::Integer(a) = left {
        // An operator must have a number after it, since `|` also closes an absolute value.
        let after = |spelling| {
            let mut ahead = *cursor;
            (ahead.eat(spelling) && ahead.is_at_number()).then_some(ahead)
        };
        let mut operators = OPERATORS.iter().filter(|&&(_, precedence, _)| precedence > floor);
        let Some((&(_, precedence, apply), ahead)) = operators.find_map(|row| Some((row, after(row.0)?)))
        else {
            break;
        };
        *cursor = ahead;
        let value = match binary(cursor, precedence, depth)? {
            Number::Integer(b) => apply(a as i64, b as i64),
            Number::Float(_) => None,
        };
        left = Number::Integer(value.ok_or_else(|| no_value(cursor, start))?.into());
    }
    Ok(left)
}

fn unary(cursor: &mut Cursor, depth: u32) -> Result<Number> {
    let start = cursor.position();
    if depth > MAX_DEPTH {
        return Err(cursor.error(start, "this expression is nested too deeply"));
    }
    if cursor.eat("(") {
        let inner = binary(cursor, 0, depth + 1)?;
        cursor.expect(")")?;
        return Ok(inner);
    }
    let Some(sign) = ["-", "+", "~", "!"].into_iter().find(|sign| cursor.eat(sign)) else {
        return cursor.literal();
    };
    match (sign, unary(cursor, depth + 1)?) {
        ("+", number) => Ok(number),
        ("-", Number::Float(value)) => Ok(Number::Float(-value)),
        ("-", Number::Integer(value)) => Ok(Number::Integer(-value)),
        ("~", Number::Integer(value)) => Ok(Number::Integer((!(value as i64)).into())),
        (_, Number::Integer(value)) => Ok(Number::Integer((value == 0).into())),
        (_, Number::Float(_)) => Err(no_value(cursor, start)),
    }
}

fn no_value(cursor: &Cursor, start: usize) -> super::AssemblyError {
    cursor.error(start, format!("`{}` has no value as an integer", cursor.since(start)))
}
