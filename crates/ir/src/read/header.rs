//! Parses a function's header: its result, its parameters, and all that stands between them and the body.

use super::cursor::Name;
use super::metadata::NextNode;
use super::reader::Reader;
use crate::error::{Fallible, refuse, shown};
use crate::lower::attributes::{self, FunctionAttributes};
use crate::lower::function::{FunctionKind, ParamBuilder, check_parameter_count};
use crate::lower::linkage::Linkage;
use crate::lower::symbols::SymbolId;
use crate::{Function, Param};

impl<'a> Reader<'_, 'a> {
    /// Reads the function that `symbol` stands for, and its body if it has one.
    pub fn function(&mut self, symbol: SymbolId) -> Fallible<Function> {
        let kind = self.lower.symbols[symbol].function_kind();
        self.skip_to_type()?;
        let result = self.any_type()?;
        let loc = self.text.loc();
        self.text.name(b'@')?;

        let mut params = Vec::new();
        let mut names = Vec::new();
        let mut is_variadic = false;
        self.text.expect(b'(')?;
        self.list(b')', |this| {
            if is_variadic {
                return this.text.expected("`)` behind `...`");
            }
            if kind == FunctionKind::Device && this.text.eat_word("...") {
                is_variadic = true;
                params.push(this.lower.variadic_parameter());
                return Ok(());
            }
            let (param, name) = this.parameter(kind)?;
            params.push(param);
            names.push(name);
            check_parameter_count(loc, params.len())
        })?;
        let mut func = Function::new(self.lower.symbols[symbol].module_name(), params, result);
        func.loc = loc;
        if self.lower.symbols[symbol].linkage == Linkage::Declared {
            return Ok(func);
        }
        let mut attributes = self.lower.default_attributes(symbol);
        attributes.is_variadic = is_variadic;
        self.rest_of_header(&mut attributes)?;
        let length = self.outline.extents[self.lower.symbols[symbol].position].len();
        self.function_body(func, attributes, &names, length)
    }

    /// `ptr noalias align 4 %name`.
    fn parameter(&mut self, kind: FunctionKind) -> Fallible<(Param, Option<Name<'a>>)> {
        let loc = self.text.loc();
        if self.text.at_word("...") {
            return refuse(loc, "a kernel cannot have a variable number of arguments");
        }
        let mut builder = ParamBuilder::new(loc, self.ty()?, kind);
        while !matches!(self.text.peek(), b'%' | b',' | b')') {
            self.parameter_attribute(&mut builder)?;
        }
        let mut param = self.lower.parameter(builder)?;
        if self.text.peek() != b'%' {
            return Ok((param, None));
        }
        let name = self.text.name(b'%')?;
        if matches!(name, Name::Text(_)) {
            param.name = name.decoded();
        }
        Ok((param, Some(name)))
    }

    fn parameter_attribute(&mut self, param: &mut ParamBuilder) -> Fallible<()> {
        let loc = self.text.loc();
        match self.text.peek_word() {
            b"align" => {
                self.text.word();
                param.set_align(self.alignment()?);
            }
            keyword @ (b"byval" | b"byref") => {
                self.text.word();
                self.text.expect(b'(')?;
                param.set_pointee(keyword, self.ty()?);
                self.text.expect(b')')?;
            }
            b"" if self.text.peek() == b'"' => {
                let (key, value) = self.string_attribute()?;
                attributes::check_string(loc, key, value)?;
            }
            b"" => return self.text.expected("a parameter's name"),
            keyword => {
                param.add_keyword(loc, keyword)?;
                self.text.skip_keyword_attribute(keyword)?;
            }
        }
        Ok(())
    }

    /// Everything between the parameters and the body.
    fn rest_of_header(&mut self, attributes: &mut FunctionAttributes) -> Fallible<()> {
        while self.text.peek() != b'{' {
            if let word @ (b"prefix" | b"prologue" | b"gc") = self.text.peek_word() {
                return refuse(self.text.loc(), format!("`{}` on a function is not supported", shown(word)));
            }
            if self.text.eat(b'!') {
                let loc = self.text.loc();
                let kind = self.text.word();
                attributes.add_metadata(loc, kind, NextNode(self))?;
            } else if !self.text.skip_function_property()? {
                self.function_attribute(attributes)?;
            }
        }
        Ok(())
    }
}
