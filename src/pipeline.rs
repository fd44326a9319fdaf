//! The driver: from a verified module to its output. Each kernel goes through its family's passes on its own, and so
//! does each subroutine, which the passes call a kernel too.

use rayon::prelude::*;
use wavelift_ir::{Dialect, Error, ErrorKind, FuncId, Function, Lines, Loc, Module};

use crate::backend::Backend;
use crate::explain::Record;
use crate::pass_manager::{Compilation, Report, Timer};
use crate::target::Machine;
use crate::{Family, FileType, KernelStats, OptLevel, Options, Output, Remark, Target};

/// A module whose kernels have been taken out, so that passes can change them while they read the rest.
pub(crate) struct Program {
    pub module: Module,
    pub kernels: Vec<Function>,
    /// The places in `module` that they came from.
    ids: Vec<FuncId>,
    pub target: Target,
}

pub(crate) fn run(module: Module, mut job: Job) -> Result<Output, Error> {
    let program = prepare(module, job.options)?;
    let target = program.target;
    let result = match target.0 {
        Machine::Amdgcn(backend) => translate(backend, program, &mut job)?,
        Machine::R600(backend) => translate(backend, program, &mut job)?,
        Machine::Ptx(backend) => translate(backend, program, &mut job)?,
    };
    Ok(job.finish(result, target))
}

/// Chooses the target, checks that it suits the module and the options, and readies the module for it.
pub(crate) fn prepare(mut module: Module, options: &Options) -> Result<Program, Error> {
    if options.fp_fusion {
        wavelift_opt::allow_contraction(&mut module);
    }
    let (ids, mut kernels) = take_kernels(&mut module);
    if let Some(subarch) = &module.subarch {
        for kernel in kernels.iter_mut().filter(|kernel| kernel.attributes.target_cpu.is_empty()) {
            kernel.attributes.target_cpu = subarch.processor();
        }
    }
    let target = common_target(&kernels, options)?;
    if let Some(subarch) = module.subarch.as_ref().filter(|subarch| !subarch.allows(target.name())) {
        return Err(Error::options(
            Loc::NONE,
            format!("this IR is for `{subarch}`, and {} is not", target.name()),
        ));
    }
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
    match target.0 {
        Machine::Amdgcn(backend) => backend.prepare(&mut module, &mut kernels)?,
        Machine::R600(backend) => backend.prepare(&mut module, &mut kernels)?,
        Machine::Ptx(backend) => backend.prepare(&mut module, &mut kernels)?,
    }
    Ok(Program { module, kernels, ids, target })
}

/// The output, and what each kernel costs.
fn translate<B: Backend>(
    backend: B,
    program: Program,
    job: &mut Job,
) -> Result<(Vec<u8>, Vec<KernelStats>), Error> {
    let Program { mut module, mut kernels, mut ids, .. } = program;
    let options = job.options;
    if let Some(convention) = backend.convention(&kernels, options) {
        for id in wavelift_opt::plan_calls(&mut module, &mut kernels, convention)? {
            kernels.push(take_body(&mut module.functions[id]));
            ids.push(id);
        }
    }
    if options.file_type == FileType::Ir {
        let optimised = job.for_each_kernel(kernels, |kernel| {
            let compilation = optimise(&module, options, options.opt_level, backend, kernel)?;
            Ok((compilation.kernel, compilation.report))
        })?;
        for (id, kernel) in ids.into_iter().zip(optimised) {
            module.functions[id] = kernel;
        }
        return Ok((module.to_string().into_bytes(), Vec::new()));
    }
    let functions = kernels.into_iter().zip(ids);
    let tasks = functions.map(|(func, id)| Task::new(&mut module, options, backend, func, id)).collect();
    let compiled = job.for_each_kernel(tasks, |task| match task {
        Task::Waiting(kernel) => compile_kernel(&module, options, backend, kernel),
        Task::Finished(result) => result,
    })?;
    job.timer.restart();
    if options.listing {
        let (text, _) = backend.link(&module, compiled.clone(), FileType::Assembly, job.lines.as_mut())?;
        job.listing = String::from_utf8_lossy(&text).into_owned();
    }
    let linked = backend.link(&module, compiled, job.options.file_type, job.lines.as_mut())?;
    job.timer.lap("link");
    Ok(linked)
}

/// A function on its way to being compiled.
enum Task<B: Backend> {
    Waiting(Function),
    Finished(Result<(B::Code, Report), Error>),
}

