//! Selects loads, stores, atomics and fences.
//!
//! An access must be aligned to its size, so one that is not is made in pieces. Orderings map to PTX as
//! in Lustig and others, *A Formal Analysis of the NVIDIA PTX Memory Consistency Model*: one that is
//! sequentially consistent is a `fence.sc`, and then an access that acquires or releases.

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{
    Access, AddrSpace, AtomicOp, Flags, GlobalId, Intrinsic, Op, Ordering, Scope, Type, Value,
};
use wavelift_mir::ptx::{Class, Operand, Prefix, Symbol};

use super::float::suffix as float_suffix;
use super::integer::{signed_suffix, unsigned_suffix};
use super::{NOTHING, Selector, Val, class_of, untyped};

/// The widest access, in bytes.
const WIDEST: u32 = 16;

pub(super) type Operands = SmallVec<[Operand; 8]>;

/// Where an access goes.
#[derive(Clone, Copy)]
struct Place {
    /// The state space, as a suffix; empty for a generic address, or if `variable` decides.
    space: &'static str,
    /// The constant variable that it lies in.
    variable: Option<GlobalId>,
    base: Operand,
    offset: i32,
}

impl Place {
    fn at(self, offset: u32) -> [Operand; 2] {
        [Operand::At(self.offset + offset as i32), self.base]
    }
}

fn scope_suffix(scope: Scope) -> &'static str {
    match scope {
        Scope::WorkItem | Scope::Wave | Scope::Workgroup => ".cta",
        Scope::Agent => ".gpu",
        Scope::System => ".sys",
    }
}

/// The offset and size of each access that `size` bytes need.
fn pieces(size: u32, access: Access) -> impl Iterator<Item = (u32, u32)> {
    let mut offset = 0;
    let widest = access.align().min(WIDEST.into()) as u32;
    std::iter::from_fn(move || {
        let bytes = widest.min(1 << (size - offset).checked_ilog2()?);
        offset += bytes;
        Some((offset - bytes, bytes))
    })
}

/// The type suffix for so many bytes of words, or of one word.
fn piece_suffix(bytes: u32) -> &'static str {
    [".u8", ".u16", ".b32", ".v2.b32", ".v4.b32"][bytes.ilog2() as usize]
}

pub(super) fn vector_of(words: &[Operand]) -> Operands {
    let mark = (words.len() > 1).then_some(Operand::Vector(words.len() as u8));
    mark.into_iter().chain(words.iter().copied()).collect()
}

/// Addresses.
impl Selector<'_> {
    fn place(&mut self, pointer: Value, is_invariant: bool) -> Place {
        let func = self.func;
        let root = self.escapes.root(pointer);
        let (base, offset) = wavelift_opt::alias::split_constant(func, pointer);
        let global =
            if func[root].op == Op::GlobalAddr { Some(GlobalId::from_u32(func[root].imm)) } else { None };
        let is_param = func[root].op == Op::Intrinsic(Intrinsic::ParamPtr) && !self.escapes.includes(root);
        let (space, variable) = match func[pointer].ty.space() {
            Some(AddrSpace::LOCAL) => (".shared", None),
            Some(AddrSpace::PRIVATE) => (".local", None),
            Some(AddrSpace::CONSTANT) if is_param => (".param", None),
            Some(AddrSpace::CONSTANT) if global.is_some() && is_invariant => ("", global),
            Some(AddrSpace::CONSTANT) if self.escapes.any_param => ("", None),
            Some(AddrSpace::CONSTANT | AddrSpace::GLOBAL) if is_invariant => (".global.nc", None),
            Some(AddrSpace::CONSTANT | AddrSpace::GLOBAL) => (".global", None),
            _ => ("", None),
        };
        let is_generic = space.is_empty() && variable.is_none();
        let base = match global {
            Some(global) if base == root && !is_generic => Operand::Symbol(Symbol::Global(global)),
            _ if is_param && base == root => {
                Operand::Symbol(Symbol::Param(func.as_const(func.arg(root, 0)).unwrap_or(0) as u32))
            }
            _ => self.register(base),
        };
        Place { space, variable, base, offset: offset as i32 }
    }

    /// Global addresses are generic as they are. The others have a window each.
    pub(super) fn cast_space(&mut self, pointer: Value, to: AddrSpace) -> Val {
        let window = |space| match space {
            AddrSpace::LOCAL => Some(".shared.u64"),
            AddrSpace::PRIVATE => Some(".local.u64"),
            _ => None,
        };
        let may_be_null = !matches!(self.func[self.escapes.root(pointer)].op, Op::Alloca | Op::GlobalAddr);
        // Offset 0 is a real place in a window, so there a null pointer is all ones.
        let keep_null = |this: &mut Self, old, new, (from, to): (Type, Type)| {
            if !may_be_null {
                return new;
            }
            let null = |ty| Operand::Int(if ty == Type::I32 { -1 } else { 0 });
            let old_null = null(from);
            let new_null = null(to);
            let is_null = this.emit(Class::Pred, &["setp.eq", signed_suffix(from)], &[old, old_null]);
            this.emit(class_of(to), &["selp", untyped(class_of(to))], &[new_null, new, is_null])
        };
        let mut address = self.register(pointer);
        if let Some(window) = self.ty(pointer).space().and_then(window) {
            let wide = self.emit(Class::B64, &["cvt.u64.u32"], &[address]);
            let generic = self.emit(Class::B64, &["cvta", window], &[wide]);
            address = keep_null(self, address, generic, (Type::I32, Type::I64));
        }
        if let Some(window) = window(to) {
            let wide = self.emit(Class::B64, &["cvta.to", window], &[address]);
            let narrow = self.emit(Class::B32, &["cvt.u32.u64"], &[wide]);
            address = keep_null(self, address, narrow, (Type::I64, Type::I32));
        }
        address.into()
    }
}

