//! Reads and checks a kernel descriptor: the 64 bytes that tell the hardware how to start a kernel.
//!
//! The fields are those of *Kernel Descriptor* in LLVM's `AMDGPUUsage`, and `rsrc1` to `rsrc3` are its
//! `COMPUTE_PGM_RSRC` words. This reader is written apart from the compiler's writer, so that it checks that.

use wavelift_isa::{Features, Generation, Hazards, Target};

pub const SIZE: usize = 64;

/// Firmware that preloads arguments skips this many bytes of code, which load them where it does not.
pub const PRELOAD_PROLOGUE: u64 = 256;

/// What the command processor puts in a group of user SGPRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UserSgpr {
    ScratchBuffer,
    DispatchPacket,
    Queue,
    Kernarg,
    DispatchId,
    FlatScratchInit,
    ScratchSize,
}

/// The user SGPRs in the order of their property bits, which is also their order from s0, with their sizes.
const USER_SGPRS: [(UserSgpr, u8); 7] = [
    (UserSgpr::ScratchBuffer, 4),
    (UserSgpr::DispatchPacket, 2),
    (UserSgpr::Queue, 2),
    (UserSgpr::Kernarg, 2),
    (UserSgpr::DispatchId, 2),
    (UserSgpr::FlatScratchInit, 2),
    (UserSgpr::ScratchSize, 1),
];

/// A kernel descriptor, with its fields unpacked.
#[derive(Clone, Debug)]
pub struct Descriptor {
    /// The code object's target, at this kernel's wave size.
    pub target: Target,
    /// The entry point, from the descriptor's own address.
    pub entry_offset: i64,
    pub lds_size: u32,
    pub scratch_size: u32,
    pub kernarg_size: u32,
    pub scratch_enabled: bool,
    pub dynamic_stack: bool,
    /// How many registers of each file the code may name.
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    /// The requested user SGPRs and their sizes.
    pub user_sgprs: Vec<(UserSgpr, u8)>,
    /// How many dwords of the arguments are preloaded into the SGPRs after those.
    pub preload_count: u32,
    /// The position of the first of them among the arguments, in dwords.
    pub preload_offset: u32,
    /// Where the system SGPRs start.
    pub user_sgpr_count: u32,
    pub workgroup_ids: [bool; 3],
    /// How many work-item ids arrive.
    pub item_id_axes: usize,
    /// The first contents of the MODE register.
    pub mode: u32,
    /// The hazards that this run overlooks.
    pub skipped: Hazards,
}

fn field(word: u32, low: u32, width: u32) -> u32 {
    word >> low & ((1 << width) - 1)
}

impl Descriptor {
    pub fn parse(bytes: &[u8; SIZE], mut target: Target) -> Result<Self, String> {
        let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|n| bytes[at + n]));
        let rsrc3 = word(44);
        let rsrc1 = word(48);
        let rsrc2 = word(52);
        let properties = word(56);
        let is_set = |word: u32, bit: u32| field(word, bit, 1) == 1;

        if target.supports(Features::WAVE32) {
            target.wave64 = !is_set(properties, 10);
            target.cu_mode = !is_set(rsrc1, 29);
        } else if is_set(properties, 10) {
            return Err(format!("it asks for wave32, which {} lacks", target.name));
        }
        if field(rsrc2, 15, 9) != 0 || is_set(rsrc2, 6) {
            return Err("it sets the LDS or trap field of rsrc2, which the command processor fills".into());
        }
        check_simulated([rsrc1, rsrc2, rsrc3], target)?;
        let (vgprs, agprs) = vector_registers(rsrc1, rsrc3, target)?;
        let requested = USER_SGPRS.iter().zip(0..).filter(|&(_, bit)| is_set(properties, bit));
        let descriptor = Descriptor {
            target,
            entry_offset: i64::from(word(16)) | i64::from(word(20)) << 32,
            lds_size: word(0),
            scratch_size: word(4),
            kernarg_size: word(8),
            scratch_enabled: is_set(rsrc2, 0),
            dynamic_stack: is_set(properties, 11),
            sgprs: scalar_registers(rsrc1, target),
            vgprs,
            agprs,
            user_sgprs: requested.map(|(&row, _)| row).collect(),
            preload_count: field(properties, 16, 7),
            preload_offset: field(properties, 23, 9),
            user_sgpr_count: field(rsrc2, 1, 5),
            workgroup_ids: [7, 8, 9].map(|bit| is_set(rsrc2, bit)),
            item_id_axes: 1 + field(rsrc2, 11, 2).min(2) as usize,
            mode: initial_mode(rsrc1, target)?,
            skipped: Hazards::empty(),
        };
        descriptor.check()?;
        Ok(descriptor)
    }

    /// Whether the run looks for any of `hazards`.
    pub fn checks(&self, hazards: Hazards) -> bool {
        self.target.suffers(hazards - self.skipped)
    }

    fn check(&self) -> Result<(), String> {
        let target = self.target;
        let requested =
            self.preload_count + self.user_sgprs.iter().map(|&(_, size)| u32::from(size)).sum::<u32>();
        let initial = self.user_sgpr_count + self.workgroup_ids.iter().filter(|&&on| on).count() as u32;
        let sets_up_scratch =
            |row: &(UserSgpr, u8)| matches!(row.0, UserSgpr::ScratchBuffer | UserSgpr::FlatScratchInit);
        if requested > self.user_sgpr_count || self.user_sgpr_count > 16 {
            Err(format!(
                "it requests {requested} user SGPRs and counts {}, of at most 16",
                self.user_sgpr_count
            ))
        } else if target.supports(Features::SIXTEEN_INITIAL_SGPRS) && !target.wave64 && initial < 16 {
            Err(format!(
                "{} needs 16 initial SGPRs in wave32, not {initial}; raise the user count",
                target.name
            ))
        } else if target.supports(Features::ARCHITECTED_SCRATCH)
            && self.user_sgprs.iter().any(sets_up_scratch)
        {
            Err(format!("it requests SGPRs for setting up scratch, which {} does itself", target.name))
        } else if self.preload_count > 0 && !target.supports(Features::UNIFIED_AGPRS) {
            Err(format!("it preloads arguments, which {} cannot do", target.name))
        } else if self.scratch_size > 0 && !self.scratch_enabled {
            Err("it has a scratch size, but does not enable scratch in rsrc2".into())
        } else if self.scratch_size > target.wave_scratch_bytes / target.wave_size() {
            Err(format!("its {} bytes of scratch are more than a work-item can have", self.scratch_size))
        } else {
            Ok(())
        }
    }
}

