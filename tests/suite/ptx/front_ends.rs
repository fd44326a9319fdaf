//! What clang and rustc make of kernels for NVIDIA's GPUs computes what their source says.

use std::sync::LazyLock;

use wavelift::Target;
use wavelift_sim::{Arg, Launch};

use super::{bytes, compile, one_group, run, targets, words, zeros};
use crate::harness::execute::interpret;

const FEATURES: &str = include_str!("../../ptx/features.ll");
static FEATURES_PTX: LazyLock<String> = LazyLock::new(|| compile(FEATURES, "sm_80"));

/// Runs a kernel of `features.cu`, whose threads each leave `N` words.
fn check<const N: usize>(launch: &Launch, of_thread: impl Fn(i32) -> [i32; N]) {
    let expected: Vec<_> = (0..launch.grid()[0] as i32).flat_map(of_thread).collect();
    assert_eq!(run(&FEATURES_PTX, launch)[..expected.len()], expected);
}

/// Checks that the IR interpreter agrees with the PTX one.
fn check_as_ir(launch: &Launch) {
    let interpreted = interpret(FEATURES.as_bytes(), launch, Target::parse("sm_80", "").unwrap());
    assert_eq!(words(&interpreted.unwrap()), run(&FEATURES_PTX, launch));
}

/// A bit for each thread in the warp of `thread` that passes `test`.
fn ballot(thread: i32, test: impl Fn(i32) -> bool) -> i32 {
    (0..32).filter(|lane| test(thread / 32 * 32 + lane)).fold(0, |mask, lane| mask | 1 << lane)
}

#[test]
fn the_cuda_example() {
    let values: Vec<i32> = (0..384).map(|index| index * 7919 % 1001 - 500).collect();
    let mut expected = vec![0; 2 + values.len()];
    for (block, values) in values.chunks(128).enumerate() {
        for (place, &value) in values.iter().filter(|value| (-100..=250).contains(*value)).enumerate() {
            expected[0] += 1;
            expected[1] += value * [1, 10, 100, 1000][value as usize % 4];
            expected[2 + 128 * block + place] = value;
        }
    }
    let args = vec![zeros(expected.len()), Arg::Buffer(bytes(values)), Arg::Bytes(bytes([0xff9c, 250]))];
    let launch = Launch::new("compact", &[384], &[128], args).unwrap();
    for target in targets() {
        let ptx = compile(include_str!("../../../examples/cuda/compact.ll"), target.name());
        assert_eq!(run(&ptx, &launch), expected, "on {target}");
        assert!(
            ptx.contains(".maxntid 256\n.minnctapersm 2\n")
                && ptx.contains("ld.const")
                && ptx.contains("ld.global.nc")
        );
    }
}

#[test]
fn a_kernel_from_rustc() {
    let args = vec![Arg::Buffer(bytes([1, 2, 3])), Arg::Bytes(bytes([0x7777_7703, 100]))];
    let ptx = compile(include_str!("../../ptx/scale.ll"), "sm_75");
    assert_eq!(run(&ptx, &one_group("scale", 3, args)), [300, 600, 900]);
}

#[test]
fn shuffles() {
    let launch = one_group("shuffles", 64, vec![zeros(5 * 64)]);
    check(&launch, |t| {
        let first = t / 32 * 32;
        let up = if t % 8 >= 3 { t - 3 } else { t };
        let down = if t % 8 < 5 { t + 3 } else { t };
        let apart = if t % 2 == 1 { 107 + first } else { -100 - (t ^ 2) };
        [100 + first + 3 * t % 32, 100 + up, 100 + down, 201 + 2 * (t ^ 5), apart]
    });
    check_as_ir(&launch);
}

#[test]
fn votes_and_reductions() {
    check(&one_group("votes", 64, vec![zeros(8 * 64)]), |t| {
        let [outcomes, sum, least, least_unsigned] =
            if t < 32 { [1 + 4, 496, -11, 0] } else { [2, 1520, -43, -43] };
        let thirds = ballot(t, |other| other % 3 == 0);
        let alike = ballot(t, |other| other / 12 == t / 12);
        [thirds, outcomes, alike, sum, least, least_unsigned, -1 << (t % 32), 13 + 1000]
    });
}

#[test]
fn a_barrier_for_some_warps() {
    check(&one_group("hand_over", 96, vec![zeros(96)]), |t| [if t < 32 { (63 - t) * (63 - t) } else { 0 }]);
}

#[test]
fn generic_pointers() {
    let launch = one_group("spaces", 32, vec![zeros(64)]);
    let stored = (0..32).map(|t| if t % 3 == 2 { 7 * t } else { 0 });
    let seen = (0..32).map(|t| 7 * t + [1000, 2000, 0][t as usize % 3]);
    assert_eq!(run(&FEATURES_PTX, &launch), stored.chain(seen).collect::<Vec<_>>());
    check_as_ir(&launch);
}

#[test]
fn dynamic_shared_memory() {
    check(&one_group("reverse", 48, vec![Arg::Buffer(bytes(0..48)), Arg::Local(4 * 48)]), |t| [47 - t]);
}

