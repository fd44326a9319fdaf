//! What is particular to R600: its IR, its memories, its control flow, and what it refuses.

use std::fmt::Write;
use std::process::Command;

use wavelift::{FileType, Options, Target};
use wavelift_packetizer::tables;
use wavelift_sim::{Arg, Launch};

use crate::everywhere::{buffer, compile};
use crate::harness::execute::simulate;

const LANES: u32 = 64;

fn chips() -> [Target; 2] {
    ["cypress", "cayman"].map(|name| Target::parse(name, "").unwrap())
}

/// A kernel whose `body` computes `%r` from its work-item's `%id` and `params`. The body starts on line 4.
fn kernel(globals: &str, params: &str, body: &str) -> String {
    format!(
        "target triple = \"r600--\"
         define amdgpu_kernel void @test(ptr addrspace(1) %out{params}) {{
           entry: %id = call i32 @llvm.r600.read.tidig.x()
           {body}
           %place = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
           store i32 %r, ptr addrspace(1) %place
           ret void
         }}
         {globals}"
    )
}

fn check(text: &str, args: &[Arg], expected: impl Fn(u32) -> u32) {
    let args = [&[buffer([0; LANES as usize])], args].concat();
    let launch = Launch::new("test", &[LANES], &[LANES], args).unwrap();
    for chip in chips() {
        let outcome = compile(text, chip).and_then(|object| simulate(&object, &launch));
        let launch = outcome.unwrap_or_else(|error| panic!("on {chip}: {error}"));
        let words =
            launch.buffer(0).unwrap().chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap()));
        assert_eq!(words.collect::<Vec<_>>(), (0..LANES).map(&expected).collect::<Vec<_>>(), "on {chip}");
    }
}

fn listing(text: &str) -> String {
    let mut options = Options::new(chips()[0]);
    options.file_type = FileType::Assembly;
    String::from_utf8(wavelift::compile(text, &options).unwrap().bytes).unwrap()
}

#[test]
fn arguments_lie_where_the_runtime_puts_them() {
    let body = "%byte = sext i8 %a to i32
        %short = zext i16 %b to i32
        %shifted = lshr i64 %c, 32
        %high = trunc i64 %shifted to i32
        %lane = extractelement <4 x i32> %d, i32 2
        %implicit = call ptr addrspace(7) @llvm.r600.implicitarg.ptr()
        %dimensions = load i32, ptr addrspace(7) %implicit
        %size = call i32 @llvm.r600.read.global.size.x()
        %s0 = add i32 %byte, %short
        %s1 = add i32 %s0, %high
        %s2 = add i32 %s1, %lane
        %s3 = add i32 %s2, %dimensions
        %r = add i32 %s3, %size";
    let lanes = [0, 0, 4_000_000, 0].map(u32::to_le_bytes).concat();
    let args = [vec![0xfe], 50_000u16.to_le_bytes().into(), (300u64 << 32 | 7).to_le_bytes().into(), lanes];
    let text = kernel("", ", i8 %a, i16 %b, i64 %c, <4 x i32> %d", body);
    check(&text, &args.map(Arg::Bytes), |_| 4_000_000 + 50_000 + 300 - 2 + 1 + LANES);
}

#[test]
fn arguments_past_the_constant_cache_are_fetched() {
    let params: String = (0..300).map(|number| format!(", i32 %p{number}")).collect();
    let body = "%near = add i32 %p0, %p100\n %middle = add i32 %near, %p200\n %r = add i32 %middle, %p299";
    let args: Vec<_> = (0..300u32).map(|number| Arg::Bytes((number * number).to_le_bytes().into())).collect();
    check(&kernel("", &params, body), &args, |_| 100 * 100 + 200 * 200 + 299 * 299);
}

