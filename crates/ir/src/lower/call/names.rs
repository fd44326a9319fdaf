//! Finds an intrinsic by its name.
//!
//! Five tables hold the names: the IR's own [`Intrinsic`]s, the operations [written as calls](spelling::called),
//! [AMD's](amdgcn_names), [NVIDIA's](nvvm_names), and the one here. A test compares them with the lists in `docs/`.

use super::amdgcn::Amdgcn;
use super::callee::{Callee, Nvvm};
use super::{amdgcn_names, nvvm_names};
use crate::{Intrinsic, Op, spelling};

/// The intrinsics that the IR lacks, or has under another name.
const REWRITTEN: &[(&str, Callee)] = &[
    ("llvm.lifetime.start", Callee::Hint),
    ("llvm.lifetime.end", Callee::Hint),
    ("llvm.invariant.start", Callee::Hint),
    ("llvm.invariant.end", Callee::Hint),
    ("llvm.assume", Callee::Hint),
    ("llvm.experimental.noalias.scope.decl", Callee::Hint),
    ("llvm.dbg.declare", Callee::Hint),
    ("llvm.dbg.value", Callee::Hint),
    ("llvm.dbg.assign", Callee::Hint),
    ("llvm.dbg.label", Callee::Hint),
    ("llvm.donothing", Callee::Hint),
    ("llvm.sideeffect", Callee::Hint),
    ("llvm.fake.use", Callee::Hint),
    ("llvm.prefetch", Callee::Hint),
    ("llvm.var.annotation", Callee::Hint),
    ("llvm.amdgcn.iglp.opt", Callee::Hint),
    ("llvm.va_start", Callee::StartList),
    ("llvm.va_copy", Callee::CopyList),
    ("llvm.va_end", Callee::Hint),
    ("llvm.stackrestore", Callee::RestoreStack),
    ("llvm.stacksave", Callee::SaveStack),
    ("llvm.returnaddress", Callee::NullPointer),
    ("llvm.frameaddress", Callee::NullPointer),
    ("llvm.ubsantrap", Callee::NumberedTrap),
    ("llvm.amdgcn.unreachable", Callee::Hint),
    ("llvm.ptr.annotation", Callee::Identity),
    ("llvm.annotation", Callee::Identity),
    ("llvm.expect", Callee::Identity),
    ("llvm.expect.with.probability", Callee::Identity),
    ("llvm.launder.invariant.group", Callee::Identity),
    ("llvm.strip.invariant.group", Callee::Identity),
    ("llvm.is.constant", Callee::False),
    ("llvm.objectsize", Callee::UnknownSize),
    ("llvm.lround", Callee::RoundToInteger(Op::Round)),
    ("llvm.llround", Callee::RoundToInteger(Op::Round)),
    ("llvm.lrint", Callee::RoundToInteger(Op::RoundEven)),
    ("llvm.llrint", Callee::RoundToInteger(Op::RoundEven)),
    ("llvm.minimumnum", Callee::QuietMinMax(Op::MinNum)),
    ("llvm.maximumnum", Callee::QuietMinMax(Op::MaxNum)),
    ("llvm.ptrmask", Callee::PointerMask),
    ("llvm.convert.to.fp16", Callee::Amdgcn(Amdgcn::ToHalfBits)),
    ("llvm.convert.from.fp16", Callee::Amdgcn(Amdgcn::FromHalfBits)),
    ("llvm.vector.insert", Callee::InsertVector),
    ("llvm.vector.extract", Callee::ExtractVector),
    ("llvm.get.fpmode", Callee::Amdgcn(Amdgcn::FloatMode)),
    ("llvm.read_register", Callee::ReadRegister),
    ("llvm.read_volatile_register", Callee::ReadRegister),
    ("llvm.r600.read.tidig.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdX))),
    ("llvm.r600.read.tidig.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdY))),
    ("llvm.r600.read.tidig.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdZ))),
    ("llvm.r600.read.tgid.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdX))),
    ("llvm.r600.read.tgid.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdY))),
    ("llvm.r600.read.tgid.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdZ))),
    ("llvm.r600.read.local.size.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupSizeX))),
    ("llvm.r600.read.local.size.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupSizeY))),
    ("llvm.r600.read.local.size.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupSizeZ))),
    ("llvm.r600.read.ngroups.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupCountX))),
    ("llvm.r600.read.ngroups.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupCountY))),
    ("llvm.r600.read.ngroups.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupCountZ))),
    ("llvm.r600.group.barrier", Callee::Op(Op::Intrinsic(Intrinsic::Barrier))),
    ("llvm.r600.recipsqrt.ieee", Callee::Op(Op::Intrinsic(Intrinsic::Rsq))),
    ("llvm.wavelift.workitem.id.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdX))),
    ("llvm.wavelift.workitem.id.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdY))),
    ("llvm.wavelift.workitem.id.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdZ))),
    ("llvm.wavelift.workgroup.id.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdX))),
    ("llvm.wavelift.workgroup.id.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdY))),
    ("llvm.wavelift.workgroup.id.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdZ))),
    ("llvm.wavelift.barrier", Callee::Nvvm(Nvvm::Barrier)),
];

/// The intrinsic called `name`. The types that LLVM mangles into a name are ignored, since the call states them too.
pub(super) fn find_intrinsic(mut name: &str) -> Option<Callee> {
    loop {
        if let Some(callee) = find_exactly(name) {
            return Some(callee);
        }
        let (stem, suffix) = name.rsplit_once('.')?;
        if !is_type_suffix(suffix) {
            return None;
        }
        name = stem;
    }
}

fn find_exactly(name: &str) -> Option<Callee> {
    if let Some(intrinsic) = name.strip_prefix("llvm.").and_then(Intrinsic::from_name) {
        return Some(Callee::Op(Op::Intrinsic(intrinsic)));
    }
    if let Some(op) = spelling::called::parse(name.as_bytes()) {
        return Some(Callee::Op(op));
    }
    if let Some(callee) = name.strip_prefix("llvm.amdgcn.").and_then(amdgcn_names::find) {
        return Some(callee);
    }
    let (table, key) = match name.strip_prefix("llvm.nvvm.") {
        Some(key) => (nvvm_names::REWRITTEN, key),
        None => (REWRITTEN, name),
    };
    table.iter().find(|&&(known, _)| known == key).map(|&(_, callee)| callee)
}

fn is_type_suffix(suffix: &str) -> bool {
    matches!(suffix, "half" | "bfloat" | "float" | "double" | "f16" | "bf16" | "f32" | "f64")
        || matches!(suffix.as_bytes(), [b'i' | b'p' | b'v', b'0'..=b'9', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documentation_lists_exactly_the_intrinsics_that_are_read() {
        let common = include_str!("../../../../../docs/intrinsics.md");
        let ptx = include_str!("../../../../../docs/ptx.md");
        let ptx = ptx.split("\n## ").find(|section| section.starts_with("Intrinsics")).unwrap();
        // A row is: what they are, a prefix, and the names behind that prefix.
        let rows = common.lines().chain(ptx.lines()).filter(|line| line.starts_with('|'));
        let mut listed: Vec<String> = Vec::new();
        for mut quoted in rows.map(|row| row.split('`').skip(1).step_by(2)) {
            let prefix = quoted.next().unwrap_or_default();
            listed.extend(quoted.map(|name| format!("{prefix}{name}")));
        }

        let generic =
            spelling::called::WORDS.iter().map(|(word, _)| String::from_utf8_lossy(word).into_owned());
        let own = Intrinsic::ALL.iter().map(|&intrinsic| Op::Intrinsic(intrinsic).name());
        let nvidia = nvvm_names::REWRITTEN.iter().map(|(name, _)| format!("llvm.nvvm.{name}"));
        let rewritten = REWRITTEN.iter().map(|&(name, _)| name.to_owned()).chain(nvidia);
        let amd = amdgcn_names::REWRITTEN.iter().map(|(name, _)| format!("llvm.amdgcn.{name}"));
        let buffers = amdgcn_names::BUFFER_CALLS.iter().map(|(name, _)| format!("llvm.amdgcn.raw.{name}"));
        let known: Vec<_> = generic.chain(own).chain(amd).chain(buffers).chain(rewritten).collect();
        let missing: Vec<_> = known.iter().filter(|name| !listed.contains(name)).collect();
        let unknown: Vec<_> = listed.iter().filter(|name| !known.contains(name)).collect();
        assert!(missing.is_empty() && unknown.is_empty(), "not listed: {missing:?}; not read: {unknown:?}");
    }
}