/// Orderings.
impl Selector<'_> {
    /// Emits the fence that must precede `access`, if any, and gives its semantics and scope as suffixes.
    fn ordered(&mut self, value: Value) -> [&'static str; 2] {
        let inst = &self.func[value];
        let Access { ordering, scope, .. } = inst.access();
        let space = self.ty(self.func.arg(value, 0)).space();
        // Nothing else can write the one, or see the other.
        if matches!(space, Some(AddrSpace::CONSTANT | AddrSpace::PRIVATE)) {
            return ["", ""];
        }
        if ordering == Ordering::NotAtomic {
            return [if inst.flags.contains(Flags::VOLATILE) { ".volatile" } else { "" }, ""];
        }
        if ordering == Ordering::SeqCst {
            self.fence(inst.access());
        }
        let semantics =
            match (ordering.acquires() && inst.op != Op::Store, ordering.releases() && inst.op != Op::Load) {
                (true, true) => ".acq_rel",
                (true, false) => ".acquire",
                (false, true) => ".release",
                (false, false) => ".relaxed",
            };
        [semantics, scope_suffix(scope)]
    }

    fn fence(&mut self, access: Access) {
        if access.scope != Scope::WorkItem {
            let name = if access.ordering == Ordering::SeqCst { "fence.sc" } else { "fence.acq_rel" };
            self.perform(&[name, scope_suffix(access.scope)], &[]);
        }
    }

    /// The fence at `place` in `insts`. A barrier orders its workgroup's accesses without one.
    pub(super) fn fence_at(&mut self, insts: &[Value], place: usize) -> Val {
        let access = self.func[insts[place]].access();
        let neighbours = &insts[place.saturating_sub(1)..=place + 1];
        let by_barrier =
            neighbours.iter().any(|&other| self.func[other].op == Op::Intrinsic(Intrinsic::Barrier));
        if !by_barrier || access.scope > Scope::Workgroup {
            self.fence(access);
        }
        NOTHING
    }
}

