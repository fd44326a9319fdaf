define float @twice(float %value) {
b0:
  %0 = fadd float %value, %value
  ret float %0
}

define amdgpu_kernel void @scale(ptr addrspace(1) %y, ptr addrspace(1) %x, float %a, i32 %n) "amdgpu-flat-work-group-size"="1,64" {
b0:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %2 = shl i32 %0, 6
  %3 = add nuw i32 %2, %1
  %4 = icmp ult i32 %3, %n
  br i1 %4, label %b1, label %b2
b1:
  %5 = zext i32 %2 to i64
  %6 = shl nsw nuw i64 %5, 2
  %7 = getelementptr i8, ptr addrspace(1) %x, i64 %6
  %8 = shl nsw nuw i32 %1, 2
  %9 = zext i32 %8 to i64
  %10 = getelementptr i8, ptr addrspace(1) %7, i64 %9
  %11 = load float, ptr addrspace(1) %10, align 4, !amdgpu.noclobber !{}
  %12 = fadd float %a, %a
  %13 = fmul float %12, %11
  %14 = getelementptr i8, ptr addrspace(1) %y, i64 %6
  %15 = getelementptr i8, ptr addrspace(1) %14, i64 %9
  store float %13, ptr addrspace(1) %15, align 4
  br label %b2
b2:
  ret void
}
