//! Splits a function into a worker with a plain signature, and a wrapper that calls it.
//!
//! The worker's *slots* hold, in order, the launch values and the arguments. A slot is a pointer or a scalar of 32 or
//! 64 bits, and any other value takes one for each of its words. The result is such a scalar, or a tuple of words.
//! What does not fit the registers goes in a block on the caller's stack, whose address is one more parameter:
//!
//! ```text
//! f(a, b)  =  store b, block;  r = f.worker(launch values, a, block);  unpack r        the wrapper
//! f.worker(launch values, a, block)  =  b = load block;  pack f.body(a, b)             the worker
//! ```

use wavelift_ir::{
    Access, AddrSpace, Block, Divergence, FuncId, Function, Inlining, Inst, Intrinsic, Module, Op, Param,
    Type, Value,
};

use super::Convention;
use super::needs::LaunchValue;
use crate::edit::Replacements;
use crate::rewrite::{Emitter, Outcome, Rewriter, Term, Terms, word_count};

const BLOCK_POINTER: Type = Type::ptr(AddrSpace::PRIVATE);

/// Where everything goes in a call of one worker.
struct Layout {
    launch_values: Vec<LaunchValue>,
    /// The types of the function's own parameters, and of its result.
    params: Vec<Type>,
    result: Type,
    /// The types of the slots that are parameters of the worker, and of those that are in the block.
    in_registers: Vec<Type>,
    in_block: Vec<Type>,
    /// How many words of the result come back in the block, from its start.
    result_words_in_block: usize,
    worker_result: Type,
}

fn is_slot(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::I64 | Type::F32 | Type::F64) || (ty.space().is_some() && !ty.is_vector())
}

fn slot_types(module: &Module, ty: Type) -> Vec<Type> {
    if is_slot(ty) { vec![ty] } else { vec![Type::I32; word_count(module, ty)] }
}

impl Layout {
    fn new(module: &Module, func: &Function, launch_values: &[LaunchValue], register_words: usize) -> Self {
        let params: Vec<Type> = func.params.iter().map(|param| param.ty).collect();
        let all = launch_values.iter().map(|value| value.ty()).chain(params.iter().copied());
        let mut in_registers: Vec<Type> = all.flat_map(|ty| slot_types(module, ty)).collect();

        let result_words = word_count(module, func.result);
        let result_words_in_block = if result_words > register_words { result_words } else { 0 };
        let worker_result = match result_words - result_words_in_block {
            0 => Type::VOID,
            _ if is_slot(func.result) => func.result,
            1 => Type::I32,
            words => Type::I32.vector(words as u32),
        };

        let mut in_block = Vec::new();
        let mut words: usize = in_registers.iter().map(|&ty| word_count(module, ty)).sum();
        if words > register_words || result_words_in_block > 0 {
            // The block's address takes a word too.
            while words >= register_words
                && let Some(last) = in_registers.pop()
            {
                words -= word_count(module, last);
                in_block.push(last);
            }
            in_block.reverse();
        }
        let launch_values = launch_values.to_vec();
        Self {
            launch_values,
            params,
            result: func.result,
            in_registers,
            in_block,
            result_words_in_block,
            worker_result,
        }
    }

    fn block_bytes(&self) -> u32 {
        let arguments: u32 = self.in_block.iter().map(|ty| ty.bytes()).sum();
        arguments.max(4 * self.result_words_in_block as u32)
    }

    fn worker_params(&self) -> Vec<Param> {
        let block = if self.block_bytes() > 0 { Some(BLOCK_POINTER) } else { None };
        self.in_registers.iter().copied().chain(block).map(Param::new).collect()
    }
}

/// Leaves the wrapper in the place of function `id`, and returns the worker. That has the function's name. It has yet
/// to have the body inlined, and to [read its launch values](read_launch_values).
pub fn split(
    module: &mut Module,
    id: FuncId,
    launch_values: &[LaunchValue],
    convention: Convention,
) -> FuncId {
    let mut body = std::mem::take(&mut module.functions[id]);
    let layout = Layout::new(module, &body, launch_values, convention.register_words);
    let name = std::mem::take(&mut body.name);
    let loc = body.loc;
    body.name = format!("{name}.wavelift.body");
    body.attributes.inlining = Inlining::Always;
    let body = module.functions.push(body);

    let wrapper_params = layout.params.iter().map(|&ty| Param::new(ty)).collect();
    let mut wrapper = Function::new(format!("{name}.wavelift.wrapper"), wrapper_params, layout.result);
    let mut worker = Function::new(name, layout.worker_params(), layout.worker_result);
    wrapper.loc = loc;
    worker.loc = loc;
    write_body(&mut worker, |emitter| call_body(emitter, module, &layout, body, convention));
    let worker = module.functions.push(worker);
    write_body(&mut wrapper, |emitter| call_worker(emitter, module, &layout, worker));
    module.functions[id] = wrapper;
    worker
}

/// Gives `func` one block, which returns the result of what `emit` emits.
fn write_body(func: &mut Function, emit: impl Fn(&Emitter) -> Option<Term>) {
    let block = func.new_block();
    func.append(block, Inst::new(Op::Return, Type::VOID).at(func.loc), &[]);
    Rewriter::new(func).all_blocks(|term| {
        let result = emit(term.emitter);
        term.emitter.op(Op::Return, Type::VOID, result.as_slice());
        Outcome::Drop
    });
}

