//! What a kernel and the runtime that launches it agree on.
//!
//! The names of the fields are those of the text form, so they must stay.

use std::ops::Not;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use wavelift_ir::Services;
use wavelift_isa::{Features, Reg, Target};

use crate::{Frame, OccupancyLimits};

/// A kernel's arguments, resources and modes.
///
/// Until the kernel is lowered, its scratch size and spill counts are in its function's [`Frame`] instead.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Interface {
    /// Its symbol.
    pub name: String,
    /// If it is no kernel but a subroutine, its position among those. Much of the rest then does not apply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subroutine: Option<u32>,
    /// The explicit arguments and then the hidden ones that it reads, by ascending offset.
    #[serde(skip)]
    pub arguments: Vec<Argument>,
    /// The size of the argument segment, hidden arguments included.
    pub kernarg_bytes: u32,
    /// The alignment of the argument segment.
    pub kernarg_align: u32,
    /// Bytes of LDS that the kernel itself declares.
    pub lds_bytes: u32,
    /// Bytes of LDS that a launch is expected to add. They bound occupancy, and are not in the descriptor.
    #[serde(skip_serializing_if = "is_zero")]
    pub dynamic_lds_bytes: u32,
    /// Bytes of scratch for each lane.
    pub scratch_bytes: u32,
    /// Whether the stack may grow past that, by an amount that is known only at run time.
    #[serde(skip_serializing_if = "Not::not")]
    pub dynamic_stack: bool,
    /// The most work-items that a workgroup may have.
    pub max_workgroup_size: u32,
    /// The only shape that a workgroup may have, if there is one.
    pub required_workgroup_size: Option<[u32; 3]>,
    /// The fewest and the most waves that the kernel wants on a SIMD, if it says.
    pub waves_per_simd: Option<(u32, u32)>,
    /// What the kernel wants in registers when it starts.
    pub inputs: Inputs,
    /// Whether f32 denormals count as zero.
    pub flush_f32_denormals: bool,
    /// Whether f16 and f64 denormals count as zero.
    pub flush_f16_f64_denormals: bool,
    /// Whether signalling NaNs count as quiet ones.
    #[serde(skip_serializing_if = "Not::not")]
    pub ieee_mode_off: bool,
    /// Whether a clamp passes a NaN through, rather than make it zero.
    #[serde(skip_serializing_if = "Not::not")]
    pub dx10_clamp_off: bool,
    /// Whether the code takes every workgroup to be whole, so that the runtime must see to it.
    #[serde(skip_serializing_if = "Not::not")]
    pub whole_workgroups: bool,
    /// How many SGPRs were spilled.
    pub sgpr_spills: u32,
    /// How many VGPRs were spilled.
    pub vgpr_spills: u32,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

impl Interface {
    /// Bytes of LDS that a workgroup takes: the kernel's own, and those that the launch adds.
    pub fn total_lds_bytes(&self) -> u32 {
        self.lds_bytes.saturating_add(self.dynamic_lds_bytes)
    }

    /// Whether a wave needs scratch memory.
    pub fn uses_scratch(&self) -> bool {
        self.scratch_bytes > 0 || self.dynamic_stack
    }

    /// What the launch means for the kernel's register budget.
    pub fn occupancy_limits(&self) -> OccupancyLimits {
        OccupancyLimits {
            waves_per_simd: self.waves_per_simd,
            workgroup_size: self.max_workgroup_size,
            lds_bytes: self.total_lds_bytes(),
        }
    }

    /// The frame that it describes.
    pub fn frame(&self) -> Frame {
        Frame { bytes: self.scratch_bytes, sgpr_spills: self.sgpr_spills, vgpr_spills: self.vgpr_spills }
    }

    /// A copy that describes `frame`.
    pub fn with_frame(&self, frame: Frame) -> Self {
        let Frame { bytes, sgpr_spills, vgpr_spills } = frame;
        Self { scratch_bytes: bytes, sgpr_spills, vgpr_spills, ..self.clone() }
    }
}

/// A field of the argument segment.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Argument {
    /// Its name in the source, or nothing.
    #[serde(default)]
    pub name: String,
    /// Its distance from the start of the segment.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// What the runtime puts there.
    pub kind: ArgumentKind,
}

/// What the runtime puts in an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArgumentKind {
    /// The caller's bytes.
    Value,
    /// A pointer to a buffer.
    Buffer(PointerSpace),
    /// A pointer to LDS that the launch adds.
    DynamicLds {
        /// The alignment of that memory.
        align: u32,
    },
    /// A fact about the launch.
    Hidden(&'static HiddenArgument),
}

