//! Parses a PTX function's body by recursive descent, and resolves its names through a stack of scopes. A label may
//! be used before it is defined, so it is looked for further out only when its scope closes.

use wavelift_ir::collections::{Lookup, OrderedMap};
use wavelift_isa::ptx::LOCAL_BYTES;

use super::decode::{Argument, decode};
use super::lex::Tokens;
use super::parse::{Declaration, Linkage, Parser, declaration, type_directive};
use super::program::{Function, Instruction, Operand, Operation, Slot, Symbol};
use super::special;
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
    /// A vector register, as so many registers from this one on. One of 128 bits is a vector of two.
    Vector {
        first: usize,
        width: usize,
    },
    /// `%r<8>`: so many registers or vectors of them, from this one on.
    Numbered {
        first: usize,
        count: usize,
        width: usize,
    },
    Slot(Slot),
}

impl Binding {
    fn registers(first: usize, width: usize) -> Self {
        if width == 1 { Binding::One(Operand::Register(first)) } else { Binding::Vector { first, width } }
    }
}

/// What has been seen of a label.
enum Label {
    Mentioned,
    At(usize),
    Table(Vec<usize>),
    /// Its scope has closed without defining it, so it is this label of the scope outside.
    Outer(usize),
    /// It names what an indirect call may reach. The call itself checks that its callee fits.
    Callees,
}

#[derive(Default)]
struct Scope<'a> {
    names: Lookup<&'a str, Binding>,
    /// Indices into [`Body::labels`].
    labels: OrderedMap<&'a str, usize>,
}

pub(super) struct Body<'a, 'p> {
    parser: &'p mut Parser<'a>,
    function: Function,
    scopes: Vec<Scope<'a>>,
    labels: Vec<Label>,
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
        // The one register so far is the carry flag.
        let function = Function { registers: vec![1], ..function };
        Self { parser, function, scopes: vec![Scope::default()], labels: Vec::new() }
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
        Ok(self.finish(tokens))
    }

    /// The places that label number `index` leads to.
    fn targets(&self, index: usize) -> Vec<usize> {
        match *self.definition(index) {
            Label::At(place) => vec![place],
            Label::Table(ref entries) => {
                let place =
                    |&entry| if let Label::At(place) = *self.definition(entry) { Some(place) } else { None };
                entries.iter().map_while(place).collect()
            }
            _ => Vec::new(),
        }
    }

    fn definition(&self, index: usize) -> &Label {
        match &self.labels[index] {
            Label::Outer(outer) => self.definition(*outer),
            label => label,
        }
    }

    fn close_scope(&mut self) -> Result<(), Error> {
        let scope = self.scopes.pop().expect("a scope is open");
        for (name, index) in scope.labels {
            if !matches!(self.labels[index], Label::Mentioned) {
                continue;
            }
            if self.scopes.is_empty() {
                let function = &self.function.name;
                return Err(Error::Program(format!("`{function}` names `{name}`, which is not declared")));
            }
            self.labels[index] = Label::Outer(self.label(name));
        }
        Ok(())
    }

    fn finish(mut self, tokens: &Tokens) -> Function {
        self.function.labels = (0..self.labels.len()).map(|index| self.targets(index)).collect();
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
        self.function
    }

    fn statement(&mut self, tokens: &mut Tokens<'a>) -> Result<(), Error> {
        let mut ahead = *tokens;
        match ahead.next() {
            "{" if self.scopes.len() == MAX_DEPTH => return tokens.refuse("the braces nest too deeply"),
            "{" => self.scopes.push(Scope::default()),
            "}" => self.close_scope()?,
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
        self.scopes.last_mut().expect("a scope is open").names.insert(name, binding);
    }

    fn add_to_frame(&mut self, variable: &Declaration<'a>, tokens: &Tokens) -> Result<Slot, Error> {
        let slot = append(&mut self.function.frame_size, variable, tokens)?;
        self.function.frame_align = self.function.frame_align.max(variable.align as u32);
        self.define(variable.name, Binding::Slot(slot));
        Ok(slot)
    }

    fn declare_registers(&mut self, tokens: &mut Tokens<'a>) -> Result<(), Error> {
        let (width, mask) = if tokens.eat(".b128") {
            (2, u64::MAX)
        } else if tokens.eat(".v2") {
            (2, type_directive(tokens)?.mask())
        } else if tokens.eat(".v4") {
            (4, type_directive(tokens)?.mask())
        } else {
            (1, type_directive(tokens)?.mask())
        };
        let declare = |tokens: &mut Tokens<'a>| {
            let name = tokens.name()?;
            let first = self.function.registers.len();
            let is_numbered = tokens.eat("<");
            let count = if is_numbered { tokens.integer()? } else { 1 };
            if count.saturating_mul(width as u64) > MAX_REGISTERS - first as u64 {
                return tokens.refuse(format_args!("a function may have {MAX_REGISTERS} registers"));
            }
            let count = count as usize;
            self.function.registers.resize(first + count * width, mask);
            if is_numbered {
                tokens.expect(">")?;
                self.define(name, Binding::Numbered { first, count, width });
            } else {
                self.define(name, Binding::registers(first, width));
            }
            Ok(())
        };
        tokens.list(";", declare)?;
        Ok(())
    }

    /// The number of the label that the innermost scope calls `name`, which need not be defined yet.
    fn label(&mut self, name: &'a str) -> usize {
        let scope = self.scopes.last_mut().expect("a scope is open");
        *scope.labels.entry(name).or_insert_with(|| {
            self.labels.push(Label::Mentioned);
            self.labels.len() - 1
        })
    }

    fn define_label(&mut self, name: &'a str, tokens: &mut Tokens<'a>) -> Result<(), Error> {
        let label = if tokens.eat(".branchtargets") {
            Label::Table(tokens.list(";", |tokens| Ok(self.label(tokens.name()?)))?)
        } else if tokens.eat(".callprototype") || tokens.eat(".calltargets") {
            tokens.skip_past(";")?;
            Label::Callees
        } else {
            Label::At(self.function.instructions.len())
        };
        let index = self.label(name);
        match std::mem::replace(&mut self.labels[index], label) {
            Label::Mentioned => Ok(()),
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
        if let Some(Binding::Vector { first, width }) = self.resolve(name) {
            tokens.next();
            let elements = (first..first + width).map(|register| Argument::One(Operand::Register(register)));
            return Ok(Argument::Vector(elements.collect()));
        }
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
        if let Some((vector, element)) = name.split_once('.')
            && let Some(Binding::Vector { first, width }) = self.resolve(vector)
        {
            let index = ["x", "y", "z", "w"][..width].iter().position(|&letter| letter == element)?;
            return Some(Binding::registers(first + index, 1));
        }
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let number = name[stem.len()..].parse::<usize>().ok();
        let in_scope = |scope: &Scope| match (scope.names.get(name), scope.names.get(stem), number) {
            (Some(&binding), ..) if !matches!(binding, Binding::Numbered { .. }) => Some(binding),
            (_, Some(&Binding::Numbered { first, count, width }), Some(number)) if number < count => {
                Some(Binding::registers(first + number * width, width))
            }
            _ => None,
        };
        let outside = || match self.parser.symbols.get(name) {
            Some(&Symbol::Variable(index)) => Some(Operand::Variable(index)),
            _ if name == "_" => Some(Operand::Sink),
            _ => special::named(name).map(Operand::Special),
        };
        self.scopes.iter().rev().find_map(in_scope).or_else(|| outside().map(Binding::One))
    }
}
