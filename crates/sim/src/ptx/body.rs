//! Parses a PTX function's body by recursive descent, and resolves its names: registers and variables through a
//! stack of scopes, and labels once the whole body has been read.

use wavelift_ir::collections::{Lookup, OrderedMap};
use wavelift_isa::ptx::{LOCAL_BYTES, WARP_SIZE};

use super::decode::{Argument, decode};
use super::lex::Tokens;
use super::parse::{Declaration, Linkage, Parser, Symbol, declaration, type_directive};
use super::program::{Function, Instruction, Operand, Operation, Slot, Special};
use super::thread::UNWRITTEN;
use crate::Error;
use crate::unwritten::Bits;

/// The most registers that one function may declare.
const MAX_REGISTERS: u64 = 1 << 20;
/// How deeply braces may nest.
const MAX_DEPTH: usize = 64;

/// What a name in a scope stands for.
#[derive(Clone, Copy)]
enum Binding {
    One(Operand),
    /// `%r<8>`: so many registers, from this one on.
    Numbered {
        first: usize,
        count: usize,
    },
    Slot(Slot),
}

/// What has been seen of a label.
enum Label {
    Mentioned,
    At(usize),
    Table(Vec<usize>),
}

pub(super) struct Body<'a, 'p> {
    parser: &'p mut Parser<'a>,
    function: Function,
    scopes: Vec<Lookup<&'a str, Binding>>,
    labels: OrderedMap<&'a str, Label>,
}

/// The special register called `name`, such as `%tid.x`.
fn special(name: &str) -> Option<Special> {
    let (stem, axis) = name.split_once('.').unwrap_or((name, ""));
    Some(match (stem, ["x", "y", "z"].iter().position(|&letter| letter == axis)) {
        ("%tid", Some(axis)) => Special::ThreadId(axis),
        ("%ntid", Some(axis)) => Special::WorkgroupSize(axis),
        ("%ctaid", Some(axis)) => Special::WorkgroupId(axis),
        ("%nctaid", Some(axis)) => Special::WorkgroupCount(axis),
        _ => match name {
            "WARP_SZ" => Special::OfLane(|_| WARP_SIZE),
            "%laneid" => Special::OfLane(|lane| lane),
            "%lanemask_eq" => Special::OfLane(|lane| 1 << lane),
            "%lanemask_lt" => Special::OfLane(|lane| !(u32::MAX << lane)),
            "%lanemask_le" => Special::OfLane(|lane| u32::MAX >> (31 - lane)),
            "%lanemask_gt" => Special::OfLane(|lane| !(u32::MAX >> (31 - lane))),
            "%lanemask_ge" => Special::OfLane(|lane| u32::MAX << lane),
            "%dynamic_smem_size" => Special::DynamicSharedSize,
            _ => return None,
        },
    })
}

/// What each register holds when the function starts.
///
/// PTX has no `undef`, so compilers say "any value" with a register that no instruction writes. Such a register
/// counts as written. Any other is unwritten until an instruction writes it.
fn initial_values(function: &Function) -> Vec<Bits> {
    let mut values: Vec<_> =
        function.registers.iter().map(|mask| Bits::known(UNWRITTEN.value & mask)).collect();
    for result in function.instructions.iter().flat_map(|instruction| &instruction.results) {
        if let Operand::Register(register) = *result {
            values[register].unwritten = function.registers[register];
        }
    }
    values
}

/// Adds a variable to the `end` of an area.
fn append(end: &mut u32, variable: &Declaration, tokens: &Tokens) -> Result<Slot, Error> {
    let offset = u64::from(*end).next_multiple_of(variable.align);
    if offset.saturating_add(variable.size) > LOCAL_BYTES {
        return tokens.refuse(format_args!("`{}` ends past the limit of {LOCAL_BYTES} bytes", variable.name));
    }
    *end = (offset + variable.size) as u32;
    Ok(Slot { offset: offset as u32, size: variable.size as u32 })
}

impl<'a, 'p> Body<'a, 'p> {
    pub fn new(parser: &'p mut Parser<'a>, function: Function) -> Self {
        Self { parser, function, scopes: vec![Lookup::default()], labels: OrderedMap::default() }
    }

