//! Value range and known-bits analysis, for integers and for the alignment of pointers. LLVM's counterparts are
//! `computeKnownBits` and `computeConstantRange` in `ValueTracking`.
//!
//! This is a forward abstract interpretation, done during the simplifier's walk: the [`Fact`] of a value follows
//! from those of its operands. A phi in a loop header gets its range from induction variable analysis alone, so
//! nothing is iterated. A fact relies on the `nsw` flags, so it holds for every value that is not poison.

mod fact;

use cranelift_entity::EntityRef;
pub use fact::Fact;
pub(crate) use fact::{low_mask, sign_extend};
use wavelift_ir::{Flags, Function, GlobalId, Inst, IntPred, Intrinsic, Op, Type, Value};

use crate::Globals;
use crate::context::room_for_values;
use crate::loops::InductionVariable;

/// What is known about each value of a function.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// `None` for a value that has not been visited, or whose type is not tracked.
    known: Vec<Option<Fact>>,
}

/// Whether a visit changed the fact for a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Unchanged,
    Changed,
}

/// The width of a scalar integer or pointer that facts can describe.
pub(crate) fn tracked_width(ty: Type) -> Option<u32> {
    let bits = ty.element_bits();
    (!ty.is_float() && !ty.is_vector() && (1..=64).contains(&bits)).then_some(bits)
}

/// The width of `inst`, if it gets a fact. The bits of a float are followed only while nothing computes with it.
fn fact_width(inst: &Inst) -> Option<u32> {
    match inst.ty {
        ty if !ty.is_float() => tracked_width(ty),
        ty if matches!(inst.op, Op::Bitcast | Op::Select) && !ty.is_vector() => Some(ty.element_bits()),
        _ => None,
    }
}

impl Facts {
    /// Makes room for the values that `func` has gained. Those that stand in no block get their facts here.
    #[inline]
    pub(crate) fn extend(&mut self, func: &Function, globals: &Globals) {
        if self.known.is_empty() {
            self.known.reserve(room_for_values(func));
        }
        for value in (self.known.len()..func.value_count()).map(Value::new) {
            if func[value].op.is_floating() {
                self.known.push(Some(of_leaf(func, globals, value)));
            } else {
                self.known.push(None);
            }
        }
    }

    /// What is known about `value`. Of one that is newer than the analysis, only a constant's bits.
    /// Anything but a scalar of up to 64 bits reads as an unknown `i64`.
    #[inline]
    pub fn of(&self, func: &Function, value: Value) -> Fact {
        match self.known.get(value.index()) {
            Some(&Some(fact)) => fact,
            _ => constant_or_unknown(func, value),
        }
    }

    /// The one number that the visited `value` can be, if its range is that narrow.
    pub(crate) fn only_value(&self, value: Value) -> Option<i64> {
        let fact = self.known[value.index()].as_ref()?;
        (fact.min == fact.max).then_some(fact.min)
    }

    /// Whether the same is known about two visited values.
    pub(crate) fn are_the_same(&self, first: Value, second: Value) -> bool {
        self.known[first.index()] == self.known[second.index()]
    }

    /// Updates the fact for `phi`, which may be the induction variable `induction`. The fact for an input that is not
    /// `is_current` may rely on the phi's own old one, so it is ignored.
    pub(crate) fn visit_phi(
        &mut self,
        func: &Function,
        induction: Option<InductionVariable>,
        phi: Value,
        is_current: impl Fn(Value) -> bool,
    ) -> Change {
        let of =
            |value| if is_current(value) { self.of(func, value) } else { constant_or_unknown(func, value) };
        if tracked_width(func[phi].ty).is_none() {
            return self.update(phi, None);
        }
        let fact = match induction {
            Some(induction) => Some(induction.fact(func, of)),
            None => func.args(phi).iter().map(|&input| of(input)).reduce(Fact::union),
        };
        self.update(phi, fact)
    }

    /// Updates the fact for `value` from those of its operands. Also returns its flags, with those
    /// that the facts prove.
    #[inline(always)]
    pub(crate) fn visit(&mut self, func: &Function, value: Value) -> (Change, Flags) {
        let inst = &func[value];
        let Some(bits) = fact_width(inst) else { return (self.update(value, None), inst.flags) };
        let (fact, flags) = self.derive(func, value, bits);
        (self.update(value, Some(fact)), flags)
    }

    fn update(&mut self, value: Value, fact: Option<Fact>) -> Change {
        let known = &mut self.known[value.index()];
        if *known == fact {
            return Change::Unchanged;
        }
        *known = fact;
        Change::Changed
    }

