//! The ways in which Julia, Zig, rustc and link-time optimisation say things that clang does not.

use wavelift_sim::Launch;

use crate::everywhere::{buffer, check, check_families, compile, kernel, launch, listing, results, target};

/// Each of four lanes writes its number to `@lds`, and reads its neighbour's.
const EXCHANGE: &str = "%mine = getelementptr i32, ptr addrspace(3) @lds, i32 %lane
    store i32 %lane, ptr addrspace(3) %mine
    call void @llvm.wavelift.barrier()
    %other = xor i32 %lane, 1
    %theirs = getelementptr i32, ptr addrspace(3) @lds, i32 %other
    %v = load i32, ptr addrspace(3) %theirs
    store i32 %v, ptr addrspace(1) %own";

#[test]
fn lds_that_is_only_declared_gets_its_size() {
    let text = kernel("@lds = external addrspace(3) global [4 x i32]", EXCHANGE);
    check_families(&text, &launch(&[9; 4]), &[1, 0, 3, 2]);
}

#[test]
fn lds_keeps_the_address_that_a_link_gave_it() {
    let before = "@lds = internal addrspace(3) global [4 x i32] poison, !absolute_symbol !{i32 16, i32 17}
        @late = internal addrspace(3) global i32 poison
        attributes #0 = { \"amdgpu-lds-size\"=\"48\" }";
    check(&kernel(before, EXCHANGE), &launch(&[9; 4]), &[1, 0, 3, 2]);
    let addresses = "%first = icmp eq i32 %lane, 0
        %p = select i1 %first, ptr addrspace(3) @lds, ptr addrspace(3) @late
        store ptr addrspace(3) %p, ptr addrspace(1) %own";
    let text = kernel(before, addresses);
    check(&text, &launch(&[9; 2]), &[16, 48]);
    assert!(listing(&text, target("gfx1100")).contains(".group_segment_fixed_size: 52"));
    assert!(compile(&text, target("cypress")).unwrap_err().contains("fixed addresses"));
}

#[test]
fn a_function_finds_the_id_of_its_kernel() {
    let before = "define i32 @id() { %id = call i32 @llvm.amdgcn.lds.kernel.id() ret i32 %id }";
    let text = kernel(before, "%id = call i32 @id() store i32 %id, ptr addrspace(1) %own");
    check(&text.replace("#0", "!llvm.amdgcn.lds.kernel.id !{i32 5}"), &launch(&[0]), &[5]);
}

#[test]
fn shared_memory_that_is_declared_zero_starts_so_in_each_workgroup() {
    for ty in ["[70 x i32]", "[281 x i8]"] {
        let before = format!(
            "target triple = \"nvptx64-nvidia-cuda\"\n@lds = addrspace(3) global {ty} zeroinitializer, align 4"
        );
        let body = "%slot = alloca i32
            store volatile i32 1, ptr %slot
            %one = load volatile i32, ptr %slot
            %last = getelementptr i32, ptr addrspace(3) @lds, i32 69
            %old = atomicrmw add ptr addrspace(3) %last, i32 %one monotonic
            %sum = atomicrmw add ptr addrspace(1) %out, i32 %old monotonic";
        let launch = Launch::new("k", &[4, 6], &[2, 3], vec![buffer([0])]).unwrap();
        assert_eq!(results(&kernel(&before, body), &launch, target("sm_80")), [4 * 15]);
    }
}

#[test]
fn lanes_end_early_from_within_a_call() {
    for exit in ["llvm.amdgcn.endpgm", "llvm.nvvm.exit"] {
        let before = format!(
            "define i32 @halve(i32 %x) {{
               %odd = trunc i32 %x to i1
               br i1 %odd, label %throw, label %even
               throw: call void @{exit}()
               br label %even
               even: %half = lshr i32 %x, 1
               ret i32 %half
             }}"
        );
        let body = "%a = call i32 @halve(i32 %lane)
            store i32 %a, ptr addrspace(1) %own
            %b = call i32 @halve(i32 %a)
            %c = add i32 %b, 100
            store i32 %c, ptr addrspace(1) %own";
        check_families(&kernel(&before, body), &launch(&[9; 5]), &[100, 9, 1, 9, 101]);
    }
}

#[test]
fn a_return_address_is_null() {
    let body = "%address = call ptr @llvm.returnaddress(i32 0)
        %number = ptrtoint ptr %address to i32
        store i32 %number, ptr addrspace(1) %own";
    check_families(&kernel("", body), &launch(&[9]), &[0]);
}

#[test]
fn a_kernel_goes_by_the_name_of_its_alias() {
    let text = kernel(
        "@k = alias void (ptr addrspace(1)), ptr @hop\n@hop = private alias void (), ptr @main.k",
        "store i32 3, ptr addrspace(1) %own",
    );
    let text = text.replace("define amdgpu_kernel void @k", "define private amdgpu_kernel void @main.k");
    check_families(&text, &launch(&[9]), &[3]);
    assert!(!listing(&text, target("gfx1100")).contains("main.k"));
}

