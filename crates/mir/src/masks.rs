//! The scalar instructions that work on lane masks, at a target's wave size.

use wavelift_isa::Opcode::{self, *};
use wavelift_isa::Target;

/// The opcode for each operation on masks. `not` applies to the second source.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct MaskOps {
    pub mov: Opcode,
    pub select: Opcode,
    pub and: Opcode,
    pub or: Opcode,
    pub xor: Opcode,
    pub and_not: Opcode,
    pub or_not: Opcode,
    pub xor_not: Opcode,
    pub and_saveexec: Opcode,
}

impl MaskOps {
    /// The opcodes for `target`.
    pub fn new(target: Target) -> Self {
        Self {
            mov: target.mask_opcode(SMovB32, SMovB64),
            select: target.mask_opcode(SCselectB32, SCselectB64),
            and: target.mask_opcode(SAndB32, SAndB64),
            or: target.mask_opcode(SOrB32, SOrB64),
            xor: target.mask_opcode(SXorB32, SXorB64),
            and_not: target.mask_opcode(SAndNot1B32, SAndNot1B64),
            or_not: target.mask_opcode(SOrNot1B32, SOrNot1B64),
            xor_not: target.mask_opcode(SXnorB32, SXnorB64),
            and_saveexec: target.mask_opcode(SAndSaveexecB32, SAndSaveexecB64),
        }
    }
}
