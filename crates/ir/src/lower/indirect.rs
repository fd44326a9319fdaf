//! Function pointers and indirect calls, by *defunctionalisation* (Reynolds, *Definitional Interpreters for
//! Higher-Order Programming Languages*).
//!
//! A module is linked before it is compiled, so an indirect call can only reach a function of the module whose
//! address is taken. That address is therefore just a number which stands for the function. A call through a pointer
//! calls a *dispatcher*, which switches on the number and makes a direct call:
//!
//! ```text
//! call %p(%x)    =>    call @dispatch(%p, %x)        @dispatch:  switch %p:  17 => @f(%x),  42 => @g(%x),  else trap
//! ```
//!
//! So every call in the IR names its callee. Lanes that hold different pointers part at an ordinary branch, a small
//! virtual function can be inlined, and the registers and stack that a kernel needs are known.
//!
//! The number comes from the function's name alone. A pointer that another module made therefore traps, unless it is
//! to a function of the same name.

use super::Lowering;
use super::body::Body;
use crate::collections::OrderedMap;
use crate::error::{Fallible, refuse, shown};
use crate::{Block, FuncId, Function, Inst, Intrinsic, Loc, Op, Param, Type, Value, limits};

/// Addresses are multiples of this. C++ keeps a flag in the lowest bit of a pointer to a member function.
const ADDRESS_ALIGN: u32 = 4;

/// The type of a result, and those of the parameters.
type Signature = (Type, Vec<Type>);

/// What is known so far about a module's function pointers.
#[derive(Default)]
pub(super) struct FunctionPointers {
    /// The function at each address that has been taken.
    targets: OrderedMap<u32, FuncId>,
    /// The dispatcher for each signature that is called indirectly, and its first call. It gets its body last.
    dispatchers: OrderedMap<Signature, (FuncId, Loc)>,
}

impl Lowering {
    /// The address of a function, as a `ty`. The function needs a body only if the module
    /// [has indirect calls](Self::has_indirect_calls).
    pub(super) fn function_address(&mut self, loc: Loc, id: FuncId, ty: Type) -> Fallible<Value> {
        if ty.space().is_none() || ty.is_vector() {
            let name = shown(self.module.functions[id].name.as_bytes());
            return refuse(loc, format!("the address of the function `@{name}` must be a pointer"));
        }
        let mut address = checksum(&self.module.functions[id].name).wrapping_mul(ADDRESS_ALIGN);
        while address == 0 || *self.pointers.targets.entry(address).or_insert(id) != id {
            address = address.wrapping_add(ADDRESS_ALIGN);
        }
        Ok(self.body.func.constant(ty, address.into()))
    }

    /// A call of the function that `pointer` stands for.
    pub fn indirect_call(&mut self, pointer: Value, result: Type, args: &[Value]) -> Value {
        let signature = (result, args.iter().map(|&arg| self.type_of(arg)).collect());
        let dispatcher = match self.pointers.dispatchers.get(&signature) {
            Some(&(dispatcher, _)) => dispatcher,
            None => {
                let name = format!("__wavelift_dispatch_{}", self.pointers.dispatchers.len());
                let dispatcher = self.declare_function(name);
                self.pointers.dispatchers.insert(signature, (dispatcher, self.body.loc));
                dispatcher
            }
        };
        let address = self.body.emit(Inst::new(Op::PtrToInt, Type::I32), &[pointer]);
        let call = Inst::new(Op::Call, result).with_imm(dispatcher.as_u32());
        self.body.emit(call, &[&[address], args].concat())
    }

    /// Whether the functions whose addresses are taken may be called, and so must be read.
    pub fn has_indirect_calls(&self) -> bool {
        !self.pointers.dispatchers.is_empty()
    }

    /// Gives each dispatcher its body, once all functions have been read.
    pub fn finish_indirect_calls(&mut self) -> Fallible<()> {
        let FunctionPointers { targets, dispatchers } = std::mem::take(&mut self.pointers);
        let mut candidates = OrderedMap::<Signature, Vec<(u32, FuncId)>>::default();
        for (address, id) in targets {
            let func = &self.module.functions[id];
            if !func.blocks.is_empty() && !func.attributes.kernel {
                let signature = (func.result, func.params.iter().map(|param| param.ty).collect());
                candidates.entry(signature).or_default().push((address, id));
            }
        }
        for (signature, (id, loc)) in dispatchers {
            let cases = candidates.get(&signature).map_or(&[][..], Vec::as_slice);
            self.finished_size += cases.len() * (signature.1.len() + 3);
            if self.finished_size > limits::INSTRUCTIONS {
                return super::too_many_instructions(loc);
            }
            let name = std::mem::take(&mut self.module.functions[id].name);
            self.module.functions[id] = dispatcher(name, &signature, cases, loc);
        }
        Ok(())
    }
}

/// The 32-bit FNV-1a hash, which is the same on every host.
fn checksum(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |sum, byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// A function that takes an address and the arguments of `signature`, and calls the one of `cases` at that address.
fn dispatcher(name: String, signature: &Signature, cases: &[(u32, FuncId)], loc: Loc) -> Function {
    let (result, types) = signature;
    let params = [Type::I32].iter().chain(types).map(|&ty| Param::new(ty)).collect();
    let mut func = Function::new(name, params, *result);
    func.loc = loc;
    let mut body = Body::new(func, 0);
    let values: Vec<Value> = (0..=types.len() as u32).map(Value::from_u32).collect();

    let entry = body.func.new_block();
    // The first is the default.
    let blocks: Vec<Block> = (0..=cases.len()).map(|_| body.func.new_block()).collect();
    let mut operands = vec![values[0]];
    operands.extend(cases.iter().map(|&(address, _)| body.func.constant(Type::I32, address.into())));
    body.close_block(entry, Op::Switch, &operands, &blocks);

    body.emit(Inst::new(Op::Intrinsic(Intrinsic::Trap), Type::VOID), &[]);
    body.close_block(blocks[0], Op::Unreachable, &[], &[]);
    for (&block, &(_, callee)) in blocks[1..].iter().zip(cases) {
        let call = body.emit(Inst::new(Op::Call, *result).with_imm(callee.as_u32()), &values[1..]);
        let returned = if *result == Type::VOID { &[][..] } else { &[call] };
        body.close_block(block, Op::Return, returned, &[]);
    }
    body.func
}