#[test]
fn the_data_layout_places_members() {
    let body = "%p = getelementptr { i32, i128 }, ptr addrspace(1) %out, i32 0, i32 1
        store i32 1, ptr addrspace(1) %p, align 4";
    for (layout, word) in [("e-i64:64", 2), ("e-i64:64-i128:128", 4), ("e", 1)] {
        let text = kernel(&format!("target datalayout = \"{layout}\""), body);
        let expected: Vec<_> = (0..5).map(|at| u32::from(at == word)).collect();
        check_families(&text, &Launch::new("k", &[1], &[1], vec![buffer([0; 5])]).unwrap(), &expected);
    }
    assert!(
        compile(&kernel("target datalayout = \"E\"", ""), target("gfx1100")).unwrap_err().contains("`E`")
    );
}

#[test]
fn a_null_pointer_stays_null_in_every_space() {
    for (space, definition) in
        [(3, "getelementptr i8, ptr addrspace(3) @lds, i32 0"), (5, "alloca i32, addrspace(5)")]
    {
        let body = format!(
            "%place = {definition}
             store i32 20, ptr addrspace({space}) %place
             %generic = addrspacecast ptr addrspace({space}) %place to ptr
             %odd = trunc i32 %lane to i1
             %maybe = select i1 %odd, ptr %generic, ptr null
             %back = addrspacecast ptr %maybe to ptr addrspace({space})
             %is_null = icmp eq ptr %maybe, null
             br i1 %is_null, label %done, label %read
             read: %x = load i32, ptr %maybe
             %y = load i32, ptr addrspace({space}) %back
             %sum = add i32 %x, %y
             store i32 %sum, ptr addrspace(1) %own
             br label %done
             done:"
        );
        let text = kernel("@lds = addrspace(3) global i32 undef", &body);
        check_families(&text, &launch(&[9; 2]), &[9, 40]);
        let object = compile(&format!("target triple = \"r600--\"\n{text}"), target("cypress")).unwrap();
        let found = crate::harness::execute::simulate(&object, &launch(&[9; 2])).unwrap();
        assert_eq!(found.buffer(0).unwrap(), [9, 0, 0, 0, 40, 0, 0, 0]);
    }
}

#[test]
fn a_remainder_is_exact_though_denormals_are_flushed() {
    let body = "%at = getelementptr float, ptr addrspace(1) %own, i32 64
        %x = load float, ptr addrspace(1) %own
        %y = load float, ptr addrspace(1) %at
        %r = frem float %x, %y
        store float %r, ptr addrspace(1) %own";
    let text = kernel("attributes #0 = { \"denormal-fp-math\"=\"preserve-sign\" }", body);
    // Each dividend lies just below a multiple of its divisor, so that the last digit comes out too large.
    let divisors = (0..64).map(|lane| f32::from_bits(0x0355_7c00 + 977 * lane));
    let dividends = divisors.clone().zip(600..).map(|(y, times)| (y * times as f32).next_down());
    let flushed = |r: f32| if r.is_normal() { r } else { 0.0 };
    let remainders = dividends.clone().zip(divisors.clone()).map(|(x, y)| flushed(x % y));
    let words = buffer(dividends.chain(divisors.clone()).map(f32::to_bits));
    let expected: Vec<_> = remainders.chain(divisors).map(f32::to_bits).collect();
    check_families(&text, &Launch::new("k", &[64], &[64], vec![words]).unwrap(), &expected);
}

#[test]
fn line_ends_and_comments_mean_nothing() {
    let text = "@table = internal unnamed_addr addrspace(4) constant [ 2 x i32 ] [ i32 5 , i32 6 ] , align 4
        %pair = type { i32 , i32 }
        declare i32 @llvm.umax.i32 ( i32 , i32 ) nounwind
        define cc 91 void @k ( ptr addrspace(1) noalias align ( 16 ) %out ) nounwind {
          %p = getelementptr inbounds %pair , ptr addrspace(4) @table , i32 0 , i32 1
          %x = load i32 , ptr addrspace(4) %p , align 4
          %y = tail call i32 @llvm.umax.i32 ( i32 %x , i32 u0x2 ) nounwind
          store i32 %y , ptr addrspace(1) %out
          ret void
        }";
    let expected = compile(text, target("gfx1100")).unwrap();
    for gap in [" ", "\n", " /* } */ ", " ; \"\r\n"] {
        let respelt = text.split_whitespace().collect::<Vec<_>>().join(gap);
        assert_eq!(compile(&respelt, target("gfx1100")).unwrap(), expected);
    }
    check(text, &launch(&[0]), &[6]);
}

#[test]
fn what_would_change_the_meaning_is_refused() {
    for (attribute, words) in [
        ("naked", "prologue"),
        ("frobnicate", "unknown attribute"),
        ("\"device-init\"", "launches by itself"),
        ("\"denormal-fp-math\"=\"positive-zero\"", "signed zero"),
    ] {
        let refusal = compile(&kernel(&format!("attributes #0 = {{ {attribute} }}"), ""), target("gfx1100"));
        assert!(refusal.unwrap_err().contains(words));
    }
    let flushing = kernel("attributes #0 = { strictfp denormal_fpenv(float: preservesign) }", "");
    assert!(listing(&flushing, target("gfx1100")).contains("float_denorm_mode_32 0"));
}
