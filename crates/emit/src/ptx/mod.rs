//! Writes a module as PTX text, as LLVM's `NVPTXAsmPrinter` does. NVIDIA's `ptxas`, or its driver, compiles that further.
//!
//! Every name and number in it follows from the program alone: variables and kernels keep the order of
//! the source, and registers and labels are numbered as the text first meets them.

mod body;
mod header;
mod names;
mod variables;

use wavelift_ir::{Error, Lines, Module};
use wavelift_isa::ptx::Processor;
use wavelift_mir::ptx::Kernel;

use crate::directives::Directives;
use crate::statistics::Statistics;
use crate::text::append;
use names::Names;
use variables::Variables;

/// The text of a module with these kernels and subroutines, and what each kernel costs as far as is known before `ptxas`.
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
    for (&id, callee) in &names.callees {
        header::write_prototype(&mut out, &module.functions[id], &callee.name, callee.is_external);
    }

    let mut statistics = Vec::with_capacity(kernels.len());
    for (kernel, name) in kernels.iter().zip(&names.kernels) {
        let start = out.len();
        header::write(&mut out, kernel, name);
        body::write(&mut out, module, kernel, &names, &variables, &mut directives);
        if kernel.attributes.is_subroutine {
            continue;
        }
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
