//! Type legalisation: rewrites a kernel into the types that the hardware has, which [`check`] lists. LLVM does
//! this on the SelectionDAG (`LegalizeTypes`), and calls the steps scalarising, promoting and expanding.
//!
//! Needs a kernel whose calls are inlined. Each stage removes one kind of type, and may emit any that a later
//! stage removes:
//!
//! 1. [`params`]: parameters that fit no register become loads from the argument segment.
//! 2. [`memory`]: copies and fills become loads and stores, and narrow atomics become compare-and-swap loops.
//! 3. [`aggregates`]: structs and arrays become their members.
//! 4. [`vectors`]: vectors become their elements, or dwords while those are only moved about, or [`pairs`].
//! 5. [`scalars`]: narrow integers and `bfloat` are promoted, and `i128` is expanded into two halves.
//!
//! A first scan decides which stages have work. Legal IR passes through unchanged.

mod aggregates;
mod assembly;
mod bfloat;
mod check;
mod elements;
mod memory;
mod narrow;
mod pairs;
mod params;
mod scalars;
mod vectors;
mod wide;

use wavelift_ir::{Contents, Error, Function, Module, Op, Type, Value};

pub(crate) use check::is_legal_operation;
pub use check::{check_legal, has_illegal_phi};
pub use params::{Kernarg, kernarg_layout, load_params_separately};
pub(crate) use scalars::legalise as legalise_scalars;

use crate::expand::long_division;
use crate::rewrite::{Rewriter, instructions};

/// What a target does to vectors in one instruction, beyond what every target has.
#[derive(Clone, Copy, Debug, Default)]
pub struct VectorSupport {
    /// Arithmetic on `<2 x half>` and `<2 x i16>`.
    pub packed_halves: bool,
    /// Sums, products and multiply-adds of `<2 x float>`.
    pub packed_floats: bool,
    /// Rounding two `float`s to `bfloat`.
    pub rounds_to_bfloat: bool,
    /// Reading and writing a word of a register tuple by a variable index.
    pub relative_addressing: bool,
}

/// Packs the operands of inline assembly, and does the first and third stage of [`legalise_types`]. That lets promotion and the inference
/// of address spaces follow pointers through structs.
pub fn split_aggregates(module: &Module, kernel: &mut Function) -> Result<(), Error> {
    params::load_from_segment(module, kernel);
    assembly::pack(module, kernel);
    if kernel.may_contain(Contents::AGGREGATES) { aggregates::split(module, kernel) } else { Ok(()) }
}

/// Gives every value in `kernel` a legal type.
pub fn legalise_types(
    module: &Module,
    kernel: &mut Function,
    vector_support: VectorSupport,
) -> Result<(), Error> {
    params::load_from_segment(module, kernel);
    let mut work = Work::default();
    for value in instructions(kernel) {
        if work.may_gain_from(kernel, value) && !check::has_legal_types(kernel, value) {
            work.note(kernel, value);
        }
    }
    if work.memory {
        memory::lower(kernel);
    }
    if work.aggregates {
        aggregates::split(module, kernel)?;
    }
    if work.vectors || work.aggregates || work.memory {
        vectors::split(kernel, vector_support);
        work.any = instructions(kernel).any(|value| scalars::is_illegal(kernel, value));
    }
    if work.long_division {
        Rewriter::new(kernel).all_blocks(|term| long_division(term).into());
    }
    if work.any { scalars::legalise(kernel, vector_support) } else { Ok(()) }
}

/// Which stages have something to do.
#[derive(Default)]
struct Work {
    any: bool,
    memory: bool,
    aggregates: bool,
    vectors: bool,
    long_division: bool,
}

impl Work {
    /// Whether `value` could add a stage. Once vectors are known to need splitting, few instructions can.
    fn may_gain_from(&self, func: &Function, value: Value) -> bool {
        use Op::*;
        let inst = &func[value];
        !self.vectors
            || inst.ty.is_aggregate()
            || matches!(inst.op, Load | Store | AtomicRmw(_) | CmpXchg | MemCopy | MemMove | MemSet)
            || matches!(inst.op, UDiv | SDiv | URem | SRem | ExtractValue | Call | Return)
    }

    /// Notes the stages that `value`, which is not legal, needs.
    fn note(&mut self, func: &Function, value: Value) {
        use Op::*;
        let op = func[value].op;
        let ty = func[value].ty;
        self.any = true;
        self.memory |= matches!(op, MemCopy | MemMove | MemSet | AtomicRmw(_) | CmpXchg);
        self.memory |= matches!(op, Load | Store) && func[value].access().is_atomic();
        self.aggregates |= types_of(func, value).any(Type::is_aggregate);
        self.vectors |= types_of(func, value).any(Type::is_vector) || matches!(op, Intrinsic(_));
        self.long_division |= matches!(op, UDiv | SDiv | URem | SRem) && ty.element_bits() > 64;
    }
}

/// The types of an instruction's result and operands.
fn types_of(func: &Function, value: Value) -> impl Iterator<Item = Type> {
    std::iter::once(func[value].ty).chain(func.args(value).iter().map(|&arg| func[arg].ty))
}
