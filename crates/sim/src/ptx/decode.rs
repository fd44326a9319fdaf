//! Decodes one PTX instruction: from its mnemonic and operands to an [`Operation`].
//!
//! Each function takes the modifiers that it understands off the mnemonic. An instruction with any left over,
//! or with the wrong operands, gives `None`, so nothing unknown is silently ignored.

use super::lex::Literal;
use super::mnemonic::{Mnemonic, Type};
use super::program::{
    Address, Collective, Formula, Function, Operand, Operation, Reduction, Shuffle, Slot, Space,
};
use super::{fp, integer};
use crate::memory::{Flat, LDS_APERTURE, SCRATCH_APERTURE};

/// An operand as it is written.
pub(super) enum Argument {
    One(Operand),
    Literal(Literal),
    /// `{a, b}`
    Vector(Vec<Argument>),
    /// `[a+8]`
    Address(Operand, u64),
    /// `a|b`
    Pair(Operand, Operand),
    /// `(a, b)`
    Slots(Vec<Slot>),
    Function(usize),
    Label(usize),
}

/// An operation, its results and its sources.
type Decoded = (Operation, Vec<Operand>, Vec<Operand>);

/// An arithmetic instruction's formula, the number of its sources, and the type of a constant among them.
pub(super) struct Arithmetic(pub Formula, pub usize, pub Type);

const WORD: Type = Type::unsigned(32);
const SEMANTICS: &[&str] = &["weak", "volatile", "relaxed", "acquire", "release", "acq_rel"];
const SCOPES: &[&str] = &["cta", "cluster", "gpu", "sys"];

impl Argument {
    fn source(&self, ty: Type) -> Option<Operand> {
        match *self {
            Argument::One(operand) if !matches!(operand, Operand::Sink) => Some(operand),
            Argument::Literal(literal) => Some(Operand::Constant(ty.constant(literal))),
            _ => None,
        }
    }

    fn result(&self) -> Option<Operand> {
        let &Argument::One(operand @ (Operand::Register(_) | Operand::Sink)) = self else { return None };
        Some(operand)
    }

    /// The `count` elements of a vector; anything else is its own only element.
    fn elements(&self, count: usize) -> Option<&[Argument]> {
        let elements =
            if let Argument::Vector(elements) = self { elements } else { std::slice::from_ref(self) };
        (elements.len() == count).then_some(elements)
    }
}

fn sources(arguments: &[Argument], ty: Type) -> Option<Vec<Operand>> {
    arguments.iter().map(|argument| argument.source(ty)).collect()
}

fn results(arguments: &[Argument]) -> Option<Vec<Operand>> {
    arguments.iter().map(Argument::result).collect()
}

/// An operation whose first argument is its result, and whose other `count` are its sources.
fn ordinary(operation: Operation, arguments: &[Argument], count: usize, ty: Type) -> Option<Decoded> {
    let (result, rest) = arguments.split_first().filter(|(_, rest)| rest.len() == count)?;
    Some((operation, vec![result.result()?], sources(rest, ty)?))
}

/// Decodes an instruction of `function`.
pub(super) fn decode(text: &str, arguments: &[Argument], function: &Function) -> Option<Decoded> {
    let mnemonic = &mut Mnemonic::new(text);
    let name = mnemonic.name;
    let decoded = match name {
        "ld" | "st" | "atom" | "red" => access(mnemonic, arguments, function),
        "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "brkpt" | "fence" | "membar" => {
            control(mnemonic, arguments)
        }
        "bar" | "barrier" if !mnemonic.take("warp") => barrier(mnemonic, arguments),
        "bar" | "shfl" | "vote" | "match" | "redux" => collective(mnemonic, arguments),
        "activemask" if mnemonic.take("b32") => ordinary(Operation::ActiveMask, arguments, 0, WORD),
        "mov" => copy(mnemonic.take_type()?, arguments),
        "setp" => {
            let ty = mnemonic.take_type()?;
            let formula = if ty.format.is_some() {
                fp::comparison(mnemonic, ty)
            } else {
                integer::comparison(mnemonic, ty)
            };
            ordinary(Operation::Compare(formula?, ty.mask()), arguments, 2, ty)
        }
        _ => {
            let Arithmetic(formula, count, ty) = arithmetic(mnemonic)?;
            ordinary(Operation::Compute(formula), arguments, count, ty)
        }
    };
    if mnemonic.is_used_up() { decoded } else { None }
}

