//! The frame layout of a function: where each of its values and stack slots lives. It is worked out once,
//! before the launch starts.
//!
//! Every SSA value gets cells of its own in each lane. Constants are evaluated here, and all lanes share them.

use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Module, Op, Type, Value};

use super::cell::{Cell, cell_count, for_each_leaf};
use crate::Error;

/// The most cells that one work-item's values may take in one function.
const MAX_CELLS: usize = 1 << 20;

/// Where the cells of one value are.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    /// Among the constants, or among each lane's cells.
    pub start: usize,
    pub cells: usize,
    pub is_constant: bool,
    /// For an `Alloca` in the entry block, its offset in the stack frame.
    pub stack_offset: u64,
}

/// A function, with a slot for each of its values.
pub(super) struct Layout<'a> {
    pub func: &'a Function,
    pub cfg: Cfg,
    slots: Vec<Slot>,
    pub constants: Vec<Cell>,
    pub cells_per_lane: usize,
    pub stack_size: u64,
    pub stack_align: u64,
}

impl<'a> Layout<'a> {
    /// `addresses` has the address of each global.
    pub fn new(module: &Module, func: &'a Function, addresses: &[u64]) -> Result<Self, Error> {
        let mut layout = Self {
            func,
            cfg: Cfg::new(func),
            slots: vec![Slot::default(); func.value_count()],
            constants: Vec::new(),
            cells_per_lane: 0,
            stack_size: 0,
            stack_align: 1,
        };
        let params = (0..func.params.len() as u32).map(Value::from_u32);
        let listed = layout.cfg.order.iter().flat_map(|&block| &func.blocks[block].insts).copied();
        for value in params.chain(listed).collect::<Vec<_>>() {
            layout.place(module, value);
            for &arg in func.args(value) {
                layout.place_constant(module, arg, addresses);
            }
            if layout.cells_per_lane + layout.constants.len() > MAX_CELLS {
                let name = &func.name;
                return Err(Error::Program(format!(
                    "{name} has over {MAX_CELLS} scalars, too many to interpret"
                )));
            }
        }
        for &value in &func.blocks[Block::ENTRY].insts {
            if func[value].op == Op::Alloca {
                layout.place_on_stack(value);
            }
        }
        Ok(layout)
    }

    pub fn slot(&self, value: Value) -> Slot {
        self.slots[value.as_u32() as usize]
    }

    fn place(&mut self, module: &Module, value: Value) {
        let inst = &self.func[value];
        let slot = Slot { start: self.cells_per_lane, cells: cell_count(module, inst.ty), ..Slot::default() };
        self.cells_per_lane += slot.cells;
        self.slots[value.as_u32() as usize] = slot;
    }

    fn place_on_stack(&mut self, alloca: Value) {
        let align = self.func[alloca].access().align();
        let offset = self.stack_size.next_multiple_of(align);
        let size = self.func.as_const(self.func.arg(alloca, 0)).unwrap_or(0) as u64;
        self.slots[alloca.as_u32() as usize].stack_offset = offset;
        self.stack_size = offset + size;
        self.stack_align = self.stack_align.max(align);
    }

    fn place_constant(&mut self, module: &Module, value: Value, addresses: &[u64]) {
        let op = self.func[value].op;
        if op.is_floating() && op != Op::Param && !self.slot(value).is_constant {
            let start = self.constants.len();
            self.push_constant(module, value, addresses);
            let cells = self.constants.len() - start;
            self.slots[value.as_u32() as usize] = Slot { start, cells, is_constant: true, stack_offset: 0 };
        }
    }

    fn push_constant(&mut self, module: &Module, value: Value, addresses: &[u64]) {
        let func = self.func;
        let inst = &self.func[value];
        let cell = match inst.op {
            Op::ConstList => {
                for &member in func.args(value) {
                    self.push_constant(module, member, addresses);
                }
                return;
            }
            Op::GlobalAddr => Cell::of(addresses[inst.imm as usize]),
            _ => func.as_const(value).map_or(Cell::UNDEFINED, Cell::of),
        };
        for_each_leaf(module, inst.ty, 0, &mut |leaf: Type, _| {
            self.constants.extend((0..leaf.lanes()).map(|_| cell.truncate(leaf.element_bits())));
        });
    }
}
