//! A quick guess at how values vary, for passes that only need it to choose between correct forms.
//!
//! The exact answer about lanes is [`Uniformity`](crate::Uniformity), which needs the final graph.

use cranelift_entity::EntityRef;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{AddrSpace, Block, Divergence, Effect, Flags, Function, Op, Value};

use crate::loops::Counter;

/// How one value varies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Guess {
    /// How many loops it changes in.
    pub depth: u8,
    /// Whether it seems to differ between lanes.
    pub divergent: bool,
    /// Whether it comes from a phi or from memory, and not from the launch alone.
    pub carried: bool,
}

impl Guess {
    fn join(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            divergent: self.divergent | other.divergent,
            carried: self.carried | other.carried,
        }
    }
}

/// A [`Guess`] for each visited value.
#[derive(Default)]
pub(crate) struct Guesses(Vec<Guess>);

impl Guesses {
    pub fn compute(func: &Function, cfg: &Cfg) -> Self {
        let mut guesses = Self::default();
        cfg.order.iter().for_each(|&block| guesses.visit(func, cfg, block, &func.blocks[block].insts));
        guesses
    }

    pub fn of(&self, value: Value) -> Guess {
        self.0.get(value.index()).copied().unwrap_or_default()
    }

    /// Guesses about `values`, which stand in `block`.
    pub fn visit(&mut self, func: &Function, cfg: &Cfg, block: Block, values: &[Value]) {
        self.0.resize(func.value_count(), Guess::default());
        let depth = cfg.depth(block).min(u8::MAX.into()) as u8;
        for &value in values {
            let inst = &func[value];
            let mut guess =
                func.args(value).iter().fold(Guess::default(), |guess, arg| guess.join(self.0[arg.index()]));
            guess.depth = guess.depth.min(depth);
            if let Op::Intrinsic(intrinsic) = inst.op
                && intrinsic.divergence() != Divergence::Inherited
            {
                guess.divergent = intrinsic.divergence() == Divergence::Divergent;
            }
            if inst.effect() != Effect::Pure {
                guess.divergent = guess.divergent
                    || match inst.op {
                        Op::Phi => self.joins_lanes(func, cfg, block, value),
                        Op::Load => !is_scalar_memory(func, value),
                        op => matches!(op, Op::AtomicRmw(_) | Op::CmpXchg),
                    };
                guess.depth = if inst.flags.contains(Flags::INVARIANT) { guess.depth } else { depth };
                guess.carried = true;
            }
            self.0[value.index()] = guess;
        }
    }

    fn joins_lanes(&self, func: &Function, cfg: &Cfg, block: Block, phi: Value) -> bool {
        match cfg.loop_headed_by(block) {
            Some(id) => Counter::of(func, cfg, id, phi).is_none(),
            None => func.args(func.terminator(cfg.idom(block))).iter().any(|&arg| self.of(arg).divergent),
        }
    }
}

/// Whether all lanes get the same from `load` if they give it the same address.
fn is_scalar_memory(func: &Function, load: Value) -> bool {
    !matches!(func[func.arg(load, 0)].ty.space(), Some(AddrSpace::PRIVATE | AddrSpace::GENERIC))
}
