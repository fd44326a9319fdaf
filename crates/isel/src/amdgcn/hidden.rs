//! Finds the hidden arguments that a kernel may read. A runtime fills only those that are listed.
//!
//! This follows the pointer to their block through the kernel, with the range of offsets that it may have. If it
//! goes where it cannot be followed, such as into a phi or to memory, it has escaped, and any of them may be
//! read. LLVM does the same in `AMDGPUAttributor`.

use std::ops::Range;

use wavelift_ir::collections::Lookup;
use wavelift_ir::{GlobalId, Intrinsic, Op, Value};
use wavelift_mir::program::{Argument, ArgumentKind, HiddenArgument, Purpose};

use super::Selector;

/// The least and the greatest distance of a pointer from the start of the block.
#[derive(Clone, Copy)]
struct Offsets {
    min: i64,
    max: i64,
}

/// The bytes of the block that a kernel reads.
#[derive(Default)]
struct Reads {
    /// Those of loads from one known offset.
    certain: Vec<Range<i64>>,
    /// Those of the other loads.
    possible: Vec<Range<i64>>,
}

fn overlaps(ranges: &[Range<i64>], hidden: &HiddenArgument) -> bool {
    ranges
        .iter()
        .any(|range| range.start < (hidden.offset + hidden.size).into() && range.end > hidden.offset.into())
}

impl Selector<'_> {
    /// Appends the block to the argument segment, and gives its offset there.
    pub(super) fn list_hidden_arguments(&mut self) -> u32 {
        let start = self.interface.kernarg_bytes.next_multiple_of(HiddenArgument::BLOCK_ALIGN);
        let reads = self.hidden_reads();
        for hidden in HiddenArgument::ALL {
            if self.must_list(hidden, &reads) {
                self.interface.arguments.push(Argument {
                    name: String::new(),
                    offset: start + hidden.offset,
                    size: hidden.size,
                    kind: ArgumentKind::Hidden(hidden),
                });
            }
        }
        self.interface.kernarg_bytes = start + HiddenArgument::BLOCK_BYTES;
        self.interface.kernarg_align = self.interface.kernarg_align.max(HiddenArgument::BLOCK_ALIGN);
        start
    }

    fn must_list(&self, hidden: &HiddenArgument, reads: &Reads) -> bool {
        let is_read = overlaps(&reads.certain, hidden);
        let may_be_read = is_read || overlaps(&reads.possible, hidden);
        match hidden.purpose {
            Purpose::Grid => may_be_read,
            Purpose::DynamicLds => is_read || may_be_read && self.has_dynamic_lds(),
            // Without formats there is nothing to print, and the runtime makes no buffer.
            Purpose::Printf => may_be_read && !self.module.printf_formats.is_empty(),
            Purpose::Service(service) => {
                let attributes = &self.func.attributes;
                let is_unread = !is_read && attributes.unread_hidden >> (hidden.offset / 8) & 1 == 1;
                may_be_read && !is_unread && !attributes.unused_services.contains(service)
            }
        }
    }

    fn has_dynamic_lds(&self) -> bool {
        let is_unsized = |&value: &Value| {
            let inst = &self.func[value];
            inst.op == Op::GlobalAddr && self.module.globals[GlobalId::from_u32(inst.imm)].is_dynamic_lds()
        };
        let mut arguments = self.interface.arguments.iter();
        self.uses.leaves.iter().any(is_unsized)
            || arguments.any(|argument| matches!(argument.kind, ArgumentKind::DynamicLds { .. }))
    }

    fn hidden_reads(&self) -> Reads {
        let func = self.func;
        let mut pointers = Lookup::<Value, Offsets>::default();
        let mut reads = Reads::default();
        let mut others = Vec::new();
        for &value in self.cfg.order.iter().flat_map(|&block| &func.blocks[block].insts) {
            let args = func.args(value);
            let is_pointer = |&&arg: &&Value| func[arg].ty.space().is_some();
            let first = args.first().filter(is_pointer).and_then(|first| pointers.get(first)).copied();
            match (func[value].op, first) {
                (Op::Intrinsic(Intrinsic::ImplicitArgPtr), _) => {
                    pointers.insert(value, Offsets { min: 0, max: 0 });
                }
                (Op::PtrAdd, Some(Offsets { min, max })) => {
                    let step = self.fact(args[1]);
                    pointers.insert(
                        value,
                        Offsets { min: min.saturating_add(step.min), max: max.saturating_add(step.max) },
                    );
                }
                (Op::AddrSpaceCast | Op::Freeze | Op::PerLane, Some(offsets)) => {
                    pointers.insert(value, offsets);
                }
                (Op::Load, Some(Offsets { min, max })) => {
                    let list = if min == max { &mut reads.certain } else { &mut reads.possible };
                    list.push(min..max.saturating_add(func[value].ty.bytes().into()));
                }
                _ => others.extend(args.iter().filter(is_pointer)),
            }
        }
        // A phi may come before its operand, so escapes are looked for last.
        if others.iter().any(|pointer| pointers.get(pointer).is_some()) {
            reads.possible.push(0..HiddenArgument::BLOCK_BYTES.into());
        }
        reads
    }
}
