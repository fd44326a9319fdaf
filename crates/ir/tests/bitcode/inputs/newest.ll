; What LLVM 23 and 24 have added. The LLVM 24 in Triton 3.9 wrote newest.bc from it, through `llvm.to_bitcode`.
target triple = "amdgpu9.42-amd-amdhsa"

@bytes = addrspace(1) global { [2 x b8], b32, b200 } { [2 x b8] c"\01\C8", b32 -5, b200 -12345678901234567890123 }
@floats = addrspace(1) global { <2 x float>, half, bfloat } { <2 x float> splat (float f0x3FB8AA3B), half -inf, bfloat +nan(0x3F) }

define amdgpu_kernel void @newest(ptr addrspace(1) %p, b64 %raw, i32 %n, <4 x half> %halves) denormal_fpenv(float: preservesign) flatten noipa nooutline {
  %q = bitcast b64 %raw to ptr addrspace(1)
  %again = bitcast ptr addrspace(1) %p to b64
  store b64 %again, ptr addrspace(1) %q, align 8
  %address = ptrtoaddr ptr addrspace(1) %p to i64
  %x = uitofp nnan nneg i32 %n to float
  %y = sitofp nsz i64 %address to float
  %most = atomicrmw fmaximumnum ptr addrspace(1) %p, float %x monotonic, align 4
  %least = atomicrmw fminimumnum ptr addrspace(1) %q, float %y monotonic, align 4
  %both = load atomic elementwise <2 x i32>, ptr addrspace(1) %p acquire, align 8
  %sums = atomicrmw volatile elementwise add ptr addrspace(1) %q, <2 x i32> %both monotonic, align 4
  %pairs = atomicrmw elementwise fadd ptr addrspace(1) %p, <4 x half> %halves monotonic, align 8
  store <2 x b8> splat (b8 1), ptr addrspace(1) %q, align 2
  ret void
}
