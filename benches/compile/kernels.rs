//! The kernels that are timed unless one is named. Every family can compile them.

use std::fmt::Write;

/// A tile of a matrix product as a JIT writes it: sums in stack slots, and a loop unrolled by hand.
pub fn raw_gemm(tile: usize) -> Result<String, std::fmt::Error> {
    let mut text = String::from(
        "define amdgpu_kernel void @gemm(float* noalias align 32 %c, float* noalias align 32 %a, float* noalias align 32 %b) #0 {\n\
         entry:\n  %lane = call i32 @llvm.wavelift.workitem.id.x()\n  %row = shl i32 %lane, 12\n",
    );
    let cells = || (0..tile).flat_map(|i| (0..tile).map(move |j| (i, j)));
    for (i, j) in cells() {
        writeln!(text, "  %sum{i}.{j} = alloca float\n  store float 0.0, float* %sum{i}.{j}")?;
    }
    text += "  br label %loop\nloop:\n  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]\n  %a.k = add nsw i32 %row, %k\n  %b.k = shl i32 %k, 6\n";
    for n in 0..tile {
        for (matrix, offset) in [('a', n * 512), ('b', n)] {
            writeln!(text, "  %{matrix}{n}.index = add nsw i32 %{matrix}.k, {offset}")?;
            writeln!(
                text,
                "  %{matrix}{n}.at = getelementptr inbounds float, float* %{matrix}, i32 %{matrix}{n}.index"
            )?;
            writeln!(text, "  %{matrix}{n} = load float, float* %{matrix}{n}.at")?;
        }
    }
    for (i, j) in cells() {
        writeln!(text, "  %old{i}.{j} = load float, float* %sum{i}.{j}")?;
        writeln!(text, "  %term{i}.{j} = fmul contract float %a{i}, %b{j}")?;
        writeln!(text, "  %new{i}.{j} = fadd contract float %old{i}.{j}, %term{i}.{j}")?;
        writeln!(text, "  store float %new{i}.{j}, float* %sum{i}.{j}")?;
    }
    text += "  %k.next = add i32 %k, 1\n  %again = icmp ult i32 %k.next, 512\n  br i1 %again, label %loop, label %done\ndone:\n";
    for (i, j) in cells() {
        writeln!(text, "  %c{i}.{j}.index = add nsw i32 %row, {}", i * 64 + j)?;
        writeln!(text, "  %c{i}.{j}.at = getelementptr inbounds float, float* %c, i32 %c{i}.{j}.index")?;
        writeln!(text, "  store float %new{i}.{j}, float* %c{i}.{j}.at")?;
    }
    Ok(text + "  ret void\n}\nattributes #0 = { \"amdgpu-flat-work-group-size\"=\"1,64\" }\n")
}

/// A row of divergent loops, each with a branch inside.
pub fn divergent_loops(count: usize) -> Result<String, std::fmt::Error> {
    let mut text = String::from(
        "define amdgpu_kernel void @flow(ptr addrspace(1) %data) {\nexit0:\n  %x0 = call i32 @llvm.wavelift.workitem.id.x()\n",
    );
    for (last, n) in (0..count).zip(1..) {
        writeln!(
            text,
            "  br label %head{n}\nhead{n}:\n  %p{n} = phi i32 [ %x{last}, %exit{last} ], [ %x{n}, %tail{n} ]"
        )?;
        writeln!(text, "  %bit{n} = and i32 %p{n}, {n}\n  %set{n} = icmp ne i32 %bit{n}, 0")?;
        writeln!(text, "  br i1 %set{n}, label %then{n}, label %tail{n}\nthen{n}:")?;
        writeln!(text, "  %at{n} = getelementptr i32, ptr addrspace(1) %data, i32 %bit{n}")?;
        writeln!(text, "  %got{n} = load i32, ptr addrspace(1) %at{n}\n  br label %tail{n}\ntail{n}:")?;
        writeln!(
            text,
            "  %q{n} = phi i32 [ %got{n}, %then{n} ], [ %p{n}, %head{n} ]\n  %x{n} = mul i32 %q{n}, 77"
        )?;
        writeln!(
            text,
            "  %more{n} = icmp ult i32 %x{n}, 9999\n  br i1 %more{n}, label %head{n}, label %exit{n}\nexit{n}:"
        )?;
    }
    Ok(text + &format!("  store i32 %x{count}, ptr addrspace(1) %data\n  ret void\n}}\n"))
}