    /// Reads from `{` to `}`.
    pub fn read(
        mut self,
        tokens: &mut Tokens<'a>,
        params: &[Declaration<'a>],
        results: &[Declaration<'a>],
    ) -> Result<Function, Error> {
        let mut param_bytes = 0;
        for param in params {
            let slot = if self.function.is_kernel {
                let slot = append(&mut param_bytes, param, tokens)?;
                self.define(param.name, Binding::One(Operand::Param(slot.offset)));
                slot
            } else {
                self.add_to_frame(param, tokens)?
            };
            self.function.params.push(slot);
        }
        self.function.results =
            results.iter().map(|result| self.add_to_frame(result, tokens)).collect::<Result<_, _>>()?;
        tokens.expect("{")?;
        while !self.scopes.is_empty() {
            self.statement(tokens)?;
        }
        self.finish(tokens)
    }

    fn finish(mut self, tokens: &Tokens) -> Result<Function, Error> {
        let place = |index: usize| match self.labels.get_index(index) {
            Some((_, &Label::At(place))) => Ok(place),
            entry => {
                let name = entry.map_or("", |(name, _)| name);
                let function = &self.function.name;
                Err(Error::Program(format!("`{function}` names `{name}`, which is not declared")))
            }
        };
        let targets = |(index, label): (usize, &Label)| match label {
            Label::Table(entries) => entries.iter().copied().map(place).collect(),
            _ => place(index).map(|place| vec![place]),
        };
        self.function.labels = self.labels.values().enumerate().map(targets).collect::<Result<_, _>>()?;
        // Running past the last instruction returns.
        let end = Instruction {
            guard: None,
            operation: Operation::Return,
            results: Vec::new(),
            sources: Vec::new(),
            line: tokens.line,
            text: "}".into(),
        };
        self.function.instructions.push(end);
        self.function.initial_values = initial_values(&self.function);
        Ok(self.function)
    }

    fn statement(&mut self, tokens: &mut Tokens<'a>) -> Result<(), Error> {
        let mut ahead = *tokens;
        match ahead.next() {
            "{" if self.scopes.len() == MAX_DEPTH => return tokens.refuse("the braces nest too deeply"),
            "{" => self.scopes.push(Lookup::default()),
            "}" => {
                self.scopes.pop();
            }
            ".loc" => ahead.skip_line(),
            ".pragma" => {
                ahead.list(";", |tokens| Ok(tokens.next()))?;
            }
            ".reg" => self.declare_registers(&mut ahead)?,
            ".local" | ".param" => {
                self.add_to_frame(&declaration(&mut ahead)?, tokens)?;
                ahead.expect(";")?;
            }
            ".shared" | ".global" | ".const" => {
                let (name, index) = self.parser.variable(tokens, Linkage::Defined)?;
                self.define(name, Binding::One(Operand::Variable(index)));
                return Ok(());
            }
            name if ahead.eat(":") => self.define_label(name, &mut ahead)?,
            _ => return self.instruction(tokens),
        }
        *tokens = ahead;
        Ok(())
    }

    fn define(&mut self, name: &'a str, binding: Binding) {
        self.scopes.last_mut().expect("a scope is open").insert(name, binding);
    }

    fn add_to_frame(&mut self, variable: &Declaration<'a>, tokens: &Tokens) -> Result<Slot, Error> {
        let slot = append(&mut self.function.frame_size, variable, tokens)?;
        self.function.frame_align = self.function.frame_align.max(variable.align as u32);
        self.define(variable.name, Binding::Slot(slot));
        Ok(slot)
    }

    fn declare_registers(&mut self, tokens: &mut Tokens<'a>) -> Result<(), Error> {
        let mask = type_directive(tokens)?.mask();
        let declare = |tokens: &mut Tokens<'a>| {
            let name = tokens.name()?;
            let first = self.function.registers.len();
            let is_numbered = tokens.eat("<");
            let count = if is_numbered { tokens.integer()? } else { 1 };
            if count > MAX_REGISTERS - first as u64 {
                return tokens.refuse(format_args!("a function may have {MAX_REGISTERS} registers"));
            }
            self.function.registers.resize(first + count as usize, mask);
            if is_numbered {
                tokens.expect(">")?;
                self.define(name, Binding::Numbered { first, count: count as usize });
            } else {
                self.define(name, Binding::One(Operand::Register(first)));
            }
            Ok(())
        };
        tokens.list(";", declare)?;
        Ok(())
    }

    /// The number of the label called `name`, which need not be defined yet.
    fn label(&mut self, name: &'a str) -> usize {
        let entry = self.labels.entry(name);
        let index = entry.index();
        entry.or_insert(Label::Mentioned);
        index
    }

    fn define_label(&mut self, name: &'a str, tokens: &mut Tokens<'a>) -> Result<(), Error> {
        let label = if tokens.eat(".branchtargets") {
            Label::Table(tokens.list(";", |tokens| Ok(self.label(tokens.name()?)))?)
        } else {
            Label::At(self.function.instructions.len())
        };
        match self.labels.insert(name, label) {
            None | Some(Label::Mentioned) => Ok(()),
            _ => tokens.refuse(format_args!("the label `{name}` is defined twice")),
        }
    }

    fn instruction(&mut self, tokens: &mut Tokens<'a>) -> Result<(), Error> {
        let start = *tokens;
        let guard = if tokens.eat("@") { Some(self.operand(tokens)?) } else { None };
        let mnemonic = tokens.name()?;
        let arguments = tokens.list(";", |tokens| self.argument(tokens))?;
        let text = start.statement().split_whitespace().collect::<Vec<_>>().join(" ");
        let Some((operation, results, sources)) = decode(mnemonic, &arguments, &self.function) else {
            return start.refuse(format_args!(
                "the instruction `{text:.200}` is not known, or has the wrong operands"
            ));
        };
        let instruction =
            Instruction { guard, operation, results, sources, line: start.line, text: text.into() };
        self.function.instructions.push(instruction);
        Ok(())
    }

    fn argument(&mut self, tokens: &mut Tokens<'a>) -> Result<Argument, Error> {
        if tokens.eat("{") {
            tokens.list("}", |tokens| self.simple_argument(tokens)).map(Argument::Vector)
        } else if tokens.eat("(") {
            tokens.list(")", |tokens| self.slot(tokens)).map(Argument::Slots)
        } else if tokens.eat("[") {
            let base = self.operand(tokens)?;
            let offset = tokens.displacement()?;
            tokens.expect("]")?;
            Ok(Argument::Address(base, offset))
        } else {
            self.simple_argument(tokens)
        }
    }

    /// An argument with no brackets of any kind.
    fn simple_argument(&mut self, tokens: &mut Tokens<'a>) -> Result<Argument, Error> {
        if tokens.at_literal() {
            return tokens.literal().map(Argument::Literal);
        }
        let name = tokens.peek();
        if name.starts_with(['%', '!']) || self.resolve(name).is_some() {
            let first = self.operand(tokens)?;
            return Ok(if tokens.eat("|") {
                Argument::Pair(first, self.operand(tokens)?)
            } else {
                Argument::One(first)
            });
        }
        Ok(match self.parser.symbols.get(tokens.name()?) {
            Some(&Symbol::Function(index)) => Argument::Function(index),
            _ => Argument::Label(self.label(name)),
        })
    }

    fn slot(&mut self, tokens: &mut Tokens<'a>) -> Result<Slot, Error> {
        let Some(Binding::Slot(slot)) = self.resolve(tokens.peek()) else {
            return tokens.expected("a `.param` variable");
        };
        tokens.next();
        Ok(slot)
    }

    fn operand(&mut self, tokens: &mut Tokens<'a>) -> Result<Operand, Error> {
        let is_negated = tokens.eat("!");
        let operand = match self.resolve(tokens.peek()) {
            Some(Binding::One(Operand::Register(register))) if is_negated => Operand::Not(register),
            Some(Binding::One(operand)) if !is_negated => operand,
            Some(Binding::Slot(slot)) if !is_negated => Operand::Frame(slot.offset),
            _ => return tokens.expected("a register or variable that is declared"),
        };
        if let Operand::Variable(index) = operand {
            self.function.variables.push(index);
        }
        tokens.next();
        Ok(operand)
    }

    /// What `name` stands for, looking from the innermost scope outwards.
    fn resolve(&self, name: &str) -> Option<Binding> {
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let number = name[stem.len()..].parse::<usize>().ok();
        let in_scope = |scope: &Lookup<&str, Binding>| match (scope.get(name), scope.get(stem), number) {
            (Some(&binding @ (Binding::One(_) | Binding::Slot(_))), ..) => Some(binding),
            (_, Some(&Binding::Numbered { first, count }), Some(number)) if number < count => {
                Some(Binding::One(Operand::Register(first + number)))
            }
            _ => None,
        };
        let outside = || match self.parser.symbols.get(name) {
            Some(&Symbol::Variable(index)) => Some(Operand::Variable(index)),
            _ if name == "_" => Some(Operand::Sink),
            _ => special(name).map(Operand::Special),
        };
        self.scopes.iter().rev().find_map(in_scope).or_else(|| outside().map(Binding::One))
    }
}
