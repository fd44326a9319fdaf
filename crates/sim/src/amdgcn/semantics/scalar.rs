//! What the scalar ALU instructions compute, as tables from a mnemonic to a function.
//!
//! Most also set SCC, the scalar condition code: to the carry, to the outcome of a comparison, or to whether
//! the result is not zero.

use super::compare::Condition;
use super::lane::{Input, Kind, MAX_LANES, Output};
use super::{Options, vector_operation};
use crate::amdgcn::mode::Mode;

/// The result, and the new SCC if the instruction sets it.
pub type Outcome = (u64, Option<bool>);

/// The meaning of a scalar instruction.
pub struct ScalarOperation {
    /// The type of the first source.
    pub kind: Kind,
    /// Whether the result is SCC alone.
    pub is_comparison: bool,
    /// Takes up to three sources and SCC. The result may have stray bits above its width.
    pub run: Box<dyn Fn([u64; 3], bool) -> Outcome>,
}

/// The operation called `name`, which lacks its `s_`.
///
/// An instruction that reads its destination has it as a source: before a 16-bit constant, else last.
pub fn operation(name: &str, mode: Mode) -> Option<ScalarOperation> {
    let (stem, suffix) = name.rsplit_once('_')?;
    if name.contains("_f32") || name.contains("_f16") {
        return float(name, mode);
    }
    let bits = suffix.get(1..)?.parse().ok()?;
    let kind = if suffix.starts_with('i') { Kind::Signed(bits) } else { Kind::Unsigned(bits) };
    let run: Box<dyn Fn([u64; 3], bool) -> Outcome> = match stem.split_once('_') {
        Some(("cmp" | "cmpk", test)) => {
            let condition = Condition::named(test)?;
            Box::new(move |[a, b, _], _| (0, Some(condition.holds(extend(a, kind), extend(b, kind)))))
        }
        _ => {
            let function =
                logic(stem).map(Function::Logic).or_else(|| general(stem).map(Function::General))?;
            Box::new(move |[a, b, _], scc| function.apply(Args { a, b, scc, kind }))
        }
    };
    Some(ScalarOperation { kind, is_comparison: stem.starts_with("cmp"), run })
}

/// The bitwise function called `stem`. The `saveexec` family shares these.
pub fn logic(stem: &str) -> Option<fn(u64, u64) -> u64> {
    Some(match stem {
        "not" => |a, _| !a,
        "and" => |a, b| a & b,
        "or" => |a, b| a | b,
        "xor" => |a, b| a ^ b,
        "nand" => |a, b| !(a & b),
        "nor" => |a, b| !(a | b),
        "xnor" => |a, b| !(a ^ b),
        "and_not0" => |a, b| !a & b,
        "and_not1" => |a, b| a & !b,
        "or_not0" => |a, b| !a | b,
        "or_not1" => |a, b| a | !b,
        _ => return None,
    })
}

#[derive(Clone, Copy)]
enum Function {
    Logic(fn(u64, u64) -> u64),
    General(fn(Args) -> Outcome),
}

impl Function {
    fn apply(self, args: Args) -> Outcome {
        match self {
            Function::Logic(f) => args.tested(f(args.a, args.b)),
            Function::General(f) => f(args),
        }
    }
}

/// The inputs of one instruction: the bits of two sources, SCC, and the type that the mnemonic names.
#[derive(Clone, Copy)]
struct Args {
    a: u64,
    b: u64,
    scc: bool,
    kind: Kind,
}

impl Args {
    /// The first source as a number of the instruction's type.
    fn x(self) -> i128 {
        extend(self.a, self.kind)
    }

    /// The second source as a number of the instruction's type.
    fn y(self) -> i128 {
        extend(self.b, self.kind)
    }

    fn width(self) -> u32 {
        self.kind.bits()
    }

    /// `operand` as a bit number or a shift amount.
    fn bit(self, operand: u64) -> u32 {
        operand as u32 % self.width()
    }

    /// `value`, with SCC saying whether it is not zero.
    fn tested(self, value: u64) -> Outcome {
        (value, Some(value << (64 - self.width()) != 0))
    }

    /// `value`, with SCC saying whether it does not fit: the carry, borrow or overflow.
    fn checked(self, value: i128) -> Outcome {
        let bits = value as u64;
        // The 64-bit sums leave SCC alone.
        let scc = if self.width() < 64 { Some(extend(bits, self.kind) != value) } else { None };
        (bits, scc)
    }

    /// A count of leading or trailing bits, or -1 if they are all there is.
    fn position(self, count: u32) -> Outcome {
        (if count >= self.width() { u64::MAX } else { count.into() }, None)
    }
}

/// The number that the low bits of `bits` are, as a value of type `kind`.
fn extend(bits: u64, kind: Kind) -> i128 {
    let unused = 64 - kind.bits();
    match kind {
        Kind::Signed(_) => ((bits << unused) as i64 >> unused).into(),
        _ => (bits << unused >> unused).into(),
    }
}

