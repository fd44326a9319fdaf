//! Decodes a function: its parameters and attributes, its blocks, and the metadata of each instruction.
//!
//! A body has no labels. A block starts after each terminator, and is named by its place. Metadata and names come
//! after all the instructions, so the whole body is decoded to records before the first is lowered.

use cranelift_entity::EntityRef;

use super::block::{Block, BlockHeader, Record, bytes_of};
use super::codes::{blocks, code};
use super::constant::Constants;
use super::damaged;
use super::decoder::Decoder;
use super::metadata::{Metadata, NumberedNode};
use super::operators::is_instruction;
use super::outline::{Outline, Prototype, named_value};
use crate::error::{Fallible, refuse};
use crate::lower::function::{FunctionKind, ParamBuilder, check_parameter_count};
use crate::lower::metadata::Attachments;
use crate::lower::symbols::SymbolId;
use crate::{Function, Inst, Type, Value};

/// The block of one function, and those within it.
#[derive(Default)]
pub(super) struct Body<'a> {
    pub code: Block,
    pub constants: Constants,
    pub metadata: Metadata<'a>,
    /// Each record has pairs of a kind and a node. Before them, that of an instruction has its number.
    attachments: Block,
    names: Block,
}

impl<'a> Body<'a> {
    pub fn new(outline: &Outline<'a>, header: BlockHeader) -> Fallible<Self> {
        let stream = &outline.stream;
        let room = &mut outline.room.clone();
        let code = stream.read(header, room)?;
        Ok(Self {
            constants: Constants::new(stream.read_child(&code, blocks::CONSTANTS, room)?),
            metadata: Metadata::new(stream, &code, room)?,
            attachments: stream.read_child(&code, blocks::ATTACHMENTS, room)?,
            names: stream.read_child(&code, blocks::NAMES, room)?,
            code,
        })
    }

    /// The kinds and nodes that are attached to the function itself.
    pub fn own_attachments(&self) -> &[[u64; 2]] {
        match self.attachments.get(0).map(|record| record.operands.as_chunks()) {
            Some((pairs, [])) => pairs,
            _ => &[],
        }
    }
}

/// What the records around an instruction say about it.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    pub attached: Attachments,
    pub has_operand_bundle: bool,
}

impl Decoder<'_> {
    /// The function that `symbol` stands for, whose type has the number `ty`, with its body if it has one.
    pub fn function(&mut self, symbol: SymbolId, ty: u64, prototype: Prototype) -> Fallible<Function> {
        let signature = self.signature(ty)?;
        let kind = self.lower.symbols[symbol].function_kind();
        let result = self.any_type(signature.result)?;
        check_parameter_count(self.loc, signature.params.len())?;
        self.count_expansion(8 * signature.params.len())?;
        let mut params = Vec::with_capacity(signature.params.len());
        for (index, &ty) in signature.params.iter().enumerate() {
            let mut builder = ParamBuilder::new(self.loc, self.ty(ty)?, kind);
            self.parameter_attributes(prototype.attributes, index, &mut builder)?;
            params.push(self.lower.parameter(builder)?);
        }
        self.locals.first = (self.outline.values.len() + self.outline.constants.len()) as u32;
        self.locals.parameter_count = params.len() as u64;
        for record in self.body.names.records() {
            if let Some((number, name)) = named_value(record)?
                && let Some(param) = params.get_mut(number.wrapping_sub(self.locals.first as usize))
            {
                param.name = String::from_utf8_lossy(&bytes_of(name)).into_owned();
            }
        }
        if signature.is_variadic {
            if kind == FunctionKind::Kernel {
                return refuse(self.loc, "a kernel cannot have a variable number of arguments");
            }
            params.push(self.lower.variadic_parameter());
        }
        let mut func = Function::new(self.lower.symbols[symbol].module_name(), params, result);
        func.loc = self.loc;
        if prototype.body.is_none() {
            return Ok(func);
        }

        if let Some(word) = prototype.unsupported {
            return refuse(self.loc, format!("`{word}` on a function is not supported"));
        }
        let mut attributes = self.lower.default_attributes(symbol);
        attributes.is_variadic = signature.is_variadic;
        self.function_attributes(prototype.attributes, &mut attributes)?;
        for &[kind, node] in self.body.own_attachments() {
            attributes.add_metadata(self.loc, self.kind_name(kind)?, NumberedNode(self, node))?;
        }
        self.lower.start_body(func, attributes, self.body.code.len() + self.body.constants.len())?;
        self.locals.values = (0..signature.params.len()).map(|index| Value::new(index).into()).collect();
        self.locals.values.resize(signature.params.len() + self.body.constants.len(), None.into());
        self.instructions()?;
        self.lower.finish_body(&self.locals)
    }

    fn instructions(&mut self) -> Fallible<()> {
        let body = self.body;
        let is_of_an_instruction = |record: &Record| record.operands.len() % 2 == 1;
        let mut attachments = body.attachments.records().filter(is_of_an_instruction).peekable();
        let mut instruction_count = 0;
        let mut block_count = 0;
        let mut is_in_block = false;
        let mut surroundings = Surroundings::default();
        for mut record in body.code.records() {
            match record.code {
                code::DECLARE_BLOCKS => self.declare_blocks(record.next()?)?,
                code::OPERAND_BUNDLE => surroundings.has_operand_bundle = true,
                _ => {}
            }
            if !is_instruction(record.code) {
                continue;
            }
            self.loc = record.loc;
            self.lower.body.loc = record.loc;
            if !is_in_block {
                let label = self.label(block_count)?;
                self.lower.body.start_block(label, self.loc, &self.locals)?;
                block_count += 1;
            }
            if let Some(attachment) = attachments.next_if(|next| next.operands[0] == instruction_count) {
                for &[kind, node] in attachment.operands[1..].as_chunks().0 {
                    surroundings.attached.add(self.kind_name(kind)?, NumberedNode(self, node))?;
                }
            }
            instruction_count += 1;
            is_in_block = !self.statement(record, std::mem::take(&mut surroundings))?;
        }
        if is_in_block || block_count == 0 || block_count != self.locals.labels.len() as u64 {
            return damaged(self.loc, "a function ends before its last block does");
        }
        Ok(())
    }

    fn declare_blocks(&mut self, count: u64) -> Fallible<()> {
        if count > self.body.code.len() as u64 {
            return damaged(self.loc, "a function has more blocks than instructions");
        }
        for _ in 0..count {
            self.lower.count_against_limit(self.loc)?;
            self.locals.labels.push(self.lower.body.new_label(self.loc));
        }
        Ok(())
    }

    /// Lowers an instruction and numbers its value. Tells whether it ends the block.
    fn statement(&mut self, record: Record, surroundings: Surroundings) -> Fallible<bool> {
        self.lower.count_against_limit(self.loc)?;
        let first_new = self.lower.body.func.value_count();
        let value = self.instruction(record, surroundings)?;
        // The metadata of an atomic operation has become its promises.
        if !matches!(record.code, code::ATOMIC_RMW | code::OLD_ATOMIC_RMW | code::COMPARE_EXCHANGE) {
            self.lower.body.attach(value, first_new, surroundings.attached);
        }
        let Inst { op, ty, .. } = self.lower.body.func[value];
        if ty != Type::VOID {
            self.define_value(value)?;
        }
        if op.is_terminator() {
            self.lower.body.end_block();
        }
        Ok(op.is_terminator())
    }
}
