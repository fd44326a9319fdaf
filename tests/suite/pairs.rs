//! Two operations in one instruction: dual issue, packed and mixed-precision arithmetic, and paired loads.

use wavelift_sim::Launch;

use crate::everywhere::{buffer, check, listing, target};
use crate::machine_ir::run_pass;

#[test]
fn dual_issue_needs_independence_and_free_ports() {
    let cases = [
        // The second rises past an instruction that has no partner.
        (
            "v0 = v_add_f32 v2, v3|v9 = v_xor_b32 v2, v3|v1 = v_mul_f32 v5, v6",
            "x:v0 = v_add_f32 v2, v3|y:v1 = v_mul_f32 v5, v6|v9 = v_xor_b32 v2, v3",
        ),
        // The first sinks, since the second needs what lies between.
        (
            "v0 = v_add_f32 v2, v3|v5 = v_xor_b32 v2, v3|v1 = v_mul_f32 v5, v6",
            "v5 = v_xor_b32 v2, v3|x:v0 = v_add_f32 v2, v3|y:v1 = v_mul_f32 v5, v6",
        ),
        // The first sources share a bank until one instruction exchanges its own.
        ("v0 = v_add_f32 v2, v3|v1 = v_sub_f32 v6, v5", "x:v0 = v_add_f32 v2, v3|y:v1 = v_subrev_f32 v5, v6"),
        ("v0 = v_and_b32 v2, v3|v1 = v_mov_b32 7", "x:v1 = v_mov_b32 7|y:v0 = v_and_b32 v2, v3"),
        ("v0 = v_and_b32 v2, v3|v1 = v_add_nc_u32 v5, v6", ""),
        ("v0 = v_add_f32 v2, v3|v4 = v_add_f32 v5, v6", ""),
        ("v0 = v_add_f32 v2, v3|v1 = v_add_f32 v0, v6", ""),
        // Only the second half may overwrite a source of the other.
        ("v0 = v_add_f32 v1, v3|v1 = v_add_f32 v4, v6", "x:v0 = v_add_f32 v1, v3|y:v1 = v_add_f32 v4, v6"),
        ("v0 = v_and_b32 v1, v3|v1 = v_add_f32 v4, v6", ""),
        ("v0 = v_mov_b32 0x100|v1 = v_mov_b32 0x200", ""),
    ];
    let spell = |lines: &str| -> Vec<String> {
        let spell = |line: &str| {
            line.split_once(':')
                .map_or(format!("{line} encoding:e32"), |(half, rest)| format!("{rest} encoding:dual_{half}"))
        };
        lines.split('|').map(spell).collect()
    };
    for (before, after) in cases {
        let input = spell(before).join("\n");
        assert_eq!(
            run_pass("pair", target("gfx1100"), &input),
            spell(if after.is_empty() { before } else { after })
        );
        assert_eq!(run_pass("pair", target("gfx1100/64"), &input), spell(before));
    }
    let across_exec = "v0 = v_mov_b32 1 encoding:e32\nexec_lo = s_mov_b32 s0\nv1 = v_mov_b32 1 encoding:e32";
    assert_eq!(run_pass("pair", target("gfx1100"), across_exec).join("\n"), across_exec);
}

#[test]
fn packed_floats_take_either_word_of_each_pair() {
    let paired = run_pass("pair", target("gfx950"), "v1 = v_sub_f32 v2, s5\nv0 = v_add_f32 s5, v3");
    assert_eq!(paired, ["v[0:1] = v_pk_add_f32 s[4:5], v[2:3] neg_hi:1 op_sel:3 op_sel_hi:5"]);
    let apart = "v0 = v_mul_f32 v2, v4\nv1 = v_mul_f32 v3, v6";
    assert_eq!(run_pass("pair", target("gfx950"), apart).join("\n"), apart);
}

