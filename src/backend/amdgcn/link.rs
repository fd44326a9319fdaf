//! Joins a module's kernels into a code object, assembly text or machine IR.

use wavelift_emit as emit;
use wavelift_ir::{Error, Lines, Loc};
use wavelift_isa::{Target, Usage};
use wavelift_mir::program::{Data, Kernel};
use wavelift_mir::text::{self, Form};

use crate::{FileType, KernelStats};

/// A kernel that has gone as far as it was to go.
#[derive(Clone)]
pub(crate) struct Compiled {
    pub product: Product,
    /// For a subroutine, the registers that it used after `lower`. No later pass adds any.
    pub usage: Usage,
}

#[derive(Clone)]
pub(crate) enum Product {
    /// Its instructions, if text or a line table needs them, and its bytes.
    Encoded(Option<Box<Kernel>>, Box<emit::Code>),
    /// As the pass with this name left it.
    Stopped(&'static str, Box<Form>),
}

pub(super) fn link(
    compiled: Vec<Compiled>,
    data: Data,
    file_type: FileType,
    lines: Option<&mut Lines>,
    target: Target,
) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
    let mut kernels = Vec::new();
    let mut codes = Vec::with_capacity(compiled.len());
    let mut stopped = Vec::new();
    let mut last_pass = None;
    for kernel in compiled {
        match kernel.product {
            Product::Encoded(kernel, code) => {
                kernels.extend(kernel.map(|kernel| *kernel));
                codes.push(*code);
            }
            Product::Stopped(pass, form) => {
                last_pass = Some((pass.into(), Loc::NONE));
                stopped.push(*form);
            }
        }
    }
    emit::include_callees(&mut codes, target)?;
    let bytes = match (last_pass, file_type) {
        (Some(after), _) => text::Module { target, after, data, kernels: stopped }.to_string().into_bytes(),
        (None, FileType::Assembly) => emit::assembly_with_lines(&kernels, &data, target, lines)?.into_bytes(),
        (None, _) => {
            let table = lines.map(|lines| emit::LineTable::new(&kernels, lines, target));
            emit::link_with_lines(&codes, &data, target, table.as_ref())?
        }
    };
    Ok((bytes, codes.iter().filter(|code| code.is_kernel()).map(|code| code.statistics(target)).collect()))
}