    /// The transfer function, for a value of so many `bits`.
    fn derive(&self, func: &Function, value: Value, bits: u32) -> (Fact, Flags) {
        let inst = &func[value];
        let of = |arg: Value| self.of(func, arg);
        let fact = match (inst.op, func.args(value)) {
            (Op::Load | Op::ICmp(_) | Op::FCmp(_) | Op::ExtractElement, _) => Fact::any(bits),
            (Op::Intrinsic(Intrinsic::ReadFirstLane), &[a]) => of(a),
            (Op::Intrinsic(intrinsic), _) => intrinsic_fact(func, intrinsic, bits),
            (Op::Alloca, _) => Fact::any(bits).aligned(inst.access().align_log2.into()),
            (Op::Bitcast, &[a]) if !func[a].ty.is_vector() => of(a),
            (Op::Select, &[condition, a, b]) => {
                let if_true = self.of_arm(func, a, condition, |pred| pred);
                let if_false = self.of_arm(func, b, condition, IntPred::inverse);
                if_true.union(if_false)
            }
            (Op::PtrAdd, &[a, b]) => Fact::any(bits).aligned((of(a).ones | of(b).ones).trailing_zeros()),
            (Op::Pack16, &[a, b]) => Fact::any(32).within((of(a).ones & 0xffff) | (of(b).ones << 16)),
            (Op::Pack32, &[a, b]) => Fact::any(64).within(of(a).ones | (of(b).ones << 32)),
            (op, &[a]) if tracked_width(func[a].ty).is_some() => unary(op, of(a), bits),
            (op, &[a, b]) if func[a].ty == inst.ty => return binary(op, of(a), of(b), inst.flags),
            _ => Fact::any(bits),
        };
        (fact, inst.flags)
    }

    /// What is known about one `arm` of a select, given that it is chosen, as in `x >= 3 ? x - 3 : 0`.
    /// `holding` turns the predicate of `condition` into the one that holds then.
    fn of_arm(
        &self,
        func: &Function,
        arm: Value,
        condition: Value,
        holding: impl Fn(IntPred) -> IntPred,
    ) -> Fact {
        let whole = self.of(func, arm);
        let narrowed = || {
            let (Op::ICmp(pred), &[tested, bound]) = (func[condition].op, func.args(condition)) else {
                return None;
            };
            let offset = match (func[arm].op, func.args(arm)) {
                _ if arm == tested => 0,
                (Op::Add, &[base, offset]) if base == tested => i128::from(func.as_signed(offset)?),
                _ => return None,
            };
            let bound = i128::from(func.as_signed(bound)?);
            let before = self.of(func, tested);
            let min = i128::from(before.min);
            let max = i128::from(before.max);
            let (min, max) = match holding(pred) {
                IntPred::Slt => (min, max.min(bound - 1)),
                IntPred::Sle => (min, max.min(bound)),
                IntPred::Sgt => (min.max(bound + 1), max),
                IntPred::Sge => (min.max(bound), max),
                _ => return None,
            };
            if min > max {
                return None;
            }
            Some(Fact::between(whole.bits, min + offset, max + offset).within(whole.ones))
        };
        narrowed().unwrap_or(whole)
    }
}

/// The fact for a value of which only the type is known.
fn unknown(ty: Type) -> Fact {
    let bits = ty.element_bits();
    Fact::any(if ty.is_vector() || !(1..=64).contains(&bits) { 64 } else { bits })
}

/// The exact fact for a scalar constant. For any other value, what its type says.
#[cold]
fn constant_or_unknown(func: &Function, value: Value) -> Fact {
    let ty = func[value].ty;
    let any = unknown(ty);
    match func.as_const(value) {
        Some(number) if ty.bits() == any.bits && !ty.is_vector() => Fact::exactly(any.bits, number as u64),
        _ => any,
    }
}

/// What is known without looking at operands: a constant's bits, and the alignment of a parameter or a global.
fn of_leaf(func: &Function, globals: &Globals, value: Value) -> Fact {
    let inst = &func[value];
    let align = match inst.op {
        Op::GlobalAddr => globals[GlobalId::from_u32(inst.imm)].align,
        Op::Param if tracked_width(inst.ty).is_some() => {
            let param = &func.params[inst.imm as usize];
            if param.pointee.is_none() { param.align } else { 1 }
        }
        Op::Const => return constant_or_unknown(func, value),
        _ => return unknown(inst.ty),
    };
    unknown(inst.ty).aligned(align.max(1).trailing_zeros())
}

