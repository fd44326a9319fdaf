//! What stays out of scratch, and how what does not gets there.

use wavelift::Options;
use wavelift_sim::Launch;

use crate::everywhere::{buffer, check, costs, count, kernel, launch, listing, target};
use crate::harness::execute::simulate;

#[test]
fn words_that_are_read_as_bytes_by_a_variable_index_stay_in_registers() {
    let text = kernel(
        "",
        "%slot = alloca [2 x i32], align 8, addrspace(5)
         %x = load i32, ptr addrspace(1) %own
         %second = getelementptr i8, ptr addrspace(5) %slot, i32 4
         store i32 u0x44332211, ptr addrspace(5) %slot
         store i32 u0x88776655, ptr addrspace(5) %second
         %at = getelementptr i8, ptr addrspace(5) %slot, i32 %x
         %byte = load i8, ptr addrspace(5) %at
         %y = zext i8 %byte to i32
         store i32 %y, ptr addrspace(1) %own",
    );
    check(&text, &launch(&[7, 0, 3, 4]), &[0x88, 0x11, 0x44, 0x55]);
    assert_eq!(costs(&text, target("gfx1100")).scratch_bytes, 0);
}

/// Fills an array with `100 * lane + n`, overwrites element `%write`, and adds the elements `%read` and 2.
fn indexed(ty: &str, length: u32, indices: &str) -> String {
    let mut body = format!(
        "%slot = alloca [{length} x {ty}], align 8, addrspace(5)
         %base = mul i32 %lane, 100
         {indices}\n"
    );
    let convert = |from: &str| match ty {
        "i32" => format!("add i32 {from}, 0"),
        "i64" => format!("zext i32 {from} to i64"),
        _ => format!("trunc i32 {from} to {ty}"),
    };
    for n in 0..length {
        body += &format!(
            "%n{n} = add i32 %base, {n}
             %v{n} = {}
             %at{n} = getelementptr {ty}, ptr addrspace(5) %slot, i32 {n}
             store {ty} %v{n}, ptr addrspace(5) %at{n}\n",
            convert(&format!("%n{n}"))
        );
    }
    let widen = match ty {
        "i32" => "add i32 %sum, 0".to_owned(),
        "i64" => "trunc i64 %sum to i32".to_owned(),
        _ => format!("zext {ty} %sum to i32"),
    };
    body += &format!(
        "%to = getelementptr {ty}, ptr addrspace(5) %slot, i32 %write
         store {ty} 50, ptr addrspace(5) %to
         %from = getelementptr {ty}, ptr addrspace(5) %slot, i32 %read
         %a = load {ty}, ptr addrspace(5) %from
         %b = load {ty}, ptr addrspace(5) %at2
         %sum = add {ty} %a, %b
         %y = {widen}
         call void @llvm.wavelift.barrier()
         store i32 %y, ptr addrspace(1) %own"
    );
    kernel("", &body)
}

const SHAPES: [(&str, u32); 5] = [("i32", 12), ("i32", 32), ("i64", 8), ("i16", 14), ("i8", 28)];

#[test]
fn each_lane_indexes_an_array_in_registers_for_itself() {
    for (ty, length) in SHAPES {
        let text = indexed(ty, length, "%read = load i32, ptr addrspace(1) %own\n%write = add i32 %lane, 2");
        check(&text, &launch(&[7, 3]), &[7 + 50, 50 + 102]);
        assert_eq!(costs(&text, target("gfx942")).scratch_bytes, 0, "{ty}");
    }
}

#[test]
fn a_uniform_index_uses_relative_addressing() {
    let indices = "%read = load i32, ptr addrspace(1) %out
        %second = getelementptr i32, ptr addrspace(1) %out, i32 1
        %write = load i32, ptr addrspace(1) %second";
    for (ty, length) in SHAPES {
        let text = indexed(ty, length, indices);
        check(&text, &launch(&[7, 2]), &[7 + 50, 107 + 50]);
        check(&text, &launch(&[5, 5]), &[50 + 2, 50 + 102]);
        let code = listing(&text, target("gfx1100"));
        assert!(count(&code, "v_movrels") > 0 && count(&code, "v_movreld") > 0, "{code}");
        assert_eq!(count(&code, "v_cndmask"), 0);
        assert!(count(&listing(&text, target("gfx942")), "s_set_gpr_idx_on") >= 2);
    }
}

