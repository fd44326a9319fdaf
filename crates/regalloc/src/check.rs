//! The allocator's independent checker, after regalloc2's. ACO's counterpart is `validate_ra`.
//!
//! It is an abstract interpretation of the allocated code: each register and spill slot holds the name of a
//! value, or nothing known. Moves, swaps, spills and reloads carry names about, and a clobber erases them. Every
//! other instruction must find the values that it names in the registers that it was given, and those must
//! meet its constraints. Nothing here uses liveness, or any other analysis that the allocator relies on.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Block, Error, Loc};
use wavelift_isa::Target;
use wavelift_mir::{BANK_SIZE, Bank, Constraint, Function, Inst, Op, Operand, Reg, Signature, VReg};

use crate::Allocation;
use crate::constraints::accumulator_of;

/// The value in each register, and then in each slot.
type Contents = Vec<Option<VReg>>;

/// Checks the allocation of one bank.
pub fn check(
    func: &Function,
    Allocation { bank, limit, slots }: Allocation,
    target: Target,
) -> Result<(), Error> {
    let checker = Checker { func, bank, limit: limit as usize, target };
    let mut at_entry = SecondaryMap::<Block, Option<Contents>>::new();
    at_entry[Block::ENTRY] = Some(vec![None; BANK_SIZE + slots as usize]);
    // Knowledge only shrinks, so a fault seen on the way to the fixed point is a fault at it too.
    let mut work = std::collections::BTreeSet::from([Block::ENTRY]);
    while let Some(block) = work.pop_first() {
        let mut contents = at_entry[block].clone().unwrap_or_default();
        for inst in &func.blocks[block].insts {
            checker.step(inst, &mut contents).map_err(|fault| failure(inst.loc, block, &fault))?;
        }
        for &succ in &func.blocks[block].succs {
            let arriving =
                checker.follow(block, succ, &contents).map_err(|fault| failure(Loc::NONE, succ, &fault))?;
            let known = at_entry[succ].as_ref().unwrap_or(&arriving);
            let meet = |(&old, &new): (&Option<VReg>, _)| if old == new { old } else { None };
            let agreed = known.iter().zip(&arriving).map(meet).collect();
            if at_entry[succ].as_ref() != Some(&agreed) {
                at_entry[succ] = Some(agreed);
                work.insert(succ);
            }
        }
    }
    Ok(())
}

fn failure(loc: Loc, block: Block, fault: &str) -> Error {
    Error::new(loc, format!("wrong register allocation in {block}: {fault}"))
}

struct Checker<'a> {
    func: &'a Function,
    bank: Bank,
    limit: usize,
    target: Target,
}

fn expect(contents: &Contents, place: usize, value: VReg) -> Result<(), String> {
    match contents[place] {
        Some(found) if found == value => Ok(()),
        Some(found) => Err(format!("place {place} holds {found}, not {value}")),
        None => Err(format!("place {place} is not sure to hold {value}")),
    }
}

/// A new definition makes every older copy of the value stale.
fn define(contents: &mut Contents, def: Reg) {
    for held in contents.iter_mut() {
        if *held == Some(def.id) {
            *held = None;
        }
    }
    contents[usize::from(def.at)] = Some(def.id);
}

