//! Enters the global values into the table of symbols, and decodes variables and their initialisers.

use super::codes::{constants, module, types};
use super::damaged;
use super::decoder::{Decoder, Meaning};
use super::outline::{GlobalKind, GlobalValue, Variable};
use crate::collections::Lookup;
use crate::error::{Fallible, shown};
use crate::lower::global::{self, Initializer, StatedGlobal};
use crate::lower::linkage::{Linkage, is_reserved};
use crate::lower::symbols::{StatedSymbol, SymbolKind};
use crate::lower::{function, target};
use crate::{GlobalId, Type};

impl Decoder<'_> {
    /// Tells lowering about the unit's target and all its symbols.
    pub fn declare_unit(&mut self) -> Fallible<()> {
        let outline = self.outline;
        if let Some((loc, triple)) = outline.string(module::TRIPLE) {
            self.lower.set_triple(loc, &triple)?;
        }
        if let Some((loc, assembly)) = outline.string(module::ASSEMBLY) {
            target::check_module_assembly(loc, &assembly)?;
        }
        let mut names = Lookup::default();
        for (position, value) in outline.values.iter().enumerate() {
            self.loc = value.loc;
            self.count_expansion(value.name.len())?;
            if !value.is_nameless && names.insert(&value.name[..], ()).is_some() {
                return damaged(value.loc, format_args!("`@{}` is defined twice", shown(&value.name)));
            }
            let meaning = self.declare(position, value)?;
            self.progress.meanings.push(meaning);
        }
        for (value, &meaning) in outline.values.iter().zip(&self.progress.meanings) {
            if let (GlobalKind::Alias(aliasee), Meaning::Symbol(alias)) = (value.kind, meaning)
                && let Some(target) = self.symbol_behind_bitcasts(aliasee)
            {
                self.lower.symbols[alias].kind = SymbolKind::Alias(Some(target));
            }
        }
        self.loc = outline.stream.loc(0);
        self.nvvm_annotations()?;
        self.printf_formats()
    }

    fn declare(&mut self, position: usize, value: &GlobalValue) -> Fallible<Meaning> {
        let &GlobalValue { loc, linkage, is_nameless, .. } = value;
        let kind = match value.kind {
            GlobalKind::Variable(_) if global::is_directive(&value.name) => {
                let ty = self.type_record(value.ty)?;
                let is_empty_array = ty.code == types::ARRAY && ty.operands.first() == Some(&0);
                if !is_empty_array {
                    global::check_directive(loc, &value.name)?;
                }
                return Ok(Meaning::Reserved);
            }
            GlobalKind::Variable(_) => SymbolKind::Global { space: value.space },
            GlobalKind::Function(_) if is_reserved(&value.name) => {
                function::check_is_only_declared(loc, &value.name, linkage)?;
                return Ok(Meaning::Reserved);
            }
            GlobalKind::Function(function) => {
                SymbolKind::Function(self.lower.function_kind(loc, function.convention, linkage)?)
            }
            // Until the symbol that it stands for is known.
            GlobalKind::Alias(_) => SymbolKind::Expression,
        };
        let name = String::from_utf8_lossy(&value.name).into_owned();
        let stated = StatedSymbol { loc, name, is_nameless, linkage, kind, position };
        Ok(Meaning::Symbol(self.lower.add_symbol(stated)?))
    }

    /// The type of what the variable with this number holds. Only a declaration may have an opaque one.
    pub fn variable_type(&mut self, number: usize) -> Fallible<Type> {
        let value = &self.outline.values[number];
        if value.linkage == Linkage::Declared { self.any_type(value.ty) } else { self.ty(value.ty) }
    }

    /// Gives the global `id` the size and the contents of `variable`, which has this number.
    pub fn variable(&mut self, id: GlobalId, number: usize, variable: Variable) -> Fallible<()> {
        let Variable { is_constant, is_thread_local, is_externally_initialized, .. } = variable;
        let ty = self.variable_type(number)?;
        self.lower.define_global(
            id,
            StatedGlobal { ty, is_constant, is_thread_local, is_externally_initialized },
        )?;
        let mut contents = None;
        if let Some(number) = variable.initializer {
            let constant = self.find_constant(number);
            if !constant.is_some_and(|constant| constant.is_undefined()) {
                if constant.is_none_or(|constant| constant.record.code != constants::NULL) {
                    self.lower.reserve_contents(id)?;
                }
                self.constant_into(contents.insert(Initializer::default()), number, ty, 0)?;
            }
        }
        let align = self.alignment(variable.align)?;
        self.lower.finish_global(id, contents, align);
        Ok(())
    }

    /// Writes the constant with this number into `contents`, from bit `position` on. Numbers and aggregates go there
    /// directly, since a table may have far more members than a value can.
    fn constant_into(
        &mut self,
        contents: &mut Initializer,
        number: u64,
        ty: Type,
        position: u64,
    ) -> Fallible<()> {
        if let Some(constant) = self.find_constant(number) {
            let found = self.ty(constant.ty)?;
            self.lower.check_type(self.loc, "this constant", found, ty)?;
            if constant.is_undefined() || constant.record.code == constants::NULL {
                return Ok(());
            }
            if let Some(width) = self.lower.module.wide_bits(ty)
                && let Some(limbs) = constant.limbs(width)
            {
                contents.put_limbs(position, width, &limbs);
                return Ok(());
            }
            if let Some(bits) = constant.bits().filter(|_| !ty.is_vector() && (ty.is_int() || ty.is_float()))
            {
                contents.put(position, ty.bits(), bits);
                return Ok(());
            }
            if ty.is_aggregate() && (constant.is_data() || constant.record.code == constants::AGGREGATE) {
                self.check_members(constant, ty)?;
                for (index, &operand) in (0..).zip(constant.record.operands) {
                    let (member, offset) = self.member(ty, index);
                    if constant.is_data() {
                        contents.put(position + offset, member.bits(), operand.into());
                    } else {
                        self.nested(|this| this.constant_into(contents, operand, member, position + offset))?;
                    }
                }
                return Ok(());
            }
        }
        let value = self.constant_of_type(number, ty)?;
        self.lower.put_constant(contents, position, self.loc, value)
    }
}
