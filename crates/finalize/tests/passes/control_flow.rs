use wavelift_finalize::{relax, tidy};
use wavelift_isa::{Opcode, Operand, Target};
use wavelift_mir::program::Kernel;

use crate::{check, kernel, target};

#[test]
fn a_branch_over_a_jump_is_inverted() {
    check(tidy, "gfx1100", "
        - s_cbranch_scc1 b2
        - b1:
        - s_branch b4
        + s_cbranch_scc0 b2
        + b1:
        - b2:
          s_mov_b32 s0, 1
        - s_mov_b32 s1, s1
        - s_branch b4
        - b3:
        - s_mov_b32 s0, 2
        - b4:
        - b5:
        + b2:
          s_endpgm");
}

#[test]
fn an_empty_endless_loop_stays() {
    check(tidy, "gfx1100", "
          s_mov_b32 s0, 1
          b1:
        - s_branch b2
        - b2:
          s_branch b1");
}

#[test]
fn only_harmless_code_runs_with_no_lanes() {
    check(tidy, "gfx1100", "
        - s_cbranch_execz b2
        - b1:
          global_store_b32 v0, v1, s[0:1]
        - b2:
          s_endpgm");
    let long = "v_mov_b32_e32 v0, 0\n".repeat(9);
    for region in ["v_readfirstlane_b32 s0, v0", "s_load_b32 s0, s[0:1], 0x0", "s_barrier", "s_mov_b32 exec_lo, -1", &long] {
        check(tidy, "gfx1100", &format!("s_cbranch_execz b2\nb1:\n{region}\nb2:\ns_endpgm"));
    }
}

#[test]
fn gfx1010_never_jumps_by_0x3f() {
    let skipped = "s_mov_b32 s0, 0\n".repeat(0x3f);
    let text = format!("s_cbranch_scc1 b2\n+ s_nop 0\nb1:\n{skipped}b2:\ns_endpgm");
    check(|kernel, target| relax(kernel, target).unwrap(), "gfx1010", &text);
}

/// The constants moved on the way through `kernel`, if every conditional branch is `taken` or none is.
/// Checks that each jump is within reach.
fn walk(kernel: &Kernel, taken: bool, target: Target) -> Vec<Operand> {
    let size = |block: usize, end: usize| kernel.blocks[block].insts.iter().take(end).map(|i| i.inst.size(target)).sum::<u32>();
    let start = |block: usize| (0..block).map(|earlier| size(earlier, usize::MAX)).sum::<u32>();
    let mut block = 0;
    let mut at = 0;
    let mut moved = Vec::new();
    loop {
        let Some(instruction) = kernel.blocks[block].insts.get(at) else {
            block += 1;
            at = 0;
            continue;
        };
        at += 1;
        match (instruction.inst.opcode, instruction.target()) {
            (Opcode::SEndpgm, _) => return moved,
            (opcode, Some(to)) if taken || opcode == Opcode::SBranch => {
                assert!(start(to).abs_diff(start(block) + size(block, at)) < 128 << 10);
                block = to;
                at = 0;
            }
            (Opcode::SMovB32, _) => moved.push(instruction.inst.srcs[0]),
            _ => {}
        }
    }
}

#[test]
fn far_branches_arrive_in_hops() {
    let target = target("gfx1100");
    let lines = ["s_cbranch_scc1 b3", "b1:", "s_mov_b32 s0, 1", "s_endpgm", "b2:", "s_mov_b32 s0, 0x1234", "b3:", "s_mov_b32 s0, 3", "s_branch b1"];
    for (index, taken, count) in [(2, true, 2), (1, false, 50_000)] {
        let mut kernel = kernel(&lines, target);
        let insts = &mut kernel.blocks[index].insts;
        insts.splice(..1, [insts[0]].repeat(50_000));
        relax(&mut kernel, target).unwrap();
        let moved = walk(&kernel, taken, target);
        assert_eq!((moved.len(), moved.last()), (count, Some(&Operand::Const(1))));
    }
}
