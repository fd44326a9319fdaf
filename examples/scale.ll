; if (i < n) y[i] = 2 * a * x[i], for workgroups of 64. The tour follows this kernel.
define internal float @twice(float %value) {
  %sum = fadd float %value, %value
  ret float %sum
}

define amdgpu_kernel void @scale(ptr addrspace(1) %y, ptr addrspace(1) %x, float %a, i32 %n) #0 {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %group, 64
  %i = add i32 %first, %lane
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %work, label %done
work:
  %index = zext i32 %i to i64
  %from = getelementptr inbounds float, ptr addrspace(1) %x, i64 %index
  %to = getelementptr inbounds float, ptr addrspace(1) %y, i64 %index
  %old = load float, ptr addrspace(1) %from
  %factor = call float @twice(float %a)
  %new = fmul float %factor, %old
  store float %new, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
