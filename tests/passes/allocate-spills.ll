; after allocate-vectors on gfx1100 with --max-vgprs=6
; Volatile loads cannot be reordered, so seven values and their address are live at once. Those needed last are spilled.
define amdgpu_kernel void @spills(ptr addrspace(3) %at) {
  %a = load volatile i32, ptr addrspace(3) %at
  %b = load volatile i32, ptr addrspace(3) %at
  %c = load volatile i32, ptr addrspace(3) %at
  %d = load volatile i32, ptr addrspace(3) %at
  %e = load volatile i32, ptr addrspace(3) %at
  %f = load volatile i32, ptr addrspace(3) %at
  %g = load volatile i32, ptr addrspace(3) %at
  store volatile i32 %g, ptr addrspace(3) %at
  store volatile i32 %f, ptr addrspace(3) %at
  store volatile i32 %e, ptr addrspace(3) %at
  store volatile i32 %d, ptr addrspace(3) %at
  store volatile i32 %c, ptr addrspace(3) %at
  store volatile i32 %b, ptr addrspace(3) %at
  store volatile i32 %a, ptr addrspace(3) %at
  ret void
}
