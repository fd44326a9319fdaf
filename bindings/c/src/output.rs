//! The result of compiling, for C: the bytes of the output, and each kernel's statistics.

use std::ffi::{CString, c_char, c_void};

use wavelift::{KernelStats, Output};

use crate::pointer::terminated;

/// A compiled module.
pub struct WaveliftOutput {
    /// With a zero after the last.
    bytes: Vec<u8>,
    kernels: Vec<WaveliftKernel>,
    /// What the kernels point to.
    _names: Vec<CString>,
}

/// What a kernel costs. Only the library makes these, and may add fields at the end.
#[repr(C)]
pub struct WaveliftKernel {
    /// Its name.
    pub name: *const c_char,
    /// Vector registers.
    pub vgprs: u32,
    /// Accumulation registers.
    pub agprs: u32,
    /// Scalar registers.
    pub sgprs: u32,
    /// How many vector registers were spilled.
    pub vgpr_spills: u32,
    /// How many scalar registers were spilled.
    pub sgpr_spills: u32,
    /// Bytes of LDS in a workgroup, before any that the launch adds.
    pub lds_bytes: u32,
    /// Bytes of scratch for each work-item.
    pub scratch_bytes: u32,
    /// Waves per SIMD.
    pub occupancy: u32,
    /// Bytes of machine code.
    pub code_bytes: u32,
}

impl WaveliftOutput {
    pub(crate) fn new(Output { mut bytes, kernels, .. }: Output) -> Self {
        bytes.push(0);
        let names: Vec<_> = kernels.iter().map(|kernel| terminated(&kernel.name)).collect();
        let describe = |(kernel, name): (&KernelStats, &CString)| WaveliftKernel {
            name: name.as_ptr(),
            vgprs: kernel.vgprs,
            agprs: kernel.agprs,
            sgprs: kernel.sgprs,
            vgpr_spills: kernel.vgpr_spills,
            sgpr_spills: kernel.sgpr_spills,
            lds_bytes: kernel.lds_bytes,
            scratch_bytes: kernel.scratch_bytes,
            occupancy: kernel.occupancy,
            code_bytes: kernel.code_bytes,
        };
        Self { bytes, kernels: kernels.iter().zip(&names).map(describe).collect(), _names: names }
    }
}

/// The code object or text. A zero byte follows it, so text can be used as a string.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_output_data(output: &WaveliftOutput) -> *const c_void {
    output.bytes.as_ptr().cast()
}

/// The size of the data, without that zero.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_output_size(output: &WaveliftOutput) -> usize {
    output.bytes.len() - 1
}

/// The kernel at `index` in the order of the input, or NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_output_kernel(output: &WaveliftOutput, index: usize) -> Option<&WaveliftKernel> {
    output.kernels.get(index)
}

/// Frees an output, or does nothing for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_output_free(output: Option<Box<WaveliftOutput>>) {
    drop(output);
}
