//! Escape analysis for pointers: finds the objects that the kernel does more with than load from.
//!
//! A parameter or a constant that is only loaded from can stay in its own state space. LLVM asks the same in
//! `NVPTXLowerArgs`.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Function, Intrinsic, Op, Value};

#[derive(Default)]
pub struct Escapes {
    /// For a pointer that is another plus some bytes, the first in that chain.
    roots: SecondaryMap<Value, PackedOption<Value>>,
    escaping: SecondaryMap<Value, bool>,
    /// Whether the address of some parameter escapes. A subroutine must assume that of its kernel.
    pub any_param: bool,
}

impl Escapes {
    pub fn new(func: &Function, cfg: &Cfg) -> Self {
        let mut this = Self { any_param: func.attributes.is_subroutine, ..Self::default() };
        let insts = || cfg.order.iter().flat_map(|&block| &func.blocks[block].insts).copied();
        // A phi may name a later pointer, so all roots come first.
        for pointer in insts().filter(|&value| func[value].op == Op::PtrAdd) {
            this.roots[pointer] = this.root(func.arg(pointer, 0)).into();
        }
        for user in insts().filter(|&value| !matches!(func[value].op, Op::Load | Op::PtrAdd)) {
            for &pointer in func.args(user).iter().filter(|&&arg| func[arg].ty.space().is_some()) {
                let root = this.root(pointer);
                this.escaping[root] = true;
                this.any_param |= func[root].op == Op::Intrinsic(Intrinsic::ParamPtr);
            }
        }
        this
    }

    /// The pointer that `pointer` is some bytes past.
    pub fn root(&self, pointer: Value) -> Value {
        self.roots[pointer].expand().unwrap_or(pointer)
    }

    /// Whether `root`, or a pointer that is some bytes past it, escapes.
    pub fn includes(&self, root: Value) -> bool {
        self.escaping[root]
    }
}