impl Checker<'_> {
    fn step(&self, inst: &Inst, contents: &mut Contents) -> Result<(), String> {
        let signature = self.func.constrained_operands(inst, self.target);
        for operand in signature.operands() {
            self.check_tuple(inst, operand)?;
            self.check_constraint(operand, &signature)?;
        }
        self.check_overlaps(inst, &signature)?;
        for src in self.func.regs_in(self.bank, inst.srcs()) {
            expect(contents, usize::from(src.at), src.id)?;
            if let Op::Spill(slot) = inst.op {
                contents[BANK_SIZE + slot as usize] = Some(src.id);
            }
        }
        for reg in signature.clobbers[self.bank as usize].iter() {
            contents[reg] = None;
        }
        let mut carried = self.func.regs_in(self.bank, inst.srcs());
        for def in self.func.regs_in(self.bank, inst.defs()) {
            match inst.op {
                Op::Move | Op::Swap => contents[usize::from(def.at)] = carried.next().map(|src| src.id),
                Op::Reload(slot) => contents[usize::from(def.at)] = contents[BANK_SIZE + slot as usize],
                _ => define(contents, def),
            }
        }
        Ok(())
    }

    /// What `block` knows when it is entered from `pred`.
    fn follow(&self, pred: Block, block: Block, contents: &Contents) -> Result<Contents, String> {
        let data = &self.func.blocks[block];
        let mut after = contents.clone();
        for phi in data.phis.iter().filter(|phi| phi.def.bank == self.bank) {
            if let Some(input) = phi.inputs[data.pred_index(pred)].reg() {
                expect(contents, usize::from(phi.def.at), input.id)?;
            }
            define(&mut after, phi.def);
        }
        Ok(after)
    }

    /// The registers that `operand` was given in this bank.
    fn registers(&self, operand: &Operand) -> Vec<usize> {
        self.func.regs_in(self.bank, operand.words.clone()).map(|reg| usize::from(reg.at)).collect()
    }

    /// An operand's registers must be consecutive, aligned and within the limit.
    fn check_tuple(&self, inst: &Inst, operand: &Operand) -> Result<(), String> {
        let tuple = self.registers(operand);
        let Some(&base) = tuple.first() else { return Ok(()) };
        let end = base + tuple.len();
        if !tuple.iter().copied().eq(base..end) || base % self.bank.alignment(tuple.len(), self.target) != 0 {
            return Err(format!("{tuple:?} is not an aligned tuple"));
        }
        let in_vcc = self.bank == Bank::Scalar && base >= Reg::VCC_PAIR.start && end <= Reg::VCC_PAIR.end;
        if end > self.limit && !in_vcc && !matches!(inst.op, Op::Move | Op::Swap) {
            return Err(format!("{tuple:?} is beyond the {} registers allowed", self.limit));
        }
        Ok(())
    }

    fn check_constraint(&self, operand: &Operand, signature: &Signature) -> Result<(), String> {
        let tuple = self.registers(operand);
        let clobbers = signature.clobbers[self.bank as usize];
        match operand.constraint {
            Constraint::Any if tuple.iter().any(|&reg| clobbers.contains(reg)) => {
                Err(format!("{tuple:?} is clobbered, and is not fixed there"))
            }
            Constraint::Fixed(reg) if tuple.first().is_some_and(|&base| base != usize::from(reg)) => {
                Err(format!("{tuple:?} must start at the fixed register {reg}"))
            }
            Constraint::Tied(index) if self.registers(&signature.srcs[usize::from(index)]) != tuple => {
                Err("a tied source differs from its result".into())
            }
            _ => Ok(()),
        }
    }

    /// No result may overlap another, and an early-clobber one no source but the one that it replaces.
    fn check_overlaps(&self, inst: &Inst, signature: &Signature) -> Result<(), String> {
        let mut written = Vec::new();
        for def in &signature.defs {
            let result = self.registers(def);
            if result.iter().any(|reg| written.contains(reg)) {
                return Err("two results overlap".into());
            }
            written.extend_from_slice(&result);
            if !def.is_early_clobber {
                continue;
            }
            for (index, src) in signature.srcs.iter().enumerate() {
                let source = self.registers(src);
                let is_replaced = def.constraint == Constraint::Tied(index as u16)
                    || accumulator_of(inst).as_ref() == Some(&src.words) && source == result;
                if !is_replaced && source.iter().any(|reg| result.contains(reg)) {
                    return Err("a result overlaps a source that is still being read".into());
                }
            }
        }
        Ok(())
    }
}
