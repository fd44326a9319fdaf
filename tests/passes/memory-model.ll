; after waits on gfx1100 gfx950
; A workgroup's barrier with its fences, then a device-wide release and a system-wide acquire.
@tile = internal addrspace(3) global [256 x i32] undef, align 16

define amdgpu_kernel void @synchronise(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %lane
  store i32 %lane, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %first = load i32, ptr addrspace(3) @tile
  store i32 %first, ptr addrspace(1) %data
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
  %seen = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %old = atomicrmw add ptr addrspace(1) %data, i32 %seen syncscope("agent") monotonic
  ret void
}
