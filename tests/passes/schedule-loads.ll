; after schedule on gfx1100
; The source uses each load at once. All three start before the first is needed.
define amdgpu_kernel void @loads(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %a.at = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %lane
  %a = load i32, ptr addrspace(1) %a.at
  %first = mul i32 %a, %a
  %out.at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %lane
  store i32 %first, ptr addrspace(1) %out.at
  %b.at = getelementptr inbounds i32, ptr addrspace(1) %a.at, i32 100
  %b = load i32, ptr addrspace(1) %b.at
  %second = mul i32 %first, %b
  %c.at = getelementptr inbounds i32, ptr addrspace(1) %a.at, i32 200
  %c = load i32, ptr addrspace(1) %c.at
  %third = mul i32 %second, %c
  %last.at = getelementptr inbounds i32, ptr addrspace(1) %out.at, i32 300
  store i32 %third, ptr addrspace(1) %last.at
  ret void
}
