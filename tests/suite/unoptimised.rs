//! The rules that stand in for LLVM's `-O3` on what a front end writes.

use crate::everywhere::{check, check_families, count, kernel, launch, listing, target};

fn mapping(before: &str, body: &str) -> String {
    kernel(
        before,
        &format!("%x = load i32, ptr addrspace(1) %own\n{body}\nstore i32 %y, ptr addrspace(1) %own"),
    )
}

#[test]
fn a_branch_on_a_constant_of_the_library_goes_away() {
    let body = "%at = getelementptr i16, ptr addrspace(4) @version, i32 1
        %loaded = load i16, ptr addrspace(4) %at
        %version = freeze i16 %loaded
        %is_new = icmp ugt i16 %version, 9000
        br i1 %is_new, label %done, label %old
      old:
        store volatile i32 0, ptr addrspace(1) %own
        br label %done
      done:
        %y = phi i32 [%x, %0], [0, %old]";
    for (kind, stores) in [("constant", 1), ("externally_initialized constant", 2)] {
        let text = mapping(&format!("@version = addrspace(4) {kind} [2 x i16] [i16 1, i16 11000]"), body);
        check(&text, &launch(&[5]), &[5]);
        assert_eq!(count(&listing(&text, target("gfx1100")), "global_store"), stores);
    }
}

#[test]
fn the_first_lane_is_read_once_in_a_block_but_again_after_a_branch() {
    let text = mapping(
        "",
        "%a = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
         %b = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
         %sum = add i32 %a, %b
         %is_later = icmp ne i32 %lane, 0
         br i1 %is_later, label %later, label %done
       later:
         %c = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
         br label %done
       done:
         %y = phi i32 [%sum, %0], [%c, %later]",
    );
    check(&text, &launch(&[5, 7, 9]), &[10, 7, 7]);
    assert_eq!(count(&listing(&text, target("gfx1100")), "v_readfirstlane"), 2);
}

#[test]
fn the_index_of_a_ring_with_one_buffer_is_a_constant() {
    for (buffers, expected, multiplies) in [(1, [0, 0], 0), (2, [0, 6], 1)] {
        let body = format!(
            "br label %loop
           loop:
             %i = phi i32 [0, %0], [%more, %loop]
             %slot = phi i32 [0, %0], [%wrapped, %loop]
             %next = add i32 %slot, 1
             %fits = icmp slt i32 %next, {buffers}
             %wrapped = select i1 %fits, i32 %next, i32 0
             %more = add i32 %i, 1
             %again = icmp ult i32 %more, %x
             br i1 %again, label %loop, label %done
           done:
             %y = mul i32 %slot, %x"
        );
        let text = mapping("", &body);
        check_families(&text, &launch(&[5, 6]), &expected);
        assert_eq!(count(&listing(&text, target("gfx1100")), "v_mul"), multiplies);
    }
}

#[test]
fn a_select_that_repeats_a_branch_goes_away() {
    for (other, expected, selects) in [("%x", [5, 14], 0), ("%lane", [0, 14], 1)] {
        let body = format!(
            "%is_later = icmp ne i32 %lane, 0
             br i1 %is_later, label %later, label %done
           later:
             %again = load volatile i32, ptr addrspace(1) %own
             %twice = add i32 %x, %again
             br label %done
           done:
             %joined = phi i32 [%x, %0], [%twice, %later]
             %y = select i1 %is_later, i32 %joined, i32 {other}"
        );
        let text = mapping("", &body);
        check_families(&text, &launch(&[5, 7]), &expected);
        assert_eq!(count(&listing(&text, target("gfx1100")), "v_cndmask"), selects);
    }
}

#[test]
fn a_tile_from_lds_follows_its_users_into_a_branch_but_passes_no_write() {
    for (write, is_sunk) in [("", true), ("store i32 1000, ptr addrspace(3) %at0", false)] {
        let mut reads = String::new();
        let mut sums = String::from("%s0 = add i32 0, 0\n");
        for n in 0..80 {
            reads += &format!(
                "%at{n} = getelementptr i32, ptr addrspace(3) %mine, i32 {n}
                 %v{n} = load i32, ptr addrspace(3) %at{n}\n"
            );
            sums += &format!("%s{} = add i32 %s{n}, %v{n}\n", n + 1);
        }
        let body = format!(
            "%mine = getelementptr [80 x i32], ptr addrspace(3) @lds, i32 %lane
             call void @llvm.memset.p3.i32(ptr addrspace(3) align 4 %mine, i8 1, i32 320, i1 false)
             call void @llvm.wavelift.barrier()
             {reads}{write}
             %is_wanted = icmp ne i32 %x, 0
             br i1 %is_wanted, label %sum, label %done
           sum:
             {sums}
             br label %done
           done:
             %y = phi i32 [0, %0], [%s80, %sum]"
        );
        let text = mapping("@lds = addrspace(3) global [160 x i32] poison", &body);
        check(&text, &launch(&[0, 1]), &[0, 80 * 0x0101_0101]);
        let code = listing(&text, target("gfx1100"));
        let (before, _) = code.rsplit_once("s_cbranch_execz").unwrap();
        assert_eq!(count(before, "ds_load") == 0, is_sunk, "{code}");
    }
}

#[test]
fn narrow_products_distances_and_tests_for_nan_are_short() {
    let text = mapping(
        "",
        "%top = shl i32 %x, 8
         %short = ashr i32 %top, 8
         %product = mul i32 %short, %short
         %is_greater = icmp sgt i32 %product, %x
         %up = sub i32 %product, %x
         %down = sub i32 %x, %product
         %distance = select i1 %is_greater, i32 %up, i32 %down
         %a = bitcast i32 %x to float
         %b = bitcast i32 %distance to float
         %a.nan = fcmp uno float %a, 0.0
         %b.nan = fcmp uno float %b, 0.0
         %either = or i1 %a.nan, %b.nan
         %y = select i1 %either, i32 1, i32 %distance",
    );
    check_families(&text, &launch(&[0x0100_0003, 5, -3_i32 as u32]), &[0x00ff_fffa, 20, 1]);
    let code = listing(&text, target("gfx1100"));
    assert_eq!(["v_bfe", "v_cmp"].map(|mnemonic| count(&code, mnemonic)), [0, 1], "{code}");
}
