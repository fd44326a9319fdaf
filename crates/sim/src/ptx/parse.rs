//! The top level of a module: variables and the headers of functions.

use wavelift_ir::collections::Lookup;
use wavelift_ir::limits;

use super::body::Body;
use super::lex::Tokens;
use super::mnemonic::Type;
use super::program::{AddressBytes, Function, Program, Space, Variable};
use crate::Error;

/// The greatest alignment that the simulated memory gives.
const MAX_ALIGN: u64 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Variable(usize),
    Function(usize),
}

#[derive(Default)]
pub(super) struct Parser<'a> {
    pub program: Program,
    pub symbols: Lookup<&'a str, Symbol>,
    data_bytes: u64,
}

/// What follows a state space: `.align 4 .b8 name[16]`.
pub(super) struct Declaration<'a> {
    pub name: &'a str,
    pub ty: Type,
    /// 0 for `name[]`.
    pub size: u64,
    pub align: u64,
}

pub(super) fn module(text: &str) -> Result<Program, Error> {
    let mut parser = Parser::default();
    let tokens = &mut Tokens::new(text);
    tokens.expect(".version")?;
    tokens.next();
    tokens.expect(".target")?;
    parser.program.target = tokens.name()?.into();
    while tokens.eat(",") {
        tokens.name()?;
    }
    if !(tokens.eat(".address_size") && tokens.eat("64")) {
        return tokens.expected("`.address_size 64`");
    }
    while !tokens.peek().is_empty() {
        let is_external = tokens.eat(".extern");
        _ = tokens.eat(".visible") || tokens.eat(".weak") || tokens.eat(".common");
        match tokens.peek() {
            ".file" | ".pragma" => tokens.skip_line(),
            ".entry" | ".func" => parser.function(tokens)?,
            _ => {
                let (name, index) = parser.variable(tokens, is_external)?;
                if parser.symbols.insert(name, Symbol::Variable(index)).is_some() {
                    return tokens.refuse(format_args!("`{name}` is declared twice"));
                }
            }
        }
    }
    Ok(parser.program)
}

pub(super) fn type_directive(tokens: &mut Tokens) -> Result<Type, Error> {
    let Some(ty) = tokens.peek().strip_prefix('.').and_then(Type::named) else {
        return tokens.expected("a type");
    };
    tokens.next();
    Ok(ty)
}

pub(super) fn declaration<'a>(tokens: &mut Tokens<'a>) -> Result<Declaration<'a>, Error> {
    let align = tokens.eat(".align").then(|| tokens.integer()).transpose()?;
    let ty = type_directive(tokens)?;
    // These say what a parameter points to, which changes nothing.
    if tokens.eat(".ptr") {
        _ = [".global", ".const", ".shared", ".local"].iter().any(|space| tokens.eat(space));
        tokens.eat(".align").then(|| tokens.integer()).transpose()?;
    }
    let name = tokens.name()?;
    let mut size = u64::from(ty.bytes());
    while tokens.eat("[") {
        size = if tokens.peek() == "]" { 0 } else { size.saturating_mul(tokens.integer()?) };
        tokens.expect("]")?;
    }
    let align = align.unwrap_or(1).max(ty.bytes().into());
    if !align.is_power_of_two() || align > MAX_ALIGN {
        return tokens.refuse(format_args!("an alignment must be a power of two, at most {MAX_ALIGN}"));
    }
    Ok(Declaration { name, ty, size, align })
}

