//! Calls, returns and the stack, by the [`Convention`]. LLVM's counterpart is `SITargetLowering::LowerCall`.
//!
//! A call is an opaque instruction with fixed operands, which clobbers the caller-saved registers. The stack pointer
//! and the return address are ordinary values, so no register is reserved for them.

use wavelift_ir::{Attributes, FuncId, Op as IrOp, Value};
use wavelift_isa::Reg;
use wavelift_mir::{Bank, Body, Budget, Constraint, Convention, OccupancyLimits, Op, Order, Signature, Word};

use super::Selector;
use super::memory::Words;
use super::operands::Reusable;
use super::value::Val;

/// What a subroutine is given beside its arguments.
#[derive(Clone, Copy)]
pub struct Linkage {
    /// Where its frame starts.
    stack_pointer: Word,
    return_address: Val,
}

/// What bounds the registers of a function with these attributes.
pub fn occupancy_limits(attributes: &Attributes) -> OccupancyLimits {
    OccupancyLimits {
        waves_per_simd: attributes.waves_per_simd,
        workgroup_size: attributes.workgroup_limit(),
        lds_bytes: 0,
    }
}

impl Selector<'_> {
    fn convention_of(&self, subroutine: &Attributes) -> Convention {
        let budget = Budget::new(occupancy_limits(subroutine), self.target).capped(self.register_caps);
        Convention::new(&budget).widened(subroutine.used_sgprs, subroutine.used_vgprs, &budget)
    }

    /// Names the registers that a subroutine starts with.
    pub(super) fn receive_arguments(&mut self) {
        let convention = self.convention_of(&self.func.attributes);
        self.linkage = Some(Linkage {
            stack_pointer: self.input(Bank::Scalar, Reg::sgpr(convention.stack_pointer().into())).low(),
            return_address: self.input(Bank::Scalar, Reg::sgprs(convention.return_address().into(), 2)),
        });
        let mut next = 0;
        for (param, value) in self.func.params.iter().zip((0..).map(Value::from_u32)) {
            let vgprs = Reg::vgprs(next, self.words_in(param.ty) as u8);
            self.vals[value] = self.input(Bank::Vector, vgprs);
            next = vgprs.end();
        }
    }

    pub(super) fn call(&mut self, call: Value) -> Val {
        let inst = &self.func[call];
        let callee = &self.module.functions[FuncId::from_u32(inst.imm)].attributes;
        let convention = self.convention_of(callee);
        let stack_pointer = self.stack_pointer_for_callee();
        let scalars = [(convention.stack_pointer(), stack_pointer.into())];
        let results: Words =
            (0..self.words_in(inst.ty)).map(|_| Word::Reg(self.code.new_reg(Bank::Vector))).collect();
        let kept_pointer = self.fresh(Bank::Scalar, 1);
        self.transfer(
            Body::Call(callee.subroutine_number),
            convention,
            (&results, &kept_pointer),
            &scalars,
            call,
        );
        if !self.interface.dynamic_stack {
            self.reusable.insert(Reusable::FrameEnd, (self.block, kept_pointer));
        }
        if results.is_empty() {
            Val::NONE
        } else {
            Val::from_fn(results.len().min(2), |index| results[index])
        }
    }

    pub(super) fn return_to_caller(&mut self, terminator: Value, linkage: Linkage) {
        let convention = self.convention_of(&self.func.attributes);
        let scalars = [
            (convention.stack_pointer(), linkage.stack_pointer.into()),
            (convention.return_address(), linkage.return_address),
        ];
        self.transfer(Body::Return, convention, (&[], &[]), &scalars, terminator);
    }

    /// Emits a call or a return. Each of `scalars` is a register and its value. The operands of `user` go in the first
    /// VGPRs, and `results` come back in those. A callee leaves the stack pointer as it was, which is `kept_pointer`.
    fn transfer(
        &mut self,
        body: Body,
        convention: Convention,
        (results, kept_pointer): (&[Word], &[Word]),
        scalars: &[(u8, Val)],
        user: Value,
    ) {
        let mut passed = Words::new();
        for &arg in self.func.args(user) {
            passed.extend(self.tuple_in(Bank::Vector, arg));
        }
        let mut widths: Vec<usize> = scalars.iter().map(|(_, val)| val.len()).collect();
        widths.extend(passed.iter().map(|_| 1));
        let mut signature = Signature::new(&vec![1; results.len() + kept_pointer.len()], &widths);
        for (def, reg) in
            signature.defs.iter_mut().zip((0..results.len() as u8).chain([convention.stack_pointer()]))
        {
            def.constraint = Constraint::Fixed(reg);
        }
        for (src, reg) in signature.srcs.iter_mut().zip(scalars.iter().map(|&(sgpr, _)| sgpr).chain(0..)) {
            src.constraint = Constraint::Fixed(reg);
        }
        signature.clobbers = convention.clobbers();
        signature.body = body;

        let mut words = [results, kept_pointer].concat();
        words.extend(scalars.iter().flat_map(|(_, val)| val.iter()));
        words.extend(passed);
        let mut inst = self.code.create_opaque(signature, &words, self.loc);
        inst.order = Order::Fence;
        self.insts.push(inst);
    }

    /// The address of the byte at `offset` in the function's frame. A kernel's frame starts at 0.
    pub(super) fn in_frame(&mut self, offset: Word) -> Word {
        match self.linkage {
            Some(linkage) if offset == Word::Const(0) => linkage.stack_pointer,
            Some(linkage) => self.int32(IrOp::Add, linkage.stack_pointer, offset),
            None => offset,
        }
    }

    /// The first address past the function's frame.
    pub(super) fn frame_end(&mut self) -> Word {
        let end = self.fresh(Bank::Scalar, 1);
        let start = self.linkage.map(|linkage| linkage.stack_pointer);
        let inst = self.code.create(Op::FrameSize, &[&end], &[start.as_slice()], self.loc);
        self.insts.push(inst);
        end.low()
    }

    /// Selects the `StackSave` from which a function's dynamic slots grow.
    pub(super) fn start_dynamic_stack(&mut self) -> Val {
        self.interface.dynamic_stack = true;
        self.frame_end().into()
    }

    /// Notes that the stack is in use up to `top`, on which the lanes agree. Gives the highest such address so far.
    pub(super) fn mark_stack(&mut self, top: Val) -> Val {
        let top = self.in_scalar(top);
        let mark = self.fresh(Bank::Scalar, 1);
        let mut inst = self.code.create(Op::StackMark, &[&mark], &[&top], self.loc);
        inst.order = Order::Fence;
        self.insts.push(inst);
        mark
    }

    fn stack_pointer_for_callee(&mut self) -> Word {
        let end = self.reuse(Reusable::FrameEnd, |this| this.frame_end().into()).low();
        if !self.interface.dynamic_stack {
            return end;
        }
        let mark = self.mark_stack(end.into());
        self.aligned_up(mark.low(), Convention::STACK_ALIGN)
    }

    pub(super) fn aligned_up(&mut self, address: Word, align: u32) -> Word {
        let raised = self.int32(IrOp::Add, address, Word::Const(align - 1));
        self.int32(IrOp::And, raised, Word::Const(!(align - 1)))
    }
}
