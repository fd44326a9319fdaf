//! The symbol table of one function: the names of its values and labels.

use cranelift_entity::PrimaryMap;

use super::cursor::Name;
use super::names::NameTable;
use crate::error::{Fallible, refuse};
use crate::lower::Lowering;
use crate::lower::blocks::{Label, LocalNames};
use crate::{Loc, Type, Value};

#[derive(Default)]
pub(super) struct Locals<'a> {
    values: NameTable<'a, Value>,
    labels: NameTable<'a, Label>,
    label_names: PrimaryMap<Label, Name<'a>>,
    /// The name of each forward reference.
    forward_names: Vec<Name<'a>>,
    /// The number that the next nameless value or block takes.
    next_number: u32,
}

impl<'a> Locals<'a> {
    /// An empty table for a body of `text_length` bytes.
    pub fn new(text_length: usize) -> Self {
        Self { values: NameTable::new(text_length), labels: NameTable::new(text_length), ..Self::default() }
    }

    /// The value called `name`. If there is none yet, this is a forward reference of type `ty`.
    pub fn value(&mut self, lower: &mut Lowering, name: Name<'a>, ty: Type, loc: Loc) -> Value {
        let entry = self.values.entry(name);
        if let Some(value) = entry.expand() {
            return value;
        }
        let placeholder = lower.body.forward_reference(ty, loc);
        self.forward_names.push(name);
        *entry = placeholder.into();
        placeholder
    }

    /// The value with this number, if that is quick to find.
    #[inline]
    pub fn numbered_value(&self, number: u32) -> Option<Value> {
        self.values.numbered(number)
    }

    /// Gives `value` its name, or else the next number, and resolves any forward reference to it.
    #[inline(always)]
    pub fn define_value(
        &mut self,
        lower: &mut Lowering,
        name: Option<Name<'a>>,
        value: Value,
    ) -> Fallible<()> {
        let name = self.name_or_number(name);
        let Some(earlier) = std::mem::replace(self.values.entry(name), value.into()).expand() else {
            return Ok(());
        };
        let Some(first_use) = lower.body.resolve(earlier, value) else {
            return refuse(lower.body.loc, format!("`%{name}` is defined twice"));
        };
        lower.check_type(first_use, format_args!("`%{name}`"), lower.type_of(value), lower.type_of(earlier))
    }

    /// The label called `name`, which is made when it is first mentioned.
    pub fn label_named(&mut self, lower: &mut Lowering, name: Name<'a>, loc: Loc) -> Label {
        let entry = self.labels.entry(name);
        if let Some(label) = entry.expand() {
            return label;
        }
        let label = lower.body.new_label(loc);
        self.label_names.push(name);
        *entry = label.into();
        label
    }

    /// Starts the block called `name`, or else by the next number.
    pub fn define_block(&mut self, lower: &mut Lowering, name: Option<Name<'a>>, loc: Loc) -> Fallible<()> {
        let name = self.name_or_number(name);
        let label = self.label_named(lower, name, loc);
        lower.body.start_block(label, loc, self)
    }

    fn name_or_number(&mut self, name: Option<Name<'a>>) -> Name<'a> {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            self.next_number = number + 1;
        }
        name
    }
}

impl LocalNames for Locals<'_> {
    fn label(&self, label: Label) -> String {
        self.label_names[label].to_string()
    }

    fn forward_reference(&self, index: usize) -> String {
        self.forward_names[index].to_string()
    }
}