impl<B: Backend> Task<B> {
    /// Compiles `func` at once if its callers need to know about its code. It was `id` in `module`.
    fn new(module: &mut Module, options: &Options, backend: B, mut func: Function, id: FuncId) -> Self {
        if !func.attributes.is_subroutine || !backend.goes_before_callers(&mut func, options) {
            return Self::Waiting(func);
        }
        let result = compile_kernel(module, options, backend, func);
        if let Ok((code, _)) = &result {
            backend.inform_callers(code, &mut module.functions[id].attributes);
        }
        Self::Finished(result)
    }
}

/// Runs all passes over `kernel`. One that is refused at `-O0` is optimised after all, since it may rely on that: for
/// an operand to become a constant, for code to turn out dead, or to fit a limit of the hardware.
fn compile_kernel<B: Backend>(
    module: &Module,
    options: &Options,
    backend: B,
    kernel: Function,
) -> Result<(B::Code, Report), Error> {
    let compile_at = |level, kernel| -> Result<_, Error> {
        let mut compilation = optimise(module, options, level, backend, kernel)?;
        Ok((B::generate(&mut compilation)?, compilation.report))
    };
    if options.opt_level == OptLevel::Full {
        return compile_at(OptLevel::Full, kernel);
    }
    let refusal = match compile_at(OptLevel::None, kernel.clone()) {
        Err(error) if error.kind == ErrorKind::Target => error,
        result => return result,
    };
    let (code, mut report) = compile_at(OptLevel::Full, kernel.clone())?;
    if options.remarks {
        let message = format!("optimised despite -O0, because otherwise {}", refusal.message);
        report.remarks.insert(0, Remark { kernel: kernel.name, pass: "O0", message });
    }
    Ok((code, report))
}

/// Runs the middle end over `kernel`.
fn optimise<'a, B: Backend>(
    module: &'a Module,
    options: &'a Options,
    level: OptLevel,
    backend: B,
    kernel: Function,
) -> Result<Compilation<'a, B>, Error> {
    let mut compilation = Compilation { level, ..Compilation::new(module, options, backend, kernel) };
    if let Some(record) = &mut compilation.report.record {
        record.input(module, &compilation.kernel);
    }
    compilation.run(0..B::position(B::FIRST_BACK_END_PASS))?;
    if let Some(record) = &mut compilation.report.record {
        record.control_flow(module, &compilation.kernel);
    }
    Ok(compilation)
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

/// Nothing calls a kernel, so it can leave its module.
fn take_kernels(module: &mut Module) -> (Vec<FuncId>, Vec<Function>) {
    let kernels =
        module.functions.iter_mut().filter(|(_, func)| func.attributes.kernel && !func.blocks.is_empty());
    // With their number known, the functions are moved once, and not each time their list doubles.
    let kernels = Vec::from_iter(kernels);
    kernels.into_iter().map(|(id, func)| (id, std::mem::take(func))).unzip()
}

/// Takes a subroutine out of its module, and leaves a declaration for its callers.
fn take_body(func: &mut Function) -> Function {
    let mut declaration = Function::new(func.name.clone(), func.params.clone(), func.result);
    declaration.attributes = func.attributes.clone();
    std::mem::replace(func, declaration)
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
    listing: String,
    /// Present if the output is to have line tables.
    pub lines: Option<Lines<'a>>,
}

impl<'a> Job<'a> {
    pub fn new(options: &'a Options, timer: Timer, lines: Option<Lines<'a>>) -> Self {
        Self { options, timer, remarks: Vec::new(), records: Vec::new(), listing: String::new(), lines }
    }

    /// The results, or the first error, in the order of the kernels, however many threads there are.
    pub fn for_each_kernel<K: Send, T: Send>(
        &mut self,
        kernels: Vec<K>,
        work: impl Fn(K) -> Result<(T, Report), Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let options = self.options;
        // Boxed, so that the list of results is small, and each thread pays for its own memory.
        let compile = |kernel| work(kernel).map(Box::new);
        let mut results = Vec::with_capacity(kernels.len());
        let gather = |outcome: Result<Box<(T, Report)>, Error>| {
            let (result, report) = *outcome?;
            for time in report.timer.totals {
                time.add_to(&mut self.timer.totals);
            }
            self.remarks.extend(report.remarks);
            self.records.extend(report.record);
            results.push(result);
            Ok(())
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
            listing: self.listing,
            target,
            kernels,
            times: self.timer.totals,
            remarks: self.remarks,
            records: self.records,
        }
    }
}
