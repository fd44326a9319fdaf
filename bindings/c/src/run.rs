//! The C function that runs a kernel without a GPU. It copies the caller's buffers in, and the bytes that
//! changed back out.

use std::ffi::{c_char, c_void};

use wavelift::sim::{self, Arg, Launch, Program};

use crate::error::{WaveliftError, WaveliftErrorKind};
use crate::pointer::{bytes, string};

/// An argument that points to a global buffer. A run that succeeds writes the bytes that changed to `data`.
pub const WAVELIFT_ARG_BUFFER: u32 = 0;
/// An argument that is the value in `data`.
pub const WAVELIFT_ARG_VALUE: u32 = 1;
/// An argument that points to `size` bytes of LDS. It has no `data`.
pub const WAVELIFT_ARG_LOCAL: u32 = 2;

/// One argument of a kernel.
#[repr(C)]
pub struct WaveliftArg {
    /// One of the `WAVELIFT_ARG_` constants.
    pub kind: u32,
    /// Its bytes. Buffers that overlap are run as separate copies.
    pub data: *mut c_void,
    /// How many there are.
    pub size: usize,
}

/// One dispatch of one kernel.
#[repr(C)]
pub struct WaveliftLaunch {
    /// The kernel's name.
    pub kernel: *const c_char,
    /// Work-items along each axis. Axes that are not used are left 0.
    pub grid: [u32; 3],
    /// The size of a workgroup, likewise.
    pub workgroup: [u32; 3],
    /// The kernel's arguments, in order.
    pub args: *const WaveliftArg,
    /// How many there are.
    pub arg_count: usize,
}

/// Runs a kernel in `size` bytes of a code object, PTX or IR text, on the strict simulator or an interpreter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_run(
    program: *const c_void,
    size: usize,
    launch: &WaveliftLaunch,
    error: Option<&mut *mut WaveliftError>,
) -> bool {
    let Err(reason) = (unsafe { run(bytes(program, size), launch) }) else { return true };
    let kind = match reason {
        sim::Error::Launch(_) => WaveliftErrorKind::Options,
        sim::Error::Fault(_) => WaveliftErrorKind::Fault,
        _ => WaveliftErrorKind::Input,
    };
    WaveliftError::new(kind, reason).store(error);
    false
}

unsafe fn run(program: &[u8], given: &WaveliftLaunch) -> Result<(), sim::Error> {
    let args = if given.args.is_null() {
        &[]
    } else {
        unsafe { std::slice::from_raw_parts(given.args, given.arg_count) }
    };
    let copies: Vec<_> = args.iter().map(|arg| unsafe { copy(arg) }).collect::<Result<_, _>>()?;
    let kernel = unsafe { string(given.kernel) };
    let mut launch =
        Launch::new(&kernel, used_axes(&given.grid), used_axes(&given.workgroup), copies.clone())?;
    Program::load(program)?.run(&mut launch, &mut sim::Options::default())?;
    for ((arg, before), after) in args.iter().zip(&copies).zip(&launch.args) {
        let (Arg::Buffer(before), Arg::Buffer(after)) = (before, after) else { continue };
        // An input may be in read-only memory, or overlap an output.
        for offset in (0..before.len()).filter(|&offset| before[offset] != after[offset]) {
            unsafe { arg.data.cast::<u8>().add(offset).write(after[offset]) };
        }
    }
    Ok(())
}

unsafe fn copy(arg: &WaveliftArg) -> Result<Arg, sim::Error> {
    let contents = || unsafe { bytes(arg.data, arg.size) }.to_vec();
    match arg.kind {
        WAVELIFT_ARG_BUFFER => Ok(Arg::Buffer(contents())),
        WAVELIFT_ARG_VALUE => Ok(Arg::Bytes(contents())),
        WAVELIFT_ARG_LOCAL => Ok(Arg::Local(arg.size.try_into().unwrap_or(u32::MAX))),
        kind => Err(sim::Error::Launch(format!("{kind} is no kind of argument"))),
    }
}

/// `sizes` without the zeros at its end.
fn used_axes(sizes: &[u32; 3]) -> &[u32] {
    let count = sizes.iter().rposition(|&size| size > 0).map_or(0, |last| last + 1);
    &sizes[..count]
}
