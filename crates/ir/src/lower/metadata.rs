//! What metadata means: that of instructions, that of functions, and the module's `printf` formats.
//!
//! LLVM lets any pass drop an instruction's metadata, so none of it can change what a program means. It only
//! promises, allows or advises. The kinds that help this compiler become flags, and the rest are skipped. A kernel's
//! metadata is different, since it may tell the runtime what to do.

use super::Lowering;
use super::attributes::FunctionAttributes;
use crate::error::{Fallible, refuse, shown};
use crate::{AddrSpace, Flags, Loc, Promises, Unrolling, limits, spelling};

/// A metadata node that the reader has not decoded yet. Its kind says what shape it has, and most are never looked
/// at, so lowering calls exactly one of the methods that consume it.
pub(crate) trait Node {
    fn loc(&self) -> Loc;
    /// Decodes a list of integers, in two's complement.
    fn integers(self) -> Fallible<Vec<u128>>;
    /// Decodes a list of one `float`.
    fn float(self) -> Fallible<f32>;
    /// Decodes a list of strings, and calls `visit` for each.
    fn strings(self, visit: impl FnMut(Loc, &[u8]) -> Fallible<()>) -> Fallible<()>;
    /// Calls `visit` for each member that is a *property*: a list of a name, and perhaps an integer.
    fn properties(self, visit: impl FnMut(&[u8], Option<u128>)) -> Fallible<()>;
    fn skip(self) -> Fallible<()>;
}

/// The error, in units in the last place, that `!fpmath` must allow for [`Flags::LOOSE_ULP`].
const LOOSE_ULPS: f32 = 2.5;

/// What the metadata of an instruction comes to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Attachments {
    pub flags: Flags,
    pub promises: Promises,
    pub unrolling: Unrolling,
}

impl Attachments {
    /// Takes one attachment, such as `!fpmath`, by its name without the `!`.
    pub fn add(&mut self, kind: &[u8], node: impl Node) -> Fallible<()> {
        let flag = spelling::attachment::parse(kind).unwrap_or_default();
        let promise = spelling::promise::parse(kind).unwrap_or_default();
        if flag == Flags::LOOSE_ULP {
            self.flags.set(flag, node.float()? >= LOOSE_ULPS);
        } else if promise == Promises::NOT_PRIVATE {
            self.promises.set(promise, ranges_contain(&node.integers()?, AddrSpace::PRIVATE.0.into()));
        } else if kind == b"llvm.loop" {
            node.properties(|name, number| {
                self.unrolling = Unrolling::from_property(name, number).unwrap_or(self.unrolling);
            })?;
        } else {
            self.flags |= flag;
            self.promises |= promise;
            node.skip()?;
        }
        Ok(())
    }
}

/// Whether `number` lies in one of the half-open ranges that `bounds` lists. They have 32 bits, and may wrap.
fn ranges_contain(bounds: &[u128], number: u32) -> bool {
    let (ranges, _) = bounds.as_chunks();
    ranges.iter().any(|&[start, end]| number.wrapping_sub(start as u32) < end.wrapping_sub(start) as u32)
}

impl FunctionAttributes {
    /// Takes one attachment of the function, by its name without the `!`.
    pub fn add_metadata(&mut self, loc: Loc, kind: &[u8], node: impl Node) -> Fallible<()> {
        let attributes = &mut self.attributes;
        match kind {
            b"reqd_work_group_size" => attributes.required_workgroup = Some(workgroup_shape(node)?),
            b"llvm.amdgcn.lds.kernel.id" => {
                attributes.lds_kernel_id = node.integers()?.first().map(|&id| id as u32)
            }
            b"kernel_arg_base_type" | b"kernel_arg_type_qual" if attributes.kernel => {
                node.strings(check_opencl_argument)?
            }
            b"associated" if attributes.kernel => {
                return refuse(
                    loc,
                    "`!associated` marks a kernel that other kernels launch, which is not supported",
                );
            }
            _ => node.skip()?,
        }
        Ok(())
    }
}

fn workgroup_shape(node: impl Node) -> Fallible<[u32; 3]> {
    let loc = node.loc();
    let Ok(sizes) = <[u128; 3]>::try_from(node.integers()?) else {
        return refuse(loc, "`!reqd_work_group_size` needs three sizes");
    };
    Ok(sizes.map(|size| u32::try_from(size).unwrap_or(u32::MAX)))
}

/// Refuses the kinds of OpenCL argument for which a runtime passes an object of its own.
fn check_opencl_argument(loc: Loc, name: &[u8]) -> Fallible<()> {
    // Such as `image2d_t` and `image1d_array_t`.
    let is_image = matches!(name.strip_prefix(b"image"), Some([b'1'..=b'3', b'd', .., b't']));
    if is_image || matches!(name, b"sampler_t" | b"queue_t" | b"pipe") {
        return refuse(loc, format!("a kernel argument of the kind `{}` is not supported", shown(name)));
    }
    Ok(())
}

impl Lowering {
    /// Takes one of the strings that `!llvm.printf.fmts` lists.
    pub fn add_printf_format(&mut self, loc: Loc, bytes: Vec<u8>) -> Fallible<()> {
        let unit = &mut self.units[self.unit];
        unit.format_bytes += bytes.len();
        if unit.format_bytes > limits::NAME_BYTES {
            let limit = limits::NAME_BYTES >> 20;
            return refuse(loc, format!("the formats are longer than the limit of {limit} MiB"));
        }
        let Ok(format) = String::from_utf8(bytes) else {
            return refuse(loc, "a format of `printf` must be UTF-8");
        };
        self.module.printf_formats.push(format);
        Ok(())
    }
}
