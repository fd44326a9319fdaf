//! Rebuilds each address in the form that the hardware adds up by itself.
//!
//! Needs legal IR. A 64-bit address becomes `base + zext(offset) + constant`, where the base is
//! uniform if it can be, and the offset is an `i32` that cannot wrap. A 32-bit address becomes
//! `root + offset + constant`. What changes in fewer loops is summed first, so that it can be hoisted,
//! and neighbouring accesses share everything but the constant. This takes the place of strength
//! reduction: a loop's counter costs each array one multiply-add a trip.
//!
//! The pass rides on a walk of the [simplifier](mod@crate::simplify), which folds and shares what it builds.

use smallvec::SmallVec;
use wavelift_ir::collections::OrderedMap;
use wavelift_ir::{AddrSpace, Block, Flags, Function, Op, Type, Value};

use super::linear::{BOUND, Linear, Term, Terms, Widening};
use crate::Context;
use crate::guess::{Guess, Guesses};
use crate::simplify::{self, Folder};

/// Shapes the address of every access, and simplifies `func` on the way. May leave dead code.
pub fn shape_addresses(func: &mut Function, context: &mut Context) {
    let mut shaper =
        Shaper { guesses: Guesses::default(), seen: (Block::ENTRY, 0), shaped: OrderedMap::default() };
    let decided = simplify::walk(func, context, |folder, value| {
        let op = folder.func[value].op;
        if op.is_terminator() {
            shaper.catch_up(folder);
        } else if matches!(op, Op::Load | Op::Store | Op::AtomicRmw(_) | Op::CmpXchg) {
            shaper.catch_up(folder);
            let address = shaper.shape(folder, folder.func.arg(value, 0));
            folder.func.args_mut(value)[0] = address;
        }
    });
    context.guesses = shaper.guesses;
    if decided {
        simplify::simplify(func, context);
    }
}

struct Shaper {
    guesses: Guesses,
    /// How much of which block has been guessed about.
    seen: (Block, usize),
    /// For a root and its terms, a pointer to their sum plus the given bias.
    /// The keys are large, and this kind of map keeps them out of its table.
    shaped: OrderedMap<(Value, Terms), (Value, i64)>,
}

/// A term, and what decides where it goes.
#[derive(Clone, Copy)]
struct Part {
    term: Term,
    guess: Guess,
    bounds: Option<(i64, i64)>,
}

type Parts = SmallVec<[Part; 6]>;

impl Shaper {
    fn catch_up(&mut self, folder: &Folder) {
        let (block, built) = folder.built_so_far();
        let start = if self.seen.0 == block { self.seen.1 } else { 0 };
        self.guesses.visit(folder.func, folder.cfg, block, &built[start..]);
        self.seen = (block, built.len());
    }

    fn shape(&mut self, folder: &mut Folder, address: Value) -> Value {
        // Only a sum that stays inside its object may leave its constant to a flat access.
        if folder.ty(address).space() == Some(AddrSpace::GENERIC) {
            return address;
        }
        let Linear { root, terms, constant } = Linear::of(folder, &self.guesses, address);
        let key = (root, terms);
        let (pointer, bias) = match self.shaped.get(&key) {
            _ if key.1.is_empty() => (root, 0),
            Some(&known) if folder.is_available(known.0) => known,
            _ => {
                let part = |&term: &Term| Part {
                    term,
                    guess: self.guesses.of(term.value),
                    bounds: term.bounds(folder),
                };
                let parts = key.1.iter().map(part).collect();
                let built = build(folder, root, self.guesses.of(root), parts, constant);
                self.shaped.insert(key, built);
                built
            }
        };
        folder.with_const(Op::PtrAdd, Flags::empty(), pointer, constant.wrapping_sub(bias))
    }
}

