//! A quick guess at how values vary, for passes that only need it to choose between correct forms.
//!
//! The exact answer about lanes is [`Uniformity`](crate::Uniformity), which needs the final graph.

use cranelift_entity::SecondaryMap;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{AddrSpace, Block, Effect, Flags, Function, Op, Spread, Value};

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
pub(crate) struct Guesses(SecondaryMap<Value, Guess>);

impl Guesses {
    /// None yet, but with room for this many values.
    pub fn for_values(count: usize) -> Self {
        let mut guesses = SecondaryMap::new();
        guesses.resize(count);
        Self(guesses)
    }

    pub fn compute(func: &Function, cfg: &Cfg) -> Self {
        let mut guesses = Self::for_values(func.value_count());
        for &block in &cfg.order {
            func.blocks[block].insts.iter().for_each(|&value| guesses.visit(func, cfg, block, value));
        }
        guesses
    }

    #[inline]
    pub fn of(&self, value: Value) -> Guess {
        self.0[value]
    }

    #[inline]
    pub fn visit(&mut self, func: &Function, cfg: &Cfg, block: Block, value: Value) {
        let inst = &func[value];
        let mut guess = func.args(value).iter().fold(Guess::default(), |guess, &arg| guess.join(self.0[arg]));
        guess.divergent = match inst.op {
            Op::Intrinsic(intrinsic) => match intrinsic.spread() {
                Spread::LikeOperands => guess.divergent,
                spread => spread == Spread::Divergent,
            },
            Op::Phi => guess.divergent || self.joins_lanes(func, cfg, block, value),
            Op::Load => guess.divergent || !is_scalar_memory(func, value),
            Op::AtomicRmw(_) | Op::CmpXchg => true,
            _ => guess.divergent,
        };
        let depth = cfg.depth(block).min(u8::MAX.into()) as u8;
        let is_pure = inst.effect() == Effect::Pure;
        guess.depth =
            if is_pure || inst.flags.contains(Flags::INVARIANT) { guess.depth.min(depth) } else { depth };
        guess.carried |= !is_pure;
        self.0[value] = guess;
    }

    fn joins_lanes(&self, func: &Function, cfg: &Cfg, block: Block, phi: Value) -> bool {
        match cfg.loop_headed_by(block) {
            Some(id) => Counter::of(func, cfg, id, phi).is_none(),
            None => func.args(func.terminator(cfg.idom(block))).iter().any(|&arg| self.0[arg].divergent),
        }
    }
}

/// Whether all lanes get the same from `load` if they give it the same address.
fn is_scalar_memory(func: &Function, load: Value) -> bool {
    !matches!(func[func.arg(load, 0)].ty.space(), Some(AddrSpace::PRIVATE | AddrSpace::GENERIC))
}
