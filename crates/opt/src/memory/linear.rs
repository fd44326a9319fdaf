//! Decomposes an address into a linear expression, `root + factor * value + ... + constant`, like LLVM's
//! `DecomposeGEPExpression`.
//!
//! Arithmetic as wide as the pointer may wrap, and multiplication still distributes over it. An extension
//! distributes only over arithmetic that cannot wrap: `sext(a + b)` is `sext(a) + sext(b)` only with `nsw`.

use smallvec::SmallVec;
use wavelift_ir::{Flags, Op, Type, Value};

use crate::simplify::Folder;
use crate::variance::Variances;

/// How many instructions one address is traced through.
const NODE_LIMIT: u32 = 40;

/// How many `PtrAdd`s one address is traced through.
const CHAIN_LIMIT: usize = 8;

/// An addend whose magnitude stays below this is *bounded*.
pub(super) const BOUND: i128 = 1 << 31;

/// How an integer is brought to the pointer's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Extension {
    None,
    Signed,
    Unsigned,
}

/// One summand of an address: `factor` times the extended `value`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Addend {
    pub value: Value,
    pub extension: Extension,
    pub factor: i64,
}

impl Addend {
    /// The least and greatest value of the addend, if it is bounded.
    pub fn bounds(self, folder: &Folder) -> Option<(i64, i64)> {
        let fact = folder.fact(self.value);
        let (min, max): (i128, i128) = match self.extension {
            Extension::Unsigned => (fact.unsigned_min().into(), fact.unsigned_max().into()),
            _ => (fact.min.into(), fact.max.into()),
        };
        let a = min * i128::from(self.factor);
        let b = max * i128::from(self.factor);
        if a.abs().max(b.abs()) < BOUND { Some((a.min(b) as i64, a.max(b) as i64)) } else { None }
    }
}

pub(super) type Addends = SmallVec<[Addend; 6]>;

/// An address as the sum of a pointer, addends and a constant.
pub(super) struct LinearAddress {
    pub root: Value,
    pub addends: Addends,
    pub constant: i64,
}

impl LinearAddress {
    pub fn of(folder: &Folder, variances: &Variances, address: Value) -> Self {
        let mut offsets = SmallVec::<[Value; CHAIN_LIMIT]>::new();
        let mut root = address;
        while folder.func[root].op == Op::PtrAdd && offsets.len() < CHAIN_LIMIT {
            offsets.push(folder.func.arg(root, 1));
            root = folder.func.arg(root, 0);
        }
        let sum = Self { root, addends: Addends::new(), constant: 0 };
        let mut tracer = Tracer { folder, variances, sum, nodes_left: NODE_LIMIT };
        for &value in offsets.iter().rev() {
            tracer.trace(Addend { value, extension: Extension::None, factor: 1 });
        }
        tracer.sum
    }
}

struct Tracer<'a, 'f> {
    folder: &'a Folder<'f>,
    variances: &'a Variances,
    sum: LinearAddress,
    nodes_left: u32,
}

impl Tracer<'_, '_> {
    /// Adds `addend` to the sum, decomposed as far as it can be.
    fn trace(&mut self, addend: Addend) {
        let func = &*self.folder.func;
        let inst = &func[addend.value];
        if inst.op == Op::Const
            && let Some(number) = self.constant(addend.value, addend.extension)
        {
            self.sum.constant = self.sum.constant.wrapping_add(number.wrapping_mul(addend.factor));
            return;
        }
        let needed_flags = match (inst.op, addend.extension) {
            (Op::Or, _) => Flags::NSW | Flags::NUW,
            (_, Extension::None) => Flags::empty(),
            (_, Extension::Signed) => Flags::NSW,
            (_, Extension::Unsigned) => Flags::NUW,
        };
        let distributes = inst.flags.contains(needed_flags);
        if self.nodes_left == 0 || !distributes {
            self.sum.addends.push(addend);
            return;
        }
        self.nodes_left -= 1;
        let times =
            |value, factor: i64| Addend { value, factor: addend.factor.wrapping_mul(factor), ..addend };
        let number = |value| self.constant(value, addend.extension);
        match (inst.op, func.args(addend.value)) {
            (Op::Add | Op::Or, &[a, b]) => self.trace_sum(addend, times(a, 1), times(b, 1)),
            (Op::Sub, &[a, b]) => self.trace_sum(addend, times(a, 1), times(b, -1)),
            (Op::Mul, &[a, b]) if let Some(factor) = number(b) => self.trace(times(a, factor)),
            (Op::Shl, &[a, b]) if let Some(count @ 0..31) = number(b) => self.trace(times(a, 1 << count)),
            (Op::SExt | Op::ZExt, &[a]) if func[a].ty == Type::I32 => {
                // Where both extensions agree, `nsw` is the flag more often found.
                let both_agree = inst.flags.contains(Flags::NUW) || self.folder.fact(a).is_non_negative();
                let has_only_nuw = func[a].flags & (Flags::NUW | Flags::NSW) == Flags::NUW;
                let is_signed = inst.op == Op::SExt || (both_agree && !has_only_nuw);
                let extension = if is_signed { Extension::Signed } else { Extension::Unsigned };
                self.trace(Addend { value: a, extension, ..addend });
            }
            _ => self.sum.addends.push(addend),
        }
    }

    fn constant(&self, value: Value, extension: Extension) -> Option<i64> {
        match extension {
            Extension::Unsigned => self.folder.func.as_const(value).map(|bits| bits as i64),
            _ => self.folder.func.as_signed(value),
        }
    }

    /// Traces both parts of `whole`, but keeps it in one piece if that would only give more 64-bit sums.
    fn trace_sum(&mut self, whole: Addend, first: Addend, second: Addend) {
        let start = self.sum.addends.len();
        let constant = self.sum.constant;
        self.trace(first);
        self.trace(second);
        let parts = &self.sum.addends[start..];
        let variance = self.variances.of(whole.value);
        let is_as_bad = |part: &Addend| {
            self.variances.of(part.value).is_divergent() == variance.is_divergent()
                && part.bounds(self.folder).is_none()
        };
        if self.sum.constant == constant
            && parts.iter().all(|part| self.variances.of(part.value).depth() == variance.depth())
            && parts.iter().any(is_as_bad)
        {
            self.sum.addends.truncate(start);
            self.sum.addends.push(whole);
        }
    }
}