#[test]
fn constant_data_may_point_to_more() {
    let globals = "@low = addrspace(4) constant [2 x i32] [i32 10, i32 11]
        @high = addrspace(4) constant [2 x i32] [i32 20, i32 21]
        @rows = addrspace(4) constant [2 x ptr addrspace(4)] [ptr addrspace(4) @low, ptr addrspace(4) @high]";
    let body = "%row = lshr i32 %id, 5
        %column = and i32 %id, 1
        %entry.at = getelementptr ptr addrspace(4), ptr addrspace(4) @rows, i32 %row
        %table = load ptr addrspace(4), ptr addrspace(4) %entry.at
        %at = getelementptr i32, ptr addrspace(4) %table, i32 %column
        %r = load i32, ptr addrspace(4) %at";
    check(&kernel(globals, "", body), &[], |id| 10 + id / 32 * 10 + id % 2);
}

#[test]
fn an_index_may_be_negative_until_a_constant_is_added() {
    let body = "%index = add nsw i32 %n, 10000
        %at = getelementptr inbounds i32, ptr addrspace(4) @table, i32 %index
        %r = load i32, ptr addrspace(4) %at";
    let text = kernel("@table = addrspace(4) constant [2 x i32] [i32 5, i32 6]", ", i32 %n", body);
    check(&text, &[Arg::Bytes((-9999i32).to_le_bytes().into())], |_| 6);
}

/// The sizes take one, two and four channels of their registers.
#[test]
fn private_arrays_are_indexed_through_the_address_register() {
    for (ty, length) in [("i32", 50), ("i8", 400), ("i16", 700), ("i32", 400)] {
        let widen = if ty == "i32" { "bitcast" } else { "zext" };
        let narrow = if ty == "i32" { "bitcast" } else { "trunc" };
        let body = format!(
            "%array = alloca [{length} x {ty}], addrspace(5)
             br label %fill
           fill:
             %i = phi i32 [0, %entry], [%next, %fill]
             %sum = add i32 %i, %id
             %word = and i32 %sum, 255
             %element = {narrow} i32 %word to {ty}
             %to = getelementptr inbounds {ty}, ptr addrspace(5) %array, i32 %i
             store {ty} %element, ptr addrspace(5) %to
             %next = add i32 %i, 1
             %more = icmp ult i32 %next, %n
             br i1 %more, label %fill, label %done
           done:
             %spread = mul i32 %id, 37
             %index = urem i32 %spread, {length}
             %from = getelementptr inbounds {ty}, ptr addrspace(5) %array, i32 %index
             %found = load {ty}, ptr addrspace(5) %from
             %r = {widen} {ty} %found to i32"
        );
        let count = Arg::Bytes(u32::to_le_bytes(length).into());
        check(&kernel("", ", i32 %n", &body), &[count], |id| (id * 37 % length + id) & 255);
    }
}

#[test]
fn lds_atomics_give_the_old_value() {
    let body = "%mine = getelementptr i32, ptr addrspace(3) @cells, i32 %id
        store i32 %id, ptr addrspace(3) %mine
        call void @llvm.r600.group.barrier()
        %other = xor i32 %id, 1
        %theirs = getelementptr i32, ptr addrspace(3) @cells, i32 %other
        %first = atomicrmw add ptr addrspace(3) %theirs, i32 100 monotonic
        %pair = cmpxchg ptr addrspace(3) %theirs, i32 103, i32 7 monotonic monotonic
        %second = atomicrmw nand ptr addrspace(3) %theirs, i32 255 monotonic
        %r = add i32 %first, %second";
    let expected = |id: u32| (id ^ 1) + if id ^ 1 == 3 { 7 } else { (id ^ 1) + 100 };
    check(&kernel("@cells = addrspace(3) global [64 x i32] undef", "", body), &[], expected);
}

#[test]
fn a_lane_can_leave_three_loops_at_once() {
    let body = "br label %outer
      outer:
        %i = phi i32 [0, %entry], [%i1, %outer.end]
        br label %middle
      middle:
        %j = phi i32 [0, %outer], [%j1, %middle.end]
        br label %inner
      inner:
        %k = phi i32 [0, %middle], [%k1, %inner.end]
        %ij = mul i32 %i, %j
        %ijk = mul i32 %ij, %k
        %is_found = icmp eq i32 %ijk, %id
        br i1 %is_found, label %found, label %inner.end
      inner.end:
        %k1 = add i32 %k, 1
        %more.k = icmp ult i32 %k1, 5
        br i1 %more.k, label %inner, label %middle.end
      middle.end:
        %j1 = add i32 %j, 1
        %more.j = icmp ult i32 %j1, 5
        br i1 %more.j, label %middle, label %outer.end
      outer.end:
        %i1 = add i32 %i, 1
        %more.i = icmp ult i32 %i1, 5
        br i1 %more.i, label %outer, label %done
      found:
        %tens = mul i32 %i, 10
        %digits = add i32 %tens, %j
        br label %done
      done:
        %r = phi i32 [%digits, %found], [-1, %outer.end]";
    let factors = |id| (0..125).find(|n| n / 25 * (n / 5 % 5) * (n % 5) == id);
    check(&kernel("", "", body), &[], |id| factors(id).map_or(u32::MAX, |n| n / 25 * 10 + n / 5 % 5));
}

