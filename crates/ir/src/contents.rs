//! A summary of the rarer things in a function, so that a pass with nothing to do need not walk it to find that out.

use crate::{AddrSpace, Inst, Intrinsic, Op};

bitflags::bitflags! {
    /// What a function may contain. A flag is set when such a value is made, and stays set when the value dies. So a
    /// clear flag is a proof, and a set one only a reason to look.
    ///
    /// A pass that changes an instruction in place must not give it a flag that it lacked.
    /// [`verify_function`](crate::verify_function) checks that.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u16 {
        /// Stack slots, and saving or restoring the top of the stack.
        const STACK = 1;
        /// Calls of functions.
        const CALLS = 1 << 1;
        /// Divisions, and remainders of integers.
        const DIVISIONS = 1 << 2;
        /// `Op::Pack16`.
        const PACKED_HALVES = 1 << 3;
        /// Intrinsics that end the kernel, ask which kernel it is, or write a hardware register.
        const KERNEL_CONTROL = 1 << 4;
        /// Intrinsics for the size or the count of workgroups.
        const LAUNCH_SIZES = 1 << 5;
        /// Values of struct or array type.
        const AGGREGATES = 1 << 6;
        /// Pointers into the generic address space.
        const GENERIC_POINTERS = 1 << 7;
        /// The intrinsic for the address of the hidden arguments.
        const HIDDEN_ARGUMENTS = 1 << 8;
        /// Addresses of globals.
        const GLOBALS = 1 << 9;
    }
}

impl Contents {
    /// The flags that `inst` sets.
    #[inline]
    pub(crate) fn of(inst: &Inst) -> Self {
        use Op::*;
        let of_op = match inst.op {
            Alloca | DynamicAlloca | StackSave | StackRestore => Self::STACK,
            Call => Self::CALLS,
            UDiv | SDiv | URem | SRem | FDiv => Self::DIVISIONS,
            GlobalAddr => Self::GLOBALS,
            Pack16 => Self::PACKED_HALVES,
            Intrinsic(intrinsic) => Self::of_intrinsic(intrinsic),
            _ => Self::empty(),
        };
        if inst.ty.is_aggregate() {
            of_op | Self::AGGREGATES
        } else if inst.ty.space() == Some(AddrSpace::GENERIC) {
            of_op | Self::GENERIC_POINTERS
        } else {
            of_op
        }
    }

    fn of_intrinsic(intrinsic: Intrinsic) -> Self {
        use Intrinsic::*;
        match intrinsic {
            ImplicitArgPtr => Self::HIDDEN_ARGUMENTS,
            Exit | LdsKernelId | SetRegister => Self::KERNEL_CONTROL,
            WorkgroupSizeX | WorkgroupSizeY | WorkgroupSizeZ => Self::LAUNCH_SIZES,
            WorkgroupCountX | WorkgroupCountY | WorkgroupCountZ => Self::LAUNCH_SIZES,
            _ => Self::empty(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Block, FuncId, read, verify_function};

    const TEXT: &str =
        "define i32 @f(ptr %p, i32 %a) {\n %b = add i32 %a, 1\n %c = udiv i32 %a, %b\n ret i32 %c\n}";

    #[test]
    fn a_function_knows_what_it_lacks() {
        let module = read(TEXT).unwrap();
        let func = &module.functions[FuncId::from_u32(0)];
        assert!(func.may_contain(Contents::DIVISIONS));
        assert!(func.may_contain(Contents::GENERIC_POINTERS));
        assert!(!func.may_contain(Contents::STACK | Contents::CALLS | Contents::AGGREGATES));
    }

    #[test]
    fn a_change_in_place_that_needs_a_new_flag_is_caught() {
        let module = read(TEXT).unwrap();
        let mut func = module.functions[FuncId::from_u32(0)].clone();
        let sum = func.blocks[Block::ENTRY].insts[0];
        func[sum].op = Op::Pack16;
        assert!(verify_function(&module, &func).is_err());
    }
}
