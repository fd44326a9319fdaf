//! What selection must know about a value's users before it meets them.

use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Op, Value};

#[derive(Clone, Copy, Default)]
pub struct Use {
    /// How many operands name the value.
    pub count: u32,
    /// How many of those are the address of an access.
    as_address: u32,
    /// The block that computes it.
    pub home: Option<Block>,
    /// Whether some user is a `sext`.
    pub sign_extended: bool,
    /// Whether its instruction does an operand's work as well.
    pub is_fused: bool,
}

pub struct Uses {
    uses: Vec<Use>,
    /// The constants, parameters and globals that are used, and the intrinsics, in order of appearance.
    pub leaves: Vec<Value>,
    pub instruction_count: usize,
}

impl Uses {
    pub fn new(func: &Function, cfg: &Cfg) -> Self {
        let mut this =
            Self { uses: vec![Use::default(); func.value_count()], leaves: Vec::new(), instruction_count: 0 };
        for &block in &cfg.order {
            this.instruction_count += func.blocks[block].insts.len();
            for &user in &func.blocks[block].insts {
                this[user].home = Some(block);
                for &arg in func.args(user) {
                    this[arg].count += 1;
                    if this[arg].count == 1 && func[arg].op.is_floating() {
                        this.leaves.push(arg);
                    }
                }
                match func[user].op {
                    Op::Load | Op::Store | Op::AtomicRmw(_) | Op::CmpXchg => {
                        this[func.arg(user, 0)].as_address += 1
                    }
                    Op::SExt => this[func.arg(user, 0)].sign_extended = true,
                    Op::Intrinsic(_) => this.leaves.push(user),
                    _ => {}
                }
            }
        }
        this
    }

    /// Whether `pointer` is never used but as the address of an access.
    pub fn is_only_addressed(&self, pointer: Value) -> bool {
        self[pointer].count == self[pointer].as_address
    }
}

impl Index<Value> for Uses {
    type Output = Use;

    fn index(&self, value: Value) -> &Use {
        &self.uses[value.index()]
    }
}

impl IndexMut<Value> for Uses {
    fn index_mut(&mut self, value: Value) -> &mut Use {
        &mut self.uses[value.index()]
    }
}
