//! What keeps code small: a loop's own wishes, `optsize` and `minsize`, and loops for long fills.

use wavelift::{FileType, Options};
use wavelift_sim::Launch;

use crate::everywhere::{buffer, check, check_families, costs, count, kernel, launch, listing, target};

/// Adds a word to itself in so many rounds, with a load in each. The loop's branch ends with `metadata`.
fn counted_loop(trips: u32, metadata: &str, before: &str) -> String {
    let body = format!(
        "br label %loop
       loop:
         %i = phi i32 [0, %0], [%next, %loop]
         %sum = phi i32 [0, %0], [%more, %loop]
         %x = load volatile i32, ptr addrspace(1) %own
         %more = add i32 %sum, %x
         %next = add i32 %i, 1
         %again = icmp ult i32 %next, {trips}
         br i1 %again, label %loop, label %done{metadata}
       done:
         store i32 %more, ptr addrspace(1) %own"
    );
    kernel(before, &body)
}

fn copies(text: &str) -> usize {
    count(&listing(text, target("gfx1100")), "global_load")
}

#[test]
fn a_loop_is_unrolled_as_its_metadata_asks() {
    assert_eq!(copies(&counted_loop(8, "", "")), 8);
    for (trips, property, expected) in [
        (8, "!\"llvm.loop.unroll.disable\"", 1),
        (8, "!\"llvm.loop.unroll.count\", i32 1", 1),
        (8, "!\"llvm.loop.unroll.count\", i32 2", 2),
        (8, "!\"llvm.loop.unroll.count\", i32 3", 5),
        (8, "!\"llvm.loop.mustprogress\"", 8),
        (8, "!\"another.property\", i32 undef", 8),
        (301, "!\"llvm.loop.unroll.full\"", 301),
    ] {
        let nodes =
            format!("!0 = distinct !{{!0, !2, null, !1}}\n!1 = !{{{property}}}\n!2 = !DIExpression()");
        let text = counted_loop(trips, ", !llvm.loop !0", &nodes);
        assert_eq!(copies(&text), expected, "{property}");
        check_families(&text, &launch(&[3]), &[3 * trips]);
    }
}

#[test]
fn a_rotated_loop_may_use_a_narrow_or_wide_load_of_its_header() {
    for (ty, to_word) in [("i8", "zext i8 %x to i32"), ("<4 x i32>", "extractelement <4 x i32> %x, i32 0")] {
        let body = format!(
            "br label %test
           test:
             %at = phi ptr addrspace(1) [%out, %0], [%next, %body]
             %sum = phi i32 [0, %0], [%more, %body]
             %x = load {ty}, ptr addrspace(1) %at, align 4
             %word = {to_word}
             %again = icmp ne i32 %word, 0
             br i1 %again, label %body, label %done
           body:
             %term = {to_word}
             %more = add i32 %sum, %term
             %next = getelementptr i32, ptr addrspace(1) %at, i32 1
             br label %test
           done:
             store i32 %sum, ptr addrspace(1) %out"
        );
        let launch = Launch::new("k", &[1], &[1], vec![buffer([3, 4, 0, 0, 0, 0])]).unwrap();
        check_families(&kernel("", &body), &launch, &[7, 4, 0, 0, 0, 0]);
    }
}

#[test]
fn the_wish_of_a_loop_outlasts_rotation_and_printing() {
    let text = kernel(
        "!0 = distinct !{!0, !{!\"llvm.loop.unroll.disable\"}}",
        "br label %test
       test:
         %i = phi i32 [0, %0], [%next, %latch]
         %again = icmp ult i32 %i, 4
         br i1 %again, label %body, label %done
       body:
         %x = load volatile i32, ptr addrspace(1) %own
         %next = add i32 %i, 1
         br label %latch
       latch:
         br label %test, !llvm.loop !0
       done:",
    );
    assert_eq!(copies(&text), 1);
    let mut options = Options::new(target("gfx1100"));
    options.file_type = FileType::Ir;
    let printed = wavelift::compile(&text, &options).unwrap().bytes;
    assert_eq!(copies(str::from_utf8(&printed).unwrap()), 1);
}

#[test]
fn a_function_that_should_be_small_is_not_unrolled() {
    for attribute in ["optsize", "minsize"] {
        let text = counted_loop(8, "", &format!("attributes #0 = {{ {attribute} }}"));
        assert_eq!(copies(&text), 1);
        check_families(&text, &launch(&[3]), &[24]);
    }
}

#[test]
fn a_function_that_should_be_small_is_called_rather_than_copied() {
    let steps: String =
        (1..=100).map(|n| format!("%t{n} = mul i32 %x{}, %x0\n%x{n} = add i32 %t{n}, 1\n", n - 1)).collect();
    let body = "%x = load i32, ptr addrspace(1) %own
        %a = call i32 @f(i32 %x)
        %b = call i32 @f(i32 %lane)
        %y = add i32 %a, %b
        store i32 %y, ptr addrspace(1) %own";
    for (attribute, calls) in [("", 0), ("optsize", 0), ("minsize", 2)] {
        let text =
            kernel(&format!("define internal i32 @f(i32 %x0) {attribute} {{\n{steps}ret i32 %x100 }}"), body);
        assert_eq!(count(&listing(&text, target("gfx1100")), "s_swappc"), calls, "{attribute}");
        check_families(&text, &launch(&[1]), &[101 + 1]);
    }
}

#[test]
fn a_long_fill_stays_a_loop() {
    let text = kernel(
        "",
        "%slot = alloca [3000 x i32], align 16, addrspace(5)
         call void @llvm.memset.p5.i64(ptr addrspace(5) align 16 %slot, i8 1, i64 12000, i1 false)
         %index = load i32, ptr addrspace(1) %own
         %to = getelementptr i32, ptr addrspace(5) %slot, i32 %lane
         store i32 7, ptr addrspace(5) %to
         %from = getelementptr i32, ptr addrspace(5) %slot, i32 %index
         %y = load i32, ptr addrspace(5) %from
         store i32 %y, ptr addrspace(1) %own",
    );
    check(&text, &launch(&[2999, 1]), &[0x0101_0101, 7]);
    assert!(costs(&text, target("gfx942")).code_bytes < 200);
}
