//! Address reassociation, the pass `shape-addresses`: rebuilds each address to fit the hardware's addressing modes.
//! LLVM spreads this over `separate-const-offset-from-gep`, `nary-reassociate` and `codegenprepare`.
//!
//! ```text
//! p + 4 * sext(first + lane + 1)    =>    (p + 4 * sext(first)) + zext(4 * lane) + 4
//! ```
//!
//! Needs legal IR. A 64-bit address becomes `base + zext(offset) + constant`, where the base is uniform if it can
//! be, and the offset is an `i32` that cannot wrap. A 32-bit address becomes `root + offset + constant`. What
//! changes in fewer loops is summed first, so that it can be hoisted, and neighbouring accesses share everything
//! but the constant. There is no loop strength reduction: an induction variable costs each array one multiply-add
//! in each iteration.
//!
//! The offset is unsigned. If its addends may be negative, a *bias* is added to it and taken off the constant.
//!
//! The pass runs inside a walk of the [simplifier](mod@crate::simplify), which folds and numbers what it builds.

use std::cmp::Reverse;

use smallvec::SmallVec;
use wavelift_ir::collections::OrderedMap;
use wavelift_ir::{AddrSpace, Block, Flags, Function, Op, Type, Value};

use super::linear::{Addend, Addends, BOUND, Extension, LinearAddress};
use crate::Context;
use crate::simplify::{self, Folder};
use crate::variance::{Variance, Variances};

/// Shapes the address of every access, and simplifies `func` on the way. May leave dead code.
pub fn shape_addresses(func: &mut Function, context: &mut Context) {
    let mut shaper =
        Shaper { variances: Variances::default(), seen: (Block::ENTRY, 0), shaped: OrderedMap::default() };
    let has_constant_branch = simplify::walk(func, context, |folder, value| {
        let op = folder.func[value].op;
        if op.is_terminator() {
            shaper.update_variances(folder);
        } else if matches!(op, Op::Load | Op::Store | Op::AtomicRmw(_) | Op::CmpXchg) {
            let address = shaper.shape(folder, folder.func.arg(value, 0));
            folder.func.args_mut(value)[0] = address;
        }
    });
    context.variances = shaper.variances;
    if has_constant_branch {
        simplify::simplify(func, context);
    }
}

struct Shaper {
    variances: Variances,
    /// The block, and the count of its instructions, up to which `variances` is complete.
    seen: (Block, usize),
    /// For a root and its addends, a pointer to their sum plus the given bias.
    /// The keys are large, and this kind of map keeps them out of its table.
    shaped: OrderedMap<(Value, Addends), (Value, i64)>,
}

/// An addend, and what decides which part of the address it goes into.
#[derive(Clone, Copy)]
struct Part {
    addend: Addend,
    variance: Variance,
    bounds: Option<(i64, i64)>,
}

type Parts = SmallVec<[Part; 6]>;

impl Shaper {
    /// Estimates the instructions that the folder has built since the last call.
    fn update_variances(&mut self, folder: &Folder) {
        let (block, built) = folder.built_so_far();
        let start = if self.seen.0 == block { self.seen.1 } else { 0 };
        self.variances.visit(folder.func, folder.cfg, block, &built[start..]);
        self.seen = (block, built.len());
    }

    /// The reassociated form of `address`.
    fn shape(&mut self, folder: &mut Folder, address: Value) -> Value {
        // A flat access may take a constant offset only if the rest stays inside its object, which is not known.
        if folder.ty(address).space() == Some(AddrSpace::GENERIC) {
            return address;
        }
        let base = folder.const_operands(Op::PtrAdd, address).map_or(address, |(base, _)| base);
        if folder.func[base].op != Op::PtrAdd {
            // It is a root and a constant already.
            return address;
        }
        self.update_variances(folder);
        let LinearAddress { root, addends, constant } = LinearAddress::of(folder, &self.variances, address);
        let key = (root, addends);
        let (pointer, bias) = match self.shaped.get(&key) {
            _ if key.1.is_empty() => (root, 0),
            Some(&known) if folder.is_available(known.0) => known,
            _ => {
                let part = |&addend: &Addend| Part {
                    addend,
                    variance: self.variances.of(addend.value),
                    bounds: addend.bounds(folder),
                };
                let parts = key.1.iter().map(part).collect();
                let built = build(folder, root, self.variances.of(root), parts, constant);
                self.shaped.insert(key, built);
                built
            }
        };
        folder.with_const(Op::PtrAdd, Flags::empty(), pointer, constant.wrapping_sub(bias))
    }
}

