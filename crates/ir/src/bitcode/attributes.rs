//! Decodes attributes. [`lower::attributes`](crate::lower::attributes) says what each means.
//!
//! A *group* holds the attributes of one *slot*: a function, its result or one parameter. A function or a call names a
//! *list* of groups.

use super::block::{Block, Record, bytes_of};
use super::damaged;
use super::decoder::Decoder;
use super::operators::nth;
use crate::collections::Lookup;
use crate::error::{Fallible, refuse};
use crate::lower::attributes::{FunctionAttributes, check_string};
use crate::lower::denormals::{DenormalMode, Treatment};
use crate::lower::function::ParamBuilder;
use crate::lower::memory::check_alignment;
use crate::{Loc, Type};

/// The keyword attributes, by their numbers.
#[rustfmt::skip]
const KEYWORDS: [&str; 110] = [
    /*   0 */ "", "align", "alwaysinline", "byval", "inlinehint",
    /*   5 */ "inreg", "minsize", "naked", "nest", "noalias",
    /*  10 */ "nobuiltin", "nocapture", "noduplicate", "noimplicitfloat", "noinline",
    /*  15 */ "nonlazybind", "noredzone", "noreturn", "nounwind", "optsize",
    /*  20 */ "readnone", "readonly", "returned", "returns_twice", "signext",
    /*  25 */ "alignstack", "ssp", "sspreq", "sspstrong", "sret",
    /*  30 */ "sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext",
    /*  35 */ "builtin", "cold", "optnone", "inalloca", "nonnull",
    /*  40 */ "jumptable", "dereferenceable", "dereferenceable_or_null", "convergent", "safestack",
    /*  45 */ "argmemonly", "swiftself", "swifterror", "norecurse", "inaccessiblememonly",
    /*  50 */ "inaccessiblemem_or_argmemonly", "allocsize", "writeonly", "speculatable", "strictfp",
    /*  55 */ "sanitize_hwaddress", "nocf_check", "optforfuzzing", "shadowcallstack", "speculative_load_hardening",
    /*  60 */ "immarg", "willreturn", "nofree", "nosync", "sanitize_memtag",
    /*  65 */ "preallocated", "nomerge", "null_pointer_is_valid", "noundef", "byref",
    /*  70 */ "mustprogress", "nocallback", "hot", "noprofile", "vscale_range",
    /*  75 */ "swiftasync", "nosanitize_coverage", "elementtype", "disable_sanitizer_instrumentation", "nosanitize_bounds",
    /*  80 */ "allocalign", "allocptr", "allockind", "presplitcoroutine", "fn_ret_thunk_extern",
    /*  85 */ "skipprofile", "memory", "nofpclass", "optdebug", "writable",
    /*  90 */ "coro_only_destroy_when_complete", "dead_on_unwind", "range", "sanitize_numerical_stability", "initializes",
    /*  95 */ "hybrid_patchable", "sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext",
    /* 100 */ "nodivergencesource", "sanitize_type", "captures", "dead_on_return", "sanitize_alloc_token",
    /* 105 */ "nocreateundeforpoison", "denormal_fpenv", "nooutline", "flatten", "noipa",
];

/// The slot of the function itself. That of the result is 0, and the parameters follow it.
const FUNCTION_SLOT: u64 = u32::MAX as u64;

pub(super) struct AttributeTable {
    groups: Block,
    /// For each list, its slots in order, each with the index of its group.
    lists: Vec<Vec<(u64, u64)>>,
}

impl AttributeTable {
    pub fn new(groups: Block, lists: &Block) -> Fallible<Self> {
        let mut by_number = Lookup::default();
        for (index, mut group) in (0..).zip(groups.records()) {
            let [number, slot] = group.array()?;
            by_number.insert(number, (slot, index));
        }
        // List 0 is the empty one.
        let mut sorted_lists = vec![Vec::new()];
        for list in lists.records() {
            let slots = list.operands.iter().map(|number| by_number.get(number).copied());
            let Some(mut slots) = slots.collect::<Option<Vec<_>>>() else {
                return damaged(list.loc, "a list of attributes names a group that is not there");
            };
            slots.sort_unstable();
            sorted_lists.push(slots);
        }
        Ok(Self { groups, lists: sorted_lists })
    }

    fn group(&self, list: u64, slot: u64) -> Option<Record<'_>> {
        let slots = self.lists.get(usize::try_from(list).ok()?)?;
        let position = slots.binary_search_by_key(&slot, |&(slot, _)| slot).ok()?;
        self.groups.get(slots[position].1)
    }
}

enum Attribute<'r> {
    /// With its argument if that is an integer, or the number of a type.
    Keyword(&'static str, Option<u64>),
    /// A keyword that is newer than [`KEYWORDS`].
    Unknown(u64),
    /// A key and a value.
    String(&'r [u64], &'r [u64]),
}

