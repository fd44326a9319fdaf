//! Decides which functions are *subroutines*, whose calls stay calls, and gives those a signature that a back end
//! can implement. All other functions are inlined. This works on the whole module, before any pass.
//!
//! 1. [`graph`] builds the call graph, and [`cost`] chooses the subroutines.
//! 2. [`needs`] finds what each takes from the launch, such as the work-item's id.
//! 3. [`signature`] splits each into a *worker* and a *wrapper*, as GHC does (Gill and Hutton, *The Worker/Wrapper
//!    Transformation*). The worker takes only what fits registers. The wrapper has the old signature, calls the
//!    worker, and is inlined. So no call has to be rewritten.

mod cost;
mod graph;
mod hidden;
mod needs;
mod signature;

use wavelift_ir::{Attributes, Error, FuncId, Function, Inlining, Module};

use self::cost::Reason;
use self::graph::CallGraph;
use self::needs::LaunchValue;

/// What a family of targets offers to calls.
#[derive(Clone, Copy, Debug)]
pub struct Convention {
    /// How many words of arguments, and of results, go in registers: at least 2. The rest go through the stack.
    pub register_words: usize,
    /// Whether a subroutine can learn about the launch only from its caller. The addresses of variables in LDS come
    /// from there in any case, so that each kernel names all that it needs.
    pub passes_launch_values: bool,
}

/// Makes the subroutines that `kernels` need, and returns them. They call nothing but each other.
pub fn plan_calls(
    module: &mut Module,
    kernels: &mut [Function],
    convention: Convention,
) -> Result<Vec<FuncId>, Error> {
    if module.functions.values().all(|func| func.blocks.is_empty()) {
        return Ok(Vec::new());
    }
    let graph = CallGraph::new(module, kernels);
    let mut chosen = cost::choose_subroutines(module, &graph);
    if chosen.is_empty() {
        return Ok(Vec::new());
    }
    let needs = needs::of_each_function(module, &graph);
    chosen.retain(|&(id, _)| !needs[id].must_be_inlined);
    for (kernel, node) in kernels.iter_mut().zip(&graph.kernels) {
        let of_callees = node.calls.iter().map(|&(callee, _)| needs[callee].hidden_reads);
        kernel.attributes.unread_hidden = !of_callees.fold(hidden::reads(kernel), |all, own| all | own);
    }

    let callers: Vec<&Attributes> =
        graph.kernels_with_calls().map(|index| &kernels[index].attributes).collect();
    if callers.iter().any(|caller| float_modes(caller) != float_modes(callers[0])) {
        if let Some(&(id, _)) = chosen.iter().find(|&&(_, reason)| reason == Reason::Recursion) {
            let message =
                "a recursive function needs all kernels with calls to have the same floating-point modes";
            return Err(Error::new(module.functions[id].loc, message));
        }
        return Ok(Vec::new());
    }

    let attributes = worker_attributes(&callers);
    let mut workers = Vec::new();
    for (&(id, _), subroutine_number) in chosen.iter().zip(0..) {
        let mut launch_values = needs[id].launch_values.clone();
        launch_values.retain(|value| convention.passes_launch_values || matches!(value, LaunchValue::Lds(_)));
        let worker = signature::split(module, id, &launch_values, convention);
        let objective = module.functions[id].attributes.objective;
        module.functions[worker].attributes =
            Attributes { subroutine_number, objective, ..attributes.clone() };
        workers.push((worker, launch_values));
    }
    for &(id, ref launch_values) in &workers {
        let mut worker = module.functions[id].clone();
        crate::inline(module, &mut worker)?;
        signature::read_launch_values(&mut worker, launch_values);
        module.functions[id] = worker;
    }
    Ok(workers.into_iter().map(|(id, _)| id).collect())
}

/// The modes that a launch sets, and that hold in every function that it runs.
fn float_modes(attributes: &Attributes) -> [bool; 4] {
    [attributes.flush_f32, attributes.flush_f16_f64, attributes.ieee_mode_off, attributes.dx10_clamp_off]
}

/// The attributes of a function that any of these kernels may call.
fn worker_attributes(kernels: &[&Attributes]) -> Attributes {
    let [flush_f32, flush_f16_f64, ieee_mode_off, dx10_clamp_off] = float_modes(kernels[0]);
    let least_waves = kernels.iter().filter_map(|kernel| Some(kernel.waves_per_simd?.0)).max();
    Attributes {
        waves_per_simd: least_waves.map(|least| (least, u32::MAX)),
        is_subroutine: true,
        inlining: Inlining::Never,
        max_workgroup_size: kernels.iter().map(|kernel| kernel.workgroup_limit()).max(),
        flush_f32,
        flush_f16_f64,
        ieee_mode_off,
        dx10_clamp_off,
        ..Attributes::default()
    }
}
