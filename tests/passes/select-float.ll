; after select on gfx1100 gfx950
; Only a contractable product is fused. Negation, magnitude and an upper half cost no instruction.
define amdgpu_kernel void @float(ptr addrspace(1) %data) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr inbounds <4 x float>, ptr addrspace(1) %data, i32 %lane
  %in = load <4 x float>, ptr addrspace(1) %at
  %a = extractelement <4 x float> %in, i32 0
  %b = extractelement <4 x float> %in, i32 1
  %c = extractelement <4 x float> %in, i32 2
  %size = call float @llvm.fabs.f32(float %a)
  %loose = fmul contract float %size, %b
  %fused = fsub contract float %c, %loose
  %strict = fmul float %fused, 0.5
  %apart = fadd float %strict, 100.0
  %halves = bitcast <4 x float> %in to <8 x half>
  %upper = extractelement <8 x half> %halves, i32 7
  %wide = fpext half %upper to float
  %result = fmul float %apart, %wide
  store float %result, ptr addrspace(1) %at
  ret void
}
