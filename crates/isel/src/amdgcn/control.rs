//! Selects phis and branches. A divergent branch becomes a `Diverge`, which linearization later spells out.

use smallvec::SmallVec;
use wavelift_ir::{Block, Op, Type, Value};
use wavelift_isa::Opcode;
use wavelift_mir::{Bank, Phi, Word};

use super::Selector;
use super::value::Val;

impl Selector<'_> {
    /// The machine block for an IR block: its position in the order.
    pub(super) fn machine_block(&self, block: Block) -> Block {
        Block::from_u32(self.cfg.position(block))
    }

    /// Gives a phi its registers. Its inputs come later, when all of them have been selected.
    pub(super) fn phi(&mut self, phi: Value) -> Val {
        let ty = self.func[phi].ty;
        if self.func.args(phi).iter().any(|&input| self.is_accumulator(input)) {
            return self.fresh(Bank::Accumulator, self.words_in(ty));
        }
        // A uniform value that is computed in the vector ALU anyway had better stay there.
        let in_vector_alu = |&input: &Value| {
            self.vals[input].is_vector() || self.vals[input].is_empty() && self.needs_vector_alu(input)
        };
        let is_scalar = ty == Type::I1
            || !self.uniformity.is_divergent(phi) && !self.func.args(phi).iter().any(in_vector_alu);
        self.fresh(if is_scalar { Bank::Scalar } else { Bank::Vector }, self.words_in(ty))
    }

    /// A guess about a value that has not been selected yet, from its own operation and those of its operands.
    fn needs_vector_alu(&self, value: Value) -> bool {
        let suggests = |value: Value| {
            let inst = &self.func[value];
            let reads_lds =
                inst.op == Op::Load && self.space_of(self.func.arg(value, 0)).pointer_bits() == 32;
            reads_lds || inst.ty.is_float() && !inst.op.is_floating()
        };
        suggests(value) || self.func.args(value).iter().any(|&arg| suggests(arg))
    }

    /// Connects the phis of `block`. An input in the wrong bank is copied at the end of its predecessor.
    pub(super) fn connect_phis(&mut self, block: Block) {
        let func = self.func;
        let own = self.machine_block(block);
        for &phi in func.phis(block) {
            self.loc = func[phi].loc;
            let val = self.val(phi);
            for (index, def) in val.iter().filter_map(|word| word.reg()).enumerate() {
                let mut inputs = SmallVec::new();
                for (&input, &pred) in func.args(phi).iter().zip(&func.blocks[block].preds) {
                    let is_undefined = func[input].op == Op::Undef;
                    inputs.push(if is_undefined {
                        Word::Undef
                    } else {
                        self.word_in(def.bank, self.val(input)[index])
                    });
                    if !self.insts.is_empty() {
                        let pred = self.machine_block(pred);
                        self.code.blocks[pred].insert_before_exit(self.insts.drain(..));
                    }
                }
                self.code.blocks[own].phis.push(Phi { def, inputs });
            }
        }
    }

    pub(super) fn terminate(&mut self, terminator: Value) {
        let data = &self.func.blocks[self.block];
        let diverges = self.uniformity.plan[self.cfg.position(self.block) as usize].diverges;
        let opcode = match self.func[terminator].op {
            Op::Branch if diverges => return self.diverge(self.func.arg(terminator, 0)),
            Op::Branch => {
                self.set_scc(self.func.arg(terminator, 0));
                Opcode::SCbranchScc1
            }
            Op::Return if let Some(linkage) = self.linkage => {
                return self.return_to_caller(terminator, linkage);
            }
            _ if data.succs.is_empty() => Opcode::SEndpgm,
            _ => Opcode::SBranch,
        };
        self.emit(opcode, &[], &[]);
    }

    /// The lanes for the earlier block run first, and it saves an instruction if the mask names those.
    fn diverge(&mut self, condition: Value) {
        let succs = &self.func.blocks[self.block].succs;
        let second_is_earlier = self.cfg.position(succs[1]) < self.cfg.position(succs[0]);
        let inverted = if second_is_earlier { self.inverted(condition) } else { None };
        let mask = self.in_scalar(inverted.unwrap_or(self.val(condition)));
        let op = wavelift_mir::Op::Diverge { taken: inverted.is_some().into() };
        let inst = self.code.create(op, &[], &[&mask], self.loc);
        self.insts.push(inst);
    }
}
