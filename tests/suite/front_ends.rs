//! What clang makes of the OpenCL and HIP examples runs on every target.

use wavelift_sim::{Arg, Launch};

use crate::everywhere::{buffer, check, describe, results, targets};

fn values(count: i32) -> Vec<i32> {
    (0..count).map(|index| index * 7919 % 1001 - 500).collect()
}

#[test]
fn the_opencl_histogram() {
    let values = values(700);
    let bias = -25_i16;
    let weights = [1_u8, 2, 3, 5, 8, 13, 21, 200];
    let mut totals = [0; 8];
    for value in &values {
        let bin =
            [-300, -100, -10, 0, 10, 100, 300].partition_point(|&bound| bound <= value + i32::from(bias));
        totals[bin] += u32::from(weights[bin]);
    }
    let settings = [&700_u32.to_le_bytes()[..], &bias.to_le_bytes(), &weights, &[0; 2]].concat();
    let args = vec![buffer([0; 8]), buffer(values.iter().map(|&value| value as u32)), Arg::Bytes(settings)];
    let launch = Launch::new("histogram", &[256], &[128], args).unwrap();
    check(include_str!("../../examples/opencl/histogram.ll"), &launch, &totals);
}

#[test]
fn the_hip_row_sums() {
    let values = values(900);
    let columns = 300_u32;
    let sums: Vec<_> = values.chunks(columns as usize).map(|row| row.iter().sum::<i32>() as u32).collect();
    let shape = Arg::Bytes([columns, 1].into_iter().flat_map(u32::to_le_bytes).collect());
    let args = vec![buffer([0; 3]), buffer(values.iter().map(|&value| value as u32)), shape, Arg::Local(32)];
    let launch = Launch::new("row_sums", &[3 * 128], &[128], args).unwrap();
    let for_gfx9 = include_str!("../../examples/hip/row_sums.ll");
    let for_rdna = for_gfx9.replace("i32 131072)", &format!("i32 {})", 0x3100_4000));
    for target in targets() {
        let text = if target.name().starts_with("gfx9") { for_gfx9 } else { &for_rdna };
        assert_eq!(results(text, &launch, target), sums, "on {}", describe(target));
    }
}

#[test]
fn the_size_of_an_object_is_unknown() {
    let text = "define amdgpu_kernel void @k(ptr %out) {
          %most = call i32 @llvm.objectsize.i32.p0(ptr %out, i1 false, i1 true, i1 false)
          %least = call i32 @llvm.objectsize.i32.p0(ptr %out, i1 true, i1 true, i1 false)
          %second = getelementptr i32, ptr %out, i32 1
          store i32 %most, ptr %out
          store i32 %least, ptr %second
          ret void
        }";
    check(text, &Launch::new("k", &[1], &[1], vec![buffer([7; 2])]).unwrap(), &[u32::MAX, 0]);
}
