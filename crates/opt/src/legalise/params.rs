//! Kernel argument lowering, like LLVM's `amdgpu-lower-kernel-arguments`.
//!
//! A launch passes the arguments in a block of constant memory, the *kernarg segment*. This module lays that out,
//! and turns each parameter that fits no register into loads from it. Selection reads the others itself.

use cranelift_entity::EntityRef;
use wavelift_ir::{Access, AddrSpace, Flags, Function, Inst, Intrinsic, Module, Op, Param, Type, Value};

use crate::rewrite::{Emitter, Outcome, Rewriter, Term, instructions};

/// What the address of the segment is a multiple of.
const SEGMENT_ALIGN: u64 = 16;

/// The place of one argument in the segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernarg {
    /// Bytes from the start of the segment.
    pub offset: u64,
    /// The bytes that it takes.
    pub size: u64,
    /// What its offset is a multiple of.
    pub align: u64,
}

/// The place of each of `kernel`'s parameters. Offsets saturate.
pub fn kernarg_layout(module: &Module, kernel: &Function) -> Vec<Kernarg> {
    let mut end = 0u64;
    let kernarg = |param: &Param| {
        let is_short = kernel.attributes.short_pointer_params && param.ty.space().is_some();
        let ty =
            param.pointee.unwrap_or(if is_short && !param.ty.is_vector() { Type::I32 } else { param.ty });
        let align = if param.pointee.is_some() { param.align } else { module.align_of(ty) };
        let offset = end.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let size = module.size_of(ty);
        end = offset.saturating_add(size);
        Kernarg { offset, size, align }
    };
    kernel.params.iter().map(kernarg).collect()
}

/// Whether selection can read `param` itself.
pub(super) fn is_plain(param: &Param) -> bool {
    let is_pointer = param.ty.space().is_some() && !param.ty.is_vector();
    param.pointee.is_none()
        && (is_pointer || matches!(param.ty, Type::I32 | Type::I64 | Type::F32 | Type::F64))
}

/// Loads each parameter that fits no register from the kernarg segment.
pub(super) fn load_from_segment(module: &Module, kernel: &mut Function) {
    replace_params(module, kernel, |emitter, _, param, kernarg| {
        let segment = emitter.intrinsic(Intrinsic::KernargPtr, Type::ptr(AddrSpace::CONSTANT), &[]);
        if kernarg.size >= 4 || param.pointee.is_some() || param.ty.is_aggregate() {
            return load(segment, SEGMENT_ALIGN, param, kernarg);
        }
        // The scalar unit loads nothing smaller than a dword.
        let word = emitter.load_part(invariant_load(SEGMENT_ALIGN), segment, kernarg.offset & !3, Type::I32);
        (word >> (kernarg.offset % 4 * 8)).dword_to(param.ty)
    });
}

/// Loads each parameter that fits no register from an address of its own, for a target that has no one
/// segment. Must come before the other passes.
pub fn load_params_separately(module: &Module, kernel: &mut Function) {
    replace_params(module, kernel, |emitter, index, param, kernarg| {
        let number = emitter.int(Type::I32, index as i64);
        let address = emitter.intrinsic(Intrinsic::ParamPtr, Type::ptr(AddrSpace::CONSTANT), &[number]);
        // A copy that nothing writes need not be made.
        let copied = param.copied && !(param.readonly && param.ty.space() == Some(AddrSpace::GENERIC));
        let mut param = param.clone();
        param.copied = copied;
        load(address, kernarg.align, &param, Kernarg { offset: 0, ..kernarg })
    });
}

/// Replaces each parameter that is used and not plain by what `load` emits for it, at the kernel's start.
fn replace_params(
    module: &Module,
    kernel: &mut Function,
    load: impl for<'e> Fn(&'e Emitter, usize, &Param, Kernarg) -> Term<'e>,
) {
    if kernel.params.iter().all(is_plain) {
        return;
    }
    let mut wanted = vec![false; kernel.params.len()];
    for arg in instructions(kernel).flat_map(|value| kernel.args(value)) {
        if kernel.params.get(arg.index()).is_some_and(|param| !is_plain(param)) {
            wanted[arg.index()] = true;
        }
    }
    if !wanted.contains(&true) {
        return;
    }
    let params = kernel.params.clone();
    let layout = kernarg_layout(module, kernel);
    let mut is_first = true;
    Rewriter::new(kernel).all_blocks(|term| {
        if is_first {
            is_first = false;
            for index in (0..params.len()).filter(|&index| wanted[index]) {
                let loaded = load(term.emitter, index, &params[index], layout[index]);
                term.emitter.replace(Value::new(index), loaded, term);
            }
        }
        Outcome::Keep
    });
}

fn invariant_load(align: u64) -> Inst {
    Inst::new(Op::Load, Type::VOID).with_imm(Access::aligned(align).to_imm()).with_flags(Flags::INVARIANT)
}

/// The argument at `kernarg` past `start`, which is a multiple of `align`.
fn load<'e>(start: Term<'e>, align: u64, param: &Param, kernarg: Kernarg) -> Term<'e> {
    let emitter = start.emitter;
    if param.copied {
        let size = emitter.constant(Type::I32, kernarg.size.min(u32::MAX.into()).into());
        let aligned = |op, ty, align| Inst::new(op, ty).with_imm(Access::aligned(align).to_imm());
        let slot = emitter.emit(aligned(Op::Alloca, Type::ptr(AddrSpace::PRIVATE), kernarg.align), &[size]);
        let copy = aligned(Op::MemCopy, Type::VOID, kernarg.align.min(align));
        emitter.emit(copy, &[slot, start.offset(kernarg.offset), size]);
        slot.cast(Op::AddrSpaceCast, param.ty)
    } else if param.pointee.is_some() {
        start.offset(kernarg.offset).cast(Op::AddrSpaceCast, param.ty)
    } else {
        emitter.load_part(invariant_load(align), start, kernarg.offset, param.ty)
    }
}