fn intrinsic_fact(func: &Function, intrinsic: Intrinsic, bits: u32) -> Fact {
    let below_extent = |axis| Fact::at_most(bits, func.attributes.workgroup_extent(axis).max(1) as u64 - 1);
    let size = |axis: usize| match func.attributes.required_workgroup {
        Some(shape) => Fact::exactly(bits, shape[axis].into()),
        None => Fact::between(bits, 1, func.attributes.workgroup_limit().into()),
    };
    match intrinsic {
        Intrinsic::WorkgroupSizeX => size(0),
        Intrinsic::WorkgroupSizeY => size(1),
        Intrinsic::WorkgroupSizeZ => size(2),
        Intrinsic::LaneId => Fact::at_most(bits, 31),
        Intrinsic::WorkItemIdX => below_extent(0),
        Intrinsic::WorkItemIdY => below_extent(1),
        Intrinsic::WorkItemIdZ => below_extent(2),
        Intrinsic::WavefrontSize => Fact::between(bits, 32, 64).aligned(5),
        Intrinsic::KernargPtr | Intrinsic::ImplicitArgPtr | Intrinsic::DispatchPtr => {
            Fact::any(bits).aligned(2)
        }
        _ => Fact::any(bits),
    }
}

fn unary(op: Op, a: Fact, bits: u32) -> Fact {
    match op {
        Op::ZExt => a.zero_extend(bits),
        Op::SExt | Op::Trunc => a.resize(bits),
        Op::PerLane => a,
        Op::CtPop | Op::Ctlz | Op::Cttz => Fact::at_most(bits, bits.into()),
        Op::Abs => Fact::at_most(bits, a.min.unsigned_abs().max(a.max.unsigned_abs())),
        _ => Fact::any(bits),
    }
}

/// The fact for a binary operation, and its flags with those that the operands prove.
fn binary(op: Op, a: Fact, b: Fact, flags: Flags) -> (Fact, Flags) {
    let bits = a.bits;
    // The right operand, if it is a constant that would do as a shift count.
    let count = (b.min == b.max && (0..bits.into()).contains(&b.min)).then_some(b.min as u32);
    let between = |min: i64, max: i64| Fact::between(bits, min.into(), max.into());
    let either = a.ones | b.ones;
    let fact = match (op, count) {
        (Op::Add, _) => return a.add(b, flags),
        (Op::Or, _) if a.ones & b.ones == 0 => return a.add(b, flags | Flags::NSW | Flags::NUW),
        (Op::Sub, _) => return a.sub(b, flags),
        (Op::Mul, _) => return a.mul(b, flags),
        (Op::Shl, Some(count)) => return a.shl(count, flags),
        (Op::Shl, None) if b.unsigned_max() < bits.into() && a.is_non_negative() => {
            Fact::between(bits, 0, i128::from(a.max) << b.max).aligned(a.trailing_zeros())
        }
        (Op::Shl, None) => Fact::any(bits).aligned(a.trailing_zeros()),
        (Op::LShr, Some(count)) => a.lshr(count),
        (Op::AShr, Some(count)) => a.ashr(count),
        (Op::LShr, None) => Fact::at_most(bits, a.unsigned_max()),
        (Op::AShr, None) => between(a.min.min(0), a.max.max(0)),
        (Op::And, _) if a.is_non_negative() || b.is_non_negative() => {
            Fact::at_most(bits, a.unsigned_max().min(b.unsigned_max())).within(a.ones & b.ones)
        }
        (Op::And, _) => a.bitwise(b, a.ones & b.ones),
        (Op::Or | Op::Xor, _) => a.bitwise(b, either),
        (Op::SMin, _) => between(a.min.min(b.min), a.max.min(b.max)).within(either),
        (Op::SMax, _) => between(a.min.max(b.min), a.max.max(b.max)).within(either),
        (Op::UMin, _) => Fact::at_most(bits, a.unsigned_max().min(b.unsigned_max())).within(either),
        (Op::UMax, _) => a.union(b),
        (Op::USubSat, _) => Fact::at_most(bits, a.unsigned_max()),
        (Op::UMulHi, _) => Fact::at_most(
            bits,
            ((u128::from(a.unsigned_max()) * u128::from(b.unsigned_max())) >> bits) as u64,
        ),
        (Op::UDiv, _) => Fact::at_most(bits, a.unsigned_max() / b.unsigned_min().max(1)),
        (Op::URem, _) => Fact::at_most(bits, a.unsigned_max().min(b.unsigned_max().wrapping_sub(1))),
        (Op::SDiv, _) if b.min > 0 => between(a.min.min(0) / b.min, a.max.max(0) / b.min),
        (Op::SRem, _) if b.min > 0 => between(a.min.clamp(1 - b.max, 0), a.max.clamp(0, b.max - 1)),
        _ => Fact::any(bits),
    };
    (fact, flags)
}
