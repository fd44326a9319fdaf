//! Text in, text out for the passes that make IR better.

use wavelift_ir::{Function, Op, print_function, read, verify_function};
use wavelift_opt::alias::Location;
use wavelift_opt::*;

const HEADER: &str = r#"
    @tile = addrspace(3) global [64 x i32] undef, align 16
    @other = addrspace(3) global [64 x i32] undef, align 16
    @sized.by.launch = external addrspace(3) global [0 x i32]
    @same.address = external addrspace(3) global [0 x i32]
    define amdgpu_kernel void @k(ptr addrspace(1) noalias align 16 %out, ptr addrspace(1) noalias align 16 %in,
        ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x, i32 %y, float %f) "amdgpu-flat-work-group-size"="1,64" {
    entry:
      %lane = call i32 @llvm.amdgcn.workitem.id.x()"#;

/// The body of a kernel after `pass`, without dead code. `ptr1` and `ptr3` are short for pointer types.
fn after(pass: impl FnOnce(&mut Function, &mut Context), body: &str) -> String {
    let body = body.replace("ptr1", "ptr addrspace(1)").replace("ptr3", "ptr addrspace(3)");
    let module = read(format!("{HEADER}\n{body}\n}}")).unwrap();
    let mut kernel = module.functions.values().find(|func| func.attributes.kernel).unwrap().clone();
    pass(&mut kernel, &mut Context::new(&module.globals));
    dead_code(&mut kernel);
    verify_function(&module, &kernel).unwrap();
    let text = print_function(&module, &kernel)
        .replace("ptr addrspace(1)", "ptr1")
        .replace("ptr addrspace(3)", "ptr3");
    text.lines().skip(1).take_while(|&line| line != "}").collect::<Vec<_>>().join("\n")
}

/// Asserts that two ways to compute `%r` simplify to the same code.
#[track_caller]
fn assert_folds(ty: &str, long: &str, short: &str) {
    let body = |work: &str| format!("{}\nstore {ty} %r, ptr1 %out\nret void", work.replace(';', "\n"));
    let without_flags = |text: String| text.replace(" nsw", "").replace(" nuw", "");
    assert_eq!(without_flags(after(simplify, &body(long))), without_flags(after(|_, _| {}, &body(short))));
}

#[test]
fn integers_fold() {
    assert_folds("i32", "%a = mul i32 %y, -1; %r = add i32 %x, %a", "%r = sub i32 %x, %y");
    assert_folds("i32", "%a = add i32 3, %x; %r = sub i32 %a, 5", "%r = add i32 %x, -2");
    assert_folds("i32", "%a = and i32 %lane, 255; %r = sdiv i32 %a, 8", "%r = lshr i32 %lane, 3");
    assert_folds(
        "i32",
        "%c = icmp slt i32 %x, %y; %r = select i1 %c, i32 %y, i32 %x",
        "%r = call i32 @llvm.smax.i32(i32 %x, i32 %y)",
    );
    assert_folds(
        "i64",
        "%a = sext i32 %lane to i64; %r = mul i64 %a, 12",
        "%a = mul i32 %lane, 12; %r = zext i32 %a to i64",
    );
}

#[test]
fn bit_fields_fold() {
    assert_folds(
        "i32",
        "%a = shl i32 %x, 5; %b = lshr i32 %x, 27; %r = add i32 %a, %b",
        "%r = call i32 @llvm.fshr.i32(i32 %x, i32 %x, i32 27)",
    );
    assert_folds(
        "i32",
        "%a = lshr i32 %x, 8; %b = and i32 %a, 255; %c = shl i32 %b, 8; %d = and i32 %x, 255; %r = or i32 %c, %d",
        "%r = and i32 %x, 65535",
    );
    assert_folds(
        "i32",
        "%a = and i32 %x, 255; %b = add i32 %a, %y; %r = and i32 %b, 15",
        "%b = add i32 %x, %y; %r = and i32 %b, 15",
    );
}

#[test]
fn neighbouring_scalar_loads_merge_beyond_four_words() {
    let body = "%second = getelementptr <4 x i32>, ptr1 %in, i32 1
                %a = load <4 x i32>, ptr1 %in
                %b = load <4 x i32>, ptr1 %second
                store <4 x i32> %a, ptr1 %p
                store <4 x i32> %b, ptr1 %q
                ret void";
    let passes = |kernel: &mut Function, context: &mut Context| {
        mark_loads(kernel, context);
        shape_addresses(kernel, context);
        merge_accesses(kernel, context, Alignment::Word);
    };
    assert!(after(passes, body).contains("load <8 x i32>"));
}

#[test]
fn floats_fold_only_where_the_result_is_the_same() {
    let stays = |work| assert_folds("float", work, work);
    assert_folds("float", "%a = fmul float %f, -1.0; %r = fadd float %a, 2.0", "%r = fsub float 2.0, %f");
    assert_folds("float", "%a = fadd nsz float %f, 0.0; %r = fneg float %a", "%r = fneg float %f");
    assert_folds(
        "float",
        "%a = fmul float %f, %f; %c = fcmp olt float 0.0, %a; %r = select i1 %c, float %a, float 0.0",
        "%a = fmul float %f, %f; %r = call float @llvm.maxnum.f32(float %a, float 0.0)",
    );
    // A parameter may be a signalling NaN.
    stays("%c = fcmp ogt float %f, 0.0; %r = select i1 %c, float %f, float 0.0");
    stays("%r = fadd float %f, 0.0");
    stays("%r = fdiv float 0.0, 0.0");
    stays("%c = fcmp olt float %f, 1.0; %r = select i1 %c, float 1.0, float %f");
}

#[test]
fn value_numbering_keeps_only_common_flags() {
    let body = "%low = and i32 %x, 2147483647
                %promised = add nsw i32 %low, 1
                store i32 %promised, ptr1 %out
                %wrapping = add i32 %low, 1
                %sign = lshr i32 %wrapping, 31
                store i32 %sign, ptr1 %p
                ret void";
    let text = after(simplify, body);
    assert!(text.contains("lshr") && !text.contains("nsw"), "{text}");
}

#[test]
fn loads_are_forwarded_until_something_may_write() {
    let body = "store i32 %x, ptr1 %p
                store i32 %y, ptr1 %out
                %known = load float, ptr1 %p
                store float %known, ptr1 %q
                %unknown = load i32, ptr1 %p
                store i32 %unknown, ptr3 @tile
                call void @llvm.amdgcn.s.barrier()
                %theirs = load i32, ptr3 @tile
                store i32 %theirs, ptr1 %out
                ret void";
    insta::assert_snapshot!(after(simplify, body));
}

#[test]
fn the_graph_is_tidied() {
    let body = "switch i32 2, label %dead [i32 2, label %test]
              dead:
                br label %join
              test:
                %c = icmp eq i32 %x, 0
                br i1 %c, label %empty, label %work
              empty:
                br label %join
              work:
                %same = phi i32 [%y, %test]
                store i32 %same, ptr1 %p
                br label %join
              join:
                %r = phi i32 [0, %dead], [1, %empty], [%same, %work]
                br label %end
              end:
                store i32 %r, ptr1 %out
                ret void";
    insta::assert_snapshot!(after(|kernel, _| simplify_cfg(kernel), body));
}

/// Sums `in[i]` for `i` below `bound`, as a front end would write it.
fn summing_loop(bound: &str) -> String {
    format!(
        "br label %head
       head:
         %i = phi i32 [0, %entry], [%next, %body]
         %sum = phi i32 [0, %entry], [%more, %body]
         %unused = phi i32 [0, %entry], [%cycle, %body]
         %next = add i32 %i, 1
         %c = icmp ult i32 %i, {bound}
         br i1 %c, label %body, label %exit
       body:
         %cycle = add i32 %unused, 3
         %at = getelementptr i32, ptr1 %in, i32 %i
         %item = load i32, ptr1 %at
         %more = add i32 %sum, %item
         br label %head
       exit:
         store i32 %sum, ptr1 %out
         ret void"
    )
}

#[test]
fn dead_phi_cycles_are_removed() {
    assert_eq!(after(|_, _| {}, &summing_loop("%x")).matches("phi").count(), 2);
}

#[test]
fn rotation_guards_only_a_loop_that_may_not_run() {
    let rotate = |bound| after(|kernel, context| _ = rotate_loops(kernel, context), &summing_loop(bound));
    insta::assert_snapshot!(format!("{}\n\n{}", rotate("%x"), rotate("8")));
}

#[test]
fn loops_unroll_fully_or_by_a_divisor() {
    let unrolled = |bound| {
        let passes = |kernel: &mut Function, context: &mut Context| {
            rotate_loops(kernel, context);
            simplify(kernel, context);
            unroll(kernel, context);
        };
        after(passes, &summing_loop(bound))
    };
    insta::assert_snapshot!(format!("{}\n\n{}", unrolled("3"), unrolled("2018")));
    let prime = unrolled("1009");
    let (peeled, repeated) = prime.split_once("b1:").unwrap();
    assert_eq!([peeled, repeated].map(|text| text.matches("load").count()), [1, 7], "1009 = 1 + 7 * 144");
}

#[test]
fn only_pure_arms_become_selects() {
    let body = "%c = icmp ult i32 %lane, %x
                br i1 %c, label %double, label %middle
              double:
                %twice = shl i32 %y, 1
                br label %middle
              middle:
                %a = phi i32 [%twice, %double], [%y, %entry]
                br i1 %c, label %read, label %end
              read:
                %item = load i32, ptr1 %in
                br label %end
              end:
                %b = phi i32 [%item, %read], [%a, %middle]
                store i32 %b, ptr1 %out
                ret void";
    insta::assert_snapshot!(after(
        |kernel, context| if_convert(kernel, context, DEFAULT_SPECULATION_LIMIT),
        body
    ));
}

#[test]
fn addresses_split_unless_their_index_may_wrap() {
    let body = "%row = add nsw i32 %x, %lane
                %next = add nsw i32 %row, 100
                %from = getelementptr i32, ptr1 %in, i32 %next
                %item = load i32, ptr1 %from
                %wrapping = add i32 %row, 100
                %to = getelementptr i32, ptr1 %out, i32 %wrapping
                store i32 %item, ptr1 %to
                %flipped = sub i32 63, %lane
                %cell = getelementptr i32, ptr3 @tile, i32 %flipped
                store i32 %item, ptr3 %cell
                ret void";
    insta::assert_snapshot!(after(shape_addresses, body));
}

#[test]
fn neighbours_merge_unless_something_may_come_between() {
    let body = "%in1 = getelementptr half, ptr1 %in, i32 1
                %out1 = getelementptr half, ptr1 %out, i32 1
                %p1 = getelementptr i32, ptr1 %p, i32 1
                %a = load half, ptr1 %in
                store half %a, ptr1 %out
                %b = load half, ptr1 %in1
                store half %b, ptr1 %out1
                %c = load i32, ptr1 %p
                store i32 %c, ptr1 %q
                %d = load i32, ptr1 %p1
                store i32 %d, ptr3 @tile
                ret void";
    let passes = |kernel: &mut Function, context: &mut Context| {
        shape_addresses(kernel, context);
        assert_ne!(merge_accesses(kernel, context, Alignment::Word), wavelift_opt::Merged::Nothing);
        simplify(kernel, context);
    };
    insta::assert_snapshot!(after(passes, body));
}

#[test]
fn local_variables_are_aligned_without_padding() {
    let text =
        [48, 6, 0].map(|size| format!("@v{size} = addrspace(3) global [{size} x i8] undef, align 1\n"));
    let mut globals = read(text.concat()).unwrap().globals;
    align_local_variables(&mut globals);
    assert!(globals.values().map(|global| global.align).eq([16, 2, 1]));
}

#[test]
fn loads_learn_what_may_have_written_them() {
    let body = "%never = load i32, ptr1 %in
                %not.yet = load i32, ptr1 %p
                store i32 %never, ptr1 %q
                %maybe = load i32, ptr1 %p
                %sum = add i32 %not.yet, %maybe
                store i32 %sum, ptr1 %out
                ret void";
    insta::assert_snapshot!(after(mark_loads, body));
}

#[test]
fn work_leaves_loops_and_enters_branches() {
    let body = "%late = mul i32 %lane, 7
                br label %head
              head:
                %i = phi i32 [0, %entry], [%next, %latch]
                %sure = load i32, ptr1 %in
                %scaled = mul i32 %sure, %lane
                %c = icmp ult i32 %i, %scaled
                br i1 %c, label %sometimes, label %latch
              sometimes:
                %far = getelementptr i32, ptr1 %in, i32 1000
                %unsure = load i32, ptr1 %far
                store i32 %unsure, ptr1 %out
                br label %latch
              latch:
                %next = add i32 %i, 1
                %again = icmp ult i32 %next, %x
                br i1 %again, label %head, label %exit
              exit:
                store i32 %late, ptr1 %out
                ret void";
    let passes = |kernel: &mut Function, context: &mut Context| {
        mark_loads(kernel, context);
        place(kernel, context);
    };
    insta::assert_snapshot!(after(passes, body));
}

fn instructions(kernel: &Function, op: Op) -> Vec<wavelift_ir::Value> {
    kernel
        .blocks
        .values()
        .flat_map(|block| block.insts.clone())
        .filter(|&value| kernel[value].op == op)
        .collect()
}

#[test]
fn induction_variables_are_bounded_by_their_tests() {
    for (bound, range) in [("8", 0..=8), ("%lane", 0..=63), ("%x", i32::MIN.into()..=i32::MAX.into())] {
        let check = |kernel: &mut Function, context: &mut Context| {
            simplify(kernel, context);
            let fact = context.facts(kernel).of(kernel, instructions(kernel, Op::Phi)[0]);
            assert_eq!(fact.min..=fact.max, range);
        };
        after(check, &summing_loop(bound));
    }
}

#[test]
fn distinct_objects_do_not_alias() {
    let cases = [
        ("ptr1 %p", "ptr1 %q", true),
        ("ptr1 %p", "ptr1 %out", false),
        ("ptr1 %either", "ptr1 %out", true),
        ("ptr1 %p", "ptr1 %overlapping", true),
        ("ptr1 %p", "ptr1 %beyond", false),
        ("ptr1 %p", "ptr3 @sized.by.launch", false),
        ("ptr3 @tile", "ptr3 @other", false),
        ("ptr3 @sized.by.launch", "ptr3 @same.address", true),
    ];
    for (first, second, expected) in cases {
        let body = format!(
            "%c = icmp eq i32 %x, 0
             %either = select i1 %c, ptr1 %out, ptr1 %in
             %overlapping = getelementptr i8, ptr1 %p, i32 3
             %beyond = getelementptr i8, ptr1 %p, i32 4
             store i32 0, {first}
             store i32 0, {second}
             ret void"
        );
        let check = |kernel: &mut Function, context: &mut Context| {
            let stores = instructions(kernel, Op::Store);
            let a = Location::of(kernel, context.globals, stores[0]).unwrap();
            let b = Location::of(kernel, context.globals, stores[1]).unwrap();
            assert_eq!(a.may_alias(&b), expected, "{first} and {second}");
        };
        after(check, &body);
    }
}

#[test]
fn a_later_walk_sees_what_other_passes_changed() {
    let body = "%small = and i32 %x, 7
                %sum = add i32 %small, 1
                %masked = and i32 %y, 255
                %r = lshr i32 %masked, 4
                store i32 %r, ptr1 %out
                store i32 %sum, ptr1 %p
                ret void";
    let passes = |kernel: &mut Function, context: &mut Context| {
        simplify(kernel, context);
        // Nobody tells the context, and the shift is two steps away from the change.
        let sum = instructions(kernel, Op::Add)[0];
        let masked = instructions(kernel, Op::And)[1];
        kernel.args_mut(masked)[0] = sum;
        simplify(kernel, context);
    };
    assert!(after(passes, body).contains("store i32 0, ptr1"));
}

#[test]
fn equal_values_that_come_to_share_a_block_become_one() {
    let body = "%c = icmp ult i32 %lane, 9
                br i1 %c, label %yes, label %no
                yes: %a = mul i32 %x, %y
                br label %join
                no: %b = mul i32 %y, %x
                br label %join
                join: %r = phi i32 [ %a, %yes ], [ %b, %no ]
                store i32 %r, ptr1 %out
                ret void";
    let passes = |kernel: &mut Function, context: &mut Context| {
        simplify(kernel, context);
        if_convert(kernel, context, DEFAULT_SPECULATION_LIMIT);
        simplify(kernel, context);
    };
    let text = after(passes, body);
    assert_eq!((text.matches("mul").count(), text.matches("select").count()), (1, 0), "{text}");
}
