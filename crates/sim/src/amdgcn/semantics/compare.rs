//! What the comparisons compute, scalar and vector.
//!
//! Two numbers are less, equal, greater or, if one is NaN, unordered. A condition is a set of those four
//! outcomes, as LLVM's `fcmp` predicates are.

use std::cmp::Ordering;

use super::lane::{Denormals, Float, LaneValue, Operation, op2};

/// The outcomes of a comparison for which a condition holds.
#[derive(Clone, Copy, Debug)]
pub struct Condition(u8);

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

impl Condition {
    /// The condition that a mnemonic spells `name`.
    pub fn named(name: &str) -> Option<Self> {
        const ALL: u8 = LESS | EQUAL | GREATER | UNORDERED;
        let ordered = |name: &str| match name {
            "f" => Some(0),
            "lt" => Some(LESS),
            "eq" => Some(EQUAL),
            "le" => Some(LESS | EQUAL),
            "gt" => Some(GREATER),
            "lg" | "ne" => Some(LESS | GREATER),
            "ge" => Some(GREATER | EQUAL),
            "o" => Some(LESS | EQUAL | GREATER),
            "u" => Some(UNORDERED),
            "t" | "tru" => Some(ALL),
            _ => None,
        };
        if let Some(outcomes) = ordered(name) {
            return Some(Self(outcomes));
        }
        // An `n` in front negates a condition: `nlt` is "not less than".
        let negated = ordered(name.strip_prefix('n')?)?;
        Some(Self(ALL ^ negated))
    }

    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let outcome = match a.partial_cmp(&b) {
            Some(Ordering::Less) => LESS,
            Some(Ordering::Equal) => EQUAL,
            Some(Ordering::Greater) => GREATER,
            None => UNORDERED,
        };
        self.0 & outcome != 0
    }
}

/// The vector comparison whose mnemonic ends in `name`, such as `lt_f32`.
pub fn operation(name: &str) -> Option<Operation> {
    fn integer<T: LaneValue + Ord>(test: &str) -> Option<Operation> {
        Condition::named(test).map(|condition| op2(move |a: T, b: T| condition.holds(a, b)))
    }

    fn float<const B: u32>(test: &str) -> Option<Operation> {
        if test == "class" {
            let has_class = |a: Float<B>, classes: u32| Float::<B>::FORMAT.class(a.0) & classes != 0;
            return Some(op2(has_class).with(Denormals::Kept));
        }
        Condition::named(test)
            .map(|condition| op2(move |a: Float<B>, b: Float<B>| condition.holds(a.get(), b.get())))
    }
    match name.split_once('_')? {
        (test, "u16") => integer::<u16>(test),
        (test, "i16") => integer::<i16>(test),
        (test, "u32") => integer::<u32>(test),
        (test, "i32") => integer::<i32>(test),
        (test, "u64") => integer::<u64>(test),
        (test, "i64") => integer::<i64>(test),
        (test, "f16") => float::<16>(test),
        (test, "f32") => float::<32>(test),
        (test, "f64") => float::<64>(test),
        _ => None,
    }
}
