//! Inline assembly: a template of the target's own instructions, and the constraints that tie values to it.
//!
//! The syntax is that of LLVM's language reference (*Inline Assembler Expressions*), which comes from GCC's. This
//! module knows the parts that all targets share. What a constraint code such as `v` means is for selection to say.

use crate::Type;

bitflags::bitflags! {
    /// What passes need to know about a piece of inline assembly, without reading it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AsmTraits: u8 {
        /// It does more than compute its results, so it must run, in order with other effects.
        const SIDE_EFFECTS = 1;
        /// All its results are in scalar registers, and so are the same in every lane.
        const UNIFORM = 1 << 1;
    }
}

/// Whether the assembly writes or reads an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmRole {
    /// `=`: written after all inputs have been read, so it may share a register with one.
    Output,
    /// `=&`: may be written while inputs are still to be read.
    EarlyOutput,
    /// Read.
    Input,
    /// A number: read from the same register as the output with this index.
    TiedTo(usize),
}

/// One `$n` of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AsmOperand {
    /// How the assembly uses it.
    pub role: AsmRole,
    /// Where it may be, such as `v`, `n` or `{v[0:1]}`. A tied input has the code of its output.
    pub code: String,
    /// The type that the input gave it.
    pub ty: Type,
}

impl AsmOperand {
    /// Whether the assembly writes it.
    pub fn is_output(&self) -> bool {
        matches!(self.role, AsmRole::Output | AsmRole::EarlyOutput)
    }

    /// The 32-bit words that it takes.
    pub fn words(&self) -> u32 {
        self.ty.bits().div_ceil(32)
    }

    /// The register that its code names between braces.
    pub fn fixed_register(&self) -> Option<&str> {
        braced(&self.code)
    }
}

/// A part of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AsmPiece {
    /// Text to copy, without escapes.
    Text(String),
    /// `$2`, or `${2:x}` with a letter that says how to write it.
    Operand(usize, Option<char>),
    /// `${:uid}`: a number that differs between all the copies of the assembly, for making labels.
    UniqueId,
}

/// The intrinsic of NVIDIA's that a piece of assembly stands for, and where its instruction exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AsmOrigin {
    /// Its name.
    pub intrinsic: String,
    /// The first architecture that has it, such as 80 for `sm_80`.
    pub architecture: u32,
    /// The first version of PTX that has it.
    pub version: (u8, u8),
}

/// A piece of inline assembly. [`Op::InlineAsm`](crate::Op::InlineAsm) runs one.
///
/// That instruction takes the inputs in order. It gives the one output, or a struct of several. Once its operands
/// are *packed*, an input that fits no register is an `i32` or a vector of them, and so are all outputs together, each
/// in its own [words](AsmOperand::words).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    /// The template, as written.
    pub template: String,
    /// The constraints, as written.
    pub constraints: String,
    /// Whether it was marked `sideeffect`.
    pub is_volatile: bool,
    /// The type of the result before packing.
    pub result: Type,
    /// The template, taken apart.
    pub pieces: Vec<AsmPiece>,
    /// The outputs, then the inputs.
    pub operands: Vec<AsmOperand>,
    /// What else it changes: the names of registers, or `memory`.
    pub clobbers: Vec<String>,
    /// `None` if the input has it as assembly.
    pub origin: Option<AsmOrigin>,
}

impl InlineAsm {
    /// Parses assembly whose outputs and inputs have these types. The error says what is wrong.
    pub(crate) fn parse(
        template: String,
        constraints: String,
        outputs: &[Type],
        inputs: &[Type],
    ) -> Result<Self, String> {
        let mut operands: Vec<AsmOperand> = Vec::new();
        let mut clobbers = Vec::new();
        let mut types = outputs.iter().chain(inputs);
        for constraint in constraints.split_terminator(',') {
            if let Some(clobber) = constraint.strip_prefix('~') {
                clobbers.push(braced(clobber).unwrap_or(clobber).to_owned());
                continue;
            }
            let ty = *types.next().ok_or("there are more constraints than results and arguments")?;
            let operand = parse_constraint(constraint, ty, &operands)?;
            if operand.is_output() != (operands.len() < outputs.len()) {
                return Err(format!("the constraints must start with {} outputs", outputs.len()));
            }
            operands.push(operand);
        }
        if types.next().is_some() {
            return Err("there are fewer constraints than results and arguments".into());
        }
        let pieces = parse_template(&template, operands.len())?;
        Ok(Self {
            template,
            constraints,
            is_volatile: false,
            result: Type::VOID,
            pieces,
            operands,
            clobbers,
            origin: None,
        })
    }

    /// The operands that it writes.
    pub fn outputs(&self) -> &[AsmOperand] {
        &self.operands[..self.operands.partition_point(AsmOperand::is_output)]
    }

    /// The operands that it reads.
    pub fn inputs(&self) -> &[AsmOperand] {
        &self.operands[self.outputs().len()..]
    }

