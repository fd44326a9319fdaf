//! Writes machine instructions, unless [a simpler one](super::fold) or an earlier one will do.
//!
//! Wide and narrow values, booleans and addresses all turn into 32-bit arithmetic here, much of it on
//! constants and repeats that the middle end never saw. So each lowering states the general formula.

use std::cell::{Cell, RefCell};

use cranelift_entity::PrimaryMap;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::collections::{Interner, KeyHash};
use wavelift_ir::{Block, Loc};
use wavelift_isa::r600::{AluFormat, AluOp, Channel, Value, limits};
use wavelift_mir::VReg;
use wavelift_mir::r600::{Home, Inst, Op, Operand, Src};

pub(super) const SIGN: u32 = 1 << 31;

/// What is known about the bits of a word.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    /// Those that may be set.
    pub ones: u32,
    /// Whether they are all alike, as those of a boolean are.
    pub is_mask: bool,
}

impl Bits {
    pub const ANY: Self = Self::within(u32::MAX);

    pub const fn within(ones: u32) -> Self {
        Self { ones, is_mask: false }
    }
}

/// How a register came about.
#[derive(Clone, Copy)]
struct Origin {
    /// The pure operation that computed it.
    recipe: Option<(AluOp, [Src; 3])>,
    block: Block,
    bits: Bits,
}

#[derive(Default)]
struct State {
    homes: PrimaryMap<VReg, Home>,
    origins: PrimaryMap<VReg, Origin>,
    numbered: Interner<VReg>,
    insts: Vec<Inst>,
}

/// It is shared, so that one expression can build several instructions.
pub(super) struct Builder<'a> {
    cfg: &'a Cfg,
    /// How many of the latest registers may be used again or tied to a channel, which both add to pressure.
    reach: u32,
    state: RefCell<State>,
    pub block: Cell<Block>,
    /// What new instructions are attributed to.
    pub loc: Cell<Loc>,
}

impl<'a> Builder<'a> {
    pub fn new(cfg: &'a Cfg, expected: usize, reach: u32) -> Self {
        let mut state = State::default();
        state.homes.reserve(2 * expected);
        state.origins.reserve(2 * expected);
        state.numbered.reserve(expected);
        Self { cfg, reach, state: state.into(), block: Block::ENTRY.into(), loc: Loc::NONE.into() }
    }

    /// The instructions since the last call.
    pub fn take_insts(&self) -> Vec<Inst> {
        std::mem::take(&mut self.state.borrow_mut().insts)
    }

    /// Makes room for so many more instructions.
    pub fn reserve(&self, count: usize) {
        self.state.borrow_mut().insts.reserve(count);
    }

    /// How many registers there are, which is about one for each instruction.
    pub fn register_count(&self) -> usize {
        self.state.borrow().homes.len()
    }

    pub fn into_homes(self) -> PrimaryMap<VReg, Home> {
        self.state.into_inner().homes
    }

    /// A register that the caller defines.
    pub fn fresh(&self, home: Home, bits: Bits) -> VReg {
        let mut state = self.state.borrow_mut();
        state.origins.push(Origin { recipe: None, block: self.block.get(), bits });
        state.homes.push(home)
    }

    /// An instruction to fill in and [push](Self::push).
    pub fn inst(&self, op: Op, srcs: &[Src]) -> Inst {
        let mut inst = Inst::new(op, srcs, self.loc.get());
        inst.srcs = self.legal_sources(inst.alu_op().unwrap_or(AluOp::Mov), inst.srcs);
        inst
    }

    pub fn push(&self, inst: Inst) {
        self.state.borrow_mut().insts.push(inst);
    }

    /// Pushes `inst` with a new register for its result.
    pub fn define(&self, inst: Inst, bits: Bits) -> Src {
        let def = self.fresh(Home::default(), bits);
        self.push(Inst { def: def.into(), ..inst });
        def.into()
    }

    /// The result of a pure operation.
    pub fn op(&self, op: AluOp, srcs: [Src; 3]) -> Src {
        let mut srcs = self.legal_sources(op, srcs);
        if super::fold::is_commutative(op) && order(srcs[0]) > order(srcs[1]) {
            srcs.swap(0, 1);
        }
        self.fold(op, srcs).unwrap_or_else(|| self.number(op, srcs))
    }

