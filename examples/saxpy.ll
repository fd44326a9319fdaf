; y[i] = a * x[i] + y[i], for workgroups of 64.
define amdgpu_kernel void @saxpy(ptr addrspace(1) noalias %y, ptr addrspace(1) noalias %x, float %a) #0 {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul nsw i32 %group, 64
  %i = add nsw i32 %first, %lane
  %x.at = getelementptr inbounds float, ptr addrspace(1) %x, i32 %i
  %y.at = getelementptr inbounds float, ptr addrspace(1) %y, i32 %i
  %x.i = load float, ptr addrspace(1) %x.at
  %y.i = load float, ptr addrspace(1) %y.at
  %scaled = fmul contract float %a, %x.i
  %sum = fadd contract float %scaled, %y.i
  store float %sum, ptr addrspace(1) %y.at
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
