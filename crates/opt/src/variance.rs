//! A quick estimate of how each value varies: between lanes (divergence), and between iterations (loop variance).
//!
//! One forward walk joins the estimates of each instruction's operands, with no fixed point, so the answer can be
//! wrong either way. Passes use it only to choose between forms that are all correct. The exact divergence
//! analysis is [`Uniformity`](crate::Uniformity), which needs the final CFG.

use cranelift_entity::EntityRef;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{AddrSpace, Block, Divergence, Effect, Flags, Function, Op, Value};

use crate::loops::InductionVariable;

/// How one value varies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Variance {
    /// The depth of the innermost loop in which it changes.
    pub depth: u8,
    /// Whether it seems to differ between lanes.
    pub divergent: bool,
    /// Whether it comes from a phi or from memory, and not from the launch alone.
    pub from_phi_or_memory: bool,
}

impl Variance {
    fn join(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            divergent: self.divergent | other.divergent,
            from_phi_or_memory: self.from_phi_or_memory | other.from_phi_or_memory,
        }
    }
}

/// A [`Variance`] for each visited value.
#[derive(Default)]
pub(crate) struct Variances(Vec<Variance>);

impl Variances {
    pub fn compute(func: &Function, cfg: &Cfg) -> Self {
        let mut variances = Self::default();
        for &block in &cfg.order {
            variances.visit(func, cfg, block, &func.blocks[block].insts);
        }
        variances
    }

    pub fn of(&self, value: Value) -> Variance {
        self.0.get(value.index()).copied().unwrap_or_default()
    }

    /// Estimates `values`, which are instructions of `block`.
    pub fn visit(&mut self, func: &Function, cfg: &Cfg, block: Block, values: &[Value]) {
        if self.0.is_empty() {
            let argument = Variance { divergent: func.attributes.is_subroutine, ..Variance::default() };
            self.0.resize(func.params.len(), argument);
        }
        self.0.resize(func.value_count(), Variance::default());
        let depth = cfg.depth(block).min(u8::MAX.into()) as u8;
        for &value in values {
            let inst = &func[value];
            let mut variance = Variance::default();
            for arg in func.args(value) {
                variance = variance.join(self.0[arg.index()]);
            }
            variance.depth = variance.depth.min(depth);
            if let Op::Intrinsic(intrinsic) = inst.op
                && intrinsic.divergence() != Divergence::Inherited
            {
                variance.divergent = intrinsic.divergence() == Divergence::Divergent;
            }
            if inst.effect() != Effect::Pure {
                if !variance.divergent {
                    variance.divergent = match inst.op {
                        Op::Phi => self.is_divergent_phi(func, cfg, block, value),
                        Op::Load => !is_scalar_memory(func, value),
                        op => matches!(op, Op::AtomicRmw(_) | Op::CmpXchg | Op::InlineAsm(_) | Op::Call),
                    };
                }
                if !inst.flags.contains(Flags::INVARIANT) {
                    variance.depth = depth;
                }
                variance.from_phi_or_memory = true;
            }
            self.0[value.index()] = variance;
        }
    }

    /// Whether a phi with uniform inputs still seems divergent: in a loop header, if it is no induction variable,
    /// and elsewhere, if the branch above it is divergent.
    fn is_divergent_phi(&self, func: &Function, cfg: &Cfg, block: Block, phi: Value) -> bool {
        match cfg.loop_headed_by(block) {
            Some(id) => InductionVariable::of(func, cfg, id, phi).is_none(),
            None => func.args(func.terminator(cfg.idom(block))).iter().any(|&arg| self.of(arg).divergent),
        }
    }
}

/// Whether all lanes get the same from `load` if they give it the same address.
fn is_scalar_memory(func: &Function, load: Value) -> bool {
    !matches!(func[func.arg(load, 0)].ty.space(), Some(AddrSpace::PRIVATE | AddrSpace::GENERIC))
}