#[test]
fn a_short_branch_is_predicated() {
    let body = "%mine = getelementptr i32, ptr addrspace(3) @cells, i32 %id
        store i32 1, ptr addrspace(3) %mine
        %is_low = icmp ult i32 %id, 8
        br i1 %is_low, label %low, label %join
      low:
        %more = add i32 %id, 100
        store i32 %more, ptr addrspace(3) %mine
        br label %join
      join:
        %r = load i32, ptr addrspace(3) %mine";
    let text = kernel("@cells = addrspace(3) global [64 x i32] undef", "", body);
    check(&text, &[], |id| if id < 8 { id + 100 } else { 1 });
    let listing = listing(&text);
    assert!(listing.contains("if_true") && !listing.contains("JUMP"), "{listing}");
}

#[test]
fn a_bit_field_may_run_past_the_top() {
    let body = "%top = shl i32 %id, 26
        %field = call i32 @llvm.amdgcn.sbfe.i32(i32 %top, i32 28, i32 8)
        %r = and i32 %field, 255";
    check(&kernel("", "", body), &[], |id| ((id << 26) as i32 >> 28) as u32 & 255);
}

/// A store's data must be in channel x, which alone could not hold them all.
#[test]
fn values_that_wait_to_be_stored_use_every_channel() {
    let mut loads = String::new();
    let mut stores = String::new();
    for n in 0..300 {
        writeln!(loads, "%from{n} = getelementptr i32, ptr addrspace(1) %data, i32 {n}").unwrap();
        writeln!(loads, "%v{n} = load volatile i32, ptr addrspace(1) %from{n}").unwrap();
        writeln!(stores, "store volatile i32 %v{n}, ptr addrspace(1) %from{}", 299 - n).unwrap();
    }
    let body = loads
        + &stores
        + "%at = getelementptr i32, ptr addrspace(1) %data, i32 %id
        %r = load volatile i32, ptr addrspace(1) %at";
    check(&kernel("", ", ptr addrspace(1) %data", &body), &[buffer(0..300)], |id| 299 - id);
}

#[test]
fn a_load_waits_for_a_store_only_if_it_may_read_it() {
    let text = |noalias: &str| {
        let body = "store i32 5, ptr addrspace(1) %to\n %r = load i32, ptr addrspace(1) %from";
        kernel("", &format!(", ptr addrspace(1) %to, ptr addrspace(1) {noalias} %from"), body)
    };
    assert!(listing(&text("")).contains("WAIT_ACK"));
    assert!(!listing(&text("noalias")).contains("WAIT_ACK"));
}

/// A branch around a store, `depth` times within itself.
fn nest(depth: u32) -> String {
    let mut body = String::from("br label %b0\n");
    for level in 0..depth {
        let next = level + 1;
        writeln!(body, "b{level}: store volatile i32 {level}, ptr addrspace(1) %spare").unwrap();
        writeln!(body, "%c{level} = icmp ne i32 %n, {level}\n br i1 %c{level}, label %b{next}, label %end")
            .unwrap();
    }
    body += &format!("b{depth}: br label %end\n end: %r = load i32, ptr addrspace(1) %spare");
    kernel("", ", ptr addrspace(1) %spare, i32 %n", &body)
}

#[test]
fn the_stack_is_as_deep_as_the_branches() {
    check(&nest(200), &[buffer([0]), Arg::Bytes(150u32.to_le_bytes().into())], |_| 150);
    assert!(compile(&nest(1100), chips()[0]).unwrap_err().contains("stack entries; the limit is 255"));
}

