//! Inlining: replaces each call by a copy of the callee, unless that is a [subroutine](crate::plan_calls). LLVM's
//! counterpart is `always-inline`.
//!
//! A depth-first search of the call graph comes first. It refuses recursion, functions without a body and
//! kernels that would grow too large, before anything is copied. Then calls are replaced from the
//! top down, so that each instruction of the result is copied once.
//!
//! Afterwards the stack slots from the entry blocks of callees stand in the kernel's entry block.

use std::mem::take;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::collections::Lookup;
use wavelift_ir::{
    Access, AddrSpace, Block, BlockData, Contents, Error, FuncId, Function, Inst, Loc, Module, Op, Type,
    Value,
};

use crate::edit::{detach_unreachable, return_to};
use crate::limits::GROWTH;
use crate::rewrite::instructions;

/// Replaces each call in `kernel` by the body that `module` has for it, and says how many instructions that adds.
pub fn inline(module: &Module, kernel: &mut Function) -> Result<u64, Error> {
    if !kernel.may_contain(Contents::CALLS) || calls(module, kernel).next().is_none() {
        return Ok(0);
    }
    let growth = check_call_graph(module, kernel)?;
    kernel.reserve(growth as usize);

    let mut inliner =
        Inliner { module, kernel, slots: Vec::new(), late_slots: 0, last_parts: SecondaryMap::new() };
    let mut next = 0;
    while next < inliner.kernel.blocks.len() {
        inliner.inline_calls_in(Block::new(next));
        next += 1;
    }
    inliner.rename_cut_preds();
    let slots = inliner.slots;
    kernel.blocks[Block::ENTRY].insts.splice(0..0, slots);
    // What follows a call that never returns.
    detach_unreachable(kernel);
    Ok(growth)
}

/// Whether `inst` is a call that is to be replaced.
fn is_inlined(module: &Module, inst: &Inst) -> bool {
    inst.op == Op::Call && !module.functions[FuncId::from_u32(inst.imm)].attributes.is_subroutine
}

fn calls(module: &Module, func: &Function) -> impl Iterator<Item = (FuncId, Loc)> {
    let calls = instructions(func).map(|value| &func[value]).filter(|inst| is_inlined(module, inst));
    calls.map(|call| (FuncId::from_u32(call.imm), call.loc))
}

/// How far the search of the call graph has got with a function that it has met.
#[derive(Clone, Copy)]
enum Visit {
    OnThePath,
    /// Its size with all its calls inlined.
    Done(u64),
}

/// Refuses what cannot be inlined. Returns the number of instructions that the kernel will gain.
fn check_call_graph(module: &Module, kernel: &Function) -> Result<u64, Error> {
    // A table of all functions would cost each kernel as much as the module is long.
    let mut visits = Lookup::<FuncId, Visit>::default();
    // For each function on the path: its id, the calls still to follow, and its size so far.
    let mut path = vec![(None, calls(module, kernel).peekable(), 0)];
    loop {
        let (caller, unfollowed, size) = path.last_mut().expect("the kernel is at the bottom");
        let Some(&(id, loc)) = unfollowed.peek() else {
            let Some(caller) = *caller else { return Ok(*size) };
            visits.insert(caller, Visit::Done(*size));
            path.pop();
            continue;
        };
        let callee = &module.functions[id];
        let refuse =
            |why: &str| Err(Error::new(loc, format!("cannot inline `@{}`: {why}", callee.name)).of_input());
        match visits.get(&id).copied() {
            Some(Visit::OnThePath) => return refuse("it is recursive, and cannot be called here"),
            None if callee.name.starts_with("llvm.") && callee.blocks.is_empty() => {
                let message = format!("unknown or unsupported intrinsic `@{}`", callee.name);
                return Err(Error::new(loc, message).of_input());
            }
            None if callee.blocks.is_empty() => return refuse("it is declared but not defined"),
            None => {
                visits.insert(id, Visit::OnThePath);
                path.push((Some(id), calls(module, callee).peekable(), instructions(callee).count() as u64));
            }
            Some(Visit::Done(callee_size)) if *size + callee_size > GROWTH => {
                return refuse(&format!("the kernel would grow by more than {GROWTH} instructions"));
            }
            Some(Visit::Done(callee_size)) => {
                *size += callee_size;
                unfollowed.next();
            }
        }
    }
}

struct Inliner<'a> {
    module: &'a Module,
    kernel: &'a mut Function,
    /// Stack slots on their way to the entry block.
    slots: Vec<Value>,
    /// How many other slots have been copied.
    late_slots: usize,
    /// For each block that was cut at its calls, the block that now ends as it did.
    last_parts: SecondaryMap<Block, PackedOption<Block>>,
}

