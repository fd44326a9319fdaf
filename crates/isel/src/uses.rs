//! Use analysis: what selection must know about a value's users before it meets them.
//!
//! The IR keeps no use lists, so one walk counts what LLVM would ask of `Value::users` and `hasOneUse`.

use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Block, Function, Intrinsic, Op, Value};

/// What is known about the users of one value.
#[derive(Clone, Copy, Default)]
pub struct Use {
    /// How many operands name the value.
    pub count: u32,
    /// How many of those are the address of an access.
    as_address: u32,
    /// The block that computes it.
    pub defined_in: Option<Block>,
    /// Whether some user is a `sext`.
    pub sign_extended: bool,
    /// Whether some user may tell one NaN from another.
    pub bits_matter: bool,
    /// Whether its instruction has folded an operand in. Selection sets this.
    pub is_fused: bool,
}

pub struct Uses {
    uses: Vec<Use>,
    /// The constants, parameters and globals that are used, and the intrinsics, in order of appearance.
    pub leaves: Vec<Value>,
    pub instruction_count: usize,
    /// Whether whole-wave mode will select some instructions a second time.
    pub has_whole_wave: bool,
    has_matrix_product: SecondaryMap<Block, bool>,
}

impl Uses {
    pub fn new(func: &Function, cfg: &Cfg) -> Self {
        let uses = vec![Use::default(); func.value_count()];
        let mut this = Self {
            uses,
            leaves: Vec::new(),
            instruction_count: 0,
            has_whole_wave: false,
            has_matrix_product: SecondaryMap::new(),
        };
        for &block in &cfg.order {
            this.instruction_count += func.blocks[block].insts.len();
            for &user in &func.blocks[block].insts {
                this[user].defined_in = Some(block);
                this.note_operands(func, block, user);
            }
        }
        this
    }

    fn note_operands(&mut self, func: &Function, block: Block, user: Value) {
        let op = func[user].op;
        let sees_bits = !treats_nans_alike(op);
        for &arg in func.args(user) {
            let entry = &mut self[arg];
            entry.count += 1;
            entry.bits_matter |= sees_bits;
            if entry.count == 1 && func[arg].op.is_floating() {
                self.leaves.push(arg);
            }
        }
        match op {
            Op::Load | Op::Store | Op::AtomicRmw(_) | Op::CmpXchg => self[func.arg(user, 0)].as_address += 1,
            Op::SExt => self[func.arg(user, 0)].sign_extended = true,
            Op::Intrinsic(intrinsic) => {
                self.leaves.push(user);
                self.has_whole_wave |= intrinsic == Intrinsic::WholeWave;
                self.has_matrix_product[block] |= intrinsic.matrix_product().is_some();
            }
            _ => {}
        }
    }

    pub fn has_matrix_product(&self, block: Block) -> bool {
        self.has_matrix_product[block]
    }

    /// Whether `pointer` is never used but as the address of an access.
    pub fn is_only_addressed(&self, pointer: Value) -> bool {
        self[pointer].count == self[pointer].as_address
    }
}

fn treats_nans_alike(op: Op) -> bool {
    use Op::*;
    matches!(op, FAdd | FSub | FMul | FDiv | Fma | FMulAdd | MinNum | MaxNum | FCmp(_) | Sqrt | Exp2 | Log2)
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
