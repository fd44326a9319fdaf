//! A quick estimate of how each value varies: between lanes (divergence), and between iterations (loop variance).
//!
//! One forward walk joins the estimates of each instruction's operands, with no fixed point, so the answer can be
//! wrong either way. Passes use it only to choose between forms that are all correct. The exact divergence
//! analysis is [`Uniformity`](crate::Uniformity), which needs the final CFG.

use cranelift_entity::EntityRef;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{AddrSpace, Block, Divergence, Effect, Flags, Function, Op, Value};

use crate::loops::InductionVariable;

/// How one value varies, as a set of bits, so that a join is one `or`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Variance(u16);

impl Variance {
    const DIVERGENT: u16 = 1 << 15;
    const FROM_PHI_OR_MEMORY: u16 = 1 << 14;
    /// Each lower bit stands for a level of loops. Any deeper levels count as the last.
    const LEVELS: u32 = 14;
    const LOOPS: u16 = (1 << Self::LEVELS) - 1;

    /// The bits for the loops down to `depth`.
    fn loops_down_to(depth: u32) -> u16 {
        (1 << depth.min(Self::LEVELS)) - 1
    }

    /// The depth of the innermost loop in which it changes.
    pub fn depth(self) -> u32 {
        (!(self.0 & Self::LOOPS)).trailing_zeros()
    }

    /// Whether it seems to differ between lanes.
    pub fn is_divergent(self) -> bool {
        self.0 & Self::DIVERGENT != 0
    }

    /// Whether it comes from a phi or from memory, and not from the launch alone.
    pub fn is_from_phi_or_memory(self) -> bool {
        self.0 & Self::FROM_PHI_OR_MEMORY != 0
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
        if self.0.len() < func.value_count() {
            self.grow(func);
        }
        let loops = Variance::loops_down_to(cfg.depth(block));
        // Nothing changes in a loop that it is outside of.
        let possible = loops | !Variance::LOOPS;
        for &value in values {
            let inst = &func[value];
            let mut bits = 0;
            for arg in func.args(value) {
                bits |= self.0[arg.index()].0;
            }
            bits &= possible;
            if let Op::Intrinsic(intrinsic) = inst.op {
                match intrinsic.divergence() {
                    Divergence::Inherited => {}
                    Divergence::Uniform => bits &= !Variance::DIVERGENT,
                    Divergence::Divergent => bits |= Variance::DIVERGENT,
                }
            }
            if inst.op.effect() != Effect::Pure {
                if !Variance(bits).is_divergent() && self.is_divergent_source(func, cfg, block, value) {
                    bits |= Variance::DIVERGENT;
                }
                if !inst.flags.contains(Flags::INVARIANT) {
                    bits |= loops;
                }
                bits |= Variance::FROM_PHI_OR_MEMORY;
            }
            self.0[value.index()] = Variance(bits);
        }
    }

    /// Makes room for the values of `func`, and for some that it may gain.
    fn grow(&mut self, func: &Function) {
        if self.0.is_empty() && func.attributes.is_subroutine {
            self.0.resize(func.params.len(), Variance(Variance::DIVERGENT));
        }
        self.0.resize(func.value_count() + func.value_count() / 4, Variance::default());
    }

    /// Whether `value`, which is not pure, seems divergent even if its operands are uniform.
    fn is_divergent_source(&self, func: &Function, cfg: &Cfg, block: Block, value: Value) -> bool {
        match func[value].op {
            Op::Phi => self.is_divergent_phi(func, cfg, block, value),
            Op::Load => !is_scalar_memory(func, value),
            op => matches!(op, Op::AtomicRmw(_) | Op::CmpXchg | Op::InlineAsm(_) | Op::Call),
        }
    }

    /// Whether a phi with uniform inputs still seems divergent: in a loop header, if it is no induction variable,
    /// and elsewhere, if the branch above it is divergent.
    fn is_divergent_phi(&self, func: &Function, cfg: &Cfg, block: Block, phi: Value) -> bool {
        match cfg.loop_headed_by(block) {
            Some(id) => InductionVariable::of(func, cfg, id, phi).is_none(),
            None => {
                func.args(func.terminator(cfg.idom(block))).iter().any(|&arg| self.of(arg).is_divergent())
            }
        }
    }
}

/// Whether all lanes get the same from `load` if they give it the same address.
fn is_scalar_memory(func: &Function, load: Value) -> bool {
    !matches!(func[func.arg(load, 0)].ty.space(), Some(AddrSpace::PRIVATE | AddrSpace::GENERIC))
}

#[cfg(test)]
mod tests {
    use super::Variance;

    #[test]
    fn a_depth_saturates_and_leaves_the_other_bits_alone() {
        for depth in [0, 1, 13, 14, 15, 1024] {
            let variance = Variance(Variance::loops_down_to(depth));
            assert_eq!(variance.depth(), depth.min(Variance::LEVELS));
            assert!(!variance.is_divergent() && !variance.is_from_phi_or_memory());
        }
    }
}
