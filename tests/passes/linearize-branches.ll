; after linearize tidy on gfx1100 gfx950
; A divergent if-else runs both sides under masks. The uniform branch inside it stays a branch.
define amdgpu_kernel void @branches(ptr addrspace(1) %out, i32 %mode) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %lane
  %low = icmp ult i32 %lane, 7
  br i1 %low, label %then, label %else
then:
  %wanted = icmp eq i32 %mode, 2
  br i1 %wanted, label %mark, label %join
mark:
  store i32 1, ptr addrspace(1) %at
  br label %join
else:
  %old = load i32, ptr addrspace(1) %at
  br label %join
join:
  %result = phi i32 [ 3, %then ], [ 4, %mark ], [ %old, %else ]
  %next = getelementptr inbounds i32, ptr addrspace(1) %at, i32 256
  store i32 %result, ptr addrspace(1) %next
  ret void
}
