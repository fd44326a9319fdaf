//! Scheduling barriers, groups and priorities keep the order that they ask for.

use wavelift::{FileType, Options};
use wavelift_sim::Launch;

use crate::everywhere::{buffer, check_families, listing, results, target};
use crate::machine_ir::stopped;

const VALU: u32 = 0x2;
const MEMORY_READ: u32 = 0x20;
const MEMORY_WRITE: u32 = 0x40;
const TRANS: u32 = 0x400;

fn barrier(mask: u32) -> String {
    format!("call void @llvm.amdgcn.sched.barrier(i32 {mask})\n")
}

fn groups(sync_id: u32, groups: &[(u32, u32)]) -> String {
    let call = |(mask, size): &(u32, u32)| {
        format!("call void @llvm.amdgcn.sched.group.barrier(i32 {mask}, i32 {size}, i32 {sync_id})\n")
    };
    groups.iter().map(call).collect()
}

/// Loads word `64 * step + lane`, squares it, and stores the square.
fn square(step: u32) -> String {
    let index = 64 * step;
    format!(
        "%from{step} = getelementptr i32, ptr addrspace(1) %source, i32 {index}
         %to{step} = getelementptr i32, ptr addrspace(1) %result, i32 {index}
         %x{step} = load i32, ptr addrspace(1) %from{step}
         %y{step} = mul i32 %x{step}, %x{step}
         store i32 %y{step}, ptr addrspace(1) %to{step}\n"
    )
}

fn kernel(parts: &[String]) -> String {
    format!(
        "define amdgpu_kernel void @hinted(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %source = getelementptr i32, ptr addrspace(1) %in, i32 %lane
           %result = getelementptr i32, ptr addrspace(1) %out, i32 %lane
           {}
           ret void
         }}",
        parts.concat()
    )
}

fn launch() -> Launch {
    Launch::new("hinted", &[64], &[64], vec![buffer([0; 256]), buffer(0..256)]).unwrap()
}

/// The loads, multiplications, stores and priorities of `assembly`, each as a letter.
fn letters(assembly: &str) -> String {
    let kinds = [("global_load", 'L'), ("v_mul_lo", 'M'), ("global_store", 'S'), ("s_setprio", 'P')];
    assembly.lines().filter_map(|line| Some(kinds.iter().find(|(name, _)| line.contains(name))?.1)).collect()
}

/// The order of a kernel that squares four words, once its results have been checked.
fn order_of(parts: &[String]) -> String {
    let text = kernel(parts);
    for name in ["gfx942", "gfx1100"] {
        assert_eq!(results(&text, &launch(), target(name)), (0..256).map(|x| x * x).collect::<Vec<_>>());
    }
    letters(&listing(&text, target("gfx942")))
}

fn around(hint: String) -> [String; 5] {
    [square(0), square(1), hint, square(2), square(3)]
}

fn before(hints: String) -> [String; 5] {
    [square(0), square(1), square(2), square(3), hints]
}

#[test]
fn only_the_kinds_in_its_mask_cross_a_barrier() {
    let loads_at_start = |hint| order_of(&around(hint)).chars().take_while(|&letter| letter == 'L').count();
    assert_eq!(loads_at_start(String::new()), 4);
    for mask in [0, 0x1, VALU, MEMORY_WRITE, 0x80] {
        assert_eq!(loads_at_start(barrier(mask)), 2, "with mask {mask:#x}");
    }
    for mask in [MEMORY_READ, 0x10] {
        assert_eq!(loads_at_start(barrier(mask)), 4, "with mask {mask:#x}");
    }
    let held = order_of(&around(barrier(MEMORY_READ)));
    assert_eq!(held[4..8].matches('M').count(), 2, "{held}");
}

#[test]
fn nothing_crosses_a_change_of_priority() {
    let order = order_of(&around("call void @llvm.amdgcn.s.setprio(i16 2)\n".into()));
    let (first, second) = order.split_once('P').unwrap();
    for half in [first, second] {
        assert_eq!(['L', 'M', 'S'].map(|letter| half.matches(letter).count()), [2; 3], "{order}");
    }
}

#[test]
fn groups_follow_each_other_at_their_sizes() {
    let one_by_one = [(MEMORY_READ, 1), (VALU, 1), (MEMORY_WRITE, 1)].repeat(4);
    assert_eq!(order_of(&before(groups(0, &one_by_one))), "LMSLMSLMSLMS");
    let by_kind = [(MEMORY_READ, 4), (VALU, 4), (MEMORY_WRITE, 4)];
    assert_eq!(order_of(&before(groups(0, &by_kind))), "LLLLMMMMSSSS");
    let staggered =
        [(MEMORY_READ, 3), (VALU, 2), (MEMORY_READ, 1), (MEMORY_WRITE, 1), (VALU, 2), (MEMORY_WRITE, 3)];
    assert_eq!(order_of(&before(groups(0, &staggered))), "LLLMMLSMMSSS");
}

#[test]
fn each_sync_id_has_a_pipeline_of_its_own() {
    let first = groups(0, &[(MEMORY_READ, 1), (VALU, 1), (MEMORY_WRITE, 1)].repeat(2));
    let second = groups(7, &[(MEMORY_READ, 2), (VALU, 2), (MEMORY_WRITE, 2)]);
    assert_eq!(order_of(&[square(0), square(1), first, square(2), square(3), second]), "LMSLMSLLMMSS");
}

#[test]
fn dependences_win_over_groups_that_cannot_be_met() {
    let backwards = [(MEMORY_WRITE, 4), (0, 0), (VALU, u32::MAX >> 1), (MEMORY_READ, 4)];
    assert_eq!(order_of(&before(groups(0, &backwards))).len(), 12);
}

#[test]
fn no_pair_forms_across_a_barrier() {
    let text = |hint: String| {
        kernel(&[format!(
            "%a = uitofp i32 %lane to float
             %b = load float, ptr addrspace(1) %source
             %sum = fadd float %a, %b
             {hint}
             %product = fmul float %b, 3.0
             %both = fsub float %sum, %product
             store float %both, ptr addrspace(1) %result"
        )])
    };
    let has_pair = |hint| listing(&text(hint), target("gfx1201")).contains("v_dual_mul_f32");
    assert!(has_pair(String::new()));
    assert!(!has_pair(barrier(0)) && !has_pair(barrier(TRANS)));
}

#[test]
fn hints_survive_machine_ir_as_text() {
    let pipeline = groups(3, &[(MEMORY_READ, 1), (VALU, 1), (MEMORY_WRITE, 1)].repeat(4));
    let text = kernel(&[before(pipeline).concat(), barrier(VALU), barrier(0)]);
    let mut options = Options::new(target("gfx942"));
    let selected = stopped(&text, &options, "select");
    for attribute in ["sched_group:32:1:3", "sched_barrier:2", "drain barrier"] {
        assert!(selected.contains(attribute), "{selected}");
    }
    let scheduled = stopped(&text, &options, "schedule");
    options.file_type = FileType::Assembly;
    for machine_ir in [selected, scheduled] {
        let resumed = String::from_utf8(wavelift::compile(&machine_ir, &options).unwrap().bytes).unwrap();
        assert_eq!(letters(&resumed), "LMSLMSLMSLMS");
    }
}

#[test]
fn other_families_drop_the_hints() {
    let hints = barrier(0) + &groups(0, &[(VALU, 1)]) + "call void @llvm.amdgcn.iglp.opt(i32 0)\n";
    check_families(&kernel(&around(hints)), &launch(), &(0..256).map(|x| x * x).collect::<Vec<_>>());
}