    /// Whether it says that it may read or write any memory.
    pub fn clobbers_memory(&self) -> bool {
        self.clobbers.iter().any(|clobber| clobber == "memory")
    }

    /// Whether the template has nothing but space and comments, so that the assembly only stops the optimiser.
    pub fn is_empty(&self) -> bool {
        let mut lines = self.template.lines().map(str::trim);
        lines.all(|line| line.is_empty() || line.starts_with(';') || line.starts_with("//"))
    }

    /// The type of the result once it is packed.
    pub fn packed_result(&self) -> Type {
        match self.outputs().iter().map(AsmOperand::words).sum() {
            0 => Type::VOID,
            1 => Type::I32,
            words => Type::I32.vector(words),
        }
    }

    /// What passes need to know about it.
    pub fn traits(&self) -> AsmTraits {
        let takes_pointer = self.inputs().iter().any(|input| input.ty.space().is_some());
        let has_effects = self.is_volatile || self.clobbers_memory() || self.outputs().is_empty();
        let is_scalar = |output: &AsmOperand| output.code == "s" || output.code.starts_with("{s");
        let mut traits = AsmTraits::empty();
        traits.set(AsmTraits::SIDE_EFFECTS, has_effects || takes_pointer);
        traits.set(AsmTraits::UNIFORM, self.outputs().iter().all(is_scalar));
        traits
    }
}

fn braced(text: &str) -> Option<&str> {
    text.strip_prefix('{')?.strip_suffix('}')
}

/// One constraint, such as `=&v` or `0`, which follows those of `earlier`.
fn parse_constraint(constraint: &str, ty: Type, earlier: &[AsmOperand]) -> Result<AsmOperand, String> {
    // Of several alternatives the first is taken. `%` allows an exchange that is never made.
    let first = constraint.split('|').next().unwrap_or_default().replace('%', "");
    let (role, code) = match first.strip_prefix('=') {
        Some(code) if let Some(code) = code.strip_prefix('&') => (AsmRole::EarlyOutput, code),
        Some(code) => (AsmRole::Output, code),
        None => (AsmRole::Input, first.as_str()),
    };
    if code.is_empty() || code.starts_with(['*', '!']) {
        return Err(format!("the constraint `{constraint}` is not supported"));
    }
    if ty.is_aggregate() || ty == Type::VOID {
        return Err(format!("the operand for `{constraint}` must be a scalar or a vector"));
    }
    let Ok(output) = code.parse::<usize>() else {
        return Ok(AsmOperand { role, code: code.to_owned(), ty });
    };
    let tie = AsmRole::TiedTo(output);
    let is_free = role == AsmRole::Input && earlier.iter().all(|other| other.role != tie);
    match earlier.get(output) {
        Some(tied) if is_free && tied.is_output() && tied.words() == ty.bits().div_ceil(32) => {
            Ok(AsmOperand { role: tie, code: tied.code.clone(), ty })
        }
        _ => Err(format!("the constraint `{constraint}` must name an untied output of the same size")),
    }
}

fn parse_template(template: &str, operand_count: usize) -> Result<Vec<AsmPiece>, String> {
    let mut pieces = Vec::new();
    let mut rest = template;
    while let Some((text, escape)) = rest.split_once('$') {
        let (piece, length) = parse_escape(escape).ok_or("a `$` in the template starts no known escape")?;
        if let AsmPiece::Operand(index, _) = piece
            && index >= operand_count
        {
            return Err(format!("the template names the operand `${index}`, which has no constraint"));
        }
        pieces.push(AsmPiece::Text(text.to_owned()));
        pieces.push(piece);
        rest = &escape[length..];
    }
    pieces.push(AsmPiece::Text(rest.to_owned()));
    Ok(pieces)
}

/// What the text behind a `$` stands for, and how many bytes of it the escape takes.
fn parse_escape(text: &str) -> Option<(AsmPiece, usize)> {
    let literal = |text: &str| AsmPiece::Text(text.to_owned());
    let piece = match text.chars().next()? {
        '$' => literal("$"),
        // Clang's spelling of GCC's braces and bars, which these targets take as they are.
        '(' => literal("{"),
        ')' => literal("}"),
        '|' => literal("|"),
        '{' => {
            let inside = &text[1..text.find('}')?];
            let piece = match inside.split_once(':') {
                Some(("", "uid")) => AsmPiece::UniqueId,
                Some((index, letter)) => AsmPiece::Operand(index.parse().ok()?, Some(letter.parse().ok()?)),
                None => AsmPiece::Operand(inside.parse().ok()?, None),
            };
            return Some((piece, inside.len() + 2));
        }
        _ => {
            let digits = text.bytes().take_while(u8::is_ascii_digit).count();
            return Some((AsmPiece::Operand(text[..digits].parse().ok()?, None), digits));
        }
    };
    Some((piece, 1))
}
