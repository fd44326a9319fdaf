//! Turns one kernel into machine code: checks and encodes each instruction, then fills in the branch offsets.
//!
//! References to variables stay open, as relocations that linking resolves.

use wavelift_ir::{Error, Loc};
use wavelift_isa::{Encoded, Encoding, Features, Illegal, Opcode, Target, Usage};
use wavelift_mir::program::{Inputs, Instruction, Interface, Kernel, Note, Place};

use crate::metadata;
use crate::statistics::Statistics;

/// The machine code of a kernel or a subroutine, complete but for the addresses of variables and subroutines.
#[derive(Clone, Debug)]
pub struct Code {
    pub(crate) interface: Interface,
    pub(crate) usage: Usage,
    pub(crate) bytes: Vec<u8>,
    pub(crate) references: Vec<Reference>,
    /// Its entry in the code object's note.
    pub(crate) metadata: Vec<u8>,
}

/// A PC-relative relocation: a literal that is to hold half the distance from `base` to a variable.
/// `literal` and `base` are offsets into the code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub literal: u32,
    pub base: u32,
    pub place: Place,
    pub is_high: bool,
}

impl Code {
    /// Whether it is a kernel, and not a subroutine.
    pub fn is_kernel(&self) -> bool {
        self.interface.subroutine.is_none()
    }

    /// Checks a kernel whose resources have changed, and brings its metadata up to date.
    pub(crate) fn describe_again(&mut self, target: Target) -> Result<(), Error> {
        check_resources(&self.interface, self.usage, target)?;
        self.metadata = metadata::pack_kernel(&self.interface, self.usage, target);
        Ok(())
    }

    /// What the kernel costs on `target`, the one that it was encoded for.
    pub fn statistics(&self, target: Target) -> Statistics {
        Statistics {
            name: self.interface.name.clone(),
            vgprs: self.usage.vgprs,
            agprs: self.usage.agprs,
            sgprs: self.usage.sgprs + target.reserved_sgprs(),
            vgpr_spills: self.interface.vgpr_spills,
            sgpr_spills: self.interface.sgpr_spills,
            lds_bytes: self.interface.lds_bytes,
            scratch_bytes: self.interface.scratch_bytes,
            occupancy: target.occupancy(self.usage),
            code_bytes: self.bytes.len() as u32,
        }
    }
}

/// Encodes a finalised kernel.
///
/// # Errors
/// If the kernel needs more of a resource than `target` has. Every instruction is also checked, so that a fault
/// in an earlier stage ends as an error and not as wrong code.
pub fn encode(kernel: &Kernel, target: Target) -> Result<Code, Error> {
    let usage = kernel.usage(target);
    check_resources(&kernel.interface, usage, target)?;

    let count: usize = kernel.blocks.iter().map(|block| block.insts.len()).sum();
    let mut bytes = Vec::with_capacity(8 * count);
    let mut references = Vec::new();
    let mut starts = Vec::with_capacity(kernel.blocks.len());
    let mut branches = Vec::new();
    // What the latest `s_getpc_b64` reads.
    let mut base = 0;
    for block in &kernel.blocks {
        starts.push(bytes.len());
        let mut rest = block.insts.iter();
        while let Some(instruction) = rest.next() {
            let second = if instruction.inst.encoding == Encoding::DualX { rest.next() } else { None };
            let encoded = checked_encode(instruction, second, target).map_err(|illegal| {
                let text = instruction.inst.display(target);
                Error::internal(instruction.loc, format!("`{text}` is illegal on {target}: {illegal}"))
            })?;
            for word in encoded.words() {
                bytes.extend_from_slice(&word.to_le_bytes());
            }
            let end = bytes.len() as u32;
            match instruction.note {
                Note::Target(to) => branches.push((bytes.len(), to as usize, instruction.loc)),
                Note::RelativeLow(place) => {
                    references.push(Reference { literal: end - 4, base, place, is_high: false })
                }
                Note::RelativeHigh(place) => {
                    references.push(Reference { literal: end - 4, base, place, is_high: true })
                }
                _ if instruction.inst.opcode == Opcode::SGetpcB64 => base = end,
                _ => {}
            }
        }
    }
    for (end, to, loc) in branches {
        let words = i16::try_from((starts[to] as i64 - end as i64) / 4);
        let words = words.map_err(|_| Error::internal(loc, "a branch does not reach its target"))?;
        bytes[end - 4..end - 2].copy_from_slice(&words.to_le_bytes());
    }
    let metadata = metadata::pack_kernel(&kernel.interface, usage, target);
    Ok(Code { interface: kernel.interface.clone(), usage, bytes, references, metadata })
}