fn arithmetic(mnemonic: &mut Mnemonic) -> Option<Arithmetic> {
    if matches!(mnemonic.name, "cvta" | "isspacep") {
        return windows(mnemonic).map(|formula| Arithmetic(formula, 1, Type::unsigned(64)));
    }
    let ty = mnemonic.take_type()?;
    match mnemonic.name {
        "selp" => Some(Arithmetic(Box::new(|[yes, no, test, _]| if test == 0 { no } else { yes }), 3, ty)),
        "cvt" => match mnemonic.take_type()? {
            from if from.format.or(ty.format).is_some() => fp::conversion(mnemonic, ty, from),
            from => Some(Arithmetic(integer::conversion(mnemonic, ty, from), 1, from)),
        },
        _ if ty.format.is_some() => fp::arithmetic(mnemonic, ty),
        _ => integer::arithmetic(mnemonic, ty),
    }
}

/// `mov`, which also packs a vector into a register, and unpacks one.
fn copy(ty: Type, arguments: &[Argument]) -> Option<Decoded> {
    let part = |count: usize| {
        let is_valid = matches!(count, 2 | 4) && ty.bits / count as u32 >= 8;
        if is_valid { Some(Type::unsigned(ty.bits / count as u32)) } else { None }
    };
    match arguments {
        [Argument::Vector(parts), whole] => {
            Some((Operation::Unpack(part(parts.len())?), results(parts)?, vec![whole.source(ty)?]))
        }
        [whole, Argument::Vector(parts)] => {
            let part = part(parts.len())?;
            let count = parts.len();
            let pack = move |words: [u64; 4]| {
                words[..count].iter().rfold(0, |all, &word| all << part.bits | part.extend(word))
            };
            Some((Operation::Compute(Box::new(pack)), vec![whole.result()?], sources(parts, part)?))
        }
        _ => ordinary(Operation::Compute(Box::new(move |[word, ..]| ty.extend(word))), arguments, 1, ty),
    }
}

/// `cvta` and `isspacep`. Shared and local memory are windows in the generic space; the rest is global.
fn windows(mnemonic: &mut Mnemonic) -> Option<Formula> {
    let space = mnemonic.take_one_of(&["global", "const", "param", "shared", "local"])?;
    let aperture = match space {
        "shared" => LDS_APERTURE,
        "local" => SCRATCH_APERTURE,
        _ => 0,
    };
    let base = u64::from(aperture) << 32;
    Some(match (mnemonic.name, space) {
        ("isspacep", "global") => {
            Box::new(|[address, ..]| matches!(Flat::of(address), Flat::Global(_)).into())
        }
        ("isspacep", "shared" | "local") => {
            Box::new(move |[address, ..]| (address >> 32 == base >> 32).into())
        }
        _ if mnemonic.name != "cvta" || !mnemonic.take("u64") => return None,
        _ if mnemonic.take("to") => Box::new(move |[address, ..]| address.wrapping_sub(base)),
        _ => Box::new(move |[address, ..]| address.wrapping_add(base)),
    })
}

/// `ld`, `st`, `atom` and `red`.
fn access(mnemonic: &mut Mnemonic, arguments: &[Argument], function: &Function) -> Option<Decoded> {
    let result_count = if matches!(mnemonic.name, "ld" | "atom") { 1 } else { 0 };
    let (results, rest) = arguments.split_at_checked(result_count)?;
    let (&Argument::Address(base, offset), data) = rest.split_first()? else { return None };
    let space = match mnemonic.take_one_of(&["global", "const", "param", "shared", "local"]) {
        Some("global") if mnemonic.name == "ld" && mnemonic.take("nc") => Space::Constant,
        Some("global") => Space::Global,
        Some("param") if function.is_kernel && !matches!(base, Operand::Frame(_)) => Space::Constant,
        Some("const") => Space::Constant,
        Some("shared") => Space::Shared,
        Some(_) => Space::Local,
        None if matches!(base, Operand::Register(_)) => Space::Generic,
        None => return None,
    };
    // One thread runs at a time and there is no cache, so every ordering holds by itself.
    mnemonic.take_one_of(SEMANTICS);
    mnemonic.take_one_of(SCOPES);
    let address = Address { space, base, offset };
    let ty = mnemonic.take_type()?;
    let count = match mnemonic.take_one_of(&["v2", "v4"]) {
        Some("v2") => 2,
        Some(_) => 4,
        None => 1,
    };
    match (mnemonic.name, results, data) {
        ("ld", [loaded], []) => {
            Some((Operation::Load(address, ty), self::results(loaded.elements(count)?)?, vec![]))
        }
        _ if space == Space::Constant => None,
        ("st", [], [stored]) => {
            Some((Operation::Store(address, ty), vec![], sources(stored.elements(count)?, ty)?))
        }
        ("atom" | "red", ..) if count == 1 => {
            let formula = if ty.format.is_some() {
                fp::atomic(mnemonic, ty, data.len())
            } else {
                integer::atomic(mnemonic, ty, data.len())
            };
            Some((Operation::Atomic(address, ty, formula?), self::results(results)?, sources(data, ty)?))
        }
        _ => None,
    }
}

