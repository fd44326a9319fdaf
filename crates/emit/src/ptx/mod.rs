//! Writes a module as PTX text, as LLVM's `NVPTXAsmPrinter` does. NVIDIA's `ptxas`, or its driver, compiles that further.
//!
//! Every name and number in it follows from the program alone: variables and kernels keep the order of
//! the source, and registers and labels are numbered as the text first meets them.

mod body;
mod names;
mod variables;

use wavelift_ir::{AddrSpace, Error, Lines, Module};
use wavelift_isa::ptx::Processor;
use wavelift_mir::ptx::{Extent, Kernel, Param};

use crate::directives::Directives;
use crate::statistics::Statistics;
use crate::text::append;
use names::Names;
use variables::Variables;

/// The text of a module with these kernels, and what each one costs as far as is known before `ptxas`.
pub fn link(
    module: &Module,
    kernels: &[Kernel],
    processor: Processor,
    lines: Option<&mut Lines>,
) -> Result<(String, Vec<Statistics>), Error> {
    let names = Names::new(module, kernels);
    let variables = Variables::new(module, kernels)?;
    let version = kernels.iter().map(|kernel| kernel.version).fold(variables.version(), Ord::max);
    let mut out = String::with_capacity(kernels.iter().map(|kernel| 256 + 32 * kernel.insts.len()).sum());
    append!(
        out,
        ".version {}\n.target {}\n.address_size 64\n",
        version.max(processor.version),
        processor.name
    );
    let mut directives = Directives::new(lines);
    directives.files(&mut out, kernels.iter().flat_map(|kernel| &kernel.insts).map(|inst| inst.loc));
    variables.write(&mut out, &names);

    let mut statistics = Vec::with_capacity(kernels.len());
    for (kernel, name) in kernels.iter().zip(&names.kernels) {
        let start = out.len();
        write_header(&mut out, kernel, name);
        body::write(&mut out, module, kernel, &names, &variables, &mut directives);
        statistics.push(Statistics {
            name: name.to_string(),
            lds_bytes: kernel.shared_bytes as u32,
            scratch_bytes: kernel.stack_bytes as u32,
            code_bytes: (out.len() - start) as u32,
            ..Statistics::default()
        });
    }
    Ok((out, statistics))
}

/// Writes the kernel's name, its parameters and its launch bounds.
fn write_header(out: &mut String, kernel: &Kernel, name: &str) {
    append!(out, "\n.visible .entry {name}(");
    for (number, param) in kernel.params.iter().enumerate() {
        out.push_str(if number == 0 { "\n\t.param " } else { ",\n\t.param " });
        match *param {
            // The driver refuses a whole module in which a kernel has a `.ptr .shared` parameter.
            Param::Pointer(AddrSpace::LOCAL, _) => append!(out, ".u64 $param{number}"),
            Param::Pointer(space, align) => {
                let space = match space {
                    AddrSpace::GLOBAL | AddrSpace::CONSTANT => " .global",
                    _ => "",
                };
                append!(out, ".u64 .ptr{space} .align {align} $param{number}")
            }
            Param::Bytes(Extent { size: size @ (4 | 8), align }) if align == size => {
                append!(out, ".b{} $param{number}", 8 * size)
            }
            Param::Bytes(Extent { size, align }) => append!(out, ".align {align} .b8 $param{number}[{size}]"),
        }
    }
    out.push_str("\n)\n");

    let attributes = &kernel.attributes;
    if let Some([x, y, z]) = attributes.required_workgroup {
        append!(out, ".reqntid {x}, {y}, {z}\n");
    }
    // PTX does not allow both `.reqntid` and `.maxntid`.
    let most = if attributes.required_workgroup.is_none() { attributes.max_workgroup_size } else { None };
    let bounds = [
        (".maxntid", most),
        (".minnctapersm", attributes.min_workgroups),
        (".maxnreg", attributes.max_registers),
    ];
    for (directive, bound) in bounds {
        if let Some(bound @ 1..) = bound {
            append!(out, "{directive} {bound}\n");
        }
    }
}
