//! Stack slots, address spaces, copies, atomics and calls.

use wavelift_sim::{Arg, Launch};

use super::case::Case;
use super::runs::compare_runs;

const BLOCK: &str = "<16 x i32>";

#[test]
fn slots_read_as_other_types() {
    let accesses =
        [("i8", 1), ("half", 2), ("<3 x i8>", 3), ("float", 4), ("i64", 6), ("i24", 9), ("<2 x i16>", 12)];
    for (stored, store_offset) in accesses {
        for (loaded, load_offset) in accesses {
            let body = format!(
                "%slot = alloca [16 x i8]
                 store i128 %a, ptr %slot, align 1
                 br i1 %c, label %then, label %join
               then:
                 %to = getelementptr i8, ptr %slot, i32 {store_offset}
                 store {stored} %b, ptr %to, align 1
                 br label %join
               join:
                 %from = getelementptr i8, ptr %slot, i32 {load_offset}
                 %r = load {loaded}, ptr %from, align 1"
            );
            Case::new(loaded, &["i128", stored, "i1"], body).without_slots().check();
        }
    }
}

#[test]
fn a_slot_that_held_a_boolean_holds_a_whole_byte_later() {
    let body = "%slot = alloca i8
                store i1 %a, ptr %slot
                %flag = load i1, ptr %slot
                store i8 %b, ptr %slot
                %byte = load i8, ptr %slot
                %r = select i1 %flag, i8 %byte, i8 1";
    Case::new("i8", &["i1", "i8"], body).without_slots().check();
}

#[test]
fn slots_that_are_copied_filled_and_pointed_to() {
    let body = "%first = alloca {ptr, i16, float}, addrspace(5)
                %second = alloca {ptr, i16, float}
                %number = alloca i32
                call void @llvm.memset(ptr addrspace(5) %first, i8 %b, i32 16, i1 false)
                store i32 %a, ptr %number
                store ptr %number, ptr addrspace(5) %first
                call void @llvm.memcpy(ptr %second, ptr addrspace(5) %first, i32 16, i1 false)
                %pointer = load ptr, ptr %second
                %rest = getelementptr i8, ptr %second, i32 8
                call void @llvm.memmove(ptr %out, ptr %rest, i64 7, i1 false)
                %r = load i32, ptr %pointer";
    Case::new("i32", &["i32", "i8"], body).without_slots().check();
}

#[test]
fn slots_with_variable_indices_stay_in_memory() {
    let body = format!(
        "%slot = alloca {BLOCK}
         store {BLOCK} %a, ptr %slot
         %index = and i64 %b, 15
         %at = getelementptr i32, ptr %slot, i64 %index
         %old = atomicrmw add ptr %at, i32 3 monotonic
         store i32 %old, ptr %out
         %r = load {BLOCK}, ptr %slot"
    );
    Case::new(BLOCK, &[BLOCK, "i64"], body).check();
}

#[test]
fn pointers_into_several_spaces() {
    let body = "%slot = alloca [2 x i32]
                %shared = addrspacecast ptr addrspace(3) @shared to ptr
                %mine = getelementptr i32, ptr %shared, i32 %lane
                %far = getelementptr i32, ptr %slot, i32 1
                %either = select i1 %b, ptr %mine, ptr %far
                store i32 1, ptr %mine
                store i32 2, ptr %far
                br i1 %c, label %then, label %join
              then:
                br label %join
              join:
                %any = phi ptr [%out, %body], [%either, %then]
                store i32 %a, ptr %any
                %back = addrspacecast ptr %mine to ptr addrspace(3)
                %x = load i32, ptr addrspace(3) %back
                %y = load i32, ptr %far
                %same = icmp eq ptr %any, %mine
                %r = select i1 %same, i32 %x, i32 %y";
    Case::new("i32", &["i32", "i1", "i1"], body)
        .after("@shared = addrspace(3) global [64 x i32] undef")
        .check();
}

#[test]
fn copies_and_fills_of_any_length() {
    for length in ["0", "3", "15", "37", "300", "%length"] {
        for call in ["memset(ptr %to, i8 %b", "memmove(ptr %to, ptr %from", "memcpy(ptr %to, ptr @table"] {
            let body = format!(
                "%slot = alloca [320 x i8]
                 call void @llvm.memcpy(ptr %slot, ptr @table, i32 320, i1 false)
                 call void @llvm.memcpy(ptr %slot, ptr %in, i32 64, i1 false)
                 %length = zext i8 %c to i64
                 %low = and i8 %b, 15
                 %to = getelementptr i8, ptr %slot, i8 %low
                 %from = getelementptr i8, ptr %slot, i8 7
                 call void @llvm.{call}, i64 {length}, i1 false)
                 %end = getelementptr i8, ptr %slot, i64 {length}
                 call void @llvm.memcpy(ptr %out, ptr %end, i32 20, i1 false)
                 %r = load {BLOCK}, ptr %slot, align 1"
            );
            let bytes: Vec<_> = (0..320).map(|index| format!("i8 {}", index % 127)).collect();
            let table = format!("@table = constant [320 x i8] [{}]", bytes.join(", "));
            Case::new(BLOCK, &[BLOCK, "i8", "i8"], body).after(&table).check();
        }
    }
}