fn control(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    use Argument::{Function, Label, Slots};
    let call = |callee: &usize, results: &[Slot], arguments: &[Slot]| Operation::Call {
        callee: *callee,
        arguments: arguments.into(),
        results: results.into(),
    };
    mnemonic.take("uni");
    let operation = match (mnemonic.name, arguments) {
        ("bra", &[Label(label)]) => Operation::Branch(label),
        ("brx", [index, Label(table)]) if mnemonic.take("idx") => {
            return Some((Operation::Branch(*table), vec![], vec![index.source(WORD)?]));
        }
        ("call", [Slots(results), Function(callee), Slots(arguments)]) => call(callee, results, arguments),
        ("call", [Slots(results), Function(callee)]) => call(callee, results, &[]),
        ("call", [Function(callee), Slots(arguments)]) => call(callee, &[], arguments),
        ("call", [Function(callee)]) => call(callee, &[], &[]),
        ("ret", []) => Operation::Return,
        ("exit", []) => Operation::Exit,
        ("trap", []) => Operation::Trap,
        // No debugger is attached, so like a fence it does nothing here.
        ("brkpt", []) => Operation::Fence,
        ("membar", []) => mnemonic.take_one_of(&["cta", "gl", "sys"]).map(|_| Operation::Fence)?,
        ("fence", []) => {
            mnemonic.take_one_of(&["sc", "acq_rel", "acquire", "release"]);
            mnemonic.take_one_of(SCOPES).map(|_| Operation::Fence)?
        }
        _ => return None,
    };
    Some((operation, vec![], vec![]))
}

fn barrier(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    mnemonic.take("cta");
    let is_aligned = mnemonic.name == "bar" || mnemonic.take("aligned");
    let kind = mnemonic.take_one_of(&["sync", "arrive", "red"])?;
    let operator = mnemonic.take_one_of(&["popc", "and", "or"]);
    let result_type = mnemonic.take_one_of(&["u32", "pred"]);
    let reduction = match (kind, operator, result_type) {
        ("sync" | "arrive", None, None) => None,
        ("red", Some("popc"), Some("u32")) => Some(Reduction::Add),
        ("red", Some("and"), Some("pred")) => Some(Reduction::All),
        ("red", Some("or"), Some("pred")) => Some(Reduction::Any),
        _ => return None,
    };
    let votes = usize::from(reduction.is_some());
    let (written, read) = arguments.split_at_checked(votes)?;
    let mut sources = sources(read, WORD)?;
    if sources.len() == 1 + votes && kind != "arrive" {
        // With no count of threads, all take part.
        sources.insert(1, Operand::Constant(0));
    }
    let operation = Operation::Barrier { waits: kind != "arrive", is_aligned, reduction };
    if sources.len() != 2 + votes {
        return None;
    }
    Some((operation, results(written)?, sources))
}

/// The warp-level instructions: `bar.warp`, `shfl`, `vote`, `match` and `redux`.
fn collective(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    if !mnemonic.take("sync") {
        return None;
    }
    if let ("bar", [mask]) = (mnemonic.name, arguments) {
        return Some((Operation::Warp(Collective::Sync), vec![], vec![mask.source(WORD)?]));
    }
    let ty = mnemonic.take_type()?;
    let collective = match (mnemonic.name, mnemonic.take_first()?, ty.bits) {
        ("shfl", "up", 32) => Collective::Shuffle(Shuffle::Up),
        ("shfl", "down", 32) => Collective::Shuffle(Shuffle::Down),
        ("shfl", "bfly", 32) => Collective::Shuffle(Shuffle::Butterfly),
        ("shfl", "idx", 32) => Collective::Shuffle(Shuffle::Index),
        ("match", "any", 32 | 64) => Collective::MatchAny,
        ("vote", "all", 1) | ("redux", "and", 32) => Collective::Reduce(Reduction::All),
        ("vote", "any", 1) | ("redux", "or", 32) => Collective::Reduce(Reduction::Any),
        ("vote", "uni", 1) => Collective::Reduce(Reduction::Uniform),
        ("vote", "ballot", 32) => Collective::Reduce(Reduction::Ballot),
        ("redux", "add", 32) => Collective::Reduce(Reduction::Add),
        ("redux", "xor", 32) => Collective::Reduce(Reduction::Xor),
        ("redux", "min", 32) => Collective::Reduce(Reduction::Min(ty)),
        ("redux", "max", 32) => Collective::Reduce(Reduction::Max(ty)),
        _ => return None,
    };
    let is_shuffle = mnemonic.name == "shfl";
    let source_count = if is_shuffle { 4 } else { 2 };
    let (first, rest) = arguments.split_first().filter(|(_, rest)| rest.len() == source_count)?;
    let written = match *first {
        Argument::Pair(value, is_in_range) if is_shuffle => {
            results(&[value, is_in_range].map(Argument::One))?
        }
        _ => vec![first.result()?],
    };
    Some((Operation::Warp(collective), written, sources(rest, WORD)?))
}
