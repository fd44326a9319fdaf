; after structure on gfx1100
; The cycle gets one header, and the uniform count leaves the divergent loop in a lane's own register.
define amdgpu_kernel void @irreducible(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %lane, 7
  br i1 %low, label %ping, label %pong
ping:
  %p = phi i32 [ %lane, %entry ], [ %q.next, %pong ]
  %p.next = add i32 %p, 3
  br label %pong
pong:
  %q = phi i32 [ 1, %entry ], [ %p.next, %ping ]
  %q.next = mul i32 %q, 5
  %again = icmp ult i32 %q.next, 1000
  br i1 %again, label %ping, label %count
count:
  %n = phi i32 [ 0, %pong ], [ %n.next, %count ]
  %n.next = add i32 %n, 1
  %more = icmp ult i32 %n.next, %q.next
  br i1 %more, label %count, label %done
done:
  %at = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %lane
  store i32 %n.next, ptr addrspace(1) %at
  ret void
}