#[test]
fn what_the_chips_cannot_do_is_refused_by_name() {
    let globals = "@variable = addrspace(1) global i32 0
        @table = addrspace(4) constant i32 1
        @wide = addrspace(3) global i64 undef";
    let refusals = [
        (
            "%s = fadd double %d, %d\n %r = fptosi double %s to i32",
            "4:12: R600 has no arithmetic on `double`",
        ),
        (
            "%r = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic",
            "4:12: R600's atomics on global memory give no",
        ),
        (
            "%o = atomicrmw add ptr addrspace(3) @wide, i64 1 monotonic\n %r = add i32 0, 0",
            "operations on `i64`",
        ),
        (
            "store atomic i64 1, ptr addrspace(3) @wide monotonic, align 8\n %r = add i32 0, 0",
            "operations on `i64`",
        ),
        ("%any = load ptr, ptr %generic\n %r = load i32, ptr %any", "5:2: R600 has no generic pointers"),
        ("%r = load i32, ptr addrspace(1) @variable", "`@variable` is a variable"),
        ("%r = call i32 @llvm.amdgcn.readfirstlane(i32 %id)", "cannot do `llvm.amdgcn.readfirstlane`"),
        ("call void @llvm.trap()\n %r = add i32 0, 0", "cannot do `llvm.trap`"),
        (
            "%big = alloca [449 x i32], addrspace(5)\n %r = load volatile i32, ptr addrspace(5) %big",
            "4:12: R600 keeps private memory in registers, which hold 1792 bytes",
        ),
        (
            "%c = trunc i32 %id to i1
             %either = select i1 %c, ptr addrspace(4) @table, ptr addrspace(4) %constant
             %r = load i32, ptr addrspace(4) %either",
            "whether this pointer leads to an argument's memory or to constant data",
        ),
    ];
    for ((body, expected), chip) in refusals.into_iter().zip(chips().into_iter().cycle()) {
        let text = kernel(globals, ", double %d, ptr %generic, ptr addrspace(4) %constant", body);
        let refusal = compile(&text, chip).unwrap_err();
        assert!(refusal.contains(expected), "{refusal}");
    }
    let elsewhere = compile(&kernel("", "", "%r = add i32 0, 0"), Target::parse("gfx1100", "").unwrap());
    assert_eq!(elsewhere.unwrap_err(), "this IR is for `r600`, and gfx1100 is not");
    assert!(Target::parse("cypress", "+cumode").is_err());
}

#[test]
fn too_many_live_values_are_refused() {
    let body = "%all = load volatile <512 x i32>, ptr addrspace(1) %out
        store volatile <512 x i32> %all, ptr addrspace(1) %out
        %r = add i32 0, 0";
    let refusal = compile(&kernel("", "", body), chips()[0]).unwrap_err();
    assert!(refusal.contains("more than the 124 registers"), "{refusal}");
}

#[test]
fn the_command_prints_the_automaton() {
    let dfa =
        |args: &[&str]| Command::new(env!("CARGO_BIN_EXE_wavelift")).arg("dfa").args(args).output().unwrap();
    let text = |args: &[&str]| String::from_utf8(dfa(args).stdout).unwrap();
    assert_eq!(text(&["--mcpu=cayman"]), tables::CAYMAN.to_string());
    assert_eq!(text(&["--mcpu=cypress", "--format=hash"]), format!("{:016x}\n", tables::CYPRESS.hash()));
    assert!(text(&["--mcpu=cayman", "--format=graphviz"]).starts_with("digraph"));
    assert!(!dfa(&["--mcpu=gfx900"]).status.success());
}

#[test]
fn inline_assembly_is_refused() {
    let text = crate::everywhere::kernel(
        "",
        "%y = call i32 asm \"\", \"=r,r\"(i32 %lane)\nstore i32 %y, ptr addrspace(1) %own",
    );
    let refusal = crate::everywhere::compile(&text, crate::everywhere::target("cypress")).unwrap_err();
    assert!(refusal.contains("inline assembly"), "{refusal}");
}
