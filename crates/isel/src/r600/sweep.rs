//! Removes what folding and the unused halves of wide values have left dead.

use cranelift_entity::{EntityRef, SecondaryMap};
use wavelift_ir::Block;
use wavelift_mir::VReg;
use wavelift_mir::r600::{Effect, Function, Inst};

#[derive(Clone, Copy, Default)]
enum Site {
    #[default]
    Launch,
    Phi(Block, u32),
    Inst(Block, u32),
}

fn must_run(inst: &Inst) -> bool {
    matches!(inst.effect, Effect::Writes(_) | Effect::Barrier) || inst.is_test()
}

pub(super) fn sweep(func: &mut Function) {
    let mut sites = SecondaryMap::<VReg, Site>::new();
    let mut work = Vec::new();
    sites.resize(func.regs.len());
    for (block, data) in func.blocks.iter() {
        data.phis.iter().zip(0..).for_each(|(phi, place)| sites[phi.def] = Site::Phi(block, place));
        for (inst, place) in data.insts.iter().zip(0..) {
            if must_run(inst) {
                inst.for_each_use(|reg| work.push(reg));
            } else {
                inst.for_each_def(|reg| sites[reg] = Site::Inst(block, place));
            }
        }
    }
    let mut is_live = vec![false; func.regs.len()];
    while let Some(reg) = work.pop() {
        match sites[reg] {
            _ if std::mem::replace(&mut is_live[reg.index()], true) => {}
            Site::Launch => {}
            Site::Phi(block, place) => work.extend(
                func.blocks[block].phis[place as usize].inputs.iter().filter_map(|input| input.reg()),
            ),
            Site::Inst(block, place) => {
                func.blocks[block].insts[place as usize].for_each_use(|reg| work.push(reg))
            }
        }
    }
    for data in func.blocks.values_mut() {
        data.phis.retain(|phi| is_live[phi.def.index()]);
        data.insts.retain_mut(|inst| {
            if must_run(inst) {
                return true;
            }
            for reg in &mut inst.tuple {
                *reg = reg.expand().filter(|reg| is_live[reg.index()]).into();
            }
            let mut is_needed = false;
            inst.for_each_def(|reg| is_needed |= is_live[reg.index()]);
            is_needed
        });
    }
}