impl<'a> Parser<'a> {
    /// Reads a variable outside local memory, and gives its name and index.
    pub fn variable(
        &mut self,
        tokens: &mut Tokens<'a>,
        is_external: bool,
    ) -> Result<(&'a str, usize), Error> {
        let space = match tokens.peek() {
            ".global" => Space::Global,
            ".const" => Space::Constant,
            ".shared" => Space::Shared,
            _ => return tokens.expected("a variable or a function"),
        };
        tokens.next();
        let Declaration { name, ty, size, align } = declaration(tokens)?;
        self.data_bytes = self.data_bytes.saturating_add(size);
        if self.data_bytes > limits::DATA_BYTES {
            return tokens.refuse(format_args!("the variables take over {} MiB", limits::DATA_BYTES >> 20));
        }
        if is_external && (space, size) != (Space::Shared, 0) {
            return tokens.refuse(format_args!("`{name}` is declared but not defined"));
        }
        let mut variable =
            Variable { name: name.into(), space, size, align, bytes: vec![], addresses: vec![] };
        if space != Space::Shared && tokens.eat("=") {
            let mut element = |tokens: &mut Tokens<'a>| self.element(tokens, ty, &mut variable);
            if tokens.eat("{") { tokens.list("}", element).map(drop) } else { element(tokens) }?;
            if size == 0 {
                variable.size = variable.bytes.len() as u64;
            } else if variable.bytes.len() as u64 > size {
                return tokens.refuse(format_args!("`{name}` has more contents than room"));
            }
        }
        tokens.expect(";")?;
        self.program.variables.push(variable);
        Ok((name, self.program.variables.len() - 1))
    }

    /// Adds a number, an address, or one byte of an address such as `0xFF00(generic(table)+4)`.
    fn element(&self, tokens: &mut Tokens<'a>, ty: Type, owner: &mut Variable) -> Result<(), Error> {
        let size = ty.bytes() as usize;
        let offset = owner.bytes.len() as u64;
        let literal = tokens.at_literal().then(|| tokens.literal()).transpose()?;
        let bits = literal.map_or(0, |literal| ty.constant(literal));
        owner.bytes.extend(&bits.to_le_bytes()[..size]);
        if literal.is_some() && !tokens.eat("(") {
            return Ok(());
        }
        let first = literal.map_or(0, |_| bits.trailing_zeros() as usize / 8);
        if literal.is_some() && (size != 1 || first == 8 || bits != 0xff << (8 * first)) {
            return tokens.refuse("a mask must pick one byte");
        }
        let is_generic = tokens.eat("generic") && tokens.eat("(");
        let Some(&Symbol::Variable(variable)) = self.symbols.get(tokens.peek()) else {
            return tokens.expected("a number, or an earlier variable");
        };
        tokens.next();
        is_generic.then(|| tokens.expect(")")).transpose()?;
        owner.addresses.push(AddressBytes {
            offset,
            variable,
            addend: tokens.displacement()?,
            part: first..first + size,
        });
        literal.map_or(Ok(()), |_| tokens.expect(")"))
    }

    fn function(&mut self, tokens: &mut Tokens<'a>) -> Result<(), Error> {
        let params = |tokens: &mut Tokens<'a>| match tokens.eat("(") {
            true => tokens.list(")", |tokens| tokens.expect(".param").and_then(|()| declaration(tokens))),
            false => Ok(Vec::new()),
        };
        let is_kernel = tokens.next() == ".entry";
        let results = params(tokens)?;
        let name = tokens.name()?;
        let params = params(tokens)?;
        let functions = &mut self.program.functions;
        let index = match *self.symbols.get_or_insert_with(name, || Symbol::Function(functions.len())) {
            Symbol::Function(index) if functions.get(index).is_none_or(|old| old.instructions.is_empty()) => {
                index
            }
            _ => return tokens.refuse(format_args!("`{name}` is defined twice")),
        };
        functions.resize_with(functions.len().max(index + 1), Function::default);
        let mut function = Function { name: name.into(), is_kernel, frame_align: 1, ..Function::default() };
        loop {
            match tokens.peek() {
                ".reqntid" => function.required_threads = Some(shape(tokens)?),
                ".maxntid" => function.most_threads = Some(shape(tokens)?),
                ".minnctapersm" | ".maxnreg" => _ = shape(tokens)?,
                ".noreturn" => _ = tokens.next(),
                _ => break,
            }
        }
        if is_kernel || !tokens.eat(";") {
            function = Body::new(self, function).read(tokens, &params, &results)?;
        }
        self.program.functions[index] = function;
        Ok(())
    }
}

/// A directive and its one to three sizes.
fn shape(tokens: &mut Tokens) -> Result<[u32; 3], Error> {
    let mut shape = [1; 3];
    tokens.next();
    for (axis, size) in shape.iter_mut().enumerate() {
        if axis == 0 || tokens.eat(",") {
            *size = tokens.integer()?.try_into().unwrap_or(u32::MAX);
        }
    }
    Ok(shape)
}