/// Takes the next attribute of a group.
fn next_attribute<'r>(group: &mut Record<'r>) -> Fallible<Attribute<'r>> {
    const PLAIN: u64 = 0;
    const WITH_INTEGER: u64 = 1;
    const KEY: u64 = 3;
    const KEY_AND_VALUE: u64 = 4;
    const WITHOUT_TYPE: u64 = 5;
    const WITH_TYPE: u64 = 6;
    const WITH_RANGE: u64 = 7;
    const WITH_RANGES: u64 = 8;

    let form = group.next()?;
    if matches!(form, KEY | KEY_AND_VALUE) {
        let key = terminated_string(group)?;
        let value = if form == KEY { &[] } else { terminated_string(group)? };
        return Ok(Attribute::String(key, value));
    }
    let number = group.next()?;
    let mut argument = None;
    match form {
        PLAIN | WITHOUT_TYPE => {}
        WITH_INTEGER | WITH_TYPE => argument = Some(group.next()?),
        WITH_RANGE | WITH_RANGES => {
            let count = if form == WITH_RANGE { 1 } else { group.next()? };
            let bits = group.next()?;
            for _ in 0..count {
                group.skip_range(bits)?;
            }
        }
        _ => return damaged(group.loc, "an attribute is in an unknown form"),
    }
    Ok(nth(&KEYWORDS, number).map_or(Attribute::Unknown(number), |word| Attribute::Keyword(word, argument)))
}

/// Takes the operands up to a zero, and that.
fn terminated_string<'r>(group: &mut Record<'r>) -> Fallible<&'r [u64]> {
    let length = group.operands.iter().take_while(|&&operand| operand != 0).count();
    let string = group.take(length as u64)?;
    group.next()?;
    Ok(string)
}

impl<'r> Decoder<'r> {
    pub fn function_attributes(&mut self, list: u64, collected: &mut FunctionAttributes) -> Fallible<()> {
        let loc = self.loc;
        self.for_each_attribute(list, FUNCTION_SLOT, |_, attribute| match attribute {
            // Two bits each for results and operands, and then the same for `float` alone.
            Attribute::Keyword("denormal_fpenv", Some(bits)) => {
                collected.denormals.general = Some(denormal_mode(loc, bits));
                collected.denormals.f32 = Some(denormal_mode(loc, bits >> 4));
                Ok(())
            }
            Attribute::Keyword(word, _) => collected.add_keyword(loc, word.as_bytes()),
            Attribute::String(key, value) => collected.add_string(loc, &bytes_of(key), &bytes_of(value)),
            Attribute::Unknown(number) => unknown_attribute(loc, number),
        })
    }

    /// Collects the attributes of the parameter with this index.
    pub fn parameter_attributes(
        &mut self,
        list: u64,
        index: usize,
        param: &mut ParamBuilder,
    ) -> Fallible<()> {
        let loc = self.loc;
        self.for_each_attribute(list, index as u64 + 1, |this, attribute| {
            match attribute {
                Attribute::Keyword("align", Some(align)) => {
                    check_alignment(loc, align)?;
                    param.set_align(align);
                }
                Attribute::Keyword(word @ ("byval" | "byref"), ty) => {
                    param.set_pointee(word.as_bytes(), this.pointee(ty)?);
                }
                Attribute::Keyword(word, _) => param.add_keyword(loc, word.as_bytes())?,
                Attribute::String(key, value) => check_string(loc, &bytes_of(key), &bytes_of(value))?,
                Attribute::Unknown(number) => return unknown_attribute(loc, number),
            }
            Ok(())
        })
    }

    /// The alignment of the argument with this index, and the type of its `byval` or `byref`.
    pub fn argument_attributes(&mut self, list: u64, index: usize) -> Fallible<(u64, Option<Type>)> {
        let mut align = 1;
        let mut pointee = None;
        self.for_each_attribute(list, index as u64 + 1, |this, attribute| {
            match attribute {
                Attribute::Keyword("align", Some(bytes)) => align = bytes,
                Attribute::Keyword("byval" | "byref", ty) => pointee = Some(this.pointee(ty)?),
                _ => {}
            }
            Ok(())
        })?;
        check_alignment(self.loc, align)?;
        Ok((align, pointee))
    }

    fn pointee(&mut self, number: Option<u64>) -> Fallible<Type> {
        match number {
            Some(number) => self.ty(number),
            None => super::outline::too_old(self.loc),
        }
    }

    fn for_each_attribute(
        &mut self,
        list: u64,
        slot: u64,
        mut visit: impl FnMut(&mut Self, Attribute<'r>) -> Fallible<()>,
    ) -> Fallible<()> {
        let table = &self.outline.attributes;
        self.known("list of attributes", list, (list < table.lists.len() as u64).then_some(()))?;
        let Some(mut group) = table.group(list, slot) else { return Ok(()) };
        self.count_expansion(group.operands.len())?;
        let [_number, _slot] = group.array()?;
        while !group.is_done() {
            visit(self, next_attribute(&mut group)?)?;
        }
        Ok(())
    }
}

fn unknown_attribute(loc: Loc, number: u64) -> Fallible<()> {
    refuse(loc, format!("unknown attribute with the number {number}"))
}

fn denormal_mode(loc: Loc, bits: u64) -> DenormalMode {
    // The last is `dynamic`.
    const TREATMENTS: [Treatment; 4] =
        [Treatment::Kept, Treatment::SignedZero, Treatment::PositiveZero, Treatment::Kept];
    DenormalMode { results: TREATMENTS[bits as usize & 3], operands: TREATMENTS[bits as usize >> 2 & 3], loc }
}

#[cfg(test)]
mod tests {
    use super::KEYWORDS;
    use crate::lower::attributes::is_keyword;

    #[test]
    fn lowering_has_a_verdict_on_every_keyword() {
        for word in &KEYWORDS[1..] {
            assert!(is_keyword(word.as_bytes()), "{word}");
        }
    }
}
