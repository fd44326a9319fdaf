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

/// All that tells one piece of assembly from another. An unrolled loop may repeat one thousands of times.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct AsmKey {
    template: Vec<u8>,
    constraints: Vec<u8>,
    has_side_effects: bool,
    result: Type,
    inputs: Vec<Type>,
}

impl Lowering {
    /// A call of `stated` that gives a `ty`, which is its result, packed or not.
    pub fn inline_asm(&mut self, stated: StatedAsm, ty: Type, args: &[Value]) -> Fallible<Value> {
        let key = AsmKey {
            template: stated.template.to_vec(),
            constraints: stated.constraints.to_vec(),
            has_side_effects: stated.has_side_effects,
            result: stated.result,
            inputs: args.iter().map(|&arg| self.type_of(arg)).collect(),
        };
        let index = match self.assembly_indices.get(&key) {
            Some(&index) => index,
            None => {
                let asm = self.parse_asm(stated, &key.inputs)?;
                self.module.assembly.push(asm);
                self.assembly_indices.insert(key, self.module.assembly.len() - 1);
                self.module.assembly.len() - 1
            }
        };
        let op = Op::InlineAsm(self.module.assembly[index].traits());
        Ok(self.body.emit(Inst::new(op, ty).with_imm(index as u32), args))
    }

    fn parse_asm(&self, stated: StatedAsm, inputs: &[Type]) -> Fallible<InlineAsm> {
        let loc = self.body.loc;
        let outputs = match self.module.aggregate(stated.result) {
            Some(Aggregate::Struct { fields, .. }) => fields.clone(),
            _ if stated.result == Type::VOID => Vec::new(),
            _ => vec![stated.result],
        };
        let words: u64 = outputs.iter().chain(inputs).map(|ty| u64::from(ty.bits().div_ceil(32))).sum();
        if words > limits::ASSEMBLY_WORDS {
            let limit = limits::ASSEMBLY_WORDS;
            return refuse(loc, format!("inline assembly may have at most {limit} words of operands"));
        }
        let template = String::from_utf8_lossy(stated.template).into_owned();
        let constraints = String::from_utf8_lossy(stated.constraints).into_owned();
        let mut asm = InlineAsm::parse(template, constraints, &outputs, inputs)
            .or_else(|problem| refuse(loc, format!("in this inline assembly, {problem}")))?;
        asm.is_volatile = stated.has_side_effects;
        asm.result = stated.result;
        Ok(asm)
    }
}
