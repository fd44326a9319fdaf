//! The arguments of a call, as a reader collects them.

use smallvec::SmallVec;

use super::Lowering;
use super::call::{Callee, StatedCall};
use super::variadic::Argument;
use crate::error::{Fallible, refuse};
use crate::{Flags, Loc, Type, Value};

pub(crate) struct Arguments {
    pub values: SmallVec<[Value; 8]>,
    /// The least alignment of the pointers among them.
    pointer_align: u64,
    /// The string of the first that is of type `metadata`. No such argument is among the `values`.
    named: Option<Vec<u8>>,
    /// How many parameters come before `...`, if the callee has that.
    fixed_count: Option<usize>,
    /// Those for `...`.
    rest: Vec<Argument>,
}

impl Arguments {
    /// None so far. If the callee has `...`, that follows `fixed_count` parameters.
    pub fn new(fixed_count: Option<usize>) -> Self {
        Self { values: SmallVec::new(), pointer_align: u64::MAX, named: None, fixed_count, rest: Vec::new() }
    }

    /// Takes an argument of type `metadata`, which is a string or a node that holds one.
    pub fn add_string(&mut self, string: Vec<u8>) {
        self.named.get_or_insert(string);
    }
}

pub(crate) fn no_operand_bundles<T>(loc: Loc) -> Fallible<T> {
    refuse(loc, "an operand bundle is supported only on a hint such as `llvm.assume`")
}

impl Lowering {
    /// Takes the next argument. `align` is what its attributes promise.
    pub fn add_argument(&self, args: &mut Arguments, argument: Argument, align: u64) {
        if self.type_of(argument.value).space().is_some() {
            args.pointer_align = args.pointer_align.min(align);
        }
        if args.fixed_count == Some(args.values.len()) {
            args.rest.push(argument);
        } else {
            args.values.push(argument.value);
        }
    }

    /// To be called after the last argument.
    pub fn finish_arguments(&mut self, args: &mut Arguments) -> Fallible<()> {
        if args.fixed_count.is_some() {
            args.values.push(self.variadic_argument(&args.rest)?);
        }
        Ok(())
    }

    /// Lowers a call by name, and returns its result.
    pub fn call_with(
        &mut self,
        callee: Callee,
        result: Type,
        flags: Flags,
        args: &Arguments,
    ) -> Fallible<Value> {
        let named = args.named.as_deref();
        if named.is_some() && matches!(callee, Callee::Function(_)) {
            return refuse(self.body.loc, "only an intrinsic can have an argument of type `metadata`");
        }
        self.call(StatedCall {
            callee,
            result,
            flags,
            args: &args.values,
            pointer_align: args.pointer_align,
            named,
        })
    }
}