impl Inliner<'_> {
    /// Cuts `block` at each call. The call itself becomes the phi that joins the callee's returns.
    fn inline_calls_in(&mut self, block: Block) {
        if !self.kernel.blocks[block].insts.iter().any(|&value| is_inlined(self.module, &self.kernel[value]))
        {
            return;
        }
        let succs = take(&mut self.kernel.blocks[block].succs);
        let mut current = block;
        for value in take(&mut self.kernel.blocks[block].insts) {
            if is_inlined(self.module, &self.kernel[value]) {
                current = self.inline_call(current, value);
            } else if block == Block::ENTRY && self.kernel[value].op == Op::Alloca {
                self.slots.push(value);
            } else {
                self.kernel.blocks[current].insts.push(value);
            }
        }
        self.kernel.blocks[current].succs = succs;
        self.last_parts[block] = current.into();
    }

    /// Makes the old successors of each block that was cut name its last part as their predecessor. A search after
    /// each cut would take quadratic time where the cases of a large switch meet.
    fn rename_cut_preds(&mut self) {
        for block in self.kernel.blocks.keys() {
            let mut preds = take(&mut self.kernel.blocks[block].preds);
            for pred in &mut preds {
                // A first part leads only to its callee, and that edge is already right.
                if let Some(last_part) = self.last_parts[*pred].expand()
                    && self.kernel.blocks[*pred].succs[..] != [block]
                {
                    *pred = last_part;
                }
            }
            self.kernel.blocks[block].preds = preds;
        }
    }

    /// Ends `block` with a copy of the callee, and gives the block that it returns to.
    fn inline_call(&mut self, block: Block, call: Value) -> Block {
        let inst = self.kernel[call];
        let callee = &self.module.functions[FuncId::from_u32(inst.imm)];
        let mut copies = vec![None.into(); callee.value_count()];
        for (index, param) in callee.params.iter().enumerate() {
            let mut arg = self.kernel.arg(call, index);
            if param.copied
                && let Some(pointee) = param.pointee
            {
                arg = self.copy_argument(block, arg, pointee, param.align, inst.loc);
            }
            copies[index] = arg.into();
        }
        let slot_count = self.late_slots;
        let entry = self.copy_body(callee, &mut copies);
        // The slots that the callee makes at run time end when it returns.
        let save = Inst::new(Op::StackSave, Type::ptr(AddrSpace::PRIVATE)).at(inst.loc);
        let top =
            if self.late_slots > slot_count { Some(self.kernel.append(block, save, &[])) } else { None };
        self.kernel.append(block, Inst::new(Op::Jump, Type::VOID).at(inst.loc), &[]);
        self.kernel.add_edge(block, entry);

        let rest = self.kernel.new_block();
        let mut results = Vec::new();
        for copy in (entry.index()..rest.index()).map(Block::new) {
            let Some(&last) = self.kernel.blocks[copy].insts.last() else { continue };
            if self.kernel[last].op == Op::Return {
                results.extend_from_slice(self.kernel.args(last));
                return_to(self.kernel, copy, rest);
            }
        }
        if inst.ty != Type::VOID {
            self.kernel[call] = Inst::new(Op::Phi, inst.ty).at(inst.loc);
            self.kernel.set_args(call, &results);
            self.kernel.blocks[rest].insts.push(call);
        }
        if let Some(top) = top {
            self.kernel.append(rest, Inst::new(Op::StackRestore, Type::VOID).at(inst.loc), &[top]);
        }
        rest
    }

    /// A `byval` argument is a copy that the callee may change.
    fn copy_argument(&mut self, block: Block, source: Value, ty: Type, align: u64, loc: Loc) -> Value {
        let size = self.kernel.constant(Type::I32, self.module.size_of(ty).min(u32::MAX.into()).into());
        let slot_access = Access::aligned(align.max(self.module.align_of(ty)));
        let slot = Inst::new(Op::Alloca, Type::ptr(AddrSpace::PRIVATE)).with_imm(slot_access.to_imm());
        let slot = self.kernel.create(slot.at(loc), &[size]);
        self.slots.push(slot);
        let copy = Inst::new(Op::MemCopy, Type::VOID).with_imm(Access::aligned(align).to_imm());
        self.kernel.append(block, copy.at(loc), &[slot, source, size]);
        match self.kernel[source].ty {
            ty if ty == self.kernel[slot].ty => slot,
            ty => self.kernel.append(block, Inst::new(Op::AddrSpaceCast, ty).at(loc), &[slot]),
        }
    }

    /// Appends the blocks of `callee` to the kernel's, and gives the first.
    fn copy_body(&mut self, callee: &Function, copies: &mut [PackedOption<Value>]) -> Block {
        let entry = self.kernel.blocks.next_key();
        let moved = |block: &Block| Block::new(entry.index() + block.index());
        for (block, data) in callee.blocks.iter() {
            let mut insts = Vec::with_capacity(data.insts.len());
            for &value in &data.insts {
                let copy = self.kernel.create(callee[value], &[]);
                copies[value.index()] = copy.into();
                let is_slot = block == Block::ENTRY && callee[value].op == Op::Alloca;
                if is_slot {
                    self.slots.push(copy);
                } else {
                    self.late_slots +=
                        usize::from(matches!(callee[value].op, Op::Alloca | Op::DynamicAlloca));
                    insts.push(copy);
                }
            }
            let succs = data.succs.iter().map(moved).collect();
            let preds = data.preds.iter().map(moved).collect();
            self.kernel.blocks.push(BlockData { insts, succs, preds });
        }
        let mut args = Vec::new();
        for value in instructions(callee) {
            args.clear();
            args.extend(callee.args(value).iter().map(|&arg| self.copy_of(callee, arg, copies)));
            let copy = self.copy_of(callee, value, copies);
            self.kernel.set_args(copy, &args);
        }
        entry
    }

    /// Constants are copied when first met. They nest only as deep as the reader allows.
    fn copy_of(&mut self, callee: &Function, value: Value, copies: &mut [PackedOption<Value>]) -> Value {
        if let Some(copy) = copies[value.index()].expand() {
            return copy;
        }
        let inst = callee[value];
        let copy = match (inst.op, callee.as_const(value)) {
            (_, Some(bits)) => self.kernel.constant(inst.ty, bits),
            (Op::GlobalAddr, _) => self.kernel.global_addr(inst.ty, EntityRef::new(inst.imm as usize)),
            (Op::ConstList, _) => {
                let members: Vec<_> =
                    callee.args(value).iter().map(|&arg| self.copy_of(callee, arg, copies)).collect();
                self.kernel.create(inst, &members)
            }
            _ => self.kernel.undef(inst.ty),
        };
        copies[value.index()] = copy.into();
        copy
    }
}
