//! Parses calls: of functions, of intrinsics, of inline assembly, and through pointers.

use super::cursor::{Cursor, Name, unescape};
use super::index::Meaning;
use super::reader::Reader;
use crate::error::{Fallible, refuse};
use crate::lower::arguments::{Arguments, no_operand_bundles};
use crate::lower::asm::StatedAsm;
use crate::lower::call::Callee;
use crate::lower::linkage::is_reserved;
use crate::lower::target::{VERSION_FLAGS, check_code_object_version};
use crate::lower::variadic::Argument;
use crate::{AddrSpace, Loc, Type, Value};

impl<'a> Reader<'_, 'a> {
    /// `fast float @name(float %a) #0`.
    pub fn call(&mut self) -> Fallible<Value> {
        let flags = self.flags();
        let start = self.text;
        self.skip_to_type()?;
        let type_start = self.text;
        let result = self.any_type()?;
        let fixed_count = fixed_parameter_count(type_start, self.text)?;
        if self.text.eat_word("asm") {
            return self.inline_asm(result);
        }
        let Some(callee) = self.callee()? else {
            let space = self.at_offset(start.offset(), Self::callee_space)?;
            let pointer = self.operand(self.lower.module.pointer_type(space))?;
            let args = self.arguments(fixed_count)?;
            return Ok(self.lower.indirect_call(pointer, result, &args.values));
        };
        if matches!(callee, Callee::Hint) {
            // Its arguments may be metadata, and its operand bundles mean nothing.
            self.text.skip_item()?;
            self.text.skip_attributes()?;
            if self.text.peek() == b'[' {
                self.text.skip_item()?;
            }
            return self.lower.call_with(callee, result, flags, &Arguments::new(None));
        }
        let args = self.arguments(fixed_count)?;
        self.lower.call_with(callee, result, flags, &args)
    }

    /// The `addrspace(1)` that may stand before the type of a call.
    fn callee_space(&mut self) -> Fallible<AddrSpace> {
        while !self.text.at_word("addrspace") && (!self.at_type() || self.text.peek() == b'(') {
            self.text.skip_item()?;
        }
        self.address_space()
    }

    /// `sideeffect "v_mov_b32 $0, $1", "=v,v"(i32 %a)`, which gives a `ty`.
    fn inline_asm(&mut self, ty: Type) -> Fallible<Value> {
        let has_side_effects = self.text.eat_word("sideeffect");
        self.text.eat_word("alignstack");
        let template = unescape(self.text.string()?);
        self.text.expect(b',')?;
        let constraints = unescape(self.text.string()?);
        let mut result = ty;
        if self.text.eat_word("packs") {
            self.text.expect(b'(')?;
            result = self.ty()?;
            self.text.expect(b')')?;
        }
        let args = self.arguments(None)?;
        let stated = StatedAsm { template: &template, constraints: &constraints, has_side_effects, result };
        self.lower.inline_asm(stated, ty, &args.values)
    }

    /// The function or intrinsic that is called by name. `None` if a pointer comes next.
    fn callee(&mut self) -> Fallible<Option<Callee>> {
        let loc = self.text.loc();
        let Some(name) = self.callee_name()? else { return Ok(None) };
        if self.text.peek() != b'(' {
            return self.text.expected("`(`");
        }
        Ok(Some(match (self.outline.symbols.get(&name), name) {
            (Some(&Meaning::Intrinsic(callee)), _) => callee,
            (Some(&Meaning::Symbol(symbol)), _) => self.lower.callee(loc, symbol)?,
            (None, Name::Text(text)) if is_reserved(text) => self.new_intrinsic(loc, text)?,
            (None, _) => return refuse(loc, format!("the function `@{name}` is not defined")),
        }))
    }

    /// `@name`, which IR with typed pointers may wrap in casts.
    fn callee_name(&mut self) -> Fallible<Option<Name<'a>>> {
        if self.text.peek() == b'@' {
            return self.text.name(b'@').map(Some);
        }
        if self.text.at_word("bitcast")
            && let Some(name) = self.at_offset(self.text.offset(), Self::name_behind_bitcasts)?
        {
            self.text.skip_constant()?;
            return Ok(Some(name));
        }
        if self.at_operand() { Ok(None) } else { self.text.expected("the function to call") }
    }

    /// Looks up an intrinsic at its first call, and enters it into the symbol table.
    fn new_intrinsic(&mut self, loc: Loc, name: &'a [u8]) -> Fallible<Callee> {
        let callee = self.lower.intrinsic(loc, name)?;
        if callee.exposes_hidden_arguments()
            && let Some(version) = self.module_flag(&VERSION_FLAGS)?
        {
            check_code_object_version(loc, version)?;
        }
        self.outline.symbols.insert(Name::Text(name), Meaning::Intrinsic(callee));
        Ok(callee)
    }

    /// `(ptr align 4 %p, i32 %a) #0`. If the callee has `...`, that follows `fixed_count` parameters.
    fn arguments(&mut self, fixed_count: Option<usize>) -> Fallible<Arguments> {
        let mut args = Arguments::new(fixed_count);
        self.text.expect(b'(')?;
        self.list(b')', |this| {
            if this.text.peek() == b'm' && this.text.eat_word("metadata") {
                args.add_string(this.metadata_argument()?);
            } else {
                let (argument, align) = this.argument()?;
                this.lower.add_argument(&mut args, argument, align);
            }
            Ok(())
        })?;
        self.lower.finish_arguments(&mut args)?;
        self.text.skip_attributes()?;
        if self.text.peek() == b'[' { no_operand_bundles(self.text.loc()) } else { Ok(args) }
    }

    /// `ptr align 4 %p`, and that alignment.
    fn argument(&mut self) -> Fallible<(Argument, u64)> {
        let ty = self.ty()?;
        let mut align = 1;
        let mut pointee = None;
        while !self.at_operand() {
            if self.text.eat_word("align") {
                align = self.alignment()?;
            } else if self.text.eat_word("byval") || self.text.eat_word("byref") {
                self.text.expect(b'(')?;
                pointee = Some(self.ty()?);
                self.text.expect(b')')?;
            } else {
                self.text.skip_attribute()?;
            }
        }
        Ok((Argument { value: self.operand(ty)?, pointee }, align))
    }
}

/// How many parameters come before `...`, if the type of a call, from `text` to `end`, is one like `i32 (ptr, ...)`.
fn fixed_parameter_count(mut text: Cursor, end: Cursor) -> Fallible<Option<usize>> {
    let written = &text.rest()[..end.offset() - text.offset()];
    if !written.contains(&b'.') {
        return Ok(None);
    }
    let mut last_item = text;
    while text.offset() < end.offset() {
        last_item = text;
        text.skip_item()?;
    }
    let mut count = 0;
    if last_item.eat(b'(') {
        while last_item.peek() != b')' {
            if last_item.at_word("...") {
                return Ok(Some(count));
            }
            count += usize::from(last_item.peek() == b',');
            last_item.skip_item()?;
        }
    }
    Ok(None)
}
