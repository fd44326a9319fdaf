//! Answers `__nvvm_reflect`, with which NVIDIA's libraries ask what they are compiled for, like LLVM's `NVVMReflect`.
//!
//! The side of a branch that an answer rules out may hold what the processor lacks. So that side is removed here,
//! before any pass can refuse it.

use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Error, FuncId, Function, GlobalId, Module, Op, Value};

use crate::edit::Replacements;
use crate::rewrite::instructions;
use crate::simplify::evaluate;
use crate::simplify_cfg;

const NAMES: [&str; 3] = ["__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect"];

/// Removing a side may leave a phi constant, which decides further branches. This many steps of that are followed.
const ROUNDS: usize = 4;

/// Answers every question in `module` and its `kernels`, for an architecture such as 80.
pub fn answer_reflection(
    module: &mut Module,
    kernels: &mut [Function],
    architecture: u32,
) -> Result<(), Error> {
    let named = module.functions.iter().filter(|(_, func)| NAMES.contains(&func.name.as_str()));
    let reflects: Vec<FuncId> = named.map(|(id, _)| id).collect();
    if reflects.is_empty() {
        return Ok(());
    }
    for func in module.functions.values_mut().chain(kernels) {
        let is_question = |&value: &Value| {
            func[value].op == Op::Call && reflects.contains(&FuncId::from_u32(func[value].imm))
        };
        let questions: Vec<Value> = instructions(func).filter(is_question).collect();
        if questions.is_empty() {
            continue;
        }
        let mut answers = Replacements::default();
        for question in questions {
            let Some(key) = asked_global(func, question).and_then(|id| module.globals[id].data.as_deref())
            else {
                let message = "`__nvvm_reflect` must take one constant string, and give an integer";
                return Err(Error::new(func[question].loc, message));
            };
            let answer = match key.split(|&byte| byte == 0).next() {
                Some(b"__CUDA_ARCH") => 10 * u64::from(architecture),
                Some(b"__CUDA_FTZ") => module.reflect_ftz,
                _ => 0,
            };
            answers.insert(question, func.constant(func[question].ty, answer.into()));
        }
        answers.apply(func);
        for _ in 0..ROUNDS {
            let changed = fold_integers(func);
            simplify_cfg(func);
            if !changed {
                break;
            }
        }
    }
    Ok(())
}

/// The variable that holds the name for which `question` asks.
fn asked_global(func: &Function, question: Value) -> Option<GlobalId> {
    let ty = func[question].ty;
    let &[mut pointer] = func.args(question) else { return None };
    // Unreachable code may have a cycle of casts.
    for _ in 0..ROUNDS {
        if matches!(func[pointer].op, Op::AddrSpaceCast | Op::Bitcast) {
            pointer = func.arg(pointer, 0);
        }
    }
    let is_valid = func[pointer].op == Op::GlobalAddr && ty.is_int() && !ty.is_vector();
    is_valid.then(|| GlobalId::from_u32(func[pointer].imm))
}

/// Folds the integer operations whose operands are all constants, and says whether there were any.
fn fold_integers(func: &mut Function) -> bool {
    let mut constants = Replacements::default();
    let mut changed = false;
    for block in Cfg::new(func).order {
        for position in func.phis(block).len()..func.blocks[block].insts.len() {
            let value = func.blocks[block].insts[position];
            constants.rewrite(func, value);
            if func.args(value).iter().all(|&arg| func[arg].ty.is_int())
                && func[value].ty.is_int()
                && let Some(constant) = evaluate(func, value)
            {
                constants.insert(value, constant);
                changed = true;
            }
        }
    }
    constants.apply(func);
    changed
}
