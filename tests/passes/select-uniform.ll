; after select on gfx1100 gfx950
; What all lanes share stays on the scalar ALU and is loaded by a scalar load. The address of a lane is
; a scalar base, a 32-bit index and an offset, and neighbouring accesses become one.
define amdgpu_kernel void @uniform(ptr addrspace(1) noalias align 16 %out, ptr addrspace(1) noalias %table, i32 %n) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = and i32 %group, 15
  %entry = getelementptr inbounds i32, ptr addrspace(1) %table, i32 %slot
  %shared = load i32, ptr addrspace(1) %entry
  %tenth = udiv i32 %shared, 10
  %small = icmp ult i32 %tenth, %n
  %scale = select i1 %small, i32 %tenth, i32 1000
  %first = add i32 %scale, %lane
  %shifted = shl i32 %lane, 3
  %second = add i32 %shifted, %n
  %at = getelementptr inbounds [2 x i32], ptr addrspace(1) %out, i32 %lane, i32 4
  %next = getelementptr inbounds i32, ptr addrspace(1) %at, i32 1
  store i32 %first, ptr addrspace(1) %at
  store i32 %second, ptr addrspace(1) %next
  ret void
}