fn parameter(emitter: &Emitter, index: usize) -> Term<'_> {
    emitter.term(Value::from_u32(index as u32))
}

/// An access to the block.
fn word_aligned(op: Op) -> Inst {
    Inst::new(op, BLOCK_POINTER).with_imm(Access::aligned(4).to_imm())
}

fn store_all<'e>(block: Term<'e>, values: &[Term<'e>]) {
    let mut offset = 0;
    for &value in values {
        block.emitter.store_part(word_aligned(Op::Store), block, offset, value);
        offset += u64::from(value.ty.bytes());
    }
}

fn load_all<'e>(block: Term<'e>, types: &[Type]) -> Terms<'e> {
    let mut values = Terms::new();
    let mut offset = 0;
    for &ty in types {
        values.push(block.emitter.load_part(word_aligned(Op::Load), block, offset, ty));
        offset += u64::from(ty.bytes());
    }
    values
}

/// The wrapper's code.
fn call_worker<'e>(
    emitter: &'e Emitter,
    module: &Module,
    layout: &Layout,
    worker: FuncId,
) -> Option<Term<'e>> {
    let launch_values = layout.launch_values.iter().map(|&value| match value {
        LaunchValue::Intrinsic(intrinsic, ty) => emitter.intrinsic(intrinsic, ty, &[]),
        LaunchValue::Lds(global) => {
            let address = emitter.func_mut().global_addr(value.ty(), global);
            emitter.term(address)
        }
    });
    let mut slots = Terms::new();
    for value in launch_values.chain((0..layout.params.len()).map(|index| parameter(emitter, index))) {
        if is_slot(value.ty) {
            slots.push(value);
        } else {
            slots.extend(value.to_words(module));
        }
    }
    if layout.block_bytes() > 0 {
        let block =
            emitter.emit(word_aligned(Op::Alloca), &[emitter.int(Type::I32, layout.block_bytes().into())]);
        store_all(block, &slots[layout.in_registers.len()..]);
        slots.truncate(layout.in_registers.len());
        slots.push(block);
    }
    let call = emitter.emit(Inst::new(Op::Call, layout.worker_result).with_imm(worker.as_u32()), &slots);
    if layout.result == Type::VOID {
        return None;
    }
    let words = match layout.worker_result {
        Type::VOID if layout.result_words_in_block == 0 => Terms::new(),
        Type::VOID => load_all(slots[slots.len() - 1], &vec![Type::I32; layout.result_words_in_block]),
        _ if is_slot(layout.result) => return Some(call),
        _ => emitter.untuple(call),
    };
    Some(emitter.value_of(module, layout.result, &words))
}

/// The worker's code. Each launch value is an operand of a `Freeze`, for [`read_launch_values`] to find.
fn call_body<'e>(
    emitter: &'e Emitter,
    module: &Module,
    layout: &Layout,
    body: FuncId,
    convention: Convention,
) -> Option<Term<'e>> {
    let block = || parameter(emitter, layout.in_registers.len());
    let mut slots: Terms = (0..layout.in_registers.len()).map(|index| parameter(emitter, index)).collect();
    if !layout.in_block.is_empty() {
        slots.extend(load_all(block(), &layout.in_block));
    }
    let mut rest = &slots[..];
    let mut next_value = |ty: Type| {
        let (own, others) = rest.split_at(slot_types(module, ty).len());
        rest = others;
        if is_slot(ty) { own[0] } else { emitter.value_of(module, ty, own) }
    };
    for &launch_value in &layout.launch_values {
        let mut value = next_value(launch_value.ty());
        // An argument comes in a register of each lane, which hides that they all agree.
        if convention.passes_launch_values
            && !matches!(launch_value, LaunchValue::Intrinsic(it, _) if it.divergence() == Divergence::Divergent)
        {
            value = value.intrinsic(Intrinsic::ReadFirstLane);
        }
        value.unary(Op::Freeze);
    }
    let args: Terms = layout.params.iter().map(|&ty| next_value(ty)).collect();

    let result = emitter.emit(Inst::new(Op::Call, layout.result).with_imm(body.as_u32()), &args);
    if layout.result_words_in_block > 0 {
        store_all(block(), &result.to_words(module));
    }
    match layout.worker_result {
        Type::VOID => None,
        _ if is_slot(layout.result) => Some(result),
        _ => Some(emitter.tuple(&result.to_words(module))),
    }
}

/// Makes a worker whose calls are inlined take each of its `launch_values` from its arguments.
pub fn read_launch_values(worker: &mut Function, launch_values: &[LaunchValue]) {
    let entry = worker.blocks[Block::ENTRY].insts.iter().copied();
    let received: Vec<Value> = entry.filter(|&value| worker[value].op == Op::Freeze).collect();
    let mut replacements = Replacements::default();
    for value in (0..worker.value_count() as u32).map(Value::from_u32) {
        let Some(wanted) = LaunchValue::of(worker, value) else { continue };
        if let Some(index) = launch_values.iter().position(|&other| other == wanted) {
            replacements.insert(value, received[index]);
        }
    }
    replacements.apply(worker);
}
