//! An atomic must be right on any memory that its IR allows, and fast where its metadata rules some out.

use wavelift_sim::{Arg, Launch};

use crate::everywhere::{buffer, check, listing, results, target};

const COARSE: &str = ", !amdgpu.no.fine.grained.memory !{}";
const ON_DEVICE: &str = ", !amdgpu.no.remote.memory !{}";
const FLUSHABLE: &str = ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}";
const AGENT: &str = "syncscope(\"agent\")";

fn kernel(operation: &str, ty: &str, scope: &str, metadata: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p, {ty} %x) {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %own = getelementptr {ty}, ptr addrspace(1) %p, i32 %lane
           %old = atomicrmw {operation} ptr addrspace(1) %own, {ty} %x {scope} monotonic{metadata}
           ret void
         }}"
    )
}

fn is_loop(text: &str, cpu: &str) -> bool {
    listing(text, target(cpu)).contains("cmpswap")
}

#[test]
fn pcie_has_only_add_and_exchange() {
    for cpu in ["gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        for ty in ["i32", "i64"] {
            for operation in ["sub", "and", "or", "xor", "max", "umin", "uinc_wrap"] {
                assert!(is_loop(&kernel(operation, ty, "", ""), cpu), "{operation} on {cpu}");
                assert!(!is_loop(&kernel(operation, ty, "", COARSE), cpu));
                assert!(!is_loop(&kernel(operation, ty, "", ON_DEVICE), cpu));
                let has_remote_atomics = matches!(cpu, "gfx942" | "gfx1201");
                assert_eq!(is_loop(&kernel(operation, ty, AGENT, ""), cpu), !has_remote_atomics);
            }
            assert!(!is_loop(&kernel("add", ty, "", ""), cpu) && !is_loop(&kernel("xchg", ty, "", ""), cpu));
        }
    }
    let launch = Launch::new("k", &[2], &[2], vec![buffer([1, 6]), Arg::Bytes(vec![4, 0, 0, 0])]).unwrap();
    check(&kernel("xor", "i32", "", ""), &launch, &[5, 2]);
}

#[test]
fn a_float_sum_keeps_denormals_unless_it_may_drop_them() {
    let exact = kernel("fadd", "float", AGENT, COARSE);
    assert!(is_loop(&exact, "gfx90a") && !is_loop(&exact, "gfx942"));
    assert!(!is_loop(&kernel("fadd", "float", AGENT, FLUSHABLE), "gfx90a"));
    let launch = Launch::new("k", &[1], &[1], vec![buffer([2]), Arg::Bytes(vec![3, 0, 0, 0])]).unwrap();
    check(&exact, &launch, &[5]);
    assert_eq!(results(&exact, &launch, target("sm_80")), [5]);
}

#[test]
fn pairs_of_halves_are_added_at_once() {
    for (ty, one, three) in [("<2 x half>", 0x3c00, 0x4200), ("<2 x bfloat>", 0x3f80, 0x4040)] {
        let text = kernel("fadd", ty, AGENT, COARSE);
        let two = Arg::Bytes(0x4000_0000_u32.to_le_bytes().into());
        let launch = Launch::new("k", &[1], &[1], vec![buffer([one << 16 | one]), two]).unwrap();
        check(&text, &launch, &[three << 16 | one]);
        assert!(!is_loop(&text, "gfx942") && is_loop(&text, "gfx1100"));
    }
}

#[test]
fn a_flat_atomic_may_meet_the_stack() {
    let text = |metadata: &str| {
        format!(
            "define amdgpu_kernel void @k(ptr %out) {{
               %slot = alloca i64, addrspace(5)
               store i64 40, ptr addrspace(5) %slot
               %lane = call i32 @llvm.amdgcn.workitem.id.x()
               %own = getelementptr i64, ptr %out, i32 %lane
               %on_stack = addrspacecast ptr addrspace(5) %slot to ptr
               %odd = trunc i32 %lane to i1
               %p = select i1 %odd, ptr %on_stack, ptr %own
               %old = atomicrmw add ptr %p, i64 2 monotonic{metadata}
               %new = load i64, ptr %p
               %sum = add i64 %old, %new
               store i64 %sum, ptr %own
               ret void
             }}"
        )
    };
    let launch = Launch::new("k", &[2], &[2], vec![buffer([5, 0, 5, 0])]).unwrap();
    check(&text(""), &launch, &[12, 0, 82, 0]);
    assert_eq!(results(&text(""), &launch, target("sm_80")), [12, 0, 82, 0]);
    let branches = |text: &str| listing(text, target("gfx942")).contains("saveexec");
    assert!(branches(&text("")) && !branches(&text(", !noalias.addrspace !{i32 5, i32 6}")));
}
