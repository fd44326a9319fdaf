//! Hardware faults that whole kernels must keep clear of. The simulator checks each as the kernel runs, and these
//! tests also read the code, so that neither rests on the other.

use wavelift_sim::Launch;

use crate::everywhere::{buffer, check, compile, listing, results, target};
use crate::harness::execute::simulate;
use crate::machine_ir::run_pass;

/// A kernel in which `%own` points to the lane's 16 bytes of `%data`.
fn kernel(body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %data) {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %own = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %lane
           {body}
           ret void
         }}"
    )
}

fn launch(lanes: u32, words: impl IntoIterator<Item = u32>) -> Launch {
    Launch::new("k", &[lanes], &[lanes], vec![buffer(words)]).unwrap()
}

fn instructions(text: &str, cpu: &str) -> Vec<String> {
    let listing = listing(text, target(cpu));
    let lines = listing.lines().filter_map(|line| line.strip_prefix('\t'));
    lines.filter(|line| !line.starts_with('.') && !line.starts_with('\t')).map(str::to_owned).collect()
}

#[test]
fn sources_of_a_pair_differ_in_parity_on_gfx11() {
    let pairs = |cpu, first: &str, second: &str| {
        let paired = run_pass("pair", target(cpu), &format!("{first} encoding:e32\n{second} encoding:e32"));
        paired[0].ends_with("dual_x")
    };
    for (first, second) in
        [("v8 = v_add_f32 1, v1", "v9 = v_add_f32 2, v3"), ("v8 = v_mov_b32 v0", "v9 = v_mov_b32 v2")]
    {
        assert!(pairs("gfx1201", first, second));
        assert!(
            ["gfx1100", "gfx1103", "gfx1151", "gfx11-generic"].iter().all(|cpu| !pairs(cpu, first, second))
        );
    }
    assert!(pairs("gfx1100", "v8 = v_add_f32 1, v1", "v9 = v_add_f32 2, v2"));
}

#[test]
fn allocation_leaves_pairs_possible_under_that_rule() {
    let text = kernel(
        "%v = load <4 x float>, ptr addrspace(1) %own
         %w = shufflevector <4 x float> %v, <4 x float> poison, <4 x i32> <i32 3, i32 0, i32 1, i32 2>
         %product = fmul <4 x float> %v, %w
         %sum = fadd <4 x float> %product, <float 4.0, float 2.0, float 1.0, float 0.5>
         store <4 x float> %sum, ptr addrspace(1) %own",
    );
    check(
        &text,
        &launch(1, [1.0, 2.0, 3.0, 4.0].map(f32::to_bits)),
        &[8.0, 4.0, 7.0, 12.5].map(f32::to_bits),
    );
    assert!(instructions(&text, "gfx1100").iter().filter(|line| line.contains("::")).count() >= 3);
}

#[test]
fn unlike_mfmas_wait_for_their_shared_accumulator() {
    let text = |second: &str| {
        kernel(&format!(
            "%long = load <8 x half>, ptr addrspace(1) %own
             %short = shufflevector <8 x half> %long, <8 x half> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
             %c = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x32.f16(<8 x half> %long, <8 x half> %long, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
             %d = call <4 x float> @llvm.amdgcn.mfma.f32.{second}, <4 x float> %c, i32 0, i32 0, i32 0)
             store <4 x float> %d, ptr addrspace(1) %own"
        ))
    };
    let wait_states = |text: &str| {
        let code = instructions(text, "gfx950");
        let after_first = code.iter().skip_while(|line| !line.starts_with("v_mfma")).skip(1);
        let states =
            |line: &String| line.strip_prefix("s_nop ").map_or(1, |count| count.parse::<u32>().unwrap() + 1);
        after_first.take_while(|line| !line.starts_with("v_mfma")).map(states).sum::<u32>()
    };
    let unlike = text("16x16x16f16(<4 x half> %short, <4 x half> %short");
    assert!(wait_states(&unlike) >= 5);
    assert_eq!(wait_states(&text("16x16x32.f16(<8 x half> %long, <8 x half> %long")), 0);
    let ones = launch(64, [0x3c00_3c00; 256]);
    assert_eq!(results(&unlike, &ones, target("gfx950")), [48.0_f32.to_bits(); 256]);
}

#[test]
fn no_64_bit_shift_takes_its_amount_from_a_last_register() {
    let shift = "v[0:1] = v_lshrrev_b64 v7, v[0:1] encoding:e64";
    for cpu in ["gfx90a", "gfx942", "gfx950"] {
        let code = run_pass("errata", target(cpu), shift);
        let is_moved = !code.iter().any(|line| line.contains("v_lshrrev_b64 v7"));
        assert!(is_moved || code.iter().any(|line| line.contains("v8")), "{code:?}");
    }
    assert_eq!(run_pass("errata", target("gfx908"), shift).len(), 1);
}

#[test]
fn a_trap_tells_the_host_even_where_its_instruction_does_nothing() {
    let text = kernel(
        "%bad = icmp eq i32 %lane, 3
         br i1 %bad, label %fail, label %done
         fail: call void @llvm.trap()
         unreachable
         done: store i32 1, ptr addrspace(1) %own",
    );
    let code = instructions(&text, "gfx1100");
    let steps = ["s_trap 2", "s_sendmsg_rtn_b32", "s_sendmsg ", "s_sethalt 5", "s_branch"];
    let mut lines = code.iter();
    assert!(steps.iter().all(|step| lines.any(|line| line.starts_with(step))), "{code:#?}");
    for target in crate::everywhere::targets() {
        let object = compile(&text, target).unwrap();
        assert!(simulate(&object, &launch(4, [0; 16])).unwrap_err().contains("trap"));
        assert_eq!(results(&text, &launch(1, [0]), target), [1]);
    }
}

#[test]
fn a_double_with_equal_halves_is_one_read_of_the_constant_bus() {
    let text = kernel(
        "%x = load i32, ptr addrspace(1) %data
         %wide = zext i32 %x to i64
         %high = shl i64 %wide, 32
         %both = or i64 %wide, %high
         %d = bitcast i64 %both to double
         %square = fmul double %d, %d
         store double %square, ptr addrspace(1) %data",
    );
    let factor = f64::from_bits(0x4008_0000_4008_0000);
    let square = (factor * factor).to_bits();
    check(&text, &launch(1, [0x4008_0000, 0]), &[square as u32, (square >> 32) as u32]);
}

#[test]
fn hints_become_instructions() {
    let text = kernel(
        "call void @llvm.amdgcn.s.setprio(i16 3)
         %x = load i32, ptr addrspace(1) %own, !nontemporal !{i32 1}
         call void @llvm.amdgcn.s.sleep(i32 2)
         call void @llvm.amdgcn.s.nop(i16 4)
         call void @llvm.debugtrap()
         %y = add i32 %x, 1
         store i32 %y, ptr addrspace(1) %own, !nontemporal !{i32 1}",
    );
    crate::everywhere::check_families(&text, &launch(1, [6]), &[7]);
    for (cpu, bit) in [("gfx90a", " slc"), ("gfx942", " nt"), ("gfx1100", " slc"), ("gfx1201", "_NT")] {
        let code = instructions(&text, cpu);
        assert!(
            ["s_setprio 3", "s_sleep 2", "s_nop 4", "s_trap 3"]
                .iter()
                .all(|hint| code.contains(&hint.to_string()))
        );
        assert_eq!(
            code.iter().filter(|line| line.starts_with("global_") && line.contains(bit)).count(),
            2,
            "{code:#?}"
        );
    }
}
