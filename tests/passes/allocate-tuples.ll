; after allocate-vectors allocate-scalars on gfx950
; The sums start, go round the loop and are stored in one aligned tuple, without a move. The two
; values that trade places in every round need an exchange.
define amdgpu_kernel void @tuples(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %rounds) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %other = xor i32 %lane, 1
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sums = phi <4 x i32> [ zeroinitializer, %entry ], [ %more, %loop ]
  %this = phi i32 [ %lane, %entry ], [ %that, %loop ]
  %that = phi i32 [ %other, %entry ], [ %this, %loop ]
  %at = getelementptr inbounds <4 x i32>, ptr addrspace(1) %in, i32 %this
  %row = load <4 x i32>, ptr addrspace(1) %at
  %more = add <4 x i32> %sums, %row
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %loop, label %done
done:
  %out.at = getelementptr inbounds <4 x i32>, ptr addrspace(1) %out, i32 %lane
  store <4 x i32> %more, ptr addrspace(1) %out.at
  ret void
}
