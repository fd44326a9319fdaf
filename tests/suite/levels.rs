//! What `-O0` leaves out, and when it optimises after all.

use wavelift::{OptLevel, Options, Output};

use crate::everywhere::{check_families, kernel, launch, target};

fn compile(text: &str, cpu: &str, level: OptLevel) -> Output {
    let mut options = Options::new(target(cpu));
    options.opt_level = level;
    options.time_passes = true;
    options.remarks = true;
    wavelift::compile(text, &options).unwrap()
}

fn has_run(output: &Output, pass: &str) -> bool {
    output.times.iter().any(|time| time.pass == pass)
}

#[test]
fn only_the_passes_that_correct_code_needs_run() {
    let body = "%a = mul i32 %lane, 4
        %b = shl i32 %lane, 2
        %zero = sub i32 %a, %b
        store i32 %zero, ptr addrspace(1) %own";
    let text = kernel("", body);
    check_families(&text, &launch(&[5, 6]), &[0, 0]);
    for cpu in ["gfx1100", "cypress", "sm_80"] {
        let [quick, best] = [OptLevel::None, OptLevel::Full].map(|level| compile(&text, cpu, level));
        assert!(has_run(&best, "simplify") && !has_run(&quick, "simplify"), "on {cpu}");
        assert_ne!(quick.bytes, best.bytes, "on {cpu}");
    }
}

#[test]
fn a_kernel_that_relies_on_optimisation_gets_it() {
    let body = "%zero = xor i32 %lane, %lane
        %never = icmp ne i32 %zero, 0
        br i1 %never, label %newer, label %done
      newer:
        %x = call i32 @llvm.amdgcn.permlane64.i32(i32 %lane)
        store i32 %x, ptr addrspace(1) %own
        br label %done
      done:";
    let text = kernel("", body);
    assert!(!has_run(&compile(&text, "gfx1100", OptLevel::None), "simplify"));
    let output = compile(&text, "gfx900", OptLevel::None);
    assert_eq!(output.bytes, compile(&text, "gfx900", OptLevel::Full).bytes);
    assert!(output.remarks[0].message.contains("permlane64"), "{:?}", output.remarks);
}

#[test]
fn a_loop_without_a_preheader_needs_no_optimisation() {
    let body = "%is_odd = trunc i32 %lane to i1
        br i1 %is_odd, label %loop, label %done
      loop:
        %old = load volatile i32, ptr addrspace(1) %own
        %new = add i32 %old, 2
        store volatile i32 %new, ptr addrspace(1) %own
        %again = icmp ult i32 %new, 5
        br i1 %again, label %loop, label %done
      done:";
    let text = kernel("", body);
    check_families(&text, &launch(&[0, 0, 1, 1]), &[0, 6, 1, 5]);
    for cpu in ["gfx1100", "cypress", "cayman", "sm_80"] {
        assert!(!has_run(&compile(&text, cpu, OptLevel::None), "simplify"), "on {cpu}");
    }
}

#[test]
fn an_index_may_make_up_for_a_pointer_before_its_slot() {
    let body = "%slot = alloca [8 x i32], addrspace(5)
        %before = getelementptr i32, ptr addrspace(5) %slot, i32 -1
        %low = and i32 %lane, 3
        %index = add nuw nsw i32 %low, 1
        %at = getelementptr i32, ptr addrspace(5) %before, i32 %index
        store volatile i32 7, ptr addrspace(5) %at
        %x = load volatile i32, ptr addrspace(5) %at
        store i32 %x, ptr addrspace(1) %own";
    check_families(&kernel("", body), &launch(&[0, 0]), &[7, 7]);
}
