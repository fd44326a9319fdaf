//! Parses calls: of functions, of intrinsics, of inline assembly, and through pointers.

use smallvec::SmallVec;

use super::cursor::{Cursor, Name, unescape};
use super::index::Symbol;
use super::reader::Reader;
use crate::error::{Fallible, refuse};
use crate::lower::asm::StatedAsm;
use crate::lower::call::{Callee, StatedCall};
use crate::lower::linkage::is_reserved;
use crate::lower::target::check_code_object_version;
use crate::lower::variadic::Argument;
use crate::{AddrSpace, Loc, Type, Value};

/// The arguments of a call.
struct Arguments {
    values: SmallVec<[Value; 8]>,
    /// The least alignment of the pointers among them.
    pointer_align: u64,
}

impl<'a> Reader<'a> {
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
            return self.lower.call(StatedCall { callee, result, flags, args: &[], pointer_align: 1 });
        }
        let Arguments { values, pointer_align } = self.arguments(fixed_count)?;
        self.lower.call(StatedCall { callee, result, flags, args: &values, pointer_align })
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
        Ok(Some(match (self.symbol(name), name) {
            (Some(Symbol::Intrinsic(callee)), _) => callee,
            (Some(Symbol::Function(index)), _) => Callee::Function(self.request_function(index)),
            (Some(_), _) => return refuse(loc, format!("`@{name}` is not a function")),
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
            && let Some(version) = self.code_object_version()?
        {
            check_code_object_version(loc, version)?;
        }
        self.outline.symbols.insert(Name::Text(name), Symbol::Intrinsic(callee));
        Ok(callee)
    }

    /// `(ptr align 4 %p, i32 %a) #0`. If the callee has `...`, that follows `fixed_count` parameters.
    fn arguments(&mut self, fixed_count: Option<usize>) -> Fallible<Arguments> {
        let mut args = Arguments { values: SmallVec::new(), pointer_align: u64::MAX };
        let mut rest = Vec::new();
        self.text.expect(b'(')?;
        self.list(b')', |this| {
            let (argument, align) = this.argument()?;
            if this.lower.type_of(argument.value).space().is_some() {
                args.pointer_align = args.pointer_align.min(align);
            }
            if fixed_count == Some(args.values.len()) {
                rest.push(argument);
            } else {
                args.values.push(argument.value);
            }
            Ok(())
        })?;
        if fixed_count.is_some() {
            args.values.push(self.lower.variadic_argument(&rest)?);
        }
        self.text.skip_attributes()?;
        if self.text.peek() == b'[' {
            return refuse(
                self.text.loc(),
                "an operand bundle is supported only on a hint such as `llvm.assume`",
            );
        }
        Ok(args)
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
