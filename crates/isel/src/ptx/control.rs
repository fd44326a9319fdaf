//! Selects branches, and takes the code out of SSA form.
//!
//! PTX takes any graph, and `ptxas` finds where threads reconverge. A phi is one register, which each
//! edge into its block writes in a parallel copy. The copies run on that edge alone, so they disturb no other path.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelift_ir::{Block, Op, Value};
use wavelift_mir::ptx::{Class, Operand, Prefix, Symbol};

use super::{NOTHING, Selector, Val, class_of, untyped};

impl Selector<'_> {
    pub(super) fn place_label(&mut self, label: u32) {
        self.push(&[], &[], &[]).prefix = Prefix::Label(label);
    }

    pub(super) fn terminator(&mut self, block: Block, value: Value) -> Option<Val> {
        match (self.func[value].op, &self.func.blocks[block].succs[..]) {
            (Op::Jump, &[target]) => self.fall_through(block, target),
            (Op::Branch, &[yes, no]) => self.branch(block, self.func.arg(value, 0), yes, no),
            (Op::Return, _) => {
                if let &[result] = self.func.args(value) {
                    self.store_param(Symbol::Return, result);
                }
                return Some(self.perform(&["ret"], &[]));
            }
            // Without this, `ptxas` would see an edge to whichever block comes next.
            (Op::Unreachable, _) => return Some(self.perform(&["exit"], &[])),
            _ => return None,
        }
        Some(NOTHING)
    }

    fn branch(&mut self, block: Block, test: Value, yes: Block, no: Block) {
        let test = match self.val(test) {
            Val::Reg(reg) => reg,
            constant => return self.fall_through(block, if constant == Val::Bits(0) { no } else { yes }),
        };
        let (near, far) = if self.follows(block, yes) { (yes, no) } else { (no, yes) };
        let has_no_phis = |target| self.func.phis(target).is_empty();
        // One edge is a guarded jump. If both have copies, that jump leads to those of one.
        let (taken, other) = if has_no_phis(far) { (far, near) } else { (near, far) };
        let detour = (!has_no_phis(taken)).then_some(self.labels);
        let jump = self.push(&["bra"], &[], &[Operand::Label(detour.unwrap_or(self.cfg.position(taken)))]);
        jump.prefix = Prefix::Guard(test, taken == yes);
        jump.has_effect = true;
        let Some(label) = detour else { return self.fall_through(block, other) };
        self.copy_phi_inputs(block, other);
        self.jump(other);
        self.labels += 1;
        self.place_label(label);
        self.fall_through(block, taken);
    }

    fn follows(&self, block: Block, target: Block) -> bool {
        self.cfg.position(target) == self.cfg.position(block) + 1
    }

    /// Ends `block` with the edge to `target`, which needs no jump if that comes next.
    fn fall_through(&mut self, block: Block, target: Block) {
        self.copy_phi_inputs(block, target);
        if !self.follows(block, target) {
            self.jump(target);
        }
    }

    fn jump(&mut self, target: Block) {
        self.perform(&["bra"], &[Operand::Label(self.cfg.position(target))]);
    }

    /// The copies are to happen at once, so an input that is itself one of the phis is saved first.
    fn copy_phi_inputs(&mut self, block: Block, target: Block) {
        let phis = self.func.phis(target);
        let (Some(&first), Some(&last)) = (phis.first(), phis.last()) else { return };
        let (Val::Reg(first), Val::Reg(last)) = (self.val(first), self.val(last)) else { return };
        let edge = self.edges.of(block, target);
        let mut copies = SmallVec::<[_; 16]>::new();
        for &phi in phis {
            let class = class_of(self.ty(phi));
            let own = self.val(phi);
            let source = match self.val(self.func.arg(phi, edge)) {
                input if input == own => continue,
                Val::Reg(reg) if (first.0..=last.0).contains(&reg.0) => {
                    self.emit(class, &["mov", untyped(class)], &[Operand::Reg(reg)])
                }
                Val::Bits(bits) if class == Class::Pred => Operand::Int(bits as i64),
                input => self.operand(input, class),
            };
            copies.push((class, self.operand(own, class), source));
        }
        for (class, result, source) in copies {
            self.push(&["mov", untyped(class)], &[result], &[source]);
        }
    }

    /// Gives the phis of each block neighbouring registers.
    pub(super) fn name_phis(&mut self) {
        let func = self.func;
        for &phi in self.cfg.order.iter().flat_map(|&block| func.phis(block)) {
            self.vals[phi.index()] = self.fresh(class_of(func[phi].ty)).into();
        }
    }
}
