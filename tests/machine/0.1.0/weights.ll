; y[i] = weights[i % 4] * x[i] for i < n: examples/scale.ll with a variable, and with the workgroup's size read
; from a hidden argument.
@weights = addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]

define amdgpu_kernel void @weigh(ptr addrspace(1) %y, ptr addrspace(1) %x, i32 %n) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %size.at = getelementptr i8, ptr addrspace(4) %hidden, i32 12
  %size.short = load i16, ptr addrspace(4) %size.at
  %size = zext i16 %size.short to i32
  %first = mul i32 %group, %size
  %i = add i32 %first, %lane
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  %which = and i32 %i, 3
  %weight.at = getelementptr i32, ptr addrspace(4) @weights, i32 %which
  %weight = load i32, ptr addrspace(4) %weight.at
  %from = getelementptr i32, ptr addrspace(1) %x, i32 %i
  %to = getelementptr i32, ptr addrspace(1) %y, i32 %i
  %old = load i32, ptr addrspace(1) %from
  %new = mul i32 %weight, %old
  store i32 %new, ptr addrspace(1) %to
  br label %done
done:
  ret void
}
