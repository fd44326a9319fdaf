//! The `llvm.nvvm` intrinsics that are one PTX instruction, and that no operation of the IR stands for.
//!
//! There are well over a thousand, and each name spells its instruction. So a name is read rather than looked up, and
//! a call becomes inline assembly, of which no pass needs to know more.

mod matrix;
mod table;

use crate::lower::Lowering;
use crate::lower::asm::StatedAsm;
use crate::{AddrSpace, Aggregate, AsmOrigin, Type, Value};

/// The first architecture and the first version of PTX that have an instruction, as in `(80, (7, 0))`.
type Since = (u32, (u8, u8));

/// Where the state space of a pointer operand goes in a template.
const SPACE: &str = "{space}";

/// What an intrinsic's name stands for.
#[derive(Clone)]
pub(crate) struct Instruction {
    template: String,
    /// One letter for each output, a `=`, and one for each input. The letters are LLVM's constraints, and `p` for a
    /// pointer into any space.
    signature: String,
    /// Whether it does more than compute its results.
    has_effects: bool,
    origin: AsmOrigin,
}

impl Instruction {
    /// The instruction for the name behind `llvm.nvvm.`, which has no mangled types.
    pub(super) fn named(name: &str) -> Option<Self> {
        let words: Vec<&str> = name.split('.').collect();
        matrix::find(&words).or_else(|| table::find(&words))
    }

    fn new(name: &[&str], template: String, signature: String, (architecture, version): Since) -> Self {
        let origin = AsmOrigin { intrinsic: format!("llvm.nvvm.{}", name.join(".")), architecture, version };
        Self { template, signature, has_effects: false, origin }
    }
}

/// The constraint for an operand of type `ty`, if that is what `letter` asks for.
fn constraint(letter: char, ty: Type) -> Option<char> {
    let bits = match letter {
        'p' => return ty.space().map(|_| if ty.bits() == 32 { 'r' } else { 'l' }),
        'n' => return ty.is_int().then_some(letter),
        'b' => 1,
        'h' => 16,
        'r' | 'f' => 32,
        _ => 64,
    };
    (ty.bits() == bits).then_some(letter)
}

impl Lowering {
    /// A call of `instruction`; `None` if its types are wrong.
    pub(super) fn ptx_instruction(
        &mut self,
        instruction: Instruction,
        ty: Type,
        args: &[Value],
    ) -> Option<Value> {
        let outputs = match self.module.aggregate(ty) {
            Some(Aggregate::Struct { fields, .. }) => fields.clone(),
            _ => Vec::from_iter((ty != Type::VOID).then_some(ty)),
        };
        let (written, read) = instruction.signature.split_once('=')?;
        if written.len() != outputs.len() || read.len() != args.len() {
            return None;
        }
        let mut constraints = Vec::new();
        for (letter, output) in written.chars().zip(outputs) {
            constraints.push(format!("={}", constraint(letter, output)?));
        }
        let mut space = "";
        for (letter, &arg) in read.chars().zip(args) {
            constraints.push(constraint(letter, self.type_of(arg))?.to_string());
            space = match (letter, self.type_of(arg).space()) {
                ('p', Some(AddrSpace::GENERIC)) => "",
                ('p', Some(AddrSpace::GLOBAL)) => ".global",
                ('p', Some(AddrSpace::LOCAL)) => ".shared",
                ('p', _) => return None,
                _ => space,
            };
        }
        let template = instruction.template.replace(SPACE, space);
        let constraints = constraints.join(",");
        let stated = StatedAsm {
            template: template.as_bytes(),
            constraints: constraints.as_bytes(),
            has_side_effects: instruction.has_effects,
            result: ty,
        };
        let call = self.inline_asm(stated, ty, args).ok()?;
        self.module.assembly[self.body.func[call].imm as usize].origin = Some(instruction.origin);
        Some(call)
    }
}