/// The offset and the origin of each instruction of a kernel that [`encode`] has accepted.
pub(crate) fn origins(kernel: &Kernel, target: Target) -> impl Iterator<Item = (u32, Loc)> {
    let is_pair = |first: &Instruction, _: &Instruction| first.inst.encoding == Encoding::DualX;
    let issues = kernel.blocks.iter().flat_map(move |block| block.insts.chunk_by(is_pair));
    issues.scan(0, move |offset, issue| {
        let bytes = 4 * checked_encode(&issue[0], issue.get(1), target).ok()?.words().len() as u32;
        let start = *offset;
        *offset += bytes;
        Some((start, issue[0].loc))
    })
}

/// Encodes one instruction, or with `second` one VOPD pair, if it is legal.
#[inline]
fn checked_encode(
    instruction: &Instruction,
    second: Option<&Instruction>,
    target: Target,
) -> Result<Encoded, Illegal> {
    let mut inst = &instruction.inst;
    if let Some(second) = second {
        wavelift_isa::check_pair(inst, &second.inst, target)?;
        return Ok(wavelift_isa::encode_pair(inst, &second.inst, target));
    }
    if inst.encoding.is_dual() {
        return Err(Illegal::Encoding);
    }
    let mut patchable;
    if let Note::RelativeLow(_) | Note::RelativeHigh(_) = instruction.note {
        patchable = *inst;
        patchable.mods.force_literal = true;
        inst = &patchable;
    }
    wavelift_isa::check_operands(inst, target)?;
    Ok(wavelift_isa::encode(inst, target))
}

fn check_resources(interface: &Interface, usage: Usage, target: Target) -> Result<(), Error> {
    let vgprs = target.charged_vgprs(usage.vgprs, usage.agprs);
    let has_scratch = interface.inputs.scratch_setup
        || interface.subroutine.is_some()
        || target.supports(Features::ARCHITECTED_SCRATCH);
    let can_preload = target.supports(Features::KERNARG_PRELOAD) && interface.inputs.kernarg_ptr;
    let limits = [
        ("bytes of LDS", interface.lds_bytes, target.lds_bytes),
        ("bytes of LDS with those that the launch adds", interface.total_lds_bytes(), target.lds_bytes),
        (
            "bytes of scratch for each lane",
            interface.scratch_bytes,
            if has_scratch { target.max_scratch_bytes() } else { 0 },
        ),
        (
            "SGPRs that the launch fills",
            interface.inputs.registers(target).user_sgprs.into(),
            Inputs::USER_SGPRS,
        ),
        (
            "preloaded words",
            interface.inputs.preloaded_words,
            if can_preload { Inputs::USER_SGPRS } else { 0 },
        ),
        ("vector registers", vgprs, target.charged_vgpr_budget(target.min_waves(usage.workgroup_size))),
    ];
    match limits.into_iter().find(|&(_, needed, limit)| needed > limit) {
        Some((what, needed, limit)) => {
            let message =
                format!("kernel `{}` needs {needed} {what}; {target} allows it {limit}", interface.name);
            Err(Error::new(Loc::NONE, message))
        }
        None => Ok(()),
    }
}