#[test]
fn relative_addressing_waits_for_every_word_and_stays_inside_its_tuple() {
    let text = kernel(
        "",
        "%index = load i32, ptr addrspace(1) %out
         %words = load <8 x i32>, ptr addrspace(1) %own, align 4
         %picked = extractelement <8 x i32> %words, i32 %index
         %far = add i32 %index, 3
         %spoilt = insertelement <8 x i32> %words, i32 -1, i32 %far
         %unused = extractelement <8 x i32> %spoilt, i32 0
         %is_inside = icmp ult i32 %far, 8
         %y = select i1 %is_inside, i32 %unused, i32 %picked
         store i32 %y, ptr addrspace(1) %own",
    );
    let mut one_lane = launch(&[0]);
    one_lane.args[0] = buffer([6, 1, 2, 3, 4, 5, 66, 7]);
    check(&text, &one_lane, &[66, 1, 2, 3, 4, 5, 66, 7]);
}

#[test]
fn a_tuple_is_spilled_and_reloaded_whole() {
    let mut body = String::new();
    for (step, verb) in ["load", "store"].into_iter().enumerate() {
        for n in 0..12 {
            let place = if step == 0 { n } else { 11 - n };
            body += &format!("%at{step}.{n} = getelementptr <4 x i32>, ptr addrspace(1) %own, i32 {place}\n");
            body += &match verb {
                "load" => format!("%v{n} = load volatile <4 x i32>, ptr addrspace(1) %at0.{n}\n"),
                _ => format!("store volatile <4 x i32> %v{n}, ptr addrspace(1) %at1.{n}\n"),
            };
        }
    }
    let text = kernel("", &body);
    let mut one_lane = launch(&[0]);
    one_lane.args[0] = buffer(0..48);
    let expected: Vec<u8> =
        (0..48_u32).flat_map(|word| (44 - word / 4 * 4 + word % 4).to_le_bytes()).collect();
    let mut options = Options::new(target("gfx1100"));
    options.limits.vgprs = Some(24);
    options.verify = true;
    options.listing = true;
    let output = wavelift::compile(&text, &options).unwrap();
    assert_eq!(simulate(&output.bytes, &one_lane).unwrap().buffer(0).unwrap(), expected);
    for access in ["scratch_store", "scratch_load"] {
        assert!(count(&output.listing, &format!("{access}_b128")) >= 6, "{}", output.listing);
        assert!(count(&output.listing, &format!("{access}_b32")) <= 2, "{}", output.listing);
    }
}

#[test]
fn a_long_sum_is_not_sunk_away_from_its_terms() {
    let mut body = String::from("%s0 = add i32 0, 0\n");
    for n in 1..=150 {
        body += &format!(
            "%at{n} = getelementptr i32, ptr addrspace(4) @table, i32 {}
             %x{n} = load i32, ptr addrspace(4) %at{n}
             %s{n} = add i32 %s{}, %x{n}\n",
            2 * n,
            n - 1
        );
    }
    body += "%first = icmp eq i32 %lane, 0
        br i1 %first, label %write, label %end
      write:
        store i32 %s150, ptr addrspace(1) %own
        br label %end
      end:";
    let numbers: Vec<_> = (0..302).map(|n| format!("i32 {n}")).collect();
    let table =
        format!("@table = addrspace(4) externally_initialized constant [302 x i32] [{}]", numbers.join(", "));
    let text = kernel(&table, &body);
    check(&text, &launch(&[0, 9]), &[150 * 151, 9]);
    assert_eq!(costs(&text, target("gfx942")).sgpr_spills, 0);
}

/// `@sum`, which needs sixty registers. It gives 0 for a word that is 0 and 60 for one that is 1, and clears the word.
fn large_leaf() -> String {
    let mut leaf =
        String::from("define internal i32 @sum(ptr addrspace(1) %p) noinline {\n%s0 = add i32 0, 0\n");
    for n in 1..=60 {
        leaf += &format!("%x{n} = load volatile i32, ptr addrspace(1) %p\n");
    }
    leaf += "store volatile i32 0, ptr addrspace(1) %p\n";
    for n in 1..=60 {
        leaf += &format!("%t{n} = mul i32 %s{}, %x{}\n%s{n} = add i32 %t{n}, %x{}\n", n - 1, 61 - n, 61 - n);
    }
    leaf + "ret i32 %s60 }"
}