fn general(stem: &str) -> Option<fn(Args) -> Outcome> {
    Some(match stem {
        "mov" | "movk" => |s| (s.a, None),
        "cselect" | "cmov" | "cmovk" => |s| (if s.scc { s.a } else { s.b }, None),
        "sext_i32" => |s| (s.x() as u64, None),

        "add" | "addk" | "add_nc" => |s| s.checked(s.x() + s.y()),
        "sub" | "sub_nc" => |s| s.checked(s.x() - s.y()),
        "addc" => |s| s.checked(s.x() + s.y() + i128::from(s.scc)),
        "subb" => |s| s.checked(s.x() - s.y() - i128::from(s.scc)),
        "lshl1_add" => |s| s.checked((s.x() << 1) + s.y()),
        "lshl2_add" => |s| s.checked((s.x() << 2) + s.y()),
        "lshl3_add" => |s| s.checked((s.x() << 3) + s.y()),
        "lshl4_add" => |s| s.checked((s.x() << 4) + s.y()),
        "mul" | "mulk" => |s| (s.a.wrapping_mul(s.b), None),
        "mul_hi" => |s| (((s.x() * s.y()) >> 32) as u64, None),
        "min" => |s| (s.x().min(s.y()) as u64, Some(s.x() < s.y())),
        "max" => |s| (s.x().max(s.y()) as u64, Some(s.x() >= s.y())),
        "abs" => |s| s.tested(s.x().unsigned_abs() as u64),
        "absdiff" => |s| s.tested(((s.x() - s.y()) as i32).unsigned_abs().into()),

        "lshl" => |s| s.tested(s.a << s.bit(s.b)),
        "lshr" | "ashr" => |s| s.tested((s.x() >> s.bit(s.b)) as u64),
        "bfm" => |s| (((1 << s.bit(s.a)) - 1) << s.bit(s.b), None),
        "bfe" => |s| {
            let field = s.x() >> s.bit(s.b);
            let width = (s.b as u32 >> 16 & 0x7f).min(s.width());
            let kind = if let Kind::Signed(_) = s.kind { Kind::Signed(width) } else { Kind::Unsigned(width) };
            s.tested(if width == 0 { 0 } else { extend(field as u64, kind) as u64 })
        },
        "brev" => |s| (s.a.reverse_bits() >> (64 - s.width()), None),
        "bcnt0_i32" => |s| s.tested((s.width() - s.x().count_ones()).into()),
        "bcnt1_i32" => |s| s.tested(s.x().count_ones().into()),
        "ff0_i32" => |s| s.position(s.a.trailing_ones()),
        "ctz_i32" => |s| s.position(s.a.trailing_zeros()),
        "clz_i32" => |s| s.position((s.a << (64 - s.width())).leading_zeros()),
        "cls" | "cls_i32" => |s| s.position((s.x() ^ s.x() >> 127).leading_zeros() - (128 - s.width())),
        "bitcmp0" => |s| (0, Some(s.a >> s.bit(s.b) & 1 == 0)),
        "bitcmp1" => |s| (0, Some(s.a >> s.bit(s.b) & 1 == 1)),
        "bitset0" => |s| (s.b & !(1 << s.bit(s.a)), None),
        "bitset1" => |s| (s.b | 1 << s.bit(s.a), None),
        "bitreplicate_b64" => |s| ((0..32).fold(0, |all, n| all | (3 * (s.a >> n & 1)) << (2 * n)), None),
        "quadmask" => {
            |s| s.tested((0..16).fold(0, |all, n| all | u64::from(s.x() >> (4 * n) & 15 != 0) << n))
        }
        "wqm" => |s| s.tested((0..16).map(|n| 15 << (4 * n)).filter(|quad| s.a & quad != 0).sum()),

        "pack_ll_b32" => |s| (s.a & 0xffff | s.b << 16, None),
        "pack_lh_b32" => |s| (s.a & 0xffff | s.b & !0xffff, None),
        "pack_hl_b32" => |s| (s.a >> 16 & 0xffff | s.b << 16, None),
        "pack_hh_b32" => |s| (s.a >> 16 & 0xffff | s.b & !0xffff, None),
        _ => return None,
    })
}

/// The scalar float instructions of the newer processors compute what their vector namesakes do.
fn float(name: &str, mode: Mode) -> Option<ScalarOperation> {
    let high_half = name == "cvt_hi_f32_f16";
    let operation = vector_operation(&name.replace("cvt_hi", "cvt"), Options { mode, ..Options::default() })?;
    let kind = *operation.inputs.first()?;
    let is_comparison = operation.gives_flag;
    let run = move |[a, b, c]: [u64; 3], _| {
        let a = if high_half { a >> 16 } else { a };
        let mut words = [a, b, c, 0];
        for (word, &kind) in words.iter_mut().zip(&operation.inputs) {
            if let Kind::Float(format) = kind
                && mode.flush(format).inputs
            {
                *word = format.flush(*word);
            }
        }
        let planes = words.map(|word| [word as u32; MAX_LANES]);
        let inputs: [Input; 4] = planes.each_ref().map(|plane| [plane; 2]);
        let mut output = Output::ZERO;
        operation.run(&inputs, &mut output, 32);
        let scc = if is_comparison { Some(output.flag[0] != 0) } else { None };
        let result = output.value[0][0].into();
        match operation.result {
            Some(Kind::Float(format)) if mode.flush(format).results => (format.flush(result), scc),
            _ => (result, scc),
        }
    };
    Some(ScalarOperation { kind, is_comparison, run: Box::new(run) })
}
