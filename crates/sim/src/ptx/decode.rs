//! Decodes one PTX instruction: from its mnemonic and operands to an [`Operation`].
//!
//! Each function takes the modifiers that it understands off the mnemonic. An instruction with any left over,
//! or with the wrong operands, gives `None`, so nothing unknown is silently ignored.

use super::lex::Literal;
use super::mnemonic::{Mnemonic, Type};
use super::program::{CARRY, Collective, Formula, Function, Operand, Operation, Reduction, Shuffle, Slot};
use super::{access, call, convert, fp, fragment, integer, mbarrier, mma, video, wmma};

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
pub(super) type Decoded = (Operation, Vec<Operand>, Vec<Operand>);

/// An arithmetic instruction's formula, the number of its sources, and the type of a constant among them.
pub(super) struct Arithmetic(pub Formula, pub usize, pub Type);

pub(super) const WORD: Type = Type::unsigned(32);

impl Argument {
    pub fn source(&self, ty: Type) -> Option<Operand> {
        match *self {
            Argument::One(operand) if !matches!(operand, Operand::Sink) => Some(operand),
            Argument::Literal(literal) => Some(Operand::Constant(ty.constant(literal))),
            Argument::Function(index) => Some(Operand::Constant(call::address_of(index))),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<u64> {
        if let Argument::Literal(Literal::Int(number)) = *self { Some(number) } else { None }
    }

    /// One result, or the two of `a|b`.
    fn one_or_two_results(&self) -> Option<Vec<Operand>> {
        match *self {
            Argument::Pair(first, second) => results(&[first, second].map(Argument::One)),
            _ => Some(vec![self.result()?]),
        }
    }

    pub fn result(&self) -> Option<Operand> {
        let &Argument::One(operand @ (Operand::Register(_) | Operand::Sink)) = self else { return None };
        Some(operand)
    }

    /// The `count` elements of a vector; anything else is its own only element.
    pub fn elements(&self, count: usize) -> Option<&[Argument]> {
        let elements =
            if let Argument::Vector(elements) = self { elements } else { std::slice::from_ref(self) };
        (elements.len() == count).then_some(elements)
    }
}

pub(super) fn sources(arguments: &[Argument], ty: Type) -> Option<Vec<Operand>> {
    arguments.iter().map(|argument| argument.source(ty)).collect()
}

pub(super) fn results(arguments: &[Argument]) -> Option<Vec<Operand>> {
    arguments.iter().map(Argument::result).collect()
}

/// An operation whose first argument is its result, and whose other `count` are its sources.
pub(super) fn ordinary(
    operation: Operation,
    arguments: &[Argument],
    count: usize,
    ty: Type,
) -> Option<Decoded> {
    let (result, rest) = arguments.split_first().filter(|(_, rest)| rest.len() == count)?;
    Some((operation, vec![result.result()?], sources(rest, ty)?))
}

/// Decodes an instruction of `function`.
pub(super) fn decode(text: &str, arguments: &[Argument], function: &Function) -> Option<Decoded> {
    let mnemonic = &mut Mnemonic::new(text);
    let name = mnemonic.name;
    let decoded = match name {
        "ld" | "ldu" | "st" | "atom" | "red" => access::transfer(mnemonic, arguments, function),
        "cp" => access::async_copy(mnemonic, arguments),
        "prefetch" | "prefetchu" | "createpolicy" | "fence" | "membar" => access::hint(mnemonic, arguments),
        "bra" | "brx" | "ret" | "exit" | "trap" | "brkpt" | "nanosleep" | "griddepcontrol" => {
            control(mnemonic, arguments)
        }
        "call" | "alloca" | "stacksave" | "stackrestore" => stack(mnemonic, arguments),
        "bar" | "barrier" if !mnemonic.take("warp") => barrier(mnemonic, arguments),
        "bar" | "shfl" | "vote" | "match" | "redux" | "elect" => collective(mnemonic, arguments),
        "mma" => mma::decode(mnemonic, arguments),
        "wmma" => wmma::decode(mnemonic, arguments),
        "mbarrier" => mbarrier::decode(mnemonic, arguments),
        "ldmatrix" | "stmatrix" | "movmatrix" => fragment::decode_transfer(mnemonic, arguments),
        "activemask" if mnemonic.take("b32") => ordinary(Operation::ActiveMask, arguments, 0, WORD),
        "mov" => copy(mnemonic, arguments),
        "setp" | "set" => comparison(mnemonic, arguments),
        "addc" | "subc" | "madc" => {
            let carries_out = mnemonic.take("cc");
            with_carry(mnemonic, arguments, CARRY, if carries_out { CARRY } else { Operand::Sink })
        }
        "add" | "sub" | "mad" if mnemonic.take("cc") => {
            with_carry(mnemonic, arguments, Operand::Constant(0), CARRY)
        }
        _ => {
            let Arithmetic(formula, count, ty) = arithmetic(mnemonic)?;
            ordinary(Operation::Compute(formula), arguments, count, ty)
        }
    };
    if mnemonic.is_used_up() { decoded } else { None }
}

fn arithmetic(mnemonic: &mut Mnemonic) -> Option<Arithmetic> {
    match mnemonic.name {
        "cvta" | "isspacep" => return Some(Arithmetic(access::windows(mnemonic)?, 1, Type::unsigned(64))),
        "cvt" => return convert::decode(mnemonic),
        name if name.starts_with('v') => return video::simd(mnemonic),
        _ => {}
    }
    let Some(ty) = mnemonic.take_type() else { return video::pair(mnemonic) };
    match mnemonic.name {
        "selp" => Some(Arithmetic(Box::new(|[yes, no, test, _]| if test == 0 { no } else { yes }), 3, ty)),
        "slct" => {
            let test_type = mnemonic.take_type()?;
            let holds = relation("ge", mnemonic, test_type)?;
            let pick = move |[yes, no, test, _]: [u64; 4]| if holds([test, 0, 0, 0]) == 0 { no } else { yes };
            Some(Arithmetic(Box::new(pick), 3, ty))
        }
        _ if ty.format.is_some() => fp::arithmetic(mnemonic, ty),
        _ => integer::arithmetic(mnemonic, ty),
    }
}

/// Whether the relation called `name` holds between two sources: one bit for each element of `ty`.
fn relation(name: &str, mnemonic: &mut Mnemonic, ty: Type) -> Option<Formula> {
    if ty.format.is_some() { fp::comparison(name, mnemonic, ty) } else { integer::comparison(name, ty) }
}

/// `setp` and `set`. Each may combine its outcome with a predicate.
fn comparison(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    let result_type = if mnemonic.name == "set" { Some(mnemonic.take_type()?) } else { None };
    let ty = mnemonic.take_type()?;
    let holds = relation(mnemonic.take_first()?, mnemonic, ty)?;
    let operator = mnemonic.take_one_of(&["and", "or", "xor"]);
    let combine: fn(u64, u64) -> u64 = match operator {
        Some("and") => |bits, other| bits & other,
        Some("or") => |bits, other| bits | other,
        _ => |bits, other| bits ^ other,
    };
    // The second bit is for the upper element of a pair, or else the opposite of the first.
    let is_pair = ty.format.is_some() && ty.single_format().is_none();
    let outcomes = move |words: [u64; 4]| {
        let bits = holds(words);
        let both = if is_pair { bits } else { bits | (bits ^ 1) << 1 };
        combine(both, 0b11 * (words[2] & 1))
    };
    let count = 2 + usize::from(operator.is_some());
    let Some(result_type) = result_type else {
        let (first, rest) = arguments.split_first().filter(|(_, rest)| rest.len() == count)?;
        let operation = Operation::Compare(Box::new(outcomes), ty.mask());
        return Some((operation, first.one_or_two_results()?, sources(rest, ty)?));
    };
    let all_ones = if is_pair { 0xffff } else { result_type.mask() };
    let truth = result_type.format.map_or(all_ones, |format| format.encode(1.0));
    let formula = move |words| {
        let bits = outcomes(words);
        let upper = if is_pair { (truth << 16) * (bits >> 1) } else { 0 };
        upper | (truth * (bits & 1))
    };
    ordinary(Operation::Compute(Box::new(formula)), arguments, count, ty)
}

/// An instruction of extended precision. Its last source is a carry, and so is its second result.
fn with_carry(
    mnemonic: &mut Mnemonic,
    arguments: &[Argument],
    carry_in: Operand,
    carry_out: Operand,
) -> Option<Decoded> {
    let ty = mnemonic.take_type().filter(|ty| ty.format.is_none() && ty.bits >= 32)?;
    let (formula, count) = integer::with_carry(mnemonic, ty)?;
    let (operation, mut results, mut sources) = ordinary(Operation::Carry(formula), arguments, count, ty)?;
    results.push(carry_out);
    sources.resize(3, Operand::Constant(0));
    sources.push(carry_in);
    Some((operation, results, sources))
}

/// `mov`, which also packs a vector into a register, and unpacks one.
fn copy(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    let (ty, elements) = mnemonic.take_moved_type()?;
    let part = |count: usize| {
        let is_valid = matches!(count, 2 | 4) && ty.bits / count as u32 >= 8;
        if is_valid { Some(Type::unsigned(ty.bits / count as u32)) } else { None }
    };
    match arguments {
        [to, from] if elements > 1 => {
            let to = results(to.elements(elements).filter(|_| elements <= 4)?)?;
            Some((Operation::CopyVector, to, sources(from.elements(elements)?, ty)?))
        }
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

fn control(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    if matches!(mnemonic.name, "bra" | "brx" | "ret") {
        mnemonic.take("uni");
    }
    let (operation, source) = match (mnemonic.name, arguments) {
        ("bra", &[Argument::Label(label)]) => (Operation::Branch(label), None),
        ("brx", [index, Argument::Label(table)]) if mnemonic.take("idx") => {
            (Operation::Branch(*table), Some(index.source(WORD)?))
        }
        ("ret", []) => (Operation::Return, None),
        ("exit", []) => (Operation::Exit, None),
        ("trap", []) => (Operation::Trap, None),
        // No debugger is attached, and a sleep may take no time at all.
        ("brkpt", []) => (Operation::Nothing, None),
        // Launches run one after another.
        ("griddepcontrol", []) => {
            (mnemonic.take_one_of(&["wait", "launch_dependents"]).map(|_| Operation::Nothing)?, None)
        }
        ("nanosleep", [time]) if mnemonic.take("u32") => (Operation::Nothing, Some(time.source(WORD)?)),
        _ => return None,
    };
    Some((operation, vec![], Vec::from_iter(source)))
}

/// `call`, and the instructions that grow and shrink the stack.
fn stack(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    if mnemonic.name == "call" {
        mnemonic.take("uni");
        let (results, rest) = leading_slots(arguments);
        let (callee, rest) = rest.split_first()?;
        let (arguments, rest) = leading_slots(rest);
        let (Argument::Function(_), []) = (callee, rest) else {
            // An indirect call ends with the name of a prototype, or of a list of functions.
            let (Argument::One(callee), [Argument::Label(_)]) = (callee, rest) else { return None };
            return Some((Operation::Call { arguments, results }, vec![], vec![*callee]));
        };
        return Some((Operation::Call { arguments, results }, vec![], vec![callee.source(WORD)?]));
    }
    mnemonic.take_one_of(&["u32", "u64"])?;
    match (mnemonic.name, arguments) {
        ("alloca", [_, _]) => ordinary(Operation::Alloca(8), arguments, 1, WORD),
        ("alloca", [_, _, align]) => {
            let align = align.integer().filter(|align| align.is_power_of_two() && *align <= 1 << 23)?;
            ordinary(Operation::Alloca(align), &arguments[..2], 1, WORD)
        }
        ("stacksave", _) => ordinary(Operation::StackSave, arguments, 0, WORD),
        ("stackrestore", [top]) => Some((Operation::StackRestore, vec![], vec![top.source(WORD)?])),
        _ => None,
    }
}

/// The list of `.param` variables with which `arguments` start, if any, and the other arguments.
fn leading_slots(arguments: &[Argument]) -> (Vec<Slot>, &[Argument]) {
    match arguments {
        [Argument::Slots(slots), rest @ ..] => (slots.clone(), rest),
        _ => (Vec::new(), arguments),
    }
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

/// The warp-level instructions: `bar.warp`, `shfl`, `vote`, `match`, `redux` and `elect`.
fn collective(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    if !mnemonic.take("sync") {
        return None;
    }
    if let ("bar", [mask]) = (mnemonic.name, arguments) {
        return Some((Operation::Warp(Collective::Sync), vec![], vec![mask.source(WORD)?]));
    }
    if let ("elect", [chosen, mask]) = (mnemonic.name, arguments) {
        let results = chosen.one_or_two_results().filter(|results| results.len() == 2)?;
        return Some((Operation::Warp(Collective::Elect), results, vec![mask.source(WORD)?]));
    }
    let ty = mnemonic.take_type().filter(|ty| ty.format.is_none())?;
    let collective = match (mnemonic.name, mnemonic.take_first()?, ty.bits) {
        ("shfl", "up", 32) => Collective::Shuffle(Shuffle::Up),
        ("shfl", "down", 32) => Collective::Shuffle(Shuffle::Down),
        ("shfl", "bfly", 32) => Collective::Shuffle(Shuffle::Butterfly),
        ("shfl", "idx", 32) => Collective::Shuffle(Shuffle::Index),
        ("match", "any", 32 | 64) => Collective::MatchAny,
        ("match", "all", 32 | 64) => Collective::MatchAll,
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
    let has_predicate = is_shuffle || collective == Collective::MatchAll;
    let written = if has_predicate { first.one_or_two_results()? } else { vec![first.result()?] };
    Some((Operation::Warp(collective), written, sources(rest, WORD)?))
}
