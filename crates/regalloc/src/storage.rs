//! Turns the spills of vector values into accesses of scratch memory.
//!
//! This comes before the scalar bank is allocated, since a distant slot needs a scalar base.

use wavelift_isa::{Features, Opcode, Target};
use wavelift_mir::program::Interface;
use wavelift_mir::{Bank, Function, Op, Word};

use crate::Allocation;

/// Places the slots of `allocation` after the kernel's own stack, or says why they do not fit.
pub fn spill_to_scratch(
    func: &mut Function,
    allocation: Allocation,
    interface: &mut Interface,
    target: Target,
) -> Result<(), String> {
    if allocation.slots == 0 {
        return Ok(());
    }
    let first_slot = interface.scratch_bytes.next_multiple_of(4);
    interface.scratch_bytes = first_slot + 4 * allocation.slots;
    if interface.scratch_bytes > target.max_scratch_bytes() {
        let (needed, room) = (interface.scratch_bytes, target.max_scratch_bytes());
        return Err(format!("with its spills the kernel needs {needed} bytes of stack, and the limit is {room}"));
    }
    let reach = *target.offsets(Opcode::ScratchLoadB32).end() as u32 + 1;
    for block in func.blocks.keys() {
        for inst in std::mem::take(&mut func.blocks[block].insts) {
            let (opcode, slot) = match inst.op {
                Op::Spill(slot) => (Opcode::ScratchStoreB32, slot),
                Op::Reload(slot) => (Opcode::ScratchLoadB32, slot),
                _ => {
                    func.blocks[block].insts.push(inst);
                    continue;
                }
            };
            interface.vgpr_spills += u32::from(opcode == Opcode::ScratchStoreB32);
            let address = first_slot + 4 * slot;
            let base = (address >= reach || !target.supports(Features::SCRATCH_NO_BASE)).then(|| {
                let base = func.new_reg(Bank::Scalar);
                let copy = func.create_copy(base, Word::Const(address - address % reach), inst.loc);
                func.blocks[block].insts.push(copy);
                Word::Reg(base)
            });
            let [result, data] = [inst.defs(), inst.srcs()].map(|words| func.words[words].first().copied());
            let mut access = func.create(
                Op::Machine(opcode),
                &[result.as_slice()],
                &[&[], data.as_slice(), base.as_slice()],
                inst.loc,
            );
            access.mods.offset = (address % reach) as i32;
            func.blocks[block].insts.push(access);
        }
    }
    Ok(())
}
