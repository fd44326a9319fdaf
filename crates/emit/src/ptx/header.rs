//! Writes what stands before the body of a PTX function: its name, its parameters and its launch bounds.

use wavelift_ir::{AddrSpace, Function, Type};
use wavelift_mir::ptx::{Extent, Kernel, Param};

use crate::text::append;

/// The declaration of a `.param` variable.
pub(super) fn declaration(name: &str, extent: Extent) -> String {
    match extent {
        Extent { size: size @ (4 | 8), align } if align == size => format!(".param .b{} {name}", 8 * size),
        Extent { size, align } => format!(".param .align {align} .b8 {name}[{size}]"),
    }
}

/// Declares a function that is called, which PTX needs before the first call.
pub(super) fn write_prototype(out: &mut String, callee: &Function, name: &str, is_external: bool) {
    let result = (callee.result != Type::VOID).then(|| Extent::of_passed(callee.result));
    let params: Vec<_> =
        callee.params.iter().map(|param| Param::Bytes(Extent::of_passed(param.ty))).collect();
    out.push_str(if is_external { "\n.extern " } else { "\n" });
    write_subroutine(out, name, result, &params);
    out.push_str(";\n");
}

pub(super) fn write(out: &mut String, kernel: &Kernel, name: &str) {
    out.push('\n');
    if kernel.attributes.is_subroutine {
        write_subroutine(out, name, kernel.result, &kernel.params);
        out.push('\n');
    } else {
        append!(out, ".visible .entry {name}");
        write_params(out, &kernel.params);
        out.push('\n');
        write_launch_bounds(out, kernel);
    }
}

fn write_subroutine(out: &mut String, name: &str, result: Option<Extent>, params: &[Param]) {
    match result {
        Some(result) => append!(out, ".func ({}) {name}", declaration("$return", result)),
        None => append!(out, ".func {name}"),
    }
    write_params(out, params);
}

fn write_params(out: &mut String, params: &[Param]) {
    out.push('(');
    for (number, param) in params.iter().enumerate() {
        out.push_str(if number == 0 { "\n\t" } else { ",\n\t" });
        match *param {
            // The driver refuses a whole module in which a kernel has a `.ptr .shared` parameter.
            Param::Pointer(AddrSpace::LOCAL, _) => append!(out, ".param .u64 $param{number}"),
            Param::Pointer(space, align) => {
                let space = match space {
                    AddrSpace::GLOBAL | AddrSpace::CONSTANT => " .global",
                    _ => "",
                };
                append!(out, ".param .u64 .ptr{space} .align {align} $param{number}")
            }
            Param::Bytes(extent) => out.push_str(&declaration(&format!("$param{number}"), extent)),
        }
    }
    out.push_str("\n)");
}

fn write_launch_bounds(out: &mut String, kernel: &Kernel) {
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
