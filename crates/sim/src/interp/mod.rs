//! The IR interpreter: the reference semantics of a kernel, against which compiled code is tested. It plays the
//! part of LLVM's `lli` or Cranelift's interpreter.
//!
//! It runs the IR as read, or after any pass, and shares no arithmetic with the compiler.
//!
//! Work-items run in waves, in lockstep, so that cross-lane operations mean something. Lanes that diverge at a
//! branch reconverge as early as they can. Workgroups run one after another, and the waves of one run
//! round-robin.
//!
//! Every bit of every value knows whether it is undefined. `undef`, `poison`, memory that nothing wrote, a
//! broken `nsw` promise and a division by zero all give such bits. They may be computed with and stored, but it
//! is a fault for one to decide a branch or an address.
//!
//! | Module | Job |
//! |---|---|
//! | `setup`, `layout` | place the globals, the arguments and each function's values |
//! | `wave`, `frame` | the main loop, calls, divergence and reconvergence |
//! | `cell`, `numbers`, `mode` | values with their undefined bits, narrow formats, and the floating-point mode |
//! | `evaluate`, `integer`, `fp` | operations that depend only on their operands |
//! | `assembly` | inline assembly that has no instructions |
//! | `access`, `buffer`, `lds` | loads, stores and atomics |
//! | `lanes`, `warp`, `matrix`, `hardware`, `conversions`, `reductions` | intrinsics |

mod access;
mod assembly;
mod buffer;
mod cell;
mod conversions;
mod evaluate;
mod fp;
mod frame;
mod hardware;
mod integer;
mod lanes;
mod layout;
mod lds;
mod matrix;
mod mode;
mod numbers;
mod reductions;
mod setup;
#[cfg(test)]
mod tests;
mod warp;
mod wave;

use wavelift_ir::{Loc, Module};

use crate::float8::Variant;
use crate::{DEFAULT_STEP_LIMIT, Error, Launch};
use setup::Machine;

/// How to interpret.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The lanes of a wave: 32 or 64. If not given, 64, unless a WMMA has the operands for 32.
    pub wave_size: Option<u32>,
    /// Whether 8-bit floats have the FNUZ formats, as on gfx942, rather than those of OCP.
    pub fnuz: bool,
    /// How many instructions the work-items may execute, all together.
    pub step_limit: u64,
    /// Whether storing undefined bits to global memory is a fault. Padding makes correct programs
    /// do so, but for one that is known not to, this shows a pass's mistake where it surfaces.
    pub defined_stores: bool,
    /// The text that the module was read from, so that a report can quote it.
    pub source: &'a [u8],
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            wave_size: None,
            fnuz: false,
            step_limit: DEFAULT_STEP_LIMIT,
            defined_stores: false,
            source: &[],
        }
    }
}

impl Options<'_> {
    fn float8(&self) -> Variant {
        if self.fnuz { Variant::Fnuz } else { Variant::Ocp }
    }
}

/// Runs `launch` on a verified module, and leaves the results in its buffers.
///
/// Returns how many instructions the work-items executed.
pub fn run(module: &Module, launch: &mut Launch, options: &Options) -> Result<u64, Error> {
    if let Some(size) = options.wave_size.filter(|size| !matches!(size, 32 | 64)) {
        return Err(Error::Launch(format!("a wave has 32 or 64 lanes, not {size}")));
    }
    let (program, mut machine) = setup::load(module, launch, options)?;
    let outcome =
        launch.workgroups().try_for_each(|workgroup| wave::run_workgroup(&program, &mut machine, workgroup));
    let Machine { global, dispatch, steps, .. } = machine;
    // A failed `assert` prints before it traps.
    launch.printed = dispatch.printed(&global, &module.printf_formats);
    outcome?;
    dispatch.finish(&global, launch);
    Ok(steps)
}

/// The number and text of the line at `loc`, or what stands there in bitcode.
fn quote(source: &[u8], loc: Loc) -> Option<String> {
    let input = wavelift_ir::Source { name: "", text: source };
    if input.is_bitcode() {
        return Some(input.describe(loc.offset()?));
    }
    let (before, after) = source.split_at_checked(loc.offset()?)?;
    let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
    let text = after.split(|&byte| byte == b'\n').next()?;
    Some(format!("line {line}: {}", String::from_utf8_lossy(&text[..text.len().min(200)]).trim_end()))
}