    fn number(&self, op: AluOp, srcs: [Src; 3]) -> Src {
        let bits = self.result_bits(op, srcs);
        if bits.ones == 0 && op != AluOp::Mov {
            return Src::ZERO;
        }
        let state = &mut *self.state.borrow_mut();
        let block = self.block.get();
        let recipe = Some((op, srcs));
        let hash = KeyHash::of((op, srcs.map(order)));
        let new = state.homes.next_key();
        match state.numbered.find(hash, |old| state.origins[old].recipe == recipe) {
            Some(&mut old)
                if self.is_in_reach(old, new) && self.cfg.dominates(state.origins[old].block, block) =>
            {
                return old.into();
            }
            Some(entry) => *entry = new,
            None => state.numbered.insert(hash, new),
        }
        state.homes.push(Home::default());
        state.origins.push(Origin { recipe, block, bits });
        state.insts.push(Inst { def: new.into(), ..Inst::new(Op::Alu(op), &srcs, self.loc.get()) });
        new.into()
    }

    fn is_in_reach(&self, old: VReg, next: VReg) -> bool {
        next.as_u32() - old.as_u32() <= self.reach
    }

    /// Sources that `op` can read in a bundle of its own.
    fn legal_sources(&self, op: AluOp, mut srcs: [Src; 3]) -> [Src; 3] {
        if reads_floats(op) {
            srcs = srcs.map(|src| match src.bits() {
                Some(bits) if bits >= SIGN && matches!(Value::constant(bits ^ SIGN), Value::Inline(_)) => {
                    Src { neg: true, ..(bits ^ SIGN).into() }
                }
                _ if src.abs && op.info().format != AluFormat::Op2 => {
                    Src { neg: src.neg, ..self.plain(Src { neg: false, ..src }) }
                }
                _ => src,
            });
        } else if !srcs.iter().all(|src| src.is_plain()) {
            srcs = srcs.map(|src| self.plain(src));
        }
        const { assert!(limits::CONSTANT_HALVES == 2) };
        if let [Operand::Param(a), Operand::Param(b), Operand::Param(c)] = srcs.map(|src| src.operand)
            && a / 2 != b / 2
            && b / 2 != c / 2
            && a / 2 != c / 2
        {
            srcs[2].operand = Operand::Reg(self.register(Operand::Param(c).into()));
        }
        srcs
    }

    /// `src` without modifiers.
    pub fn plain(&self, src: Src) -> Src {
        match (src.abs, src.neg) {
            (false, false) => src,
            (true, false) => self.and(src.operand, !SIGN),
            (false, true) => self.xor(src.operand, SIGN),
            (true, true) => self.or(src.operand, SIGN),
        }
    }

    /// A register that holds `src`.
    pub fn register(&self, src: Src) -> VReg {
        let src = self.plain(src);
        let copy = || self.number(AluOp::Mov, [src, Src::ZERO, Src::ZERO]).reg();
        src.reg().or_else(copy).expect("a copy has a register")
    }

    /// A register with `home` that holds `src`. That is its own register if that is still free to go there,
    /// and is this block's or `may_be_older`. Otherwise it is a copy.
    pub fn claim(&self, src: Src, home: Home, may_be_older: bool) -> VReg {
        let src = self.plain(src);
        if let Some(reg) = src.reg() {
            let state = &mut *self.state.borrow_mut();
            let old = state.homes[reg];
            let origin = state.origins[reg];
            if home.group.is_none() && old.channel == home.channel {
                return reg;
            }
            let is_near = (may_be_older || origin.block == self.block.get())
                && self.is_in_reach(reg, state.homes.next_key());
            if old == Home::default() && is_near {
                state.homes[reg] = home;
                return reg;
            }
        }
        let copy = self.fresh(home, Bits::ANY);
        self.push(Inst::copy(copy, src, self.loc.get()));
        copy
    }

    /// A register in channel x that holds `src`.
    pub fn in_first_channel(&self, src: Src) -> VReg {
        let home = Home { channel: Some(Channel::X), ..Home::default() };
        // Stores of one constant share its copy.
        let shared = Src::from(self.register(src));
        let is_here =
            shared.reg().is_some_and(|reg| self.state.borrow().origins[reg].block == self.block.get());
        self.claim(if is_here { shared } else { src }, home, false)
    }

    pub fn home(&self, reg: VReg) -> Home {
        self.state.borrow().homes[reg]
    }

    /// A name for registers that share a GPR.
    pub fn new_group(&self) -> VReg {
        self.fresh(Home::default(), Bits::ANY)
    }

