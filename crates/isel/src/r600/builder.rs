//! An instruction builder with constant folding and value numbering: it writes a machine instruction unless
//! [a simpler one](super::fold) or an earlier one will do. LLVM's counterpart is `CSEMIRBuilder`.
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
use wavelift_mir::r600::{Inst, Location, Op, Operand, Src};

pub(super) const SIGN: u32 = 1 << 31;

/// What is known about the bits of a word.
#[derive(Clone, Copy)]
pub(super) struct KnownBits {
    /// Those that may be set.
    pub ones: u32,
    /// Whether they are all alike, as those of a boolean are.
    pub is_mask: bool,
}

impl KnownBits {
    pub const ANY: Self = Self::within(u32::MAX);

    pub const fn within(ones: u32) -> Self {
        Self { ones, is_mask: false }
    }
}

/// How a register came about.
#[derive(Clone, Copy)]
struct Origin {
    /// The pure operation that computed it.
    definition: Option<(AluOp, [Src; 3])>,
    block: Block,
    bits: KnownBits,
}

#[derive(Default)]
struct State {
    locations: PrimaryMap<VReg, Location>,
    origins: PrimaryMap<VReg, Origin>,
    numbered: Interner<VReg>,
    insts: Vec<Inst>,
}

/// It is shared, so that one expression can build several instructions.
pub(super) struct Builder<'a> {
    cfg: &'a Cfg,
    /// How many of the latest registers may be used again or tied to a channel, which both add to pressure.
    reuse_window: u32,
    state: RefCell<State>,
    pub block: Cell<Block>,
    /// What new instructions are attributed to.
    pub loc: Cell<Loc>,
}

impl<'a> Builder<'a> {
    pub fn new(cfg: &'a Cfg, expected: usize, reuse_window: u32) -> Self {
        let mut state = State::default();
        state.locations.reserve(2 * expected);
        state.origins.reserve(2 * expected);
        state.numbered.reserve(expected);
        Self { cfg, reuse_window, state: state.into(), block: Block::ENTRY.into(), loc: Loc::NONE.into() }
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
        self.state.borrow().locations.len()
    }

    pub fn into_locations(self) -> PrimaryMap<VReg, Location> {
        self.state.into_inner().locations
    }

    /// A register that the caller defines.
    pub fn fresh(&self, location: Location, bits: KnownBits) -> VReg {
        let mut state = self.state.borrow_mut();
        state.origins.push(Origin { definition: None, block: self.block.get(), bits });
        state.locations.push(location)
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
    pub fn define(&self, inst: Inst, bits: KnownBits) -> Src {
        let def = self.fresh(Location::default(), bits);
        self.push(Inst { def: def.into(), ..inst });
        def.into()
    }

    /// The result of a pure operation.
    pub fn op(&self, op: AluOp, srcs: [Src; 3]) -> Src {
        let mut srcs = self.legal_sources(op, srcs);
        if super::fold::is_commutative(op) && order(srcs[0]) > order(srcs[1]) {
            srcs.swap(0, 1);
        }
        self.fold(op, srcs).unwrap_or_else(|| self.value_number(op, srcs))
    }

    /// The result of the same operation in a dominating block, or else of a new instruction.
    fn value_number(&self, op: AluOp, srcs: [Src; 3]) -> Src {
        let bits = self.result_bits(op, srcs);
        if bits.ones == 0 && op != AluOp::Mov {
            return Src::ZERO;
        }
        let state = &mut *self.state.borrow_mut();
        let block = self.block.get();
        let definition = Some((op, srcs));
        let hash = KeyHash::of((op, srcs.map(order)));
        let new = state.locations.next_key();
        match state.numbered.find(hash, |old| state.origins[old].definition == definition) {
            Some(&mut old)
                if self.is_in_window(old, new) && self.cfg.dominates(state.origins[old].block, block) =>
            {
                return old.into();
            }
            Some(entry) => *entry = new,
            None => state.numbered.insert(hash, new),
        }
        state.locations.push(Location::default());
        state.origins.push(Origin { definition, block, bits });
        state.insts.push(Inst { def: new.into(), ..Inst::new(Op::Alu(op), &srcs, self.loc.get()) });
        new.into()
    }

    fn is_in_window(&self, old: VReg, next: VReg) -> bool {
        next.as_u32() - old.as_u32() <= self.reuse_window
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
        let copy = || self.value_number(AluOp::Mov, [src, Src::ZERO, Src::ZERO]).reg();
        src.reg().or_else(copy).expect("a copy has a register")
    }

    /// A register at `location` that holds `src`. That is its own register if that is still free to go there,
    /// and is this block's or `may_be_older`. Otherwise it is a copy.
    pub fn precolour(&self, src: Src, location: Location, may_be_older: bool) -> VReg {
        let src = self.plain(src);
        if let Some(reg) = src.reg() {
            let state = &mut *self.state.borrow_mut();
            let old = state.locations[reg];
            let origin = state.origins[reg];
            if location.group.is_none() && old.channel == location.channel {
                return reg;
            }
            let is_near = (may_be_older || origin.block == self.block.get())
                && self.is_in_window(reg, state.locations.next_key());
            if old == Location::default() && is_near {
                state.locations[reg] = location;
                return reg;
            }
        }
        let copy = self.fresh(location, KnownBits::ANY);
        self.push(Inst::copy(copy, src, self.loc.get()));
        copy
    }

    /// A register in channel x that holds `src`.
    pub fn in_first_channel(&self, src: Src) -> VReg {
        let location = Location { channel: Some(Channel::X), ..Location::default() };
        // Stores of one constant share its copy.
        let shared = Src::from(self.register(src));
        let is_here =
            shared.reg().is_some_and(|reg| self.state.borrow().origins[reg].block == self.block.get());
        self.precolour(if is_here { shared } else { src }, location, false)
    }

    pub fn location(&self, reg: VReg) -> Location {
        self.state.borrow().locations[reg]
    }

    /// A name for registers that share a GPR.
    pub fn new_group(&self) -> VReg {
        self.fresh(Location::default(), KnownBits::ANY)
    }

    /// The operation that computed `src`.
    pub fn definition(&self, src: Src) -> Option<(AluOp, [Src; 3])> {
        self.state.borrow().origins[plain_register(src)?].definition
    }

    /// The same, if that was in this block. Doing it again elsewhere might keep its sources alive for long.
    pub fn local_definition(&self, src: Src) -> Option<(AluOp, [Src; 3])> {
        let state = self.state.borrow();
        let origin = &state.origins[plain_register(src)?];
        if origin.block == self.block.get() { origin.definition } else { None }
    }

    pub fn bits(&self, src: Src) -> KnownBits {
        match src.operand {
            _ if !src.is_plain() => KnownBits::ANY,
            Operand::Reg(reg) => self.state.borrow().origins[reg].bits,
            Operand::Const(ones) => KnownBits { ones, is_mask: ones == 0 || ones == u32::MAX },
            _ => KnownBits::ANY,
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

/// The register that `src` reads, if it has no modifier.
pub(super) fn plain_register(src: Src) -> Option<VReg> {
    if src.is_plain() { src.reg() } else { None }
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
