//! How many wave instructions the simulator executes in a second, with every check on.

use criterion::{Criterion, Throughput};
use wavelift::{Options, Target};
use wavelift_sim::amdgcn::{self, CodeObject};
use wavelift_sim::{Arg, Launch};

/// The side of the matrices.
const N: usize = 128;

/// `C = A × B` in single precision. A workgroup of 16×16 stages tiles of both factors in LDS.
const GEMM: &str = r#"
@a_tile = addrspace(3) global [16 x [16 x float]] undef, align 16
@b_tile = addrspace(3) global [16 x [16 x float]] undef, align 16

define amdgpu_kernel void @gemm(ptr addrspace(1) noalias %c, ptr addrspace(1) noalias %a,
                                ptr addrspace(1) noalias %b, i32 %n) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %group.x = call i32 @llvm.amdgcn.workgroup.id.x()
  %group.y = call i32 @llvm.amdgcn.workgroup.id.y()
  %left = shl i32 %group.x, 4
  %top = shl i32 %group.y, 4
  %column = add i32 %left, %x
  %row = add i32 %top, %y
  %row.start = mul i32 %row, %n
  %a.slot = getelementptr inbounds [16 x float], ptr addrspace(3) @a_tile, i32 %y, i32 %x
  %b.slot = getelementptr inbounds [16 x float], ptr addrspace(3) @b_tile, i32 %y, i32 %x
  br label %stage

stage:
  %tile = phi i32 [0, %entry], [%tile.next, %advance]
  %sum.before = phi float [0.0, %entry], [%sum.next, %advance]
  %a.column = add i32 %tile, %x
  %a.index = add i32 %row.start, %a.column
  %b.row = add i32 %tile, %y
  %b.start = mul i32 %b.row, %n
  %b.index = add i32 %b.start, %column
  %a.at = getelementptr inbounds float, ptr addrspace(1) %a, i32 %a.index
  %b.at = getelementptr inbounds float, ptr addrspace(1) %b, i32 %b.index
  %a.element = load float, ptr addrspace(1) %a.at
  %b.element = load float, ptr addrspace(1) %b.at
  store float %a.element, ptr addrspace(3) %a.slot
  store float %b.element, ptr addrspace(3) %b.slot
  call void @synchronize()
  br label %multiply

multiply:
  %k = phi i32 [0, %stage], [%k.next, %multiply]
  %sum = phi float [%sum.before, %stage], [%sum.next, %multiply]
  %a.from = getelementptr inbounds [16 x float], ptr addrspace(3) @a_tile, i32 %y, i32 %k
  %b.from = getelementptr inbounds [16 x float], ptr addrspace(3) @b_tile, i32 %k, i32 %x
  %a.factor = load float, ptr addrspace(3) %a.from
  %b.factor = load float, ptr addrspace(3) %b.from
  %sum.next = call float @llvm.fma.f32(float %a.factor, float %b.factor, float %sum)
  %k.next = add i32 %k, 1
  %in.tile = icmp ult i32 %k.next, 16
  br i1 %in.tile, label %multiply, label %advance

advance:
  call void @synchronize()
  %tile.next = add i32 %tile, 16
  %in.matrix = icmp ult i32 %tile.next, %n
  br i1 %in.matrix, label %stage, label %exit

exit:
  %c.index = add i32 %row.start, %column
  %c.at = getelementptr inbounds float, ptr addrspace(1) %c, i32 %c.index
  store float %sum.next, ptr addrspace(1) %c.at
  ret void
}

define void @synchronize() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workgroup.id.y()
declare float @llvm.fma.f32(float, float, float)
declare void @llvm.amdgcn.s.barrier()
"#;

fn matrix(element: impl Fn(usize, usize) -> usize) -> Arg {
    Arg::Buffer((0..N * N).flat_map(|at| (element(at / N, at % N) as f32).to_le_bytes()).collect())
}

fn main() {
    let a = |row, k| (row + 2 * k) % 7;
    let b = |k, column| (3 * k + column) % 5;
    let product = matrix(|row, column| (0..N).map(|k| a(row, k) * b(k, column)).sum());
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("simulate gemm");
    for cpu in ["gfx1100", "gfx950"] {
        let output = wavelift::compile(GEMM, &Options::new(Target::parse(cpu, "").unwrap())).unwrap();
        let object = CodeObject::parse(&output.bytes).unwrap();
        let args = vec![matrix(|_, _| 0), matrix(a), matrix(b), Arg::Bytes((N as u32).to_le_bytes().into())];
        let mut launch = Launch::new("gemm", &[N as u32; 2], &[16, 16], args).unwrap();
        let counts = object.run(&mut launch, &mut amdgcn::Options::default()).unwrap();
        assert!(launch.args[0] == product, "the product is wrong on {cpu}");

        group.throughput(Throughput::Elements(counts.instructions()));
        group.bench_function(cpu, |bencher| {
            bencher.iter(|| object.run(&mut launch, &mut amdgcn::Options::default()).unwrap());
        });
    }
    group.finish();
    criterion.final_summary();
}
