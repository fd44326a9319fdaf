//! From a verified module to its output. Each kernel goes through the passes on its own.

use rayon::prelude::*;
use wavelift_ir::{Dialect, Error, FuncId, Function, Loc, Module, Type};

use crate::backend::Backend;
use crate::passes::{Passes, Timer};
use crate::target::Machine;
use crate::{Family, FileType, KernelStats, Options, Output, Target};

pub(crate) fn run(mut module: Module, options: &Options, mut timer: Timer) -> Result<Output, Error> {
    let (ids, kernels) = take_kernels(&mut module);
    let target = common_target(&kernels, options)?;
    for (dialect, triple, family) in
        [(Dialect::Nvptx, "nvptx64", Family::Ptx), (Dialect::R600, "r600", Family::R600)]
    {
        if module.dialect == dialect && target.family() != family {
            return Err(Error::new(
                Loc::NONE,
                format!("this IR is for `{triple}`, and {} is not", target.name()),
            ));
        }
    }
    wavelift_opt::align_local_variables(&mut module.globals);
    let (bytes, kernels) = match target.0 {
        Machine::Amdgcn(backend) => translate(backend, module, ids, kernels, options, &mut timer)?,
        Machine::R600(backend) => translate(backend, module, ids, kernels, options, &mut timer)?,
        Machine::Ptx(backend) => translate(backend, module, ids, kernels, options, &mut timer)?,
    };
    Ok(Output { bytes, target, kernels, times: timer.totals })
}

/// The output, and what each kernel costs. `ids` are the places in `module` that `kernels` came from.
fn translate(
    backend: impl Backend,
    mut module: Module,
    ids: Vec<FuncId>,
    kernels: Vec<Function>,
    options: &Options,
    timer: &mut Timer,
) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
    let job = Job { module: &module, options };
    let optimise = |mut kernel, passes: &mut Passes| {
        backend.optimise(&module, &mut kernel, passes)?;
        Ok(kernel)
    };
    if options.file_type == FileType::Ir {
        let optimised = job.for_each_kernel(kernels, timer, optimise)?;
        ids.into_iter().zip(optimised).for_each(|(id, kernel)| module.functions[id] = kernel);
        return Ok((module.to_string().into_bytes(), Vec::new()));
    }
    let compile = |kernel, passes: &mut Passes| backend.compile(&module, optimise(kernel, passes)?, passes);
    let compiled = job.for_each_kernel(kernels, timer, compile)?;
    timer.restart();
    let linked = backend.link(&module, compiled, options.file_type)?;
    timer.lap("link");
    Ok(linked)
}

/// Passes change a kernel while they read the rest of the module. Nothing calls a kernel, so it can leave.
fn take_kernels(module: &mut Module) -> (Vec<FuncId>, Vec<Function>) {
    let kernels =
        module.functions.iter_mut().filter(|(_, func)| func.attributes.kernel && !func.blocks.is_empty());
    let vacancy = || Function::new(String::new(), Vec::new(), Type::VOID);
    kernels.map(|(id, func)| (id, std::mem::replace(func, vacancy()))).unzip()
}

/// A code object has one target.
fn common_target(kernels: &[Function], options: &Options) -> Result<Target, Error> {
    let Some((first, others)) = kernels.split_first() else {
        return Err(Error::new(
            Loc::NONE,
            "there is no kernel; define one with `define amdgpu_kernel void` or `define ptx_kernel void`",
        ));
    };
    let target = options.target_for(first)?;
    for kernel in others {
        if options.target_for(kernel)? != target {
            let message =
                format!("this kernel asks for another processor or other modes than `@{}`", first.name);
            return Err(Error::new(kernel.loc, message));
        }
    }
    Ok(target)
}

struct Job<'a> {
    module: &'a Module,
    options: &'a Options,
}

impl Job<'_> {
    /// The results, or the first error, in the order of the kernels, however many threads there are.
    fn for_each_kernel<T: Send>(
        &self,
        kernels: Vec<Function>,
        timer: &mut Timer,
        work: impl Fn(Function, &mut Passes) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let compile = |kernel| {
            let mut passes = Passes::new(self.module, self.options);
            (work(kernel, &mut passes), passes.timer.totals)
        };
        let mut gather = |(result, times): (Result<T, Error>, Vec<crate::PassTime>)| {
            times.into_iter().for_each(|time| time.add_to(&mut timer.totals));
            result
        };
        if self.options.parallel && kernels.len() > 1 {
            kernels.into_par_iter().map(compile).collect::<Vec<_>>().into_iter().map(&mut gather).collect()
        } else {
            kernels.into_iter().map(compile).map(&mut gather).collect()
        }
    }
}