/// The address space of a pointer to a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointerSpace {
    /// Any memory.
    Generic,
    /// Global memory.
    Global,
    /// Global memory that no one writes during the launch.
    Constant,
}

/// A field of the block that follows the explicit arguments. The runtime fills only those that are listed.
#[derive(Debug, PartialEq, Eq)]
pub struct HiddenArgument {
    /// Its `.value_kind` in the metadata.
    pub name: &'static str,
    /// Its distance from the start of the block.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// What it is for.
    pub purpose: Purpose,
}

/// What a hidden argument is for. Listing any but the first kind has a price, such as a thread on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It describes the grid.
    Grid,
    /// It is the size of the LDS that the launch adds. ROCm before 6.1 takes it for an explicit argument.
    DynamicLds,
    /// It points to the buffer that `printf` fills.
    Printf,
    /// It points to something else that the runtime sets up on request.
    Service(Services),
}

impl HiddenArgument {
    /// The size of the block.
    pub const BLOCK_BYTES: u32 = 256;
    /// The block starts at the first multiple of this after the explicit arguments.
    pub const BLOCK_ALIGN: u32 = 8;

    /// The fields in versions 5 and 6 of the code object.
    pub const ALL: &[HiddenArgument] = &[
        Self::new("hidden_block_count_x", 0, 4, Purpose::Grid),
        Self::new("hidden_block_count_y", 4, 4, Purpose::Grid),
        Self::new("hidden_block_count_z", 8, 4, Purpose::Grid),
        Self::new("hidden_group_size_x", 12, 2, Purpose::Grid),
        Self::new("hidden_group_size_y", 14, 2, Purpose::Grid),
        Self::new("hidden_group_size_z", 16, 2, Purpose::Grid),
        Self::new("hidden_remainder_x", 18, 2, Purpose::Grid),
        Self::new("hidden_remainder_y", 20, 2, Purpose::Grid),
        Self::new("hidden_remainder_z", 22, 2, Purpose::Grid),
        Self::new("hidden_global_offset_x", 40, 8, Purpose::Grid),
        Self::new("hidden_global_offset_y", 48, 8, Purpose::Grid),
        Self::new("hidden_global_offset_z", 56, 8, Purpose::Grid),
        Self::new("hidden_grid_dims", 64, 2, Purpose::Grid),
        Self::new("hidden_printf_buffer", 72, 8, Purpose::Printf),
        Self::new("hidden_hostcall_buffer", 80, 8, Purpose::Service(Services::HOSTCALL)),
        Self::new("hidden_multigrid_sync_arg", 88, 8, Purpose::Service(Services::GRID_SYNC)),
        Self::new("hidden_heap_v1", 96, 8, Purpose::Service(Services::HEAP)),
        Self::new("hidden_default_queue", 104, 8, Purpose::Service(Services::DEFAULT_QUEUE)),
        Self::new("hidden_completion_action", 112, 8, Purpose::Service(Services::COMPLETION_ACTION)),
        Self::new("hidden_dynamic_lds_size", 120, 4, Purpose::DynamicLds),
        Self::new("hidden_queue_ptr", 200, 8, Purpose::Service(Services::QUEUE)),
    ];

    const fn new(name: &'static str, offset: u32, size: u32, purpose: Purpose) -> Self {
        HiddenArgument { name, offset, size, purpose }
    }
}

impl Serialize for HiddenArgument {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for &'static HiddenArgument {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let known = HiddenArgument::ALL.iter().find(|argument| argument.name == name);
        known.ok_or_else(|| serde::de::Error::custom(format!("no hidden argument is called `{name}`")))
    }
}

/// The values that a kernel can ask to find in registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Inputs {
    /// The address of the dispatch packet.
    pub dispatch_ptr: bool,
    /// The address of the queue.
    pub queue_ptr: bool,
    /// The address of the argument segment.
    pub kernarg_ptr: bool,
    /// The number of the dispatch.
    pub dispatch_id: bool,
    /// What it takes to set up scratch, where the hardware does not. It is asked for apart from
    /// [`Interface::scratch_bytes`] because it moves the workgroup ids, and spills are known only later.
    pub scratch_setup: bool,
    /// How many words from the start of the argument segment are *preloaded* into SGPRs.
    #[serde(skip_serializing_if = "is_zero")]
    pub preloaded_words: u32,
    /// The workgroup's id in x, y and z.
    pub workgroup_ids: [bool; 3],
    /// The last dimension whose work-item id is wanted: 0, 1 or 2.
    pub last_work_item_dimension: u8,
}

