//! What the atomic read-modify-write instructions compute, in LDS and in global memory alike.
//!
//! The table is keyed by amdgcn's mnemonics. The R600 simulator uses it too, since its atomics mean the same.

use crate::float::{Format, max_num, min_num};

/// The meaning of an atomic instruction.
#[derive(Clone, Copy)]
pub struct Atomic {
    /// The size of the memory operand: 4 or 8.
    pub bytes: usize,
    /// How many data operands it takes. A compare-and-swap has the new value, then the expected one.
    pub operands: usize,
    function: fn(Args) -> u64,
}

/// The inputs of one operation: what memory holds, the data operands, and the float format of their size.
#[derive(Clone, Copy)]
struct Args {
    old: u64,
    data: u64,
    second: u64,
    format: Format,
}

impl Atomic {
    /// The operation whose mnemonic ends in `name`, such as `max_i32`, without any `_rtn`.
    pub fn named(name: &str) -> Option<Self> {
        let (stem, suffix) = name.rsplit_once('_')?;
        let function: fn(Args) -> u64 = match (stem, suffix.trim_end_matches(char::is_numeric)) {
            ("swap" | "storexchg", _) => |x| x.data,
            ("cmpswap" | "cmpstore", "b") => |x| if x.old == x.second { x.data } else { x.old },
            ("cmpswap" | "cmpstore", "f") => {
                |x| if x.format.decode(x.old) == x.format.decode(x.second) { x.data } else { x.old }
            }
            ("add", "u") => |x| x.old.wrapping_add(x.data),
            ("sub", "u") => |x| x.old.wrapping_sub(x.data),
            ("rsub", "u") => |x| x.data.wrapping_sub(x.old),
            ("csub" | "sub_clamp", "u") => |x| x.old.saturating_sub(x.data),
            ("cond_sub", "u") => |x| x.old.checked_sub(x.data).unwrap_or(x.old),
            ("inc", "u") => |x| if x.old >= x.data { 0 } else { x.old + 1 },
            ("dec", "u") => |x| if x.old == 0 || x.old > x.data { x.data } else { x.old - 1 },
            ("min", "u") => |x| x.old.min(x.data),
            ("max", "u") => |x| x.old.max(x.data),
            ("min", "i") => |x| std::cmp::min_by_key(x.old, x.data, |n| n ^ x.format.sign()),
            ("max", "i") => |x| std::cmp::max_by_key(x.old, x.data, |n| n ^ x.format.sign()),
            ("and", "b") => |x| x.old & x.data,
            ("or", "b") => |x| x.old | x.data,
            ("xor", "b") => |x| x.old ^ x.data,
            ("mskor", "b") => |x| x.old & !x.data | x.second,
            ("add", "f") => |x| x.float(|a, b| a + b),
            ("min" | "min_num", "f") => |x| x.float(min_num),
            ("max" | "max_num", "f") => |x| x.float(max_num),
            ("pk_add", "f") => |x| x.add_halves(Format::F16),
            ("pk_add", "bf") => |x| x.add_halves(Format::Bf16),
            _ => return None,
        };
        let operands = if matches!(stem, "cmpswap" | "cmpstore" | "mskor") { 2 } else { 1 };
        let bytes = if suffix.ends_with("64") { 8 } else { 4 };
        Some(Self { bytes, operands, function })
    }

    /// An f32 addition that flushes denormal inputs and results to zero.
    pub fn flushing_add() -> Self {
        let function = |x: Args| {
            let flushed = Args { old: x.format.flush(x.old), data: x.format.flush(x.data), ..x };
            x.format.flush(flushed.float(|a, b| a + b))
        };
        Self { bytes: 4, operands: 1, function }
    }

    /// What memory holds afterwards. The inputs have no bits beyond the operand's size; the result may.
    pub fn apply(self, [old, data, second]: [u64; 3]) -> u64 {
        let format = if self.bytes == 8 { Format::F64 } else { Format::F32 };
        (self.function)(Args { old, data, second, format })
    }
}

impl Args {
    fn float(self, f: fn(f64, f64) -> f64) -> u64 {
        self.format.encode(f(self.format.decode(self.old), self.format.decode(self.data)))
    }

    /// Adds two pairs of 16-bit floats, element by element.
    fn add_halves(self, format: Format) -> u64 {
        let half =
            |at: u32| format.encode(format.decode(self.old >> at) + format.decode(self.data >> at)) << at;
        half(0) | half(16)
    }
}