/// Accesses. Each gives `None` for an atomic one that is not aligned.
impl Selector<'_> {
    /// Whether this load of an `i8` or `i16` fills its register with the sign, rather than with zeros.
    pub(super) fn loads_signed(&self, load: Value) -> bool {
        self.uses[load].sign_extended && self.is_whole(load, self.ty(load))
    }

    /// Whether `access` can move a `ty` in one register.
    fn is_whole(&self, access: Value, ty: Type) -> bool {
        !ty.is_vector() && self.func[access].access().align() >= ty.bytes().into()
    }

    pub(super) fn load(&mut self, value: Value) -> Option<Val> {
        let inst = &self.func[value];
        let pointer = self.func.arg(value, 0);
        let ty = inst.ty;
        let class = class_of(inst.ty);
        let has_effect = inst.effect() == wavelift_ir::Effect::Writes;
        let is_constant = self.ty(pointer).space() == Some(AddrSpace::CONSTANT);
        let place = self.place(pointer, is_constant || inst.flags.contains(Flags::INVARIANT) && !has_effect);
        let [semantics, scope] = self.ordered(value);
        let load = |this: &mut Self, suffix, results: &[Operand], offset| {
            let name = if place.variable.is_some() { "" } else { "ld" };
            let load = this.push(&[name, semantics, scope, place.space, suffix], results, &place.at(offset));
            load.prefix = place.variable.map_or(Prefix::None, Prefix::LoadFrom);
            load.has_effect = has_effect;
        };
        if self.is_whole(value, ty) {
            let suffix = match ty {
                Type::I8 if self.loads_signed(value) => ".s8",
                Type::I16 if self.loads_signed(value) => ".s16",
                Type::I8 | Type::I16 => piece_suffix(ty.bytes()),
                _ => untyped(class),
            };
            let result = self.fresh(class);
            load(self, suffix, &[result], 0);
            return Some(result.into());
        }
        if inst.access().is_atomic() {
            return None;
        }
        let mut words = Operands::new();
        for (offset, bytes) in pieces(ty.bytes(), inst.access()) {
            let loaded: Operands = (0..bytes.div_ceil(4)).map(|_| self.fresh(Class::B32)).collect();
            load(self, piece_suffix(bytes), &vector_of(&loaded), offset);
            match words.last_mut() {
                Some(word) if offset % 4 != 0 => {
                    let start = Operand::Int((offset % 4 * 8).into());
                    let length = Operand::Int((bytes * 8).into());
                    *word = self.emit(Class::B32, &["bfi.b32"], &[loaded[0], *word, start, length]);
                }
                _ => words.extend(loaded),
            }
        }
        Some(match class {
            _ if ty.is_vector() => self.tuple(&words),
            Class::B64 => self.join([words[0], words[1]]).into(),
            Class::B16 => self.emit(class, &["cvt.u16.u32"], &words).into(),
            _ => words[0].into(),
        })
    }

    pub(super) fn store(&mut self, value: Value) -> Option<Val> {
        let access = self.func[value].access();
        let pointer = self.func.arg(value, 0);
        let data = self.func.arg(value, 1);
        let ty = self.ty(data);
        let place = self.place(pointer, false);
        let [semantics, scope] = self.ordered(value);
        let store = |this: &mut Self, suffix, sources: &[Operand], offset| {
            let operands: Operands = place.at(offset).into_iter().chain(vector_of(sources)).collect();
            this.perform(&["st", semantics, scope, place.space, suffix], &operands)
        };
        if self.is_whole(value, ty) {
            let source = self.bits(data);
            return Some(store(
                self,
                [".b8", ".b16", ".b32", ".b64"][ty.bytes().ilog2() as usize],
                &[source],
                0,
            ));
        }
        if access.is_atomic() {
            return None;
        }
        let words = self.words_of(data);
        for (offset, bytes) in pieces(ty.bytes(), access) {
            let mut sources =
                Operands::from_slice(&words[offset as usize / 4..][..bytes.div_ceil(4) as usize]);
            if offset % 4 != 0 {
                sources[0] =
                    self.emit(Class::B32, &["shr.u32"], &[sources[0], Operand::Int((offset % 4 * 8).into())]);
            }
            store(self, piece_suffix(bytes), &sources, offset);
        }
        Some(NOTHING)
    }

    pub(super) fn words_of(&mut self, value: Value) -> Operands {
        let ty = self.ty(value);
        let val = self.val(value);
        if ty.is_vector() {
            return (0..ty.lanes()).map(|index| self.operand(self.word(val, index), Class::B32)).collect();
        }
        let whole = self.register(value);
        self.split(whole)
    }

    /// The words of a register. A predicate gives 0 or 1.
    pub(super) fn split(&mut self, whole: Operand) -> Operands {
        let Operand::Reg(reg) = whole else { unreachable!("only a register is split") };
        match self.kernel.registers[reg.0 as usize] {
            Class::B128 => self
                .halves(whole, Class::B128, Class::B64)
                .into_iter()
                .flat_map(|half| self.split(half))
                .collect(),
            Class::B64 => Operands::from_slice(&self.halves(whole, Class::B64, Class::B32)),
            Class::B32 => smallvec![whole],
            Class::B16 => smallvec![self.emit(Class::B32, &["cvt.u32.u16"], &[whole])],
            Class::Pred => {
                smallvec![self.emit(Class::B32, &["selp.b32"], &[Operand::Int(1), Operand::Int(0), whole])]
            }
        }
    }

    fn halves(&mut self, whole: Operand, from: Class, to: Class) -> [Operand; 2] {
        let halves = [self.fresh(to), self.fresh(to)];
        self.push(&["mov", untyped(from)], &vector_of(&halves), &[whole]);
        halves
    }

    pub(super) fn atomic(&mut self, value: Value) -> Option<Val> {
        use AtomicOp::*;
        let op = self.func[value].op;
        let ty = self.ty(value);
        let args = self.func.args(value);
        let class = class_of(ty);
        let unsigned = unsigned_suffix(ty);
        let signed = signed_suffix(ty);
        if !self.is_whole(value, ty) || self.ty(args[0]).space() == Some(AddrSpace::CONSTANT) {
            return None;
        }
        let (name, suffix) = match op {
            Op::AtomicRmw(op) => match op {
                Xchg => (".exch", untyped(class)),
                Add | Sub => (".add", unsigned),
                And => (".and", untyped(class)),
                Or => (".or", untyped(class)),
                Xor => (".xor", untyped(class)),
                SMin => (".min", signed),
                SMax => (".max", signed),
                UMin => (".min", unsigned),
                UMax => (".max", unsigned),
                UIncWrap => (".inc", unsigned),
                UDecWrap => (".dec", unsigned),
                FAdd => (".add", float_suffix(ty)),
                _ => return None,
            },
            _ => (".cas", untyped(class)),
        };
        let place = self.place(args[0], false);
        let mut sources = Operands::from_slice(&place.at(0));
        for &arg in &args[1..] {
            sources.push(if op == Op::AtomicRmw(FAdd) { self.typed(arg) } else { self.bits(arg) });
        }
        if op == Op::AtomicRmw(Sub) {
            sources[2] = self.emit(class, &["neg", signed], &sources[2..]);
        }
        let [semantics, scope] = self.ordered(value);
        let old = self.fresh(class);
        self.push(&["atom", semantics, scope, place.space, name, suffix], &[old], &sources).has_effect = true;
        Some(old.into())
    }
}
