; Text in the manner of a JIT: typed pointers, no declarations, and no indentation. Größe, 大小.
%list = type { %list*, [2 x %list]*, i32 (i8)*, i32 }
@local = internal addrspace(3) global [16 x float] undef

define amdgpu_kernel void @"loose kernel"(half* noalias align 32 %data, %list addrspace(1)* %"the list", i32 %n) #0
{
%sum = alloca [4 x float]
%shared = addrspacecast [16 x float] addrspace(3)* @local to [16 x float]*
%floats = bitcast [16 x float]* %shared to float*
%first = getelementptr inbounds float, float* %floats, i32 0
br label %entry
exit:
store half %next, half* %place
ret void
entry: br label %"the loop"
"the loop":
%i = phi i32 [ 0, %entry ], [ %i.next, %"the loop" ]
%place = getelementptr inbounds half, half* %data, i32 %i ; a comment
%field = getelementptr %list, %list addrspace(1)* %"the list", i8 -1, i32 3
%x = load half, half* %place
%y = call half @llvm.exp2.half(half %x); 
%next = fadd nsz arcp contract afn half %y, 0.1
store float 1, float* %first
store float 1e-05, float* %first
store float -inf, float* %first
%i.next = add i32 %i, 4294967295
%more = icmp ult i32 %i.next, %n
%likely = call i1 @llvm.expect.i1(i1 %more, i1 1)
br i1 %likely, label %"the loop", label %exit
}
attributes #0 = { alwaysinline "amdgpu-flat-work-group-size"="1,32" "denormal-fp-math"="preserve-sign" }
