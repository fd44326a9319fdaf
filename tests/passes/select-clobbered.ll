; after select on gfx1100
; The scalar cache does not see the kernel's stores, so only the load before the store may use it.
define amdgpu_kernel void @clobbered(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %before = load i32, ptr addrspace(1) %in
  %at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %lane
  store i32 %before, ptr addrspace(1) %at
  %after = load i32, ptr addrspace(1) %in
  %next = getelementptr inbounds i32, ptr addrspace(1) %at, i32 1024
  store i32 %after, ptr addrspace(1) %next
  ret void
}
