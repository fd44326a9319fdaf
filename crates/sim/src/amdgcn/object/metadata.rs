//! Reads a code object's metadata: the MessagePack note from which HIP learns each kernel's name, arguments and
//! resources. LLVM's `AMDGPUUsage` lists the fields.

use serde::Deserialize;
use wavelift_isa::Features;

use super::descriptor::Descriptor;
use crate::dispatch::{Param, ParamKind, Signature};

#[derive(Deserialize)]
struct Note {
    #[serde(rename = "amdhsa.version")]
    version: [u32; 2],
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Metadata>,
    #[serde(rename = "amdhsa.printf", default)]
    printf_formats: Vec<String>,
}

/// What the note says about one kernel.
#[derive(Debug, Deserialize)]
pub struct Metadata {
    #[serde(rename = ".name")]
    pub name: String,
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_workgroup_size: u32,
    #[serde(rename = ".reqd_workgroup_size")]
    pub required_workgroup: Option<[u32; 3]>,
    #[serde(rename = ".kernarg_segment_size")]
    kernarg_size: u32,
    #[serde(rename = ".kernarg_segment_align")]
    kernarg_align: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    lds_size: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    scratch_size: u32,
    #[serde(rename = ".wavefront_size")]
    wave_size: u32,
    #[serde(rename = ".sgpr_count")]
    sgprs: u32,
    #[serde(rename = ".vgpr_count")]
    vgprs: u32,
    #[serde(rename = ".args", default)]
    args: Vec<Argument>,
}

#[derive(Debug, Deserialize)]
struct Argument {
    #[serde(rename = ".offset")]
    offset: u32,
    #[serde(rename = ".size")]
    size: u32,
    #[serde(rename = ".value_kind")]
    kind: String,
}

/// Reads the MessagePack text of the note: the kernels, and the formats of buffered `printf`.
pub fn parse(note: &[u8]) -> Result<(Vec<Metadata>, Vec<String>), String> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(note);
    reader.set_max_depth(32);
    match Note::deserialize(&mut reader).map_err(|error| format!("its metadata is malformed: {error}"))? {
        Note { version: [1, _], kernels, printf_formats } => Ok((kernels, printf_formats)),
        Note { version, .. } => Err(format!("its metadata has the unknown version {version:?}")),
    }
}

impl Metadata {
    /// HIP sizes a launch from the metadata and plain HSA from the descriptor, so the two must agree.
    pub fn check_against(&self, descriptor: &Descriptor) -> Result<(), String> {
        let target = descriptor.target;
        let mut vector_registers = descriptor.vgprs;
        if target.supports(Features::UNIFIED_AGPRS) {
            vector_registers += descriptor.agprs;
        }
        // The metadata's count includes VCC and the other reserved registers.
        let scalar_registers = descriptor.sgprs + 6;
        let pairs = [
            ("argument size", descriptor.kernarg_size, self.kernarg_size),
            ("LDS size", descriptor.lds_size, self.lds_size),
            ("scratch size", descriptor.scratch_size, self.scratch_size),
            ("wave size", target.wave_size(), self.wave_size),
            ("VGPR count", vector_registers, self.vgprs.max(vector_registers)),
            ("SGPR count", scalar_registers, self.sgprs.max(scalar_registers)),
        ];
        if let Some((what, ours, theirs)) = pairs.into_iter().find(|(_, ours, theirs)| ours != theirs) {
            return Err(format!(
                "the descriptor and the metadata disagree on the {what}: {ours} and {theirs}"
            ));
        }
        if self.max_workgroup_size == 0 || !self.kernarg_align.is_power_of_two() {
            return Err(
                "the metadata needs a largest workgroup size and an alignment for the arguments".into()
            );
        }
        Ok(())
    }

    /// What the kernel asks of the runtime.
    pub fn signature(&self) -> Signature {
        let param =
            |arg: &Argument| Param { offset: arg.offset, size: arg.size, kind: ParamKind::named(&arg.kind) };
        Signature {
            params: self.args.iter().map(param).collect(),
            kernarg_size: self.kernarg_size,
            lds_size: self.lds_size,
            scratch_size: self.scratch_size,
        }
    }
}