#[test]
fn a_large_leaf_saves_no_register_that_its_caller_does_not_need() {
    let body = "%y = call i32 @sum(ptr addrspace(1) %own)
        %z = add i32 %y, %lane
        store i32 %z, ptr addrspace(1) %own";
    let text = kernel(&large_leaf(), body);
    check(&text, &launch(&[0, 1]), &[0, 61]);
    let costs = costs(&text, target("gfx1100"));
    assert!(costs.vgprs > 60 && costs.scratch_bytes == 0, "{costs:?}");
}

/// Keeps fifty values while it calls `leaf`, which defines `@sum`, and adds them to its result.
fn caller_with_live_values(leaf: &str) -> String {
    let loads = (1..=50).map(|n| format!("%v{n} = load volatile i32, ptr addrspace(1) %own\n"));
    let sums = (1..=50).map(|n| format!("%s{n} = add i32 %s{}, %v{n}\n", n - 1));
    let body = format!(
        "{}%s0 = call i32 @sum(ptr addrspace(1) %own)\n{}store i32 %s50, ptr addrspace(1) %own",
        String::from_iter(loads),
        String::from_iter(sums)
    );
    kernel(leaf, &body)
}

#[test]
fn values_outlive_a_large_leaf() {
    check(&caller_with_live_values(&large_leaf()), &launch(&[0, 1]), &[0, 110]);
}

#[test]
fn values_outlive_a_leaf_that_takes_more_registers_once_it_is_resumed() {
    // The scheduler interleaves the products with the sums. Without it, all products are live at once.
    let products = (1..=120).map(|n| format!("%t{n} = mul i32 %s0, {}\n", 2 * n + 1001));
    let sums = (1..=120).map(|n| format!("%s{n} = xor i32 %s{}, %t{n}\n", n - 1));
    let leaf = format!(
        "define internal i32 @sum(ptr addrspace(1) %p) noinline {{
         %s0 = load i32, ptr addrspace(1) %p
         {}{}ret i32 %s120 }}",
        String::from_iter(products),
        String::from_iter(sums)
    );
    let text = caller_with_live_values(&leaf);
    let mut options = Options::new(target("gfx1100"));
    let straight = wavelift::compile(&text, &options).unwrap();
    let selected = crate::machine_ir::stopped(&text, &options, "select");
    assert_eq!(wavelift::compile(&selected, &options).unwrap().bytes, straight.bytes);

    options.start_before = Some("allocate-accumulators".into());
    let unscheduled = wavelift::compile(&selected, &options).unwrap();
    assert!(unscheduled.kernels[0].vgprs > straight.kernels[0].vgprs);
    let sum = (1..=120).fold(1, |sum, n| sum ^ (2 * n + 1001)) + 50;
    let result = simulate(&unscheduled.bytes, &launch(&[1])).unwrap();
    assert_eq!(result.buffer(0).unwrap(), u32::to_le_bytes(sum));
}

/// A kernel that reads a vector `%v` and a uniform `%n`, and stores the vector `%result` in place of `%v`.
fn on_vector(body: &str) -> String {
    let read = "%v = load volatile <8 x i32>, ptr addrspace(1) %out
        %last = extractelement <8 x i32> %v, i32 7
        %n = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %last)";
    kernel("", &format!("{read}\n{body}\nstore <8 x i32> %result, ptr addrspace(1) %out"))
}

fn one_lane(words: [u32; 8]) -> Launch {
    Launch::new("k", &[1], &[1], vec![buffer(words)]).unwrap()
}

#[test]
fn an_index_that_is_poison_spoils_no_other_register() {
    let text = on_vector(
        "%same = load volatile <8 x i32>, ptr addrspace(1) %out
         %positive = and i32 %n, u0x7fffffff
         %twice = add nsw i32 %positive, %positive
         %index = lshr i32 %twice, 28
         %changed = insertelement <8 x i32> %v, i32 99, i32 %index
         %fits = icmp ult i32 %positive, u0x40000000
         %result = select i1 %fits, <8 x i32> %changed, <8 x i32> %same",
    );
    for last in [0x4000_0000, 0x7fff_ffff] {
        let words = [1, 2, 3, 4, 5, 6, 7, last];
        check(&text, &one_lane(words), &words);
    }
}

#[test]
fn whole_wave_mode_takes_a_variable_index() {
    let text = on_vector(
        "%changed = insertelement <8 x i32> %v, i32 99, i32 %n
         %third = extractelement <8 x i32> %changed, i32 2
         %x = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %third)
         %result = insertelement <8 x i32> %v, i32 %x, i32 0",
    );
    check(&text, &one_lane([1, 2, 3, 4, 5, 6, 7, 2]), &[99, 2, 3, 4, 5, 6, 7, 2]);
}
