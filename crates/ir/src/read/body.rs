//! Parses a function's body: its blocks, and the name and the metadata around each instruction.

use cranelift_entity::EntityRef;

use super::cursor::Name;
use super::locals::Locals;
use super::reader::Reader;
use crate::error::{Fallible, refuse};
use crate::lower::attributes::FunctionAttributes;
use crate::{Function, Inst, Type, Value, limits};

/// A function gets room for one value in so many bytes of its text. That covers what the passes usually add, so that
/// its instructions are never moved.
const BYTES_PER_VALUE: usize = 12;

impl<'a> Reader<'_, 'a> {
    /// Reads from `{` to `}`, which is at most `length` bytes. `params` are the names of the parameters.
    pub fn function_body(
        &mut self,
        func: Function,
        attributes: FunctionAttributes,
        params: &[Option<Name<'a>>],
        length: usize,
    ) -> Fallible<Function> {
        // The length sizes tables. Comments and long names can make it larger than any body needs.
        let length = length.min(8 * limits::INSTRUCTIONS);
        self.lower.start_body(func, attributes, length / BYTES_PER_VALUE)?;
        self.locals = Locals::new(length);
        for (number, &name) in params.iter().enumerate() {
            self.locals.define_value(self.lower, name, Value::new(number))?;
        }
        self.text.expect(b'{')?;
        loop {
            self.block()?;
            while self.text.at_word("uselistorder") {
                self.text.skip_use_list_order()?;
            }
            if self.text.peek() == b'}' {
                let locals = std::mem::take(&mut self.locals);
                return self.lower.finish_body(&locals);
            }
        }
    }

    fn block(&mut self) -> Fallible<()> {
        let loc = self.text.loc();
        let name = self.block_name();
        self.count_against_limit()?;
        self.locals.define_block(self.lower, name, loc)?;
        loop {
            let is_terminator = self.statement()?;
            if is_terminator {
                self.lower.body.end_block();
                return Ok(());
            }
        }
    }

    /// Reads `name:`, if that comes next.
    fn block_name(&mut self) -> Option<Name<'a>> {
        if self.text.peek() == b'%' {
            return None;
        }
        let mut ahead = self.text;
        let name = ahead.bare_name().ok()?;
        if !ahead.eat(b':') {
            return None;
        }
        self.text = ahead;
        Some(name)
    }

    /// Reads an instruction or skips a debug record, and tells whether it ends the block.
    fn statement(&mut self) -> Fallible<bool> {
        let loc = self.text.loc();
        self.lower.body.loc = loc;
        let name = match self.text.peek() {
            b'%' => {
                let name = self.text.name(b'%')?;
                self.text.expect(b'=')?;
                Some(name)
            }
            b'#' if self.text.rest().starts_with(b"#dbg_") => {
                self.text.advance(1);
                self.text.word();
                self.text.skip_item()?;
                return Ok(false);
            }
            _ => None,
        };
        self.count_against_limit()?;
        let first_new = self.lower.body.func.value_count();
        let value = self.instruction()?;
        if self.text.peek() == b',' {
            let attached = self.attachments()?;
            self.lower.body.attach(value, first_new, attached);
        }
        let Inst { op, ty, .. } = self.lower.body.func[value];
        if ty != Type::VOID {
            self.locals.define_value(self.lower, name, value)?;
        } else if let Some(name) = name {
            return refuse(loc, format!("`%{name}` names an instruction that gives no value"));
        }
        Ok(op.is_terminator())
    }
}