#[test]
fn variables_that_point_to_each_other() {
    let launch = one_group("variables", 6, vec![zeros(6)]);
    check(&launch, |t| [[5, 41][t as usize % 2] + 100 * [1, -4, 9][t as usize % 3] + 180_000]);
    check_as_ir(&launch);
}

#[test]
fn arguments_by_value() {
    let table = |tag, first: i32| Arg::Bytes(bytes([tag].into_iter().chain(first..first + 5)));
    let wide = Arg::Bytes((3_i128 << 100 | 12345).to_le_bytes().into());
    let args =
        vec![Arg::Buffer(bytes(0..36)), table(4, 10), table(0, 20), table(0, 50), Arg::Bytes(vec![1]), wide];
    let launch = one_group("by_value", 32, args);
    check(&launch, |t| {
        let chosen = if t % 2 == 1 { 20 } else { 32 } + t % 4;
        let changed = if t % 5 == 2 { 56 } else { 52 };
        [10 + t % 5 + 100 * chosen + 10000 * changed + 1 + 3]
    });
    check_as_ir(&launch);
}

#[test]
fn half_bfloat_and_double() {
    let three_in_half = 0x4200_u16;
    let three_and_a_bit = 0x4041_u16;
    let args = [&three_in_half.to_le_bytes()[..], &three_and_a_bit.to_le_bytes(), &1f64.to_le_bytes()];
    let args = [zeros(12)].into_iter().chain(args.map(|arg| Arg::Bytes(arg.into()))).collect();
    let expected = [
        [0.0, 0.0, 1.0],
        [1365.0 / 4096.0, 193.0 / 64.0, 2f32.sqrt()],
        [1365.0 / 2048.0, 193.0 / 32.0, 3f32.sqrt()],
        [1.0, 145.0 / 16.0, 2.0],
    ];
    check(&one_group("small_floats", 4, args), |t| {
        expected[t as usize].map(|number| number.to_bits() as i32)
    });
}

#[test]
fn atomics_and_a_lock() {
    let launch = one_group("atomics", 64, vec![Arg::Buffer(bytes([0, 0, 0, 0, 0x1122_3344, -99]))]);
    assert_eq!(run(&FEATURES_PTX, &launch), [0, 2016, 32f32.to_bits() as i32, 4, 0x1122_7344, 20]);
}

/// Older front ends mark kernels with metadata, and have other names for barriers and loads.
#[test]
fn annotations_and_older_intrinsics() {
    let text = r#"target triple = "nvptx64-nvidia-cuda"
        define void @helper() { ret void }
        define void @k(i32* %out) {
          %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %place = getelementptr i32, i32* %out, i32 %t
          %last = getelementptr i32, i32* %out, i32 4
          %given = call i32 @llvm.nvvm.ldg.global.i.i32.p0i32(i32* %last, i32 4)
          call void @llvm.nvvm.barrier0()
          %count = call i32 @llvm.nvvm.barrier0.popc(i32 %t)
          %sum = add i32 %count, %given
          store i32 %sum, i32* %place
          ret void
        }
        !nvvm.annotations = !{!0, !1, !2}
        !0 = !{void (i32*)* @k, !"kernel", i32 1, !"maxntidx", i32 16}
        !1 = !{void (i32*)* @k, !"maxntidy", i32 4, !"maxnreg", i32 40}
        !2 = !{null, !"align", i32 8}"#;
    let ptx = compile(text, "sm_70");
    assert!(ptx.contains(".maxntid 64\n.maxnreg 40\n") && !ptx.contains("helper"), "{ptx}");
    assert_eq!(
        run(&ptx, &one_group("k", 4, vec![Arg::Buffer(bytes([0, 0, 0, 0, 50]))])),
        [53, 53, 53, 53, 50]
    );
}

/// A pointer to shared memory takes 8 bytes, as clang's own offsets assume, and an `i128` is aligned to 16.
#[test]
fn the_layout_of_nvptx64() {
    let text = "define ptx_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %tile, i32 %one) {
          %pair = alloca [2 x ptr addrspace(3)]
          %second = getelementptr ptr addrspace(3), ptr %pair, i32 %one
          store ptr addrspace(3) %tile, ptr %second
          %same = getelementptr i8, ptr %pair, i64 8
          %bits = load i64, ptr %same
          %again = inttoptr i64 %bits to ptr addrspace(3)
          store i32 7, ptr addrspace(3) %again
          %seven = load i32, ptr addrspace(3) %tile
          %field = getelementptr {i8, i128}, ptr addrspace(1) %out, i32 0, i32 1
          store i32 %seven, ptr addrspace(1) %field
          store i64 %bits, ptr addrspace(1) %out
          ret void
        }";
    let args = vec![Arg::Buffer(bytes([9; 5])), Arg::Local(4), Arg::Bytes(bytes([1]))];
    assert_eq!(run(&compile(text, "sm_90"), &one_group("k", 1, args)), [0, 0, 9, 9, 7]);
}
