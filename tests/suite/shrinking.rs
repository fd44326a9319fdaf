//! A lane mask that shrinking leaves out of the bytes must still be VCC at the wave's width, even if it is dead.

use wavelift::Target;
use wavelift_sim::Launch;

use crate::everywhere::{buffer, describe, listing, results, targets};
use crate::machine_ir::run_pass;

/// A compare and a select, then a 64-bit sum, whose second carry nobody reads.
const KERNEL: &str = "define amdgpu_kernel void @masks(ptr addrspace(1) %data) {
    %lane = call i32 @llvm.amdgcn.workitem.id.x()
    %place = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %lane
    %words = load <4 x i32>, ptr addrspace(1) %place
    %a = extractelement <4 x i32> %words, i32 0
    %b = extractelement <4 x i32> %words, i32 1
    %c = extractelement <4 x i32> %words, i32 2
    %is_less = icmp ult i32 %a, %b
    %chosen = select i1 %is_less, i32 %c, i32 %a
    %changed = insertelement <4 x i32> %words, i32 %chosen, i32 0
    %halves = bitcast <4 x i32> %changed to <2 x i64>
    %x = extractelement <2 x i64> %halves, i32 0
    %y = extractelement <2 x i64> %halves, i32 1
    %sum = add i64 %x, %y
    store i64 %sum, ptr addrspace(1) %place
    ret void
}";

/// Each RDNA target, with its name for a whole lane mask in VCC.
fn rdna() -> impl Iterator<Item = (Target, &'static str)> {
    let targets = targets().filter(|target| target.name().starts_with("gfx1"));
    targets.map(|target| (target, if target.wave_size() == 32 { "vcc_lo" } else { "vcc" }))
}

#[test]
fn compares_carries_and_selects_name_vcc_at_the_width_of_the_wave() {
    let launch = Launch::new("masks", &[2], &[2], vec![buffer([1, 2, 1 << 31, 4, 9, 2, 3, 4])]).unwrap();
    for (target, vcc) in rdna() {
        assert_eq!(results(KERNEL, &launch, target), [0, 7, 1 << 31, 4, 12, 6, 3, 4]);
        let assembly = listing(KERNEL, target);
        for (mnemonic, mentions) in
            [("v_cmp_lt_u32_e32", 1), ("v_cndmask_b32_e32", 1), ("v_add_co_ci_u32_e32", 2)]
        {
            let line = assembly.lines().find(|line| line.contains(mnemonic));
            let masks: Vec<_> =
                line.unwrap_or("").split([' ', ',']).filter(|word| word.starts_with("vcc")).collect();
            assert_eq!(masks, vec![vcc; mentions], "{mnemonic} on {}:\n{assembly}", describe(target));
        }
    }
}

#[test]
fn the_pass_alone_changes_no_operand() {
    for (target, vcc) in rdna() {
        let other = if target.wave_size() == 32 { "s4" } else { "s[4:5]" };
        // Each line as it comes, and as it must leave. The first compare and the last carry are dead.
        let lines = [
            (format!("{vcc} = v_cmp_lt_f32 v0, v1"), format!("{vcc} = v_cmp_lt_f32 v0, v1 encoding:e32")),
            (format!("{vcc} = v_cmp_lt_u32 v0, s0"), format!("{vcc} = v_cmp_gt_u32 s0, v0 encoding:e32")),
            (
                format!("v2 = v_cndmask_b32 v0, v1, {vcc}"),
                format!("v2 = v_cndmask_b32 v0, v1, {vcc} encoding:e32"),
            ),
            (format!("v2 = v_cndmask_b32 v0, v1, {other}"), format!("v2 = v_cndmask_b32 v0, v1, {other}")),
            (
                format!("v3, {other} = v_add_co_ci_u32 v0, v1, {vcc}"),
                format!("v3, {other} = v_add_co_ci_u32 v0, v1, {vcc}"),
            ),
            (
                format!("v3, {vcc} = v_add_co_ci_u32 v0, v1, {vcc}"),
                format!("v3, {vcc} = v_add_co_ci_u32 v0, v1, {vcc} encoding:e32"),
            ),
        ];
        let (before, after): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
        assert_eq!(run_pass("shrink", target, &before.join("\n")), after, "on {}", describe(target));
    }
}
