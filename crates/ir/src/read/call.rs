//! Parses calls, of functions and of intrinsics.

use smallvec::SmallVec;

use super::cursor::Name;
use super::index::Symbol;
use super::reader::Reader;
use crate::error::{Fallible, refuse};
use crate::lower::call::{Callee, StatedCall};
use crate::lower::linkage::is_reserved;
use crate::lower::target::check_code_object_version;
use crate::{Loc, Value};

type Arguments = SmallVec<[Value; 8]>;

impl<'a> Reader<'a> {
    /// `fast float @name(float %a) #0`.
    pub fn call(&mut self) -> Fallible<Value> {
        let flags = self.flags();
        self.skip_to_type()?;
        let result = self.any_type()?;
        let callee = self.callee()?;
        let is_hint = matches!(callee, Callee::Hint);
        let mut args = Arguments::new();
        let mut pointer_align = 1;
        if is_hint {
            // Its arguments may be metadata.
            self.text.skip_item()?;
        } else {
            pointer_align = self.arguments(&mut args)?;
        }
        self.text.skip_attributes()?;
        if self.text.peek() == b'[' {
            if !is_hint {
                return refuse(
                    self.text.loc(),
                    "an operand bundle is supported only on a hint such as `llvm.assume`",
                );
            }
            self.text.skip_item()?;
        }
        self.lower.call(StatedCall { callee, result, flags, args: &args, pointer_align })
    }

    fn callee(&mut self) -> Fallible<Callee> {
        let loc = self.text.loc();
        let name = self.callee_name()?;
        if self.text.peek() != b'(' {
            return self.text.expected("`(`");
        }
        match (self.symbol(name), name) {
            (Some(Symbol::Intrinsic(callee)), _) => Ok(callee),
            (Some(Symbol::Function(index)), _) => Ok(Callee::Function(self.request_function(index))),
            (Some(_), _) => refuse(loc, format!("`@{name}` is not a function")),
            (None, Name::Text(text)) if is_reserved(text) => self.new_intrinsic(loc, text),
            (None, _) => refuse(loc, format!("the function `@{name}` is not defined")),
        }
    }

    /// `@name`, which IR with typed pointers may wrap in casts.
    fn callee_name(&mut self) -> Fallible<Name<'a>> {
        if self.text.peek() == b'@' {
            return self.text.name(b'@');
        }
        if self.text.at_word("bitcast")
            && let Some(name) = self.at_offset(self.text.offset(), Self::name_behind_bitcasts)?
        {
            self.text.skip_constant()?;
            return Ok(name);
        }
        if self.text.at_word("asm") {
            refuse(self.text.loc(), "inline assembly is not supported")
        } else if self.at_operand() {
            refuse(self.text.loc(), "indirect calls are not supported")
        } else {
            self.text.expected("the function to call")
        }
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

    /// Reads `(ptr align 4 %p, i32 %a)` into `args`. Returns the least alignment of the pointers among them.
    fn arguments(&mut self, args: &mut Arguments) -> Fallible<u64> {
        let mut least_align = u64::MAX;
        self.text.expect(b'(')?;
        self.list(b')', |this| {
            let ty = this.ty()?;
            let mut align = 1;
            while !this.at_operand() {
                if this.text.eat_word("align") {
                    align = this.alignment()?;
                } else {
                    this.text.skip_attribute()?;
                }
            }
            if ty.space().is_some() {
                least_align = least_align.min(align);
            }
            args.push(this.operand(ty)?);
            Ok(())
        })?;
        Ok(least_align)
    }
}
