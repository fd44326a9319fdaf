//! The C functions that make a compiler, set its options and compile a module.

use std::ffi::{c_char, c_void};

use wavelift::{Compiler, FileType, OptLevel, Options};

use crate::error::{WaveliftError, WaveliftErrorKind};
use crate::output::WaveliftOutput;
use crate::pointer::{bytes, string};

/// A target, options, and libraries to link against.
pub struct WaveliftCompiler(Compiler);

/// A compiler for a processor such as "gfx1100", in modes such as "+wavefrontsize64,+cumode".
/// Either may be NULL. What they leave open, the IR's `target-cpu` and `target-features` choose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_compiler_new(
    cpu: *const c_char,
    features: *const c_char,
    error: Option<&mut *mut WaveliftError>,
) -> Option<Box<WaveliftCompiler>> {
    let cpu = if cpu.is_null() { None } else { Some(unsafe { string(cpu) }) };
    let features = unsafe { string(features) };
    match Options::with_defaults_from_ir(cpu.as_deref(), &features) {
        Ok(options) => Some(Box::new(WaveliftCompiler(Compiler::new(options)))),
        Err(reason) => {
            WaveliftError::new(WaveliftErrorKind::Options, reason).store(error);
            None
        }
    }
}

/// Chooses assembly text as the output, in place of a code object.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_compiler_set_assembly(compiler: &mut WaveliftCompiler, assembly: bool) {
    compiler.0.options_mut().file_type = if assembly { FileType::Assembly } else { FileType::Object };
}

/// Chooses whether the output has line tables. The code is the same.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_compiler_set_debug_info(compiler: &mut WaveliftCompiler, debug_info: bool) {
    compiler.0.options_mut().debug_info = debug_info;
}

/// Chooses whether the code is optimised, as it is at first. If not, as with `-O0`, it compiles sooner and runs slower.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_compiler_set_optimise(compiler: &mut WaveliftCompiler, optimise: bool) {
    compiler.0.options_mut().opt_level = if optimise { OptLevel::Full } else { OptLevel::None };
}

/// Sets the bytes of LDS that each launch will add to a kernel's own. On amdgcn they count towards occupancy.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_compiler_set_dynamic_lds(compiler: &mut WaveliftCompiler, bytes: u32) {
    compiler.0.options_mut().dynamic_lds = bytes;
}

/// Chooses whether any floating-point product may be fused with a sum, whatever its flags in the IR.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_compiler_set_fp_fusion(compiler: &mut WaveliftCompiler, fp_fusion: bool) {
    compiler.0.options_mut().fp_fusion = fp_fusion;
}

/// Links a copy of `size` bytes of bitcode or IR text into all that is compiled from now on. Errors call it `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_compiler_link(
    compiler: &mut WaveliftCompiler,
    name: *const c_char,
    text: *const c_void,
    size: usize,
) {
    unsafe { compiler.0.link(&string(name), bytes(text, size)) }
}

/// Compiles the kernels in `size` bytes of LLVM bitcode or IR text. Errors and line tables call it `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_compile(
    compiler: &WaveliftCompiler,
    name: *const c_char,
    text: *const c_void,
    size: usize,
    error: Option<&mut *mut WaveliftError>,
) -> Option<Box<WaveliftOutput>> {
    let name = unsafe { string(name) };
    let text = unsafe { bytes(text, size) };
    match compiler.0.compile(&name, text) {
        Ok(output) => Some(Box::new(WaveliftOutput::new(output))),
        Err(reason) => {
            WaveliftError::of_compiler(&reason, &name).store(error);
            None
        }
    }
}

/// Frees a compiler, or does nothing for NULL. Its outputs live on.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_compiler_free(compiler: Option<Box<WaveliftCompiler>>) {
    drop(compiler);
}
