//! Finds the loads from device memory that no write of the kernel can clobber. LLVM's counterpart is
//! `amdgpu-annotate-uniform`, which asks MemorySSA.
//!
//! Needs a kernel whose calls are inlined. One walk records the first write to each object, as
//! [alias analysis](crate::alias) names them. A load is then flagged `INVARIANT` if nothing in the kernel writes its
//! object, and `UNCLOBBERED` if such writes only follow it. Either may go through the scalar cache, which does not
//! see stores. The first kind may also be moved and numbered like a pure instruction.

use wavelift_ir::{AddrSpace, Effect, Flags, Function, Op, Scope, Value};

use super::is_plain_access;
use crate::alias::{Object, spaces_overlap};
use crate::{Context, Globals};

/// Writes to more objects than this count as writes to anything.
const OBJECT_LIMIT: usize = 32;

/// A program point: the position of a block in the order, and an index into its instructions.
type Point = (u32, usize);

/// A summary of the kernel's side effects.
#[derive(Default)]
struct Writes {
    /// The first write to each object.
    objects: Vec<(Object, Point)>,
    /// The first point at which the writes of other work-items may become visible.
    synchronised: Option<Point>,
    /// Whether the host or another kernel may hand over data while this one runs.
    acquires_from_outside: bool,
}

/// Sets the two flags on the loads of `func`.
pub fn mark_loads(func: &mut Function, context: &mut Context) {
    let cfg = context.cfg(func);
    let globals = context.globals;
    let mut writes = Writes::default();
    if func.attributes.is_subroutine {
        // Its caller may have written anything.
        writes.objects.push((Object::Unknown, (0, 0)));
    }
    let mut loads = Vec::new();
    for &block in &cfg.order {
        // What happens in a loop may precede anything in it.
        let outermost = cfg.outermost_loop(block).map(|id| cfg.loops[id].span.start);
        let cycle_start = if cfg.is_reducible() { outermost } else { Some(0) };
        let position = cfg.position(block);
        for (index, &value) in func.blocks[block].insts.iter().enumerate() {
            let point = (position, index);
            match func[value].effect() {
                Effect::Reads if is_plain_access(&func[value]) => loads.push((value, point)),
                Effect::Writes if !func[value].op.is_terminator() => {
                    writes.note(func, globals, value, cycle_start.map_or(point, |start| (start, 0)));
                }
                _ => {}
            }
        }
    }
    for (load, point) in loads {
        let flags = writes.flags_for(func, globals, func.arg(load, 0), point);
        func[load].flags |= flags;
    }
}

impl Writes {
    /// Records the instruction `write`, which can first take effect at `point`.
    fn note(&mut self, func: &Function, globals: &Globals, write: Value, point: Point) {
        let inst = &func[write];
        if !is_plain_access(inst) {
            self.synchronised.get_or_insert(point);
        }
        if matches!(inst.op, Op::Load | Op::AtomicRmw(_) | Op::CmpXchg | Op::Fence) {
            self.acquires_from_outside |=
                inst.access().ordering.acquires() && inst.access().scope > Scope::Workgroup;
        }
        let object = match inst.op {
            Op::Load | Op::Fence => return,
            Op::Intrinsic(intrinsic) if !intrinsic.writes_device_memory() => return,
            Op::Store | Op::AtomicRmw(_) | Op::CmpXchg => match func[func.arg(write, 0)].ty.space() {
                Some(space) if !spaces_overlap(space, AddrSpace::GLOBAL) => return,
                _ if self.objects.len() < OBJECT_LIMIT => Object::of(func, globals, func.arg(write, 0)),
                _ => Object::Unknown,
            },
            _ => Object::Unknown,
        };
        if self.objects.iter().all(|&(known, _)| known != object) {
            self.objects.push((object, point));
        }
    }

    /// The flags for a load from `pointer` at `point`.
    fn flags_for(&self, func: &Function, globals: &Globals, pointer: Value, point: Point) -> Flags {
        match func[pointer].ty.space() {
            Some(AddrSpace::CONSTANT) => return Flags::INVARIANT | Flags::UNCLOBBERED,
            Some(AddrSpace::GLOBAL) => {}
            _ => return Flags::empty(),
        }
        let object = Object::of(func, globals, pointer);
        let is_read_only = matches!(object, Object::Exclusive(root)
            if func[root].op == Op::Param && func.params[func[root].imm as usize].readonly);
        let writes = self.objects.iter().filter(|(written, _)| written.may_overlap(object));
        let first_write = writes.map(|&(_, point)| point).min();
        if is_read_only || (first_write.is_none() && !self.acquires_from_outside) {
            return Flags::INVARIANT | Flags::UNCLOBBERED;
        }
        let comes_first = [first_write, self.synchronised].into_iter().flatten().all(|other| point < other);
        if comes_first { Flags::UNCLOBBERED } else { Flags::empty() }
    }
}
