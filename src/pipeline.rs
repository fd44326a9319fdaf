//! From a verified module to its output. Each kernel goes through the passes on its own.

use rayon::prelude::*;
use wavelift_ir::{Dialect, Error, FuncId, Function, Lines, Loc, Module, Type};
use wavelift_opt::Context;

use crate::backend::Backend;
use crate::explain::Record;
use crate::passes::{Passes, Timer};
use crate::target::Machine;
use crate::{Family, FileType, KernelStats, Options, Output, Remark, Target};

pub(crate) fn run(mut module: Module, mut job: Job) -> Result<Output, Error> {
    let options = job.options;
    let (ids, kernels) = take_kernels(&mut module);
    let target = common_target(&kernels, options)?;
    for (dialect, triple, family) in
        [(Dialect::Nvptx, "nvptx64", Family::Ptx), (Dialect::R600, "r600", Family::R600)]
    {
        if module.dialect == dialect && target.family() != family {
            return Err(Error::options(
                Loc::NONE,
                format!("this IR is for `{triple}`, and {} is not", target.name()),
            ));
        }
    }
    check_span(target, &kernels, options)?;
    if let Some(kernel) = kernels.iter().find(|kernel| kernel.attributes.reserved_lds > 0)
        && target.family() != Family::Amdgcn
    {
        return Err(Error::new(kernel.loc, format!("fixed addresses in LDS are not supported on {target}")));
    }
    wavelift_opt::align_local_variables(&mut module.globals);
    let result = match target.0 {
        Machine::Amdgcn(backend) => translate(backend, module, ids, kernels, &mut job)?,
        Machine::R600(backend) => translate(backend, module, ids, kernels, &mut job)?,
        Machine::Ptx(backend) => translate(backend, module, ids, kernels, &mut job)?,
    };
    Ok(job.finish(result, target))
}

/// The output, and what each kernel costs. `ids` are the places in `module` that `kernels` came from.
fn translate(
    backend: impl Backend,
    mut module: Module,
    ids: Vec<FuncId>,
    kernels: Vec<Function>,
    job: &mut Job,
) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
    let optimise = |mut kernel, context: &mut Context, passes: &mut Passes| {
        passes.record.iter_mut().for_each(|record| record.input(&module, &kernel));
        backend.optimise(&module, &mut kernel, context, passes)?;
        passes.record.iter_mut().for_each(|record| record.control_flow(&module, &kernel));
        Ok(kernel)
    };
    if job.options.file_type == FileType::Ir {
        let alone =
            |kernel, passes: &mut Passes| optimise(kernel, &mut Context::new(&module.globals), passes);
        let optimised = job.for_each_kernel(&module, kernels, alone)?;
        ids.into_iter().zip(optimised).for_each(|(id, kernel)| module.functions[id] = kernel);
        return Ok((module.to_string().into_bytes(), Vec::new()));
    }
    let compile = |kernel, passes: &mut Passes| {
        let context = &mut Context::new(&module.globals);
        backend.compile(&module, optimise(kernel, context, passes)?, context, passes)
    };
    let compiled = job.for_each_kernel(&module, kernels, compile)?;
    job.timer.restart();
    let linked = backend.link(&module, compiled, job.options.file_type, job.lines.as_mut())?;
    job.timer.lap("link");
    Ok(linked)
}

fn check_span(target: Target, kernels: &[Function], options: &Options) -> Result<(), Error> {
    let fault = match options.stop_after {
        _ if options.start_before.is_some() => {
            "only machine IR can start before a pass, and this is not".into()
        }
        Some(_) if target.family() != Family::Amdgcn => format!("{target} has no machine IR to stop at"),
        Some(_) if options.file_type == FileType::Ir => "the output cannot be both IR and machine IR".into(),
        Some(_) if kernels.is_empty() => "there is no kernel, and so no machine IR to stop at".into(),
        _ => return Ok(()),
    };
    Err(Error::options(Loc::NONE, fault))
}

/// Passes change a kernel while they read the rest of the module. Nothing calls a kernel, so it can leave.
fn take_kernels(module: &mut Module) -> (Vec<FuncId>, Vec<Function>) {
    let kernels =
        module.functions.iter_mut().filter(|(_, func)| func.attributes.kernel && !func.blocks.is_empty());
    let vacancy = || Function::new(String::new(), Vec::new(), Type::VOID);
    // With their number known, the functions are moved once, and not each time their list doubles.
    let kernels = Vec::from_iter(kernels);
    kernels.into_iter().map(|(id, func)| (id, std::mem::replace(func, vacancy()))).unzip()
}

/// A code object has one target.
fn common_target(kernels: &[Function], options: &Options) -> Result<Target, Error> {
    let Some((first, others)) = kernels.split_first() else {
        let message = "no processor is given, and there is no kernel to name one";
        return options.target.ok_or_else(|| Error::options(Loc::NONE, message));
    };
    let target = options.target_for(first)?;
    for kernel in others {
        if options.target_for(kernel)? != target {
            let message =
                format!("this kernel asks for another processor or other modes than `@{}`", first.name);
            return Err(Error::options(kernel.loc, message));
        }
    }
    Ok(target)
}

/// Runs passes over a module's kernels, and gathers what they report.
pub(crate) struct Job<'a> {
    options: &'a Options,
    timer: Timer,
    remarks: Vec<Remark>,
    records: Vec<Record>,
    /// Present if the output is to have line tables.
    pub lines: Option<Lines<'a>>,
}

impl<'a> Job<'a> {
    pub fn new(options: &'a Options, timer: Timer, lines: Option<Lines<'a>>) -> Self {
        Self { options, timer, remarks: Vec::new(), records: Vec::new(), lines }
    }

    /// The results, or the first error, in the order of the kernels, however many threads there are.
    pub fn for_each_kernel<K: Send, T: Send>(
        &mut self,
        module: &Module,
        kernels: Vec<K>,
        work: impl Fn(K, &mut Passes) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let options = self.options;
        let compile = |kernel| {
            let mut passes = Passes::new(module, options);
            // Boxed, so that the list of results is small, and each thread pays for its own memory.
            Box::new((work(kernel, &mut passes), passes))
        };
        let mut results = Vec::with_capacity(kernels.len());
        let gather = |outcome: Box<(Result<T, Error>, Passes)>| {
            let (result, passes) = *outcome;
            passes.timer.totals.into_iter().for_each(|time| time.add_to(&mut self.timer.totals));
            self.remarks.extend(passes.remarks);
            self.records.extend(passes.record);
            result.map(|result| results.push(result))
        };
        if options.parallel && kernels.len() > 1 {
            kernels.into_par_iter().map(compile).collect::<Vec<_>>().into_iter().try_for_each(gather)?;
        } else {
            kernels.into_iter().map(compile).try_for_each(gather)?;
        }
        Ok(results)
    }

    pub fn finish(self, (bytes, kernels): (Vec<u8>, Vec<KernelStats>), target: Target) -> Output {
        Output {
            bytes,
            target,
            kernels,
            times: self.timer.totals,
            remarks: self.remarks,
            records: self.records,
        }
    }
}