/// Refuses the fields that change how a kernel runs, and that are not simulated.
fn check_simulated([rsrc1, rsrc2, rsrc3]: [u32; 3], target: Target) -> Result<(), String> {
    let has_shared_vgprs = matches!(target.generation(), Generation::Gfx10 | Generation::Gfx11);
    let fields = [
        ("privileged mode", field(rsrc1, 20, 1)),
        ("the SGPR that describes the workgroup", field(rsrc2, 10, 1)),
        ("traps on exceptions", field(rsrc2, 13, 2) | field(rsrc2, 24, 7)),
        ("shared VGPRs", if has_shared_vgprs { field(rsrc3, 0, 4) } else { 0 }),
        ("tgsplit", if target.supports(Features::UNIFIED_AGPRS) { field(rsrc3, 16, 1) } else { 0 }),
    ];
    match fields.iter().find(|&&(_, value)| value != 0) {
        Some((what, _)) => Err(format!("it asks for {what}, which the simulator lacks")),
        None => Ok(()),
    }
}

/// How many VGPRs and AGPRs the descriptor grants.
fn vector_registers(rsrc1: u32, rsrc3: u32, target: Target) -> Result<(u32, u32), String> {
    let halved = target.supports(Features::WAVE32) && target.wave64;
    let total = (field(rsrc1, 0, 6) + 1) * (target.vgpr_encoding_granule >> u32::from(halved));
    if target.supports(Features::UNIFIED_AGPRS) {
        let first_agpr = (field(rsrc3, 0, 6) + 1) * 4;
        let agprs = total.checked_sub(first_agpr).ok_or("its first AGPR lies beyond its vector registers")?;
        Ok((first_agpr, agprs.min(256)))
    } else if total > 256 {
        Err(format!("it asks for {total} VGPRs, of at most 256"))
    } else {
        Ok((total, if target.supports(Features::AGPRS) { total } else { 0 }))
    }
}

/// On gfx9 the count includes registers that the hardware keeps at the top of the allocation.
fn scalar_registers(rsrc1: u32, target: Target) -> u32 {
    if target.generation() > Generation::Gfx9 {
        return target.sgprs;
    }
    let reserved = if target.supports(Features::ARCHITECTED_SCRATCH) {
        6
    } else if target.xnack.may_be_on() {
        4
    } else {
        0
    };
    ((field(rsrc1, 6, 4) + 1) * 8 - reserved).min(target.sgprs)
}

/// Rounding in bits 3:0, denormals in 7:4, DX10 clamp in 8, IEEE in 9 and saturation of narrow floats in 23.
fn initial_mode(rsrc1: u32, target: Target) -> Result<u32, String> {
    let floats = field(rsrc1, 12, 8) | field(rsrc1, 26, 1) << 23;
    let clamp_and_ieee = field(rsrc1, 21, 1) | field(rsrc1, 23, 1) << 1;
    match target.generation() {
        Generation::Gfx12 if clamp_and_ieee != 0 => {
            Err("it sets bit 21 or 23 of rsrc1, which gfx12 reassigns".into())
        }
        Generation::Gfx12 => Ok(floats | 1 << 8),
        _ => Ok(floats | clamp_and_ieee << 8),
    }
}
