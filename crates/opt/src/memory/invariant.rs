//! Finds the loads from device memory that no write of the kernel can reach.
//!
//! A load is `INVARIANT` if nothing in the kernel writes its object, and `UNCLOBBERED` if such writes
//! only follow it. Either may go through the scalar cache; the first may also move freely.

use wavelift_ir::{AddrSpace, Effect, Flags, Function, Op, Scope, Value};

use super::is_plain_access;
use crate::alias::{Object, spaces_overlap};
use crate::{Context, Globals};

/// Writes to more objects than this count as writes to anything.
const OBJECT_LIMIT: usize = 32;

/// Where in the order of the blocks something can first have happened: a block's position, then a place in it.
type Moment = (u32, usize);

#[derive(Default)]
struct Writes {
    /// The first write to each object.
    objects: Vec<(Object, Moment)>,
    /// The first point at which the writes of other work-items may become visible.
    synchronised: Option<Moment>,
    /// Whether the host or another kernel may hand over data while this one runs.
    acquires_from_outside: bool,
}

/// Sets the two flags on the loads of a kernel without calls.
pub fn mark_loads(func: &mut Function, context: &mut Context) {
    let cfg = context.cfg(func);
    let globals = context.globals;
    let mut writes = Writes::default();
    let mut loads = Vec::new();
    for &block in &cfg.order {
        // What happens in a loop may precede anything in it.
        let outermost = cfg.outermost_loop(block).map(|id| cfg.loops[id].span.start);
        let cycle_start = if cfg.is_reducible() { outermost } else { Some(0) };
        for (place, &value) in func.blocks[block].insts.iter().enumerate() {
            let moment = (cfg.position(block), place);
            match func[value].effect() {
                Effect::Reads if is_plain_access(&func[value]) => loads.push((value, moment)),
                Effect::Writes if !func[value].op.is_terminator() => {
                    writes.note(func, globals, value, cycle_start.map_or(moment, |start| (start, 0)));
                }
                _ => {}
            }
        }
    }
    for (load, moment) in loads {
        let flags = writes.flags_for(func, globals, func.arg(load, 0), moment);
        func[load].flags |= flags;
    }
}

impl Writes {
    fn note(&mut self, func: &Function, globals: &Globals, write: Value, moment: Moment) {
        let inst = &func[write];
        if !is_plain_access(inst) {
            self.synchronised.get_or_insert(moment);
        }
        if matches!(inst.op, Op::Load | Op::AtomicRmw(_) | Op::CmpXchg | Op::Fence) {
            self.acquires_from_outside |=
                inst.access().ordering.acquires() && inst.access().scope > Scope::Workgroup;
        }
        let object = match inst.op {
            Op::Load | Op::Fence => return,
            Op::Intrinsic(intrinsic) if !intrinsic.is_buffer_access() => return,
            Op::Store | Op::AtomicRmw(_) | Op::CmpXchg => match func[func.arg(write, 0)].ty.space() {
                Some(space) if !spaces_overlap(space, AddrSpace::GLOBAL) => return,
                _ if self.objects.len() < OBJECT_LIMIT => Object::of(func, globals, func.arg(write, 0)),
                _ => Object::Unknown,
            },
            _ => Object::Unknown,
        };
        if self.objects.iter().all(|&(known, _)| known != object) {
            self.objects.push((object, moment));
        }
    }

    fn flags_for(&self, func: &Function, globals: &Globals, pointer: Value, moment: Moment) -> Flags {
        match func[pointer].ty.space() {
            Some(AddrSpace::CONSTANT) => return Flags::INVARIANT | Flags::UNCLOBBERED,
            Some(AddrSpace::GLOBAL) => {}
            _ => return Flags::empty(),
        }
        let object = Object::of(func, globals, pointer);
        let is_read_only = matches!(object, Object::Exclusive(root)
            if func[root].op == Op::Param && func.params[func[root].imm as usize].readonly);
        let writes = self.objects.iter().filter(|(written, _)| written.may_overlap(object));
        let first_write = writes.map(|&(_, moment)| moment).min();
        if is_read_only || first_write.is_none() && !self.acquires_from_outside {
            return Flags::INVARIANT | Flags::UNCLOBBERED;
        }
        let comes_first = [first_write, self.synchronised].into_iter().flatten().all(|other| moment < other);
        if comes_first { Flags::UNCLOBBERED } else { Flags::empty() }
    }
}
