//! Runs one kernel at each stage of its compilation.

use wavelift::{Options, Target};
use wavelift_ir::{Error, Function, Module, print_function, read, verify_function};
use wavelift_opt as opt;
use wavelift_sim::{Launch, interp};

use crate::harness::execute::simulate;

/// Runs the kernel of `text` as written, and then in every later form. `difference` describes what is
/// wrong with a later run, given the first and whether denormal `float`s are unreliable. Gives the lowered kernel.
pub fn compare_runs(
    text: &str,
    launch: &Launch,
    difference: impl Fn(&Launch, &Launch, bool) -> Option<String>,
) -> Function {
    let module = read(text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    let (id, written) = module.functions.iter().find(|(_, func)| func.attributes.kernel).unwrap();
    let interpret = |kernel: &Function| {
        let mut module = module.clone();
        let mut launch = launch.clone();
        module.functions[id] = kernel.clone();
        let outcome = interp::run(&module, &mut launch, &interp::Options::default());
        outcome.unwrap_or_else(|error| panic!("{error} in\n{}", print_function(&module, kernel)));
        launch
    };
    let expected = interpret(written);

    let mut kernel = written.clone();
    for (stage, passes) in [("lowered", lower as fn(&_, &mut _) -> _), ("folded", fold)] {
        passes(&module, &mut kernel).unwrap_or_else(|error| panic!("{stage}: {error} in\n{text}"));
        if let Some(fault) = difference(&expected, &interpret(&kernel), false) {
            panic!("{stage}: {fault}\n{}", print_function(&module, &kernel));
        }
    }
    let r600 = ["cypress", "cayman"][text.len() % 2];
    for cpu in ["gfx1100", "gfx950", r600, "sm_70"] {
        let mut options = Options::new(Target::parse(cpu, "").unwrap());
        options.verify = true;
        let object = wavelift::compile(text, &options).map_err(|error| error.to_string());
        if cpu == r600 && object.as_ref().is_err_and(|refusal| is_beyond_r600(text, refusal)) {
            continue;
        }
        if cpu == "sm_70" && object.as_ref().is_err_and(|refusal| refusal.contains("llvm.amdgcn.readlane")) {
            continue;
        }
        let found = object.and_then(|object| simulate(&object.bytes, launch));
        let may_flush = cpu == r600 || cpu == "sm_70" && text.contains("atomicrmw fadd");
        if let Some(fault) = found.map_or_else(Some, |found| difference(&expected, &found, may_flush)) {
            panic!("{cpu}: {fault}\n{text}");
        }
    }
    kernel
}

/// Whether `refusal` is one that R600 must give, of something that `text` really has.
fn is_beyond_r600(text: &str, refusal: &str) -> bool {
    let reasons = [
        ("`double`", "double"),
        ("`double`", "bfloat"),
        ("atomic", "atomicrmw"),
        ("atomic", "cmpxchg"),
        ("generic pointers", "ptr"),
        ("cannot do `llvm.amdgcn.", "amdgcn.read"),
    ];
    reasons.iter().any(|(reason, construct)| refusal.contains(reason) && text.contains(construct))
}

/// The passes that make IR legal, without the folding that could hide their mistakes.
fn lower(module: &Module, kernel: &mut Function) -> Result<(), Error> {
    opt::inline(module, kernel)?;
    verify_function(module, kernel)?;
    opt::split_aggregates(module, kernel)?;
    opt::promote(kernel);
    opt::infer_spaces(module, kernel);
    verify_function(module, kernel)?;
    opt::legalise_types(module, kernel, Default::default())?;
    opt::lower_switches(kernel);
    opt::amdgcn::expand(
        kernel,
        &mut opt::Context::new(&module.globals),
        opt::amdgcn::AtomicSupport::default(),
    );
    verify_function(module, kernel)?;
    opt::check_legal(kernel, |_| false)
}

fn fold(module: &Module, kernel: &mut Function) -> Result<(), Error> {
    opt::simplify(kernel, &mut opt::Context::new(&module.globals));
    opt::dead_code(kernel);
    verify_function(module, kernel)?;
    opt::check_legal(kernel, |_| false)
}