/// Runs `body` on every target, and gives its listing for one. It turns `%x` and `%y` into `%result`.
fn run(ty: &str, body: &str, [x, y, result]: [u32; 3], processor: &str) -> String {
    let text = format!(
        "define amdgpu_kernel void @pairs(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %first = getelementptr i32, ptr addrspace(1) %in, i32 %lane
           %second = getelementptr i32, ptr addrspace(1) %first, i32 2
           %x = load {ty}, ptr addrspace(1) %first, align 4
           %y = load {ty}, ptr addrspace(1) %second, align 4
           {body}, ptr addrspace(1) %out
           ret void
         }}"
    );
    check(&text, &Launch::new("pairs", &[1], &[1], vec![buffer([0]), buffer([x, 0, y])]).unwrap(), &[result]);
    listing(&text, target(processor))
}

#[test]
fn halves_are_computed_side_by_side() {
    // (1.5, -2) * swapped (3, 0.5) is (0.75, -6); less (1, 4) and capped by (1.5, -2), it is (-0.25, -10).
    let body = "%swapped = shufflevector <2 x half> %y, <2 x half> poison, <2 x i32> <i32 1, i32 0>
        %product = fmul <2 x half> %x, %swapped
        %difference = fsub <2 x half> %product, <half 1.0, half 4.0>
        %least = call <2 x half> @llvm.minnum.v2f16(<2 x half> %difference, <2 x half> %x)
        store <2 x half> %least";
    let assembly = run("<2 x half>", body, [0xc000_3e00, 0x3800_4200, 0xc900_b400], "gfx900");
    assert_eq!((assembly.matches("v_pk_").count(), assembly.matches("v_perm").count()), (3, 0), "{assembly}");
}

#[test]
fn conversions_ride_on_mixed_precision() {
    // The low product is minus zero, which adding plus zero would lose.
    let body = "%wide = fpext <2 x half> %x to <2 x float>
        %other = fpext <2 x half> %y to <2 x float>
        %shifted = fadd <2 x float> %other, <float 0.5, float 0.5>
        %product = fmul contract <2 x float> %wide, %shifted
        %narrow = fptrunc <2 x float> %product to <2 x half>
        store <2 x half> %narrow";
    let assembly = run("<2 x half>", body, [0xc000_8000, 0x3800_4200, 0xc000_8000], "gfx950");
    assert!(
        assembly.contains("v_fma_mixlo_f16")
            && assembly.contains("v_fma_mixhi_f16")
            && !assembly.contains("v_cvt"),
        "{assembly}"
    );
}

#[test]
fn two_halves_are_loaded_into_one_register_without_a_wait_between() {
    let body = "%low = insertelement <2 x i16> poison, i16 %y, i32 0
        %both = insertelement <2 x i16> %low, i16 %x, i32 1
        store <2 x i16> %both";
    let assembly = run("i16", body, [0x1111_2222, 0x3333_4444, 0x2222_4444], "gfx1100");
    assert!(assembly.contains("global_load_d16_hi_b16") && !assembly.contains("v_perm"), "{assembly}");
    assert_eq!(assembly.matches("vmcnt").count(), 1, "{assembly}");
}

#[test]
fn words_of_a_column_of_lds_are_loaded_together() {
    let text = "@tile = internal addrspace(3) global [2048 x i32] undef
        define amdgpu_kernel void @column(ptr addrspace(1) %out) {
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %base = getelementptr i32, ptr addrspace(3) @tile, i32 %lane
          %upper = getelementptr i32, ptr addrspace(3) %base, i32 1100
          %lower = getelementptr i32, ptr addrspace(3) %base, i32 1036
          store i32 50, ptr addrspace(3) %upper
          store i32 8, ptr addrspace(3) %lower
          fence syncscope(\"workgroup\") seq_cst
          %a = load i32, ptr addrspace(3) %upper
          %b = load i32, ptr addrspace(3) %lower
          %difference = sub i32 %a, %b
          store i32 %difference, ptr addrspace(1) %out
          ret void
        }";
    check(text, &Launch::new("column", &[1], &[1], vec![buffer([0])]).unwrap(), &[42]);
    assert!(listing(text, target("gfx1100")).contains("offset0:76 offset1:12"));
}
