//! An atomic on a uniform address is one atomic for the wave, and every lane still gets its own old value.

use wavelift_sim::Launch;

use crate::everywhere::{buffer, describe, listing, results, target, targets};

/// Less than a wave of 64, and more than one of 32 only if the launch says so.
const LANES: [u32; 2] = [29, 61];

/// Every third lane sits out, and keeps a value in a register meanwhile.
fn kernel(op: &str, ty: &str, operand: &str) -> String {
    format!(
        "define amdgpu_kernel void @queue(ptr addrspace(1) %data, i64 %same) {{
         entry:
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %slot = add i32 %lane, 1
           %place = getelementptr i64, ptr addrspace(1) %data, i32 %slot
           %own = load {ty}, ptr addrspace(1) %place
           %shared = bitcast i64 %same to <{} x {ty}>
           %uniform = extractelement <{} x {ty}> %shared, i32 0
           %third = urem i32 %lane, 3
           %takes_part = icmp ne i32 %third, 0
           br i1 %takes_part, label %update, label %join
         update:
           %old = atomicrmw {op} ptr addrspace(1) %data, {ty} %{operand} monotonic
           br label %join
         join:
           %result = phi {ty} [%own, %entry], [%old, %update]
           store {ty} %result, ptr addrspace(1) %place
           ret void
         }}",
        if ty == "i32" { 2 } else { 1 },
        if ty == "i32" { 2 } else { 1 }
    )
}

const SAME: u64 = 0x8000_0001_f000_0003;

fn operand_of(slot: u32) -> u64 {
    u64::from(slot + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn apply(op: &str, old: u64, operand: u64) -> u64 {
    let low = old as u32;
    let other = operand as u32;
    match op {
        "add" => old.wrapping_add(operand),
        "sub" => old.wrapping_sub(operand),
        "and" => old & operand,
        "or" => old | operand,
        "xor" => old ^ operand,
        "umin" => low.min(other).into(),
        "umax" => low.max(other).into(),
        "min" => (low as i32).min(other as i32) as u64,
        _ => (low as i32).max(other as i32) as u64,
    }
}

/// What memory holds after the lanes have queued up in order.
fn expected(op: &str, mask: u64, is_uniform: bool, lanes: u32) -> Vec<u64> {
    let mut memory: Vec<_> = (0..=lanes).map(operand_of).collect();
    let keep_rest = |whole: u64, part: u64| whole & !mask | part & mask;
    for slot in (0..lanes as usize).filter(|lane| lane % 3 != 0).map(|lane| lane + 1) {
        let old = memory[0];
        let own = memory[slot];
        memory[0] = keep_rest(old, apply(op, old, if is_uniform { SAME } else { own }));
        memory[slot] = keep_rest(own, old);
    }
    memory
}

fn words(numbers: impl IntoIterator<Item = u64>) -> Vec<u32> {
    numbers.into_iter().flat_map(|number| [number as u32, (number >> 32) as u32]).collect()
}

#[test]
fn each_lane_gets_what_it_would_have_in_a_queue() {
    let ops = ["add", "sub", "and", "or", "xor", "umin", "umax", "min", "max"];
    let cases = ops
        .iter()
        .map(|&op| (op, "i32", u32::MAX.into()))
        .chain(ops[..5].iter().map(|&op| (op, "i64", u64::MAX)));
    for ((op, ty, mask), number) in cases.zip(0..) {
        for (operand, target) in
            targets().skip(number % 3).step_by(3).flat_map(|target| [("own", target), ("uniform", target)])
        {
            let text = kernel(op, ty, operand);
            let lanes = LANES[target.wave_size() as usize / 64];
            let args = vec![
                buffer(words((0..=lanes).map(operand_of))),
                wavelift_sim::Arg::Bytes(SAME.to_le_bytes().into()),
            ];
            let launch = Launch::new("queue", &[lanes], &[lanes], args).unwrap();
            let expected = words(expected(op, mask, operand == "uniform", lanes));
            assert_eq!(
                results(&text, &launch, target),
                expected,
                "{op} {ty} {operand} on {}",
                describe(target)
            );
        }
    }
}

#[test]
fn one_lane_does_the_atomic_after_a_scan_of_the_whole_wave() {
    let of_interest = |text: &str| -> Vec<String> {
        let wanted = |line: &&str| {
            ["exec_lo, -1", "_dpp", "s_xor_b32 exec_lo", "atomic", "s_bcnt1"]
                .iter()
                .any(|part| line.contains(part))
        };
        let assembly = listing(text, target("gfx1100"));
        assembly.lines().filter(wanted).map(|line| line.split_whitespace().next().unwrap().into()).collect()
    };
    let atomic = ["s_xor_b32", "global_atomic_add_u32", "s_xor_b32"];
    let scan = [&["s_mov_b32"], &["v_add_nc_u32_dpp"; 4][..], &["v_mov_b32_dpp"], &atomic].concat();
    assert_eq!(of_interest(&kernel("add", "i32", "own")), scan);
    assert_eq!(of_interest(&kernel("add", "i32", "uniform")), [&["s_bcnt1_i32_b32"], &atomic[..]].concat());
    // Each lane's volatile access must happen, and lanes with their own addresses share nothing.
    assert_eq!(of_interest(&kernel("volatile add", "i32", "own")), ["global_atomic_add_u32"]);
    assert_eq!(
        of_interest(&kernel("add", "i32", "own").replace("%data, i32 %own", "%place, i32 %own")),
        ["global_atomic_add_u32"]
    );
}