/// Where a workgroup id arrives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkgroupId {
    /// In a whole register.
    Whole(Reg),
    /// In bits 15:0 of a register.
    Low(Reg),
    /// In bits 31:16 of a register.
    High(Reg),
}

/// Where the [`Inputs`] are when a wave starts. What was not asked for is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InitialRegisters {
    /// The address of the dispatch packet.
    pub dispatch_ptr: Option<Reg>,
    /// The address of the queue.
    pub queue_ptr: Option<Reg>,
    /// The address of the argument segment.
    pub kernarg_ptr: Option<Reg>,
    /// The number of the dispatch.
    pub dispatch_id: Option<Reg>,
    /// The scratch base of the dispatch. The kernel adds `scratch_wave_offset` and hands the sum to the hardware.
    pub flat_scratch_init: Option<Reg>,
    /// The first words of the argument segment.
    pub preloaded: Option<Reg>,
    /// The wave's distance from that base.
    pub scratch_wave_offset: Option<Reg>,
    /// The workgroup's id in x, y and z.
    pub workgroup_ids: [Option<WorkgroupId>; 3],
    /// The work-item's id in x, y and z. With [`Features::PACKED_WORK_ITEM_IDS`] all are v0, ten bits each.
    pub work_item_ids: [Option<Reg>; 3],
    /// How many SGPRs come before the workgroup ids.
    pub user_sgprs: u16,
    /// How many SGPRs the hardware writes.
    pub sgprs: u16,
    /// How many VGPRs the hardware writes.
    pub vgprs: u16,
}

impl Inputs {
    /// The most SGPRs that a launch can fill, apart from the workgroup ids and the wave's scratch offset.
    pub const USER_SGPRS: u32 = 16;

    /// Lays the inputs out as the hardware of `target` does.
    pub fn registers(&self, target: Target) -> InitialRegisters {
        let scratch_setup = self.scratch_setup && !target.supports(Features::ARCHITECTED_SCRATCH);
        let mut sgprs = SgprCursor(0);
        let mut layout = InitialRegisters {
            dispatch_ptr: sgprs.take(self.dispatch_ptr, 2),
            queue_ptr: sgprs.take(self.queue_ptr, 2),
            kernarg_ptr: sgprs.take(self.kernarg_ptr, 2),
            dispatch_id: sgprs.take(self.dispatch_id, 2),
            flat_scratch_init: sgprs.take(scratch_setup, 2),
            preloaded: sgprs.take(self.preloaded_words > 0, self.preloaded_words.min(Self::USER_SGPRS) as u8),
            ..InitialRegisters::default()
        };
        if target.supports(Features::SIXTEEN_INITIAL_SGPRS) && !target.wave64 {
            sgprs.0 = 16 - self.workgroup_ids.iter().filter(|&&wanted| wanted).count() as u16;
        }
        layout.user_sgprs = sgprs.0;

        let in_sgprs = self.workgroup_ids.map(|wanted| sgprs.take(wanted, 1).map(WorkgroupId::Whole));
        layout.workgroup_ids = if target.supports(Features::WORKGROUP_IDS_IN_TTMPS) {
            let x = Reg::ttmp(9);
            let yz = Reg::ttmp(7);
            let ids = [WorkgroupId::Whole(x), WorkgroupId::Low(yz), WorkgroupId::High(yz)];
            std::array::from_fn(|dimension| self.workgroup_ids[dimension].then_some(ids[dimension]))
        } else {
            in_sgprs
        };
        layout.scratch_wave_offset = sgprs.take(scratch_setup, 1);
        layout.sgprs = sgprs.0;

        for dimension in 0..=self.last_work_item_dimension.min(2) {
            let vgpr = if target.supports(Features::PACKED_WORK_ITEM_IDS) { 0 } else { dimension.into() };
            layout.work_item_ids[usize::from(dimension)] = Some(Reg::vgpr(vgpr));
            layout.vgprs = vgpr + 1;
        }
        layout
    }
}

/// The next free SGPR.
struct SgprCursor(u16);

impl SgprCursor {
    fn take(&mut self, wanted: bool, count: u8) -> Option<Reg> {
        let reg = wanted.then_some(Reg::sgprs(self.0, count))?;
        self.0 = reg.end();
        Some(reg)
    }
}
