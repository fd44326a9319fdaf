//! PTX text.
//!
//! Every name and number in it follows from the program alone: variables and kernels keep the order of
//! the source, and registers and labels are numbered as the text first meets them.

mod body;
mod names;
mod variables;

use std::fmt::Write;

use wavelift_ir::{AddrSpace, Error, Lines, Module};
use wavelift_isa::ptx::Processor;
use wavelift_mir::ptx::{Extent, Kernel, Param};

use crate::Statistics;
use crate::debug::Directives;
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
    _ = writeln!(
        out,
        ".version {}\n.target {}\n.address_size 64",
        version.max(processor.version),
        processor.name
    );
    let mut directives = Directives::new(lines);
    directives.files(&mut out, kernels.iter().flat_map(|kernel| &kernel.insts).map(|inst| inst.loc));
    variables.write(&mut out, &names);

    let statistics = kernels.iter().zip(&names.kernels).map(|(kernel, name)| {
        let start = out.len();
        write_header(&mut out, kernel, name);
        body::write(&mut out, kernel, &names, &variables, &mut directives);
        Statistics {
            name: name.to_string(),
            lds_bytes: kernel.shared_bytes as u32,
            scratch_bytes: kernel.stack_bytes as u32,
            code_bytes: (out.len() - start) as u32,
            ..Statistics::default()
        }
    });
    let statistics = statistics.collect();
    Ok((out, statistics))
}

fn write_header(out: &mut String, kernel: &Kernel, name: &str) {
    _ = write!(out, "\n.visible .entry {name}(");
    for (number, param) in kernel.params.iter().enumerate() {
        out.push_str(if number == 0 { "\n\t.param " } else { ",\n\t.param " });
        _ = match *param {
            // The driver refuses a whole module in which a kernel has a `.ptr .shared` parameter.
            Param::Pointer(AddrSpace::LOCAL, _) => write!(out, ".u64 $param{number}"),
            Param::Pointer(space, align) => {
                let space = match space {
                    AddrSpace::GLOBAL | AddrSpace::CONSTANT => " .global",
                    _ => "",
                };
                write!(out, ".u64 .ptr{space} .align {align} $param{number}")
            }
            Param::Bytes(Extent { size: size @ (4 | 8), align }) if align == size => {
                write!(out, ".b{} $param{number}", 8 * size)
            }
            Param::Bytes(Extent { size, align }) => write!(out, ".align {align} .b8 $param{number}[{size}]"),
        };
    }
    out.push_str("\n)\n");

    let attributes = &kernel.attributes;
    if let Some([x, y, z]) = attributes.required_workgroup {
        _ = writeln!(out, ".reqntid {x}, {y}, {z}");
    }
    let most = attributes.max_workgroup_size.filter(|_| attributes.required_workgroup.is_none());
    let bounds = [
        (".maxntid", most),
        (".minnctapersm", attributes.min_workgroups),
        (".maxnreg", attributes.max_registers),
    ];
    for (directive, bound) in bounds {
        if let Some(bound @ 1..) = bound {
            _ = writeln!(out, "{directive} {bound}");
        }
    }
}
