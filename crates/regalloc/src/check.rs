//! The allocator's independent checker, after regalloc2's.
//!
//! It runs the allocated code on symbols: each register and slot holds the name of a value, or
//! nothing known. Moves, exchanges, spills and reloads carry names about, and every other
//! instruction must find the values that it names in the registers that it was given. Nothing here
//! uses liveness, or any other analysis that the allocator relies on.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Block, Error, Loc};
use wavelift_isa::Target;
use wavelift_mir::{Bank, Function, Inst, MAX_DEFS, Op, Reg, TIED_SOURCE, VReg};

use crate::Allocation;
use crate::constraints::{accumulator_of, alignment, is_early_clobber, vcc_source_of};

const REGISTERS: usize = 256;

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
    at_entry[Block::ENTRY] = Some(vec![None; REGISTERS + slots as usize]);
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
            let agreed = known.iter().zip(&arriving).map(|(old, new)| old.filter(|_| old == new)).collect();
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
    contents.iter_mut().filter(|held| **held == Some(def.id)).for_each(|held| *held = None);
    contents[usize::from(def.at)] = Some(def.id);
}

impl Checker<'_> {
    fn step(&self, inst: &Inst, contents: &mut Contents) -> Result<(), String> {
        self.check_shapes(inst)?;
        for src in self.func.regs_in(self.bank, inst.srcs()) {
            expect(contents, usize::from(src.at), src.id)?;
            if let Op::Spill(slot) = inst.op {
                contents[REGISTERS + slot as usize] = Some(src.id);
            }
        }
        let mut carried = self.func.regs_in(self.bank, inst.srcs());
        for def in self.func.regs_in(self.bank, inst.defs()) {
            match inst.op {
                Op::Move | Op::Swap => contents[usize::from(def.at)] = carried.next().map(|src| src.id),
                Op::Reload(slot) => contents[usize::from(def.at)] = contents[REGISTERS + slot as usize],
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

    /// The hardware's rules for the registers of one instruction.
    fn check_shapes(&self, inst: &Inst) -> Result<(), String> {
        let places =
            |words| self.func.regs_in(self.bank, words).map(|reg| usize::from(reg.at)).collect::<Vec<_>>();
        let vcc = usize::from(Reg::VCC);
        for tuple in (0..=MAX_DEFS + TIED_SOURCE).map(|index| places(inst.operand(index))) {
            let Some(&base) = tuple.first() else { continue };
            let end = base + tuple.len();
            if !tuple.iter().copied().eq(base..end)
                || base % alignment(self.target, self.bank, tuple.len()) != 0
            {
                return Err(format!("{tuple:?} is not an aligned tuple"));
            }
            let in_vcc = self.bank == Bank::Scalar && base >= vcc && end <= vcc + 2;
            if end > self.limit && !in_vcc && !matches!(inst.op, Op::Move | Op::Swap) {
                return Err(format!("{tuple:?} is beyond the {} registers allowed", self.limit));
            }
        }
        if vcc_source_of(inst)
            .and_then(|words| places(words).first().copied())
            .is_some_and(|base| base != vcc)
        {
            return Err("a source that must be VCC is not".into());
        }
        let result = places(inst.def(0));
        if !inst.src(TIED_SOURCE).is_empty() && places(inst.src(TIED_SOURCE)) != result {
            return Err("a tied source differs from its result".into());
        }
        let in_place = accumulator_of(inst).is_some_and(|words| places(words) == result);
        let overlaps = places(inst.srcs()).iter().filter(|place| result.contains(place)).count();
        if is_early_clobber(inst, self.target) && overlaps > if in_place { result.len() } else { 0 } {
            return Err("a result overlaps a source that is still being read".into());
        }
        Ok(())
    }
}
