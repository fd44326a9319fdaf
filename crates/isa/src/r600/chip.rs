//! The R600 processors: what sets the two chips apart, the limits that they share, and the runtime's ABI.

use super::{Channel, RatOp};

/// One processor.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chip {
    /// Its name, as `--mcpu` takes it.
    pub name: &'static str,
    /// The `e_flags` of its objects.
    pub elf_flags: u32,
    /// Whether a bundle has the fifth slot, t.
    pub has_trans: bool,
    /// The most LDS that a workgroup may have.
    pub lds_bytes: u32,
    /// The operation that stores whole dwords.
    pub dword_store: RatOp,
    /// Where [`RatOp::CmpXchg`] finds the value that it expects.
    pub compare_channel: Channel,
    /// Whether a program ends with a bit in its last instruction, rather than with an instruction of its own.
    pub has_end_bit: bool,
    /// The loop depth from which `ALU_PUSH_BEFORE` is unreliable, and must be split into `PUSH` and `ALU`.
    pub split_push_from_depth: Option<u32>,
    /// The quarters of a stack entry that the hardware needs for itself once anything is pushed.
    spare_pushes: u32,
    /// Whether it needs them for a loop alone, too.
    loops_need_spare: bool,
    /// Whether a fetch states its size a second time, as a "mega fetch".
    pub(super) has_mega_fetch: bool,
    /// Its column in the opcode table.
    pub(super) column: usize,
}

/// Evergreen's largest chip: Radeon HD 5800.
pub const CYPRESS: Chip = Chip {
    name: "cypress",
    elf_flags: 0x9,
    has_trans: true,
    lds_bytes: 8192 * 4,
    dword_store: RatOp::StoreRaw,
    compare_channel: Channel::W,
    has_end_bit: true,
    split_push_from_depth: None,
    spare_pushes: 1,
    loops_need_spare: false,
    has_mega_fetch: true,
    column: 0,
};

/// Northern Islands' largest chip: Radeon HD 6900.
pub const CAYMAN: Chip = Chip {
    name: "cayman",
    elf_flags: 0xf,
    has_trans: false,
    lds_bytes: 8160 * 4,
    dword_store: RatOp::StoreDword,
    compare_channel: Channel::Z,
    has_end_bit: false,
    split_push_from_depth: Some(2),
    spare_pushes: 2,
    loops_need_spare: true,
    has_mega_fetch: false,
    column: 1,
};

/// Every processor of the family.
pub const CHIPS: [&Chip; 2] = [&CYPRESS, &CAYMAN];

impl Chip {
    /// The processor of this name.
    pub fn named(name: &str) -> Option<&'static Chip> {
        CHIPS.into_iter().find(|chip| chip.name == name)
    }

    /// The stack entries that are enough inside `loops` loops and `pushes` pushes. A loop takes a whole entry, and
    /// a push a quarter. This is Mesa's figure; on cayman, LLVM leaves out the spare.
    pub fn stack_entries(&self, loops: u32, pushes: u32) -> u32 {
        let needs_spare = pushes > 0 || (loops > 0 && self.loops_need_spare);
        let spare = if needs_spare { self.spare_pushes } else { 0 };
        loops + (pushes + spare).div_ceil(4)
    }
}

/// Sizes that both chips share.
pub mod limits {
    /// The lanes of a wave.
    pub const LANES: usize = 64;
    /// The GPRs that a kernel may use. The driver makes the four above them temporaries of a clause.
    pub const GPRS: u8 = 124;
    /// The literals that may follow a bundle.
    pub const LITERALS: usize = 4;
    /// The halves (xy or zw) of kcache constants that a bundle may read.
    pub const CONSTANT_HALVES: usize = 2;
    /// The constant sources (kcache, literal or inline) of an instruction in slot t.
    pub const TRANS_CONSTANTS: usize = 2;
    /// The four-channel constants in a kcache line.
    pub const KCACHE_LINE: u32 = 16;
    /// The 8-byte words of an ALU clause, literals included.
    pub const ALU_CLAUSE_WORDS: usize = 128;
    /// The fetches of a clause.
    pub const FETCH_CLAUSE: usize = 16;
    /// The stack entries that a kernel can ask for.
    pub const STACK_ENTRIES: u32 = 255;
}

/// What Mesa's compute runtime sets up. A wave starts with its local ids in `R0.xyz` and its group's in `R1.xyz`.
pub mod abi {
    /// The fetch buffer that is all of global memory.
    pub const GLOBAL_BUFFER: u8 = 1;
    /// The fetch buffer that is the object's `.text`, where constant data lies.
    pub const TEXT_BUFFER: u8 = 2;
    /// The fetch buffer that is the parameters. They are kcache bank 0 as well.
    pub const PARAMETER_BUFFER: u8 = 3;

    /// The offset in the parameters of the number of groups along x, y and z.
    pub const GROUP_COUNT: u32 = 0;
    /// Likewise, of the number of work-items.
    pub const GLOBAL_SIZE: u32 = 12;
    /// Likewise, of the size of a group.
    pub const LOCAL_SIZE: u32 = 24;
    /// The offset of the first argument, from which their alignment is measured. After the last, at a multiple of
    /// four, come the number of dimensions and the three global offsets.
    pub const ARGUMENTS: u32 = 36;

    /// The alignment of a kernel in `.text`.
    pub const KERNEL_ALIGN: usize = 256;
    /// The section that holds, for each kernel in address order, three pairs of a register and its value.
    pub const CONFIG_SECTION: &str = ".AMDGPU.config";
    /// The register that holds the number of GPRs in its low byte, and of stack entries in the next.
    pub const RESOURCES_REGISTER: u32 = 0x02_88d4;
    /// The register that lets a pixel shader kill pixels.
    pub const KILL_REGISTER: u32 = 0x02_880c;
    /// The register that holds the dwords of the kernel's own LDS.
    pub const LDS_REGISTER: u32 = 0x02_88e8;
}
