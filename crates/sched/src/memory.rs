//! Memory dependences: which accesses of a block must stay in order.
//!
//! Selection's alias analysis has sorted them into classes that cannot overlap. Within a class, stores keep their
//! order, and a load may pass those that have the same address registers and other offsets.
//!
//! An *asynchronous* load into LDS promises nothing until it is awaited, so a later load may pass that too.

use wavelift_isa::{Flags, Format};
use wavelift_mir::program::Note;
use wavelift_mir::{Function, Inst, Order, VReg};

use crate::graph::NodeId;

/// The bytes that a plain load or store touches, or that several do together.
#[derive(Clone, Copy)]
struct Footprint {
    /// The kind of memory, and the registers that the offsets are added to.
    address: (Format, [Option<VReg>; 4]),
    start: i32,
    end: i32,
}

impl Footprint {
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
    /// What the latest stores touch, for as long as they share an address, and the write before them.
    run: Option<(Footprint, Option<NodeId>)>,
}

#[derive(Default)]
pub struct MemoryOrder {
    classes: Vec<Class>,
    last_fence: Option<NodeId>,
    /// The latest asynchronous load, or mark of such loads, since the last fence.
    last_async: Option<NodeId>,
}

impl MemoryOrder {
    pub fn clear(&mut self) {
        self.classes.clear();
        self.last_fence = None;
        self.last_async = None;
    }

    /// Adds `inst`, a part of `node` that is not free, and tells `follow` each earlier node that it must come after.
    pub fn add(&mut self, func: &Function, inst: &Inst, node: NodeId, mut follow: impl FnMut(NodeId)) {
        if let Some(fence) = self.last_fence {
            follow(fence);
        }
        if let Some(transfer) = self.last_async.filter(|_| !matches!(inst.order, Order::Reads(_))) {
            follow(transfer);
        }
        match inst.order {
            Order::Reads(class) => self.class(class).read(Footprint::of(func, inst), node, follow),
            Order::Writes(class) => self.class(class).write(Footprint::of(func, inst), node, follow),
            _ if matches!(inst.note, Note::Async | Note::AsyncMark) => {
                for class in &mut self.classes {
                    for earlier in class.last_write.into_iter().chain(class.reads_since.drain(..)) {
                        follow(earlier);
                    }
                }
                self.last_async = Some(node);
            }
            _ => {
                self.last_async = None;
                for class in self.classes.drain(..) {
                    for earlier in class.last_write.into_iter().chain(class.reads_since) {
                        follow(earlier);
                    }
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
    fn read(&mut self, footprint: Option<Footprint>, node: NodeId, mut follow: impl FnMut(NodeId)) {
        let writer = match (self.run, footprint) {
            (Some((run, before)), Some(own))
                if own.address == run.address && (own.end <= run.start || run.end <= own.start) =>
            {
                before
            }
            _ => self.last_write,
        };
        if let Some(writer) = writer {
            follow(writer);
        }
        self.reads_since.push(node);
    }

    fn write(&mut self, footprint: Option<Footprint>, node: NodeId, mut follow: impl FnMut(NodeId)) {
        self.run = footprint.map(|own| match self.run {
            Some((run, before)) if run.address == own.address => {
                (Footprint { start: run.start.min(own.start), end: run.end.max(own.end), ..run }, before)
            }
            _ => (own, self.last_write),
        });
        if let Some(writer) = self.last_write.replace(node) {
            follow(writer);
        }
        for reader in self.reads_since.drain(..) {
            follow(reader);
        }
    }
}