/// A pointer to `root` plus the parts plus a bias, and that bias.
fn build(
    folder: &mut Folder,
    root: Value,
    root_guess: Guess,
    mut parts: Parts,
    constant: i64,
) -> (Value, i64) {
    folder.share_across_branches = true;
    let built = if folder.ty(root).bits() == 32 {
        // With all of the constant in it, the offset is the address itself, and so is not negative.
        let bias = bias_for(&parts).min(constant.max(0));
        let offset = narrow_sum(folder, &mut parts, bias);
        (folder.binary(Op::PtrAdd, Flags::empty(), root, offset), bias)
    } else {
        let (mut narrow, mut wide) = divide(parts);
        // The hardware adds an offset only to a uniform base; otherwise invariant parts go first.
        let offset_is_free = !root_guess.divergent && wide.iter().all(|part| !part.guess.divergent);
        let offset_depth = narrow.iter().map(|part| part.guess.depth).max().filter(|_| !offset_is_free);
        wide.sort_by_key(|part| (part.guess.depth, part.guess.divergent));
        let early = wide.partition_point(|part| offset_depth.is_none_or(|depth| part.guess.depth <= depth));
        let mut pointer = add_wide(folder, root, &wide[..early]);
        let bias = bias_for(&narrow);
        if !narrow.is_empty() {
            let offset = narrow_sum(folder, &mut narrow, bias);
            // Selection folds these two into each access, so they are not worth moving up.
            folder.share_across_branches = !offset_is_free;
            let offset = folder.cast(Op::ZExt, Type::I64, offset);
            pointer = folder.binary(Op::PtrAdd, Flags::empty(), pointer, offset);
        }
        (add_wide(folder, pointer, &wide[early..]), bias)
    };
    folder.share_across_branches = false;
    built
}

/// Picks the parts that fit into a 32-bit offset together. Divergent ones have the first claim.
fn divide(mut parts: Parts) -> (Parts, Parts) {
    parts.sort_by_key(|part| !part.guess.divergent);
    let mut narrow = Parts::new();
    let mut wide = Parts::new();
    let mut span = 0;
    for part in parts {
        let wanted = part.bounds.filter(|&(min, _)| min >= 0 || part.guess.divergent);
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

fn add_wide(folder: &mut Folder, mut pointer: Value, parts: &[Part]) -> Value {
    let flags = Flags::empty();
    for alike in parts.chunk_by(|a, b| a.term.factor == b.term.factor && a.guess == b.guess) {
        let mut sum = folder.func.int(Type::I64, 0);
        for Part { term, .. } in alike {
            let wide = match term.widening {
                Widening::None => term.value,
                Widening::Signed => folder.cast(Op::SExt, Type::I64, term.value),
                Widening::Unsigned => folder.cast(Op::ZExt, Type::I64, term.value),
            };
            sum = folder.binary(Op::Add, flags, sum, wide);
        }
        let bytes = folder.with_const(Op::Mul, flags, sum, alike[0].term.factor);
        pointer = folder.binary(Op::PtrAdd, flags, pointer, bytes);
    }
    pointer
}

/// What must be added to the sum of the bounded parts so that it is never negative.
fn bias_for(parts: &[Part]) -> i64 {
    parts.iter().filter_map(|part| part.bounds).map(|(min, _)| -min.min(0)).sum()
}

/// The sum of `parts` and `bias`, as an `i32`.
fn narrow_sum(folder: &mut Folder, parts: &mut [Part], bias: i64) -> Value {
    let flags = Flags::empty();
    let group = |part: &Part| (part.guess.depth, part.guess.divergent, part.term.factor);
    parts.sort_by_key(|part| (group(part), part.term.value));
    let mut total = folder.func.int(Type::I32, bias);
    for alike in parts.chunk_by(|a, b| group(a) == group(b)) {
        let mut sum = folder.func.int(Type::I32, 0);
        for Part { term, .. } in alike {
            let is_wide = folder.ty(term.value) == Type::I64;
            let value = if is_wide { folder.cast(Op::Trunc, Type::I32, term.value) } else { term.value };
            sum = folder.binary(Op::Add, flags, sum, value);
        }
        let factor = alike[0].term.factor;
        let bytes = folder.with_const(Op::Mul, flags, sum, factor.wrapping_abs());
        total = folder.binary(if factor < 0 { Op::Sub } else { Op::Add }, flags, total, bytes);
    }
    total
}
