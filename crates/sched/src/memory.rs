//! Which memory accesses of a block must stay in order.
//!
//! Selection has sorted them into classes that cannot overlap. Within a class, stores keep their order,
//! and a load may pass those that have its very address with other offsets.

use wavelift_isa::{Flags, Format};
use wavelift_mir::{Function, Inst, Order, VReg};

use crate::graph::NodeId;

/// The bytes that a plain load or store reaches, or that several do together.
#[derive(Clone, Copy)]
struct Reach {
    /// The kind of memory, and the registers that the offsets are added to.
    address: (Format, [Option<VReg>; 4]),
    start: i32,
    end: i32,
}

impl Reach {
    fn of(func: &Function, inst: &Inst) -> Option<Self> {
        let info = inst.opcode()?.info();
        let is_plain = matches!(info.format, Format::Global | Format::Scratch | Format::Flat | Format::Ds)
            && !info.is(Flags::ATOMIC | Flags::TWO_ADDRESSES);
        let mut registers = func.regs(inst.src(0)).chain(func.regs(inst.src(2))).map(|reg| reg.id);
        let address = (info.format, std::array::from_fn(|_| registers.next()));
        let start = inst.mods.offset;
        is_plain.then_some(Self { address, start, end: start.saturating_add(info.access_bytes.into()) })
    }
}

/// What has touched one class of memory.
#[derive(Clone, Default)]
struct Class {
    last_write: Option<NodeId>,
    reads_since: Vec<NodeId>,
    /// What the latest stores reach, for as long as they share an address, and the write before them.
    run: Option<(Reach, Option<NodeId>)>,
}

#[derive(Default)]
pub struct Memory {
    classes: Vec<Class>,
    last_fence: Option<NodeId>,
}

impl Memory {
    pub fn clear(&mut self) {
        self.classes.clear();
        self.last_fence = None;
    }

    /// Takes in `inst`, a part of `node`, and tells `follow` each earlier node that it must come after.
    pub fn add(&mut self, func: &Function, inst: &Inst, node: NodeId, mut follow: impl FnMut(NodeId)) {
        if inst.order == Order::Free {
            return;
        }
        self.last_fence.into_iter().for_each(&mut follow);
        match inst.order {
            Order::Reads(class) => self.class(class).read(Reach::of(func, inst), node, follow),
            Order::Writes(class) => self.class(class).write(Reach::of(func, inst), node, follow),
            _ => {
                for class in self.classes.drain(..) {
                    class.last_write.into_iter().chain(class.reads_since).for_each(&mut follow);
                }
                self.last_fence = Some(node);
            }
        }
    }

    fn class(&mut self, number: u8) -> &mut Class {
        let index = usize::from(number);
        self.classes.resize_with(self.classes.len().max(index + 1), Class::default);
        &mut self.classes[index]
    }
}

impl Class {
    fn read(&mut self, reach: Option<Reach>, node: NodeId, follow: impl FnMut(NodeId)) {
        let writer = match (self.run, reach) {
            (Some((run, before)), Some(own))
                if own.address == run.address && (own.end <= run.start || run.end <= own.start) =>
            {
                before
            }
            _ => self.last_write,
        };
        writer.into_iter().for_each(follow);
        self.reads_since.push(node);
    }

    fn write(&mut self, reach: Option<Reach>, node: NodeId, follow: impl FnMut(NodeId)) {
        self.run = reach.map(|own| match self.run {
            Some((run, before)) if run.address == own.address => {
                (Reach { start: run.start.min(own.start), end: run.end.max(own.end), ..run }, before)
            }
            _ => (own, self.last_write),
        });
        self.last_write.replace(node).into_iter().chain(self.reads_since.drain(..)).for_each(follow);
    }
}
