//! Lowers the intrinsics for the size and count of workgroups to loads from the HSA dispatch packet, since
//! amdgcn has no registers for them. Needs a kernel whose calls are inlined.

use wavelift_ir::{Access, AddrSpace, Contents, Flags, Function, Inst, Intrinsic, Op, Type};

use crate::rewrite::{Rewriter, Term, instructions};

/// Where the packet has the 16-bit size of a workgroup, and the grid's count of work-items, along x.
const WORKGROUP_SIZE: u64 = 4;
const GRID_SIZE: u64 = 12;

/// Replaces each intrinsic for the size or the count of workgroups. Keeps types legal.
pub fn read_sizes_from_packet(func: &mut Function) {
    let is_query = |func: &Function, value| Query::of(func[value].op).is_some();
    if func.may_contain(Contents::LAUNCH_SIZES) && instructions(func).any(|value| is_query(func, value)) {
        Rewriter::new(func)
            .all_matching(is_query, |term| Query::of(term.op()).map(|query| lower(term, query)).into());
    }
}

/// What an intrinsic asks for, and along which axis.
#[derive(Clone, Copy)]
enum Query {
    WorkgroupSize(usize),
    WorkgroupCount(usize),
}

impl Query {
    fn of(op: Op) -> Option<Self> {
        let Op::Intrinsic(intrinsic) = op else { return None };
        let axis_in = |axes: [Intrinsic; 3]| axes.iter().position(|&other| other == intrinsic);
        let size = axis_in(Intrinsic::WORKGROUP_SIZES).map(Self::WorkgroupSize);
        size.or(axis_in(Intrinsic::WORKGROUP_COUNTS).map(Self::WorkgroupCount))
    }
}

fn lower(term: Term, query: Query) -> Term {
    let (Query::WorkgroupSize(axis) | Query::WorkgroupCount(axis)) = query;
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
        None => (word(offset & !3) >> (offset % 4 * 8)) & 0xffff,
    };
    match query {
        Query::WorkgroupSize(_) => size,
        // The last workgroup may be partial, and counts too.
        Query::WorkgroupCount(_) => (word(GRID_SIZE + 4 * axis as u64) - 1) / size + 1,
    }
}
