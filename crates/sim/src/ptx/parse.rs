//! Parses the top level of a PTX module by recursive descent: its header, its variables and their initializers,
//! and the headers of its functions. `body` parses what is between a function's braces.

use std::ops::Range;

use wavelift_ir::collections::Lookup;
use wavelift_ir::limits;

use super::body::Body;
use super::lex::Tokens;
use super::mnemonic::Type;
use super::program::{AddressBytes, Function, Program, Space, Symbol, Variable};
use crate::Error;

/// The greatest alignment that the simulated memory gives.
const MAX_ALIGN: u64 = 1 << 31;

#[derive(Default)]
pub(super) struct Parser<'a> {
    pub program: Program,
    pub symbols: Lookup<&'a str, Symbol>,
    data_bytes: u64,
}

/// Whether a variable is declared `.extern`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Linkage {
    Defined,
    External,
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
        let linkage = if tokens.eat(".extern") { Linkage::External } else { Linkage::Defined };
        tokens.skip_one_of(&[".visible", ".weak", ".common"]);
        match tokens.peek() {
            ".file" | ".pragma" => tokens.skip_line(),
            // A section holds only what a debugger reads.
            ".section" => tokens.skip_past("}")?,
            ".entry" | ".func" => parser.function(tokens)?,
            _ => {
                let (name, index) = parser.variable(tokens, linkage)?;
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

/// The number after `.align`, or 1 if that does not come next.
fn alignment(tokens: &mut Tokens) -> Result<u64, Error> {
    if tokens.eat(".align") { tokens.integer() } else { Ok(1) }
}

pub(super) fn declaration<'a>(tokens: &mut Tokens<'a>) -> Result<Declaration<'a>, Error> {
    let align = alignment(tokens)?;
    let ty = type_directive(tokens)?;
    // These say what a parameter points to, which changes nothing.
    if tokens.eat(".ptr") {
        tokens.skip_one_of(&[".global", ".const", ".shared", ".local"]);
        alignment(tokens)?;
    }
    let name = tokens.name()?;
    let mut size = u64::from(ty.bytes());
    while tokens.eat("[") {
        size = if tokens.peek() == "]" { 0 } else { size.saturating_mul(tokens.integer()?) };
        tokens.expect("]")?;
    }
    let align = align.max(ty.bytes().into());
    if !align.is_power_of_two() || align > MAX_ALIGN {
        return tokens.refuse(format_args!("an alignment must be a power of two, at most {MAX_ALIGN}"));
    }
    Ok(Declaration { name, ty, size, align })
}

impl<'a> Parser<'a> {
    /// Reads a variable outside local memory, and gives its name and index.
    pub fn variable(&mut self, tokens: &mut Tokens<'a>, linkage: Linkage) -> Result<(&'a str, usize), Error> {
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
        let is_dynamic_shared = space == Space::Shared && size == 0;
        if linkage == Linkage::External && !is_dynamic_shared {
            return tokens.refuse(format_args!("`{name}` is declared but not defined"));
        }
        let mut variable =
            Variable { name: name.into(), space, size, align, bytes: vec![], addresses: vec![] };
        if space != Space::Shared && tokens.eat("=") {
            if tokens.eat("{") {
                tokens.list("}", |tokens| self.element(tokens, ty, &mut variable))?;
            } else {
                self.element(tokens, ty, &mut variable)?;
            }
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
        if !tokens.at_literal() {
            owner.bytes.resize(owner.bytes.len() + size, 0);
            owner.addresses.push(self.address(tokens, offset, 0..size)?);
            return Ok(());
        }
        let bits = ty.constant(tokens.literal()?);
        owner.bytes.extend(&bits.to_le_bytes()[..size]);
        if tokens.eat("(") {
            let byte = bits.trailing_zeros() as usize / 8;
            if size != 1 || byte == 8 || bits != 0xff << (8 * byte) {
                return tokens.refuse("a mask must pick one byte");
            }
            owner.addresses.push(self.address(tokens, offset, byte..byte + 1)?);
            tokens.expect(")")?;
        }
        Ok(())
    }

    /// Reads an address such as `generic(table)+4`, whose bytes `part` go to `offset` in a variable.
    fn address(
        &self,
        tokens: &mut Tokens<'a>,
        offset: u64,
        part: Range<usize>,
    ) -> Result<AddressBytes, Error> {
        let is_generic = tokens.eat("generic") && tokens.eat("(");
        let Some(&target) = self.symbols.get(tokens.peek()) else {
            return tokens.expected("a number, or an earlier variable or function");
        };
        tokens.next();
        if is_generic {
            tokens.expect(")")?;
        }
        Ok(AddressBytes { offset, target, addend: tokens.displacement()?, part })
    }

    fn function(&mut self, tokens: &mut Tokens<'a>) -> Result<(), Error> {
        let is_kernel = tokens.next() == ".entry";
        let results = parameters(tokens)?;
        let name = tokens.name()?;
        let params = parameters(tokens)?;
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
                ".maxntid" => function.max_threads = Some(shape(tokens)?),
                ".minnctapersm" | ".maxnreg" => {
                    shape(tokens)?;
                }
                ".noreturn" => {
                    tokens.next();
                }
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

/// A list of `.param` declarations in parentheses, if one comes next.
fn parameters<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<Declaration<'a>>, Error> {
    if !tokens.eat("(") {
        return Ok(Vec::new());
    }
    tokens.list(")", |tokens| {
        tokens.expect(".param")?;
        declaration(tokens)
    })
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
