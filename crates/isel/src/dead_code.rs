//! Dead code elimination for the machine code of all three families, by marking and sweeping.
//!
//! Selection walks forwards and emits every value, since it cannot know whether a later instruction will fold
//! it in. This pass then removes what nothing needs. LLVM's counterpart is `DeadMachineInstructionElim`.
//!
//! One walk backwards marks the registers that are needed. It meets most uses before their definitions, and the
//! exceptions, such as values that go round a loop, are followed afterwards with a worklist.

/// An instruction or a phi. Registers are named by their numbers, and `Pool` holds operands that lie elsewhere.
pub trait Statement<Pool: ?Sized> {
    /// Whether it must stay even if nothing reads its results.
    fn must_stay(&self) -> bool {
        false
    }

    fn visit_defs(&self, pool: &Pool, visit: impl FnMut(usize));

    fn visit_uses(&self, pool: &Pool, visit: impl FnMut(usize));

    /// Whether it reads the condition flag, which is never live between blocks.
    fn reads_flag(&self) -> bool {
        false
    }

    fn writes_flag(&self) -> bool {
        false
    }
}

/// The phis and the instructions of a basic block.
pub struct Block<'a, Phi, Inst> {
    pub phis: &'a mut Vec<Phi>,
    pub insts: &'a mut Vec<Inst>,
}

/// Removes the dead statements of `blocks`. `is_needed` has an entry for each register: those that are set count
/// as read, and afterwards so is every one that a remaining statement reads.
pub fn eliminate<Pool: ?Sized, Phi: Statement<Pool>, Inst: Statement<Pool>>(
    mut blocks: Vec<Block<Phi, Inst>>,
    pool: &Pool,
    is_needed: &mut [bool],
) {
    let mut marker = Marker { pool, is_needed, deferred: Vec::new() };
    // The block and index of each instruction that looked dead, last first.
    let mut candidates = Vec::new();
    for (number, block) in blocks.iter().enumerate().rev() {
        let mut flag_is_needed = false;
        for (index, inst) in block.insts.iter().enumerate().rev() {
            if marker.defines_needed(inst) || inst.must_stay() || flag_is_needed && inst.writes_flag() {
                marker.mark_uses(inst);
                flag_is_needed = inst.reads_flag() || flag_is_needed && !inst.writes_flag();
            } else {
                marker.defer(inst);
                candidates.push((number, index));
            }
        }
        for phi in block.phis.iter() {
            if marker.defines_needed(phi) { marker.mark_uses(phi) } else { marker.defer(phi) }
        }
    }
    marker.follow_deferred();

    candidates.retain(|&(number, index)| !marker.defines_needed(&blocks[number].insts[index]));
    for dead in candidates.chunk_by(|first, second| first.0 == second.0) {
        remove(blocks[dead[0].0].insts, dead.iter().rev().map(|&(_, index)| index));
    }
    for block in blocks {
        block.phis.retain(|phi| marker.defines_needed(phi));
    }
}

struct Marker<'a, Pool: ?Sized> {
    pool: &'a Pool,
    is_needed: &'a mut [bool],
    /// A result and a source of each statement that looked dead. The source is needed if the result turns out to be.
    deferred: Vec<(u32, u32)>,
}

impl<Pool: ?Sized> Marker<'_, Pool> {
    fn defines_needed(&self, statement: &impl Statement<Pool>) -> bool {
        let mut found = false;
        statement.visit_defs(self.pool, |def| found |= self.is_needed[def]);
        found
    }

    fn mark_uses(&mut self, statement: &impl Statement<Pool>) {
        statement.visit_uses(self.pool, |source| self.is_needed[source] = true);
    }

    fn defer(&mut self, statement: &impl Statement<Pool>) {
        statement.visit_defs(self.pool, |def| {
            statement.visit_uses(self.pool, |source| self.deferred.push((def as u32, source as u32)));
        });
    }

    fn follow_deferred(&mut self) {
        let revived = self.deferred.iter().filter(|&&(def, _)| self.is_needed[def as usize]);
        let mut worklist: Vec<u32> = revived.map(|&(_, source)| source).collect();
        if worklist.is_empty() {
            return;
        }
        self.deferred.sort_unstable();
        while let Some(reg) = worklist.pop() {
            if self.is_needed[reg as usize] {
                continue;
            }
            self.is_needed[reg as usize] = true;
            let from_reg = &self.deferred[self.deferred.partition_point(|&(def, _)| def < reg)..];
            worklist.extend(from_reg.iter().take_while(|&&(def, _)| def == reg).map(|&(_, source)| source));
        }
    }
}

/// Removes the items at `indices`, which ascend.
fn remove<T>(items: &mut Vec<T>, mut indices: impl Iterator<Item = usize>) {
    let mut next_dead = indices.next();
    let mut index = 0;
    items.retain(|_| {
        let is_dead = next_dead == Some(index);
        if is_dead {
            next_dead = indices.next();
        }
        index += 1;
        !is_dead
    });
}
