//! The kernel descriptor: the 64 bytes that tell the command processor how to start a kernel. LLVM's *User Guide for
//! AMDGPU Backend* specifies it.
//!
//! One list of settings yields both the bytes and the directives of the assembly text, so they cannot disagree.

use wavelift_isa::{Features, Generation, Target};

use crate::code::Code;

/// The size of a descriptor, which is also its alignment.
pub(crate) const BYTES: usize = 64;

// Byte offsets.
const LDS_SIZE: usize = 0;
const SCRATCH_SIZE: usize = 4;
const KERNARG_SIZE: usize = 8;
const ENTRY: usize = 16;
const RSRC3: usize = 44;
const RSRC1: usize = 48;
const RSRC2: usize = 52;
const PROPERTIES: usize = 56;

/// One field of a descriptor.
pub(crate) struct Setting {
    /// Its directive, after `.amdhsa_`.
    pub name: &'static str,
    /// What the directive says.
    pub value: u32,
    /// The byte offset of the field's word.
    word: usize,
    /// The field's bits, in their place in that word.
    bits: u32,
}

#[derive(Default)]
struct Settings(Vec<Setting>);

impl Settings {
    fn field(&mut self, name: &'static str, word: usize, shift: u32, value: impl Into<u32>) {
        let value = value.into();
        self.0.push(Setting { name, value, word, bits: value << shift });
    }

    /// A count that the directive gives in registers, and the field in granules less one.
    fn count(&mut self, name: &'static str, word: usize, shift: u32, value: u32, granules: u32) {
        self.0.push(Setting { name, value, word, bits: (granules.max(1) - 1) << shift });
    }
}

/// Every field that is not zero by default, in the descriptor of `code`.
pub(crate) fn settings(code: &Code, target: Target) -> Vec<Setting> {
    let mut settings = Settings(Vec::with_capacity(32));
    settings.field("group_segment_fixed_size", LDS_SIZE, 0, code.interface.lds_bytes);
    settings.field("private_segment_fixed_size", SCRATCH_SIZE, 0, code.interface.scratch_bytes);
    settings.field("kernarg_size", KERNARG_SIZE, 0, code.interface.kernarg_bytes);
    inputs(&mut settings, code, target);
    registers(&mut settings, code, target);
    modes(&mut settings, code, target);
    settings.0
}

/// Which values the hardware puts in registers before a wave starts.
fn inputs(settings: &mut Settings, code: &Code, target: Target) {
    let inputs = code.interface.inputs;
    settings.field("user_sgpr_count", RSRC2, 1, inputs.registers(target).user_sgprs);
    settings.field("user_sgpr_dispatch_ptr", PROPERTIES, 1, inputs.dispatch_ptr);
    settings.field("user_sgpr_queue_ptr", PROPERTIES, 2, inputs.queue_ptr);
    settings.field("user_sgpr_kernarg_segment_ptr", PROPERTIES, 3, inputs.kernarg_ptr);
    settings.field("user_sgpr_dispatch_id", PROPERTIES, 4, inputs.dispatch_id);
    if inputs.preloaded_words > 0 {
        settings.field("user_sgpr_kernarg_preload_length", PROPERTIES, 16, inputs.preloaded_words);
    }
    if code.interface.dynamic_stack {
        settings.field("uses_dynamic_stack", PROPERTIES, 11, true);
    }
    let uses_scratch = code.interface.uses_scratch();
    if target.supports(Features::ARCHITECTED_SCRATCH) {
        settings.field("enable_private_segment", RSRC2, 0, uses_scratch);
    } else {
        settings.field("user_sgpr_flat_scratch_init", PROPERTIES, 5, inputs.scratch_setup);
        // This bit enables scratch. Its SGPR comes last, so no other moves when it is left out.
        settings.field(
            "system_sgpr_private_segment_wavefront_offset",
            RSRC2,
            0,
            inputs.scratch_setup && uses_scratch,
        );
    }
    settings.field("system_sgpr_workgroup_id_x", RSRC2, 7, inputs.workgroup_ids[0]);
    settings.field("system_sgpr_workgroup_id_y", RSRC2, 8, inputs.workgroup_ids[1]);
    settings.field("system_sgpr_workgroup_id_z", RSRC2, 9, inputs.workgroup_ids[2]);
    settings.field("system_vgpr_workitem_id", RSRC2, 11, inputs.last_work_item_dimension);
}

/// How many registers a wave is given.
fn registers(settings: &mut Settings, code: &Code, target: Target) {
    let usage = code.usage;
    let vgprs = target.charged_vgprs(usage.vgprs, usage.agprs);
    settings.count("next_free_vgpr", RSRC1, 0, vgprs, vgprs.div_ceil(target.descriptor_vgpr_granule()));
    // From gfx10 on every wave has all the SGPRs, and the field stays zero.
    let is_counted = target.generation() == Generation::Gfx9;
    let sgpr_granules = if is_counted { (usage.sgprs + target.reserved_sgprs()).div_ceil(8) } else { 0 };
    settings.count("next_free_sgpr", RSRC1, 6, usage.sgprs, sgpr_granules);
    if target.supports(Features::UNIFIED_AGPRS) {
        let first_agpr = usage.vgprs.next_multiple_of(4);
        settings.count("accum_offset", RSRC3, 0, first_agpr, first_agpr / 4);
    }
}

/// The floating-point modes, the wave size, and how much code to prefetch.
fn modes(settings: &mut Settings, code: &Code, target: Target) {
    let denormals = |flush: bool| if flush { 0u32 } else { 3 };
    settings.field("float_denorm_mode_32", RSRC1, 16, denormals(code.interface.flush_f32_denormals));
    settings.field("float_denorm_mode_16_64", RSRC1, 18, denormals(code.interface.flush_f16_f64_denormals));
    if target.generation() < Generation::Gfx12 {
        settings.field("dx10_clamp", RSRC1, 21, !code.interface.dx10_clamp_off);
        settings.field("ieee_mode", RSRC1, 23, !code.interface.ieee_mode_off);
    }
    if target.supports(Features::WAVE32) {
        settings.field("wavefront_size32", PROPERTIES, 10, !target.wave64);
        settings.field("workgroup_processor_mode", RSRC1, 29, !target.cu_mode);
        settings.field("memory_ordered", RSRC1, 30, true);
        settings.field("forward_progress", RSRC1, 31, true);
    }
    let most_lines = match target.generation() {
        Generation::Gfx9 | Generation::Gfx10 => return,
        Generation::Gfx11 => 63,
        Generation::Gfx12 => 255,
    };
    let lines = (code.bytes.len() as u32).div_ceil(target.instruction_line);
    settings.field("inst_pref_size", RSRC3, 4, lines.min(most_lines));
}

/// The descriptor of `code`, whose first instruction lies `entry` bytes after it.
pub(crate) fn bytes(code: &Code, entry: i64, target: Target) -> [u8; BYTES] {
    let mut words = [0; BYTES / 4];
    for setting in settings(code, target) {
        words[setting.word / 4] |= setting.bits;
    }
    let mut bytes = [0; BYTES];
    bytes.copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
    bytes[ENTRY..ENTRY + 8].copy_from_slice(&entry.to_le_bytes());
    bytes
}
