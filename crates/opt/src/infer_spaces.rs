//! Address space inference, LLVM's `infer-address-spaces`: moves generic pointers into the address space that
//! they provably come from. An access to a known space is cheaper, and aliases less.
//!
//! This is a sparse forward dataflow analysis. Spaces spread from casts, globals and kernel arguments through
//! pointer arithmetic, phis and selects, optimistically round loops, as in Wu and others, *gpucc: An
//! Open-Source GPGPU Compiler*.
//!
//! A host can only pass global memory, so a kernel's generic parameter is retyped as global, and so is a
//! pointer that is read from the arguments or from other constant memory.
//! A null pointer that meets another in a phi or a select takes that one's space.
//!
//! Needs a kernel whose calls are inlined. Pointers change type in place, and a user that needs the generic
//! form gets a cast back.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::{AddrSpace, Block, Contents, Function, GlobalId, Module, Op, Type, Value};

use crate::rewrite::{Outcome, Rewriter, Term, Terms, address_count, instructions};

/// How many levels of an offset's arithmetic are redone in 32 bits, rather than cut afterwards.
const NARROWING_DEPTH: u32 = 4;

/// The lattice value of each generic pointer: `None` is "no evidence yet", and `GENERIC` is "anywhere".
type Spaces = SecondaryMap<Value, Option<AddrSpace>>;

/// Infers what it can for the generic pointers of a kernel.
pub fn infer_spaces(module: &Module, func: &mut Function) {
    if !func.may_contain(Contents::GENERIC_POINTERS) {
        return;
    }
    let mut spaces = Spaces::new();
    let generic = module.pointer_type(AddrSpace::GENERIC);
    let mut any = false;
    for value in (0..func.value_count()).map(Value::new).filter(|&value| func[value].ty == generic) {
        spaces[value] = origin(module, func, value);
        any = true;
    }
    if !any {
        return;
    }
    propagate(func, generic, &mut spaces);

    for index in 0..func.params.len() {
        if spaces[Value::new(index)] == Some(AddrSpace::GLOBAL) {
            func.params[index].ty = module.pointer_type(AddrSpace::GLOBAL);
            func[Value::new(index)].ty = func.params[index].ty;
        }
    }
    let mut phis = Vec::new();
    let mut rewriter = Rewriter::new(func);
    let touches_pointer = |func: &Function, value: Value| {
        func[value].ty == generic || func.args(value).iter().any(|&arg| spaces[arg].is_some())
    };
    rewriter.all_matching(touches_pointer, |term| retype(module, &spaces, term, &mut phis));
    for (block, phi) in phis {
        let ty = rewriter.emitter().term(phi).ty;
        rewriter.complete_phis((block, phi), &[phi], |arg| Terms::from_slice(&[in_space(arg, ty)]));
    }
}

/// The operands that a pointer takes its space from.
fn sources(func: &Function, value: Value) -> &[Value] {
    match func[value].op {
        Op::PtrAdd | Op::Freeze | Op::Bitcast if func[func.arg(value, 0)].ty == func[value].ty => {
            &func.args(value)[..1]
        }
        Op::Select => &func.args(value)[1..],
        Op::Phi => func.args(value),
        _ => &[],
    }
}

/// What the instruction that makes a generic pointer says about it by itself.
fn origin(module: &Module, func: &Function, value: Value) -> Option<AddrSpace> {
    let inst = &func[value];
    let global_if = |known: bool| Some(if known { AddrSpace::GLOBAL } else { AddrSpace::GENERIC });
    match inst.op {
        Op::Undef => None,
        Op::Const => global_if(func.as_const(value) == Some(0)),
        Op::Param => {
            global_if(!func.attributes.is_subroutine && func.params[inst.imm as usize].pointee.is_none())
        }
        Op::GlobalAddr => global_if(module.globals[GlobalId::from_u32(inst.imm)].space == AddrSpace::GENERIC),
        Op::AddrSpaceCast => func[func.arg(value, 0)].ty.space(),
        Op::Load => global_if(func[func.arg(value, 0)].ty.space() == Some(AddrSpace::CONSTANT)),
        _ if sources(func, value).is_empty() => Some(AddrSpace::GENERIC),
        _ => None,
    }
}

/// An entry in the linked list of a pointer's users.
#[derive(Clone, Copy)]
struct Link {
    user: Value,
    /// The index of the next entry. Entry 0 ends every list.
    next: u32,
}

