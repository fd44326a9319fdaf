//! Decodes calls: of functions, of intrinsics, of inline assembly, and through pointers.

use super::block::{Record, bytes_of};
use super::codes::{constants, types};
use super::damaged;
use super::decoder::{Decoder, Meaning};
use super::operand::Operand;
use super::operators;
use super::outline::{GlobalKind, too_old};
use super::types::Signature;
use crate::error::{Fallible, refuse, shown};
use crate::lower::arguments::{Arguments, no_operand_bundles};
use crate::lower::asm::StatedAsm;
use crate::lower::call::Callee;
use crate::lower::target::{VERSION_FLAGS, check_code_object_version};
use crate::lower::variadic::Argument;
use crate::{Op, Type, Value};

// The flags of a call. The others give its convention, and say whether it is a tail call.
const STATES_ITS_TYPE: u64 = 1 << 15;
const HAS_FAST_MATH: u64 = 1 << 17;

/// What a call is of.
enum Target<'r> {
    Named(Callee),
    Assembly(Record<'r>),
    Pointer(Value),
}

impl<'r> Decoder<'r> {
    /// `[attributes, flags, fast-math flags, type, callee, argument, ...]`.
    pub fn call(&mut self, record: &mut Record, has_operand_bundle: bool) -> Fallible<Value> {
        let [attributes, call_flags] = record.array()?;
        let flags =
            operators::flags(Op::Call, if call_flags & HAS_FAST_MATH == 0 { 0 } else { record.next()? });
        if call_flags & STATES_ITS_TYPE == 0 {
            return too_old(self.loc);
        }
        let signature = self.signature(record.next()?)?;
        let result = self.any_type(signature.result)?;
        let operand = self.take_typed(record)?;
        let target = self.target(operand)?;
        if let Target::Named(callee @ Callee::Hint) = target {
            // Its arguments may be any metadata, and its operand bundles mean nothing.
            return self.lower.call_with(callee, result, flags, &Arguments::new(None));
        }
        if has_operand_bundle {
            return no_operand_bundles(self.loc);
        }
        let args = self.arguments(record, &signature, attributes)?;
        let value = match target {
            Target::Named(callee) => self.lower.call_with(callee, result, flags, &args)?,
            Target::Assembly(assembly) => self.inline_asm(assembly, result, &args.values)?,
            Target::Pointer(pointer) => self.lower.indirect_call(pointer, result, &args.values),
        };
        // The numbers of all later values depend on whether this is one.
        if (self.lower.type_of(value) == Type::VOID) != (result == Type::VOID) {
            return refuse(self.loc, "this intrinsic is called with the wrong types");
        }
        Ok(value)
    }

    fn target(&mut self, operand: Operand) -> Fallible<Target<'r>> {
        let number = operand.number.into();
        if let Some(global) = self.behind_bitcasts(number) {
            return self.callee(global).map(Target::Named);
        }
        if let Some(constant) = self.find_constant(number)
            && matches!(
                constant.record.code,
                constants::ASSEMBLY | constants::OLD_ASSEMBLY | constants::OLDER_ASSEMBLY
            )
        {
            return Ok(Target::Assembly(constant.record));
        }
        let pointer = self.value(operand)?;
        let ty = self.lower.type_of(pointer);
        if ty.space().is_none() || ty.is_vector() {
            return damaged(self.loc, "what is called is not a pointer");
        }
        Ok(Target::Pointer(pointer))
    }

    /// The function or intrinsic that the global value with this number is.
    fn callee(&mut self, number: usize) -> Fallible<Callee> {
        let global = &self.outline.values[number];
        match (self.progress.meanings[number], global.kind) {
            (Meaning::Intrinsic(callee), _) => Ok(callee),
            (Meaning::Symbol(symbol), _) => self.lower.callee(self.loc, symbol),
            (Meaning::Reserved, GlobalKind::Function(_)) => {
                let callee = self.lower.intrinsic(self.loc, &global.name)?;
                if callee.exposes_hidden_arguments()
                    && let Some(version) = self.module_flag(&VERSION_FLAGS)?
                {
                    check_code_object_version(self.loc, version)?;
                }
                self.progress.meanings[number] = Meaning::Intrinsic(callee);
                Ok(callee)
            }
            (Meaning::Reserved, _) => {
                refuse(self.loc, format!("`@{}` is not a function", shown(&global.name)))
            }
        }
    }

    /// The parameters imply the types of their arguments. Those for `...` are typed operands.
    fn arguments(
        &mut self,
        record: &mut Record,
        signature: &Signature,
        attributes: u64,
    ) -> Fallible<Arguments> {
        let mut args = Arguments::new(signature.is_variadic.then_some(signature.params.len()));
        let mut index = 0;
        while index < signature.params.len() || (signature.is_variadic && !record.is_done()) {
            let value = match signature.params.get(index) {
                Some(&ty) if self.type_record(ty)?.code == types::METADATA => {
                    let number = self.take_number(record)?;
                    args.add_string(self.metadata_argument(number.into())?.into_owned());
                    index += 1;
                    continue;
                }
                Some(&ty) => {
                    let ty = self.ty(ty)?;
                    self.operand(record, ty)?
                }
                None => self.typed_operand(record)?,
            };
            // Only those of a pointer matter.
            let is_pointer = self.lower.type_of(value).space().is_some();
            let (align, pointee) =
                if is_pointer { self.argument_attributes(attributes, index)? } else { (1, None) };
            self.lower.add_argument(&mut args, Argument { value, pointee }, align);
            index += 1;
        }
        self.lower.finish_arguments(&mut args)?;
        Ok(args)
    }

    /// `[type, flags, length, template, length, constraints]`. The older forms lack the type.
    fn inline_asm(&mut self, mut assembly: Record, result: Type, args: &[Value]) -> Fallible<Value> {
        self.count_expansion(assembly.operands.len())?;
        if assembly.code == constants::ASSEMBLY {
            assembly.next()?;
        }
        let [flags, length] = assembly.array()?;
        let template = bytes_of(assembly.take(length)?);
        let length = assembly.next()?;
        let constraints = bytes_of(assembly.take(length)?);
        let has_side_effects = flags & 1 != 0;
        let stated = StatedAsm { template: &template, constraints: &constraints, has_side_effects, result };
        self.lower.inline_asm(stated, result, args)
    }
}
