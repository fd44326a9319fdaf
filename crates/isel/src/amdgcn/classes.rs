//! Alias analysis for machine code: sorts a kernel's memory accesses into classes that cannot overlap, and finds
//! what never changes.
//!
//! The scheduler keeps the order only within a class. The scalar cache does not see the kernel's own
//! stores, so a scalar load must be of memory that nothing has written yet. LLVM asks that question in
//! `AMDGPUAnnotateUniformValues`.

use cranelift_entity::SecondaryMap;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{AddrSpace, Effect, Flags, Function, Inst, Intrinsic, Module, Op, Selection, Value};
use wavelift_mir::Order;
use wavelift_opt::alias::Object;

/// Device memory, LDS and scratch each have a class for the accesses that may alias others.
const SHARED_CLASSES: usize = 3;
const MOST_CLASSES: usize = 64;

const NEVER: u32 = u32::MAX;

pub struct MemoryClasses {
    /// For each access: its class, and its time. In a loop, a write counts from the loop's start.
    accesses: SecondaryMap<Value, (u8, u32)>,
    first_write: [u32; MOST_CLASSES],
    /// From this time on, the kernel may see what others have written.
    first_synchronisation: u32,
}

fn shared_class(space: AddrSpace) -> u8 {
    match space {
        AddrSpace::LOCAL => 1,
        AddrSpace::PRIVATE => 2,
        _ => 0,
    }
}

/// The memory of which `intrinsic` may touch any part. A load into LDS counts as a write of that: it keeps its order
/// with every access, so what it reads needs no class.
fn unknown_place_in(intrinsic: Intrinsic) -> Option<AddrSpace> {
    use Intrinsic::*;
    match intrinsic {
        BufferLoadToLds | LoadToLds | AsyncLoadToLds | Append | Consume => Some(AddrSpace::LOCAL),
        _ if intrinsic.is_buffer_access() || intrinsic.is_image_access() => Some(AddrSpace::GLOBAL),
        _ => None,
    }
}

impl MemoryClasses {
    pub fn new(module: &Module, func: &Function, cfg: &Cfg) -> Self {
        let mut this = Self {
            accesses: SecondaryMap::new(),
            first_write: [NEVER; MOST_CLASSES],
            first_synchronisation: NEVER,
        };
        if func.attributes.is_subroutine {
            this.first_synchronisation = 0;
        }
        let mut found = Vec::new();
        let mut roots = Vec::new();
        // Which kinds of memory have an access that could be to anything in them.
        let mut has_unknown = [false; SHARED_CLASSES];
        let mut has_generic = false;
        let mut now = 0;
        let mut loop_start = 0;
        for &block in &cfg.order {
            if cfg.depth(block) == 1 && cfg.loop_headed_by(block).is_some() {
                loop_start = now;
            }
            for &value in
                func.blocks[block].insts.iter().filter(|&&value| func[value].op.effect() >= Effect::Reads)
            {
                now += 1;
                let inst = &func[value];
                let since = if cfg.depth(block) > 0 { loop_start } else { now };
                let mut is_access = matches!(inst.op, Op::Load | Op::Store | Op::AtomicRmw(_) | Op::CmpXchg);
                if let Op::Intrinsic(intrinsic) = inst.op {
                    if matches!(
                        intrinsic,
                        Intrinsic::SchedBarrier | Intrinsic::SchedGroupBarrier | Intrinsic::SetPriority
                    ) {
                        continue;
                    }
                    if let Some(space) = unknown_place_in(intrinsic) {
                        let class = shared_class(space);
                        has_unknown[usize::from(class)] = true;
                        found.push((value, space, class, now, since));
                        continue;
                    }
                    // A transposing load has its pointer where any load does.
                    is_access = matches!(intrinsic.selection(), Selection::Memory(_));
                }
                let synchronises =
                    if is_access { inst.access().is_atomic() } else { !inst.op.is_terminator() };
                if synchronises {
                    this.first_synchronisation = this.first_synchronisation.min(since);
                }
                if may_write_anything(module, inst) {
                    has_unknown = [true; SHARED_CLASSES];
                }
                if !is_access {
                    continue;
                }
                let Some(space) = func[func.arg(value, 0)].ty.space() else { continue };
                let mut class = shared_class(space);
                has_generic |= space == AddrSpace::GENERIC;
                match Object::of(func, &module.globals, func.arg(value, 0)) {
                    Object::Unknown => has_unknown[usize::from(class)] |= space != AddrSpace::CONSTANT,
                    Object::Exclusive(root) => match own_class(&mut roots, root) {
                        Some(own) => class = own,
                        None => has_unknown[usize::from(class)] = true,
                    },
                    _ => {}
                }
                found.push((value, space, class, now, since));
            }
        }
        this.accesses.resize(func.value_count());
        for (value, space, class, now, since) in found {
            let shared = shared_class(space);
            let class = if has_generic {
                0
            } else if has_unknown[usize::from(shared)] {
                shared
            } else {
                class
            };
            this.accesses[value] = (class, now);
            if func[value].op.effect() == Effect::Writes {
                let first_write = &mut this.first_write[usize::from(class)];
                *first_write = since.min(*first_write);
            }
        }
        this
    }

    /// The time from which the memory of `load` may differ from what it was at the launch.
    fn first_change(&self, func: &Function, load: Value) -> u32 {
        let class = usize::from(self.accesses[load].0);
        let is_constant = func[func.arg(load, 0)].ty.space() == Some(AddrSpace::CONSTANT);
        if is_constant
            || func[load].flags.contains(Flags::INVARIANT)
            || class >= SHARED_CLASSES && self.first_write[class] == NEVER
        {
            return NEVER;
        }
        self.first_write[class].min(self.first_synchronisation)
    }

    /// Whether the memory of `load` stays the same for the whole kernel.
    pub fn is_invariant(&self, func: &Function, load: Value) -> bool {
        self.first_change(func, load) == NEVER
    }

    /// Whether the memory of `load` is still as it was at the launch.
    pub fn is_unwritten(&self, func: &Function, load: Value) -> bool {
        self.accesses[load].1 < self.first_change(func, load)
    }

    pub fn order(&self, func: &Function, access: Value) -> Order {
        let inst = &func[access];
        let class = self.accesses[access].0;
        let ordering = inst.access().ordering;
        if inst.flags.contains(Flags::VOLATILE) || ordering.acquires() || ordering.releases() {
            return Order::Fence;
        }
        match inst.effect() {
            Effect::Reads if self.is_invariant(func, access) => Order::Free,
            Effect::Reads => Order::Reads(class),
            _ => Order::Writes(class),
        }
    }
}

/// The class of the object `root`, which aliases nothing else, unless the classes have run out.
fn own_class(roots: &mut Vec<Value>, root: Value) -> Option<u8> {
    if !roots.contains(&root) && SHARED_CLASSES + roots.len() < MOST_CLASSES {
        roots.push(root);
    }
    roots.iter().position(|&other| other == root).map(|index| (SHARED_CLASSES + index) as u8)
}

fn may_write_anything(module: &Module, inst: &Inst) -> bool {
    match inst.op {
        Op::InlineAsm(_) => !module.assembly[inst.imm as usize].is_empty(),
        op => op == Op::Call,
    }
}
