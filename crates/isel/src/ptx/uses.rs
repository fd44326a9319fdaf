//! What selection must know about a value's users before it meets them.

use std::ops::Index;

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::{Function, Intrinsic, Op, Value};

#[derive(Clone, Copy, Default)]
pub struct Use {
    /// How many operands name the value.
    pub count: u32,
    /// For a pointer that is another plus some bytes, the first in that chain.
    root: PackedOption<Value>,
    /// Whether some user does more with this pointer, or one that it is the root of, than load from it.
    pub escapes: bool,
    /// Whether some user may tell one NaN from another.
    pub bits_matter: bool,
    /// Whether some user is a `sext`.
    pub sign_extended: bool,
}

pub struct Uses {
    uses: Vec<Use>,
    /// The constants, parameters and globals that are used, in order of appearance.
    pub leaves: Vec<Value>,
    /// Whether the address of some parameter escapes.
    pub param_escapes: bool,
    pub instruction_count: usize,
}

impl Uses {
    pub fn new(func: &Function, cfg: &Cfg) -> Self {
        let uses = vec![Use::default(); func.value_count()];
        let mut this = Self { uses, leaves: Vec::new(), param_escapes: false, instruction_count: 0 };
        let listed = || cfg.order.iter().flat_map(|&block| &func.blocks[block].insts).copied();
        // A phi may name a later pointer, so all roots come first.
        for pointer in listed().filter(|&value| func[value].op == Op::PtrAdd) {
            this.uses[pointer.index()].root = this.root(func.arg(pointer, 0)).into();
        }
        for user in listed() {
            this.instruction_count += 1;
            func.args(user).iter().for_each(|&arg| this.note(func, func[user].op, arg));
        }
        this
    }

    fn note(&mut self, func: &Function, user: Op, arg: Value) {
        use Op::*;
        let entry = &mut self.uses[arg.index()];
        entry.count += 1;
        entry.sign_extended |= user == SExt;
        entry.bits_matter |= !matches!(
            user,
            FAdd | FSub | FMul | FDiv | Fma | FMulAdd | MinNum | MaxNum | FCmp(_) | Sqrt | Exp2 | Log2
        );
        if entry.count == 1 && func[arg].op.is_floating() {
            self.leaves.push(arg);
        }
        if func[arg].ty.space().is_some() && !matches!(user, Load | PtrAdd) {
            let root = self.root(arg);
            self.uses[root.index()].escapes = true;
            self.param_escapes |= func[root].op == Intrinsic(self::Intrinsic::ParamPtr);
        }
    }

    /// The pointer that `pointer` is some bytes past.
    pub fn root(&self, pointer: Value) -> Value {
        self[pointer].root.expand().unwrap_or(pointer)
    }
}

impl Index<Value> for Uses {
    type Output = Use;

    fn index(&self, value: Value) -> &Use {
        &self.uses[value.index()]
    }
}