/// Builds `root + parts + bias`, and returns it with the bias that it chose.
fn build(
    folder: &mut Folder,
    root: Value,
    root_variance: Variance,
    mut parts: Parts,
    constant: i64,
) -> (Value, i64) {
    folder.hoists_equal_values = true;
    let built = if folder.ty(root).bits() == 32 {
        // With all of the constant in it, the offset is the address itself, and so is not negative.
        let bias = bias_for(&parts).min(constant.max(0));
        let offset = narrow_sum(folder, &mut parts, bias);
        (folder.binary(Op::PtrAdd, Flags::empty(), root, offset), bias)
    } else {
        let (mut narrow, mut wide) = split_by_width(parts);
        // The hardware adds an offset only to a uniform base; otherwise invariant parts go first.
        let offset_is_free =
            !root_variance.is_divergent() && wide.iter().all(|part| !part.variance.is_divergent());
        let offset_depth =
            if offset_is_free { None } else { narrow.iter().map(|part| part.variance.depth()).max() };
        wide.sort_by_key(|part| (part.variance.depth(), part.variance.is_divergent()));
        let early =
            wide.partition_point(|part| offset_depth.is_none_or(|depth| part.variance.depth() <= depth));
        let mut pointer = add_wide(folder, root, &wide[..early]);
        let bias = bias_for(&narrow);
        if !narrow.is_empty() {
            let offset = narrow_sum(folder, &mut narrow, bias);
            // Selection folds these two into each access, so they are not worth moving up.
            folder.hoists_equal_values = !offset_is_free;
            let offset = folder.cast(Op::ZExt, Type::I64, offset);
            pointer = folder.binary(Op::PtrAdd, Flags::empty(), pointer, offset);
        }
        (add_wide(folder, pointer, &wide[early..]), bias)
    };
    folder.hoists_equal_values = false;
    built
}

/// Splits `parts` into those that fit a 32-bit offset together, and the rest. Divergent ones are taken first.
fn split_by_width(mut parts: Parts) -> (Parts, Parts) {
    parts.sort_by_key(|part| Reverse(part.variance.is_divergent()));
    let mut narrow = Parts::new();
    let mut wide = Parts::new();
    let mut span = 0;
    for part in parts {
        let wanted = part.bounds.filter(|&(min, _)| min >= 0 || part.variance.is_divergent());
        match wanted.map(|(min, max)| span + i128::from(max.max(0) - min.min(0))) {
            Some(total) if total < BOUND => {
                span = total;
                narrow.push(part);
            }
            _ => wide.push(part),
        }
    }
    (narrow, wide)
}

/// Adds `parts` to `pointer` in 64 bits. Neighbours with the same factor share one multiplication.
fn add_wide(folder: &mut Folder, mut pointer: Value, parts: &[Part]) -> Value {
    for alike in parts.chunk_by(|a, b| a.addend.factor == b.addend.factor && a.variance == b.variance) {
        let bytes = scaled_sum(folder, alike, Type::I64, alike[0].addend.factor);
        pointer = folder.binary(Op::PtrAdd, Flags::empty(), pointer, bytes);
    }
    pointer
}

/// `factor` times the sum of the values of `parts`, of which there is at least one, as a `ty`.
fn scaled_sum(folder: &mut Folder, parts: &[Part], ty: Type, factor: i64) -> Value {
    let flags = Flags::empty();
    let mut sum = resized(folder, parts[0].addend, ty);
    for part in &parts[1..] {
        let value = resized(folder, part.addend, ty);
        sum = folder.binary(Op::Add, flags, sum, value);
    }
    match i32::try_from(factor) {
        Ok(small @ 1..) if small.count_ones() == 1 => {
            folder.with_const(Op::Shl, flags, sum, small.ilog2().into())
        }
        _ => folder.with_const(Op::Mul, flags, sum, factor),
    }
}

/// The value of `addend`, extended or truncated to `ty`.
fn resized(folder: &mut Folder, addend: Addend, ty: Type) -> Value {
    let op = match addend.extension {
        _ if folder.ty(addend.value) == ty => return addend.value,
        Extension::None => Op::Trunc,
        Extension::Signed => Op::SExt,
        Extension::Unsigned => Op::ZExt,
    };
    folder.cast(op, ty, addend.value)
}

/// What must be added to the sum of the bounded parts so that it is never negative.
fn bias_for(parts: &[Part]) -> i64 {
    parts.iter().filter_map(|part| part.bounds).map(|(min, _)| -min.min(0)).sum()
}

/// The sum of `parts` and `bias`, as an `i32`.
fn narrow_sum(folder: &mut Folder, parts: &mut [Part], bias: i64) -> Value {
    let flags = Flags::empty();
    let group = |part: &Part| (part.variance.depth(), part.variance.is_divergent(), part.addend.factor);
    parts.sort_by_key(|part| (group(part), part.addend.value));
    let mut total = folder.func.int(Type::I32, bias);
    for alike in parts.chunk_by(|a, b| group(a) == group(b)) {
        let factor = alike[0].addend.factor;
        let bytes = scaled_sum(folder, alike, Type::I32, factor.wrapping_abs());
        total = if factor < 0 {
            folder.binary(Op::Sub, flags, total, bytes)
        } else if folder.func.as_const(total) == Some(0) {
            bytes
        } else {
            folder.binary(Op::Add, flags, total, bytes)
        };
    }
    total
}
