//! Calls of inline assembly.

use super::Lowering;
use crate::error::{Fallible, refuse};
use crate::{Aggregate, InlineAsm, Inst, Op, Type, Value, limits};

/// What the input says about a piece of inline assembly.
pub(crate) struct StatedAsm<'a> {
    pub template: &'a [u8],
    pub constraints: &'a [u8],
    pub has_side_effects: bool,
    /// The one output, or a struct of them.
    pub result: Type,
}

impl Lowering {
    /// A call of `stated` that gives a `ty`, which is its result, packed or not.
    pub fn inline_asm(&mut self, stated: StatedAsm, ty: Type, args: &[Value]) -> Fallible<Value> {
        let loc = self.body.loc;
        let outputs = match self.module.aggregate(stated.result) {
            Some(Aggregate::Struct { fields, .. }) => fields.clone(),
            _ if stated.result == Type::VOID => Vec::new(),
            _ => vec![stated.result],
        };
        let inputs: Vec<Type> = args.iter().map(|&arg| self.type_of(arg)).collect();
        let words: u64 = outputs.iter().chain(&inputs).map(|ty| u64::from(ty.bits().div_ceil(32))).sum();
        if words > limits::ASSEMBLY_WORDS {
            let limit = limits::ASSEMBLY_WORDS;
            return refuse(loc, format!("inline assembly may have at most {limit} words of operands"));
        }
        let template = String::from_utf8_lossy(stated.template).into_owned();
        let constraints = String::from_utf8_lossy(stated.constraints).into_owned();
        let mut asm = InlineAsm::parse(template, constraints, &outputs, &inputs)
            .or_else(|problem| refuse(loc, format!("in this inline assembly, {problem}")))?;
        asm.is_volatile = stated.has_side_effects;
        asm.result = stated.result;
        let inst = Inst::new(Op::InlineAsm(asm.traits()), ty).with_imm(self.module.assembly.len() as u32);
        self.module.assembly.push(asm);
        Ok(self.body.emit(inst, args))
    }
}