    /// The operation that computed `src`.
    pub fn recipe(&self, src: Src) -> Option<(AluOp, [Src; 3])> {
        self.state.borrow().origins[src.reg().filter(|_| src.is_plain())?].recipe
    }

    /// The same, if that was in this block. Doing it again elsewhere might keep its sources alive for long.
    pub fn local_recipe(&self, src: Src) -> Option<(AluOp, [Src; 3])> {
        let state = self.state.borrow();
        let origin = &state.origins[src.reg().filter(|_| src.is_plain())?];
        origin.recipe.filter(|_| origin.block == self.block.get())
    }

    pub fn bits(&self, src: Src) -> Bits {
        match src.operand {
            _ if !src.is_plain() => Bits::ANY,
            Operand::Reg(reg) => self.state.borrow().origins[reg].bits,
            Operand::Const(ones) => Bits { ones, is_mask: ones == 0 || ones == u32::MAX },
            _ => Bits::ANY,
        }
    }

    /// Whether `src` is known to be below two to the power of `width`.
    pub fn fits(&self, src: Src, width: u32) -> bool {
        self.bits(src).ones >> width == 0
    }

    /// `yes` where the boolean `condition` holds, and `no` elsewhere.
    pub fn select(&self, condition: Src, yes: impl Into<Src>, no: impl Into<Src>) -> Src {
        self.op(AluOp::CndeInt, [condition, no.into(), yes.into()])
    }

    pub fn unary(&self, op: AluOp, a: impl Into<Src>) -> Src {
        self.op(op, [a.into(), Src::ZERO, Src::ZERO])
    }

    pub fn binary(&self, op: AluOp, a: impl Into<Src>, b: impl Into<Src>) -> Src {
        self.op(op, [a.into(), b.into(), Src::ZERO])
    }

    pub fn ternary(&self, op: AluOp, a: impl Into<Src>, b: impl Into<Src>, c: impl Into<Src>) -> Src {
        self.op(op, [a.into(), b.into(), c.into()])
    }

    pub fn not(&self, a: Src) -> Src {
        self.unary(AluOp::NotInt, a)
    }
}

macro_rules! shorthands {
    ($($name:ident $op:ident,)*) => {
        impl Builder<'_> {$(
            pub fn $name(&self, a: impl Into<Src>, b: impl Into<Src>) -> Src {
                self.binary(AluOp::$op, a, b)
            }
        )*}
    };
}
shorthands! {
    add AddInt, sub SubInt, and AndInt, or OrInt, xor XorInt, shl LshlInt, lshr LshrInt, ashr AshrInt,
    equal SeteInt, above SetgtUint, fadd Add, fmul MulIeee,
}

/// A total order of sources, in which constants come last.
fn order(src: Src) -> u64 {
    let (kind, number) = match src.operand {
        Operand::Reg(reg) => (0, reg.as_u32()),
        Operand::Param(dword) => (1, dword),
        Operand::Forwarded(slot) => (2, slot.index() as u32),
        Operand::Address(variable, offset) => (3, u32::from(variable) << 16 ^ offset as u32),
        Operand::Const(bits) => (4, bits),
    };
    kind << 34 | u64::from(src.abs) << 33 | u64::from(src.neg) << 32 | u64::from(number)
}

/// Whether the sources of `op` may have modifiers.
fn reads_floats(op: AluOp) -> bool {
    use AluOp::*;
    matches!(op, Add | MulIeee | MaxDx10 | MinDx10 | Fract | Trunc | Ceil | Rndne | Floor | Fma | MuladdIeee)
        || matches!(op, SeteDx10 | SetgtDx10 | SetgeDx10 | SetneDx10 | FltToInt | FltToUint | Flt32ToFlt16)
        || matches!(op, ExpIeee | LogIeee | RecipIeee | RecipsqrtIeee | SqrtIeee | Sin | Cos)
}

/// `x` with its sign flipped, which costs nothing where a float is read.
pub(super) fn negated(x: Src) -> Src {
    x.bits().map_or(Src { neg: !x.neg, ..x }, |bits| (bits ^ SIGN).into())
}

/// `x` with its sign cleared, likewise.
pub(super) fn magnitude(x: Src) -> Src {
    x.bits().map_or(Src { abs: true, neg: false, ..x }, |bits| (bits & !SIGN).into())
}