#[test]
fn atomic_updates() {
    let integer =
        ["xchg", "add", "sub", "nand", "max", "umin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"];
    let integers = ["i8", "i16", "i32", "i64"].into_iter().flat_map(|ty| integer.map(|op| (ty, op)));
    let floats = ["half", "bfloat", "float", "double", "<2 x half>", "<2 x float>"];
    let floats = floats.into_iter().flat_map(|ty| ["fadd", "fsub", "fminimum"].map(|op| (ty, op)));
    for (ty, op) in integers.chain(floats) {
        let body = format!(
            "%at = getelementptr {ty}, ptr %out, i32 1
             store i128 -1, ptr %out
             store {ty} %a, ptr %at
             %old = atomicrmw {op} ptr %at, {ty} %b seq_cst
             %new = load {ty}, ptr %at
             store {ty} %old, ptr %at
             %r = freeze {ty} %new"
        );
        Case::new(ty, &[ty, ty], body).check();
    }
}

#[test]
fn neighbours_in_one_word_update_it_together() {
    let body = "%index = and i32 %lane, 7
                %at = getelementptr i8, ptr %all, i32 %index
                %old = atomicrmw add ptr %at, i8 %a monotonic
                %r = freeze i8 %a";
    Case::new("i8", &["i8"], body).check();
}

#[test]
fn narrow_compare_and_swap() {
    for ty in ["i8", "i16"] {
        let body = format!(
            "%at = getelementptr {ty}, ptr %out, i32 1
             store i32 -2, ptr %out
             store {ty} %a, ptr %at
             %pair = cmpxchg ptr %at, {ty} %b, {ty} %c acq_rel monotonic
             %r = extractvalue {{{ty}, i1}} %pair, 1"
        );
        Case::new("i1", &[ty, ty, ty], body).check();
    }
}

#[test]
fn parameters_of_every_kind() {
    let params = [
        ("i8", 1),
        ("i1", 1),
        ("half", 2),
        ("<3 x i8>", 4),
        ("bfloat", 2),
        ("i48", 8),
        ("<3 x float>", 16),
        ("{i8, i16, double}", 16),
    ];
    let mut declared = String::new();
    let mut body = String::new();
    let mut args = vec![Arg::Buffer(vec![0; 160])];
    for (index, (ty, size)) in params.into_iter().enumerate() {
        declared += &format!(", {ty} %p{index}");
        body += &format!(
            "%at{index} = getelementptr [16 x i8], ptr %out, i32 {index}\nstore {ty} %p{index}, ptr %at{index}\n"
        );
        args.push(Arg::Bytes(
            (0..size).map(|byte| if ty == "i1" { 1 } else { 0x91 + 7 * index as u8 + byte }).collect(),
        ));
    }
    args.extend([Arg::Bytes(vec![1, 2, 3, 4]), Arg::Bytes(vec![5, 6, 7, 8])]);
    let text = format!(
        "define amdgpu_kernel void @k(ptr %out{declared}, ptr addrspace(4) byref(i32) %shared, ptr byval(i32) %own) {{
           {body}
           %last = getelementptr i8, ptr %out, i32 128
           call void @llvm.memcpy(ptr %own, ptr addrspace(4) %shared, i32 2, i1 false)
           call void @llvm.memcpy(ptr %last, ptr %own, i32 4, i1 false)
           ret void
         }}"
    );
    let launch = Launch::new("k", &[1], &[1], args).unwrap();
    compare_runs(&text, &launch, |expected, found, _| {
        assert_eq!(found.buffer(0).unwrap()[128..132], [1, 2, 7, 8]);
        (expected.buffer(0) != found.buffer(0))
            .then(|| format!("{:x?} for {:x?}", found.buffer(0), expected.buffer(0)))
    });
}

#[test]
fn calls_with_several_returns_and_copied_arguments() {
    let callees = "define i32 @bump(ptr byval(i32) %copy, i1 %early) {
                     br i1 %early, label %first, label %second
                   first:
                     ret i32 7
                   second:
                     %old = load i32, ptr %copy
                     %new = add i32 %old, 1
                     store i32 %new, ptr %copy
                     ret i32 %new
                   }
                   define {i32, i8} @twice(i32 %x, i1 %early) {
                     %slot = alloca i32
                     store i32 %x, ptr %slot
                     %one = call i32 @bump(ptr byval(i32) %slot, i1 %early)
                     %two = call i32 @bump(ptr byval(i32) %slot, i1 false)
                     %sum = add i32 %one, %two
                     %pair = insertvalue {i32, i8} {i32 0, i8 3}, i32 %sum, 0
                     ret {i32, i8} %pair
                   }";
    let body = "%pair = call {i32, i8} @twice(i32 %a, i1 %b)\n%r = extractvalue {i32, i8} %pair, 0";
    Case::new("i32", &["i32", "i1"], body).after(callees).without_slots().check();
}
