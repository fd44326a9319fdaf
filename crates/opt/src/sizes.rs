//! Reads the sizes of a launch from the HSA dispatch packet, for targets without registers for them.

use wavelift_ir::{Access, AddrSpace, Flags, Function, Inst, Intrinsic, Op, Type};

use crate::rewrite::{Rewriter, Term, instructions};

/// Where the packet has the 16-bit size of a workgroup, and the grid's count of work-items, along x.
const WORKGROUP_SIZE: u64 = 4;
const GRID_SIZE: u64 = 12;

/// Replaces each intrinsic for the size or the count of workgroups. Keeps types legal.
pub fn read_sizes_from_packet(func: &mut Function) {
    if instructions(func).any(|value| question(func[value].op).is_some()) {
        Rewriter::new(func).all_blocks(|term| question(term.op()).map(|asked| answer(term, asked)).into());
    }
}

/// The axis, and whether the count is wanted rather than the size.
fn question(op: Op) -> Option<(usize, bool)> {
    let Op::Intrinsic(intrinsic) = op else { return None };
    let axis_in = |axes: [Intrinsic; 3]| axes.iter().position(|&other| other == intrinsic);
    let size = axis_in(Intrinsic::WORKGROUP_SIZES).map(|axis| (axis, false));
    size.or(axis_in(Intrinsic::WORKGROUP_COUNTS).map(|axis| (axis, true)))
}

fn answer(term: Term, (axis, wants_count): (usize, bool)) -> Term {
    let emitter = term.emitter;
    let word = |offset| {
        let packet = emitter.intrinsic(Intrinsic::DispatchPtr, Type::ptr(AddrSpace::CONSTANT), &[]);
        let load = Inst::new(Op::Load, Type::I32).with_flags(Flags::INVARIANT);
        emitter.load_part(load.with_imm(Access::aligned(4).to_imm()), packet, offset, Type::I32)
    };
    let required = emitter.func().attributes.required_workgroup;
    let offset = WORKGROUP_SIZE + 2 * axis as u64;
    let size = match required {
        Some(shape) => term.like(shape[axis]),
        None => word(offset & !3) >> (offset % 4 * 8) & 0xffff,
    };
    // The last workgroup may be partial, and counts too.
    if wants_count { (word(GRID_SIZE + 4 * axis as u64) - 1) / size + 1 } else { size }
}