/// Runs the worklist algorithm to its fixed point. A pointer's space changes at most twice, so each use is
/// followed at most twice.
fn propagate(func: &Function, generic: Type, spaces: &mut Spaces) {
    let derived = instructions(func).filter(|&value| func[value].ty == generic);
    let mut first_link = SecondaryMap::<Value, u32>::new();
    let mut links = vec![Link { user: Value::new(0), next: 0 }];
    let mut nullable = Vec::new();
    for user in derived {
        for &source in sources(func, user) {
            if matches!(func[user].op, Op::Phi | Op::Select) && func.as_const(source) == Some(0) {
                nullable.push(user);
                continue;
            }
            links.push(Link { user, next: first_link[source] });
            first_link[source] = links.len() as u32 - 1;
        }
    }
    let mut work: Vec<Value> = first_link.keys().filter(|&value| spaces[value].is_some()).collect();
    // What has met nothing but null counts as global, as null itself does.
    let mut next_without_evidence = |spaces: &mut Spaces| {
        let user = std::iter::from_fn(|| nullable.pop()).find(|&user| spaces[user].is_none())?;
        spaces[user] = Some(AddrSpace::GLOBAL);
        Some(user)
    };
    while let Some(source) = work.pop().or_else(|| next_without_evidence(spaces)) {
        let mut link = first_link[source];
        while link != 0 {
            let Link { user, next } = links[link as usize];
            link = next;
            let agrees = spaces[user].is_none() || spaces[user] == spaces[source];
            let meet = if agrees { spaces[source] } else { Some(AddrSpace::GENERIC) };
            if spaces[user] != meet {
                spaces[user] = meet;
                work.push(user);
            }
        }
    }
}

/// Gives `term` its inferred type, and casts its operands to match. Phis are only collected, to be completed last.
fn retype(module: &Module, spaces: &Spaces, term: Term, phis: &mut Vec<(Block, Value)>) -> Outcome {
    let emitter = term.emitter;
    let op = term.op();
    let generic = module.pointer_type(AddrSpace::GENERIC);
    let ty = spaces[term.value].map_or(term.ty, |space| module.pointer_type(space));
    let moves = ty != term.ty && matches!(op, Op::PtrAdd | Op::Freeze | Op::Bitcast | Op::Select | Op::Phi);
    if moves {
        emitter.func_mut()[term.value].ty = ty;
    }
    if op == Op::Phi {
        if term.ty == generic {
            phis.push((emitter.block(), term.value));
        }
        return Outcome::Keep;
    }
    if op == Op::AddrSpaceCast && term.arg(0).ty == term.ty {
        emitter.func_mut()[term.value].op = Op::Bitcast;
        return Outcome::Keep;
    }

    let count = emitter.func().args(term.value).len();
    for index in 0..count {
        let arg = term.arg(index);
        let wanted = match spaces[arg.value] {
            _ if moves && arg.ty.space().is_some() => in_space(arg, ty),
            _ if moves && op == Op::PtrAdd => narrowed(arg, Type::int(ty.bits()), NARROWING_DEPTH),
            Some(space) if index < address_count(op) => in_space(arg, module.pointer_type(space)),
            Some(_) => in_space(arg, generic),
            None => continue,
        };
        emitter.func_mut().args_mut(term.value)[index] = wanted.value;
    }
    Outcome::Keep
}

/// `pointer`, cast to the pointer type `ty`.
fn in_space(pointer: Term, ty: Type) -> Term {
    let emitter = pointer.emitter;
    match pointer.op() {
        _ if pointer.ty == ty => pointer,
        Op::AddrSpaceCast if pointer.arg(0).ty == ty => pointer.arg(0),
        Op::Undef => emitter.undef(ty),
        // The only constant that changes space is null. Address 0 is in use in LDS and on the stack.
        Op::Const if matches!(ty.space(), Some(AddrSpace::LOCAL | AddrSpace::PRIVATE)) => emitter.int(ty, -1),
        Op::Const => emitter.int(ty, 0),
        _ => pointer.cast(Op::AddrSpaceCast, ty),
    }
}

/// An offset as an integer of type `ty`. Low bits depend only on low bits, so a sum or product can
/// be formed from operands that are already cut.
fn narrowed(offset: Term, ty: Type, depth: u32) -> Term {
    let operand = |index| narrowed(offset.arg(index), ty, depth - 1);
    match offset.op() {
        _ if offset.ty == ty || depth == 0 => offset.resize(ty),
        Op::ZExt => offset.arg(0).resize(ty),
        Op::SExt => offset.arg(0).resize_signed(ty),
        op @ (Op::Add | Op::Sub | Op::Mul) => operand(0).binary(op, operand(1)),
        Op::Shl if offset.arg(1).as_const().is_some_and(|count| count < 32) => operand(0) << operand(1),
        _ => offset.resize(ty),
    }
}
